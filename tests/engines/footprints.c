/* footprints MACHINE COUNT
 *
 * Runs random Thumb instructions twice, the second time with other values in each register that the
 * instruction's footprint says it does not read. Prints the code of each for which that shows, and
 * then how many have overwritten a register. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "emulator/cpu/instruction_set.h"
#include "tests/engines/random_code.h"

enum { CODE_AT = 0x100 };

static bool refuse(G_GNUC_UNUSED void *context, G_GNUC_UNUSED EngineAccess *access)
{
    return false;
}

static void on_fault(G_GNUC_UNUSED void *context, G_GNUC_UNUSED CodePlace place,
                     G_GNUC_UNUSED uint64_t retired)
{
}

static void on_return(G_GNUC_UNUSED void *context, G_GNUC_UNUSED uint64_t retired) {}

typedef struct {
    CpuState cpu;
    uint8_t data[DATA_BYTES];
} State;

static void run_one(Memory *sram, State *state)
{
    memory_write(sram, 0, state->data, DATA_BYTES);
    linked_engine.load(&state->cpu);
    linked_engine.run(1);
    linked_engine.save(&state->cpu);
    memory_read(sram, 0, state->data, DATA_BYTES);
}

/* Many encodings have fields that are all ones or all zeros. */
static Instruction any_instruction(GRand *dice, uint32_t address)
{
    uint32_t code = g_rand_int(dice);

    if (g_rand_int(dice) % 4 == 0) {
        return (Instruction){address, 2, code % 0xe800};
    }
    for (uint32_t shift = 0; shift < 16; shift += 4) {
        const uint32_t choice = g_rand_int(dice) % 5;

        code = choice < 2 ? merge_bits(code, choice ? UINT32_MAX : 0, 15U << shift) : code;
    }
    return (Instruction){address, 4, 0xe8000000 + code % 0x18000000};
}

static bool fits(Board *board, GRand *dice, const State *start, Instruction instruction,
                 uint32_t *overwriting)
{
    static State plain;
    static State changed;
    const InstructionSet *set = instruction_set_of(board->machine);
    const Footprint footprint = set->footprint(instruction);
    const uint32_t unused = (uint32_t)~footprint.registers;
    Memory *sram = board_memory(board, machine_memory(board->machine, MEMORY_SRAM));
    CortexMThread *first = &cortex_m_state(&plain.cpu)->thread;
    CortexMThread *second = &cortex_m_state(&changed.cpu)->thread;
    uint32_t changes[CORTEX_M_PC];

    plain = changed = *start;
    for (uint32_t i = 0; i < CORTEX_M_PC; i++) {
        changes[i] = (unused | footprint.overwritten) & BIT(i) ? g_rand_int(dice) << 2 : 0;
        first->r[i] = g_rand_int(dice) % 256 * 4 +
                      (i == CORTEX_M_SP || g_rand_int(dice) % 3 ? DATA + 1024 : 0);
        second->r[i] = first->r[i] ^ changes[i];
    }
    instruction_store(board, instruction);
    run_one(sram, &plain);
    if (set->exception_changed(&start->cpu, &plain.cpu) || first->wait != CORTEX_M_AWAKE) {
        return true;
    }
    run_one(sram, &changed);
    for (uint32_t i = 0; i < CORTEX_M_PC; i++) {
        second->r[i] ^= unused & BIT(i) ? changes[i] : 0;
    }
    *overwriting += footprint.overwritten != 0;
    return memcmp(first, second, sizeof *first) == 0 &&
           memcmp(plain.data, changed.data, DATA_BYTES) == 0 &&
           (footprint.course != COURSE_GOES_ON ||
            first->r[CORTEX_M_PC] == instruction.address + instruction.size);
}

int main(int count, char **words)
{
    static State start;
    const Machine *machine = count == 3 ? machine_find(words[1], NULL) : NULL;
    Board *board =
        machine ? board_new(machine, g_aligned_alloc0(1, machine_sram_size(machine), 4096)) : NULL;
    GRand *dice = g_rand_new_with_seed(1);
    CortexMThread *thread = &cortex_m_state(&start.cpu)->thread;
    uint32_t overwriting = 0;

    if (!board) {
        g_rand_free(dice);
        return 2;
    }
    linked_engine.start(board, &(EngineHost){NULL, refuse, refuse, on_fault, on_return, NULL});
    board->cpu = linked_engine.port;
    linked_engine.port.reset();
    linked_engine.save(&start.cpu);
    thread->r[CORTEX_M_PC] = machine_memory(machine, MEMORY_FLASH)->base + CODE_AT;
    thread->xpsr = CORTEX_M_XPSR_THUMB;
    cortex_m_state(&start.cpu)->fpu.cpacr = machine->cpu.type->has_fpu ? 0xf00000 : 0;
    for (size_t i = 0; i < DATA_BYTES; i++) {
        start.data[i] = (uint8_t)g_rand_int(dice);
    }
    for (uint64_t left = g_ascii_strtoull(words[2], NULL, 10); left > 0; left--) {
        const Instruction instruction = any_instruction(dice, thread->r[CORTEX_M_PC]);

        if (!fits(board, dice, &start, instruction, &overwriting)) {
            printf("%x ", instruction.code);
        }
    }
    printf("overwriting: %u\n", overwriting);
    _exit(fflush(stdout) != 0); /* an engine cannot be taken down */
}
