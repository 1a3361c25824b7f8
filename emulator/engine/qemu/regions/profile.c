#include "emulator/engine/qemu/regions/profile.h"

#include "emulator/engine/qemu/regions/target.h"

/* A block is hot when it has run so often. Making a region takes about as long. */
enum { HOT = 1 << 13 };

Profile profiles[PROFILE_SLOTS];

void translate_as_region(TranslationBlock *block)
{
    profile_of(block->pc)->wants_region = true;
    profile_of(block->pc)->cooled = profile_of(block->pc)->heat;
    tb_phys_invalidate(block, (tb_page_addr_t)-1);
}

static void become_hot(TranslationBlock *block)
{
    ARM_CPU(current_cpu)->env.regs[CORTEX_M_PC] = block->pc;
    translate_as_region(block);
}

static void emit_address_records(void)
{
    TCGOp *tail = tcg_last_op();
    const Profile *profile = NULL;
    TCGOp *op = NULL;

    QTAILQ_FOREACH(op, &tcg_ctx->ops, link)
    {
        if (op->opc == INDEX_op_insn_start) {
            profile = profile_of((uint32_t)op->args[0]);
        } else if (profile && (op->opc == INDEX_op_qemu_ld_i32 || op->opc == INDEX_op_qemu_st_i32 ||
                               op->opc == INDEX_op_qemu_st8_i32)) {
            tcg_gen_st_i32(temp_tcgv_i32(arg_temp(op->args[1])), pointer_to(profiles),
                           (const char *)&profile->address - (const char *)profiles);
            move_operations(tail, op);
            profile = NULL;
        }
    }
}

void translate_profiled(const Translation *translation)
{
    TCGv_ptr profile = pointer_to(profile_of(translation->block->pc));
    TCGv_i32 heat = tcg_temp_new_i32();
    TCGv_i32 cooled = tcg_temp_new_i32();
    TCGLabel *hot = gen_new_label();

    tcg_gen_ld_i32(heat, profile, offsetof(Profile, heat));
    tcg_gen_addi_i32(heat, heat, 1);
    tcg_gen_st_i32(heat, profile, offsetof(Profile, heat));
    tcg_gen_ld_i32(cooled, profile, offsetof(Profile, cooled));
    tcg_gen_sub_i32(heat, heat, cooled);
    tcg_gen_brcondi_i32(TCG_COND_GEU, heat, HOT, hot);
    tcg_temp_free_i32(cooled);
    tcg_temp_free_i32(heat);
    qemu_translate_block(translation);
    gen_set_label(hot);
    emit_call(become_hot, NULL, 1, (TCGTemp *[]){tcgv_ptr_temp(pointer_to(translation->block))});
    tcg_gen_exit_tb(NULL, 0);
    emit_address_records();
}
