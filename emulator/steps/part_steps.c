/* set_part, expect_part and read_part. Each takes a map from parts to what is to be done with their
 * value, or with each of their registers. */
#include "emulator/steps/part_steps.h"

#include "emulator/sim/wait.h"
#include "emulator/util/text.h"

typedef enum { SETS, EXPECTS, READS } Action;

typedef struct {
    const PartSpec *part;
    uint32_t at;
    const Expr *value; /* or else: */
    uint32_t index;    /* of one of the part's words, or of a variable */
} Entry;

const PartSpec *argument_part(Plan *plan, const Node *step, const Node *name,
                              bool (*suits)(const PartView *view), const char *what, GError **error)
{
    const Machine *machine = plan->config.machine;
    g_autofree const PartSpec **parts = g_new0(const PartSpec *, machine->part_count + 1);
    g_autofree const char **names = g_new0(const char *, machine->part_count + 1);
    uint32_t count = 0;
    uint32_t choice = 0;

    for (const PartSpec *part = machine->parts; part < machine->parts + machine->part_count;
         part++) {
        if (part->type->view && suits(part->type->view)) {
            names[count] = part->name;
            parts[count++] = part;
        }
    }
    if (count == 0 || (!name && count > 1)) {
        (void)node_error(step, error,
                         count ? "'part' is missing, and the board has more than one %s"
                               : "the board has no %s; add one to its 'parts'",
                         what);
        return NULL;
    }
    return !name || argument_choice(plan, name, names, what, &choice, error) ? parts[choice] : NULL;
}

bool wait_for_parts(Session *session, const Step *step, VTime settling,
                    char *(*unmet)(Session *session, const Step *step))
{
    const VTime deadline = session_after(session, step->within);

    for (;;) {
        g_autofree char *expected = unmet(session, step);
        Outcome outcome = OUTCOME_TIME_UP;

        if (!expected || session->status != TRIAL_PASSED) {
            return session->status == TRIAL_PASSED;
        }
        outcome = session_wait_for_event(session, deadline, HAPPENED_PART);
        if (outcome != OUTCOME_HAPPENED) {
            return session_fail_with(session, g_steal_pointer(&expected), outcome, step->within);
        }
        if (settling && session->board->state.now < deadline &&
            !session_pass_time(session, MIN(settling, deadline - session->board->state.now))) {
            return false;
        }
    }
}

static bool can_get(const PartView *view)
{
    return view->get;
}

static bool can_set(const PartView *view)
{
    return view->set;
}

static bool parse_entry(Plan *plan, const Node *node, Action action, Entry entry, GArray *entries,
                        GError **error)
{
    const char *const *words = entry.part->type->view->words;
    const bool parsed =
        action == READS ? argument_variable(plan, node, VALUE_NUMBER, &entry.index, error)
        : words         ? argument_choice(plan, node, words, "state", &entry.index, error)
                : argument_expression(plan, node, TAKES_NUMBER | TAKES_HEX, &entry.value, error);

    g_array_append_val(entries, entry);
    return parsed;
}

static bool parse_registers(Plan *plan, const Node *map, Action action, const PartSpec *part,
                            GArray *entries, GError **error)
{
    const Field number = FIELD("register", field_count, Entry, at, NULL,
                               .most = part->type->view->last_register(part));

    if (map->kind != NODE_MAP || node_pairs(map) == 0) {
        return node_error(map, error, "give registers with a value for each, as in {0x00: ...}");
    }
    for (uint32_t pair = 0; pair < node_pairs(map); pair++) {
        Entry entry = {.part = part};

        if (!field_read(&plan->compiler.source, &number, node_key(map, pair), &entry, error) ||
            !parse_entry(plan, node_value(map, pair), action, entry, entries, error)) {
            return false;
        }
    }
    return true;
}

