#include "emulator/scenario/scenario.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/features/exercise/exercise.h"
#include "emulator/features/target/asset.h"
#include "emulator/util/bundle.h"
#include "emulator/util/error.h"

enum { MOST_POINTS = 100000 };

typedef enum { TO_RUN, TO_OPEN, AS_A_BASE } Role;

static bool only_describes(const Node *root)
{
    return (node_find(root, "assets") || node_find(root, "exercise")) && !node_find(root, "steps");
}

bool file_only_describes(const char *path)
{
    g_autofree char *text = document_read_text(path, "a scenario", NULL);
    g_autoptr(Document) document = text ? document_parse(path, text, NULL) : NULL;

    return document && only_describes(document->root);
}

static bool take_keys(Scenario *scenario, Role role, GError **error)
{
    const char *known[KEY_LIMIT] = {
        "coldcell", "steps",   "name",   "firmware", "parameters", "sweep", "setup", "trials",
        "require",  "options", "target", "attack",   "faults",     "check", "base",  "exercise"};
    const Node *root = scenario->document->root;

    for (uint32_t i = 0; config_common_names[i]; i++) {
        known[KEY_FIRST_BOARD_OPTION + i] = config_common_names[i];
    }
    if (node_find(root, "assets") && !node_find(root, "steps")) {
        return node_error(root, error,
                          "this is a target; give it to `coldcell audit`, or after --target");
    }
    if (role == TO_RUN && only_describes(root)) {
        return node_error(root, error,
                          "this is an exercise; open it with `coldcell lab`, or name it after "
                          "'base:' in a scenario");
    }
    return document_check_format(scenario->document, error) &&
           node_take_keys(root, known, role == TO_RUN ? KEY_STEPS + 1 : KEY_STEPS, scenario->keys,
                          error) &&
           (!scenario->keys[KEY_NAME] ||
            node_require(scenario->keys[KEY_NAME], NODE_SCALAR, error));
}

/* "1..20" or "1ms..5ms": whole numbers, with the same unit on both. */
static bool add_range(const Node *node, GPtrArray *values, GError **error)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(-?\\d{1,18}) ?(\\pL*) *\\.\\. *(-?\\d{1,18}) ?\\2$", 0, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, node->text->str, 0);
    const bool is_range = g_strv_length(parts) == 5;
    const int64_t first = is_range ? g_ascii_strtoll(parts[1], NULL, 10) : 0;
    const int64_t last = is_range ? g_ascii_strtoll(parts[3], NULL, 10) : -1;

    if (last < first) {
        return node_error(node, error, "'%s' is not a range; write it like 1..20 or 1ms..5ms",
                          node->text->str);
    }
    if (last - first + values->len >= MOST_POINTS) {
        return node_error(node, error, "more than the limit of %d points", MOST_POINTS);
    }
    for (int64_t value = first; value <= last; value++) {
        g_ptr_array_add(values, g_strdup_printf("%" PRId64 "%s", value, parts[2]));
    }
    return true;
}

static bool add_values(const Node *node, GPtrArray *values, GError **error)
{
    const char *dots = strstr(node->text->str, "..");

    if (!node_require(node, NODE_SCALAR, error)) {
        return false;
    }
    if (dots && !strchr(node->text->str, '/')) {
        return add_range(node, values, error);
    }
    g_ptr_array_add(values, g_strdup(node->text->str));
    return true;
}

static bool is_board_option(const char *name)
{
    bool found = config_is_common_option(name);

    for (const Machine *const *machine = machines; *machine; machine++) {
        found |= config_is_machine_option(*machine, name);
    }
    return found;
}

static bool check_is_used(const Scenario *scenario, const Node *key, GError **error)
{
    g_autofree char *placeholder = g_strdup_printf("${%s}", key->text->str);
    const Node *parameters = scenario->keys[KEY_PARAMETERS];
    Suggestion suggestion = {.wrong = key->text->str};

    if (strcasestr(scenario->text, placeholder)) {
        return true;
    }
    for (const char *const *name = config_common_names; *name; name++) {
        suggestion_offer(&suggestion, *name);
    }
    for (uint32_t pair = 0; parameters && pair < node_pairs(parameters); pair++) {
        suggestion_offer(&suggestion, node_key(parameters, pair)->text->str);
    }
    return node_error(key, error, "'%s' is no parameter or board option%s", key->text->str,
                      suggestion_hint(&suggestion));
}

