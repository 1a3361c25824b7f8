/* The engine for Cortex-M: QEMU's CPU and NVIC, with sleep, lock-up and reset as we need them. */
#include "emulator/engine/qemu/arm/arm.h"

#include "emulator/cpu/arch/cortex_m/patches.h"
#include "emulator/cpu/arch/cortex_m/polling_loop.h"
#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "emulator/engine/qemu/listening.h"
#include "emulator/engine/qemu/regions/profile.h"
#include "emulator/engine/qemu/regions/regions.h"
#include "exec/address-spaces.h"
#include "hw/core/tcg-cpu-ops.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "internals.h"
#include "qapi/error.h"
#include "qemu/memalign.h"
#include "sram_model/keyed_random.h"

enum { ICTR = 0x004, ISER = 0x100, ICSR = 0xd04, VTOR = 0xd08, FPCCR = 0xf34 };
enum { ICSR_SET_PENDSV = 1 << 28 };
enum { MPU_CONTROL = 0xd94, MPU_SELECT = 0xd98, MPU_END = 0xdbc };

/* QEMU adds to VTOR, and loads from plain memory. Where the chip would do otherwise, QEMU is shown
 * a table at this address, at which no chip has anything, and we answer its loads. */
#define STAND_IN_TABLE UINT32_C(0xf5ec7000)
enum { LARGEST_TABLE = 0x200 };

uint32_t hook_arm_priority_mask;

static QemuArm arm;
static const Board *board;
static CortexMState reset_state;
static bool has_requested_reset, is_taking_exception, stops_at_handlers;
static uint32_t own_vtor; /* while VTOR holds STAND_IN_TABLE */
static void (*qemu_do_interrupt)(CPUState *cpu);
static bool (*qemu_take_interrupt)(CPUState *cpu, int requests);

static bool interrupt_can_be_taken(void)
{
    return armv7m_nvic_can_take_pending_exception(arm.nvic);
}

static bool has_reason_to_wake(void)
{
    uint32_t *primask = &arm.cpu->env.v7m.primask[M_REG_NS];
    const uint32_t masked = *primask;
    bool woken = false;

    if (arm.wait == CORTEX_M_WAITS_FOR_EVENT) {
        woken = arm.event || interrupt_can_be_taken();
        arm.event = false;
        return woken;
    }
    *primask = 0; /* of the masks, only this one lets a WFI end */
    woken = interrupt_can_be_taken();
    *primask = masked;
    return woken;
}

static void wait_for(CortexMWait wait)
{
    arm.wait = wait;
    if (has_reason_to_wake()) {
        arm.wait = CORTEX_M_AWAKE;
    } else {
        qemu_stop(ENGINE_BUDGET);
    }
}

void hook_arm_wait_for_interrupt(void)
{
    wait_for(CORTEX_M_WAITS_FOR_INTERRUPT);
}

void hook_arm_wait_for_event(void)
{
    wait_for(CORTEX_M_WAITS_FOR_EVENT);
}

void hook_arm_send_event(void)
{
    arm.event = true;
}

void hook_arm_exception_pended(void)
{
    arm.event |= (arm.cpu->env.v7m.scr[M_REG_NS] & CORTEX_M_SCR_EVENT_ON_PEND) != 0;
}

static void restore_vtor(void)
{
    uint32_t *vtor = &arm.cpu->env.v7m.vecbase[M_REG_NS];

    *vtor = *vtor == STAND_IN_TABLE ? own_vtor : *vtor;
}

static void enter_or_leave_exception(CPUState *cpu)
{
    uint32_t *vtor = &arm.cpu->env.v7m.vecbase[M_REG_NS];
    VecInfo *monitor = &arm.nvic->vectors[CORTEX_M_DEBUG_MONITOR];

    own_vtor = *vtor;
    if (own_vtor % LARGEST_TABLE || device_input(board->devices, CPU_IN_FLASH_BARRED) ||
        patches_are_on(board)) {
        *vtor = STAND_IN_TABLE;
    }
    qemu_arm_begin_exception(&arm.cpu->env, cpu->exception_index == EXCP_EXCEPTION_EXIT);
    if (*vtor == STAND_IN_TABLE ||
        !((cpu->exception_index == EXCP_IRQ && qemu_arm_enter_quickly(&arm)) ||
          (cpu->exception_index == EXCP_EXCEPTION_EXIT && qemu_arm_return_quickly(&arm)))) {
        qemu_do_interrupt(cpu);
    }
    restore_vtor();
    monitor->enabled &= monitor->pending;
    qemu_arm_end_exception(false);
}

