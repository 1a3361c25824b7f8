/* Samples each KiB of an SRAM's power-up only when it is first used, as most of them never are.
 * A sample depends on nothing but its PowerUp, so the bytes are the same whenever it is taken. */
#ifndef HW_LAZY_SRAM_H
#define HW_LAZY_SRAM_H

#include "sram_model/bank.h"

typedef struct LazySram LazySram;

typedef struct {
    SramBank *bank;
    SramNoise noise;
    float celsius, rise_s;
    SramWear *wear; /* or NULL */
    /* A bit for each section that powers up. With all of them set, their size does not matter. */
    uint64_t sections;
    uint32_t section_size;
} PowerUp;

LazySram *lazy_sram_new(uint8_t *bytes, uint32_t size);
void lazy_sram_free(LazySram *sram);

/* Its bank must last until all of it has been sampled or replaced. */
void lazy_sram_power_up(LazySram *sram, const PowerUp *power_up);

/* Before a range is read. */
void lazy_sram_sample(LazySram *sram, uint32_t offset, uint32_t size);
/* The same, and later power-ups sample that range at once. */
void lazy_sram_map(LazySram *sram, uint32_t offset, uint32_t size);
/* Before all of a range is written. */
void lazy_sram_replace(LazySram *sram, uint32_t offset, uint32_t size);

#endif
