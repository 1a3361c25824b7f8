/* One point of a sweep: which of its trials are run, and what they add up to. */

#include "emulator/client/campaign.h"
#include "emulator/client/fault_count.h"

uint64_t counts_errors(const Counts *counts)
{
    return counts->trials[TRIAL_SCRIPT_ERROR] + counts->trials[TRIAL_CRASHED];
}

uint64_t counts_total(const Counts *counts)
{
    return counts->trials[TRIAL_PASSED] + counts->trials[TRIAL_FAILED] + counts_errors(counts);
}

ColdcellStatus counts_status(const Counts *counts)
{
    if (counts->trials[TRIAL_CRASHED]) {
        return COLDCELL_CANNOT_RUN;
    }
    if (counts->trials[TRIAL_SCRIPT_ERROR]) {
        return COLDCELL_BAD_INPUT;
    }
    return counts->trials[TRIAL_FAILED] || counts->unmet ? COLDCELL_CHECK_FAILED : COLDCELL_OK;
}

/* Numbers do not depend on the cap or the shard, so a number always names the same trial. */
static void select_trials(Point *point, const Selection *selection)
{
    const uint64_t trials = point->plan->trials;
    const uint64_t capped = selection->cap ? MIN(trials, selection->cap) : trials;

    point->stride = MAX(selection->shards, 1);
    if (selection->trial) {
        point->first = selection->trial - point->first_number;
        point->count = point->first < trials;
        return;
    }
    point->first =
        (MAX(selection->shard, 1) + point->stride - point->first_number % point->stride) %
        point->stride;
    point->count = point->first < capped ? (capped - point->first - 1) / point->stride + 1 : 0;
}

Point *point_new(const Campaign *campaign, ScenarioRun *run, uint64_t index, uint64_t first_number,
                 GError **error)
{
    Plan *plan = plan_for_point(run->scenario, index, campaign->images, error);

    if (plan && plan->faults && !count_fault_trials(campaign, run->scenario, index, plan, error)) {
        g_clear_pointer(&plan, plan_free);
    }
    return plan ? point_of_plan(campaign, run, index, first_number, plan) : NULL;
}

Point *point_of_plan(const Campaign *campaign, ScenarioRun *run, uint64_t index,
                     uint64_t first_number, Plan *plan)
{
    Point *point = g_new0(Point, 1);

    *point = (Point){.run = run, .index = index, .plan = plan, .first_number = first_number};
    point->summaries = g_new0(Summary, plan->records->len);
    point->requirement = plan->requirement ? requirement_new(plan->requirement) : NULL;
    select_trials(point, &campaign->selection);
    return point;
}

void point_free(Point *point)
{
    g_clear_pointer(&point->requirement, requirement_free);
    plan_free(point->plan);
    g_free(point->summaries);
    g_free(point->evidence);
    g_free(point);
}

static void add_to_requirement(Point *point, TrialResult *result)
{
    g_autoptr(GError) error = NULL;

    if (!requirement_add(point->requirement, result->records, &error) &&
        result->status == TRIAL_PASSED) {
        result->status = TRIAL_SCRIPT_ERROR;
        result->failure.line = point->run->scenario->keys[KEY_REQUIRE]->line;
        result->failure.step = g_strdup("require");
        result->failure.expected = g_strdup("a requirement that can be worked out");
        result->failure.seen = text_shown(error->message);
        result->failure.cpu = g_strdup("past the last step");
    }
}

void point_add(Campaign *campaign, Point *point, TrialResult *result)
{
    Counts *const all_counts[] = {&point->counts, &point->run->counts, &campaign->counts};
    GPtrArray *log = point->run->log;
    /* What a fault has led the firmware into says nothing of the scenario. */
    const guint lines =
        MIN(result->log->len, result->fault ? result->fault->golden_lines : G_MAXUINT);

    if (point->requirement) {
        add_to_requirement(point, result);
    }
    point->has_faults |= result->fault != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(all_counts); i++) {
        all_counts[i]->trials[result->status]++;
        all_counts[i]->failed_golden_runs += trial_is_failed_golden_run(result);
    }
    for (uint32_t index = 0; index < point->plan->records->len; index++) {
        for (uint32_t sample = 0; sample < records_count(result->records, index); sample++) {
            const Value *value = records_get(result->records, index, sample);

            if (!value->data) {
                summary_add(&point->summaries[index], value_as_real(value));
            }
        }
    }
    for (guint i = 0; i < lines && log->len < LOG_MAX_ENTRIES; i++) {
        if (!g_ptr_array_find_with_equal_func(log, result->log->pdata[i], g_str_equal, NULL)) {
            g_ptr_array_add(log, g_strdup(result->log->pdata[i]));
        }
    }
}

void point_judge(Campaign *campaign, Point *point)
{
    const Coverage partly = campaign->selection.trial ? COVERS_A_CHOSEN_ONE : COVERS_A_SAMPLE;
    Counts *const all_counts[] = {&point->counts, &point->run->counts, &campaign->counts};
    const uint64_t cap = campaign->selection.cap;
    const bool is_cut_short = point->has_faults && cap && cap < point->plan->trials;

    if (point->requirement) {
        point->verdict = requirement_judge(
            point->requirement, point->count == point->plan->trials ? COVERS_ALL : partly,
            &point->evidence);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(all_counts); i++) {
        all_counts[i]->unmet += point->verdict == VERDICT_UNMET;
        all_counts[i]->undecided += point->verdict == VERDICT_UNDECIDED || is_cut_short;
        all_counts[i]->cut_short += is_cut_short;
    }
}
