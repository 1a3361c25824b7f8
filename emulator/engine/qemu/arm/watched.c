/* Loads or stores in a section of SRAM that a device watches go to the host, which tells it. Only
 * those entries of the TLB are marked, so code there still runs. */
#include "emulator/engine/qemu/arm/arm.h"

#include "exec/cpu_ldst.h"

static uint64_t reads_marked, writes_marked;

static bool watches_have_moved(const Board *board)
{
    return reads_marked != device_input(board->devices, CPU_IN_READS_WATCHED) ||
           writes_marked != device_input(board->devices, CPU_IN_WRITES_WATCHED);
}

void qemu_follow_watches(CPUState *cpu, const Board *board)
{
    if (watches_have_moved(board)) {
        reads_marked = device_input(board->devices, CPU_IN_READS_WATCHED);
        writes_marked = device_input(board->devices, CPU_IN_WRITES_WATCHED);
        tlb_flush(cpu);
    }
}

void qemu_mark_watched_page(CPUState *cpu, const Board *board, uint32_t address, int mmu_index)
{
    const MemorySpec *sram =
        reads_marked | writes_marked ? machine_memory(board->machine, MEMORY_SRAM) : NULL;

    if (sram && address - sram->base < sram->size) {
        const uint32_t section = (address - sram->base) / sram->section_size;
        CPUTLBEntry *entry = tlb_entry(cpu->env_ptr, (uintptr_t)mmu_index, address);

        entry->addr_read |= reads_marked >> section & 1 ? (target_ulong)TLB_MMIO : 0;
        entry->addr_write |= writes_marked >> section & 1 ? (target_ulong)TLB_MMIO : 0;
    }
}
