#include "emulator/experiments/folded_rows.h"

#include "tests/support/testing.h"

enum { ROWS = 12, PERIOD = 2500, LONGEST = 4 * PERIOD };

static void add_column(GHashTable *columns, const uint8_t *const *rows, size_t at)
{
    uint8_t column[ROWS];

    for (uint32_t row = 0; row < ROWS; row++) {
        column[row] = rows[row][at];
    }
    g_hash_table_add(columns, g_bytes_new(column, ROWS));
}

static GHashTable *new_set(void)
{
    return scratch(
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        (GDestroyNotify)g_hash_table_unref);
}

/* Returns the size of a folded row. */
static size_t compare_columns(GRand *random, size_t period, size_t shortest)
{
    static uint8_t bytes[ROWS][LONGEST];
    const uint8_t *rows[ROWS];
    GHashTable *whole = new_set();
    GHashTable *kept = new_set();
    FoldedRows folded;
    size_t size = 0;

    folded_rows_init(&folded, period);
    for (uint32_t row = 0; row < ROWS; row++) {
        g_autoptr(GBytes) taken = g_bytes_new_static(bytes[row], row == 7 ? shortest : LONGEST);

        for (size_t at = 0; at < LONGEST; at++) {
            bytes[row][at] = at < PERIOD ? (uint8_t)g_rand_int(random) : bytes[row][at - PERIOD];
        }
        bytes[row][g_rand_int_range(random, PERIOD, LONGEST)] ^= row % 4 == 1;
        rows[row] = bytes[row];
        folded_rows_add(&folded, taken);
    }
    for (size_t at = 0; at < shortest; at++) {
        add_column(whole, rows, at);
    }
    size = folded_rows_size(&folded);
    for (size_t at = 0; at < size; at++) {
        if (folded_rows_have(&folded, at)) {
            add_column(kept, (const uint8_t *const *)folded.rows->pdata, at);
        }
    }
    assert_int_equal(g_hash_table_size(kept), g_hash_table_size(whole));
    for (size_t at = 0; at < shortest; at++) {
        add_column(kept, rows, at);
    }
    assert_int_equal(g_hash_table_size(kept), g_hash_table_size(whole));
    folded_rows_clear(&folded);
    return size;
}

TEST(folding_loses_no_column_and_invents_none)
{
    GRand *random = test_random();

    assert_true(compare_columns(random, PERIOD, LONGEST) < LONGEST * 2 / 3);
    for (uint32_t round = 0; round < 12; round++) {
        compare_columns(random, PERIOD + round % 2, (size_t)g_rand_int_range(random, 0, LONGEST));
    }
}
