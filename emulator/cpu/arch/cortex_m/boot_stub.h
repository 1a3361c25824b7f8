/* Stands in for the bootloader of a Cortex-M application that was programmed without one.
 *
 * The stub is a record at the start of flash that names the application's vector table. Being in
 * flash, it is saved with the board, and lost as a bootloader would be: a guest that erases its
 * first page does not start again, whatever else is in flash. */
#ifndef CPU_ARCH_CORTEX_M_BOOT_STUB_H
#define CPU_ARCH_CORTEX_M_BOOT_STUB_H

#include "emulator/hw/board.h"

/* For images that have just been programmed. Does nothing if anything but a stub is at the start of
 * flash. */
void boot_stub_program(Board *board, const GPtrArray *images);

/* The vector table that a reset takes, and leaves in VTOR: 0, unless there is a stub. */
uint32_t boot_stub_vector_table(const Board *board);

/* At each boot, if there is a stub: leaves RAM as a bootloader must, and logs what is missing. */
void boot_stub_run(Board *board);

#endif
