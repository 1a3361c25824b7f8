#include <inttypes.h>
#include <math.h>

#include "emulator/report/sram.h"
#include "emulator/report/sram_plots.h"

enum { MOST_ROWS_IN_TEXT = 20, MOST_ROWS = 5000 };

typedef struct {
    char text[64];
} ShortText;

static ShortText G_GNUC_PRINTF(1, 2) short_text(const char *format, ...)
{
    ShortText result;
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static ShortText share(double value)
{
    return isnan(value) ? short_text("-") : short_text("%.4f", value);
}

static ShortText counted(uint64_t count, const char *noun)
{
    return short_text("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static ShortText size_of(uint32_t bytes)
{
    return bytes % 1024 ? counted(bytes, "byte") : short_text("%u KiB", bytes / 1024);
}

static ShortText address_range(const Analysis *analysis, Span span)
{
    return short_text("0x%08" PRIx64 " to 0x%08" PRIx64, analysis->address + span.from,
                      analysis->address + span.from + span.size - 1);
}

static uint32_t rows_shown(const Page *page, uint32_t count)
{
    return MIN(count, page_has_figures(page) ? MOST_ROWS : MOST_ROWS_IN_TEXT);
}

static void put_omitted_count(Page *page, uint32_t count)
{
    if (count > rows_shown(page, count)) {
        page_paragraph(page, "There are %u more; --json has them all.",
                       count - rows_shown(page, count));
    }
}

static void put_estimate(Page *page, const char *name, Estimate estimate)
{
    if (!isnan(estimate.value)) {
        page_row(page, "%s\t%.4f\t%s to %s", name, estimate.value, share(estimate.low).text,
                 share(estimate.high).text);
    }
}

static void put_summary(Page *page, const Findings *findings)
{
    const InterFindings *inter = &findings->inter;

    page_heading(page, "Summary");
    page_row(page, "Figure\t>Value\t95 %% interval");
    put_estimate(page, "Hamming weight", findings->figures.weight);
    put_estimate(page, "Intra-device distance", findings->figures.distance);
    put_estimate(page, "Intra-device min-entropy", findings->figures.min_entropy);
    put_estimate(page, "Stable cells", findings->figures.stable);
    if (!isnan(findings->worst_block_distance)) {
        page_row(page, "Intra-device distance of the worst block\t%.4f",
                 findings->worst_block_distance);
    }
    if (findings->device_count > 1) {
        put_estimate(page, "Inter-device distance", inter->distance);
        put_estimate(page, "Inter-device min-entropy", inter->min_entropy);
        page_row(page, "Deviation of the weight between devices\t%.4f", inter->weight_deviation);
        page_row(page, "Bit-alias: mean of max(p, 1-p)\t%.4f", inter->guess_chance);
        for (uint32_t i = 0; i < inter->peak_count; i++) {
            page_row(page, "Bit-alias: peak\t%.4f", inter->peaks[i]);
        }
        page_row(page, "Correlation of two devices\t%s\t%s to %s (of the pairs)",
                 share(inter->correlation_mean).text, share(inter->correlation_low).text,
                 share(inter->correlation_high).text);
    }
    for (guint i = 0; i < findings->warnings->len; i++) {
        page_warning(page, "%s", (const char *)findings->warnings->pdata[i]);
    }
}

static void put_key_advice(Page *page, const Advice *advice)
{
    const KeyCode code = advice->code;

    if (!code.repetitions) {
        page_paragraph(page,
                       "Key: no Golay(24,12) code with up to %d repetitions and %d bytes of offset "
                       "leaves %u bits and fails at most %.2g of the time. The cells are too noisy "
                       "or too biased: select or debias them first.",
                       KEY_MOST_REPETITIONS, KEY_MOST_OFFSET_BYTES, advice->goals.key_bits,
                       advice->goals.failure_rate);
        return;
    }
    page_paragraph(
        page,
        "Key: for %u bits and a failure rate of at most %.2g, use Golay(24,12) with %s and "
        "a %u-byte offset: %u bytes of SRAM, and as much helper data. At a distance of "
        "%.4f it fails %.2g of the time. Where a cell can be guessed with chance %.3f, the "
        "helper data leaves at least %.0f bits of entropy, and %.0f of min-entropy.",
        advice->goals.key_bits, advice->goals.failure_rate,
        counted(code.repetitions, "repetition").text, code.offset_bytes, key_sram_bytes(code),
        advice->distance, advice->failure_rate, advice->guess_chance, floor(advice->key_entropy),
        floor(advice->key_min_entropy));
}

static void put_advice(Page *page, const Analysis *analysis)
{
    const Advice *advice = &analysis->advice;

    page_heading(page, "Advice");
    if (advice->region.size) {
        page_paragraph(
            page, "Region: use %s (%s), the longest range that is not overwritten or skewed.",
            address_range(analysis, advice->region).text, size_of(advice->region.size).text);
    } else {
        page_warning(page, "No block is free of overwritten words.");
    }
    if (advice->skewed.size) {
        page_paragraph(page, "Avoid %s: it is more biased than the rest, as worn cells are.",
                       address_range(analysis, advice->skewed).text);
    }
    if (!advice->seed_bytes) {
        page_paragraph(page, "Seed and key: no noise was measured, so there is no advice.");
        return;
    }
    page_paragraph(page,
                   "Seed: at a min-entropy of %.4f, %u bits need %" PRIu64 " bytes. Hash %" PRIu64
                   " bytes to have the paper's margin of %d bits as well.",
                   advice->min_entropy, advice->goals.seed_bits, advice->seed_bytes,
                   advice->seed_bytes_with_margin, ADVICE_SEED_MARGIN_BITS);
    put_key_advice(page, advice);
    if (advice->seed_bytes_with_margin + key_sram_bytes(advice->code) > advice->region.size) {
        page_warning(page, "The region is too small for that seed and that key together.");
    }
    page_paragraph(page,
                   "These are for the worst device's 95 %% bound, under the conditions of the "
                   "dumps. Heat, cold and age make keys fail more often, and a short cut "
                   "leaves a seed with no entropy.");
}

static void put_overwritten(Page *page, const Analysis *analysis)
{
    const GArray *spans = analysis->findings->overwritten;

    page_heading(page, "Overwritten regions");
    if (spans->len == 0) {
        page_paragraph(page, "None were found.");
        return;
    }
    page_paragraph(
        page, "These are too constant or too trivial to be power-up values: a bootloader, start-up "
              "code or the dumping tool wrote them. The summary includes them.");
    page_row(page, "Addresses\t>Bytes\t>Devices");
    for (guint i = 0; i < rows_shown(page, spans->len); i++) {
        const Overwritten *found = &g_array_index(spans, Overwritten, i);

        page_row(page, "%s\t%u\t%u", address_range(analysis, found->span).text, found->span.size,
                 found->devices);
    }
    put_omitted_count(page, spans->len);
}

static void put_layout(Page *page, const Findings *findings)
{
    page_heading(page, "Layout patterns");
    if (findings->pattern_count == 0) {
        page_paragraph(page, "None is statistically significant.");
        return;
    }
    page_paragraph(page,
                   "Cells are numbered by byte offset times 8 plus bit. Where number & mask has "
                   "even parity, the weight is higher by the effect; where odd, lower.");
    page_row(page, "Mask\t>Effect\t>Deviation between devices\tStrongest in");
    for (uint32_t i = 0; i < findings->pattern_count; i++) {
        const LayoutPattern *pattern = &findings->patterns[i];
        const DeviceFindings *strongest = findings->devices;

        for (const DeviceFindings *device = findings->devices;
             device < findings->devices + findings->device_count; device++) {
            strongest = fabs(device->layout_effects[i]) > fabs(strongest->layout_effects[i])
                            ? device
                            : strongest;
        }
        page_row(
            page, "0x%x\t%+.4f\t%s\t%s (%+.4f)", pattern->mask, pattern->effect.mean,
            share(findings->device_count > 1 ? sqrt(moments_variance(&pattern->effect)) : NAN).text,
            strongest->name, strongest->layout_effects[i]);
    }
}

static void put_devices(Page *page, const Findings *findings)
{
    page_heading(page, "Devices");
    page_row(page,
             ">No.\tDevice\t>Readouts\t>Weight\t>Intra distance\t>Min-entropy\t>Stable cells");
    for (uint32_t i = 0; i < rows_shown(page, findings->device_count); i++) {
        const DeviceFindings *device = &findings->devices[i];

        page_row(page, "%u\t%s\t%u\t%.4f\t%s\t%s\t%s", i + 1, device->name, device->readouts,
                 device->figures.weight.value, share(device->figures.distance.value).text,
                 share(device->figures.min_entropy.value).text,
                 share(device->figures.stable.value).text);
    }
    put_omitted_count(page, findings->device_count);
}

static void put_curve(Page *page, const GArray *curve, const char *kind, const char *samples)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = (curve->len + 1) % 2; i < curve->len; i += 2) {
        const ConvergencePoint *point = &g_array_index(curve, ConvergencePoint, i);

        g_string_append_printf(text, "%s%.4f (%u)", text->len ? ", " : "", point->min_entropy,
                               point->count);
    }
    if (curve->len) {
        page_paragraph(page, "%s min-entropy, by the number of %s: %s.", kind, samples, text->str);
    }
}

static void put_block_figures(Page *page, const Findings *findings, Comparison comparison)
{
    const bool is_within = comparison == WITHIN_DEVICES;

    page_figure(page, plot_distance_by_block(findings, comparison),
                "Distance between %s, by block: median, quartiles and whiskers of up to %d pairs.",
                is_within ? "readouts that follow each other" : "devices", FINDINGS_SAMPLED_PAIRS);
    page_figure(page, plot_entropy_by_block(findings, comparison),
                "%s-device min-entropy, by block.", is_within ? "Intra" : "Inter");
    page_figure(page, plot_convergence(findings, comparison),
                "How that estimate changes with the sample%s%s.", is_within ? ", for " : "",
                is_within ? findings->devices[findings->convergence_device].name : "");
}

static void put_figures(Page *page, const Findings *findings)
{
    double range[2];

    page_heading(page, "Hamming weight");
    page_figure(page, plot_weight_by_block(findings, NULL), "By block, over all devices.");
    page_figure(page, plot_weight_by_device(findings), "By device.");
    if (findings->convergence->len) {
        page_heading(page, "Within a device");
        put_block_figures(page, findings, WITHIN_DEVICES);
    }
    if (findings->device_count > 1) {
        Plot *correlations = NULL;

        page_heading(page, "Between devices");
        correlations = plot_correlations(findings, range);
        page_figure(page, correlations,
                    "Pearson correlation of each pair, from %g (white) to %g (black).", range[0],
                    range[1]);
        page_figure(page, plot_alias(findings),
                    "Bit-alias. With no bias that devices share, it has one peak, at 0.5.");
        put_block_figures(page, findings, BETWEEN_DEVICES);
    }
    page_heading(page, "Cell maps");
    page_paragraph(page, "The first %s, at %d bytes a row.",
                   size_of(findings_mapped_cells(findings) / 8).text, CELL_MAP_ROW_BYTES);
    for (uint32_t i = 0; i < MIN(findings->device_count, FINDINGS_MAPPED_DEVICES); i++) {
        page_figure(page, plot_cell_map(findings, findings->devices[i].map, 1),
                    "%s: white cells are always 0, black ones always 1, and grey ones flip.",
                    findings->devices[i].name);
    }
    if (findings->device_count > 1) {
        page_figure(page, plot_cell_map(findings, findings->inter.alias_map, 2.5),
                    "All devices: white cells are 1 in 30 %% of them or fewer, black ones in 70 %% "
                    "or more.");
    }
}

void report_analysis(FILE *out, PageKind kind, const Analysis *analysis)
{
    const Findings *findings = analysis->findings;
    g_autofree char *title = g_strdup_printf(
        "SRAM analysis: %s, %s of %s", counted(findings->device_count, "device").text,
        counted(findings->readouts, "readout").text, size_of(findings->size).text);
    Page *page = page_open(out, kind, title);

    put_summary(page, findings);
    put_advice(page, analysis);
    put_overwritten(page, analysis);
    put_layout(page, findings);
    if (page_has_figures(page)) {
        put_figures(page, findings);
    } else if (findings->readouts > 1) {
        page_heading(page, "Convergence");
        put_curve(page, findings->convergence, "Intra-device", "one device's readouts");
        put_curve(page, findings->inter.convergence, "Inter-device", "devices");
    }
    put_devices(page, findings);
    page_close(page);
}
