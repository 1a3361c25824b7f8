#include "emulator/features/faults/survey.h"

#include "emulator/cpu/architecture.h"
#include "emulator/features/faults/blocks.h"
#include "emulator/features/faults/effects.h"
#include "emulator/features/inspect/inspector.h"

enum { MOST_SITES = 2000000, MOST_STEPPED = 100000000 };

/* An instruction that the CPU was about to execute, and what came of it. */
typedef struct {
    bool exists;
    Site site;
    Decoded *decoded; /* until it has executed */
    Footprint footprint;
} Sighted;

typedef struct {
    RunHook run_hook;
    Survey *survey;
    const FaultRule *rule;
    Session *session;
    const FaultPlan *faults;
    bool prunes, is_watching;
    uint32_t step;
    Ending ending;
    const char *excess; /* the limit that it has passed */

    uint64_t stepped;
    bool was_parked;
    bool is_in_call, was_in_copy;
    uint32_t return_address;
    uint64_t writes, frames, times; /* seen so far */
    uint64_t writes_before;

    Blocks *blocks;
    CodeBlock block; /* that the CPU is running */
    uint64_t block_start;
    uint32_t conditions; /* see block_of in InstructionSet */
    bool has_entered_handler;

    Sighted pending, latest; /* the first may yet be stopped short of; the second has executed */
    CpuState cpu_before;
    uint64_t boots_before;
    VTime timer_before;
    uint32_t *carried; /* for each target: earlier sites that equal `latest` */
} Surveyor;

static bool is_in_window(const Surveyor *surveyor, uint32_t pc)
{
    const FaultRule *rule = surveyor->rule;

    return (!rule->during || surveyor->is_in_call || spans_find(rule->during, pc)) &&
           (!rule->addresses || spans_find(rule->addresses, pc)) &&
           (!rule->functions || spans_find(rule->functions, pc));
}

static bool is_wanted_hit(const FaultRule *rule, uint64_t hit)
{
    return hit >= rule->hits.first && hit <= rule->hits.last;
}

static void add_site(Surveyor *surveyor, Site site)
{
    Survey *survey = surveyor->survey;

    if (survey->sites->len == MOST_SITES) {
        surveyor->excess = "2,000,000 moments and targets";
    } else if (site.variants) {
        site.first = survey->variants;
        survey->variants += site.variants;
        g_array_append_val(survey->sites, site);
    }
}

/* Each write has a context of its own. */
static const SiteContext *context_here(const Surveyor *surveyor, const CallPath *path)
{
    const BoardState *state = &surveyor->session->board->state;
    GPtrArray *all = surveyor->survey->contexts;
    const SiteContext *latest = all->len ? all->pdata[all->len - 1] : NULL;
    SiteContext context = {surveyor->step, surveyor->session->state.marks.waits, .path = path};

    if (surveyor->rule->clock == AT_WRITES) {
        context.device = (uint16_t)state->write.device;
        context.knows_write = state->write_target.number == state->write.number;
        context.write = (FaultWrite){state->write_target.erases, state->write_target.address};
    } else if (latest && latest->step == context.step && latest->wait == context.wait &&
               latest->path == path) {
        return latest;
    }
    g_ptr_array_add(all, g_memdup2(&context, sizeof context));
    return all->pdata[all->len - 1];
}

static Site site_at(const Surveyor *surveyor, uint64_t moment)
{
    return (Site){.moment = moment,
                  .weight = 1,
                  .variants = surveyor->rule->masks->len * (uint32_t)surveyor->rule->cuts};
}

/* A write, a frame or a time. */
static void add_event(Surveyor *surveyor, Site site, uint64_t hit, uint32_t pc)
{
    const Session *session = surveyor->session;

    if (!is_in_window(surveyor, pc) || !is_wanted_hit(surveyor->rule, hit)) {
        return;
    }
    site.hit = (uint32_t)hit;
    site.place =
        places_find(surveyor->survey->places, session, instruction_fetch(session->board, pc));
    site.context = context_here(surveyor, places_find_path(surveyor->survey->places, session, pc));
    for (; site.target < surveyor->rule->targets->len; site.target++) {
        add_site(surveyor, site);
    }
}

static VTime next_time(const Surveyor *surveyor)
{
    const FaultRule *rule = surveyor->rule;

    if (rule->clock != AT_TIMES || (rule->times && surveyor->times == rule->times->len)) {
        return VTIME_NEVER;
    }
    return vtime_add(surveyor->survey->start_time,
                     rule->times ? g_array_index(rule->times, VTime, surveyor->times)
                                 : rule->every * surveyor->times);
}

