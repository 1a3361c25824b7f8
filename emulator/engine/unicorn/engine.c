/* The engine on Unicorn. It counts instructions as the one on QEMU does, so that they agree to the
 * instruction: one that is undefined counts, and one whose fetch or access fails does not. */
#include "emulator/engine/unicorn/code.h"
#include "emulator/engine/unicorn/exceptions.h"
#include "emulator/engine/unicorn/nvic.h"
#include "emulator/engine/unicorn/own_instructions.h"
#include "emulator/engine/unicorn/system_control.h"
#include "emulator/engine/unicorn/translated.h"

static void load(const CpuState *state)
{
    core.cpu = *cortex_m_state(state);
    nvic_update();
}

static void save(CpuState *state)
{
    *cortex_m_state(state) = core.cpu;
}

static void clear_state(void)
{
    core.cpu = (CortexMState){
        .thread.r[CORTEX_M_LR] = UINT32_MAX,
        .exclusive_address = NOT_EXCLUSIVE,
        .ccr = CCR_ALIGNS_STACK,
        .fpu.fpccr = core_has_fpu() ? FPCCR_AUTOMATIC | FPCCR_LAZY : 0,
    };
    nvic_reset(&core.cpu);
    nvic_update();
}

static void reset(void)
{
    clear_state();
    cortex_m_take_reset_vector(&core.cpu, core.board);
    if (core.listener) {
        core.listener->reset(core.listener);
    }
}

static void start(const Board *board, const EngineHost *host)
{
    core.board = board;
    core.spec = &board->machine->cpu;
    core.host = *host;
    core.breakpoints = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    core.watchpoints = g_array_new(FALSE, FALSE, sizeof(Watchpoint));
    code_start();
    translated_start();
    clear_state();
}

/* The manual's ConditionPassed(). */
static bool condition_holds(uint32_t condition)
{
    const uint32_t xpsr = core.cpu.thread.xpsr;
    const bool n = xpsr >> 31;
    const bool z = xpsr >> 30 & 1;
    const bool c = xpsr >> 29 & 1;
    const bool v = xpsr >> 28 & 1;
    const bool holds[] = {z, c, n, v, c && !z, n == v, n == v && !z};

    return condition / 2 >= G_N_ELEMENTS(holds) || holds[condition / 2] != condition % 2;
}

static void refuse(const char *what)
{
    core.result.refused = what;
    core_stop(ENGINE_REFUSED);
}

/* Of an instruction that has been fetched. */
static void execute(void)
{
    const uint32_t it = cortex_m_it_state(&core.cpu.thread);
    const uint32_t code = code_at(core.pc);
    const ThumbKind kind = thumb_decode(code)->kind;

    if (it && it % 16 == 0) {
        refuse("a load or store multiple that is resumed part of the way through");
        return;
    }
    if (it && !condition_holds(it / 16) && kind != THUMB_BKPT && kind != THUMB_SEMIHOSTING &&
        !(code_traits(core.pc) & TRAIT_IT)) {
        translated_skip();
        return;
    }
    switch (translated_obstacle_within(code_traits(core.pc))) {
    case OBSTACLE_UNPREDICTABLE:
        refuse("a jump or another IT within an IT block, which is unpredictable");
        break;
    case OBSTACLE_OURS:
        own_instructions_run(code);
        break;
    case OBSTACLE_FPU:
        exceptions_ready_fpu();
        break;
    case OBSTACLE_UNALIGNED:
        exceptions_fault(CAUSE_UNALIGNED);
        break;
    case OBSTACLE_DIVISION:
        exceptions_fault(CAUSE_DIVISION_BY_ZERO);
        break;
    default:
        translated_run();
    }
}

static void step(void)
{
    const Obstacle obstacle = translated_obstacle_before();

    core.pc = core.cpu.thread.r[CORTEX_M_PC];
    if (obstacle == OBSTACLE_INTERRUPT) {
        exceptions_interrupt();
    } else if (obstacle == OBSTACLE_BREAKPOINT) {
        core_stop(ENGINE_BREAKPOINT);
    } else if (obstacle == OBSTACLE_FETCH) {
        exceptions_fault(accesses_check_fetch(core.pc) == ACCESS_FORBIDDEN
                             ? CAUSE_FETCH_FORBIDDEN
                             : CAUSE_FETCH_UNANSWERED);
    } else if (!(core.cpu.thread.xpsr & CORTEX_M_XPSR_THUMB)) {
        core.counted++;
        exceptions_fault(CAUSE_NOT_THUMB);
    } else {
        execute();
    }
}

