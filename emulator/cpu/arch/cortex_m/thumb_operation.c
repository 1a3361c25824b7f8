/* What a Thumb instruction does to registers, from Capstone's operands. */
#include <capstone.h>

#include "emulator/cpu/arch/cortex_m/cortex_m.h"
#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "emulator/cpu/operation.h"

#define FLAG_N BIT(31)
#define FLAG_Z BIT(30)
#define FLAG_C BIT(29)
#define FLAG_V BIT(28)

static uint64_t register_bits(unsigned name)
{
    if (name >= ARM_REG_R0 && name <= ARM_REG_R12) {
        return BIT(name - ARM_REG_R0);
    }
    if (name >= ARM_REG_S0 && name <= ARM_REG_S31) {
        return UINT64_C(1) << (CORTEX_M_S0 + name - ARM_REG_S0);
    }
    if (name >= ARM_REG_D0 && name <= ARM_REG_D15) {
        return UINT64_C(3) << (CORTEX_M_S0 + 2 * (name - ARM_REG_D0));
    }
    return (name == ARM_REG_SP ? BIT(CORTEX_M_SP) : 0) |
           (name == ARM_REG_LR ? BIT(CORTEX_M_LR) : 0) |
           (name == ARM_REG_PC ? BIT(CORTEX_M_PC) : 0);
}

static uint64_t operand_bits(const cs_arm_op *operand)
{
    if (operand->type == ARM_OP_MEM) {
        return register_bits(operand->mem.base) | register_bits(operand->mem.index);
    }
    return operand->type == ARM_OP_REG ? register_bits((unsigned)operand->reg) : 0;
}

static uint64_t operands_bits(const cs_arm *arm, uint32_t first, uint32_t end)
{
    uint64_t bits = 0;

    for (uint32_t i = first; i < MIN(end, arm->op_count); i++) {
        bits |= operand_bits(&arm->operands[i]);
    }
    return bits;
}

static uint8_t lowest(uint64_t bits)
{
    return bits ? (uint8_t)__builtin_ctzll(bits) : NO_REGISTER;
}

static bool is_one_of(const cs_insn *decoded, const char *beginnings)
{
    g_auto(GStrv) each = g_strsplit(beginnings, " ", -1);

    for (char **beginning = each; *beginning; beginning++) {
        if (g_str_has_prefix(decoded->mnemonic, *beginning)) {
            return true;
        }
    }
    return false;
}

static void decode_transfer(CpuOperation *operation, const cs_insn *decoded, bool is_load)
{
    const cs_arm *arm = &decoded->detail->arm;
    const bool is_on_stack = is_one_of(decoded, "push pop vpush vpop");
    const uint32_t first = is_one_of(decoded, "ldm stm vldm vstm strex") ? 1 : 0;
    uint32_t end = first;
    uint64_t base = is_on_stack ? BIT(CORTEX_M_SP) : operands_bits(arm, 0, first);

    while (end < arm->op_count && arm->operands[end].type == ARM_OP_REG) {
        end++;
    }
    operation->flow = is_load ? FLOW_LOAD : FLOW_STORE;
    operation->is_signed = is_one_of(decoded, "ldrsb ldrsh");
    if (is_one_of(decoded, "strex")) {
        operation->writes = base;
        base = 0;
    }
    if (end < arm->op_count && arm->operands[end].type == ARM_OP_MEM) {
        base = register_bits(arm->operands[end].mem.base);
    }
    operation->uses = base | operands_bits(arm, end, arm->op_count);
    operation->moved = operands_bits(arm, first, end);
    operation->writes |=
        (is_load ? operation->moved : 0) | (arm->writeback || is_on_stack ? base : 0);
    if (is_one_of(decoded, "ldrd strd")) {
        operation->to = lowest(operands_bits(arm, 0, 1));
        operation->from = lowest(operands_bits(arm, 1, 2));
    }
}

/* The last operand. False if its shift is by a register or through the carry. */
static bool take_operand(CpuOperation *operation, const cs_arm_op *last)
{
    static const uint8_t kinds[] = {[ARM_SFT_ASR] = SHIFT_ARITHMETIC,
                                    [ARM_SFT_LSR] = SHIFT_RIGHT,
                                    [ARM_SFT_ROR] = SHIFT_ROTATE};

    operation->operand = lowest(operand_bits(last));
    operation->constant = last->type == ARM_OP_IMM ? (uint32_t)last->imm : 0;
    operation->shift = (uint8_t)last->shift.value;
    operation->shift_kind = last->shift.type <= ARM_SFT_ROR ? kinds[last->shift.type] : 0;
    return last->shift.type <= ARM_SFT_ROR;
}

