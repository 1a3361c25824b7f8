/* assert, record, set, if and repeat. */
#include <inttypes.h>
#include <string.h>

#include "emulator/scenario/arguments.h"
#include "emulator/util/quantity.h"

enum { MOST_REPEATS = 100000000, DEEPEST_REPEAT = 16, MOST_RECORDED_BYTES = 128 << 20 };

static bool run_assert(Session *session, const Step *step)
{
    const Expr *condition = *(const Expr *const *)step->arguments;
    Value holds = {0};

    return expression_value(session, condition, &holds) &&
           (holds.integer || session_fail(session, g_strdup(condition->source),
                                          expr_explain(condition, session->state.variables)));
}

typedef struct {
    const Expr *expr;
    uint32_t variable, record;
} Note;

typedef struct {
    Note *notes;
    uint32_t count;
} RecordArguments;

static bool is_unbalanced(const char *text)
{
    int32_t open = 0;

    for (; *text; text++) {
        open += (*text == '(') - (*text == ')');
    }
    return open > 0;
}

static void declare_record(Plan *plan, Note *note)
{
    const uint32_t known_records = plan->records->len;

    scope_declare(plan->records, g_array_index(plan->variables, Variable, note->variable).name,
                  note->expr->type, &note->record, NULL);
    g_array_set_size(plan->is_series, plan->records->len);
    g_array_index(plan->is_series, bool, note->record) |=
        plan->compiler.repeat_depth > 0 || note->record < known_records;
}

static bool parse_note(Plan *plan, const Node *map, uint32_t *pair, Note *note, GError **error)
{
    const Node *key = node_key(map, *pair);
    Node value = *node_value(map, *pair);
    g_autoptr(GString) text = g_string_new(value.text->str);

    /* In {x: hd(a, b)}, YAML ends the value at the comma and takes "b)" for a key. */
    while (++*pair < node_pairs(map) && is_unbalanced(text->str) &&
           node_value(map, *pair)->is_absent) {
        g_string_append_printf(text, ", %s", node_key(map, *pair)->text->str);
    }
    value.text = text;
    return argument_expression(plan, &value, UINT32_MAX, &note->expr, error) &&
           argument_variable(plan, key, note->expr->type, &note->variable, error);
}

static bool parse_set(Plan *plan, const Node *value, void *arguments, GError **error)
{
    RecordArguments *record = arguments;

    if (!node_require(value, NODE_MAP, error)) {
        return false;
    }
    record->notes = plan_own(plan, g_new0(Note, node_pairs(value)), g_free);
    for (uint32_t pair = 0; pair < node_pairs(value);) {
        if (!parse_note(plan, value, &pair, &record->notes[record->count++], error)) {
            return false;
        }
    }
    return true;
}

static bool parse_record(Plan *plan, const Node *value, void *arguments, GError **error)
{
    RecordArguments *record = arguments;

    if (!parse_set(plan, value, record, error)) {
        return false;
    }
    for (uint32_t i = 0; i < record->count; i++) {
        declare_record(plan, &record->notes[i]);
    }
    return true;
}

static bool run_set(Session *session, const Step *step)
{
    const RecordArguments *set = step->arguments;

    for (const Note *note = set->notes; note < set->notes + set->count; note++) {
        Value value = {0};

        if (!expression_value(session, note->expr, &value)) {
            return false;
        }
        values_set(session->state.variables, note->variable, value);
    }
    return true;
}

static bool run_record(Session *session, const Step *step)
{
    const RecordArguments *record = step->arguments;
    SessionState *state = &session->state;

    for (const Note *note = record->notes; note < record->notes + record->count; note++) {
        Value value = {0};

        if (!expression_value(session, note->expr, &value)) {
            return false;
        }
        state->marks.recorded_bytes +=
            sizeof value + (value.data ? g_bytes_get_size(value.data) : 0);
        records_add(state->records, note->record, value_copy(&value));
        values_set(state->variables, note->variable, value);
        if (state->marks.recorded_bytes > MOST_RECORDED_BYTES) {
            return script_error(session, "one trial has recorded more than the limit of %d MiB",
                                MOST_RECORDED_BYTES >> 20);
        }
    }
    return true;
}

typedef struct {
    const Expr *condition;
    GArray *branches[2]; /* by the condition's truth; that for false may be NULL */
} IfArguments;

