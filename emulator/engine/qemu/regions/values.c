#include "emulator/engine/qemu/regions/values.h"

#include "sram_model/keyed_random.h"

/* Codes that no expression has otherwise. */
#define CODE_OF_SLOT INDEX_op_discard
#define CODE_OF_CONSTANT INDEX_op_insn_start

enum { DEEPEST_RESTATED = 5 };

TCGTemp *slots[SLOTS];

static GHashTable *known;
static Value *at_start[VALUE_SLOTS];
static Value cpu = {.is = {CODE_OF_SLOT, .type = TCG_TYPE_I64}};

static struct {
    uint32_t number;
    Value *held[VALUE_SLOTS];
    uint32_t slots_read; /* a bit for each that value_restate has used */
    struct {
        TCGTemp *temps[TCG_MAX_TEMPS];
        uint32_t made, used;
    } pools[TCG_TYPE_I64 + 1];
} block;

static guint hash_expression(const void *key)
{
    const Expression *is = key;

    return (guint)random_at((uintptr_t)is->inputs[0] + 3 * (uintptr_t)is->inputs[1],
                            is->constants[0] << 8 | is->code);
}

static gboolean expressions_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Expression)) == 0;
}

/* Our own slots are AArch64's registers. */
static size_t offset_of_slot(uint32_t number)
{
    static const size_t flags[] = {offsetof(CPUARMState, CF), offsetof(CPUARMState, NF),
                                   offsetof(CPUARMState, VF), offsetof(CPUARMState, ZF)};

    if (number >= GUEST_SLOTS) {
        return offsetof(CPUARMState, xregs) + (number - GUEST_SLOTS) * sizeof(uint64_t);
    }
    return number < SLOT_CARRY ? offsetof(CPUARMState, regs) + number * sizeof(uint32_t)
                               : flags[number - SLOT_CARRY];
}

void values_start(void)
{
    known = g_hash_table_new(hash_expression, expressions_equal);
    for (uint32_t number = 0; number < SLOTS; number++) {
        TCGTemp *temp = tcg_ctx->temps;

        if (number >= GUEST_SLOTS) {
            tcg_global_mem_new_i32(cpu_env, (intptr_t)offset_of_slot(number), "slot");
        }
        while (temp->kind != TEMP_GLOBAL || temp->mem_offset != (intptr_t)offset_of_slot(number)) {
            temp++;
        }
        slots[number] = temp;
    }
}

static Value *new_value(Expression expression)
{
    Value *value = tcg_malloc(sizeof *value);

    *value = (Value){.is = expression};
    return value;
}

void values_start_region(void)
{
    g_hash_table_remove_all(known);
    block.pools[TCG_TYPE_I32].made = block.pools[TCG_TYPE_I64].made = 0;
    for (uint32_t number = 0; number < VALUE_SLOTS; number++) {
        at_start[number] = new_value((Expression){CODE_OF_SLOT, .constants = {number}});
    }
}

static void place(Value *value, TCGTemp *temp)
{
    value->block = block.number;
    value->temp = temp;
}

void values_start_block(void)
{
    block.number++;
    block.pools[TCG_TYPE_I32].used = block.pools[TCG_TYPE_I64].used = 0;
    place(&cpu, tcgv_ptr_temp(cpu_env));
    for (uint32_t number = 0; number < VALUE_SLOTS; number++) {
        block.held[number] = at_start[number];
        place(at_start[number], slots[number]);
    }
}

uint32_t values_in_block(void)
{
    return block.pools[TCG_TYPE_I32].used + block.pools[TCG_TYPE_I64].used;
}

/* It outlives the branches to exits. */
static TCGTemp *new_temp(uint32_t type)
{
    typeof(*block.pools) *pool = &block.pools[type];

    if (pool->used == pool->made) {
        TCGTemp *temp = tcg_temp_new_internal(type, true);

        temp->kind = TEMP_EBB;
        pool->temps[pool->made++] = temp;
    }
    return pool->temps[pool->used++];
}

static Value *intern(Expression expression)
{
    Value *value = g_hash_table_lookup(known, &expression);

    if (!value) {
        value = new_value(expression);
        g_hash_table_add(known, value);
    }
    return value;
}

Value *value_constant(uint64_t number, TCGType type)
{
    return intern((Expression){CODE_OF_CONSTANT, .type = (uint16_t)type,
                               .constants = {type == TCG_TYPE_I32 ? (uint32_t)number : number}});
}

Value *value_word(uint32_t number)
{
    return value_constant(number, TCG_TYPE_I32);
}

bool value_is_constant(const Value *value)
{
    return value->is.code == CODE_OF_CONSTANT;
}

