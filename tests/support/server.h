/* A `coldcell` in the background, and connections to the loopback ports that it opens. */
#ifndef TESTS_SUPPORT_SERVER_H
#define TESTS_SUPPORT_SERVER_H

#include "tests/support/program.h"

/* Its output goes to the files `out` and `err`. */
void start_command(const char *arguments);
/* The same for `run`. Returns the word after `marker` in `err`. */
const char *start_run(const char *arguments, const char *marker);
/* Waits for it to end, and gives its status. */
int run_status(void);

int connect_to(const char *port);
void send_text(int descriptor, const char *text);
/* All that comes, up to and including the first match of the pattern. */
const char *receive_until(int descriptor, const char *pattern);

#endif