static void note_write(Surveyor *surveyor)
{
    const LatestWrite *write = &surveyor->session->board->state.write;
    Site site = site_at(surveyor, write->number);

    surveyor->writes = write->number;
    if (!write->length && surveyor->faults->prunes) { /* all its cuts are one */
        site.weight = (uint32_t)surveyor->rule->cuts;
        site.variants /= site.weight;
    }
    add_event(surveyor, site, write->number - surveyor->writes_before, write->pc);
}

static void note_events(Surveyor *surveyor)
{
    const Board *board = surveyor->session->board;
    const FaultClock clock = surveyor->rule->clock;
    const uint64_t frames_before = surveyor->frames;

    if (clock == AT_WRITES && board->state.write.number > surveyor->writes) {
        note_write(surveyor);
    }
    /* Frames come in bursts, so a trial makes ready when the burst before is over. */
    while (clock == AT_FRAMES && surveyor->frames < board->state.part_fault.frames) {
        add_event(surveyor, site_at(surveyor, frames_before), ++surveyor->frames,
                  board->cpu.place().pc);
    }
    while (next_time(surveyor) <= board->state.now && !surveyor->excess) {
        const Site site = site_at(surveyor, next_time(surveyor));

        add_event(surveyor, site, ++surveyor->times, board->cpu.place().pc);
        surveyor->excess = surveyor->times > MOST_STEPPED ? "100,000,000 times" : surveyor->excess;
    }
}

static bool uses(const Surveyor *surveyor, const Sighted *sighted, const FaultTarget *target)
{
    const Machine *machine = surveyor->session->board->machine;

    if (target->is_register) {
        return target->number >= 64 || sighted->footprint.registers >> target->number & 1;
    }
    return sighted->footprint.memory ||
           machine_memory_at(machine, machine_unalias(machine, sighted->site.place->named.address),
                             1) == machine_memory_at(machine, target->number, 1);
}

/* Each fault in a register that is about to be overwritten ends as the golden run does. So one
 * trial stands for all of them at that instruction, whatever their bits and whenever it runs. */
static void add_overwritten(Surveyor *surveyor, Site site)
{
    GArray *sites = surveyor->survey->sites;
    Place *place = (Place *)site.place;

    if (!place->overwritten) {
        place->overwritten = g_new0(uint32_t, surveyor->rule->targets->len);
    }
    if (place->overwritten[site.target]) {
        g_array_index(sites, Site, place->overwritten[site.target] - 1).weight += site.weight;
        return;
    }
    site.is_overwritten = true;
    site.variants = 1;
    add_site(surveyor, site);
    place->overwritten[site.target] = sites->len;
}

/* A fault in data before an instruction that has nothing to do with it equals the same fault after
 * that instruction, so only the last of such a row is kept. */
static void close_latest(Surveyor *surveyor, bool is_followed)
{
    const Sighted *latest = &surveyor->latest;
    const GArray *targets = surveyor->rule->targets;

    for (guint i = 0; latest->exists && i < targets->len; i++) {
        const FaultTarget *target = &g_array_index(targets, FaultTarget, i);

        surveyor->carried[i]++;
        if (!is_followed || uses(surveyor, latest, target)) {
            const bool is_overwritten = target->is_register && target->number < 32 &&
                                        latest->footprint.overwritten & BIT(target->number);
            Site site = latest->site;

            site.target = (uint16_t)i;
            site.weight = surveyor->carried[i];
            (is_overwritten ? add_overwritten : add_site)(surveyor, site);
            surveyor->carried[i] = 0;
        }
    }
}

static uint32_t masks_that_fit(const FaultRule *rule, Instruction instruction)
{
    uint32_t count = rule->masks->len;

    while (rule->kind == FAULT_CORRUPT && count > 0 &&
           (uint64_t)g_array_index(rule->masks, uint32_t, count - 1) >> 8 * instruction.size) {
        count--;
    }
    return count;
}

/* Exceptions and resets use all there is, and whatever a timer starts may use memory. */
static void widen_footprint(const Surveyor *surveyor, Footprint *footprint)
{
    const Session *session = surveyor->session;
    const BoardState *state = &session->board->state;
    CpuState cpu;

    session->system.engine->save(&cpu);
    if (instruction_set_of(session->board->machine)
            ->exception_changed(&surveyor->cpu_before, &cpu) ||
        state->boots != surveyor->boots_before) {
        *footprint = FOOTPRINT_EVERYTHING;
    }
    footprint->memory |= state->now >= surveyor->timer_before;
}

