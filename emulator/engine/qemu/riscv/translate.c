/* RV32IMAC into QEMU's operations. Before each line of flash, a block tests that the line is in the
 * cache, and leaves if it is not. It leaves in the same way if an access that is taken to be to
 * SRAM is not. For a listener, each instruction is a block of its own. */
#include "emulator/engine/qemu/riscv/riscv.h"

#include "exec/translator.h"
#include "tcg/tcg-op.h"

#include "exec/gen-icount.h"
#include "exec/helper-gen.h"

enum { MOST_EXITS = 64, EXITS_OF_AN_INSTRUCTION = 3 };

typedef struct {
    TCGLabel *label;
    uint32_t pc, line;
    int32_t instructions_before;
} Exit;

/* Earlier tests have shown that a register plus each of these displacements is in SRAM. */
typedef struct {
    int32_t lowest, highest;
    uint32_t size; /* of the widest access, to which the register is aligned; 0 if none */
} Tested;

typedef struct {
    DisasContextBase base;
    uint32_t pc, code; /* of the latest instruction */
    Exit exits[MOST_EXITS];
    uint32_t exit_count;
    uint32_t line; /* the latest that has been tested */
    bool has_stored;
    Tested tested[RISCV_GPRS];
} Block;

static TCGv registers[RISCV_GPRS], program_counter;
static bool sram_has_had_code;

void riscv_start_translator(void)
{
    for (uint32_t i = 1; i < RISCV_GPRS; i++) {
        registers[i] =
            tcg_global_mem_new(cpu_env, (intptr_t)(i * sizeof(uint32_t)), riscv_register_names[i]);
    }
    program_counter = tcg_global_mem_new(cpu_env, offsetof(RiscvState, pc), "pc");
}

static TCGv constant(uint32_t value)
{
    return tcg_constant_i32((int32_t)value);
}

static TCGv source(uint32_t number)
{
    return number ? registers[number] : constant(0);
}

static bool listens(const Block *block)
{
    return block->base.tb->flags & BLOCK_LISTENS;
}

static TCGLabel *add_exit(Block *block, uint32_t line)
{
    Exit *exit = &block->exits[block->exit_count++];

    *exit = (Exit){gen_new_label(), block->pc, line, block->base.num_insns - 1};
    if (block->exit_count + EXITS_OF_AN_INSTRUCTION > MOST_EXITS) {
        block->base.max_insns = block->base.num_insns;
    }
    return exit->label;
}

static void check_line(Block *block, uint32_t address)
{
    TCGv is_cached = NULL;

    /* Only QEMU's own stores find the blocks that they make stale. */
    if (address - riscv.sram->spec->base < riscv.sram->spec->size && !sram_has_had_code) {
        sram_has_had_code = true;
        tb_flush(riscv.cpu);
    }
    if (!riscv_is_in_flash(address) || block->line == riscv_line_of(address)) {
        return;
    }
    block->line = riscv_line_of(address);
    is_cached = tcg_temp_new();
    tcg_gen_ld8u_i32(is_cached, cpu_env, HART_OFFSET(is_cached) + block->line);
    tcg_gen_brcondi_i32(TCG_COND_EQ, is_cached, 0, add_exit(block, block->line));
    tcg_temp_free(is_cached);
}

/* A call whose result is jumped to does not count against an idle loop: see the patches. */
static void emit_exit(const Block *block, const Exit *exit)
{
    const uint32_t not_run = (uint32_t)(block->base.num_insns - exit->instructions_before);
    TCGv_ptr next = tcg_temp_new_ptr();

    gen_set_label(exit->label);
    tcg_gen_mov_i32(program_counter, constant(exit->pc));
    gen_helper_fetch_line(next, cpu_env, constant(exit->line * 2 * TCG_MAX_INSNS + not_run));
    tcg_gen_op1i(INDEX_op_goto_ptr, tcgv_ptr_arg(next));
    tcg_temp_free_ptr(next);
}

static void report(const Block *block)
{
    if (listens(block)) {
        gen_helper_retired(cpu_env, constant(block->pc), constant(block->code));
    }
}

static void jump(Block *block, uint32_t target, uint32_t exit)
{
    const bool chains = translator_use_goto_tb(&block->base, target);

    if (listens(block)) {
        tcg_gen_mov_i32(program_counter, constant(target));
        report(block);
    }
    if (chains) {
        tcg_gen_goto_tb(exit);
    }
    tcg_gen_mov_i32(program_counter, constant(target));
    tcg_gen_exit_tb(chains ? block->base.tb : NULL, chains ? exit : 0);
    block->base.is_jmp = DISAS_NORETURN;
}

