#include "emulator/scenario/scenario.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/hw/config_fields.h"
#include "emulator/scenario/arguments.h"
#include "emulator/scenario/boards.h"
#include "emulator/util/bundle.h"
#include "emulator/util/error.h"

#define LABS BUNDLED "scenarios/labs/"

enum { MOST_POINTS = 100000 };

typedef enum { TO_RUN, TO_OPEN, AS_A_BASE } Role;

static const Field board_keys[] = {
    FILE_KEY("coldcell", field_node, "The format's version", FIELD_REQUIRED),
    FILE_KEY("name", field_node, "The title that reports show"),
    FILE_KEY("firmware", field_node,
             "The firmware files, relative to this file; FILE@ADDRESS places a raw image",
             FIELD_SEVERAL),
    FILE_KEY("parameters", field_node, "Defaults for ${name} in any value", FIELD_NAMED),
    FILE_KEY("options", field_node, "The machine's own options; `coldcell machines` lists them",
             FIELD_NAMED),
    FILE_KEY("parts", field_node, "Parts to add to the machine; the value `none` removes one",
             FIELD_NAMED),
    {0},
};

static const Field scenario_keys[] = {
    FILE_KEY("steps", field_steps, "The steps of each trial", FIELD_LIST),
    FILE_KEY("setup", field_steps,
             "Steps that run once for each point; every trial starts from where they end",
             FIELD_LIST | KEY_OF_BASE),
    FILE_KEY(
        "sweep", field_node,
        "Lists or ranges of values for parameters and board options; each combination is a point",
        FIELD_NAMED | FIELD_SEVERAL, .example = "1..20"),
    FILE_KEY("trials", field_count, "The number of trials at each point"),
    FILE_KEY("require", field_node, "A claim about all trials of each point",
             .example = "rate(NAME) > 0.9"),
    FILE_KEY("base", field_node, "A scenario or a lab that provides the keys that this file lacks"),
    {0},
};

enum { BOARD_TABLES = 4 };

const Field *const *board_key_tables(const Field *own)
{
    static _Thread_local const Field *tables[BOARD_TABLES + 1] = {board_keys, board_options,
                                                                  health_options};

    tables[BOARD_TABLES - 1] = own;
    return tables;
}

const Field *const *scenario_key_tables(void)
{
    static _Thread_local const Field *tables[BOARD_TABLES + MOST_FEATURES + 1];
    size_t count = BOARD_TABLES;

    memcpy(tables, board_key_tables(scenario_keys), sizeof(const Field *[BOARD_TABLES]));
    for (const Feature *const *feature = features; *feature; feature++) {
        tables[count] = (*feature)->keys;
        count += tables[count] != NULL;
    }
    return tables;
}

bool file_check_keys(const Document *document, const Field *const *tables, GError **error)
{
    const Node *root = document->root;
    const Node *name = node_find(root, "name");

    return document_check_format(document, error) && fields_check_keys(tables, root, error) &&
           (!name || node_require(name, NODE_SCALAR, error)) &&
           node_check_names(node_find(root, "parameters"), error) &&
           node_check_names(node_find(root, "options"), error) &&
           node_check_names(node_find(root, "sweep"), error);
}

const Node *scenario_key(const Scenario *scenario, const char *name)
{
    return scenario->document && (!scenario->has_only_steps || g_str_equal(name, "steps"))
               ? node_find(scenario->document->root, name)
               : NULL;
}

const Scenario *scenario_base(const Scenario *scenario)
{
    return scenario->base ? scenario->base : scenario;
}

static void *read_course(G_GNUC_UNUSED void *unused)
{
    g_autofree char *text = document_read_text(LABS "course.txt", "a list of labs", NULL);

    return g_strsplit(text ? g_strstrip(text) : "", "\n", -1);
}

const char *const *lab_names(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, read_course, NULL);
}

char *scenario_find(const char *name, const char *beside, GError **error)
{
    int32_t index = 0;

    if (strpbrk(name, "./")) {
        return beside ? path_beside(beside, name) : g_strdup(name);
    }
    index = text_choose(name, lab_names(), "lab", error);
    return index < 0 ? NULL : g_strconcat(LABS, lab_names()[index], ".yaml", NULL);
}

static const char *other_file(const Node *root, bool is_to_run)
{
    const char *advice =
        node_find(root, "mcu") && !node_find(root, "steps")
            ? "this is a board file; give it as --machine, or as a scenario's 'machine'"
            : NULL;

    for (const Feature *const *feature = features; *feature && !advice; feature++) {
        advice = (*feature)->other_file && !node_find(root, "steps")
                     ? (*feature)->other_file(root, is_to_run)
                     : NULL;
    }
    return advice;
}

