/* Follows a long, undecided match a byte at a time, and says when it is worth searching again. A
 * search starts over, so one for each byte would take the square of the match's length. */
#ifndef SIM_SCANNER_H
#define SIM_SCANNER_H

#include "emulator/sim/pattern.h"

enum { SCANNER_WORDS = 1024 };

typedef struct {
    bool is_exact;    /* it knows each place where a match could end */
    bool has_reached; /* such a place */
    bool wants_search;
    uint8_t endings;     /* a bit for such a place before the latest byte, and one for after it */
    size_t credit;       /* bytes that searches may still cover */
    size_t bytes_to_due; /* until a search in any case */
    int states[SCANNER_WORDS];
} Scanner;

/* Each takes the text from `from` on, where a search has just left a match undecided. */
Scanner *scanner_new(Pattern *pattern, const GString *text, size_t from);
/* After one more byte: whether to search now. */
bool scanner_put(Scanner *scanner, Pattern *pattern, const GString *text, size_t from);
/* False if a search that takes the text to end here is sure to find nothing. */
bool scanner_may_match(const Scanner *scanner, Pattern *pattern, const GString *text);

#endif
