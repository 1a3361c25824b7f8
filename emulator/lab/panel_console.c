/* What the guest has printed, and the seeds among it. */
#include <inttypes.h>

#include "emulator/lab/ui.h"

void panel_seeds(Ui *ui, Box box)
{
    enum { NUMBER = 36, REMARK = 118 };
    const GPtrArray *seeds = ui->experiment->history.lists[LIST_SEEDS];
    Box inside = widget_panel(ui, box, "SEEDS");

    if (seeds->len == 0) {
        canvas_text(&ui->canvas, box_take_top(&inside, LINE_HEIGHT), FACE_PLAIN, COLOUR_FAINT,
                    "No seeds on the console yet.");
    }
    for (size_t i = widget_scroll(ui, inside, seeds->len, &ui->seeds_scrolled);
         i < seeds->len && inside.height >= LINE_HEIGHT; i++) {
        const Seed *seed = seeds->pdata[i];
        const bool is_repeated = seed->first_number != seed->number;
        Box row = box_take_top(&inside, LINE_HEIGHT);

        canvas_print(&ui->canvas, box_take_left(&row, NUMBER), FACE_MONO, COLOUR_FAINT, "%" PRIu64,
                     seed->number);
        if (is_repeated) {
            canvas_print(&ui->canvas, box_take_right(&row, REMARK), FACE_BOLD, COLOUR_ORANGE,
                         " ⚠ repeats %" PRIu64, seed->first_number);
        }
        canvas_text(&ui->canvas, row, FACE_MONO, is_repeated ? COLOUR_ORANGE : COLOUR_TEXT,
                    seed->entry.text);
    }
}

/* From the bottom up. `skipped` counts down the rows that are scrolled out of sight. */
static void draw_line(Ui *ui, Box *text, const char *line, uint32_t colour, int32_t *skipped)
{
    g_auto(GStrv) rows = canvas_wrap(&ui->canvas, FACE_MONO, line, text->width);

    for (guint i = g_strv_length(rows); i-- > 0 && text->height >= LINE_HEIGHT;) {
        if (*skipped > 0) {
            --*skipped;
        } else {
            canvas_text(&ui->canvas, box_take_bottom(text, LINE_HEIGHT), FACE_MONO, colour,
                        rows[i]);
        }
    }
}

static void draw_input(Ui *ui, Box box)
{
    const Box text = box_inset(box, GAP / 2, 0);
    const char *typed = ui->typed->str;

    canvas_fill(&ui->canvas, box, COLOUR_WELL);
    if (ui->typing != TYPING_INPUT) {
        canvas_text(&ui->canvas, text, FACE_PLAIN, COLOUR_FAINT, "Type to the board…");
        return;
    }
    while (*typed && canvas_measure(&ui->canvas, FACE_MONO, typed) > text.width - GAP) {
        typed = g_utf8_next_char(typed);
    }
    canvas_outline(&ui->canvas, box, box, COLOUR_SKY);
    canvas_print(&ui->canvas, text, FACE_MONO, COLOUR_YELLOW, "%s▏", typed);
}

void panel_console(Ui *ui, Box box)
{
    const History *history = &ui->experiment->history;
    const GPtrArray *lines = history->lists[LIST_LINES];
    Box text = widget_panel(ui, box, "CONSOLE");
    int32_t skipped = ui->console_scrolled += WHEEL_LINES * mouse_wheeled(ui, box);

    if (mouse_clicked(ui, box)) {
        ui->typing = TYPING_INPUT;
    }
    draw_input(ui, box_take_bottom(&text, ROW_HEIGHT));
    box_take_bottom(&text, GAP / 2);
    if (history->open_line->len) {
        draw_line(ui, &text, history->open_line->str, COLOUR_TEXT, &skipped);
    }
    for (guint i = lines->len; i-- > 0 && text.height >= LINE_HEIGHT;) {
        const Line *line = lines->pdata[i];

        draw_line(ui, &text, line->entry.text, line->is_log ? COLOUR_SKY : COLOUR_TEXT, &skipped);
    }
    ui->console_scrolled = MAX(ui->console_scrolled - MAX(skipped, 0), 0);
}
