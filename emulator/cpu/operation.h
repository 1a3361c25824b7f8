/* What an instruction does to registers, as far as the checks must know. */
#ifndef CPU_OPERATION_H
#define CPU_OPERATION_H

#include "emulator/cpu/instruction_set.h"

/* How the bits of `from` and `operand` get into `to`. Unless it is FLOW_COMPUTED they are only
 * moved, which is no use of their values. */
typedef enum {
    FLOW_COMPUTED,
    FLOW_LOAD,
    FLOW_STORE,
    FLOW_MOVE,
    FLOW_AND,
    FLOW_AND_NOT,
    FLOW_OR,
    FLOW_INSERT,   /* `constant` has the bits that are replaced */
    FLOW_EXTRACT,  /* and here those that are kept, after the shift */
    FLOW_ADD_PART, /* as FLOW_EXTRACT, but they are then used */
} Flow;

typedef enum { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_ARITHMETIC, SHIFT_ROTATE } ShiftKind;

/* What a jump does once the instruction in its delay slot has run. */
typedef enum { DELAYS_NOTHING, DELAYS_CALL, DELAYS_RETURN } Delayed;

enum { NO_REGISTER = 0xff };

/* For a CPU whose register 0 holds nothing. */
static inline uint8_t register_unless_zero(uint32_t number)
{
    return number ? (uint8_t)number : NO_REGISTER;
}

typedef struct CpuOperation {
    uint32_t pc, code;
    uint64_t uses, writes; /* a bit for each register; `uses` leaves out what is only moved */
    uint64_t moved;        /* by a load or store, in order, after `to` and `from` */
    uint32_t constant;     /* the operand, if that is no register */
    uint32_t flags_used;   /* as bits of the flags register */
    uint8_t size, flow;
    uint8_t to, from, operand; /* `from` is the second register of a pair that is moved */
    uint8_t shift, shift_kind; /* of `operand` */
    bool is_signed, sets_flags;
    bool calls, may_return, branches_on_condition;
    bool switches_stack; /* it sets the stack pointer to what may be another stack */
    bool is_notable;     /* it calls, may return, or writes the stack pointer */
    uint8_t delays;
    bool is_in_delay_slot; /* and does that too; see calls_operation */
} CpuOperation;

enum { OPERATION_CACHE_SIZE = 1 << 13 };
extern CpuOperation operation_cache[OPERATION_CACHE_SIZE];

/* It lasts until the next call. */
static inline const CpuOperation *operation_at(const InstructionSet *set, uint32_t pc,
                                               uint32_t code)
{
    CpuOperation *cached = &operation_cache[pc / 2 % OPERATION_CACHE_SIZE];

    if (cached->pc != (pc | 1) || cached->code != code) {
        set->decode(cached, pc, code);
    }
    return cached;
}

#endif
