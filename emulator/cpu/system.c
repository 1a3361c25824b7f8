#include "emulator/cpu/system.h"

#include "emulator/cpu/architecture.h"
#include "emulator/hw/bus.h"
#include "emulator/hw/events.h"
#include "emulator/hw/power.h"
#include "emulator/util/difference.h"

/* A slice is short enough to notice soon that the CPU has parked. Work is counted in instructions,
 * and a turn of the loop costs about as much as a few hundred. */
enum { LONGEST_SLICE = 1 << 20, WORK_BETWEEN_PAUSES = 1 << 23, WORK_OF_A_TURN = 256 };

static uint64_t instructions_until(const System *system, VTime time)
{
    const VTime span = time - system->slice_start;

    return span / system->slice_instruction_time + (span % system->slice_instruction_time != 0);
}

static VTime time_after(const System *system, uint64_t retired)
{
    return system->slice_start + retired * system->slice_instruction_time;
}

static inline void catch_up(System *system, uint64_t retired)
{
    board_advance(system->board, time_after(system, retired));
}

/* Only a timer lowers the supply, so `is_unsettled` need not cover that if none has fired. */
static inline void after_access(System *system, bool is_unsettled)
{
    const BoardState *state = &system->board->state;

    if (G_UNLIKELY(is_unsettled || state->happened & system->stop_at ||
                   state->instruction_time != system->slice_instruction_time ||
                   system->pauses_after_slice || system->board->has_new_map)) {
        system->engine->shorten(0);
    } else if (G_UNLIKELY(state->next_timer < system->slice_end)) {
        system->slice_end = state->next_timer;
        system->engine->shorten(instructions_until(system, system->slice_end));
    }
}

static G_NO_INLINE void pulse_access(Device *cpu, uint64_t access)
{
    device_output(cpu, CPU_OUT_ACCESS, access);
    device_output(cpu, CPU_OUT_ACCESS, 0);
}

static inline void report_access(Board *board, uint64_t access)
{
    if (G_UNLIKELY(device_input(board->devices, CPU_IN_IS_WATCHING))) {
        pulse_access(board->devices, access);
    }
}

static bool on_read(void *context, EngineAccess *access)
{
    System *system = context;
    Board *board = system->board;
    bool answered = false;
    VTime steady_until = 0;

    catch_up(system, access->retired);
    answered = bus_read(board, access->address, access->size, &access->value);
    report_access(board, access->address);
    after_access(system, board_is_unsettled(system->board));
    steady_until = MIN(board->steady_until, board->state.next_timer);
    if (steady_until > board->state.now) {
        access->steady_for = (steady_until - 1 - board->state.now) / system->slice_instruction_time;
    }
    return answered;
}

static bool is_patch_unit(uint32_t address)
{
    return address - CPU_PATCH_UNIT < CPU_PATCH_UNIT_SIZE;
}

static G_NO_INLINE bool write_unusually(System *system, const EngineAccess *access)
{
    bool answered = false;

    catch_up(system, access->retired);
    report_access(system->board, access->address | CPU_ACCESS_WRITES);
    answered = bus_write(system->board, access->address, access->size, access->value);
    after_access(system, board_is_unsettled(system->board));
    /* A run keeps the patches that it began with. */
    if (is_patch_unit(access->address)) {
        system->engine->shorten(0);
    }
    return answered;
}

static bool on_write(void *context, EngineAccess *access)
{
    System *system = context;
    Board *board = system->board;
    const VTime now = time_after(system, access->retired);
    bool answered = false;

    /* The CPU's inputs are the board's first. */
    if (G_UNLIKELY(board->state.next_timer <= now || board->state.inputs[CPU_IN_IS_WATCHING] ||
                   is_patch_unit(access->address))) {
        return write_unusually(system, access);
    }
    board->state.now = now;
    answered = bus_write(board, access->address, access->size, access->value);
    after_access(system, board->state.wants_reset || board->state.wants_standby);
    return answered;
}

static void on_fault(void *context, CodePlace place, uint64_t retired)
{
    System *system = context;
    const LogKey key = {system, place.pc};
    const GArray *log = system->board->log;
    const guint entries = log->len;
    g_autofree char *description = NULL;
    CpuState cpu;

    system->faulted_at = place.pc;
    health_on_fault(system, place, system->board->state.instructions + retired,
                    time_after(system, retired));
    /* The handler may be overdue already, and many park the CPU at once. */
    system->engine->shorten(0);
    if (!board_has_logged(system->board, key)) {
        system->engine->save(&cpu);
        description = architecture_of(system->board->machine)->describe_fault(&cpu);
        board_log(system->board, LOG_FAULT, key, &place, "%s", description);
    }
    /* The board's own time lags, by as much as the run has gone on. */
    if (log->len > entries) {
        g_array_index(log, LogEntry, entries).time = time_after(system, retired);
    }
}

