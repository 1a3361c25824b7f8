#include "emulator/runner/session/advance.h"

#include "emulator/core/bus.h"
#include "emulator/core/power.h"
#include "emulator/core/quantity.h"

VTime session_after(const Session *session, VTime span)
{
    return MIN(vtime_add(session->board->state.now, span), VTIME_END);
}

static Outcome sighting_or(const Transcript *transcript, Outcome otherwise)
{
    static const Outcome outcomes[] = {
        [SEEN_EXPECTED] = OUTCOME_MATCHED,
        [SEEN_FORBIDDEN] = OUTCOME_FORBIDDEN,
        [SEEN_TOO_COSTLY] = OUTCOME_TOO_COSTLY,
    };

    return transcript->sighting ? outcomes[transcript->sighting] : otherwise;
}

/* A guest that has ended will print no more, so there is no need to wait for silence. */
static Outcome ended(Session *session, Outcome outcome)
{
    transcript_settle(&session->state.transcript, TEXT_PAUSED);
    return sighting_or(&session->state.transcript, outcome);
}

static Outcome exited(Session *session)
{
    return ended(session, session->system.exit.status ? OUTCOME_EXITED_BADLY : OUTCOME_EXITED);
}

static Outcome judge(Session *session, SystemStop stop, VTime deadline, uint32_t stop_at)
{
    const BoardState *board = &session->board->state;

    switch (stop) {
    case SYSTEM_HAPPENED:
        if (board->happened & HAPPENED_SPIN) {
            return OUTCOME_SPINS;
        }
        return board->happened & stop_at ? OUTCOME_HAPPENED : OUTCOME_PAUSED;
    case SYSTEM_DEADLINE:
        return board->now >= MIN(deadline, VTIME_END) ? OUTCOME_TIME_UP : OUTCOME_PAUSED;
    case SYSTEM_BREAKPOINT:
        return OUTCOME_BREAKPOINT;
    case SYSTEM_WATCHPOINT:
        return OUTCOME_WATCHPOINT;
    case SYSTEM_STEPPED:
        return OUTCOME_STEPPED;
    case SYSTEM_LOCKED_UP:
        return ended(session, OUTCOME_LOCKED_UP);
    case SYSTEM_REFUSED:
        return OUTCOME_REFUSED;
    case SYSTEM_EXITED:
        return exited(session);
    case SYSTEM_IDLE:
        return OUTCOME_IDLE;
    case SYSTEM_ABANDONED:
        return OUTCOME_ABANDONED;
    default:
        return OUTCOME_PAUSED;
    }
}

SystemStop session_run_system(Session *session, VTime deadline, uint32_t stop_at)
{
    const Transcript *transcript = &session->state.transcript;

    session->watches_for_silence = transcript_is_undecided(transcript);
    return system_run(&session->system,
                      session->watches_for_silence ? MIN(deadline, transcript->quiet_at) : deadline,
                      stop_at | HAPPENED_CONSOLE | HAPPENED_SPIN);
}

Outcome session_advance(Session *session, VTime deadline, uint32_t stop_at)
{
    Transcript *transcript = &session->state.transcript;
    Outcome outcome = sighting_or(transcript, OUTCOME_PAUSED);
    SystemStop stop = SYSTEM_DEADLINE;

    while (outcome == OUTCOME_PAUSED && stop != SYSTEM_PAUSED && !session_output_is_full(session)) {
        stop = session->director ? session->director->run(session->director, deadline, stop_at)
                                 : session_run_system(session, deadline, stop_at);
        if (session->board->state.now >= transcript->quiet_at) {
            transcript_settle(transcript, TEXT_PAUSED);
        }
        outcome = sighting_or(transcript, judge(session, stop, deadline, stop_at));
        if (session->state.network && session->state.network->arrived->len) {
            network_deliver(session->state.network, session->board, session->on_exchange);
            outcome =
                session->awaits_message && outcome <= OUTCOME_TIME_UP ? OUTCOME_MATCHED : outcome;
            stop = SYSTEM_PAUSED; /* a bridge may have waited long */
        }
    }
    session_collect_log(session);
    return outcome;
}

Outcome session_wait(Session *session, VTime deadline, uint32_t stop_at)
{
    Outcome outcome = OUTCOME_PAUSED;

    session->state.marks.waits++;
    outcome = session_advance(session, deadline, stop_at);
    while (outcome == OUTCOME_PAUSED) {
        if (session->on_pause) {
            session->on_pause(session);
        }
        outcome = session_advance(session, deadline, stop_at);
    }
    return outcome;
}

static char *describe_spin(const Session *session)
{
    const SpinWatch *spin = &session->board->state.spin;
    g_autofree char *place = session_describe_place(session, spin->place);

    return g_strdup_printf(
        "the guest spins on %s, %s, at %s", bus_register_name(session->board, spin->address).text,
        spin->lacks_clock ? "whose clock is off" : "which is not modelled", place);
}

