/* A row of bytes for each twin, where a row is several reads of the same memory. A piece of a later
 * read is kept only if, on some twin, it differs from the first read. */
#ifndef EXPERIMENTS_FOLDED_ROWS_H
#define EXPERIMENTS_FOLDED_ROWS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    size_t period;   /* the size of a read; a wrong one only saves less */
    GPtrArray *rows; /* each has the first read, and then the pieces */
    GArray *pieces;  /* of size_t: where each was in the whole row */
    size_t shortest; /* of the whole rows */
} FoldedRows;

void folded_rows_init(FoldedRows *folded, size_t period);
void folded_rows_clear(FoldedRows *folded);
void folded_rows_add(FoldedRows *folded, GBytes *whole);

/* Of each of `rows`. */
size_t folded_rows_size(const FoldedRows *folded);
/* Whether that byte of `rows` is one that every twin had. */
bool folded_rows_have(const FoldedRows *folded, size_t at);

#endif
