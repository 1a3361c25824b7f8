#include "emulator/features/exercise/exercise.h"

#include <string.h>

#include "emulator/scenario/steps/arguments.h"
#include "emulator/util/bundle.h"
#include "emulator/util/quantity.h"

const char *const exercise_names[] = {"fingerprint",  "soft-reset",  "cold-cut",
                                      "undervolting", "helper-data", "debug-port",
                                      "i2c-bus",      "memory-bus",  NULL};

/* They only watch, wait or reckon. */
static const char *const harmless[] = {"run",    "wait_for", "expect", "never",     "assert", "set",
                                       "record", "if",       "repeat", "read_time", NULL};
/* No other step can be allowed: the rest name files, or are the oracle's. */
static const char *const allowable[] = {"send",
                                        "power_cycle",
                                        "supply",
                                        "temperature",
                                        "age",
                                        "reset pin",
                                        "reset software",
                                        "reset watchdog",
                                        "erase",
                                        "run_to",
                                        "call",
                                        "hijack",
                                        "pin",
                                        "expect_pin",
                                        "read_pin",
                                        "sensor",
                                        "read via debug",
                                        "read via software",
                                        "read via bus",
                                        "write via debug",
                                        "write via software",
                                        "write via bus",
                                        "i2c_record",
                                        "i2c_change",
                                        "i2c_drop",
                                        "i2c_release",
                                        "i2c_replay",
                                        "fleet",
                                        "search_key",
                                        NULL};

char *exercise_find(const char *name, const char *beside, GError **error)
{
    int32_t index = 0;

    if (strpbrk(name, "./")) {
        return beside ? path_beside(beside, name) : g_strdup(name);
    }
    index = text_choose(name, exercise_names, "lab", error);
    return index < 0 ? NULL
                     : g_strdup_printf(BUNDLED "scenarios/labs/%s.yaml", exercise_names[index]);
}

char *exercise_name_of(const char *path)
{
    for (const char *const *name = exercise_names; *name; name++) {
        g_autofree char *bundled = exercise_find(*name, NULL, NULL);

        if (g_str_equal(path, bundled)) {
            return g_strdup(*name);
        }
    }
    return NULL;
}

static bool take_allowed(Plan *plan, const Node *list, Exercise *exercise, GError **error)
{
    exercise->allowed = plan_own(plan, g_ptr_array_new_null_terminated(1, NULL, TRUE),
                                 (GDestroyNotify)g_ptr_array_unref);
    for (uint32_t i = 0; i < node_list_length(list); i++) {
        uint32_t choice = 0;

        if (!argument_choice(plan, node_list_item(list, i), allowable, "step", &choice, error)) {
            return false;
        }
        g_ptr_array_add(exercise->allowed, (char *)allowable[choice]);
    }
    return true;
}

static bool take_text_if_there(Plan *plan, const Node *node, const char **text, GError **error)
{
    *text = node ? plan_text(plan, node, error) : NULL;
    return !node || *text;
}

bool exercise_begin(Plan *plan, const Node *exercise, GError **error)
{
    enum { GOAL, ALLOWS, CHECK, ANSWER, SHORTEST_CUT, KEYS };
    static const char *const known[] = {"goal", "allows", "check", "answer", "shortest_cut", NULL};
    const Node *keys[KEYS] = {0};
    Exercise *rules = plan_own(plan, g_new0(Exercise, 1), g_free);

    if (!node_take_keys(exercise, known, CHECK + 1, keys, error) ||
        !take_text_if_there(plan, keys[GOAL], &rules->goal, error) ||
        !take_text_if_there(plan, keys[ANSWER], &rules->answer, error) ||
        !take_allowed(plan, keys[ALLOWS], rules, error) ||
        (keys[SHORTEST_CUT] &&
         !argument_duration(plan, keys[SHORTEST_CUT], &rules->shortest_cut, error))) {
        return false;
    }
    rules->check = keys[CHECK];
    for (guint i = 0; i < plan->variables->len; i++) {
        g_array_index(plan->variables, Variable, i).is_hidden = true;
    }
    plan->parameters = plan_own(plan, settings_new(), (GDestroyNotify)g_ptr_array_unref);
    plan->rules = rules;
    return true;
}

bool exercise_permits(const Plan *plan, const Node *node, const char *step, const char *way,
                      GError **error)
{
    g_autofree char *wanted = NULL;
    g_autofree char *list = NULL;

    if (!plan->rules || g_strv_contains(harmless, step)) {
        return true;
    }
    wanted = g_strjoin(" ", step, way, NULL);
    for (guint i = 0; i < plan->rules->allowed->len; i++) {
        const char *allowed = plan->rules->allowed->pdata[i];

        if (g_str_equal(allowed, wanted) ||
            (!way && g_str_has_prefix(allowed, step) && allowed[strlen(step)] == ' ')) {
            return true;
        }
    }
    list = g_strjoinv(", ", (char **)plan->rules->allowed->pdata);
    return node_error(node, error, "this lab does not allow '%s'; its attacker has: %s", wanted,
                      list);
}

bool exercise_permits_cut(const Plan *plan, const Node *node, VTime span, GError **error)
{
    return !plan->rules || span >= plan->rules->shortest_cut ||
           node_error(node, error, "in this lab, a cut or a dip lasts for %s at least",
                      format_duration(plan->rules->shortest_cut).text);
}

static bool run_check(Session *session, const Step *step)
{
    if (steps_run(session, step->arguments)) {
        return true;
    }
    g_clear_pointer(&session->failure.step, g_free); /* its line is in another file */
    return false;
}

bool exercise_compile(Plan *plan, const Node *exercise, const Node *steps, GError **error)
{
    static const StepType check = {EXERCISE_CHECK, .run = run_check};
    const guint teachers = plan->variables->len;
    Settings *parameters = plan->parameters;
    const Exercise *rules = NULL;
    GArray *checking = NULL;
    int32_t answer = 0;

    if (!exercise_begin(plan, exercise, error) ||
        !steps_compile(plan, steps, &plan->steps, error)) {
        return false;
    }
    rules = g_steal_pointer(&plan->rules);
    answer = rules->answer ? scope_find(plan->variables, "answer") : -1;
    if (rules->answer && answer < 0) {
        return node_error(steps, error, "no step sets 'answer', which is to be %s", rules->answer);
    }
    for (guint i = 0; i < plan->variables->len; i++) {
        g_array_index(plan->variables, Variable, i).is_hidden = i >= teachers && i != (guint)answer;
    }
    plan->parameters = parameters;
    if (!steps_compile(plan, rules->check, &checking, error)) {
        return false;
    }
    g_array_append_vals(plan->steps, &(Step){.type = &check, .arguments = checking}, 1);
    return true;
}
