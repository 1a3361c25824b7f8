/* The switches, dials, LEDs and buttons. */
#include "emulator/lab/ui.h"

enum { DIAL_LABEL = 58, DIAL_ARROW = 22, LAMP = 14 };

typedef struct {
    const char *label;
    gunichar key;
    bool is_on;
} Switch;

static void draw_switches(Ui *ui, Box row, const Switch *switches, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        const Box box = box_take_left(&row, (row.width - (count - i - 1) * GAP / 2) / (count - i));

        box_take_left(&row, GAP / 2);
        if (widget_button(ui, box, switches[i].label, switches[i].is_on)) {
            ui_click(ui, switches[i].key);
        }
    }
}

static void draw_dial(Ui *ui, Box box, DialId id)
{
    g_autofree char *text = dial_text(ui, id);
    int32_t notches = mouse_wheeled(ui, box);

    canvas_text(&ui->canvas, box_take_left(&box, DIAL_LABEL), FACE_PLAIN, COLOUR_FAINT,
                dial_name(id));
    notches -= widget_button(ui, box_take_left(&box, DIAL_ARROW), "−", false);
    notches += widget_button(ui, box_take_right(&box, DIAL_ARROW), "+", false);
    canvas_fill(&ui->canvas, box, COLOUR_WELL);
    box_take_left(&box, (box.width - canvas_measure(&ui->canvas, FACE_MONO, text)) / 2);
    canvas_text(&ui->canvas, box, FACE_MONO, COLOUR_TEXT, text);
    if (notches) {
        dial_turn(ui, id, notches);
    }
}

static void draw_leds(Ui *ui, Box row)
{
    const Experiment *experiment = ui->experiment;

    canvas_text(&ui->canvas, box_take_left(&row, DIAL_LABEL), FACE_PLAIN, COLOUR_FAINT, "LEDs");
    for (uint32_t i = 0; experiment->description->leds[i]; i++) {
        const Box lamp = box_take_left(&row, ROW_HEIGHT);
        const Box light = box_inset(lamp, (ROW_HEIGHT - LAMP) / 2, (ROW_HEIGHT - LAMP) / 2);

        widget_lamp(ui, light, experiment->state.leds >> i & 1);
    }
}

/* A button stays down until it is clicked again. */
static void draw_buttons(Ui *ui, Box row)
{
    Experiment *experiment = ui->experiment;

    canvas_text(&ui->canvas, box_take_left(&row, DIAL_LABEL), FACE_PLAIN, COLOUR_FAINT, "Buttons");
    for (uint32_t i = 0; experiment->description->buttons[i]; i++) {
        const bool is_down = experiment->state.buttons >> i & 1;

        if (widget_tab(ui, &row, experiment->description->buttons[i], is_down)) {
            experiment_do(experiment, "pin: {%s: %s}", experiment->description->buttons[i],
                          is_down ? "floating" : "low");
        }
    }
}

static Box next_row(Box *inside)
{
    Box row = box_take_top(inside, ROW_STEP);

    return box_take_top(&row, ROW_HEIGHT);
}

void panel_controls(Ui *ui, Box *column)
{
    const Experiment *experiment = ui->experiment;
    const bool has_leds = *experiment->description->leds;
    const bool has_buttons = *experiment->description->buttons;
    const bool is_paused = !experiment_is_busy(experiment);
    const Switch power[] = {{"Power", 'p', experiment->state.power != COLDCELL_POWER_OFF},
                            {"Cut", 'c', false},
                            {"Dip", 'd', false},
                            {"Reset", 'r', false},
                            {"Age", 'a', false}};
    const Switch time[] = {{"Pause", ' ', is_paused},
                           {"Frame", '.', false},
                           {"Next", 'n', false},
                           {"Save", 'w', false},
                           {"Help", '?', false}};
    const int32_t rows = 2 + (DIALS + 1) / 2 + has_buttons;
    Box inside = widget_panel(ui, box_take_top(column, rows * ROW_STEP + 3 * GAP / 2), NULL);
    Box row = {0};

    inside.height += GAP / 2;
    draw_switches(ui, next_row(&inside), power, G_N_ELEMENTS(power));
    draw_switches(ui, next_row(&inside), time, G_N_ELEMENTS(time));
    for (DialId id = 0; id < DIALS; id++) {
        row = id % 2 ? row : next_row(&inside);
        draw_dial(ui, box_take_left(&row, (inside.width - GAP) / 2), id);
        box_take_left(&row, GAP);
    }
    if (has_leds) {
        draw_leds(ui, row);
    }
    if (has_buttons) {
        draw_buttons(ui, next_row(&inside));
    }
}