/* A target that is about one chip, as one with a stored state is, has no key on any other. */
static char *fixed_by_target(const Scenario *scenario, const Axis *axis)
{
    const Node *chip = scenario->target ? target_option(scenario->target, "chip") : NULL;

    if (!scenario->target || axis->is_parameter || !text_same(axis->key->text->str, "chip")) {
        return NULL;
    }
    if (chip) {
        return g_strdup(chip->text->str);
    }
    return scenario->overrides->stored_machine
               ? g_strdup_printf("%" PRIu64, scenario->overrides->stored_chip)
               : NULL;
}

static bool add_axis(Scenario *scenario, const Node *key, const Node *value, GError **error)
{
    const char *name = key->text->str;
    const bool is_declared =
        node_find(scenario->keys[KEY_PARAMETERS], name) ||
        (scenario->base && node_find(scenario->base->keys[KEY_PARAMETERS], name)) ||
        (scenario->target && node_find(scenario->target->keys[TARGET_PARAMETERS], name));
    Axis axis = {key, is_declared || !is_board_option(name),
                 g_ptr_array_new_with_free_func(g_free)};
    const char *flag = axis.is_parameter ? NULL : settings_get(scenario->overrides->options, name);
    const char *set = flag ? flag : settings_get(scenario->overrides->parameters, name);
    g_autofree char *fixed = set ? g_strdup(set) : fixed_by_target(scenario, &axis);
    bool sound = is_declared || !axis.is_parameter || check_is_used(scenario, key, error);

    g_array_append_val(scenario->axes, axis);
    for (uint32_t i = 0; sound && i < node_list_length(value); i++) {
        sound = add_values(node_list_item(value, i), axis.values, error);
    }
    if (fixed) {
        g_ptr_array_set_size(axis.values, 0);
        g_ptr_array_add(axis.values, g_strdup(fixed));
    }
    scenario->points *= axis.values->len;
    return sound && (scenario->points > 0 || node_error(value, error, "the list is empty")) &&
           (scenario->points <= MOST_POINTS ||
            node_error(key, error, "the sweep has more than the limit of %d points", MOST_POINTS));
}

static void axis_clear(void *axis)
{
    g_ptr_array_unref(((Axis *)axis)->values);
}

static void pick_seed(Scenario *scenario)
{
    const Node *seed =
        scenario->keys[KEY_FIRST_BOARD_OPTION + text_choose("seed", config_common_names, "", NULL)];

    if (seed && text_same(seed->text->str, "random") &&
        !settings_get(scenario->overrides->options, "seed")) {
        settings_put(scenario->overrides->options, "seed", "random");
    }
    scenario->picked_seed = overrides_pick_seed(scenario->overrides);
}

static bool take_target(Scenario *scenario, GError **error)
{
    const Node *key = scenario->keys[KEY_TARGET];
    g_autofree char *path = g_strdup(scenario->overrides->target);

    if (!path && key) {
        if (!node_require(key, NODE_SCALAR, error)) {
            return false;
        }
        path = path_beside(scenario->document->path, key->text->str);
    }
    scenario->target = path ? target_read(path, error) : NULL;
    return !path || scenario->target;
}

static Scenario *read_as(Role role, const char *path, const Overrides *overrides, GError **error);

static bool take_base(Scenario *scenario, GError **error)
{
    static const ScenarioKey of_the_base[] = {KEY_SETUP, KEY_TARGET, KEY_ATTACK, KEY_EXERCISE};
    const Node *key = scenario->keys[KEY_BASE];
    g_autofree char *path = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(of_the_base); i++) {
        if (scenario->keys[of_the_base[i]]) {
            return node_error(scenario->keys[of_the_base[i]], error,
                              "with a base, 'setup', 'target', 'attack' and 'exercise' go there");
        }
    }
    if (!node_require(key, NODE_SCALAR, error)) {
        return false;
    }
    path = exercise_find(key->text->str, scenario->document->path, error);
    scenario->base = path ? read_as(AS_A_BASE, path, scenario->overrides, error) : NULL;
    return scenario->base || node_blame(key, error);
}

/* Nothing else of a handed-in file is looked at. */
static bool take_steps_alone(Scenario *scenario, GError **error)
{
    const Node *root = scenario->document->root;
    const char *exercise = scenario->overrides->exercise;

    scenario->keys[KEY_STEPS] = node_find(root, "steps");
    if (!scenario->keys[KEY_STEPS]) {
        return node_error(root, error, "'steps' is missing");
    }
    scenario->base = read_as(AS_A_BASE, exercise, scenario->overrides, error);
    return scenario->base && (scenario->base->keys[KEY_EXERCISE] ||
                              bad_input(error, "%s: 'exercise' is missing", exercise));
}

