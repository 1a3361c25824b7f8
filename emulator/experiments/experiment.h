/* An experiment runs the firmware many times within one step: under other noise, with cells
 * flipped, or as another chip. It then puts the board back as it found it. */
#ifndef EXPERIMENTS_EXPERIMENT_H
#define EXPERIMENTS_EXPERIMENT_H

#include "emulator/features/target/boot.h"
#include "emulator/scenario/arguments.h"

/* Each such step's arguments start with its Results. */
#define INTO_KEY                                                                                   \
    FIELD("into", field_node, Results, into, "The name for its results",                           \
          FIELD_REQUIRED | FIELD_SHORTHAND)
extern const Field into_keys[];

/* As results_declare, for a step that needs a target. */
bool experiment_declare(Plan *plan, const Node *step, const ResultField *fields, Results *results,
                        GError **error);
/* As results_set, unless there is an obstacle to the experiment, which ends the trial. */
bool results_set_unless(const char *obstacle, Session *session, const Results *results,
                        Value *values);

/* Defines a step's `parse`, which declares these results. */
#define PARSER_OF_RESULTS(name, ...)                                                               \
    static bool name(Plan *plan, const Node *value, void *arguments, GError **error)               \
    {                                                                                              \
        static const ResultField fields[] = {__VA_ARGS__, {0}};                                    \
                                                                                                   \
        return experiment_declare(plan, value, fields, arguments, error);                          \
    }

typedef struct {
    CellSource source;
    CellSource *outer; /* of an experiment that this one is within */
    Session *session;
    const Plan *plan;
    const CompiledTarget *target;
    SessionSnapshot *start;
    uint64_t key; /* of its random numbers */

    uint32_t ram_size;
    uint8_t *flips;   /* for all of RAM: these cells power up the other way */
    bool holds_cells; /* the cells' noise is that of run 0, while devices have the run's own */
    GHashTable *held; /* those power-ups */
    SessionSnapshot *before_enrolment; /* NULL until it enrols */
    GArray *enrolment;                 /* the steps that are left there */
} Experiment;

void experiment_begin(Experiment *experiment, Session *session, const Plan *plan);
/* Harmless if it has ended. */
void experiment_end(Experiment *experiment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Experiment, experiment_end)

/* Goes to a snapshot, with the noise of that run from here on. */
void experiment_restore(Experiment *experiment, const SessionSnapshot *snapshot, uint64_t run);
uint64_t experiment_random(const Experiment *experiment, uint64_t stream, uint64_t index);

/* Starts a cold boot, and stops once the cells hold what the firmware will read. */
bool experiment_fresh_cells(Experiment *experiment);
/* Both say whether the firmware has gone on to use its secrets, and never fail the trial. */
bool experiment_boot(Experiment *experiment);
bool experiment_cold_boot(Experiment *experiment);
/* A field of the latest of those boots. */
const Value *experiment_value(const Experiment *experiment, uint32_t field);

/* From here on, the guest is under attack, and may refuse or crash. */
void experiment_mark_attacked(const Experiment *experiment);

/* What stands for the firmware's randomness, and for its key; ASSETS if the target has none. */
AssetId target_randomness(const CompiledTarget *target);
AssetId target_key(const CompiledTarget *target);

/* Where an asset in RAM starts, counting through the banks. */
uint32_t experiment_offset(const Experiment *experiment, const Asset *asset);
/* Writes RAM as the experimenter, round any cache. */
void experiment_write(const Experiment *experiment, const Asset *asset, const void *bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SessionSnapshot, session_snapshot_free)

#endif
