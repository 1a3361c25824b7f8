/* Many messages side by side. Each nibble of the state is a vector with a byte for each message, so
 * moving nibbles costs nothing, and the S-box and the field's products are table lookups. */
#include "memguard_dev/lhash_tables.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

enum { HALF = 16, FEWEST_WORTH_A_BATCH = 4 };

typedef union {
    __m256i vector;
    uint8_t lanes[LHASH_BATCH];
} Nibbles;

AVX2 static inline __m256i table_of(const uint8_t values[16])
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)values));
}

AVX2 static inline void add_round(const Nibbles *from, Nibbles *to, uint32_t constant,
                                  const __m256i products[2])
{
    const __m256i sbox = table_of(lhash_sbox);

#pragma GCC unroll 4
    for (uint32_t first = 0; first < HALF; first += 4) {
        __m256i group[4];

#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++) {
            const uint32_t source = lhash_wide_sources[first + i];
            const char added = (char)(source < 4 ? constant >> (12 - 4 * source) & 15 : 0);

            group[i] = _mm256_shuffle_epi8(sbox, from[source].vector ^ _mm256_set1_epi8(added));
        }
#pragma GCC unroll 4
        for (uint32_t turn = 0; turn < 4; turn++) {
            const __m256i last = group[0] ^ _mm256_shuffle_epi8(products[1], group[1]);

            group[0] = group[1];
            group[1] = group[2] ^ _mm256_shuffle_epi8(products[0], group[3]);
            group[2] = group[3];
            group[3] = last;
        }
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++) {
            to[first + i].vector ^= group[i];
        }
    }
}

AVX2 static void permute(Nibbles state[2 * HALF], const __m256i products[2])
{
    for (uint32_t round = 0; round < LHASH_ROUNDS; round += 2) {
        add_round(state, state + HALF, lhash_constants[round], products);
        add_round(state + HALF, state, lhash_constants[round + 1], products);
    }
}

AVX2 static void absorb(Nibbles *two, __m256i bytes)
{
    two[0].vector ^= _mm256_srli_epi16(bytes, 4) & _mm256_set1_epi8(15);
    two[1].vector ^= bytes & _mm256_set1_epi8(15);
}

AVX2 static void hash_batch(LhashVariant variant, const LhashBatch *batch)
{
    Nibbles state[2 * HALF] = {0};
    uint8_t times[2][16];
    __m256i products[2];

    for (uint32_t nibble = 0; nibble < 16; nibble++) {
        times[0][nibble] = (uint8_t)lhash_twice(nibble);
        times[1][nibble] = (uint8_t)lhash_twice(lhash_twice(nibble));
    }
    products[0] = table_of(times[0]);
    products[1] = table_of(times[1]);
    for (uint32_t i = 0; i < 8; i++) {
        state[2 * HALF - 1 - i].vector =
            _mm256_set1_epi8((char)(lhash_parameters(variant) >> 4 * i & 15));
    }
    for (size_t i = 0; i <= batch->size;) {
        for (uint32_t bit = 0; bit < variant.input_bits && i <= batch->size; bit += 8, i++) {
            Nibbles bytes = {_mm256_set1_epi8(INT8_MIN)};

            for (size_t lane = 0; lane < batch->count && i < batch->size; lane++) {
                bytes.lanes[lane] = batch->messages[lane * batch->size + i];
            }
            absorb(&state[bit / 4], bytes.vector);
        }
        permute(state, products);
    }
    for (uint32_t done = 0, bit = 0; done < variant.digest_bits; done += 8, bit += 8) {
        Nibbles bytes;

        if (bit == variant.output_bits) {
            permute(state, products);
            bit = 0;
        }
        bytes.vector = _mm256_slli_epi16(state[bit / 4].vector, 4) | state[bit / 4 + 1].vector;
        for (size_t lane = 0; lane < batch->count; lane++) {
            batch->digests[(lane * variant.digest_bits + done) / 8] = bytes.lanes[lane];
        }
    }
}
#endif

void lhash_many(LhashVariant variant, const LhashBatch *batch)
{
#ifdef __x86_64__
    if (variant.state_bits == 128 && batch->count >= FEWEST_WORTH_A_BATCH &&
        __builtin_cpu_supports("avx2")) {
        hash_batch(variant, batch);
        return;
    }
#endif
    for (size_t i = 0; i < batch->count; i++) {
        lhash(variant, batch->messages + i * batch->size, batch->size,
              batch->digests + i * variant.digest_bits / 8);
    }
}
