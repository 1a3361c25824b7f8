/* The engine for RISC-V: a CPU of our own among QEMU's objects, its traps, and its listener. */
#include "emulator/engine/qemu/riscv/riscv.h"

#include "hw/core/sysemu-cpu-ops.h"
#include "hw/core/tcg-cpu-ops.h"
#include "qapi/error.h"
#include "qemu/memalign.h"
#include "sram_model/keyed_random.h"

/* A listener's number for an interrupt is this plus its own. */
enum { FIRST_INTERRUPT = 16 };

QemuRiscv riscv;

static bool stops_at_handlers;
static RiscvPmp followed_pmp;
static uint32_t pmp_hash;
/* For the listener. */
static bool is_idle;
static uint32_t rest_of_sp;

_Static_assert(sizeof(RiscvState) <= sizeof(CPURISCVState), "our state must fit in QEMU's");

int riscv_cpu_mmu_index(G_GNUC_UNUSED CPURISCVState *env, bool ifetch)
{
    return ifetch ? MMU_FETCH : (int)(riscv.block_flags & MMU_USER);
}

void cpu_get_tb_cpu_state(CPURISCVState *env, target_ulong *pc, target_ulong *cs_base,
                          uint32_t *pflags)
{
    *pc = ((const RiscvState *)env)->pc;
    *cs_base = riscv.block_pmp;
    *pflags = riscv.block_flags;
}

/* For an option of QEMU's that we never give. */
void riscv_cpu_list(void) {}

/* The PMP is asked about code as that is translated, so a block is for one setting of it. */
void riscv_follow_state(void)
{
    const RiscvState *state = riscv.state;

    if (memcmp(&followed_pmp, &state->pmp, sizeof followed_pmp) != 0) {
        uint64_t hash = 0;

        followed_pmp = state->pmp;
        for (uint32_t i = 0; i < PMP_REGIONS; i++) {
            hash = random_subkey(hash,
                                 (uint64_t)state->pmp.addresses[i] << 8 | state->pmp.settings[i]);
        }
        pmp_hash = (uint32_t)hash | 1;
        tlb_flush(riscv.cpu);
    }
    riscv.block_pmp = riscv_pmp_binds(&state->pmp, state->is_user) ? pmp_hash : 0;
    riscv.block_flags = (riscv_data_is_user(state) ? MMU_USER : 0U) |
                        (state->is_user ? BLOCK_USER : 0U) | (riscv.listener ? BLOCK_LISTENS : 0U);
    riscv.cpu->interrupt_request = 0;
    if (riscv_interrupt_to_take(state, riscv.board)) {
        cpu_interrupt(riscv.cpu, CPU_INTERRUPT_HARD);
    }
}

static CodePlace place(void)
{
    return (CodePlace){qemu_pc(), riscv.state->x[RISCV_RA]};
}

void riscv_trap(uint32_t cause, uint32_t value)
{
    RiscvState *state = riscv.state;
    const CodePlace from = {state->pc, state->x[RISCV_RA]};
    const bool is_interrupt = cause & RISCV_INTERRUPT;

    qemu_forget_loop();
    state->instret_base += !is_interrupt;
    state->has_protected = riscv_is_fault(cause) ? riscv.is_protected : state->has_protected;
    riscv.is_protected = false;
    riscv_enter_trap(state, cause, value);
    riscv_follow_state();
    if (riscv.listener) {
        riscv.listener->interrupted(riscv.listener, from.pc, state->x[RISCV_SP]);
        riscv.listener->entered(riscv.listener,
                                cause % FIRST_INTERRUPT + (is_interrupt ? FIRST_INTERRUPT : 0),
                                state->pc);
    }
    if (riscv_is_fault(cause)) {
        riscv.host.faulted(riscv.host.context, from, qemu_retired());
    }
    if (state->wait == RISCV_LOCKED_UP) {
        qemu_stop(ENGINE_BUDGET);
    } else if (stops_at_handlers) {
        qemu_stop(ENGINE_HANDLER);
    }
}

void riscv_return_from_trap(void)
{
    if (riscv_leave_trap(riscv.state)) {
        riscv.host.returned(riscv.host.context, qemu_retired());
    }
    riscv_follow_state();
}

/* The instruction has been unwound. It counts all the same, so that a storm of them takes time. */
static void do_exception(CPUState *cpu)
{
    qemu_retire(1);
    riscv_trap((uint32_t)cpu->exception_index, riscv.fault_address);
}

/* As an instruction starts, never after the last of a run: see arm/arm.c. */
static bool take_interrupt(G_GNUC_UNUSED CPUState *cpu, G_GNUC_UNUSED int requests)
{
    const uint32_t cause = qemu_remaining() ? riscv_interrupt_to_take(riscv.state, riscv.board) : 0;

    if (cause) {
        riscv_trap(cause, 0);
    }
    return cause != 0;
}

/* An address is loaded in two halves. Between them the stack pointer is near no frame of its own,
 * so a listener is shown the whole at once. */
