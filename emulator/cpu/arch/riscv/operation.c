/* What each instruction does to registers, for the checks and the audit. */
#include "emulator/cpu/arch/riscv/decode.h"
#include "emulator/cpu/arch/riscv/riscv.h"

/* x0 holds nothing. */
static uint64_t bit_of(uint32_t number)
{
    return number ? BIT(number) : 0;
}

static void move_from(CpuOperation *operation, uint32_t number)
{
    operation->flow = FLOW_MOVE;
    operation->operand = register_unless_zero(number);
}

static void describe_arithmetic(CpuOperation *operation, const RiscvInstruction *decoded)
{
    const uint32_t function = decoded->function;
    const bool has_value = decoded->kind == RV_IMMEDIATE;

    if (function == RV_ADD && !decoded->immediate && !decoded->rs1 != !decoded->rs2) {
        move_from(operation, decoded->rs1 | decoded->rs2);
    } else if (has_value && (function == RV_SLL || function == RV_SRL || function == RV_SRA)) {
        move_from(operation, decoded->rs1);
        operation->shift = (uint8_t)decoded->immediate;
        operation->shift_kind = function == RV_SLL   ? SHIFT_LEFT
                                : function == RV_SRL ? SHIFT_RIGHT
                                                     : SHIFT_ARITHMETIC;
    } else if (function == RV_AND || function == RV_OR) {
        operation->flow = function == RV_AND ? FLOW_AND : FLOW_OR;
        operation->from = (uint8_t)decoded->rs1;
        operation->operand = register_unless_zero(decoded->rs2);
        operation->constant = decoded->immediate;
    }
    if (operation->flow != FLOW_COMPUTED) {
        operation->uses = 0;
    }
}

/* The manual's hint: these two registers hold return addresses. */
static bool is_link(uint32_t number)
{
    return number == RISCV_RA || number == RISCV_T0;
}

void riscv_operation(CpuOperation *operation, uint32_t pc, uint32_t code)
{
    const RiscvInstruction decoded = riscv_decode(code);
    const bool jumps = decoded.kind == RV_JAL || decoded.kind == RV_JALR;
    const bool adjusts =
        (decoded.kind == RV_IMMEDIATE || decoded.kind == RV_REGISTER) && decoded.rs1 == RISCV_SP;

    *operation = (CpuOperation){
        .pc = pc | 1,
        .code = code,
        .uses = bit_of(decoded.rs1) | bit_of(decoded.rs2),
        .writes = bit_of(decoded.rd),
        .size = (uint8_t)riscv_size(code),
        .to = register_unless_zero(decoded.rd),
        .from = NO_REGISTER,
        .operand = NO_REGISTER,
        .calls = jumps && is_link(decoded.rd),
        .may_return = decoded.kind == RV_JALR && !is_link(decoded.rd),
        .branches_on_condition = decoded.kind == RV_BRANCH,
        .switches_stack = decoded.rd == RISCV_SP && !adjusts,
    };
    operation->is_notable = operation->calls || operation->may_return || decoded.rd == RISCV_SP;
    if (decoded.kind == RV_LOAD || decoded.kind == RV_ATOMIC) {
        operation->flow = FLOW_LOAD;
        operation->moved = operation->writes;
        operation->is_signed = decoded.kind == RV_LOAD && decoded.function < RV_WORD;
    } else if (decoded.kind == RV_STORE) {
        operation->flow = FLOW_STORE;
        operation->uses = bit_of(decoded.rs1);
        operation->to = (uint8_t)decoded.rs2;
        operation->moved = BIT(decoded.rs2);
    } else if (decoded.kind == RV_IMMEDIATE || decoded.kind == RV_REGISTER) {
        describe_arithmetic(operation, &decoded);
    } else if (decoded.kind == RV_CSR &&
               (decoded.function > RV_CSR_IMMEDIATE || decoded.immediate == CSR_MSCRATCH)) {
        operation->uses = 0; /* a handler parks any register in mscratch */
    }
}
