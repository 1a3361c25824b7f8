/* Holding a command line to its flags, so that no word of it is misread or lost. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "emulator/cli/cli.h"

/* `known` is of Flag. Refuses unknown flags, missing and surplus values, and a second value that
 * would replace the first. */
bool flags_check(char **words, const GPtrArray *known, GError **error);

/* For a command that opens one board: each --set must name a parameter of its scenario or target.
 * What else is wrong with those is left for the opening to tell. */
bool flags_check_parameters(const ColdcellOptions *options, GError **error);

/* `name` is without its dashes. NULL if there is none. */
const Flag *flags_find(const GPtrArray *known, const char *name);
/* Its values are joined by commas, if it is given more than once. */
bool flag_is_list(const Flag *flag);

#endif
