#include "emulator/scenario/steps.h"

#include "emulator/scenario/arguments.h"
#include "emulator/scenario/boards.h"
#include "emulator/sim/group.h"
#include "emulator/util/quantity.h"

const Field step_within =
    FIELD("within", field_duration, Step, within, "How long this step may wait; 10s unless given");

const Field step_port = {"port", &field_text, .example = "usart2",
                         .help = "The serial port of this step; the console unless given"};

const Field step_board = {
    "board", &field_text, .example = "a",
    .help = "Which of several boards the step is for; the one in focus unless given"};

const StepType *step_type_at(uint32_t index)
{
    for (const Feature *const *feature = features; *feature; feature++) {
        for (const StepType *const *table = (*feature)->steps; table && *table; table++) {
            for (const StepType *type = *table; type->value.name; type++) {
                if (index-- == 0) {
                    return type;
                }
            }
        }
    }
    return NULL;
}

static const StepType *find_in(const StepType *const *tables, Suggestion *suggestion)
{
    for (; tables && *tables; tables++) {
        for (const StepType *type = *tables; type->value.name; type++) {
            if (text_same(suggestion->wrong, type->value.name)) {
                return type;
            }
            suggestion_offer(suggestion, type->value.name);
        }
    }
    return NULL;
}

static bool find_type(const Node *key, const StepType **type, GError **error)
{
    Suggestion suggestion = {.wrong = key->text->str};
    const StepType *earlier = *type;

    for (const Feature *const *feature = features; *feature; feature++) {
        *type = find_in((*feature)->steps, &suggestion);
        if (*type) {
            return !earlier ||
                   node_error(key, error, "'%s' and '%s' are two steps; start each with '- '",
                              earlier->value.name, (*type)->value.name);
        }
    }
    suggestion_offer(&suggestion, step_within.name);
    suggestion_offer(&suggestion, step_port.name);
    suggestion_offer(&suggestion, step_board.name);
    return node_error(key, error, "unknown %s '%s'%s", earlier ? "key" : "step", key->text->str,
                      suggestion_hint(&suggestion));
}

static bool check_step(const Plan *plan, const Node *node, const char *name, GError **error)
{
    bool sound = true;

    for (const Feature *const *feature = features; sound && *feature; feature++) {
        sound = !(*feature)->check_step || (*feature)->check_step(plan, node, name, error);
    }
    return sound;
}

static bool take_port(Plan *plan, const Node *node, const StepType *type, SerialPort *port,
                      GError **error)
{
    const char *name = plan_text(plan, node, error);

    if (name && !type->takes_port) {
        return node_error(node, error, "'%s' takes no 'port'", type->value.name);
    }
    if (!name || !port_find(&plan->config, name, port, error)) {
        return name && node_blame(node, error);
    }
    plan->used_ports |= BIT(port->index);
    return true;
}

static WrittenTime written_time(Plan *plan, const Node *node)
{
    const char *text = node->kind == NODE_SCALAR ? plan_text(plan, node, NULL) : NULL;
    VTime span = 0;

    return text && parse_duration(text, &span, NULL) ? (WrittenTime){span, text_intern(text)}
                                                     : (WrittenTime){0};
}

static bool take_arguments(Plan *plan, const Node *value, const Node *port, Step *step,
                           GError **error)
{
    void *arguments = plan_own(plan, g_malloc0(step->type->value.size), g_free);

    step->arguments = arguments;
    return (!port || take_port(plan, port, step->type, arguments, error)) &&
           field_read(&plan->compiler.source, &step->type->value, value, arguments, error) &&
           (!step->type->parse || step->type->parse(plan, value, arguments, error));
}

/* By that board's own plan, which has its machine and its symbols. Steps within it inherit it. */
static bool take_for_board(Plan *plan, const Node *name, const Node *value, const Node *port,
                           Step *step, GError **error)
{
    Boards outer;
    Plan *own = NULL;
    bool sound = false;

    step->board = plan->boards ? plan->boards->usual : 0;
    if ((name && !plan_find_board(plan, name, &step->board, error)) || !plan->boards) {
        return false;
    }
    outer = *plan->boards;
    if (name && step->type->is_of_script && step->type->needs_power) {
        return node_error(name, error, "'%s' is the script's own step, and takes no 'board'",
                          step->type->value.name);
    }
    if (name && outer.is_within_board && step->board != outer.usual) {
        return node_error(name, error, "the step around this one is another board's");
    }
    own = step->type->is_of_script ? plan : plan_board(plan, step->board);
    own->compiler = plan->compiler;
    plan->boards->usual = step->board;
    plan->boards->is_within_board |= !step->type->is_of_script;
    sound = take_arguments(own, value, port, step, error);
    *plan->boards = outer;
    return sound;
}

