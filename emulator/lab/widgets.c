#include "emulator/lab/desk.h"

enum { WHEEL_LINES = 3 };

bool mouse_is_over(const Desk *desk, Box box)
{
    return !desk->shows_help &&
           box_holds(canvas_pixels_of(&desk->canvas, box), desk->mouse.x, desk->mouse.y);
}

bool mouse_clicked(Desk *desk, Box box)
{
    const bool is_clicked = desk->mouse.has_clicked && mouse_is_over(desk, box);

    desk->mouse.has_clicked &= !is_clicked;
    desk->is_stale |= is_clicked;
    return is_clicked;
}

int32_t mouse_wheeled(Desk *desk, Box box)
{
    const int32_t notches = mouse_is_over(desk, box) ? desk->mouse.wheel : 0;

    desk->mouse.wheel -= notches;
    desk->is_stale |= notches != 0;
    return notches;
}

bool widget_button(Desk *desk, Box box, const char *label, bool is_on)
{
    const int32_t margin = (box.width - canvas_measure(&desk->canvas, FACE_PLAIN, label)) / 2;
    const uint32_t idle = mouse_is_over(desk, box) ? COLOUR_KEY_HOVERED : COLOUR_KEY;

    canvas_fill(&desk->canvas, box, is_on ? COLOUR_BLUE : idle);
    canvas_text(&desk->canvas, box_inset(box, MAX(margin, 0), 0), FACE_PLAIN, COLOUR_TEXT, label);
    return mouse_clicked(desk, box);
}

bool widget_tab(Desk *desk, Box *row, const char *label, bool is_on)
{
    const Box box = box_take_left(row, canvas_measure(&desk->canvas, FACE_PLAIN, label) + 3 * GAP);

    box_take_left(row, GAP / 2);
    return widget_button(desk, box, label, is_on);
}

Box widget_panel(Desk *desk, Box box, const char *title)
{
    Box inside = box_inset(box, GAP, GAP);

    canvas_fill(&desk->canvas, box, COLOUR_PANEL);
    if (title) {
        canvas_text(&desk->canvas, box_take_top(&inside, LINE_HEIGHT), FACE_BOLD, COLOUR_FAINT,
                    title);
        box_take_top(&inside, GAP / 2);
    }
    return inside;
}

size_t widget_scroll(Desk *desk, Box box, size_t count, int32_t *back)
{
    const int32_t hidden = MAX((int32_t)count - box.height / LINE_HEIGHT, 0);

    *back += WHEEL_LINES * mouse_wheeled(desk, box);
    *back = CLAMP(*back, 0, hidden);
    return (size_t)(hidden - *back);
}
