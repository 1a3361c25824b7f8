/* The engine for the OR1200: its state, exceptions, and the shortcuts through idle loops. */
#include "emulator/engine/qemu/or1k/or1k.h"

#include "emulator/cpu/arch/or1k/operation.h"
#include "emulator/engine/qemu/listening.h"
#include "hw/core/tcg-cpu-ops.h"
#include "qapi/error.h"
#include "qemu/memalign.h"

enum { JUMP_TO_SELF = 0 };
#define HIGH_VECTORS UINT32_C(0xf0000000)

QemuOr1k or1k;

static uint32_t translated_cache_size;
static uint64_t instructions_before_run;
static struct {
    Or1kThread thread;
    MemguardCounters counters, gained;
} last_turn;

static void save_thread(Or1kThread *thread)
{
    const CPUOpenRISCState *env = or1k.env;

    *thread = (Or1kThread){
        .pc = env->pc,
        .previous_pc = env->ppc,
        .sr = cpu_get_sr(env),
        .in_delay_slot = env->dflag,
        .jump_target = env->dflag ? env->jmp_pc : 0,
        .mac_high = (uint32_t)(env->mac >> 32),
        .mac_low = (uint32_t)env->mac,
        .fpcsr = env->fpcsr,
    };
    memcpy(thread->r, env->shadow_gpr[0], sizeof thread->r);
}

static void save(CpuState *state)
{
    save_thread(&or1k_state(state)->thread);
    or1k_state(state)->control = or1k.control;
}

static void load(const CpuState *state)
{
    const Or1kThread *thread = &or1k_state(state)->thread;
    CPUOpenRISCState *env = or1k.env;

    memcpy(env->shadow_gpr[0], thread->r, sizeof thread->r);
    env->pc = thread->pc;
    env->ppc = thread->previous_pc;
    cpu_set_sr(env, thread->sr);
    env->dflag = thread->in_delay_slot;
    env->jmp_pc = thread->jump_target;
    env->mac = (uint64_t)thread->mac_high << 32 | thread->mac_low;
    cpu_set_fpcsr(env, thread->fpcsr);
    if (memcmp(or1k.control.code_tlb, or1k_state(state)->control.code_tlb,
               sizeof or1k.control.code_tlb) != 0) {
        tlb_flush(or1k.cpu);
    }
    or1k.control = or1k_state(state)->control;
    if (translated_cache_size != or1k.path.caches->data.size) {
        translated_cache_size = or1k.path.caches->data.size;
        tb_flush(or1k.cpu);
    }
    or1k_follow_code_cache();
    or1k_update_interrupts();
}

static void reset(void)
{
    CpuState state = {0};

    or1k_state(&state)->thread = (Or1kThread){.pc = OR1K_RESET_VECTOR, .sr = SR_SM};
    load(&state);
    if (listening.listener) {
        listening.listener->reset(listening.listener);
    }
}

static uint32_t peek_register(uint32_t number)
{
    return cpu_get_gpr(or1k.env, (int)(number % OR1K_GPRS));
}

/* A branch is shown to go where it will after its delay slot, if it is taken. */
static bool report(RetiredInstruction *instruction)
{
    enum { L_BNF = 0x03, L_BF, L_RFE = 0x09 };
    CpuListener *listener = listening.listener;
    const uint32_t opcode = instruction->code >> 26;
    bool may_be_skipped = false;

    if (opcode == (or1k.env->sr_f ? L_BF : L_BNF)) {
        instruction->next_pc = or1k_jump_target(instruction->pc, instruction->code);
    }
    may_be_skipped = listener->instruction(listener, instruction);
    if (opcode == L_RFE) {
        listener->resumed(listener, or1k.env->pc, peek_register(OR1K_SP));
    }
    return may_be_skipped;
}

/* The caller is given as two bytes into the call: see CodePlace. */
static CodePlace place(void)
{
    return (CodePlace){qemu_pc(), cpu_get_gpr(or1k.env, OR1K_LINK) - 6};
}

