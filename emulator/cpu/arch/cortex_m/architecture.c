/* The Cortex-M as GDB sees it, and as the Arm procedure call standard calls it. */
#include "emulator/cpu/arch/cortex_m/boot_stub.h"
#include "emulator/cpu/arch/cortex_m/cortex_m.h"
#include "emulator/cpu/arch/cortex_m/patches.h"
#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "emulator/cpu/arch/cortex_m/thumb_footprint.h"
#include "emulator/cpu/arch/cortex_m/unwind.h"
#include "emulator/cpu/semihosting.h"

// clang-format off
#define WORD(name) {name, "uint32", 1, NULL}
#define CORE_REGISTERS \
    {"r0", "uint32", 1, "org.gnu.gdb.arm.m-profile"}, WORD("r1"), WORD("r2"), WORD("r3"), \
    WORD("r4"), WORD("r5"), WORD("r6"), WORD("r7"), WORD("r8"), WORD("r9"), WORD("r10"), \
    WORD("r11"), WORD("r12"), {"sp", "data_ptr", 1, NULL}, WORD("lr"), \
    {"pc", "code_ptr", 1, NULL}, WORD("xpsr"), \
    {"msp", "data_ptr", 1, "org.gnu.gdb.arm.m-system"}, {"psp", "data_ptr", 1, NULL}, \
    WORD("primask"), WORD("basepri"), WORD("faultmask"), WORD("control")
// clang-format on

static const DebugRegister m3_registers[] = {CORE_REGISTERS, {0}};

// clang-format off
#define DOUBLE(name) {name, "ieee_double", 2, NULL}
static const DebugRegister m4f_registers[] = {
    CORE_REGISTERS, {"d0", "ieee_double", 2, "org.gnu.gdb.arm.vfp"}, DOUBLE("d1"), DOUBLE("d2"),
    DOUBLE("d3"), DOUBLE("d4"), DOUBLE("d5"), DOUBLE("d6"), DOUBLE("d7"), DOUBLE("d8"), DOUBLE("d9"),
    DOUBLE("d10"), DOUBLE("d11"), DOUBLE("d12"), DOUBLE("d13"), DOUBLE("d14"), DOUBLE("d15"),
    WORD("fpscr"), {0},
};
// clang-format on

static bool skip_bkpt(CpuState *cpu, Board *board)
{
    uint32_t *pc = &cortex_m_state(cpu)->thread.r[CORTEX_M_PC];
    const Instruction instruction = instruction_fetch(board, *pc);

    if (thumb_decode(instruction.code)->kind != THUMB_BKPT) {
        return false;
    }
    *pc += instruction.size;
    return true;
}

/* An interrupt may have come on top of it. */
static bool is_in_fault(const CpuState *cpu)
{
    bool is_active = false;

    for (uint32_t fault = CORTEX_M_HARD_FAULT; cortex_m_is_fault(fault); fault++) {
        is_active |= cortex_m_state(cpu)->exceptions[fault].active;
    }
    return is_active;
}

/* RIOT and ThreadX idle in PendSV, and a SoftDevice in SVCall. */
static char *describe_handler(const CpuState *cpu, bool with_kernel)
{
    static const char *const names[CORTEX_M_FIRST_IRQ] = {[CORTEX_M_NMI] = "NMI",
                                                          [CORTEX_M_SVCALL] = "SVCall",
                                                          [CORTEX_M_PENDSV] = "PendSV",
                                                          [CORTEX_M_SYSTICK] = "SysTick"};
    const CortexMException *all = cortex_m_state(cpu)->exceptions;
    uint32_t outermost = 0;

    for (uint32_t i = CORTEX_M_NMI; i < CORTEX_M_FIRST_IRQ + CPU_MAX_INTERRUPTS; i++) {
        if (all[i].active && (with_kernel || (i != CORTEX_M_SVCALL && i != CORTEX_M_PENDSV)) &&
            (!outermost || all[i].priority > all[outermost].priority)) {
            outermost = i;
        }
    }
    return outermost < CORTEX_M_FIRST_IRQ
               ? g_strdup(names[outermost])
               : g_strdup_printf("interrupt %u", outermost - CORTEX_M_FIRST_IRQ);
}

static void wake(CpuState *cpu)
{
    cortex_m_state(cpu)->thread.wait = CORTEX_M_AWAKE;
}

