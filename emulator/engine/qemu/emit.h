/* What QEMU's own functions for making operations lack. */
#ifndef ENGINE_QEMU_EMIT_H
#define ENGINE_QEMU_EMIT_H

#include "emulator/engine/qemu/runtime.h"

#include "exec/translator.h"
#include "tcg/tcg-op.h"

#include "tcg/tcg-internal.h"

static inline TCGv_ptr pointer_to(const void *host)
{
    return tcg_constant_ptr((intptr_t)host);
}

/* Of any function that leaves QEMU's globals alone. `result` may be NULL. */
static inline void emit_call(void *function, TCGTemp *result, uint32_t count,
                             TCGTemp *const *arguments)
{
    static const TCGHelperInfo info = {.name = "overlay", .flags = TCG_CALL_NO_WG};
    TCGOp *op = tcg_emit_op(INDEX_op_call);
    TCGArg *next = op->args;

    TCGOP_CALLO(op) = result != NULL;
    TCGOP_CALLI(op) = count % 16;
    if (result) {
        *next++ = temp_arg(result);
    }
    for (uint32_t i = 0; i < count; i++) {
        *next++ = temp_arg(arguments[i]);
    }
    next[0] = (uintptr_t)function;
    next[1] = (uintptr_t)&info;
}

/* Moves all that has been emitted after `tail`. */
static inline void move_operations(TCGOp *tail, TCGOp *before)
{
    for (TCGOp *op; (op = QTAILQ_NEXT(tail, link));) {
        QTAILQ_REMOVE(&tcg_ctx->ops, op, link);
        QTAILQ_INSERT_BEFORE(before, op, link);
    }
}

/* A request to translate one block, as QEMU makes it. */
typedef struct {
    CPUState *cpu;
    TranslationBlock *block;
    int most_instructions;
    void *code; /* in the host's memory; NULL if it is not plain */
    const TranslatorOps *ops;
    DisasContextBase *context;
} Translation;

/* As QEMU does, with the hooks of a listener. */
void qemu_translate_block(const Translation *translation);
/* That function, unless the target has put its own here. */
extern void (*qemu_translate)(const Translation *translation);

#endif
