/* Writes to the MPU's regions. An RTOS makes several at each switch of threads, and QEMU would
 * empty its whole TLB for every one. */
#include "emulator/engine/qemu/arm/arm.h"

enum { RBAR = 0xd9c, RASR_ALIAS_3 = 0xdb8, RBAR_SELECTS = 1 << 4, MAX_PAGES_ONE_BY_ONE = 8 };

typedef struct {
    uint32_t base, size_and_enable, attributes;
} Region;

static void forget_region(ARMCPU *cpu, Region region)
{
    const uint64_t size = UINT64_C(2) << (region.size_and_enable >> 1 & 31);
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

static Region region_of(const CPUARMState *env, uint32_t number)
{
    return (Region){env->pmsav7.drbar[number], env->pmsav7.drsr[number], env->pmsav7.dracr[number]};
}

bool qemu_arm_write_mpu_region(ARMCPU *cpu, uint32_t offset, uint32_t value)
{
    CPUARMState *env = &cpu->env;
    uint32_t *selected = &env->pmsav7.rnr[M_REG_NS];
    const bool is_base = (offset - RBAR) % 8 == 0;
    Region before;
    Region after;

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
