/* Armv7-M Architecture Reference Manual, A7.7 and B5.2. */
#include "emulator/engine/unicorn/own_instructions.h"

#include "emulator/engine/unicorn/exceptions.h"
#include "emulator/engine/unicorn/nvic.h"

enum { MSP = 8, PSP, PRIMASK = 16, BASEPRI, BASEPRI_MAX, FAULTMASK, CONTROL };

static uint32_t *register_in(uint32_t code, uint32_t shift)
{
    return &core.cpu.thread.r[code >> shift & 15];
}

static void finish(uint32_t code)
{
    cortex_m_skip(&core.cpu.thread, thumb_code_size(code));
    core_report(core.cpu.thread.r[CORTEX_M_PC], false);
}

static void undefined(G_GNUC_UNUSED uint32_t code)
{
    exceptions_fault(CAUSE_UNDEFINED);
}

static void no_coprocessor(G_GNUC_UNUSED uint32_t code)
{
    exceptions_fault(CAUSE_NO_COPROCESSOR);
}

static void undefined_for_fpu(G_GNUC_UNUSED uint32_t code)
{
    exceptions_fault(core_has_fpu() && exceptions_fpu_is_enabled() ? CAUSE_UNDEFINED
                                                                   : CAUSE_NO_COPROCESSOR);
}

static void hint(uint32_t code)
{
    enum { WFE = 2, WFI, SEV };
    const uint32_t kind = thumb_code_size(code) == 2 ? code >> 4 & 15 : code & 15;

    finish(code);
    if (kind == SEV) {
        core.cpu.event = true;
    } else if (kind == WFE || kind == WFI) {
        core_wait_for(kind == WFE ? CORTEX_M_WAITS_FOR_EVENT : CORTEX_M_WAITS_FOR_INTERRUPT);
    }
}

static void supervisor_call(uint32_t code)
{
    finish(code);
    exceptions_call(CORTEX_M_SVCALL);
}

static void host_call(G_GNUC_UNUSED uint32_t code)
{
    core.cpu.thread.r[CORTEX_M_PC] += 2;
    core_report(core.cpu.thread.r[CORTEX_M_PC], false);
    core_stop(ENGINE_HOST_CALL);
}

static void breakpoint(G_GNUC_UNUSED uint32_t code)
{
    if (core.board->state.has_debugger) {
        core_stop(ENGINE_BREAKPOINT);
    } else {
        exceptions_call(CORTEX_M_DEBUG_MONITOR);
    }
}

static uint32_t *stack_pointer(uint32_t special)
{
    return cortex_m_uses_process_stack(&core.cpu) == (special == PSP)
               ? &core.cpu.thread.r[CORTEX_M_SP]
               : &core.cpu.other_sp;
}

static uint32_t read_special(uint32_t special)
{
    const CortexMState *cpu = &core.cpu;

    if (special < MSP) {
        return cpu->thread.xpsr &
               ((special & 1 ? CORTEX_M_XPSR_EXCEPTION : 0) | (special & 4 ? 0 : core_flags()));
    }
    if (special == CONTROL) {
        return cpu->control;
    }
    switch (core_is_privileged() ? special : 0) {
    case MSP:
    case PSP:
        return *stack_pointer(special);
    case PRIMASK:
        return cpu->primask;
    case BASEPRI:
    case BASEPRI_MAX:
        return cpu->basepri;
    case FAULTMASK:
        return cpu->faultmask;
    default:
        return 0;
    }
}

static void write_special(uint32_t special, uint32_t value)
{
    CortexMState *cpu = &core.cpu;
    const uint32_t priority = value & nvic_priority_mask();

    switch (core_is_privileged() ? special : 0) {
    case MSP:
    case PSP:
        *stack_pointer(special) = value & ~UINT32_C(3);
        break;
    case PRIMASK:
        cpu->primask = value & 1;
        break;
    case BASEPRI:
        cpu->basepri = priority;
        break;
    case BASEPRI_MAX:
        cpu->basepri =
            priority && (priority < cpu->basepri || !cpu->basepri) ? priority : cpu->basepri;
        break;
    case FAULTMASK:
        cpu->faultmask = value & 1;
        break;
    case CONTROL:
        cortex_m_set_control(
            cpu, merge_bits(cpu->control, value,
                            CORTEX_M_CONTROL_UNPRIVILEGED |
                                (core_exception() ? 0 : CORTEX_M_CONTROL_PROCESS_STACK) |
                                (core_has_fpu() ? CORTEX_M_CONTROL_FPU_ACTIVE : 0)));
        break;
    default:
        break;
    }
}

static void move_from_special(uint32_t code)
{
    *register_in(code, 8) = read_special(code & 0xff);
    core.cpu.thread.r[CORTEX_M_SP] &= ~UINT32_C(3);
    finish(code);
}

