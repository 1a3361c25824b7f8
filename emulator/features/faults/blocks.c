#include "emulator/features/faults/blocks.h"

enum { LONGEST_BLOCK = 64 };

struct Blocks {
    const GArray *during;
    uint32_t longest;
    GHashTable *by_address; /* of GArray of Decoded, for the code in flash */
    const Memory *flash;
    uint64_t version; /* of that */
    Decoded single;   /* from anywhere else, where it may change unnoticed */
};

Blocks *blocks_new(const GArray *during, bool are_single)
{
    Blocks *blocks = g_new0(Blocks, 1);

    blocks->during = during;
    blocks->longest = are_single ? 1 : LONGEST_BLOCK;
    blocks->by_address = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return blocks;
}

void blocks_free(Blocks *blocks)
{
    g_hash_table_unref(blocks->by_address);
    g_free(blocks);
}

static Decoded decode(Board *board, uint32_t pc)
{
    const Instruction instruction = instruction_fetch(board, pc);

    return (Decoded){instruction,
                     .footprint = instruction.size
                                      ? instruction_set_of(board->machine)->footprint(instruction)
                                      : FOOTPRINT_EVERYTHING};
}

static const Memory *stable_memory_at(Board *board, uint32_t pc)
{
    const MemorySpec *spec =
        machine_memory_at(board->machine, machine_unalias(board->machine, pc), sizeof(uint32_t));

    return spec && spec->kind == MEMORY_FLASH && !board_memory(board, spec)->weak
               ? board_memory(board, spec)
               : NULL;
}

static bool crosses(const GArray *during, uint32_t from, uint32_t to)
{
    return during && (to == g_array_index(during, Span, 0).first ||
                      !spans_find(during, from) != !spans_find(during, to));
}

static GArray *decode_block(const Blocks *blocks, Board *board, uint32_t pc)
{
    GArray *block = g_array_new(FALSE, FALSE, sizeof(Decoded));
    Decoded next = decode(board, pc);

    do {
        const Instruction last = next.instruction;

        g_array_append_val(block, next);
        pc += last.size;
        if (next.footprint.course != COURSE_GOES_ON || block->len == blocks->longest ||
            stable_memory_at(board, pc) != blocks->flash ||
            crosses(blocks->during, last.address, pc)) {
            break;
        }
        next = decode(board, pc);
    } while (next.footprint.course != COURSE_UNUSUAL);
    return block;
}

CodeBlock blocks_find(Blocks *blocks, Board *board, uint32_t pc)
{
    const Memory *flash = stable_memory_at(board, pc);
    GArray *block = NULL;

    if (!flash) {
        blocks->single = decode(board, pc);
        return (CodeBlock){1, &blocks->single};
    }
    if (flash != blocks->flash || flash->version != blocks->version) {
        g_hash_table_remove_all(blocks->by_address);
        blocks->flash = flash;
        blocks->version = flash->version;
    }
    block = g_hash_table_lookup(blocks->by_address, GUINT_TO_POINTER(pc));
    if (!block) {
        block = decode_block(blocks, board, pc);
        g_hash_table_insert(blocks->by_address, GUINT_TO_POINTER(pc), block);
    }
    return (CodeBlock){block->len, (Decoded *)block->data};
}