/* In a delay slot, that of its jump. */
static uint32_t pc_outside_delay_slot(void)
{
    return or1k.env->pc - (or1k.env->dflag ? 4 : 0);
}

static void enter_exception(Or1kException exception)
{
    CPUOpenRISCState *env = or1k.env;
    Or1kControl *control = &or1k.control;
    const CodePlace from = place();
    const uint32_t vector = (env->sr & SR_EPH ? HIGH_VECTORS : 0) + exception * OR1K_VECTOR_SIZE;
    const bool is_done = exception == OR1K_SYSTEM_CALL || exception == OR1K_FLOATING_POINT;
    const bool is_fault = !is_done && exception != OR1K_TICK && exception != OR1K_INTERRUPT &&
                          exception != OR1K_DATA_TLB_MISS && exception != OR1K_CODE_TLB_MISS;

    qemu_forget_loop();
    control->epcr = pc_outside_delay_slot() + (is_done ? 4 : 0);
    control->esr = cpu_get_sr(env);
    control->pmr &= ~(uint32_t)(PMR_DME | PMR_SME);
    env->sr = (env->sr & ~(uint32_t)(SR_TEE | SR_IEE | SR_DME | SR_IME | SR_OVE | SR_DSX)) | SR_SM |
              (env->dflag ? SR_DSX : 0);
    env->pc = vector;
    env->dflag = false;
    or1k_update_interrupts();
    control->latest = exception;
    control->nested += control->fault != OR1K_NO_EXCEPTION;
    if (listening.listener) {
        listening.listener->interrupted(listening.listener, control->epcr, peek_register(OR1K_SP));
        listening.listener->entered(listening.listener, exception, vector);
    }
    if (!is_fault) {
        return;
    }
    /* A handler that starts with its own fault would do nothing else for ever. */
    if (from.pc == vector && control->fault == exception) {
        control->wait = OR1K_LOCKED_UP;
        qemu_stop(ENGINE_BUDGET);
    }
    control->fault = exception;
    control->fault_is_violation = or1k.is_violation;
    qemu_host()->faulted(qemu_host()->context, from, qemu_retired());
}

/* The instruction has been unwound. It counts all the same, so that a storm of them takes time. */
static void do_exception(CPUState *cpu)
{
    const Or1kException exception = (Or1kException)cpu->exception_index;

    if (exception == OR1K_TRAP && or1k.board->state.has_debugger) {
        qemu_stop(ENGINE_BREAKPOINT);
        return;
    }
    qemu_retire(1);
    or1k.path.caches->counters.uncached_fetches +=
        or1k_fetches_uncached(or1k.env->sr, or1k.env->pc);
    if (exception == OR1K_ILLEGAL) {
        or1k.control.eear = or1k.env->pc;
    } else if (exception < OR1K_RANGE) {
        or1k.control.eear = or1k.fault_address;
    }
    enter_exception(exception);
    or1k.is_violation = false;
}

static Or1kException interrupt_to_take(void)
{
    if (or1k.control.has_alarm) {
        return OR1K_BUS_ERROR;
    }
    if (or1k.control.tick_level && or1k.env->sr & SR_TEE) {
        return OR1K_TICK;
    }
    return or1k.control.irq_levels & or1k.control.picmr && or1k.env->sr & SR_IEE
               ? OR1K_INTERRUPT
               : OR1K_NO_EXCEPTION;
}

void or1k_update_interrupts(void)
{
    /* As in the OR1200's or1200_pic.v, PICSR latches, while the interrupt follows the lines. */
    or1k.control.picsr |= or1k.control.irq_levels & or1k.control.picmr;
    or1k.cpu->interrupt_request = 0;
    if (interrupt_to_take()) {
        cpu_interrupt(or1k.cpu, CPU_INTERRUPT_HARD);
    }
}

/* As an instruction starts, never after the last of a run: see arm/arm.c. */
static bool take_interrupt(G_GNUC_UNUSED CPUState *cpu, G_GNUC_UNUSED int requests)
{
    const Or1kException exception = qemu_remaining() ? interrupt_to_take() : OR1K_NO_EXCEPTION;

    if (exception == OR1K_BUS_ERROR) {
        or1k.control.has_alarm = false;
        or1k.control.eear = or1k.control.violation_address;
        or1k.is_violation = true;
    }
    if (exception) {
        enter_exception(exception);
    }
    or1k.is_violation = false;
    return exception != OR1K_NO_EXCEPTION;
}

