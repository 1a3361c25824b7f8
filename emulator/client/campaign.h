/* Scenarios as numbered sets of independent trials, which workers run. */
#ifndef CLIENT_CAMPAIGN_H
#define CLIENT_CAMPAIGN_H

#include <signal.h>

#include "emulator/client/link.h"
#include "emulator/client/options.h"
#include "emulator/client/state_folder.h"
#include "emulator/features/target/attack.h"
#include "emulator/result/run.h"
#include "emulator/scenario/plan.h"

typedef struct {
    Scenario *scenario;
    ScenarioResult *result;
    uint64_t *fault_trials; /* for each point, once a worker has counted them; else 0 */
    AttackFit fit;
    char *unfit_reason;
} ScenarioRun;

/* Runs a trial under a debugger, on a worker that has the scenario. */
typedef struct TrialDriver {
    TrialResult *(*run)(struct TrialDriver *self, Link *link, const Message *trial, GError **error);
} TrialDriver;

typedef struct {
    RunResult *result;
    GPtrArray *runs;  /* of ScenarioRun */
    GPtrArray *unfit; /* likewise: attacks that do not suit their target */
    Selection selection;
    StateFolder *state;
    ImageCache *images;
    CustomParts *parts;
    /* The worker that has counted fault trials, or NULL. It then runs some, with its golden runs.
     */
    struct {
        Link *link;
        const ScenarioRun *loaded;
    } counter;
    const volatile sig_atomic_t *interrupted; /* may be NULL */
    RecordingListener *recorder;              /* likewise; only for a single trial */
    TrialDriver *driver;                      /* likewise */
    struct Checkpoint *checkpoint;            /* likewise; not owned */
} Campaign;

/* Reads and checks everything. `paths` are files and folders, and end with NULL. */
Campaign *campaign_prepare(const char *const *paths, const ColdcellOptions *options,
                           const Selection *selection, GError **error);
void campaign_free(Campaign *campaign);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaign, campaign_free)

/* `listeners` ends with NULL. False only if it could not go on; the verdict is in `result`. */
bool campaign_run(Campaign *campaign, uint32_t jobs, CampaignListener *const *listeners,
                  GError **error);

/* The request that gives a worker the scenario. */
Message campaign_scenario_request(const Campaign *campaign, const ScenarioRun *run);

#endif
