/* What a region computes, as expressions over what its places held at the start of a block. Equal
 * expressions are one Value, and none is computed until something needs it. */
#ifndef ENGINE_QEMU_REGIONS_VALUES_H
#define ENGINE_QEMU_REGIONS_VALUES_H

#include "emulator/engine/qemu/emit.h"
#include "emulator/engine/qemu/regions/target.h"

/* Where something lasts from one block to the next: first the guest's registers. */
typedef enum {
    SLOT_CARRY = CORTEX_M_PC + 1,
    SLOT_NEGATIVE,
    SLOT_OVERFLOW,
    SLOT_ZERO,
    GUEST_SLOTS,
    SLOT_SPARE = GUEST_SLOTS, /* four, for the operands of flags that are not yet computed */
    VALUE_SLOTS = SLOT_SPARE + 4,
    SLOT_BUDGET = VALUE_SLOTS,
    SLOT_EXIT,
    SLOT_ADDRESS,
    SLOTS,
} Slot;

extern TCGTemp *slots[SLOTS];

static inline TCGv_i32 slot(uint32_t number)
{
    return temp_tcgv_i32(slots[number]);
}

typedef struct Value Value;

typedef struct {
    TCGOpcode code;
    uint16_t output; /* of the operation's two */
    uint16_t type;
    Value *inputs[4];
    TCGArg constants[2];
} Expression;

struct Value {
    Expression is;
    uint32_t block; /* the last that computed it, into `temp` */
    TCGTemp *temp;
};

/* In the order of their slots, and in QEMU's form. */
typedef struct {
    Value *of[GUEST_SLOTS - SLOT_CARRY];
} Flags;

typedef struct {
    TCGCond kind;
    Value *left, *right;
} Condition;

void values_start(void);
void values_start_region(void);
void values_start_block(void);
/* How many of QEMU's temporaries this block has used. */
uint32_t values_in_block(void);

Value *value_of(Expression expression);
Value *value_constant(uint64_t number, TCGType type);
Value *value_word(uint32_t number);
Value *value_apply(TCGOpcode code, Value *left, Value *right);
Value *value_add(Value *value, uint32_t number);
/* One that equals no other, and is never computed twice. It is defined before it is needed. */
Value *value_unknown(TCGType type);
Value *value_define(Value *unknown, TCGOpcode load, Value *pointer, intptr_t offset);
/* Or this gives the temporary for an operation that makes it. */
TCGTemp *value_receive(Value *unknown);
Value *value_in(uint32_t number);
Value *value_of_cpu(void); /* its address */
bool value_is_constant(const Value *value);
bool value_is_aligned(const Value *value);
/* What it is a constant more than. */
Value *value_base(Value *value, uint32_t *offset);

TCGTemp *value_compute(Value *value);
void value_assign(uint32_t number, Value *value);
TCGOp *emit_branch(Condition condition, TCGLabel *label);

/* The same as a block that started here would know it, or NULL if the slots do not tell. */
Value *value_restate(Value *value);
/* The same, once it has put into slots what that takes. */
Flags flags_restate(const Flags *flags);
void flags_assign(const Flags *flags);
Flags flags_as_assigned(void);

#endif
