/* Calls of coldcell.h. */
#ifndef TESTS_SUPPORT_LIBRARY_H
#define TESTS_SUPPORT_LIBRARY_H

#include <coldcell.h>

#include "tests/support/program.h"

#define assert_ok(call) assert_string_equal((call) == COLDCELL_OK ? "" : coldcell_error(), "")

#endif
