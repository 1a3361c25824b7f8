/* Builds a region by following the likeliest ways from its entry, into calls and back.
 *
 * Flags are left as expressions across blocks, so a block is made once for each way in which they
 * can stand at its start, and for each chain of calls that leads to it. */
#include "emulator/engine/qemu/regions/draft.h"

#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "emulator/engine/qemu/regions/profile.h"
#include "internals.h"

enum { MOST_NODES = 128, MOST_INSTRUCTIONS = 400, LONGEST_BLOCK = 64, DEEPEST_CALL = 4 };
enum { MOST_VERSIONS = 3 }; /* of one block; then its flags are computed on the way in */
/* These leave room for one more instruction, and for the exits. */
enum { MOST_TEMPS = 300, MOST_BLOCK_TEMPS = 120, MOST_BUILT_EXITS = 120 };
/* Without a loop, a shorter way through would not pay for entering and leaving. */
enum { SHORTEST_WORTH = 16 };

typedef enum { UNTESTED, PASSED, FAILED } Outcome; /* of an IT block's condition */

typedef struct {
    uint32_t pc, it_state, outcome, depth;
    uint32_t returns[DEEPEST_CALL];
    Flags flags;
} Point;

/* Where a block starts. It is an exit unless it gets built. */
typedef struct {
    Point point;
    TCGLabel *label;
    double chance; /* that a run from the entry comes here */
    double priority;
    uint32_t heat;
    bool is_built, has_stored;
} Node;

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

/* The rarer way out of a branch, which is counted. */
typedef struct {
    TCGLabel *label, *target;
    BlockInstruction *branch;
} CountedEdge;

static struct {
    Region head;
    Node nodes[MOST_NODES];
    uint32_t node_count, instructions;
    uint32_t uses[SLOTS];
    double expected_length;
    bool has_loop, has_calls;
    Block *counted; /* the last that was made */
    CountedEdge edges[MOST_NODES];
    uint32_t edge_count;
    Node *next; /* that the last block falls into, or NULL */
} draft;

static bool has_room(void)
{
    return draft.instructions < MOST_INSTRUCTIONS && exit_count() < MOST_BUILT_EXITS &&
           tcg_ctx->nb_temps < MOST_TEMPS && draft.node_count + 4 < MOST_NODES;
}

/* Or has been one. */
static bool is_breakpoint(uint32_t pc)
{
    return *hook_mark(pc) & HOOK_MARK_STARTS_BLOCK;
}

static Node *node_for(const Walk *walk, Point point, double share, uint32_t heat)
{
    /* A breakpoint at the entry must be met each time. */
    Node *node = draft.nodes + is_breakpoint(draft.nodes->point.pc);

    while (node < draft.nodes + draft.node_count &&
           memcmp(&node->point, &point, sizeof point) != 0) {
        node++;
    }
    if (node == draft.nodes + draft.node_count) {
        draft.nodes[draft.node_count++] = (Node){.point = point, .label = gen_new_label()};
    }
    if (node->is_built) {
        draft.has_loop = true;
        draft.head.has_stored |= walk->has_stored && !node->has_stored;
        return node;
    }
    node->has_stored |= walk->has_stored;
    node->heat = MAX(node->heat, heat);
    node->chance += walk->node->chance * share;
    /* What follows a loop is as likely as the loop. */
    node->priority = MAX(node->priority, heat ? walk->node->priority * MAX(share, 0.25) : 0);
    return node;
}

static Node *likeliest_node(void)
{
    Node *best = NULL;

    for (Node *node = draft.nodes; node < draft.nodes + draft.node_count; node++) {
        if (!node->is_built && node->priority > (best ? best->priority : 0)) {
            best = node;
        }
    }
    return has_room() ? best : NULL;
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
    go_to(node_for(walk, walk->at, 1, walk->node->heat));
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
    other = node_for(walk, walk->at, 1 - share, other_heat);
    walk->at.pc = pc;
    walk->at.outcome = outcome;
    taken = node_for(walk, walk->at, share, heat);
    if (counted ? share > 0.5
                : !taken->is_built && (other->is_built || taken->priority > other->priority)) {
        condition.kind = tcg_invert_cond(condition.kind);
        aside = other->label;
        other = taken;
    } else {
        aside = taken->label;
    }
    if (counted) {
        counted->usually_jumps = share > 0.5;
        draft.edges[draft.edge_count] = (CountedEdge){gen_new_label(), aside, counted};
        aside = draft.edges[draft.edge_count++].label;
    }
    emit_branch(condition, aside);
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

/* A block counts all of its instructions before the first. */
static void count_instruction(Walk *walk)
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
        walk->counted = draft.counted =
            listening_new_block(draft.head.block, draft.counted, LONGEST_BLOCK);
        walk->counted->count = 0;
        qemu_emit_count(&walk->counted->entries, tcg_constant_i64(1));
    }
    walk->length++;
    draft.instructions++;
}

