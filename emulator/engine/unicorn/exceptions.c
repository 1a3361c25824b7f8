#include "emulator/engine/unicorn/exceptions.h"

#include <string.h>

#include "emulator/engine/unicorn/nvic.h"
#include "emulator/engine/unicorn/system_control.h"

enum { STACKED_FPU_REGISTERS = 16 };
#define RETURN_TO_HANDLER UINT32_C(0xffffffe1)
#define FPSCR_BITS (UINT32_C(0xf7c00000) | CORTEX_M_FPSCR_EXCEPTIONS)

static const uint32_t stacked[] = {0, 1, 2, 3, 12, CORTEX_M_LR, CORTEX_M_PC, CORTEX_M_XPSR};

typedef struct {
    uint32_t address; /* of its next word */
    bool is_store;
    AccessRights rights;
    CortexMCause if_forbidden, if_unanswered;
} Transfer;

static bool is_locked_up(void)
{
    return core.cpu.thread.wait == CORTEX_M_LOCKED_UP;
}

static uint32_t fault_for(CortexMCause cause)
{
    if (cause >= CAUSE_UNDEFINED) {
        return CORTEX_M_USAGE_FAULT;
    }
    return cause >= CAUSE_FETCH_UNANSWERED ? CORTEX_M_BUS_FAULT : CORTEX_M_MEMORY_FAULT;
}

static bool raise_fault(CortexMCause cause)
{
    core.cpu.cfsr |= BIT(cause);
    return nvic_raise(fault_for(cause));
}

/* False, with the cause, if that word cannot be moved. */
static bool move_word(Transfer *transfer, uint32_t number, uint32_t *word, CortexMCause *cause)
{
    const bool is_privileged = transfer->rights.is_privileged;
    EngineAccess load = {.address = transfer->address, .size = 4};
    bool is_answered = false;

    transfer->address += 4;
    *cause = transfer->if_forbidden;
    if (!accesses_allow(load.address, transfer->is_store ? CORTEX_M_WRITE : CORTEX_M_READ,
                        transfer->rights)) {
        return false;
    }
    *cause = transfer->if_unanswered;
    core.moves_frame = true;
    is_answered = transfer->is_store ? accesses_store(load.address, 4, *word, is_privileged)
                                     : accesses_load(&load, is_privileged);
    core.moves_frame = false;
    if (!is_answered) {
        return false;
    }
    *word = transfer->is_store ? *word : load.value;
    if (core.listener) {
        core.listener->frame_word(core.listener,
                                  &(CpuAccess){load.address, 4, *word, transfer->is_store}, number);
    }
    return true;
}

/* The caller has xPSR, whose stacked form differs. */
static bool move_basic_frame(Transfer *transfer, uint32_t *xpsr, CortexMCause *cause)
{
    bool ok = true;

    for (size_t i = 0; ok && i < G_N_ELEMENTS(stacked); i++) {
        ok = move_word(transfer, stacked[i],
                       stacked[i] == CORTEX_M_XPSR ? xpsr : &core.cpu.thread.r[stacked[i]], cause);
    }
    return ok;
}

static bool fpu_is_enabled(bool is_privileged)
{
    const uint32_t access = core.cpu.fpu.cpacr >> 20 & 3;

    return access == 3 || (access == 1 && is_privileged);
}

static bool move_fpu_frame(Transfer *transfer, CortexMCause *cause)
{
    CortexMFpu *fpu = &core.cpu.fpu;
    bool ok = fpu_is_enabled(transfer->rights.is_privileged);

    *cause = CAUSE_NO_COPROCESSOR;
    for (uint32_t i = 0; ok && i < STACKED_FPU_REGISTERS; i++) {
        ok = move_word(transfer, CORTEX_M_S0 + i, &fpu->s[i], cause);
    }
    ok = ok && move_word(transfer, CORTEX_M_FPSCR, &fpu->fpscr, cause);
    fpu->fpscr &= FPSCR_BITS;
    return ok;
}

