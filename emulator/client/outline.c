#include "emulator/client/outline.h"

#include <math.h>
#include <string.h>

enum { MOST_UNFIT = 1 << 20 };

/* Results name no folder of the host. A path from the working folder still serves for a replay. */
static char *portable_path(const char *path)
{
    g_autofree char *here = g_path_is_absolute(path) ? g_get_current_dir() : NULL;
    const char *rest = here && g_str_has_prefix(path, here) ? path + strlen(here) : "";

    return g_strdup(!here ? path : *rest == '/' ? rest + 1 : strrchr(path, '/') + 1);
}

static void put_path(GByteArray *message, const char *path)
{
    g_autofree char *portable = path ? portable_path(path) : NULL;

    put_text(message, portable);
}

static void put_paths(GByteArray *message, const GPtrArray *texts)
{
    put_number(message, texts->len);
    for (guint i = 0; i < texts->len; i++) {
        put_path(message, texts->pdata[i]);
    }
}

static void put_run(GByteArray *message, const ScenarioRun *run)
{
    const Scenario *scenario = run->scenario;
    const Overrides *overrides = scenario->overrides;
    g_autoptr(GPtrArray) own = settings_new();

    for (guint i = 0; i + 1 < overrides->parameters->len; i += 2) {
        const char *name = overrides->parameters->pdata[i];

        if (scenario_has_setting(scenario, name, &(Spelling){.wrong = name})) {
            settings_put(own, name, overrides->parameters->pdata[i + 1]);
        }
    }
    put_path(message, scenario->document->path);
    put_text(message, run->title);
    put_texts(message, run->record_names);
    put_paths(message, overrides->options);
    put_paths(message, own);
    put_paths(message, overrides->network);
    put_paths(message, overrides->checks);
    put_paths(message, overrides->firmware);
    put_path(message, overrides->target);
    put_number(message, scenario->picked_seed != NULL);
    put_number(message, scenario->keys[KEY_REQUIRE] ? scenario->keys[KEY_REQUIRE]->line : 0);
    put_number(message, scenario->axes->len);
    for (guint i = 0; i < scenario->axes->len; i++) {
        const Axis *axis = &g_array_index(scenario->axes, Axis, i);

        put_text(message, axis->key->text->str);
        put_paths(message, axis->values);
    }
}

void outline_put_campaign(GByteArray *message, const Campaign *campaign)
{
    put_number(message, campaign->selection.cap);
    put_path(message, campaign->state ? campaign->state->path : NULL);
    put_number(message, campaign->unfit->len);
    put_number(message, campaign->runs->len);
    for (guint i = 0; i < campaign->runs->len; i++) {
        put_run(message, campaign->runs->pdata[i]);
    }
}

static bool is_shown(const char *text)
{
    g_autofree char *shown = text_shown(text);

    return g_str_equal(shown, text);
}

static bool are_shown(const GPtrArray *texts)
{
    bool all = true;

    for (guint i = 0; i < texts->len; i++) {
        all &= is_shown(texts->pdata[i]);
    }
    return all;
}

static void node_free(void *data)
{
    Node *node = data;

    g_string_free(node->text, TRUE);
    g_ptr_array_unref(node->items);
    g_free(node);
}

static Node *add_node(Document *document, NodeKind kind, const char *text)
{
    Node *node = g_new(Node, 1);

    *node = (Node){kind, document->path, .text = g_string_new(text), .items = g_ptr_array_new()};
    g_ptr_array_add(document->nodes, node);
    return node;
}

static void axis_clear(void *axis)
{
    g_ptr_array_unref(((Axis *)axis)->values);
}

static void take_axes(Reader *reader, Scenario *scenario)
{
    for (uint64_t left = take_number(reader); left > 0 && !reader->failed; left--) {
        g_autofree char *name = take_text(reader);
        const Axis axis = {.key = add_node(scenario->document, NODE_SCALAR, name),
                           .values = g_ptr_array_new_with_free_func(g_free)};

        take_texts(reader, axis.values);
        g_array_append_val(scenario->axes, axis);
        scenario->points *= axis.values->len;
        reader->failed |= scenario->points == 0 || scenario->points > UINT32_MAX;
    }
}

