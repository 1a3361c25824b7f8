#include "sram_model/analysis/clone.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_erf.h>
#include <math.h>

#include "sram_model/keyed_random.h"

typedef struct {
    double up_to[SRAM_CLONE_LEVELS];
} Posterior;

static double boundary(uint32_t level)
{
    return level == 0                   ? -INFINITY
           : level == SRAM_CLONE_LEVELS ? INFINITY
                                        : (sram_clone_skew(level - 1) + sram_clone_skew(level)) / 2;
}

/* Less a constant, and exact far out in the tail. */
static double log_chance_of_one(double skew)
{
    return gsl_sf_log_erfc(-skew / M_SQRT2);
}

static Posterior *posterior_new(double mean, double noise, uint32_t ones, uint32_t zeros)
{
    Posterior *posterior = g_new(Posterior, 1);
    double *chance = posterior->up_to;
    double highest = -INFINITY;
    double sum = 0;

    for (uint32_t level = 0; level < SRAM_CLONE_LEVELS; level++) {
        const double skew = sram_clone_skew(level) / noise;
        const double prior = gsl_cdf_ugaussian_P(boundary(level + 1) - mean) -
                             gsl_cdf_ugaussian_P(boundary(level) - mean);

        chance[level] =
            log(prior) + ones * log_chance_of_one(skew) + zeros * log_chance_of_one(-skew);
        highest = fmax(highest, chance[level]);
    }
    for (uint32_t level = 0; level < SRAM_CLONE_LEVELS; level++) {
        chance[level] = sum += exp(chance[level] - highest);
    }
    return posterior;
}

static uint8_t draw(const Posterior *posterior, uint32_t cell)
{
    const double uniform =
        (double)(random_at(random_chip_key(RANDOM_CLONE, 0), cell) >> 11) * 0x1p-53;
    const double target = uniform * posterior->up_to[SRAM_CLONE_LEVELS - 1];
    uint32_t level = 0;

    for (uint32_t step = SRAM_CLONE_LEVELS / 2; step > 0; step /= 2) {
        level += posterior->up_to[level + step - 1] <= target ? step : 0;
    }
    return (uint8_t)level;
}

uint8_t *clone_cells(const Findings *findings, Tally *tally, const CellClasses *classes,
                     const ClassBias *bias, double noise)
{
    const uint32_t *ones = tally_ones(tally);
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    uint8_t *levels = g_malloc((size_t)findings->size * 8);

    for (uint32_t cell = 0; cell < findings->size * 8; cell++) {
        const uint32_t class_index = cell_class(findings, cell);
        void *key = GSIZE_TO_POINTER((size_t)ones[cell] * MOST_CELL_CLASSES + class_index);
        Posterior *posterior = g_hash_table_lookup(known, key);

        if (!posterior) {
            posterior = posterior_new(class_bias_of(classes, bias, class_index) * hypot(1, noise),
                                      noise, ones[cell], tally->patterns - ones[cell]);
            g_hash_table_insert(known, key, posterior);
        }
        levels[cell] = draw(posterior, cell);
    }
    /* What code wrote, the same each time, has no noise. */
    for (guint i = 0; i < findings->overwritten->len; i++) {
        const Span span = g_array_index(findings->overwritten, Overwritten, i).span;

        for (uint32_t cell = span.from * 8; cell < (span.from + span.size) * 8; cell++) {
            if (ones[cell] % tally->patterns == 0) {
                levels[cell] = ones[cell] ? SRAM_CLONE_LEVELS - 1 : 0;
            }
        }
    }
    return levels;
}
