/* Loads from a page of flash with weak cells go to the host, which draws them anew each time.
 * Only the TLB's entry for loads is marked, so code there still runs at full speed. */
#include "emulator/engine/qemu/arm/arm.h"

#include "exec/cpu_ldst.h"

static WeakCells *marked; /* held, so that no other set can have its address */

static const MemorySpec *flash_spec;

static WeakCells *weak_in_flash(const Board *board)
{
    flash_spec = flash_spec ? flash_spec : machine_memory(board->machine, MEMORY_FLASH);
    return board->memories[flash_spec - board->machine->memories].weak;
}

static bool weak_cells_have_changed(const Board *board)
{
    return marked != weak_in_flash(board);
}

void qemu_follow_weak_cells(CPUState *cpu, const Board *board)
{
    if (weak_cells_have_changed(board)) {
        weak_cells_unref(marked);
        marked = weak_cells_ref(weak_in_flash(board));
        tlb_flush(cpu);
    }
}

void qemu_mark_weak_page(CPUState *cpu, const Board *board, uint32_t address, int mmu_index)
{
    const uint32_t page = address & (uint32_t)TARGET_PAGE_MASK;
    const uint32_t offset = marked ? machine_unalias(board->machine, page) - flash_spec->base : 0;

    if (marked && offset < flash_spec->size &&
        weak_cells_near(marked, offset, (uint32_t)TARGET_PAGE_SIZE)) {
        tlb_entry(cpu->env_ptr, (uintptr_t)mmu_index, page)->addr_read |= TLB_MMIO;
    }
}