static bool take_all_keys(Scenario *scenario, Role role, GError **error)
{
    const Node *const *keys = scenario->keys;

    if (!take_keys(scenario, role, error) || !node_check_names(keys[KEY_PARAMETERS], error) ||
        !node_check_names(keys[KEY_OPTIONS], error) || !node_check_names(keys[KEY_SWEEP], error)) {
        return false;
    }
    pick_seed(scenario);
    if (keys[KEY_BASE]) {
        return role == AS_A_BASE
                   ? node_error(keys[KEY_BASE], error, "a base cannot have one of its own")
                   : take_base(scenario, error);
    }
    return take_target(scenario, error) &&
           (!keys[KEY_ATTACK] || attack_parse(keys[KEY_ATTACK], &scenario->attack, error));
}

static Scenario *parse(const char *path, const char *text, const Overrides *overrides, Role role,
                       GError **error)
{
    g_autoptr(Scenario) scenario = g_new0(Scenario, 1);
    const Node *sweep = NULL;

    scenario->text = g_strdup(text);
    scenario->overrides = overrides_copy(overrides);
    scenario->axes = g_array_new(FALSE, FALSE, sizeof(Axis));
    g_array_set_clear_func(scenario->axes, axis_clear);
    scenario->points = 1;
    scenario->document = document_parse(path, text, error);
    if (!scenario->document ||
        !(overrides->exercise && role == TO_RUN ? take_steps_alone(scenario, error)
                                                : take_all_keys(scenario, role, error))) {
        return NULL;
    }
    sweep = scenario->keys[KEY_SWEEP];
    for (uint32_t pair = 0; sweep && pair < node_pairs(sweep); pair++) {
        if (!add_axis(scenario, node_key(sweep, pair), node_value(sweep, pair), error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&scenario);
}

Scenario *scenario_parse(const char *path, const char *text, const Overrides *overrides,
                         GError **error)
{
    return parse(path, text, overrides, TO_RUN, error);
}

static Scenario *read_as(Role role, const char *path, const Overrides *overrides, GError **error)
{
    g_autofree char *text = document_read_text(path, "a scenario", error);

    return text ? parse(path, text, overrides, role, error) : NULL;
}

Scenario *scenario_open(const char *path, const Overrides *overrides, GError **error)
{
    return read_as(TO_OPEN, path, overrides, error);
}

Scenario *scenario_read(const char *path, const Overrides *overrides, GError **error)
{
    return read_as(TO_RUN, path, overrides, error);
}

void scenario_free(Scenario *scenario)
{
    g_clear_pointer(&scenario->document, document_free);
    g_clear_pointer(&scenario->base, scenario_free);
    g_clear_pointer(&scenario->target, target_free);
    overrides_free(scenario->overrides);
    g_array_unref(scenario->axes);
    g_free(scenario->fault_trials);
    g_free(scenario->text);
    g_free(scenario);
}

char *scenario_title(const Scenario *scenario)
{
    return document_title(scenario->document, scenario->keys[KEY_NAME]);
}

bool scenario_has_setting(const Scenario *scenario, const char *name, Suggestion *suggestion)
{
    const Target *target = scenario->target;
    const Node *const maps[] = {scenario->keys[KEY_PARAMETERS], scenario->keys[KEY_SWEEP],
                                target ? target->keys[TARGET_PARAMETERS] : NULL};
    const int32_t asset = target ? text_choose(name, asset_names, "", NULL) : -1;
    bool is_known = asset >= 0 && asset_is_cells((AssetId)asset);

    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        for (uint32_t pair = 0; maps[i] && pair < node_pairs(maps[i]); pair++) {
            suggestion_offer(suggestion, node_key(maps[i], pair)->text->str);
        }
        is_known |= node_find(maps[i], name) != NULL;
    }
    return is_known || (scenario->base && scenario_has_setting(scenario->base, name, suggestion));
}

const char *scenario_axis_value(const Scenario *scenario, uint32_t axis, uint64_t point)
{
    const GPtrArray *values = g_array_index(scenario->axes, Axis, axis).values;

    for (uint32_t later = axis + 1; later < scenario->axes->len; later++) {
        point /= g_array_index(scenario->axes, Axis, later).values->len;
    }
    return values->pdata[point % values->len];
}
