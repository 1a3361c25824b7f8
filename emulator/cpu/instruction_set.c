/* Encodings: Armv7-M Architecture Reference Manual, A5; OpenRISC 1000 Architecture Manual, 5. */
#include "emulator/cpu/instruction_set.h"

#include "emulator/cpu/access.h"

static const Footprint everything = {UINT64_MAX, true};

static uint64_t register_in(uint32_t code, uint32_t shift, uint32_t bits)
{
    return UINT64_C(1) << (code >> shift & (BIT(bits) - 1));
}

static uint32_t thumb_nop(uint32_t size)
{
    return size == 2 ? 0xbf00 : 0xf3af8000;
}

static void thumb_pass_over(CpuState *cpu, uint32_t size)
{
    cortex_m_pass_over(&cpu->cortex_m.thread, size);
}

static Footprint narrow_footprint(uint32_t code)
{
    const uint64_t two = register_in(code, 0, 3) | register_in(code, 3, 3);
    const uint64_t three = two | register_in(code, 6, 3);
    const uint64_t upper = register_in(code, 8, 3);
    const uint64_t any_two = register_in(code, 3, 4) | BIT((code & 7) | (code >> 4 & 8));
    const struct {
        uint32_t below;
        Footprint footprint;
    } groups[] = {
        {0x1800, {two, false}},                  /* shifts */
        {0x2000, {three, false}},                /* add, sub */
        {0x4000, {upper, false}},                /* with an immediate */
        {0x4400, {two, false}},                  /* data processing */
        {0x4800, {any_two, false}},              /* high registers, bx */
        {0x5000, {upper, true}},                 /* literals */
        {0x6000, {three, true}},                 /* loads and stores */
        {0x9000, {two, true}},                   /* the same, with an immediate */
        {0xa000, {upper, true}},                 /* and on the stack */
        {0xb000, {upper, false}},                /* adr */
        {0xb400, {two, false}},                  /* cbz, extensions */
        {0xb600, {code & 0xff, true}},           /* push */
        {0xbc00, {two, false}},                  /* cps, cbnz, rev */
        {0xbe00, {code & 0xff, true}},           /* pop */
        {0xbf00, everything},                    /* bkpt */
        {0xc000, {0, false}},                    /* it, hints */
        {0xd000, {upper | (code & 0xff), true}}, /* stm, ldm */
        {0xde00, {0, false}},                    /* conditional branches */
        {0xe000, everything},                    /* udf, svc */
        {UINT32_MAX, {0, false}},                /* b */
    };
    size_t group = 0;

    while (code >= groups[group].below) {
        group++;
    }
    return groups[group].footprint;
}

static Footprint wide_footprint(uint32_t code)
{
    const uint32_t first = code >> 16;
    const bool has_list = (first & 0xfe40) == 0xe800;

    /* Any coprocessor instruction may be the one that stacks the FPU's registers. */
    return (Footprint){register_in(code, 16, 4) | register_in(code, 12, 4) |
                           register_in(code, 8, 4) | register_in(code, 0, 4) |
                           (has_list ? code & 0xffff : 0),
                       (first & 0xee00) == 0xe800 || (first & 0xec00) == 0xec00};
}

static Footprint thumb_footprint(Instruction instruction)
{
    Footprint footprint = instruction.size == 2 ? narrow_footprint(instruction.code)
                                                : wide_footprint(instruction.code);

    footprint.registers |= UINT64_MAX << CORTEX_M_SP;
    return footprint;
}

static bool thumb_was_diverted(const CpuState *before, const CpuState *after)
{
    return (before->cortex_m.thread.xpsr ^ after->cortex_m.thread.xpsr) & CORTEX_M_XPSR_EXCEPTION;
}

static uint32_t or1k_size(G_GNUC_UNUSED uint32_t first_unit)
{
    return 4;
}

static uint32_t or1k_nop(G_GNUC_UNUSED uint32_t size)
{
    return 0x15000000;
}

static void or1k_pass_over(CpuState *cpu, uint32_t size)
{
    Or1kThread *thread = &cpu->or1k.thread;

    thread->previous_pc = thread->pc;
    thread->pc = thread->in_delay_slot ? thread->jump_target : thread->pc + size;
    thread->in_delay_slot = false;
    thread->jump_target = 0;
}

/* Even a fetch moves lines about, so every instruction counts as using memory. */
static Footprint or1k_footprint(Instruction instruction)
{
    enum { NOP = 0x05, SYSTEM = 0x08, FROM_SPR = 0x2d, TO_SPR = 0x30 };
    const uint32_t code = instruction.code;
    const uint32_t opcode = code >> 26;

    if ((opcode == NOP && code != or1k_nop(4)) || opcode == SYSTEM || opcode == FROM_SPR ||
        opcode == TO_SPR) {
        return everything;
    }
    return (Footprint){register_in(code, 21, 5) | register_in(code, 16, 5) |
                           register_in(code, 11, 5) | BIT(0) | BIT(OR1K_LINK) |
                           UINT64_MAX << OR1K_GPRS,
                       true};
}

static bool or1k_was_diverted(const CpuState *before, const CpuState *after)
{
    return after->or1k.thread.previous_pc != before->or1k.thread.pc;
}

const InstructionSet *instruction_set_of(const Machine *machine)
{
    static const InstructionSet thumb = {2,
                                         0,
                                         CORTEX_M_LR,
                                         CORTEX_M_LR,
                                         thumb_size,
                                         thumb_nop,
                                         thumb_pass_over,
                                         thumb_footprint,
                                         thumb_was_diverted};
    static const InstructionSet or1k = {4,
                                        1,
                                        OR1K_GPRS - 1,
                                        OR1K_LINK,
                                        or1k_size,
                                        or1k_nop,
                                        or1k_pass_over,
                                        or1k_footprint,
                                        or1k_was_diverted};

    return machine->cpu.model == CPU_OR1200 ? &or1k : &thumb;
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
               ? (Instruction){address, 2 * set->unit, first << 16 | second}
               : (Instruction){.address = address};
}

void instruction_store(Board *board, Instruction instruction)
{
    const uint32_t unit = instruction_set_of(board->machine)->unit;

    for (uint32_t done = 0; done < instruction.size; done += unit) {
        uint32_t value = instruction.code >> 8 * (instruction.size - unit - done);

        move_unit(board, instruction.address + done, true, &value);
    }
}
