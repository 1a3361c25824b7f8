#include "emulator/scenario/steps/steps.h"

#include "emulator/features/exercise/exercise.h"
#include "emulator/scenario/steps/arguments.h"

#define USUAL_WAIT (10 * VTIME_SECOND)

static const StepType *const step_types[] = {
    &step_run,         &step_run_to,      &step_wait_for,   &step_expect,      &step_never,
    &step_send,        &step_power_cycle, &step_supply,     &step_reset,       &step_flash,
    &step_erase,       &step_temperature, &step_age,        &step_read,        &step_write,
    &step_call,        &step_assert,      &step_record,     &step_repeat,      &step_pin,
    &step_expect_pin,  &step_read_pin,    &step_sensor,     &step_read_time,   &step_set,
    &step_if,          &step_boot,        &step_cold_boot,  &step_hijack,      &step_fleet,
    &step_decode,      &step_search_key,  &step_i2c_record, &step_i2c_change,  &step_i2c_drop,
    &step_i2c_release, &step_i2c_replay,  &step_broker,     &step_expect_coap, &step_send_coap,
};

static bool find_type(const Node *key, const StepType **type, GError **error)
{
    Suggestion suggestion = {.wrong = key->text->str};

    for (size_t i = 0; i < G_N_ELEMENTS(step_types); i++) {
        if (text_same(key->text->str, step_types[i]->name)) {
            const StepType *earlier = *type;

            *type = step_types[i];
            return !earlier ||
                   node_error(key, error, "'%s' and '%s' are two steps; start each with '- '",
                              earlier->name, step_types[i]->name);
        }
        suggestion_offer(&suggestion, step_types[i]->name);
    }
    suggestion_offer(&suggestion, "within");
    return node_error(key, error, "unknown %s '%s'%s", *type ? "key" : "step", key->text->str,
                      suggestion_hint(&suggestion));
}

static bool compile_step(Plan *plan, const Node *node, Step *step, GError **error)
{
    const Node *value = NULL;
    const Node *within = NULL;
    void *arguments = NULL;

    *step = (Step){.line = node->line, .within = USUAL_WAIT};
    for (uint32_t pair = 0; node->kind == NODE_MAP && pair < node_pairs(node); pair++) {
        if (text_same(node_key(node, pair)->text->str, "within")) {
            if (within) {
                return node_error(node_key(node, pair), error, "'within' is given twice");
            }
            within = node_value(node, pair);
        } else if (find_type(node_key(node, pair), &step->type, error)) {
            value = node_value(node, pair);
        } else {
            return false;
        }
    }
    if (!value || !step->type) {
        return node_error(node, error, "a step is a name and a value, as in 'run: 10ms'%s",
                          within ? "; 'within' goes under its step, with no '- '" : "");
    }
    if (within && !step->type->waits) {
        return node_error(within, error, "'%s' does not wait, so it takes no 'within'",
                          step->type->name);
    }
    step->is_attack = step->type->effect == STEP_ATTACKS ||
                      (step->type->effect == STEP_ACTS && (plan->is_attack || plan->rules));
    step->arguments = arguments = plan_own(plan, g_malloc0(step->type->arguments_size), g_free);
    return exercise_permits(plan, node, step->type->name, NULL, error) &&
           step->type->parse(plan, value, arguments, error) &&
           (!within || argument_duration(plan, within, &step->within, error));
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

static bool carry_out(Session *session, const Step *step)
{
    if (step->type->needs_power) {
        session_power_up(session);
    }
    session_follow_boot(session);
    session->state.marks.line = step->line;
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

        if (carry_out(session, step)) {
            continue;
        }
        if (!session->failure.step) {
            session->failure.line = step->line;
            session->failure.step = g_strdup(step->type->name);
        }
        return false;
    }
    return true;
}
