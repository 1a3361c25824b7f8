/* The parts that a person would look at or press: displays, LEDs and buttons. */
#include "emulator/lab/ui.h"

enum {
    MOST_ZOOM = 2,
    COLOUR_DARK_DOT = 0x0a0e14,
    COLOUR_LIT_DOT = 0xd8f0ff,
    LAMP = 12,
    IN_ROW = 4
};

static int32_t count_of(const char *const *names)
{
    return (int32_t)g_strv_length((char **)names);
}

static void draw_display(Ui *ui, Box box, const ColdcellDisplay *display, int32_t zoom)
{
    const int32_t width = (int32_t)display->width;
    const int32_t height = (int32_t)display->height;
    const Box screen = {box.x + (box.width - width * zoom) / 2, box.y, width * zoom, height * zoom};

    canvas_fill(&ui->canvas, screen, COLOUR_DARK_DOT);
    for (int32_t i = 0; i < width * height; i++) {
        if (display->dots[i]) {
            canvas_fill(&ui->canvas,
                        (Box){screen.x + i % width * zoom, screen.y + i / width * zoom, zoom, zoom},
                        COLOUR_LIT_DOT);
        }
    }
}

/* Together they take no more than two thirds of what is left of the column. */
void panel_displays(Ui *ui, Box *column)
{
    const char *const *names = ui->experiment->description->displays;
    const int32_t count = count_of(names);
    const int32_t room = column->height * 2 / 3 / MAX(count, 1) - LINE_HEIGHT - 7 * GAP / 2;
    const ColdcellDisplay *display = NULL;

    for (; *names && coldcell_display(ui->experiment->board, *names, &display) == COLDCELL_OK;
         names++) {
        const int32_t fits = MIN(room / (int32_t)display->height,
                                 (column->width - 2 * GAP) / (int32_t)display->width);
        const int32_t zoom = CLAMP(fits, 1, display->text[0] ? 2 * MOST_ZOOM : MOST_ZOOM);
        const int32_t height = (int32_t)display->height * zoom + LINE_HEIGHT + 5 * GAP / 2;

        draw_display(ui, widget_panel(ui, box_take_top(column, height), *names), display, zoom);
        box_take_top(column, GAP);
    }
}

static void draw_led(Ui *ui, Box box, const char *name, bool is_lit)
{
    const Box lamp = box_inset(box_take_left(&box, LAMP + GAP), GAP / 2, (ROW_HEIGHT - LAMP) / 2);

    widget_lamp(ui, lamp, is_lit);
    canvas_text(&ui->canvas, box_inset(box, GAP / 4, 0), FACE_PLAIN, COLOUR_TEXT, name);
}

/* A button stays down until it is clicked again. */
void panel_parts(Ui *ui, Box *column)
{
    Experiment *experiment = ui->experiment;
    const ColdcellDescription *board = experiment->description;
    const int32_t leds = count_of(board->led_parts);
    const int32_t count = leds + count_of(board->button_parts);
    Box inside;

    if (count == 0) {
        return;
    }
    inside = widget_panel(
        ui, box_take_top(column, (count + IN_ROW - 1) / IN_ROW * ROW_STEP + 3 * GAP / 2), NULL);
    for (int32_t i = 0; i < count; i++) {
        const int32_t width = inside.width / IN_ROW;
        const Box box = {inside.x + i % IN_ROW * width, inside.y + i / IN_ROW * ROW_STEP,
                         width - GAP / 2, ROW_HEIGHT};
        const bool is_on =
            i < leds ? experiment->state.leds >> (count_of(board->leds) + i) & 1
                     : experiment->state.buttons >> (count_of(board->buttons) + i - leds) & 1;

        if (i < leds) {
            draw_led(ui, box, board->led_parts[i], is_on);
        } else if (widget_button(ui, box, board->button_parts[i - leds], is_on)) {
            experiment_do(experiment, "set_part: {%s: %s}", board->button_parts[i - leds],
                          is_on ? "released" : "pressed");
        }
    }
    box_take_top(column, GAP);
}
