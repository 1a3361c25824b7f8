/* The instructions that are not worth translating. Each is the last of its block, and has been
 * counted. */
#include "emulator/engine/qemu/riscv/riscv.h"

#include "exec/cpu_ldst.h"

/* What stands round an ebreak that is a semihosting call. */
enum { BEFORE_HOST_CALL = 0x01f01013, AFTER_HOST_CALL = 0x40705013 };

static void access_cycles(uint32_t number, uint32_t *value, bool is_write)
{
    EngineAccess access = {qemu_retired(), RISCV_CYCLES_ADDRESS + (number & CSR_HIGH_HALF ? 4 : 0),
                           4, .value = *value};

    if (riscv_csr_is_cycles(number)) {
        qemu_host_access(&access, is_write);
        *value = access.value;
    }
}

static bool access_csr(const RiscvInstruction *decoded, uint32_t *old)
{
    const uint32_t number = decoded->immediate;
    const uint32_t function = decoded->function % RV_CSR_IMMEDIATE;
    const uint32_t operand =
        decoded->function > RV_CSR_IMMEDIATE ? decoded->rs1 : riscv.state->x[decoded->rs1];
    CsrContext context = {riscv.board, riscv.board->state.instructions + qemu_retired() - 1, 0};

    access_cycles(number, &context.cycles, false);
    if (!riscv_read_csr(riscv.state, &context, number, old)) {
        return false;
    }
    if (function != RV_CSRRW && !decoded->rs1) {
        return true;
    }
    if (!riscv_write_csr(riscv.state, &context, number,
                         function == RV_CSRRW   ? operand
                         : function == RV_CSRRS ? *old | operand
                                                : *old & ~operand)) {
        return false;
    }
    access_cycles(number, &context.cycles, true);
    riscv_follow_state();
    return true;
}

static uint32_t combine(uint32_t function, uint32_t old, uint32_t operand)
{
    switch (function) {
    case RV_AMOADD:
        return old + operand;
    case RV_AMOXOR:
        return old ^ operand;
    case RV_AMOOR:
        return old | operand;
    case RV_AMOAND:
        return old & operand;
    case RV_AMOMIN:
    case RV_AMOMAX:
        return ((int32_t)old < (int32_t)operand) == (function == RV_AMOMIN) ? old : operand;
    case RV_AMOMINU:
    case RV_AMOMAXU:
        return (old < operand) == (function == RV_AMOMINU) ? old : operand;
    default:
        return operand;
    }
}

/* A reservation needs a data cache, and the chip has none. */
static void access_atomically(const RiscvInstruction *decoded, CpuAccess both[2], uintptr_t host_pc)
{
    CPURISCVState *env = &riscv.hart->qemu.env;
    const uint32_t address = riscv.state->x[decoded->rs1];
    const bool only_loads = decoded->function == RV_LR;

    if (address % 4) {
        riscv_raise(only_loads ? RISCV_LOAD_MISALIGNED : RISCV_STORE_MISALIGNED, address, host_pc);
    }
    if (only_loads || decoded->function == RV_SC) {
        device_misused(riscv.board->devices, "lr.w and sc.w always fault, as it has no data cache");
        riscv_raise(only_loads ? RISCV_LOAD_FAULT : RISCV_STORE_FAULT, address, host_pc);
    }
    probe_write(env, address, 4, riscv_cpu_mmu_index(env, false), host_pc);
    riscv.is_atomic = true;
    both[0] = (CpuAccess){address, 4, cpu_ldl_le_data_ra(env, address, host_pc), false};
    both[1] = (CpuAccess){
        address, 4, combine(decoded->function, both[0].value, riscv.state->x[decoded->rs2]), true};
    riscv.is_atomic = false;
    cpu_stl_le_data_ra(env, address, both[1].value, host_pc);
}

static bool is_host_call(uint32_t pc, uint32_t code)
{
    return code == RISCV_EBREAK &&
           instruction_fetch(riscv.board, pc - 4).code == BEFORE_HOST_CALL &&
           instruction_fetch(riscv.board, pc + 4).code == AFTER_HOST_CALL;
}

static void break_at(uint32_t pc)
{
    if (riscv.board->state.has_debugger) {
        qemu_retire(UINT64_MAX); /* it has not run */
        qemu_stop(ENGINE_BREAKPOINT);
    } else {
        riscv_trap(RISCV_BREAKPOINT, pc);
    }
}

static void fail_fetch(uint32_t pc)
{
    const uint32_t address = riscv_may_execute(pc) ? pc + 2 : pc;

    riscv.is_protected = board_bytes_at(riscv.board, address, 2) != NULL;
    riscv_trap(RISCV_FETCH_FAULT, address);
}

/* Carries out one that cannot fail any more. */
static void complete(const RiscvInstruction *decoded, uint32_t code, const CpuAccess *accesses)
{
    RiscvState *state = riscv.state;
    const uint32_t pc = state->pc;

    if (decoded->kind == RV_MRET) {
        riscv_return_from_trap();
    } else if (decoded->kind != RV_JAL) {
        state->pc += riscv_size(code);
    }
    if (decoded->kind == RV_FENCE_I) {
        core_empty_cache(riscv.core);
        riscv_forget_lines();
    } else if (decoded->kind == RV_WFI || decoded->kind == RV_JAL) {
        state->wait = decoded->kind == RV_WFI ? RISCV_WAITING : RISCV_AWAKE;
        qemu_stop(ENGINE_BUDGET);
    } else if (decoded->kind == RV_EBREAK) {
        qemu_stop(ENGINE_HOST_CALL);
    }
    if (riscv.listener) {
        riscv_report(pc, code, accesses, decoded->kind == RV_ATOMIC ? 2 : 0);
        if (decoded->kind == RV_MRET) {
            riscv.listener->resumed(riscv.listener, state->pc, state->x[RISCV_SP]);
        }
    }
    if (decoded->kind == RV_ECALL) {
        state->pc = pc;
        riscv_trap(state->is_user ? RISCV_USER_CALL : RISCV_MACHINE_CALL, 0);
    }
}

/* A jump comes here only if it is to itself, so that the run ends and the CPU is found parked. */
void HELPER(interpret)(G_GNUC_UNUSED CPURISCVState *env, uint32_t code)
{
    RiscvState *state = riscv.state;
    const RiscvInstruction decoded = riscv_decode(code);
    CpuAccess accesses[2] = {0};
    uint32_t result = 0;

    qemu_forget_loop();
    if (code == CANNOT_BE_FETCHED) {
        fail_fetch(state->pc);
    } else if (decoded.kind == RV_ILLEGAL || (decoded.kind == RV_MRET && state->is_user) ||
               (decoded.kind == RV_CSR && !access_csr(&decoded, &result))) {
        riscv_trap(RISCV_ILLEGAL, code);
    } else if (decoded.kind == RV_EBREAK && !is_host_call(state->pc, code)) {
        break_at(state->pc);
    } else {
        if (decoded.kind == RV_ATOMIC) {
            access_atomically(&decoded, accesses, GETPC());
            result = accesses[0].value;
        }
        state->x[decoded.rd] = decoded.rd ? result : 0;
        complete(&decoded, code, accesses);
    }
}
