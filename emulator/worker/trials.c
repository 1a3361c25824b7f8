/* Requests for whole trials. */
#include <malloc.h>
#include <string.h>
#include <sys/resource.h>

#include "emulator/features/faults/fault_space.h"
#include "emulator/features/target/boot.h"
#include "emulator/medium/party.h"
#include "emulator/result/changes.h"
#include "emulator/worker/worker.h"

enum { MOST_PREPARED = 16 };
enum { LONGEST_HELD_US = 2000, MOST_HELD_BYTES = 64 << 10 };
#define MOST_GRADED_BYTES (UINT64_C(2) << 30)

static void forget_point(Worker *worker)
{
    g_clear_pointer(&worker->faults, fault_space_free);
    g_clear_pointer(&worker->after_setup, session_snapshot_free);
    g_clear_pointer(&worker->plan, plan_free);
}

/* For steps that a stranger has written. The kernel kills a worker that runs out. */
static void limit_resources(uint64_t seconds)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
#ifndef __SANITIZE_ADDRESS__
    setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_GRADED_BYTES, MOST_GRADED_BYTES});
#endif
}

bool worker_scenario(Worker *worker, const Message *request, GError **error)
{
    const Overrides *overrides = request->scenario.overrides;
    GBytes *stored_state = request->scenario.stored_state;

    if (overrides->exercise) {
        limit_resources(overrides->most_seconds);
    }
    forget_point(worker);
    g_clear_pointer(&worker->scenario, scenario_free);
    malloc_trim(0); /* or what one attack has freed adds to the peak of the next */
    g_bytes_unref(worker->stored_state);
    worker->stored_state = stored_state ? g_bytes_ref(stored_state) : NULL;
    worker->scenario =
        scenario_parse(request->scenario.path, request->scenario.text, overrides, error);
    return worker->scenario != NULL;
}

/* An audit has hundreds of points on a few chips, and enrolment costs more than most trials. */
static bool prepare_target(Worker *worker)
{
    const char *fingerprint = plan_target(worker->plan)->fingerprint;
    const SessionSnapshot *known = NULL;

    if (worker->session->state.extension_count || worker->session->group) { /* of this plan */
        return target_prepare(worker->session, worker->plan);
    }
    if (!worker->prepared) {
        worker->prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                 (GDestroyNotify)session_snapshot_free);
    }
    known = g_hash_table_lookup(worker->prepared, fingerprint);
    if (known && !known->state.extension_count) { /* which would lead into a plan that is gone */
        target_note_board(worker->session, worker->plan, false);
        session_restore(worker->session, known);
        target_note_board(worker->session, worker->plan, true);
        return true;
    }
    if (!target_prepare(worker->session, worker->plan)) {
        return false;
    }
    if (g_hash_table_size(worker->prepared) == MOST_PREPARED) {
        g_hash_table_remove_all(worker->prepared);
    }
    g_hash_table_replace(worker->prepared, g_strdup(fingerprint), session_save(worker->session));
    return true;
}

static bool set_up(Worker *worker, uint64_t point, GError **error)
{
    forget_point(worker);
    worker->point = point;
    worker->plan = plan_for_point(worker->scenario, point, worker->images, error);
    if (!worker->plan || !worker_make_board(worker, error)) {
        return false;
    }
    if ((!plan_target(worker->plan) || prepare_target(worker)) &&
        steps_run(worker->session, worker->plan->setup)) {
        worker->after_setup = session_save(worker->session);
    }
    if (!worker->after_setup && worker->session->group) {
        party_settle((Party *)worker->session->group); /* the failure may be another board's */
    }
    if (worker->after_setup && plan_faults(worker->plan)) {
        worker->faults = fault_space_new(worker->session, worker->plan, worker->after_setup, error);
        if (!worker->faults) {
            forget_point(worker);
            return false;
        }
    }
    if (plan_faults(worker->plan) && !(worker->faults && fault_space_trials(worker->faults))) {
        g_free(worker->session->failure.step);
        worker->session->failure.step = g_strdup(GOLDEN_RUN);
    }
    return true;
}

static bool is_zero_or_one(const Expr *expr)
{
    return expr->operation == OP_LITERAL &&
           (value_as_real(&expr->literal) == 0 || value_as_real(&expr->literal) == 1);
}

