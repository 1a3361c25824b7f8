/* Builds a region by following the likeliest ways from its entry, into calls and back. */
#include "emulator/engine/qemu/regions/draft.h"

#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "emulator/engine/qemu/regions/counting.h"
#include "emulator/engine/qemu/regions/graph.h"
#include "emulator/engine/qemu/regions/profile.h"
#include "internals.h"

enum { MOST_INSTRUCTIONS = 400, LONGEST_BLOCK = 64 };
/* These leave room for one more instruction, and for the exits. */
enum { MOST_TEMPS = 300, MOST_BLOCK_TEMPS = 120, MOST_BUILT_EXITS = 120 };
/* Without a loop, a shorter way through would not pay for entering and leaving. */
enum { SHORTEST_WORTH = 16 };

/* The block that is being emitted. */
typedef struct {
    Node *node;
    Point at;
    uint32_t length;
    TCGOp *charge, *register_test;
    uint64_t named; /* the registers of that test */
    Block *counted; /* or NULL */
    bool has_stored, has_ended;
} Walk;

static struct {
    Region head;
    uint32_t instructions;
    uint32_t uses[SLOTS];
    double expected_length;
    bool has_calls;
    Node *next; /* that the last block falls into, or NULL */
} draft;

static bool has_room(void)
{
    return draft.instructions < MOST_INSTRUCTIONS && exit_count() < MOST_BUILT_EXITS &&
           tcg_ctx->nb_temps < MOST_TEMPS && graph.node_count + 4 < MOST_NODES;
}

static Node *likeliest_node(void)
{
    return has_room() ? graph_likeliest() : NULL;
}

static void go_to(Node *node)
{
    const Node *likeliest = likeliest_node();

    draft.next =
        likeliest && !node->is_built && 2 * node->priority >= likeliest->priority ? node : NULL;
    if (!draft.next) {
        tcg_gen_br(node->label);
    }
}

static void end_block(Walk *walk)
{
    walk->at.flags = flags_restate(&walk->at.flags);
    walk->has_ended = true;
}

static void jump(Walk *walk)
{
    end_block(walk);
    go_to(graph_add_edge(walk->node, walk->has_stored, walk->at, 1, walk->node->heat));
}

static uint32_t heat_at(uint32_t pc)
{
    return regions_are_eager ? 1 : profile_of(pc)->heat;
}

/* If the condition holds, to that pc or outcome; and otherwise to where the walk is. */
static void branch(Walk *walk, Condition condition, uint32_t pc, Outcome outcome,
                   BlockInstruction *counted)
{
    const bool is_it = outcome != UNTESTED;
    const uint32_t heat = is_it ? walk->node->heat : heat_at(pc);
    const uint32_t other_heat = is_it ? heat : heat_at(walk->at.pc);
    const double share = (heat + 0.5) / (heat + (double)other_heat + 1);
    Node *taken = NULL;
    Node *other = NULL;
    TCGLabel *aside = NULL;

    end_block(walk);
    other = graph_add_edge(walk->node, walk->has_stored, walk->at, 1 - share, other_heat);
    walk->at.pc = pc;
    walk->at.outcome = outcome;
    taken = graph_add_edge(walk->node, walk->has_stored, walk->at, share, heat);
    if (counted ? share > 0.5
                : !taken->is_built && (other->is_built || taken->priority > other->priority)) {
        condition.kind = tcg_invert_cond(condition.kind);
        aside = other->label;
        other = taken;
    } else {
        aside = taken->label;
    }
    emit_branch(condition, counted ? count_rarer_way(counted, share > 0.5, aside) : aside);
    go_to(other);
}

static Exit exit_here(const Walk *walk, ExitKind kind)
{
    return (Exit){walk->at.pc, (uint8_t)kind, (uint8_t)walk->at.it_state,
                  .refund = (uint8_t)walk->length, .has_stored = walk->has_stored};
}

static void leave(Walk *walk, ExitKind kind)
{
    tcg_gen_br(exit_add(exit_here(walk, kind), &walk->at.flags, NULL));
    walk->has_ended = true;
    draft.next = NULL;
}

