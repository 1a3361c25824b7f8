#include "emulator/client/point.h"

#include "emulator/features/faults/rules.h"
#include "emulator/hw/log.h"

/* Numbers do not depend on the cap or the shard, so a number always names the same trial. */
static uint64_t select_trials(Point *point, const Selection *selection)
{
    const uint64_t trials = point->result->planned;
    const uint64_t capped = selection->cap ? MIN(trials, selection->cap) : trials;

    point->stride = MAX(selection->shards, 1);
    if (selection->trial) {
        point->first = selection->trial - point->first_number;
        return point->first < trials;
    }
    point->first =
        (MAX(selection->shard, 1) + point->stride - point->first_number % point->stride) %
        point->stride;
    return point->first < capped ? (capped - point->first - 1) / point->stride + 1 : 0;
}

Point *point_new(PointResult *result, ScenarioResult *scenario, uint64_t index,
                 uint64_t first_number)
{
    g_autoptr(Point) point = g_new0(Point, 1);

    *point = (Point){.result = result, .first_number = first_number};
    result->scenario = scenario;
    result->index = index;
    result->selected = select_trials(point, &scenario->run->selection);
    return requirement_parse(result, &point->requirement) ? g_steal_pointer(&point) : NULL;
}

/* Only the golden runs tell how many trials a fault campaign has. 0 after an error. */
static uint64_t count_fault_trials(Campaign *campaign, ScenarioRun *run, uint64_t index,
                                   const Plan *plan, GError **error)
{
    const Message scenario = campaign_scenario_request(campaign, run);
    Link **link = &campaign->counter.link;
    Message count = {0};

    if (*link && !link_can_run(*link, &plan->config)) {
        g_clear_pointer(link, link_free);
    }
    *link = *link ? *link : link_start(&plan->config, campaign->parts, error);
    campaign->counter.loaded = run;
    if (*link && link_ask(*link, REQUEST_SCENARIO, &scenario, NULL, error)) {
        link_ask(*link, REQUEST_COUNT_FAULTS, &(Message){.number = index}, &count, error);
    }
    return count.number;
}

/* An attack that does harm fails, unless its file requires something else. */
static const char *requirement_of(const Plan *plan)
{
    const int32_t harm = plan->compiler.is_attack ? scope_find(plan->records, "harm") : -1;

    if (plan->requirement_text) {
        return plan->requirement_text;
    }
    return harm >= 0 && g_array_index(plan->records, Variable, harm).type == VALUE_TRUTH
               ? "count(harm) == 0"
               : "";
}

static PointResult *result_of_plan(const Plan *plan, uint64_t trials)
{
    PointResult *result = g_new(PointResult, 1);

    *result = (PointResult){
        .machine = g_strdup(plan->config.machine->name),
        .chip = plan->config.chip,
        .seed = plan->config.seed,
        .planned = trials,
        .parameters = g_ptr_array_ref(plan->parameters),
        .records = g_ptr_array_new(),
        .requirement = g_strdup(requirement_of(plan)),
    };
    for (guint i = 0; i < plan->records->len; i++) {
        const Variable *variable = &g_array_index(plan->records, Variable, i);
        const RecordSummary record = {g_strdup(variable->name), variable->type,
                                      .is_series = i < plan->is_series->len &&
                                                   g_array_index(plan->is_series, bool, i)};

        g_ptr_array_add(result->records, g_memdup2(&record, sizeof record));
    }
    return result;
}

Point *point_plan(Campaign *campaign, ScenarioRun *run, uint64_t index, uint64_t first_number,
                  GError **error)
{
    g_autoptr(Plan) plan = plan_for_point(run->scenario, index, campaign->images, error);
    Point *point = NULL;
    uint64_t trials = 0;

    if (plan && plan_faults(plan) && !run->fault_trials[index]) {
        run->fault_trials[index] = count_fault_trials(campaign, run, index, plan, error);
    }
    if (plan) {
        trials = plan_faults(plan) ? run->fault_trials[index] : plan->trials;
    }
    if (trials == 0) {
        return NULL;
    }
    point = point_new(result_of_plan(plan, trials), run->result, index, first_number);
    g_assert(point); /* the plan has checked the same */
    point->config = &plan->config;
    point->plan = g_steal_pointer(&plan);
    return point;
}

void point_free(Point *point)
{
    g_clear_pointer(&point->requirement, requirement_free);
    g_free(point->result->evidence);
    result_free(point_result_fields, point->result);
    g_clear_pointer(&point->plan, plan_free);
    g_free(point);
}

static void add_to_requirement(Point *point, TrialResult *trial)
{
    g_autoptr(GError) error = NULL;

    if (!requirement_add(point->requirement, trial->records, &error) && !trial->failure) {
        g_autofree char *seen = text_shown(error->message);

        trial->status = TRIAL_SCRIPT_ERROR;
        trial->failure = failure_new(REQUIRE_STEP, "a requirement that can be evaluated", seen,
                                     "past the last step");
        trial->failure->line = point->result->scenario->require_line;
    }
}

void point_add(Point *point, TrialResult *trial, CampaignListener *const *listeners)
{
    PointResult *result = point->result;
    ScenarioResult *scenario = result->scenario;
    Counts *const totals[] = {&result->counts, &scenario->counts, &scenario->run->counts};
    /* What the firmware logs after a fault says nothing about the scenario. */
    const guint lines = MIN(trial->log->len, trial->fault ? trial->fault->golden_lines : G_MAXUINT);

    if (point->requirement) {
        add_to_requirement(point, trial);
    }
    point->has_faults |= trial->fault != NULL;
    point->has_reached_last_fault |=
        !point->has_reached_last_fault && trial->fault &&
        (trial->fault->left_out || !strstr(trial->fault->what, FAULT_NOT_REACHED));
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
        totals[i]->trials[trial->status]++;
        totals[i]->failed_golden_runs += trial_is_failed_golden_run(trial);
    }
    for (uint32_t index = 0; index < result->records->len; index++) {
        RecordSummary *record = result->records->pdata[index];

        summary_add_samples(&record->summary, trial->records, index);
    }
    for (guint i = 0; i < lines && scenario->log->len < LOG_MAX_ENTRIES; i++) {
        if (!g_ptr_array_find_with_equal_func(scenario->log, trial->log->pdata[i], g_str_equal,
                                              NULL)) {
            g_ptr_array_add(scenario->log, g_strdup(trial->log->pdata[i]));
        }
    }
    CAMPAIGN_NOTIFY(listeners, trial_ends, result, trial)
}

void point_end(Point *point, CampaignListener *const *listeners)
{
    PointResult *result = point->result;
    RunResult *run = result->scenario->run;
    Counts *const totals[] = {&result->counts, &result->scenario->counts, &run->counts};
    const Coverage partly = run->selection.trial ? COVERS_ONE_TRIAL : COVERS_A_SAMPLE;
    const uint64_t cap = run->selection.cap;
    const bool is_unreached =
        point->has_faults && !point->has_reached_last_fault && result->selected == result->planned;
    const bool is_cut_short = point->has_faults && cap && cap < result->planned;

    if (point->requirement) {
        result->verdict = requirement_judge(
            point->requirement, result->selected == result->planned ? COVERS_ALL : partly,
            &result->evidence);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
        totals[i]->unmet += result->verdict == VERDICT_UNMET;
        totals[i]->undecided += result->verdict == VERDICT_UNDECIDED || is_cut_short;
        totals[i]->cut_short += is_cut_short;
        totals[i]->unreached += is_unreached;
    }
    CAMPAIGN_NOTIFY(listeners, point_ends, result)
}