static uint32_t low_bits(int32_t count)
{
    return (uint32_t)((UINT64_C(1) << CLAMP(count, 0, 32)) - 1);
}

static Flow decode_field(CpuOperation *operation, const cs_insn *decoded)
{
    const cs_arm *arm = &decoded->detail->arm;
    const int32_t position = arm->operands[arm->op_count - 2].imm & 31;
    const uint32_t bits = low_bits(arm->operands[arm->op_count - 1].imm);
    const bool inserts = is_one_of(decoded, "bfi bfc");

    operation->operand = lowest(operands_bits(arm, 1, 2));
    operation->shift = (uint8_t)position;
    operation->shift_kind = inserts ? SHIFT_LEFT : SHIFT_RIGHT;
    operation->constant = inserts ? bits << position : bits;
    operation->is_signed = decoded->id == ARM_INS_SBFX;
    return inserts ? FLOW_INSERT : FLOW_EXTRACT;
}

static Flow decode_shift(CpuOperation *operation, const cs_insn *decoded)
{
    const cs_arm *arm = &decoded->detail->arm;

    if (operation->operand != NO_REGISTER) { /* the amount, unless it came as the operand's shift */
        return operation->shift ? FLOW_MOVE : FLOW_COMPUTED;
    }
    operation->operand = lowest(operands_bits(arm, arm->op_count - 2U, arm->op_count - 1U));
    operation->shift = (uint8_t)operation->constant;
    operation->shift_kind = decoded->id == ARM_INS_LSL   ? SHIFT_LEFT
                            : decoded->id == ARM_INS_LSR ? SHIFT_RIGHT
                                                         : SHIFT_ARITHMETIC;
    return FLOW_MOVE;
}

static Flow decode_flow(CpuOperation *operation, const cs_insn *decoded)
{
    const cs_arm *arm = &decoded->detail->arm;

    if (arm->op_count < 2 || !take_operand(operation, &arm->operands[arm->op_count - 1])) {
        return FLOW_COMPUTED;
    }
    operation->from = lowest(operands_bits(arm, arm->op_count - 2U, arm->op_count - 1U));
    switch (decoded->id) {
    case ARM_INS_MOV:
    case ARM_INS_MVN:
    case ARM_INS_VMOV:
        return arm->op_count == 2 && __builtin_popcountll(operation->writes) == 1 ? FLOW_MOVE
                                                                                  : FLOW_COMPUTED;
    case ARM_INS_LSL:
    case ARM_INS_LSR:
    case ARM_INS_ASR:
        return decode_shift(operation, decoded);
    case ARM_INS_AND:
    case ARM_INS_TST:
        return FLOW_AND;
    case ARM_INS_BIC:
        return FLOW_AND_NOT;
    case ARM_INS_ORR:
        return FLOW_OR;
    case ARM_INS_MOVT:
        operation->constant = 0xffff0000;
        return FLOW_INSERT;
    case ARM_INS_BFI:
    case ARM_INS_BFC:
    case ARM_INS_UBFX:
    case ARM_INS_SBFX:
        return decode_field(operation, decoded);
    case ARM_INS_UXTB:
    case ARM_INS_UXTH:
    case ARM_INS_SXTB:
    case ARM_INS_SXTH:
        operation->constant = is_one_of(decoded, "uxtb sxtb") ? UINT8_MAX : UINT16_MAX;
        operation->is_signed = is_one_of(decoded, "sxt");
        return FLOW_EXTRACT;
    case ARM_INS_UXTAB:
    case ARM_INS_UXTAH:
    case ARM_INS_SXTAB:
    case ARM_INS_SXTAH:
        operation->constant = is_one_of(decoded, "uxtab sxtab") ? UINT8_MAX : UINT16_MAX;
        operation->uses = operands_bits(arm, 1, 2);
        return FLOW_ADD_PART;
    default:
        return FLOW_COMPUTED;
    }
}

