/* A line on a terminal that keeps count. It must receive each event before the terminal report, so
 * that it is gone when that prints. */
#include <inttypes.h>

#include "emulator/report/report.h"

enum { REDRAW_US = 100000 };

typedef struct {
    Report report;
    int64_t started_us, drawn_us;
    bool is_shown;
} Progress;

static void hide(Report *report)
{
    Progress *progress = (Progress *)report;

    if (progress->is_shown) {
        (void)fputs("\r\033[K", report->out);
        progress->is_shown = false;
    }
}

static void scenario_starts(CampaignListener *self, G_GNUC_UNUSED const ScenarioResult *scenario)
{
    Progress *progress = (Progress *)self;

    progress->started_us = progress->drawn_us = g_get_monotonic_time();
}

static void trial_ends(CampaignListener *self, const PointResult *point, const TrialResult *trial)
{
    Progress *progress = (Progress *)self;
    const ScenarioResult *scenario = point->scenario;
    const uint64_t done = counts_total(&scenario->counts);
    const uint64_t not_passed = done - scenario->counts.trials[TRIAL_PASSED];
    const int64_t now = g_get_monotonic_time();

    if (trial->status != TRIAL_PASSED && not_passed <= REPORT_FAILURES_SHOWN) {
        hide(&progress->report);
    } else if (now - progress->drawn_us >= REDRAW_US) {
        const double rate = (double)done * 1e6 / (double)(now - progress->started_us);

        (void)fprintf(progress->report.out,
                      "\r  %" PRIu64 "/%" PRIu64 " trials, %" PRIu64
                      " not passed, %.0f a second, %.0fs left\033[K",
                      done, scenario->selected, not_passed, rate,
                      (double)(scenario->selected - done) / rate);
        progress->drawn_us = now;
        progress->is_shown = true;
    }
}

static void point_ends(CampaignListener *self, G_GNUC_UNUSED const PointResult *point)
{
    hide((Report *)self);
}

Report *report_progress(FILE *out)
{
    Progress *progress = g_new0(Progress, 1);

    progress->report = (Report){
        {.scenario_starts = scenario_starts, .trial_ends = trial_ends, .point_ends = point_ends},
        out,
        hide};
    return &progress->report;
}
