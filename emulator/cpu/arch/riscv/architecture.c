/* The E31 as GDB sees it, as its ABI calls it, and as faults and checks read its code. */
#include <string.h>

#include "emulator/cpu/arch/riscv/decode.h"
#include "emulator/cpu/arch/riscv/riscv.h"
#include "emulator/cpu/semihosting.h"

// clang-format off
#define WORD(name) {name, "int", 1, NULL}
static const DebugRegister registers[] = {
    {"zero", "int", 1, "org.gnu.gdb.riscv.cpu"}, {"ra", "code_ptr", 1, NULL},
    {"sp", "data_ptr", 1, NULL}, {"gp", "data_ptr", 1, NULL}, {"tp", "data_ptr", 1, NULL},
    WORD("t0"), WORD("t1"), WORD("t2"), WORD("s0"), WORD("s1"), WORD("a0"), WORD("a1"), WORD("a2"),
    WORD("a3"), WORD("a4"), WORD("a5"), WORD("a6"), WORD("a7"), WORD("s2"), WORD("s3"), WORD("s4"),
    WORD("s5"), WORD("s6"), WORD("s7"), WORD("s8"), WORD("s9"), WORD("s10"), WORD("s11"),
    WORD("t3"), WORD("t4"), WORD("t5"), WORD("t6"), {"pc", "code_ptr", 1, NULL},
    {"mstatus", "int", 1, "org.gnu.gdb.riscv.csr"}, WORD("mie"), WORD("mtvec"), WORD("mscratch"),
    WORD("mepc"), WORD("mcause"), WORD("mtval"),
    {0},
};
// clang-format on

/* Those after the pc. Each is a plain word of the state, and needs no context. */
static const uint16_t csrs[] = {CSR_MSTATUS, 0x304, 0x305, CSR_MSCRATCH, 0x341, 0x342, 0x343};

static uint32_t get_register(CpuState *cpu, uint32_t number)
{
    RiscvState state = *riscv_state(cpu);
    uint32_t value = 0;

    if (number <= RISCV_PC) {
        return number == RISCV_PC ? state.pc : state.x[number];
    }
    state.is_user = false;
    riscv_read_csr(&state, NULL, csrs[number - RISCV_PC - 1], &value);
    return value;
}

static void jump(RiscvState *state, uint32_t address)
{
    state->pc = address & ~UINT32_C(1);
    state->wait = RISCV_AWAKE;
}

static void set_register(CpuState *cpu, uint32_t number, uint32_t value)
{
    RiscvState *state = riscv_state(cpu);

    if (number > RISCV_PC) {
        riscv_write_csr(state, NULL, csrs[number - RISCV_PC - 1], value);
    } else if (number < RISCV_PC) {
        state->x[number] = number ? value : 0;
    } else if (value != state->pc) {
        jump(state, value);
    }
}

static bool skip_trap(CpuState *cpu, Board *board)
{
    const Instruction next = instruction_fetch(board, riscv_state(cpu)->pc);
    const bool is_trap = riscv_decode(next.code).kind == RV_EBREAK;

    riscv_state(cpu)->pc += is_trap ? next.size : 0;
    return is_trap;
}

static bool is_in_fault(const CpuState *cpu)
{
    return riscv_state(cpu)->fault != 0;
}

static char *describe_fault(const CpuState *cpu)
{
    static const char *const names[] = {
        [RISCV_FETCH_FAULT] = "instruction access fault",
        [RISCV_ILLEGAL] = "illegal instruction",
        [RISCV_BREAKPOINT] = "breakpoint with no debugger",
        [RISCV_LOAD_MISALIGNED] = "misaligned load",
        [RISCV_LOAD_FAULT] = "load access fault",
        [RISCV_STORE_MISALIGNED] = "misaligned store",
        [RISCV_STORE_FAULT] = "store access fault",
    };
    const RiscvState *state = riscv_state(cpu);

    return g_strdup_printf("%s%s (%s 0x%08x)", names[state->fault],
                           state->has_protected ? " from the PMP" : "",
                           state->fault == RISCV_ILLEGAL ? "code" : "address", state->fault_value);
}

/* A handler that has turned interrupts on again may be idling, or have left without mret. */
static char *describe_handler(const CpuState *cpu, bool with_kernel)
{
    static const char *const names[RISCV_IRQS] = {[RISCV_IRQ_SOFTWARE] = "the software interrupt",
                                                  [RISCV_IRQ_TIMER] = "the timer interrupt",
                                                  [RISCV_IRQ_EXTERNAL] = "an external interrupt"};
    const RiscvState *state = riscv_state(cpu);

    if (state->mstatus & MSTATUS_MIE || riscv_is_fault(state->latest)) {
        return NULL;
    }
    return g_strdup(state->latest & RISCV_INTERRUPT ? names[state->latest & ~RISCV_INTERRUPT]
                    : with_kernel                   ? "an environment call"
                                                    : NULL);
}

