/* A region's loads and stores. Each is expected to go where it last went, and a test makes sure. */
#include "emulator/engine/qemu/regions/draft.h"

#include "emulator/engine/qemu/regions/profile.h"
#include "exec/cpu_ldst.h"

enum { LITERAL_REACH = 4100 };

/* A test that some bytes near `base` are open. Later accesses in the block widen it. */
typedef struct {
    Value *base, *offset_in_window;
    uint32_t anchor; /* the offset from the base at which that was taken */
    Exit *exit;
    TCGOp *load, *comparison;
    intptr_t room_at; /* the load's displacement for the anchor */
} Check;

static struct {
    Check checks[MOST_EXITS];
    uint32_t check_count;
    Value *aligned[MOST_EXITS];
    uint32_t aligned_count;
    Value *marks; /* those of the filter, or NULL until they are needed */
} block;

/* Of the instruction whose transfers are being emitted. */
static struct {
    Exit before;
    const Flags *flags;
    uint32_t mode;
} now;

typedef struct {
    Value *base;
    intptr_t offset;
} HostAddress;

void transfers_start_block(void)
{
    block.check_count = block.aligned_count = 0;
    block.marks = NULL;
}

static uint32_t size_of(const Transfer *transfer)
{
    return memop_size(get_memop(transfer->operation));
}

static uint32_t expected_address(const Transfer *transfer, uint32_t pc)
{
    if (value_is_constant(transfer->address)) {
        return (uint32_t)transfer->address->is.constants[0];
    }
    return profile_of(pc)->address ? profile_of(pc)->address
                                   : window_of(WINDOW_SRAM_LOADS, 0)->base;
}

Route transfers_route(const Effect *effect, uint32_t pc, uint32_t mode)
{
    const Transfer *first = effect->transfers;
    uint32_t address = 0;

    if (!effect->transfer_count) {
        return BY_WINDOWS;
    }
    address = expected_address(first, pc);
    if (get_mmuidx(first->operation) != mode) {
        return BY_NOTHING;
    }
    if (window_for(address, first->is_store) != WINDOWS) {
        return profile_of(pc)->needs_tlb ? BY_TLB : BY_WINDOWS;
    }
    if (!qemu_page_flags(address, MMU_DATA_LOAD, mode)) {
        return first->is_store && qemu_page_flags(address, MMU_DATA_STORE, mode) ? BY_NOTHING
                                                                                 : BY_TLB;
    }
    return effect->transfer_count == 1 && !effect->action_count && !effect->next[CORTEX_M_PC]
               ? BY_DEVICE
               : BY_NOTHING;
}

void transfers_fold_literal(Effect *effect, Region *region, uint32_t pc)
{
    const Transfer *only = effect->transfers;
    uint32_t address = 0;
    const uint8_t *bytes = NULL;

    if (effect->transfer_count != 1 || only->is_store || !value_is_constant(only->address) ||
        size_of(only) != 4 || get_mmuidx(only->operation) != region->mode || effect->target) {
        return;
    }
    address = (uint32_t)only->address->is.constants[0];
    bytes = address % 4 == 0 && address - pc + LITERAL_REACH < 2 * LITERAL_REACH &&
                    effect->next[CORTEX_M_SP] == value_in(CORTEX_M_SP)
                ? region_use_page(region, address)
                : NULL;
    for (uint32_t number = 0; bytes && number < CORTEX_M_PC; number++) {
        if (effect->next[number] == only->data) {
            effect->next[number] = value_word((uint32_t)ldl_le_p(bytes));
            effect->transfer_count = 0;
        }
    }
}

static Value *add_offset(Value *pointer, Value *offset)
{
    return value_apply(INDEX_op_add_i64, pointer, value_apply(INDEX_op_extu_i32_i64, offset, NULL));
}

/* Where the host keeps its registers' upper halves clear, a low address is only a displacement. */
static HostAddress host_address(const void *start, Value *offset)
{
    if (TCG_TARGET_HAS_extrl_i64_i32 && (uintptr_t)start < INT32_MAX - UINT16_MAX) {
        return (HostAddress){offset, (intptr_t)start};
    }
    return (HostAddress){add_offset(value_constant((uintptr_t)start, TCG_TYPE_I64), offset), 0};
}