Value *value_base(Value *value, uint32_t *offset)
{
    const bool is_sum =
        value->is.code == INDEX_op_add_i32 && value_is_constant(value->is.inputs[1]);

    if (value_is_constant(value)) {
        *offset = (uint32_t)value->is.constants[0];
        return value_word(0);
    }
    *offset = is_sum ? (uint32_t)value->is.inputs[1]->is.constants[0] : 0;
    return is_sum ? value->is.inputs[0] : value;
}

Value *value_add(Value *value, uint32_t number)
{
    uint32_t offset = 0;
    Value *base = value_base(value, &offset);

    if (value_is_constant(base)) {
        return value_word(offset + number);
    }
    return offset + number ? intern((Expression){INDEX_op_add_i32,
                                                 .inputs = {base, value_word(offset + number)}})
                           : base;
}

/* A region is entered only with an aligned stack pointer, and no instruction can change that. */
bool value_is_aligned(const Value *value)
{
    uint32_t offset = 0;
    const Value *base = value_base((Value *)value, &offset);

    return offset % 4 == 0 &&
           (value_is_constant(base) || base == at_start[CORTEX_M_SP] ||
            (base->is.code == INDEX_op_and_i32 && base->is.inputs[1] == value_word(~UINT32_C(3))));
}

/* QEMU folds constants later. This is only what shows that two addresses or operands are alike. */
Value *value_of(Expression expression)
{
    Value *left = expression.inputs[0];
    Value *right = expression.inputs[1];
    const bool has_constant = right && value_is_constant(right);
    const uint32_t constant = has_constant ? (uint32_t)right->is.constants[0] : 0;

    if (expression.code == INDEX_op_add2_i32 && expression.output == 0) {
        return value_apply(INDEX_op_add_i32, left, expression.inputs[2]);
    }
    if (expression.code == INDEX_op_add_i32 && has_constant) {
        return value_add(left, constant);
    }
    if (expression.code == INDEX_op_sub_i32 && has_constant) {
        return value_add(left, -constant);
    }
    if (expression.code == INDEX_op_and_i32 && has_constant && value_is_constant(left)) {
        return value_word((uint32_t)left->is.constants[0] & constant);
    }
    if (expression.code == INDEX_op_and_i32 && constant == ~UINT32_C(3) && value_is_aligned(left)) {
        return left;
    }
    return intern(expression);
}

Value *value_apply(TCGOpcode code, Value *left, Value *right)
{
    return value_of((Expression){
        code, .type = tcg_op_defs[code].flags & TCG_OPF_64BIT ? TCG_TYPE_I64 : TCG_TYPE_I32,
        .inputs = {left, right}});
}

Value *value_unknown(TCGType type)
{
    return new_value((Expression){INDEX_op_qemu_ld_i32, .type = (uint16_t)type});
}

Value *value_define(Value *unknown, TCGOpcode load, Value *pointer, intptr_t offset)
{
    unknown->is.code = load;
    unknown->is.inputs[0] = pointer;
    unknown->is.constants[0] = (TCGArg)offset;
    return unknown;
}

TCGTemp *value_receive(Value *unknown)
{
    place(unknown, new_temp(unknown->is.type));
    return unknown->temp;
}

Value *value_in(uint32_t number)
{
    return block.held[number];
}

Value *value_of_cpu(void)
{
    return &cpu;
}

/* A slot that holds the value, but for `difference`; or VALUE_SLOTS. */
static uint32_t slot_near(Value *value, uint32_t *difference)
{
    uint32_t offset = 0;
    const Value *base = value_base(value, &offset);
    uint32_t found = VALUE_SLOTS;

    for (uint32_t number = 0; number < VALUE_SLOTS; number++) {
        uint32_t other = 0;

        if (value_base(block.held[number], &other) == base &&
            (found == VALUE_SLOTS || (*difference && other == offset))) {
            found = number;
            *difference = offset - other;
        }
    }
    return found;
}

static bool is_computed(const Value *value)
{
    return value->block == block.number;
}

static void compute_into(Value *value, TCGTemp *result)
{
    const Expression *is = &value->is;
    const TCGOpDef *kind = &tcg_op_defs[is->code];
    uint32_t difference = 0;
    const uint32_t near =
        is->code == INDEX_op_add_i32 ? slot_near(value, &difference) : VALUE_SLOTS;
    TCGArg arguments[MAX_OPC_PARAM];
    TCGArg *next = arguments;

    /* Its own base may be gone from the slots. */
    if (near < VALUE_SLOTS) {
        tcg_gen_addi_i32(temp_tcgv_i32(result), slot(near), (int32_t)difference);
        return;
    }
    for (uint32_t i = 0; i < kind->nb_oargs; i++) {
        *next++ = temp_arg(i == is->output ? result : new_temp(is->type));
    }
    for (uint32_t i = 0; i < kind->nb_iargs; i++) {
        *next++ = temp_arg(value_compute(is->inputs[i]));
    }
    memcpy(next, is->constants, kind->nb_cargs * sizeof *next);
    memcpy(tcg_emit_op(is->code)->args, arguments, kind->nb_args * sizeof *next);
}

