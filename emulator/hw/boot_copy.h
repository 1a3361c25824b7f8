/* On a machine that `boots_from_copy`, firmware is linked for SRAM but programmed into flash. Flash
 * starts with a byte for each of SRAM's, and goes on with a map that has a bit for each: where the
 * bit is programmed, a reset copies the byte. */
#ifndef HW_BOOT_COPY_H
#define HW_BOOT_COPY_H

#include "emulator/hw/memory.h"

typedef struct {
    uint32_t offset, size;
} BootRange;

/* Whole pages. */
void boot_copy_erase(Memory *flash, BootRange range);
void boot_copy_write(Memory *flash, BootRange range, const uint8_t *bytes);

/* Moves on to the next range that is to be copied; start with an empty one. */
bool boot_copy_next(const Memory *flash, BootRange *range);

#endif
