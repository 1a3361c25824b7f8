/* Reporting to a CpuListener from translated code. instrument.c adds to each block what the
 * listener's filter asks for, and listening.c has what that code calls and counts in. */
#ifndef ENGINE_QEMU_LISTENING_H
#define ENGINE_QEMU_LISTENING_H

#include "emulator/engine/qemu/runtime.h"

#include "emulator/cpu/operation.h"
#include "tcg/tcg.h"

/* What a block was translated for, in bits of its cflags that QEMU compares and does not use. Both
 * of the first two mark a block that stands in, once, for one that the filter has stopped. */
enum {
    BLOCK_REPORTS_ALL = 1 << CF_CLUSTER_SHIFT,
    BLOCK_IS_FILTERED = BLOCK_REPORTS_ALL << 1,
    BLOCK_REPORTS_CALLS = BLOCK_REPORTS_ALL << 2,
    BLOCK_TESTS_MARKS = BLOCK_REPORTS_ALL << 3,
    BLOCK_COUNTS = BLOCK_REPORTS_ALL << 4,
};

/* `before` is its value as the turn of a waiting loop began. */
typedef struct {
    uint64_t now, before;
} Counter;

typedef struct {
    struct Block *block;
    uint32_t pc, code;
    uint32_t left; /* the instructions after it in its block */
    bool is_conditional, is_counted;
    bool usually_jumps;   /* then `jumps` goes down when it does not, and is added to its runs */
    bool may_change_more; /* than the registers that a polling loop is known by */
    uint64_t start_words[TARGET_INSN_START_WORDS];
    Counter runs; /* to be added to its block's entries, unless it is conditional */
    Counter jumps;
} BlockInstruction;

typedef struct Block {
    const TranslationBlock *translated;
    struct Block *next; /* of the same region, or NULL */
    Counter entries;
    uint32_t count;
    bool is_in_turn;
    BlockInstruction instructions[];
} Block;

typedef struct {
    size_t pc_offset;      /* in the CPU's state */
    uint32_t jump_to_self; /* its code */
    uint32_t (*code_at)(uint32_t pc);
    /* Whether its first branch skips it; may be NULL. */
    bool (*is_conditional)(const BlockInstruction *instruction);
    /* QEMU's own restore_state_to_opc. */
    void (*restore)(CPUState *cpu, const TranslationBlock *block, const uint64_t *start_words);
    /* NULL, or hands an instruction to the listener. Such a target notes its own accesses, knows
     * when its loops are idle, and reports everything, so it needs no `restore`. */
    bool (*report)(RetiredInstruction *instruction);
} ListeningTarget;

typedef struct {
    const ListeningTarget *target;
    const InstructionSet *instructions;
    const MemorySpec *sram;
    CpuListener *listener;
    uint8_t *marks;              /* the filter's */
    RetiredInstruction reported; /* translated code fills in the accesses */
    bool is_idle;                /* since a polling loop's last read */
} Listening;

extern Listening listening;

/* After the runtime's. */
void qemu_listening_start(const ListeningTarget *target, const Machine *machine);
void qemu_set_listener(CpuListener *listener);
void qemu_collect_counts(void);
/* For an instruction that the target has finished itself, after it raised an exception. */
void qemu_report(uint32_t pc, uint32_t next_pc);
/* From restore_state_to_opc: the instruction at `pc` has failed, and the rest have not run. */
void qemu_note_unwinding(const TranslationBlock *block, uint32_t pc);

/* Leaves out the turns of a polling loop that a listener must see. */
void qemu_limit_polling(PollingRead *read);
bool qemu_may_skip_loops(void);
bool qemu_counts_blocks(void);
/* For a waiting loop: starts a turn, adds a block that is about to run, and counts more turns. */
void qemu_start_counted_turn(void);
void qemu_add_to_turn(const TranslationBlock *block);
void qemu_repeat_counted_turn(uint64_t turns);

/* The rest is for instrument.c and the code that it makes. */
/* `last` is NULL, but for the later blocks of a region. */
Block *listening_new_block(const TranslationBlock *translated, Block *last, uint32_t count);
void qemu_emit_count(Counter *counter, TCGv_i64 more);
uint64_t qemu_registers_named(const CpuOperation *does);
/* The result is an AND whose last operand is `named`. */
TCGOp *qemu_emit_register_test(uint64_t named, TCGLabel *if_wanted);

enum { NEXT_PC_UNKNOWN = 1 };
void listening_report(const BlockInstruction *instruction, uint32_t next_pc);
/* Ends the run, so that the next one finds the CPU parked. */
void listening_park(void);
void listening_abandon(BlockInstruction *instruction, uint32_t has_begun);
/* Goes back to before it, and has the next block report everything. */
void listening_restart(BlockInstruction *instruction, uint32_t has_begun);

#endif
