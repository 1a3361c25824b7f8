/* The user's terminal, as a guest's console. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stddef.h>

enum { TERMINAL_LONGEST_CODE = 32 };

typedef struct {
    char pending[TERMINAL_LONGEST_CODE]; /* the start of an escape code or a character */
    size_t pending_length;
} TerminalFilter;

/* Writes a byte of the guest's to stdout, escaped if it could do harm. */
void terminal_show(TerminalFilter *filter, char byte);

/* If stdin is a terminal that we are in the foreground of, keys come at once and are not echoed.
 * Ctrl-C and Ctrl-Z keep their meaning. Any exit or signal that can be caught undoes it. */
void terminal_make_raw(void);
/* Safe in a signal handler. */
void terminal_restore(void);

#endif
