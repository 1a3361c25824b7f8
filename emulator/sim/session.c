#include "emulator/sim/session.h"

#include "emulator/sim/group.h"
#include "emulator/sim/stack.h"
#include "emulator/sim/verdict.h"
#include "emulator/util/text.h"

enum { OUTPUT_CHUNK = 64 << 10, MOST_CAPTURED = 1 << 20 };

uint32_t session_output_size(const Session *session)
{
    uint32_t size = session->output ? session->output->len : 0;

    for (uint32_t port = 0; session->output && session->board->used_ports >> port; port++) {
        size = MAX(size, session->port_output[port] ? session->port_output[port]->len : 0);
    }
    return size;
}

bool session_output_is_full(const Session *session)
{
    return session_output_size(session) >= (session->pauses_at_output ? 1 : OUTPUT_CHUNK);
}

bool session_is_interrupted(const Session *session)
{
    return session->interrupted && *session->interrupted;
}

static void pass_text_on(Session *session, uint8_t byte)
{
    if (session->on_text) {
        session->on_text(session, byte);
    }
    if (session->captured && session->captured->len < MOST_CAPTURED) {
        g_string_append_c(session->captured, (char)byte);
    }
    if (session->printed) {
        printout_put(session->printed, byte);
    }
}

void session_break_line(Session *session)
{
    if (transcript_is_in_line(&session->state.transcript)) {
        pass_text_on(session, '\n');
    }
    transcript_break_line(&session->state.transcript);
    session->state.marks.boot = session->board->state.boots;
}

/* A pattern may span a standby on purpose, so a match that is under way outlasts a wake. */
void session_follow_boot(Session *session)
{
    const BoardState *board = &session->board->state;
    Transcript *transcript = &session->state.transcript;

    session->state.marks.is_attacked &= session->state.marks.attack_span > ATTACK_UNTIL_COLD_BOOT ||
                                        session->state.marks.ram_losses == board->ram_losses;
    if (session->state.marks.boot == board->boots) {
        return;
    }
    if (board->happened & HAPPENED_RESET || !(board->happened & HAPPENED_WAKE)) {
        session_break_line(session);
        return;
    }
    if (transcript_is_in_line(transcript)) {
        pass_text_on(session, '\n');
    }
    transcript_end_line(transcript, board->now);
    session->state.marks.boot = board->boots;
}

static bool must_pause(const Session *session)
{
    const Transcript *transcript = &session->state.transcript;

    return transcript->watch_result != SEEN_NOTHING || session->stops_at_each_byte ||
           (!session->watches_for_silence && transcript_is_undecided(transcript)) ||
           session_output_is_full(session);
}

static bool on_text(Session *session, uint8_t byte, VTime sent_at)
{
    if (transcript_put(&session->state.transcript, byte, sent_at)) {
        pass_text_on(session, byte);
    }
    if (session->output) {
        g_byte_array_append(session->output, &byte, 1);
    }
    return must_pause(session);
}

static bool on_port(void *context, uint32_t port, uint8_t byte, VTime sent_at)
{
    Session *session = context;

    if (session->group) {
        session->group->put(session->group, port, byte, sent_at);
    }
    transcript_put_on(&session->state.transcript, port, byte, sent_at);
    if (session->port_output[port]) {
        g_byte_array_append(session->port_output[port], &byte, 1);
    }
    return must_pause(session);
}

static bool on_console(void *context, uint8_t byte, VTime sent_at)
{
    Session *session = context;
    bool pauses = false;

    if (session->group) {
        session->group->put(session->group, CONSOLE_PORT, byte, sent_at);
    }
    for (uint32_t i = 0; i < session->state.extension_count; i++) {
        const Extension *type = session->state.extensions[i].type;

        if (type->take_byte &&
            type->take_byte(session->state.extensions[i].state, session, byte, &pauses)) {
            return pauses;
        }
    }
    return on_text(session, byte, sent_at);
}

void session_extend(Session *session, const Extension *type, void *state)
{
    const uint32_t index = session->state.extension_count++;

    g_assert(index < MOST_EXTENSIONS);
    session->state.extensions[index].type = type;
    session->state.extensions[index].state = state;
}

