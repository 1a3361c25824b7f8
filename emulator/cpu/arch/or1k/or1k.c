/* The OR1200 as GDB sees it, as its ABI calls it, and as it asks things of a simulator. */
#include "emulator/cpu/arch/or1k/or1k.h"

#include <string.h>

#include "emulator/cpu/access.h"
#include "emulator/cpu/arch/or1k/operation.h"
#include "emulator/cpu/link_unwind.h"

enum { PPC = OR1K_GPRS, NPC, SR };
enum { SR_INTERRUPTS = 3 << 1, SR_FLAGS = 7 << 9, TRAP_OPCODE = 0x21 };
enum { JAL_OPCODE = 0x01, JALR_OPCODE = 0x12 };

// clang-format off
#define R(number) {"r" #number, "int", 1, NULL}
static const DebugRegister registers[] = {
    {"r0", "int", 1, "org.gnu.gdb.or1k.group0"}, {"r1", "data_ptr", 1, NULL},
    {"r2", "data_ptr", 1, NULL}, R(3), R(4), R(5), R(6), R(7), R(8), {"r9", "code_ptr", 1, NULL},
    R(10), R(11), R(12), R(13), R(14), R(15), R(16), R(17), R(18), R(19), R(20), R(21), R(22),
    R(23), R(24), R(25), R(26), R(27), R(28), R(29), R(30), R(31),
    {"ppc", "code_ptr", 1, NULL}, {"npc", "code_ptr", 1, NULL}, {"sr", "uint32", 1, NULL},
    {0},
};
// clang-format on

static uint32_t *find_register(Or1kThread *thread, uint32_t number)
{
    uint32_t *const special[] = {&thread->previous_pc, &thread->pc, &thread->sr};

    return number < OR1K_GPRS ? &thread->r[number] : special[number - PPC];
}

static uint32_t get_register(CpuState *cpu, uint32_t number)
{
    return *find_register(&or1k_state(cpu)->thread, number);
}

static void jump(Or1kState *cpu, uint32_t address)
{
    cpu->thread.pc = address;
    cpu->thread.in_delay_slot = false;
    cpu->control.wait = OR1K_AWAKE;
}

static void set_register(CpuState *cpu, uint32_t number, uint32_t value)
{
    if (number == NPC && value != or1k_state(cpu)->thread.pc) {
        jump(or1k_state(cpu), value);
    }
    *find_register(&or1k_state(cpu)->thread, number) = value;
}

/* Through the caches and the encryption, and with no effect on them. */
static bool load(const Board *board, uint32_t address, uint32_t *word)
{
    Access access = {BY_ORACLE, .place = address, .size = sizeof *word};

    if (!access_locate(board->machine, &access, NULL) || !access.memory) {
        return false;
    }
    access_unchecked((Board *)board, &access, (uint8_t *)word);
    *word = GUINT32_FROM_BE(*word);
    return true;
}

static uint32_t find_call(const Board *board, uint32_t return_address)
{
    const uint32_t call = return_address - 8; /* and its delay slot */
    uint32_t code = 0;

    return call % 4 == 0 && load(board, call, &code) &&
                   (code >> 26 == JAL_OPCODE || code >> 26 == JALR_OPCODE)
               ? call
               : 0;
}

static void unwind(CpuState *cpu, const Board *board, const GPtrArray *images, Backtrace *trace)
{
    const Or1kState *state = or1k_state(cpu);
    LinkWalk walk = {board,
                     .pc = state->thread.pc,
                     .sp = OR1K_SP,
                     .link = OR1K_LINK,
                     .is_in_handler = state->control.latest > OR1K_RESET,
                     .handler = state->control.latest * OR1K_VECTOR_SIZE,
                     .interrupted_pc = state->control.epcr,
                     .load = load,
                     .find_call = find_call};

    memcpy(walk.registers, state->thread.r, sizeof walk.registers);
    link_unwind(&walk, images, trace);
}

static bool skip_trap(CpuState *cpu, Board *board)
{
    Or1kThread *thread = &or1k_state(cpu)->thread;
    uint32_t code = 0;
    const uint32_t opcode = load(board, thread->pc, &code) ? code >> 24 : 0;

    if (opcode == TRAP_OPCODE) {
        jump(or1k_state(cpu), thread->in_delay_slot ? thread->jump_target : thread->pc + 4);
    }
    return opcode == TRAP_OPCODE;
}

static bool is_in_fault(const CpuState *cpu)
{
    return or1k_state(cpu)->control.fault != OR1K_NO_EXCEPTION;
}

static char *describe_fault(const CpuState *cpu)
{
    static const char *const names[] = {
        [OR1K_BUS_ERROR] = "bus error from an access that nothing answers",
        [OR1K_DATA_PAGE_FAULT] = "data page fault",
        [OR1K_CODE_PAGE_FAULT] = "instruction page fault",
        [OR1K_ALIGNMENT] = "alignment exception",
        [OR1K_ILLEGAL] = "illegal instruction",
        [OR1K_RANGE] = "range exception",
        [OR1K_TRAP] = "trap",
    };
    const Or1kControl *control = &or1k_state(cpu)->control;

    return g_strdup_printf("%s (address 0x%08x)",
                           control->fault == OR1K_BUS_ERROR && control->fault_is_violation
                               ? "bus error from a line that fails verification"
                               : names[control->fault],
                           control->fault < OR1K_RANGE ? control->eear : control->epcr);
}

