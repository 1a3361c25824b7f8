#include "emulator/sim/scanner.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Searches may cover each byte so many times, and one is due after this share of a match's length.
 */
enum { CREDIT_PER_BYTE = 64, DUE_SHARE = 16 };
enum { ENDS_BEFORE_BYTE = 1, ENDS_AFTER_BYTE = 2 };

/* Failing the match here keeps the automaton going. */
static int on_ending(pcre2_callout_block *block, void *context)
{
    Scanner *scanner = context;

    scanner->has_reached = true;
    scanner->endings |=
        block->current_position == block->subject_length ? ENDS_AFTER_BYTE : ENDS_BEFORE_BYTE;
    return 1;
}

static int feed(Scanner *scanner, Pattern *pattern, const GString *text, size_t from,
                uint32_t options)
{
    static _Thread_local pcre2_match_context *context;
    static _Thread_local pcre2_match_data *match;

    if (!context) {
        context = pcre2_match_context_create(NULL);
        match = pcre2_match_data_create(1, NULL);
    }
    scanner->endings = 0;
    pcre2_set_callout(context, on_ending, scanner);
    return pcre2_dfa_match(pattern_scanning_code(pattern), (PCRE2_SPTR)text->str, text->len, from,
                           options, match, context, scanner->states, SCANNER_WORDS);
}

Scanner *scanner_new(Pattern *pattern, const GString *text, size_t from)
{
    Scanner *scanner = g_new0(Scanner, 1);

    scanner->credit = CREDIT_PER_BYTE * (text->len - from);
    scanner->bytes_to_due = (text->len - from) / DUE_SHARE;
    scanner->is_exact =
        pattern_scanning_code(pattern) &&
        feed(scanner, pattern, text, from, PCRE2_PARTIAL_HARD) == PCRE2_ERROR_PARTIAL;
    return scanner;
}

/* A match is decided where it can first end, or where it can grow no further. */
bool scanner_put(Scanner *scanner, Pattern *pattern, const GString *text, size_t from)
{
    const size_t length = text->len - from;
    const uint8_t endings_before = scanner->endings;

    if (scanner->is_exact) {
        scanner->is_exact = feed(scanner, pattern, text, text->len - 1,
                                 PCRE2_PARTIAL_HARD | PCRE2_DFA_RESTART) == PCRE2_ERROR_PARTIAL;
    }
    scanner->credit += CREDIT_PER_BYTE;
    scanner->wants_search |= !scanner->is_exact || scanner->endings != endings_before;
    if (scanner->wants_search && scanner->credit >= length) {
        scanner->credit -= length;
    } else if (scanner->bytes_to_due-- > 0) {
        return false;
    }
    scanner->wants_search = false;
    scanner->bytes_to_due = length / DUE_SHARE;
    return true;
}

bool scanner_may_match(const Scanner *scanner, Pattern *pattern, const GString *text)
{
    Scanner at_end = *scanner;

    return !scanner->is_exact || scanner->has_reached ||
           feed(&at_end, pattern, text, text->len, PCRE2_DFA_RESTART) != PCRE2_ERROR_NOMATCH ||
           at_end.has_reached;
}
