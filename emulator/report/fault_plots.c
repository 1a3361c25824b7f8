/* Plots of where in the code faults succeed. */
#include <inttypes.h>
#include <string.h>

#include "emulator/report/faults.h"
#include "emulator/util/bytes.h"

enum { MOST_COLUMNS = 300, MOST_BARS = 8, CHARACTERS_ACROSS = 140, SHORTEST_NAME = 5 };
enum { MARKS_AT = 103, NAMES_AT = 118, TOP = 127 }; /* above the 100 % of the columns */

static const Colour colours[FAULT_CLASSES] = {COLOUR_PALE_BLUE, COLOUR_BLUE,   COLOUR_GREY,
                                              COLOUR_PURPLE,    COLOUR_ORANGE, COLOUR_RED};

/* The worst class is at the bottom. */
static void draw_column(Plot *plot, const FaultGroup *group, double x, double mark_width)
{
    double all = 0;
    double y = 0;

    for (FaultClass each = 0; each < FAULT_CLASSES; each++) {
        all += (double)group->faults[each];
    }
    for (uint32_t each = FAULT_CLASSES; each-- > 0;) {
        if (group->faults[each]) {
            const double height = 100 * (double)group->faults[each] / all;

            plot_rectangle(plot, colours[each], x - 0.5, y, x + 0.5, y + height);
            y += height;
        }
    }
    if (group->failed) {
        plot_triangle(plot, COLOUR_BLACK, (double[]){x, x - mark_width, x + mark_width},
                      (double[]){MARKS_AT, MARKS_AT + 6, MARKS_AT + 6});
    }
}

static void draw_name(Plot *plot, double x, const char *name, size_t room)
{
    g_autofree char *start = g_strdup_printf("%.*s..", (int)room - 1, name);

    if (strlen(name) <= room || room >= SHORTEST_NAME) {
        plot_text(plot, x, NAMES_AT, strlen(name) <= room ? name : start);
    }
}

static void draw_functions(Plot *plot, const GPtrArray *instructions, uint32_t columns)
{
    const double scale = (double)columns / instructions->len;

    for (guint start = 0, end = 1; start < instructions->len; end++) {
        const char *name = ((const FaultGroup *)instructions->pdata[start])->place.function;

        if (end < instructions->len &&
            g_str_equal(name, ((const FaultGroup *)instructions->pdata[end])->place.function)) {
            continue;
        }
        draw_name(plot, (start + end) * scale / 2 - 0.5, name,
                  (size_t)(end - start) * CHARACTERS_ACROSS / instructions->len);
        if (end < instructions->len) {
            plot_segment(plot, COLOUR_GREY, end * scale - 0.5, NAMES_AT - 6, end * scale - 0.5,
                         TOP);
        }
        start = end;
    }
}

static void put_map(Page *page, const FaultTally *tally)
{
    g_autoptr(GPtrArray) instructions = fault_tally_instructions(tally);
    const uint32_t columns = MIN(instructions->len, MOST_COLUMNS);
    g_autofree FaultGroup *groups = g_new0(FaultGroup, columns);
    g_auto(GStrv) addresses = g_new0(char *, columns + 1);
    FaultGroup all = {0};
    Plot *plot = NULL;

    for (uint64_t i = 0; i < instructions->len; i++) {
        const FaultGroup *instruction = instructions->pdata[i];
        const uint64_t column = i * columns / instructions->len;

        fault_group_join(&groups[column], instruction);
        fault_group_join(&all, instruction);
        if (!addresses[column]) {
            addresses[column] = g_strdup_printf("%08x", instruction->place.address);
        }
    }
    plot = plot_new(
        PLOT_WIDE,
        (PlotAxis){"Instruction", -0.5, columns - 0.5, .names = (const char *const *)addresses},
        (PlotAxis){"% of its faults", 0, TOP, .step = 50});
    for (uint32_t i = 0; i < columns; i++) {
        draw_column(plot, &groups[i], i, columns / 200.0);
    }
    draw_functions(plot, instructions, columns);
    for (FaultClass each = 0; each < FAULT_CLASSES; each++) {
        if (all.faults[each]) {
            plot_key(plot, colours[each], fault_class_words(each));
        }
    }
    page_figure(page, plot, "What the faults did at each instruction, in order of address. %s%s",
                all.failed ? "A triangle marks where one succeeds, so that its trial fails."
                           : "None makes a trial fail.",
                columns < instructions->len ? " Neighbours share a column." : "");
}

static int most_failed_first(const void *a, const void *b)
{
    return compare_numbers((*(FaultGroup *const *)b)->failed, (*(FaultGroup *const *)a)->failed);
}

static void put_worst_lines(Page *page, const FaultTally *tally)
{
    g_autoptr(GPtrArray) lines = fault_tally_lines(tally);
    uint32_t count = 0;
    uint64_t most = 0;
    Plot *plot = NULL;

    g_ptr_array_sort(lines, most_failed_first);
    while (count < lines->len && ((const FaultGroup *)lines->pdata[count])->failed) {
        count++;
    }
    if (count == 0 || !page_admits_figure(page)) {
        return;
    }
    most = ((const FaultGroup *)lines->pdata[0])->failed;
    plot = plot_new(PLOT_WIDE,
                    (PlotAxis){"Trials that fail", 0, 1.02 * (double)most, .step = most < 10},
                    (PlotAxis){"Source line", CLAMP(count, 2, MOST_BARS) - 0.4, -0.6,
                               .names = (const char *const[]){NULL}});
    for (uint32_t i = 0; i < MIN(count, MOST_BARS); i++) {
        const FaultGroup *line = lines->pdata[i];
        g_autofree char *place = describe_place(&line->place);
        g_autofree char *label =
            g_strdup_printf("  %s: %" PRIu64 " of %" PRIu64, place, line->failed, line->trials);

        plot_rectangle(plot, COLOUR_PALE_RED, 0, i - 0.4, (double)line->failed, i + 0.4);
        plot_text_from(plot, 0, i, label);
    }
    page_figure(page, plot, "The source lines where %sfaults succeed.",
                count > MOST_BARS ? "most " : "");
}

void put_fault_plots(Page *page, const FaultTally *tally)
{
    if (page_admits_figure(page)) {
        put_map(page, tally);
        put_worst_lines(page, tally);
    }
}
