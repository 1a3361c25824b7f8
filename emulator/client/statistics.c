#include "emulator/client/statistics.h"
#include "emulator/util/bytes.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#define ALPHA 0.05
#define NORMAL_FROM 50000

/* By bisection, for GSL's own inverse gives up on large counts. On larger ones still so does its
 * distribution function, but by then the normal one is as good. */
static double beta_quantile(double probability, double a, double b)
{
    const double mean = a / (a + b);
    Interval range = {0, 1};

    if (fmin(a, b) > NORMAL_FROM) {
        return mean + gsl_cdf_ugaussian_Pinv(probability) * sqrt(mean * (1 - mean) / (a + b + 1));
    }
    for (int step = 0; step < 60; step++) {
        const double middle = (range.low + range.high) / 2;

        *(gsl_cdf_beta_P(middle, a, b) < probability ? &range.low : &range.high) = middle;
    }
    return range.low;
}

Interval summary_rate_bounds(const Summary *summary)
{
    const double hits = summary->sum;
    const double misses = (double)summary->count - hits;

    return (Interval){hits > 0 ? beta_quantile(ALPHA, hits, misses + 1) : 0,
                      misses > 0 ? beta_quantile(1 - ALPHA, hits + 1, misses) : 1};
}

Interval summary_mean_bounds(const Summary *summary)
{
    const double count = (double)summary->count;
    const double margin = summary->count < 2 ? INFINITY
                                             : gsl_cdf_tdist_Qinv(ALPHA, count - 1) *
                                                   sqrt(summary->squares / (count - 1) / count);

    return (Interval){summary->mean - margin, summary->mean + margin};
}

void bit_counts_add(BitCounts *counts, const uint8_t *bytes, size_t size)
{
    if (8 * size > counts->bits) {
        counts->ones = g_renew(uint64_t, counts->ones, 8 * size);
        memset(counts->ones + counts->bits, 0, (8 * size - counts->bits) * sizeof *counts->ones);
        counts->bits = 8 * size;
    }
    for (size_t bit = 0; bit < 8 * size; bit++) {
        counts->ones[bit] += bit_at(bytes, bit);
    }
    counts->samples++;
}

double bit_counts_min_entropy(const BitCounts *counts)
{
    double bits = 0;

    for (size_t bit = 0; bit < counts->bits; bit++) {
        bits += log2((double)counts->samples /
                     (double)MAX(counts->ones[bit], counts->samples - counts->ones[bit]));
    }
    return bits;
}