/* A block takes all of its instructions from the budget before the first. */
static void charge_instruction(Walk *walk)
{
    if (!walk->length) {
        tcg_gen_sub_i32(slot(SLOT_BUDGET), slot(SLOT_BUDGET), tcg_constant_i32(0));
        walk->charge = tcg_last_op();
        tcg_gen_brcondi_i32(TCG_COND_LT, slot(SLOT_BUDGET), 0,
                            exit_add(exit_here(walk, EXIT_TO_PC), &walk->at.flags, NULL));
    }
    if (!walk->length && is_translated_for(BLOCK_REPORTS_CALLS)) {
        walk->register_test =
            qemu_emit_register_test(0, exit_add(exit_here(walk, EXIT_RARE), &walk->at.flags, NULL));
    }
    if (!walk->length && qemu_counts_blocks()) {
        walk->counted = count_block(LONGEST_BLOCK);
    }
    walk->length++;
    draft.instructions++;
}

static void exit_if(const Walk *walk, Condition condition, Exit before, ExitKind kind)
{
    before.kind = (uint8_t)kind;
    emit_branch(condition, exit_add(before, &walk->at.flags, NULL));
}

static bool is_call(const Effect *effect, uint32_t pc)
{
    return effect->next[CORTEX_M_PC] &&
           effect->next[CORTEX_M_LR] == value_word(pc + effect->size + 1);
}

/* Leaves the effect a jump to plain Thumb code, and to a known place if it seems to return. */
static void check_target(Walk *walk, Effect *effect, Exit before)
{
    Point *at = &walk->at;

    if (at->depth && !is_call(effect, at->pc) && !profile_of(at->pc)->is_unpredictable) {
        const uint32_t expected = at->returns[--at->depth];

        at->returns[at->depth] = 0;
        exit_if(walk, (Condition){TCG_COND_NE, effect->target, value_word(expected + 1)}, before,
                EXIT_MISPREDICTED);
        effect->next[CORTEX_M_PC] = value_word(expected);
        return;
    }
    exit_if(walk, (Condition){TCG_COND_EQ, effect->next[CORTEX_M_PC], effect->target}, before,
            EXIT_RARE);
}

static void follow_jump(Walk *walk, const Effect *effect, BlockInstruction *counted)
{
    Point *at = &walk->at;
    const uint32_t from = at->pc - effect->size;
    Value *target = effect->next[CORTEX_M_PC];
    const uint32_t pc = (uint32_t)target->is.constants[0];

    if (!value_is_constant(target) || (effect->may_end_exception && pc >= EXC_RETURN_MIN_MAGIC)) {
        value_assign(CORTEX_M_PC, target);
        leave(walk, effect->may_end_exception ? EXIT_RETURNING : EXIT_COMPUTED);
        draft.expected_length +=
            effect->may_end_exception ? walk->node->chance * SHORTEST_WORTH : 0;
    } else if (effect->jumps_if.kind != TCG_COND_ALWAYS) {
        branch(walk, effect->jumps_if, pc, UNTESTED, pc != at->pc ? counted : NULL);
    } else if (is_call(effect, from) && at->depth < DEEPEST_CALL) {
        at->returns[at->depth++] = at->pc;
        at->pc = pc;
    } else {
        at->pc = pc;
        if (is_call(effect, from)) {
            leave(walk, EXIT_TO_PC);
        } else if (pc <= from && !effect->target) {
            jump(walk);
        }
    }
}

/* If one is pending, the next block does not start. */
static void stop_for_interrupt(void)
{
    Value *requests = value_define(value_unknown(TCG_TYPE_I32), INDEX_op_ld_i32, value_of_cpu(),
                                   CPU_OFFSET(parent_obj.interrupt_request));
    Value *mark = value_of((Expression){
        INDEX_op_movcond_i32,
        .inputs = {requests, value_word(0), value_word(~(uint32_t)UINT16_MAX), value_word(0)},
        .constants = {TCG_COND_NE}});

    tcg_gen_or_i32(slot(SLOT_BUDGET), slot(SLOT_BUDGET), temp_tcgv_i32(value_compute(mark)));
}

