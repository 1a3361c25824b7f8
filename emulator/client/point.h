/* One point of a sweep: which of its trials are run, and what they add up to. */
#ifndef CLIENT_POINT_H
#define CLIENT_POINT_H

#include "emulator/client/campaign.h"
#include "emulator/client/requirement.h"

typedef struct {
    PointResult *result;
    Requirement *requirement; /* or NULL */
    uint64_t first_number;    /* of its first trial, selected or not */
    uint64_t first, stride;   /* of the selected ones, counted within the point from 0 */
    bool has_faults, has_reached_last_fault;
    Plan *plan; /* NULL in a merge */
    const BoardConfig *config;
} Point;

/* Takes the result. NULL if its records or its requirement are not valid. */
Point *point_new(PointResult *result, ScenarioResult *scenario, uint64_t index,
                 uint64_t first_number);
/* One that workers can run. */
Point *point_plan(Campaign *campaign, ScenarioRun *run, uint64_t index, uint64_t first_number,
                  GError **error);
void point_free(Point *point);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Point, point_free)

/* Both also count toward the scenario and the run, and then tell the listeners. */
void point_add(Point *point, TrialResult *trial, CampaignListener *const *listeners);
void point_end(Point *point, CampaignListener *const *listeners);

#endif
