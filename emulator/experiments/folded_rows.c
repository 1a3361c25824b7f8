#include "emulator/experiments/folded_rows.h"

#include <string.h>

enum { PIECE = 1024 };

void folded_rows_init(FoldedRows *folded, size_t period)
{
    *folded = (FoldedRows){MAX(period, 1), g_ptr_array_new_with_free_func(g_free),
                           g_array_new(FALSE, FALSE, sizeof(size_t)), SIZE_MAX};
}

void folded_rows_clear(FoldedRows *folded)
{
    g_clear_pointer(&folded->rows, g_ptr_array_unref);
    g_clear_pointer(&folded->pieces, g_array_unref);
}

size_t folded_rows_size(const FoldedRows *folded)
{
    return folded->period + (size_t)folded->pieces->len * PIECE;
}

/* A piece ends with its read, and with the shortest row. */
static size_t length_at(const FoldedRows *folded, size_t place)
{
    return MIN(MIN(PIECE, folded->period - place % folded->period),
               folded->shortest - MIN(folded->shortest, place));
}

static bool is_kept(const FoldedRows *folded, size_t place)
{
    for (guint i = 0; i < folded->pieces->len; i++) {
        if (g_array_index(folded->pieces, size_t, i) == place) {
            return true;
        }
    }
    return false;
}

static void copy_piece(const FoldedRows *folded, guint piece, uint8_t *row, const uint8_t *from)
{
    uint8_t *to = row + folded->period + (size_t)piece * PIECE;

    memcpy(memset(to, 0, PIECE), from,
           length_at(folded, g_array_index(folded->pieces, size_t, piece)));
}

void folded_rows_add(FoldedRows *folded, GBytes *whole)
{
    const guint known = folded->pieces->len;
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(whole, &size);
    uint8_t *row = NULL;

    folded->shortest = MIN(folded->shortest, size);
    for (size_t place = folded->period; place < folded->shortest;
         place += length_at(folded, place)) {
        if (memcmp(bytes + place, bytes + place % folded->period, length_at(folded, place)) != 0 &&
            !is_kept(folded, place)) {
            g_array_append_val(folded->pieces, place);
        }
    }
    for (guint i = 0; known < folded->pieces->len && i < folded->rows->len; i++) {
        row = folded->rows->pdata[i] = g_realloc(folded->rows->pdata[i], folded_rows_size(folded));
        for (guint piece = known; piece < folded->pieces->len; piece++) {
            copy_piece(folded, piece, row,
                       row + g_array_index(folded->pieces, size_t, piece) % folded->period);
        }
    }
    row = g_malloc0(folded_rows_size(folded));
    g_ptr_array_add(folded->rows, row);
    if (size == 0) {
        return;
    }
    memcpy(row, bytes, MIN(size, folded->period));
    for (guint piece = 0; piece < folded->pieces->len; piece++) {
        copy_piece(folded, piece, row,
                   bytes + MIN(g_array_index(folded->pieces, size_t, piece), size));
    }
}

bool folded_rows_have(const FoldedRows *folded, size_t at)
{
    const size_t past = at - folded->period;

    return at < folded->period
               ? at < folded->shortest
               : past % PIECE <
                     length_at(folded, g_array_index(folded->pieces, size_t, past / PIECE));
}
