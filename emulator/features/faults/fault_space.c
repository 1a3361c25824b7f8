#include "emulator/features/faults/fault_space.h"

#include <inttypes.h>

#include "emulator/features/faults/fault_text.h"
#include "emulator/features/inspect/trace.h"
#include "emulator/features/network/feature.h"
#include "sram_model/keyed_random.h"

enum { MOST_TRIALS = 1000000000 };
#define MOST_FAULTS (UINT64_C(1) << 62)

/* Every worker tries each first fault before it can number the trials, so that must be a small
 * share of the campaign, and soon done. The work is in instructions. */
enum { FEWEST_PRUNED_SEQUELS = 16, MOST_PRUNING_WORK = 1 << 30, WORK_OF_A_TRIAL = 4000 };

/* The last trial that is kept of a first fault, where others have been pruned. */
typedef struct {
    uint64_t index, number; /* with and without pruning */
    uint64_t last;          /* the number of that fault's last trial */
    uint64_t stands_for, left_out;
} Shortcut;

struct FaultSpace {
    Injector injector;
    const FaultPlan *faults;
    Survey *surveys; /* one for each rule */
    uint64_t size;   /* before sampling */
    uint64_t trials;
    GArray *shortcuts;   /* in order */
    FaultTrial last_run; /* `survey` is NULL before the first */
    Injected injected;   /* by that */
    GString *what;
    FaultWrite write;
    FaultResult result;
};

static uint64_t product(uint64_t a, uint64_t b)
{
    uint64_t result = 0;

    return __builtin_mul_overflow(a, b, &result) ? MOST_FAULTS : MIN(result, MOST_FAULTS);
}

/* Trials for each variant of a site. */
static uint64_t sequels(const FaultSpace *space, const Survey *survey)
{
    uint64_t count = space->injector.plan->trials;

    for (const FaultRule *rule = survey->rule->then; rule; rule = rule->then) {
        count = product(product(count, rule->after.last - rule->after.first + 1),
                        product(product(rule->targets->len, rule->masks->len), rule->cuts));
    }
    return count;
}

static uint64_t size_of(const FaultSpace *space, const Survey *survey)
{
    return product(survey->variants, sequels(space, survey));
}

static uint64_t stratum_start(const FaultSpace *space, uint64_t index)
{
    return space->size / space->trials * index +
           space->size % space->trials * index / space->trials;
}

/* One from each of equal stretches, so that a sample stays in order and has none twice. */
static uint64_t sampled(const FaultSpace *space, uint64_t index)
{
    const uint64_t first = stratum_start(space, index);

    return first +
           random_at(random_subkey(RANDOM_FAULT_SAMPLE, space->injector.plan->config.seed), index) %
               (stratum_start(space, index + 1) - first);
}

static uint64_t take_digit(uint64_t *number, uint64_t base)
{
    uint64_t digit = 0;

    if (base > 1) {
        digit = *number % base;
        *number /= base;
    }
    return digit;
}

/* It is mostly that of the trial before, or soon after it. */
static const Site *find_site(const Survey *survey, uint64_t variant, const FaultTrial *before)
{
    const Site *sites = (const Site *)survey->sites->data;
    const bool is_later = before->survey == survey && before->site->first <= variant;
    guint low = is_later ? (guint)(before->site - sites) : 0;
    guint high = (guint)MIN(survey->sites->len, low + (variant - sites[low].first) + 1);

    while (high - low > 1) {
        const guint middle = low + (high - low) / 2;

        *(sites[middle].first <= variant ? &low : &high) = middle;
    }
    return &sites[low];
}

static Fault choose_variant(const FaultRule *rule, uint64_t *number, uint64_t masks)
{
    Fault fault = {.rule = rule};

    fault.mask = g_array_index(rule->masks, uint32_t, take_digit(number, masks));
    fault.cut = take_digit(number, rule->cuts);
    return fault;
}

static FaultTrial choose(const FaultSpace *space, uint64_t number)
{
    FaultTrial trial = {
        .survey = space->surveys,
        .count = 1,
        .dice =
            random_subkey(random_subkey(RANDOM_GLITCH, space->injector.plan->config.seed), number)};
    const FaultRule *first = NULL;

    for (; number >= size_of(space, trial.survey); trial.survey++) {
        number -= size_of(space, trial.survey);
    }
    first = trial.survey->rule;
    trial.repeat = take_digit(&number, space->injector.plan->trials);
    for (const FaultRule *rule = first->then; rule; rule = rule->then) {
        Fault *fault = &trial.faults[trial.count++];

        *fault = choose_variant(rule, &number, rule->masks->len);
        fault->target =
            &g_array_index(rule->targets, FaultTarget, take_digit(&number, rule->targets->len));
        fault->after =
            rule->after.first + take_digit(&number, rule->after.last - rule->after.first + 1);
    }
    trial.site = find_site(trial.survey, number, &space->last_run);
    number -= trial.site->first;
    trial.faults[0] = choose_variant(first, &number, first->masks->len);
    trial.faults[0].target = &g_array_index(first->targets, FaultTarget, trial.site->target);
    trial.faults[0].frame = first->clock == AT_FRAMES ? trial.site->hit : 0;
    return trial;
}

