#include "emulator/engine/qemu/runtime.h"

#include "emulator/engine/qemu/listening.h"
#include "qemu/main-loop.h"

uint8_t hook_marks[HOOK_MARK_SLOTS];
bool hook_chain_across_pages;

/* QEMU counts down in 16 bits, and gives back the rest of a block that faults. */
enum { LONGEST_COUNT = UINT16_MAX - CF_COUNT_MASK - 1 };
enum { RUNS_PER_GRACE_PERIOD = 64 };

static struct {
    const QemuTarget *target;
    const QemuCaches *caches;
    EngineHost host;
    CPUState *cpu;
    uint64_t budget;
    uint64_t after_step; /* the rest of the budget, while one instruction runs alone */
    void (*step_done)(void);
    EngineStop stop;
    uintptr_t access_host_pc;
    PollingLoop loop;
    QemuTurn turn;
    uint64_t look_at; /* by the count of this run; 0 until the target first looks */
    uint64_t flushes; /* and other work that was put off */
    uint64_t runs;
} runtime;

void qemu_use_caches(const QemuCaches *caches)
{
    runtime.caches = caches;
}

void qemu_runtime_start(const QemuTarget *target, const Board *board, const EngineHost *host)
{
    runtime.target = target;
    runtime.host = *host;
    hook_chain_across_pages = !board->machine->cpu.has_mpu;
    runtime.cpu = qemu_make_machine(target, runtime.caches, board);
    qemu_mutex_unlock_iothread();
    rcu_read_lock();
}

const EngineHost *qemu_host(void)
{
    return &runtime.host;
}

bool qemu_host_access(EngineAccess *access, bool is_write)
{
    return (is_write ? runtime.host.write : runtime.host.read)(runtime.host.context, access);
}

uint64_t qemu_remaining(void)
{
    return cpu_neg(runtime.cpu)->icount_decr.u16.low + (uint64_t)runtime.cpu->icount_extra;
}

uint64_t qemu_retired(void)
{
    return runtime.budget - qemu_remaining();
}

static void set_remaining(uint64_t count)
{
    const uint64_t to_look = runtime.look_at - MIN(runtime.look_at, runtime.budget - count);
    const uint16_t low =
        (uint16_t)MIN(MIN(count, LONGEST_COUNT), runtime.look_at ? to_look : count);

    runtime.cpu->icount_budget = (int64_t)count;
    runtime.cpu->icount_extra = (int64_t)(count - low);
    cpu_neg(runtime.cpu)->icount_decr.u16.low = low;
}

void qemu_retire(uint64_t count)
{
    runtime.look_at += runtime.look_at ? count : 0;
    set_remaining(qemu_remaining() - count);
}

void qemu_look_between_blocks(uint64_t (*look)(const TranslationBlock *),
                              const TranslationBlock *block)
{
    const uint32_t block_length = block->icount;
    IcountDecr *counter = &cpu_neg(runtime.cpu)->icount_decr;

    runtime.look_at = MAX(runtime.look_at, 1);
    if (counter->u16.high || qemu_remaining() < block_length) {
        return;
    }
    if (qemu_retired() + block_length > runtime.look_at) {
        const uint64_t delay = look(block);

        runtime.look_at = qemu_retired() + MAX(delay, block_length);
    }
    set_remaining(qemu_remaining());
    counter->u16.high = UINT16_MAX; /* or QEMU would fill the counter anew */
}

QemuTurn *qemu_turn(void)
{
    return &runtime.turn;
}

void qemu_shorten(uint64_t budget)
{
    const uint64_t retired = qemu_retired();

    runtime.after_step = MIN(runtime.after_step, budget - MIN(budget, runtime.budget));
    if (budget < runtime.budget) {
        runtime.budget = budget > retired ? budget : retired;
        set_remaining(runtime.budget - retired);
    }
}

void qemu_stop(EngineStop stop)
{
    runtime.stop = stop == ENGINE_BUDGET ? runtime.stop : stop;
    qemu_shorten(0);
}

void qemu_step_again(void (*done)(void))
{
    runtime.after_step = qemu_remaining();
    runtime.budget -= runtime.after_step;
    runtime.step_done = done;
    set_remaining(1);
}

bool qemu_is_stepping(void)
{
    return runtime.step_done != NULL;
}

static void end_step(void)
{
    void (*done)(void) = runtime.step_done;

    runtime.step_done = NULL;
    runtime.budget += runtime.after_step;
    set_remaining(runtime.after_step);
    runtime.after_step = 0;
    done();
}

void qemu_forget_loop(void)
{
    runtime.loop.site = 0;
    runtime.turn.is_broken = true;
}

