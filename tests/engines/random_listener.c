#include "tests/engines/random_listener.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "emulator/cpu/operation.h"
#include "sram_model/keyed_random.h"
#include "tests/engines/random_code.h"

static struct {
    CpuListener listener;
    Board *board;
    const uint64_t *retired;
    uint8_t *marks;
    uint64_t events; /* a hash, in order */
    uint64_t counts; /* a sum */
} observed;

static bool only_counts(void)
{
    return observed.listener.filter.is_on && !observed.listener.filter.passes_calls;
}

static void note(uint32_t first, uint32_t second)
{
    observed.events =
        only_counts() ? 0 : random_subkey(observed.events, (uint64_t)first << 32 | second);
}

static void note_access(const CpuAccess *access)
{
    note(access->address, access->value);
    note(access->size, access->is_store);
}

/* How often a jump to itself is run depends on where runs end. */
static void on_counted(G_GNUC_UNUSED CpuListener *self, uint32_t pc, uint64_t runs, uint64_t jumps)
{
    if (instruction_fetch(observed.board, pc).code != THUMB_JUMP_TO_SELF) {
        observed.counts += runs * random_at(1, pc) + jumps * random_at(2, pc);
    }
}

/* Its stores clear marks, as those that are not reported do. */
static bool meets_mark(const RetiredInstruction *instruction)
{
    const MemorySpec *sram = machine_memory(observed.board->machine, MEMORY_SRAM);
    bool is_met = false;

    for (uint32_t i = 0; i < instruction->access_count; i++) {
        const CpuAccess *access = &instruction->accesses[i];
        const uint32_t start =
            machine_unalias(observed.board->machine, access->address) - sram->base;

        for (uint32_t at = start; start < sram->size && at < start + access->size; at++) {
            is_met |= !access->is_store && observed.marks[at];
            observed.marks[at] &= !access->is_store;
        }
    }
    return is_met;
}

static bool on_instruction(CpuListener *self, const RetiredInstruction *instruction)
{
    const CpuOperation *operation = operation_at(instruction_set_of(observed.board->machine),
                                                 instruction->pc, instruction->code);
    const bool is_named = (operation->uses | operation->writes) & self->filter.registers;

    if (!instruction->is_counted && !instruction->was_skipped) {
        on_counted(self, instruction->pc, 1,
                   operation->branches_on_condition &&
                       instruction->next_pc != instruction->pc + operation->size);
    }
    if (instruction->code == THUMB_JUMP_TO_SELF) {
        return true;
    }
    if (meets_mark(instruction) || !self->filter.is_on || operation->is_notable || is_named) {
        note(instruction->pc, instruction->next_pc);
        note(instruction->code, instruction->was_skipped);
        note((uint32_t)(*observed.retired + instruction->retired),
             linked_engine.peek_register((uint32_t)(observed.events % CORTEX_M_PC)));
        /* One of QEMU's that fails may store what was there. */
        for (uint32_t i = 0;
             i < instruction->access_count && thumb_decode(instruction->code)->kind != THUMB_STREX;
             i++) {
            note_access(&instruction->accesses[i]);
        }
        self->filter.registers = UINT64_C(1) << observed.events % (2 * (uint64_t)CORTEX_M_SP);
    }
    return true;
}

static void on_frame_word(G_GNUC_UNUSED CpuListener *self, const CpuAccess *access, uint32_t number)
{
    note_access(access);
    note(number, 0);
}

static void on_turn(G_GNUC_UNUSED CpuListener *self, uint32_t first, uint32_t second)
{
    note(first, second);
    note(linked_engine.peek_register(CORTEX_M_SP), 0);
}

static void on_reset(G_GNUC_UNUSED CpuListener *self) {}

void listen_at_random(Board *board, uint32_t seed, const uint64_t *retired)
{
    const size_t size = machine_memory(board->machine, MEMORY_SRAM)->size + FILTER_SPARE_MARKS;

    observed.marks = observed.marks ? observed.marks : g_malloc(size);
    memset(observed.marks, 0, size);
    for (uint32_t i = 0; i < DATA_BYTES; i++) {
        observed.marks[i] = random_at(seed, i) >> 60 == 0;
    }
    observed.board = board;
    observed.retired = retired;
    observed.events = observed.counts = 0;
    observed.listener = (CpuListener){on_instruction,
                                      on_frame_word,
                                      on_turn,
                                      on_turn,
                                      on_turn,
                                      on_reset,
                                      on_counted,
                                      {.is_on = seed % 4 > 1,
                                       .passes_calls = seed % 4 < 3,
                                       .marks = seed % 4 < 3 ? observed.marks : NULL}};
    linked_engine.set_listener(seed % 4 ? &observed.listener : NULL);
}

void print_observed(void)
{
    if (linked_engine.collect_counts) {
        linked_engine.collect_counts();
    }
    printf(" events=%" PRIx64 " counts=%" PRIx64, observed.events, observed.counts);
}
