#include "emulator/cpu/instruction_set.h"

#include "emulator/cpu/access.h"
#include "emulator/cpu/architecture.h"
#include "emulator/cpu/operation.h"

CpuOperation operation_cache[OPERATION_CACHE_SIZE];

const InstructionSet *instruction_set_of(const Machine *machine)
{
    return architecture_of(machine)->instructions;
}

char *instruction_register_name(const Machine *machine, uint32_t number)
{
    const InstructionSet *set = instruction_set_of(machine);

    return set->register_name ? set->register_name(number)
                              : g_strdup(architecture_of(machine)->registers[number].name);
}

char *instruction_listing(const Machine *machine, Instruction instruction)
{
    const InstructionSet *set = instruction_set_of(machine);
    char *text = set->disassemble ? set->disassemble(instruction) : NULL;

    return text ? text
                : g_strdup_printf("%.*x", (int)(2 * instruction.size),
                                  instruction.size ? instruction.code : 0);
}

static bool move_unit(Board *board, uint32_t address, bool writes, uint32_t *value)
{
    const Machine *machine = board->machine;
    const uint32_t unit = instruction_set_of(machine)->unit;
    Access access = {BY_ORACLE, .place = machine_unalias(machine, address), .size = unit,
                     .writes = writes};
    uint32_t bytes = machine_order(machine, *value, unit);

    access.memory = machine_memory_at(machine, access.place, unit);
    if (!access.memory) {
        return false;
    }
    access.place -= access.memory->base;
    access_unchecked(board, &access, (uint8_t *)&bytes);
    *value = machine_order(machine, bytes, unit);
    return true;
}

Instruction instruction_fetch(Board *board, uint32_t address)
{
    const InstructionSet *set = instruction_set_of(board->machine);
    uint32_t first = 0;
    uint32_t second = 0;

    if (!move_unit(board, address, false, &first)) {
        return (Instruction){.address = address};
    }
    if (set->size_from(first) == set->unit) {
        return (Instruction){address, set->unit, first};
    }
    return move_unit(board, address + set->unit, false, &second)
               ? (Instruction){address, 2 * set->unit,
                               set->first_half_is_low ? second << 16 | first : first << 16 | second}
               : (Instruction){.address = address};
}

void instruction_store(Board *board, Instruction instruction)
{
    const InstructionSet *set = instruction_set_of(board->machine);

    for (uint32_t done = 0; done < instruction.size; done += set->unit) {
        uint32_t value = instruction.code >>
                         8 * (set->first_half_is_low ? done : instruction.size - set->unit - done);

        move_unit(board, instruction.address + done, true, &value);
    }
}