static bool is_parked(void)
{
    const CortexMThread *thread = &core.cpu.thread;

    return cortex_m_jumps_to_itself(core.board, thread->r[CORTEX_M_PC]) &&
           (thread->xpsr & (CORTEX_M_XPSR_THUMB | CORTEX_M_XPSR_IT)) == CORTEX_M_XPSR_THUMB &&
           !nvic_can_preempt() && !core_has_breakpoint(thread->r[CORTEX_M_PC]);
}

static EngineResult run(uint64_t budget)
{
    nvic_follow_fpu(core.cpu.fpu.fpscr); /* a debugger may have written it */
    if (is_parked()) {
        return (EngineResult){.retired = budget};
    }
    core.counted = 0;
    core.budget = budget;
    core.result = (EngineResult){0};
    core.loop.site = 0;
    core_update_checks();
    while (core.counted < core.budget) {
        step();
    }
    nvic_follow_fpu(core.cpu.fpu.fpscr);
    core.result.retired = core.counted;
    return core.result;
}

static CpuActivity activity(void)
{
    CortexMThread *thread = &core.cpu.thread;

    if (thread->wait == CORTEX_M_LOCKED_UP) {
        return CPU_LOCKED_UP;
    }
    if (thread->wait != CORTEX_M_AWAKE && !core_has_reason_to_wake()) {
        return core.cpu.scr & CORTEX_M_SCR_SLEEP_DEEP ? CPU_DEEP_SLEEPING : CPU_SLEEPING;
    }
    thread->wait = CORTEX_M_AWAKE;
    return is_parked() ? CPU_PARKED : CPU_RUNNING;
}

static void set_breakpoint(uint32_t address, bool on)
{
    const CodeWindow *window = code_window(address);

    if (on) {
        g_array_append_val(core.breakpoints, address);
    }
    for (guint i = 0; !on && i < core.breakpoints->len; i++) {
        if (g_array_index(core.breakpoints, uint32_t, i) == address) {
            g_array_remove_index(core.breakpoints, i);
            break;
        }
    }
    if (window) {
        code_forget(window, address - window->base, 1);
    }
}

static void set_watchpoint(Watchpoint watchpoint, bool on)
{
    if (on) {
        g_array_prepend_val(core.watchpoints, watchpoint);
    }
    for (guint i = 0; !on && i < core.watchpoints->len; i++) {
        const Watchpoint *other = &g_array_index(core.watchpoints, Watchpoint, i);

        if (other->address == watchpoint.address && other->size == watchpoint.size &&
            other->on_read == watchpoint.on_read && other->on_write == watchpoint.on_write) {
            g_array_remove_index(core.watchpoints, i);
            break;
        }
    }
}

static bool access_own_register(EngineAccess *access, bool is_write, bool *requests_reset)
{
    bool answered = false;

    core.result.stop = ENGINE_BUDGET;
    answered =
        cortex_m_owns_register(access->address) && system_control_access(access, is_write, true);
    *requests_reset = core.result.stop == ENGINE_RESET_REQUEST;
    return answered;
}

static void set_listener(CpuListener *listener)
{
    core.listener = listener;
}

static void stop_at_handlers(bool on)
{
    core.stops_at_handlers = on;
}

static void input(uint32_t line, bool level)
{
    if (line >= CPU_IN_IRQ) {
        nvic_set_line(CORTEX_M_FIRST_IRQ + line - CPU_IN_IRQ, level);
    } else if (level && line == CPU_IN_TICK) {
        nvic_pend(CORTEX_M_SYSTICK);
    } else if (level && line == CPU_IN_MONITOR) {
        /* It is enabled only until it is taken, so that a BKPT still becomes a HardFault. */
        core.cpu.exceptions[CORTEX_M_DEBUG_MONITOR].enabled = true;
        nvic_pend(CORTEX_M_DEBUG_MONITOR);
    } else if (level && line == CPU_IN_NMI) {
        nvic_pend(CORTEX_M_NMI);
    } else if (level && line == CPU_IN_WAKE) {
        core.cpu.thread.wait =
            core.cpu.thread.wait == CORTEX_M_LOCKED_UP ? CORTEX_M_LOCKED_UP : CORTEX_M_AWAKE;
    } else if (level) {
        core.cpu.event = true;
    }
}

const Engine linked_engine = {
    .start = start,
    .run = run,
    .shorten = core_shorten,
    .activity = activity,
    .save = save,
    .load = load,
    .set_breakpoint = set_breakpoint,
    .set_watchpoint = set_watchpoint,
    .stop_at_handlers = stop_at_handlers,
    .access_own_register = access_own_register,
    .set_listener = set_listener,
    .peek_register = translated_register,
    .port = {reset, input, translated_forget, .place = translated_place},
};
