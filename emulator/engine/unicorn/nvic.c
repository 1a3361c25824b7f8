#include "emulator/engine/unicorn/nvic.h"

void nvic_reset(CortexMState *cpu)
{
    static const uint32_t always_enabled[] = {CORTEX_M_NMI, CORTEX_M_HARD_FAULT, CORTEX_M_SVCALL,
                                              CORTEX_M_PENDSV, CORTEX_M_SYSTICK};

    cpu->exceptions[CORTEX_M_RESET].priority = -3;
    cpu->exceptions[CORTEX_M_NMI].priority = -2;
    cpu->exceptions[CORTEX_M_HARD_FAULT].priority = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(always_enabled); i++) {
        cpu->exceptions[always_enabled[i]].enabled = true;
    }
}

static int32_t group_of(int32_t priority)
{
    return priority < 0 ? priority : priority & ~((2 << core.cpu.prigroup) - 1);
}

void nvic_update(void)
{
    int32_t pending = NO_PRIORITY;
    int32_t active = NO_PRIORITY;

    core.pending = 0;
    for (uint32_t number = CORTEX_M_RESET; number < nvic_exceptions(); number++) {
        const CortexMException *exception = &core.cpu.exceptions[number];

        if (exception->pending && exception->enabled && exception->priority < pending) {
            pending = exception->priority;
            core.pending = number;
        }
        if (exception->active) {
            active = MIN(active, exception->priority);
        }
    }
    core.pending_priority = group_of(pending);
    core.active_priority = group_of(active);
    core_check_next();
}

int32_t nvic_running_priority(void)
{
    int32_t masked = core.cpu.basepri ? group_of((int32_t)core.cpu.basepri) : NO_PRIORITY;

    if (core.cpu.faultmask || core.cpu.primask) {
        masked = core.cpu.faultmask ? -1 : 0;
    }
    return MIN(masked, core.active_priority);
}

bool nvic_is_ready(uint32_t exception)
{
    return core.cpu.exceptions[exception].enabled &&
           group_of(core.cpu.exceptions[exception].priority) < nvic_running_priority();
}

bool nvic_priority_is_negative(void)
{
    return core.cpu.faultmask || core.active_priority < 0;
}

bool nvic_has_one_active_at_most(void)
{
    uint32_t active = 0;

    for (uint32_t number = CORTEX_M_RESET; number < nvic_exceptions(); number++) {
        active += core.cpu.exceptions[number].active;
    }
    return active <= 1;
}

void nvic_pend(uint32_t exception)
{
    if (!core.cpu.exceptions[exception].pending) {
        core.cpu.exceptions[exception].pending = true;
        core.cpu.event |= (core.cpu.scr & CORTEX_M_SCR_EVENT_ON_PEND) != 0;
        nvic_update();
    }
}

void nvic_set_line(uint32_t exception, bool level)
{
    const bool rises = level && !core.cpu.exceptions[exception].line_level;

    core.cpu.exceptions[exception].line_level = level;
    if (rises) {
        nvic_pend(exception);
    }
}

void nvic_follow_fpu(uint32_t fpscr)
{
    if (core.spec->fpu_interrupt) {
        nvic_set_line(CORTEX_M_FIRST_IRQ + core.spec->fpu_interrupt,
                      fpscr & CORTEX_M_FPSCR_EXCEPTIONS);
    }
}

bool nvic_raise(uint32_t exception)
{
    if (!nvic_is_ready(exception)) {
        if (!nvic_is_ready(CORTEX_M_HARD_FAULT)) {
            core_wait_for(CORTEX_M_LOCKED_UP);
            return false;
        }
        exception = CORTEX_M_HARD_FAULT;
        core.cpu.hfsr |= CORTEX_M_HFSR_FORCED;
    }
    nvic_pend(exception);
    return true;
}