/* Where the manual leaves them unknown, they are 0 on both engines. */
static void forget_fpu_registers(bool is_privileged)
{
    if (fpu_is_enabled(is_privileged)) {
        memset(core.cpu.fpu.s, 0, STACKED_FPU_REGISTERS * sizeof *core.cpu.fpu.s);
        core.cpu.fpu.fpscr = 0;
    }
}

static void defer_fpu_frame(uint32_t address)
{
    CortexMFpu *fpu = &core.cpu.fpu;

    fpu->fpcar = address & ~UINT32_C(7);
    fpu->fpccr = (fpu->fpccr & (FPCCR_AUTOMATIC | FPCCR_LAZY)) | FPCCR_LAZY_ACTIVE |
                 (core_is_privileged() ? 0 : FPCCR_USER) | (core_exception() ? 0 : FPCCR_THREAD) |
                 (nvic_is_ready(CORTEX_M_HARD_FAULT) ? FPCCR_HARD_FAULT_READY : 0) |
                 (nvic_is_ready(CORTEX_M_MEMORY_FAULT) ? FPCCR_MEMORY_FAULT_READY : 0) |
                 (nvic_is_ready(CORTEX_M_BUS_FAULT) ? FPCCR_BUS_FAULT_READY : 0);
}

/* The stack pointer moves even if the frame cannot be written. */
static void push_frame(void)
{
    CortexMThread *thread = &core.cpu.thread;
    const bool has_fpu_state = core.cpu.control & CORTEX_M_CONTROL_FPU_ACTIVE;
    const uint32_t padding = core.cpu.ccr & CCR_ALIGNS_STACK ? thread->r[CORTEX_M_SP] & 4 : 0;
    const uint32_t frame = thread->r[CORTEX_M_SP] - padding -
                           (has_fpu_state ? CORTEX_M_EXTENDED_FRAME : CORTEX_M_BASIC_FRAME);
    Transfer transfer = {frame, true, accesses_rights(), CAUSE_STACKING_FORBIDDEN,
                         CAUSE_STACKING_UNANSWERED};
    uint32_t xpsr = thread->xpsr | (padding ? CORTEX_M_XPSR_REALIGNED : 0);
    CortexMCause cause = CAUSE_UNDEFINED;
    bool ok = false;

    if (core.listener) {
        core.listener->interrupted(core.listener, thread->r[CORTEX_M_PC], frame);
    }
    ok = move_basic_frame(&transfer, &xpsr, &cause);
    if (has_fpu_state && !(core.cpu.fpu.fpccr & FPCCR_LAZY)) {
        ok = ok && move_fpu_frame(&transfer, &cause);
        forget_fpu_registers(core_is_privileged());
    }
    if (!ok && !raise_fault(cause)) {
        return;
    }
    if (has_fpu_state && core.cpu.fpu.fpccr & FPCCR_LAZY) {
        defer_fpu_frame(frame + CORTEX_M_BASIC_FRAME);
    }
    thread->r[CORTEX_M_SP] = frame;
}

/* Of the exception that is pending once this returns. */
static bool fetch_vector(uint32_t *handler)
{
    while (!is_locked_up() && nvic_can_preempt()) {
        EngineAccess load = {
            .address = cortex_m_vector_address(core.board, core.cpu.vtor, core.pending), .size = 4};

        if (cortex_m_fetch_locked_vector(core.board, load.address, &load.value) ||
            accesses_load_vector(&load)) {
            *handler = load.value;
            return nvic_can_preempt();
        }
        core.cpu.hfsr |= CORTEX_M_HFSR_VECTOR_TABLE | CORTEX_M_HFSR_FORCED;
        if (core.pending_priority < 0) {
            break;
        }
        nvic_pend(CORTEX_M_HARD_FAULT);
    }
    return false;
}

