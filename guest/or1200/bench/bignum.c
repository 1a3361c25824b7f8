/* Powers modulo 2^2048 - 1557, from a table of 16, as public-key code takes them. */
#include "guest/or1200/bench/bench.h"

enum { LIMBS = 128, LIMB_BITS = 16, SHORTFALL = 1557, WINDOW = 4 };

typedef struct {
    uint16_t limbs[LIMBS];
} Number;

static void multiply(Number *result, const Number *a, const Number *b)
{
    uint16_t product[2 * LIMBS];
    uint32_t carry = 0;

    for (uint32_t i = 0; i < LIMBS; i++) {
        carry = 0;
        for (uint32_t j = 0; j < LIMBS; j++) {
            carry += (uint32_t)a->limbs[i] * b->limbs[j] + (i ? product[i + j] : 0U);
            product[i + j] = (uint16_t)carry;
            carry >>= LIMB_BITS;
        }
        product[i + LIMBS] = (uint16_t)carry;
    }
    carry = 0;
    for (uint32_t i = 0; i < LIMBS; i++) {
        carry += product[i] + (uint32_t)product[i + LIMBS] * SHORTFALL;
        result->limbs[i] = (uint16_t)carry;
        carry >>= LIMB_BITS;
    }
    carry *= SHORTFALL;
    for (uint32_t i = 0; i < LIMBS; i++) {
        carry += result->limbs[i];
        result->limbs[i] = (uint16_t)carry;
        carry >>= LIMB_BITS;
    }
}

uint32_t workload(void)
{
    static Number powers[1 << WINDOW];
    static Number result;

    for (uint32_t i = 0; i < LIMBS; i++) {
        result.limbs[i] = powers[0].limbs[i] = i == 0;
        powers[1].limbs[i] = (uint16_t)next_random();
    }
    for (uint32_t i = 2; i < 1 << WINDOW; i++) {
        multiply(&powers[i], &powers[i - 1], &powers[1]);
    }
    for (uint32_t window = 0; window < 3; window++) {
        for (uint32_t bit = 0; bit < WINDOW; bit++) {
            multiply(&result, &result, &result);
        }
        multiply(&result, &result, &powers[next_random() % (1 << WINDOW)]);
    }
    return (uint32_t)result.limbs[LIMBS - 1] << LIMB_BITS | result.limbs[0];
}
