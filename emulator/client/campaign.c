/* Finding and checking the scenarios, before any trial runs. */
#include "emulator/client/campaign.h"

#include <inttypes.h>

#include "emulator/client/folder.h"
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
            if (!file_only_describes(found->pdata[i])) {
                g_ptr_array_add(files, g_strdup(found->pdata[i]));
            }
        }
        if (files->len == before) {
            return bad_input(error, "%s: there is no scenario (*.yaml) in this folder", *paths);
        }
    }
    return true;
}

ScenarioRun *scenario_run_new(Scenario *scenario)
{
    ScenarioRun *run = g_new0(ScenarioRun, 1);

    run->scenario = scenario;
    run->record_names = g_ptr_array_new_with_free_func(g_free);
    run->log = g_ptr_array_new_with_free_func(g_free);
    return run;
}

static void run_free(void *data)
{
    ScenarioRun *run = data;

    scenario_free(run->scenario);
    g_free(run->title);
    g_free(run->unfit_reason);
    g_ptr_array_unref(run->record_names);
    g_ptr_array_unref(run->log);
    g_free(run);
}

static bool check_points(const Campaign *campaign, ScenarioRun *run, GError **error)
{
    uint64_t number = 1;

    for (uint64_t index = 0; index < run->scenario->points; index++) {
        Point *point = point_new(campaign, run, index, number, error);

        if (!point) {
            return false;
        }
        for (guint i = run->record_names->len; i < point->plan->records->len; i++) {
            g_ptr_array_add(run->record_names,
                            g_strdup(g_array_index(point->plan->records, Variable, i).name));
        }
        number += point->plan->trials;
        run->selected += point->count;
        point_free(point);
    }
    return campaign->selection.trial < number || campaign->selection.skips_unfit_attacks ||
           bad_input(error, "%s: there is no trial %" PRIu64 "; they are numbered 1 to %" PRIu64,
                     run->scenario->document->path, campaign->selection.trial, number - 1);
}

static bool check_fit(const Campaign *campaign, ScenarioRun *run, GError **error)
{
    const Scenario *scenario = run->scenario;
    g_autoptr(Overrides) overrides = overrides_copy(scenario->overrides);
    g_autoptr(Plan) plan = NULL;

    if (!scenario->target) {
        run->fit = ATTACK_LACKS;
        run->unfit_reason = g_strdup("there is no --target");
        return true;
    }
    g_free(overrides->target);
    overrides->target = g_strdup(scenario->target->document->path);
    plan = plan_for_board(overrides, campaign->images, error);
    run->fit = plan ? attack_fit(&scenario->attack, plan, &run->unfit_reason) : ATTACK_CAN_RUN;
    return plan != NULL;
}

static bool add_scenario(Campaign *campaign, const char *path, bool may_be_unfit,
                         const Overrides *overrides, GError **error)
{
    Scenario *scenario = scenario_read(path, overrides, error);
    ScenarioRun *run = NULL;
    bool is_sound = true;

    if (!scenario) {
        return false;
    }
    run = scenario_run_new(scenario);
    run->title = scenario_title(scenario);
    is_sound = !may_be_unfit || !scenario->keys[KEY_ATTACK] || check_fit(campaign, run, error);
    g_ptr_array_add(run->fit == ATTACK_CAN_RUN ? campaign->runs : campaign->unfit, run);
    return is_sound && (run->fit != ATTACK_CAN_RUN || check_points(campaign, run, error));
}

static bool check_parameters(const Campaign *campaign, const Settings *parameters, GError **error)
{
    for (guint i = 0; i < parameters->len; i += 2) {
        Spelling spelling = {.wrong = parameters->pdata[i]};
        bool is_known = false;

        for (guint j = 0; j < campaign->runs->len + campaign->unfit->len; j++) {
            const ScenarioRun *run = j < campaign->runs->len
                                         ? campaign->runs->pdata[j]
                                         : campaign->unfit->pdata[j - campaign->runs->len];

            is_known |= scenario_has_setting(run->scenario, spelling.wrong, &spelling);
        }
        if (!is_known) {
            return bad_input(error, "--set: there is no parameter '%s'%s", spelling.wrong,
                             spelling_hint(&spelling));
        }
    }
    return true;
}

Campaign *campaign_new(const Selection *selection)
{
    Campaign *campaign = g_new0(Campaign, 1);

    campaign->runs = g_ptr_array_new_with_free_func(run_free);
    campaign->unfit = g_ptr_array_new_with_free_func(run_free);
    campaign->selection = *selection;
    campaign->images = image_cache_new();
    return campaign;
}

Campaign *campaign_prepare(const char *const *paths, const ColdcellOptions *options,
                           const Selection *selection, GError **error)
{
    g_autoptr(Campaign) campaign = campaign_new(selection);
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    bool sound = true;

    if (options->state) {
        campaign->state = state_folder_open(options->state, STATE_TO_READ, error);
        if (!campaign->state) {
            return NULL;
        }
        state_folder_suggest(campaign->state, overrides);
    }
    sound = find_files(paths, files, error);
    for (guint i = 0; sound && i < files->len; i++) {
        sound =
            add_scenario(campaign, files->pdata[i],
                         selection->skips_unfit_attacks || !g_strv_contains(paths, files->pdata[i]),
                         overrides, error);
    }
    if (sound && campaign->runs->len == 0 && !selection->skips_unfit_attacks) {
        sound = bad_input(error, "%s has only attacks, and none can be run: %s", paths[0],
                          ((const ScenarioRun *)campaign->unfit->pdata[0])->unfit_reason);
    }
    return sound && check_parameters(campaign, overrides->parameters, error)
               ? g_steal_pointer(&campaign)
               : NULL;
}

void campaign_free(Campaign *campaign)
{
    g_ptr_array_unref(campaign->runs);
    g_ptr_array_unref(campaign->unfit);
    g_clear_pointer(&campaign->state, state_folder_free);
    g_hash_table_unref(campaign->images);
    g_free(campaign);
}
