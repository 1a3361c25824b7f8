/* Between QEMU's Cortex-M and our plain struct. */
#include "emulator/engine/qemu/arm/arm.h"

enum { NVIC_SET_ENABLE = 0x100 };

_Static_assert(sizeof(VecInfo) == sizeof(CortexMException) &&
                   offsetof(VecInfo, enabled) == offsetof(CortexMException, enabled) &&
                   offsetof(VecInfo, pending) == offsetof(CortexMException, pending) &&
                   offsetof(VecInfo, level) == offsetof(CortexMException, line_level),
               "vectors are copied as they are");

static bool has_fpu(const QemuArm *arm)
{
    return cpu_isar_feature(aa32_vfp_simd, arm->cpu);
}

/* Even with no security extension, QEMU keeps FPCA and some of FPCCR in the secure bank. */
static void save_fpu(CPUARMState *env, CortexMState *state)
{
    state->control |= env->v7m.control[M_REG_S] & CORTEX_M_CONTROL_FPU_ACTIVE;
    state->fpu = (CortexMFpu){
        .fpscr = vfp_get_fpscr(env),
        .cpacr = env->v7m.cpacr[M_REG_NS],
        .fpccr =
            merge_bits(env->v7m.fpccr[M_REG_S], env->v7m.fpccr[M_REG_NS], R_V7M_FPCCR_BANKED_MASK) &
            CORTEX_M_FPCCR_BITS,
        .fpcar = env->v7m.fpcar[M_REG_NS],
        .fpdscr = env->v7m.fpdscr[M_REG_NS],
    };
    for (size_t pair = 0; pair < G_N_ELEMENTS(state->fpu.s) / 2; pair++) {
        memcpy(&state->fpu.s[2 * pair], aa32_vfp_dreg(env, (unsigned)pair), sizeof(uint64_t));
    }
}

static void load_fpu(CPUARMState *env, const CortexMState *state)
{
    env->v7m.control[M_REG_S] = state->control & CORTEX_M_CONTROL_FPU_ACTIVE;
    vfp_set_fpscr(env, state->fpu.fpscr);
    env->v7m.cpacr[M_REG_NS] = state->fpu.cpacr;
    env->v7m.fpccr[M_REG_S] = state->fpu.fpccr & ~(uint32_t)R_V7M_FPCCR_BANKED_MASK;
    env->v7m.fpccr[M_REG_NS] = state->fpu.fpccr & R_V7M_FPCCR_BANKED_MASK;
    env->v7m.fpcar[M_REG_NS] = state->fpu.fpcar;
    env->v7m.fpdscr[M_REG_NS] = state->fpu.fpdscr;
    for (size_t pair = 0; pair < G_N_ELEMENTS(state->fpu.s) / 2; pair++) {
        memcpy(aa32_vfp_dreg(env, (unsigned)pair), &state->fpu.s[2 * pair], sizeof(uint64_t));
    }
}

static CortexMMpu save_mpu(const CPUARMState *env)
{
    CortexMMpu mpu = {.control = env->v7m.mpu_ctrl[M_REG_NS],
                      .selected = env->pmsav7.rnr[M_REG_NS]};

    for (uint32_t i = 0; i < CORTEX_M_MPU_REGIONS; i++) {
        mpu.regions[i].base = env->pmsav7.drbar[i];
        mpu.regions[i].attributes = env->pmsav7.dracr[i] << 16 | env->pmsav7.drsr[i];
    }
    return mpu;
}

static void load_mpu(ARMCPU *cpu, const CortexMMpu *mpu)
{
    CPUARMState *env = &cpu->env;
    const CortexMMpu before = save_mpu(env);

    env->v7m.mpu_ctrl[M_REG_NS] = mpu->control;
    env->pmsav7.rnr[M_REG_NS] = mpu->selected;
    for (uint32_t i = 0; i < CORTEX_M_MPU_REGIONS; i++) {
        env->pmsav7.drbar[i] = mpu->regions[i].base;
        env->pmsav7.dracr[i] = mpu->regions[i].attributes >> 16;
        env->pmsav7.drsr[i] = mpu->regions[i].attributes & 0xffff;
    }
    if (memcmp(&before, mpu, sizeof before) != 0) {
        tlb_flush(CPU(cpu));
    }
}

