/* How many trials a fault campaign has is known only from its golden runs. */
#ifndef CLIENT_FAULT_COUNT_H
#define CLIENT_FAULT_COUNT_H

#include "emulator/client/campaign.h"

/* Sets `plan->trials`. A worker is asked once for each point, and the scenario keeps the answer. */
bool count_fault_trials(const Campaign *campaign, Scenario *scenario, uint64_t point, Plan *plan,
                        GError **error);

#endif