static bool is_vector_fetch(uint32_t address)
{
    return is_taking_exception && address - STAND_IN_TABLE < LARGEST_TABLE &&
           own_vtor != STAND_IN_TABLE && arm.cpu->env.v7m.vecbase[M_REG_NS] == STAND_IN_TABLE;
}

static G_NO_INLINE bool fetch_vector(EngineAccess *access)
{
    const uint32_t address =
        cortex_m_vector_address(board, own_vtor, (access->address - STAND_IN_TABLE) / 4);
    MemTxResult result = MEMTX_OK;

    if (!cortex_m_fetch_locked_vector(board, address, &access->value)) {
        restore_vtor();
        access->value =
            address_space_ldl(CPU(arm.cpu)->as, address, MEMTXATTRS_UNSPECIFIED, &result);
        arm.cpu->env.v7m.vecbase[M_REG_NS] = STAND_IN_TABLE;
    }
    return result == MEMTX_OK;
}

void hook_arm_lock_up(void)
{
    if (is_taking_exception) {
        restore_vtor();
    }
    qemu_arm_end_exception(true);
    arm.wait = CORTEX_M_LOCKED_UP;
    is_taking_exception = false;
    qemu_stop(ENGINE_BUDGET);
    CPU(arm.cpu)->exception_index = EXCP_INTERRUPT;
    cpu_loop_exit(CPU(arm.cpu));
}

static CodePlace place(void)
{
    return (CodePlace){qemu_pc(), arm.cpu->env.regs[CORTEX_M_LR]};
}

static uint32_t active_faults(void)
{
    uint32_t faults = 0;

    for (uint32_t exception = CORTEX_M_HARD_FAULT; exception <= CORTEX_M_USAGE_FAULT; exception++) {
        faults |= (uint32_t)arm.nvic->vectors[exception].active << exception;
    }
    return faults;
}

/* QEMU takes the A profile's semihosting call too, which a Cortex-M lacks. */
static bool is_at_hlt(void)
{
    const uint8_t *code = board_bytes_at(board, arm.cpu->env.regs[CORTEX_M_PC], 2);

    return code && code[1] == 0xba;
}

static void watch_fpu(void)
{
    qemu_arm_watch_fpu(&arm);
}

static void take_exception(CPUState *cpu)
{
    CPUARMState *env = &arm.cpu->env;
    const CodePlace from = {env->regs[CORTEX_M_PC], env->regs[CORTEX_M_LR]};
    const uint32_t faults_before = active_faults();
    const bool is_return = cpu->exception_index == EXCP_EXCEPTION_EXIT;

    if (cpu->exception_index == EXCP_SEMIHOST && is_at_hlt()) {
        cpu->exception_index = EXCP_UDEF;
    }
    if (cpu->exception_index == EXCP_SEMIHOST) {
        env->regs[CORTEX_M_PC] += 2;
        qemu_report(from.pc, from.pc + 2);
        qemu_stop(ENGINE_HOST_CALL);
        return;
    }
    if (cpu->exception_index == EXCP_BKPT && board->state.has_debugger) {
        qemu_stop(ENGINE_BREAKPOINT);
        return;
    }
    /* A jump looks its target up at once, but the end of a run or an interrupt comes first. */
    if (cpu->exception_index == EXCP_PREFETCH_ABORT &&
        (!qemu_remaining() || interrupt_can_be_taken())) {
        return;
    }
    enter_or_leave_exception(cpu);
    qemu_arm_open_fpu(&arm); /* a return may have restored FPSCR */
    arm.event = true;
    if (active_faults() & ~faults_before && cortex_m_is_fault((uint32_t)env->v7m.exception)) {
        profile_of(from.pc)->misses = 0;
        qemu_host()->faulted(qemu_host()->context, from, qemu_retired());
    } else if (faults_before && !active_faults()) {
        qemu_host()->returned(qemu_host()->context, qemu_retired());
    }
    if (stops_at_handlers && !is_return) {
        qemu_stop(ENGINE_HANDLER);
    }
    if (is_return && !env->v7m.exception && env->v7m.scr[M_REG_NS] & CORTEX_M_SCR_SLEEP_ON_EXIT) {
        wait_for(CORTEX_M_WAITS_FOR_INTERRUPT);
    }
}

