/* A target with everything checked against its board and firmware, as part of a plan. */
#ifndef FEATURES_TARGET_COMPILE_H
#define FEATURES_TARGET_COMPILE_H

#include "emulator/features/target/asset.h"
#include "emulator/features/target/signal.h"
#include "emulator/features/target/target.h"
#include "emulator/puf/sketch.h"

/* What a boot tells besides its assets. */
typedef enum {
    BOOT_ALARM = ASSETS,
    BOOT_REPEATED,
    BOOT_WRONG_KEY,
    BOOT_KEY_FAILED,
    BOOT_IS_READY,
    BOOT_PUBLIC,
    BOOT_CONSOLE,
    BOOT_READABLE,
    BOOT_OUTCOME,
    BOOT_FIELDS
} BootField;

typedef struct {
    uint32_t fields[BOOT_FIELDS]; /* variables */
    const Asset *until;           /* NULL: until it is ready */
    bool reads_all;               /* that software can, into BOOT_READABLE */
} Boot;

/* With each asset's value in a whole boot, or an empty one. */
typedef void BootListener(Session *session, GBytes *const values[ASSETS]);

typedef struct CompiledTarget {
    const Target *target;
    GArray *enrolment;
    GArray *use;        /* or NULL */
    GArray *cold_start; /* NULL unless it takes steps */
    bool wakes;
    VTime within;
    TargetSignal ready, alarm;
    Asset assets[WATCHED_ASSETS];
    bool has_code;
    SketchCode code;

    BootListener *on_boot; /* or NULL */
    Boot first;
    Boot scratch; /* for the boots within an experiment */
    /* The board before and after target_prepare, which twins are made from. */
    SessionSnapshot *factory, *prepared;
    uint32_t seeds_seen; /* a variable */
    uint32_t refreshes;  /* a variable: whether the firmware has cut its cells' power itself */
    /* Boards whose targets have the same are alike after target_prepare. */
    const char *fingerprint;
} CompiledTarget;

/* What the firmware shows of its key is the key that it uses. */
static inline AssetId target_shown_key(const CompiledTarget *target)
{
    return target->assets[ASSET_IDENTITY].node ? ASSET_IDENTITY : ASSET_KEY;
}

/* After the plan's firmware is read, and before any of its steps. */
CompiledTarget *target_compile(Plan *plan, const Target *target, const Overrides *overrides,
                               GError **error);

/* NULL if there is no target. */
const CompiledTarget *plan_target(const Plan *plan);
void target_set_boot_listener(Plan *plan, BootListener *listener);

/* Keeps the board as it is now, as the one or the other. */
void target_note_board(Session *session, const Plan *plan, bool is_prepared);

/* For a step's parser. NULL, with an error, if there is no target. */
const CompiledTarget *require_target(const Plan *plan, const Node *step, GError **error);
/* One that is named, and in memory. */
bool argument_asset(Plan *plan, const Node *node, const Asset **asset, GError **error);

#endif
