/* The pages of flash that regions are made from, and what makes a region stale. */
#include "emulator/engine/qemu/regions/region.h"

#include "emulator/engine/qemu/regions/profile.h"
#include "emulator/engine/qemu/regions/regions.h"

uint32_t region_epoch;

static const Board *board;
static const MemorySpec *flash;
static struct {
    uint32_t version;
    bool has_profile;
} * pages;

void pages_start(const Board *our_board)
{
    board = our_board;
    flash = machine_memory(board->machine, MEMORY_FLASH);
    pages = g_new0(typeof(*pages), flash->size / ARM_PAGE_SIZE + 1);
}

/* At least its size, for any other address. */
static uint32_t offset_in_flash(uint32_t address)
{
    return machine_unalias(board->machine, address) - flash->base;
}

bool pages_admit(uint32_t pc)
{
    const uint32_t offset = offset_in_flash(pc);

    if (offset < flash->size) {
        pages[offset / ARM_PAGE_SIZE].has_profile = true;
    }
    return offset < flash->size;
}

/* NULL unless it is of flash that may simply be run and read. */
static const uint32_t *page_version(uint32_t address, uint32_t mode)
{
    const uint32_t offset = offset_in_flash(address);

    return offset < flash->size && !qemu_page_flags(address, MMU_INST_FETCH, mode) &&
                   !qemu_page_flags(address, MMU_DATA_LOAD, mode)
               ? &pages[offset / ARM_PAGE_SIZE].version
               : NULL;
}

const uint8_t *region_use_page(Region *region, uint32_t address)
{
    const uint32_t page = address - address % ARM_PAGE_SIZE;
    uint32_t index = 0;

    while (index < region->page_count && region->pages[index].address != page) {
        index++;
    }
    if (index == region->page_count) {
        const uint32_t *version = page_version(page, region->mode);

        if (!version || index == MOST_REGION_PAGES) {
            return NULL;
        }
        region->pages[region->page_count++] = (CodePage){page, *version};
    }
    return board_bytes_at(board, address, 1);
}

void region_check_pages(Region *region)
{
    for (const CodePage *page = region->pages; page < region->pages + region->page_count; page++) {
        const uint32_t *version = page_version(page->address, region->mode);

        if (!version || *version != page->version) {
            tb_phys_invalidate(region->block, (tb_page_addr_t)-1);
            return;
        }
    }
    region->epoch = region_epoch;
}

void regions_forget_code(uint32_t address, uint32_t size)
{
    const uint32_t offset = address - flash->base;

    if (offset >= flash->size || !size) {
        return;
    }
    for (uint32_t page = offset / ARM_PAGE_SIZE; page <= (offset + size - 1) / ARM_PAGE_SIZE;
         page++) {
        const uint32_t start = MAX(offset, page * ARM_PAGE_SIZE);
        const uint32_t end = MIN(offset + size, (page + 1) * ARM_PAGE_SIZE);

        pages[page].version++;
        if (pages[page].has_profile) {
            memset(profile_of(flash->base + start), 0, (end - start) / 2 * sizeof(Profile));
        }
    }
    region_epoch++;
}

void regions_forget_page(uint32_t address)
{
    windows_close_page(address);
    region_epoch += offset_in_flash(address) < flash->size;
}

void regions_forget_pages(void)
{
    windows_close(WINDOWS - 1);
    region_epoch++;
}

void regions_forget_stores(void)
{
    windows_close(WINDOW_SRAM_STORES);
}