static void wake(CpuState *cpu)
{
    riscv_state(cpu)->wait = RISCV_AWAKE;
}

/* Rights change only from word to word. */
static bool forbids(const CpuState *cpu, uint32_t address, uint32_t size, bool writes)
{
    const RiscvState *state = riscv_state(cpu);
    const bool is_user = state->latest ? !(state->mstatus & MSTATUS_MPP) : state->is_user;
    const uint64_t end = riscv_pmp_binds(&state->pmp, is_user) ? (uint64_t)address + size : 0;

    for (uint64_t word = address & ~3U; word < end; word += 4) {
        if (!(riscv_pmp_rights(&state->pmp, is_user, (uint32_t)word, 4) &
              (writes ? MAY_WRITE : MAY_READ))) {
            return true;
        }
    }
    return false;
}

static void enter_call(CpuState *cpu, uint32_t function, uint32_t return_address)
{
    jump(riscv_state(cpu), function);
    riscv_state(cpu)->x[RISCV_RA] = return_address;
}

/* What the function did to CSRs stays. */
static void leave_call(CpuState *cpu, const CpuState *interrupted)
{
    memcpy(riscv_state(cpu), riscv_state(interrupted), offsetof(RiscvState, mstatus));
}

static uint32_t nop(uint32_t size)
{
    return size == 2 ? 0x0001 : 0x00000013;
}

static void skip(CpuState *cpu, uint32_t size)
{
    riscv_state(cpu)->pc += size;
}

static Footprint footprint(Instruction instruction)
{
    const RiscvInstruction decoded = riscv_decode(instruction.code);

    if (decoded.kind == RV_ILLEGAL || decoded.kind > RV_ATOMIC) {
        return FOOTPRINT_EVERYTHING;
    }
    return (Footprint){
        BIT(decoded.rd) | BIT(decoded.rs1) | BIT(decoded.rs2) | UINT64_MAX << RISCV_PC,
        decoded.kind == RV_LOAD || decoded.kind == RV_STORE || decoded.kind == RV_ATOMIC,
        .overwritten = BIT(decoded.rd) & ~(BIT(0) | BIT(decoded.rs1) | BIT(decoded.rs2))};
}

static bool exception_changed(const CpuState *before, const CpuState *after)
{
    return riscv_state(before)->latest != riscv_state(after)->latest ||
           (riscv_state(after)->latest && riscv_state(after)->mepc == riscv_state(before)->pc);
}

static char *disassemble(Instruction instruction)
{
    return riscv_listing(instruction.address, instruction.code);
}

static char *format(uint32_t pc, uint32_t code, G_GNUC_UNUSED uint32_t block)
{
    return riscv_listing(pc, code); /* it has run, so it is legal */
}

static const InstructionSet instructions = {
    .unit = 2,
    .first_general = 1,
    .last_general = RISCV_GPRS - 1,
    .link = RISCV_RA,
    .size_from = riscv_size,
    .nop = nop,
    .skip = skip,
    .footprint = footprint,
    .exception_changed = exception_changed,
    .disassemble = disassemble,
    .decode = riscv_operation,
    .format = format,
    .data_registers = UINT32_MAX & ~(BIT(0) | BIT(RISCV_SP)),
    .flags_register = NO_REGISTER,
    .first_half_is_low = true,
};

const Architecture sifive_e31 = {
    .type = {.name = "riscv32",
             .title = "RISC-V",
             .model = "sifive-e31",
             .engines = (const char *const[]){"qemu", NULL},
             .images = &riscv_images,
             .boot = riscv_run_boot_stub},
    .instructions = &instructions,
    .gdb_name = "riscv:rv32",
    .registers = registers,
    .pc = RISCV_PC,
    .get_register = get_register,
    .set_register = set_register,
    .skip_trap = skip_trap,
    .is_in_fault = is_in_fault,
    .describe_fault = describe_fault,
    .describe_handler = describe_handler,
    .wake = wake,
    .unwind = riscv_unwind,
    .forbids = forbids,
    .serve_host_call = semihosting_call,
    .exits = {{4, {0x73, 0, 0x10, 0}}}, /* ebreak */
    .calls = {.stack_pointer = RISCV_SP,
              .first_argument = RISCV_A0,
              .result = RISCV_A0,
              .register_arguments = 8,
              .stack_alignment = 16,
              .enter = enter_call,
              .leave = leave_call},
};