void HELPER(rfe)(CPUOpenRISCState *env)
{
    env->pc = or1k.control.epcr;
    cpu_set_sr(env, or1k.control.esr);
    or1k.control.latest = OR1K_NO_EXCEPTION;
    if (or1k.control.nested) {
        or1k.control.nested--;
    } else if (or1k.control.fault) {
        or1k.control.fault = OR1K_NO_EXCEPTION;
        qemu_host()->returned(qemu_host()->context, qemu_retired());
    }
    or1k_update_interrupts();
}

void HELPER(host_call)(CPUOpenRISCState *env, uint32_t call)
{
    /* Neither a reset nor a loop within the vector is a restart. */
    if (call == OR1K_JUMPS_TO_RESET && env->ppc < OR1K_RESET_VECTOR + OR1K_VECTOR_SIZE) {
        return;
    }
    or1k.control.host_call = call;
    qemu_stop(ENGINE_HOST_CALL);
}

static CPUState *create_cpu(G_GNUC_UNUSED const CpuSpec *spec)
{
    static struct TCGCPUOps ours;
    OpenRISCCPU *cpu = qemu_memalign(4096, sizeof *cpu);

    object_initialize(cpu, sizeof *cpu, OPENRISC_CPU_TYPE_NAME("or1200"));
    cpu->env.cpucfgr = CPUCFGR_OB32S | CPUCFGR_OF32S;
    qdev_realize(DEVICE(cpu), NULL, &error_fatal);
    or1k.cpu = CPU(cpu);
    or1k.env = &cpu->env;
    ours = *or1k.cpu->cc->tcg_ops;
    ours.do_interrupt = do_exception;
    ours.cpu_exec_interrupt = take_interrupt;
    ours.tlb_fill = or1k_fill_tlb;
    or1k.cpu->cc->tcg_ops = &ours;
    return or1k.cpu;
}

static bool access_bus(EngineAccess *access, bool is_write, G_GNUC_UNUSED bool user)
{
    or1k.path.caches->counters.instructions = instructions_before_run + access->retired;
    return qemu_host_access(access, is_write);
}

/* Within a block, where the CPU is and was are not up to date; the runtime compares the place. */
static bool end_turn(void)
{
    const MemguardCounters *now = &or1k.path.caches->counters;
    const MemguardCounters *then = &last_turn.counters;
    Or1kThread thread;
    bool is_idle = false;

    save_thread(&thread);
    thread.pc = thread.previous_pc = thread.in_delay_slot = thread.jump_target = 0;
    is_idle = memcmp(&thread, &last_turn.thread, sizeof thread) == 0 &&
              now->write_hits == then->write_hits && now->write_misses == then->write_misses &&
              now->uncached_writes == then->uncached_writes &&
              now->read_misses == then->read_misses && now->fetch_misses == then->fetch_misses;
    last_turn.gained =
        (MemguardCounters){.uncached_fetches = now->uncached_fetches - then->uncached_fetches,
                           .read_hits = now->read_hits - then->read_hits,
                           .uncached_reads = now->uncached_reads - then->uncached_reads};
    last_turn.thread = thread;
    last_turn.counters = *now;
    return is_idle;
}

static void repeat_turn(uint64_t turns)
{
    MemguardCounters *counters = &or1k.path.caches->counters;

    counters->uncached_fetches += turns * last_turn.gained.uncached_fetches;
    counters->read_hits += turns * last_turn.gained.read_hits;
    counters->uncached_reads += turns * last_turn.gained.uncached_reads;
    last_turn.counters = *counters;
}

