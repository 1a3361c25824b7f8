/* A scenario's `attack` key: which threat it tries, what it needs, and what a report says of it. */
#ifndef FEATURES_TARGET_ATTACK_H
#define FEATURES_TARGET_ATTACK_H

#include "emulator/scenario/plan.h"

/* The parts of the SRAM model that a result can rest on. */
typedef enum { PHYSICS_CELLS, PHYSICS_RETENTION, PHYSICS_RAMP, PHYSICS_AGING } Physics;

typedef struct {
    uint32_t threat;
    const char *mitigation;
    const char *assumes; /* or NULL */
    uint32_t rests_on;   /* a bit for each Physics */
    /* Each may be NULL. */
    const Node *machines, *needs;
    const Node *map; /* two axes of the sweep: its rows, and its columns */
} Attack;

extern const Field attack_keys[];

/* NULL if it is no attack. */
const Attack *scenario_attack(const Scenario *scenario);
bool attack_parse(const Node *node, Attack *attack, GError **error);

typedef enum {
    ATTACK_CAN_RUN,
    ATTACK_LACKS,         /* the target could say more, or the board have more */
    ATTACK_HAS_NO_OBJECT, /* the target says that there is no such thing to attack */
    ATTACK_IS_FOREIGN,    /* it is for other machines */
} AttackFit;

/* Sets `reason` unless it can run. */
AttackFit attack_fit(const Attack *attack, const Plan *plan, char **reason);

#endif
