/* The cells of a flash that an interrupted write or erase has left too near the threshold to read
 * the same twice. A set never changes once made, so snapshots share it; NULL is the empty one. */
#ifndef HW_WEAK_CELLS_H
#define HW_WEAK_CELLS_H

#include <stdbool.h>
#include <stdint.h>

enum { WEAK_BLOCK = 1024 };

typedef struct WeakCells WeakCells;

WeakCells *weak_cells_ref(WeakCells *cells);
void weak_cells_unref(WeakCells *cells);

/* A bit for each cell of the WEAK_BLOCK bytes that `offset` lies in; NULL if none is weak. */
const uint8_t *weak_cells_block(const WeakCells *cells, uint32_t offset);
/* Whether a block that the range touches has any. */
bool weak_cells_near(const WeakCells *cells, uint32_t offset, uint32_t size);
void weak_cells_get(const WeakCells *cells, uint32_t offset, uint8_t *mask, uint32_t size);

/* Replaces `*cells` by a set with that mask over the range, or with none there if it is NULL. */
void weak_cells_set(WeakCells **cells, uint32_t offset, const uint8_t *mask, uint32_t size);

#endif