/* Wraps every exception entry and return. */
static void do_interrupt(CPUState *cpu)
{
    qemu_forget_loop();
    if (qemu_arm_open_fpu(&arm) && cpu->exception_index == EXCP_NOCP) {
        qemu_step_again(watch_fpu);
    } else {
        is_taking_exception = true;
        take_exception(cpu);
        is_taking_exception = false;
    }
    watch_fpu();
}

/* Interrupts are taken as an instruction starts, never after the last of a run. So what the host
 * does between two runs always comes first, wherever the budget happens to end. */
static bool take_interrupt(CPUState *cpu, int requests)
{
    return qemu_remaining() > 0 && qemu_take_interrupt(cpu, requests);
}

void qemu_take_exceptions(bool is_returning)
{
    CPUState *cpu = &arm.cpu->parent_obj;

    if (is_returning) {
        cpu->exception_index = EXCP_EXCEPTION_EXIT;
        do_interrupt(cpu);
    }
    if (!cpu->exit_request) {
        cpu_neg(cpu)->icount_decr.u16.high = 0;
        take_interrupt(cpu, (int)cpu->interrupt_request);
    }
    cpu->exception_index = -1;
}

static void on_reset_request(G_GNUC_UNUSED void *opaque, G_GNUC_UNUSED int line, int level)
{
    if (level) {
        has_requested_reset = true;
        qemu_stop(ENGINE_RESET_REQUEST);
    }
}

static bool (*qemu_fill_tlb)(CPUState *, vaddr, int, MMUAccessType, int, bool, uintptr_t);

static bool fill_tlb(CPUState *cpu, vaddr address, int size, MMUAccessType type, int mmu_index,
                     bool probe, uintptr_t host_pc)
{
    const bool filled = qemu_fill_tlb(cpu, address, size, type, mmu_index, probe, host_pc);

    if (filled) {
        qemu_note_tlb_entry(cpu, (uint32_t)address, mmu_index, type == MMU_DATA_STORE);
        qemu_mark_weak_page(cpu, board, (uint32_t)address, mmu_index);
        qemu_mark_watched_page(cpu, board, (uint32_t)address, mmu_index);
    }
    return filled;
}

static uint64_t look_for_loop(const TranslationBlock *next)
{
    return qemu_arm_look_for_loop(&arm, next);
}

/* QEMU calls this when a block has not started, for want of budget or for an interrupt. */
static void stop_before_block(G_GNUC_UNUSED CPUState *cpu, const TranslationBlock *block)
{
    arm.cpu->env.regs[CORTEX_M_PC] = block->pc;
    qemu_look_between_blocks(look_for_loop, block);
}

static void unwind(CPUState *cpu, const TranslationBlock *block, const uint64_t *start_words)
{
    qemu_note_unwinding(block, (uint32_t)start_words[0]);
    arm_restore_state_to_opc(cpu, block, start_words);
}

static void wrap_exceptions(CPUClass *class)
{
    static struct TCGCPUOps wrapped;

    wrapped = *class->tcg_ops;
    qemu_do_interrupt = wrapped.do_interrupt;
    qemu_take_interrupt = wrapped.cpu_exec_interrupt;
    qemu_fill_tlb = wrapped.tlb_fill;
    wrapped.tlb_fill = fill_tlb;
    wrapped.synchronize_from_tb = stop_before_block;
    wrapped.restore_state_to_opc = unwind;
    wrapped.do_interrupt = do_interrupt;
    wrapped.cpu_exec_interrupt = take_interrupt;
    class->tcg_ops = &wrapped;
}

