/* Preparing an audit. */
#include "emulator/audit/audit.h"

#include <string.h>

#include "emulator/audit/copies.h"
#include "emulator/audit/draft.h"
#include "emulator/audit/findings.h"
#include "emulator/audit/probe.h"
#include "emulator/audit/target_checks.h"
#include "emulator/features/target/compile.h"
#include "emulator/util/error.h"

static bool plan_board(Audit *audit, GError **error)
{
    g_autoptr(Overrides) overrides = overrides_copy(audit->options->overrides);
    StateFolder *state = audit->options->state
                             ? state_folder_open(audit->options->state, STATE_TO_READ, error)
                             : NULL;

    if (state) {
        state_folder_suggest(state, overrides);
        state_folder_free(state);
    } else if (audit->options->state) {
        return false;
    }
    g_clear_pointer(&audit->board, plan_free);
    audit->board = plan_for_board(overrides, audit->images, error);
    return audit->board != NULL;
}

/* An attacker can short the supply, so the board's capacitors soften no cut. */
static bool discharge_board(Audit *audit, GError **error)
{
    audit->is_discharged = audit->board->config.farads > 0;
    if (audit->is_discharged) {
        settings_put(audit->options->overrides->options, "capacitance", "0F");
    }
    return !audit->is_discharged || plan_board(audit, error);
}

static bool lacks_cells(const Asset *assets, AssetId cells)
{
    const bool is_fed[] = {
        assets[ASSET_SEED].node,
        assets[ASSET_SECURE_SEED].node || (assets[ASSET_NONCE].node && !assets[ASSET_SEED].node),
        assets[ASSET_KEY].node || assets[ASSET_IDENTITY].node,
    };

    return assets[cells].presence == ASSET_IS_UNNAMED && is_fed[cells - ASSET_SEED_CELLS];
}

/* Data flow also finds cells whose effect a code corrects, but not every machine can follow it. */
static bool probe_for_cells(Audit *audit, AuditBoard *board, GError **error)
{
    const CompiledTarget *compiled = plan_target(audit->board);
    g_autoptr(GBytes) helper = audit_board_bytes(board, "first.helper");
    Region *cells = audit->survey.cells;
    SketchCode code = compiled->code;

    if (!probe_cells(board, audit->board, cells, error)) {
        return false;
    }
    if (compiled->has_code && cells[ASSET_KEY_CELLS].size &&
        !probe_key_cells(board, &code, helper, &cells[ASSET_KEY_CELLS]) &&
        cells[ASSET_KEY_CELLS].size < sketch_cells_size(&code)) {
        cells[ASSET_KEY_CELLS].size = 0;
    }
    return true;
}

/* As if by --set, so that a replay has them too. */
static bool find_cells(Audit *audit, AuditBoard *board, GError **error)
{
    const CompiledTarget *compiled = plan_target(audit->board);
    bool lacks_any = false;

    for (AssetId id = ASSET_SEED_CELLS; id <= ASSET_KEY_CELLS; id++) {
        lacks_any |= lacks_cells(compiled->assets, id);
    }
    if (!lacks_any) {
        return true;
    }
    if (!audit->survey.is_made && !probe_for_cells(audit, board, error)) {
        return false;
    }
    for (AssetId id = ASSET_SEED_CELLS; id <= ASSET_KEY_CELLS; id++) {
        const Region found = audit->survey.cells[id];
        const uint32_t least = id == ASSET_KEY_CELLS && compiled->has_code && found.size
                                   ? sketch_cells_size(&compiled->code)
                                   : 0;
        g_autofree char *place =
            region_format(board->machine, (Region){found.offset, MAX(found.size, least)});

        if (place && lacks_cells(compiled->assets, id)) {
            coldcell_options_set_parameter(audit->options, asset_names[id], place);
            g_ptr_array_add(audit->found_cells, g_strconcat(asset_names[id], "=", place, NULL));
        }
    }
    audit_board_close(board);
    return plan_board(audit, error) && audit_board_open(board, audit->options, error);
}

static bool has_no_secret(const CompiledTarget *compiled)
{
    bool has_none = true;

    for (AssetId id = 0; id < ASSETS_TO_NAME; id++) {
        has_none &= compiled->assets[id].presence == ASSET_IS_NONE;
    }
    return has_none;
}