/* It has executed, and nothing else has happened since it was sighted. */
static void accept_pending(Surveyor *surveyor)
{
    Sighted *pending = &surveyor->pending;
    Decoded *decoded = pending->decoded;
    const Site *latest = &surveyor->latest.site;

    if (!decoded->place) {
        decoded->place =
            places_find(surveyor->survey->places, surveyor->session, decoded->instruction);
    }
    if (is_wanted_hit(surveyor->rule, ++decoded->place->hits)) {
        pending->site.place = decoded->place;
        pending->site.hit = (uint32_t)decoded->place->hits;
        pending->site.variants = masks_that_fit(surveyor->rule, decoded->instruction);
        close_latest(surveyor, surveyor->prunes && surveyor->latest.exists &&
                                   latest->context->wait == pending->site.context->wait &&
                                   latest->moment + 1 == pending->site.moment);
        surveyor->latest = *pending;
    }
    pending->exists = false;
}

static void settle_pending(Surveyor *surveyor)
{
    Sighted *pending = &surveyor->pending;

    if (pending->exists && surveyor->session->board->state.instructions != pending->site.moment) {
        if (surveyor->prunes) {
            widen_footprint(surveyor, &pending->footprint);
        }
        accept_pending(surveyor);
    }
}

static bool starts_function(const GPtrArray *images, uint32_t pc)
{
    for (guint i = 0; i < images->len; i++) {
        const Symbols *symbols = ((const Image *)images->pdata[i])->symbols;
        const Symbol *function = symbols ? symbols_function_at(symbols, pc) : NULL;

        if (function && function->address == pc) {
            return true;
        }
    }
    return false;
}

/* An inlined copy is not called, but what it calls is. */
static void follow_call(Surveyor *surveyor, uint32_t pc)
{
    const Machine *machine = surveyor->session->board->machine;
    const GArray *during = surveyor->rule->during;
    const bool was_in_copy = surveyor->was_in_copy;
    CpuState cpu;

    surveyor->was_in_copy = spans_find(during, pc) != NULL;
    if (surveyor->is_in_call) {
        surveyor->is_in_call = pc != surveyor->return_address;
    } else if (pc == g_array_index(during, Span, 0).first ||
               (was_in_copy && !surveyor->was_in_copy &&
                starts_function(surveyor->session->state.loaded, pc))) {
        surveyor->session->system.engine->save(&cpu);
        surveyor->return_address =
            architecture_of(machine)->get_register(&cpu, instruction_set_of(machine)->link) &
            ~UINT32_C(1);
        surveyor->is_in_call = true;
    }
}

/* The CPU is about to execute it, or was as it went through its block. */
static void sight(Surveyor *surveyor, Decoded *decoded, uint64_t moment)
{
    const Session *session = surveyor->session;
    const FaultRule *rule = surveyor->rule;
    const Instruction instruction = decoded->instruction;
    Sighted *pending = &surveyor->pending;

    if (rule->during) {
        follow_call(surveyor, instruction.address);
    }
    pending->exists = rule->clock == AT_INSTRUCTIONS && instruction.size &&
                      is_in_window(surveyor, instruction.address);
    if (pending->exists) {
        pending->site = site_at(surveyor, moment);
        pending->site.context = context_here(
            surveyor, BIT(rule->kind) & FAULTS_OF_POWER
                          ? places_find_path(surveyor->survey->places, session, instruction.address)
                          : NULL);
        pending->decoded = decoded;
        pending->footprint = decoded->footprint;
        pending->footprint.memory |= session->system.rtt.block != 0;
        if (!surveyor->prunes || surveyor->conditions || rule->is_lasting) {
            pending->footprint.overwritten = 0;
        }
    }
    if (surveyor->prunes) {
        surveyor->conditions = instruction_block_after(instruction_set_of(session->board->machine),
                                                       instruction.code, surveyor->conditions);
    }
}

