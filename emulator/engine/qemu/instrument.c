/* Adds a listener's hooks to a block, by a pass over the operations that QEMU has made of it.
 *
 * An instruction that is reported notes its accesses, and calls out at each of its ends. Under a
 * filter, the others only test that the listener has no interest in their registers, or in what
 * they load. If it has, the block is left, and one that reports everything runs in its place. */
#include "emulator/engine/qemu/listening.h"

#include "emulator/engine/qemu/emit.h"
#include "exec/helper-proto.h"

enum { MOST_INSTRUCTIONS = 64 };

void qemus_translator_loop(CPUState *cpu, TranslationBlock *tb, int max_insns, target_ulong pc,
                           void *host_pc, const TranslatorOps *ops, DisasContextBase *db);

typedef struct {
    BlockInstruction *own;
    CpuOperation operation;
    TCGOp *start, *end; /* its operations lie between them */
    bool is_reported;
    uint32_t accesses;
    TCGLabel *restarts[2]; /* before it has begun, and after; or NULL */
} Step;

static struct {
    const TranslatorOps *ops;
    TCGOp *before_stop, *last; /* between them are the block's ends that no branch has made */
    uint32_t flags;
    TCGOp *tail; /* what is emitted after this is waiting to be moved to its place */
} pass;

static void move_before(TCGOp *place)
{
    move_operations(pass.tail, place);
}

static void store_constant(void *place, uint32_t value, size_t size)
{
    (size == 1 ? tcg_gen_st8_i32 : tcg_gen_st_i32)(tcg_constant_i32((int32_t)value),
                                                   pointer_to(&listening),
                                                   (char *)place - (char *)&listening);
}

static void store_word(uint32_t *place, TCGv_i32 value)
{
    tcg_gen_st_i32(value, pointer_to(&listening), (char *)place - (char *)&listening);
}

void qemu_emit_count(Counter *counter, TCGv_i64 more)
{
    TCGv_i64 value = tcg_temp_new_i64();

    tcg_gen_ld_i64(value, pointer_to(&counter->now), 0);
    tcg_gen_add_i64(value, value, more);
    tcg_gen_st_i64(value, pointer_to(&counter->now), 0);
    tcg_temp_free_i64(value);
}

static void count(Counter *counter)
{
    qemu_emit_count(counter, tcg_constant_i64(1));
}

static void call(void *function, const BlockInstruction *instruction, uint32_t argument)
{
    emit_call(function, NULL, 2,
              (TCGTemp *[]){tcgv_ptr_temp(pointer_to(instruction)),
                            tcgv_i64_temp(tcg_constant_i64(argument))});
}

static TCGLabel *restart_label(Step *step, bool has_begun)
{
    if (!step->restarts[has_begun]) {
        step->restarts[has_begun] = gen_new_label();
    }
    return step->restarts[has_begun];
}

static uint64_t bit_of(uint32_t number)
{
    return number == NO_REGISTER ? 0 : UINT64_C(1) << number;
}

uint64_t qemu_registers_named(const CpuOperation *does)
{
    return does->uses | does->writes | does->moved | bit_of(does->to) | bit_of(does->from) |
           bit_of(does->operand) |
           (does->sets_flags || does->flags_used ? bit_of(listening.instructions->flags_register)
                                                 : 0);
}

TCGOp *qemu_emit_register_test(uint64_t named, TCGLabel *if_wanted)
{
    TCGv_ptr listener = tcg_temp_new_ptr();
    TCGv_i64 wanted = tcg_temp_new_i64();
    TCGOp *masking = NULL;

    tcg_gen_ld_ptr(listener, pointer_to(&listening), offsetof(Listening, listener));
    tcg_gen_ld_i64(wanted, listener, offsetof(CpuListener, filter.registers));
    tcg_gen_and_i64(wanted, wanted, tcg_constant_i64((int64_t)named));
    masking = tcg_last_op();
    tcg_gen_brcondi_i64(TCG_COND_NE, wanted, 0, if_wanted);
    tcg_temp_free_i64(wanted);
    tcg_temp_free_ptr(listener);
    return masking;
}

/* For the instructions from this one up to the next that is reported. */
static void test_registers(Step *first, const Step *end)
{
    uint64_t named = 0;

    for (const Step *step = first; step < end && !step->is_reported; step++) {
        named |= qemu_registers_named(&step->operation);
    }
    qemu_emit_register_test(named, restart_label(first, false));
}

