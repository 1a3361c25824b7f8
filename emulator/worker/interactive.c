/* Requests to one board, a step at a time. */
#include "emulator/features/inspect/writers.h"
#include "emulator/features/target/boot.h"
#include "emulator/hw/power.h"
#include "emulator/hw/stored_state.h"
#include "emulator/worker/onlooker.h"

static volatile sig_atomic_t is_interrupted;

static void on_interrupt(G_GNUC_UNUSED int number)
{
    is_interrupted = true;
}

void worker_flush(Worker *worker)
{
    Session *session = worker->session;
    g_autoptr(GByteArray) message = NULL;

    if (!session || !session->output) {
        return;
    }
    if (worker->onlooker) {
        onlooker_flush(worker->onlooker);
    }
    session_collect_log(session);
    if (session->output->len == 0 && worker->log_lines_sent == session->state.log->len) {
        return;
    }
    message = g_byte_array_new();
    put_number(message, REPLY_OUTPUT);
    put_bytes(message, session->output->data, session->output->len);
    while (worker->log_lines_sent < session->state.log->len) {
        put_text(message, session->state.log->pdata[worker->log_lines_sent++]);
    }
    g_byte_array_set_size(session->output, 0);
    worker_reply(message);
}

static bool report_wrong_target(const Failure *failure, GError **error)
{
    const GPtrArray *lines = failure->console;

    return bad_input(error, "%s; the CPU is %s, and the console's last line is '%s'", failure->seen,
                     failure->cpu, lines->len ? (const char *)lines->pdata[lines->len - 1] : "");
}

bool worker_open(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply, GError **error)
{
    g_autoptr(Overrides) overrides = overrides_take(request);
    const MemorySpec *flash = NULL;
    g_autofree char *scenario = NULL;

    worker->stored_state = take_blob(request);
    scenario = take_text(request);
    worker->plan = plan_for_opening(scenario, overrides, worker->images, &worker->scenario, error);
    if (!worker->plan || !worker_make_board(worker, error)) {
        return false;
    }
    sigaction(WORKER_INTERRUPT,
              &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, NULL);
    worker_note_origin(worker, overrides);
    flash = machine_memory(worker->plan->config.machine, MEMORY_FLASH);
    if (overrides->firmware->len &&
        memory_is_erased(board_memory(worker->session->board, flash), 0, 8)) {
        return bad_input(error,
                         "%s: it has no vector table, and nothing is at 0x%08x, where %s boots "
                         "from; give the firmware too",
                         (const char *)overrides->firmware->pdata[0], flash->base,
                         worker->plan->config.machine->name);
    }
    if (worker->plan->subject && !subject_prepare(worker->session, worker->plan)) {
        return report_wrong_target(&worker->session->failure, error);
    }
    worker->session->output = g_byte_array_new();
    return true;
}

bool worker_send(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply, GError **error)
{
    size_t size = 0;
    const uint8_t *bytes = take_bytes(request, &size);

    if (size) {
        health_note_prompt(&worker->session->system);
    }
    return board_console_send(worker->session->board, bytes, size) ||
           bad_input(error, "too much input is waiting for the guest");
}

bool worker_report_failure(const Worker *worker, GError **error)
{
    const Session *session = worker->session;
    const Failure *failure = &session->failure;

    error_raise(error, session->status == TRIAL_FAILED ? ERROR_CHECK_FAILED : ERROR_BAD_INPUT,
                "expected %s; seen: %s; CPU: %s", failure->expected, failure->seen, failure->cpu);
    return false;
}

GArray *worker_compile(Worker *worker, const Node *node, GError **error)
{
    g_autoptr(GPtrArray) just_one = g_ptr_array_new();
    const Node list = {.kind = NODE_LIST, .items = just_one};
    GArray *steps = NULL;

    g_ptr_array_add(just_one, (Node *)node);
    return steps_compile(worker->plan, node->kind == NODE_LIST ? node : &list, &steps, error)
               ? steps
               : NULL;
}

bool worker_run_steps(Worker *worker, const GArray *steps)
{
    Session *session = worker->session;
    const VTime start = session->board->state.now;

    /* Steps that only look are how one finds out what went wrong. */
    return steps_run(session, steps) &&
           (session->board->state.now == start || session_check_health(session));
}

