/* The run without a fault, and what a run with one comes to beside it. */
#ifndef RUNNER_FAULTS_GOLDEN_H
#define RUNNER_FAULTS_GOLDEN_H

#include "emulator/runner/faults/rules.h"

typedef struct {
    GString *printed;
    Records *records;
    GPtrArray *log;
    uint64_t instructions; /* from the end of the setup */
    uint64_t boots;
    uint32_t cpu_faults;
} Golden;

/* How a run ended, as far as its session does not tell. */
typedef struct {
    const Landmark *reached; /* or NULL */
    bool is_out_of_patience;
} Ending;

/* A run starts with the first, and ends with the second, which leaves `session->printed` whole. */
void run_begin(Session *session, const FaultPlan *faults, Director *director);
void run_end(Session *session, const FaultPlan *faults);
/* The landmark that the CPU has stopped at, or NULL. */
const Landmark *run_landmark(const Session *session, const FaultPlan *faults, SystemStop stop);
/* Carries out one of the steps. */
bool run_step(Session *session, const GArray *steps, uint32_t index);

/* Keeps a run that has just ended. False, with the session failed, if it cannot serve. */
bool golden_keep(Golden *golden, Session *session, const FaultPlan *faults, Ending ending);
void golden_clear(Golden *golden);
/* How many lines at the start of the session's log are the golden run's too. */
uint32_t golden_log_shared(const Golden *golden, Session *session);

/* Classes a run that has just ended, and makes the session pass or fail by that. */
FaultClass golden_judge(const Golden *golden, Session *session, const FaultPlan *faults,
                        const FaultRule *rule, Ending ending);

#endif
