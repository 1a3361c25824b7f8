/* A Cortex-M's vector table, by which an image shows where it starts and where it belongs. */
#ifndef CPU_ARCH_CORTEX_M_VECTORS_H
#define CPU_ARCH_CORTEX_M_VECTORS_H

#include "emulator/image/image.h"

typedef struct {
    uint32_t stack, reset;
} Vectors;

/* False if the image has no such bytes. */
bool vectors_at(const Image *image, uint32_t address, Vectors *vectors);

/* Whether it could be the first stack pointer of any Cortex-M. */
bool vectors_stack_is_plausible(uint32_t stack);

/* The lowest table whose reset handler is in the same image; 0 if there is none. */
uint32_t vectors_find(const Image *image, const Machine *machine);

/* Where in flash raw bytes are linked for: the start of flash, unless they show otherwise. It is an
 * error if they belong higher up, but do not show where. */
bool vectors_link_address(GBytes *raw, const Machine *machine, uint32_t *address, GError **error);

#endif
