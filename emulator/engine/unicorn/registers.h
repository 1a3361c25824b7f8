/* The registers that go back and forth between our CPU and Unicorn's. */
#ifndef ENGINE_UNICORN_REGISTERS_H
#define ENGINE_UNICORN_REGISTERS_H

#include <unicorn/unicorn.h>

#include "emulator/engine/unicorn/core.h"

void registers_start(uc_engine *uc);

/* All but the pc. The FPU's go over only once an instruction needs them. */
void registers_give(uc_engine *uc);
void registers_give_fpu(uc_engine *uc);
/* All but the pc, the IT state and the Thumb bit. */
void registers_take(uc_engine *uc);

uint32_t registers_read(uc_engine *uc, uint32_t number);
/* Only while Unicorn has the FPU's registers. */
uint32_t registers_read_fpscr(uc_engine *uc);
/* r0 to lr, and the flags in place of the pc. */
void registers_read_all(uc_engine *uc, uint32_t words[CORTEX_M_PC + 1]);
/* With the Thumb bit. */
uint32_t registers_read_pc(uc_engine *uc);
/* Unicorn keeps the two low bits, which a Cortex-M lacks. */
void registers_align_stack(uc_engine *uc);

#endif
