/* As much of a CPU's instructions as faults, checks and traces need to know. */
#ifndef CPU_INSTRUCTION_SET_H
#define CPU_INSTRUCTION_SET_H

#include "emulator/cpu/engine.h"

/* `code` is as the manuals draw it: a wide Thumb instruction has its first half on top. */
typedef struct {
    uint32_t address, size, code;
} Instruction;

/* Where the CPU goes next, unless it takes an exception. */
typedef enum { COURSE_UNUSUAL, COURSE_GOES_ON, COURSE_MAY_JUMP } Course;

/* What an instruction may read or write. It errs toward too much. */
typedef struct {
    uint64_t registers; /* a bit for each, by the debugger's numbers */
    bool memory;
    Course course;
    uint32_t overwritten; /* those that it is sure to write whole and not to read, if it runs */
} Footprint;

struct CpuOperation;

typedef struct {
    uint32_t unit;          /* bytes of the shortest instruction */
    bool first_half_is_low; /* in the `code` of a wide one */
    uint32_t first_general, last_general;
    uint32_t link;
    uint32_t (*size_from)(uint32_t first_unit);
    uint32_t (*nop)(uint32_t size);
    void (*skip)(CpuState *cpu, uint32_t size);
    Footprint (*footprint)(Instruction instruction);
    /* Of the states around one instruction: whether an exception began or ended. */
    bool (*exception_changed)(const CpuState *before, const CpuState *after);
    /* A new string, or NULL for an unknown one; the function may be NULL too. */
    char *(*disassemble)(Instruction instruction);

    /* The rest is for checks, traces and coverage. */
    void (*decode)(struct CpuOperation *operation, uint32_t pc, uint32_t code);
    /* As in "ldr r0, [r1]". `block` is 0 unless it is in a block of conditional instructions. */
    char *(*format)(uint32_t pc, uint32_t code, uint32_t block);
    uint32_t (*block_after)(uint32_t code, uint32_t block); /* NULL without such blocks */
    uint32_t (*block_of)(const CpuState *cpu);              /* likewise */
    char *(*register_name)(uint32_t number); /* NULL if each has the debugger's name */
    uint64_t data_registers;                 /* a bit for each that can hold a program's data */
    uint32_t flags_register;
} InstructionSet;

#define FOOTPRINT_EVERYTHING ((Footprint){UINT64_MAX, .memory = true})

const InstructionSet *instruction_set_of(const Machine *machine);
char *instruction_register_name(const Machine *machine, uint32_t number);

static inline uint32_t instruction_block_after(const InstructionSet *set, uint32_t code,
                                               uint32_t block)
{
    return set->block_after ? set->block_after(code, block) : 0;
}
/* Disassembled, or else in hex. */
char *instruction_listing(const Machine *machine, Instruction instruction);

/* Its size is 0 if no memory holds it. */
Instruction instruction_fetch(Board *board, uint32_t address);
void instruction_store(Board *board, Instruction instruction);

#endif
