/* Requests to one board, a step at a time. */
#include "emulator/features/inspect/writers.h"
#include "emulator/features/target/boot.h"
#include "emulator/hw/power.h"
#include "emulator/hw/stored_state.h"
#include "emulator/util/file.h"
#include "emulator/worker/events.h"

static volatile sig_atomic_t is_interrupted;

static void on_interrupt(G_GNUC_UNUSED int number)
{
    is_interrupted = true;
}

/* Each entry has the line of the same index. A check's findings follow them. */
static void send_log_line(const Session *session, size_t index)
{
    const GArray *entries = session->board->log;
    const LogEntry *entry = index < entries->len ? &g_array_index(entries, LogEntry, index)
                                                 : &(LogEntry){.code = "finding"};

    worker_notify(REPLY_LOG, &(Message){.log = {session->state.log->pdata[index], entry->code,
                                                entry->option ? entry->option : "", entry->value}});
}

static void send_output(uint32_t port, GByteArray *output)
{
    if (output && output->len) {
        worker_notify(REPLY_OUTPUT, &(Message){.serial = {port, {output->data, output->len}}});
        g_byte_array_set_size(output, 0);
    }
}

void worker_flush(Worker *worker)
{
    Session *session = worker->session;

    if (!session || !session->output) {
        return;
    }
    if (!worker->client_ignores_sram) {
        board_sram(session->board); /* which it has mapped */
    }
    if (worker->forwarder) {
        forwarder_flush(worker->forwarder);
    }
    session_collect_log(session);
    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        send_output(port, port == CONSOLE_PORT ? session->output : session->port_output[port]);
    }
    while (worker->log_lines_sent < session->state.log->len) {
        send_log_line(session, worker->log_lines_sent++);
    }
}

static bool report_wrong_target(const Failure *failure, GError **error)
{
    const GPtrArray *lines = failure->console;

    return bad_input(error, "%s; the CPU is %s, and the console's last line is '%s'", failure->seen,
                     failure->cpu, lines->len ? (const char *)lines->pdata[lines->len - 1] : "");
}

bool worker_open(Worker *worker, const Message *request, GError **error)
{
    const Overrides *overrides = request->scenario.overrides;
    GBytes *stored_state = request->scenario.stored_state;
    const MemorySpec *flash = NULL;

    worker->client_ignores_sram = request->scenario.ignores_sram;
    worker->stored_state = stored_state ? g_bytes_ref(stored_state) : NULL;
    worker->plan = plan_for_opening(request->scenario.path, overrides, worker->images,
                                    &worker->scenario, error);
    if (!worker->plan || !worker_make_board(worker, error)) {
        return false;
    }
    sigaction(WORKER_INTERRUPT,
              &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, NULL);
    worker_keep_source(worker, overrides);
    flash = machine_memory(worker->plan->config.machine, MEMORY_FLASH);
    if (overrides->firmware->len &&
        memory_is_erased(board_memory(worker->session->board, flash), 0, 8)) {
        return bad_input(error,
                         "%s: it has no vector table, and nothing is at 0x%08x, where %s boots "
                         "from; give the firmware too",
                         (const char *)overrides->firmware->pdata[0], flash->base,
                         worker->plan->config.machine->name);
    }
    if (plan_target(worker->plan) && !target_prepare(worker->session, worker->plan)) {
        return report_wrong_target(&worker->session->failure, error);
    }
    worker->session->output = g_byte_array_new();
    return true;
}

bool worker_send(Worker *worker, const Message *request, GError **error)
{
    Board *board = worker->session->board;
    const ByteSpan bytes = request->serial.bytes;
    const uint32_t port = request->serial.port;

    if (port >= BOARD_PORTS || !board_port_is_used(board, port)) {
        return bad_input(error, "port %u is not open", port);
    }
    if (bytes.size) {
        health_note_prompt(&worker->session->system);
    }
    return (board_port_send(board, port, bytes.data, bytes.size) ||
            bad_input(error, "too much input is waiting for the guest")) &&
           worker_answer(worker, &(Message){.number = board_port_waiting(board, port)});
}

bool worker_open_port(Worker *worker, const Message *request, GError **error)
{
    Session *session = worker->session;
    SerialPort port;

    if (!port_find(&session->board->config, request->text, &port, error)) {
        return false;
    }
    session->board->used_ports |= BIT(port.index);
    if (port.index != CONSOLE_PORT && !session->port_output[port.index]) {
        session->port_output[port.index] = g_byte_array_new();
    }
    return worker_answer(worker, &(Message){.number = port.index});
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
    return steps_compile(worker->plan, node->kind == NODE_LIST ? node : &list, &steps, error) &&
                   (worker->session->group || worker_gather_peers(worker, error))
               ? steps
               : NULL;
}

bool worker_run_steps(Worker *worker, const GArray *steps)
{
    Session *session = worker->session;
    const VTime start = session->board->state.now;

    debugger_end_step_over(worker);
    session->board->used_ports |= worker->plan->used_ports;
    /* Steps that only look are how one finds out what went wrong. */
    return steps_run(session, steps) &&
           (session->board->state.now == start || session_check_health(session));
}

/* With the variables that the latest steps have declared. */
static bool answer_with_results(Worker *worker)
{
    const Scope *scope = worker->plan->variables;
    const GArray *variables = worker->session->state.variables;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) values = records_new();

    for (guint i = 0; i < MIN(scope->len, variables->len); i++) {
        const Variable *variable = &g_array_index(scope, Variable, i);
        const Value *value = &g_array_index(variables, Value, i);

        if (variable->is_declared_anew && !variable->is_hidden && value->type) {
            records_add(values, names->len, value_copy(value));
            g_ptr_array_add(names, variable->name);
        }
    }
    return worker_answer(worker, &(Message){.results = {names, values}});
}