static void on_return(void *context, uint64_t retired)
{
    System *system = context;

    health_on_return(system, system->board->state.instructions + retired,
                     time_after(system, retired));
}

static void on_wait(void *context, VTime time)
{
    System *system = context;

    system->slice_start += time;
    if (time_after(system, system->slice_budget) > system->slice_end) {
        /* By more than it must, so that most waits cost nothing. */
        system->slice_budget = system->slice_start < system->slice_end
                                   ? instructions_until(system, system->slice_end) / 2
                                   : 0;
        system->engine->shorten(system->slice_budget);
    }
}

void system_start(System *system, Board *board, const Engine *engine)
{
    const EngineHost host = {system, on_read, on_write, on_fault, on_return, on_wait};

    *system = (System){.board = board,
                       .engine = engine,
                       .budget_limit = UINT64_MAX,
                       .rtt.due = VTIME_NEVER,
                       .health.fault.overdue_at = VTIME_NEVER,
                       .last_instruction = UINT64_MAX,
                       .pause_before = UINT64_MAX};
    engine->start(board, &host);
    board->cpu = engine->port;
}

bool system_has_exited(const System *system)
{
    return system->exit.boot != 0 && system->exit.boot == system->board->state.boots;
}

CpuActivity system_activity(const System *system)
{
    const BoardState *state = &system->board->state;

    return state->mode == POWER_ON && !system_has_exited(system) ? system->engine->activity()
                                                                 : CPU_SLEEPING;
}

void system_set_listener(System *system, CpuListener *listener)
{
    system->listener = listener;
    system->engine->set_listener(listener);
}

void system_collect_counts(const System *system)
{
    if (system->listener && system->engine->collect_counts) {
        system->engine->collect_counts();
    }
}

static bool is_in_trouble(const System *system)
{
    return system->board->state.happened & HAPPENED_TROUBLE;
}

/* Carries out what the last instruction or timer asked for, unless that is trouble. */
static CpuActivity settle(System *system)
{
    Board *board = system->board;
    CpuActivity activity = CPU_SLEEPING;

    do {
        if (board_is_unsettled(board)) {
            rtt_poll(&system->rtt, board);
            if (health_check_boot_end(system)) {
                return activity;
            }
        }
        board_settle(board);
        health_follow_boot(system);
        activity = system_activity(system);
        device_output(&board->devices[0], CPU_OUT_SLEEP, activity > CPU_PARKED);
        device_output(&board->devices[0], CPU_OUT_DEEP_SLEEP, activity == CPU_DEEP_SLEEPING);
        device_output(&board->devices[0], CPU_OUT_LOCKED_UP, activity == CPU_LOCKED_UP);
        health_check(system, activity);
    } while (board_is_unsettled(board) && !is_in_trouble(system));
    if (is_in_trouble(system)) {
        rtt_poll(&system->rtt, board);
    }
    if (rtt_is_in_use(&system->rtt, board)) {
        rtt_service(&system->rtt, board, activity == CPU_RUNNING);
    }
    return activity;
}

static EngineResult run_engine(System *system, uint64_t budget)
{
    const Engine *engine = system->engine;
    const Architecture *architecture = architecture_of(system->board->machine);
    const bool stops_at_handlers = system->is_single_stepping && engine->stop_at_handlers;
    EngineResult result;

    if (stops_at_handlers) {
        engine->stop_at_handlers(true);
    }
    result = architecture->run ? architecture->run(system, budget) : engine->run(budget);
    if (stops_at_handlers) {
        engine->stop_at_handlers(false);
    }
    return result;
}