static void apply(Walk *walk, Effect *effect, Route route, Condition condition)
{
    Point *at = &walk->at;
    Exit before = exit_here(walk, EXIT_RARE);

    charge_instruction(walk);
    before.counted = walk->counted ? count_run(walk->counted, at->pc, condition) : NULL;
    if (effect->is_rare.kind != TCG_COND_NEVER) {
        exit_if(walk, effect->is_rare, before, EXIT_RARE);
    }
    transfers_emit(effect, route, before, &at->flags, draft.head.mode);
    if (effect->target) {
        check_target(walk, effect, before);
    }
    /* This also makes each load, before a later store can come. */
    for (uint32_t number = 0; number < CORTEX_M_PC; number++) {
        value_assign(number, effect->next[number]);
    }
    memcpy(at->flags.of, &effect->next[SLOT_CARRY], sizeof at->flags.of);
    walk->has_stored |=
        effect->action_count || (effect->transfer_count && effect->transfers->is_store);
    for (uint32_t i = 0; i < effect->action_count; i++) {
        draft.has_calls |= effect->actions[i].operation.opc == INDEX_op_call;
    }
    at->pc += effect->size;
    at->it_state = effect->it_state;
    at->outcome = UNTESTED;
    if (effect->next[CORTEX_M_PC]) {
        follow_jump(walk, effect, before.counted);
    } else if (route == BY_DEVICE) { /* which may have ended the run */
        draft.has_calls = true;
        draft.expected_length += walk->node->chance * SHORTEST_WORTH / 4;
        jump(walk);
    } else if (effect->may_unmask) {
        stop_for_interrupt();
        draft.expected_length += walk->node->chance * SHORTEST_WORTH;
        jump(walk);
    }
}

/* False unless it only computes registers, which the condition can then choose. */
static bool make_conditional(Effect *effect, Condition condition, const Flags *flags)
{
    if (effect->transfer_count || effect->action_count || effect->next[CORTEX_M_PC] ||
        effect->is_rare.kind != TCG_COND_NEVER ||
        memcmp(&effect->next[SLOT_CARRY], flags->of, sizeof flags->of) != 0) {
        return false;
    }
    for (uint32_t number = 0; number < CORTEX_M_PC; number++) {
        if (effect->next[number] != value_in(number)) {
            effect->next[number] = value_of((Expression){
                INDEX_op_movcond_i32,
                .inputs = {condition.left, condition.right, effect->next[number], value_in(number)},
                .constants = {condition.kind}});
        }
    }
    return true;
}

/* NULL if the instruction there must be left to a block. */
static const uint8_t *fetch(uint32_t pc)
{
    const bool is_first = !draft.instructions && graph.node_count == 1;
    const uint8_t *code = region_use_page(&draft.head, pc);

    return code && (is_first || !is_breakpoint(pc)) && !profile_of(pc)->stays_outside &&
                   lduw_le_p(code) != THUMB_JUMP_TO_SELF &&
                   region_use_page(&draft.head, pc + thumb_size((uint32_t)lduw_le_p(code)) - 1)
               ? code
               : NULL;
}

static void take_step(Walk *walk)
{
    Point *at = &walk->at;
    const uint8_t *code = fetch(at->pc);
    Condition condition = {TCG_COND_ALWAYS, NULL, NULL};
    Route route = BY_NOTHING;
    Effect effect;

    if (code && effect_read(&effect, at->pc, code, at->it_state, &at->flags)) {
        transfers_fold_literal(&effect, &draft.head, at->pc);
        route = transfers_route(&effect, at->pc, draft.head.mode);
        condition = at->outcome == UNTESTED ? it_condition(at->it_state, &at->flags) : condition;
    }
    if (route != BY_NOTHING && is_translated_for(BLOCK_REPORTS_CALLS)) {
        const CpuOperation *operation =
            operation_at(listening.instructions, at->pc, listening.target->code_at(at->pc));

        walk->named |= qemu_registers_named(operation);
        route = operation->is_notable ? BY_NOTHING : route;
    }
    if (route == BY_NOTHING ||
        (route != BY_WINDOWS && is_translated_for(BLOCK_REPORTS_CALLS | BLOCK_TESTS_MARKS))) {
        leave(walk, EXIT_TO_PC);
    } else if (at->outcome == FAILED) {
        charge_instruction(walk);
        at->pc += effect.size;
        at->it_state = effect.it_state;
        at->outcome = UNTESTED;
    } else if (condition.kind == TCG_COND_ALWAYS ||
               make_conditional(&effect, condition, &at->flags)) {
        apply(walk, &effect, route, condition);
    } else {
        at->outcome = FAILED;
        branch(walk, condition, at->pc, PASSED, NULL);
    }
}

static void count_uses(TCGOp *op, uint32_t heat)
{
    while ((op = QTAILQ_NEXT(op, link))) {
        const TCGOpDef *kind = &tcg_op_defs[op->opc];

        for (uint32_t i = 0; op->opc != INDEX_op_call && i < kind->nb_oargs + kind->nb_iargs; i++) {
            for (uint32_t number = 0; number < SLOTS; number++) {
                draft.uses[number] += arg_temp(op->args[i]) == slots[number] ? heat : 0;
            }
        }
    }
}

