/* A scenario file, before any point of its sweep is chosen. */
#ifndef SCENARIO_SCENARIO_H
#define SCENARIO_SCENARIO_H

#include "emulator/features/target/attack.h"
#include "emulator/features/target/target.h"
#include "emulator/scenario/overrides.h"
#include "emulator/util/document.h"
#include "emulator/util/text.h"

// clang-format off
typedef enum {
    KEY_COLDCELL, KEY_STEPS, KEY_NAME, KEY_FIRMWARE, KEY_PARAMETERS, KEY_SWEEP, KEY_SETUP, KEY_TRIALS,
    KEY_REQUIRE, KEY_OPTIONS, KEY_TARGET, KEY_ATTACK, KEY_FAULTS, KEY_CHECK, KEY_BASE, KEY_EXERCISE,
    KEY_FIRST_BOARD_OPTION, /* config_common_names follow */
    KEY_MACHINE = KEY_FIRST_BOARD_OPTION,
    KEY_LIMIT = 32,
} ScenarioKey;
// clang-format on

typedef struct {
    const Node *key;
    bool is_parameter; /* else a board option */
    GPtrArray *values; /* one only, if the command line has fixed it */
} Axis;

typedef struct Scenario {
    char *text;
    Document *document;
    const Node *keys[KEY_LIMIT];
    Overrides *overrides;
    struct Scenario *base;   /* gives the board and the setup; or NULL */
    Target *target;          /* or NULL */
    Attack attack;           /* if it has KEY_ATTACK */
    const char *picked_seed; /* if it asked for a random one */
    GArray *axes;            /* the last varies fastest */
    uint64_t points;
    uint64_t *fault_trials; /* for each point, once a client has counted them; or NULL */
} Scenario;

Scenario *scenario_read(const char *path, const Overrides *overrides, GError **error);
Scenario *scenario_parse(const char *path, const char *text, const Overrides *overrides,
                         GError **error);
/* One whose board and setup are wanted: it need have no steps. */
Scenario *scenario_open(const char *path, const Overrides *overrides, GError **error);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* Whether that file is meant as a target or an exercise, however many mistakes it has. */
bool file_only_describes(const char *path);

/* Its `name`, or its file's. Safe to show. */
char *scenario_title(const Scenario *scenario);
/* Whether --set can change that. */
bool scenario_has_setting(const Scenario *scenario, const char *name, Suggestion *suggestion);

const char *scenario_axis_value(const Scenario *scenario, uint32_t axis, uint64_t point);

#endif
