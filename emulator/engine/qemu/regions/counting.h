/* Counting runs and jumps in a region, for a listener that only counts. */
#ifndef ENGINE_QEMU_REGIONS_COUNTING_H
#define ENGINE_QEMU_REGIONS_COUNTING_H

#include "emulator/engine/qemu/listening.h"
#include "emulator/engine/qemu/regions/values.h"

void counting_start(const TranslationBlock *region);
/* With room for so many instructions. */
Block *count_block(uint32_t most);
/* Of the block's next instruction, which runs if the condition holds. */
BlockInstruction *count_run(Block *block, uint32_t pc, Condition condition);
/* The result is where to branch in place of `target`. */
TCGLabel *count_rarer_way(BlockInstruction *branch, bool usually_jumps, TCGLabel *target);
void counting_finish(void);

#endif
