/* Writing scenarios that mean the same from any folder. */
#ifndef SCENARIO_SPELLING_H
#define SCENARIO_SPELLING_H

#include "emulator/scenario/plan.h"

/* On one line, with the plan's parameters filled in. */
char *spell_step(Plan *plan, const Node *step);
/* All before the steps of a scenario whose first trial starts as this board does. `scenario` may be
 * NULL. */
char *spell_header(Plan *plan, const Scenario *scenario, const Overrides *overrides);

#endif