/* The result is how many instructions the CPU may run. */
static uint32_t begin_block(Surveyor *surveyor)
{
    const Session *session = surveyor->session;
    const BoardState *state = &session->board->state;
    const InstructionSet *set = instruction_set_of(session->board->machine);

    settle_pending(surveyor);
    if (surveyor->pending.exists &&
        surveyor->pending.site.context->wait == session->state.marks.waits) {
        return 1;
    }
    if (surveyor->prunes) {
        session->system.engine->save(&surveyor->cpu_before);
        surveyor->boots_before = state->boots;
        surveyor->timer_before = state->next_timer;
        surveyor->conditions = set->block_of ? set->block_of(&surveyor->cpu_before) : 0;
    }
    surveyor->block = blocks_find(surveyor->blocks, session->board, session->board->cpu.place().pc);
    surveyor->block_start = state->instructions;
    sight(surveyor, surveyor->block.instructions, state->instructions);
    return surveyor->block.count;
}

/* Sights what the CPU has gone through, as single steps would have. They also come to an
 * instruction that a breakpoint or an exception then keeps from running, but not to the first of
 * that exception's handler. */
static void end_block(Surveyor *surveyor, SystemStop stop)
{
    const System *system = &surveyor->session->system;
    const CodeBlock *block = &surveyor->block;
    const uint64_t retired = system->board->state.instructions - surveyor->block_start;
    const bool last_has_faulted =
        retired && system->faulted_at == block->instructions[retired - 1].instruction.address;

    surveyor->has_entered_handler = stop == SYSTEM_STEPPED && !last_has_faulted;
    for (uint32_t i = 1;
         i <
         MIN(retired + (surveyor->has_entered_handler || stop == SYSTEM_BREAKPOINT), block->count);
         i++) {
        if (surveyor->pending.exists) {
            accept_pending(surveyor);
        }
        sight(surveyor, &block->instructions[i], surveyor->block_start + i);
        surveyor->stepped++;
    }
}

/* Lets the CPU, which is about to execute, go on; the result is when to look again at the latest.
 * An endless loop is seen once, and then left alone until something could end it. */
static VTime take_step(Surveyor *surveyor)
{
    System *system = &surveyor->session->system;
    const BoardState *state = &system->board->state;
    const bool was_parked = surveyor->was_parked;
    uint32_t count = 0;

    if (surveyor->has_entered_handler) {
        surveyor->has_entered_handler = false;
        system->pause_before = state->instructions + 1;
        return VTIME_NEVER;
    }
    surveyor->was_parked = system->engine->activity() == CPU_PARKED;
    if (was_parked && surveyor->was_parked) {
        settle_pending(surveyor);
        system->pause_before = UINT64_MAX;
        return state->next_timer;
    }
    count = begin_block(surveyor);
    /* A step that counts instructions has the CPU stop for reasons of its own. */
    system->pauses_after_slice = count > 1 && system->last_instruction == UINT64_MAX;
    system->pause_before = state->instructions + (system->pauses_after_slice ? count : 1);
    if (++surveyor->stepped > MOST_STEPPED) {
        surveyor->excess = "100,000,000 instructions";
    }
    return VTIME_NEVER;
}

static SystemStop run_system(Surveyor *surveyor, VTime deadline, uint32_t stop_at)
{
    System *system = &surveyor->session->system;
    SystemStop stop = SYSTEM_STEPPED;

    if (!system->pauses_after_slice) {
        return session_run_system(surveyor->session, deadline, stop_at);
    }
    system->is_single_stepping = true;
    system->faulted_at = UINT32_MAX;
    stop = session_run_system(surveyor->session, deadline, stop_at);
    system->is_single_stepping = system->pauses_after_slice = false;
    end_block(surveyor, stop);
    return stop == SYSTEM_STEPPED ? SYSTEM_HAPPENED : stop; /* the steps see no more than that */
}

static SystemStop direct(RunHook *run_hook, VTime deadline, uint32_t stop_at)
{
    static const uint32_t happenings[AT_TIMES + 1] = {
        [AT_WRITES] = HAPPENED_WRITE, [AT_FRAMES] = HAPPENED_FRAME};
    Surveyor *surveyor = (Surveyor *)run_hook;
    Session *session = surveyor->session;
    const FaultRule *rule = surveyor->rule;
    const bool steps = surveyor->is_watching && (rule->clock == AT_INSTRUCTIONS || rule->during);
    VTime look_again = VTIME_NEVER;
    SystemStop stop = SYSTEM_BEFORE_INSTRUCTION;

    session->system.pause_before = steps ? session->board->state.instructions : UINT64_MAX;
    while (stop == SYSTEM_BEFORE_INSTRUCTION && !surveyor->excess) {
        if (surveyor->is_watching) {
            note_events(surveyor);
            look_again = MIN(look_again, next_time(surveyor));
        }
        stop = run_system(surveyor, MIN(deadline, look_again), stop_at | happenings[rule->clock]);
        look_again = stop == SYSTEM_BEFORE_INSTRUCTION ? take_step(surveyor) : VTIME_NEVER;
    }
    session->system.pauses_after_slice = false;
    if (surveyor->is_watching && rule->clock != AT_TIMES) {
        note_events(surveyor);
    }
    return run_note_landmark(session, surveyor->faults, stop, &surveyor->ending) || surveyor->excess
               ? SYSTEM_ABANDONED
               : stop;
}

