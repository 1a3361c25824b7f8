#include <jansson.h>
#include <math.h>

#include "emulator/report/json_values.h"
#include "emulator/report/sram.h"

enum { FORMAT_VERSION = 1, MOST_DEVICES_WITH_PAIRS = 64 };

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static json_t *numbers(const double *values, size_t count)
{
    json_t *list = json_array();

    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, number(values[i]));
    }
    return list;
}

/* Nine digits hide any last-bit difference between maths libraries. */
static void put(FILE *out, json_t *root)
{
    json_write(out, root, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
}

static void set_estimate(json_t *object, const char *key, Estimate estimate)
{
    set(object, key, number(estimate.value));
    set(json_object_get(object, "intervals"), key,
        isnan(estimate.low) ? json_null() : numbers((double[]){estimate.low, estimate.high}, 2));
}

static void set_figures(json_t *object, const ReadoutFigures *figures, double worst_block)
{
    set(object, "intervals", json_object());
    set_estimate(object, "hamming_weight", figures->weight);
    set_estimate(object, "intra_hd", figures->distance);
    set_estimate(object, "intra_min_entropy", figures->min_entropy);
    set_estimate(object, "stable_cells", figures->stable);
    set(object, "worst_block_hd", number(worst_block));
}

static json_t *span_json(const Analysis *analysis, Span span)
{
    return span.size ? json_pack("{sI sI}", "address", (json_int_t)analysis->address + span.from,
                                 "size", (json_int_t)span.size)
                     : json_null();
}

static json_t *curve_json(const GArray *curve)
{
    json_t *list = json_array();

    for (guint i = 0; i < curve->len; i++) {
        const ConvergencePoint *point = &g_array_index(curve, ConvergencePoint, i);

        json_array_append_new(list, json_pack("{sI so}", "count", (json_int_t)point->count,
                                              "min_entropy", number(point->min_entropy)));
    }
    return list;
}

static json_t *pairs_json(const Findings *findings)
{
    const size_t count = findings->device_count;
    json_t *list = json_array();

    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            json_array_append_new(
                list,
                json_pack("{s[II] so so}", "devices", (json_int_t)i, (json_int_t)j, "inter_hd",
                          number(findings->inter.pair_bits[j * count + i] / (8.0 * findings->size)),
                          "correlation", number(findings->inter.correlations[i * count + j])));
        }
    }
    return list;
}

static void set_inter(json_t *root, const Findings *findings)
{
    const InterFindings *inter = &findings->inter;

    set_estimate(root, "inter_hd", inter->distance);
    set_estimate(root, "inter_min_entropy", inter->min_entropy);
    set(root, "weight_deviation", number(inter->weight_deviation));
    set(root, "correlation",
        json_pack("{so so so}", "mean", number(inter->correlation_mean), "low",
                  number(inter->correlation_low), "high", number(inter->correlation_high)));
    set(root, "bit_alias",
        json_pack("{so so so}", "mean_max", number(inter->guess_chance), "peaks",
                  numbers(inter->peaks, inter->peak_count), "histogram",
                  numbers(inter->alias, findings->device_count + 1)));
    if (findings->device_count <= MOST_DEVICES_WITH_PAIRS) {
        set(root, "pairs", pairs_json(findings));
    }
}

static json_t *advice_json(const Analysis *analysis)
{
    const Advice *advice = &analysis->advice;
    json_t *seed =
        !advice->seed_bytes
            ? json_null()
            : json_pack("{sI so sI sI}", "bits", (json_int_t)advice->goals.seed_bits, "min_entropy",
                        number(advice->min_entropy), "bytes", (json_int_t)advice->seed_bytes,
                        "bytes_with_margin", (json_int_t)advice->seed_bytes_with_margin);
    json_t *key =
        !advice->code.repetitions
            ? json_null()
            : json_pack("{sI sI sI so so so so so}", "offset_bytes",
                        (json_int_t)advice->code.offset_bytes, "repetitions",
                        (json_int_t)advice->code.repetitions, "sram_bytes",
                        (json_int_t)key_sram_bytes(advice->code), "intra_hd",
                        number(advice->distance), "failure_rate", number(advice->failure_rate),
                        "guessing_chance", number(advice->guess_chance), "entropy_bits",
                        number(advice->key_entropy), "min_entropy_bits",
                        number(advice->key_min_entropy));

    return json_pack("{so so so so}", "region", span_json(analysis, advice->region), "skewed",
                     span_json(analysis, advice->skewed), "seed", seed, "key", key);
}

static json_t *list_in(json_t *object, const char *key)
{
    set(object, key, json_array());
    return json_object_get(object, key);
}