static CPUState *create_cpu(const CpuSpec *spec)
{
    g_autofree char *type = g_strconcat(spec->type->model, ARM_CPU_TYPE_SUFFIX, NULL);
    DeviceState *nvic = qdev_new(TYPE_NVIC);

    /* Left to the heap, its place within a page moves guests' speed by a tenth. */
    arm.cpu = qemu_memalign(4096, sizeof *arm.cpu);
    object_initialize(arm.cpu, sizeof *arm.cpu, type);
    arm.cpu->midr = spec->type->id;
    arm.cpu->has_mpu = spec->has_mpu;
    arm.cpu->env.nvic = arm.nvic = NVIC(nvic);
    arm.nvic->cpu = arm.cpu;
    arm.fpu_interrupt = spec->fpu_interrupt;
    qdev_prop_set_uint32(nvic, "num-irq", spec->interrupts);
    qdev_realize(DEVICE(arm.cpu), NULL, &error_fatal);
    sysbus_realize(SYS_BUS_DEVICE(nvic), &error_fatal);
    sysbus_connect_irq(SYS_BUS_DEVICE(nvic), 0, qdev_get_gpio_in(DEVICE(arm.cpu), ARM_CPU_IRQ));
    qdev_connect_gpio_out_named(nvic, "SYSRESETREQ", 0,
                                qemu_allocate_irq(on_reset_request, NULL, 0));
    arm.nvic->num_prio_bits = (uint8_t)spec->priority_bits;
    hook_arm_priority_mask = 0xff00U >> spec->priority_bits & 0xff;
    wrap_exceptions(CPU(arm.cpu)->cc);
    qemu_spread_tlb(CPU(arm.cpu), (Board *)board);
    return CPU(arm.cpu);
}

static bool access_system_control(EngineAccess *access, bool is_write, bool user)
{
    const MemoryRegionOps *nvic = arm.nvic->sysregmem.ops;
    const uint32_t offset = access->address - CORTEX_M_SYSTEM_CONTROL;
    const MemTxAttrs attributes = {.user = user};
    uint64_t value = 0;
    MemTxResult result = MEMTX_OK;

    if (offset >= MPU_CONTROL && offset < MPU_END && !arm.cpu->has_mpu) {
        return !user;
    }
    if (is_write && !user && access->size == 4 &&
        qemu_arm_write_mpu_region(arm.cpu, offset, access->value)) {
        return true;
    }
    result = is_write
                 ? nvic->write_with_attrs(arm.nvic, offset, access->value, access->size, attributes)
                 : nvic->read_with_attrs(arm.nvic, offset, &value, access->size, attributes);
    access->value = (uint32_t)value;
    if (is_write) {
        qemu_arm_interrupts_changed();
    }
    if (offset == ICTR) { /* QEMU rounds down */
        access->value = (board->machine->cpu.interrupts - 1) / 32;
    } else if (offset == VTOR) {
        arm.cpu->env.v7m.vecbase[M_REG_NS] &= cortex_m_vtor_bits(board->machine->cpu.type);
    }
    if (is_write && ((offset - MPU_CONTROL < MPU_END - MPU_CONTROL && offset != MPU_SELECT) ||
                     offset / 4 == FPCCR / 4)) {
        qemu_stop(ENGINE_BUDGET);
    }
    return result == MEMTX_OK;
}

static G_NO_INLINE bool access_from_code(EngineAccess *access, bool is_write, bool user)
{
    const CPUARMTBFlags before = arm.cpu->env.hflags;
    bool answered = false;

    if (is_write && !user && access->address == CORTEX_M_SYSTEM_CONTROL + ICSR &&
        access->value == ICSR_SET_PENDSV) {
        qemu_arm_pend(&arm, CORTEX_M_PENDSV);
        return true;
    }
    qemu_arm_open_fpu(&arm);
    answered = access_system_control(access, is_write, user);
    if (!is_taking_exception) {
        watch_fpu();
    }
    /* The block that is chained next was translated for the old settings. */
    if (arm.cpu->env.hflags.flags != before.flags || arm.cpu->env.hflags.flags2 != before.flags2) {
        qemu_stop(ENGINE_BUDGET);
    }
    return answered;
}

