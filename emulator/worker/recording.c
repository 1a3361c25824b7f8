/* What a client has asked to be recorded, gathered into messages for it. */
#include <inttypes.h>
#include <string.h>

#include "emulator/features/inspect/coverage.h"
#include "emulator/features/inspect/trace.h"
#include "emulator/features/network/feature.h"
#include "emulator/hw/signals.h"
#include "emulator/worker/worker.h"

enum { CHUNK = 64 << 10, LONGEST_LINE = 4 << 10 };

static struct {
    uint32_t is_wanted[RECORDING_KINDS];
    Trace *trace;
    GByteArray *unsent[RECORDING_KINDS];
    GString *line;
    VTime line_began;
    char *prefix;    /* of its lines, or NULL */
    GPtrArray *held; /* lines of all boards, or NULL */
} recording;

static GByteArray *message_for(RecordingKind kind)
{
    if (recording.unsent[kind] && recording.unsent[kind]->len >= CHUNK) {
        recording_flush();
    }
    if (!recording.unsent[kind]) {
        recording.unsent[kind] = g_byte_array_new();
        put_number(recording.unsent[kind], REPLY_RECORDING);
        put_number(recording.unsent[kind], kind);
    }
    return recording.unsent[kind];
}

void recording_flush(void)
{
    if (recording.trace) {
        trace_flush(recording.trace);
    }
    for (RecordingKind kind = 0; kind < RECORDING_KINDS; kind++) {
        if (recording.unsent[kind]) {
            worker_reply(recording.unsent[kind]);
            g_clear_pointer(&recording.unsent[kind], g_byte_array_unref);
        }
    }
}

/* The mark is in a column that the guest cannot write to. */
static void add_line(VTime time, char mark, const char *text)
{
    const uint64_t us = time / VTIME_US;
    g_autofree char *line =
        g_strdup_printf("[%5" PRIu64 ".%06" PRIu64 "]%c%s%s\n", us / 1000000, us % 1000000, mark,
                        recording.prefix ? recording.prefix : "", text);

    if (recording.held) {
        g_ptr_array_add(recording.held, g_steal_pointer(&line));
    } else {
        put_text(message_for(RECORDING_JOURNAL), line);
    }
}

bool recording_has_journal(void)
{
    return recording.is_wanted[RECORDING_JOURNAL];
}

void recording_name_board(const char *name, bool merges)
{
    g_autofree char *shown = text_shown(name);

    g_free(recording.prefix);
    recording.prefix = g_strconcat(shown, ": ", NULL);
    if (merges && !recording.held) {
        recording.held = g_ptr_array_new_with_free_func(g_free);
    }
}

void recording_merge(Reader *lines)
{
    while (lines->left > 0) {
        g_ptr_array_add(recording.held, take_text(lines));
    }
}

/* And then by board, so that the order in which they have come does not count. */
static int by_time(const void *a, const void *b)
{
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    const size_t width = strcspn(first, "]");
    const int widths = (int)width - (int)strcspn(second, "]");
    const int times = widths ? widths : memcmp(first, second, width);

    return times ? times
                 : strncmp(first + width + 2, second + width + 2,
                           strcspn(first + width + 2, ":") + 1);
}

static void release_held_lines(void)
{
    worker_relay_peers();
    g_ptr_array_sort(recording.held, by_time);
    for (guint i = 0; i < recording.held->len; i++) {
        put_text(message_for(RECORDING_JOURNAL), recording.held->pdata[i]);
    }
    g_ptr_array_set_size(recording.held, 0);
}

static void on_log_line(VTime time, const char *line)
{
    add_line(time, '#', line);
}

static void end_line(void)
{
    g_autofree char *text = text_printable(recording.line->str, recording.line->len);

    add_line(recording.line_began, ' ', text);
    g_string_truncate(recording.line, 0);
}

static void on_text(Session *session, uint8_t byte)
{
    if (recording.line->len == 0) {
        session_collect_log(session);
        recording.line_began = session->board->state.now;
    }
    if (byte != '\n') {
        g_string_append_c(recording.line, (char)byte);
    }
    if (byte == '\n' || recording.line->len == LONGEST_LINE) {
        end_line();
    }
}

static void on_signal(G_GNUC_UNUSED void *context, uint32_t signal, VTime when, uint32_t value)
{
    fields_put(message_for(RECORDING_SIGNALS), signal_change_fields,
               &(SignalChange){signal, value, when});
}

static void on_packet(uint32_t link, VTime when, const void *bytes, size_t size)
{
    fields_put(message_for(RECORDING_PACKETS), captured_packet_fields,
               &(CapturedPacket){link, when, {bytes, size}});
}

static void on_exchange(const Exchange *exchange)
{
    g_autofree char *lines = exchange_format(exchange);

    put_text(message_for(RECORDING_EXCHANGE), lines);
}

static void on_trace(const void *records, size_t size)
{
    static GByteArray *message;

    message = message ? g_byte_array_set_size(message, 0) : g_byte_array_new();
    put_number(message, REPLY_RECORDING);
    put_number(message, RECORDING_TRACE);
    put_bytes(message, records, size);
    worker_reply(message);
}

static void start_inspecting(Session *session)
{
    Inspector *inspector = inspector_start(session, NULL);

    if (recording.is_wanted[RECORDING_TRACE] && !recording.trace) {
        recording.trace = trace_new(recording.is_wanted[RECORDING_TRACE], on_trace);
    }
    inspector->trace = recording.trace;
    if (recording.is_wanted[RECORDING_COVERAGE] && !inspector->coverage) {
        inspector->coverage = coverage_new();
    }
    inspector_attach(session);
}

void recording_start(Session *session)
{
    if (recording.is_wanted[RECORDING_TRACE] || recording.is_wanted[RECORDING_COVERAGE]) {
        start_inspecting(session);
    }
    exchange_listener = recording.is_wanted[RECORDING_EXCHANGE] ? on_exchange : NULL;
    session->board->packet_listener = recording.is_wanted[RECORDING_PACKETS] ? on_packet : NULL;
    if (recording.is_wanted[RECORDING_JOURNAL]) {
        session->on_text = on_text;
        session->on_log_line = on_log_line;
    }
    if (recording.is_wanted[RECORDING_SIGNALS]) {
        session->board->signal_listener = on_signal;
    }
}

void recording_end(Session *session)
{
    if (recording.line && recording.line->len) {
        end_line();
    }
    if (recording.held) {
        release_held_lines();
    }
    if (inspector_of(session) && inspector_of(session)->coverage) {
        coverage_put(inspector_of(session), message_for(RECORDING_COVERAGE));
    }
    /* This also shows how long the recording is. */
    board_report_signal(session->board, SIGNAL_SUPPLY, session->board->state.now,
                        session->board->state.supply.mv);
    recording_flush();
}

bool worker_record(Worker *worker, const Message *request, G_GNUC_UNUSED GError **error)
{
    memcpy(recording.is_wanted, request->recordings, sizeof recording.is_wanted);
    recording.line = g_string_new(NULL);
    if (worker->session) {
        recording_start(worker->session);
    }
    return true;
}

bool worker_end_recording(Worker *worker, G_GNUC_UNUSED const Message *request,
                          G_GNUC_UNUSED GError **error)
{
    recording_end(worker->session);
    return true;
}
