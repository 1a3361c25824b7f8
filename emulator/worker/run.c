/* Running one board up to a limit, in stretches between which its client can act. */
#include "coldcell.h"
#include "emulator/worker/worker.h"

/* More than a guest can take between two pauses, so it never waits on the client's timing. */
enum { ENOUGH_INPUT = 128 << 10 };

static uint64_t paused(const Worker *worker)
{
    if (worker->halt) {
        return RUN_NEEDS_INPUT;
    }
    return board_console_waiting(worker->session->board) < ENOUGH_INPUT ? RUN_WANTS_INPUT
                                                                        : RUN_HAS_INPUT;
}

void worker_end_run(Worker *worker)
{
    transcript_expect(&worker->session->state.transcript, NULL);
    g_clear_pointer(&worker->until, pattern_free);
}

bool worker_begin_run(Worker *worker, Reader *request, GByteArray *reply, GError **error)
{
    Session *session = worker->session;
    const VTime span = take_number(request);
    const uint64_t boots = take_number(request);
    g_autofree char *until = take_text(request);

    worker->run_goes_on = take_number(request);
    worker_end_run(worker);
    worker->until = *until ? pattern_new(until, error) : NULL;
    if (*until && !worker->until) {
        return false;
    }
    session_power_up(session);
    session_follow_boot(session);
    worker->run_end = span ? session_after(session, span) : VTIME_NEVER;
    worker->last_boot = boots ? session->board->state.boots_ended + boots : 0;
    transcript_expect(&session->state.transcript, worker->until);
    put_number(reply, paused(worker));
    return true;
}

/* A run that has come to its limit, or to rest, may still have gone wrong. */
static Outcome judge_end(Worker *worker, Outcome outcome)
{
    Session *session = worker->session;
    const BoardState *board = &session->board->state;
    const bool has_stopped = outcome == OUTCOME_TIME_UP || outcome == OUTCOME_HAPPENED ||
                             outcome == OUTCOME_MATCHED || outcome == OUTCOME_EXITED;
    Outcome found = OUTCOME_PAUSED;

    if (outcome == OUTCOME_TIME_UP || outcome == OUTCOME_IDLE) {
        rtt_mention_unread(&session->system.rtt, session->board);
    }
    if (has_stopped
            ? !worker->run_goes_on || outcome != OUTCOME_TIME_UP
            : outcome == OUTCOME_IDLE &&
                  !(board->has_debugger && session->state.marks.troubled_boot == board->boots)) {
        found = session_assess(session);
    }
    return found == OUTCOME_PAUSED ? outcome : found;
}

/* Gives a ColdcellStop, or one of the RUN_ values. */
static bool judge_run(Worker *worker, Outcome outcome, uint64_t *stop, GError **error)
{
    Session *session = worker->session;
    g_autofree char *trouble = NULL;

    switch (outcome) {
    case OUTCOME_PAUSED:
        *stop = paused(worker);
        return true;
    case OUTCOME_MATCHED:
        *stop = COLDCELL_STOP_MATCH;
        return true;
    case OUTCOME_HAPPENED:
        *stop = COLDCELL_STOP_BOOTS;
        return true;
    case OUTCOME_EXITED:
        *stop = COLDCELL_STOP_EXIT;
        return true;
    case OUTCOME_TIME_UP:
        *stop = COLDCELL_STOP_TIME;
        return true;
    case OUTCOME_IDLE:
        *stop = session->board->state.has_debugger || board_console_poll(session->board)
                    ? RUN_NEEDS_INPUT
                    : COLDCELL_STOP_IDLE;
        return true;
    default:
        trouble = session_describe_outcome(session, outcome, 0);
        error_raise(error,
                    outcome == OUTCOME_EXITED_BADLY || outcome == OUTCOME_FORBIDDEN ||
                            outcome == OUTCOME_NOT_STRICTLY_RIGHT
                        ? ERROR_CHECK_FAILED
                        : ERROR_CANNOT_RUN,
                    "%s%s", outcome == OUTCOME_FORBIDDEN ? "forbidden text appeared: " : "",
                    trouble);
        return false;
    }
}

bool worker_run(Worker *worker, G_GNUC_UNUSED Reader *request, GByteArray *reply, GError **error)
{
    Session *session = worker->session;
    Transcript *transcript = &session->state.transcript;
    const Awaited awaited = worker->last_boot ? AWAITS_RESET
                            : worker->until   ? AWAITS_SOMETHING
                                              : AWAITS_NOTHING;
    Outcome outcome = OUTCOME_HAPPENED;
    uint64_t stop = 0;
    bool sound = false;

    if (worker->halt) {
        put_number(reply, paused(worker));
        return true;
    }
    do {
        outcome = session_advance(session, worker->run_end,
                                  worker->last_boot ? HAPPENED_BOOT_END : 0, awaited);
    } while (outcome == OUTCOME_HAPPENED && session->board->state.boots_ended < worker->last_boot);
    if (worker->until && (outcome == OUTCOME_HAPPENED || outcome == OUTCOME_TIME_UP)) {
        transcript_settle(transcript, outcome == OUTCOME_HAPPENED ? TEXT_PAUSED : TEXT_CUT_SHORT);
        outcome = transcript->sighting == SEEN_EXPECTED ? OUTCOME_MATCHED : outcome;
    }
    outcome = judge_end(worker, outcome);
    outcome = worker_halts_on(worker, outcome) ? OUTCOME_PAUSED : outcome;
    if (!worker->until) {
        transcript_skip_unread(transcript);
    }
    sound = judge_run(worker, outcome, &stop, error);
    put_number(reply, stop);
    return sound;
}

bool worker_judge(Worker *worker, G_GNUC_UNUSED Reader *request, G_GNUC_UNUSED GByteArray *reply,
                  GError **error)
{
    return judge_run(worker, session_assess(worker->session), &(uint64_t){0}, error);
}