/* Of an instruction that is about to run, for a listener that counts; or NULL. */
static BlockInstruction *add_counted(const Walk *walk)
{
    Block *block = walk->counted;

    if (!block) {
        return NULL;
    }
    for (uint32_t i = 0; i < block->count; i++) {
        block->instructions[i].left++;
    }
    block->instructions[block->count] = (BlockInstruction){block, walk->at.pc, .is_counted = true};
    return &block->instructions[block->count++];
}

static void count_if(Counter *counter, Condition condition)
{
    Value *holds =
        value_of((Expression){INDEX_op_setcond_i32, .inputs = {condition.left, condition.right},
                              .constants = {condition.kind}});

    qemu_emit_count(counter,
                    temp_tcgv_i64(value_compute(value_apply(INDEX_op_extu_i32_i64, holds, NULL))));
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

    count_instruction(walk);
    before.counted = add_counted(walk);
    if (before.counted && condition.kind != TCG_COND_ALWAYS) {
        before.counted->is_conditional = true;
        count_if(&before.counted->runs, condition);
    }
    if (effect->is_rare.kind != TCG_COND_NEVER) {
        exit_if(walk, effect->is_rare, before, EXIT_RARE);
    }
    transfers_emit(effect, route, before, &at->flags, draft.head.mode);
    if (effect->target) {
        check_target(walk, effect, before);
    }
    /* Each load is made before a later store can come. */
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

/* False unless the instruction only computes registers, which can then be chosen by the condition.
 */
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
    const bool is_first = !draft.instructions && draft.node_count == 1;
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
        route = transfers_route(&effect, at->pc);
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
        count_instruction(walk);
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

static bool has_too_many_versions(const Point *point)
{
    const Flags assigned = flags_as_assigned();
    uint32_t versions = 0;

    for (const Node *node = draft.nodes; node < draft.nodes + draft.node_count; node++) {
        versions += node->is_built && memcmp(&node->point, point, offsetof(Point, flags)) == 0;
    }
    return versions > MOST_VERSIONS && memcmp(&point->flags, &assigned, sizeof assigned) != 0;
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

    if (has_too_many_versions(&node->point)) {
        flags_assign(&walk.at.flags);
        walk.at.flags = flags_as_assigned();
        walk.has_ended = true;
        go_to(node_for(&walk, walk.at, 1, node->heat));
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
    Node *first = draft.nodes;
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
    draft.nodes[draft.node_count++] =
        (Node){{block->pc, env->condexec_bits, .flags = flags_as_assigned()},
               gen_new_label(),
               1,
               1,
               .heat = MAX(heat_at(block->pc), 1)};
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
    if (!draft.has_loop && draft.expected_length < SHORTEST_WORTH && !regions_are_eager) {
        return NULL;
    }
    for (Node *node = draft.nodes; node < draft.nodes + draft.node_count; node++) {
        if (node->is_built) {
            profile_of(node->point.pc)->cooled = profile_of(node->point.pc)->heat;
        } else {
            Walk walk = start_walk(node);
            leave(&walk, EXIT_TO_PC);
        }
    }
    for (const CountedEdge *edge = draft.edges; edge < draft.edges + draft.edge_count; edge++) {
        gen_set_label(edge->label);
        qemu_emit_count(&edge->branch->jumps,
                        tcg_constant_i64(edge->branch->usually_jumps ? -1 : 1));
        tcg_gen_br(edge->target);
    }
    if (!draft.has_loop && !regions_are_eager) {
        memset(draft.uses, 0, SLOT_BUDGET * sizeof *draft.uses);
    }
    region = exits_finish(&draft.head, draft.uses, QTAILQ_NEXT(start, link), draft.has_calls);
    emit_start(gen_new_label(), length, QTAILQ_NEXT(start, link));
    block->icount = (uint16_t)length;
    block->size = 2;
    return region;
}