static void enter(uint32_t return_code)
{
    CortexMThread *thread = &core.cpu.thread;
    uint32_t handler = 0;
    uint32_t exception = 0;

    if (!fetch_vector(&handler)) {
        core_wait_for(CORTEX_M_LOCKED_UP);
        return;
    }
    exception = core.pending;
    core.cpu.exceptions[exception].pending = false;
    core.cpu.exceptions[exception].active = true;
    core.cpu.exceptions[exception].enabled &= exception != CORTEX_M_DEBUG_MONITOR;
    nvic_update();
    cortex_m_set_exception(&core.cpu, exception);
    core.cpu.control &= CORTEX_M_CONTROL_UNPRIVILEGED;
    core.cpu.exclusive_address = NOT_EXCLUSIVE;
    thread->r[CORTEX_M_LR] = return_code;
    thread->r[CORTEX_M_PC] = handler & ~UINT32_C(1);
    thread->xpsr = merge_bits(thread->xpsr, handler & 1 ? CORTEX_M_XPSR_THUMB : 0,
                              CORTEX_M_XPSR_THUMB | CORTEX_M_XPSR_IT);
    if (core.listener) {
        core.listener->entered(core.listener, exception, thread->r[CORTEX_M_PC]);
    }
}

static void push_and_enter(void)
{
    const uint32_t control = core.cpu.control;
    const uint32_t return_code =
        RETURN_TO_HANDLER | (control & CORTEX_M_CONTROL_FPU_ACTIVE ? 0 : RETURN_BASIC_FRAME) |
        (core_exception() ? 0 : RETURN_THREAD) |
        (control & CORTEX_M_CONTROL_PROCESS_STACK ? RETURN_PROCESS_STACK : 0);

    push_frame();
    enter(return_code);
    if (core.stops_at_handlers && !is_locked_up()) {
        core_stop(ENGINE_HANDLER);
    }
}

/* False, with a fault pending, if it cannot be read. */
static bool pop_frame(uint32_t return_code, uint32_t *xpsr, uint32_t *address)
{
    CortexMState *cpu = &core.cpu;
    const bool to_thread = return_code & RETURN_THREAD;
    const bool is_extended = !(return_code & RETURN_BASIC_FRAME) && core_has_fpu();
    uint32_t *sp = to_thread && return_code & RETURN_PROCESS_STACK ? &cpu->other_sp
                                                                   : &cpu->thread.r[CORTEX_M_SP];
    const uint32_t frame = *sp;
    const AccessRights rights = {!to_thread || !(cpu->control & CORTEX_M_CONTROL_UNPRIVILEGED),
                                 nvic_priority_is_negative()};
    Transfer transfer = {frame, false, rights, CAUSE_UNSTACKING_FORBIDDEN,
                         CAUSE_UNSTACKING_UNANSWERED};
    CortexMCause cause = CAUSE_UNDEFINED;
    const bool has_basic_frame = move_basic_frame(&transfer, xpsr, &cause);

    *address = frame;
    cpu->thread.r[CORTEX_M_PC] &= ~UINT32_C(1);
    if (!has_basic_frame) {
        raise_fault(cause);
        return false;
    }
    /* Without the FPU's part, it still returns, and takes the fault from there. */
    if (is_extended && !(cpu->fpu.fpccr & FPCCR_LAZY_ACTIVE) &&
        !move_fpu_frame(&transfer, &cause)) {
        forget_fpu_registers(rights.is_privileged);
        if (!raise_fault(cause) || cause == CAUSE_NO_COPROCESSOR) {
            return false;
        }
    }
    cpu->fpu.fpccr &= is_extended ? ~(uint32_t)FPCCR_LAZY_ACTIVE : UINT32_MAX;
    cpu->control =
        merge_bits(cpu->control, is_extended ? UINT32_MAX : 0, CORTEX_M_CONTROL_FPU_ACTIVE);
    *sp = (frame + (is_extended ? CORTEX_M_EXTENDED_FRAME : CORTEX_M_BASIC_FRAME)) |
          (*xpsr & CORTEX_M_XPSR_REALIGNED ? 4 : 0);
    return true;
}