static uint32_t find_rest_of_sp(const RiscvInstruction *done)
{
    RiscvInstruction next;

    if (done->rd != RISCV_SP || (done->kind != RV_LUI && done->kind != RV_AUIPC)) {
        return 0;
    }
    next = riscv_decode(instruction_fetch(riscv.board, riscv.state->pc).code);
    return next.kind == RV_IMMEDIATE && next.function == RV_ADD && next.rd == RISCV_SP &&
                   next.rs1 == RISCV_SP
               ? next.immediate
               : 0;
}

void riscv_report(uint32_t pc, uint32_t code, const CpuAccess *accesses, uint32_t count)
{
    static RetiredInstruction instruction;
    const CpuOperation *operation = operation_at(sifive_e31.instructions, pc, code);

    instruction.retired = qemu_retired();
    instruction.pc = pc;
    instruction.next_pc = riscv.state->pc;
    instruction.code = code;
    instruction.access_count = count;
    for (uint32_t i = 0; i < count; i++) {
        instruction.accesses[i] = accesses[i];
        instruction.accesses[i].value &= UINT32_MAX >> (32 - 8 * accesses[i].size);
        is_idle &= !accesses[i].is_store;
    }
    rest_of_sp = 0;
    if (operation->switches_stack) {
        const RiscvInstruction done = riscv_decode(code);

        rest_of_sp = find_rest_of_sp(&done);
    }
    is_idle &= riscv.listener->instruction(riscv.listener, &instruction);
}

void HELPER(retired)(G_GNUC_UNUSED CPURISCVState *env, uint32_t pc, uint32_t code)
{
    CpuAccess *access = &riscv.hart->access;

    riscv_report(pc, code, access, access->size != 0);
    access->size = 0;
}

static uint32_t peek_register(uint32_t number)
{
    return riscv.state->x[number % RISCV_GPRS] + (number == RISCV_SP ? rest_of_sp : 0);
}

static void set_listener(CpuListener *listener)
{
    riscv.listener = listener;
    rest_of_sp = 0;
    riscv_follow_state();
}

/* To QEMU, a block that calls a listener may have changed anything. */
static bool access_bus(EngineAccess *access, bool is_write, G_GNUC_UNUSED bool user)
{
    if (riscv.listener) {
        cpu_neg(riscv.cpu)->only_registers_changed = is_idle;
        is_idle = true;
    }
    return riscv_access_bus(access, is_write);
}

static void loop_state(uint32_t words[POLLING_WORDS])
{
    enum { WHOLE = POLLING_WORDS - 2 };
    uint64_t hash = 0;

    memcpy(words, &riscv.state->x[1], WHOLE * sizeof *words);
    for (uint32_t i = 1 + WHOLE; i < RISCV_GPRS; i++) {
        hash += random_at(riscv.state->x[i], i);
    }
    memcpy(&words[WHOLE], &hash, sizeof hash);
}

static void set_pc(G_GNUC_UNUSED CPUState *cpu, vaddr pc)
{
    riscv.state->pc = (uint32_t)pc;
}

static vaddr get_pc(G_GNUC_UNUSED CPUState *cpu)
{
    return riscv.state->pc;
}

static void restore_pc(CPUState *cpu, G_GNUC_UNUSED const TranslationBlock *block,
                       const uint64_t *data)
{
    set_pc(cpu, data[0]);
}

static G_NORETURN void fail_alignment(G_GNUC_UNUSED CPUState *cpu, vaddr address,
                                      MMUAccessType type, G_GNUC_UNUSED int mmu_index,
                                      uintptr_t host_pc)
{
    riscv_raise(type == MMU_DATA_LOAD ? RISCV_LOAD_MISALIGNED : RISCV_STORE_MISALIGNED,
                (uint32_t)address, host_pc);
}

static void fail_access(G_GNUC_UNUSED CPUState *cpu, G_GNUC_UNUSED hwaddr physical, vaddr address,
                        G_GNUC_UNUSED unsigned size, MMUAccessType type,
                        G_GNUC_UNUSED int mmu_index, G_GNUC_UNUSED MemTxAttrs attributes,
                        G_GNUC_UNUSED MemTxResult response, uintptr_t host_pc)
{
    riscv_raise(type == MMU_DATA_LOAD ? RISCV_LOAD_FAULT : RISCV_STORE_FAULT, (uint32_t)address,
                host_pc);
}

static hwaddr physical_page(G_GNUC_UNUSED CPUState *cpu, vaddr address)
{
    return address;
}

static void describe_cpu(ObjectClass *object, G_GNUC_UNUSED void *data)
{
    static const struct SysemuCPUOps system_ops = {.get_phys_page_debug = physical_page};
    static const struct TCGCPUOps tcg_ops = {
        .initialize = riscv_start_translator,
        .restore_state_to_opc = restore_pc,
        .do_interrupt = do_exception,
        .cpu_exec_interrupt = take_interrupt,
        .tlb_fill = riscv_fill_tlb,
        .do_transaction_failed = fail_access,
        .do_unaligned_access = fail_alignment,
    };
    CPUClass *class = CPU_CLASS(object);

    class->set_pc = set_pc;
    class->get_pc = get_pc;
    class->sysemu_ops = &system_ops;
    class->tcg_ops = &tcg_ops;
}