void *session_extension(const Session *session, const Extension *type)
{
    for (uint32_t i = 0; i < session->state.extension_count; i++) {
        if (session->state.extensions[i].type == type) {
            return session->state.extensions[i].state;
        }
    }
    return NULL;
}

static void state_init(SessionState *state)
{
    transcript_init(&state->transcript);
    state->variables = values_new();
    state->records = records_new();
    state->loaded = g_ptr_array_new();
    state->log = g_ptr_array_new_with_free_func(g_free);
}

Session *session_new(const Machine *machine, const Engine *engine, uint8_t *sram)
{
    Session *session = g_new0(Session, 1);

    session->board = board_new(machine, sram);
    session->board->console_listener = on_console;
    session->board->port_listener = on_port;
    session->board->console_context = session;
    system_start(&session->system, session->board, engine);
    state_init(&session->state);
    return session;
}

static void assign_lines(GPtrArray *to, const GPtrArray *from)
{
    const guint shared = lines_in_common(to, from);

    if (shared < to->len) {
        g_ptr_array_set_size(to, (gint)shared);
    }
    while (to->len < from->len) {
        g_ptr_array_add(to, g_strdup(from->pdata[to->len]));
    }
}

static void free_extensions(SessionState *state)
{
    for (uint32_t i = 0; i < state->extension_count; i++) {
        state->extensions[i].type->free(state->extensions[i].state);
    }
}

/* It keeps the storage of `to`, since a trial can take less time than allocating that. */
static void state_assign(SessionState *to, const SessionState *from)
{
    to->marks = from->marks;
    free_extensions(to);
    to->extension_count = from->extension_count;
    for (uint32_t i = 0; i < from->extension_count; i++) {
        to->extensions[i].type = from->extensions[i].type;
        to->extensions[i].state = from->extensions[i].type->copy(from->extensions[i].state);
    }
    transcript_assign(&to->transcript, &from->transcript);
    if (to->variables->len) {
        g_array_set_size(to->variables, 0);
    }
    for (guint i = 0; i < from->variables->len; i++) {
        values_set(to->variables, i, value_copy(&g_array_index(from->variables, Value, i)));
    }
    records_assign(to->records, from->records);
    if (to->loaded->len != from->loaded->len) {
        g_ptr_array_set_size(to->loaded, (gint)from->loaded->len);
    }
    for (guint i = 0; i < from->loaded->len; i++) {
        to->loaded->pdata[i] = from->loaded->pdata[i];
    }
    assign_lines(to->log, from->log);
}

static void state_clear(SessionState *state)
{
    transcript_clear(&state->transcript);
    free_extensions(state);
    g_array_unref(state->variables);
    g_ptr_array_unref(state->records);
    g_ptr_array_unref(state->loaded);
    g_ptr_array_unref(state->log);
}

SessionSnapshot *session_save(Session *session)
{
    SessionSnapshot *snapshot = g_new0(SessionSnapshot, 1);

    if (session->group && session->group->save) {
        snapshot->others = session->group->save(session->group);
        snapshot->forget_others = session->group->forget;
    }
    session_collect_log(session);
    snapshot->system = system_save(&session->system);
    state_init(&snapshot->state);
    state_assign(&snapshot->state, &session->state);
    return snapshot;
}

void session_restore(Session *session, const SessionSnapshot *snapshot)
{
    const Extension *types[2 * MOST_EXTENSIONS];
    uint32_t count = 0;

    for (; count < session->state.extension_count; count++) {
        types[count] = session->state.extensions[count].type;
    }
    for (uint32_t i = 0; i < snapshot->state.extension_count; i++) {
        types[count] = snapshot->state.extensions[i].type;
        count += !session_extension(session, types[count]);
    }
    session->board->sram_listener = NULL; /* its plan may be gone already */
    system_restore(&session->system, &snapshot->system);
    state_assign(&session->state, &snapshot->state);
    for (uint32_t i = 0; i < count; i++) {
        if (types[i]->attach) {
            types[i]->attach(session);
        }
    }
    if (session->group && session->group->restore) {
        session->group->restore(session->group, snapshot->others);
    }
    session->status = TRIAL_PASSED;
    session->failed_on = 0;
    failure_clear(&session->failure);
}

