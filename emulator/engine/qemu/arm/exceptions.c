/* The usual way into and out of an interrupt's handler: no FPU context, no fault, and a frame in
 * plain RAM (Armv7-M, B1.5.6 and B1.5.8). Each declines before it has changed anything, and QEMU
 * then does the whole job, with a look-up for every word. */
#include "emulator/engine/qemu/arm/arm.h"

#include "internals.h"

#define RETURN_TO_HANDLER UINT32_C(0xfffffff1)

enum { TO_THREAD = 8, TO_PROCESS_STACK = 4, FRAME_WORDS = 8, FRAME_PC = 6, FRAME_XPSR = 7 };
enum { PRIVILEGED = ARM_MMU_IDX_M_PRIV, UNPRIVILEGED = 0 };

static const uint8_t stacked[FRAME_XPSR] = {0, 1, 2, 3, 12, CORTEX_M_LR, CORTEX_M_PC};

static uint32_t vectors_in_use; /* none above is active, or pending and enabled; 0 is unknown */

void qemu_arm_interrupts_changed(void)
{
    vectors_in_use = 0;
}

/* The NVIC searches all its vectors at each change, so it is shown only those that matter. The
 * result is their real number, which the caller puts back. */
static uint32_t hide_idle_vectors(NVICState *nvic)
{
    const uint32_t all = nvic->num_irq;

    for (vectors_in_use = vectors_in_use ? vectors_in_use : all;
         vectors_in_use > CORTEX_M_FIRST_IRQ; vectors_in_use--) {
        const VecInfo *last = &nvic->vectors[vectors_in_use - 1];

        if (last->active | (last->pending & last->enabled)) {
            break;
        }
    }
    nvic->num_irq = vectors_in_use;
    return all;
}

void qemu_arm_pend(const QemuArm *arm, int exception)
{
    const uint32_t all = hide_idle_vectors(arm->nvic);

    armv7m_nvic_set_pending(arm->nvic, exception, false);
    arm->nvic->num_irq = all;
}

static bool is_usual(const QemuArm *arm)
{
    const CPUARMState *env = &arm->cpu->env;

    return !(env->v7m.control[M_REG_S] & R_V7M_CONTROL_FPCA_MASK) &&
           !env->v7m.faultmask[M_REG_NS] && arm->nvic->exception_prio >= 0;
}

static int thread_privilege(const CPUARMState *env)
{
    return env->v7m.control[M_REG_NS] & R_V7M_CONTROL_NPRIV_MASK ? UNPRIVILEGED : PRIVILEGED;
}

bool qemu_arm_enter_quickly(const QemuArm *arm)
{
    CPUARMState *env = &arm->cpu->env;
    uint32_t *control = &env->v7m.control[M_REG_NS];
    const bool is_thread = !env->v7m.exception;
    const uint32_t sp = env->regs[CORTEX_M_SP];
    const uint32_t padding = env->v7m.ccr[M_REG_NS] & R_V7M_CCR_STKALIGN_MASK ? sp & 4 : 0;
    const uint32_t top = sp - padding - 4 * FRAME_WORDS;
    const uint32_t *vector = NULL;
    uint32_t *frame = NULL;
    uint32_t all = 0;

    if (is_usual(arm)) {
        vector = qemu_plain_words(env, env->v7m.vecbase[M_REG_NS] + 4 * arm->nvic->vectpending, 1,
                                  false, PRIVILEGED);
        frame = qemu_plain_words(env, top, FRAME_WORDS, true,
                                 is_thread ? thread_privilege(env) : PRIVILEGED);
    }
    if (!vector || !frame) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(stacked); i++) {
        frame[i] = env->regs[stacked[i]];
    }
    frame[FRAME_XPSR] = (xpsr_read(env) & ~XPSR_SFPA) | (padding ? XPSR_SPREALIGN : 0);
    qemu_arm_note_frame(frame);
    env->regs[CORTEX_M_SP] = top;
    env->regs[CORTEX_M_LR] = RETURN_TO_HANDLER | (is_thread ? TO_THREAD : 0) |
                             (*control & R_V7M_CONTROL_SPSEL_MASK ? TO_PROCESS_STACK : 0);
    all = hide_idle_vectors(arm->nvic);
    armv7m_nvic_acknowledge_irq(arm->nvic); /* which also moves to the main stack */
    arm->nvic->num_irq = all;
    *control &= ~(uint32_t)R_V7M_CONTROL_SPSEL_MASK;
    env->v7m.control[M_REG_S] &= ~(uint32_t)R_V7M_CONTROL_SFPA_MASK;
    env->exclusive_addr = UINT64_MAX;
    env->condexec_bits = 0;
    env->regs[CORTEX_M_PC] = *vector & ~UINT32_C(1);
    env->thumb = *vector & 1;
    arm_rebuild_hflags(env);
    return true;
}

static bool complete_only_exception(NVICState *nvic, uint32_t exception)
{
    const uint32_t all = hide_idle_vectors(nvic);
    uint32_t active = 0;
    bool is_alone = false;

    for (uint32_t i = 0; i < nvic->num_irq; i++) {
        active += nvic->vectors[i].active;
    }
    is_alone = exception < nvic->num_irq && active == 1 && nvic->vectors[exception].active &&
               !nvic->vectors[exception].level && !nvic->vectpending;
    if (is_alone) {
        armv7m_nvic_complete_irq(nvic, (int)exception, false);
    }
    nvic->num_irq = all;
    return is_alone;
}

bool qemu_arm_return_quickly(const QemuArm *arm)
{
    CPUARMState *env = &arm->cpu->env;
    const uint32_t code = env->regs[CORTEX_M_PC] | env->thumb;
    const bool uses_process_stack = code & TO_PROCESS_STACK;
    uint32_t *sp = uses_process_stack ? &env->v7m.other_sp : &env->regs[CORTEX_M_SP];
    const uint32_t *frame = NULL;
    const uint32_t ignored =
        XPSR_SPREALIGN | XPSR_SFPA | (arm_feature(env, ARM_FEATURE_THUMB_DSP) ? 0 : XPSR_GE);

    if (is_usual(arm) && (code & ~(uint32_t)TO_PROCESS_STACK) == (RETURN_TO_HANDLER | TO_THREAD)) {
        frame = qemu_plain_words(env, *sp, FRAME_WORDS, false, thread_privilege(env));
    }
    if (!frame || frame[FRAME_XPSR] & XPSR_EXCP ||
        !complete_only_exception(arm->nvic, (uint32_t)env->v7m.exception)) {
        return false;
    }
    qemu_arm_note_frame(frame);
    env->v7m.control[M_REG_NS] = merge_bits(
        env->v7m.control[M_REG_NS], uses_process_stack ? UINT32_MAX : 0, R_V7M_CONTROL_SPSEL_MASK);
    for (size_t i = 0; i < G_N_ELEMENTS(stacked); i++) {
        env->regs[stacked[i]] = frame[i];
    }
    env->regs[CORTEX_M_PC] &= ~UINT32_C(1);
    *sp = (*sp + 4 * FRAME_WORDS) | (frame[FRAME_XPSR] & XPSR_SPREALIGN ? 4 : 0);
    xpsr_write(env, frame[FRAME_XPSR], ~ignored); /* which also moves to the thread's stack */
    env->exclusive_addr = UINT64_MAX;
    arm_rebuild_hflags(env);
    return true;
}
