/* Exception entry and return, and the FPU's lazy stacking (Armv7-M Architecture Reference Manual,
 * B1.5.6 to B1.5.8). All of these are for when Unicorn is not running. */
#ifndef ENGINE_UNICORN_EXCEPTIONS_H
#define ENGINE_UNICORN_EXCEPTIONS_H

#include "emulator/engine/unicorn/accesses.h"

/* Takes the pending one, which can preempt. */
void exceptions_interrupt(void);
/* SVCall or the debug monitor. */
void exceptions_call(uint32_t exception);
void exceptions_fault(CortexMCause cause);
/* Of an instruction's load or store that was not done; a watchpoint ends the run instead. */
void exceptions_fail_access(AccessResult result, uint32_t address);
/* The pc holds EXC_RETURN. */
void exceptions_return(void);

bool exceptions_fpu_is_enabled(void);
/* Whether an instruction for the FPU could run as things stand. */
bool exceptions_fpu_is_ready(void);
/* Makes it so, or takes a fault. */
void exceptions_ready_fpu(void);

#endif
