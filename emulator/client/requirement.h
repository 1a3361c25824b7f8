/* Judging `require` over the trials of one point. */
#ifndef CLIENT_REQUIREMENT_H
#define CLIENT_REQUIREMENT_H

#include "emulator/result/run.h"

/* The `step` of a failure in evaluating it. */
#define REQUIRE_STEP "require"

typedef enum {
    COVERS_ALL,
    COVERS_A_SAMPLE,  /* a shard, or a capped run */
    COVERS_ONE_TRIAL, /* picked by the user, so it says nothing of the odds */
} Coverage;

typedef struct Requirement Requirement;

/* False if the point's records or requirement are not valid. Sets NULL if it has no requirement. */
bool requirement_parse(const PointResult *point, Requirement **requirement);
void requirement_free(Requirement *requirement);

bool requirement_add(Requirement *requirement, const Records *records, GError **error);

/* With all trials in, what cannot be shown is unmet. `evidence` is the figures, in words. */
Verdict requirement_judge(const Requirement *requirement, Coverage coverage, char **evidence);

#endif
