#include "emulator/features/faults/injection.h"

#include "emulator/features/inspect/trace.h"
#include "emulator/features/network/feature.h"

/* Saving costs about as much as running so many instructions. */
enum { CHECKPOINT_SPACING = 256 };
enum { LIMIT_FACTOR = 4, LIMIT_MARGIN = 10000 };
enum { GOLDEN_NOISE = 1 };

/* What the next fault waits for. */
typedef struct {
    FaultClock clock;
    uint64_t moment;
    uint32_t wait;
    bool is_site; /* the survey's own, and not one that follows from it */
} Trigger;

/* How a run stood when a step first failed. That classes it, unless it goes on to the goal. */
typedef struct {
    TrialStatus status; /* TRIAL_PASSED if no step has failed */
    uint32_t failed_on;
    Failure failure;
    Ending ending;
    Difference difference;
} FirstFailure;

typedef struct {
    RunHook run_hook;
    Session *session;
    const FaultPlan *plan;
    const FaultTrial *trial;
    Checkpoint *checkpoint; /* NULL if none may be kept */
    bool needs_fast_forward;
    Convergence *convergence; /* or NULL */
    uint64_t next_look;       /* for that */
    bool has_converged;

    uint32_t struck;
    uint64_t struck_at, boots_at_first;
    Trigger trigger;
    Effects effects;
    uint64_t instruction_limit;
    bool is_sure_to_pass;
    const FaultRule *cut; /* a power fault that has ended the steps */
    bool is_cutting, is_in_tail;
    Ending ending;
    FirstFailure first;
} Injection;

static void bookmark_clear(Bookmark *bookmark)
{
    g_clear_pointer(&bookmark->snapshot, session_snapshot_free);
    watch_clear(&bookmark->expected);
    *bookmark = (Bookmark){0};
}

void checkpoint_clear(Checkpoint *checkpoint)
{
    bookmark_clear(&checkpoint->step_start);
    bookmark_clear(&checkpoint->within_step);
    checkpoint->survey = NULL;
}

static void bookmark_set(Bookmark *bookmark, Session *session)
{
    bookmark_clear(bookmark);
    *bookmark = (Bookmark){session_save(session), watch_copy(&session->state.transcript.expected),
                           session->printed->start->len, session->board->state.instructions};
}

static void bookmark_open(const Bookmark *bookmark, Session *session, const Golden *golden)
{
    session_restore(session, bookmark->snapshot);
    transcript_resume(&session->state.transcript, &bookmark->expected);
    printout_rewind(session->printed, golden->printed, bookmark->printed);
}

/* An outage that has just ended goes on if the supply fails again, but not across a restore. A step
 * may hold on to the network, or to what it has heard. */
static bool can_save(const Injection *injection)
{
    const Session *session = injection->session;

    for (uint32_t i = 0; i < session->board->machine->memory_count; i++) {
        const SramRail *rail = &session->board->state.rails[i];

        if (rail->outage.levels && rail->since == session->board->state.now) {
            return false;
        }
    }
    return injection->checkpoint && !network_of(session) && !session->group && !session->captured &&
           !session->printed->window->len;
}

static void save_step_start(Injection *injection)
{
    Checkpoint *checkpoint = injection->checkpoint;

    if (can_save(injection)) {
        bookmark_set(&checkpoint->step_start, injection->session);
    }
    checkpoint->survey = injection->trial->survey;
    checkpoint->site = injection->trial->site;
}

static void save_within_step(Injection *injection)
{
    Checkpoint *checkpoint = injection->checkpoint;
    const Bookmark *latest = NULL;

    if (!can_save(injection)) {
        return;
    }
    latest = checkpoint->within_step.snapshot ? &checkpoint->within_step : &checkpoint->step_start;
    if (injection->session->board->state.instructions - latest->instructions >=
        CHECKPOINT_SPACING) {
        bookmark_set(&checkpoint->within_step, injection->session);
        checkpoint->site = injection->trial->site;
    }
}

static bool is_waiting(const Injection *injection)
{
    return injection->struck < injection->trial->count && !injection->cut &&
           !injection->is_cutting && !injection->is_in_tail;
}

static void next_trigger(Injection *injection)
{
    const BoardState *state = &injection->session->board->state;
    const Fault *fault = &injection->trial->faults[injection->struck];

    if (is_waiting(injection)) {
        const FaultClock clock = fault->rule->clock;

        injection->trigger =
            (Trigger){.clock = clock,
                      .moment = fault->after +
                                (clock == AT_WRITES ? state->write.number : state->instructions)};
    }
}

