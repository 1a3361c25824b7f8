/* The OR1200 as GDB sees it, as its ABI calls it, and as it asks things of a simulator. */
#include "emulator/cpu/architecture.h"
#include "memguard_dev/signer.h"

enum { PPC = OR1K_GPRS, NPC, SR };
enum { SR_FLAGS = 7 << 9, TRAP_OPCODE = 0x21 };

MemoryPath or1k_memory_path(const Board *board)
{
    static Signer signer; /* only a worker, which has one thread, turns the guard on */
    const MemorySpec *spec = machine_memory(board->machine, MEMORY_SRAM);
    const Memory *sram = &board->memories[spec - board->machine->memories];

    return (MemoryPath){board->devices[spec->controller].state,
                        {sram[0].bytes, sram[1].bytes, &signer}};
}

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
    return *find_register(&cpu->or1k.thread, number);
}

static void jump(Or1kState *cpu, uint32_t address)
{
    cpu->thread.pc = address;
    cpu->thread.in_delay_slot = false;
    cpu->control.wait = OR1K_AWAKE;
}

static void set_register(CpuState *cpu, uint32_t number, uint32_t value)
{
    if (number == NPC && value != cpu->or1k.thread.pc) {
        jump(&cpu->or1k, value);
    }
    *find_register(&cpu->or1k.thread, number) = value;
}

static bool skip_trap(CpuState *cpu, const Board *board)
{
    Or1kThread *thread = &cpu->or1k.thread;
    const MemoryPath path = or1k_memory_path(board);
    const uint8_t *raw = board_bytes_at(board, thread->pc, 1);
    uint8_t opcode = raw ? *raw : 0;

    if (thread->pc < MEMGUARD_MEMORY) {
        caches_peek(&path, thread->pc, &opcode, 1);
    }
    if (opcode == TRAP_OPCODE) {
        jump(&cpu->or1k, thread->in_delay_slot ? thread->jump_target : thread->pc + 4);
    }
    return opcode == TRAP_OPCODE;
}

static bool is_in_fault(const CpuState *cpu)
{
    return cpu->or1k.control.fault != OR1K_NO_EXCEPTION;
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
    const Or1kControl *control = &cpu->or1k.control;

    return g_strdup_printf("%s (address 0x%08x)",
                           control->fault == OR1K_BUS_ERROR && control->fault_is_violation
                               ? "bus error from a line that fails verification"
                               : names[control->fault],
                           control->fault < OR1K_RANGE ? control->eear : control->epcr);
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
    CpuState cpu;
    uint32_t argument = 0;
    char text[32];

    system->engine->save(&cpu);
    argument = cpu.or1k.thread.r[OR1K_ARGUMENT];
    if (cpu.or1k.control.host_call == OR1K_NOP_PUT) {
        print(board, &(char){(char)argument}, 1);
        return;
    }
    if (cpu.or1k.control.host_call == OR1K_NOP_REPORT) {
        print(board, text, (size_t)g_snprintf(text, sizeof text, "report(0x%08x);\n", argument));
        return;
    }
    if (cpu.or1k.control.host_call == OR1K_NOP_EXIT) {
        board_log(board, LOG_NOTICE, (LogKey){registers, argument}, NULL, "exit(%d)",
                  (int32_t)argument);
    }
    system->exit = (GuestExit){board->state.boots, argument};
}

static void enter_call(CpuState *cpu, uint32_t function, uint32_t return_address)
{
    jump(&cpu->or1k, function);
    cpu->or1k.thread.r[OR1K_LINK] = return_address;
}

/* What the function did to the caches' and interrupts' switches stays. */
static void leave_call(CpuState *cpu, const CpuState *interrupted)
{
    const uint32_t sr = merge_bits(cpu->or1k.thread.sr, interrupted->or1k.thread.sr, SR_FLAGS);

    cpu->or1k.thread = interrupted->or1k.thread;
    cpu->or1k.thread.sr = sr;
    cpu->or1k.control.wait = interrupted->or1k.control.wait;
}

const Architecture or1200_architecture = {
    .name = "or1k",
    .gdb_name = "or1k",
    .registers = registers,
    .pc = NPC,
    .get_register = get_register,
    .set_register = set_register,
    .skip_trap = skip_trap,
    .is_in_fault = is_in_fault,
    .describe_fault = describe_fault,
    .serve_host_call = serve_nop,
    .calls = {.stack_pointer = OR1K_SP,
              .first_argument = OR1K_ARGUMENT,
              .result = OR1K_RESULT,
              .register_arguments = 6,
              .stack_alignment = 4,
              .red_zone = 128,
              .enter = enter_call,
              .leave = leave_call},
};
