/* Tells a listener of exceptions. QEMU moves each word of a frame by one of two functions, and
 * fetches a vector by one of them, so ours stand before those. */
#include "emulator/engine/qemu/arm/arm.h"

#include "emulator/engine/qemu/listening.h"

enum { BASIC_WORDS = 8, BASIC_FRAME = 0x20, EXTENDED_FRAME = 0x68, STACKED_FPU_REGISTERS = 16 };
enum { TO_THREAD_ON_PROCESS_STACK = 0xc };

uint32_t qemus_address_space_ldl(AddressSpace *space, hwaddr address, MemTxAttrs attributes,
                                 MemTxResult *result);
void qemus_address_space_stl_le(AddressSpace *space, hwaddr address, uint32_t value,
                                MemTxAttrs attributes, MemTxResult *result);

/* Of the entry or return in progress. */
static struct {
    CPUARMState *env; /* NULL if there is none */
    bool is_return, has_vector;
    uint32_t frame, words;
} exception;

static bool hears_exceptions(void)
{
    return current_cpu->tcg_cflags & (BLOCK_REPORTS_ALL | BLOCK_REPORTS_CALLS);
}

static void start_push(uint32_t frame)
{
    exception.is_return = false;
    exception.frame = frame;
    exception.words = 0;
    listening.listener->interrupted(listening.listener, exception.env->regs[CORTEX_M_PC], frame);
}

static void resume(void)
{
    listening.listener->resumed(listening.listener, exception.env->regs[CORTEX_M_PC],
                                exception.frame);
}

void qemu_arm_begin_exception(CPUARMState *env, bool is_return)
{
    const uint32_t sp = env->regs[CORTEX_M_SP];
    const uint32_t padding = env->v7m.ccr[M_REG_NS] & R_V7M_CCR_STKALIGN_MASK ? sp & 4 : 0;
    const bool has_fpu_state = env->v7m.control[M_REG_S] & CORTEX_M_CONTROL_FPU_ACTIVE;

    if (!hears_exceptions()) {
        return;
    }
    listening.is_idle = false;
    exception.env = env;
    exception.is_return = is_return;
    exception.has_vector = false;
    exception.words = 0;
    if (is_return) {
        exception.frame =
            ~env->regs[CORTEX_M_PC] & TO_THREAD_ON_PROCESS_STACK ? sp : env->v7m.other_sp;
    } else {
        start_push(sp - padding - (has_fpu_state ? EXTENDED_FRAME : BASIC_FRAME));
    }
}

void qemu_arm_end_exception(bool is_locked_up)
{
    const CPUARMState *env = exception.env;

    if (env && !is_locked_up && (exception.has_vector || !exception.is_return)) {
        listening.listener->entered(listening.listener, (uint32_t)env->v7m.exception,
                                    env->regs[CORTEX_M_PC]);
    } else if (env && !is_locked_up && exception.words) {
        resume();
    }
    exception.env = NULL;
}

static void report_word(uint32_t address, uint32_t value, bool is_store, uint32_t index)
{
    static const uint8_t basic[BASIC_WORDS] = {0,  1,           2,           3,
                                               12, CORTEX_M_LR, CORTEX_M_PC, CORTEX_M_XPSR};
    const uint32_t fpu_register = index - BASIC_WORDS < STACKED_FPU_REGISTERS
                                      ? CORTEX_M_S0 + index - BASIC_WORDS
                                      : CORTEX_M_FPSCR;

    listening.listener->frame_word(listening.listener, &(CpuAccess){address, 4, value, is_store},
                                   index < BASIC_WORDS ? basic[index] : fpu_register);
}

void qemu_arm_note_frame(const uint32_t *words)
{
    for (; exception.env && exception.words < BASIC_WORDS; exception.words++) {
        report_word(exception.frame + 4 * exception.words, words[exception.words],
                    !exception.is_return, exception.words);
    }
}

uint32_t *hook_arm_frame_word(uint32_t address, bool is_store, int mmu_index)
{
    /* A frame that does not fit the return is pushed again. */
    if (is_store && exception.env && exception.is_return) {
        resume();
        start_push(address);
    }
    return hears_exceptions()
               ? NULL
               : qemu_plain_words(current_cpu->env_ptr, address, 1, is_store, mmu_index);
}

uint32_t address_space_ldl(AddressSpace *as, hwaddr addr, MemTxAttrs attrs, MemTxResult *result)
{
    uint32_t value = 0;

    if (listening.target) { /* QEMU's own reset comes before there is a board */
        qemu_note_access((uint32_t)addr, false);
    }
    value = qemus_address_space_ldl(as, addr, attrs, result);
    if (!exception.env) {
        return value;
    }
    if (!exception.is_return || addr != exception.frame + 4 * exception.words) {
        exception.has_vector = true;
    } else if (*result == MEMTX_OK) {
        report_word((uint32_t)addr, value, false, exception.words++);
    }
    return value;
}

void address_space_stl_le(AddressSpace *as, hwaddr addr, uint32_t val, MemTxAttrs attrs,
                          MemTxResult *result)
{
    const CPUARMState *env = current_cpu->env_ptr;

    qemu_note_access((uint32_t)addr, true);
    qemus_address_space_stl_le(as, addr, val, attrs, result);
    if (hears_exceptions() && *result == MEMTX_OK) {
        report_word((uint32_t)addr, val, true,
                    exception.env ? exception.words++
                                  : BASIC_WORDS + ((uint32_t)addr - env->v7m.fpcar[M_REG_NS]) / 4);
    }
}
