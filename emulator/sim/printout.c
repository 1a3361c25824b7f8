#include "emulator/sim/printout.h"

#include "sram_model/keyed_random.h"

enum { MOST_KEPT = 1 << 20 };

Printout *printout_new(Pattern *first, Pattern *second)
{
    Printout *printout = g_new(Printout, 1);

    *printout = (Printout){g_string_new(NULL), g_string_new(NULL), .patterns = {first, second}};
    return printout;
}

Printout *printout_copy(const Printout *printout)
{
    Printout *copy = g_memdup2(printout, sizeof *printout);

    copy->start = g_string_new_len(printout->start->str, (gssize)printout->start->len);
    copy->window = g_string_new_len(printout->window->str, (gssize)printout->window->len);
    return copy;
}

void printout_free(Printout *printout)
{
    g_string_free(printout->start, TRUE);
    g_string_free(printout->window, TRUE);
    g_free(printout);
}

/* A window's first byte is only there to tell whether a line starts after it. */
static MatchKind search_latest(const Printout *printout, uint32_t which, TextEnd end)
{
    const bool has_window = printout->window->len > 0;

    return printout->found[which] || !printout->patterns[which]
               ? printout->found[which]
               : pattern_search(printout->patterns[which],
                                has_window ? printout->window : printout->start, has_window, end)
                     .kind;
}

static void move_window(Printout *printout)
{
    for (uint32_t i = 0; i < PRINTOUT_PATTERNS; i++) {
        printout->found[i] = search_latest(printout, i, TEXT_CUT_SHORT);
    }
    if (!printout->window->len) {
        g_string_append_len(printout->window, printout->start->str, MOST_KEPT);
    }
    g_string_erase(printout->window, 0, MOST_KEPT - PATTERN_LONGEST_MATCH - 1);
}

void printout_put(Printout *printout, uint8_t byte)
{
    if (printout->start->len < MOST_KEPT) {
        g_string_append_c(printout->start, (char)byte);
        return;
    }
    if (printout->window->len % MOST_KEPT == 0) {
        move_window(printout);
    }
    g_string_append_c(printout->window, (char)byte);
    printout->rest_hash = random_subkey(printout->rest_hash + 1, byte);
}

void printout_rewind(Printout *printout, const Printout *other, size_t length)
{
    *printout =
        (Printout){g_string_truncate(printout->start, 0), g_string_truncate(printout->window, 0),
                   .patterns = {printout->patterns[0], printout->patterns[1]}};
    if (other) {
        g_string_append_len(printout->start, other->start->str, (gssize)length);
    }
}

bool printout_equals(const Printout *a, const Printout *b)
{
    return a->rest_hash == b->rest_hash && g_string_equal(a->start, b->start);
}

MatchKind printout_search(const Printout *printout, Pattern *pattern)
{
    return search_latest(printout, pattern == printout->patterns[1], TEXT_PAUSED);
}