static const TypeInfo types[] = {{
    .name = TYPE_RISCV_CPU,
    .parent = TYPE_CPU,
    .instance_size = sizeof(Hart),
    .class_init = describe_cpu,
}};

DEFINE_TYPES(types)

static CPUState *create_cpu(G_GNUC_UNUSED const CpuSpec *spec)
{
    riscv.hart = qemu_memalign(4096, sizeof *riscv.hart);
    object_initialize(riscv.hart, sizeof *riscv.hart, TYPE_RISCV_CPU);
    riscv.cpu = CPU(riscv.hart);
    riscv.state = (RiscvState *)&riscv.hart->qemu.env;
    cpu_set_cpustate_pointers(&riscv.hart->qemu);
    cpu_exec_realizefn(riscv.cpu, &error_fatal);
    qemu_init_vcpu(riscv.cpu);
    cpu_reset(riscv.cpu);
    qdev_realize(DEVICE(riscv.cpu), NULL, &error_fatal);
    return riscv.cpu;
}

static void start(const Board *board, const EngineHost *host)
{
    static const QemuTarget target = {
        .create_cpu = create_cpu, .access = access_bus, .loop_state = loop_state};

    riscv.board = board->devices->board;
    riscv.core = &riscv.board->devices[RISCV_CORE_DEVICE];
    riscv.flash = board_memory(riscv.board, machine_memory(board->machine, MEMORY_FLASH));
    riscv.sram = board_memory(riscv.board, machine_memory(board->machine, MEMORY_SRAM));
    riscv.flash_bytes = memory_bytes(riscv.flash);
    riscv.flash_base = riscv.flash->spec->base;
    riscv.flash_size = riscv.flash->spec->size;
    riscv.host = *host;
    g_assert(riscv.core->type == &riscv_core && riscv.flash_size <= LARGEST_FLASH);
    qemu_runtime_start(&target, board, host);
    hook_chain_across_pages = true;
}

static void save(CpuState *state)
{
    *riscv_state(state) = *riscv.state;
}

static void load(const CpuState *state)
{
    *riscv.state = *riscv_state(state);
    riscv_forget_lines();
    riscv_follow_state();
}

/* The chip's mask ROM and OTP pass straight on to flash. */
static void reset(void)
{
    *riscv.state = (RiscvState){.pc = riscv.flash_base,
                                .mstatus = MSTATUS_MPP,
                                .instret_base = riscv.board->state.instructions};
    rest_of_sp = 0;
    riscv_forget_lines();
    riscv_follow_state();
    if (riscv.listener) {
        riscv.listener->reset(riscv.listener);
    }
}

static bool is_parked(void)
{
    const uint32_t pc = riscv.state->pc;
    const uint8_t *first = board_bytes_at(riscv.board, pc, 2);
    Instruction next;
    RiscvInstruction decoded;

    if (!first || (*first != 0x01 && *first != 0x6f)) { /* c.j and jal, by no distance */
        return false;
    }
    next = instruction_fetch(riscv.board, pc);
    decoded = riscv_decode(next.code);
    return riscv_jumps_to_itself(&decoded) && riscv_fetch_is_instant(pc) &&
           riscv_fetch_is_instant(pc + next.size - 2) &&
           !riscv_interrupt_to_take(riscv.state, riscv.board) &&
           !cpu_breakpoint_test(riscv.cpu, pc, BP_ANY);
}

static EngineResult run(uint64_t budget)
{
    riscv.is_atomic = false; /* a watchpoint may have cut one short */
    riscv.hart->access.size = 0;
    return is_parked() ? (EngineResult){.retired = budget} : qemu_run(budget);
}

static CpuActivity activity(void)
{
    RiscvState *state = riscv.state;

    if (state->wait == RISCV_LOCKED_UP) {
        return CPU_LOCKED_UP;
    }
    if (state->wait == RISCV_WAITING && !(riscv_pending(riscv.board) & state->mie)) {
        return CPU_SLEEPING;
    }
    state->wait = RISCV_AWAKE;
    return is_parked() ? CPU_PARKED : CPU_RUNNING;
}

static void input(G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED bool level)
{
    riscv_follow_state();
}

/* With any set, no access is translated to reach SRAM directly. */
static void set_watchpoint(Watchpoint watchpoint, bool on)
{
    if (on && QTAILQ_EMPTY(&riscv.cpu->watchpoints)) {
        tb_flush(riscv.cpu);
    }
    qemu_set_watchpoint(watchpoint, on);
}

static void stop_at_handlers(bool on)
{
    stops_at_handlers = on;
}

const Engine linked_engine = {
    .start = start,
    .run = run,
    .shorten = qemu_shorten,
    .activity = activity,
    .save = save,
    .load = load,
    .set_breakpoint = qemu_set_breakpoint,
    .set_watchpoint = set_watchpoint,
    .stop_at_handlers = stop_at_handlers,
    .set_listener = set_listener,
    .peek_register = peek_register,
    .port = {reset, input, qemu_forget_code, .place = place},
};
