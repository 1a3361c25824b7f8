#include "emulator/engine/qemu/listening.h"

#include "accel/tcg/tb-context.h"

Listening listening;

static GHashTable *blocks; /* by their TranslationBlock, if they are its first */
static GPtrArray *turn;    /* some of them */
static unsigned flushes;

void qemu_listening_start(const ListeningTarget *target, const Machine *machine)
{
    listening.target = target;
    listening.instructions = instruction_set_of(machine);
    listening.sram = machine_memory(machine, MEMORY_SRAM);
    blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    turn = g_ptr_array_new();
}

bool qemu_counts_blocks(void)
{
    return current_cpu->tcg_cflags & BLOCK_COUNTS;
}

bool qemu_may_skip_loops(void)
{
    return !listening.listener || listening.listener->filter.lets_loops_skip;
}

void qemu_limit_polling(PollingRead *read)
{
    if (listening.listener && listening.target->report) {
        read->is_idle &= listening.is_idle;
    } else if (listening.listener) {
        read->site = (uintptr_t)listening.reported.pc + 1;
        read->is_idle = listening.is_idle && !qemu_counts_blocks() &&
                        (read->is_idle || !listening.listener->filter.is_on);
        read->plain = NULL;
    }
    listening.is_idle = true;
}

static void collect_block(G_GNUC_UNUSED void *key, void *value, void *listener)
{
    Block *block = value;

    for (uint32_t i = 0; block->entries.now && i < block->count; i++) {
        BlockInstruction *each = &block->instructions[i];
        const uint64_t runs = each->runs.now + (each->is_conditional ? 0 : block->entries.now);

        if (runs && listener) {
            listening.listener->counted(listener, each->pc, runs,
                                        each->jumps.now + (each->usually_jumps ? runs : 0));
        }
        each->runs.now = each->jumps.now = 0;
    }
    block->entries.now = 0;
}

void qemu_collect_counts(void)
{
    if (qemu_counts_blocks()) {
        g_hash_table_foreach(blocks, collect_block, listening.listener);
    }
}

static uint32_t flags_for(const CpuListener *listener)
{
    const CpuFilter *filter = &listener->filter;

    if (!filter->is_on || listening.target->report) {
        return BLOCK_REPORTS_ALL;
    }
    return BLOCK_IS_FILTERED | (filter->passes_calls ? BLOCK_REPORTS_CALLS : 0U) |
           (filter->marks ? BLOCK_TESTS_MARKS : 0U) | (listener->counted ? BLOCK_COUNTS : 0U);
}

void qemu_set_listener(CpuListener *listener)
{
    listening.listener = NULL;
    qemu_collect_counts();
    listening.listener = listener;
    listening.marks = listener ? listener->filter.marks : NULL;
    current_cpu->tcg_cflags &= ~(uint32_t)CF_CLUSTER_MASK;
    current_cpu->tcg_cflags |= listener ? flags_for(listener) : 0;
}

Block *listening_new_block(const TranslationBlock *translated, Block *last, uint32_t count)
{
    Block *block = g_malloc0(sizeof *block + count * sizeof *block->instructions);

    if (flushes != tb_ctx.tb_flush_count) {
        flushes = tb_ctx.tb_flush_count;
        qemu_collect_counts();
        qemu_start_counted_turn();
        qemu_forget_loop();
        g_hash_table_remove_all(blocks);
    }
    /* It may run in place of the one that was added to the turn. */
    qemu_turn()->is_broken |= qemu_counts_blocks();
    block->translated = translated;
    block->count = count;
    if (last) {
        last->next = block;
    }
    g_hash_table_insert(blocks, last ? block : (void *)translated, block);
    return block;
}

void listening_report(const BlockInstruction *instruction, uint32_t next_pc)
{
    RetiredInstruction *reported = &listening.reported;

    reported->retired = qemu_retired() - instruction->left;
    reported->pc = instruction->pc;
    reported->next_pc =
        next_pc == NEXT_PC_UNKNOWN
            ? *(const uint32_t *)((const char *)current_cpu->env_ptr + listening.target->pc_offset)
            : next_pc;
    reported->code = instruction->code;
    reported->is_counted = instruction->is_counted;
    if (!(listening.target->report
              ? listening.target->report(reported)
              : listening.listener->instruction(listening.listener, reported))) {
        listening.is_idle = false;
        qemu_turn()->is_broken = true;
    }
    listening.is_idle &=
        !instruction->may_change_more || reported->was_skipped || listening.target->report;
    reported->access_count = 0;
    reported->was_skipped = false;
}

void qemu_report(uint32_t pc, uint32_t next_pc)
{
    if (listening.listener) {
        listening_report(&(BlockInstruction){.pc = pc, .code = listening.target->code_at(pc)},
                         next_pc);
    }
}

void listening_park(void)
{
    qemu_stop(ENGINE_BUDGET);
}

void listening_abandon(BlockInstruction *instruction, uint32_t has_begun)
{
    listening.reported.access_count = 0;
    for (uint32_t i = 0; instruction->is_counted && i <= instruction->left; i++) {
        instruction[i].runs.now -= !instruction[i].is_conditional || (i == 0 && has_begun);
    }
}

void qemu_note_unwinding(const TranslationBlock *block, uint32_t pc)
{
    Block *own = tb_cflags(block) & CF_CLUSTER_MASK ? g_hash_table_lookup(blocks, block) : NULL;

    for (uint32_t i = 0; own && i < own->count; i++) {
        if (own->instructions[i].pc == pc) {
            listening_abandon(&own->instructions[i], true);
        }
    }
}

void listening_restart(BlockInstruction *instruction, uint32_t has_begun)
{
    CPUState *cpu = current_cpu;

    listening_abandon(instruction, has_begun);
    cpu_neg(cpu)->icount_decr.u16.low += (uint16_t)(instruction->left + 1);
    listening.target->restore(cpu, instruction->block->translated, instruction->start_words);
    cpu->cflags_next_tb = cpu->tcg_cflags | BLOCK_REPORTS_ALL;
}

void qemu_start_counted_turn(void)
{
    while (turn->len) {
        ((Block *)g_ptr_array_remove_index_fast(turn, turn->len - 1))->is_in_turn = false;
    }
}

static void for_each_counter(Block *block, void (*change)(Counter *, uint64_t), uint64_t turns)
{
    change(&block->entries, turns);
    for (uint32_t i = 0; i < block->count; i++) {
        change(&block->instructions[i].runs, turns);
        change(&block->instructions[i].jumps, turns);
    }
}

static void keep(Counter *counter, G_GNUC_UNUSED uint64_t turns)
{
    counter->before = counter->now;
}

static void repeat(Counter *counter, uint64_t turns)
{
    counter->now += (counter->now - counter->before) * turns;
}

void qemu_add_to_turn(const TranslationBlock *block)
{
    for (Block *own = g_hash_table_lookup(blocks, block); own && !own->is_in_turn;
         own = own->next) {
        own->is_in_turn = true;
        for_each_counter(own, keep, 0);
        g_ptr_array_add(turn, own);
    }
}

void qemu_repeat_counted_turn(uint64_t turns)
{
    for (guint i = 0; i < turn->len; i++) {
        for_each_counter(turn->pdata[i], repeat, turns);
    }
}
