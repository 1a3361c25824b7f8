/* LHash (Wu, Wu, Zhang, Zou and Dong, Inscrypt 2013): a sponge over a Feistel network on nibbles.
 */
#ifndef MEMGUARD_LHASH_H
#define MEMGUARD_LHASH_H

#include <stddef.h>
#include <stdint.h>

/* All are multiples of 8. The state has 96 or 128 bits, and the rates are at most 32. */
typedef struct {
    uint8_t digest_bits, state_bits, input_bits, output_bits;
} LhashVariant;

enum { LHASH_ROUNDS = 18, LHASH_LONGEST_DIGEST = 16, LHASH_BATCH = 32 };

void lhash(LhashVariant variant, const uint8_t *message, size_t size, uint8_t *digest);

/* Up to LHASH_BATCH messages of one size, end to end, and likewise their digests. */
typedef struct {
    const uint8_t *messages;
    size_t size, count;
    uint8_t *digests;
} LhashBatch;

/* The same digests, and far faster where the host has AVX2. */
void lhash_many(LhashVariant variant, const LhashBatch *batch);

#endif