static EngineResult run_slice(System *system, VTime end, uint64_t longest)
{
    BoardState *state = &system->board->state;
    const uint64_t last = MIN(system->last_instruction, system->pause_before);
    EngineResult result;

    system->board->has_new_map = false;
    system->slice_start = state->now;
    system->slice_end = end;
    system->slice_instruction_time = state->instruction_time;
    system->slice_budget =
        MIN(instructions_until(system, end), MIN(longest, last - state->instructions));
    result = run_engine(system, system->slice_budget);
    state->instructions += result.retired;
    system->pause_before = system->pauses_after_slice ? 0 : system->pause_before;
    state->boots_run += state->latest_boot_run != state->boots;
    state->latest_boot_run = state->boots;
    catch_up(system, result.retired);
    if (result.stop == ENGINE_RESET_REQUEST) {
        device_request_reset(&system->board->devices[0], RESET_SOFTWARE);
    } else if (result.stop == ENGINE_HOST_CALL) {
        system->is_in_host_call = true;
        architecture_of(system->board->machine)->serve_host_call(system);
        system->is_in_host_call = false;
    }
    return result;
}

SystemStop system_run(System *system, VTime deadline, uint32_t stop_at)
{
    BoardState *state = &system->board->state;

    state->happened = 0;
    system->stop_at = stop_at | HAPPENED_SPIN;
    health_follow_boot(system);
    for (;; system->work += WORK_OF_A_TURN) {
        const CpuActivity activity = settle(system);
        const VTime next_event =
            MIN(state->next_timer, MIN(system->rtt.due, system->health.fault.overdue_at));
        const VTime end = MIN(next_event, MIN(deadline, VTIME_END));
        EngineResult result;

        if (state->happened & (stop_at | HAPPENED_TROUBLE)) {
            return SYSTEM_HAPPENED;
        }
        if (state->instructions >= system->last_instruction) {
            return SYSTEM_STEPPED;
        }
        if (state->now >= MIN(deadline, VTIME_END)) {
            return SYSTEM_DEADLINE;
        }
        if (deadline == VTIME_NEVER && system->rtt.due >= VTIME_END && activity != CPU_RUNNING &&
            (activity != CPU_PARKED || system->last_instruction == UINT64_MAX) &&
            !board_expects_events(system->board)) {
            return SYSTEM_IDLE;
        }
        if (system->work >= WORK_BETWEEN_PAUSES) {
            system->work = 0;
            return SYSTEM_PAUSED;
        }
        if (activity > CPU_PARKED || !state->instruction_time || end == state->now) {
            board_advance(system->board, end);
            continue;
        }
        if (state->instructions >= system->pause_before) {
            return SYSTEM_BEFORE_INSTRUCTION;
        }
        result = run_slice(system, end,
                           activity == CPU_PARKED ? UINT64_MAX
                                                  : MIN(system->budget_limit, LONGEST_SLICE));
        system->work += activity == CPU_PARKED ? 0 : result.retired;
        if (result.stop == ENGINE_BREAKPOINT || result.stop == ENGINE_WATCHPOINT) {
            system->hit = result.hit;
            return result.stop == ENGINE_BREAKPOINT ? SYSTEM_BREAKPOINT : SYSTEM_WATCHPOINT;
        }
        if (result.stop == ENGINE_HANDLER) {
            return SYSTEM_STEPPED;
        }
        if (result.stop == ENGINE_REFUSED) {
            system->refused = result.refused;
            return SYSTEM_REFUSED;
        }
        if (system_has_exited(system)) {
            rtt_poll(&system->rtt, system->board);
            board_console_flush(system->board);
            return SYSTEM_EXITED;
        }
    }
}

SystemSnapshot system_save(System *system)
{
    SystemSnapshot snapshot = {.board = board_save(system->board),
                               .exit = system->exit,
                               .features_read = system->features_read,
                               .rtt = system->rtt,
                               .health = system->health};

    system_collect_counts(system);
    system->engine->save(&snapshot.cpu);
    return snapshot;
}

void system_restore(System *system, const SystemSnapshot *snapshot)
{
    board_restore(system->board, snapshot->board);
    system->engine->load(&snapshot->cpu);
    system->exit = snapshot->exit;
    system->features_read = snapshot->features_read;
    system->rtt = snapshot->rtt;
    system->health = snapshot->health;
}

bool system_put_difference(GByteArray *difference, System *system, const SystemSnapshot *snapshot)
{
    CpuState cpu = snapshot->cpu; /* for the bytes that an architecture does not use */

    system->engine->save(&cpu);
    PUT_DIFFERENCE(difference, cpu, snapshot->cpu);
    PUT_DIFFERENCE(difference, system->exit, snapshot->exit);
    PUT_DIFFERENCE(difference, system->features_read, snapshot->features_read);
    PUT_DIFFERENCE(difference, system->rtt, snapshot->rtt);
    PUT_DIFFERENCE(difference, system->health, snapshot->health);
    return board_put_difference(difference, system->board, snapshot->board);
}