/* The scenario declares whatever was set, so that replay commands keep it. */
static void take_overrides(Reader *reader, Scenario *scenario)
{
    Overrides *overrides = scenario->overrides;
    Node *declared = add_node(scenario->document, NODE_MAP, "");

    take_texts(reader, overrides->options);
    take_texts(reader, overrides->parameters);
    take_texts(reader, overrides->network);
    take_texts(reader, overrides->checks);
    take_texts(reader, overrides->firmware);
    overrides->target = take_text(reader);
    if (!*overrides->target) {
        g_clear_pointer(&overrides->target, g_free);
    }
    for (guint i = 0; i < overrides->parameters->len; i++) {
        g_ptr_array_add(declared->items,
                        add_node(scenario->document, NODE_SCALAR, overrides->parameters->pdata[i]));
    }
    scenario->keys[KEY_PARAMETERS] = declared;
    scenario->picked_seed = take_number(reader) ? settings_get(overrides->options, "seed") : NULL;
    reader->failed |= overrides->parameters->len % 2 != 0 ||
                      (scenario->picked_seed && !is_shown(scenario->picked_seed));
}

static ScenarioRun *take_run(Reader *reader)
{
    Scenario *scenario = g_new0(Scenario, 1);
    ScenarioRun *run = scenario_run_new(scenario);
    Node *requirement = NULL;

    scenario->document = g_new0(Document, 1);
    scenario->document->path = take_text(reader);
    scenario->document->nodes = g_ptr_array_new_with_free_func(node_free);
    scenario->overrides = overrides_new();
    scenario->axes = g_array_new(FALSE, FALSE, sizeof(Axis));
    g_array_set_clear_func(scenario->axes, axis_clear);
    scenario->points = 1;
    run->title = take_text(reader);
    take_texts(reader, run->record_names);
    take_overrides(reader, scenario);
    requirement = add_node(scenario->document, NODE_SCALAR, "");
    requirement->line = (uint32_t)take_number(reader);
    scenario->keys[KEY_REQUIRE] = requirement;
    take_axes(reader, scenario);
    reader->failed |= !is_shown(run->title);
    return run;
}

Campaign *outline_take_campaign(Reader *reader)
{
    g_autoptr(Campaign) campaign = campaign_new(&(Selection){.cap = take_number(reader)});
    g_autofree char *state = take_text(reader);
    const uint64_t unfit = take_number(reader);

    if (*state) {
        campaign->state = g_new(StateFolder, 1);
        *campaign->state = (StateFolder){.path = g_steal_pointer(&state), .lock = -1};
    }
    g_ptr_array_set_free_func(campaign->unfit, NULL); /* reports only count them */
    g_ptr_array_set_size(campaign->unfit, (gint)MIN(unfit, MOST_UNFIT));
    for (uint64_t left = take_number(reader); left > 0 && !reader->failed; left--) {
        g_ptr_array_add(campaign->runs, take_run(reader));
    }
    return reader->failed ? NULL : g_steal_pointer(&campaign);
}

void outline_put_point(GByteArray *message, const Point *point)
{
    const Plan *plan = point->plan;

    put_text(message, plan->config.machine->name);
    put_number(message, plan->config.chip);
    put_number(message, plan->config.seed);
    put_number(message, plan->trials);
    put_paths(message, plan->parameters);
    put_number(message, plan->records->len);
    for (guint i = 0; i < plan->records->len; i++) {
        put_text(message, g_array_index(plan->records, Variable, i).name);
        put_number(message, g_array_index(plan->records, Variable, i).type);
        put_number(message, i < plan->is_series->len && g_array_index(plan->is_series, bool, i));
    }
    put_text(message, plan->requirement_text);
}

