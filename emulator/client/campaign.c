/* Finding and checking the scenarios, before any trial runs. */
#include "emulator/client/campaign.h"

#include <inttypes.h>

#include "emulator/client/folder.h"
#include "emulator/client/point.h"
#include "emulator/util/error.h"

static bool find_files(const char *const *paths, GPtrArray *files, GError **error)
{
    for (; *paths; paths++) {
        g_autoptr(GPtrArray) found = folder_list_yaml(*paths);
        const guint before = files->len;

        if (!found) {
            g_ptr_array_add(files, g_strdup(*paths));
        }
        for (guint i = 0; found && i < found->len; i++) {
            const char *path = found->pdata[i];

            if (g_file_test(path, G_FILE_TEST_EXISTS) &&
                !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)) {
                return bad_input(error, "%s: a scenario in a folder must be a plain file", path);
            }
            if (!file_only_describes(path)) {
                g_ptr_array_add(files, g_strdup(path));
            }
        }
        if (files->len == before) {
            return bad_input(error, "%s: there is no scenario (*.yaml) in this folder", *paths);
        }
    }
    return true;
}

static void add_replay_flags(GPtrArray *words, const Scenario *scenario)
{
    g_autoptr(Overrides) overrides = scenario_own_overrides(scenario);
    g_autofree char *flags = overrides_format(overrides);
    g_auto(GStrv) split = NULL;

    g_shell_parse_argv(flags, NULL, &split, NULL);
    for (char **word = split; word && *word; word++) {
        g_ptr_array_add(words, g_strdup(*word));
    }
}

static ScenarioResult *result_of_scenario(const Campaign *campaign, const Scenario *scenario)
{
    ScenarioResult *result = g_new(ScenarioResult, 1);

    *result = (ScenarioResult){
        .path = g_strdup(scenario->document->path),
        .title = scenario_title(scenario),
        .random_seed = g_strdup(scenario->picked_seed ? scenario->picked_seed : ""),
        .replay = g_ptr_array_new_with_free_func(g_free),
        .axes = g_ptr_array_new(),
        .record_names = g_ptr_array_new_with_free_func(g_free),
        .require_line =
            scenario_key(scenario, "require") ? scenario_key(scenario, "require")->line : 0,
    };
    g_ptr_array_add(result->replay, g_strdup(result->path));
    add_replay_flags(result->replay, scenario);
    if (campaign->state) {
        g_ptr_array_add(result->replay, g_strdup("--state"));
        g_ptr_array_add(result->replay, g_strdup(campaign->state->path));
    }
    for (guint i = 0; i < scenario->axes->len; i++) {
        const Axis *axis = &g_array_index(scenario->axes, Axis, i);
        const SweepAxis copy = {g_strdup(axis->key->text->str), g_ptr_array_ref(axis->values)};

        g_ptr_array_add(result->axes, g_memdup2(&copy, sizeof copy));
    }
    scenario_result_attach(result, campaign->result);
    return result;
}

static void run_free(void *data)
{
    ScenarioRun *run = data;

    if (run->fit != ATTACK_CAN_RUN) { /* else the campaign's result has it */
        scenario_result_free(run->result);
    }
    scenario_free(run->scenario);
    g_free(run->fault_trials);
    g_free(run->unfit_reason);
    g_free(run);
}

static bool check_points(Campaign *campaign, ScenarioRun *run, GError **error)
{
    GPtrArray *names = run->result->record_names;
    uint64_t number = 1;

    for (uint64_t index = 0; index < run->scenario->points; index++) {
        g_autoptr(Point) point = point_plan(campaign, run, index, number, error);

        if (!point) {
            return false;
        }
        for (guint i = names->len; i < point->result->records->len; i++) {
            const RecordSummary *record = point->result->records->pdata[i];

            g_ptr_array_add(names, g_strdup(record->name));
        }
        number += point->result->planned;
        run->result->selected += point->result->selected;
    }
    return campaign->selection.trial < number || campaign->selection.skips_unfit_attacks ||
           bad_input(error, "%s: there is no trial %" PRIu64 "; they are numbered 1 to %" PRIu64,
                     run->result->path, campaign->selection.trial, number - 1);
}

