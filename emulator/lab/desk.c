#include "emulator/lab/desk.h"

#include <inttypes.h>
#include <string.h>

#define USUAL_SEEDS "(?:seed|nonce|the code was)[;:= ]+(\\w{4,})"

enum { TOP_BAR = 44, SIDE_COLUMN = 376, LOWER_PANELS = 214, SUPPLY_PANEL = 330, SEEDS_PANEL = 134 };

static void start(Desk *desk, Experiment *experiment)
{
    desk->experiment = experiment;
    experiment->is_running = !desk->settings->starts_paused && !*experiment->about->steps;
}

/* Where the bus's view opens. A dot marks a function's own variable. */
static uint32_t first_variable(const ColdcellDescription *about)
{
    uint32_t offset = UINT32_MAX;

    for (const ColdcellRegion *region = about->regions;
         region < about->regions + about->region_count; region++) {
        if (region->kind == COLDCELL_SYMBOL && region->size >= BUS_LINE &&
            !strchr(region->name, '.')) {
            offset = MIN(offset, region->offset);
        }
    }
    return offset == UINT32_MAX ? 0 : offset - offset % BUS_LINE;
}

bool desk_open(Desk *desk, const LabSettings *settings, ColdcellStatus *status, char **complaint)
{
    g_autoptr(GError) error = NULL;
    Experiment *experiment = NULL;
    size_t sram_size = 0;

    *desk = (Desk){settings, .typed = g_string_new(NULL), .mouse = {.x = -1, .y = -1},
                   .is_stale = true};
    desk->seed_pattern = g_regex_new(settings->seed_pattern ? settings->seed_pattern : USUAL_SEEDS,
                                     G_REGEX_RAW | G_REGEX_CASELESS, 0, &error);
    *status = COLDCELL_BAD_INPUT;
    experiment = error ? NULL : experiment_open(settings->options, desk->seed_pattern, status);
    if (!experiment) {
        *complaint =
            error ? g_strconcat("--seeds: ", error->message, NULL) : g_strdup(coldcell_error());
        return false;
    }
    start(desk, experiment);
    coldcell_sram(experiment->board, &sram_size);
    map_init(&desk->map, (uint32_t)sram_size);
    dials_reset(desk);
    desk->bus_offset = desk->bus_line = first_variable(experiment->about);
    desk->tab = experiment->about->has_memory_bus && !*experiment->about->steps ? TAB_MEMORY_BUS
                                                                                : TAB_STEPS;
    desk_say(desk, false, "%s",
             *experiment->about->steps ? "n plays the scenario's next step, and space all of them."
                                       : "");
    return true;
}

void desk_close(Desk *desk)
{
    g_clear_pointer(&desk->experiment, experiment_free);
    g_clear_pointer(&desk->seed_pattern, g_regex_unref);
    map_clear(&desk->map);
    g_string_free(desk->typed, TRUE);
    g_free(desk->message);
}

void desk_change_chip(Desk *desk, uint64_t chip)
{
    g_autofree char *number = g_strdup_printf("%" PRIu64, chip);
    ColdcellStatus status = COLDCELL_OK;
    Experiment *other = NULL;

    coldcell_options_set(desk->settings->options, "chip", number);
    other = experiment_open(desk->settings->options, desk->seed_pattern, &status);
    if (!other) {
        desk_say(desk, true, "%s", coldcell_error());
        return;
    }
    other->speed = desk->experiment->speed;
    other->changes += desk->experiment->changes;
    experiment_free(desk->experiment);
    start(desk, other);
    desk_say(desk, false, "This is chip %s, fresh from the drawer.", number);
}

void desk_say(Desk *desk, bool is_warning, const char *format, ...)
{
    va_list arguments;

    g_free(desk->message);
    va_start(arguments, format);
    desk->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    desk->is_warning = is_warning;
    desk->is_stale = true;
}

char *desk_status(const Desk *desk)
{
    static const char *const powers[] = {"off", "standby", "on"};
    const Experiment *experiment = desk->experiment;
    const ColdcellState *state = &experiment->state;

    return g_strdup_printf("%s · chip %" PRIu64 " · %s · %g V · %g °C · boot %" PRIu64 " · %s",
                           experiment->about->machine, experiment->about->chip,
                           powers[state->power], state->supply_mv / 1000.0, state->celsius,
                           state->stats.boots,
                           experiment_is_busy(experiment) ? "running" : "paused");
}

static void draw_top_bar(Desk *desk, Box bar)
{
    const Canvas *canvas = &desk->canvas;
    const Experiment *experiment = desk->experiment;
    g_autofree char *status = desk_status(desk);

    canvas_print(canvas, box_take_right(&bar, 112), FACE_MONO, COLOUR_TEXT, "%13.6f s",
                 (double)experiment->state.stats.nanoseconds / 1e9);
    canvas_text(canvas, box_take_right(&bar, canvas_measure(canvas, FACE_PLAIN, status)),
                FACE_PLAIN, COLOUR_FAINT, status);
    box_take_left(&bar, canvas_text(canvas, bar, FACE_TITLE, COLOUR_SKY, "coldcell lab") + 2 * GAP);
    box_take_right(&bar, GAP);
    canvas_text(canvas, bar, FACE_TITLE, COLOUR_TEXT, experiment->about->title);
}

