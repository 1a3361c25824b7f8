#include "emulator/features/inspect/checks.h"

#include <string.h>

#include "emulator/features/inspect/overflows.h"
#include "emulator/features/inspect/secrets.h"
#include "emulator/features/target/compile.h"
#include "emulator/scenario/arguments.h"

const char *const check_names[CHECK_KINDS + 1] = {"uninitialised", "stack", "secrets"};

extern const Feature inspect_feature;

typedef struct {
    const char *kinds, *puf, *suppress; /* flags */
    Checks *checks;
} InspectPlan;

typedef struct {
    const Node *kinds, *puf, *suppress;
    bool fails;
} CheckKeys;

static const Field check_keys[] = {
    FIELD("for", field_node, CheckKeys, kinds,
          "What to look for: uninitialised, stack, secrets or all",
          FIELD_REQUIRED | FIELD_SHORTHAND | FIELD_SEVERAL),
    FIELD("puf", field_node, CheckKeys, puf, "RAM that may be read unwritten", FIELD_SEVERAL),
    FIELD("suppress", field_node, CheckKeys, suppress, "A file of findings to leave out",
          FIELD_SEVERAL),
    FIELD("fail", field_truth, CheckKeys, fails, "Whether findings fail the trial",
          .initial = "true"),
    {0},
};

const Checks *plan_checks(const Plan *plan)
{
    return ((const InspectPlan *)plan_part(plan, &inspect_feature))->checks;
}

static int32_t choose_check(const char *name, GError **error)
{
    return text_same(name, "uninitialized") ? CHECK_UNINITIALISED
                                            : text_choose(name, check_names, "check", error);
}

static bool add_suppression(char **words, GArray *suppressions, GError **error)
{
    static const char *const ways[] = {"variable", "function", "line", NULL};
    const int32_t kind = g_strv_length(words) == 3 ? choose_check(words[0], error) : -1;
    const int32_t by = kind >= 0 ? text_choose(words[1], ways, "kind of name", error) : -1;

    if (by >= 0 && !words[2][strspn(words[2], strchr(words[2], '*') ? "*?:" : ":")]) {
        return bad_input(error,
                         "'%s' matches every name, so the check could not fail; narrow it, or "
                         "leave the check out",
                         words[2]);
    }
    if (by >= 0) {
        g_array_append_vals(
            suppressions,
            &(Suppression){(CheckKind)kind, (SuppressedBy)by, g_pattern_spec_new(words[2])}, 1);
    }
    return by >= 0 || (g_strv_length(words) != 3 &&
                       bad_input(error, "write a check, a kind of name and a pattern, as in "
                                        "'uninitialised function hash_*'"));
}

static bool is_title(char **words)
{
    return choose_check(words[0], NULL) < 0 &&
           (g_strv_length(words) != 3 ||
            !g_regex_match_simple("^(variable|function|line)$", words[1], G_REGEX_CASELESS, 0));
}

bool suppressions_read(const char *path, GArray *suppressions, GError **error)
{
    g_autofree char *text = document_read_text(path, "a list of suppressions", error);
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;
    g_autoptr(GRegex) blanks = g_regex_new("[\\s\\x{a0}]+", 0, 0, NULL);
    bool is_first = true;

    for (uint32_t i = 0; lines && lines[i]; i++) {
        g_auto(GStrv) words = NULL;

        lines[i][strcspn(lines[i], "#")] = '\0';
        if (!*g_strstrip(lines[i])) {
            continue;
        }
        words = g_regex_split(blanks, lines[i], 0);
        if (!(is_first && is_title(words)) && !add_suppression(words, suppressions, error)) {
            return error_within(error, "%s:%u: ", path, i + 1);
        }
        is_first = false;
    }
    return text != NULL;
}

static void suppression_clear(void *suppression)
{
    g_pattern_spec_free(((Suppression *)suppression)->pattern);
}