static void decode_data(CpuOperation *operation, const cs_insn *decoded)
{
    const cs_arm *arm = &decoded->detail->arm;
    const bool compares = is_one_of(decoded, "cmp cmn tst teq");
    const bool is_long = is_one_of(decoded, "umull smull umlal smlal umaal smlsld") ||
                         (decoded->id == ARM_INS_VMOV && arm->op_count > 2 &&
                          __builtin_popcountll(operands_bits(arm, 0, 1)) == 1);
    const uint32_t results = compares || is_one_of(decoded, "vcmp msr vmsr") ? 0 : 1U + is_long;
    const bool accumulates =
        is_one_of(decoded, "umlal smlal umaal smlsld vmla vmls vnml vfm vfnm") ||
        (arm->op_count == 2 &&
         is_one_of(decoded, "add sub adc sbc and orr eor bic lsl lsr asr ror mul") &&
         arm->operands[1].shift.type == ARM_SFT_INVALID);

    operation->writes = operands_bits(arm, 0, results);
    operation->to = lowest(operation->writes);
    operation->sets_flags = arm->update_flags || compares;
    operation->flags_used = is_one_of(decoded, "adc sbc rrx") ? FLAG_C : 0;
    operation->flow = (uint8_t)decode_flow(operation, decoded);
    if (operation->flow == FLOW_COMPUTED || operation->writes & BIT(CORTEX_M_PC)) {
        operation->flow = FLOW_COMPUTED;
        operation->uses = operands_bits(arm, accumulates ? 0 : results, arm->op_count);
    }
    if (decoded->id == ARM_INS_MSR &&
        ((operation->code & 0xfe) == 8 || (operation->code & 0xff) == 20)) {
        operation->writes = BIT(CORTEX_M_SP); /* MSP, PSP or CONTROL */
    }
}

static uint32_t flags_tested(uint32_t condition)
{
    static const uint32_t flags[8] = {
        FLAG_Z, FLAG_C, FLAG_N, FLAG_V, FLAG_C | FLAG_Z, FLAG_N | FLAG_V, FLAG_N | FLAG_V | FLAG_Z};

    return flags[condition / 2 % 8];
}

static void decode_control(CpuOperation *operation, const cs_insn *decoded)
{
    const cs_arm *arm = &decoded->detail->arm;
    const bool has_condition = arm->cc != ARM_CC_AL && arm->cc != ARM_CC_INVALID;

    operation->uses = operands_bits(arm, 0, arm->op_count);
    operation->flags_used = has_condition ? flags_tested(arm->cc - ARM_CC_EQ) : 0;
    operation->calls = decoded->id == ARM_INS_BL || decoded->id == ARM_INS_BLX;
    operation->writes = operation->calls ? BIT(CORTEX_M_LR) : 0;
    operation->may_return = decoded->id == ARM_INS_BX;
    operation->branches_on_condition =
        (decoded->id == ARM_INS_B && has_condition) || is_one_of(decoded, "cb");
}

void thumb_operation(CpuOperation *operation, uint32_t pc, uint32_t code)
{
    static const unsigned controls[] = {ARM_INS_B,   ARM_INS_BL,   ARM_INS_BLX, ARM_INS_BX,
                                        ARM_INS_CBZ, ARM_INS_CBNZ, ARM_INS_TBB, ARM_INS_TBH,
                                        ARM_INS_IT,  ARM_INS_PLD};
    const cs_insn *decoded = thumb_disassemble(pc, code, 0);
    bool is_control = false;

    *operation = (CpuOperation){pc | 1,
                                code,
                                .size = (uint8_t)thumb_code_size(code),
                                .to = NO_REGISTER,
                                .from = NO_REGISTER,
                                .operand = NO_REGISTER};
    if (!decoded) {
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++) {
        is_control |= decoded->id == controls[i];
    }
    if (is_control) {
        decode_control(operation, decoded);
    } else if (is_one_of(decoded, "ld pop vld vpop st push vst vpush")) {
        decode_transfer(operation, decoded, is_one_of(decoded, "ld pop vld vpop"));
    } else {
        decode_data(operation, decoded);
    }
    operation->may_return |= (operation->writes & BIT(CORTEX_M_PC)) != 0;
    operation->switches_stack =
        operation->writes & BIT(CORTEX_M_SP) &&
        (!(operation->uses & BIT(CORTEX_M_SP)) || operation->moved & BIT(CORTEX_M_SP));
    operation->is_notable =
        operation->calls || operation->may_return || operation->writes & BIT(CORTEX_M_SP);
}
