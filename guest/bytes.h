/* What the drivers and the PSA layer need of a C library, beyond what the PUF library does. */
#ifndef GUEST_BYTES_H
#define GUEST_BYTES_H

#include <stdbool.h>

#include "guest/libc/string.h"
#include "guest/puf/bytes.h"

/* The two may overlap. */
static inline void bytes_copy(void *to, const void *from, size_t size)
{
    memmove(to, from, size);
}

/* As bytes_wipe, but faster. */
static inline void bytes_clear(void *bytes, size_t size)
{
    memset(bytes, 0, size);
    __asm__ volatile("" : : "r"(bytes) : "memory");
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
