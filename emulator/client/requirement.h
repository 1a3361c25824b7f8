/* Judging `require` over the trials of one point. */
#ifndef CLIENT_REQUIREMENT_H
#define CLIENT_REQUIREMENT_H

#include "emulator/client/statistics.h"
#include "emulator/result/result.h"
#include "emulator/scenario/expr/expr.h"

typedef enum {
    COVERS_ALL,
    COVERS_A_SAMPLE,     /* a shard, or a capped run */
    COVERS_A_CHOSEN_ONE, /* picked by the user, so it says nothing of the odds */
} Coverage;

typedef enum { VERDICT_MET, VERDICT_UNMET, VERDICT_UNDECIDED } Verdict;

typedef struct Requirement Requirement;

/* `expr` must outlive it. */
Requirement *requirement_new(const Expr *expr);
void requirement_free(Requirement *requirement);

bool requirement_add(Requirement *requirement, const Records *records, GError **error);

/* With all trials in, what cannot be shown is unmet. `evidence` is the figures, in words. */
Verdict requirement_judge(const Requirement *requirement, Coverage coverage, char **evidence);

#endif
