/* LHash's constants, for its two implementations. */
#ifndef MEMGUARD_LHASH_TABLES_H
#define MEMGUARD_LHASH_TABLES_H

#include "memguard_dev/lhash.h"

static const uint8_t lhash_sbox[16] = {14, 9, 15, 0, 13, 4, 10, 11, 1, 2, 8, 3, 7, 6, 12, 5};

/* Where each nibble of a half comes from. */
static const uint8_t lhash_narrow_sources[12] = {6, 0, 9, 11, 1, 4, 10, 3, 5, 7, 2, 8};
static const uint8_t lhash_wide_sources[16] = {3,  6,  9, 12, 7,  10, 13, 0,
                                               11, 14, 1, 4,  15, 8,  5,  2};

/* With a zero after the last. */
static const uint16_t lhash_constants[LHASH_ROUNDS + 1] = {
    0x0012, 0x0113, 0x1301, 0x3725, 0x7e6c, 0xecfe, 0xc9db, 0x9280, 0x2436,
    0x485a, 0x8193, 0x1200, 0x2537, 0x5a48, 0xa5b7, 0x5b49, 0xb7a5, 0x7f6d,
};

static inline uint32_t lhash_twice(uint32_t nibble)
{
    return nibble << 1 ^ (nibble & 8 ? 0x13 : 0); /* modulo x^4 + x + 1 */
}

static inline uint32_t lhash_parameters(LhashVariant variant)
{
    return (uint32_t)variant.digest_bits << 24 | (uint32_t)variant.state_bits << 16 |
           (uint32_t)variant.input_bits << 8 | variant.output_bits;
}

#endif
