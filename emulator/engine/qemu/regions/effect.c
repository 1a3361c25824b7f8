#include "emulator/engine/qemu/regions/effect.h"

#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "exec/helper-proto.h"
#include "translate.h"

enum { IT_ALWAYS = 0xe0 };

static const Translation *translation;
static DisasContext first_context;

static struct {
    Effect *effect;
    bool is_known; /* all that it does */
    bool has_left_block;
} reading;

bool effects_start(const Translation *of)
{
    of->context->tb = of->block;
    of->context->pc_first = of->block->pc;
    of->ops->init_disas_context(of->context, of->cpu);
    translation = of;
    first_context = *container_of(of->context, DisasContext, base);
    return first_context.thumb && !first_context.eci;
}

static Value **value_place(TCGArg argument)
{
    static Value *nothing;
    TCGTemp *temp = arg_temp(argument);

    if (temp->kind < TEMP_GLOBAL) {
        return (Value **)&temp->state_ptr;
    }
    for (uint32_t number = 0; number < GUEST_SLOTS; number++) {
        if (slots[number] == temp) {
            return &reading.effect->next[number];
        }
    }
    reading.is_known = false;
    return &nothing;
}

static Value *read_input(TCGArg argument)
{
    const TCGTemp *temp = arg_temp(argument);
    Value *value = temp->kind == TEMP_CONST ? value_constant((uint64_t)temp->val, temp->type)
                                            : *value_place(argument);

    reading.is_known &= value != NULL;
    return reading.is_known ? value : value_word(0);
}

static void read_computation(const TCGOp *op)
{
    const TCGOpDef *kind = &tcg_op_defs[op->opc];
    Expression is = {.code = op->opc};

    reading.is_known &= kind->nb_oargs > 0 && kind->nb_iargs > 0 &&
                        kind->nb_iargs <= G_N_ELEMENTS(is.inputs) &&
                        kind->nb_cargs <= G_N_ELEMENTS(is.constants) &&
                        !(kind->flags & (TCG_OPF_SIDE_EFFECTS | TCG_OPF_VECTOR));
    for (uint32_t i = 0; reading.is_known && i < kind->nb_iargs; i++) {
        is.inputs[i] = read_input(op->args[kind->nb_oargs + i]);
    }
    for (uint32_t i = 0; reading.is_known && i < kind->nb_cargs; i++) {
        is.constants[i] = op->args[kind->nb_oargs + kind->nb_iargs + i];
    }
    for (; reading.is_known && is.output < kind->nb_oargs; is.output++) {
        const bool is_move = op->opc == INDEX_op_mov_i32 || op->opc == INDEX_op_mov_i64;

        is.type = arg_temp(op->args[is.output])->type;
        *value_place(op->args[is.output]) =
            is_move && is.inputs[0]->is.type == is.type ? is.inputs[0] : value_of(is);
    }
}

static void read_transfer(const TCGOp *op, bool is_store)
{
    Effect *effect = reading.effect;
    const Transfer transfer = {read_input(op->args[1]),
                               is_store ? read_input(op->args[0]) : value_unknown(TCG_TYPE_I32),
                               (MemOpIdx)op->args[2], is_store};

    reading.is_known &= effect->transfer_count < G_N_ELEMENTS(effect->transfers) &&
                        !(get_memop(transfer.operation) & MO_BSWAP);
    if (reading.is_known) {
        effect->transfers[effect->transfer_count++] = transfer;
    }
    if (!is_store) {
        *value_place(op->args[0]) = transfer.data;
    }
}