static bool has_come(const Injection *injection, bool is_before_instruction)
{
    const Session *session = injection->session;
    const BoardState *state = &session->board->state;
    const Trigger *trigger = &injection->trigger;
    const uint64_t clocks[] = {[AT_INSTRUCTIONS] = state->instructions,
                               [AT_WRITES] = state->write.number,
                               [AT_FRAMES] = state->part_fault.frames,
                               [AT_TIMES] = state->now};

    return clocks[trigger->clock] >= trigger->moment &&
           session->state.marks.waits >= trigger->wait &&
           (trigger->clock != AT_INSTRUCTIONS || is_before_instruction);
}

/* For whoever follows a single trial. */
static void announce(Session *session, const Fault *fault)
{
    const Inspector *inspector = inspector_of(session);
    const char *kind = fault_kind_name(fault->rule->kind);
    g_autofree char *place = NULL;
    g_autofree char *line = NULL;

    if (inspector && inspector->trace) {
        trace_event(inspector, session->board->cpu.place().pc, "%s strikes at", kind);
    }
    if (!session->on_log_line && !session->debug_hook) {
        return;
    }
    place = session_describe_place(session, session->board->cpu.place());
    line = g_strdup_printf("injected: %s, at %s", kind, place);
    if (session->on_log_line) {
        session_collect_log(session);
        session->on_log_line(session->board->state.now, line);
    }
    if (session->debug_hook) {
        session->debug_hook->fault_strikes(session->debug_hook, line);
    }
}

static void strike(Injection *injection, const Fault *fault)
{
    BoardState *state = &injection->session->board->state;

    announce(injection->session, fault);
    if (injection->struck++ == 0) {
        state->noise.trial += injection->trial->repeat;
        injection->boots_at_first = state->boots;
    }
    injection->struck_at = state->instructions;
    if (injection->convergence && injection->struck == injection->trial->count) {
        injection->next_look = convergence_first_look(injection->convergence, state->instructions);
    }
    if (BIT(fault->rule->kind) & FAULTS_OF_POWER) {
        injection->cut = fault->rule;
        return;
    }
    effects_strike(&injection->effects, fault);
    next_trigger(injection);
}

/* A write leads on to a time within it, and a fault in the CPU to its next instruction. */
static void follow_triggers(Injection *injection, bool is_before_instruction)
{
    const BoardState *state = &injection->session->board->state;

    while (is_waiting(injection) && has_come(injection, is_before_instruction)) {
        const Fault *fault = &injection->trial->faults[injection->struck];
        Trigger *trigger = &injection->trigger;

        if (trigger->is_site) {
            save_within_step(injection);
        }
        if (trigger->clock == AT_WRITES) {
            *trigger =
                (Trigger){.clock = AT_TIMES,
                          .moment = state->write.start + fault_delay(fault, state->write.length)};
        } else if (trigger->clock != AT_INSTRUCTIONS &&
                   BIT(fault->rule->kind) & (FAULTS_OF_CODE | FAULTS_OF_DATA)) {
            *trigger = (Trigger){.clock = AT_INSTRUCTIONS, .moment = state->instructions};
        } else {
            strike(injection, fault);
        }
    }
}

/* Firmware that has noticed a fault may still go on to the goal. */
static bool has_ended(const Injection *injection)
{
    const Ending *ending = &injection->ending;

    return injection->cut || injection->has_converged || ending->at_goal || ending->is_given_up ||
           (ending->at_detected && !landmark_is_given(&injection->plan->goal));
}

static SystemStop run_to_trigger(Injection *injection, bool was_before, VTime deadline,
                                 uint32_t stop_at)
{
    Session *session = injection->session;
    const Trigger *trigger = &injection->trigger;
    uint64_t pause = MIN(injection->instruction_limit, injection->next_look);

    if (effects_need_steps(&injection->effects)) {
        pause = MIN(pause, session->board->state.instructions + was_before);
    }
    if (is_waiting(injection) && session->state.marks.waits >= trigger->wait) {
        pause = trigger->clock == AT_INSTRUCTIONS ? MIN(pause, trigger->moment) : pause;
        deadline = trigger->clock == AT_TIMES ? MIN(deadline, trigger->moment) : deadline;
        stop_at |= trigger->clock == AT_WRITES ? HAPPENED_WRITE : 0;
        stop_at |= trigger->clock == AT_FRAMES ? HAPPENED_FRAME : 0;
    }
    session->system.pause_before = pause;
    return session_run_system(session, deadline, stop_at);
}