static void draw_bottom_bar(Desk *desk, Box bar)
{
    const Canvas *canvas = &desk->canvas;

    if (desk->typing == TYPING_STEP) {
        canvas_print(canvas, bar, FACE_MONO, COLOUR_YELLOW, "step> %s▏", desk->typed->str);
    } else if (*desk->message) {
        canvas_print(canvas, bar, FACE_PLAIN, desk->is_warning ? COLOUR_ORANGE : COLOUR_TEXT,
                     "%s%s", desk->is_warning ? "⚠ " : "", desk->message);
    } else {
        canvas_text(canvas, bar, FACE_PLAIN, COLOUR_FAINT,
                    "Press ? for the keys, Enter to type to the board, and : for any step.");
    }
}

static void draw_goal(Desk *desk, Box *column)
{
    enum { MOST_LINES = 8 };
    g_auto(GStrv) lines = canvas_wrap(&desk->canvas, FACE_PLAIN, desk->experiment->about->goal,
                                      column->width - 2 * GAP);
    const int32_t count = (int32_t)MIN(g_strv_length(lines), MOST_LINES);
    Box inside =
        widget_panel(desk, box_take_top(column, (count + 1) * LINE_HEIGHT + 5 * GAP / 2), "GOAL");

    for (int32_t i = 0; i < count; i++) {
        canvas_text(&desk->canvas, box_take_top(&inside, LINE_HEIGHT), FACE_PLAIN, COLOUR_TEXT,
                    lines[i]);
    }
    box_take_top(column, GAP);
}

static void draw_tabs(Desk *desk, Box box)
{
    static const struct {
        const char *name;
        void (*draw)(Desk *desk, Box box);
    } tabs[TABS] = {{"Steps", panel_steps}, {"I2C", panel_i2c}, {"Memory bus", panel_memory_bus}};
    Box inside = widget_panel(desk, box, NULL);
    Box row = box_take_top(&inside, ROW_HEIGHT);

    for (TabId tab = 0; tab < (desk->experiment->about->has_memory_bus ? TABS : TAB_MEMORY_BUS);
         tab++) {
        desk->tab = widget_tab(desk, &row, tabs[tab].name, tab == desk->tab) ? tab : desk->tab;
    }
    if (desk->tab == TAB_MEMORY_BUS) {
        panel_bus_tools(desk, row);
    }
    box_take_top(&inside, GAP / 2);
    tabs[desk->tab].draw(desk, inside);
}

static void draw_panels(Desk *desk, Box rest)
{
    Box column = box_take_right(&rest, SIDE_COLUMN);
    Box lower;

    box_take_right(&rest, GAP);
    lower = box_take_bottom(&rest, LOWER_PANELS);
    box_take_bottom(&rest, GAP);
    panel_map(desk, rest);
    panel_supply(desk, box_take_left(&lower, MIN(SUPPLY_PANEL, lower.width / 3)));
    box_take_left(&lower, GAP);
    draw_tabs(desk, lower);
    if (*desk->experiment->about->goal) {
        draw_goal(desk, &column);
    }
    panel_controls(desk, &column);
    box_take_top(&column, GAP);
    panel_seeds(desk, box_take_top(&column, MIN(SEEDS_PANEL, column.height / 3)));
    box_take_top(&column, GAP);
    panel_console(desk, column);
}

void desk_draw(Desk *desk)
{
    const Canvas *canvas = &desk->canvas;
    const Box window = {0, 0, canvas->width / canvas->scale + 1,
                        canvas->height / canvas->scale + 1};
    Box rest = {GAP, 0, window.width - 2 * GAP - 1, window.height - 1};
    g_autofree char *trouble = g_steal_pointer(&desk->experiment->trouble);

    if (trouble) {
        desk_say(desk, true, "%s", trouble);
    }
    desk->is_stale = false;
    canvas_fill(canvas, window, COLOUR_DESK);
    draw_top_bar(desk, box_inset(box_take_top(&rest, TOP_BAR), GAP, 0));
    draw_bottom_bar(desk, box_inset(box_take_bottom(&rest, ROW_HEIGHT + 2), GAP, 0));
    draw_panels(desk, rest);
    if (desk->shows_help) {
        panel_help(desk, window);
        desk->shows_help = !desk->mouse.has_clicked;
        desk->is_stale = desk->mouse.has_clicked;
    }
    desk->mouse.has_clicked = false;
    desk->mouse.wheel = desk->mouse.dragged_x = desk->mouse.dragged_y = 0;
    if (desk->wants_screenshot) {
        desk->wants_screenshot = false;
        desk_save_screenshot(desk);
    }
}
