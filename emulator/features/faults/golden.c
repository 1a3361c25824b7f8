#include "emulator/features/faults/golden.h"

#include <string.h>

#define LONGEST_TAIL (10 * VTIME_MS)

static void set_breakpoints(const Session *session, const StopCondition *condition, bool on)
{
    for (guint i = 0; condition->addresses && i < condition->addresses->len; i++) {
        session->system.engine->set_breakpoint(
            (uint32_t)g_array_index(condition->addresses, Span, i).first, on);
    }
}

void run_begin(Session *session, const FaultPlan *faults, RunHook *run_hook)
{
    session->run_hook = run_hook;
    set_breakpoints(session, &faults->goal, true);
    set_breakpoints(session, &faults->detected, true);
}

void run_end(Session *session, const FaultPlan *faults)
{
    set_breakpoints(session, &faults->goal, false);
    set_breakpoints(session, &faults->detected, false);
    session->run_hook = NULL;
    session->system.pause_before = UINT64_MAX;
}

bool run_note_landmark(const Session *session, const FaultPlan *faults, SystemStop stop,
                       Ending *ending)
{
    uint32_t pc = 0;

    if (stop != SYSTEM_BREAKPOINT) {
        return false;
    }
    pc = session->board->cpu.place().pc;
    ending->at_goal = spans_find(faults->goal.addresses, pc);
    if (ending->at_goal || ending->at_detected) {
        return ending->at_goal != NULL;
    }
    ending->at_detected = spans_find(faults->detected.addresses, pc);
    if (ending->at_detected) {
        set_breakpoints(session, &faults->detected, false);
    }
    return ending->at_detected != NULL;
}

bool run_step(Session *session, const GArray *steps, uint32_t index)
{
    const GArray one = {(char *)&g_array_index(steps, Step, index), 1};

    return steps_run(session, &one);
}

static uint32_t count_cpu_faults(const Board *board)
{
    uint32_t count = 0;

    for (guint i = 0; i < board->log->len; i++) {
        count += g_array_index(board->log, LogEntry, i).kind == LOG_FAULT;
    }
    return count;
}

static MatchKind search(const Session *session, const StopCondition *condition)
{
    return condition->pattern ? printout_search(session->printed, condition->pattern) : MATCH_NONE;
}

bool run_has_met_goal(const Session *session, const FaultPlan *faults, Ending ending)
{
    return ending.at_goal || search(session, &faults->goal) == MATCH_FOUND;
}

bool run_is_detected(const Session *session, const FaultPlan *faults, Ending ending)
{
    return ending.at_detected || search(session, &faults->detected) == MATCH_FOUND;
}

void run_tail(Session *session)
{
    Transcript *transcript = &session->state.transcript;

    g_array_set_size(transcript->forbidden, 0);
    transcript_expect(transcript, NULL);
    session_wait(session, session_after(session, LONGEST_TAIL), 0);
    board_console_flush(session->board);
}

static bool fail_as(Session *session, const FaultPlan *faults, const char *expected, char *seen)
{
    session_fail(session, g_strdup(expected), seen);
    session->failure.line = faults->node->line;
    session->failure.step = g_strdup("faults");
    return false;
}

static char *describe_condition(const Session *session, const StopCondition *condition,
                                const Span *at)
{
    g_autofree char *place =
        at ? session_describe_place(session, (CodePlace){(uint32_t)at->first, 0}) : NULL;

    return place ? g_strdup_printf("the CPU reached %s", place)
                 : g_strdup_printf("the console matched '%s'", pattern_source(condition->pattern));
}

bool golden_keep(Golden *golden, Session *session, const FaultPlan *faults, Ending ending)
{
    if (run_has_met_goal(session, faults, ending)) {
        return fail_as(session, faults, "no goal to be reached without a fault",
                       describe_condition(session, &faults->goal, ending.at_goal));
    }
    if (run_is_detected(session, faults, ending)) {
        return fail_as(session, faults, "nothing to be detected without a fault",
                       describe_condition(session, &faults->detected, ending.at_detected));
    }
    if (session->status == TRIAL_PASSED) {
        health_look_ahead(&session->system, ALL_TROUBLES);
    }
    golden->printed = printout_copy(session->printed);
    golden->sent = transcript_hash(&session->state.transcript);
    golden->records = records_copy(session->state.records);
    golden->log = g_ptr_array_new_with_free_func(g_free);
    session_collect_log(session);
    for (guint i = 0; i < session->state.log->len; i++) {
        g_ptr_array_add(golden->log, g_strdup(session->state.log->pdata[i]));
    }
    golden->boots = session->board->state.boots;
    golden->troubles = session->system.health.seen;
    golden->cpu_faults = count_cpu_faults(session->board);
    return session->status == TRIAL_PASSED;
}

void golden_clear(Golden *golden)
{
    if (golden->printed) {
        printout_free(golden->printed);
        g_ptr_array_unref(golden->records);
        g_ptr_array_unref(golden->log);
    }
}

uint32_t golden_log_shared(const Golden *golden, Session *session)
{
    session_collect_log(session);
    return lines_in_common(session->state.log, golden->log);
}

static bool values_match(const Value *a, const Value *b)
{
    if (a->data || b->data) {
        return a->data && b->data && g_bytes_equal(a->data, b->data);
    }
    return a->is_real || b->is_real ? value_as_real(a) == value_as_real(b)
                                    : a->integer == b->integer;
}

static bool records_match(const Records *a, const Records *b)
{
    for (uint32_t index = 0; index < MAX(a->len, b->len); index++) {
        if (records_count(a, index) != records_count(b, index)) {
            return false;
        }
        for (uint32_t sample = 0; sample < records_count(a, index); sample++) {
            if (!values_match(records_get(a, index, sample), records_get(b, index, sample))) {
                return false;
            }
        }
    }
    return true;
}

