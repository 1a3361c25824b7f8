/* What dumps say about some chips. All shares, distances and entropies are fractions of a bit. */
#ifndef SRAM_ANALYSIS_FINDINGS_H
#define SRAM_ANALYSIS_FINDINGS_H

#include <glib.h>
#include <stdbool.h>

#include "sram_model/analysis/estimate.h"
#include "sram_model/profile.h"

enum {
    FINDINGS_MAPPED_BYTES = 8 << 10, /* cell maps show the start of a dump */
    FINDINGS_MAPPED_DEVICES = 4,
    FINDINGS_SAMPLED_PAIRS = 1024, /* for the boxes of each block */
};

typedef struct {
    uint32_t from, size; /* bytes from the start of the dump */
} Span;

typedef struct {
    Span span;
    uint32_t devices; /* the most that have any one word of it overwritten */
} Overwritten;

/* Of one device's readouts; in Findings, the means over devices. */
typedef struct {
    Estimate weight, distance, min_entropy, stable;
} ReadoutFigures;

typedef struct {
    char *name;
    uint32_t readouts;
    const uint8_t *first_readout;
    double first_weight;
    uint8_t *map; /* each cell's share of ones, out of 255; NULL but for the first few devices */
    ReadoutFigures figures;
    double *block_weights;
    Box weight_by_block;
    double worst_block_distance;
    uint32_t repeated_readouts; /* equal to the one before */
    uint32_t foreign_readouts;  /* as far from the one before as another chip is */
    uint32_t same_chip_as;      /* the first device that is this chip; its own number if none is */

    /* With what is overwritten left out. */
    double clean_weight, clean_distance;
    double block_noise_variance; /* of the log of a block's distance, beyond chance */
    double layout_effects[SRAM_MAX_LAYOUT_TERMS];
} DeviceFindings;

typedef struct {
    Span span;
    double weight;
    double intra_distance, intra_min_entropy;
    double inter_distance, inter_min_entropy;
    Box intra_box, inter_box;
    bool is_overwritten; /* in any part */
} BlockFindings;

/* Cells whose number has even parity under the mask are 1 more often than the rest by twice the
 * effect. */
typedef struct {
    uint32_t mask;
    Moments effect; /* over devices */
} LayoutPattern;

typedef struct {
    uint32_t count;
    double min_entropy;
} ConvergencePoint;

/* Each device stands for itself with its first readout. Only with two devices or more. */
typedef struct {
    Estimate distance, min_entropy;
    double guess_chance;
    double weight_deviation;
    double *alias; /* for each number of devices, the share of cells that are 1 in so many */
    uint8_t *alias_map;
    uint32_t peak_count;
    double peaks[2];
    uint32_t *pair_bits; /* the distance of devices i and j < i is at i * device_count + j */
    float *correlations; /* a square matrix; NAN for a pattern of one value */
    double correlation_mean, correlation_low, correlation_high; /* the central 95 % */
    GArray *convergence;                                        /* of ConvergencePoint */
} InterFindings;

typedef struct {
    uint32_t size;
    uint32_t offset; /* of the dumps, from the start of SRAM */
    uint64_t readouts;
    uint32_t device_count, block_count;
    DeviceFindings *devices;
    uint8_t *first_readouts;
    BlockFindings *blocks;
    ReadoutFigures figures;
    double worst_block_distance;
    GArray *convergence; /* of ConvergencePoint, for the first device that has two readouts */
    uint32_t convergence_device;
    InterFindings inter;
    uint32_t pattern_count;
    LayoutPattern patterns[SRAM_MAX_LAYOUT_TERMS]; /* the strongest first */
    GArray *overwritten;                           /* of Overwritten */
    GPtrArray *warnings;
} Findings;

void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

static inline uint32_t findings_mapped_cells(const Findings *findings)
{
    return MIN(findings->size, FINDINGS_MAPPED_BYTES) * 8;
}

#endif