bool file_only_describes(const char *path)
{
    g_autofree char *text = document_read_text(path, "a scenario", NULL);
    g_autoptr(Document) document = text ? document_parse(path, text, NULL) : NULL;

    return document && other_file(document->root, true);
}

static bool check_has_steps(const Scenario *scenario, GError **error)
{
    return scenario_key(scenario, "steps") ||
           node_error(scenario->document->root, error, "'steps' is missing");
}

static bool check_keys(const Scenario *scenario, Role role, GError **error)
{
    const Node *root = scenario->document->root;
    const char *advice = other_file(root, role == TO_RUN);

    return (!advice || node_error(root, error, "%s", advice)) &&
           file_check_keys(scenario->document, scenario_key_tables(), error) &&
           (role != TO_RUN || check_has_steps(scenario, error));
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

    for (uint32_t i = 0; !found && machine_bundled(i); i++) {
        found = config_is_machine_option(machine_bundled(i), name);
    }
    return found;
}

static bool check_is_used(const Scenario *scenario, const Node *key, GError **error)
{
    g_autofree char *placeholder = g_strdup_printf("${%s}", key->text->str);
    const Node *parameters = scenario_key(scenario, "parameters");
    Suggestion suggestion = {.wrong = key->text->str};

    if (strcasestr(scenario->text, placeholder)) {
        return true;
    }
    for (uint32_t i = 0; config_option_at(i); i++) {
        suggestion_offer(&suggestion, config_option_at(i)->name);
    }
    for (uint32_t pair = 0; parameters && pair < node_pairs(parameters); pair++) {
        suggestion_offer(&suggestion, node_key(parameters, pair)->text->str);
    }
    return node_error(key, error, "'%s' is not a parameter or a board option%s", key->text->str,
                      suggestion_hint(&suggestion));
}

static const Node *underlay_key(const Scenario *scenario, const char *name)
{
    return scenario->underlay ? node_find(scenario->underlay->root, name) : NULL;
}