/* An address outside SRAM has the spare marks past its end. */
static TCGv_ptr marks_of(TCGv_i32 address)
{
    const MemorySpec *sram = listening.sram;
    TCGv_i32 offset = tcg_temp_new_i32();
    TCGv_i32 other = tcg_temp_new_i32();
    TCGv_ptr marks = tcg_temp_new_ptr();
    TCGv_ptr wide = tcg_temp_new_ptr();

    tcg_gen_subi_i32(offset, address, (int32_t)sram->base);
    if (sram->has_alias) {
        tcg_gen_subi_i32(other, address, (int32_t)sram->alias);
        tcg_gen_umin_i32(offset, offset, other);
    }
    tcg_gen_umin_i32(offset, offset, tcg_constant_i32((int32_t)sram->size));
    tcg_gen_extu_i32_i64((TCGv_i64)wide, offset);
    tcg_gen_ld_ptr(marks, pointer_to(&listening), offsetof(Listening, marks));
    tcg_gen_add_ptr(marks, marks, wide);
    tcg_temp_free_ptr(wide);
    tcg_temp_free_i32(other);
    tcg_temp_free_i32(offset);
    return marks;
}

static void follow_marks(Step *step, TCGOp *op, bool is_store)
{
    typedef void Move(TCGv_i64 value, TCGv_ptr base, tcg_target_long offset);
    static Move *const loads[] = {tcg_gen_ld8u_i64, tcg_gen_ld16u_i64, tcg_gen_ld32u_i64,
                                  tcg_gen_ld_i64};
    static Move *const stores[] = {tcg_gen_st8_i64, tcg_gen_st16_i64, tcg_gen_st32_i64,
                                   tcg_gen_st_i64};
    const uint32_t size = get_memop((MemOpIdx)op->args[2]) & MO_SIZE;
    TCGv_ptr marks = marks_of(temp_tcgv_i32(arg_temp(op->args[1])));
    TCGv_i64 found = tcg_temp_new_i64();

    if (is_store) {
        stores[size](tcg_constant_i64(0), marks, 0);
    } else {
        loads[size](found, marks, 0);
        tcg_gen_brcondi_i64(TCG_COND_NE, found, 0, restart_label(step, true));
    }
    move_before(is_store ? QTAILQ_NEXT(op, link) : op);
    tcg_temp_free_i64(found);
    tcg_temp_free_ptr(marks);
}

/* A double is two words. */
static void note_access(Step *step, TCGOp *op, bool is_store)
{
    const uint32_t size = memop_size(get_memop((MemOpIdx)op->args[2]));
    const uint32_t words = MIN((size + 3) / 4, RETIRED_MAX_ACCESSES - step->accesses);
    CpuAccess *noted = &listening.reported.accesses[step->accesses];
    TCGv_i32 word = tcg_temp_new_i32();

    store_constant(&listening.reported.pc, step->own->pc, 4);
    for (uint32_t i = 0; i < words; i++) {
        tcg_gen_addi_i32(word, temp_tcgv_i32(arg_temp(op->args[1])), (int32_t)(4 * i));
        store_word(&noted[i].address, word);
    }
    move_before(op);
    for (uint32_t i = 0; i < words; i++) {
        TCGTemp *value = arg_temp(op->args[0]);

        if (value->base_type == TCG_TYPE_I64) {
            (i ? tcg_gen_extrh_i64_i32 : tcg_gen_extrl_i64_i32)(word, temp_tcgv_i64(value));
        } else {
            tcg_gen_extract_i32(word, temp_tcgv_i32(value), 0, 8 * size);
        }
        store_word(&noted[i].value, word);
        store_constant(&noted[i].size, MIN(size, 4), 4);
        store_constant(&noted[i].is_store, is_store, 1);
    }
    step->accesses += words;
    store_constant(&listening.reported.access_count, step->accesses, 4);
    move_before(QTAILQ_NEXT(op, link));
    tcg_temp_free_i32(word);
}

static void follow_access(Step *step, TCGOp *op, bool is_store)
{
    const bool is_a_store = step->operation.flow == FLOW_STORE;

    step->own->may_change_more |= is_store;
    if (is_a_store && !is_store) {
        return; /* QEMU's exclusive store loads first */
    }
    if (step->is_reported) {
        note_access(step, op, is_store);
    } else if (pass.flags & BLOCK_TESTS_MARKS && is_store == is_a_store) {
        follow_marks(step, op, is_store);
    }
}

