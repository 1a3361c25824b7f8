/* All that one run prints, in bounded memory: enough to compare it with another run's, and to say
 * whether some patterns have matched. */
#ifndef SIM_PRINTOUT_H
#define SIM_PRINTOUT_H

#include "emulator/sim/pattern.h"

enum { PRINTOUT_PATTERNS = 2 };

typedef struct {
    GString *start;     /* its first MiB */
    GString *window;    /* the latest text, once there is more than that */
    uint64_t rest_hash; /* of all past the start */
    Pattern *patterns[PRINTOUT_PATTERNS];
    MatchKind found[PRINTOUT_PATTERNS]; /* in what has left the window */
} Printout;

/* Either pattern may be NULL. */
Printout *printout_new(Pattern *first, Pattern *second);
Printout *printout_copy(const Printout *printout);
void printout_free(Printout *printout);

void printout_put(Printout *printout, uint8_t byte);
/* Makes it the first `length` bytes of another's start; with NULL, empty. */
void printout_rewind(Printout *printout, const Printout *other, size_t length);

bool printout_equals(const Printout *a, const Printout *b);
/* MATCH_NONE, MATCH_FOUND or MATCH_TOO_COSTLY, for one of its patterns. */
MatchKind printout_search(const Printout *printout, Pattern *pattern);

#endif
