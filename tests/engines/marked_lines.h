#ifndef TESTS_ENGINES_MARKED_LINES_H
#define TESTS_ENGINES_MARKED_LINES_H

#include "tests/support/program.h"

#define ENGINES_FOLDER BUILD_FOLDER "/tests/engines"

char **guest_lines(const char *guest);
/* As in "planted.c:12": the line of that guest whose comment ends with `mark`. */
const char *marked_line(const char *guest, const char *mark);

#endif