/* A run is given up only if it fails or passes whatever comes next, or if nothing can come.
 * Otherwise it goes on for as long as its steps wait, and is looked at again now and then. */
static void pass_limit(Injection *injection)
{
    const uint32_t any_end = BIT(CLASS_CRASH) | BIT(CLASS_HANG) | BIT(CLASS_WRONG_OUTPUT);
    const FaultPlan *plan = injection->plan;
    const bool may_pass =
        landmark_is_given(&plan->goal) &&
        (injection->is_in_tail || run_is_detected(injection->session, plan, injection->ending));
    System *system = &injection->session->system;
    const uint64_t instructions = system->board->state.instructions;

    injection->ending.is_over_limit = true;
    injection->ending.is_given_up =
        injection->is_sure_to_pass || ((plan->failing & any_end) == any_end && !may_pass) ||
        (system->awaited != AWAITS_NOTHING && !is_waiting(injection) &&
         !effects_need_steps(&injection->effects) && health_is_hung(system));
    injection->instruction_limit =
        instructions + MAX(instructions - injection->trial->survey->start, LIMIT_MARGIN);
}

static bool keeps_other_state(const Session *session)
{
    const Board *board = session->board;

    return session->state.extension_count || session->system.listener || board->listener ||
           board->sram_listener || board->air_listener;
}

/* A step's own state cannot be compared, but is the golden run's until a wait ends. Nor can the
 * lines that resets have broken. */
static void look_for_equal(Injection *injection)
{
    Session *session = injection->session;
    const BoardState *state = &session->board->state;
    const Ending *ending = &injection->ending;
    const uint64_t hidden[] = {(uintptr_t)injection->trial->survey, injection->instruction_limit,
                               (uintptr_t)ending->at_detected, ending->is_over_limit};

    injection->next_look = UINT64_MAX;
    if (session->state.marks.waits == injection->trial->site->context->wait &&
        state->boots == injection->boots_at_first && !keeps_other_state(session) &&
        !effects_need_steps(&injection->effects) && !has_ended(injection) &&
        !injection->is_cutting) {
        injection->has_converged = convergence_look(injection->convergence, session, hidden,
                                                    G_N_ELEMENTS(hidden), &injection->next_look);
        session->hides_failure |= injection->has_converged;
    }
}

static SystemStop direct(RunHook *run_hook, VTime deadline, uint32_t stop_at)
{
    Injection *injection = (Injection *)run_hook;
    Session *session = injection->session;
    bool is_before = false;

    if (injection->needs_fast_forward &&
        injection->checkpoint->within_step.snapshot->state.marks.waits ==
            session->state.marks.waits) {
        bookmark_open(&injection->checkpoint->within_step, session,
                      &injection->trial->survey->golden);
        injection->needs_fast_forward = false;
    }
    for (follow_triggers(injection, false); !has_ended(injection);) {
        const SystemStop stop = run_to_trigger(injection, is_before, deadline, stop_at);

        effects_keep_up(&injection->effects);
        if (run_note_landmark(session, injection->plan, stop, &injection->ending)) {
            continue;
        }
        is_before = stop == SYSTEM_BEFORE_INSTRUCTION;
        if (!is_before) {
            return stop;
        }
        if (session->board->state.instructions >= injection->instruction_limit) {
            pass_limit(injection);
        }
        if (session->board->state.instructions >= injection->next_look) {
            look_for_equal(injection);
        }
        follow_triggers(injection, true);
        effects_before_instruction(&injection->effects);
    }
    return SYSTEM_ABANDONED;
}

void injection_rewind(Session *session, const SessionSnapshot *start, const FaultRule *rule)
{
    session_restore(session, start);
    printout_rewind(session->printed, NULL, 0);
    session->board->state.noise.trial = GOLDEN_NOISE;
    session->board->state.part_fault.device = rule->part;
}

/* The result is the step to go on with. */
static uint32_t resume(Injection *injection, const SessionSnapshot *start)
{
    const FaultTrial *trial = injection->trial;
    Checkpoint *checkpoint = injection->checkpoint;
    uint32_t step = 0;

    if (checkpoint && (checkpoint->survey != trial->survey || checkpoint->site > trial->site)) {
        checkpoint_clear(checkpoint);
    }
    injection->needs_fast_forward = checkpoint && checkpoint->within_step.snapshot;
    if (checkpoint && checkpoint->step_start.snapshot) {
        start = checkpoint->step_start.snapshot;
        step = checkpoint->site->context->step;
        bookmark_open(&checkpoint->step_start, injection->session, &trial->survey->golden);
    } else {
        injection_rewind(injection->session, start, trial->survey->rule);
    }
    if (checkpoint) {
        board_release_devices(injection->session->board, start->system.board);
    }
    return step;
}

