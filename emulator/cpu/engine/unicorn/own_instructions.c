/* Armv7-M Architecture Reference Manual, A7.7 and B5.2. */
#include "emulator/cpu/engine/unicorn/own_instructions.h"

#include "emulator/cpu/engine/unicorn/code.h"
#include "emulator/cpu/engine/unicorn/exceptions.h"
#include "emulator/cpu/engine/unicorn/nvic.h"

enum { MSP = 8, PSP, PRIMASK = 16, BASEPRI, BASEPRI_MAX, FAULTMASK, CONTROL };
enum { SEMIHOSTING_CALL = 0xbeab };

static uint32_t *register_in(uint32_t code, uint32_t shift)
{
    return &core.cpu.thread.r[code >> shift & 15];
}

static void finish(uint32_t code)
{
    cortex_m_pass_over(&core.cpu.thread, thumb_code_size(code));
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

static void breakpoint(uint32_t code)
{
    if (code == SEMIHOSTING_CALL) {
        core.cpu.thread.r[CORTEX_M_PC] += 2;
        core_report(core.cpu.thread.r[CORTEX_M_PC], false);
        core_stop(ENGINE_HOST_CALL);
    } else if (core.board->state.has_debugger) {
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

    if (is_special(register_in(code, 12)) || code_base_register(code) == CORTEX_M_PC) {
        undefined(code);
    } else if (access_exclusively(&access, false)) {
        core.cpu.exclusive_address = access.address;
        core.cpu.exclusive_value = *register_in(code, 12) = access.value;
        core_note_access((ObservedAccess){access.address, access.size, access.value, false});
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

    if (is_special(status) || is_special(value) || code_base_register(code) == CORTEX_M_PC ||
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
        core_note_access((ObservedAccess){access.address, access.size, access.value, true});
    }
    *status = !holds;
    clear_exclusive(code);
}

typedef void Routine(uint32_t code);

static Routine *routine_for(uint32_t code)
{
    static const struct {
        uint32_t mask, value;
        Routine *routine;
    } encodings[] = {
        {0xffffffff, 0xbf40, hint},
        {0xffffffff, 0xbf10, hint},
        {0xffffffef, 0xbf20, hint},
        {0xfffffff8, 0xf3af8000, hint},
        {0xffffff00, 0xdf00, supervisor_call},
        {0xffffff00, 0xbe00, breakpoint},
        {0xffffffec, 0xb660, change_masks},
        {0xffffff00, 0xf3ef8f00, undefined},
        {0xfffff000, 0xf3ef8000, move_from_special},
        {0xfff0f300, 0xf3808000, move_to_special},
        {0xffffffff, 0xf3bf8f2f, clear_exclusive},
        {0xfff00f00, 0xe8500f00, load_exclusive},
        {0xfff00fef, 0xe8d00f4f, load_exclusive},
        {0xfff00000, 0xe8400000, store_exclusive},
        {0xfff00fe0, 0xe8c00f40, store_exclusive},
        {0xf800d000, 0xf000c000, undefined}, /* blx to Arm code */
        {0xffffffc0, 0xba80, undefined},     /* hlt */
        {0xff100000, 0xf9000000, undefined}, /* Neon's loads and stores */
        {0xff1f0000, 0xf80f0000, undefined}, /* stores relative to the pc */
        /* Were Unicorn to find these undefined, the FPU would have been made active by then. */
        {0xfe000e00, 0xfc000a00, undefined_for_fpu},
        {0xff000e00, 0xfe000a00, undefined_for_fpu},
        {0xff000f10, 0xee000b00, undefined_for_fpu}, /* of doubles */
        {0xffc00e00, 0xec000a00, undefined_for_fpu},
        {0xffe00e00, 0xec600a00, undefined_for_fpu},
        {0xffa00e00, 0xeda00a00, undefined_for_fpu},
        {0xee000000, 0xec000000, no_coprocessor},
        {0xef000000, 0xee000000, no_coprocessor},
    };
    const bool is_for_fpu = core_has_fpu() && (code & 0xe00) == 0xa00;

    for (size_t i = 0; code != 0xf3af8000 /* nop.w */ && i < G_N_ELEMENTS(encodings); i++) {
        if ((code & encodings[i].mask) == encodings[i].value) {
            return encodings[i].routine == no_coprocessor && is_for_fpu ? NULL
                                                                        : encodings[i].routine;
        }
    }
    return NULL;
}

bool own_instructions_include(uint32_t code)
{
    return routine_for(code) != NULL;
}

void own_instructions_run(uint32_t code)
{
    core.counted++;
    core.only_registers_changed = false;
    routine_for(code)(code);
}
