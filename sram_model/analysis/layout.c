#include "sram_model/analysis/layout.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

#include "sram_model/analysis/distance.h"
#include "sram_model/analysis/overwritten.h"

#define LEAST_DEVIATIONS 6.0 /* chance reaches this for one mask in 500 million */
#define LEAST_EFFECT 0.003   /* a fleet shows smaller ones, which matter to no one */

enum { MOST_TRIED = 32, MOST_TERMS = SRAM_MAX_LAYOUT_TERMS + 1 };

static void transform(float *values, size_t count)
{
    for (float *four = values; four < values + count; four += 4) {
        const float sums[2] = {four[0] + four[1], four[2] + four[3]};
        const float differences[2] = {four[0] - four[1], four[2] - four[3]};

        four[0] = sums[0] + sums[1];
        four[1] = differences[0] + differences[1];
        four[2] = sums[0] - sums[1];
        four[3] = differences[0] - differences[1];
    }
    for (size_t step = 4; step < count; step *= 2) {
        for (size_t first = 0; first < count; first += 2 * step) {
            float *restrict low = values + first;
            float *restrict high = low + step;

            for (size_t i = 0; i < step; i++) {
                const float sum = low[i] + high[i];

                high[i] = low[i] - high[i];
                low[i] = sum;
            }
        }
    }
}

/* Each clean cell's share of ones, less its block's: wear by address is no layout. */
typedef struct {
    float *values;
    const uint8_t *is_overwritten;
    uint32_t words, first_cell;
    double cells, squares;
} Residuals;

static Residuals residuals_of(const Findings *findings, Tally *tally, const uint8_t *is_overwritten)
{
    const uint32_t *ones = tally_ones(tally);
    const uint32_t words = findings->size / WORD_BYTES;
    const float scale = 1.0F / (float)tally->patterns;
    Residuals residuals = {g_new0(float, (size_t)words *WORD_BITS), is_overwritten, words,
                           .first_cell = findings->offset * 8};

    for (size_t first = 0; first < words; first += 1024 / WORD_BYTES) {
        const size_t end = MIN(words, first + 1024 / WORD_BYTES);
        uint64_t sum = 0;
        uint64_t squares = 0;
        double cells = 0;
        float mean = 0;

        for (size_t word = first; word < end; word++) {
            for (size_t bit = 0; !is_overwritten[word] && bit < WORD_BITS; bit++) {
                sum += ones[word * WORD_BITS + bit];
                squares += (uint64_t)ones[word * WORD_BITS + bit] * ones[word * WORD_BITS + bit];
            }
            cells += is_overwritten[word] ? 0 : WORD_BITS;
        }
        mean = cells > 0 ? (float)((double)sum / cells) : 0;
        for (size_t word = first; word < end; word++) {
            for (size_t bit = 0; !is_overwritten[word] && bit < WORD_BITS; bit++) {
                residuals.values[word * WORD_BITS + bit] =
                    ((float)(int32_t)ones[word * WORD_BITS + bit] - mean) * scale;
            }
        }
        residuals.cells += cells;
        residuals.squares += ((double)squares - (double)sum * mean) * scale * scale;
    }
    return residuals;
}

/* The mask's effect on what is left. One that is at least `least` is taken out of it. */
static double subtract_pattern(Residuals *residuals, uint32_t mask, double least)
{
    const uint32_t bytes = residuals->words * WORD_BYTES;
    float signs[8];
    float sums[8] = {0};
    double effect = 0;

    for (uint32_t byte = 0; byte < bytes; byte++) {
        const float sign = (float)layout_sign(residuals->first_cell + byte * 8, mask);

        for (size_t bit = 0; bit < 8; bit++) {
            sums[bit] += sign * residuals->values[(size_t)byte * 8 + bit];
        }
    }
    for (uint32_t bit = 0; bit < 8; bit++) {
        signs[bit] = (float)layout_sign(bit, mask);
        effect += signs[bit] * sums[bit] / residuals->cells;
    }
    for (uint32_t byte = 0; fabs(effect) >= least && byte < bytes; byte++) {
        const float part =
            residuals->is_overwritten[byte / WORD_BYTES]
                ? 0
                : (float)(effect * layout_sign(residuals->first_cell + byte * 8, mask));

        for (size_t bit = 0; bit < 8; bit++) {
            residuals->values[(size_t)byte * 8 + bit] -= part * signs[bit];
        }
    }
    return effect;
}

/* Of masks that the dump cannot tell apart, the lowest comes first. */
static int by_strength(const void *a, const void *b)
{
    const LayoutCandidate *first = a;
    const LayoutCandidate *second = b;

    return first->strength != second->strength
               ? (first->strength < second->strength ? 1 : -1)
               : (first->mask > second->mask) - (first->mask < second->mask);
}

static GArray *significant_masks(const Residuals *residuals, double least)
{
    const size_t cells = (size_t)residuals->words * WORD_BITS;
    const float least_sum = (float)(least * residuals->cells);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(LayoutCandidate));
    g_autofree float *spectrum = NULL;
    size_t count = WORD_BITS;
    size_t start = 0;

    while (count < cells) {
        count *= 2;
    }
    /* Cells go where the low bits of their numbers say, which wraps those of an offset dump. */
    start = residuals->first_cell % count;
    spectrum = g_new0(float, count);
    memcpy(spectrum + start, residuals->values, MIN(cells, count - start) * sizeof(float));
    memcpy(spectrum, residuals->values + MIN(cells, count - start),
           (cells - MIN(cells, count - start)) * sizeof(float));
    transform(spectrum, count);
    for (uint32_t mask = 1; mask < count; mask++) {
        if (fabsf(spectrum[mask]) >= least_sum) {
            g_array_append_vals(found, &(LayoutCandidate){mask, fabsf(spectrum[mask])}, 1);
        }
    }
    g_array_sort(found, by_strength);
    return found;
}