static Value *load(TCGOpcode code, HostAddress address, size_t offset)
{
    return value_define(value_unknown(code == INDEX_op_ld_i64 ? TCG_TYPE_I64 : TCG_TYPE_I32), code,
                        address.base, address.offset + (intptr_t)offset);
}

static TCGLabel *add_exit(ExitKind kind, const Transfer *transfer, WindowKind window)
{
    Exit exit = now.before;

    exit.kind = (uint8_t)kind;
    exit.window = (uint8_t)window;
    exit.size = (uint8_t)size_of(transfer);
    return exit_add(exit, now.flags, transfer->address);
}

static void check_alignment(const Transfer *transfer)
{
    const uint32_t mask = BIT(get_alignment_bits(get_memop(transfer->operation))) - 1;
    uint32_t offset = 0;
    Value *base = value_base(transfer->address, &offset);
    Value *excess = value_apply(INDEX_op_and_i32, value_add(base, offset & mask), value_word(mask));

    for (uint32_t i = 0; i < block.aligned_count; i++) {
        if (block.aligned[i] == excess) {
            return;
        }
    }
    if (mask && (mask > 3 || !value_is_aligned(transfer->address))) {
        block.aligned[block.aligned_count++] = excess;
        emit_branch((Condition){TCG_COND_NE, excess, value_word(0)},
                    add_exit(EXIT_RARE, transfer, WINDOWS));
    }
}

static Check *add_check(const Transfer *transfer, WindowKind kind)
{
    const Window *window = window_of(kind, now.mode);
    TCGLabel *miss = add_exit(EXIT_WINDOW, transfer, kind);
    Check *check = &block.checks[block.check_count++];
    HostAddress room;
    Value *found = NULL;

    check->base = value_base(transfer->address, &check->anchor);
    check->offset_in_window = value_add(transfer->address, -window->base);
    check->exit = exit_at(exit_count() - 1);
    emit_branch((Condition){TCG_COND_GEU, check->offset_in_window, value_word(window->size)}, miss);
    room = host_address(window->room, check->offset_in_window);
    found = load(INDEX_op_ld8u_i32, room, 0);
    value_compute(found);
    check->load = tcg_last_op();
    check->room_at = room.offset;
    check->comparison = emit_branch((Condition){TCG_COND_LTU, found, found}, miss);
    return check;
}

/* False if the check cannot take that access in. */
static bool widen(Check *check, WindowKind kind, uint32_t offset, uint32_t size)
{
    Exit *exit = check->exit;
    const int64_t start = (int32_t)(offset - check->anchor);
    const int64_t low = MIN(start, -exit->before);
    const int64_t high = MAX(start + size, exit->size - exit->before);

    if (high - low > MOST_ROOM ||
        (kind == WINDOW_FLASH_LOADS) != (exit->window == WINDOW_FLASH_LOADS)) {
        return false;
    }
    if (kind < exit->window) {
        check->room_at += window_of(kind, now.mode)->room - window_of(exit->window, now.mode)->room;
        exit->window = (uint8_t)kind;
    }
    exit->before = (uint8_t)-low;
    exit->size = (uint8_t)(high - low);
    check->load->args[2] = (TCGArg)(check->room_at + low);
    check->comparison->args[1] = tcgv_i32_arg(tcg_constant_i32(exit->size));
    return true;
}

static HostAddress through_window(const Transfer *transfer, WindowKind kind)
{
    uint32_t offset = 0;
    const Value *base = value_base(transfer->address, &offset);
    Check *check = block.checks;
    HostAddress address;

    while (check < block.checks + block.check_count &&
           (check->base != base || !widen(check, kind, offset, size_of(transfer)))) {
        check++;
    }
    if (check == block.checks + block.check_count) {
        widen(add_check(transfer, kind), kind, offset, size_of(transfer));
    }
    address = host_address(window_of(kind, now.mode)->bytes, check->offset_in_window);
    address.offset += (int32_t)(offset - check->anchor);
    return address;
}

/* For an exit that only tells a load from a store. */
static WindowKind window_of_access(const Transfer *transfer)
{
    return transfer->is_store ? WINDOW_SRAM_STORES : WINDOW_SRAM_LOADS;
}

