#include "sram_model/analysis/tally.h"

#include <string.h>

enum { SMALL_COUNTS = 1024 };

Tally *tally_new(uint32_t size)
{
    Tally *tally = g_new0(Tally, 1);

    tally->size = size;
    tally->ones = g_new0(uint32_t, (size_t)size * 8);
    tally->latest = g_malloc0((size_t)size * 8);
    return tally;
}

void tally_free(Tally *tally)
{
    g_free(tally->ones);
    g_free(tally->latest);
    g_free(tally);
}

void tally_reset(Tally *tally)
{
    if (tally->patterns > tally->in_latest) {
        memset(tally->ones, 0, (size_t)tally->size * 8 * sizeof *tally->ones);
    }
    if (tally->in_latest > 0) {
        memset(tally->latest, 0, (size_t)tally->size * 8);
    }
    tally->patterns = tally->in_latest = 0;
}

const uint32_t *tally_ones(Tally *tally)
{
    const size_t cells = (size_t)tally->size * 8;
    uint32_t *restrict ones = tally->ones;
    uint8_t *restrict latest = tally->latest;

    if (tally->in_latest > 0) {
        for (size_t cell = 0; cell < cells; cell++) {
            ones[cell] += latest[cell];
        }
        memset(latest, 0, cells);
        tally->in_latest = 0;
    }
    return ones;
}

void tally_add(Tally *tally, const uint8_t *pattern)
{
    const size_t size = tally->size;
    uint64_t spread[256] = {0}; /* a byte's bits, one in each byte */
    uint8_t *latest = tally->latest;

    for (uint32_t byte = 1; byte < 256; byte++) {
        spread[byte] = spread[byte >> 1] << 8 | (byte & 1);
    }
    if (tally->in_latest == UINT8_MAX) {
        tally_ones(tally);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++) {
        uint64_t counts = 0;

        memcpy(&counts, latest + i * 8, sizeof counts);
        counts += spread[pattern[i]];
        memcpy(latest + i * 8, &counts, sizeof counts);
    }
    tally->in_latest++;
    tally->patterns++;
}

/* `cells` cells were each in the minority `fewer` times out of `patterns`. */
static void add_cells(CellMeans *sums, double cells, double fewer, double patterns)
{
    const double distance = 2 * fewer * (patterns - fewer) / (patterns * (patterns - 1));

    sums->distance += cells * distance;
    sums->distance_variance += cells * distance * distance;
    sums->min_entropy -= cells * log2(1 - fewer / patterns);
    sums->guess_chance += cells * (1 - fewer / patterns);
}

CellMeans tally_means(Tally *tally, uint32_t from, uint32_t size)
{
    const uint32_t *ones = tally_ones(tally) + (size_t)from * 8;
    const uint32_t patterns = tally->patterns;
    const double cells = size * 8.0;
    uint32_t having[SMALL_COUNTS][2] = {0}; /* two, so that a run of equal counts does not stall */
    CellMeans sums = {0};
    uint64_t all_ones = 0;

    for (size_t cell = 0; cell < (size_t)size * 8; cell++) {
        const uint32_t fewer = MIN(ones[cell], patterns - ones[cell]);

        all_ones += ones[cell];
        if (fewer < SMALL_COUNTS) {
            having[fewer][cell % 2]++;
        } else {
            add_cells(&sums, 1, fewer, patterns);
        }
    }
    if (patterns < 2) {
        return cell_means_of_one((double)all_ones / cells);
    }
    for (uint32_t fewer = 0; fewer < SMALL_COUNTS && fewer <= patterns / 2; fewer++) {
        add_cells(&sums, having[fewer][0] + having[fewer][1], fewer, patterns);
    }
    return (CellMeans){
        .weight = (double)all_ones / cells / patterns,
        .distance = sums.distance / cells,
        .distance_variance = sums.distance_variance / cells - pow(sums.distance / cells, 2),
        .min_entropy = sums.min_entropy / cells,
        .guess_chance = sums.guess_chance / cells,
        .stable = (having[0][0] + having[0][1]) / cells,
    };
}

double *tally_histogram(Tally *tally)
{
    const uint32_t *ones = tally_ones(tally);
    double *shares = g_new0(double, (size_t)tally->patterns + 1);

    for (size_t cell = 0; cell < (size_t)tally->size * 8; cell++) {
        shares[ones[cell]]++;
    }
    for (uint32_t count = 0; count <= tally->patterns; count++) {
        shares[count] /= tally->size * 8.0;
    }
    return shares;
}

/* Even numbers only: with an odd one no cell can be balanced, and the curve would zigzag. */
uint32_t tally_next_sample_size(uint32_t patterns)
{
    return patterns + MAX(2, patterns / 4 * 2);
}
