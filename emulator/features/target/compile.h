/* A target with everything checked against its board and firmware, as part of a plan. */
#ifndef FEATURES_TARGET_COMPILE_H
#define FEATURES_TARGET_COMPILE_H

#include "emulator/features/target/asset.h"
#include "emulator/features/target/target.h"
#include "emulator/puf/sketch.h"

/* What a boot tells besides its assets. */
typedef enum {
    BOOT_ALARM = ASSETS,
    BOOT_REPEATED,
    BOOT_WRONG_KEY,
    BOOT_KEY_FAILED,
    BOOT_FIELDS
} BootField;

typedef struct {
    uint32_t fields[BOOT_FIELDS]; /* variables */
    const Asset *until;           /* NULL: until it is ready */
} Boot;

/* With each asset's value in a whole boot, or an empty one. */
typedef void BootListener(Session *session, GBytes *const values[ASSETS]);

typedef struct CompiledTarget {
    const Target *target;
    GArray *enrolment;
    GArray *cold_start; /* NULL unless it takes steps */
    bool wakes;
    VTime within;
    Pattern *ready, *alarm; /* the alarm may be NULL */
    Asset assets[ASSETS];
    bool has_code;
    SketchCode code;

    BootListener *on_boot; /* or NULL */
    Boot first;
    uint32_t seeds_seen; /* a variable */
    /* Boards whose targets have the same are alike after target_prepare. */
    const char *fingerprint;
} CompiledTarget;

/* After the plan's firmware is read, and before any of its steps. */
CompiledTarget *target_compile(Plan *plan, const Target *target, const Overrides *overrides,
                               GError **error);

/* Each is NULL if there is no target. */
const Target *scenario_target(const Scenario *scenario);
const CompiledTarget *plan_target(const Plan *plan);
void target_set_boot_listener(Plan *plan, BootListener *listener);

/* For a step's parser. NULL, with an error, if there is no target. */
const CompiledTarget *require_target(const Plan *plan, const Node *step, GError **error);
/* One that is named, and in memory. */
bool argument_asset(Plan *plan, const Node *node, const Asset **asset, GError **error);

#endif