/* The result is the TLB's entry. It must have those flags, and the access must not leave the page.
 */
static HostAddress check_tlb(const Transfer *transfer, uint32_t flags, TCGLabel *miss)
{
    const CPUTLBDescFast *tlb = &env_tlb(current_cpu->env_ptr)->f[now.mode];
    const uint32_t last = size_of(transfer) - 1;
    Value *shifted = value_apply(INDEX_op_shr_i32, transfer->address,
                                 value_word(ARM_PAGE_BITS - CPU_TLB_ENTRY_BITS));
    const HostAddress entry = host_address(
        tlb->table, value_apply(INDEX_op_and_i32, shifted, value_word((uint32_t)tlb->mask)));
    /* A device's address must also be aligned. */
    Value *page = value_apply(INDEX_op_and_i32, value_add(transfer->address, flags ? 0 : last),
                              value_word(-(uint32_t)ARM_PAGE_SIZE | (flags ? last : 0)));
    const size_t tag =
        transfer->is_store ? offsetof(CPUTLBEntry, addr_write) : offsetof(CPUTLBEntry, addr_read);

    emit_branch((Condition){TCG_COND_NE, load(INDEX_op_ld_i32, entry, tag), value_add(page, flags)},
                miss);
    return entry;
}

static HostAddress through_tlb(const Transfer *transfer)
{
    const HostAddress entry =
        check_tlb(transfer, 0, add_exit(EXIT_TLB, transfer, window_of_access(transfer)));

    return (HostAddress){
        add_offset(load(INDEX_op_ld_i64, entry, offsetof(CPUTLBEntry, addend)), transfer->address),
        0};
}

static void emit_transfer(const Transfer *transfer, HostAddress address)
{
    static const TCGOpcode loads[] = {
        [MO_UB] = INDEX_op_ld8u_i32, [MO_UW] = INDEX_op_ld16u_i32, [MO_UL] = INDEX_op_ld_i32,
        [MO_SB] = INDEX_op_ld8s_i32, [MO_SW] = INDEX_op_ld16s_i32, [MO_UQ] = INDEX_op_ld_i64};
    static const TCGOpcode stores[] = {INDEX_op_st8_i32, INDEX_op_st16_i32, INDEX_op_st_i32,
                                       INDEX_op_st_i64};
    const MemOp operation = get_memop(transfer->operation);

    if (transfer->is_store) {
        tcg_gen_op3(stores[operation & MO_SIZE], temp_arg(value_compute(transfer->data)),
                    temp_arg(value_compute(address.base)), (TCGArg)address.offset);
    } else {
        value_define(transfer->data, loads[operation & MO_SSIZE], address.base, address.offset);
    }
}

/* Of a transfer in SRAM: a store clears a listener's marks, and a load must meet none. */
static void follow_marks(const Transfer *transfer)
{
    const TCGType type = transfer->data->is.type;
    Transfer marks = *transfer;
    uint32_t offset = 0;
    Value *base = value_base(transfer->address, &offset);
    const Check *check = block.checks + block.check_count - 1;

    while (check->base != base ||
           offset - check->anchor + check->exit->before >= check->exit->size) {
        check--;
    }
    if (!block.marks) {
        block.marks = load(INDEX_op_ld_i64,
                           (HostAddress){value_constant((uintptr_t)&listening, TCG_TYPE_I64), 0},
                           offsetof(Listening, marks));
    }
    marks.data = transfer->is_store ? value_constant(0, type) : value_unknown(type);
    emit_transfer(&marks, (HostAddress){add_offset(block.marks, check->offset_in_window),
                                        (int32_t)(offset - check->anchor)});
    if (!transfer->is_store) {
        emit_branch((Condition){TCG_COND_NE, marks.data, value_constant(0, type)},
                    add_exit(EXIT_RARE, transfer, WINDOWS));
    }
}

/* Of a function's result, whose upper half may hold anything. */
static Value *define_low_word(Value *unknown, Value *result)
{
    return value_define(unknown,
                        TCG_TARGET_HAS_extrl_i64_i32 ? INDEX_op_extrl_i64_i32 : INDEX_op_mov_i32,
                        result, 0);
}