TCGTemp *value_compute(Value *value)
{
    if (value_is_constant(value)) {
        const TCGArg number = value->is.constants[0];

        return tcg_constant_internal(
            value->is.type, value->is.type == TCG_TYPE_I32 ? (int32_t)number : (int64_t)number);
    }
    if (!is_computed(value)) {
        TCGTemp *result = new_temp(value->is.type);

        compute_into(value, result);
        place(value, result);
    }
    return value->temp;
}

void value_assign(uint32_t number, Value *value)
{
    Value *old = block.held[number];

    if (old == value) {
        return;
    }
    /* QEMU drops this copy unless it is used. */
    if (old->temp == slots[number] && is_computed(old)) {
        place(old, new_temp(TCG_TYPE_I32));
        tcg_gen_mov_i32(temp_tcgv_i32(old->temp), slot(number));
    }
    if (is_computed(value) || value_is_constant(value)) {
        tcg_gen_mov_i32(slot(number), temp_tcgv_i32(value_compute(value)));
    } else {
        compute_into(value, slots[number]);
    }
    if (!is_computed(value) || value->temp->kind == TEMP_EBB) {
        place(value, slots[number]);
    }
    block.held[number] = value;
}

TCGOp *emit_branch(Condition condition, TCGLabel *label)
{
    TCGTemp *left = value_compute(condition.left);
    TCGTemp *right = value_compute(condition.right);

    if (condition.left->is.type == TCG_TYPE_I64) {
        tcg_gen_brcond_i64(condition.kind, temp_tcgv_i64(left), temp_tcgv_i64(right), label);
    } else {
        tcg_gen_brcond_i32(condition.kind, temp_tcgv_i32(left), temp_tcgv_i32(right), label);
    }
    return tcg_last_op();
}

/* Loads are all that is defined and not known. */
static bool can_recompute(const Value *value)
{
    return g_hash_table_lookup(known, value) == value;
}

static Value *restate(Value *value, uint32_t depth)
{
    Expression expression = value->is;
    uint32_t difference = 0;
    uint32_t near = VALUE_SLOTS;

    if (value_is_constant(value)) {
        return value;
    }
    near = slot_near(value, &difference);
    if (near < VALUE_SLOTS) {
        block.slots_read |= BIT(near);
        return value_add(at_start[near], difference);
    }
    if (depth == DEEPEST_RESTATED || !can_recompute(value)) {
        return NULL;
    }
    for (uint32_t i = 0; i < G_N_ELEMENTS(expression.inputs) && expression.inputs[i]; i++) {
        expression.inputs[i] = restate(expression.inputs[i], depth + 1);
        if (!expression.inputs[i]) {
            return NULL;
        }
    }
    return value_of(expression);
}

Value *value_restate(Value *value)
{
    return restate(value, 0);
}

/* Puts into spare slots what the value is made of, and no slot tells. */
static void keep_operands(Value *value, uint32_t depth)
{
    const uint32_t spare = (uint32_t)__builtin_ctz(~block.slots_read & -BIT(SLOT_SPARE));

    if (restate(value, depth)) {
        return;
    }
    if (!is_computed(value) && depth < DEEPEST_RESTATED && can_recompute(value)) {
        for (uint32_t i = 0; i < G_N_ELEMENTS(value->is.inputs) && value->is.inputs[i]; i++) {
            keep_operands(value->is.inputs[i], depth + 1);
        }
    } else if (spare < VALUE_SLOTS && value->is.type == TCG_TYPE_I32) {
        value_assign(spare, value);
        block.slots_read |= BIT(spare);
    }
}

static bool restate_all(const Flags *flags, Flags *restated)
{
    bool is_whole = true;

    for (size_t i = 0; i < G_N_ELEMENTS(flags->of); i++) {
        restated->of[i] = value_restate(flags->of[i]);
        is_whole &= restated->of[i] != NULL;
    }
    return is_whole;
}

Flags flags_restate(const Flags *flags)
{
    Flags restated;

    block.slots_read = 0;
    if (restate_all(flags, &restated)) {
        return restated;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(flags->of); i++) {
        keep_operands(flags->of[i], 0);
    }
    if (restate_all(flags, &restated)) {
        return restated;
    }
    flags_assign(flags);
    return flags_as_assigned();
}

void flags_assign(const Flags *flags)
{
    for (uint32_t i = 0; i < G_N_ELEMENTS(flags->of); i++) {
        value_assign(SLOT_CARRY + i, flags->of[i]);
    }
}

Flags flags_as_assigned(void)
{
    Flags flags;

    memcpy(flags.of, &at_start[SLOT_CARRY], sizeof flags.of);
    return flags;
}
