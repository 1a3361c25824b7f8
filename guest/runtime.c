/* What the compiler calls even in freestanding code. Aligned bytes go a word at a time. */
#include <stdint.h>

#include "guest/libc/string.h"

typedef uint32_t __attribute__((may_alias)) Word;

/* Forwards, so `to` may overlap `from` if it does not come after it. */
void *memcpy(void *to, const void *from, size_t size)
{
    size_t done = 0;

    if (((uintptr_t)to | (uintptr_t)from) % sizeof(Word) == 0) {
        for (; size - done >= sizeof(Word); done += sizeof(Word)) {
            *(Word *)((uint8_t *)to + done) = *(const Word *)((const uint8_t *)from + done);
        }
    }
    for (; done < size; done++) {
        ((uint8_t *)to)[done] = ((const uint8_t *)from)[done];
    }
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to - (uintptr_t)from >= size) {
        return memcpy(to, from, size);
    }
    while (size-- > 0) {
        ((uint8_t *)to)[size] = ((const uint8_t *)from)[size];
    }
    return to;
}

void *memset(void *bytes, int value, size_t size)
{
    size_t done = 0;

    if ((uintptr_t)bytes % sizeof(Word) == 0) {
        for (; size - done >= sizeof(Word); done += sizeof(Word)) {
            *(Word *)((uint8_t *)bytes + done) = (uint8_t)value * UINT32_C(0x01010101);
        }
    }
    for (; done < size; done++) {
        ((uint8_t *)bytes)[done] = (uint8_t)value;
    }
    return bytes;
}