static bool succeeds(Injected injected)
{
    return injected.conclusion.class == CLASS_GOAL &&
           injected.conclusion.result.status == TRIAL_FAILED;
}

static Injected try_number(FaultSpace *space, uint64_t number, bool is_alone)
{
    FaultTrial trial = choose(space, number);

    trial.count = is_alone ? 1 : trial.count;
    return injection_run(&space->injector, &trial);
}

/* For the first fault whose last trial has that number. Those whose second fault comes too late are
 * all one. If it succeeds alone, one trial that succeeds is enough to decide the verdict. */
static Shortcut find_shortcut(FaultSpace *space, const Survey *survey, uint64_t last)
{
    const FaultRule *second = survey->rule->then;
    const Span after = second->after;
    const uint64_t count = sequels(space, survey);
    Injected tried = try_number(space, last, false);
    Shortcut shortcut = {.number = last, .last = last, .stands_for = 1};

    if (tried.struck == 1 && !second->then && second->clock == AT_INSTRUCTIONS &&
        tried.went_on_for < after.last) {
        shortcut.stands_for = count / (after.last - after.first + 1) *
                              (after.last + 1 - MAX(tried.went_on_for + 1, after.first));
    }
    if (!succeeds(tried.struck == 1 ? tried : try_number(space, last, true))) {
        return shortcut;
    }
    while (!succeeds(tried) && last - shortcut.number + 1 < FEWEST_PRUNED_SEQUELS) {
        tried = try_number(space, --shortcut.number, false);
    }
    shortcut.left_out = succeeds(tried) ? count - shortcut.stands_for : 0;
    return shortcut;
}

/* A glitch has dice of its own in each trial, and a power fault comes even if it is late. */
static bool can_prune_sequels(const FaultSpace *space, const Survey *survey)
{
    const FaultRule *rule = survey->rule;

    return space->faults->prunes && !space->faults->sample && space->injector.plan->trials == 1 &&
           !(rule->kinds & (BIT(FAULT_GLITCH) | FAULTS_OF_POWER)) &&
           sequels(space, survey) >= FEWEST_PRUNED_SEQUELS &&
           product(survey->variants, survey->golden.instructions + WORK_OF_A_TRIAL) <=
               MOST_PRUNING_WORK;
}

static void prune_sequels(FaultSpace *space)
{
    uint64_t first = 0;

    for (const Survey *survey = space->surveys; first < space->size;
         first += size_of(space, survey++)) {
        const uint64_t count = sequels(space, survey);

        for (uint64_t i = 1; can_prune_sequels(space, survey) && i <= survey->variants; i++) {
            Shortcut shortcut = find_shortcut(space, survey, first + i * count - 1);

            if (shortcut.stands_for + shortcut.left_out > 1) {
                space->trials -= shortcut.stands_for + shortcut.left_out - 1;
                shortcut.index = shortcut.last - (space->size - space->trials);
                g_array_append_val(space->shortcuts, shortcut);
            }
        }
    }
}

static bool survey_all(FaultSpace *space, GError **error)
{
    const FaultPlan *faults = space->faults;

    for (guint i = 0; i < faults->rules->len; i++) {
        Survey *survey = &space->surveys[i];

        survey->rule = &g_array_index(faults->rules, FaultRule, i);
        injection_rewind(space->injector.session, space->injector.start, survey->rule);
        if (!survey_run(survey, space->injector.session, space->injector.plan, error)) {
            return false;
        }
        if (space->injector.session->status != TRIAL_PASSED) {
            return true;
        }
        space->size = MIN(space->size + size_of(space, survey), MOST_FAULTS);
    }
    space->trials = faults->sample ? MIN(faults->sample, space->size) : space->size;
    if (space->size == MOST_FAULTS) {
        return node_error(faults->node, error, "more than the limit of 2^62 faults to choose from");
    }
    if (space->trials > MOST_TRIALS) {
        return node_error(faults->node, error,
                          "%" PRIu64 " trials are more than the limit of 10^9; take a 'sample'",
                          space->trials);
    }
    prune_sequels(space);
    return true;
}

/* A journal, a trace and a debugger are for the trial, and not for the runs that prepare for it. */
static bool survey_unrecorded(FaultSpace *space, GError **error)
{
    Session *session = space->injector.session;
    const Session listeners = *session;
    const SignalListener recorder = session->board->signal_listener;
    const PacketListener on_packet = g_steal_pointer(&session->board->packet_listener);
    ExchangeListener *const on_exchange = exchange_listener;
    Trace *const trace = inspector_of(session) ? inspector_of(session)->trace : NULL;
    bool sound = false;

    trace_mute(trace, true);
    session->debug_hook = NULL;
    session->output = NULL;
    session->on_text = NULL;
    session->on_log_line = NULL;
    exchange_listener = NULL;
    session->board->signal_listener = NULL;
    sound = survey_all(space, error);
    trace_mute(trace, false);
    session->debug_hook = listeners.debug_hook;
    session->output = listeners.output;
    session->on_text = listeners.on_text;
    session->on_log_line = listeners.on_log_line;
    exchange_listener = on_exchange;
    session->board->signal_listener = recorder;
    session->board->packet_listener = on_packet;
    return sound;
}