static bool parse_parts(Plan *plan, const Node *map, Action action, GArray **entries,
                        GError **error)
{
    bool ok = (map->kind == NODE_MAP && node_pairs(map) > 0) ||
              node_error(map, error, "give parts with a value for each, as in {NAME: ...}");

    ok = ok && node_check_names(map, error);
    *entries =
        plan_own(plan, g_array_new(FALSE, FALSE, sizeof(Entry)), (GDestroyNotify)g_array_unref);
    for (uint32_t pair = 0; ok && pair < node_pairs(map); pair++) {
        const Node *value = node_value(map, pair);
        const PartSpec *part =
            argument_part(plan, map, node_key(map, pair), action == SETS ? can_set : can_get,
                          action == SETS ? "settable part" : "readable part", error);

        ok = part &&
             (part->type->view->last_register
                  ? parse_registers(plan, value, action, part, *entries, error)
                  : parse_entry(plan, value, action, (Entry){.part = part}, *entries, error));
    }
    return ok;
}

static bool parse_set(Plan *plan, const Node *value, void *arguments, GError **error)
{
    return parse_parts(plan, value, SETS, arguments, error);
}

static bool parse_expect(Plan *plan, const Node *value, void *arguments, GError **error)
{
    return parse_parts(plan, value, EXPECTS, arguments, error);
}

static bool parse_read(Plan *plan, const Node *value, void *arguments, GError **error)
{
    return parse_parts(plan, value, READS, arguments, error);
}

static const Entry *entry_at(const Step *step, guint index)
{
    const GArray *entries = *(GArray *const *)step->arguments;

    return index < entries->len ? &g_array_index(entries, Entry, index) : NULL;
}

static uint32_t current_value(const Session *session, const Entry *entry)
{
    return entry->part->type->view->get(&session->board->devices[entry->part->device], entry->at);
}

/* A negative number stands for its two's complement. */
static bool given_value(Session *session, const Entry *entry, uint32_t *value)
{
    const PartView *view = entry->part->type->view;
    const uint32_t most = view->most_value ? view->most_value(entry->part) : UINT8_MAX;

    *value = entry->index;
    if (entry->value && !expression_word(session, entry->value, value)) {
        return false;
    }
    if (*value > most && ~*value > most / 2) {
        return script_error(session, "0x%x is more than '%s' holds", *value, entry->part->name);
    }
    *value &= most;
    return true;
}

static bool run_set(Session *session, const Step *step)
{
    const Entry *entry = NULL;
    uint32_t value = 0;

    for (guint i = 0; (entry = entry_at(step, i)) && given_value(session, entry, &value); i++) {
        entry->part->type->view->set(&session->board->devices[entry->part->device], entry->at,
                                     value);
    }
    return !entry;
}

static char *first_unmet(Session *session, const Step *step)
{
    const Entry *entry = NULL;
    uint32_t wanted = 0;

    for (guint i = 0; (entry = entry_at(step, i)) && given_value(session, entry, &wanted); i++) {
        const PartView *view = entry->part->type->view;
        const char *name = entry->part->name;
        const uint32_t value = current_value(session, entry);

        if (value == wanted) {
            continue;
        }
        if (view->words) {
            return g_strdup_printf("%s to be %s, where it is %s", name, view->words[wanted],
                                   view->words[value]);
        }
        return view->last_register
                   ? g_strdup_printf("register 0x%02x of %s to be 0x%02x, where it is 0x%02x",
                                     entry->at, name, wanted, value)
                   : g_strdup_printf("%s to be 0x%02x, where it is 0x%02x", name, wanted, value);
    }
    return NULL;
}

static bool run_expect(Session *session, const Step *step)
{
    return wait_for_parts(session, step, 0, first_unmet);
}

static bool run_read(Session *session, const Step *step)
{
    const Entry *entry = NULL;

    for (guint i = 0; (entry = entry_at(step, i)); i++) {
        values_set(session->state.variables, entry->index,
                   value_integer(current_value(session, entry)));
    }
    return true;
}

const StepType part_steps[] = {
    {STEP("set_part", field_own, GArray *, "Presses buttons, or changes parts' registers or inputs",
          FIELD_NAMED | FIELD_NESTED),
     .parse = parse_set, .run = run_set, .effect = STEP_ACTS},
    {STEP("expect_part", field_own, GArray *,
          "Runs until LEDs, outputs or registers have these values", FIELD_NAMED | FIELD_NESTED),
     .parse = parse_expect, .run = run_expect, .needs_power = true, .waits = true},
    {STEP("read_part", field_own, GArray *, "Sets variables to parts' values or registers",
          FIELD_NAMED | FIELD_NESTED),
     .parse = parse_read, .run = run_read, .needs_power = true},
    {.run = NULL},
};
