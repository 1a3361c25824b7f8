#include "emulator/engine/qemu/regions/windows.h"

enum { LARGEST = 1 << 20, MARGIN = ARM_PAGE_SIZE };

static Window windows[WINDOWS][ARM_MODES];
/* Static, so that an instruction of the host can have its address. Little of it is ever touched. */
static _Alignas(64) uint8_t rooms[WINDOWS][ARM_MODES][MARGIN + LARGEST + MARGIN];
static GPtrArray *open_pages[WINDOWS]; /* their room */

void windows_start(Board *board)
{
    for (uint32_t kind = 0; kind < WINDOWS; kind++) {
        const MemorySpec *spec =
            machine_memory(board->machine, kind == WINDOW_FLASH_LOADS ? MEMORY_FLASH : MEMORY_SRAM);

        open_pages[kind] = g_ptr_array_new();
        for (uint32_t mode = 0; mode < ARM_MODES; mode++) {
            windows[kind][mode] =
                (Window){spec->base, MIN(spec->size, LARGEST),
                         memory_map(board_memory(board, spec), 0, 0), rooms[kind][mode] + MARGIN};
        }
    }
}

const Window *window_of(WindowKind kind, uint32_t mode)
{
    return &windows[kind][mode];
}

WindowKind window_for(uint32_t address, bool is_store)
{
    WindowKind kind = is_store ? WINDOW_SRAM_STORES : WINDOW_SRAM_LOADS;

    while (kind < WINDOWS && address - windows[kind]->base >= windows[kind]->size) {
        kind = is_store ? WINDOWS : kind + 1;
    }
    return kind;
}

/* For the page before one that is closed. */
static void taper(uint8_t *end)
{
    for (uint32_t i = 0; i < MOST_ROOM; i++) {
        (end - MOST_ROOM)[i] = (uint8_t)(MOST_ROOM - i);
    }
}

static void open_page(uint8_t *room)
{
    memset(room, MOST_ROOM, ARM_PAGE_SIZE);
    if (room[-1]) {
        memset(room - MOST_ROOM, MOST_ROOM, MOST_ROOM);
    }
    if (!room[ARM_PAGE_SIZE]) {
        taper(room + ARM_PAGE_SIZE);
    }
}

bool window_open(WindowKind kind, uint32_t mode, uint32_t address, uint32_t size)
{
    const Window *window = &windows[kind][mode];
    const uint32_t offset = address - window->base;

    if (offset >= window->size || size > window->size - offset) {
        return false;
    }
    for (uint32_t page = offset - offset % ARM_PAGE_SIZE; page < offset + size;
         page += ARM_PAGE_SIZE) {
        if (window->room[page]) {
            continue;
        }
        if (qemu_page_flags(window->base + page, MMU_DATA_LOAD, mode) ||
            (kind == WINDOW_SRAM_STORES &&
             qemu_page_flags(window->base + page, MMU_DATA_STORE, mode))) {
            return false;
        }
        open_page(window->room + page);
        g_ptr_array_add(open_pages[kind], window->room + page);
    }
    return true;
}

void windows_close_page(uint32_t address)
{
    for (uint32_t kind = 0; kind < WINDOWS; kind++) {
        const uint32_t offset = address - address % ARM_PAGE_SIZE - windows[kind]->base;

        for (uint32_t mode = 0; offset < windows[kind]->size && mode < ARM_MODES; mode++) {
            uint8_t *room = windows[kind][mode].room + offset;

            if (*room) {
                g_ptr_array_remove_fast(open_pages[kind], room);
                memset(room, 0, ARM_PAGE_SIZE);
            }
            if (room[-1]) {
                taper(room);
            }
        }
    }
}

void windows_close(WindowKind last)
{
    for (uint32_t kind = 0; kind <= last; kind++) {
        for (GPtrArray *pages = open_pages[kind]; pages && pages->len;) {
            memset(g_ptr_array_remove_index_fast(pages, pages->len - 1), 0, ARM_PAGE_SIZE);
        }
    }
}
