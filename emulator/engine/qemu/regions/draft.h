/* The region that is being built. */
#ifndef ENGINE_QEMU_REGIONS_DRAFT_H
#define ENGINE_QEMU_REGIONS_DRAFT_H

#include "emulator/engine/qemu/regions/effect.h"
#include "emulator/engine/qemu/regions/region.h"

#define CPU_OFFSET(member) ((intptr_t)offsetof(ArchCPU, member) - (intptr_t)offsetof(ArchCPU, env))

enum { MOST_EXITS = 320 };

static inline bool is_translated_for(uint32_t listening_flag)
{
    return tcg_ctx->tb_cflags & listening_flag;
}

/* In exits.c. Each exit is made from the block that is being emitted, whose flags are those. */
void exits_start(void);
uint32_t exit_count(void);
Exit *exit_at(uint32_t number);
/* `address` may be NULL. */
TCGLabel *exit_add(Exit exit, const Flags *flags, Value *address);
/* Emits them all, and the last operations of the region, which is a copy of `head`. */
Region *exits_finish(const Region *head, const uint32_t uses[SLOTS], TCGOp *entry, bool has_calls);

/* In transfers.c. */
typedef enum { BY_WINDOWS, BY_TLB, BY_DEVICE, BY_NOTHING } Route;

void transfers_start_block(void);
Route transfers_route(const Effect *effect, uint32_t pc, uint32_t mode);
/* Puts what the instruction loads from beside its code into its effect. */
void transfers_fold_literal(Effect *effect, Region *region, uint32_t pc);
/* With its actions. `before` is an exit before the instruction. If one is taken, nothing has been
 * stored. */
void transfers_emit(const Effect *effect, Route route, Exit before, const Flags *flags,
                    uint32_t mode);

#endif
