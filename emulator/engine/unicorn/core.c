#include "emulator/engine/unicorn/core.h"

#include "emulator/engine/unicorn/code.h"
#include "emulator/engine/unicorn/nvic.h"
#include "emulator/hw/bus.h"

Core core;

void core_shorten(uint64_t budget)
{
    core_check_next();
    core.budget = MIN(core.budget, MAX(budget, core.counted));
}

void core_stop(EngineStop stop)
{
    core.result.stop = stop == ENGINE_BUDGET ? core.result.stop : stop;
    core_shorten(0);
}

void core_update_checks(void)
{
    const Memory *flash = code_flash();

    core.has_barred_flash = bus_bars_flash(core.board, 0, flash->spec->size);
    core.has_sram_off = device_input(core.board->devices, CPU_IN_SRAM_OFF);
    core.checks_accesses =
        core.listener || core.watchpoints->len || flash->weak || core.has_barred_flash ||
        core.has_sram_off || device_input(core.board->devices, CPU_IN_READS_WATCHED) ||
        device_input(core.board->devices, CPU_IN_WRITES_WATCHED) ||
        core.cpu.mpu.control & CORTEX_M_MPU_ENABLED || core.cpu.ccr & CCR_TRAPS_UNALIGNED;
    core_check_next();
}

bool core_has_breakpoint(uint32_t address)
{
    for (guint i = 0; i < core.breakpoints->len; i++) {
        if (g_array_index(core.breakpoints, uint32_t, i) == address) {
            return true;
        }
    }
    return false;
}

bool core_has_reason_to_wake(void)
{
    const uint32_t masked = core.cpu.primask;
    bool woken = false;

    if (core.cpu.thread.wait == CORTEX_M_WAITS_FOR_EVENT) {
        woken = core.cpu.event || nvic_can_preempt();
        core.cpu.event = false;
        return woken;
    }
    core.cpu.primask = 0; /* of the masks, only this one lets a WFI end */
    woken = nvic_can_preempt();
    core.cpu.primask = masked;
    return woken;
}

void core_wait_for(CortexMWait wait)
{
    core.cpu.thread.wait = wait;
    if (wait != CORTEX_M_LOCKED_UP && core_has_reason_to_wake()) {
        core.cpu.thread.wait = CORTEX_M_AWAKE;
    } else {
        core_stop(ENGINE_BUDGET);
    }
}

void core_note_access(CpuAccess access)
{
    if (core.listener && core.reported.access_count < RETIRED_MAX_ACCESSES) {
        core.reported.accesses[core.reported.access_count++] = access;
    }
}

void core_report(uint32_t next_pc, bool was_skipped)
{
    if (core.listener) {
        core.reported.retired = core.counted;
        core.reported.pc = core.pc;
        core.reported.code = code_at(core.pc);
        core.reported.next_pc = next_pc;
        core.reported.was_skipped = was_skipped;
        core.only_registers_changed &= core.listener->instruction(core.listener, &core.reported);
        core.reported.access_count = 0;
        if (core.reported.code == THUMB_JUMP_TO_SELF) {
            core_stop(ENGINE_BUDGET); /* the next run finds the CPU parked */
        }
    }
}
