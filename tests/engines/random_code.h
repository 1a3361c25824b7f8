/* Random Thumb code, and random states to start it from. */
#ifndef TESTS_ENGINES_RANDOM_CODE_H
#define TESTS_ENGINES_RANDOM_CODE_H

#include "emulator/cpu/arch/cortex_m/cortex_m.h"
#include "emulator/cpu/arch/cortex_m/thumb.h"

enum { CODE_BYTES = 4096, DATA = 0x20000000, DATA_BYTES = 8192, DEVICES = 0x40000000 };

typedef enum {
    CODE_TAME,
    CODE_WILD,  /* also has encodings that are wholly random */
    CODE_LOOPS, /* mostly arithmetic and memory, in loops and calls */
} CodeKind;

/* With a vector table. */
void random_code(GRand *random, uint32_t base, CodeKind kind, uint8_t code[CODE_BYTES]);
/* Changes a state that is fresh from reset. */
void random_state(GRand *random, const Machine *machine, CortexMState *cpu);

#endif