static bool examine_target(Audit *audit, GError **error)
{
    g_auto(AuditBoard) board = {0};

    if (!audit_board_open(&board, audit->options, error) || !audit_board_stays_up(&board, error)) {
        return false;
    }
    audit->survey = secret_survey_make(audit->options);
    audit->has_no_puf = audit->survey.is_made && !audit->survey.uses_cells &&
                        has_no_secret(plan_target(audit->board));
    return find_cells(audit, &board, error) &&
           target_check(plan_target(audit->board), &board, &audit->survey, audit->feeds, error);
}

static int by_threat(const void *a, const void *b)
{
    const AttackResult *first = *(AttackResult *const *)a;
    const AttackResult *second = *(AttackResult *const *)b;
    g_autofree char *first_file = g_path_get_basename(first->scenario->path);
    g_autofree char *second_file = g_path_get_basename(second->scenario->path);

    return first->facts->threat != second->facts->threat
               ? (int)first->facts->threat - (int)second->facts->threat
               : strcmp(first_file, second_file);
}

static bool add_map(AttackResult *attack, const Node *map, GError **error)
{
    const GPtrArray *axes = attack->scenario->axes;

    attack->rows = axes->len == 2 ? axes->pdata[0] : NULL;
    attack->columns = axes->len == 2 ? axes->pdata[1] : NULL;
    if (axes->len != 2 || !text_same(attack->rows->name, node_item(map, 0)->text->str) ||
        !text_same(attack->columns->name, node_item(map, 1)->text->str)) {
        return node_error(map, error,
                          "a map's rows and columns must be the sweep's two axes, in order");
    }
    attack->map = g_array_new(FALSE, TRUE, sizeof(MapCell));
    g_array_set_size(attack->map, (guint)scenario_result_points(attack->scenario));
    return true;
}

static bool add_attack(Audit *audit, const ScenarioRun *run, GError **error)
{
    const Attack *facts = scenario_attack(run->scenario);
    AttackResult *attack = NULL;

    if (!facts) {
        return node_error(run->scenario->document->root, error,
                          "'attack' is missing, so no audit can use this");
    }
    attack = g_new(AttackResult, 1);
    *attack = (AttackResult){
        .scenario = run->result,
        .facts = facts,
        .finding = run->fit == ATTACK_HAS_NO_OBJECT ? FINDING_NO_OBJECT : FINDING_NOT_TESTED,
        .reason = run->unfit_reason ? text_shown(run->unfit_reason) : NULL,
        .summaries = g_new0(Summary, run->result->record_names->len),
        .is_truth = g_new0(bool, run->result->record_names->len),
    };
    g_ptr_array_add(audit->attacks, attack);
    return run->fit != ATTACK_CAN_RUN || !facts->map || add_map(attack, facts->map, error);
}

static bool add_attacks(Audit *audit, const GPtrArray *runs, GError **error)
{
    for (guint i = 0; i < runs->len; i++) {
        const ScenarioRun *run = runs->pdata[i];
        const Attack *facts = scenario_attack(run->scenario);

        if (facts) {
            audit->has_attack[facts->threat] |= !facts->is_optional;
        }
        if (run->fit != ATTACK_IS_FOREIGN && !add_attack(audit, run, error)) {
            return false;
        }
    }
    g_ptr_array_sort(audit->attacks, by_threat);
    return true;
}

static void describe_target(Audit *audit)
{
    const CompiledTarget *compiled = plan_target(audit->board);

    audit->title = target_title(compiled->target);
    audit->config = &audit->board->config;
    audit->accepts = compiled->target->accepts;
    audit->has_key = compiled->assets[target_shown_key(compiled)].node != NULL;
}

static Audit *audit_new(const ColdcellOptions *options)
{
    Audit *audit = g_new0(Audit, 1);

    audit->listener = findings_listener;
    audit->options = g_new(ColdcellOptions, 1);
    *audit->options =
        (ColdcellOptions){overrides_copy(options->overrides), .state = g_strdup(options->state),
                          .parts = options->parts ? g_hash_table_ref(options->parts) : NULL};
    audit->images = image_cache_new();
    audit->attacks = g_ptr_array_new_with_free_func((GDestroyNotify)attack_result_free);
    audit->found_cells = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    return audit;
}

