/* Code in flash that runs often is translated again, as a region: many blocks in one, with the
 * guest's registers in the host's, flags that are computed only where they are needed, and short
 * ways to memory. At anything unusual, a region leaves the CPU exactly as blocks would have, and a
 * block goes on. So whether code runs in a region never changes a result. */
#ifndef ENGINE_QEMU_REGIONS_REGIONS_H
#define ENGINE_QEMU_REGIONS_REGIONS_H

#include "emulator/engine/qemu/emit.h"

void regions_start(Board *our_board);
void regions_translate(const Translation *translation);
void regions_forget_code(uint32_t address, uint32_t size);
/* For whoever takes a right to a page out of the TLB. */
void regions_forget_page(uint32_t address);
void regions_forget_pages(void);
void regions_forget_stores(void);

#endif