static void run_golden(Surveyor *surveyor, const Plan *plan)
{
    Session *session = surveyor->session;
    const FaultRule *power = fault_rule_of_power(surveyor->rule);
    bool goes_on = true;

    run_begin(session, surveyor->faults, &surveyor->run_hook);
    for (; goes_on && surveyor->step < plan->steps->len; surveyor->step++) {
        goes_on = run_step(session, plan->steps, surveyor->step);
    }
    settle_pending(surveyor);
    close_latest(surveyor, false);
    surveyor->is_watching = false;
    if (goes_on && (!power || effects_cut_power(session, power)) &&
        steps_run(session, surveyor->faults->check)) {
        session_finish(session);
    }
    if (plan_checks(plan)) {
        inspector_judge(inspector_of(session));
    }
}

/* Where the guest goes on to the goal by itself, the steps are meant to end short of it. */
static bool can_have_tail(Surveyor *surveyor)
{
    if (!landmark_is_given(&surveyor->faults->goal)) {
        return false;
    }
    run_tail(surveyor->session);
    return !run_has_met_goal(surveyor->session, surveyor->faults, surveyor->ending);
}

bool survey_run(Survey *survey, Session *session, const Plan *plan, GError **error)
{
    const FaultRule *rule = survey->rule;
    const BoardState *state = &session->board->state;
    g_autofree uint32_t *carried = g_new0(uint32_t, rule->targets->len);
    Surveyor surveyor = {
        .run_hook = {direct},
        .survey = survey,
        .rule = rule,
        .session = session,
        .faults = plan_faults(plan),
        /* What follows a fault, another fault or other noise, depends on just when it struck. */
        .prunes = plan_faults(plan)->prunes && BIT(rule->kind) & FAULTS_OF_DATA && !rule->then &&
                  plan->trials == 1,
        .is_watching = true,
        .writes = state->write.number,
        .writes_before = state->write.number,
        .carried = carried,
        /* The call stack of a power fault is known only where the CPU stops. */
        .blocks = blocks_new(rule->during, !plan_faults(plan)->uses_snapshots || session->group ||
                                               (BIT(rule->kind) & FAULTS_OF_POWER &&
                                                rule->clock == AT_INSTRUCTIONS)),
    };
    bool has_passed = false;

    survey->start = state->instructions;
    survey->start_time = state->now;
    survey->places = places_new(plan_faults(plan)->sources);
    survey->sites = g_array_new(FALSE, FALSE, sizeof(Site));
    survey->contexts = g_ptr_array_new_with_free_func(g_free);
    run_golden(&surveyor, plan);
    blocks_free(surveyor.blocks);
    survey->golden.instructions = state->instructions - survey->start;
    has_passed = !surveyor.excess &&
                 golden_keep(&survey->golden, session, plan_faults(plan), surveyor.ending);
    if (BIT(rule->kind) & FAULTS_OF_PARTS && !rule->then && !state->part_fault.frames) {
        survey->variants = 0; /* nothing speaks to the part */
    }
    survey->golden.has_tail = has_passed && can_have_tail(&surveyor);
    run_end(session, plan_faults(plan));
    if (surveyor.excess) {
        return node_error(rule->node, error,
                          "the steps have more than the limit of %s; move their start into "
                          "'setup', or narrow the fault",
                          surveyor.excess);
    }
    return !has_passed || survey->variants ||
           node_error(rule->node, error, "this fault never strikes: the steps have no such moment");
}

void survey_clear(Survey *survey)
{
    golden_clear(&survey->golden);
    g_clear_pointer(&survey->places, places_free);
    g_clear_pointer(&survey->sites, g_array_unref);
    g_clear_pointer(&survey->contexts, g_ptr_array_unref);
}