bool worker_steps(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply, GError **error)
{
    g_autofree char *text = take_text(request);
    g_autoptr(Document) document = document_parse("step", text, error);
    const GArray *steps = document ? worker_compile(worker, document->root, error) : NULL;
    Transcript *transcript = &worker->session->state.transcript;
    bool is_done = false;

    if (!steps) {
        return false;
    }
    transcript_expect(transcript, NULL);
    is_interrupted = false;
    worker->session->interrupted = &is_interrupted;
    is_done =
        worker_run_steps(worker, steps) ||
        (is_interrupted ? cannot_run(error, "interrupted") : worker_report_failure(worker, error));
    worker->session->interrupted = NULL;
    /* A debugger's steps come in the middle of a run. */
    transcript_expect(transcript,
                      worker->session->board->state.has_debugger ? worker->until : NULL);
    return is_done;
}

bool worker_variable(Worker *worker, Reader *request, GByteArray *reply, GError **error)
{
    g_autofree char *name = take_text(request);
    const GArray *values = worker->session->state.variables;
    const int32_t index = scope_find(worker->plan->variables, name);
    g_autofree char *spelt = NULL;

    if (index < 0 || (guint)index >= values->len || !g_array_index(values, Value, index).type) {
        return bad_input(error, "no step has set '%s'", name);
    }
    spelt = value_spell(&g_array_index(values, Value, index));
    put_text(reply, spelt);
    return true;
}

bool worker_power_cycle(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply,
                        GError **error)
{
    worker_end_run(worker);
    session_power_up(worker->session);
    return session_power_cycle(worker->session, take_number(request)) ||
           worker_report_failure(worker, error);
}

bool worker_save(Worker *worker, G_GNUC_UNUSED Reader *request, GByteArray *reply,
                 G_GNUC_UNUSED GError **error)
{
    g_ptr_array_add(worker->snapshots, session_save(worker->session));
    put_number(reply, worker->snapshots->len);
    return true;
}

static SessionSnapshot **find_snapshot(Worker *worker, Reader *request, GError **error)
{
    const uint64_t index = take_number(request) - 1;

    if (index >= worker->snapshots->len || !worker->snapshots->pdata[index]) {
        error_raise(error, ERROR_BAD_INPUT, "there is no such snapshot");
        return NULL;
    }
    return (SessionSnapshot **)&worker->snapshots->pdata[index];
}

bool worker_restore(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply,
                    GError **error)
{
    SessionSnapshot **snapshot = find_snapshot(worker, request, error);

    if (snapshot) {
        session_restore(worker->session, *snapshot);
        worker->log_lines_sent = worker->session->state.log->len;
    }
    return snapshot != NULL;
}

bool worker_forget(Worker *worker, Reader *request, G_GNUC_UNUSED GByteArray *reply, GError **error)
{
    SessionSnapshot **snapshot = find_snapshot(worker, request, error);

    if (snapshot) {
        g_clear_pointer(snapshot, session_snapshot_free);
    }
    return snapshot != NULL;
}

bool worker_stats(Worker *worker, G_GNUC_UNUSED Reader *request, GByteArray *reply,
                  G_GNUC_UNUSED GError **error)
{
    const Board *board = worker->session->board;
    g_autoptr(GString) summary = g_string_new(NULL);

    put_number(reply, board->state.instructions);
    put_number(reply, board->state.boots_run);
    put_number(reply, board->state.now);
    for (const Device *dev = board->devices; dev < board->devices + board->machine->device_count;
         dev++) {
        if (dev->type->summarise) {
            dev->type->summarise(dev, summary);
        }
    }
    put_text(reply, summary->str);
    return true;
}

bool worker_findings(Worker *worker, G_GNUC_UNUSED Reader *request, GByteArray *reply,
                     G_GNUC_UNUSED GError **error)
{
    Inspector *inspector = worker->session->state.inspector;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GPtrArray) findings = inspector ? inspector_findings(inspector) : NULL;

    put_texts(reply, findings ? findings : none);
    put_texts(reply, inspector && inspector->writers ? inspector->writers->copies : none);
    return true;
}

bool worker_shut_down(Worker *worker, G_GNUC_UNUSED Reader *request, GByteArray *reply,
                      G_GNUC_UNUSED GError **error)
{
    g_autoptr(GBytes) state = NULL;

    board_shut_down(worker->session->board);
    state = stored_state_encode(worker->session->board, worker->stored_chip, worker->stored_state);
    put_blob(reply, state);
    return true;
}
