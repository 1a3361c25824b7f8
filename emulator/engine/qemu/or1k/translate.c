/* The caches' fast path. Translated code compares a tag and reaches into the cache's own lines; it
 * calls out only on a miss. It uses none of QEMU's memory. */
#include "emulator/engine/qemu/or1k/or1k.h"

#include "emulator/cpu/arch/or1k/operation.h"
#include "emulator/engine/qemu/emit.h"
#include "emulator/engine/qemu/listening.h"

#include "exec/helper-gen.h"
#include "translate.h"

// clang-format off
enum {
    L_BNF = 0x03, L_BF, L_NOP, L_JR = 0x11, L_JALR, L_LWA = 0x1b,
    L_LWZ = 0x21, L_LWS, L_LBZ, L_LBS, L_LHZ, L_LHS, L_ADDI, L_ADDIC, L_ORI = 0x2a,
    L_SWA = 0x33, L_SW = 0x35, L_SB, L_SH, L_ALU,
};
// clang-format on

typedef struct {
    TCGv base;
    int32_t offset;
    uint32_t size;
} Operand;

/* Of the block that is being translated: its latest jump, if that is conditional. */
static struct {
    bool is_known;
    uint32_t target;
} branch;

static TCGv source(const DisasContext *dc, uint32_t word, int32_t first_bit)
{
    const uint32_t number = extract32(word, first_bit, 5);

    return number ? cpu_regs[number] : dc->R0;
}

static void count(uint64_t *counter)
{
    TCGv_i64 value = tcg_temp_new_i64();

    tcg_gen_ld_i64(value, pointer_to(or1k.path.caches), (char *)counter - (char *)or1k.path.caches);
    tcg_gen_addi_i64(value, value, 1);
    tcg_gen_st_i64(value, pointer_to(or1k.path.caches), (char *)counter - (char *)or1k.path.caches);
    tcg_temp_free_i64(value);
}

static void call_fetch(uint32_t pc, uint32_t word)
{
    gen_helper_fetch(cpu_env, tcg_constant_i32((int32_t)pc), tcg_constant_i32((int32_t)word));
}

static void check_fetch(const DisasContext *dc, uint32_t pc, uint32_t word)
{
    const Cache *cache = &or1k.path.caches->code;

    if (dc->tb_flags & SR_IME || or1k_fetches_uncached(dc->tb_flags, pc) || pc % 4) {
        call_fetch(pc, word);
    } else if (dc->base.num_insns == 1 || pc % MEMGUARD_LINE == 0) {
        TCGLabel *hit = gen_new_label();
        TCGv tag = tcg_temp_new();

        tcg_gen_ld_i32(tag, pointer_to(&cache->tags[cache_index(cache, pc)]), 0);
        tcg_gen_brcondi_i32(TCG_COND_EQ, tag, (int32_t)line_address(pc), hit);
        tcg_temp_free(tag);
        call_fetch(pc, word);
        gen_set_label(hit);
    }
}

static TCGv address_of(Operand operand)
{
    TCGv address = tcg_temp_new();

    tcg_gen_addi_i32(address, operand.base, operand.offset);
    return address;
}

/* The caches' address on the host, plus these bits of the operand's, shifted. */
static TCGv_ptr index_caches(TCGv address, uint32_t mask, int32_t shift)
{
    TCGv offset = tcg_temp_new();
    TCGv_ptr pointer = tcg_temp_new_ptr();

    tcg_gen_andi_i32(offset, address, (int32_t)mask);
    tcg_gen_shri_i32(offset, offset, shift);
    tcg_gen_extu_i32_i64((TCGv_i64)pointer, offset);
    tcg_gen_add_ptr(pointer, pointer, pointer_to(or1k.path.caches));
    tcg_temp_free(offset);
    return pointer;
}

static bool has_fast_path(const DisasContext *dc)
{
    return (dc->tb_flags & (SR_DCE | SR_DME)) == SR_DCE && QTAILQ_EMPTY(&or1k.cpu->watchpoints) &&
           !(tb_cflags(dc->base.tb) & BLOCK_REPORTS_ALL);
}

/* An address that is not aligned keeps a low bit, and so matches no tag. */
static void branch_on_hit(Operand operand, size_t tags, TCGLabel *hit)
{
    TCGv address = address_of(operand);
    TCGv_ptr place = index_caches(address, or1k.path.caches->data.size - MEMGUARD_LINE, 2);
    TCGv tag = tcg_temp_new();

    tcg_gen_ld_i32(tag, place, (tcg_target_long)tags);
    tcg_gen_andi_i32(address, address, -MEMGUARD_LINE | (int32_t)(operand.size - 1));
    tcg_gen_brcond_i32(TCG_COND_EQ, address, tag, hit);
    tcg_temp_free(tag);
    tcg_temp_free_ptr(place);
    tcg_temp_free(address);
}

