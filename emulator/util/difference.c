#include "emulator/util/difference.h"

#include <string.h>

enum { PIECE = 32, STRETCH = 16 * PIECE };

static void put_pieces(GByteArray *difference, const uint8_t *bytes, const uint8_t *base,
                       size_t size)
{
    for (size_t at = 0; at < size; at += PIECE) {
        const size_t length = MIN(size - at, PIECE);

        if ((length == PIECE ? memcmp(bytes + at, base + at, PIECE)
                             : memcmp(bytes + at, base + at, length)) != 0) {
            struct {
                const uint8_t *name;
                uint8_t bytes[PIECE];
            } piece = {.name = base + at};

            memcpy(piece.bytes, bytes + at, length);
            g_byte_array_append(difference, (const uint8_t *)&piece, sizeof piece);
        }
    }
}

void put_difference(GByteArray *difference, const void *bytes, const void *base, size_t size)
{
    const uint8_t *now = bytes;
    const uint8_t *before = base;

    if (size > STRETCH && memcmp(now, before, size) == 0) {
        return;
    }
    for (size_t at = 0; at < size; at += STRETCH) {
        const size_t length = MIN(size - at, STRETCH);

        if (memcmp(now + at, before + at, length) != 0) {
            put_pieces(difference, now + at, before + at, length);
        }
    }
}