/* A target that is about one chip, as one with a stored state is, has no key on any other. */
static char *fixed_by_underlay(const Scenario *scenario, const Axis *axis)
{
    const Node *chip = underlay_key(scenario, "chip");

    if (!scenario->underlay || axis->is_parameter || !text_same(axis->key->text->str, "chip")) {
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
        node_find(scenario_key(scenario, "parameters"), name) ||
        (scenario->base && node_find(scenario_key(scenario->base, "parameters"), name)) ||
        node_find(underlay_key(scenario, "parameters"), name);
    Axis axis = {key, is_declared || !is_board_option(name),
                 g_ptr_array_new_with_free_func(g_free)};
    const char *flag = axis.is_parameter ? NULL : settings_get(scenario->overrides->options, name);
    const char *set = flag ? flag : settings_get(scenario->overrides->parameters, name);
    g_autofree char *fixed = set ? g_strdup(set) : fixed_by_underlay(scenario, &axis);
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
    const Node *seed = scenario_key(scenario, "seed");

    if (seed && text_same(seed->text->str, "random") &&
        !settings_get(scenario->overrides->options, "seed")) {
        settings_put(scenario->overrides->options, "seed", "random");
    }
    scenario->picked_seed = overrides_pick_seed(scenario->overrides);
}

static bool open_features(Scenario *scenario, GError **error)
{
    bool sound = true;

    for (const Feature *const *feature = features; sound && *feature; feature++) {
        sound = !(*feature)->open || (*feature)->open(scenario, error);
    }
    return sound;
}

static Scenario *read_as(Role role, const char *path, const Overrides *overrides, GError **error);

static bool take_base(Scenario *scenario, GError **error)
{
    const Node *key = scenario_key(scenario, "base");
    g_autofree char *path = NULL;

    for (const Field *const *table = scenario_key_tables(); *table; table++) {
        for (const Field *field = *table; field->name; field++) {
            if (field->flags & KEY_OF_BASE && scenario_key(scenario, field->name)) {
                return node_error(scenario_key(scenario, field->name), error,
                                  "with a base, '%s' goes there", field->name);
            }
        }
    }
    if (!node_require(key, NODE_SCALAR, error)) {
        return false;
    }
    path = scenario_find(key->text->str, scenario->document->path, error);
    scenario->base = path ? read_as(AS_A_BASE, path, scenario->overrides, error) : NULL;
    return scenario->base || node_blame(key, error);
}

static bool take_steps_alone(Scenario *scenario, GError **error)
{
    scenario->has_only_steps = true;
    if (check_has_steps(scenario, error)) {
        scenario->base =
            read_as(AS_A_BASE, scenario->overrides->exercise, scenario->overrides, error);
    }
    return scenario->base != NULL;
}

static bool take_all_keys(Scenario *scenario, Role role, GError **error)
{
    const Node *base = scenario_key(scenario, "base");

    if (!check_keys(scenario, role, error)) {
        return false;
    }
    pick_seed(scenario);
    if (base) {
        return role == AS_A_BASE ? node_error(base, error, "a base cannot have one of its own")
                                 : take_base(scenario, error);
    }
    return scenario_split_boards(scenario, error) && open_features(scenario, error);
}

static Scenario *scenario_new(const Overrides *overrides)
{
    Scenario *scenario = g_new0(Scenario, 1);

    scenario->overrides = overrides_copy(overrides);
    scenario->axes = g_array_new(FALSE, FALSE, sizeof(Axis));
    g_array_set_clear_func(scenario->axes, axis_clear);
    scenario->points = 1;
    return scenario;
}

Scenario *scenario_of_flags(const Overrides *overrides, GError **error)
{
    g_autoptr(Scenario) scenario = scenario_new(overrides);

    return open_features(scenario, error) ? g_steal_pointer(&scenario) : NULL;
}

static Scenario *parse(const char *path, const char *text, const Overrides *overrides, Role role,
                       GError **error)
{
    g_autoptr(Scenario) scenario = scenario_new(overrides);
    const Node *sweep = NULL;

    scenario->text = g_strdup(text);
    scenario->document = document_parse(path, text, error);
    if (!scenario->document ||
        !(overrides->exercise && role == TO_RUN ? take_steps_alone(scenario, error)
                                                : take_all_keys(scenario, role, error))) {
        return NULL;
    }
    sweep = scenario_key(scenario, "sweep");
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

Scenario *scenario_of_boards(const Overrides *overrides, GError **error)
{
    return parse("boards", overrides->boards, overrides, TO_OPEN, error);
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
    g_clear_pointer(&scenario->views, g_ptr_array_unref);
    g_datalist_clear(&scenario->parts);
    overrides_free(scenario->overrides);
    g_array_unref(scenario->axes);
    g_free(scenario->text);
    g_free(scenario);
}

char *scenario_title(const Scenario *scenario)
{
    return document_title(scenario->document, scenario_key(scenario, "name"));
}

static bool has_setting(const Scenario *scenario, const char *name, Suggestion *suggestion)
{
    const Node *const maps[] = {scenario_key(scenario, "parameters"),
                                scenario_key(scenario, "sweep"),
                                underlay_key(scenario, "parameters")};
    bool is_known = false;

    for (const Feature *const *feature = features; *feature; feature++) {
        is_known |= (*feature)->has_parameter && (*feature)->has_parameter(scenario, name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        for (uint32_t pair = 0; maps[i] && pair < node_pairs(maps[i]); pair++) {
            suggestion_offer(suggestion, node_key(maps[i], pair)->text->str);
        }
        is_known |= node_find(maps[i], name) != NULL;
    }
    return is_known || (scenario->base && has_setting(scenario->base, name, suggestion));
}

bool scenarios_check_parameters(const GPtrArray *scenarios, const Settings *parameters,
                                GError **error)
{
    for (guint i = 0; i < parameters->len; i += 2) {
        Suggestion suggestion = {.wrong = parameters->pdata[i]};
        bool is_known = false;

        for (guint j = 0; j < scenarios->len; j++) {
            is_known |= has_setting(scenarios->pdata[j], suggestion.wrong, &suggestion);
        }
        if (!is_known) {
            return bad_input(error, "--set: there is no parameter '%s'%s", suggestion.wrong,
                             suggestion_hint(&suggestion));
        }
    }
    return true;
}

Overrides *scenario_own_overrides(const Scenario *scenario)
{
    Overrides *overrides = overrides_copy(scenario->overrides);

    for (guint i = overrides->parameters->len; i > 0; i -= 2) {
        const char *name = overrides->parameters->pdata[i - 2];

        if (!has_setting(scenario, name, &(Suggestion){.wrong = name})) {
            g_ptr_array_remove_range(overrides->parameters, i - 2, 2);
        }
    }
    return overrides;
}

const char *scenario_axis_value(const Scenario *scenario, uint32_t axis, uint64_t point)
{
    const GPtrArray *values = g_array_index(scenario->axes, Axis, axis).values;

    for (uint32_t later = axis + 1; later < scenario->axes->len; later++) {
        point /= g_array_index(scenario->axes, Axis, later).values->len;
    }
    return values->pdata[point % values->len];
}