static char *describe_lock_up(const Session *session)
{
    g_autofree char *place = session_describe_place(session, session->board->cpu.place());

    return g_strdup_printf("the CPU locked up at %s: it met a fault that it could not take", place);
}

static char *describe_refusal(const Session *session)
{
    g_autofree char *place = session_describe_place(session, session->board->cpu.place());

    return g_strdup_printf("the %s engine cannot run %s, at %s", session->board->config.engine,
                           session->system.refused, place);
}

char *session_describe_outcome(const Session *session, Outcome outcome, VTime waited)
{
    const Transcript *transcript = &session->state.transcript;

    switch (outcome) {
    case OUTCOME_EXITED:
    case OUTCOME_EXITED_BADLY:
        return g_strdup_printf("the guest exited with status %u", session->system.exit.status);
    case OUTCOME_LOCKED_UP:
        return describe_lock_up(session);
    case OUTCOME_REFUSED:
        return describe_refusal(session);
    case OUTCOME_SPINS:
        return describe_spin(session);
    case OUTCOME_FORBIDDEN:
        return value_show(&(Value){.type = VALUE_TEXT, .data = transcript->captures->pdata[0]});
    case OUTCOME_TOO_COSTLY:
        return g_strdup_printf("'%s' is past the limits on a match's length and work",
                               pattern_source(transcript->sighted.pattern));
    case OUTCOME_BREAKPOINT:
    case OUTCOME_WATCHPOINT:
        return g_strdup("the CPU halted for the debugger");
    case OUTCOME_HAPPENED:
        return g_strdup("the boot ended first");
    default:
        return bus_is_spinning(session->board)
                   ? describe_spin(session)
                   : g_strdup_printf("nothing of the kind in %s", format_duration(waited).text);
    }
}

bool session_fail_with(Session *session, char *expected, Outcome outcome, VTime waited)
{
    Transcript *transcript = &session->state.transcript;

    if (outcome == OUTCOME_FORBIDDEN) {
        g_free(expected);
        expected = g_strdup_printf("never '%s'", pattern_source(transcript->sighted.pattern));
    }
    session_fail(session, expected, session_describe_outcome(session, outcome, waited));
    session->failed_on = outcome;
    if (outcome == OUTCOME_FORBIDDEN) {
        session->failure.line = transcript->sighted.line;
        session->failure.step = g_strdup("never");
    } else if (outcome == OUTCOME_TOO_COSTLY || outcome == OUTCOME_REFUSED) {
        session->status = TRIAL_SCRIPT_ERROR;
    }
    transcript_expect(transcript, NULL);
    return false;
}

bool session_pass_time(Session *session, VTime span)
{
    const VTime deadline = session_after(session, span);
    Outcome outcome = OUTCOME_EXITED;

    if (deadline - session->board->state.now < span) {
        return session_fail(session, g_strdup("time to pass"),
                            g_strdup("the board's clock would pass its limit of 25 years"));
    }
    while (outcome == OUTCOME_EXITED) {
        outcome = session_wait(session, deadline, 0);
    }
    return outcome == OUTCOME_TIME_UP ||
           session_fail_with(session, g_strdup_printf("to run for %s", format_duration(span).text),
                             outcome, span);
}

bool session_finish(Session *session)
{
    Transcript *transcript = &session->state.transcript;

    transcript_settle(transcript, TEXT_CUT_SHORT);
    return transcript->sighting < SEEN_FORBIDDEN ||
           session_fail_with(session, g_strdup("a pattern that can be searched for"),
                             sighting_or(transcript, OUTCOME_PAUSED), 0);
}

bool session_drop_console(Session *session)
{
    const bool is_sound = session_finish(session);

    transcript_break_line(&session->state.transcript);
    session->state.marks.is_at_breakpoint = false;
    return is_sound;
}

void session_power_up(Session *session)
{
    if (!session->state.marks.has_powered_up) {
        session->state.marks.has_powered_up = true;
        board_set_supply(session->board, session->board->machine->nominal_mv, 0);
    }
}

/* What the supply goes back to after a cut that starts now. */
static uint32_t working_supply(const Session *session)
{
    const Board *board = session->board;

    return board->state.mode == POWER_OFF
               ? board->machine->nominal_mv
               : MAX(board->state.supply.mv, board->machine->starts_at_mv);
}

bool session_power_cycle(Session *session, VTime off)
{
    const uint32_t mv = working_supply(session);

    board_set_supply(session->board, 0, 0);
    if (!session_drop_console(session) || !session_pass_time(session, off)) {
        return false;
    }
    board_set_supply(session->board, mv, 0);
    return true;
}
