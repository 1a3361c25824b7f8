/* A Cortex-M of which Unicorn runs only the plain instructions. Modes, masks, exceptions, the MPU
 * and every store are ours. A process has one, so its parts share this struct. */
#ifndef ENGINE_UNICORN_CORE_H
#define ENGINE_UNICORN_CORE_H

#include "emulator/cpu/arch/cortex_m/cortex_m.h"
#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "emulator/cpu/polling.h"

enum {
    CCR_THREAD_WITHIN_HANDLERS = 1 << 0,
    CCR_USER_PENDS = 1 << 1,
    CCR_TRAPS_UNALIGNED = 1 << 3,
    CCR_TRAPS_DIVISION = 1 << 4,
    CCR_ALIGNS_STACK = 1 << 9,
};

#define XPSR_FLAGS UINT32_C(0xf8000000)
#define XPSR_GE UINT32_C(0x000f0000)
#define NOT_EXCLUSIVE UINT64_MAX

typedef struct {
    /* So many more plain instructions may pass unchecked; `counted` includes them. */
    int64_t unchecked;
    uint32_t pc; /* of the instruction in progress */
    uint64_t counted, budget;
    EngineResult result;

    bool checks_accesses; /* each fetch, load and store must be examined */
    bool has_barred_flash, has_sram_off;
    bool must_exit; /* translated code, before its next instruction */
    bool only_registers_changed, stops_at_handlers;
    bool moves_frame; /* of an exception, which no watcher sees, as in QEMU */
    PollingLoop loop;

    /* While Unicorn runs, it has the thread's registers and flags, and may have the FPU's. */
    CortexMState cpu;
    uint32_t pending; /* the exception that would be taken next, or 0 */
    int32_t pending_priority, active_priority;

    const Board *board;
    const CpuSpec *spec;
    EngineHost host;
    GArray *breakpoints, *watchpoints;
    CpuListener *listener;
    RetiredInstruction reported;
} Core;

extern Core core;

static inline uint64_t core_retired(void)
{
    return core.counted - (uint64_t)core.unchecked;
}

static inline void core_check_next(void)
{
    core.counted = core_retired();
    core.unchecked = 0;
}

static inline bool core_has_fpu(void)
{
    return core.spec->type->has_fpu;
}

static inline uint32_t core_exception(void)
{
    return core.cpu.thread.xpsr & CORTEX_M_XPSR_EXCEPTION;
}

static inline bool core_is_privileged(void)
{
    return core_exception() || !(core.cpu.control & CORTEX_M_CONTROL_UNPRIVILEGED);
}

/* The bits of APSR that this CPU has. */
static inline uint32_t core_flags(void)
{
    return core_has_fpu() ? XPSR_FLAGS | XPSR_GE : XPSR_FLAGS;
}

void core_shorten(uint64_t budget);
/* Ends the run once the current instruction has. */
void core_stop(EngineStop stop);
/* Works `checks_accesses` out again. */
void core_update_checks(void);
bool core_has_breakpoint(uint32_t address);

void core_wait_for(CortexMWait wait);
bool core_has_reason_to_wake(void);

void core_note_access(CpuAccess access);
/* Tells the listener of the instruction at `pc`. */
void core_report(uint32_t next_pc, bool was_skipped);

#endif
