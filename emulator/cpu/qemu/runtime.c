#include "emulator/cpu/qemu/runtime.h"

#include "qemu/main-loop.h"

uint8_t hook_marks[HOOK_MARK_SLOTS];
bool hook_chain_across_pages;

/* One turn of what may be a polling loop, seen at its read. */
typedef struct {
    uintptr_t host_pc;
    uint32_t address, value;
    uint64_t retired;
    uint32_t registers[QEMU_LOOP_WORDS];
    bool is_repeat;
    uint32_t other_reads;    /* since this one */
    uint64_t others_through; /* the count of instructions up to which their answers hold */
} LoopTurn;

static struct {
    const QemuTarget *target;
    const QemuCaches *caches;
    EngineHost host;
    CPUState *cpu;
    uint64_t budget;
    EngineStop stop;
    uintptr_t access_host_pc;
    LoopTurn last_turn;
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

static void set_remaining(uint64_t count)
{
    const uint16_t low = count < UINT16_MAX ? (uint16_t)count : UINT16_MAX;

    runtime.cpu->icount_budget = (int64_t)count;
    runtime.cpu->icount_extra = (int64_t)(count - low);
    cpu_neg(runtime.cpu)->icount_decr.u16.low = low;
}

void qemu_retire(uint64_t count)
{
    set_remaining(qemu_remaining() - count);
}

void qemu_shorten(uint64_t budget)
{
    const uint64_t retired = runtime.budget - qemu_remaining();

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

void qemu_forget_loop(void)
{
    runtime.last_turn.host_pc = 0;
}

EngineResult qemu_run(uint64_t budget)
{
    CPUState *cpu = runtime.cpu;
    Watchpoint hit = {0};

    runtime.budget = budget;
    runtime.stop = ENGINE_BUDGET;
    set_remaining(budget);
    qemu_forget_loop();
    cpu->cflags_next_tb = UINT32_MAX;
    do {
        if (!QSIMPLEQ_EMPTY(&cpu->work_list)) {
            qemu_mutex_lock_iothread();
            process_queued_cpu_work(cpu);
            qemu_mutex_unlock_iothread();
        }
        if (cpu_exec(cpu) == EXCP_DEBUG) {
            qemu_stop(cpu->watchpoint_hit ? ENGINE_WATCHPOINT : ENGINE_BREAKPOINT);
        }
    } while (qemu_remaining() > 0);
    if (cpu->watchpoint_hit) {
        const CPUWatchpoint *found = g_steal_pointer(&cpu->watchpoint_hit);

        hit = (Watchpoint){(uint32_t)found->vaddr, (uint32_t)found->len, found->flags & BP_MEM_READ,
                           found->flags & BP_MEM_WRITE};
    }
    return (EngineResult){runtime.budget, runtime.stop, hit};
}

uint32_t qemu_pc(void)
{
    uint64_t instruction[TARGET_INSN_START_WORDS];

    if (runtime.access_host_pc &&
        cpu_unwind_state_data(runtime.cpu, runtime.access_host_pc, instruction)) {
        return (uint32_t)instruction[0];
    }
    return (uint32_t)runtime.cpu->cc->get_pc(runtime.cpu);
}

static uint64_t steady_through(const EngineAccess *read)
{
    return read->retired + MIN(read->steady_for, qemu_remaining());
}

/* If the CPU is back at the same read, with the same registers and the same answer, and has changed
 * nothing else, then each turn until an answer changes is this one again. Counting them is exact.
 * A turn may read a few other registers too. One such read might change what another gives, so that
 * turn must be seen twice. */
static void skip_idle_turns(const EngineAccess *read, uintptr_t host_pc)
{
    enum { MOST_OTHER_READS = 3 };
    LoopTurn *last = &runtime.last_turn;
    LoopTurn turn = {host_pc, read->address, read->value, read->retired,
                     .others_through = UINT64_MAX};
    const bool is_idle =
        runtime.caches ? runtime.caches->end_turn() : cpu_neg(runtime.cpu)->only_registers_changed;

    if (is_idle && !runtime.caches && last->host_pc && host_pc != last->host_pc &&
        last->other_reads++ < MOST_OTHER_READS) {
        last->others_through = MIN(last->others_through, steady_through(read));
        return;
    }
    if (!runtime.caches) {
        runtime.target->loop_state(turn.registers);
    }
    turn.is_repeat = is_idle && turn.host_pc == last->host_pc && turn.address == last->address &&
                     turn.value == last->value && !cpu_neg(runtime.cpu)->icount_decr.u16.high &&
                     turn.retired > last->retired &&
                     memcmp(turn.registers, last->registers, sizeof turn.registers) == 0;
    if (turn.is_repeat && (last->is_repeat || !last->other_reads) &&
        last->others_through > turn.retired) {
        const uint64_t room = MIN(steady_through(read), last->others_through) - turn.retired;
        const uint64_t skipped = room - room % (turn.retired - last->retired);

        if (runtime.caches) {
            runtime.caches->repeat_turn(skipped / (turn.retired - last->retired));
        }
        qemu_retire(skipped);
        turn.retired += skipped;
    }
    *last = turn;
    cpu_neg(runtime.cpu)->only_registers_changed = true;
}

static bool perform(EngineAccess *access, bool is_write, bool user, uintptr_t host_pc)
{
    bool answered = false;

    access->retired = runtime.budget - qemu_remaining();
    runtime.access_host_pc = host_pc;
    answered = access->size <= 4 && runtime.target->access(access, is_write, user);
    runtime.access_host_pc = 0;
    return answered;
}

bool hook_io_read(uint32_t address, uint32_t size, bool user, uintptr_t host_pc, uint64_t *value)
{
    /* The FPU loads a double as two words. */
    EngineAccess low = {.address = address, .size = MIN(size, 4)};
    EngineAccess high = {.address = address + 4, .size = 4};
    const bool answered =
        perform(&low, false, user, host_pc) && (size <= 4 || perform(&high, false, user, host_pc));

    if (answered && size <= 4 && low.steady_for && host_pc) {
        skip_idle_turns(&low, host_pc);
    } else {
        qemu_forget_loop();
    }
    *value = (uint64_t)high.value << 32 | low.value;
    return answered;
}

bool hook_io_write(uint32_t address, uint32_t size, bool user, uintptr_t host_pc, uint64_t value)
{
    EngineAccess access = {.address = address, .size = size, .value = (uint32_t)value};
    const bool answered = perform(&access, true, user, host_pc);

    qemu_forget_loop();
    return answered;
}