static bool number_step(const Plan *plan, Step *step)
{
    if (plan->boards) {
        step->number = plan->boards->steps->len;
        g_array_append_val(plan->boards->steps, *step);
    }
    return true;
}

static bool compile_step(Plan *plan, const Node *node, Step *step, GError **error)
{
    const Node *value = NULL;
    const Node *within = NULL;
    const Node *port = NULL;
    const Node *board = NULL;

    *step = (Step){.line = node->line, .within = STEP_USUAL_WAIT};
    for (uint32_t pair = 0; node->kind == NODE_MAP && pair < node_pairs(node); pair++) {
        const char *key = node_key(node, pair)->text->str;
        const Node **beside = text_same(key, step_within.name)  ? &within
                              : text_same(key, step_port.name)  ? &port
                              : text_same(key, step_board.name) ? &board
                                                                : NULL;

        if (beside && *beside) {
            return node_error(node_key(node, pair), error, "'%s' is given twice", key);
        }
        if (beside) {
            *beside = node_value(node, pair);
        } else if (find_type(node_key(node, pair), &step->type, error)) {
            value = node_value(node, pair);
        } else {
            return false;
        }
    }
    if (!value || !step->type) {
        return node_error(node, error, "a step is a name and a value, as in 'run: 10ms'%s",
                          within ? "; 'within' goes under its step, with no '- '"
                          : port ? "; 'port' goes under its step, with no '- '"
                                 : "");
    }
    if (within && !step->type->waits) {
        return node_error(within, error, "'%s' does not wait, so it takes no 'within'",
                          step->type->value.name);
    }
    if (within || step->type->value.type == &field_duration) {
        step->written_time = written_time(plan, within ? within : value);
    }
    step->is_attack = step->type->effect == STEP_ATTACKS ||
                      (step->type->effect == STEP_ACTS && plan->compiler.is_attack);
    return check_step(plan, node, step->type->value.name, error) &&
           (plan->boards || board ? take_for_board(plan, board, value, port, step, error)
                                  : take_arguments(plan, value, port, step, error)) &&
           (!within || field_read(&plan->compiler.source, &step_within, within, step, error)) &&
           number_step(plan, step);
}

bool steps_compile(Plan *plan, const Node *list, GArray **steps, GError **error)
{
    *steps = plan_own(plan, g_array_new(FALSE, FALSE, sizeof(Step)), (GDestroyNotify)g_array_unref);
    if (!node_require(list, NODE_LIST, error)) {
        return false;
    }
    if (list->items->len == 0) {
        return node_error(list, error, "there are no steps");
    }
    for (uint32_t i = 0; i < list->items->len; i++) {
        Step step;

        if (!compile_step(plan, node_item(list, i), &step, error)) {
            return false;
        }
        g_array_append_val(*steps, step);
    }
    return true;
}

bool step_run_here(Session *session, const Step *step)
{
    if (step->type->needs_power) {
        session_power_up(session);
    }
    session_follow_boot(session);
    session->state.marks.line = step->line;
    session->written_time = step->written_time;
    if (step->type->effect != STEP_OBSERVES) {
        health_note_prompt(&session->system);
    }
    return !session_is_interrupted(session) &&
           (!step->is_attack || session_begin_attack(session, ATTACK_FOR_GOOD)) &&
           step->type->run(session, step);
}

bool steps_run(Session *session, const GArray *steps)
{
    for (guint i = 0; steps && i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);

        if (session->group && session->group->carry_out
                ? session->group->carry_out(session->group, step)
                : step_run_here(session, step)) {
            continue;
        }
        if (!session->failure.step) {
            session->failure.line = step->line;
            session->failure.step = g_strdup(step->type->value.name);
        }
        return false;
    }
    return true;
}