static void reach_device(const Transfer *transfer)
{
    static const TCGOpcode narrowings[] = {[MO_UB] = INDEX_op_ext8u_i32,
                                           [MO_UW] = INDEX_op_ext16u_i32,
                                           [MO_UL] = INDEX_op_mov_i32,
                                           [MO_SB] = INDEX_op_ext8s_i32,
                                           [MO_SW] = INDEX_op_ext16s_i32};
    const MemOp operation = get_memop(transfer->operation);
    TCGLabel *miss = add_exit(EXIT_DEVICE, transfer, window_of_access(transfer));
    Value *stored = transfer->is_store
                        ? value_apply(narrowings[operation & MO_SIZE], transfer->data, NULL)
                        : value_word(0);
    Value *answer = value_unknown(TCG_TYPE_I64);
    const uint32_t access =
        size_of(transfer) | (now.mode & ARM_MMU_IDX_M_PRIV ? 0 : DEVICE_ACCESS_BY_USER);

    check_tlb(transfer, TLB_MMIO, miss);
    emit_call(transfer->is_store ? region_write_device : region_read_device, value_receive(answer),
              5,
              (TCGTemp *[]){value_compute(value_word(now.before.pc)),
                            value_compute(transfer->address), value_compute(stored),
                            slots[SLOT_BUDGET], value_compute(value_word(access))});
    tcg_gen_ld_i32(slot(SLOT_BUDGET), cpu_env, CPU_OFFSET(neg.icount_decr));
    emit_branch((Condition){TCG_COND_LT, answer, value_constant(0, TCG_TYPE_I64)}, miss);
    if (!transfer->is_store) {
        value_define(transfer->data, narrowings[operation & MO_SSIZE],
                     define_low_word(value_unknown(TCG_TYPE_I32), answer), 0);
    }
}

static void emit_actions(const Effect *effect)
{
    for (const Action *action = effect->actions; action < effect->actions + effect->action_count;
         action++) {
        TCGOp operation = action->operation;
        Value *result = action->outputs ? action->values[0] : NULL;
        TCGOp *emitted = NULL;

        for (uint32_t i = action->outputs; i < action->outputs + action->inputs; i++) {
            operation.args[i] = temp_arg(value_compute(action->values[i]));
        }
        if (result && operation.opc == INDEX_op_call && result->is.type == TCG_TYPE_I32) {
            result = value_unknown(TCG_TYPE_I64);
            define_low_word(action->values[0], result);
        }
        if (result) {
            operation.args[0] = temp_arg(value_receive(result));
        }
        emitted = tcg_emit_op(operation.opc);
        operation.link = emitted->link;
        *emitted = operation;
    }
}

void transfers_emit(const Effect *effect, Route route, Exit before, const Flags *flags,
                    uint32_t mode)
{
    const Transfer *transfers = effect->transfers;
    HostAddress addresses[G_N_ELEMENTS(effect->transfers)];
    const bool stores = effect->transfer_count && transfers->is_store;
    const WindowKind window = effect->transfer_count
                                  ? window_for(expected_address(transfers, before.pc), stores)
                                  : WINDOWS;

    now = (typeof(now)){before, flags, mode};
    if (route == BY_DEVICE) {
        reach_device(transfers);
        return;
    }
    for (uint32_t i = 0; i < effect->transfer_count; i++) {
        check_alignment(&transfers[i]);
        addresses[i] =
            route == BY_TLB ? through_tlb(&transfers[i]) : through_window(&transfers[i], window);
    }
    for (uint32_t i = 0; i < effect->transfer_count; i++) {
        if (is_translated_for(BLOCK_TESTS_MARKS) && window != WINDOW_FLASH_LOADS) {
            follow_marks(&transfers[i]);
        }
    }
    /* An instruction that stores first reads the FPU, and one that loads then writes it. */
    if (stores) {
        emit_actions(effect);
    }
    for (uint32_t i = 0; i < effect->transfer_count; i++) {
        emit_transfer(&transfers[i], addresses[i]);
    }
    if (!stores) {
        emit_actions(effect);
    }
}