void qemu_arm_save(const QemuArm *arm, CortexMState *state)
{
    CPUARMState *env = &arm->cpu->env;

    *state = (CortexMState){
        .thread = {.xpsr = xpsr_read(env), .wait = arm->wait},
        .other_sp = env->v7m.other_sp,
        .control = env->v7m.control[M_REG_NS],
        .primask = env->v7m.primask[M_REG_NS],
        .faultmask = env->v7m.faultmask[M_REG_NS],
        .basepri = env->v7m.basepri[M_REG_NS],
        .exclusive_address = env->exclusive_addr,
        .exclusive_value = env->exclusive_val,
        .vtor = env->v7m.vecbase[M_REG_NS],
        .prigroup = arm->nvic->prigroup[M_REG_NS],
        .scr = env->v7m.scr[M_REG_NS],
        .ccr = env->v7m.ccr[M_REG_NS],
        .cfsr = env->v7m.cfsr[M_REG_NS],
        .hfsr = env->v7m.hfsr,
        .dfsr = env->v7m.dfsr,
        .mmfar = env->v7m.mmfar[M_REG_NS],
        .bfar = env->v7m.bfar,
        .event = arm->event,
    };
    memcpy(state->thread.r, env->regs, sizeof state->thread.r);
    if (has_fpu(arm)) {
        save_fpu(env, state);
    }
    if (arm->cpu->has_mpu) {
        state->mpu = save_mpu(env);
    }
    memcpy(state->exceptions, arm->nvic->vectors, arm->nvic->num_irq * sizeof(VecInfo));
}

static void load_nvic(NVICState *nvic, const CortexMState *state)
{
    const size_t size = nvic->num_irq * sizeof(VecInfo);

    if (nvic->prigroup[M_REG_NS] == state->prigroup &&
        memcmp(nvic->vectors, state->exceptions, size) == 0) {
        return;
    }
    nvic->prigroup[M_REG_NS] = state->prigroup;
    memcpy(nvic->vectors, state->exceptions, size);
    qemu_arm_interrupts_changed();
    /* Enabling nothing makes it work out what is pending. */
    nvic->sysregmem.ops->write_with_attrs(nvic, NVIC_SET_ENABLE, 0, 4, MEMTXATTRS_UNSPECIFIED);
}

void qemu_arm_load(QemuArm *arm, const CortexMState *state)
{
    CPUARMState *env = &arm->cpu->env;

    memcpy(env->regs, state->thread.r, sizeof state->thread.r);
    /* Written through xpsr_write, the exception number would swap the stack pointers. */
    xpsr_write(env, state->thread.xpsr, ~(uint32_t)CORTEX_M_XPSR_EXCEPTION);
    env->v7m.exception = (int)(state->thread.xpsr & CORTEX_M_XPSR_EXCEPTION);
    env->v7m.other_sp = state->other_sp;
    env->v7m.control[M_REG_NS] = state->control & ~(uint32_t)CORTEX_M_CONTROL_FPU_ACTIVE;
    env->v7m.primask[M_REG_NS] = state->primask;
    env->v7m.faultmask[M_REG_NS] = state->faultmask;
    env->v7m.basepri[M_REG_NS] = state->basepri;
    env->exclusive_addr = state->exclusive_address;
    env->exclusive_val = state->exclusive_value;
    env->v7m.vecbase[M_REG_NS] = state->vtor;
    env->v7m.scr[M_REG_NS] = state->scr;
    env->v7m.ccr[M_REG_NS] = state->ccr;
    env->v7m.cfsr[M_REG_NS] = state->cfsr;
    env->v7m.hfsr = state->hfsr;
    env->v7m.dfsr = state->dfsr;
    env->v7m.mmfar[M_REG_NS] = state->mmfar;
    env->v7m.bfar = state->bfar;
    if (has_fpu(arm)) {
        load_fpu(env, state);
    }
    if (arm->cpu->has_mpu) {
        load_mpu(arm->cpu, &state->mpu);
    }
    arm->wait = state->thread.wait;
    arm->event = state->event;
    load_nvic(arm->nvic, state);
    arm_rebuild_hflags(env);
}