static bool check_fit(const Campaign *campaign, ScenarioRun *run, GError **error)
{
    const Scenario *scenario = run->scenario;
    g_autoptr(Overrides) overrides = overrides_copy(scenario->overrides);
    g_autoptr(Plan) plan = NULL;

    if (!scenario->underlay) {
        run->fit = ATTACK_LACKS;
        run->unfit_reason = g_strdup("there is no --target");
        return true;
    }
    g_free(overrides->target);
    overrides->target = g_strdup(scenario->underlay->path);
    plan = plan_for_board(overrides, campaign->images, error);
    run->fit =
        plan ? attack_fit(scenario_attack(scenario), plan, &run->unfit_reason) : ATTACK_CAN_RUN;
    return plan != NULL;
}

static bool add_scenario(Campaign *campaign, const char *path, bool may_be_unfit,
                         const Overrides *overrides, GError **error)
{
    Scenario *scenario = scenario_read(path, overrides, error);
    ScenarioRun *run = NULL;
    bool ok = true;

    if (!scenario) {
        return false;
    }
    run = g_new(ScenarioRun, 1);
    *run = (ScenarioRun){scenario, result_of_scenario(campaign, scenario),
                         .fault_trials = g_new0(uint64_t, scenario->points)};
    ok = !may_be_unfit || !scenario_key(scenario, "attack") || check_fit(campaign, run, error);
    if (run->fit != ATTACK_CAN_RUN) {
        g_ptr_array_add(campaign->unfit, run);
        campaign->result->skipped_attacks++;
        return ok;
    }
    g_ptr_array_add(campaign->runs, run);
    g_ptr_array_add(campaign->result->scenarios, run->result);
    return ok && check_points(campaign, run, error);
}

static bool check_parameters(const Campaign *campaign, const Settings *parameters, GError **error)
{
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new();

    for (guint i = 0; i < campaign->runs->len + campaign->unfit->len; i++) {
        const ScenarioRun *run = i < campaign->runs->len
                                     ? campaign->runs->pdata[i]
                                     : campaign->unfit->pdata[i - campaign->runs->len];

        g_ptr_array_add(scenarios, run->scenario);
    }
    return scenarios_check_parameters(scenarios, parameters, error);
}

static Campaign *campaign_new(const Selection *selection)
{
    Campaign *campaign = g_new0(Campaign, 1);

    campaign->runs = g_ptr_array_new_with_free_func(run_free);
    campaign->unfit = g_ptr_array_new_with_free_func(run_free);
    campaign->result = result_new(run_result_fields);
    campaign->selection = campaign->result->selection = *selection;
    campaign->images = image_cache_new();
    return campaign;
}

Campaign *campaign_prepare(const char *const *paths, const ColdcellOptions *options,
                           const Selection *selection, GError **error)
{
    g_autoptr(Campaign) campaign = campaign_new(selection);
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    bool ok = true;

    if (overrides->parts || overrides->boards) {
        error_raise(error, ERROR_BAD_INPUT,
                    "a campaign cannot place %s; list them in the scenario or the target",
                    overrides->parts ? "parts" : "boards");
        return NULL;
    }
    campaign->parts = options->parts ? g_hash_table_ref(options->parts) : NULL;
    if (options->state) {
        campaign->state = state_folder_open(options->state, STATE_TO_READ, error);
        if (!campaign->state) {
            return NULL;
        }
        state_folder_suggest(campaign->state, overrides);
    }
    ok = find_files(paths, files, error);
    for (guint i = 0; ok && i < files->len; i++) {
        ok =
            add_scenario(campaign, files->pdata[i],
                         selection->skips_unfit_attacks || !g_strv_contains(paths, files->pdata[i]),
                         overrides, error);
    }
    if (ok && campaign->runs->len == 0 && !selection->skips_unfit_attacks) {
        ok = bad_input(error, "%s has only attacks, and none can be run: %s", paths[0],
                       ((const ScenarioRun *)campaign->unfit->pdata[0])->unfit_reason);
    }
    return ok && check_parameters(campaign, overrides->parameters, error)
               ? g_steal_pointer(&campaign)
               : NULL;
}

void campaign_free(Campaign *campaign)
{
    g_clear_pointer(&campaign->counter.link, link_free);
    g_ptr_array_unref(campaign->runs);
    g_ptr_array_unref(campaign->unfit);
    run_result_free(campaign->result);
    g_clear_pointer(&campaign->state, state_folder_free);
    g_hash_table_unref(campaign->images);
    g_clear_pointer(&campaign->parts, g_hash_table_unref);
    g_free(campaign);
}

Message campaign_scenario_request(const Campaign *campaign, const ScenarioRun *run)
{
    return (Message){.scenario = {run->result->path, run->scenario->text, run->scenario->overrides,
                                  .stored_state = campaign->state ? campaign->state->bytes : NULL}};
}
