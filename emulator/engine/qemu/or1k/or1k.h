/* What the parts of the OR1200 target share. QEMU translates its arithmetic; every fetch, load,
 * store, special register and exception is ours. */
#ifndef ENGINE_QEMU_OR1K_H
#define ENGINE_QEMU_OR1K_H

#include "emulator/engine/qemu/runtime.h"

#include "emulator/cpu/arch/or1k/or1k.h"
#include "memguard_dev/caches.h"
#include "memguard_dev/registers.h"

#include "exec/helper-proto.h"

typedef struct {
    CPUState *cpu;
    CPUOpenRISCState *env;
    const Board *board;
    MemoryPath path;
    Or1kControl control;
    /* Of the exception that is on its way. */
    uint32_t fault_address;
    bool is_violation;
    /* What SRAM's code was translated from. It equals each line that the code cache holds. */
    uint8_t *translated;
} QemuOr1k;

extern QemuOr1k or1k;

/* In or1k.c: after any change to what is pending or masked. */
void or1k_update_interrupts(void);

/* In memory.c. */
Or1kException or1k_translate_address(CacheUse use, uint32_t address, CacheAccess *access);
/* The word that code at `pc` is translated from, whether or not it could be fetched. */
uint32_t or1k_instruction_at(uint32_t pc);
/* Whether fetching there would give that word, and change nothing. */
bool or1k_fetch_is_quiet(uint32_t pc, uint32_t word);
/* After the code cache has been set from outside. */
void or1k_follow_code_cache(void);
bool or1k_fill_tlb(CPUState *cpu, vaddr address, int size, MMUAccessType type, int mmu_index,
                   bool probe, uintptr_t host_pc);

static inline bool or1k_fetches_uncached(uint32_t sr, uint32_t pc)
{
    return !(sr & SR_ICE) || (!(sr & SR_IME) && pc >= MEMGUARD_MEMORY);
}

#endif
