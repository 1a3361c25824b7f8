/* Running a step a little at a time. A step cannot be put down and taken up again, so while it
 * waits for leave to go on, requests are served from within it. */
#include <unistd.h>

#include "emulator/features/exercise/exercise.h"
#include "emulator/protocol/transport.h"
#include "emulator/worker/onlooker.h"
#include "emulator/worker/step_yaml.h"

typedef struct {
    Director director;
    Worker *worker;
    VTime start, gate;
    bool is_stopped;
} Pacer;

bool worker_set_up(Worker *worker, G_GNUC_UNUSED Reader *request, G_GNUC_UNUSED GByteArray *reply,
                   GError **error)
{
    Session *session = worker->session;
    const Node *exercise = worker->scenario ? worker->scenario->keys[KEY_EXERCISE] : NULL;

    if (worker->onlooker) {
        return bad_input(error, "the board is set up already");
    }
    worker->onlooker = onlooker_attach(session->board);
    if (!steps_run(session, worker->plan->setup)) {
        return worker_report_failure(worker, error) || error_within(error, "the setup ");
    }
    session->board->state.noise.trial = 1;
    return !exercise || exercise_begin(worker->plan, exercise, error);
}

bool worker_begin(Worker *worker, Reader *request, GByteArray *reply, GError **error)
{
    g_autofree char *text = take_text(request);
    g_autoptr(Document) document = document_parse("step", text, error);
    g_autofree char *yaml = NULL;

    if (!document || !node_require(document->root, NODE_MAP, error)) {
        return false;
    }
    worker->begun = worker_compile(worker, document->root, error);
    yaml = step_to_yaml(worker->plan, document->root);
    put_text(reply, yaml);
    return worker->begun != NULL;
}

/* Answers the request that let it come this far. The one that ends the wait is answered later. */
static void await_leave(Pacer *pacer)
{
    g_autoptr(GByteArray) message = g_byte_array_new();
    g_auto(Inbox) inbox = {0};
    Reader request;

    put_number(message, REPLY_DONE);
    put_number(message, false);
    worker_flush(pacer->worker);
    worker_reply(message);
    while (message_receive(WORKER_SOCKET, &inbox, &request)) {
        const RequestKind kind = take_number(&request) % REQUEST_KINDS;

        if (kind == REQUEST_ADVANCE || kind == REQUEST_STOP) {
            pacer->is_stopped = kind == REQUEST_STOP;
            pacer->gate = vtime_add(pacer->start, take_number(&request));
            return;
        }
        worker_serve(pacer->worker, kind, &request);
    }
    _exit(0);
}

static SystemStop run_paced(Director *self, VTime deadline, uint32_t stop_at)
{
    Pacer *pacer = (Pacer *)self;
    Session *session = pacer->worker->session;
    const VTime now = session->board->state.now;

    while (!pacer->is_stopped && now >= pacer->gate && now < deadline) {
        await_leave(pacer);
    }
    if (pacer->is_stopped) {
        return SYSTEM_ABANDONED;
    }
    return session_run_system(session, now < deadline ? MIN(deadline, pacer->gate) : deadline,
                              stop_at);
}

bool worker_advance(Worker *worker, Reader *request, GByteArray *reply, GError **error)
{
    Session *session = worker->session;
    const VTime now = session->board->state.now;
    Pacer pacer = {{run_paced}, worker, now, vtime_add(now, take_number(request)), false};
    bool is_sound = false;

    worker_end_run(worker);
    session->director = &pacer.director;
    is_sound = worker_run_steps(worker, worker->begun) || pacer.is_stopped ||
               worker_report_failure(worker, error);
    session->director = NULL;
    session->status = TRIAL_PASSED;
    failure_clear(&session->failure);
    worker->begun = NULL;
    put_number(reply, true);
    return is_sound;
}

/* Of a step that has not been advanced at all. */
bool worker_stop(Worker *worker, G_GNUC_UNUSED Reader *request, G_GNUC_UNUSED GByteArray *reply,
                 G_GNUC_UNUSED GError **error)
{
    worker->begun = NULL;
    return true;
}
