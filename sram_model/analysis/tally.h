/* How often each cell was 1, over any number of patterns. */
#ifndef SRAM_ANALYSIS_TALLY_H
#define SRAM_ANALYSIS_TALLY_H

#include <glib.h>
#include <math.h>
#include <stdint.h>

typedef struct {
    uint32_t size; /* of a pattern, in bytes */
    uint32_t patterns;
    uint32_t *ones;
    uint8_t *latest; /* narrow counts that are not yet in `ones` */
    uint32_t in_latest;
} Tally;

Tally *tally_new(uint32_t size);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

void tally_reset(Tally *tally);
void tally_add(Tally *tally, const uint8_t *pattern);

/* By cell number: byte offset times 8 plus bit. */
const uint32_t *tally_ones(Tally *tally);

/* Means over some cells. */
typedef struct {
    double weight;
    double distance;          /* over all pairs of patterns */
    double distance_variance; /* between cells */
    double min_entropy;
    double guess_chance; /* the frequency of a cell's more frequent value */
    double stable;
} CellMeans;

static inline CellMeans cell_means_of_one(double weight)
{
    return (CellMeans){weight, NAN, NAN, NAN, NAN, NAN};
}

/* Of `size` bytes, from `from` on. With one pattern, all but the weight are NAN. */
CellMeans tally_means(Tally *tally, uint32_t from, uint32_t size);

/* For each count from 0 to `patterns`, the share of cells that have it. */
double *tally_histogram(Tally *tally);

/* The number of patterns at which to look next, to see an estimate converge. */
uint32_t tally_next_sample_size(uint32_t patterns);

#endif
