/* The model's own exp, log and normal distribution. They use only operations that IEEE 754 defines
 * to the last bit, so every host and vector width gives the same cells; libm would not. They have
 * no branches, so that loops over them vectorise. Compile with -ffp-contract=off. */
#ifndef SRAM_CELL_MATH_H
#define SRAM_CELL_MATH_H

#include <math.h>
#include <stdint.h>

#define CELL_LN_2 0.693147181F
#define CELL_NORMAL_LIMIT 6.5F /* the tail beyond is under 2^-32 */

typedef union {
    float real;
    uint32_t bits;
} CellFloat;

/* For |x| < 87; relative error 1e-6 for |x| < 20. */
static inline float cell_exp(float x)
{
    const int32_t biased_exponent = (int32_t)(x * (1.0F / CELL_LN_2) + 127.5F);
    const float r = x - (float)(biased_exponent - 127) * CELL_LN_2;
    const CellFloat scale = {.bits = (uint32_t)biased_exponent << 23};
    float sum = r * (1.0F / 720) + 1.0F / 120;

    sum = sum * r + 1.0F / 24;
    sum = sum * r + 1.0F / 6;
    sum = sum * r + 0.5F;
    return ((sum * r + 1.0F) * r + 1.0F) * scale.real;
}

/* For any x: beyond 60 either way it stays put. */
static inline float cell_exp_clamped(float x)
{
    return cell_exp(x < -60.0F ? -60.0F : x > 60.0F ? 60.0F : x);
}

/* The log of how much faster than at 25 C a process with that activation energy goes. */
static inline float cell_arrhenius(float activation_ev, float celsius)
{
    const float boltzmann_ev_per_k = 8.617333e-5F; /* CODATA 2018 */

    return activation_ev / boltzmann_ev_per_k * (1.0F / 298.15F - 1.0F / (celsius + 273.15F));
}

/* For normal x > 0. */
static inline float cell_log(float x)
{
    const uint32_t root_half = 0x3f3504f3;
    const uint32_t shifted = (CellFloat){.real = x}.bits + (0x3f800000 - root_half);
    const CellFloat mantissa = {.bits = (shifted & 0x7fffff) + root_half};
    const float s = (mantissa.real - 1.0F) / (mantissa.real + 1.0F);
    const float s2 = s * s;
    const float series = ((s2 * (2.0F / 7) + 2.0F / 5) * s2 + 2.0F / 3) * s2 + 2.0F;

    return (float)((int32_t)(shifted >> 23) - 127) * CELL_LN_2 + s * series;
}

/* The x >= 0 that a standard normal exceeds with probability 2^-33 <= tail <= 1/2. The polynomial
 * is a least-squares fit, good to 3e-6. */
static inline float cell_tail_quantile(float tail)
{
    const float r = sqrtf(-2.0F * cell_log(tail));
    const float t = 2.0F / (r + 2.0F);
    float sum = 2.09214187F * t - 2.19388032F;

    sum = sum * t + 0.0239612963F;
    sum = sum * t + 2.18249607F;
    sum = sum * t - 1.29944623F;
    sum = sum * t + 1.90009391F;
    return r - (sum * t + 0.0348551944F);
}

/* The probability that a standard normal exceeds |x|. A least-squares fit, good to 1e-5 of it. */
static inline float cell_tail(float x)
{
    const float distance = fabsf(x) < CELL_NORMAL_LIMIT ? fabsf(x) : CELL_NORMAL_LIMIT;
    const float t = 1.0F / (1.0F + 0.25F * distance);
    float sum = -0.100935951F * t + 0.386059374F;

    sum = sum * t - 0.355537444F;
    sum = sum * t + 0.376482248F;
    sum = sum * t - 0.0348294452F;
    sum = sum * t + 0.133768886F;
    sum = sum * t + 0.0946667865F;
    return (sum * t + 0.000325495639F) * cell_exp(-0.5F * distance * distance);
}

/* cell_tail as a fraction of 2^32, under 2^31. */
static inline uint32_t cell_tail_fraction(float x)
{
    const float largest = 2147483520.0F;
    const float scaled = cell_tail(x) * 4294967296.0F;

    return (uint32_t)(int32_t)(scaled < largest ? scaled : largest);
}

/* A standard normal from 32 uniform bits. */
static inline float cell_normal(uint32_t uniform)
{
    const float tail = ((float)(int32_t)(uniform & 0x7fffffff) + 0.5F) * (1.0F / 4294967296.0F);
    CellFloat value = {.real = cell_tail_quantile(tail)};

    value.bits ^= uniform & 0x80000000;
    return value.real;
}

#endif
