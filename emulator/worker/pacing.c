/* Running a step a little at a time. A step cannot be suspended, so while it is paused, requests
 * are served from within it. */
#include "emulator/features/exercise/exercise.h"
#include "emulator/worker/events.h"
#include "emulator/worker/step_yaml.h"

typedef struct {
    RunHook hook;
    Worker *worker;
    VTime start, pause_at;
    bool is_stopped;
} Pacer;

bool worker_set_up(Worker *worker, G_GNUC_UNUSED const Message *request, GError **error)
{
    Session *session = worker->session;
    const Node *exercise = worker->scenario ? scenario_key(worker->scenario, "exercise") : NULL;

    if (worker->forwarder) {
        return bad_input(error, "the board is set up already");
    }
    worker->forwarder = forwarder_attach(session->board);
    if (!steps_run(session, worker->plan->setup)) {
        return worker_report_failure(worker, error) || error_within(error, "the setup ");
    }
    session->board->state.noise.trial = 1;
    return !exercise || exercise_begin(worker->plan, exercise, error);
}

bool worker_begin(Worker *worker, const Message *request, GError **error)
{
    g_autoptr(Document) document = worker_parse_steps(worker, request->text, error);
    g_autofree char *line = NULL;

    if (!document || !node_require(document->root, NODE_MAP, error)) {
        return false;
    }
    worker->begun = worker_compile(worker, document->root, error);
    line = step_to_yaml(worker->plan, document->root);
    return worker->begun && worker_answer(worker, &(Message){.text = line});
}

static SystemStop run_paced(RunHook *self, VTime deadline, uint32_t stop_at)
{
    Pacer *pacer = (Pacer *)self;
    Session *session = pacer->worker->session;
    const VTime now = session->board->state.now;

    while (!pacer->is_stopped && now >= pacer->pause_at && now < deadline) {
        VTime span = 0;

        worker_answer(pacer->worker, &(Message){.number = false});
        pacer->is_stopped = !worker_wait_for_resume(pacer->worker, &span);
        pacer->pause_at = vtime_add(pacer->start, span);
    }
    if (pacer->is_stopped) {
        return SYSTEM_ABANDONED;
    }
    return session_run_system(session, now < deadline ? MIN(deadline, pacer->pause_at) : deadline,
                              stop_at);
}

bool worker_advance(Worker *worker, const Message *request, GError **error)
{
    Session *session = worker->session;
    const VTime now = session->board->state.now;
    Pacer pacer = {{run_paced}, worker, now, vtime_add(now, request->number), false};
    bool ok = false;

    worker_end_run(worker);
    session->run_hook = &pacer.hook;
    ok = worker_run_steps(worker, worker->begun) || pacer.is_stopped ||
         worker_report_failure(worker, error);
    session->run_hook = NULL;
    session->status = TRIAL_PASSED;
    failure_clear(&session->failure);
    worker->begun = NULL;
    return ok && worker_answer(worker, &(Message){.number = true});
}

/* Of a step that has not been advanced at all. */
bool worker_stop(Worker *worker, G_GNUC_UNUSED const Message *request, G_GNUC_UNUSED GError **error)
{
    worker->begun = NULL;
    return true;
}