static bool is_watched(const Session *session)
{
    return inspector_of(session) || session->debug_hook || session->output || session->on_text ||
           session->on_log_line || exchange_listener || session->board->signal_listener ||
           session->board->packet_listener;
}

FaultSpace *fault_space_new(Session *session, const Plan *plan, const SessionSnapshot *start,
                            GError **error)
{
    FaultSpace *space = g_new0(FaultSpace, 1);

    *space = (FaultSpace){{session, plan, .start = start}, .faults = plan_faults(plan)};
    space->shortcuts = g_array_new(FALSE, FALSE, sizeof(Shortcut));
    if (space->faults->uses_snapshots && !session->group && !is_watched(session)) {
        space->injector.convergence = convergence_new(start);
    }
    space->surveys = g_new0(Survey, plan_faults(plan)->rules->len);
    space->what = g_string_new(NULL);
    session->printed =
        printout_new(plan_faults(plan)->goal.pattern, plan_faults(plan)->detected.pattern);
    if (!survey_unrecorded(space, error)) {
        g_clear_pointer(&space, fault_space_free);
    }
    return space;
}

void fault_space_free(FaultSpace *space)
{
    for (guint i = 0; i < space->faults->rules->len; i++) {
        survey_clear(&space->surveys[i]);
    }
    checkpoint_clear(&space->injector.checkpoint);
    g_clear_pointer(&space->injector.convergence, convergence_free);
    g_array_unref(space->shortcuts);
    g_clear_pointer(&space->injector.session->printed, printout_free);
    g_string_free(space->what, TRUE);
    g_free(space->surveys);
    g_free(space);
}

uint64_t fault_space_trials(const FaultSpace *space)
{
    return space->trials;
}

/* With no shortcut of its own, a trial stands for itself. */
static Shortcut shortcut_to(const FaultSpace *space, uint64_t index)
{
    const Shortcut *all = (const Shortcut *)space->shortcuts->data;
    guint low = 0;

    for (guint high = space->shortcuts->len; low < high;) {
        const guint middle = low + (high - low) / 2;

        low = all[middle].index <= index ? middle + 1 : low;
        high = all[middle].index <= index ? high : middle;
    }
    if (low && all[low - 1].index == index) {
        return all[low - 1];
    }
    return (Shortcut){index, index + (low ? all[low - 1].last - all[low - 1].index : 0),
                      .stands_for = 1};
}

/* A trial that ended before its next fault was due also does so if that fault is due later. A
 * glitch rolls the trial's own dice. */
static bool equals_last_run(const FaultSpace *space, const FaultTrial *trial)
{
    const FaultTrial *last = &space->last_run;
    const uint32_t struck = space->injected.struck;

    if (last->survey != trial->survey || last->site != trial->site ||
        last->repeat != trial->repeat || struck == 0 || struck == last->count ||
        !space->faults->prunes || is_watched(space->injector.session)) {
        return false;
    }
    for (uint32_t i = 0; i < struck; i++) {
        const Fault *a = &last->faults[i];
        const Fault *b = &trial->faults[i];

        if (a->rule->kind == FAULT_GLITCH || a->target != b->target || a->mask != b->mask ||
            a->cut != b->cut || a->after != b->after) {
            return false;
        }
    }
    return last->faults[struck].rule->clock == AT_INSTRUCTIONS &&
           last->faults[struck].after <= trial->faults[struck].after;
}

TrialResult fault_space_run(FaultSpace *space, uint64_t index)
{
    const bool is_sample = space->faults->sample && space->trials < space->size;
    const Shortcut shortcut = shortcut_to(space, index);
    const FaultTrial trial = choose(space, is_sample ? sampled(space, index) : shortcut.number);
    const Site *site = trial.site;
    const CallPath *path = site->context->path;
    const Conclusion *conclusion = &space->injected.conclusion;
    TrialResult result;

    if (!equals_last_run(space, &trial)) {
        space->injected = injection_run(&space->injector, &trial);
        space->last_run = trial;
    }
    format_trial(space->what, &trial, space->injected.struck, space->injector.plan);
    result = conclusion->result;
    space->write = site->context->write;
    space->result = (FaultResult){
        .class = conclusion->class,
        .what = space->what->str,
        .place = site->place->named,
        .caller = path ? path->caller : NULL,
        .write = site->context->knows_write ? &space->write : NULL,
        .stack = path && result.status != TRIAL_PASSED ? path->lines : NULL,
        .stands_for = shortcut.stands_for * site->weight *
                      (site->is_overwritten ? trial.survey->rule->masks->len : 1),
        .left_out = shortcut.left_out * site->weight,
        .sampled_from = is_sample ? space->size : 0,
        .golden_lines = conclusion->golden_lines,
    };
    result.fault = &space->result;
    return result;
}
