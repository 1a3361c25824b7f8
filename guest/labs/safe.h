#ifndef GUEST_LABS_SAFE_H
#define GUEST_LABS_SAFE_H

#include "guest/board.h"

/* The builds of the safe differ in this alone. It gives NULL, or why there is to be no guess. */
const char *safe_choose_code(uint32_t *code);

#endif
