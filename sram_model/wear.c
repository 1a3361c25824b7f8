#include "sram_model/wear.h"

#include <stdatomic.h>

#include "sram_model/allocate.h"
#include "sram_model/cell_math.h"
#include "sram_model/kernel.h"

#define YEAR_S 31557600.0

static atomic_uint_least64_t serials;

SramWear *sram_wear_new(uint32_t size)
{
    SramWear *wear = sram_allocate(sizeof *wear + (size_t)size * 8 * 2 * sizeof(float));

    *wear = (SramWear){.references = 1, .size = size, .serial = ++serials};
    return wear;
}

SramWear *sram_wear_ref(SramWear *wear)
{
    if (wear) {
        wear->references++;
    }
    return wear;
}

void sram_wear_unref(SramWear *wear)
{
    if (wear && --wear->references == 0) {
        sram_release(wear);
    }
}

/* The laws of voltage and temperature are for the drift, so time stretches by their root. */
double sram_wear_speed(const SramProfile *profile, float celsius, float supply)
{
    return cell_exp_clamped((profile->drift_voltage_exponent.value * cell_log(supply) +
                             cell_arrhenius(profile->drift_activation_ev.value, celsius)) /
                            profile->drift_time_exponent.value);
}

/* The share of the recoverable wear that is gone after so long. */
static double recovered_share(const SramProfile *profile, double seconds)
{
    const double x = seconds / (double)profile->recovery_s.value;

    return x < 0.01 ? x * (1 - x / 2) : 1.0 - (double)cell_exp_clamped((float)-x);
}

/* `next` may be `wear` itself. */
static void add_use(SramWear *next, const SramWear *wear, const SramProfile *profile,
                    const SramUse *use, const uint8_t *held)
{
    const size_t cells = (size_t)next->size * 8;
    const double gain = recovered_share(profile, use->powered_s);
    const double keep = (1 - gain) * (wear ? 1 - recovered_share(profile, use->rest_s) : 1);
    double share = 0;

    next->stress_s = (wear ? wear->stress_s : 0) + use->stress_s;
    next->recent_weight = wear ? 1 - keep * (1 - wear->recent_weight) : gain;
    share = next->stress_s > 0 ? use->stress_s / next->stress_s : 0;
    for (size_t at = 0; at < cells; at += BLOCK_CELLS) {
        sram_kernel()->blend(wear ? wear->cells + at : NULL, (float)(1 - share), held + at / 8,
                             (float)share, next->cells + at);
        sram_kernel()->blend(wear ? wear->cells + cells + at : NULL, (float)keep, held + at / 8,
                             (float)gain, next->cells + cells + at);
    }
}

SramWear *sram_wear_after(const SramWear *wear, const SramProfile *profile, const SramUse *use,
                          const uint8_t *held, uint32_t size)
{
    SramWear *next = sram_wear_new(size);

    add_use(next, wear, profile, use, held);
    return next;
}

void sram_wear_add_use(SramWear **wear, const SramProfile *profile, const SramUse *use,
                       const uint8_t *held, uint32_t size)
{
    SramWear *before = *wear;

    if (before && before->references == 1) {
        add_use(before, before, profile, use, held);
        before->serial = ++serials;
    } else {
        *wear = sram_wear_after(before, profile, use, held, size);
        sram_wear_unref(before);
    }
}

/* Of a cell that has held one value all along. */
static double full_drift(const SramProfile *profile, double stress_s)
{
    return stress_s < 1e-9 ? 0
                           : profile->drift_per_year.value *
                                 cell_exp_clamped(profile->drift_time_exponent.value *
                                                  cell_log((float)fmin(stress_s / YEAR_S, 1e30)));
}

SramDriftWeights sram_wear_drift(const SramWear *wear, const SramProfile *profile, double past_s)
{
    const double stress_s = wear ? wear->stress_s : 0;
    const double total_s = past_s + stress_s;
    const double recoverable = profile->recoverable_share.value;
    const double recent_weight =
        wear ? wear->recent_weight + (1 - wear->recent_weight) * recovered_share(profile, past_s)
             : 0;
    const double full = full_drift(profile, total_s);

    if (total_s < 1e-9) {
        return (SramDriftWeights){0};
    }
    return (SramDriftWeights){
        .past = (float)(full * (1 - recoverable) * past_s / total_s),
        .lasting = (float)(full * (1 - recoverable) * stress_s / total_s),
        .recent = recent_weight > 1e-20 ? (float)(full * recoverable / recent_weight) : 0,
        /* What the past has scattered is a part of the mismatch. */
        .scatter =
            (float)sqrt(profile->drift_scatter.value * fmax(full - full_drift(profile, past_s), 0)),
    };
}