static void translate_branch(Block *block, const RiscvInstruction *decoded)
{
    static const TCGCond conditions[] = {TCG_COND_EQ, TCG_COND_NE,  [RV_BLT] = TCG_COND_LT,
                                         TCG_COND_GE, TCG_COND_LTU, TCG_COND_GEU};
    TCGLabel *not_taken = gen_new_label();

    tcg_gen_brcond_i32(tcg_invert_cond(conditions[decoded->function]), source(decoded->rs1),
                       source(decoded->rs2), not_taken);
    jump(block, block->pc + decoded->immediate, 0);
    gen_set_label(not_taken);
    jump(block, block->base.pc_next, 1);
}

/* In 64 bits, the least number over -1 needs no case of its own. */
static void divide(uint32_t function, TCGv result, TCGv a, TCGv b)
{
    const bool is_signed = function == RV_DIV || function == RV_REM;
    const bool is_quotient = function <= RV_DIVU;
    TCGv_i64 wide_a = tcg_temp_new_i64();
    TCGv_i64 wide_b = tcg_temp_new_i64();
    TCGv part = tcg_temp_new();

    tcg_gen_movcond_i32(TCG_COND_EQ, part, b, constant(0), constant(1), b);
    if (is_signed) {
        tcg_gen_ext_i32_i64(wide_a, a);
        tcg_gen_ext_i32_i64(wide_b, part);
        (is_quotient ? tcg_gen_div_i64 : tcg_gen_rem_i64)(wide_a, wide_a, wide_b);
        tcg_gen_extrl_i64_i32(part, wide_a);
    } else {
        (is_quotient ? tcg_gen_divu_i32 : tcg_gen_remu_i32)(part, a, part);
    }
    tcg_gen_movcond_i32(TCG_COND_EQ, result, b, constant(0), is_quotient ? constant(UINT32_MAX) : a,
                        part);
    tcg_temp_free(part);
    tcg_temp_free_i64(wide_b);
    tcg_temp_free_i64(wide_a);
}

static void translate_arithmetic(const RiscvInstruction *decoded)
{
    static void (*const plain[RV_SRA + 1])(TCGv, TCGv, TCGv) = {
        [RV_ADD] = tcg_gen_add_i32, [RV_SUB] = tcg_gen_sub_i32, [RV_MUL] = tcg_gen_mul_i32,
        [RV_XOR] = tcg_gen_xor_i32, [RV_OR] = tcg_gen_or_i32,   [RV_AND] = tcg_gen_and_i32,
        [RV_SLL] = tcg_gen_shl_i32, [RV_SRL] = tcg_gen_shr_i32, [RV_SRA] = tcg_gen_sar_i32};
    static void (*const wide[])(TCGv, TCGv, TCGv, TCGv) = {tcg_gen_muls2_i32, tcg_gen_mulsu2_i32,
                                                           tcg_gen_mulu2_i32};
    const uint32_t function = decoded->function;
    TCGv result = registers[decoded->rd];
    TCGv a = source(decoded->rs1);
    TCGv b = decoded->kind == RV_IMMEDIATE ? constant(decoded->immediate) : source(decoded->rs2);
    TCGv spare = tcg_temp_new();

    if (function == RV_SLL || function == RV_SRL || function == RV_SRA) {
        tcg_gen_andi_i32(spare, b, 31);
        b = spare;
    }
    if (plain[function]) {
        plain[function](result, a, b);
    } else if (function <= RV_SLTU) {
        tcg_gen_setcond_i32(function == RV_SLT ? TCG_COND_LT : TCG_COND_LTU, result, a, b);
    } else if (function <= RV_MULHU) {
        wide[function - RV_MULH](spare, result, a, b);
    } else {
        divide(function, result, a, b);
    }
    tcg_temp_free(spare);
}

static void note_access(TCGv address, uint32_t size, TCGv value, bool is_store)
{
    tcg_gen_st_i32(address, cpu_env, HART_OFFSET(access.address));
    tcg_gen_st_i32(constant(size), cpu_env, HART_OFFSET(access.size));
    tcg_gen_st_i32(value, cpu_env, HART_OFFSET(access.value));
    tcg_gen_st8_i32(constant(is_store), cpu_env, HART_OFFSET(access.is_store));
}

/* Whether the PMP or a debugger has a say in each access. */
static bool is_guarded(const Block *block)
{
    return block->base.tb->cs_base || block->base.tb->flags & MMU_USER ||
           !QTAILQ_EMPTY(&riscv.cpu->watchpoints);
}

static bool may_reach_sram_directly(const Block *block, bool stores)
{
    return !(*hook_mark(block->pc) & MARK_LEAVES_SRAM) && !is_guarded(block) &&
           !(stores && sram_has_had_code);
}