static void add_candidate(GArray *candidates, LayoutCandidate candidate)
{
    for (guint i = 0; i < candidates->len; i++) {
        LayoutCandidate *known = &g_array_index(candidates, LayoutCandidate, i);

        if (known->mask == candidate.mask) {
            known->strength = fmax(known->strength, candidate.strength);
            return;
        }
    }
    g_array_append_val(candidates, candidate);
}

/* Where a dump is no power of two long, one pattern shows under several masks. So each is measured
 * again once the stronger ones are taken out. */
void layout_search(const Findings *findings, Tally *tally, const uint8_t *is_overwritten,
                   GArray *candidates)
{
    Residuals residuals = residuals_of(findings, tally, is_overwritten);

    if (residuals.cells > 0) {
        const double least = fmax(
            LEAST_DEVIATIONS * sqrt(fmax(residuals.squares, 0)) / residuals.cells, LEAST_EFFECT);
        g_autoptr(GArray) found = significant_masks(&residuals, least);

        for (guint i = 0; i < MIN(found->len, MOST_TRIED); i++) {
            const uint32_t mask = g_array_index(found, LayoutCandidate, i).mask;
            const double strength = fabs(subtract_pattern(&residuals, mask, least));

            if (strength >= least) {
                add_candidate(candidates, (LayoutCandidate){mask, strength});
            }
        }
    }
    g_free(residuals.values);
}

/* Ones where the parity is odd. */
static uint8_t *pattern_of(const Findings *findings, uint32_t mask)
{
    uint8_t *bytes = g_malloc(findings->size);
    uint8_t even = 0;

    for (uint32_t bit = 0; bit < 8; bit++) {
        even |= (uint8_t)((layout_sign(bit, mask) < 0) << bit);
    }
    for (uint32_t i = 0; i < findings->size; i++) {
        bytes[i] = layout_sign((findings->offset + i) * 8, mask) > 0 ? even : (uint8_t)~even;
    }
    overwritten_blank(findings, bytes);
    return bytes;
}

/* Least squares for the weight, as mask 0, and all effects at once. */
typedef struct {
    size_t terms;
    uint8_t *patterns[MOST_TERMS];
    double odd_cells[MOST_TERMS];
    gsl_matrix *u, *v;
    gsl_vector *singular;
} Regression;

static Regression regression_new(const Findings *findings, double cells)
{
    const size_t terms = findings->pattern_count + 1;
    Regression fit = {terms, .u = gsl_matrix_alloc(terms, terms),
                      .v = gsl_matrix_alloc(terms, terms), .singular = gsl_vector_alloc(terms)};

    for (size_t i = 0; i < terms; i++) {
        fit.patterns[i] = pattern_of(findings, i ? findings->patterns[i - 1].mask : 0);
        fit.odd_cells[i] = bits_differing(fit.patterns[i], NULL, findings->size);
        for (size_t j = 0; j <= i; j++) {
            const double product =
                cells - 2.0 * bits_differing(fit.patterns[i], fit.patterns[j], findings->size);

            gsl_matrix_set(fit.u, i, j, product);
            gsl_matrix_set(fit.u, j, i, product);
        }
    }
    gsl_linalg_SV_decomp_jacobi(fit.u, fit.v, fit.singular);
    for (size_t i = 0; i < terms; i++) {
        if (gsl_vector_get(fit.singular, i) < 1e-6 * cells) {
            gsl_vector_set(fit.singular, i, 0);
        }
    }
    return fit;
}

void layout_measure(Findings *findings, GArray *candidates)
{
    g_autofree uint8_t *readout = g_malloc(findings->size);
    Regression fit;
    double cells = 0;

    g_array_sort(candidates, by_strength);
    findings->pattern_count = MIN(candidates->len, SRAM_MAX_LAYOUT_TERMS);
    for (uint32_t i = 0; i < findings->pattern_count; i++) {
        findings->patterns[i].mask = g_array_index(candidates, LayoutCandidate, i).mask;
    }
    overwritten_blank(findings, memset(readout, 0xff, findings->size));
    cells = bits_differing(readout, NULL, findings->size);
    fit = regression_new(findings, cells);
    for (DeviceFindings *device = findings->devices;
         device < findings->devices + findings->device_count; device++) {
        double sums[MOST_TERMS];
        double solved[MOST_TERMS] = {0};
        gsl_vector_view sums_view = gsl_vector_view_array(sums, fit.terms);
        gsl_vector_view solved_view = gsl_vector_view_array(solved, fit.terms);

        overwritten_blank(findings, memcpy(readout, device->first_readout, findings->size));
        for (size_t i = 0; i < fit.terms; i++) {
            sums[i] = bits_differing(readout, fit.patterns[i], findings->size) - fit.odd_cells[i];
        }
        gsl_linalg_SV_solve(fit.u, fit.v, fit.singular, &sums_view.vector, &solved_view.vector);
        device->clean_weight = cells > 0 ? solved[0] : NAN;
        for (size_t i = 1; i < fit.terms; i++) {
            device->layout_effects[i - 1] = solved[i];
            moments_add(&findings->patterns[i - 1].effect, solved[i]);
        }
    }
    for (size_t i = 0; i < fit.terms; i++) {
        g_free(fit.patterns[i]);
    }
    gsl_matrix_free(fit.u);
    gsl_matrix_free(fit.v);
    gsl_vector_free(fit.singular);
}
