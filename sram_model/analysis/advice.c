#include "sram_model/analysis/advice.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

#define STEP_DEVIATIONS 4.5 /* chance seldom reaches this, even at the best place for a step */
#define OUTLIER_DEVIATIONS 6.0
#define LEAST_SKEW 0.002

enum { LEAST_BLOCKS_A_SIDE = 4 };

static Span span_of_blocks(const Findings *findings, uint32_t first, uint32_t end)
{
    const Span last = findings->blocks[end - 1].span;
    const uint32_t from = findings->blocks[first].span.from;

    return (Span){from, last.from + last.size - from};
}

static Moments clean_weights(const Findings *findings, uint32_t first, uint32_t end)
{
    Moments weights = {0};

    for (const BlockFindings *block = findings->blocks + first; block < findings->blocks + end;
         block++) {
        moments_add(&weights, block->is_overwritten ? NAN : block->weight);
    }
    return weights;
}

/* The more biased side of the clearest step in weight, if there is one. */
static Span find_skewed(const Findings *findings)
{
    double clearest = STEP_DEVIATIONS;
    Span skewed = {0};

    for (uint32_t cut = 1; cut < findings->block_count; cut++) {
        const Moments before = clean_weights(findings, 0, cut);
        const Moments after = clean_weights(findings, cut, findings->block_count);
        const double excess = fabs(before.mean - 0.5) - fabs(after.mean - 0.5);
        double deviations = 0;

        if (MIN(before.count, after.count) < LEAST_BLOCKS_A_SIDE || fabs(excess) < LEAST_SKEW) {
            continue;
        }
        deviations =
            fabs(before.mean - after.mean) /
            sqrt((before.squares + after.squares) / (double)(before.count + after.count - 2) *
                 (1 / (double)before.count + 1 / (double)after.count));
        if (deviations > clearest) {
            clearest = deviations;
            skewed = excess > 0 ? span_of_blocks(findings, 0, cut)
                                : span_of_blocks(findings, cut, findings->block_count);
        }
    }
    return skewed;
}

static bool is_candidate(const BlockFindings *block, Span skewed)
{
    return !block->is_overwritten && block->span.from - skewed.from >= skewed.size;
}

/* The longest run of blocks that are not overwritten, skewed, or of a weight unlike the others'. */
static Span find_region(const Findings *findings, Span skewed)
{
    g_autofree double *weights = g_new(double, findings->block_count);
    g_autofree double *work = g_new(double, findings->block_count);
    size_t count = 0;
    double margin = 0;
    double median = 0;
    Span longest = {0};

    for (uint32_t i = 0; i < findings->block_count; i++) {
        weights[count] = findings->blocks[i].weight;
        count += is_candidate(&findings->blocks[i], skewed);
    }
    if (count == 0) {
        return longest;
    }
    /* With few blocks their spread is a poor guide, so it is at least what chance gives. */
    margin =
        fmax(OUTLIER_DEVIATIONS *
                 fmax(gsl_stats_mad(weights, 1, count, work),
                      0.5 / sqrt(8.0 * findings->blocks[0].span.size * findings->device_count)),
             LEAST_SKEW);
    median = gsl_stats_median(weights, 1, count);
    for (uint32_t first = 0, i = 0; i < findings->block_count; i++) {
        if (!is_candidate(&findings->blocks[i], skewed) ||
            fabs(findings->blocks[i].weight - median) > margin) {
            first = i + 1;
        } else if (span_of_blocks(findings, first, i + 1).size > longest.size) {
            longest = span_of_blocks(findings, first, i + 1);
        }
    }
    return longest;
}

static void bound_noise(const Findings *findings, Advice *advice)
{
    advice->min_entropy = advice->distance = NAN;
    for (uint32_t i = 0; i < findings->device_count; i++) {
        const DeviceFindings *device = &findings->devices[i];
        const double to_clean = device->clean_distance / device->figures.distance.value;

        if (device->readouts > 1 && isfinite(to_clean) && to_clean > 0) {
            advice->min_entropy =
                fmin(advice->min_entropy, device->figures.min_entropy.low * to_clean);
            advice->distance =
                fmax(advice->distance, fmin(device->figures.distance.high * to_clean, 0.5));
        }
    }
}

/* From what chips share, which their distance tells without a small sample's bias, or from a chip's
 * own weight and layout, which its helper data gives away: whichever is worse. */
static double guessing_chance(const Findings *findings)
{
    Moments own = {0};
    Moments shared = {0};

    for (uint32_t i = 0; i < findings->device_count; i++) {
        const DeviceFindings *device = &findings->devices[i];
        double squares = pow(device->clean_weight - 0.5, 2);

        for (uint32_t term = 0; term < findings->pattern_count; term++) {
            squares += pow(device->layout_effects[term], 2);
        }
        moments_add(&own, squares);
    }
    for (uint32_t i = 0; i < findings->block_count; i++) {
        const BlockFindings *block = &findings->blocks[i];

        moments_add(&shared, block->is_overwritten ? NAN : (0.5 - block->inter_distance) / 2);
    }
    for (uint32_t i = 0; i < findings->device_count; i++) {
        shared.mean = findings->devices[i].same_chip_as == i ? shared.mean : 0;
    }
    return fmin(0.5 + sqrt(fmax(own.mean, shared.mean)), 1);
}

static void choose_code(Advice *advice)
{
    for (uint32_t repetitions = 1; repetitions <= KEY_MOST_REPETITIONS; repetitions += 2) {
        KeyCode code = {3, repetitions};

        while (code.offset_bytes <= KEY_MOST_OFFSET_BYTES &&
               key_entropy(code, advice->guess_chance) < advice->goals.key_bits) {
            code.offset_bytes += 3;
        }
        if (code.offset_bytes <= KEY_MOST_OFFSET_BYTES &&
            key_failure_rate(code, advice->distance) <= advice->goals.failure_rate) {
            advice->code = code;
            advice->failure_rate = key_failure_rate(code, advice->distance);
            advice->key_entropy = key_entropy(code, advice->guess_chance);
            advice->key_min_entropy = key_min_entropy(code, advice->guess_chance);
            return;
        }
    }
}

Advice advise(const Findings *findings, AdviceGoals goals)
{
    Advice advice = {goals, .skewed = find_skewed(findings),
                     .guess_chance = guessing_chance(findings)};
    const Span with_skewed = find_region(findings, (Span){0});

    advice.region = find_region(findings, advice.skewed);
    /* A slight bias is no reason to give up nearly all of the usable RAM. */
    if (advice.region.size < with_skewed.size / 4) {
        advice.region = with_skewed;
        advice.skewed = (Span){0};
    }
    bound_noise(findings, &advice);
    if (advice.min_entropy > 1e-9) {
        advice.seed_bytes = (uint64_t)ceil(goals.seed_bits / advice.min_entropy / 8);
        advice.seed_bytes_with_margin =
            (uint64_t)ceil((goals.seed_bits + ADVICE_SEED_MARGIN_BITS) / advice.min_entropy / 8);
    }
    if (advice.distance > 0) {
        choose_code(&advice);
    }
    return advice;
}
