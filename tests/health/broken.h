/* Builds of tests/guests/broken.c. */
#ifndef TESTS_HEALTH_BROKEN_H
#define TESTS_HEALTH_BROKEN_H

#include "tests/support/program.h"

/* Writes app.elf, which goes wrong as those two letters say. */
void write_broken(const char *machine, const char *way);
/* Writes s.yaml for it, and runs that. */
Ran test_broken(const char *rest, const char *flags);
/* The message may be on stdout or on stderr. */
void check_ends(Ran ran, int status, const char *message);

#endif
