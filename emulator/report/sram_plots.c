#include "emulator/report/sram_plots.h"

#include <math.h>

static double kib_at(const Findings *findings, double byte)
{
    return (findings->offset + byte) / 1024;
}

static double middle_of(const Findings *findings, uint32_t block)
{
    return kib_at(findings,
                  findings->blocks[block].span.from + findings->blocks[block].span.size / 2.0);
}

static PlotAxis open_axis(const char *label)
{
    return (PlotAxis){label, NAN, .to = NAN};
}

static PlotAxis device_axis(const Findings *findings)
{
    return (PlotAxis){"Device", 0.5, findings->device_count + 0.5,
                      .step = findings->device_count <= 12};
}

static Plot *plot_over_blocks(const Findings *findings, PlotAxis y)
{
    const PlotAxis x = {"KiB from the start of SRAM", kib_at(findings, 0),
                        .to = kib_at(findings, findings->size)};
    Plot *plot = NULL;

    y = axis_with_margin(y);
    plot = plot_new(PLOT_HALF, x, y);
    for (const BlockFindings *block = findings->blocks;
         block < findings->blocks + findings->block_count; block++) {
        if (block->is_overwritten) {
            plot_rectangle(plot, COLOUR_PALE_RED, kib_at(findings, block->span.from), y.from,
                           kib_at(findings, block->span.from + block->span.size), y.to);
        }
    }
    if (findings->overwritten->len) {
        plot_key(plot, COLOUR_PALE_RED, "partly overwritten");
    }
    return plot;
}

static Plot *plot_series(const Findings *findings, const char *label, BlockSeries first,
                         const BlockSeries *more)
{
    g_autofree double *x = g_new(double, findings->block_count);
    PlotAxis y = open_axis(label);
    Plot *plot = NULL;

    for (uint32_t i = 0; i < findings->block_count; i++) {
        x[i] = middle_of(findings, i);
        axis_widen(&y, first.values[i]);
        for (const BlockSeries *series = more; series && series->values; series++) {
            axis_widen(&y, series->values[i]);
        }
    }
    plot = plot_over_blocks(findings, y);
    plot_line(plot, first.colour, x, first.values, findings->block_count);
    if (more) {
        plot_key(plot, first.colour, first.label);
    }
    for (const BlockSeries *series = more; series && series->values; series++) {
        plot_line(plot, series->colour, x, series->values, findings->block_count);
        plot_key(plot, series->colour, series->label);
    }
    return plot;
}

Plot *plot_weight_by_block(const Findings *findings, const BlockSeries *more)
{
    g_autofree double *weights = g_new(double, findings->block_count);

    for (uint32_t i = 0; i < findings->block_count; i++) {
        weights[i] = findings->blocks[i].weight;
    }
    return plot_series(findings, "Hamming weight",
                       (BlockSeries){weights, COLOUR_BLUE, "all devices"}, more);
}

Plot *plot_entropy_by_block(const Findings *findings, Comparison comparison)
{
    g_autofree double *entropies = g_new(double, findings->block_count);

    for (uint32_t i = 0; i < findings->block_count; i++) {
        entropies[i] = comparison == WITHIN_DEVICES ? findings->blocks[i].intra_min_entropy
                                                    : findings->blocks[i].inter_min_entropy;
    }
    return plot_series(findings, "Min-entropy", (BlockSeries){entropies, .colour = COLOUR_GREEN},
                       NULL);
}

Plot *plot_weight_by_device(const Findings *findings)
{
    PlotAxis y = open_axis("Hamming weight");
    Plot *plot = NULL;

    for (uint32_t i = 0; i < findings->device_count; i++) {
        axis_widen(&y, findings->devices[i].weight_by_block.first_quartile);
        axis_widen(&y, findings->devices[i].weight_by_block.third_quartile);
        axis_widen(&y, findings->devices[i].figures.weight.value);
    }
    plot = plot_new(PLOT_HALF, device_axis(findings), axis_with_margin(y));
    for (uint32_t i = 0; i < findings->device_count; i++) {
        const Box *box = &findings->devices[i].weight_by_block;

        plot_rectangle(plot, COLOUR_PALE_BLUE, i + 0.75, box->first_quartile, i + 1.25,
                       box->third_quartile);
    }
    for (uint32_t i = 0; i < findings->device_count; i++) {
        plot_dot(plot, COLOUR_BLUE, i + 1, findings->devices[i].figures.weight.value);
    }
    plot_key(plot, COLOUR_BLUE, "mean");
    plot_key(plot, COLOUR_PALE_BLUE, "the middle half of its blocks");
    return plot;
}

static const Box *box_at(const Findings *findings, Comparison comparison, uint32_t block)
{
    return comparison == WITHIN_DEVICES ? &findings->blocks[block].intra_box
                                        : &findings->blocks[block].inter_box;
}

