#include "emulator/client/statistics.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#define DOUBT 0.05
#define NORMAL_FROM 50000

void summary_add(Summary *summary, double value)
{
    const double step = value - summary->mean;

    summary->least = summary->count && summary->least < value ? summary->least : value;
    summary->most = summary->count && summary->most > value ? summary->most : value;
    summary->count++;
    summary->sum += value;
    summary->mean += step / (double)summary->count;
    summary->squares += step * (value - summary->mean);
}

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

    return (Interval){hits > 0 ? beta_quantile(DOUBT, hits, misses + 1) : 0,
                      misses > 0 ? beta_quantile(1 - DOUBT, hits + 1, misses) : 1};
}

Interval summary_mean_bounds(const Summary *summary)
{
    const double count = (double)summary->count;
    const double margin = summary->count < 2 ? INFINITY
                                             : gsl_cdf_tdist_Qinv(DOUBT, count - 1) *
                                                   sqrt(summary->squares / (count - 1) / count);

    return (Interval){summary->mean - margin, summary->mean + margin};
}
