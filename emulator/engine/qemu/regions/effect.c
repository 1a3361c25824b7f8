#include "emulator/engine/qemu/regions/effect.h"

#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "emulator/engine/qemu/regions/helpers.h"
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
                   : temp == tcgv_ptr_temp(cpu_env) ? value_of_cpu()
                                                    : *value_place(argument);

    reading.is_known &= value != NULL;
    return reading.is_known ? value : value_word(0);
}

static void read_computation(const TCGOp *op)
{
    const TCGOpDef *kind = &tcg_op_defs[op->opc];
    Expression is = {.code = op->opc};

    reading.is_known &=
        kind->nb_oargs > 0 && kind->nb_iargs > 0 && kind->nb_iargs <= G_N_ELEMENTS(is.inputs) &&
        kind->nb_cargs <= G_N_ELEMENTS(is.constants) &&
        !(kind->flags & (TCG_OPF_SIDE_EFFECTS | TCG_OPF_VECTOR)) &&
        (op->args[kind->nb_oargs] != tcgv_ptr_arg(cpu_env) || op->opc == INDEX_op_add_i64);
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
                               is_store ? read_input(op->args[0])
                                        : value_unknown(arg_temp(op->args[0])->type),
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

/* An operation on the rest of the CPU's state, which keeps its order among such. */
static void read_action(const TCGOp *op, uint32_t outputs, uint32_t inputs)
{
    Effect *effect = reading.effect;
    Action action = {.operation = *op, .outputs = outputs, .inputs = inputs};

    reading.is_known &= effect->action_count < G_N_ELEMENTS(effect->actions) && outputs <= 1 &&
                        outputs + inputs <= G_N_ELEMENTS(action.values);
    for (uint32_t i = outputs; reading.is_known && i < outputs + inputs; i++) {
        action.values[i] = read_input(op->args[i]);
    }
    if (outputs) {
        *value_place(op->args[0]) = action.values[0] = value_unknown(arg_temp(op->args[0])->type);
    }
    if (reading.is_known) {
        effect->actions[effect->action_count++] = action;
    }
}

static void read_call(TCGOp *op)
{
    TCGOp *tail = tcg_last_op();
    const uint32_t last = TCGOP_CALLO(op) + TCGOP_CALLI(op) - 1U;
    RareOperand rare = {TCG_COND_NEVER, 0, 0};
    const HelperUse use = helper_use(op, first_context.v7m_handler_mode, &rare);

    if (rare.kind != TCG_COND_NEVER) {
        reading.effect->is_rare = (Condition){
            rare.kind, value_add(read_input(op->args[last]), rare.bias), value_word(rare.limit)};
    }
    reading.is_known &= use != HELPER_UNKNOWN;
    reading.effect->may_unmask |= use == HELPER_UNMASKS;
    read_operations(tail);
    if (use >= HELPER_CALLED) {
        read_action(op, TCGOP_CALLO(op), TCGOP_CALLI(op));
    }
}

static bool is_in_fpu(const TCGOp *op)
{
    return op->args[2] - offsetof(CPUARMState, vfp) < sizeof(((CPUARMState *)NULL)->vfp);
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
    const TCGOpDef *kind = &tcg_op_defs[op->opc];
    Condition *jumps_if = &reading.effect->jumps_if;

    switch (op->opc) {
    case INDEX_op_qemu_ld_i32:
    case INDEX_op_qemu_ld_i64:
    case INDEX_op_qemu_st_i32:
    case INDEX_op_qemu_st_i64:
    case INDEX_op_qemu_st8_i32:
        read_transfer(op, !kind->nb_oargs);
        break;
    case INDEX_op_ld_i32:
    case INDEX_op_ld_i64:
    case INDEX_op_st_i32:
    case INDEX_op_st_i64:
        reading.is_known &= is_in_fpu(op);
        read_action(op, kind->nb_oargs, kind->nb_iargs);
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
        read_call(op);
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
    memset(effect, 0, offsetof(Effect, transfers));
    effect->jumps_if.kind = TCG_COND_ALWAYS;
    effect->is_rare.kind = TCG_COND_NEVER;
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
        return !is_conditional &&
               (end == DISAS_NEXT || end == DISAS_TOO_MANY || effect->may_unmask);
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
    effect->next[CORTEX_M_PC] = effect->may_unmask ? NULL : effect->next[CORTEX_M_PC];
    effect->size = context.base.pc_next - pc;
    effect->it_state = it_state
                           ? it_advance(it_state)
                           : (uint32_t)(context.condexec_cond << 4 | context.condexec_mask >> 1);
    effect->may_end_exception = context.base.is_jmp == DISAS_BX_EXCRET;
    return reading.is_known && !(is_it && it_state) &&
           value_is_aligned(effect->next[CORTEX_M_SP]) &&
           ends_as_expected(effect, context.base.is_jmp, it_state != 0);
}