static void set_regions(json_t *root, const Analysis *analysis)
{
    const Findings *findings = analysis->findings;
    json_t *overwritten = list_in(root, "overwritten");
    json_t *blocks = list_in(root, "blocks");

    for (guint i = 0; i < findings->overwritten->len; i++) {
        const Overwritten *found = &g_array_index(findings->overwritten, Overwritten, i);
        json_t *entry = span_json(analysis, found->span);

        set(entry, "devices", json_integer(found->devices));
        json_array_append_new(overwritten, entry);
    }
    for (const BlockFindings *block = findings->blocks;
         block < findings->blocks + findings->block_count; block++) {
        json_t *entry = span_json(analysis, block->span);

        set(entry, "hamming_weight", number(block->weight));
        set(entry, "intra_hd", number(block->intra_distance));
        set(entry, "intra_min_entropy", number(block->intra_min_entropy));
        set(entry, "inter_hd", number(block->inter_distance));
        set(entry, "inter_min_entropy", number(block->inter_min_entropy));
        json_array_append_new(blocks, entry);
    }
}

void report_analysis_json(FILE *out, const Analysis *analysis)
{
    const Findings *findings = analysis->findings;
    json_t *root = json_pack("{si sI sI sI}", "coldcell_analysis", FORMAT_VERSION, "address",
                             (json_int_t)analysis->address, "size", (json_int_t)findings->size,
                             "readouts", (json_int_t)findings->readouts);
    json_t *list = NULL;

    set_figures(root, &findings->figures, findings->worst_block_distance);
    if (findings->device_count > 1) {
        set_inter(root, findings);
    }
    set(root, "warnings", json_texts(findings->warnings));
    set(root, "advice", advice_json(analysis));
    list = list_in(root, "layout");
    for (uint32_t i = 0; i < findings->pattern_count; i++) {
        g_autofree char *mask = g_strdup_printf("0x%x", findings->patterns[i].mask);

        json_array_append_new(list, json_pack("{ss so}", "mask", mask, "effect",
                                              number(findings->patterns[i].effect.mean)));
    }
    set(root, "convergence",
        json_pack("{so so}", "intra", curve_json(findings->convergence), "inter",
                  curve_json(findings->inter.convergence)));
    set_regions(root, analysis);
    list = list_in(root, "devices");
    for (const DeviceFindings *device = findings->devices;
         device < findings->devices + findings->device_count; device++) {
        json_t *entry =
            json_pack("{ss sI}", "name", device->name, "readouts", (json_int_t)device->readouts);

        set_figures(entry, &device->figures, device->worst_block_distance);
        set(entry, "layout_effects", numbers(device->layout_effects, findings->pattern_count));
        json_array_append_new(list, entry);
    }
    put(out, root);
}

static json_t *series_json(const Series *series)
{
    json_t *all = json_array();

    for (guint i = 0; i < series->points->len; i++) {
        const SeriesPoint *point = &g_array_index(series->points, SeriesPoint, i);
        const SeriesConditions *conditions = &point->conditions;
        const bool is_cut = conditions->cut_s > 0;

        json_array_append_new(
            all, json_pack("{ss so so si ss so so}", "name", point->name, "celsius",
                           number(conditions->celsius), is_cut ? "cut_s" : "ramp_s",
                           number(conditions->cut_s + conditions->rise_s), "level_mv",
                           (int)conditions->level_mv, "figure", is_cut ? "lost" : "distance",
                           "dumps", number(is_cut ? point->lost : point->distance_to_device),
                           "simulated", number(point->modelled)));
    }
    return all;
}

void report_fit_json(FILE *out, const Fit *fit, const Series *series)
{
    json_t *checks = json_object();

    for (const FitCheck *check = fit->checks; check < fit->checks + fit->check_count; check++) {
        set(checks, check->key,
            json_pack("{so so ss}", "dumps", number(check->measured), "simulated",
                      number(check->modelled), "basis",
                      basis_word(check->is_fitted ? BASIS_FITTED : BASIS_PREDICTED)));
    }
    put(out, json_pack("{si sI so so so}", "coldcell_fit", FORMAT_VERSION, "chips",
                       (json_int_t)fit->chips, "checks", checks, "series", series_json(series),
                       "undetermined", json_texts(fit->undetermined)));
}

static json_t *claims_json(const GArray *claims)
{
    json_t *all = json_object();

    for (guint i = 0; i < claims->len; i++) {
        const Claim *claim = &g_array_index(claims, Claim, i);
        json_t *entry = json_pack("{ss ss ss so ss}", "source", claim->source, "what", claim->what,
                                  "published", claim->published, "ours", number(claim->ours),
                                  "basis", basis_word(claim->basis));

        if (claim_has_band(claim)) {
            set(entry, "band", numbers((double[]){claim->low, claim->high}, 2));
            set(entry, "in_band", json_boolean(!claim_misses_band(claim)));
        }
        set(all, claim->key, entry);
    }
    return all;
}

void report_paper_json(FILE *out, const Paper *paper)
{
    put(out, json_pack("{si ss sI sI so so}", "coldcell_reproduction", FORMAT_VERSION, "profile",
                       paper->setup.profile->name, "chip", (json_int_t)paper->setup.first_chip,
                       "seed", (json_int_t)paper->setup.seed, "paper", claims_json(paper->claims),
                       "others", claims_json(paper->other_results)));
}