/* The operation is the branch that skips it. */
static void follow_condition(const Step *step, TCGOp *op)
{
    if (step->is_reported) {
        store_constant(&listening.reported.was_skipped, true, 1);
        move_before(op);
        store_constant(&listening.reported.was_skipped, false, 1);
    }
    if (step->own->is_counted) {
        count(&step->own->runs);
    }
    move_before(QTAILQ_NEXT(op, link));
}

static void end_instruction(const Step *step, TCGOp *place, uint32_t next_pc)
{
    if (step->own->is_counted && step->operation.branches_on_condition &&
        next_pc != step->own->pc + step->operation.size) {
        count(&step->own->jumps);
    }
    if (step->is_reported) {
        call(listening_report, step->own, next_pc);
    }
    if (step->own->code == listening.target->jump_to_self) {
        call(listening_park, NULL, 0);
    }
    move_before(place);
}

/* What the operation sets the pc to, if it does; else `otherwise`. */
static uint32_t pc_after(const TCGOp *op, uint32_t otherwise)
{
    const TCGTemp *to = tcg_op_defs[op->opc].nb_oargs ? arg_temp(op->args[0]) : NULL;

    if (!to || to->kind != TEMP_GLOBAL || to->mem_offset != (intptr_t)listening.target->pc_offset) {
        return otherwise;
    }
    return op->opc == INDEX_op_mov_i32 && arg_temp(op->args[1])->kind == TEMP_CONST
               ? (uint32_t)arg_temp(op->args[1])->val
               : NEXT_PC_UNKNOWN;
}

static bool leaves_block(TCGOp *op, bool is_in_stop)
{
    return op->opc == INDEX_op_goto_tb || op->opc == INDEX_op_exit_tb ||
           (op->opc == INDEX_op_call && (is_in_stop || tcg_call_func(op) == helper_lookup_tb_ptr));
}

static void follow_operations(Step *step)
{
    bool awaits_condition = step->own->is_conditional;
    bool is_in_stop = false;
    bool has_left = false; /* on this path */
    uint32_t next_pc = NEXT_PC_UNKNOWN;

    for (TCGOp *op = step->start, *next = NULL; op != step->end; op = next) {
        const TCGOpcode code = op->opc;

        next = QTAILQ_NEXT(op, link);
        next_pc = pc_after(op, next_pc);
        if (code == INDEX_op_set_label) {
            has_left = false;
            next_pc = NEXT_PC_UNKNOWN;
        } else if (code == INDEX_op_qemu_ld_i32 || code == INDEX_op_qemu_ld_i64) {
            follow_access(step, op, false);
        } else if (code == INDEX_op_qemu_st_i32 || code == INDEX_op_qemu_st8_i32 ||
                   code == INDEX_op_qemu_st_i64) {
            follow_access(step, op, true);
        } else if (code == INDEX_op_brcond_i32 && awaits_condition) {
            awaits_condition = false;
            follow_condition(step, op);
        } else if (!has_left && leaves_block(op, is_in_stop)) {
            has_left = true;
            end_instruction(step, op, code == INDEX_op_goto_tb ? pc_after(next, next_pc) : next_pc);
        } else if (code == INDEX_op_call && tcg_call_flags(op) & TCG_CALL_NO_RETURN) {
            call(listening_abandon, step->own, true);
            move_before(op);
        }
        step->own->may_change_more |=
            code == INDEX_op_call && tcg_call_func(op) != helper_lookup_tb_ptr;
        is_in_stop |= op == pass.before_stop;
    }
    /* It raises an exception before its condition is looked at. */
    step->own->is_conditional &= !awaits_condition;
}

/* An instruction that has reached a device may read a bit of SRAM through its bit-band. */
static bool passes_filter(const Step *step, bool may_reach_device)
{
    return pass.flags & BLOCK_REPORTS_ALL ||
           (pass.flags & BLOCK_REPORTS_CALLS && (step->operation.is_notable || may_reach_device));
}

