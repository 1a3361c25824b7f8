/* Numbers and bits in a row of bytes. */
#ifndef UTIL_BYTES_H
#define UTIL_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline uint16_t little_endian_16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t little_endian_32(const uint8_t *bytes)
{
    return little_endian_16(bytes) | (uint32_t)little_endian_16(bytes + 2) << 16;
}

/* A byte's lowest bit is its first. */
static inline bool bit_at(const uint8_t *bytes, size_t index)
{
    return bytes[index / 8] >> index % 8 & 1;
}

/* How many bits differ. */
uint64_t bytes_distance(const void *a, const void *b, size_t size);
/* `digest` has room for 32 bytes. */
void bytes_sha256(const void *bytes, size_t size, uint8_t *digest);

/* For sorting. The second takes an array of uint32_t. */
static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

int compare_words(const void *a, const void *b);

#endif