Audit *audit_prepare(const ColdcellOptions *options, const char *const *threats,
                     const Selection *selection, GError **error)
{
    g_autoptr(Audit) audit = audit_new(options);
    Selection lenient = *selection;

    overrides_pick_seed(audit->options->overrides);
    if (!plan_board(audit, error) || !discharge_board(audit, error) ||
        !examine_target(audit, error)) {
        return NULL;
    }
    describe_target(audit);
    lenient.skips_unfit_attacks = true;
    audit->campaign = campaign_prepare(threats, audit->options, &lenient, error);
    if (audit->campaign && audit->has_no_puf) {
        g_ptr_array_set_size(audit->campaign->runs, 0);
        return g_steal_pointer(&audit);
    }
    return audit->campaign && add_attacks(audit, audit->campaign->runs, error) &&
                   add_attacks(audit, audit->campaign->unfit, error)
               ? g_steal_pointer(&audit)
               : NULL;
}

/* A draft is in a temporary file, so replays name `path` in its place. */
static void name_draft(Audit *audit, const char *path)
{
    audit->draft_path = g_strdup(path);
    for (guint i = 0; i < audit->attacks->len; i++) {
        const GPtrArray *words = ((AttackResult *)audit->attacks->pdata[i])->scenario->replay;
        guint at = 0;

        if (g_ptr_array_find_with_equal_func((GPtrArray *)words, audit->options->overrides->target,
                                             g_str_equal, &at)) {
            g_free(words->pdata[at]);
            words->pdata[at] = g_strdup(path);
        }
    }
}

Audit *audit_prepare_for_firmware(const ColdcellOptions *options, const char *enroller,
                                  const char *const *threats, const Selection *selection,
                                  GError **error)
{
    g_autofree char *text = draft_target(options, enroller, NULL, error);
    g_autoptr(TempFile) draft = text ? temp_file_new(text, error) : NULL;
    g_autoptr(Overrides) overrides = overrides_copy(options->overrides);
    g_autofree char *stem = drafting_stem(overrides);
    g_autofree char *path = g_strconcat(stem, "-target.yaml", NULL);
    Audit *audit = NULL;

    overrides->target = g_strdup(draft);
    audit =
        draft ? audit_prepare(&OPTIONS_WITH(options, overrides), threats, selection, error) : NULL;
    if (audit) {
        audit->draft = g_steal_pointer(&draft);
        audit->draft_command = drafting_command(options->overrides, enroller, path);
        name_draft(audit, path);
    }
    return audit;
}

Audit *audit_prepare_again(const Audit *first, const ColdcellOptions *options, const char *path,
                           GError **error)
{
    g_autoptr(Audit) audit = audit_new(options);

    audit->campaign =
        campaign_prepare((const char *[]){path, NULL}, audit->options, &(Selection){0}, error);
    if (!audit->campaign || !add_attacks(audit, audit->campaign->runs, error)) {
        return NULL;
    }
    audit->campaign->interrupted = first->campaign->interrupted;
    audit->campaign->result->program = first->campaign->result->program;
    if (first->draft_path) {
        name_draft(audit, first->draft_path);
    }
    return g_steal_pointer(&audit);
}

void audit_find_copies(Audit *audit)
{
    if (audit_verdict(audit, THREAT_OF_READING_RAM) == FINDING_VULNERABLE) {
        audit->copies = copies_find(audit->options, NULL, NULL);
    }
}

void audit_free(Audit *audit)
{
    g_clear_pointer(&audit->copies, g_ptr_array_unref);
    g_ptr_array_unref(audit->attacks);
    g_ptr_array_unref(audit->found_cells);
    g_free(audit->cells.ones);
    g_free(audit->title);
    g_clear_pointer(&audit->draft, temp_file_free);
    g_free(audit->draft_command);
    g_free(audit->draft_path);
    secret_survey_clear(&audit->survey);
    g_clear_pointer(&audit->campaign, campaign_free);
    g_clear_pointer(&audit->board, plan_free);
    g_hash_table_unref(audit->images);
    coldcell_options_free(audit->options);
    g_free(audit);
}
