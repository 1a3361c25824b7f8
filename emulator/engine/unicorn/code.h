/* Where code can lie, and what each Thumb instruction needs beyond being run by Unicorn. */
#ifndef ENGINE_UNICORN_CODE_H
#define ENGINE_UNICORN_CODE_H

#include <string.h>

#include "emulator/engine/unicorn/core.h"

enum { CODE_PAGE = 1024, CODE_WINDOW_BITS = 20 };

typedef enum {
    TRAIT_KNOWN = 1 << 0, /* alone, it marks a plain instruction */
    TRAIT_IT = 1 << 1,
    TRAIT_OURS = 1 << 2, /* see own_instructions.h */
    TRAIT_FPU = 1 << 3,
    TRAIT_ALIGNED = 1 << 4, /* its base register must be */
    TRAIT_DIVIDES = 1 << 5,
    TRAIT_UNPRIVILEGED = 1 << 6,
    TRAIT_WATCHED = 1 << 7, /* it may set the stack pointer, or have a breakpoint */
} Trait;

/* SRAM or flash, at its address or its alias. */
typedef struct {
    uint32_t base, size;
    const Memory *memory;
    const uint8_t *bytes;
    uint8_t *traits;   /* for each halfword; 0 until it has run */
    bool *pages_known; /* whether any of a page has run */
} CodeWindow;

/* For each MiB of addresses. Its size is 0 where there is none. */
extern CodeWindow code_windows[1 << (32 - CODE_WINDOW_BITS)];

static inline const CodeWindow *code_window(uint32_t address)
{
    const CodeWindow *window = &code_windows[address >> CODE_WINDOW_BITS];

    return address - window->base < window->size ? window : NULL;
}

/* Only of an address in a window. */
static inline uint32_t code_known_traits(uint32_t address)
{
    return code_windows[address >> CODE_WINDOW_BITS].traits[address % (1 << CODE_WINDOW_BITS) / 2];
}

void code_start(void);
const Memory *code_flash(void);

uint32_t code_at_end(uint32_t address);
uint32_t code_learn_traits(uint32_t address);

/* These two are of an instruction that lies in a window. A wide one has its first half on top. */
static inline uint32_t code_at(uint32_t address)
{
    const CodeWindow *window = &code_windows[address >> CODE_WINDOW_BITS];
    uint16_t halves[2];

    if (address - window->base + sizeof halves > window->size) {
        return code_at_end(address);
    }
    memcpy(halves, window->bytes + (address - window->base), sizeof halves);
    return thumb_size(halves[0]) == 2 ? halves[0] : (uint32_t)halves[0] << 16 | halves[1];
}

static inline uint32_t code_traits(uint32_t address)
{
    const uint32_t known = code_known_traits(address);

    return known ? known : code_learn_traits(address);
}

/* Whether Unicorn holds more code that has been forgotten than is worth keeping the rest for. */
bool code_is_mostly_forgotten(void);
void code_forget_all(void);

/* False if nothing has run from there. */
bool code_forget(const CodeWindow *window, uint32_t offset, uint32_t size);

#endif
