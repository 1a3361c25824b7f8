/* Writing scenarios that mean the same from any folder. */
#ifndef WORKER_STEP_YAML_H
#define WORKER_STEP_YAML_H

#include "emulator/scenario/plan.h"

/* On one line, with the plan's parameters filled in. */
char *step_to_yaml(Plan *plan, const Node *step);
/* All before the steps of a scenario whose first trial starts as this board does. `scenario` may be
 * NULL. */
char *header_to_yaml(Plan *plan, const Scenario *scenario, const Overrides *overrides);

#endif