/* Whether the text that no step has taken has a line that the golden run never printed. */
static bool has_strange_line(const Golden *golden, const Transcript *transcript)
{
    const GString *text = transcript_text(transcript, NULL);
    const char *end = text->str + text->len;

    for (const char *line = text->str + transcript_unread(transcript, NULL); line < end;) {
        const char *next = memchr(line, '\n', (size_t)(end - line));
        const size_t length = (size_t)((next ? next : end) - line);

        if (!memmem(golden->printed->start->str, golden->printed->start->len, line, length)) {
            return true;
        }
        line += length + 1;
    }
    return false;
}

static bool has_crashed(const Golden *golden, Session *session, Ending ending)
{
    const uint32_t new_kinds = ALL_TROUBLES & ~golden->troubles;

    return count_cpu_faults(session->board) > golden->cpu_faults ||
           session->system.health.seen & new_kinds ||
           (!ending.at_goal && health_look_ahead(&session->system, new_kinds));
}

Difference golden_compare(const Golden *golden, Session *session, const FaultPlan *faults,
                          const FaultRule *rule, Ending ending)
{
    const System *system = &session->system;
    /* After these, the firmware or the host starts something again. */
    const bool may_differ = rule->kinds & (FAULTS_OF_POWER | FAULTS_OF_USB);
    const char *const too_long = "the steps went on past 'hang_after' instructions";

    if (run_is_detected(session, faults, ending)) {
        return (Difference){CLASS_DETECTED, .seen = NULL};
    }
    if (has_crashed(golden, session, ending)) {
        return (Difference){CLASS_CRASH, "the CPU met a fault",
                            system->health.seen & ~golden->troubles};
    }
    if (system_has_exited(system) && system->exit.status) {
        return (Difference){CLASS_CRASH, .seen = NULL};
    }
    if (!may_differ && session->board->state.boots > golden->boots) {
        return (Difference){CLASS_CRASH, .seen = "a reset that the golden run does not have"};
    }
    if (session->status != TRIAL_PASSED) {
        const bool hangs = (session->failed_on == OUTCOME_TIME_UP || ending.is_given_up) &&
                           !session->state.marks.missed_reply &&
                           !has_strange_line(golden, &session->state.transcript);

        return (Difference){hangs ? CLASS_HANG : CLASS_WRONG_OUTPUT,
                            .seen = ending.is_given_up ? too_long : NULL};
    }
    if (!may_differ && !printout_equals(golden->printed, session->printed)) {
        return (Difference){CLASS_WRONG_OUTPUT, .seen = "other text on the console"};
    }
    if (!may_differ && golden->sent != transcript_hash(&session->state.transcript)) {
        return (Difference){CLASS_WRONG_OUTPUT, .seen = "other bytes on a serial port"};
    }
    if (!may_differ && !records_match(golden->records, session->state.records)) {
        return (Difference){CLASS_WRONG_OUTPUT, .seen = "other records"};
    }
    return ending.is_over_limit ? (Difference){CLASS_HANG, .seen = too_long}
                                : (Difference){CLASS_NO_EFFECT, .seen = "no difference"};
}

/* A check that uses what the abandoned steps never set is the scenario's mistake, and nothing is
 * known of what an engine would not run, or a pattern could not search. */
static bool cannot_be_judged(Session *session, const FaultPlan *faults, const FaultRule *rule)
{
    if (search(session, &faults->goal) == MATCH_TOO_COSTLY) {
        fail_as(session, faults, "a goal that can be searched for",
                g_strdup("it is past the limits on a match's work"));
        session->status = TRIAL_SCRIPT_ERROR;
        return true;
    }
    return session->status == TRIAL_SCRIPT_ERROR &&
           (rule->kinds & FAULTS_OF_POWER || session->failed_on == OUTCOME_REFUSED ||
            session->failed_on == OUTCOME_TOO_COSTLY);
}

/* A goal excuses the crashes that a fault in the CPU is bound to cause, but not one from a cut. */
static bool fails(const Session *session, const FaultPlan *faults, const FaultRule *rule,
                  Ending ending, FaultClass class)
{
    return faults->failing & BIT(class) ||
           (!faults->has_fail_on && class != CLASS_DETECTED &&
            (ending.check_has_failed || session->failed_on == OUTCOME_FORBIDDEN ||
             (class == CLASS_CRASH && !(rule->kinds & ~(FAULTS_OF_POWER | FAULTS_OF_USB)))));
}

FaultClass golden_judge(Session *session, const FaultPlan *faults, const FaultRule *rule,
                        Ending ending, Difference difference)
{
    if (run_has_met_goal(session, faults, ending)) {
        difference.class = CLASS_GOAL;
    }
    if (cannot_be_judged(session, faults, rule)) {
        return difference.class;
    }
    if (!fails(session, faults, rule, ending, difference.class)) {
        session->status = TRIAL_PASSED;
    } else if (difference.class == CLASS_GOAL) {
        fail_as(session, faults, "the goal to stay out of reach",
                describe_condition(session, &faults->goal, ending.at_goal));
    } else if (difference.class == CLASS_DETECTED) {
        fail_as(session, faults, "nothing to be detected",
                describe_condition(session, &faults->detected, ending.at_detected));
    } else if (difference.seen && (session->status == TRIAL_PASSED || ending.is_given_up)) {
        fail_as(session, faults, "what the golden run does",
                difference.is_trouble ? session_report_trouble(session)
                                      : g_strdup(difference.seen));
    } else {
        session->status = TRIAL_FAILED;
    }
    return difference.class;
}