static void start(const Board *board, const EngineHost *host)
{
    static const QemuTarget target = {.create_cpu = create_cpu, .access = access_bus};
    static QemuCaches caches = {.end_turn = end_turn, .repeat_turn = repeat_turn};
    static const ListeningTarget listened = {offsetof(CPUOpenRISCState, pc), JUMP_TO_SELF,
                                             or1k_instruction_at, .report = report};

    or1k.board = board;
    or1k.path = board->machine->cpu.caches(board);
    caches.translated_sram = or1k.translated = qemu_memalign(OR1K_PAGE, MEMGUARD_MEMORY);
    memset(or1k.translated, 0, MEMGUARD_MEMORY);
    qemu_use_caches(&caches);
    qemu_runtime_start(&target, board, host);
    qemu_listening_start(&listened, board->machine);
}

static bool is_parked(void)
{
    const CPUOpenRISCState *env = or1k.env;
    const uint32_t jump = pc_outside_delay_slot();

    return or1k_instruction_at(jump) == JUMP_TO_SELF && (!env->dflag || env->jmp_pc == jump) &&
           or1k_fetch_is_quiet(jump, JUMP_TO_SELF) && or1k_fetch_is_quiet(jump + 4, OR1K_NOP) &&
           !interrupt_to_take() && !cpu_breakpoint_test(or1k.cpu, jump, BP_ANY) &&
           !cpu_breakpoint_test(or1k.cpu, jump + 4, BP_ANY);
}

static EngineResult run_parked(uint64_t budget)
{
    CPUOpenRISCState *env = or1k.env;
    const uint32_t jump = pc_outside_delay_slot();

    env->dflag ^= (uint32_t)(budget % 2);
    env->pc = env->dflag ? jump + 4 : jump;
    env->ppc = env->dflag ? jump : jump + 4;
    env->jmp_pc = jump;
    or1k.path.caches->counters.uncached_fetches +=
        or1k_fetches_uncached(env->sr, jump) ? budget : 0;
    return (EngineResult){.retired = budget};
}

static EngineResult run(uint64_t budget)
{
    MemguardCounters *counters = &or1k.path.caches->counters;
    EngineResult result;

    instructions_before_run = counters->instructions;
    result = budget && is_parked() ? run_parked(budget) : qemu_run(budget);
    counters->instructions = instructions_before_run + result.retired;
    memguard_settle(&or1k.path.memory);
    return result;
}

static CpuActivity activity(void)
{
    Or1kControl *control = &or1k.control;

    if (control->wait == OR1K_LOCKED_UP) {
        return CPU_LOCKED_UP;
    }
    if (control->wait == OR1K_DOZING) {
        if (!control->has_alarm && !control->tick_level &&
            !(control->irq_levels & control->picmr)) {
            return CPU_SLEEPING;
        }
        control->wait = OR1K_AWAKE;
        control->pmr &= ~(uint32_t)(PMR_DME | PMR_SME);
    }
    return is_parked() ? CPU_PARKED : CPU_RUNNING;
}

static void input(uint32_t line, bool level)
{
    Or1kControl *control = &or1k.control;

    if (line >= CPU_IN_IRQ) {
        control->irq_levels =
            merge_bits(control->irq_levels, level ? UINT32_MAX : 0, BIT(line - CPU_IN_IRQ));
    } else if (line == CPU_IN_TICK) {
        control->tick_level = level;
    } else {
        control->has_alarm |= level;
    }
    or1k_update_interrupts();
}

/* With one set, no load or store is translated inline. */
static void set_watchpoint(Watchpoint watchpoint, bool on)
{
    qemu_set_watchpoint(watchpoint, on);
    tb_flush(or1k.cpu);
}

/* Each fetch that could find a change checks for one. */
static void forget_code(G_GNUC_UNUSED uint32_t address, G_GNUC_UNUSED uint32_t size) {}

const Engine linked_engine = {
    .start = start,
    .run = run,
    .shorten = qemu_shorten,
    .activity = activity,
    .save = save,
    .load = load,
    .set_breakpoint = qemu_set_breakpoint,
    .set_watchpoint = set_watchpoint,
    .set_listener = qemu_set_listener,
    .peek_register = peek_register,
    .port = {reset, input, forget_code, .place = place},
};
