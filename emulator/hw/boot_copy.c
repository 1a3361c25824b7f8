#include "emulator/hw/boot_copy.h"

#include <string.h>

#include "emulator/hw/board.h"

/* It is where the map starts, too. */
static uint32_t sram_size(const Memory *flash)
{
    return machine_memory(flash->board->machine, MEMORY_SRAM)->size;
}

void boot_copy_erase(Memory *flash, BootRange range)
{
    memory_erase(flash, range.offset, range.size);
    memory_erase(flash, sram_size(flash) + range.offset / 8, range.size / 8);
}

void boot_copy_write(Memory *flash, BootRange range, const uint8_t *bytes)
{
    const uint32_t map = sram_size(flash);
    const uint32_t last = range.offset + range.size - 1;

    memory_write(flash, range.offset, bytes, range.size);
    for (uint32_t offset = range.offset; offset <= last; offset++) {
        memory_bytes(flash)[map + offset / 8] &= (uint8_t)~BIT(offset % 8);
    }
    memory_changed(flash, map + range.offset / 8, last / 8 - range.offset / 8 + 1);
}

/* The first offset from there on whose bit is not like `bits`. */
static uint32_t skip(const Memory *flash, uint32_t offset, uint64_t bits)
{
    const uint32_t end = sram_size(flash);

    while (offset < end) {
        uint64_t word = 0;

        memcpy(&word, memory_bytes(flash) + end + offset / 64 * sizeof word, sizeof word);
        word = (GUINT64_FROM_LE(word) ^ bits) >> offset % 64;
        if (word) {
            return offset + (uint32_t)__builtin_ctzll(word);
        }
        offset += 64 - offset % 64;
    }
    return end;
}

bool boot_copy_next(const Memory *flash, BootRange *range)
{
    range->offset = skip(flash, range->offset + range->size, UINT64_MAX);
    range->size = skip(flash, range->offset, 0) - range->offset;
    return range->size > 0;
}