static bool access_bus(EngineAccess *access, bool is_write, bool user)
{
    const bool is_private = cortex_m_is_private(access->address);

    if (!is_write && is_vector_fetch(access->address)) {
        return fetch_vector(access);
    }
    if (is_private && cortex_m_owns_register(access->address)) {
        return access_from_code(access, is_write, user);
    }
    return (!is_private || !user) && qemu_host_access(access, is_write);
}

static bool access_own_register(EngineAccess *access, bool is_write, bool *requests_reset)
{
    bool answered = false;

    has_requested_reset = false;
    answered =
        cortex_m_owns_register(access->address) && access_system_control(access, is_write, false);
    *requests_reset = has_requested_reset;
    return answered;
}

static void loop_state(uint32_t words[POLLING_WORDS])
{
    const CPUARMState *env = &arm.cpu->env;

    memcpy(words, env->regs, CORTEX_M_PC * sizeof *words);
    words[15] = env->NF;
    words[16] = env->ZF;
    words[17] = env->CF;
    words[18] = env->VF;
    words[19] = (uint32_t)env->exclusive_addr;
    /* A loop can move the FPU's registers about without calling out. */
    for (uint32_t i = 0; i < 16 && env->v7m.control[M_REG_S] & CORTEX_M_CONTROL_FPU_ACTIVE; i++) {
        words[19] += (uint32_t)random_at(*aa32_vfp_dreg(&arm.cpu->env, i), i);
    }
}

static PlainLoop *plain_loop(uintptr_t host_pc, bool follows_read)
{
    enum { SLOT_BITS = 10 };
    static struct {
        uintptr_t host_pc;
        uint64_t flushes;
        uint32_t pc;
        PollingCode code;
    } known[1 << SLOT_BITS];
    const CPUState *cpu = &arm.cpu->parent_obj;
    const size_t slot = host_pc * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);

    if (known[slot].host_pc != host_pc || known[slot].flushes != qemu_flushes()) {
        known[slot].host_pc = host_pc;
        known[slot].flushes = qemu_flushes();
        known[slot].pc = qemu_pc_at(host_pc);
        cortex_m_find_polling_code(&known[slot].code, board, known[slot].pc);
    }
    /* Only a block can skip the turns of a polling loop. */
    profile_of(known[slot].pc)->stays_outside |= follows_read;
    /* A loop that is skipped from its first turn would be late with a stop or an event there. */
    known[slot].code.loop.has_waited &= !device_input(board->devices, CPU_IN_IS_WATCHING) &&
                                        QTAILQ_EMPTY(&cpu->breakpoints) &&
                                        QTAILQ_EMPTY(&cpu->watchpoints);
    return cortex_m_plain_loop(&known[slot].code);
}

static uint32_t code_at(uint32_t pc)
{
    return instruction_fetch((Board *)board, pc).code;
}

/* A BKPT runs whatever its IT block says. */
static bool is_conditional(const BlockInstruction *instruction)
{
    enum { ALWAYS = 14, BKPT = 0xbe };
    const uint64_t it_state = instruction->start_words[1];

    return it_state % 16 && it_state / 16 < ALWAYS && instruction->code >> 8 != BKPT;
}

static void translate(const Translation *request)
{
    Translation translation = *request;

    translation.most_instructions = qemu_arm_instructions_allowed(&arm.cpu->env, request->block->pc,
                                                                  request->most_instructions);
    regions_translate(&translation);
}

static void start(const Board *our_board, const EngineHost *host)
{
    static const QemuTarget target = {create_cpu, access_bus, loop_state, plain_loop,
                                      .maps_sram = true};
    static const ListeningTarget listened = {offsetof(CPUARMState, regs[CORTEX_M_PC]),
                                             THUMB_JUMP_TO_SELF, code_at, is_conditional,
                                             .restore = arm_restore_state_to_opc};

    board = our_board;
    qemu_runtime_start(&target, board, host);
    qemu_listening_start(&listened, board->machine);
    regions_start((Board *)board);
    qemu_translate = translate;
    qemu_arm_save(&arm, &reset_state);
}

/* Far cheaper than cpu_reset, and translated code and the TLB survive it. */
static void reset(void)
{
    CortexMState state = reset_state;

    cortex_m_take_reset_vector(&state, board);
    qemu_arm_load(&arm, &state);
    if (listening.listener) {
        listening.listener->reset(listening.listener);
    }
}

