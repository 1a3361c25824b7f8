#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emulator/protocol/transport.h"
#include "emulator/util/file.h"
#include "emulator/worker/worker.h"

static Worker the_worker;
static GQueue early_requests; /* of GBytes: those that came while a file was awaited */

void worker_reply(const GByteArray *message)
{
    if (!message_send(WORKER_SOCKET, message)) {
        _exit(0);
    }
}

/* A worker opens no input itself, so that all workers run the bytes that the client has read. */
static GBytes *ask_for_file(const char *path, size_t limit, GError **error)
{
    g_autoptr(GByteArray) message = g_byte_array_new();
    g_auto(Inbox) inbox = {0};
    Reader request;

    put_number(message, REPLY_NEEDS_FILE);
    put_text(message, path);
    put_number(message, limit);
    worker_reply(message);
    eventfd_write(WORKER_BELL, 1);
    while (message_receive(WORKER_SOCKET, &inbox, &request)) {
        Reader answer = request;

        if (take_number(&answer) == REQUEST_FILE) {
            g_autofree char *reason = take_text(&answer);
            size_t size = 0;
            const uint8_t *bytes = take_bytes(&answer, &size);

            return !*reason || bad_input(error, "%s", reason) ? g_bytes_new(bytes, size) : NULL;
        }
        g_queue_push_tail(&early_requests, g_bytes_new(request.at, request.left));
    }
    _exit(0);
}

void worker_serve(Worker *worker, RequestKind kind, Reader *request)
{
    static RequestHandler *const handlers[REQUEST_KINDS] = {
        [REQUEST_OPEN] = worker_open,
        [REQUEST_BEGIN_RUN] = worker_begin_run,
        [REQUEST_RUN] = worker_run,
        [REQUEST_JUDGE] = worker_judge,
        [REQUEST_SEND] = worker_send,
        [REQUEST_STEPS] = worker_steps,
        [REQUEST_VARIABLE] = worker_variable,
        [REQUEST_POWER_CYCLE] = worker_power_cycle,
        [REQUEST_SAVE] = worker_save,
        [REQUEST_RESTORE] = worker_restore,
        [REQUEST_FORGET] = worker_forget,
        [REQUEST_STATS] = worker_stats,
        [REQUEST_FINDINGS] = worker_findings,
        [REQUEST_SHUT_DOWN] = worker_shut_down,
        [REQUEST_DESCRIBE] = worker_describe,
        [REQUEST_STATE] = worker_state,
        [REQUEST_CELLS] = worker_cells,
        [REQUEST_CELL] = worker_cell,
        [REQUEST_ADVANCE] = worker_advance,
        [REQUEST_STOP] = worker_stop,
        [REQUEST_BEGIN] = worker_begin,
        [REQUEST_SET_UP] = worker_set_up,
        [REQUEST_ATTACH] = worker_attach,
        [REQUEST_HALT] = worker_halt,
        [REQUEST_RESUME] = worker_resume,
        [REQUEST_HALT_CAUSE] = worker_halt_cause,
        [REQUEST_REGISTERS] = worker_registers,
        [REQUEST_SET_REGISTER] = worker_set_register,
        [REQUEST_READ] = worker_read,
        [REQUEST_WRITE] = worker_write,
        [REQUEST_TRAP] = worker_trap,
        [REQUEST_RECORD] = worker_record,
        [REQUEST_END_RECORDING] = worker_end_recording,
        [REQUEST_SCENARIO] = worker_scenario,
        [REQUEST_TRIALS] = worker_trials,
        [REQUEST_COUNT_FAULTS] = worker_count_faults,
    };
    g_autoptr(GByteArray) reply = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    const bool only_looks = kind == REQUEST_VARIABLE || kind == REQUEST_STATS ||
                            (kind >= REQUEST_DESCRIBE && kind <= REQUEST_STOP);

    put_number(reply, REPLY_DONE);
    if (worker->begun && !only_looks) {
        error_raise(&error, ERROR_BAD_INPUT, "a step is under way; advance or stop it first");
    }
    if (error || !handlers[kind](worker, request, reply, &error)) {
        g_byte_array_set_size(reply, 0);
        put_number(reply, REPLY_ERROR);
        put_number(reply, (uint64_t)error->code);
        put_text(reply, error->message);
    }
    worker_flush(worker);
    recording_flush();
    worker_reply(reply);
    if (kind == REQUEST_TRIALS) {
        eventfd_write(WORKER_BELL, 1);
    }
}

static void serve_early_requests(void)
{
    while (early_requests.length > 0) {
        g_autoptr(GBytes) bytes = g_queue_pop_head(&early_requests);
        Reader request = {0};

        request.at = g_bytes_get_data(bytes, &request.left);
        worker_serve(&the_worker, take_number(&request) % REQUEST_KINDS, &request);
    }
}

int main(void)
{
    Inbox inbox = {0};
    struct stat status;
    Reader request;

    if (fstat(WORKER_SOCKET, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        (void)fputs("This program is started by coldcell; run that instead.\n", stderr);
        _exit(ERROR_BAD_INPUT);
    }
    /* Ctrl-C is for the client, which may still need the board's state. */
    setpgid(0, 0);
    file_set_reader(ask_for_file);
    (void)file_cache_new();
    the_worker.images = image_cache_new();
    the_worker.snapshots = g_ptr_array_new();
    while (message_receive(WORKER_SOCKET, &inbox, &request)) {
        worker_serve(&the_worker, take_number(&request) % REQUEST_KINDS, &request);
        serve_early_requests();
    }
    _exit(0); /* an engine cannot be taken down */
}
