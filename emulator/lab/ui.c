#include "emulator/lab/ui.h"

#include <inttypes.h>
#include <string.h>

enum { TOP_BAR = 44, SIDE_COLUMN = 376, LOWER_PANELS = 214, SUPPLY_PANEL = 330, SEEDS_PANEL = 134 };

static void start(Ui *ui, Experiment *experiment)
{
    ui->experiment = experiment;
    experiment->is_running = !ui->settings->starts_paused && !*experiment->description->steps;
}

/* Where the bus's view opens. A dot marks a function's own variable. */
static uint32_t first_variable(const ColdcellDescription *description)
{
    uint32_t offset = UINT32_MAX;

    for (const ColdcellRegion *region = description->regions;
         region < description->regions + description->region_count; region++) {
        if (region->kind == COLDCELL_SYMBOL && region->size >= BUS_LINE &&
            !strchr(region->name, '.')) {
            offset = MIN(offset, region->offset);
        }
    }
    return offset == UINT32_MAX ? 0 : offset - offset % BUS_LINE;
}

bool ui_open(Ui *ui, const LabSettings *settings, ColdcellStatus *status, char **error_text)
{
    g_autoptr(GError) error = NULL;
    Experiment *experiment = experiment_open(settings, &error);
    size_t sram_size = 0;

    *ui =
        (Ui){settings, .typed = g_string_new(NULL), .mouse = {.x = -1, .y = -1}, .is_stale = true};
    if (!experiment) {
        *status = (ColdcellStatus)error->code;
        *error_text = g_strdup(error->message);
        return false;
    }
    start(ui, experiment);
    coldcell_sram(experiment->board, &sram_size);
    map_init(&ui->map, (uint32_t)sram_size);
    dials_reset(ui);
    ui->bus_offset = ui->bus_line = first_variable(experiment->description);
    ui->tab = experiment->description->has_memory_bus && !*experiment->description->steps
                  ? TAB_MEMORY_BUS
                  : TAB_STEPS;
    ui_show_message(ui, false, "%s",
                    *experiment->description->steps
                        ? "n plays the scenario's next step, and space all of them."
                        : "");
    return true;
}

void ui_close(Ui *ui)
{
    g_clear_pointer(&ui->experiment, experiment_free);
    map_clear(&ui->map);
    g_string_free(ui->typed, TRUE);
    g_free(ui->message);
}

void ui_change_chip(Ui *ui, uint64_t chip)
{
    g_autofree char *number = g_strdup_printf("%" PRIu64, chip);
    g_autoptr(GError) error = NULL;
    Experiment *other = NULL;

    coldcell_options_set(ui->settings->options, "chip", number);
    other = experiment_open(ui->settings, &error);
    if (!other) {
        ui_show_message(ui, true, "%s", error->message);
        return;
    }
    other->speed = ui->experiment->speed;
    other->changes += ui->experiment->changes;
    experiment_free(ui->experiment);
    start(ui, other);
    ui_show_message(ui, false, "This is chip %s, as new.", number);
}

void ui_show_message(Ui *ui, bool is_warning, const char *format, ...)
{
    va_list arguments;

    g_free(ui->message);
    va_start(arguments, format);
    ui->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ui->is_warning = is_warning;
    ui->is_stale = true;
}

char *ui_status(const Ui *ui)
{
    static const char *const powers[] = {"off", "standby", "on"};
    const Experiment *experiment = ui->experiment;
    const ColdcellState *state = &experiment->state;

    return g_strdup_printf("%s · chip %" PRIu64 " · %s · %g V · %g °C · boot %" PRIu64 " · %s",
                           experiment->description->machine, experiment->description->chip,
                           powers[state->power], state->supply_mv / 1000.0, state->celsius,
                           state->stats.boots,
                           experiment_is_busy(experiment) ? "running" : "paused");
}

static void draw_top_bar(Ui *ui, Box bar)
{
    const Canvas *canvas = &ui->canvas;
    const Experiment *experiment = ui->experiment;
    g_autofree char *status = ui_status(ui);

    canvas_print(canvas, box_take_right(&bar, 112), FACE_MONO, COLOUR_TEXT, "%13.6f s",
                 (double)experiment->state.stats.nanoseconds / 1e9);
    canvas_text(canvas, box_take_right(&bar, canvas_measure(canvas, FACE_PLAIN, status)),
                FACE_PLAIN, COLOUR_FAINT, status);
    box_take_left(&bar, canvas_text(canvas, bar, FACE_TITLE, COLOUR_SKY, "coldcell lab") + 2 * GAP);
    box_take_right(&bar, GAP);
    canvas_text(canvas, bar, FACE_TITLE, COLOUR_TEXT, experiment->description->title);
}

