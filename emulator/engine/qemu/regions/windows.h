/* Which bytes of SRAM and flash a region may reach without the TLB. A page is opened when a region
 * misses it, if the TLB would take an access straight to it, and closed when that may have changed.
 */
#ifndef ENGINE_QEMU_REGIONS_WINDOWS_H
#define ENGINE_QEMU_REGIONS_WINDOWS_H

#include "emulator/engine/qemu/regions/target.h"

/* What is open for stores may be loaded too. */
typedef enum { WINDOW_SRAM_STORES, WINDOW_SRAM_LOADS, WINDOW_FLASH_LOADS, WINDOWS } WindowKind;

enum { MOST_ROOM = UINT8_MAX };

typedef struct {
    uint32_t base, size;
    const uint8_t *bytes;
    /* For each byte, how many from there on are open. It is 0 for MOST_ROOM before the first. */
    uint8_t *room;
} Window;

void windows_start(Board *board);
const Window *window_of(WindowKind kind, uint32_t mode);
/* WINDOWS if none has that address. */
WindowKind window_for(uint32_t address, bool is_store);
/* Whether all of those bytes are now open. */
bool window_open(WindowKind kind, uint32_t mode, uint32_t address, uint32_t size);
void windows_close_page(uint32_t address);
/* Up to and including that kind. */
void windows_close(WindowKind last);

#endif
