/* The interrupt that follows FPSCR's exception flags.
 *
 * QEMU does not tell when they change. So while a change could pend the interrupt, the FPU is shut
 * to translated code: each of its instructions traps, and is then run alone. Once the interrupt is
 * pending, as it is after the first inexact result, the FPU runs at full speed. */
#include "emulator/engine/qemu/arm/arm.h"

#include "hw/irq.h"

static uint32_t hidden_cpacr; /* the guest's, while the FPU is shut; else 0 */

static void drive_interrupt(const QemuArm *arm)
{
    const bool level = vfp_get_fpscr(&arm->cpu->env) & CORTEX_M_FPSCR_EXCEPTIONS;

    if (level != arm->nvic->vectors[CORTEX_M_FIRST_IRQ + arm->fpu_interrupt].level) {
        qemu_set_irq(qdev_get_gpio_in(DEVICE(arm->nvic), (int)arm->fpu_interrupt), level);
        qemu_arm_interrupts_changed();
    }
}

bool qemu_arm_open_fpu(const QemuArm *arm)
{
    if (hidden_cpacr) {
        arm->cpu->env.v7m.cpacr[M_REG_NS] = hidden_cpacr;
        hidden_cpacr = 0;
        return true;
    }
    if (arm->fpu_interrupt) {
        drive_interrupt(arm);
    }
    return false;
}

void qemu_arm_watch_fpu(const QemuArm *arm)
{
    CPUARMState *env = &arm->cpu->env;
    const uint32_t cpacr = env->v7m.cpacr[M_REG_NS];

    if (!arm->fpu_interrupt) {
        return;
    }
    drive_interrupt(arm);
    if (cpacr && !qemu_is_stepping() &&
        !arm->nvic->vectors[CORTEX_M_FIRST_IRQ + arm->fpu_interrupt].pending) {
        hidden_cpacr = cpacr;
        env->v7m.cpacr[M_REG_NS] = 0;
        DP_TBFLAG_ANY(env->hflags, FPEXC_EL, 1); /* all that a rebuild would change */
    } else if (cpacr && EX_TBFLAG_ANY(env->hflags, FPEXC_EL)) {
        arm_rebuild_hflags(env);
    }
}