static bool take_records(Reader *reader, Plan *plan)
{
    for (uint64_t left = take_number(reader); left > 0 && !reader->failed; left--) {
        g_autofree char *name = take_text(reader);
        const ValueType type = (ValueType)(take_number(reader) % VALUE_TYPES);
        const bool is_series = take_number(reader);
        uint32_t index = 0;

        reader->failed |=
            !scope_declare(plan->records, name, type, &index, NULL) || type == VALUE_UNSET;
        g_array_append_val(plan->is_series, is_series);
    }
    return !reader->failed;
}

static bool take_requirement(Reader *reader, Plan *plan)
{
    const char *text = plan_own(plan, take_text(reader), g_free);

    if (!*text) {
        return !reader->failed;
    }
    plan->requirement_text = text;
    plan->requirement = plan_own(plan, expr_parse(text, plan->records, EXPR_OF_ALL_TRIALS, NULL),
                                 (GDestroyNotify)expr_free);
    return plan->requirement && expr_check_requirement(plan->requirement, NULL);
}

Point *outline_take_point(Reader *reader, const Campaign *campaign, ScenarioRun *run,
                          uint64_t index, uint64_t first_number)
{
    g_autoptr(Plan) plan = plan_new(campaign->images);
    g_autofree char *machine = take_text(reader);

    plan->config.machine = machine_find(machine, NULL);
    plan->config.chip = take_number(reader);
    plan->config.seed = take_number(reader);
    plan->trials = take_number(reader);
    take_texts(reader, plan->parameters);
    return plan->config.machine && take_records(reader, plan) && take_requirement(reader, plan)
               ? point_of_plan(campaign, run, index, first_number, g_steal_pointer(&plan))
               : NULL;
}

void outline_put_trial(GByteArray *message, uint64_t number, const TrialResult *result)
{
    TrialResult raw = *result;

    /* Whether `require` can be worked out may depend on trials of other shards. */
    if (raw.status == TRIAL_SCRIPT_ERROR && g_str_equal(raw.failure.step, "require")) {
        raw.status = TRIAL_PASSED;
    }
    put_number(message, number);
    put_number(message, raw.status == TRIAL_CRASHED);
    if (raw.status == TRIAL_CRASHED) {
        put_text(message, raw.failure.seen);
    } else {
        trial_result_put(message, &raw);
    }
}

static bool records_fit(const Records *records, const Scope *names)
{
    bool fit = records->len <= names->len;

    for (uint32_t index = 0; fit && index < records->len; index++) {
        for (uint32_t sample = 0; sample < records_count(records, index); sample++) {
            const Value *value = records_get(records, index, sample);

            fit &=
                value->type == g_array_index(names, Variable, index).type && isfinite(value->real);
        }
    }
    return fit;
}

static bool fault_is_shown(const FaultResult *fault)
{
    return !fault || (is_shown(fault->what) && is_shown(fault->place.function) &&
                      is_shown(fault->place.source) && is_shown(fault->place.text));
}

static bool is_sound(const TrialResult *result, const Point *point)
{
    const Failure *failure = &result->failure;

    return records_fit(result->records, point->plan->records) && are_shown(result->log) &&
           fault_is_shown(result->fault) &&
           (result->status == TRIAL_PASSED ||
            (is_shown(failure->step) && is_shown(failure->expected) && is_shown(failure->seen) &&
             is_shown(failure->cpu) && are_shown(failure->console)));
}

TrialResult *outline_take_trial(Reader *reader, const Point *point, uint64_t number)
{
    const bool is_due = take_number(reader) == number;
    g_autofree char *crash = take_number(reader) ? take_text(reader) : NULL;
    TrialResult *result = crash ? trial_result_crashed(crash) : trial_result_take(reader);

    if (!is_due || reader->failed || reader->left || !is_sound(result, point)) {
        g_clear_pointer(&result, trial_result_free);
    }
    return result;
}
