/* What the guest has printed, and the seeds among it. */
#include <inttypes.h>

#include "emulator/lab/desk.h"

void panel_seeds(Desk *desk, Box box)
{
    enum { NUMBER = 36, REMARK = 118 };
    const GPtrArray *seeds = desk->experiment->history.lists[LIST_SEEDS];
    Box inside = widget_panel(desk, box, "SEEDS");

    if (seeds->len == 0) {
        canvas_text(&desk->canvas, box_take_top(&inside, LINE_HEIGHT), FACE_PLAIN, COLOUR_FAINT,
                    "The console has shown none.");
    }
    for (size_t i = widget_scroll(desk, inside, seeds->len, &desk->seeds_scrolled);
         i < seeds->len && inside.height >= LINE_HEIGHT; i++) {
        const Seed *seed = seeds->pdata[i];
        const bool is_repeated = seed->first_number != seed->number;
        Box row = box_take_top(&inside, LINE_HEIGHT);

        canvas_print(&desk->canvas, box_take_left(&row, NUMBER), FACE_MONO, COLOUR_FAINT,
                     "%" PRIu64, seed->number);
        if (is_repeated) {
            canvas_print(&desk->canvas, box_take_right(&row, REMARK), FACE_BOLD, COLOUR_ORANGE,
                         " ⚠ repeats %" PRIu64, seed->first_number);
        }
        canvas_text(&desk->canvas, row, FACE_MONO, is_repeated ? COLOUR_ORANGE : COLOUR_TEXT,
                    seed->entry.text);
    }
}

/* From the bottom up. `skipped` counts down the rows that are scrolled out of sight. */
static void draw_line(Desk *desk, Box *text, const char *line, uint32_t colour, int32_t *skipped)
{
    g_auto(GStrv) rows = canvas_wrap(&desk->canvas, FACE_MONO, line, text->width);

    for (guint i = g_strv_length(rows); i-- > 0 && text->height >= LINE_HEIGHT;) {
        if (*skipped > 0) {
            --*skipped;
        } else {
            canvas_text(&desk->canvas, box_take_bottom(text, LINE_HEIGHT), FACE_MONO, colour,
                        rows[i]);
        }
    }
}

static void draw_input(Desk *desk, Box box)
{
    const Box text = box_inset(box, GAP / 2, 0);
    const char *typed = desk->typed->str;

    canvas_fill(&desk->canvas, box, COLOUR_WELL);
    if (desk->typing != TYPING_INPUT) {
        canvas_text(&desk->canvas, text, FACE_PLAIN, COLOUR_FAINT, "Type to the board…");
        return;
    }
    while (*typed && canvas_measure(&desk->canvas, FACE_MONO, typed) > text.width - GAP) {
        typed = g_utf8_next_char(typed);
    }
    canvas_outline(&desk->canvas, box, box, COLOUR_SKY);
    canvas_print(&desk->canvas, text, FACE_MONO, COLOUR_YELLOW, "%s▏", typed);
}

void panel_console(Desk *desk, Box box)
{
    const History *history = &desk->experiment->history;
    const GPtrArray *lines = history->lists[LIST_LINES];
    Box text = widget_panel(desk, box, "CONSOLE");
    int32_t skipped = desk->console_scrolled += 3 * mouse_wheeled(desk, box);

    if (mouse_clicked(desk, box)) {
        desk->typing = TYPING_INPUT;
    }
    draw_input(desk, box_take_bottom(&text, ROW_HEIGHT));
    box_take_bottom(&text, GAP / 2);
    if (history->open_line->len) {
        draw_line(desk, &text, history->open_line->str, COLOUR_TEXT, &skipped);
    }
    for (guint i = lines->len; i-- > 0 && text.height >= LINE_HEIGHT;) {
        const Line *line = lines->pdata[i];

        draw_line(desk, &text, line->entry.text, line->is_log ? COLOUR_SKY : COLOUR_TEXT, &skipped);
    }
    desk->console_scrolled = MAX(desk->console_scrolled - MAX(skipped, 0), 0);
}
