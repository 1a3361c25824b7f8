/* The ways out of a region. Each says which it is; those with the same flags compute them in one
 * place; and all end by storing the pinned registers and calling region_leave. */
#include "emulator/engine/qemu/regions/draft.h"

static struct {
    Exit exit;
    TCGLabel *label;
    Flags flags;
    Value *address;
    TCGLabel *flags_label;
} exits[MOST_EXITS];
static uint32_t count;

void exits_start(void)
{
    count = 0;
}

uint32_t exit_count(void)
{
    return count;
}

Exit *exit_at(uint32_t number)
{
    return &exits[number].exit;
}

TCGLabel *exit_add(Exit exit, const Flags *flags, Value *address)
{
    const Flags restated = flags_restate(flags);

    g_assert(count < MOST_EXITS);
    exits[count] = (typeof(*exits)){exit, gen_new_label(), restated,
                                    .address = address ? value_restate(address) : NULL};
    return exits[count++].label;
}

static void emit_exit(uint32_t number, TCGLabel *end)
{
    uint32_t first = 1;

    while (memcmp(&exits[first].flags, &exits[number].flags, sizeof(Flags)) != 0) {
        first++;
    }
    gen_set_label(exits[number].label);
    values_start_block();
    tcg_gen_movi_i32(slot(SLOT_EXIT), (int32_t)number);
    if (exits[number].address) {
        tcg_gen_mov_i32(slot(SLOT_ADDRESS), temp_tcgv_i32(value_compute(exits[number].address)));
    }
    if (first < number) {
        tcg_gen_br(exits[first].flags_label);
        return;
    }
    exits[number].flags_label = gen_new_label();
    gen_set_label(exits[number].flags_label);
    values_start_block();
    flags_assign(&exits[number].flags);
    tcg_gen_br(end);
}

/* The result has a bit for each slot. A device may ask for the link register. */
static uint32_t pin_slots(const uint32_t uses[SLOTS], bool has_calls)
{
    uint32_t passed_over = BIT(CORTEX_M_PC) | (has_calls ? BIT(CORTEX_M_LR) : 0);
    uint32_t pinned = 0;

    for (;;) {
        uint32_t best = SLOT_EXIT;

        for (uint32_t number = 0; number < SLOT_EXIT; number++) {
            best = !((pinned | passed_over) & BIT(number)) && uses[number] > uses[best] ? number
                                                                                        : best;
        }
        if (best == SLOT_EXIT || !tcg_pin_global(slots[best], has_calls)) {
            return pinned;
        }
        pinned |= BIT(best);
    }
}

static void move_slots(uint32_t which, void (*move)(TCGv_i32, TCGv_ptr, tcg_target_long))
{
    for (uint32_t number = 0; number < SLOT_BUDGET; number++) {
        if (which & BIT(number)) {
            move(slot(number), cpu_env, slots[number]->mem_offset);
        }
    }
}

/* Exit 0 is taken before the pinned registers are loaded. */
static void emit_entry(const Region *region, uint32_t pinned, TCGOp *entry)
{
    TCGOp *tail = tcg_last_op();
    TCGv_i32 stale = tcg_temp_new_i32();
    TCGv_i32 other = tcg_temp_new_i32();

    tcg_gen_ld_i32(stale, pointer_to(&region->epoch), 0);
    tcg_gen_ld_i32(other, pointer_to(&region_epoch), 0);
    tcg_gen_xor_i32(stale, stale, other);
    tcg_gen_ld_i32(other, cpu_env, slots[CORTEX_M_SP]->mem_offset);
    tcg_gen_andi_i32(other, other, 3);
    tcg_gen_or_i32(stale, stale, other);
    tcg_gen_brcondi_i32(TCG_COND_NE, stale, 0, exits[0].label);
    move_slots(pinned, tcg_gen_ld_i32);
    move_operations(tail, entry);
}

Region *exits_finish(const Region *head, const uint32_t uses[SLOTS], TCGOp *entry, bool has_calls)
{
    Region *region = g_malloc(sizeof *region + count * sizeof *region->exits);
    TCGLabel *end = gen_new_label();
    TCGLabel *leave = gen_new_label();
    TCGv_ptr code = tcg_temp_new_ptr();
    uint32_t pinned = 0;

    *region = *head;
    region->exits = (Exit *)(region + 1);
    for (uint32_t number = 0; number < count; number++) {
        region->exits[number] = exits[number].exit;
    }
    for (uint32_t number = 1; number < count; number++) {
        emit_exit(number, end);
    }
    gen_set_label(exits[0].label);
    tcg_gen_movi_i32(slot(SLOT_EXIT), 0);
    tcg_gen_br(leave);
    pinned = pin_slots(uses, has_calls);
    gen_set_label(end);
    move_slots(pinned & (BIT(GUEST_SLOTS) - 1), tcg_gen_st_i32);
    gen_set_label(leave);
    emit_call(region_leave, tcgv_ptr_temp(code), 4,
              (TCGTemp *[]){tcgv_ptr_temp(pointer_to(region)), slots[SLOT_EXIT], slots[SLOT_BUDGET],
                            slots[SLOT_ADDRESS]});
    tcg_gen_op1i(INDEX_op_goto_ptr, tcgv_ptr_arg(code));
    emit_entry(region, pinned, entry);
    return region;
}
