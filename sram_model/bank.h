/* The cells of one SRAM bank of one chip. A bank holds no contents, only what makes them. */
#ifndef SRAM_BANK_H
#define SRAM_BANK_H

#include <stdint.h>

#include "sram_model/profile.h"
#include "sram_model/retention.h"
#include "sram_model/wear.h"

typedef struct SramBank SramBank;

/* `offset`, from the start of the machine's SRAM, and `size` are multiples of 1 KiB. */
typedef struct {
    uint32_t index;
    uint32_t offset, size;
} SramPlace;

/* Names one power-up. Equal names give equal bytes; any others, independent noise. */
typedef struct {
    uint64_t seed;
    uint64_t trial;
    uint64_t power_up;
} SramNoise;

typedef struct {
    float celsius;
    /* What the supply would take from nothing to its usual level, at the slope that it has where
     * the cells decide. */
    float rise_s;
    const SramWear *wear;
} SramConditions;

/* `profile` must outlive the bank. Aborts if memory runs out. */
SramBank *sram_bank_new(const SramProfile *profile, uint64_t chip, SramPlace place);
void sram_bank_free(SramBank *bank);
/* Drops what it keeps for conditions that it has not met since the last call. */
void sram_bank_trim(SramBank *bank);

void sram_bank_power_up(SramBank *bank, const SramNoise *noise, const SramConditions *conditions,
                        uint8_t *bytes);
/* `size` of those same bytes, from `from` on, at the cost of little more than their own cells. */
void sram_bank_sample(SramBank *bank, const SramNoise *noise, const SramConditions *conditions,
                      uint32_t from, uint32_t size, uint8_t *bytes);

/* The bytes that a new bank would power up as, without the memory that a bank takes. */
void sram_power_up_once(const SramProfile *profile, uint64_t chip, SramPlace place,
                        const SramNoise *noise, const SramConditions *conditions, uint8_t *bytes);

/* Gives each lost cell of `bytes` its value in `fresh`. */
void sram_bank_decay(const SramBank *bank, const SramNoise *noise, const SramLoss *loss,
                     const uint8_t *fresh, uint8_t *bytes);

/* New wear: `wear`, and then so long at 25 C with zeros at the start of SRAM and a power-up's
 * values in the rest. */
SramWear *sram_bank_use_typically(SramBank *bank, const SramWear *wear, double seconds);

/* The exact chance that a cell, numbered by byte offset times 8 plus bit, powers up as 1. */
double sram_bank_probability(SramBank *bank, const SramConditions *conditions, uint32_t cell);

/* The same in 256ths, rounded down, for each cell of `size` bytes from `from` on. */
void sram_bank_chances(SramBank *bank, const SramConditions *conditions, uint32_t from,
                       uint32_t size, uint8_t *chances);
/* How far `wear`, which may be NULL, has moved each of those cells toward 1, in deviations of the
 * mismatch. */
void sram_bank_drifts(SramBank *bank, const SramWear *wear, uint32_t from, uint32_t size,
                      float *drifts);

/* How long a chip of that profile has been in use already. */
double sram_past_use_s(const SramProfile *profile, uint64_t chip);

/* From 0 for a step to 1 for an endlessly slow ramp. */
float sram_ramp_effect(const SramProfile *profile, float rise_s);
/* What time at that supply counts for. The integral over the millivolts is 1, so a rise time is
 * the usual supply times the weighted sum of the seconds on the way up. */
double sram_ramp_weight(const SramProfile *profile, uint32_t mv);
/* Whether every cell has decided, once the supply is this high. */
bool sram_ramp_is_over(const SramProfile *profile, uint32_t mv);

#endif
