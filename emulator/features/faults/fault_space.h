/* All the fault trials of one point, numbered from 0 in order of rule and time. */
#ifndef FEATURES_FAULTS_FAULT_SPACE_H
#define FEATURES_FAULTS_FAULT_SPACE_H

#include "emulator/features/faults/injection.h"

typedef struct FaultSpace FaultSpace;

/* Makes the golden runs, from `start`. If one fails, the session stays as that left it, and the
 * space is empty. */
FaultSpace *fault_space_new(Session *session, const Plan *plan, const SessionSnapshot *start,
                            GError **error);
void fault_space_free(FaultSpace *space);

uint64_t fault_space_trials(const FaultSpace *space);

/* What the result points to lasts until the next trial. */
TrialResult fault_space_run(FaultSpace *space, uint64_t index);

#endif
