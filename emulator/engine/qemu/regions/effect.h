/* What one instruction does, as values. QEMU translates it, and its operations are read back. */
#ifndef ENGINE_QEMU_REGIONS_EFFECT_H
#define ENGINE_QEMU_REGIONS_EFFECT_H

#include "emulator/engine/qemu/regions/values.h"

typedef struct {
    Value *address;
    Value *data; /* of a load, it is still to be defined */
    MemOpIdx operation;
    bool is_store;
} Transfer;

/* A load or store of the FPU's registers, or a call. */
typedef struct {
    TCGOp operation;
    uint32_t outputs, inputs;
    Value *values[5]; /* in place of those arguments */
} Action;

typedef struct {
    uint32_t size;
    uint32_t it_state;           /* after it */
    Value *next[GUEST_SLOTS];    /* the pc's is NULL unless it jumps */
    Value *target;               /* NULL, or where it jumps, with the Thumb bit */
    bool may_end_exception;      /* by that jump */
    Condition jumps_if, is_rare; /* TCG_COND_ALWAYS and TCG_COND_NEVER, unless they are given */
    bool may_unmask;             /* an interrupt */
    uint32_t transfer_count, action_count;
    Transfer transfers[SLOT_CARRY];
    Action actions[SLOT_CARRY];
} Effect;

/* False unless it is for plain Thumb code. */
bool effects_start(const Translation *translation);
/* As if it passed its IT block's condition. False if a region cannot have it, and if `is_rare`
 * holds, only a block can do it right. `code` has the rest of its page, and the next one. */
bool effect_read(Effect *effect, uint32_t pc, const uint8_t *code, uint32_t it_state,
                 const Flags *flags);
/* Of the next instruction in an IT block. */
Condition it_condition(uint32_t it_state, const Flags *flags);
uint32_t it_advance(uint32_t it_state);

#endif
