/* The supply over time. A level is as wide as the logarithm of its length, so that a cut of a
 * millisecond shows beside a minute of running. */
#include <math.h>
#include <stdlib.h>

#include "emulator/lab/ui.h"

enum { TOP_MV = 3800, AXIS = 26, RAMP_MV = 20, POINTS_A_DECADE = 8, LEAST_WIDTH = 10 };

static int32_t height_of(Box plot, uint32_t mv)
{
    return plot.y + plot.height - 2 - (int32_t)MIN(mv, TOP_MV) * (plot.height - 2) / TOP_MV;
}

static void draw_axis(const Ui *ui, Box axis, Box plot)
{
    const int32_t threshold = height_of(plot, ui->experiment->description->resets_below_mv);

    for (uint32_t volts = 0; volts <= TOP_MV / 1000; volts++) {
        const int32_t y = height_of(plot, 1000 * volts);

        canvas_print(&ui->canvas, (Box){axis.x, y - GAP, AXIS, 2 * GAP}, FACE_MONO, COLOUR_FAINT,
                     "%uV", volts);
        canvas_fill(&ui->canvas, (Box){plot.x, y, plot.width, 1}, COLOUR_KEY);
    }
    for (int32_t x = 0; x + GAP / 2 < plot.width; x += GAP) {
        canvas_fill(&ui->canvas, (Box){plot.x + x, threshold, GAP / 2, 1}, COLOUR_FAINT);
    }
}

/* Unless it would run into `*taken`, the left edge of the last one in its row. */
static void draw_label(const Ui *ui, Box row, int32_t x, int32_t *taken, uint32_t colour,
                       const char *text)
{
    const int32_t width = canvas_measure(&ui->canvas, FACE_MONO, text);

    x = MIN(x, row.x + row.width - width);
    if (x >= row.x && x + width <= *taken) {
        canvas_text(&ui->canvas, (Box){x, row.y, width, row.height}, FACE_MONO, colour, text);
        *taken = x - 3 * GAP / 2;
    }
}

void panel_supply(Ui *ui, Box box)
{
    const GPtrArray *levels = ui->experiment->history.lists[LIST_LEVELS];
    Box plot = widget_panel(ui, box, "SUPPLY AND RESETS");
    const Box axis = box_take_left(&plot, AXIS);
    const Box causes = box_take_top(&plot, LINE_HEIGHT);
    const Box lengths = box_take_bottom(&plot, LINE_HEIGHT);
    uint64_t end_ns = ui->experiment->state.stats.nanoseconds;
    double right = plot.x + plot.width;
    int32_t taken[2] = {INT32_MAX, INT32_MAX};

    draw_axis(ui, axis, plot);
    for (guint i = levels->len; i-- > 0 && right > plot.x;) {
        const Level *level = levels->pdata[i];
        const Level *before = levels->pdata[i ? i - 1 : 0];
        const uint64_t length = end_ns - MIN(level->since_ns, end_ns);
        const bool is_ramp = level->mv != before->mv &&
                             abs((int32_t)(level->mv - before->mv)) <= RAMP_MV &&
                             i + 1 < levels->len;
        const double width = !length ? 0
                             : is_ramp
                                 ? 0.2
                                 : MAX(POINTS_A_DECADE * log10((double)length / 100), LEAST_WIDTH);
        const int32_t x = (int32_t)(right -= width);
        const int32_t y = height_of(plot, level->mv);
        const int32_t y_before = height_of(plot, before->mv);
        g_autofree char *lasted = duration_text(length);

        canvas_fill(&ui->canvas, box_clip((Box){x, y - 1, (int32_t)width + 2, 2}, plot),
                    COLOUR_SKY);
        canvas_fill(&ui->canvas,
                    box_clip((Box){x - 1, MIN(y, y_before) - 1, 2, abs(y - y_before) + 2}, plot),
                    COLOUR_SKY);
        if (*level->entry.text) {
            canvas_fill(&ui->canvas, box_clip((Box){x - 1, plot.y, 2, y - plot.y - 2}, plot),
                        COLOUR_ORANGE);
            draw_label(ui, causes, x - 2, &taken[0], COLOUR_ORANGE, level->entry.text);
        }
        if (width >= LEAST_WIDTH) {
            draw_label(ui, lengths,
                       x + ((int32_t)width - canvas_measure(&ui->canvas, FACE_MONO, lasted)) / 2,
                       &taken[1], COLOUR_FAINT, lasted);
        }
        end_ns = level->since_ns;
    }
}