static void enter_call(CpuState *cpu, uint32_t function, uint32_t return_address)
{
    CortexMThread *thread = &cortex_m_state(cpu)->thread;

    thread->r[CORTEX_M_PC] = function & ~UINT32_C(1);
    thread->r[CORTEX_M_LR] = return_address | 1;
    thread->xpsr = (thread->xpsr & CORTEX_M_XPSR_EXCEPTION) | CORTEX_M_XPSR_THUMB;
    thread->wait = CORTEX_M_AWAKE;
}

static uint32_t nop(uint32_t size)
{
    return size == 2 ? THUMB_NOP : THUMB_WIDE_NOP;
}

static void skip(CpuState *cpu, uint32_t size)
{
    cortex_m_skip(&cortex_m_state(cpu)->thread, size);
}

static bool exception_changed(const CpuState *before, const CpuState *after)
{
    return (cortex_m_state(before)->thread.xpsr ^ cortex_m_state(after)->thread.xpsr) &
           CORTEX_M_XPSR_EXCEPTION;
}

static char *disassemble(Instruction instruction)
{
    return instruction.size ? thumb_listing(instruction.address, instruction.code) : NULL;
}

static uint32_t it_state_of(const CpuState *cpu)
{
    return cortex_m_it_state(&cortex_m_state(cpu)->thread);
}

static uint32_t it_state_after(uint32_t code, uint32_t it_state)
{
    return thumb_decode(code)->kind == THUMB_IT ? code & 0xff : cortex_m_it_advance(it_state);
}

static char *register_name(uint32_t number)
{
    static const char *const names[] = {"sp", "lr", "pc", "xpsr"};

    if (number >= CORTEX_M_S0) {
        return number == CORTEX_M_FPSCR ? g_strdup("fpscr")
                                        : g_strdup_printf("s%u", number - CORTEX_M_S0);
    }
    return number >= CORTEX_M_SP ? g_strdup(names[(number - CORTEX_M_SP) % G_N_ELEMENTS(names)])
                                 : g_strdup_printf("r%u", number);
}

static const InstructionSet instructions = {
    .unit = 2,
    .last_general = CORTEX_M_LR,
    .link = CORTEX_M_LR,
    .size_from = thumb_size,
    .nop = nop,
    .skip = skip,
    .footprint = thumb_footprint,
    .exception_changed = exception_changed,
    .disassemble = disassemble,
    .decode = thumb_operation,
    .format = thumb_format,
    .block_of = it_state_of,
    .block_after = it_state_after,
    .register_name = register_name,
    .data_registers = (BIT(CORTEX_M_PC) - 1) | (uint64_t)UINT32_MAX << CORTEX_M_S0,
    .flags_register = CORTEX_M_XPSR,
};

static const char *const engines[] = {"qemu", "unicorn", NULL};

// clang-format off
#define CORTEX_M \
    .type.name = "arm", \
    .type.title = "Arm", \
    .type.engines = engines, \
    .type.images = &cortex_m_images, \
    .type.boot = boot_stub_run, \
    .instructions = &instructions, \
    .gdb_name = "arm", \
    .pc = CORTEX_M_PC, \
    .get_register = cortex_m_register, \
    .set_register = cortex_m_set_register, \
    .skip_trap = skip_bkpt, \
    .is_in_fault = is_in_fault, \
    .describe_fault = cortex_m_describe_fault, \
    .describe_handler = describe_handler, \
    .wake = wake, \
    .run = patches_run, \
    .unwind = cortex_m_unwind, \
    .serve_host_call = semihosting_call, \
    .exits = {{2, {0xab, 0xbe}}}, /* bkpt 0xab */ \
    .calls = {.stack_pointer = CORTEX_M_SP, \
              .register_arguments = 4, \
              .stack_alignment = 8, \
              .code_pointer_bit = 1, \
              .enter = enter_call, \
              .leave = cortex_m_resume_thread}
// clang-format on

const Architecture cortex_m3 = {CORTEX_M, .type.model = "cortex-m3",
                                .type.id = 0x411fc231 /* r1p1 */, .registers = m3_registers};
const Architecture cortex_m4f = {CORTEX_M,
                                 .type.model = "cortex-m4",
                                 .type.id = 0x410fc241 /* r0p1 */,
                                 .type.has_fpu = true,
                                 .registers = m4f_registers,
                                 .forbids = cortex_m_forbids};
