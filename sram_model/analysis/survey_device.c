/* The figures of one device, once its readouts are in. */
#include <math.h>

#include "sram_model/analysis/distance.h"
#include "sram_model/analysis/layout.h"
#include "sram_model/analysis/overwritten.h"
#include "sram_model/analysis/survey_state.h"

enum { DEVICES_SEARCHED_FOR_LAYOUT = 8 };

typedef struct {
    Moments weight, distance, min_entropy, stable;
    CellMeans mean; /* by size, which the last block may have more of */
    Moments clean_distance, clean_chance_variance;
} BlockSpread;

static CellMeans means_of(Survey *survey, Span span)
{
    if (survey->device.readouts > 1) {
        return tally_means(survey->tally, span.from, span.size);
    }
    return cell_means_of_one(
        share_differing(survey->device.first_readout + span.from, NULL, span.size));
}

static BlockSpread measure_blocks(Survey *survey)
{
    const Findings *findings = survey->findings;
    DeviceFindings *device = &survey->device;
    BlockSpread spread = {0};

    device->block_weights = g_new(double, findings->block_count);
    device->worst_block_distance = NAN;
    for (uint32_t i = 0; i < findings->block_count; i++) {
        const Span span = findings->blocks[i].span;
        const CellMeans block = means_of(survey, span);
        const double share = (double)span.size / findings->size;

        device->block_weights[i] = block.weight;
        device->worst_block_distance = fmax(device->worst_block_distance, block.distance);
        moments_add(&survey->block_sums[i].weight, block.weight);
        moments_add(&survey->block_sums[i].distance, block.distance);
        moments_add(&survey->block_sums[i].min_entropy, block.min_entropy);
        moments_add(&spread.weight, block.weight);
        moments_add(&spread.distance, block.distance);
        moments_add(&spread.min_entropy, block.min_entropy);
        moments_add(&spread.stable, block.stable);
        spread.mean.weight += share * block.weight;
        spread.mean.distance += share * block.distance;
        spread.mean.min_entropy += share * block.min_entropy;
        spread.mean.stable += share * block.stable;
        if (!memchr(survey->is_overwritten + span.from / WORD_BYTES, 1, span.size / WORD_BYTES)) {
            moments_add(&spread.clean_distance, block.distance);
            moments_add(&spread.clean_chance_variance, block.distance_variance / (8.0 * span.size));
        }
    }
    return spread;
}

/* The mean over all pairs of n readouts varies at most 2/n as much as one pair does. The other
 * figures of noise are taken to vary in proportion. */
static Uncertainty uncertainty_of_readouts(const Survey *survey, double scale)
{
    const Moments *steps = &survey->step_distances;

    return steps->count > 1 && steps->mean > 0
               ? (Uncertainty){2 * moments_variance(steps) / survey->device.readouts *
                                   pow(scale / steps->mean, 2),
                               steps->count}
               : (Uncertainty){0};
}

static double clean_distance(Survey *survey, double distance)
{
    const uint32_t words = survey->findings->size / WORD_BYTES;
    double bytes = survey->findings->size;
    double sum = distance * bytes;

    for (uint32_t word = 0; survey->device.readouts > 1 && word < words; word++) {
        const uint32_t first = word;

        while (word < words && survey->is_overwritten[word]) {
            word++;
        }
        if (word > first) {
            const uint32_t size = (word - first) * WORD_BYTES;

            sum -= size * tally_means(survey->tally, first * WORD_BYTES, size).distance;
            bytes -= size;
        }
    }
    return bytes > 0 ? sum / bytes : NAN;
}

static void count_overwritten(uint16_t *restrict counts, const uint8_t *restrict flags,
                              size_t words)
{
    for (size_t word = 0; word < words; word++) {
        counts[word] += flags[word];
    }
}

void survey_measure_device(Survey *survey)
{
    const Findings *findings = survey->findings;
    DeviceFindings *device = &survey->device;
    const bool has_overwritten =
        overwritten_find(device->readouts > 1 ? survey->tally : NULL, device->first_readout,
                         survey->is_trivial, findings->size, survey->is_overwritten);
    const BlockSpread spread = measure_blocks(survey);
    const CellMeans *mean = &spread.mean;
    g_autofree double *weights =
        g_memdup2(device->block_weights, findings->block_count * sizeof *weights);

    if (has_overwritten) {
        count_overwritten(survey->overwritten_count, survey->is_overwritten,
                          findings->size / WORD_BYTES);
    }
    device->figures = (ReadoutFigures){
        estimate_share(mean->weight, uncertainty_of_mean(&spread.weight),
                       uncertainty_of_mean(&survey->readout_weights)),
        estimate_share(mean->distance, uncertainty_of_mean(&spread.distance),
                       uncertainty_of_readouts(survey, mean->distance)),
        estimate_share(mean->min_entropy, uncertainty_of_mean(&spread.min_entropy),
                       uncertainty_of_readouts(survey, mean->min_entropy)),
        estimate_share(mean->stable, uncertainty_of_mean(&spread.stable),
                       uncertainty_of_readouts(survey, 1 - mean->stable)),
    };
    device->weight_by_block = box_of(weights, findings->block_count);
    device->clean_distance = clean_distance(survey, mean->distance);
    device->block_noise_variance =
        spread.clean_distance.count >= 8 && spread.clean_distance.mean > 0
            ? (moments_variance(&spread.clean_distance) - spread.clean_chance_variance.mean) /
                  pow(spread.clean_distance.mean, 2)
            : NAN;
    if (survey->devices->len < FINDINGS_MAPPED_DEVICES) {
        device->map = survey_map(survey, survey_last_tally(survey));
    }
    if (survey->devices->len < DEVICES_SEARCHED_FOR_LAYOUT) {
        layout_search(findings, survey_last_tally(survey), survey->is_overwritten, survey->masks);
    }
}