static const Field if_keys[] = {
    FIELD("that", field_condition, IfArguments, condition, "An expression", FIELD_REQUIRED),
    FIELD("steps", field_steps, IfArguments, branches[true], "The steps to run if it is true",
          FIELD_REQUIRED | FIELD_LIST),
    FIELD("else", field_steps, IfArguments, branches[false], "The steps to run if it is false",
          FIELD_LIST),
    {0},
};

static bool run_if(Session *session, const Step *step)
{
    const IfArguments *choice = step->arguments;
    Value holds = {0};

    return expression_value(session, choice->condition, &holds) &&
           steps_run(session, choice->branches[holds.integer != 0]);
}

typedef struct {
    uint64_t times;
    const Expr *until, *break_if; /* each may be NULL; only the first must come true */
    GArray *steps;
} RepeatArguments;

enum { TIMES, STEPS, UNTIL, BREAK_IF, KEYS };

static const Field repeat_keys[] = {
    KEY(TIMES, "times", "How many rounds at most", FIELD_REQUIRED),
    STEPS_KEY(STEPS, "steps", "The steps of one round", FIELD_REQUIRED | FIELD_LIST),
    KEY(UNTIL, "until", "A condition that ends the loop; it is an error if it never becomes true"),
    KEY(BREAK_IF, "break_if", "A condition that ends the loop early"),
    {0},
};

static bool parse_repeat(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const Node *keys[KEYS] = {0};
    RepeatArguments *repeat = arguments;
    const uint64_t outer = plan->compiler.repeats;
    const char *times = plan_read(plan, repeat_keys, value, keys, error)
                            ? plan_text(plan, keys[TIMES], error)
                            : NULL;
    bool sound = false;

    if (!times || !parse_count(times, 0, MOST_REPEATS, &repeat->times, error)) {
        return times && node_blame(keys[TIMES], error);
    }
    if (outer * repeat->times > MOST_REPEATS || plan->compiler.repeat_depth == DEEPEST_REPEAT) {
        return node_error(keys[TIMES], error,
                          "with the loops around it, past the limit of %d repeats, "
                          "%d deep",
                          MOST_REPEATS, DEEPEST_REPEAT);
    }
    plan->compiler.repeats *= repeat->times;
    plan->compiler.repeat_depth++;
    sound = steps_compile(plan, keys[STEPS], &repeat->steps, error);
    plan->compiler.repeat_depth--;
    plan->compiler.repeats = outer;
    return sound &&
           (!keys[UNTIL] ||
            argument_expression(plan, keys[UNTIL], TAKES_TRUTH, &repeat->until, error)) &&
           (!keys[BREAK_IF] ||
            argument_expression(plan, keys[BREAK_IF], TAKES_TRUTH, &repeat->break_if, error));
}

static bool run_repeat(Session *session, const Step *step)
{
    const RepeatArguments *repeat = step->arguments;

    for (uint64_t round = 0; round < repeat->times; round++) {
        Value is_done = {0};
        Value breaks = {0};

        if (!steps_run(session, repeat->steps) ||
            (repeat->until && !expression_value(session, repeat->until, &is_done)) ||
            (repeat->break_if && !expression_value(session, repeat->break_if, &breaks))) {
            return false;
        }
        if (is_done.integer || breaks.integer) {
            return true;
        }
    }
    if (!repeat->until) {
        return true;
    }
    return script_error(session,
                        "'%s' is still false after %" PRIu64
                        " rounds; give more 'times', or 'break_if' in "
                        "place of 'until' if it need not come true",
                        repeat->until->source, repeat->times);
}

const StepType logic_steps[] = {
    {STEP("assert", field_condition, Expr *, "Fails unless this expression is true"),
     .run = run_assert, .is_of_script = true},
    {STEP("record", field_own, RecordArguments,
          "Records values for `require` and the reports, and sets variables to them", FIELD_NAMED),
     .parse = parse_record, .run = run_record, .is_of_script = true},
    {STEP("set", field_own, RecordArguments, "Sets variables", FIELD_NAMED), .parse = parse_set,
     .run = run_set, .is_of_script = true},
    {STEP("if", field_map, IfArguments, "Runs steps only if a condition is true",
          .fields = if_keys),
     .run = run_if, .is_of_script = true},
    {STEP("repeat", field_own, RepeatArguments, "Repeats steps", .fields = repeat_keys),
     .parse = parse_repeat, .run = run_repeat, .is_of_script = true},
    {.run = NULL},
};
