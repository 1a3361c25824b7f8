/* Writes to the MPU's regions, and code in pages that they divide. An RTOS makes several writes at
 * each switch of threads, and QEMU would empty its whole TLB for every one. */
#include "emulator/engine/qemu/arm/arm.h"

#include "emulator/cpu/arch/cortex_m/thumb.h"
#include "exec/cpu_ldst.h"

enum { RBAR = 0xd9c, RASR_ALIAS_3 = 0xdb8, RBAR_SELECTS = 1 << 4, MAX_PAGES_ONE_BY_ONE = 8 };
enum { SUBREGIONS = 8 };

typedef struct {
    uint32_t base, size_and_enable, attributes;
} MpuRegion;

static uint64_t size_of(MpuRegion region)
{
    return UINT64_C(2) << (region.size_and_enable >> 1 & 31);
}

static void forget_region(ARMCPU *cpu, MpuRegion region)
{
    const uint64_t size = size_of(region);
    const uint64_t start = region.base & (uint32_t)TARGET_PAGE_MASK;

    if (!(region.size_and_enable & 1)) {
        return;
    }
    if (size > (uint64_t)MAX_PAGES_ONE_BY_ONE * (uint64_t)TARGET_PAGE_SIZE) {
        tlb_flush(CPU(cpu));
        return;
    }
    for (uint64_t page = start; page < start + size; page += (uint64_t)TARGET_PAGE_SIZE) {
        tlb_flush_page(CPU(cpu), (uint32_t)page);
    }
}

static MpuRegion region_of(const CPUARMState *env, uint32_t number)
{
    return (MpuRegion){env->pmsav7.drbar[number], env->pmsav7.drsr[number],
                       env->pmsav7.dracr[number]};
}

bool qemu_arm_write_mpu_region(ARMCPU *cpu, uint32_t offset, uint32_t value)
{
    CPUARMState *env = &cpu->env;
    uint32_t *selected = &env->pmsav7.rnr[M_REG_NS];
    const bool is_base = (offset - RBAR) % 8 == 0;
    MpuRegion before;
    MpuRegion after;

    if (offset < RBAR || offset > RASR_ALIAS_3 || offset % 4) {
        return false;
    }
    if (is_base && value & RBAR_SELECTS) {
        if ((value & 15) >= CORTEX_M_MPU_REGIONS) {
            return true;
        }
        *selected = value & 15;
    }
    before = region_of(env, *selected);
    if (is_base) {
        env->pmsav7.drbar[*selected] = value & ~UINT32_C(0x1f);
    } else {
        env->pmsav7.drsr[*selected] = value & 0xff3f;
        env->pmsav7.dracr[*selected] = value >> 16 & 0x173f;
    }
    after = region_of(env, *selected);
    if (memcmp(&before, &after, sizeof before) != 0) {
        forget_region(cpu, before);
        forget_region(cpu, after);
        qemu_stop(ENGINE_BUDGET); /* the next block may be chained, and no longer allowed */
    }
    return true;
}

void qemu_arm_follow_mpu(const ARMCPU *cpu, const Machine *machine)
{
    static MpuRegion followed[CORTEX_M_MPU_REGIONS];
    static uint32_t followed_control;
    const uint32_t control = cpu->env.v7m.mpu_ctrl[M_REG_NS];

    for (uint32_t i = 0; control & CORTEX_M_MPU_ENABLED && i < CORTEX_M_MPU_REGIONS; i++) {
        const MpuRegion both[] = {followed[i], region_of(&cpu->env, i)};

        if (control == followed_control && memcmp(both, both + 1, sizeof *both) == 0) {
            continue;
        }
        for (const MpuRegion *region = both; region < both + G_N_ELEMENTS(both); region++) {
            const uint64_t part =
                size_of(*region) / (region->size_and_enable >> 8 ? SUBREGIONS : 1);

            if (region->size_and_enable & 1 && part < ARM_PAGE_SIZE) {
                qemu_forget_code(machine_unalias(machine, region->base) & -(uint32_t)ARM_PAGE_SIZE,
                                 (uint32_t)MAX(size_of(*region), ARM_PAGE_SIZE));
            }
        }
        followed[i] = both[1];
    }
    followed_control = control;
}

int qemu_arm_instructions_allowed(CPUARMState *env, uint32_t pc, int most)
{
    const uint32_t end = pc - pc % CORTEX_M_SMALLEST_REGION + CORTEX_M_SMALLEST_REGION;
    int count = 0;

    if (!(env->v7m.mpu_ctrl[M_REG_NS] & CORTEX_M_MPU_ENABLED) ||
        !qemu_page_flags(pc, MMU_INST_FETCH, (uint32_t)cpu_mmu_index(env, true))) {
        return most;
    }
    for (; pc < end && count < most; count++) {
        pc += thumb_size(cpu_lduw_code(env, pc));
        if (pc > end && count > 0) {
            break;
        }
        if (pc > end) {
            cpu_lduw_code(env, end); /* which may fault */
        }
    }
    return count;
}