static bool is_parked(void)
{
    const CPUARMState *env = &arm.cpu->env;

    return cortex_m_jumps_to_itself(board, env->regs[CORTEX_M_PC]) && env->thumb &&
           !env->condexec_bits && !interrupt_can_be_taken() &&
           !cpu_breakpoint_test(CPU(arm.cpu), env->regs[CORTEX_M_PC], BP_ANY);
}

static CpuActivity activity(void)
{
    if (arm.wait == CORTEX_M_LOCKED_UP) {
        return CPU_LOCKED_UP;
    }
    if (arm.wait != CORTEX_M_AWAKE && !has_reason_to_wake()) {
        return arm.cpu->env.v7m.scr[M_REG_NS] & CORTEX_M_SCR_SLEEP_DEEP ? CPU_DEEP_SLEEPING
                                                                        : CPU_SLEEPING;
    }
    arm.wait = CORTEX_M_AWAKE;
    return is_parked() ? CPU_PARKED : CPU_RUNNING;
}

static EngineResult run(uint64_t budget)
{
    EngineResult result;

    qemu_map_flash(!device_input(board->devices, CPU_IN_FLASH_BARRED));
    qemu_move_holes(board);
    qemu_arm_follow_mpu(arm.cpu, board->machine);
    qemu_follow_weak_cells(CPU(arm.cpu), board);
    qemu_follow_watches(CPU(arm.cpu), board);
    watch_fpu();
    result = is_parked() ? (EngineResult){.retired = budget} : qemu_run(budget);
    qemu_arm_open_fpu(&arm);
    return result;
}

/* It is enabled only until it is taken, so that a BKPT still becomes a HardFault. */
static void pend_monitor(void)
{
    VecInfo *monitor = &arm.nvic->vectors[CORTEX_M_DEBUG_MONITOR];

    monitor->enabled = monitor->pending = true;
    /* Enabling nothing makes the NVIC work out what is pending. */
    access_system_control(&(EngineAccess){.address = CORTEX_M_SYSTEM_CONTROL + ISER, .size = 4},
                          true, false);
}

static void stop_at_handlers(bool on)
{
    stops_at_handlers = on;
}

static void input(uint32_t line, bool level)
{
    if (line >= CPU_IN_IRQ) {
        qemu_set_irq(qdev_get_gpio_in(DEVICE(arm.nvic), (int)(line - CPU_IN_IRQ)), level);
        qemu_arm_interrupts_changed();
    } else if (level && line == CPU_IN_TICK) {
        qemu_arm_pend(&arm, CORTEX_M_SYSTICK);
    } else if (level && line == CPU_IN_MONITOR) {
        pend_monitor();
    } else if (level && line == CPU_IN_NMI) {
        armv7m_nvic_set_pending(arm.nvic, CORTEX_M_NMI, false);
    } else if (level && line == CPU_IN_WAKE) {
        arm.wait = arm.wait == CORTEX_M_LOCKED_UP ? arm.wait : CORTEX_M_AWAKE;
    } else if (level) {
        arm.event = true;
    }
}

static void save(CpuState *state)
{
    qemu_arm_save(&arm, cortex_m_state(state));
}

static void load(const CpuState *state)
{
    qemu_arm_load(&arm, cortex_m_state(state));
}

static uint32_t peek_register(uint32_t number)
{
    return arm.cpu->env.regs[number % G_N_ELEMENTS(arm.cpu->env.regs)];
}

static void forget_code(uint32_t address, uint32_t size)
{
    qemu_forget_code(address, size);
    regions_forget_code(address, size);
}

const Engine linked_engine = {
    .start = start,
    .run = run,
    .shorten = qemu_shorten,
    .activity = activity,
    .save = save,
    .load = load,
    .set_breakpoint = qemu_set_breakpoint,
    .set_watchpoint = qemu_set_watchpoint,
    .stop_at_handlers = stop_at_handlers,
    .access_own_register = access_own_register,
    .set_listener = qemu_set_listener,
    .peek_register = peek_register,
    .collect_counts = qemu_collect_counts,
    .port = {reset, input, forget_code, place, qemu_watch_stores},
};