/* False if that is no way to leave the current exception. */
static bool deactivate(uint32_t return_code)
{
    const uint32_t number = core_exception();
    const uint32_t destination = return_code & 15;
    const bool may_reach_thread =
        nvic_has_one_active_at_most() || core.cpu.ccr & CCR_THREAD_WITHIN_HANDLERS;
    bool was_active = false;

    core.cpu.faultmask = number == CORTEX_M_NMI ? core.cpu.faultmask : 0;
    if (number > CORTEX_M_RESET && number < nvic_exceptions()) {
        CortexMException *exception = &core.cpu.exceptions[number];

        was_active = exception->active;
        exception->active = false;
        exception->pending |= exception->line_level;
        nvic_update();
    }
    return was_active &&
           (destination == 1 || ((destination == 9 || destination == 13) && may_reach_thread));
}

static void leave(void)
{
    CortexMThread *thread = &core.cpu.thread;
    const uint32_t return_code =
        thread->r[CORTEX_M_PC] | (thread->xpsr & CORTEX_M_XPSR_THUMB ? 1 : 0);
    const uint32_t chained_code = return_code | (core_has_fpu() ? 0 : RETURN_BASIC_FRAME);
    const bool is_proper = deactivate(return_code);
    uint32_t xpsr = 0;
    uint32_t frame = 0;

    core.cpu.control =
        merge_bits(core.cpu.control, return_code & RETURN_PROCESS_STACK ? UINT32_MAX : 0,
                   CORTEX_M_CONTROL_PROCESS_STACK);
    if (!is_proper) {
        raise_fault(CAUSE_BAD_RETURN);
    }
    if (!is_proper || nvic_can_preempt() || !pop_frame(return_code, &xpsr, &frame)) {
        enter(chained_code);
        return;
    }
    cortex_m_set_exception(&core.cpu, xpsr);
    thread->xpsr =
        xpsr & (core_flags() | CORTEX_M_XPSR_THUMB | CORTEX_M_XPSR_IT | CORTEX_M_XPSR_EXCEPTION);
    if (core.listener) {
        core.listener->resumed(core.listener, thread->r[CORTEX_M_PC], frame);
    }
    if (!core_exception() == !(return_code & RETURN_THREAD)) {
        if (raise_fault(CAUSE_BAD_RETURN)) {
            push_frame();
            enter(return_code);
        }
        return;
    }
    core.cpu.exclusive_address = NOT_EXCLUSIVE;
}

static uint32_t active_faults(void)
{
    uint32_t faults = 0;

    for (uint32_t exception = CORTEX_M_HARD_FAULT; cortex_m_is_fault(exception); exception++) {
        faults |= (uint32_t)core.cpu.exceptions[exception].active << exception;
    }
    return faults;
}

static void divert(void (*diversion)(void))
{
    const CodePlace from = {core.cpu.thread.r[CORTEX_M_PC], core.cpu.thread.r[CORTEX_M_LR]};
    const uint32_t faults_before = active_faults();

    core.only_registers_changed = false;
    nvic_follow_fpu(core.cpu.fpu.fpscr);
    diversion();
    nvic_follow_fpu(core.cpu.fpu.fpscr);
    if (is_locked_up()) {
        return;
    }
    core.cpu.event = true;
    if (active_faults() & ~faults_before && cortex_m_is_fault(core_exception())) {
        core.host.faulted(core.host.context, from, core.counted);
    } else if (faults_before && !active_faults()) {
        core.host.returned(core.host.context, core.counted);
    }
}

void exceptions_interrupt(void)
{
    divert(push_and_enter);
}

void exceptions_call(uint32_t exception)
{
    if (nvic_raise(exception)) {
        divert(push_and_enter);
    }
}

void exceptions_fault(CortexMCause cause)
{
    if (raise_fault(cause)) {
        divert(push_and_enter);
    }
}