static Difference compare(const Injection *injection)
{
    const Survey *survey = injection->trial->survey;

    return golden_compare(&survey->golden, injection->session, injection->plan, survey->rule,
                          injection->ending);
}

static void clear_failure(Session *session)
{
    session->status = TRIAL_PASSED;
    session->failed_on = OUTCOME_PAUSED;
    failure_clear(&session->failure);
}

/* An attacker does not stop at an unexpected answer, so a failed step is set aside while the later
 * ones may lead to the goal. The result is whether they are to run. */
static bool set_failure_aside(Injection *injection)
{
    Session *session = injection->session;
    const bool is_final = session->failed_on == OUTCOME_REFUSED ||
                          session->failed_on == OUTCOME_TOO_COSTLY ||
                          session->status == TRIAL_PASSED;

    if (is_final || has_ended(injection) || !landmark_is_given(&injection->plan->goal) ||
        run_has_met_goal(session, injection->plan, injection->ending)) {
        return false;
    }
    if (injection->first.status == TRIAL_PASSED || session->failed_on == OUTCOME_FORBIDDEN) {
        const Difference difference = compare(injection);

        failure_clear(&injection->first.failure);
        injection->first = (FirstFailure){session->status, session->failed_on, session->failure,
                                          injection->ending, difference};
        session->failure = (Failure){0};
    }
    if (session->failed_on == OUTCOME_FORBIDDEN) {
        g_array_set_size(session->state.transcript.forbidden, 0);
    }
    clear_failure(session);
    return true;
}

/* Puts it back, unless the run has ended in a way that says more. */
static Difference conclude(Injection *injection, Ending *ending)
{
    Session *session = injection->session;
    FirstFailure *first = &injection->first;

    if (first->status == TRIAL_PASSED || session->failed_on == OUTCOME_FORBIDDEN ||
        session->failed_on == OUTCOME_REFUSED || session->failed_on == OUTCOME_TOO_COSTLY) {
        failure_clear(&first->failure);
        *ending = injection->ending;
        return compare(injection);
    }
    failure_clear(&session->failure);
    session->status = first->status;
    session->failed_on = first->failed_on;
    session->failure = first->failure;
    *ending = first->ending;
    return first->difference;
}

static bool run_steps(Injection *injection, const GArray *steps, uint32_t step)
{
    Checkpoint *checkpoint = injection->checkpoint;
    const uint32_t struck_step = injection->trial->site->context->step;
    bool goes_on = true;

    for (; goes_on && step < steps->len && !has_ended(injection); step++) {
        if (checkpoint && steps != injection->plan->check && step == struck_step &&
            !injection->struck &&
            (!checkpoint->survey || checkpoint->site->context->step != step)) {
            checkpoint_clear(checkpoint);
            save_step_start(injection);
        }
        goes_on = run_step(injection->session, steps, step);
        if (!goes_on) {
            injection->ending.check_has_failed = steps == injection->plan->check && !injection->cut;
            goes_on = set_failure_aside(injection);
        }
    }
    return goes_on;
}

static bool cut_power(Injection *injection, const FaultRule *rule)
{
    Session *session = injection->session;
    bool goes_on = false;

    /* That a step was cut short is no failure; what it had seen that was forbidden is. */
    if (session->failed_on == OUTCOME_ABANDONED) {
        clear_failure(session);
    }
    injection->cut = NULL;
    if (session->status != TRIAL_PASSED) {
        return false;
    }
    injection->is_cutting = true;
    goes_on = effects_cut_power(session, rule);
    injection->is_cutting = false;
    next_trigger(injection);
    return goes_on;
}

/* A power fault that the steps have ended too soon for comes now. */
static void run_check(Injection *injection, bool goes_on)
{
    const FaultTrial *trial = injection->trial;
    const FaultRule *power = fault_rule_of_power(trial->survey->rule);

    if (goes_on && power && !has_ended(injection)) {
        if (trial->faults[injection->struck].rule == power) {
            strike(injection, &trial->faults[injection->struck]);
        }
        injection->cut = power;
    }
    do {
        goes_on = injection->cut ? cut_power(injection, injection->cut) : goes_on;
        if (goes_on && injection->plan->check) {
            goes_on = run_steps(injection, injection->plan->check, 0);
        }
    } while (injection->cut);
    if (goes_on) {
        session_finish(injection->session);
    }
}