/* SRAM's size is a power of two. What lies between two accesses to it needs no test of its own. */
static void test_for_sram(Block *block, const RiscvInstruction *decoded)
{
    const MemorySpec *sram = riscv.sram->spec;
    const uint32_t size = riscv_access_size(decoded);
    const int32_t displacement = (int32_t)decoded->immediate;
    const bool is_aligned = decoded->immediate % size == 0;
    Tested *tested = &block->tested[decoded->rs1];
    TCGv offset = NULL;

    if (is_aligned && size <= tested->size && displacement >= tested->lowest &&
        displacement <= tested->highest) {
        return;
    }
    offset = tcg_temp_new();
    tcg_gen_addi_i32(offset, source(decoded->rs1), (int32_t)(decoded->immediate - sram->base));
    tcg_gen_andi_i32(offset, offset, (int32_t) ~(sram->size - size));
    tcg_gen_brcondi_i32(TCG_COND_NE, offset, 0, add_exit(block, NO_LINE));
    tcg_temp_free(offset);
    if (is_aligned) {
        *tested = tested->size
                      ? (Tested){MIN(tested->lowest, displacement),
                                 MAX(tested->highest, displacement), MAX(tested->size, size)}
                      : (Tested){displacement, displacement, size};
    }
}

/* SRAM is not near address 0, where a sum could wrap. */
static void reach_sram(Block *block, const RiscvInstruction *decoded, TCGv value)
{
    typedef void Move(TCGv_i32 value, TCGv_ptr base, tcg_target_long offset);
    static Move *const loads[] = {tcg_gen_ld8s_i32, tcg_gen_ld16s_i32,
                                  tcg_gen_ld_i32, [RV_UNSIGNED] = tcg_gen_ld8u_i32,
                                  tcg_gen_ld16u_i32};
    static Move *const stores[] = {tcg_gen_st8_i32, tcg_gen_st16_i32, tcg_gen_st_i32};
    const MemorySpec *sram = riscv.sram->spec;
    TCGv_ptr place = tcg_temp_new_ptr();

    test_for_sram(block, decoded);
    tcg_gen_extu_i32_i64((TCGv_i64)place, source(decoded->rs1));
    tcg_gen_addi_ptr(place, place, (intptr_t)memory_bytes(riscv.sram) - (intptr_t)sram->base);
    (decoded->kind == RV_STORE ? stores : loads)[decoded->function](value, place,
                                                                    (int32_t)decoded->immediate);
    block->has_stored |= decoded->kind == RV_STORE;
    tcg_temp_free_ptr(place);
}

static void translate_access(Block *block, const RiscvInstruction *decoded)
{
    const uint32_t size = riscv_access_size(decoded);
    const bool stores = decoded->kind == RV_STORE;
    const bool is_signed = !stores && decoded->function < RV_WORD;
    const MemOp operation = decoded->function % RV_UNSIGNED | MO_ALIGN | (is_signed ? MO_SIGN : 0);
    const TCGArg mmu_index = block->base.tb->flags & MMU_USER;
    TCGv address = tcg_temp_new();
    TCGv unused = tcg_temp_new();
    TCGv value = stores ? source(decoded->rs2) : decoded->rd ? registers[decoded->rd] : unused;

    tcg_gen_addi_i32(address, source(decoded->rs1), (int32_t)decoded->immediate);
    if (!listens(block) && may_reach_sram_directly(block, stores)) {
        reach_sram(block, decoded, value);
    } else if (stores) {
        tcg_gen_qemu_st_i32(value, address, mmu_index, operation);
    } else if (*hook_mark(block->pc) & MARK_READS_FLASH) {
        /* The wait may end the run. */
        block->base.max_insns = block->base.num_insns;
        gen_io_start();
        gen_helper_load(value, cpu_env, address,
                        constant(size + (is_guarded(block) ? LOAD_IS_GUARDED : 0)));
        if (is_signed) {
            tcg_gen_sextract_i32(value, value, 0, 8 * size);
        }
    } else {
        tcg_gen_qemu_ld_i32(value, address, mmu_index, operation);
    }
    if (listens(block)) {
        note_access(address, size, value, stores);
    }
    tcg_temp_free(unused);
    tcg_temp_free(address);
}

static void set_register(uint32_t number, uint32_t value)
{
    if (number) {
        tcg_gen_mov_i32(registers[number], constant(value));
    }
}

