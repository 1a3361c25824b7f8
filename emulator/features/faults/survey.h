/* The golden run of one rule, watched for every moment at which its fault can strike. */
#ifndef FEATURES_FAULTS_SURVEY_H
#define FEATURES_FAULTS_SURVEY_H

#include "emulator/features/faults/golden.h"
#include "emulator/features/faults/places.h"

/* What many sites in a row may have in common. */
typedef struct {
    uint32_t step, wait;  /* that they come in */
    const CallPath *path; /* NULL for a fault in the CPU, at an instruction */
    uint16_t device;      /* that is written */
    bool knows_write;
    FaultWrite write;
} SiteContext;

/* A moment and a target. Its variants are the rule's masks, or its cuts. */
typedef struct {
    uint64_t moment; /* by the rule's clock */
    uint64_t first;  /* the variants of all before it */
    const Place *place;
    const SiteContext *context;
    uint32_t hit;
    uint32_t weight; /* it, and those pruned as its equals */
    uint32_t variants;
    uint16_t target;
    bool is_overwritten; /* before it is read, so its one variant stands for all masks */
} Site;

typedef struct {
    const FaultRule *rule;
    Golden golden;
    Places *places;
    GArray *sites; /* in order of time */
    GPtrArray *contexts;
    uint64_t variants;
    uint64_t start; /* the count of instructions as the steps begin */
    VTime start_time;
} Survey;

/* The session is at the start of the steps. If the golden run fails, so has the session; the error
 * is for a limit, or a rule that never strikes. */
bool survey_run(Survey *survey, Session *session, const Plan *plan, GError **error);
void survey_clear(Survey *survey);

#endif
