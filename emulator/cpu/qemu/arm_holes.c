/* Ranges of flash that the CPU may not read, as regions that lie over it. */
#include "emulator/cpu/qemu/arm.h"

#include "exec/address-spaces.h"
#include "qemu/main-loop.h"

static uint64_t mapped[CPU_FLASH_HOLES];
static MemoryRegion regions[CPU_FLASH_HOLES];

bool qemu_flash_holes_have_moved(const Board *board)
{
    return memcmp(mapped, &board->devices->inputs[CPU_IN_FLASH_HOLE], sizeof mapped) != 0;
}

/* A region with no operations refuses exception entry; translated code goes to the host anyway.
 * Whole pages are covered, and the host answers for what is not in the hole. */
static void move_hole(MemoryRegion *region, const MemorySpec *flash, uint64_t hole)
{
    const uint64_t start = QEMU_ALIGN_DOWN(hole >> 32, flash->page_size);
    const uint64_t end = QEMU_ALIGN_UP((hole >> 32) + (uint32_t)hole, flash->page_size);
    const bool is_there = (uint32_t)hole && start < flash->size;

    if (!region->container) {
        memory_region_init_io(region, NULL, NULL, NULL, "hole", flash->page_size);
        memory_region_add_subregion_overlap(get_system_memory(), flash->base, region, 1);
    }
    memory_region_set_enabled(region, is_there);
    if (is_there) {
        memory_region_set_address(region, flash->base + start);
        memory_region_set_size(region, (end < flash->size ? end : flash->size) - start);
    }
}

void qemu_move_flash_holes(const Board *board)
{
    if (!qemu_flash_holes_have_moved(board)) {
        return;
    }
    qemu_mutex_lock_iothread();
    memory_region_transaction_begin();
    for (uint32_t i = 0; i < CPU_FLASH_HOLES; i++) {
        mapped[i] = device_input(board->devices, CPU_IN_FLASH_HOLE + i);
        move_hole(&regions[i], machine_memory(board->machine, MEMORY_FLASH), mapped[i]);
    }
    memory_region_transaction_commit();
    qemu_mutex_unlock_iothread();
}