EngineResult qemu_run(uint64_t budget)
{
    CPUState *cpu = runtime.cpu;
    Watchpoint hit = {0};

    /* Held between runs, it saves QEMU two fences in each. Letting go frees old memory maps. */
    if (++runtime.runs % RUNS_PER_GRACE_PERIOD == 0) {
        rcu_read_unlock();
        rcu_read_lock();
    }
    runtime.budget = budget;
    runtime.stop = ENGINE_BUDGET;
    set_remaining(budget);
    qemu_forget_loop();
    /* A single step need not first find that the whole block is too long. */
    cpu->cflags_next_tb = budget == 1 ? cpu->tcg_cflags | 1 : UINT32_MAX;
    do {
        if (!QSIMPLEQ_EMPTY(&cpu->work_list)) {
            qemu_mutex_lock_iothread();
            process_queued_cpu_work(cpu);
            runtime.flushes++;
            qemu_mutex_unlock_iothread();
        }
        if (cpu_exec(cpu) == EXCP_DEBUG) {
            qemu_stop(cpu->watchpoint_hit ? ENGINE_WATCHPOINT : ENGINE_BREAKPOINT);
        }
        if (qemu_is_stepping() && !qemu_remaining()) {
            end_step();
        }
    } while (qemu_remaining() > 0);
    runtime.look_at -= runtime.look_at ? MIN(runtime.look_at - 1, runtime.budget) : 0;
    if (cpu->watchpoint_hit) {
        const CPUWatchpoint *found = g_steal_pointer(&cpu->watchpoint_hit);

        hit = (Watchpoint){(uint32_t)found->vaddr, (uint32_t)found->len, found->flags & BP_MEM_READ,
                           found->flags & BP_MEM_WRITE};
    }
    return (EngineResult){.retired = runtime.budget, .stop = runtime.stop, .hit = hit};
}

uint32_t qemu_pc_at(uintptr_t host_pc)
{
    uint64_t instruction[TARGET_INSN_START_WORDS];

    if (host_pc && cpu_unwind_state_data(runtime.cpu, host_pc, instruction)) {
        return (uint32_t)instruction[0];
    }
    return (uint32_t)runtime.cpu->cc->get_pc(runtime.cpu);
}

uint32_t qemu_pc(void)
{
    return qemu_pc_at(runtime.access_host_pc);
}

uint64_t qemu_flushes(void)
{
    return runtime.flushes;
}

static void skip_idle_turns(const EngineAccess *access, uintptr_t host_pc)
{
    PollingRead read = {
        .site = host_pc,
        .is_idle = runtime.caches ? runtime.caches->end_turn()
                                  : cpu_neg(runtime.cpu)->only_registers_changed,
        .is_interrupted = cpu_neg(runtime.cpu)->icount_decr.u16.high != 0,
        .remaining = qemu_remaining(),
        .loop_state = runtime.target->loop_state,
        .plain = runtime.target->plain_loop
                     ? runtime.target->plain_loop(host_pc, runtime.loop.site != 0)
                     : NULL,
    };
    PollingSkip skip;

    qemu_limit_polling(&read);
    skip = polling_skip(&runtime.loop, access, &read);
    if (skip.turns) {
        if (runtime.caches) {
            runtime.caches->repeat_turn(skip.turns);
        }
        qemu_retire(skip.instructions);
    }
    cpu_neg(runtime.cpu)->only_registers_changed = true;
}

static bool perform(EngineAccess *access, bool is_write, bool user, uintptr_t host_pc)
{
    bool answered = false;

    access->retired = qemu_retired();
    runtime.access_host_pc = host_pc;
    answered = runtime.target->access(access, is_write, user);
    runtime.access_host_pc = 0;
    return answered;
}

/* The FPU moves a double as two words. */
bool hook_io_read(uint32_t address, uint32_t size, bool user, uintptr_t host_pc, uint64_t *value)
{
    EngineAccess low = {.address = address, .size = MIN(size, 4)};
    EngineAccess high = {.address = address + 4, .size = 4};
    const bool answered =
        perform(&low, false, user, host_pc) && (size <= 4 || perform(&high, false, user, host_pc));

    if (answered && size <= 4 && low.steady_for) {
        QemuTurn *turn = &runtime.turn;

        turn->steady_through = MIN(turn->steady_through, low.retired + low.steady_for);
        turn->answers = (turn->answers + low.value + 1) * UINT64_C(0x9e3779b97f4a7c15);
        if (host_pc) {
            skip_idle_turns(&low, host_pc);
        } else {
            runtime.loop.site = 0;
        }
    } else {
        qemu_forget_loop();
    }
    *value = (uint64_t)high.value << 32 | low.value;
    return answered;
}

static G_NO_INLINE bool write_double(uint32_t address, bool user, uintptr_t host_pc, uint64_t value)
{
    EngineAccess low = {.address = address, .size = 4, .value = (uint32_t)value};
    EngineAccess high = {.address = address + 4, .size = 4, .value = (uint32_t)(value >> 32)};
    const bool answered = perform(&low, true, user, host_pc) && perform(&high, true, user, host_pc);

    qemu_forget_loop();
    return answered;
}

bool hook_io_write(uint32_t address, uint32_t size, bool user, uintptr_t host_pc, uint64_t value)
{
    EngineAccess low = {.address = address, .size = size, .value = (uint32_t)value};
    bool answered = false;

    if (G_UNLIKELY(size > 4)) {
        return write_double(address, user, host_pc, value);
    }
    answered = perform(&low, true, user, host_pc);
    qemu_forget_loop();
    return answered;
}

bool qemu_write_to_host(uint32_t address, uint32_t size, uint32_t value)
{
    qemu_forget_loop();
    return qemu_host_access(
        &(EngineAccess){
            .retired = qemu_retired(), .address = address, .size = size, .value = value},
        true);
}
