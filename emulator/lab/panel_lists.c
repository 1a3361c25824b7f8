/* The steps, and the I2C bus's traffic. */
#include <inttypes.h>
#include <string.h>

#include "emulator/lab/ui.h"

/* Those done, the one under way, and those of the scenario that are still to come. */
void panel_steps(Ui *ui, Box box)
{
    const Experiment *experiment = ui->experiment;
    const ActiveStep *active = &experiment->active;
    const char *const *coming =
        experiment->description->steps + experiment->played + (active->text && active->is_scripted);
    const size_t done = experiment->done->len;
    const size_t begun = done + (active->text != NULL);
    const size_t rows = (size_t)(box.height / LINE_HEIGHT);
    const size_t ahead =
        MIN(g_strv_length((char **)coming), MAX(rows / 2, rows - MIN(begun, rows)));

    for (size_t i = widget_scroll(ui, box, begun + ahead, &ui->scrolled[TAB_STEPS]);
         i < begun + ahead && box.height >= LINE_HEIGHT; i++) {
        const Box row = box_take_top(&box, LINE_HEIGHT);
        g_autofree char *elapsed = duration_text(active->elapsed_ns);

        if (i < done) {
            canvas_print(&ui->canvas, row, FACE_MONO, COLOUR_TEXT, "✓ %s",
                         (const char *)experiment->done->pdata[i]);
        } else if (i >= begun) {
            canvas_print(&ui->canvas, row, FACE_MONO, COLOUR_FAINT, "  %s", coming[i - begun]);
        } else if (active->is_idling) {
            canvas_print(&ui->canvas, row, FACE_MONO, COLOUR_YELLOW, "▶ run: %s", elapsed);
        } else {
            canvas_print(&ui->canvas, row, FACE_MONO, COLOUR_YELLOW, "▶ %s   (%s so far)",
                         active->text, elapsed);
        }
    }
}

enum { TIME_COLUMN = 84, PART_COLUMN = 56, BYTES_A_ROW = 36, SHORT_TRANSFER = 8 };

static const char *bytes_of(const Transfer *transfer)
{
    return strchr(transfer->entry.text, '\n') + 1;
}

/* A long transfer has its bytes under its meaning. */
static size_t rows_of(const Transfer *transfer)
{
    const size_t size = strlen(bytes_of(transfer)) / 2;

    return 1 + (size > SHORT_TRANSFER ? (size + BYTES_A_ROW - 1) / BYTES_A_ROW : 0);
}

static void draw_transfer_row(const Ui *ui, Box row, const Transfer *transfer, size_t number)
{
    const Canvas *canvas = &ui->canvas;
    const bool is_read = transfer->address_byte & 1;
    const char *bytes = bytes_of(transfer);
    const Box time = box_take_left(&row, TIME_COLUMN);
    const Box part = box_take_left(&row, PART_COLUMN);
    const uint32_t colour = is_read ? COLOUR_SKY : COLOUR_ORANGE;
    g_autofree char *times =
        transfer->times > 1 ? g_strdup_printf(" ×%" PRIu64, transfer->times) : g_strdup("");

    if (number > 0) {
        canvas_print(canvas, row, FACE_MONO, colour, "%.*s", 2 * BYTES_A_ROW,
                     bytes + (number - 1) * 2 * BYTES_A_ROW);
        return;
    }
    canvas_print(canvas, time, FACE_MONO, COLOUR_FAINT, "%10.6f", (double)transfer->ns / 1e9);
    canvas_print(canvas, part, FACE_MONO, colour, "%s 0x%02x", is_read ? "←" : "→",
                 transfer->address_byte >> 1);
    box_take_left(&row, canvas_print(canvas, row, FACE_MONO, COLOUR_TEXT, "%.*s%s  ",
                                     (int)(bytes - transfer->entry.text - 1), transfer->entry.text,
                                     times));
    canvas_text(canvas, row, FACE_MONO, colour, rows_of(transfer) == 1 ? bytes : "");
}

void panel_i2c(Ui *ui, Box box)
{
    const GPtrArray *transfers = ui->experiment->history.lists[LIST_TRANSFERS];
    size_t rows = 0;
    size_t skipped = 0;

    if (transfers->len == 0) {
        canvas_text(&ui->canvas, box_take_top(&box, LINE_HEIGHT), FACE_PLAIN, COLOUR_FAINT,
                    "No I2C traffic yet.");
    }
    for (guint i = 0; i < transfers->len; i++) {
        rows += rows_of(transfers->pdata[i]);
    }
    skipped = widget_scroll(ui, box, rows, &ui->scrolled[TAB_I2C]);
    for (guint i = 0; i < transfers->len && box.height >= LINE_HEIGHT; i++) {
        const size_t own = rows_of(transfers->pdata[i]);

        for (size_t row = skipped; row < own && box.height >= LINE_HEIGHT; row++) {
            draw_transfer_row(ui, box_take_top(&box, LINE_HEIGHT), transfers->pdata[i], row);
        }
        skipped -= MIN(skipped, own);
    }
}