Plot *plot_distance_by_block(const Findings *findings, Comparison comparison)
{
    const double half = 0.3 * findings->blocks[0].span.size / 1024;
    PlotAxis y = open_axis("Hamming distance");
    Plot *plot = NULL;

    for (uint32_t i = 0; i < findings->block_count; i++) {
        axis_widen(&y, box_at(findings, comparison, i)->low);
        axis_widen(&y, box_at(findings, comparison, i)->high);
    }
    plot = plot_over_blocks(findings, y);
    for (uint32_t i = 0; i < findings->block_count; i++) {
        const Box *box = box_at(findings, comparison, i);
        const double x = middle_of(findings, i);

        plot_segment(plot, COLOUR_GREY, x, box->low, x, box->high);
        plot_rectangle(plot, COLOUR_BLUE, x - half, box->first_quartile, x + half,
                       box->third_quartile);
        plot_segment(plot, COLOUR_BLACK, x - half, box->median, x + half, box->median);
    }
    return plot;
}

Plot *plot_convergence(const Findings *findings, Comparison comparison)
{
    const GArray *curve =
        comparison == WITHIN_DEVICES ? findings->convergence : findings->inter.convergence;
    g_autofree double *x = g_new(double, curve->len);
    g_autofree double *y = g_new(double, curve->len);
    PlotAxis counts = {comparison == WITHIN_DEVICES ? "Readouts" : "Devices", 1, 10,
                       .is_logarithmic = true};
    PlotAxis entropies = open_axis("Min-entropy");
    Plot *plot = NULL;

    for (guint i = 0; i < curve->len; i++) {
        x[i] = g_array_index(curve, ConvergencePoint, i).count;
        y[i] = g_array_index(curve, ConvergencePoint, i).min_entropy;
        axis_widen(&counts, 1.2 * x[i]);
        axis_widen(&entropies, y[i]);
    }
    plot = plot_new(PLOT_HALF, counts, axis_with_margin(entropies));
    plot_line(plot, COLOUR_GREEN, x, y, curve->len);
    for (guint i = 0; i < curve->len; i++) {
        plot_dot(plot, COLOUR_GREEN, x[i], y[i]);
    }
    return plot;
}

static uint8_t shade_of(double share)
{
    return isnan(share) ? 0 : (uint8_t)lround(255 * CLAMP(share, 0, 1));
}

Plot *plot_correlations(const Findings *findings, double range[2])
{
    const size_t count = findings->device_count;
    g_autofree uint8_t *shades = g_malloc(count * count);
    PlotAxis down = device_axis(findings);
    Plot *plot = NULL;

    range[0] = fmin(0, floor(100 * findings->inter.correlation_low) / 100);
    range[1] = fmax(0.1, ceil(100 * findings->inter.correlation_high) / 100);
    for (size_t i = 0; i < count * count; i++) {
        shades[i] = shade_of((findings->inter.correlations[i] - range[0]) / (range[1] - range[0]));
    }
    down.from = down.to;
    down.to = 0.5;
    plot = plot_new(PLOT_SQUARE, device_axis(findings), down);
    plot_shades(plot, shades, findings->device_count, findings->device_count);
    return plot;
}

Plot *plot_alias(const Findings *findings)
{
    const double step = 1.0 / findings->device_count;
    PlotAxis x = open_axis("Share of devices in which a cell is 1");
    PlotAxis y = {"Cells, in %", .from = 0};
    Plot *plot = NULL;

    for (uint32_t ones = 0; ones <= findings->device_count; ones++) {
        axis_widen(&y, 105 * findings->inter.alias[ones]);
        if (findings->inter.alias[ones] > 0) {
            axis_widen(&x, (ones - 0.5) * step);
            axis_widen(&x, (ones + 0.5) * step);
        }
    }
    plot = plot_new(PLOT_SQUARE, axis_with_margin(x), y);
    for (uint32_t ones = 0; ones <= findings->device_count; ones++) {
        if (findings->inter.alias[ones] > 0) {
            plot_rectangle(plot, COLOUR_BLUE, (ones - 0.45) * step, 0, (ones + 0.45) * step,
                           100 * findings->inter.alias[ones]);
        }
    }
    return plot;
}

Plot *plot_cell_map(const Findings *findings, const uint8_t *map, double contrast)
{
    const uint32_t columns = 8 * CELL_MAP_ROW_BYTES;
    const uint32_t cells = findings_mapped_cells(findings);
    const uint32_t rows = (cells + columns - 1) / columns;
    g_autofree uint8_t *shades = g_malloc0((size_t)rows * columns);
    Plot *plot = plot_new(PLOT_SQUARE, (PlotAxis){"Cell in the row", 0, columns, .step = 32},
                          (PlotAxis){"KiB from the start of SRAM",
                                     kib_at(findings, rows * CELL_MAP_ROW_BYTES),
                                     .to = kib_at(findings, 0)});

    for (uint32_t cell = 0; cell < cells; cell++) {
        shades[cell] = shade_of(0.5 + contrast * (map[cell] / 255.0 - 0.5));
    }
    plot_shades(plot, shades, columns, rows);
    return plot;
}