/* Whether a requirement is judged on a confidence bound, and not on the trials themselves. */
static bool needs_bound(const Expr *expr)
{
    const Expr *a = expr ? expr->operands[0] : NULL;
    const Expr *b = expr ? expr->operands[1] : NULL;

    if (!expr || expr->operation == OP_EQUAL || expr->operation == OP_UNEQUAL ||
        (operation_compares(expr->operation) && ((a->operation == OP_RATE && is_zero_or_one(b)) ||
                                                 (b->operation == OP_RATE && is_zero_or_one(a))))) {
        return false;
    }
    return expr->operation == OP_RATE || expr->operation == OP_MEAN || needs_bound(a) ||
           needs_bound(b);
}

/* A trial that neither boots nor draws noise only looks again at what the setup left. */
static void check_trial_is_sample(Session *session, const Plan *plan, uint64_t setup_boots)
{
    const BoardState *board = &session->board->state;
    g_autoptr(GError) error = NULL;

    if (setup_boots > 0 && board->boots == setup_boots && !board->has_drawn_noise &&
        needs_bound(plan->requirement)) {
        error_raise(&error, ERROR_BAD_INPUT,
                    "nothing after the setup is random, so all trials are the same and give no "
                    "bound; begin the steps with a 'power_cycle', or compare with '=='");
        session_script_error(session, error);
        session->failure.line = session->state.marks.line;
        session->failure.step = g_strdup("require");
    }
}

void worker_judge(Worker *worker)
{
    for (const Feature *const *feature = features; *feature; feature++) {
        if ((*feature)->judge) {
            (*feature)->judge(worker->session, worker->plan);
        }
    }
}

/* Where the setup or a golden run failed, the session stays as that left it, and so each trial
 * fails alike. */
static TrialResult run_trial(Worker *worker, uint64_t index)
{
    Session *session = worker->session;
    const Party *party = (const Party *)session->group;
    uint64_t setup_boots = 0;
    TrialResult result;

    if (!worker->faults && worker->after_setup) {
        session_restore(session, worker->after_setup);
        session->board->state.noise.trial = index + 1;
        session->board->state.has_drawn_noise = false;
        setup_boots = session->board->state.boots;
        if (steps_run(session, worker->plan->steps) && session_finish(session) && index > 0) {
            check_trial_is_sample(session, worker->plan, setup_boots);
        }
        worker_judge(worker);
    }
    result = worker->faults && fault_space_trials(worker->faults)
                 ? fault_space_run(worker->faults, index)
                 : session_result(session);
    recording_end(session);
    result.time = party && party->failed_at ? party->failed_at : result.time;
    return result;
}

static bool go_to_point(Worker *worker, uint64_t point, GError **error)
{
    return (worker->plan && worker->point == point) || set_up(worker, point, error);
}

/* A campaign that cannot start has one trial, which tells why. */
bool worker_count_faults(Worker *worker, const Message *request, GError **error)
{
    if (!go_to_point(worker, request->number, error)) {
        return false;
    }
    return worker_answer(
        worker,
        &(Message){.number = worker->faults ? MAX(fault_space_trials(worker->faults), 1) : 1});
}

/* A fault trial can be shorter than the sending of its result, so several go together. The result
 * is how many did. */
static uint64_t send_trials(Worker *worker, uint64_t first, uint64_t most, uint64_t stride)
{
    const int64_t due_us = g_get_monotonic_time() + LONGEST_HELD_US;
    g_autoptr(GByteArray) message = g_byte_array_new();
    TrialResult result = run_trial(worker, first);
    TrialResult *latest = NULL;
    uint64_t count = 1;
    guint start = 0;

    put_number(message, REPLY_TRIAL);
    put_number(message, count);
    start = message->len;
    trial_result_put(message, &result);
    for (; worker->faults && count < most && message->len < MOST_HELD_BYTES &&
           g_get_monotonic_time() < due_us;
         count++) {
        if (!latest) {
            latest = trial_result_take(
                &(Reader){.at = message->data + start, .left = message->len - start});
        }
        result = run_trial(worker, first + count * stride);
        changes_put(message, trial_result_fields, &result, latest);
    }
    trial_result_free(latest);
    memcpy(message->data + start - sizeof count, &(uint64_t){GUINT64_TO_LE(count)}, sizeof count);
    worker_reply(message);
    return count;
}

bool worker_trials(Worker *worker, const Message *request, GError **error)
{
    const uint64_t stride = request->trials.stride;

    if (!go_to_point(worker, request->trials.point, error)) {
        return false;
    }
    for (uint64_t done = 0; done < request->trials.count;) {
        done += send_trials(worker, request->trials.first + done * stride,
                            request->trials.count - done, stride);
    }
    return true;
}
