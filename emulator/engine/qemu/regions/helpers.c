#include "emulator/engine/qemu/regions/helpers.h"

#include "exec/helper-proto.h"

/* As MRS and MSR number them. */
enum { IPSR = 5, PSP = 9, PRIMASK = 16, BASEPRI_MAX = 18, CONTROL = 20 };

static TCGv_i32 operand(const TCGOp *call, uint32_t index)
{
    return temp_tcgv_i32(arg_temp(call->args[index]));
}

/* By up to 31 bits. */
static void emit_shift(TCGOp *call)
{
    const void *helper = tcg_call_func(call);
    TCGv_i32 count = tcg_temp_new_i32();
    TCGv_i32 carry = tcg_temp_new_i32();

    tcg_gen_andi_i32(count, operand(call, 3), 31);
    tcg_gen_subi_i32(carry, count, 1);
    if (helper == helper_shl_cc) {
        tcg_gen_not_i32(carry, carry);
    }
    tcg_gen_andi_i32(carry, carry, 31);
    tcg_gen_shr_i32(carry, operand(call, 2), carry);
    tcg_gen_andi_i32(carry, carry, 1);
    tcg_gen_movcond_i32(TCG_COND_EQ, slot(SLOT_CARRY), count, tcg_constant_i32(0), slot(SLOT_CARRY),
                        carry);
    (helper == helper_shl_cc   ? tcg_gen_shl_i32
     : helper == helper_shr_cc ? tcg_gen_shr_i32
                               : tcg_gen_sar_i32)(operand(call, 0), operand(call, 2), count);
    tcg_temp_free_i32(carry);
    tcg_temp_free_i32(count);
}

static void emit_flags(TCGv_i32 word)
{
    tcg_gen_mov_i32(slot(SLOT_NEGATIVE), word);
    tcg_gen_andc_i32(slot(SLOT_ZERO), tcg_constant_i32(CPSR_Z), word);
    tcg_gen_extract_i32(slot(SLOT_CARRY), word, 29, 1);
    tcg_gen_shli_i32(slot(SLOT_OVERFLOW), word, 3);
    tcg_gen_andi_i32(slot(SLOT_OVERFLOW), slot(SLOT_OVERFLOW), INT32_MIN);
}

static bool expand(TCGOp *call, RareOperand *rare)
{
    const void *helper = tcg_call_func(call);
    const bool is_signed = helper == helper_sdiv;
    const bool divides = is_signed || helper == helper_udiv;
    const bool shifts =
        helper == helper_shl_cc || helper == helper_shr_cc || helper == helper_sar_cc;

    if (!divides && !shifts &&
        (helper != helper_cpsr_write || (uint32_t)arg_temp(call->args[2])->val != CPSR_NZCV)) {
        return false;
    }
    /* What QEMU has freed still holds the operands. */
    memset(tcg_ctx->free_temps, 0, sizeof tcg_ctx->free_temps);
    if (divides) {
        *rare = (RareOperand){TCG_COND_LEU, is_signed, is_signed}; /* 0, and -1 */
        (is_signed ? tcg_gen_div_i32 : tcg_gen_divu_i32)(operand(call, 0), operand(call, 2),
                                                         operand(call, 3));
    } else if (shifts) {
        *rare = (RareOperand){TCG_COND_GTU, 0, 31};
        emit_shift(call);
    } else {
        emit_flags(operand(call, 1));
    }
    return true;
}

static bool only_computes(const char *name)
{
    static const char *const prefixes[] = {"vfp_",   "rbit",   "ssat",    "usat",
                                           "sxtb16", "uxtb16", "add_setq"};

    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i])) {
            return !g_str_equal(name, "vfp_set_fpscr");
        }
    }
    return false;
}

HelperUse helper_use(TCGOp *call, bool is_in_handler, RareOperand *rare)
{
    const void *helper = tcg_call_func(call);

    if (helper == helper_v7m_msr || helper == helper_v7m_mrs) {
        const uint32_t number = (uint32_t)arg_temp(call->args[TCGOP_CALLO(call) + 1])->val % 256;
        const bool is_apart =
            (number == PSP && is_in_handler) || (number >= PRIMASK && number <= BASEPRI_MAX);

        if (helper == helper_v7m_msr) {
            return is_apart ? HELPER_UNMASKS : HELPER_UNKNOWN;
        }
        return is_apart || number == IPSR || number == CONTROL ? HELPER_CALLED : HELPER_UNKNOWN;
    }
    /* None of those registers changes how code is translated. */
    if (helper == helper_rebuild_hflags_m32 || helper == helper_rebuild_hflags_m32_newel ||
        helper == helper_lookup_tb_ptr) {
        return HELPER_NEEDLESS;
    }
    if (expand(call, rare)) {
        return HELPER_EXPANDED;
    }
    return only_computes(tcg_call_info(call)->name) ? HELPER_CALLED : HELPER_UNKNOWN;
}
