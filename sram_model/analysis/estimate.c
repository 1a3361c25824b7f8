#include "sram_model/analysis/estimate.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

void moments_add(Moments *moments, double value)
{
    const double change = value - moments->mean;

    if (!isnan(value)) {
        moments->mean += change / (double)++moments->count;
        moments->squares += change * (value - moments->mean);
    }
}

double moments_mean(const Moments *moments)
{
    return moments->count ? moments->mean : NAN;
}

double moments_variance(const Moments *moments)
{
    return moments->count > 1 ? moments->squares / (double)(moments->count - 1) : 0;
}

Uncertainty uncertainty_of_mean(const Moments *moments)
{
    return (Uncertainty){moments->count ? moments_variance(moments) / (double)moments->count : 0,
                         moments->count};
}

static double welch_term(Uncertainty source, double total)
{
    return source.count > 1 ? pow(source.variance / total, 2) / (double)(source.count - 1) : 0;
}

Estimate estimate_share(double value, Uncertainty first, Uncertainty second)
{
    const double variance = first.variance + second.variance;
    double margin = 0;

    if (isnan(value) || (first.count < 2 && second.count < 2)) {
        return (Estimate){value, NAN, NAN};
    }
    if (variance > 0) {
        const double freedom = 1 / (welch_term(first, variance) + welch_term(second, variance));

        margin = gsl_cdf_tdist_Qinv(0.025, fmin(freedom, 1e6)) * sqrt(variance);
    }
    return (Estimate){value, fmax(value - margin, 0), fmin(value + margin, 1)};
}

Box box_of(double *values, size_t count)
{
    Box box = {NAN, NAN, NAN, NAN, NAN};
    double margin = 0;

    if (count == 0) {
        return box;
    }
    gsl_sort(values, 1, count);
    box.first_quartile = gsl_stats_quantile_from_sorted_data(values, 1, count, 0.25);
    box.median = gsl_stats_median_from_sorted_data(values, 1, count);
    box.third_quartile = gsl_stats_quantile_from_sorted_data(values, 1, count, 0.75);
    margin = 1.5 * (box.third_quartile - box.first_quartile);
    for (size_t i = 0; i < count; i++) {
        if (values[i] >= box.first_quartile - margin && values[i] <= box.third_quartile + margin) {
            box.low = fmin(box.low, values[i]);
            box.high = values[i];
        }
    }
    return box;
}
