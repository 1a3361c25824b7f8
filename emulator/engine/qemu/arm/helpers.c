/* Shorter versions of the helpers that translated code calls most: for a computed jump, such as a
 * return, and for a word of a device. They replace QEMU's, and leave all that is unusual to it. */
#include "emulator/engine/qemu/arm/arm.h"

#include "accel/tcg/tb-hash.h"
#include "exec/helper-proto.h"
#include "hw/core/tcg-cpu-ops.h"
#include "internals.h"
#include "tcg/tcg-ldst.h"
#include "tcg/tcg.h"

/* As cpu_get_tb_cpu_state gives them for Armv7-M, outside an IT block. */
static uint64_t block_flags(const CPUARMState *env)
{
    const uint32_t *fpccr = env->v7m.fpccr;
    CPUARMTBFlags flags = env->hflags;

    if (fpccr[M_REG_NS] & R_V7M_FPCCR_ASPEN_MASK &&
        !(env->v7m.control[M_REG_S] & R_V7M_CONTROL_FPCA_MASK)) {
        flags.flags2 |= R_TBFLAG_M32_NEW_FP_CTXT_NEEDED_MASK;
    }
    if (fpccr[fpccr[M_REG_S] & R_V7M_FPCCR_S_MASK ? M_REG_S : M_REG_NS] & R_V7M_FPCCR_LSPACT_MASK) {
        flags.flags2 |= R_TBFLAG_M32_LSPACT_MASK;
    }
    if (env->v7m.ltpsize >= 4) {
        flags.flags2 |= R_TBFLAG_M32_MVE_NO_PRED_MASK;
    }
    flags.flags2 |= (uint32_t)env->thumb << R_TBFLAG_AM32_THUMB_SHIFT |
                    env->condexec_bits << R_TBFLAG_AM32_CONDEXEC_SHIFT;
    return (uint64_t)flags.flags << 32 | flags.flags2;
}

/* QEMU's own loop finds or translates any other block, and stops at breakpoints. */
const void *helper_lookup_tb_ptr(CPUArchState *env)
{
    const CPUState *cpu = env_cpu(env);
    const uint32_t pc = env->regs[CORTEX_M_PC];
    const TranslationBlock *block = cpu->tb_jmp_cache->array[tb_jmp_cache_hash_func(pc)].tb;

    if (block && block->pc == pc && block->cflags == cpu->tcg_cflags &&
        ((uint64_t)block->flags << 32 | block->cs_base) == block_flags(env) &&
        (QTAILQ_EMPTY(&cpu->breakpoints) || !(*hook_mark(pc) & HOOK_MARK_STARTS_BLOCK))) {
        return block->tc.ptr;
    }
    return tcg_code_gen_epilogue;
}

/* The tag of a device's page, which an address that is not aligned never equals. */
static bool is_device(const CPUArchState *env, target_ulong tag, uint32_t address)
{
    return tag == ((address & (-(uint32_t)ARM_PAGE_SIZE | 3)) | TLB_MMIO) &&
           env_neg((CPUArchState *)env)->at_last_insn;
}

static bool is_user(MemOpIdx operation)
{
    return !(get_mmuidx(operation) & ARM_MMU_IDX_M_PRIV);
}

void qemu_raise_bus_fault(uint32_t address, bool is_store, MemOpIdx operation, uintptr_t host_pc)
{
    current_cpu->cc->tcg_ops->do_transaction_failed(
        current_cpu, address, address, memop_size(get_memop(operation)),
        is_store ? MMU_DATA_STORE : MMU_DATA_LOAD, (int)get_mmuidx(operation),
        (MemTxAttrs){.user = is_user(operation)}, MEMTX_ERROR, host_pc);
}

tcg_target_ulong helper_le_ldul_mmu(CPUArchState *env, target_ulong addr, MemOpIdx oi,
                                    uintptr_t retaddr)
{
    uint64_t value = 0;

    if (!is_device(env, tlb_entry(env, get_mmuidx(oi), addr)->addr_read, addr)) {
        return cpu_ldl_le_mmu(env, addr, oi, retaddr);
    }
    if (!hook_io_read(addr, 4, is_user(oi), retaddr, &value)) {
        qemu_raise_bus_fault(addr, false, oi, retaddr);
    }
    return value;
}

void helper_le_stl_mmu(CPUArchState *env, target_ulong addr, uint32_t val, MemOpIdx oi,
                       uintptr_t retaddr)
{
    if (!is_device(env, tlb_entry(env, get_mmuidx(oi), addr)->addr_write, addr)) {
        cpu_stl_le_mmu(env, addr, val, oi, retaddr);
    } else if (!hook_io_write(addr, 4, is_user(oi), retaddr, val)) {
        qemu_raise_bus_fault(addr, true, oi, retaddr);
    }
}