static void draw_bottom_bar(Ui *ui, Box bar)
{
    const Canvas *canvas = &ui->canvas;

    if (ui->typing == TYPING_STEP) {
        canvas_print(canvas, bar, FACE_MONO, COLOUR_YELLOW, "step> %s▏", ui->typed->str);
    } else if (*ui->message) {
        canvas_print(canvas, bar, FACE_PLAIN, ui->is_warning ? COLOUR_ORANGE : COLOUR_TEXT, "%s%s",
                     ui->is_warning ? "⚠ " : "", ui->message);
    } else {
        canvas_text(canvas, bar, FACE_PLAIN, COLOUR_FAINT,
                    "Press ? for the keys, Enter to type to the board, and : for any step.");
    }
}

static void draw_goal(Ui *ui, Box *column)
{
    enum { MOST_LINES = 8 };
    g_auto(GStrv) lines = canvas_wrap(&ui->canvas, FACE_PLAIN, ui->experiment->description->goal,
                                      column->width - 2 * GAP);
    const int32_t count = (int32_t)MIN(g_strv_length(lines), MOST_LINES);
    Box inside =
        widget_panel(ui, box_take_top(column, (count + 1) * LINE_HEIGHT + 5 * GAP / 2), "GOAL");

    for (int32_t i = 0; i < count; i++) {
        canvas_text(&ui->canvas, box_take_top(&inside, LINE_HEIGHT), FACE_PLAIN, COLOUR_TEXT,
                    lines[i]);
    }
    box_take_top(column, GAP);
}

uint32_t ui_tab_count(const Ui *ui)
{
    return ui->experiment->description->has_memory_bus ? TABS : TAB_MEMORY_BUS;
}

static void draw_tabs(Ui *ui, Box box)
{
    static const struct {
        const char *name;
        void (*draw)(Ui *ui, Box box);
    } tabs[TABS] = {{"Steps", panel_steps}, {"I2C", panel_i2c}, {"Memory bus", panel_memory_bus}};
    Box inside = widget_panel(ui, box, NULL);
    Box row = box_take_top(&inside, ROW_HEIGHT);

    for (TabId tab = 0; tab < ui_tab_count(ui); tab++) {
        ui->tab = widget_tab(ui, &row, tabs[tab].name, tab == ui->tab) ? tab : ui->tab;
    }
    if (ui->tab == TAB_MEMORY_BUS) {
        panel_bus_tools(ui, row);
    }
    box_take_top(&inside, GAP / 2);
    tabs[ui->tab].draw(ui, inside);
}

static void draw_panels(Ui *ui, Box rest)
{
    Box column = box_take_right(&rest, SIDE_COLUMN);
    Box lower;

    box_take_right(&rest, GAP);
    lower = box_take_bottom(&rest, LOWER_PANELS);
    box_take_bottom(&rest, GAP);
    panel_map(ui, rest);
    panel_supply(ui, box_take_left(&lower, MIN(SUPPLY_PANEL, lower.width / 3)));
    box_take_left(&lower, GAP);
    draw_tabs(ui, lower);
    if (*ui->experiment->description->goal) {
        draw_goal(ui, &column);
    }
    panel_controls(ui, &column);
    box_take_top(&column, GAP);
    panel_parts(ui, &column);
    panel_displays(ui, &column);
    panel_seeds(ui, box_take_top(&column, MIN(SEEDS_PANEL, column.height / 3)));
    box_take_top(&column, GAP);
    panel_console(ui, column);
}

void ui_draw(Ui *ui)
{
    const Canvas *canvas = &ui->canvas;
    const Box window = {0, 0, canvas->width / canvas->scale + 1,
                        canvas->height / canvas->scale + 1};
    Box rest = {GAP, 0, window.width - 2 * GAP - 1, window.height - 1};
    g_autofree char *failure = g_steal_pointer(&ui->experiment->failure);

    if (failure) {
        ui_show_message(ui, true, "%s", failure);
    }
    ui->is_stale = false;
    canvas_fill(canvas, window, COLOUR_BACKGROUND);
    draw_top_bar(ui, box_inset(box_take_top(&rest, TOP_BAR), GAP, 0));
    draw_bottom_bar(ui, box_inset(box_take_bottom(&rest, ROW_HEIGHT + 2), GAP, 0));
    draw_panels(ui, rest);
    if (ui->shows_help) {
        panel_help(ui, window);
        ui->shows_help = !ui->mouse.has_clicked;
        ui->is_stale = ui->mouse.has_clicked;
    }
    ui->mouse.has_clicked = false;
    ui->mouse.wheel = ui->mouse.dragged_x = ui->mouse.dragged_y = 0;
    if (ui->wants_screenshot) {
        ui->wants_screenshot = false;
        ui_save_screenshot(ui);
    }
}
