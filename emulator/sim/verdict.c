#include "emulator/sim/verdict.h"

#include "emulator/util/error.h"

#define LONGEST_LINE (10 * VTIME_SECOND)

uint32_t session_excused(const Session *session)
{
    return session->state.marks.is_attacked || session->has_injected_fault
               ? ALL_TROUBLES
               : session->board->config.allowed;
}

char *session_describe_trouble(const Session *session, const Trouble *trouble)
{
    g_autofree char *place = session_describe_place(session, trouble->place);

    return g_strdup_printf("%s at %s%s", trouble->text, place, trouble->remark);
}

char *session_report_trouble(Session *session)
{
    session->state.marks.troubled_boot = session->board->state.boots;
    return session_describe_trouble(session, &session->system.health.latest);
}

static bool find_strict_entry(const Board *board, guint *index)
{
    for (*index = 0; *index < board->log->len; ++*index) {
        const LogKind kind = g_array_index(board->log, LogEntry, *index).kind;

        if (kind == LOG_NOT_MODELLED || kind == LOG_MISUSE) {
            return true;
        }
    }
    return false;
}

char *session_describe_strict(const Session *session)
{
    guint index = 0;

    find_strict_entry(session->board, &index);
    return g_strconcat(
        "the run is strict, and the log has this: ", session->state.log->pdata[index], NULL);
}

static Outcome look_ahead(Session *session)
{
    return health_look_ahead(&session->system, ~session_excused(session)) ? OUTCOME_TROUBLE
                                                                          : OUTCOME_PAUSED;
}

Outcome session_assess(Session *session)
{
    if (system_has_exited(&session->system) && session->system.exit.status) {
        return OUTCOME_EXITED_BADLY;
    }
    if (look_ahead(session) == OUTCOME_TROUBLE) {
        return OUTCOME_TROUBLE;
    }
    session_collect_log(session);
    return session->board->config.is_strict && !session->has_injected_fault &&
                   find_strict_entry(session->board, &(guint){0})
               ? OUTCOME_NOT_STRICTLY_RIGHT
               : OUTCOME_PAUSED;
}

static bool fail_unless_well(Session *session, Outcome outcome)
{
    return outcome == OUTCOME_PAUSED ||
           session_fail_with(session, g_strdup("a guest that is running properly"), outcome, 0);
}

bool session_check_health(Session *session)
{
    return fail_unless_well(session, session_assess(session));
}

bool session_check_boot(Session *session)
{
    const BoardState *board = &session->board->state;

    return session->state.marks.troubled_boot == board->boots || board->has_debugger ||
           fail_unless_well(session, look_ahead(session));
}

bool session_begin_attack(Session *session)
{
    const bool is_well = session_check_boot(session);

    session->state.marks.is_attacked = true;
    return is_well;
}

static bool check_each_never_has_listened(Session *session)
{
    const Watch *deaf = transcript_deaf_watch(&session->state.transcript);
    g_autoptr(GError) error = NULL;

    if (!deaf || session->has_injected_fault) {
        return true;
    }
    error_raise(&error, ERROR_BAD_INPUT,
                "this 'never' can see nothing, as the guest does not run after it; put it before "
                "the steps that it is to watch");
    session_script_error(session, error);
    session->failure.line = deaf->line;
    session->failure.step = g_strdup("never");
    return false;
}

/* The last `expect` may have stopped in the middle of the very line that is forbidden. */
static bool run_to_end_of_line(Session *session)
{
    const Transcript *transcript = &session->state.transcript;
    const VTime deadline = session_after(session, LONGEST_LINE);
    Outcome outcome = OUTCOME_HAPPENED;

    session->stops_at_each_byte = true;
    while (outcome <= OUTCOME_HAPPENED && transcript->forbidden->len &&
           transcript_is_in_line(transcript) &&
           session->board->state.now < MIN(transcript->quiet_at, deadline)) {
        outcome = session_await(session, MIN(transcript->quiet_at, deadline), HAPPENED_CONSOLE,
                                AWAITS_NOTHING);
    }
    session->stops_at_each_byte = false;
    return fail_unless_well(session, outcome <= OUTCOME_EXITED ? OUTCOME_PAUSED : outcome);
}

bool session_finish(Session *session)
{
    if (check_each_never_has_listened(session) && run_to_end_of_line(session) &&
        session_settle_console(session) && session_check_health(session)) {
        return true;
    }
    if (!session->failure.step) {
        session->failure.line = session->state.marks.line;
        session->failure.step = g_strdup(HEALTH_CHECK);
    }
    return false;
}
