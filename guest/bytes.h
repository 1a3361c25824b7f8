/* What the drivers and the PSA layer need of a C library, beyond what the PUF library does. */
#ifndef GUEST_BYTES_H
#define GUEST_BYTES_H

#include <stdbool.h>

#include "guest/puf/bytes.h"

/* `to` may overlap `from` if it does not come after it. */
static inline void bytes_copy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
}

static inline void bytes_xor(uint8_t *bytes, const uint8_t *pad, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] ^= pad[i];
    }
}

/* In a time that does not depend on them. */
static inline bool bytes_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
    return bytes_distance(a, b, size) == 0;
}

#endif
