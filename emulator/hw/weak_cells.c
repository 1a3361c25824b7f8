#include "emulator/hw/weak_cells.h"

#include <glib.h>
#include <string.h>

typedef struct {
    uint32_t offset;
    uint8_t mask[WEAK_BLOCK];
} Block;

struct WeakCells {
    GPtrArray *blocks; /* in order; each is counted too, as sets share them */
};

static void cells_clear(void *cells)
{
    g_ptr_array_unref(((WeakCells *)cells)->blocks);
}

WeakCells *weak_cells_ref(WeakCells *cells)
{
    return cells ? g_rc_box_acquire(cells) : NULL;
}

void weak_cells_unref(WeakCells *cells)
{
    if (cells) {
        g_rc_box_release_full(cells, cells_clear);
    }
}

static uint32_t count_of(const WeakCells *cells)
{
    return cells ? cells->blocks->len : 0;
}

static Block *block_at(const WeakCells *cells, uint32_t index)
{
    return cells->blocks->pdata[index];
}

/* The index of the first block that ends after `offset`. */
static uint32_t search(const WeakCells *cells, uint32_t offset)
{
    uint32_t low = 0;

    for (uint32_t high = count_of(cells); low < high;) {
        const uint32_t middle = (low + high) / 2;

        if (block_at(cells, middle)->offset + WEAK_BLOCK > offset) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

bool weak_cells_near(const WeakCells *cells, uint32_t offset, uint32_t size)
{
    const uint32_t index = search(cells, offset);

    return index < count_of(cells) && block_at(cells, index)->offset < offset + size;
}

const uint8_t *weak_cells_block(const WeakCells *cells, uint32_t offset)
{
    return weak_cells_near(cells, offset, 1) ? block_at(cells, search(cells, offset))->mask : NULL;
}

void weak_cells_get(const WeakCells *cells, uint32_t offset, uint8_t *mask, uint32_t size)
{
    memset(mask, 0, size);
    for (uint32_t i = search(cells, offset);
         i < count_of(cells) && block_at(cells, i)->offset < offset + size; i++) {
        const Block *block = block_at(cells, i);
        const uint32_t from = MAX(block->offset, offset);

        memcpy(mask + (from - offset), block->mask + (from - block->offset),
               MIN(block->offset + WEAK_BLOCK, offset + size) - from);
    }
}

static void share(GPtrArray *blocks, const WeakCells *cells, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        g_ptr_array_add(blocks, g_rc_box_acquire(block_at(cells, i)));
    }
}

void weak_cells_set(WeakCells **cells, uint32_t offset, const uint8_t *mask, uint32_t size)
{
    static const uint8_t stable[WEAK_BLOCK];
    WeakCells *changed = g_rc_box_new(WeakCells);
    Block block = {.offset = offset - offset % WEAK_BLOCK};

    changed->blocks = g_ptr_array_new_with_free_func(g_rc_box_release);
    share(changed->blocks, *cells, 0, search(*cells, offset));
    for (; block.offset < offset + size; block.offset += WEAK_BLOCK) {
        const uint32_t from = MAX(block.offset, offset);

        weak_cells_get(*cells, block.offset, block.mask, WEAK_BLOCK);
        memcpy(block.mask + (from - block.offset), mask ? mask + (from - offset) : stable,
               MIN(block.offset + WEAK_BLOCK, offset + size) - from);
        if (memcmp(block.mask, stable, WEAK_BLOCK) != 0) {
            g_ptr_array_add(changed->blocks, g_rc_box_dup(sizeof block, &block));
        }
    }
    share(changed->blocks, *cells, search(*cells, block.offset), count_of(*cells));
    weak_cells_unref(*cells);
    *cells = changed;
    if (changed->blocks->len == 0) {
        g_clear_pointer(cells, weak_cells_unref);
    }
}