static uint64_t first_limit(const FaultPlan *plan, const Survey *survey)
{
    if (plan->hang_after) {
        return survey->start + plan->hang_after;
    }
    return survey->rule->kinds & (FAULTS_OF_CODE | FAULTS_OF_DATA)
               ? survey->start + LIMIT_FACTOR * survey->golden.instructions + LIMIT_MARGIN
               : UINT64_MAX;
}

/* An attack has a requirement even if it states none. */
static bool judges_nothing(const Plan *plan)
{
    const FaultPlan *faults = plan_faults(plan);

    return !faults->failing && !landmark_is_given(&faults->goal) &&
           !landmark_is_given(&faults->detected) && !plan_checks(plan) && !plan->requirement &&
           !plan->compiler.is_attack;
}

/* Then golden_judge passes a trial whose steps fail, or gives a reason of its own. */
static bool only_goal_matters(const Injection *injection)
{
    return !(injection->plan->failing & ~(BIT(CLASS_GOAL) | BIT(CLASS_DETECTED))) &&
           !fault_rule_of_power(injection->trial->survey->rule) && !injection->session->debug_hook;
}

/* A guest that has crashed, hung or given up is bound to have findings; its class judges it. */
static FaultClass judge_findings(Session *session, FaultClass class)
{
    const bool has_passed = session->status == TRIAL_PASSED;

    inspector_judge(inspector_of(session));
    if (!has_passed || session->status == TRIAL_PASSED) {
        return class;
    }
    if (class == CLASS_CRASH || class == CLASS_HANG || class == CLASS_DETECTED) {
        session->status = TRIAL_PASSED;
    }
    return class == CLASS_NO_EFFECT ? CLASS_WRONG_OUTPUT : class;
}

/* From the end of the steps and the check. */
static Conclusion finish(Injection *injection, const Plan *plan)
{
    Session *session = injection->session;
    const Survey *survey = injection->trial->survey;
    Ending ending;
    const Difference difference = conclude(injection, &ending);
    Conclusion conclusion;

    if (survey->golden.has_tail && !has_ended(injection)) {
        injection->is_in_tail = true;
        run_tail(session);
    }
    ending.at_goal = injection->ending.at_goal;
    run_end(session, injection->plan);
    conclusion.class = golden_judge(session, injection->plan, survey->rule, ending, difference);
    if (plan_checks(plan)) {
        conclusion.class = judge_findings(session, conclusion.class);
    }
    conclusion.golden_lines = golden_log_shared(&survey->golden, session);
    conclusion.result = session_result(session);
    if (injection->convergence) {
        convergence_keep(injection->convergence, &conclusion);
    }
    return conclusion;
}

Injected injection_run(Injector *injector, const FaultTrial *trial)
{
    Session *session = injector->session;
    const FaultPlan *faults = plan_faults(injector->plan);
    const Survey *survey = trial->survey;
    Injection injection = {
        .run_hook = {direct},
        .session = session,
        .plan = faults,
        .trial = trial,
        .checkpoint = faults->uses_snapshots ? &injector->checkpoint : NULL,
        .convergence = injector->convergence,
        .next_look = UINT64_MAX,
        .trigger = {survey->rule->clock, trial->site->moment, trial->site->context->wait, true},
        .effects = {.session = session, .dice = trial->dice},
        .instruction_limit = first_limit(faults, survey),
        .is_sure_to_pass = judges_nothing(injector->plan),
    };
    const uint32_t first_step = resume(&injection, injector->start);
    Injected injected;
    bool goes_on = false;

    session->has_injected_fault = true;
    run_begin(session, faults, &injection.run_hook);
    session->hides_failure = only_goal_matters(&injection);
    goes_on = run_steps(&injection, injector->plan->steps, first_step);
    session->hides_failure = false;
    if (injection.has_converged) {
        run_end(session, faults);
        injected = (Injected){.conclusion = convergence_recall(injection.convergence)};
    } else {
        run_check(&injection, goes_on);
        injected.went_on_for = session->board->state.instructions - injection.struck_at;
        injected.conclusion = finish(&injection, injector->plan);
    }
    injected.struck = injection.struck;
    session->has_injected_fault = false;
    return injected;
}
