/* The compiler calls these two to set up and copy structs, even in freestanding code. */
#include "guest/bytes.h"

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *bytes, int value, size_t size);

void *memcpy(void *to, const void *from, size_t size)
{
    bytes_copy(to, from, size);
    return to;
}

void *memset(void *bytes, int value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)bytes)[i] = (uint8_t)value;
    }
    return bytes;
}
