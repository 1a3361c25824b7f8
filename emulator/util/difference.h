/* Bytes, written down as the pieces in which they differ from others. Two states that differ alike
 * from a third are equal, so this makes a short and exact key for a large state. */
#ifndef UTIL_DIFFERENCE_H
#define UTIL_DIFFERENCE_H

#include "emulator/util/message.h"

/* Each piece is named by its address in `base`, which must therefore stay where it is. */
void put_difference(GByteArray *difference, const void *bytes, const void *base, size_t size);

#define PUT_DIFFERENCE(difference, value, base)                                                    \
    put_difference(difference, &(value), &(base), sizeof(value))

#endif