static void swap_bytes(TCGv to, TCGv from, uint32_t size)
{
    if (size == 4) {
        tcg_gen_bswap32_i32(to, from);
    } else if (size == 2) {
        tcg_gen_bswap16_i32(to, from, TCG_BSWAP_OZ);
    } else {
        tcg_gen_mov_i32(to, from);
    }
}

static void access_line(Operand operand, TCGv value, bool is_store)
{
    typedef void Move(TCGv_i32 value, TCGv_ptr base, tcg_target_long offset);
    static Move *const loads[] = {[1] = tcg_gen_ld8u_i32, tcg_gen_ld16u_i32, [4] = tcg_gen_ld_i32};
    static Move *const stores[] = {[1] = tcg_gen_st8_i32, tcg_gen_st16_i32, [4] = tcg_gen_st_i32};
    MemguardCounters *counters = &or1k.path.caches->counters;
    TCGv word = address_of(operand);
    TCGv_ptr place = index_caches(word, or1k.path.caches->data.size - 1, 0);

    if (is_store) {
        swap_bytes(word, value, operand.size);
        stores[operand.size](word, place, offsetof(Caches, data.lines));
    } else {
        loads[operand.size](word, place, offsetof(Caches, data.lines));
        swap_bytes(value, word, operand.size);
    }
    count(is_store ? &counters->write_hits : &counters->read_hits);
    tcg_temp_free_ptr(place);
    tcg_temp_free(word);
}

static void call_out(Operand operand, TCGv value, bool is_store)
{
    TCGv address = address_of(operand);
    TCGv size = tcg_constant_i32((int32_t)operand.size);

    if (is_store) {
        gen_helper_store(cpu_env, address, size, value);
    } else {
        gen_helper_load(value, cpu_env, address, size);
    }
    tcg_temp_free(address);
}

static void access_data(const DisasContext *dc, Operand operand, TCGv value, bool is_store)
{
    TCGLabel *hit = NULL;
    TCGLabel *done = NULL;

    if (!has_fast_path(dc)) {
        call_out(operand, value, is_store);
        return;
    }
    hit = gen_new_label();
    done = gen_new_label();
    branch_on_hit(operand,
                  is_store ? offsetof(Caches, data.dirty_tags) : offsetof(Caches, data.tags), hit);
    call_out(operand, value, is_store);
    tcg_gen_br(done);
    gen_set_label(hit);
    access_line(operand, value, is_store);
    gen_set_label(done);
}

static void translate_load(DisasContext *dc, uint32_t word, uint32_t size)
{
    const uint32_t opcode = word >> 26;
    const Operand operand = {source(dc, word, 16), sextract32(word, 0, 16), size};
    TCGv target = cpu_regs[extract32(word, 21, 5)];

    access_data(dc, operand, target, false);
    if (opcode == L_LBS) {
        tcg_gen_ext8s_i32(target, target);
    } else if (opcode == L_LHS) {
        tcg_gen_ext16s_i32(target, target);
    }
    dc->R0 = target == cpu_regs[0] ? target : dc->R0;
}

static void translate_store(const DisasContext *dc, uint32_t word, uint32_t size)
{
    const Operand operand = {source(dc, word, 16),
                             sextract32(word, 21, 5) * 2048 + (int32_t)extract32(word, 0, 11),
                             size};

    access_data(dc, operand, source(dc, word, 11), true);
}

/* The jump takes the exception, not its target; a fetch from there raises it. */
static void check_jump(const DisasContext *dc, uint32_t word)
{
    TCGLabel *aligned = gen_new_label();
    TCGv low_bits = tcg_temp_new();

    tcg_gen_andi_i32(low_bits, source(dc, word, 11), 3);
    tcg_gen_brcondi_i32(TCG_COND_EQ, low_bits, 0, aligned);
    tcg_temp_free(low_bits);
    gen_helper_fetch(cpu_env, source(dc, word, 11), dc->zero);
    gen_set_label(aligned);
}

static void call_host(DisasContext *dc, uint32_t call)
{
    gen_helper_host_call(cpu_env, tcg_constant_i32((int32_t)call));
    dc->base.max_insns = dc->base.num_insns;
}

static void translate_nop(DisasContext *dc, uint32_t word)
{
    const uint32_t call = word & 0xffff;

    if (extract32(word, 24, 2) == 1 && (call == OR1K_NOP_EXIT || call == OR1K_NOP_REPORT ||
                                        call == OR1K_NOP_PUT || call == OR1K_NOP_EXIT_SILENTLY)) {
        call_host(dc, call);
    }
}

