/* The compiler calls these to set up and copy structs, even in freestanding code, and so does
 * BearSSL. */
#include "guest/bytes.h"
#include "guest/psa/libc/string.h"

void *memcpy(void *to, const void *from, size_t size)
{
    bytes_copy(to, from, size);
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to <= (uintptr_t)from) {
        return memcpy(to, from, size);
    }
    while (size-- > 0) {
        ((uint8_t *)to)[size] = ((const uint8_t *)from)[size];
    }
    return to;
}

void *memset(void *bytes, int value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)bytes)[i] = (uint8_t)value;
    }
    return bytes;
}
