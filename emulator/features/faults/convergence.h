/* Trials that have come to the same state end alike, so only the first of them runs on. They are
 * compared at a few counts of instructions, which are the same for all. */
#ifndef FEATURES_FAULTS_CONVERGENCE_H
#define FEATURES_FAULTS_CONVERGENCE_H

#include "emulator/sim/session.h"

/* What a trial has come to. */
typedef struct {
    TrialResult result; /* with no `fault` */
    FaultClass class;
    uint32_t golden_lines;
} Conclusion;

typedef struct Convergence Convergence;

Convergence *convergence_new(const SessionSnapshot *start);
void convergence_free(Convergence *convergence);

/* When to look at a trial whose last fault struck at that count. */
uint64_t convergence_first_look(Convergence *convergence, uint64_t instructions);

/* For a trial that is still in the wait of its first fault, so that its steps stand as the golden
 * run's did. `hidden` is what else its future depends on. True if another has been there; else
 * this says when to look again, which may be UINT64_MAX. */
bool convergence_look(Convergence *convergence, Session *session, const uint64_t *hidden,
                      size_t count, uint64_t *next_look);

/* One of these ends each trial: the first if a look was true. What it gives lasts until the next
 * trial ends. */
Conclusion convergence_recall(Convergence *convergence);
void convergence_keep(Convergence *convergence, const Conclusion *conclusion);

#endif