/* A flag's value as a list, parted at its commas. */
static const Node *node_of_flag(Plan *plan, const char *flag, const char *value)
{
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    Node *list = plan_own(plan, g_new(Node, 1), g_free);

    *list = (Node){NODE_LIST, flag, 1, 1,
                   .items = plan_own(plan, g_ptr_array_new_with_free_func(g_free),
                                     (GDestroyNotify)g_ptr_array_unref)};
    for (uint32_t i = 0, column = 1; items[i]; i++) {
        const uint32_t length = (uint32_t)strlen(items[i]);
        const Node item = {NODE_SCALAR, flag, 1, column,
                           .text = plan_string(plan, g_strstrip(items[i]))};

        g_ptr_array_add(list->items, g_memdup2(&item, sizeof item));
        column += length + 1;
    }
    return list;
}

static bool names_a_secret(const CompiledTarget *compiled)
{
    bool is_named = false;

    for (AssetId id = 0; compiled && id < ASSETS_TO_NAME; id++) {
        is_named |= asset_is_secret(id) && compiled->assets[id].presence == ASSET_IS_NAMED;
    }
    return is_named;
}

static bool take_kinds(Plan *plan, const Node *list, Checks *checks, GError **error)
{
    if (node_list_length(list) == 0) {
        return node_error(list, error, "name a check: uninitialised, stack, secrets or all");
    }
    for (uint32_t i = 0; i < node_list_length(list); i++) {
        const Node *item = node_list_item(list, i);
        const char *name = plan_text(plan, item, error);
        const int32_t kind =
            name && !text_same(name, "all") ? choose_check(name, error) : CHECK_KINDS;

        if (!name || kind < 0) {
            return name && node_blame(item, error);
        }
        if (kind == CHECK_SECRETS && !require_target(plan, item, error)) {
            return false;
        }
        if (kind == CHECK_SECRETS && !names_a_secret(plan_target(plan))) {
            return bad_input(error,
                             "%s: there is no secret to look for; name a seed, the key or their "
                             "cells under 'assets'",
                             plan_target(plan)->target->document->path);
        }
        for (int32_t each = 0; each < CHECK_KINDS; each++) {
            checks->wants[each] |=
                each == kind || (kind == CHECK_KINDS &&
                                 (each != CHECK_SECRETS || names_a_secret(plan_target(plan))));
        }
    }
    return true;
}

/* The checks follow the first bank alone. */
static void add_region(const Plan *plan, Checks *checks, const Asset *asset)
{
    if (asset->memory == machine_memory(plan->config.machine, MEMORY_SRAM)) {
        g_array_append_vals(checks->puf, &(SramRange){asset->offset, asset->size}, 1);
    }
}

static bool take_regions(Plan *plan, const Node *list, Checks *checks, GError **error)
{
    for (uint32_t i = 0; list && i < node_list_length(list); i++) {
        Asset region = {0};

        if (!asset_compile(plan, node_list_item(list, i), ASSET_SEED_CELLS, &region, error)) {
            return false;
        }
        add_region(plan, checks, &region);
    }
    return true;
}

static bool take_suppressions(Plan *plan, const Node *list, Checks *checks, GError **error)
{
    for (uint32_t i = 0; list && i < node_list_length(list); i++) {
        const char *name = plan_text(plan, node_list_item(list, i), error);
        g_autofree char *path = name ? plan_path(plan, name) : NULL;

        if (!path || !suppressions_read(path, checks->suppressions, error)) {
            return path && node_blame(node_list_item(list, i), error);
        }
    }
    return true;
}

static bool take_key(Plan *plan, const Node *node, Checks *checks, GError **error)
{
    CheckKeys keys = {0};

    if (!plan_read(plan, check_keys, node, &keys, error)) {
        return false;
    }
    checks->fails = keys.fails;
    return take_kinds(plan, keys.kinds, checks, error) &&
           take_regions(plan, keys.puf, checks, error) &&
           take_suppressions(plan, keys.suppress, checks, error);
}

static bool take_flags(Plan *plan, const InspectPlan *flags, Checks *checks, GError **error)
{
    return (!flags->kinds ||
            take_kinds(plan, node_of_flag(plan, "--check", flags->kinds), checks, error)) &&
           (!flags->puf ||
            take_regions(plan, node_of_flag(plan, "--puf", flags->puf), checks, error)) &&
           (!flags->suppress || suppressions_read(flags->suppress, checks->suppressions, error));
}

