/* What is fixed about the cells of one bank of one chip, and their skew under given conditions. */
#ifndef SRAM_CELLS_H
#define SRAM_CELLS_H

#include "sram_model/bank.h"
#include "sram_model/kernel.h"
#include "sram_model/keyed_random.h"

typedef struct {
    const SramProfile *profile;
    uint64_t chip;
    SramPlace place;
    uint32_t blocks;
    bool is_used_once; /* then nothing is kept */
    /* For each cell, and drawn when first needed, so that new conditions cost less than a chip. */
    float *skew, *per_kelvin, *per_ramp, *drift_luck;
} Cells;

void cells_clear(Cells *cells);

uint64_t cells_key(const Cells *cells, RandomPurpose purpose);

/* How far `wear` has moved each cell of a block toward 1, in the sampler's order. */
void cells_drift(Cells *cells, const SramWear *wear, uint32_t block, float drifts[BLOCK_CELLS]);

void cells_make_planes(Cells *cells, const SramConditions *conditions, uint32_t block,
                       CommonPlanes *common, RarePlanes *rare);

#endif
