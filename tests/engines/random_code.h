/* Random Thumb code, and random states to start it from. */
#ifndef TESTS_ENGINES_RANDOM_CODE_H
#define TESTS_ENGINES_RANDOM_CODE_H

#include "emulator/cpu/arch/cortex_m/cortex_m.h"
#include "emulator/cpu/arch/cortex_m/thumb.h"

enum { CODE_BYTES = 4096, DATA = 0x20000000, DATA_BYTES = 8192, DEVICES = 0x40000000 };

/* With a vector table. `is_wild` adds encodings that are wholly random. */
void random_code(GRand *random, uint32_t base, bool is_wild, uint8_t code[CODE_BYTES]);
/* Changes a state that is fresh from reset. */
void random_state(GRand *random, const Machine *machine, CortexMState *cpu);

#endif
