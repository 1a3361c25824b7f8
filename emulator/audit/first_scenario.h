/* Writing a scenario that a firmware is seen to pass, as a start for its owner's own. */
#ifndef AUDIT_FIRST_SCENARIO_H
#define AUDIT_FIRST_SCENARIO_H

#include "emulator/client/options.h"

/* It adds to `options` the console and the crystal that the board's log asks for, and to `notes` a
 * line for each such choice and each check that did not hold. `fails` tells whether the firmware
 * fails the scenario. Otherwise as draft_target. */
char *first_scenario(ColdcellOptions *options, const char *enroller, const char *folder,
                     GPtrArray *notes, bool *fails, GError **error);

#endif
