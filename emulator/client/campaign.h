/* Scenarios as numbered sets of independent trials. Observers hear of them in order, whatever the
 * number of workers, and nothing is kept of a trial once they have. */
#ifndef CLIENT_CAMPAIGN_H
#define CLIENT_CAMPAIGN_H

#include <signal.h>

#include "emulator/client/link.h"
#include "emulator/client/options.h"
#include "emulator/client/requirement.h"
#include "emulator/client/state_folder.h"
#include "emulator/scenario/plan.h"

/* Each is 0 if not given. Numbers count from 1. */
typedef struct {
    uint64_t shard, shards;
    uint64_t trial;
    uint64_t cap;
    bool skips_unfit_attacks; /* even those named one by one, and not just by their folder */
} Selection;

typedef struct {
    uint64_t trials[TRIAL_CRASHED + 1];
    uint64_t unmet, undecided; /* points */
    uint64_t cut_short;        /* points of a fault campaign, which are undecided too */
    uint64_t failed_golden_runs;
} Counts;

uint64_t counts_total(const Counts *counts);
uint64_t counts_errors(const Counts *counts);
ColdcellStatus counts_status(const Counts *counts);

typedef struct {
    Scenario *scenario;
    char *title;
    uint64_t selected; /* trials */
    GPtrArray *record_names;
    Counts counts;
    GPtrArray *log; /* each line once */
    AttackFit fit;
    char *unfit_reason;
} ScenarioRun;

typedef struct {
    ScenarioRun *run;
    uint64_t index;
    Plan *plan;
    uint64_t first_number;         /* of its first trial, selected or not */
    uint64_t first, count, stride; /* the selected ones, counted within the point from 0 */
    Counts counts;
    Summary *summaries; /* for each record that is a number or a truth */
    Requirement *requirement;
    bool has_faults;
    Verdict verdict;
    char *evidence;
} Point;

/* Any of the functions may be NULL. */
typedef struct Observer {
    void (*scenario_starts)(struct Observer *self, const ScenarioRun *run);
    void (*point_starts)(struct Observer *self, const Point *point);
    void (*trial_ends)(struct Observer *self, const Point *point, uint64_t number,
                       const TrialResult *result);
    void (*point_ends)(struct Observer *self, const Point *point);
    void (*scenario_ends)(struct Observer *self, const ScenarioRun *run);
} Observer;

/* `observers` ends with NULL. */
#define OBSERVERS_NOTIFY(observers, event, ...)                                                    \
    for (Observer *const *observer = (observers); *observer; observer++) {                         \
        if ((*observer)->event) {                                                                  \
            (*observer)->event(*observer, __VA_ARGS__);                                            \
        }                                                                                          \
    }

typedef struct {
    GPtrArray *runs;
    GPtrArray *unfit; /* runs too: attacks that do not suit their target */
    Selection selection;
    StateFolder *state;
    ImageCache *images;
    Counts counts;
    const volatile sig_atomic_t *interrupted; /* may be NULL */
    Recorder *recorder;                       /* likewise; only for a single trial */
    struct Checkpoint *checkpoint;            /* likewise; not owned */
} Campaign;

/* Both are empty. The run takes the scenario, and is freed with the campaign that it is put in. */
Campaign *campaign_new(const Selection *selection);
ScenarioRun *scenario_run_new(Scenario *scenario);

/* Reads and checks everything. `paths` are files and folders, and end with NULL. */
Campaign *campaign_prepare(const char *const *paths, const ColdcellOptions *options,
                           const Selection *selection, GError **error);
void campaign_free(Campaign *campaign);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaign, campaign_free)

/* `observers` ends with NULL. False only if it could not go on; the verdict is in `counts`. */
bool campaign_run(Campaign *campaign, uint32_t jobs, Observer *const *observers, GError **error);

/* `first_number` is that of the point's first trial. */
Point *point_new(const Campaign *campaign, ScenarioRun *run, uint64_t index, uint64_t first_number,
                 GError **error);
/* Takes the plan. */
Point *point_of_plan(const Campaign *campaign, ScenarioRun *run, uint64_t index,
                     uint64_t first_number, Plan *plan);
void point_free(Point *point);
/* Both also count toward the point's scenario and the campaign. */
void point_add(Campaign *campaign, Point *point, TrialResult *result);
void point_judge(Campaign *campaign, Point *point);

#endif
