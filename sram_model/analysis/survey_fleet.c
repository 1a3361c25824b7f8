/* The figures that compare devices. */
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "sram_model/analysis/distance.h"
#include "sram_model/analysis/overwritten.h"
#include "sram_model/analysis/survey_state.h"

#define SAME_CHIP_CORRELATION 0.65 /* noise of 0.17 between readouts would still pass */

enum { LEAST_DEVICES_FOR_PEAKS = 32 };

/* Pearson's coefficient, from two patterns' shares of ones and their distance. */
static double correlation(double a, double b, double distance)
{
    const double spread = sqrt(a * (1 - a) * b * (1 - b));

    return spread > 0 ? ((a + b - distance) / 2 - a * b) / spread : NAN;
}

static double quantile(double *values, size_t count, double share)
{
    return count ? gsl_stats_select(values, 1, count, (size_t)lround(share * (double)(count - 1)))
                 : NAN;
}

/* Gives the jackknife's uncertainty of the mean distance. */
static Uncertainty compare_pairs(Findings *findings)
{
    const size_t count = findings->device_count;
    InterFindings *inter = &findings->inter;
    g_autofree double *to_others = g_new0(double, count);
    g_autofree double *known = g_new(double, count *(count - 1) / 2);
    Moments coefficients = {0};
    Moments left_out = {0};

    inter->pair_bits = g_new0(uint32_t, count * count);
    inter->correlations = g_new(float, count *count);
    distance_kernel()->all_pairs(findings->first_readouts, count, findings->size, inter->pair_bits);
    for (size_t i = 0; i < count; i++) {
        inter->correlations[i * count + i] = 1;
        for (size_t j = i; j-- > 0;) {
            const double distance = inter->pair_bits[i * count + j] / (8.0 * findings->size);
            const double r = correlation(findings->devices[i].first_weight,
                                         findings->devices[j].first_weight, distance);

            inter->correlations[i * count + j] = inter->correlations[j * count + i] = (float)r;
            known[coefficients.count] = r;
            moments_add(&coefficients, r);
            to_others[i] += distance;
            to_others[j] += distance;
            if (r > SAME_CHIP_CORRELATION) {
                findings->devices[i].same_chip_as = findings->devices[j].same_chip_as;
            }
        }
    }
    inter->correlation_mean = moments_mean(&coefficients);
    inter->correlation_low = quantile(known, coefficients.count, 0.025);
    inter->correlation_high = quantile(known, coefficients.count, 0.975);
    for (size_t i = 0; i < count && count > 2; i++) {
        moments_add(&left_out, 2 * to_others[i] / (double)(count - 2));
    }
    return uncertainty_of_mean(&left_out);
}

/* Of pairs that are 1 apart in the list of devices, then 2, until there are enough. */
static void sample_block_distances(Findings *findings, BlockFindings *block)
{
    const Span span = block->span;
    double distances[FINDINGS_SAMPLED_PAIRS];
    size_t pairs = 0;

    for (uint32_t apart = 1; apart < findings->device_count; apart++) {
        for (uint32_t i = apart; i < findings->device_count && pairs < FINDINGS_SAMPLED_PAIRS;
             i++) {
            distances[pairs++] =
                share_differing(findings->devices[i].first_readout + span.from,
                                findings->devices[i - apart].first_readout + span.from, span.size);
        }
    }
    block->inter_box = box_of(distances, pairs);
}

static double smoothed(const double *histogram, uint32_t last, uint32_t at)
{
    const uint32_t radius = last / 100;
    double sum = 0;

    for (uint32_t i = at - MIN(at, radius); i <= MIN(last, at + radius); i++) {
        sum += histogram[i];
    }
    return sum;
}

/* The highest point, and the highest other one that a clear valley separates from it. */
static void find_peaks(InterFindings *inter, uint32_t devices)
{
    uint32_t first = 0;
    uint32_t second = 0;
    double second_height = 0;

    for (uint32_t i = 0; i <= devices; i++) {
        first =
            smoothed(inter->alias, devices, i) > smoothed(inter->alias, devices, first) ? i : first;
    }
    for (int64_t step = -1; step <= 1; step += 2) {
        double valley = INFINITY;

        for (int64_t i = first; i >= 0 && i <= devices; i += step) {
            const double height = smoothed(inter->alias, devices, (uint32_t)i);

            valley = fmin(valley, height);
            if (valley < 0.9 * height && height > second_height) {
                second = (uint32_t)i;
                second_height = height;
            }
        }
    }
    second = second_height > 0.25 * smoothed(inter->alias, devices, first) ? second : first;
    inter->peak_count = second == first ? 1 : 2;
    inter->peaks[0] = (double)MIN(first, second) / devices;
    inter->peaks[1] = (double)MAX(first, second) / devices;
}

void survey_compare_devices(Survey *survey)
{
    Findings *findings = survey->findings;
    InterFindings *inter = &findings->inter;
    Tally *tally = survey->first_readouts;
    const CellMeans mean = tally_means(tally, 0, findings->size);
    const Uncertainty between_devices = compare_pairs(findings);
    /* How min-entropy moves with distance, where both come from one bias. */
    const double slope = 1 / (2 * (2 * mean.guess_chance - 1) * mean.guess_chance * M_LN2);
    Moments distances = {0};
    Moments entropies = {0};
    Moments weights = {0};

    for (BlockFindings *block = findings->blocks; block < findings->blocks + findings->block_count;
         block++) {
        const CellMeans in_block = tally_means(tally, block->span.from, block->span.size);

        moments_add(&distances, block->inter_distance = in_block.distance);
        moments_add(&entropies, block->inter_min_entropy = in_block.min_entropy);
        sample_block_distances(findings, block);
    }
    inter->distance =
        estimate_share(mean.distance, uncertainty_of_mean(&distances), between_devices);
    inter->min_entropy = estimate_share(
        mean.min_entropy, uncertainty_of_mean(&entropies),
        (Uncertainty){between_devices.variance * fmin(slope * slope, 1e4), between_devices.count});
    inter->guess_chance = mean.guess_chance;
    for (uint32_t i = 0; i < findings->device_count; i++) {
        moments_add(&weights, findings->devices[i].figures.weight.value);
    }
    inter->weight_deviation = sqrt(moments_variance(&weights));
    inter->alias = tally_histogram(tally);
    inter->alias_map = survey_map(survey, tally);
    if (findings->device_count >= LEAST_DEVICES_FOR_PEAKS) {
        find_peaks(inter, findings->device_count);
    }
    survey_add_point(inter->convergence, tally);
    overwritten_find(tally, NULL, NULL, findings->size, survey->is_overwritten);
    for (uint32_t word = 0; word < findings->size / WORD_BYTES; word++) {
        if (survey->is_overwritten[word]) {
            survey->overwritten_count[word] = (uint16_t)findings->device_count;
        }
    }
}
