#include "emulator/puf/generator.h"

#include "emulator/util/text.h"

enum { WORD = 4, LEAST_BYTES = 6 };

#define MERSENNE_31 ((UINT64_C(1) << 31) - 1)

const Generator generators[] = {
    {"xorshift32", 0, 0, 0},                            /* Marsaglia's 13, 17, 5 */
    {"ranqd1", 1664525, 1013904223, UINT64_C(1) << 32}, /* Numerical Recipes */
    {"ansi32", 1103515245, 12345, UINT64_C(1) << 32},   /* the C standard's example */
    {"ansi31", 1103515245, 12345, UINT64_C(1) << 31},
    {"minstd0", 16807, 0, MERSENNE_31}, /* Park and Miller */
    {"minstd", 48271, 0, MERSENNE_31},
    {0},
};

/* By Euler's theorem; each modulus is a prime or a power of two. */
static uint64_t inverse_multiplier(const Generator *generator)
{
    const uint64_t modulus = generator->modulus;
    uint64_t inverse = 1;
    uint64_t square = generator->multiplier;

    for (uint64_t power = (modulus % 2 ? modulus - 1 : modulus / 2) - 1; power; power >>= 1) {
        inverse = power & 1 ? inverse * square % modulus : inverse;
        square = square * square % modulus;
    }
    return inverse;
}

static uint32_t xorshift_back(uint32_t state)
{
    state ^= state << 5;
    state ^= state << 10;
    state ^= state << 20;
    state ^= state >> 17;
    state ^= state << 13;
    return state ^ state << 26;
}

void generator_rewind(const Generator *generator, uint32_t *states, uint32_t count)
{
    const uint64_t modulus = generator->modulus;
    const uint64_t inverse = generator->multiplier ? inverse_multiplier(generator) : 0;

    for (uint32_t i = 0; i < count; i++) {
        states[i] = inverse ? (uint32_t)((states[i] + modulus - generator->increment) % modulus *
                                         inverse % modulus)
                            : xorshift_back(states[i]);
    }
}

const Generator *generator_named(const char *name)
{
    for (const Generator *generator = generators; generator->name; generator++) {
        if (text_same(generator->name, name)) {
            return generator;
        }
    }
    return NULL;
}

static bool makes(const Generator *generator, const uint8_t *bytes, uint32_t size,
                  bool is_big_endian)
{
    uint32_t state = 0;

    for (uint32_t i = 0; i < size; i++) {
        const uint32_t shift = 8 * (is_big_endian ? WORD - 1 - i % WORD : i % WORD);

        if (i < WORD) {
            state |= (uint32_t)bytes[i] << shift;
            continue;
        }
        state = i % WORD ? state : generator_next(generator, state);
        if (bytes[i] != (uint8_t)(state >> shift)) {
            return false;
        }
    }
    return true;
}

const Generator *generator_recognise(const uint8_t *bytes, uint32_t size, bool is_big_endian)
{
    for (const Generator *generator = generators; size >= LEAST_BYTES && generator->name;
         generator++) {
        if (makes(generator, bytes, size, is_big_endian)) {
            return generator;
        }
    }
    return NULL;
}
