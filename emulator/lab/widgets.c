#include "emulator/lab/ui.h"

bool mouse_is_over(const Ui *ui, Box box)
{
    return !ui->shows_help &&
           box_holds(canvas_pixels_of(&ui->canvas, box), ui->mouse.x, ui->mouse.y);
}

bool mouse_clicked(Ui *ui, Box box)
{
    const bool is_clicked = ui->mouse.has_clicked && mouse_is_over(ui, box);

    ui->mouse.has_clicked &= !is_clicked;
    ui->is_stale |= is_clicked;
    return is_clicked;
}

int32_t mouse_wheeled(Ui *ui, Box box)
{
    const int32_t notches = mouse_is_over(ui, box) ? ui->mouse.wheel : 0;

    ui->mouse.wheel -= notches;
    ui->is_stale |= notches != 0;
    return notches;
}

bool widget_button(Ui *ui, Box box, const char *label, bool is_on)
{
    const int32_t margin = (box.width - canvas_measure(&ui->canvas, FACE_PLAIN, label)) / 2;
    const uint32_t idle = mouse_is_over(ui, box) ? COLOUR_KEY_HOVERED : COLOUR_KEY;

    canvas_fill(&ui->canvas, box, is_on ? COLOUR_BLUE : idle);
    canvas_text(&ui->canvas, box_inset(box, MAX(margin, 0), 0), FACE_PLAIN, COLOUR_TEXT, label);
    return mouse_clicked(ui, box);
}

bool widget_tab(Ui *ui, Box *row, const char *label, bool is_on)
{
    const Box box = box_take_left(row, canvas_measure(&ui->canvas, FACE_PLAIN, label) + 3 * GAP);

    box_take_left(row, GAP / 2);
    return widget_button(ui, box, label, is_on);
}

void widget_lamp(const Ui *ui, Box box, bool is_lit)
{
    canvas_fill(&ui->canvas, box_inset(box, -1, -1), COLOUR_FAINT);
    canvas_fill(&ui->canvas, box, is_lit ? COLOUR_YELLOW : COLOUR_WELL);
}

Box widget_panel(Ui *ui, Box box, const char *title)
{
    Box inside = box_inset(box, GAP, GAP);

    canvas_fill(&ui->canvas, box, COLOUR_PANEL);
    if (title) {
        canvas_text(&ui->canvas, box_take_top(&inside, LINE_HEIGHT), FACE_BOLD, COLOUR_FAINT,
                    title);
        box_take_top(&inside, GAP / 2);
    }
    return inside;
}

size_t widget_scroll(Ui *ui, Box box, size_t count, int32_t *back)
{
    const int32_t hidden = MAX((int32_t)count - box.height / LINE_HEIGHT, 0);

    *back += WHEEL_LINES * mouse_wheeled(ui, box);
    *back = CLAMP(*back, 0, hidden);
    return (size_t)(hidden - *back);
}

char *duration_text(uint64_t ns)
{
    static const struct {
        double ns;
        const char *name;
    } units[] = {{3.15576e16, "y"}, {8.64e13, "d"}, {3.6e12, "h"}, {6e10, "min"},
                 {1e9, "s"},        {1e6, "ms"},    {1e3, "µs"}};
    size_t unit = 0;

    while (unit + 1 < G_N_ELEMENTS(units) && (double)ns < 0.9995 * units[unit].ns) {
        unit++;
    }
    return g_strdup_printf("%.3g %s", (double)ns / units[unit].ns, units[unit].name);
}
