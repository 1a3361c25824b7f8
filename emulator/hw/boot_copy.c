#include "emulator/hw/boot_copy.h"

#include <string.h>

#include "emulator/hw/board.h"

/* It is where the map starts, too. */
static uint32_t sram_size(const Memory *flash)
{
    return machine_memory(flash->board->machine, MEMORY_SRAM)->size;
}

void boot_copy_erase(Memory *flash, BootStretch stretch)
{
    memory_erase(flash, stretch.offset, stretch.size);
    memory_erase(flash, sram_size(flash) + stretch.offset / 8, stretch.size / 8);
}

void boot_copy_write(Memory *flash, BootStretch stretch, const uint8_t *bytes)
{
    const uint32_t map = sram_size(flash);
    const uint32_t last = stretch.offset + stretch.size - 1;

    memory_write(flash, stretch.offset, bytes, stretch.size);
    for (uint32_t offset = stretch.offset; offset <= last; offset++) {
        flash->bytes[map + offset / 8] &= (uint8_t)~BIT(offset % 8);
    }
    memory_changed(flash, map + stretch.offset / 8, last / 8 - stretch.offset / 8 + 1);
}

/* The first offset from there on whose bit is not like `bits`. */
static uint32_t skip(const Memory *flash, uint32_t offset, uint64_t bits)
{
    const uint32_t end = sram_size(flash);

    while (offset < end) {
        uint64_t word = 0;

        memcpy(&word, flash->bytes + end + offset / 64 * sizeof word, sizeof word);
        word = (GUINT64_FROM_LE(word) ^ bits) >> offset % 64;
        if (word) {
            return offset + (uint32_t)__builtin_ctzll(word);
        }
        offset += 64 - offset % 64;
    }
    return end;
}

bool boot_copy_next(const Memory *flash, BootStretch *stretch)
{
    stretch->offset = skip(flash, stretch->offset + stretch->size, UINT64_MAX);
    stretch->size = skip(flash, stretch->offset, 0) - stretch->offset;
    return stretch->size > 0;
}
