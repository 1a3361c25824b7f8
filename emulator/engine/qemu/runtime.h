/* QEMU as a library: start-up, memory, and a run loop with an exact budget. All that is particular
 * to a CPU is in a QemuTarget. */
#ifndef ENGINE_QEMU_RUNTIME_H
#define ENGINE_QEMU_RUNTIME_H

#include "qemu/osdep.h"

#include "cpu.h"
#include "exec/exec-all.h"

#undef BIT /* ours is 32 bits wide */
#include "emulator/cpu/polling.h"

typedef struct {
    CPUState *(*create_cpu)(const CpuSpec *spec);
    /* Serves what lies inside the CPU, and hands the rest to qemu_host_access. */
    bool (*access)(EngineAccess *access, bool is_write, bool user);
    void (*loop_state)(uint32_t words[POLLING_WORDS]);
    /* May be NULL. It is told whether the last access to a device was a steady read too. */
    PlainLoop *(*plain_loop)(uintptr_t host_pc, bool follows_read);
    bool maps_sram; /* calls memory_map before it first reaches each KiB */
} QemuTarget;

/* For a target that serves its loads and stores itself, from caches. It has no `loop_state`. */
typedef struct {
    uint8_t *translated_sram; /* what QEMU has in place of the first SRAM */
    /* Whether the CPU and its caches are as they were at the last call. */
    bool (*end_turn)(void);
    /* Counts what so many more of those turns would. */
    void (*repeat_turn)(uint64_t turns);
} QemuCaches;

/* Before the start. */
void qemu_use_caches(const QemuCaches *caches);
void qemu_runtime_start(const QemuTarget *target, const Board *board, const EngineHost *host);
const EngineHost *qemu_host(void);
bool qemu_host_access(EngineAccess *access, bool is_write);
/* As hook_io_write, for an address that the target leaves to the host and a pc that is set. */
bool qemu_write_to_host(uint32_t address, uint32_t size, uint32_t value);

EngineResult qemu_run(uint64_t budget);
uint64_t qemu_remaining(void);
uint64_t qemu_retired(void);
void qemu_shorten(uint64_t budget);
/* Counts instructions that QEMU has not; no more than remain. */
void qemu_retire(uint64_t count);
/* Ends the run once the current instruction has. */
void qemu_stop(EngineStop stop);
/* From the exception that an instruction has raised: runs it again, alone, and then calls `done`.
 */
void qemu_step_again(void (*done)(void));
bool qemu_is_stepping(void);

/* Of the instruction that is making an access, or else the next one. */
uint32_t qemu_pc(void);
/* Of the instruction at a place in translated code, which is slow to find. It holds for as long as
 * the count of flushes stays the same. */
uint32_t qemu_pc_at(uintptr_t host_pc);
uint64_t qemu_flushes(void);
/* Something that no instruction did has changed the guest's state. */
void qemu_forget_loop(void);

/* What the CPU has had to do with devices since the target last cleared this. */
typedef struct {
    bool is_broken;          /* by a write, an answer with no promise, or qemu_forget_loop */
    uint64_t steady_through; /* the count of instructions up to which all answers hold */
    uint64_t answers;        /* a hash */
} QemuTurn;

QemuTurn *qemu_turn(void);
/* For a block that has not started. If it is due, this calls `look`, whose result
 * is within how many instructions to look again; 0 is after this block. No block is cut for it. */
void qemu_look_between_blocks(uint64_t (*look)(const TranslationBlock *),
                              const TranslationBlock *block);

void qemu_forget_code(uint32_t address, uint32_t size);
void qemu_set_breakpoint(uint32_t address, bool on);
void qemu_set_watchpoint(Watchpoint watchpoint, bool on);
/* Without it, accesses to flash go to the host, and no code runs from there. */
void qemu_map_flash(bool is_mapped);
/* Whose accesses go to the host. */
MemoryRegion *qemu_bus_region(void);

/* In machine.c, for the runtime. */
CPUState *qemu_make_machine(const QemuTarget *target, const QemuCaches *caches, const Board *board);

#endif
