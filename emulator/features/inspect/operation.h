/* What a Thumb instruction does to registers, as far as the checks must know. */
#ifndef FEATURES_INSPECT_OPERATION_H
#define FEATURES_INSPECT_OPERATION_H

#include "emulator/cpu/arch/cortex_m/cortex_m.h"
#include "emulator/cpu/arch/cortex_m/thumb.h"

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

enum { NO_REGISTER = 0xff };

typedef struct {
    uint32_t pc, code;
    uint64_t uses, writes; /* a bit for each register; `uses` leaves out what is only moved */
    uint64_t moved;        /* by a load or store, in order, after `to` and `from` */
    uint32_t constant;     /* the operand, if that is no register */
    uint32_t flags_used;   /* as bits of APSR */
    uint8_t flow;
    uint8_t to, from, operand; /* `from` is the second register of an ldrd or strd */
    uint8_t shift, shift_kind; /* of `operand` */
    bool is_signed, sets_flags;
    bool calls, may_return, branches_on_condition;
    bool switches_stack; /* it sets the stack pointer to what may be another stack */
    bool is_notable;     /* it calls, may return, or writes the stack pointer */
} ThumbOperation;

enum { OPERATION_CACHE_SIZE = 1 << 13 };
extern ThumbOperation operation_cache[OPERATION_CACHE_SIZE];

void operation_decode(ThumbOperation *operation, uint32_t pc, uint32_t code);

/* It lasts until the next call. */
static inline const ThumbOperation *operation_at(uint32_t pc, uint32_t code)
{
    ThumbOperation *kept = &operation_cache[pc / 2 % OPERATION_CACHE_SIZE];

    if (kept->pc != (pc | 1) || kept->code != code) {
        operation_decode(kept, pc, code);
    }
    return kept;
}

/* As in "ldr r0, [r1]", or "ldrne r0, [r1]" with the IT state of an instruction in a block. */
char *operation_format(uint32_t pc, uint32_t code, uint32_t it_state);

#endif