static bool covers_sram(const GArray *ranges, uint32_t sram_size)
{
    uint32_t covered = 0;

    for (guint i = 0; i < ranges->len;) {
        const SramRange *range = &g_array_index(ranges, SramRange, i++);

        if (range->offset <= covered && range->offset + range->size > covered) {
            covered = range->offset + range->size;
            i = 0;
        }
    }
    return covered >= sram_size;
}

/* A scenario may still flash firmware with symbols, so there the inspector decides, at the end. */
static bool can_fail(const Plan *plan, const Checks *checks, GError **error)
{
    const bool is_scenario = plan->compiler.folder != NULL;
    bool has_symbols = false;

    for (guint i = 0; i < plan->firmware->len; i++) {
        has_symbols |= overflows_can_check(plan->firmware->pdata[i]);
    }
    if (checks->wants[CHECK_STACK] && !is_scenario && plan->firmware->len && !has_symbols) {
        return bad_input(error, "--check: " OVERFLOWS_NEED_SYMBOLS);
    }
    return !checks->wants[CHECK_UNINITIALISED] ||
           !covers_sram(checks->puf, machine_memory(plan->config.machine, MEMORY_SRAM)->size) ||
           bad_input(error, "'puf' covers all of RAM, so no read could be found uninitialised");
}

static void search_secrets(Session *session, GBytes *const values[ASSETS])
{
    if (inspector_of(session) && inspector_of(session)->writers) {
        secrets_search(inspector_of(session), values);
    }
}

static bool compile(Plan *plan, const Scenario *scenario, GError **error)
{
    InspectPlan *own = plan_part(plan, &inspect_feature);
    const Node *node = scenario_key(scenario, "check");
    Checks *checks = NULL;

    if (!node && !own->kinds) {
        return (!own->puf && !own->suppress) ||
               bad_input(error, "--%s goes with --check", own->puf ? "puf" : "suppress");
    }
    own->checks = checks = plan_own(plan, g_new0(Checks, 1), g_free);
    plan->uses_source_lines = true; /* for suppressions */
    target_set_boot_listener(plan, search_secrets);
    checks->fails = true;
    checks->line = node ? node->line : 1;
    checks->puf =
        plan_own(plan, g_array_new(FALSE, FALSE, sizeof(SramRange)), (GDestroyNotify)g_array_unref);
    checks->suppressions = plan_own(plan, g_array_new(FALSE, FALSE, sizeof(Suppression)),
                                    (GDestroyNotify)g_array_unref);
    g_array_set_clear_func(checks->suppressions, suppression_clear);
    for (AssetId id = 0; plan_target(plan) && id < ASSETS_TO_NAME; id++) {
        if (asset_is_cells(id) || id == ASSET_MARKER) {
            add_region(plan, checks, &plan_target(plan)->assets[id]);
        }
    }
    return (!node || take_key(plan, node, checks, error)) && take_flags(plan, own, checks, error) &&
           can_fail(plan, checks, error);
}

static void attach(Session *session, const Plan *plan)
{
    if (plan_checks(plan)) {
        inspector_start(session, plan_checks(plan));
        inspector_attach(session);
    }
}

static void judge(Session *session, const Plan *plan)
{
    if (plan_checks(plan)) {
        inspector_judge(inspector_of(session));
    }
}

static const Field options[] = {
    FIELD("check", field_text, InspectPlan, kinds, "Findings to look for, which fail the run",
          FIELD_SEVERAL, .example = "LIST",
          .choices = (const char *const[]){"uninitialised", "stack", "secrets", "all", NULL}),
    FIELD("puf", field_text, InspectPlan, puf,
          "RAM that may be read unwritten, as symbols or ADDRESS:SIZE", FIELD_SEVERAL,
          .example = "LIST"),
    FIELD("suppress", field_text, InspectPlan, suppress, "A file that lists findings to ignore",
          .example = "FILE"),
    {0},
};

const Feature inspect_feature = {
    sizeof(InspectPlan),
    .options = options,
    .keys =
        (const Field[]){
            FILE_KEY("check", field_map, "Turns on checks for defects", .fields = check_keys), {0}},
    .compile[AFTER_BOARD] = compile,
    .attach = attach,
    .judge = judge,
};
