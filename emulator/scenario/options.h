/* The options that reach a worker. Front ends make their flags from these tables. */
#ifndef SCENARIO_OPTIONS_H
#define SCENARIO_OPTIONS_H

#include "emulator/util/field.h"

typedef enum { OPTIONS_BOARD, OPTIONS_HEALTH, OPTIONS_FEATURES } OptionGroup;

/* Ends with NULL. */
const Field *const *option_tables(OptionGroup group);
/* NULL if the group has none of that name. */
const Field *option_find(OptionGroup group, const char *name);

#endif
