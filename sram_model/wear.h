/* What holding values has done to the cells of one bank. Wear never changes while it is shared, so
 * a snapshot of it is a reference. NULL is no wear. */
#ifndef SRAM_WEAR_H
#define SRAM_WEAR_H

#include <stdalign.h>
#include <stdint.h>

#include "sram_model/profile.h"

/* Times under stress are counted as the seconds at 25 C and the usual supply that wear as much. */
typedef struct {
    uint32_t references;
    uint32_t size;   /* of the bank, in bytes */
    uint64_t serial; /* no two in a process are equal */
    double stress_s;
    double recent_weight; /* what `recent` would be, had a cell held 0 all along */
    /* For each cell, in the sampler's order, the mean of +1 for holding 0 and -1 for holding 1:
     * first over all of the stress, then again with the past fading and time off counting as 0. */
    alignas(64) float cells[];
} SramWear;

/* The cells are the caller's to fill. Aborts if memory runs out. */
SramWear *sram_wear_new(uint32_t size);
SramWear *sram_wear_ref(SramWear *wear);
void sram_wear_unref(SramWear *wear);

/* How many seconds of stress one second is. `supply` is relative to the usual one. */
double sram_wear_speed(const SramProfile *profile, float celsius, float supply);

typedef struct {
    double rest_s; /* with no power, and before the rest of this */
    double powered_s;
    double stress_s;
} SramUse;

/* New wear: `wear`, and then `use` with `held` in the cells. */
SramWear *sram_wear_after(const SramWear *wear, const SramProfile *profile, const SramUse *use,
                          const uint8_t *held, uint32_t size);
/* Puts that in the place of `*wear`, whose memory it reuses if nobody else holds it. */
void sram_wear_add_use(SramWear **wear, const SramProfile *profile, const SramUse *use,
                       const uint8_t *held, uint32_t size);

/* What a cell's past share of zeros, its two means and its own luck count for in its drift. */
typedef struct {
    float past, lasting, recent, scatter;
} SramDriftWeights;

SramDriftWeights sram_wear_drift(const SramWear *wear, const SramProfile *profile, double past_s);

#endif