static void translate_indirect_jump(Block *block, const RiscvInstruction *decoded)
{
    tcg_gen_addi_i32(program_counter, source(decoded->rs1), (int32_t)decoded->immediate);
    tcg_gen_andi_i32(program_counter, program_counter, -2);
    set_register(decoded->rd, block->base.pc_next);
    report(block);
    tcg_gen_lookup_and_goto_ptr();
    block->base.is_jmp = DISAS_NORETURN;
}

/* Looking the next block up would find a breakpoint there, even if the run has been stopped. */
static void interpret(Block *block, RiscvKind kind)
{
    tcg_gen_mov_i32(program_counter, constant(block->pc));
    gen_io_start();
    gen_helper_interpret(cpu_env, constant(block->code));
    if (kind == RV_CSR || kind == RV_ATOMIC) {
        tcg_gen_lookup_and_goto_ptr();
    } else {
        tcg_gen_exit_tb(NULL, 0);
    }
    block->base.is_jmp = DISAS_NORETURN;
}

static void translate(Block *block, const RiscvInstruction *decoded)
{
    switch (riscv_jumps_to_itself(decoded) ? RV_ILLEGAL : decoded->kind) {
    case RV_LUI:
    case RV_AUIPC:
        set_register(decoded->rd, decoded->immediate + (decoded->kind == RV_AUIPC ? block->pc : 0));
        break;
    case RV_JAL:
        set_register(decoded->rd, block->base.pc_next);
        jump(block, block->pc + decoded->immediate, 0);
        break;
    case RV_JALR:
        translate_indirect_jump(block, decoded);
        break;
    case RV_BRANCH:
        translate_branch(block, decoded);
        break;
    case RV_LOAD:
    case RV_STORE:
        translate_access(block, decoded);
        break;
    case RV_IMMEDIATE:
    case RV_REGISTER:
        if (decoded->rd) {
            translate_arithmetic(decoded);
        }
        break;
    case RV_FENCE:
        break;
    default:
        interpret(block, decoded->kind);
    }
}

static uint32_t fetch(Block *block, CPURISCVState *env)
{
    uint32_t code = 0;

    block->base.pc_next += 2;
    if (!riscv_may_execute(block->pc)) {
        return CANNOT_BE_FETCHED;
    }
    check_line(block, block->pc);
    code = translator_lduw(env, &block->base, block->pc);
    if (riscv_size(code) == 2) {
        return code;
    }
    if (!riscv_may_execute(block->pc + 2)) {
        return CANNOT_BE_FETCHED;
    }
    block->base.pc_next += 2;
    check_line(block, block->pc + 2);
    return code | (uint32_t)translator_lduw(env, &block->base, block->pc + 2) << 16;
}

static void translate_next(DisasContextBase *base, CPUState *cpu)
{
    Block *block = container_of(base, Block, base);
    RiscvInstruction decoded;

    block->pc = base->pc_next;
    block->code = fetch(block, cpu->env_ptr);
    decoded = riscv_decode(block->code);
    translate(block, &decoded);
    if (decoded.kind != RV_STORE) {
        block->tested[decoded.rd].size = 0;
    }
    /* Only a block's first instruction may reach into another page. */
    if (listens(block) || (base->pc_first ^ (base->pc_next + 2)) >> TARGET_PAGE_BITS) {
        base->max_insns = base->num_insns;
    }
}

static void start_instruction(DisasContextBase *base, G_GNUC_UNUSED CPUState *cpu)
{
    tcg_gen_insn_start(base->pc_next, 0);
}

static void end_block(DisasContextBase *base, G_GNUC_UNUSED CPUState *cpu)
{
    Block *block = container_of(base, Block, base);

    if (base->is_jmp != DISAS_NORETURN) {
        jump(block, base->pc_next, 0);
    }
    /* This is never reached. It tells QEMU that the block is no part of an idle loop. */
    if (block->has_stored) {
        tcg_gen_qemu_st_i32(constant(0), constant(0), MMU_MACHINE, MO_32);
    }
    for (uint32_t i = 0; i < block->exit_count; i++) {
        emit_exit(block, &block->exits[i]);
    }
}

static void do_nothing(G_GNUC_UNUSED DisasContextBase *base, G_GNUC_UNUSED CPUState *cpu) {}

void gen_intermediate_code(CPUState *cpu, TranslationBlock *tb, int max_insns, target_ulong pc,
                           void *host_pc)
{
    static const TranslatorOps operations = {.init_disas_context = do_nothing,
                                             .tb_start = do_nothing,
                                             .insn_start = start_instruction,
                                             .translate_insn = translate_next,
                                             .tb_stop = end_block};
    Block block = {.line = NO_LINE};

    translator_loop(cpu, tb, max_insns, pc, host_pc, &operations, &block.base);
}