/* Images that are on the board stay with the plan. */
static void forget_files(Worker *worker)
{
    file_cache_forget();
    if (g_hash_table_size(worker->images)) {
        plan_own(worker->plan, worker->images, (GDestroyNotify)g_hash_table_unref);
        worker->images = worker->plan->compiler.images = image_cache_new();
    }
}

static const GArray *compile_anew(Worker *worker, const Node *node, GError **error)
{
    if (worker->run_is_controlled) {
        forget_files(worker);
    }
    for (guint i = 0; i < worker->plan->variables->len; i++) {
        g_array_index(worker->plan->variables, Variable, i).is_declared_anew = false;
    }
    return worker_compile(worker, node, error);
}

bool worker_steps(Worker *worker, const Message *request, GError **error)
{
    g_autoptr(Document) document = worker_parse_steps(worker, request->text, error);
    const GArray *steps = document ? compile_anew(worker, document->root, error) : NULL;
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
    /* A debugger's steps come in the middle of a run, and so do a controller's. */
    transcript_expect(transcript,
                      worker->session->board->state.has_debugger || worker->run_is_controlled
                          ? worker->until
                          : NULL);
    return is_done && answer_with_results(worker);
}

bool worker_finish(Worker *worker, G_GNUC_UNUSED const Message *request, GError **error)
{
    Session *session = worker->session;

    worker_end_run(worker);
    session->status = TRIAL_PASSED;
    failure_clear(&session->failure);
    session_finish(session);
    worker_judge(worker);
    return session->status == TRIAL_PASSED || worker_report_failure(worker, error);
}

bool worker_variable(Worker *worker, const Message *request, GError **error)
{
    const char *name = request->text;
    const GArray *values = worker->session->state.variables;
    const int32_t index = scope_find(worker->plan->variables, name);
    g_autofree char *text = NULL;

    if (index < 0 || (guint)index >= values->len || !g_array_index(values, Value, index).type) {
        return bad_input(error, "no step has set '%s'", name);
    }
    text = value_format(&g_array_index(values, Value, index));
    return worker_answer(worker, &(Message){.text = text});
}

bool worker_power_cycle(Worker *worker, const Message *request, GError **error)
{
    worker_end_run(worker);
    session_power_up(worker->session);
    return session_power_cycle(worker->session, request->number) ||
           worker_report_failure(worker, error);
}

bool worker_save(Worker *worker, G_GNUC_UNUSED const Message *request, G_GNUC_UNUSED GError **error)
{
    g_ptr_array_add(worker->snapshots, session_save(worker->session));
    return worker_answer(worker, &(Message){.number = worker->snapshots->len});
}

static SessionSnapshot **find_snapshot(Worker *worker, const Message *request, GError **error)
{
    const uint64_t index = request->number - 1;

    if (index >= worker->snapshots->len || !worker->snapshots->pdata[index]) {
        error_raise(error, ERROR_BAD_INPUT, "there is no such snapshot");
        return NULL;
    }
    return (SessionSnapshot **)&worker->snapshots->pdata[index];
}

bool worker_restore(Worker *worker, const Message *request, GError **error)
{
    SessionSnapshot **snapshot = find_snapshot(worker, request, error);

    if (snapshot) {
        session_restore(worker->session, *snapshot);
        debugger_follow_restore(worker);
        worker->log_lines_sent = worker->session->state.log->len;
    }
    return snapshot != NULL;
}

bool worker_forget(Worker *worker, const Message *request, GError **error)
{
    SessionSnapshot **snapshot = find_snapshot(worker, request, error);

    if (snapshot) {
        g_clear_pointer(snapshot, session_snapshot_free);
    }
    return snapshot != NULL;
}

bool worker_stats(Worker *worker, G_GNUC_UNUSED const Message *request,
                  G_GNUC_UNUSED GError **error)
{
    const Board *board = worker->session->board;
    const ColdcellStats totals = {board->state.instructions, board->state.boots_run,
                                  vtime_to_ns(board->state.now)};
    g_autoptr(GString) summary = g_string_new(NULL);

    for (const Device *dev = board->devices; dev < board->devices + board->machine->device_count;
         dev++) {
        if (dev->type->summarise) {
            dev->type->summarise(dev, summary);
        }
    }
    return worker_answer(worker, &(Message){.stats = {totals, summary->str}});
}

bool worker_findings(Worker *worker, G_GNUC_UNUSED const Message *request,
                     G_GNUC_UNUSED GError **error)
{
    Inspector *inspector = inspector_of(worker->session);
    g_autoptr(GPtrArray) findings = inspector ? inspector_findings(inspector) : NULL;
    GPtrArray *copies = inspector && inspector->writers ? inspector->writers->copies : NULL;

    return worker_answer(worker, &(Message){.findings = {findings, copies}});
}

bool worker_shut_down(Worker *worker, G_GNUC_UNUSED const Message *request,
                      G_GNUC_UNUSED GError **error)
{
    g_autoptr(GBytes) state = NULL;

    board_shut_down(worker->session->board);
    state = stored_state_encode(worker->session->board, worker->stored_chip, worker->stored_state);
    return worker_answer(
        worker, &(Message){.bytes = {g_bytes_get_data(state, NULL), g_bytes_get_size(state)}});
}