/* A handler that has turned interrupts on again may be idling, or have left without l.rfe. */
static char *describe_handler(const CpuState *cpu, G_GNUC_UNUSED bool with_kernel)
{
    static const char *const names[OR1K_TRAP + 1] = {
        [OR1K_TICK] = "the tick timer",
        [OR1K_INTERRUPT] = "an interrupt",
        [OR1K_DATA_TLB_MISS] = "a data TLB miss",
        [OR1K_CODE_TLB_MISS] = "an instruction TLB miss",
        [OR1K_SYSTEM_CALL] = "a system call",
        [OR1K_FLOATING_POINT] = "a floating-point exception",
    };
    const Or1kState *state = or1k_state(cpu);

    return state->thread.sr & SR_INTERRUPTS ? NULL : g_strdup(names[state->control.latest]);
}

static void wake(CpuState *cpu)
{
    or1k_state(cpu)->control.wait = OR1K_AWAKE;
}

static void print(Board *board, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        board_console_put(board, (uint8_t)text[i], board->state.now);
    }
}

static void serve_nop(System *system)
{
    Board *board = system->board;
    CpuState saved;
    const Or1kState *cpu = or1k_state(&saved);
    uint32_t argument = 0;
    char text[32];

    system->engine->save(&saved);
    argument = cpu->thread.r[OR1K_ARGUMENT];
    if (cpu->control.host_call >= OR1K_JUMPS_TO_RESET) {
        health_on_restart(system, cpu->control.host_call == OR1K_SLIDES_TO_RESET);
        return;
    }
    if (cpu->control.host_call == OR1K_NOP_PUT) {
        print(board, &(char){(char)argument}, 1);
        return;
    }
    if (cpu->control.host_call == OR1K_NOP_REPORT) {
        print(board, text, (size_t)g_snprintf(text, sizeof text, "report(0x%08x);\n", argument));
        return;
    }
    if (cpu->control.host_call == OR1K_NOP_EXIT) {
        board_log(board, LOG_NOTICE, (LogKey){registers, argument}, NULL, "exit(%d)",
                  (int32_t)argument);
    }
    system->exit = (GuestExit){board->state.boots, argument};
}

static void enter_call(CpuState *cpu, uint32_t function, uint32_t return_address)
{
    jump(or1k_state(cpu), function);
    or1k_state(cpu)->thread.r[OR1K_LINK] = return_address;
}

/* What the function did to the caches' and interrupts' switches stays. */
static void leave_call(CpuState *cpu, const CpuState *interrupted)
{
    const uint32_t sr =
        merge_bits(or1k_state(cpu)->thread.sr, or1k_state(interrupted)->thread.sr, SR_FLAGS);

    or1k_state(cpu)->thread = or1k_state(interrupted)->thread;
    or1k_state(cpu)->thread.sr = sr;
    or1k_state(cpu)->control.wait = or1k_state(interrupted)->control.wait;
}

static uint32_t size_from(G_GNUC_UNUSED uint32_t first_unit)
{
    return 4;
}

static uint32_t nop(G_GNUC_UNUSED uint32_t size)
{
    return OR1K_NOP;
}

static void skip(CpuState *cpu, uint32_t size)
{
    Or1kThread *thread = &or1k_state(cpu)->thread;

    thread->previous_pc = thread->pc;
    thread->pc = thread->in_delay_slot ? thread->jump_target : thread->pc + size;
    thread->in_delay_slot = false;
    thread->jump_target = 0;
}

/* Even a fetch moves lines about, so every instruction counts as using memory. */
static Footprint footprint(Instruction instruction)
{
    enum { NOP = 0x05, SYSTEM = 0x08, FROM_SPR = 0x2d, TO_SPR = 0x30 };
    const uint32_t code = instruction.code;
    const uint32_t opcode = code >> 26;

    if ((opcode == NOP && code != nop(4)) || opcode == SYSTEM || opcode == FROM_SPR ||
        opcode == TO_SPR) {
        return FOOTPRINT_EVERYTHING;
    }
    return (Footprint){BIT(code >> 21 & 31) | BIT(code >> 16 & 31) | BIT(code >> 11 & 31) | BIT(0) |
                           BIT(OR1K_LINK) | UINT64_MAX << OR1K_GPRS,
                       .memory = true};
}

static bool exception_changed(const CpuState *before, const CpuState *after)
{
    return or1k_state(after)->thread.previous_pc != or1k_state(before)->thread.pc;
}

static const InstructionSet instructions = {
    .unit = 4,
    .first_general = 1,
    .last_general = OR1K_GPRS - 1,
    .link = OR1K_LINK,
    .size_from = size_from,
    .nop = nop,
    .skip = skip,
    .footprint = footprint,
    .exception_changed = exception_changed,
    .decode = or1k_operation,
    .format = or1k_format,
    .data_registers = UINT32_MAX & ~(BIT(0) | BIT(OR1K_SP)),
    .flags_register = NO_REGISTER,
};

const Architecture or1200 = {
    .type = {.name = "or1k",
             .title = "OpenRISC",
             .model = "or1200",
             .engines = (const char *const[]){"qemu", NULL},
             .images = &or1k_images},
    .instructions = &instructions,
    .gdb_name = "or1k",
    .registers = registers,
    .pc = NPC,
    .get_register = get_register,
    .set_register = set_register,
    .skip_trap = skip_trap,
    .is_in_fault = is_in_fault,
    .describe_fault = describe_fault,
    .describe_handler = describe_handler,
    .wake = wake,
    .unwind = unwind,
    .serve_host_call = serve_nop,
    .exits = {{4, {0x15, 0, 0, OR1K_NOP_EXIT}}, {4, {0x15, 0, 0, OR1K_NOP_EXIT_SILENTLY}}},
    .calls = {.stack_pointer = OR1K_SP,
              .first_argument = OR1K_ARGUMENT,
              .result = OR1K_RESULT,
              .register_arguments = 6,
              .stack_alignment = 4,
              .red_zone = 128,
              .enter = enter_call,
              .leave = leave_call},
};