static Walk start_walk(Node *node)
{
    gen_set_label(node->label);
    values_start_block();
    transfers_start_block();
    node->is_built = true;
    return (Walk){node, node->point, .has_stored = node->has_stored};
}

/* The result is how many instructions it has. */
static uint32_t build_block(Node *node)
{
    TCGOp *tail = tcg_last_op();
    const uint32_t first_exit = exit_count();
    Walk walk = start_walk(node);

    if (graph_has_too_many_versions(&node->point)) {
        flags_assign(&walk.at.flags);
        walk.at.flags = flags_as_assigned();
        walk.has_ended = true;
        go_to(graph_add_edge(walk.node, walk.has_stored, walk.at, 1, node->heat));
    }
    while (!walk.has_ended) {
        if (walk.length &&
            (!has_room() || walk.length == LONGEST_BLOCK || values_in_block() > MOST_BLOCK_TEMPS)) {
            jump(&walk);
        } else {
            take_step(&walk);
        }
    }
    if (walk.length) {
        walk.charge->args[2] = tcgv_i32_arg(tcg_constant_i32((int32_t)walk.length));
    }
    if (walk.register_test) {
        walk.register_test->args[2] = tcgv_i64_arg(tcg_constant_i64((int64_t)walk.named));
    }
    /* So far each has the number of instructions before it. */
    for (uint32_t number = first_exit; number < exit_count(); number++) {
        exit_at(number)->refund = (uint8_t)(walk.length - exit_at(number)->refund);
    }
    draft.expected_length += node->chance * walk.length;
    count_uses(tail, MIN(node->heat, UINT16_MAX));
    return walk.length;
}

/* As a block does, a region starts only if the budget has room and no interrupt waits. */
static void emit_start(TCGLabel *not_started, uint32_t length, TCGOp *before)
{
    TCGOp *tail = tcg_last_op();

    tcg_gen_ld_i32(slot(SLOT_BUDGET), cpu_env, CPU_OFFSET(neg.icount_decr));
    tcg_gen_brcondi_i32(TCG_COND_LT, slot(SLOT_BUDGET), (int32_t)length, not_started);
    move_operations(tail, before);
    gen_set_label(not_started);
    tcg_gen_exit_tb(draft.head.block, TB_EXIT_REQUESTED);
}

Region *region_build(const Translation *translation)
{
    TranslationBlock *block = translation->block;
    const CPUARMState *env = translation->cpu->env_ptr;
    Node *first = graph.nodes;
    TCGOp *start = NULL;
    uint32_t length = 0;
    Region *region = NULL;

    if (!effects_start(translation)) {
        return NULL;
    }
    memset(&draft, 0, sizeof draft);
    draft.head =
        (Region){block, region_epoch, .mode = (uint32_t)cpu_mmu_index((CPUARMState *)env, false)};
    values_start_region();
    values_start_block();
    exits_start();
    graph_start((Point){block->pc, env->condexec_bits, .flags = flags_as_assigned()},
                MAX(heat_at(block->pc), 1));
    counting_start(block);
    tcg_gen_insn_start(block->pc, 0, 0);
    start = tcg_last_op();
    exit_add((Exit){block->pc, EXIT_AT_ENTRY, .it_state = (uint8_t)env->condexec_bits},
             &first->point.flags, NULL);
    length = build_block(first);
    if (!length) {
        return NULL;
    }
    for (Node *node; (node = draft.next ? draft.next : likeliest_node());) {
        build_block(node);
    }
    if (!graph.has_loop && draft.expected_length < SHORTEST_WORTH && !regions_are_eager) {
        return NULL;
    }
    for (Node *node = graph.nodes; node < graph.nodes + graph.node_count; node++) {
        if (node->is_built) {
            profile_of(node->point.pc)->cooled = profile_of(node->point.pc)->heat;
        } else {
            Walk walk = start_walk(node);

            leave(&walk, EXIT_TO_PC);
        }
    }
    counting_finish();
    if (!graph.has_loop && !regions_are_eager) {
        memset(draft.uses, 0, SLOT_BUDGET * sizeof *draft.uses);
    }
    draft.head.has_stored = graph.may_have_stored;
    region = exits_finish(&draft.head, draft.uses, QTAILQ_NEXT(start, link), draft.has_calls);
    emit_start(gen_new_label(), length, QTAILQ_NEXT(start, link));
    block->icount = (uint16_t)length;
    block->size = 2;
    return region;
}
