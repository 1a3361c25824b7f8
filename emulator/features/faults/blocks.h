/* Instructions in a straight line, which a survey lets the CPU run at one go. */
#ifndef FEATURES_FAULTS_BLOCKS_H
#define FEATURES_FAULTS_BLOCKS_H

#include "emulator/features/faults/places.h"
#include "emulator/features/faults/rules.h"

typedef struct {
    Instruction instruction;
    Footprint footprint;
    Place *place; /* NULL until its finder needs it */
} Decoded;

/* Only its last instruction may jump. An unusual one is a block by itself. */
typedef struct {
    uint32_t count;
    Decoded *instructions;
} CodeBlock;

typedef struct Blocks Blocks;

/* No block leads into or out of `during`, which is a FaultRule's. */
Blocks *blocks_new(const GArray *during, bool are_single);
void blocks_free(Blocks *blocks);

/* It lasts until the next call. */
CodeBlock blocks_find(Blocks *blocks, Board *board, uint32_t pc);

#endif