/* False to leave the rest of it to QEMU. */
static bool translate_ours(DisasContext *dc, uint32_t word)
{
    static const uint8_t loaded[64] = {
        [L_LWZ] = 4, [L_LWS] = 4, [L_LBZ] = 1, [L_LBS] = 1, [L_LHZ] = 2, [L_LHS] = 2};
    static const uint8_t stored[64] = {[L_SW] = 4, [L_SB] = 1, [L_SH] = 2};
    const uint32_t opcode = word >> 26;

    if (loaded[opcode]) {
        translate_load(dc, word, loaded[opcode]);
    } else if (stored[opcode]) {
        translate_store(dc, word, stored[opcode]);
    } else if (opcode == L_NOP) {
        translate_nop(dc, word);
    } else if (opcode == L_BF || opcode == L_BNF) {
        branch.is_known = true;
        branch.target = or1k_jump_target(dc->base.pc_next, word);
        dc->jmp_pc_imm = UINT32_MAX;
    } else if (opcode == L_JR || opcode == L_JALR) {
        check_jump(dc, word);
        branch.is_known = false;
        dc->jmp_pc_imm = UINT32_MAX;
    }
    return loaded[opcode] || stored[opcode];
}

/* QEMU lacks l.extws and l.extwz, which on 32 bits are an l.ori with 0. */
static uint32_t without_word_extension(uint32_t word)
{
    return word >> 26 == L_ALU && (word & 0x38f) == 0x00d
               ? (uint32_t)L_ORI << 26 | (word & 0x03ff0000)
               : word;
}

typedef bool Decoder(DisasContext *dc, uint32_t word);

/* QEMU would raise a range exception for a sum's carry too. */
static bool translate_in_qemu(DisasContext *dc, Decoder *decode, uint32_t word)
{
    const uint32_t opcode = word >> 26;
    const bool adds =
        opcode == L_ADDI || opcode == L_ADDIC || (opcode == L_ALU && (word & 0x30f) <= 2);

    if (!adds || !(dc->tb_flags & SR_OVE)) {
        return decode(dc, word);
    }
    dc->tb_flags ^= SR_OVE;
    decode(dc, word);
    dc->tb_flags ^= SR_OVE;
    gen_helper_ove_ov(cpu_env);
    return true;
}

bool hook_or1k_translate(DisasContext *dc, Decoder *decode)
{
    const uint32_t pc = dc->base.pc_next;
    const uint32_t word = or1k_instruction_at(pc);

    branch.is_known &= dc->base.num_insns > 1 && dc->delayed_branch;
    check_fetch(dc, pc, word);
    if (pc == OR1K_RESET_VECTOR) {
        call_host(dc, OR1K_JUMPS_TO_RESET);
    } else if (pc == OR1K_RESET_VECTOR - 4 && !word) {
        call_host(dc, OR1K_SLIDES_TO_RESET);
    }
    if (word >> 26 == L_LWA || word >> 26 == L_SWA) {
        return false; /* QEMU has them, but they are younger than the OR1200 */
    }
    if (!translate_ours(dc, word) && !translate_in_qemu(dc, decode, without_word_extension(word))) {
        return false;
    }
    /* Afterwards, as an instruction may be started more than once. */
    if (or1k_fetches_uncached(dc->tb_flags, pc)) {
        count(&or1k.path.caches->counters.uncached_fetches);
    }
    return true;
}

/* A block is translated for r0 being zero, or not, and for the page that the MMU gave it. */
static void jump(DisasContext *dc, uint32_t target, uint32_t exit)
{
    const bool chains =
        dc->R0 == dc->zero && translator_use_goto_tb(&dc->base, target) &&
        (!(dc->tb_flags & SR_IME) || target / OR1K_PAGE == dc->base.pc_first / OR1K_PAGE);

    if (chains) {
        tcg_gen_goto_tb(exit);
    }
    tcg_gen_movi_i32(cpu_pc, (int32_t)target);
    if (chains) {
        tcg_gen_exit_tb(dc->base.tb, exit);
    } else {
        tcg_gen_lookup_and_goto_ptr();
    }
}

/* QEMU looks up the block after every conditional branch; we chain both ways. */
bool hook_or1k_end_block(DisasContext *dc)
{
    if (dc->base.is_jmp == DISAS_TOO_MANY) {
        jump(dc, dc->base.pc_next, 0);
    } else if (dc->base.is_jmp == DISAS_JUMP && dc->jmp_pc_imm != UINT32_MAX) {
        tcg_gen_discard_i32(jmp_pc);
        jump(dc, dc->jmp_pc_imm, 0);
    } else if (dc->base.is_jmp == DISAS_JUMP && branch.is_known) {
        TCGLabel *not_taken = gen_new_label();

        tcg_gen_brcondi_i32(TCG_COND_NE, jmp_pc, (int32_t)branch.target, not_taken);
        jump(dc, branch.target, 0);
        gen_set_label(not_taken);
        jump(dc, dc->base.pc_next, 1);
    } else {
        return false;
    }
    return true;
}