/* If the flags are those of a comparison, a test of them is one of its operands. */
static Condition simplify(Condition test)
{
    Value *carry = reading.effect->next[SLOT_CARRY];
    Value *a = carry->is.inputs[0];
    Value *b = carry->is.inputs[1];

    if (carry->is.code == INDEX_op_setcond_i32 && carry->is.constants[0] == TCG_COND_GEU &&
        test.right == value_word(0)) {
        Value *difference = value_apply(INDEX_op_sub_i32, a, b);
        Value *overflow =
            value_apply(INDEX_op_and_i32, value_apply(INDEX_op_xor_i32, difference, a),
                        value_apply(INDEX_op_xor_i32, a, b));
        Value *less = value_apply(INDEX_op_xor_i32, overflow, difference);
        const struct {
            Value *value;
            TCGCond with_zero, of_operands;
        } tests[] = {
            {difference, TCG_COND_NE, TCG_COND_NE},
            {carry, TCG_COND_NE, TCG_COND_GEU},
            {less, TCG_COND_LT, TCG_COND_LT},
            {value_apply(INDEX_op_and_i32, value_apply(INDEX_op_neg_i32, carry, NULL), difference),
             TCG_COND_NE, TCG_COND_GTU},
            {value_apply(INDEX_op_andc_i32, difference,
                         value_apply(INDEX_op_sar_i32, less, value_word(31))),
             TCG_COND_NE, TCG_COND_GT},
        };

        for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
            if (test.left == tests[i].value && test.kind == tests[i].with_zero) {
                return (Condition){tests[i].of_operands, a, b};
            }
            if (test.left == tests[i].value && test.kind == tcg_invert_cond(tests[i].with_zero)) {
                return (Condition){tcg_invert_cond(tests[i].of_operands), a, b};
            }
        }
    }
    return test;
}

static void read_operations(TCGOp *tail);

/* By up to 31 bits. */
static void emit_shift(const TCGOp *op)
{
    const void *helper = tcg_call_func((TCGOp *)op);
    TCGv_i32 value = temp_tcgv_i32(arg_temp(op->args[2]));
    TCGv_i32 count = tcg_temp_new_i32();
    TCGv_i32 carry = tcg_temp_new_i32();

    tcg_gen_andi_i32(count, temp_tcgv_i32(arg_temp(op->args[3])), 31);
    tcg_gen_subi_i32(carry, count, 1);
    if (helper == helper_shl_cc) {
        tcg_gen_not_i32(carry, carry);
    }
    tcg_gen_andi_i32(carry, carry, 31);
    tcg_gen_shr_i32(carry, value, carry);
    tcg_gen_andi_i32(carry, carry, 1);
    tcg_gen_movcond_i32(TCG_COND_EQ, slot(SLOT_CARRY), count, tcg_constant_i32(0), slot(SLOT_CARRY),
                        carry);
    (helper == helper_shl_cc ? tcg_gen_shl_i32
     : helper == helper_shr_cc
         ? tcg_gen_shr_i32
         : tcg_gen_sar_i32)(temp_tcgv_i32(arg_temp(op->args[0])), value, count);
    tcg_temp_free_i32(carry);
    tcg_temp_free_i32(count);
}

/* The usual cases of a few helpers, which all take the CPU and two operands. */
static void read_call(TCGOp *op)
{
    const void *helper = tcg_call_func(op);
    const bool is_signed = helper == helper_sdiv;
    TCGOp *tail = tcg_last_op();

    /* What QEMU has freed still holds the operands. */
    memset(tcg_ctx->free_temps, 0, sizeof tcg_ctx->free_temps);
    if (helper == helper_udiv || is_signed) {
        reading.effect->is_rare = (Condition){
            TCG_COND_LEU, value_add(read_input(op->args[3]), is_signed), value_word(is_signed)};
        (is_signed ? tcg_gen_div_i32 : tcg_gen_divu_i32)(temp_tcgv_i32(arg_temp(op->args[0])),
                                                         temp_tcgv_i32(arg_temp(op->args[2])),
                                                         temp_tcgv_i32(arg_temp(op->args[3])));
    } else if (helper == helper_shl_cc || helper == helper_shr_cc || helper == helper_sar_cc) {
        reading.effect->is_rare =
            (Condition){TCG_COND_GTU, read_input(op->args[3]), value_word(31)};
        emit_shift(op);
    } else {
        reading.is_known = false;
    }
    read_operations(tail);
}

static void read_thumb_bit(const TCGOp *op)
{
    Value *bit = read_input(op->args[0]);

    if (op->args[2] == offsetof(CPUARMState, thumb) && bit->is.code == INDEX_op_and_i32) {
        reading.effect->target = bit->is.inputs[0];
    } else {
        reading.is_known &= op->args[2] == offsetof(CPUARMState, thumb) && bit == value_word(1);
    }
}

