/* One run of the steps with faults in it. */
#ifndef FEATURES_FAULTS_INJECTION_H
#define FEATURES_FAULTS_INJECTION_H

#include "emulator/features/faults/convergence.h"
#include "emulator/features/faults/effects.h"
#include "emulator/features/faults/survey.h"

typedef struct {
    const Survey *survey;
    const Site *site; /* of the first */
    Fault faults[MOST_FAULTS_IN_A_RUN];
    uint32_t count;
    uint64_t repeat; /* which noise follows the first */
    uint64_t dice;
} FaultTrial;

typedef struct {
    SessionSnapshot *snapshot; /* or NULL */
    Watch expected;            /* which a snapshot leaves out */
    size_t printed;            /* so much of the golden run's text */
    uint64_t instructions;
} Bookmark;

/* Where a recent trial met its first fault; a later one can start there. A step keeps its own
 * state on the C stack, so it is begun anew, and leaps ahead once it waits as it did then. */
typedef struct {
    const Survey *survey; /* NULL if there is none */
    const Site *site;
    Bookmark step_start, within_step;
} Checkpoint;

void checkpoint_clear(Checkpoint *checkpoint);

/* Puts the session at the start of the steps. */
void injection_rewind(Session *session, const SessionSnapshot *start, const FaultRule *rule);

/* What the trials of one point share. */
typedef struct {
    Session *session;
    const Plan *plan;
    const SessionSnapshot *start;
    Checkpoint checkpoint;
    Convergence *convergence; /* NULL if each trial must run to its end */
} Injector;

typedef struct {
    Conclusion conclusion; /* which lasts until the next run */
    uint32_t struck;       /* of its faults */
    uint64_t went_on_for;  /* instructions, between the last of those and the end of the steps */
} Injected;

Injected injection_run(Injector *injector, const FaultTrial *trial);

#endif
