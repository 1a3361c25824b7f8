/* Ranges of flash that the CPU may not read, and sections of SRAM that are off, as regions that lie
 * over them. */
#include "emulator/engine/qemu/arm/arm.h"

#include "exec/address-spaces.h"
#include "qemu/main-loop.h"

static uint64_t mapped[CPU_FLASH_HOLES];
static MemoryRegion regions[CPU_FLASH_HOLES];
static uint64_t sections_covered;
static MemoryRegion covers[SRAM_SECTIONS][2]; /* at its address, and at its alias */

static bool holes_have_moved(const Board *board)
{
    return sections_covered != device_input(board->devices, CPU_IN_SRAM_OFF) ||
           memcmp(mapped, &board->devices->inputs[CPU_IN_FLASH_HOLE], sizeof mapped) != 0;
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

static void cover(MemoryRegion *region, uint32_t address, uint32_t size, bool is_covered)
{
    if (!region->container) {
        memory_region_init_alias(region, NULL, "cover", qemu_bus_region(), address, size);
        memory_region_add_subregion_overlap(get_system_memory(), address, region, 1);
    }
    memory_region_set_enabled(region, is_covered);
}

static void cover_sections(const MemorySpec *sram, uint64_t off)
{
    for (uint64_t left = sections_covered ^ off; left; left &= left - 1) {
        const uint32_t section = (uint32_t)__builtin_ctzll(left);
        const uint32_t offset = section * sram->section_size;

        cover(&covers[section][0], sram->base + offset, sram->section_size, off >> section & 1);
        if (sram->has_alias) {
            cover(&covers[section][1], sram->alias + offset, sram->section_size,
                  off >> section & 1);
        }
    }
    sections_covered = off;
}

void qemu_move_holes(const Board *board)
{
    if (!holes_have_moved(board)) {
        return;
    }
    qemu_mutex_lock_iothread();
    memory_region_transaction_begin();
    for (uint32_t i = 0; i < CPU_FLASH_HOLES; i++) {
        mapped[i] = device_input(board->devices, CPU_IN_FLASH_HOLE + i);
        move_hole(&regions[i], machine_memory(board->machine, MEMORY_FLASH), mapped[i]);
    }
    cover_sections(machine_memory(board->machine, MEMORY_SRAM),
                   device_input(board->devices, CPU_IN_SRAM_OFF));
    memory_region_transaction_commit();
    qemu_mutex_unlock_iothread();
}
