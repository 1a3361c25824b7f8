/* Counts the ones in 20,000 words, in four ways. */
#include "guest/or1200/bench/bench.h"

static uint8_t of_byte[256];

static uint32_t by_shifting(uint32_t word)
{
    uint32_t ones = 0;

    for (; word; word >>= 1) {
        ones += word & 1;
    }
    return ones;
}

static uint32_t by_clearing(uint32_t word)
{
    uint32_t ones = 0;

    for (; word; word &= word - 1) {
        ones++;
    }
    return ones;
}

static uint32_t by_table(uint32_t word)
{
    return (uint32_t)of_byte[word >> 24] + of_byte[word >> 16 & 0xff] + of_byte[word >> 8 & 0xff] +
           of_byte[word & 0xff];
}

static uint32_t by_halves(uint32_t word)
{
    word -= word >> 1 & 0x55555555;
    word = (word & 0x33333333) + (word >> 2 & 0x33333333);
    return ((word + (word >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

uint32_t workload(void)
{
    static uint32_t (*const volatile ways[])(uint32_t) = {by_shifting, by_clearing, by_table,
                                                          by_halves};
    uint32_t checksum = 0;

    for (uint32_t byte = 1; byte < 256; byte++) {
        of_byte[byte] = (uint8_t)(of_byte[byte / 2] + byte % 2);
    }
    for (uint32_t i = 0; i < 20000; i++) {
        const uint32_t word = next_random();

        for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
            checksum = checksum * 31 + ways[way](word);
        }
    }
    return checksum;
}
