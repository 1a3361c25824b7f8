/* All that is done through Unicorn. */
#ifndef ENGINE_UNICORN_TRANSLATED_H
#define ENGINE_UNICORN_TRANSLATED_H

#include "emulator/engine/unicorn/core.h"

/* What keeps Unicorn from running an instruction. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_BUDGET,
    OBSTACLE_INTERRUPT,
    OBSTACLE_BREAKPOINT,
    OBSTACLE_FETCH,
    OBSTACLE_OURS,
    OBSTACLE_FPU,
    OBSTACLE_UNALIGNED,
    OBSTACLE_DIVISION,
    OBSTACLE_UNPREDICTABLE,
} Obstacle;

void translated_start(void);

/* These two are of the instruction at the pc. The first is of what comes before its condition. */
Obstacle translated_obstacle_before(void);
Obstacle translated_obstacle_within(uint32_t traits);
/* Counts an instruction whose condition fails. */
void translated_skip(void);

/* Runs from an instruction that has no obstacle up to one that has, and takes any fault. */
void translated_run(void);

/* Of r0 to lr, also while it runs. */
uint32_t translated_register(uint32_t number);
CodePlace translated_place(void);

void translated_forget(uint32_t address, uint32_t size);

#endif