void exceptions_fail_access(AccessResult result, uint32_t address)
{
    core.reported.access_count = 0;
    if (result == ACCESS_WATCHED) {
        core_stop(ENGINE_WATCHPOINT);
    } else if (result == ACCESS_FORBIDDEN) {
        core.cpu.cfsr |= BIT(CAUSE_HAS_MMFAR);
        core.cpu.mmfar = address;
        exceptions_fault(CAUSE_ACCESS_FORBIDDEN);
    } else if (result == ACCESS_UNANSWERED) {
        core.cpu.cfsr |= BIT(CAUSE_HAS_BFAR);
        core.cpu.bfar = address;
        exceptions_fault(CAUSE_ACCESS_UNANSWERED);
    } else {
        exceptions_fault(CAUSE_UNALIGNED);
    }
}

void exceptions_return(void)
{
    divert(leave);
    if (!is_locked_up() && !core_exception() && core.cpu.scr & CORTEX_M_SCR_SLEEP_ON_EXIT) {
        core_wait_for(CORTEX_M_WAITS_FOR_INTERRUPT);
    }
}

static bool needs_new_fpu_state(void)
{
    return core.cpu.fpu.fpccr & FPCCR_AUTOMATIC &&
           !(core.cpu.control & CORTEX_M_CONTROL_FPU_ACTIVE);
}

bool exceptions_fpu_is_enabled(void)
{
    return fpu_is_enabled(core_is_privileged());
}

bool exceptions_fpu_is_ready(void)
{
    return exceptions_fpu_is_enabled() && !(core.cpu.fpu.fpccr & FPCCR_LAZY_ACTIVE) &&
           !needs_new_fpu_state();
}

/* A fault goes by what could be taken when the frame was pushed. False if it is taken now. */
static bool fill_fpu_frame(void)
{
    CortexMFpu *fpu = &core.cpu.fpu;
    const AccessRights rights = {!(fpu->fpccr & FPCCR_USER),
                                 !(fpu->fpccr & FPCCR_HARD_FAULT_READY)};
    Transfer transfer = {fpu->fpcar, true, rights, CAUSE_FPU_STACKING_FORBIDDEN,
                         CAUSE_FPU_STACKING_UNANSWERED};
    CortexMCause cause = CAUSE_UNDEFINED;

    if (!move_fpu_frame(&transfer, &cause)) {
        const uint32_t fault = fault_for(cause);
        const bool was_ready =
            (fault == CORTEX_M_MEMORY_FAULT && fpu->fpccr & FPCCR_MEMORY_FAULT_READY) ||
            (fault == CORTEX_M_BUS_FAULT && fpu->fpccr & FPCCR_BUS_FAULT_READY) ||
            (fault == CORTEX_M_USAGE_FAULT && core.cpu.exceptions[fault].enabled);

        core.cpu.cfsr |= BIT(cause);
        if (!was_ready && rights.is_in_fault && !nvic_is_ready(CORTEX_M_HARD_FAULT)) {
            core_wait_for(CORTEX_M_LOCKED_UP);
            return false;
        }
        core.cpu.hfsr |= was_ready ? 0 : CORTEX_M_HFSR_FORCED;
        nvic_pend(was_ready ? fault : CORTEX_M_HARD_FAULT);
        if (nvic_can_preempt()) {
            exceptions_interrupt();
            return false;
        }
    }
    fpu->fpccr &= ~(uint32_t)FPCCR_LAZY_ACTIVE;
    return true;
}

void exceptions_ready_fpu(void)
{
    if (!exceptions_fpu_is_enabled()) {
        core.counted++;
        exceptions_fault(CAUSE_NO_COPROCESSOR);
    } else if ((!(core.cpu.fpu.fpccr & FPCCR_LAZY_ACTIVE) || fill_fpu_frame()) &&
               needs_new_fpu_state()) {
        core.cpu.fpu.fpscr = core.cpu.fpu.fpdscr;
        core.cpu.control |= CORTEX_M_CONTROL_FPU_ACTIVE;
    }
}
