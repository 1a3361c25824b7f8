/* Random generators whose 32-bit state is also their output, so that one word gives away all. */
#ifndef PUF_GENERATOR_H
#define PUF_GENERATOR_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name;
    /* Of a linear congruential one; the multiplier of xorshift32 is 0. */
    uint32_t multiplier, increment;
    uint64_t modulus;
} Generator;

/* Ends with one that has no name. */
extern const Generator generators[];

static inline uint32_t generator_next(const Generator *generator, uint32_t state)
{
    if (generator->multiplier) {
        return (uint32_t)(((uint64_t)state * generator->multiplier + generator->increment) %
                          generator->modulus);
    }
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ state << 5;
}

/* Replaces each state by the one before it. */
void generator_rewind(const Generator *generator, uint32_t *states, uint32_t count);

const Generator *generator_named(const char *name);
/* The one that makes these bytes, a word at a time in that byte order. It takes 6 or more. */
const Generator *generator_recognise(const uint8_t *bytes, uint32_t size, bool is_big_endian);

#endif