static void read_steps(Block *block, Step *steps)
{
    const ListeningTarget *target = listening.target;
    TCGOp *op = QTAILQ_FIRST(&tcg_ctx->ops);

    for (uint32_t i = 0; i < block->count; i++, op = QTAILQ_NEXT(op, link)) {
        BlockInstruction *own = &block->instructions[i];

        while (op->opc != INDEX_op_insn_start) {
            op = QTAILQ_NEXT(op, link);
        }
        *own =
            (BlockInstruction){block, (uint32_t)op->args[0], target->code_at((uint32_t)op->args[0]),
                               .left = block->count - 1 - i};
        memcpy(own->start_words, op->args, sizeof own->start_words);
        own->is_conditional = target->is_conditional && target->is_conditional(own);
        own->is_counted = (pass.flags & (BLOCK_COUNTS | BLOCK_REPORTS_ALL)) == BLOCK_COUNTS;
        steps[i] = (Step){own, *operation_at(listening.instructions, own->pc, own->code), op,
                          .end = QTAILQ_NEXT(pass.last, link)};
        steps[i].is_reported = passes_filter(
            &steps[i], *hook_mark(own->pc) & HOOK_MARK_ENDS_BLOCK || pass.flags & CF_LAST_IO);
        if (i > 0) {
            steps[i - 1].end = op;
        }
    }
}

/* Ours must not be ones that QEMU's operations use, and theirs must outlive our branches. */
static void separate_temporaries(void)
{
    memset(tcg_ctx->free_temps, 0, sizeof tcg_ctx->free_temps);
    for (int i = tcg_ctx->nb_globals; i < tcg_ctx->nb_temps; i++) {
        if (tcg_ctx->temps[i].kind == TEMP_NORMAL) {
            tcg_ctx->temps[i].kind = TEMP_EBB;
        }
    }
}

static void add_restarts(const Step *step)
{
    for (uint32_t has_begun = 0; has_begun < 2; has_begun++) {
        if (step->restarts[has_begun]) {
            gen_set_label(step->restarts[has_begun]);
            call(listening_restart, step->own, has_begun);
            tcg_gen_exit_tb(NULL, 0);
        }
    }
}

static void instrument(const TranslationBlock *translated)
{
    Block *block = listening_new_block(translated, NULL, translated->icount);
    Step steps[MOST_INSTRUCTIONS];
    Step *const end = steps + block->count;

    pass.flags = tb_cflags(translated);
    pass.tail = tcg_last_op();
    separate_temporaries();
    read_steps(block, steps);
    for (Step *step = steps; step < end; step++) {
        follow_operations(step);
        if (step + 1 < end) {
            end_instruction(step, step->end, step[1].own->pc);
        }
        if (step == steps && step->own->is_counted) {
            count(&block->entries);
        }
        if (pass.flags & BLOCK_REPORTS_CALLS && !step->is_reported &&
            (step == steps || step[-1].is_reported)) {
            test_registers(step, end);
        }
        move_before(QTAILQ_NEXT(step->start, link));
    }
    for (const Step *step = steps; step < end; step++) {
        add_restarts(step);
    }
}

static void stop_block(DisasContextBase *context, CPUState *cpu)
{
    pass.before_stop = tcg_last_op();
    pass.ops->tb_stop(context, cpu);
    pass.last = tcg_last_op();
}

/* For a block that only jumps to itself. */
static void park(void)
{
    TCGOp *start = QTAILQ_FIRST(&tcg_ctx->ops);

    while (start->opc != INDEX_op_insn_start) {
        start = QTAILQ_NEXT(start, link);
    }
    pass.tail = tcg_last_op();
    call(listening_park, NULL, 0);
    move_before(QTAILQ_NEXT(start, link));
}

void qemu_translate_block(const Translation *translation)
{
    TranslationBlock *block = translation->block;
    const bool is_heard = tb_cflags(block) & CF_CLUSTER_MASK;
    TranslatorOps wrapped = *translation->ops;

    pass.ops = translation->ops;
    wrapped.tb_stop = stop_block;
    qemus_translator_loop(
        translation->cpu, block,
        MIN(translation->most_instructions, is_heard ? MOST_INSTRUCTIONS : INT_MAX), block->pc,
        translation->code, &wrapped, translation->context);
    if (is_heard) {
        instrument(block);
    } else if (listening.target && listening.target->restore && block->icount == 1 &&
               listening.target->code_at(block->pc) == listening.target->jump_to_self) {
        park();
    }
}

void (*qemu_translate)(const Translation *translation) = qemu_translate_block;

void translator_loop(CPUState *cpu, TranslationBlock *tb, int max_insns,
                     G_GNUC_UNUSED target_ulong pc, void *host_pc, const TranslatorOps *ops,
                     DisasContextBase *db)
{
    qemu_translate(&(Translation){cpu, tb, max_insns, host_pc, ops, db});
}