static void read_operation(TCGOp *op)
{
    Condition *jumps_if = &reading.effect->jumps_if;

    switch (op->opc) {
    case INDEX_op_qemu_ld_i32:
    case INDEX_op_qemu_st_i32:
    case INDEX_op_qemu_st8_i32:
        read_transfer(op, op->opc != INDEX_op_qemu_ld_i32);
        break;
    case INDEX_op_st8_i32:
        read_thumb_bit(op);
        break;
    case INDEX_op_brcond_i32:
        reading.is_known &= jumps_if->kind == TCG_COND_ALWAYS;
        *jumps_if = simplify((Condition){tcg_invert_cond((TCGCond)op->args[2]),
                                         read_input(op->args[0]), read_input(op->args[1])});
        break;
    case INDEX_op_goto_tb:
    case INDEX_op_goto_ptr:
        reading.has_left_block = true;
        break;
    case INDEX_op_exit_tb:
        reading.is_known &= reading.has_left_block;
        break;
    case INDEX_op_call:
        if (tcg_call_func(op) != helper_lookup_tb_ptr) {
            read_call(op);
        }
        break;
    default:
        read_computation(op);
    }
}

/* And removes them. */
static void read_operations(TCGOp *tail)
{
    for (TCGOp *op = tail; reading.is_known && (op = QTAILQ_NEXT(op, link));) {
        read_operation(op);
    }
    tcg_remove_ops_after(tail);
}

static void start_reading(Effect *effect, const Flags *flags)
{
    *effect = (Effect){.jumps_if.kind = TCG_COND_ALWAYS, .is_rare.kind = TCG_COND_NEVER};
    for (uint32_t number = 0; number < CORTEX_M_PC; number++) {
        effect->next[number] = value_in(number);
    }
    memcpy(&effect->next[SLOT_CARRY], flags->of, sizeof flags->of);
    reading.effect = effect;
    reading.is_known = true;
    reading.has_left_block = false;
}

Condition it_condition(uint32_t it_state, const Flags *flags)
{
    TCGOp *tail = tcg_last_op();
    Effect effect;

    start_reading(&effect, flags);
    if (it_state % 16 && it_state < IT_ALWAYS) {
        arm_gen_test_cc((int)(it_state / 16 ^ 1), gen_new_label());
        read_operations(tail);
    }
    return effect.jumps_if;
}

uint32_t it_advance(uint32_t it_state)
{
    return it_state % 8 ? (it_state & IT_ALWAYS) | (it_state << 1 & 0x1f) : 0;
}

static bool ends_as_expected(const Effect *effect, uint32_t end, bool is_in_it_block)
{
    const bool is_conditional = effect->jumps_if.kind != TCG_COND_ALWAYS;

    if (!effect->next[CORTEX_M_PC]) {
        return !is_conditional && (end == DISAS_NEXT || end == DISAS_TOO_MANY);
    }
    if (end == DISAS_NORETURN) {
        return reading.has_left_block && !effect->it_state && !(is_conditional && is_in_it_block);
    }
    return (end == DISAS_JUMP || end == DISAS_BX_EXCRET) && !effect->it_state && !is_conditional;
}

bool effect_read(Effect *effect, uint32_t pc, const uint8_t *code, uint32_t it_state,
                 const Flags *flags)
{
    DisasContext context = first_context;
    TCGOp *tail = tcg_last_op();
    const bool is_it = code[1] == THUMB_NOP >> 8 && code[0] % 16;

    context.base = (DisasContextBase){
        .tb = translation->block,
        .pc_first = pc,
        .pc_next = pc,
        .host_addr = {(void *)code, (void *)(code + ARM_PAGE_SIZE - pc % ARM_PAGE_SIZE)}};
    context.page_start = pc; /* so that it does not look at the next instruction */
    context.condexec_cond = it_state ? IT_ALWAYS / 16 : 0;
    context.condexec_mask = (int)(it_state % 16 * 2);
    context.insn_start = tcg_emit_op(INDEX_op_insn_start);
    translation->ops->translate_insn(&context.base, translation->cpu);
    tcg_op_remove(tcg_ctx, QTAILQ_NEXT(tail, link));
    start_reading(effect, flags);
    read_operations(tail);
    effect->size = context.base.pc_next - pc;
    effect->it_state = it_state
                           ? it_advance(it_state)
                           : (uint32_t)(context.condexec_cond << 4 | context.condexec_mask >> 1);
    effect->may_end_exception = context.base.is_jmp == DISAS_BX_EXCRET;
    return reading.is_known && !(is_it && it_state) &&
           value_is_aligned(effect->next[CORTEX_M_SP]) &&
           ends_as_expected(effect, context.base.is_jmp, it_state != 0);
}
