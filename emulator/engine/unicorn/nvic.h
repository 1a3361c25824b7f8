/* Which exception is pending, which are active, and which comes first (Armv7-M Architecture
 * Reference Manual, B1.5.4). */
#ifndef ENGINE_UNICORN_NVIC_H
#define ENGINE_UNICORN_NVIC_H

#include "emulator/engine/unicorn/core.h"

enum { NO_PRIORITY = 256 };

static inline uint32_t nvic_exceptions(void)
{
    return CORTEX_M_FIRST_IRQ + core.spec->interrupts;
}

/* The bits of a priority that this chip has. */
static inline uint32_t nvic_priority_mask(void)
{
    return 0xff00U >> core.spec->priority_bits & 0xff;
}

void nvic_reset(CortexMState *cpu);
/* After any change to the exceptions or their grouping. */
void nvic_update(void);

int32_t nvic_running_priority(void);
static inline bool nvic_can_preempt(void)
{
    return core.pending && core.pending_priority < nvic_running_priority();
}
/* Whether it is enabled, and would be taken at once. */
bool nvic_is_ready(uint32_t exception);
/* In NMI or HardFault, or with FAULTMASK set. */
bool nvic_priority_is_negative(void);
bool nvic_has_one_active_at_most(void);

void nvic_pend(uint32_t exception);
void nvic_set_line(uint32_t exception, bool level);
/* Drives the interrupt of the FPU, if it has one. */
void nvic_follow_fpu(uint32_t fpscr);
/* Pends a fault, SVCall or the debug monitor, or HardFault if that one cannot be taken. If neither
 * can, the CPU locks up and this is false. */
bool nvic_raise(uint32_t exception);

#endif
