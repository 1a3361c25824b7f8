#include "memguard_dev/lhash.h"

#include <pthread.h>

#include "memguard_dev/lhash_tables.h"

/* Each half of the state starts at the top of its word, so both widths share the code. */
typedef struct {
    uint64_t left, right;
} State;

/* The round function is linear after its S-boxes, so it is a sum over the bytes of its input. */
typedef struct {
    uint64_t of_byte[8][256];
} RoundTable;

static RoundTable narrow_table, wide_table;

/* What one input nibble adds to the output, once it has been moved to `place`. */
static uint64_t spread(uint32_t nibble, uint32_t place)
{
    uint32_t group[4] = {0};

    group[place % 4] = lhash_sbox[nibble];
    for (uint32_t turn = 0; turn < 4; turn++) {
        const uint32_t last = group[0] ^ lhash_twice(lhash_twice(group[1]));

        group[0] = group[1];
        group[1] = group[2] ^ lhash_twice(group[3]);
        group[2] = group[3];
        group[3] = last;
    }
    return (uint64_t)(group[0] << 12 | group[1] << 8 | group[2] << 4 | group[3])
           << (48 - place / 4 * 16);
}

static void fill_table(RoundTable *table, const uint8_t *sources, uint32_t nibbles)
{
    for (uint32_t place = 0; place < nibbles; place++) {
        for (uint32_t byte = 0; byte < 256; byte++) {
            table->of_byte[sources[place] / 2][byte] ^=
                spread(sources[place] % 2 ? byte % 16 : byte / 16, place);
        }
    }
}

static void fill_tables(void)
{
    fill_table(&narrow_table, lhash_narrow_sources, sizeof lhash_narrow_sources);
    fill_table(&wide_table, lhash_wide_sources, sizeof lhash_wide_sources);
}

/* Keeps the compiler from turning a tree of sums, which the host does side by side, into a chain.
 */
static inline uint64_t opaque(uint64_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

static inline uint64_t two_bytes(const RoundTable *table, uint64_t half, uint32_t first)
{
    return opaque(table->of_byte[first][half >> (56 - 8 * first) & 0xff] ^
                  table->of_byte[first + 1][half >> (48 - 8 * first) & 0xff]);
}

static State permute(const RoundTable *table, State state)
{
    uint64_t input = state.left ^ (uint64_t)lhash_constants[0] << 48;

#pragma GCC unroll 18
    for (uint32_t round = 0; round < LHASH_ROUNDS; round++) {
        const uint64_t carried = opaque(state.right ^ (uint64_t)lhash_constants[round + 1] << 48);

        state.right = input ^ (uint64_t)lhash_constants[round] << 48;
        input = opaque(two_bytes(table, input, 0) ^ two_bytes(table, input, 2)) ^
                opaque(opaque(two_bytes(table, input, 4) ^ carried) ^ two_bytes(table, input, 6));
    }
    return (State){input, state.right};
}

void lhash(LhashVariant variant, const uint8_t *message, size_t size, uint8_t *digest)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const RoundTable *table = variant.state_bits == 96 ? &narrow_table : &wide_table;
    const uint64_t parameters = lhash_parameters(variant);
    State state = {0, parameters << (64 - variant.state_bits / 2)};

    pthread_once(&once, fill_tables);
    for (size_t i = 0; i <= size;) {
        for (uint32_t bit = 0; bit < variant.input_bits && i <= size; bit += 8, i++) {
            state.left ^= (uint64_t)(i < size ? message[i] : 0x80) << (56 - bit);
        }
        state = permute(table, state);
    }
    for (uint32_t done = 0, bit = 0; done < variant.digest_bits; done += 8, bit += 8) {
        if (bit == variant.output_bits) {
            state = permute(table, state);
            bit = 0;
        }
        *digest++ = (uint8_t)(state.left >> (56 - bit));
    }
}