static void move_to_special(uint32_t code)
{
    const uint32_t flags = (code & BIT(11) ? XPSR_FLAGS : 0) | (code & BIT(10) ? XPSR_GE : 0);

    if ((code & 0xff) < 4) {
        core.cpu.thread.xpsr =
            merge_bits(core.cpu.thread.xpsr, *register_in(code, 16), flags & core_flags());
    }
    write_special(code & 0xff, *register_in(code, 16));
    finish(code);
}

static void change_masks(uint32_t code)
{
    if (code & 1) {
        write_special(FAULTMASK, code >> 4);
    }
    if (code & 2) {
        write_special(PRIMASK, code >> 4);
    }
    finish(code);
}

static void clear_exclusive(uint32_t code)
{
    core.cpu.exclusive_address = NOT_EXCLUSIVE;
    finish(code);
}

/* False once its failure has been taken. */
static bool access_exclusively(EngineAccess *access, bool is_store)
{
    const AccessRights rights = accesses_rights();
    AccessResult result = access->address % access->size
                              ? ACCESS_UNALIGNED
                              : accesses_check(access->address, access->size, is_store, rights);

    if (result == ACCESS_DONE && !(is_store ? accesses_store(access->address, access->size,
                                                             access->value, rights.is_privileged)
                                            : accesses_load(access, rights.is_privileged))) {
        result = ACCESS_UNANSWERED;
    }
    if (result != ACCESS_DONE) {
        core.counted--;
        exceptions_fail_access(result, access->address);
    }
    return result == ACCESS_DONE;
}

static EngineAccess exclusive_access(uint32_t code)
{
    const bool is_word = !(code & BIT(23));

    return (EngineAccess){.address = *register_in(code, 16) + (is_word ? 4 * (code & 0xff) : 0),
                          .size = is_word ? 4 : 1 + (code >> 4 & 1)};
}

static bool is_special(const uint32_t *chosen)
{
    return chosen == &core.cpu.thread.r[CORTEX_M_SP] || chosen == &core.cpu.thread.r[CORTEX_M_PC];
}

static void load_exclusive(uint32_t code)
{
    EngineAccess access = exclusive_access(code);

    if (is_special(register_in(code, 12)) || thumb_base_register(code) == CORTEX_M_PC) {
        undefined(code);
    } else if (access_exclusively(&access, false)) {
        core.cpu.exclusive_address = access.address;
        core.cpu.exclusive_value = *register_in(code, 12) = access.value;
        core_note_access((CpuAccess){access.address, access.size, access.value, false});
        finish(code);
    }
}

/* As on the other engine, it fails if the value has changed, and then stores that value back. */
static void store_exclusive(uint32_t code)
{
    EngineAccess access = exclusive_access(code);
    const uint32_t bits = UINT32_MAX >> (32 - 8 * access.size);
    const uint32_t *value = register_in(code, 12);
    uint32_t *status = register_in(code, access.size == 4 ? 8 : 0);
    bool holds = access.address == core.cpu.exclusive_address;

    if (is_special(status) || is_special(value) || thumb_base_register(code) == CORTEX_M_PC ||
        status == value || status == register_in(code, 16)) {
        undefined(code);
        return;
    }
    if (holds) {
        if (!access_exclusively(&access, false)) {
            return;
        }
        holds = access.value == core.cpu.exclusive_value;
        access.value =
            access.value == (core.cpu.exclusive_value & bits) ? *value & bits : access.value;
        if (!access_exclusively(&access, true)) {
            return;
        }
    }
    if (holds) {
        core_note_access((CpuAccess){access.address, access.size, access.value, true});
    }
    *status = !holds;
    clear_exclusive(code);
}

static void (*const routines[THUMB_KINDS])(uint32_t code) = {
    [THUMB_FLOAT] = no_coprocessor, /* without an FPU */
    [THUMB_HINT] = hint,
    [THUMB_SVC] = supervisor_call,
    [THUMB_BKPT] = breakpoint,
    [THUMB_SEMIHOSTING] = host_call,
    [THUMB_CPS] = change_masks,
    [THUMB_MRS] = move_from_special,
    [THUMB_MSR] = move_to_special,
    [THUMB_CLREX] = clear_exclusive,
    [THUMB_LDREX] = load_exclusive,
    [THUMB_STREX] = store_exclusive,
    [THUMB_UNDEFINED] = undefined,
    /* Were Unicorn to find these undefined, the FPU would have been made active by then. */
    [THUMB_UNDEFINED_FLOAT] = undefined_for_fpu,
    [THUMB_COPROCESSOR] = no_coprocessor,
};

bool own_instructions_include(ThumbKind kind)
{
    return routines[kind] && !(kind == THUMB_FLOAT && core_has_fpu());
}

void own_instructions_run(uint32_t code)
{
    core.counted++;
    core.only_registers_changed = false;
    routines[thumb_decode(code)->kind](code);
}
