#include "emulator/engine/unicorn/registers.h"

#include <string.h>

enum { WORDS = CORTEX_M_PC + 1, FLAGS = CORTEX_M_PC, DOUBLES = 16 };

/* To Unicorn it is always in this exception's handler. So it is privileged, has one stack pointer,
 * and tells of each jump that could be a return. */
enum { ANY_HANDLER = CORTEX_M_SVCALL };

static int names[WORDS] = {
    UC_ARM_REG_R0,  UC_ARM_REG_R1, UC_ARM_REG_R2, UC_ARM_REG_R3,   UC_ARM_REG_R4,  UC_ARM_REG_R5,
    UC_ARM_REG_R6,  UC_ARM_REG_R7, UC_ARM_REG_R8, UC_ARM_REG_R9,   UC_ARM_REG_R10, UC_ARM_REG_R11,
    UC_ARM_REG_R12, UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_XPSR,
};
static uint32_t buffer[WORDS];
static void *places[WORDS];
static bool unicorn_has_fpu;

static void write_word(uc_engine *uc, int name, uint32_t value)
{
    uc_reg_write(uc, name, &value);
}

static uint32_t read_word(uc_engine *uc, int name)
{
    uint32_t value = 0;

    uc_reg_read(uc, name, &value);
    return value;
}

void registers_start(uc_engine *uc)
{
    for (size_t i = 0; i < WORDS; i++) {
        places[i] = &buffer[i];
    }
    write_word(uc, UC_ARM_REG_IPSR, ANY_HANDLER);
    /* Only a write to CPSR or this part of it makes Unicorn notice the mode. */
    write_word(uc, UC_ARM_REG_APSR_NZCV, 0);
}

void registers_give(uc_engine *uc)
{
    const CortexMThread *thread = &core.cpu.thread;

    memcpy(buffer, thread->r, sizeof buffer);
    uc_reg_write_batch(uc, names, places, FLAGS);
    write_word(uc, UC_ARM_REG_XPSR_NZCVQG,
               merge_bits(thread->xpsr, ANY_HANDLER, CORTEX_M_XPSR_EXCEPTION));
    if (core_has_fpu()) { /* or it would start FPSCR anew */
        write_word(uc, UC_ARM_REG_CONTROL, CORTEX_M_CONTROL_FPU_ACTIVE);
    }
}

void registers_give_fpu(uc_engine *uc)
{
    if (!unicorn_has_fpu) {
        for (size_t i = 0; i < DOUBLES; i++) {
            uint64_t pair = 0;

            memcpy(&pair, &core.cpu.fpu.s[2 * i], sizeof pair);
            uc_reg_write(uc, UC_ARM_REG_D0 + (int)i, &pair);
        }
        write_word(uc, UC_ARM_REG_FPSCR, core.cpu.fpu.fpscr);
        unicorn_has_fpu = true;
    }
}

void registers_take(uc_engine *uc)
{
    CortexMThread *thread = &core.cpu.thread;

    uc_reg_read_batch(uc, names, places, WORDS);
    memcpy(thread->r, buffer, FLAGS * sizeof *buffer);
    thread->r[CORTEX_M_SP] &= ~UINT32_C(3);
    thread->xpsr = merge_bits(thread->xpsr, buffer[FLAGS], core_flags());
    if (unicorn_has_fpu) {
        for (size_t i = 0; i < DOUBLES; i++) {
            uint64_t pair = 0;

            uc_reg_read(uc, UC_ARM_REG_D0 + (int)i, &pair);
            memcpy(&core.cpu.fpu.s[2 * i], &pair, sizeof pair);
        }
        core.cpu.fpu.fpscr = read_word(uc, UC_ARM_REG_FPSCR);
        unicorn_has_fpu = false;
    }
}

uint32_t registers_read(uc_engine *uc, uint32_t number)
{
    return read_word(uc, names[number]);
}

uint32_t registers_read_fpscr(uc_engine *uc)
{
    return read_word(uc, UC_ARM_REG_FPSCR);
}

void registers_read_all(uc_engine *uc, uint32_t words[CORTEX_M_PC + 1])
{
    uc_reg_read_batch(uc, names, places, WORDS);
    buffer[FLAGS] &= core_flags();
    memcpy(words, buffer, sizeof buffer);
}

uint32_t registers_read_pc(uc_engine *uc)
{
    return read_word(uc, UC_ARM_REG_PC) |
           (read_word(uc, UC_ARM_REG_XPSR) & CORTEX_M_XPSR_THUMB ? 1 : 0);
}

void registers_align_stack(uc_engine *uc)
{
    write_word(uc, UC_ARM_REG_SP, read_word(uc, UC_ARM_REG_SP) & ~UINT32_C(3));
}
