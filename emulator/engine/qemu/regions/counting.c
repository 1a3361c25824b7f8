#include "emulator/engine/qemu/regions/counting.h"

#include "emulator/engine/qemu/regions/graph.h"

typedef struct {
    TCGLabel *label, *target;
    BlockInstruction *branch;
} RarerWay;

static struct {
    const TranslationBlock *region;
    Block *last;
    RarerWay ways[MOST_NODES];
    uint32_t way_count;
} counting;

void counting_start(const TranslationBlock *region)
{
    counting.region = region;
    counting.last = NULL;
    counting.way_count = 0;
}

Block *count_block(uint32_t most)
{
    counting.last = listening_new_block(counting.region, counting.last, most);
    counting.last->count = 0;
    qemu_emit_count(&counting.last->entries, tcg_constant_i64(1));
    return counting.last;
}

static void count_if(Counter *counter, Condition condition)
{
    Value *holds =
        value_of((Expression){INDEX_op_setcond_i32, .inputs = {condition.left, condition.right},
                              .constants = {condition.kind}});

    qemu_emit_count(counter,
                    temp_tcgv_i64(value_compute(value_apply(INDEX_op_extu_i32_i64, holds, NULL))));
}

BlockInstruction *count_run(Block *block, uint32_t pc, Condition condition)
{
    BlockInstruction *added = &block->instructions[block->count++];

    for (BlockInstruction *earlier = block->instructions; earlier < added; earlier++) {
        earlier->left++;
    }
    *added = (BlockInstruction){block, pc, .is_conditional = condition.kind != TCG_COND_ALWAYS,
                                .is_counted = true};
    if (added->is_conditional) {
        count_if(&added->runs, condition);
    }
    return added;
}

TCGLabel *count_rarer_way(BlockInstruction *branch, bool usually_jumps, TCGLabel *target)
{
    branch->usually_jumps = usually_jumps;
    counting.ways[counting.way_count] = (RarerWay){gen_new_label(), target, branch};
    return counting.ways[counting.way_count++].label;
}

void counting_finish(void)
{
    for (const RarerWay *way = counting.ways; way < counting.ways + counting.way_count; way++) {
        gen_set_label(way->label);
        qemu_emit_count(&way->branch->jumps, tcg_constant_i64(way->branch->usually_jumps ? -1 : 1));
        tcg_gen_br(way->target);
    }
}