void session_snapshot_free(SessionSnapshot *snapshot)
{
    if (snapshot->others) {
        snapshot->forget_others(snapshot->others);
    }
    board_snapshot_free(snapshot->system.board);
    state_clear(&snapshot->state);
    g_free(snapshot);
}

TrialResult session_result(Session *session)
{
    session_collect_log(session);
    return (TrialResult){
        .status = session->status,
        .instructions = session->board->state.instructions,
        .boots = session->board->state.boots_run,
        .time = session->board->state.now,
        .records = session->state.records,
        .log = session->state.log,
        .failure = session->status == TRIAL_PASSED ? NULL : &session->failure,
    };
}

void session_program(Session *session, const GPtrArray *images)
{
    const Symbol *rtt = NULL;

    session_collect_log(session);
    system_collect_counts(&session->system);
    firmware_program(session->board, images, session->state.loaded);
    rtt = firmware_symbol(session->state.loaded, RTT_SYMBOL, NULL);
    session->system.rtt.block = rtt ? rtt->address : 0;
    session_note_firmware(session);
    for (uint32_t i = 0; i < session->state.extension_count; i++) {
        if (session->state.extensions[i].type->code_changed) {
            session->state.extensions[i].type->code_changed(session->state.extensions[i].state);
        }
    }
}

static char *take_printable(char *text)
{
    char *printable = text_shown(text);

    g_free(text);
    return printable;
}

char *session_describe_place(const Session *session, CodePlace place)
{
    return take_printable(firmware_describe(session->state.loaded, session->board->machine, place));
}

void session_collect_log(Session *session)
{
    const GArray *entries = session->board->log;
    uint32_t *collected = &session->state.marks.log_entries;

    if (session->state.transcript.lost_unread) {
        board_log(session->board, LOG_NOTICE, (LogKey){session, 0}, NULL,
                  "megabytes of console text went unread; only the latest is kept");
    }
    for (; *collected < entries->len; ++*collected) {
        const LogEntry *entry = &g_array_index(entries, LogEntry, *collected);
        g_autofree char *place =
            entry->kind != LOG_NOTICE ? session_describe_place(session, entry->place) : NULL;

        g_ptr_array_add(session->state.log,
                        take_printable(g_strconcat(log_kind_name(entry->kind), ": ", entry->text,
                                                   place ? ", at " : NULL, place, NULL)));
        if (session->on_log_line) {
            session->on_log_line(entry->time,
                                 session->state.log->pdata[session->state.log->len - 1]);
        }
    }
}

char *session_describe_cpu(Session *session)
{
    static const char *const activities[] = {
        [CPU_RUNNING] = "running",     [CPU_PARKED] = "in an endless loop",
        [CPU_SLEEPING] = "asleep",     [CPU_DEEP_SLEEPING] = "in deep sleep",
        [CPU_LOCKED_UP] = "locked up",
    };
    g_autofree char *place = NULL;
    const char *doing = NULL;

    if (session->board->state.mode == POWER_OFF) {
        return g_strdup("without power");
    }
    place = session_describe_place(session, session->board->cpu.place());
    if (session->board->state.mode == POWER_STANDBY) {
        doing = "in standby, entered";
    } else {
        doing = system_has_exited(&session->system)
                    ? "exited"
                    : activities[session->system.engine->activity()];
    }
    return g_strdup_printf("%s at %s", doing, place);
}

bool session_fail(Session *session, char *expected, char *seen)
{
    failure_clear(&session->failure);
    session->status = TRIAL_FAILED;
    if (session->hides_failure) {
        session->failure = (Failure){.expected = expected, .seen = seen};
        return false;
    }
    session->failure.expected = take_printable(expected);
    session->failure.seen = take_printable(seen);
    if (!session->has_injected_fault) {
        rtt_log_unread(&session->system.rtt, session->board);
    }
    session->failure.cpu = session_describe_cpu(session);
    session->failure.stack = session_describe_stack(session);
    session->failure.console = transcript_tail(&session->state.transcript);
    return false;
}

bool session_script_error(Session *session, const GError *error)
{
    session->hides_failure = false;
    session_fail(session, g_strdup("a step that can be carried out"), g_strdup(error->message));
    session->status = TRIAL_SCRIPT_ERROR;
    return false;
}
