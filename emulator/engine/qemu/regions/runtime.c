/* What a running region calls: to leave, and to reach a device. */
#include "emulator/engine/qemu/regions/region.h"

#include "emulator/engine/qemu/regions/profile.h"
#include "exec/helper-proto.h"
#include "internals.h"

/* After so many misses, an instruction gets a more general translation, or none. */
enum { SOME_MISSES = 16, MANY_MISSES = UINT8_MAX };
/* Of no effect without plug-ins, so it marks a block that stands in for a region. */
enum { BLOCK_STANDS_IN = CF_MEMI_ONLY };

static ARMCPU *arm;
static bool has_bus_fault;
static uint32_t bus_fault_address;

void region_runtime_start(void)
{
    arm = ARM_CPU(current_cpu);
}

static void note_miss(const Region *region, const Exit *exit, uint32_t address)
{
    Profile *profile = profile_of(exit->pc);
    const MMUAccessType access =
        exit->window == WINDOW_SRAM_STORES ? MMU_DATA_STORE : MMU_DATA_LOAD;
    bool is_in_memory = false;

    if (exit->kind == EXIT_WINDOW &&
        window_open(exit->window, region->mode, address - exit->before, exit->size)) {
        return;
    }
    if (exit->kind >= EXIT_WINDOW && exit->kind <= EXIT_DEVICE) {
        const uint32_t flags = qemu_page_flags(address, access, region->mode);

        is_in_memory = !flags;
        /* The TLB has only lacked the page. */
        if (exit->kind != EXIT_WINDOW && flags == (exit->kind == EXIT_TLB ? 0 : TLB_MMIO) &&
            address % exit->size == 0) {
            return;
        }
    }
    profile->misses = (uint8_t)MIN(profile->misses + 1, MANY_MISSES);
    if (profile->misses >= SOME_MISSES && exit->kind == EXIT_WINDOW && is_in_memory) {
        profile->needs_tlb = true;
    } else if (profile->misses >= SOME_MISSES && exit->kind == EXIT_MISPREDICTED) {
        profile->is_unpredictable = true;
    } else if (profile->misses == MANY_MISSES) {
        profile->stays_outside = true;
    } else {
        return;
    }
    translate_as_region(region->block);
}

const void *region_leave(Region *region, uint32_t number, uint32_t budget, uint32_t address)
{
    CPUState *cpu = &arm->parent_obj;
    CPUARMState *env = &arm->env;
    const Exit *exit = &region->exits[number];

    cpu_neg(cpu)->icount_decr.u32 = budget + exit->refund;
    cpu_neg(cpu)->only_registers_changed &= !exit->has_stored && !region->has_stored;
    env->regs[CORTEX_M_PC] = exit->kind == EXIT_COMPUTED || exit->kind == EXIT_RETURNING
                                 ? env->regs[CORTEX_M_PC]
                                 : exit->pc;
    env->condexec_bits = exit->it_state;
    if (exit->kind < EXIT_AT_ENTRY) {
        const bool ends_exception =
            exit->kind == EXIT_RETURNING && env->regs[CORTEX_M_PC] >= EXC_RETURN_MIN_MAGIC;

        if (ends_exception || (int32_t)budget < 0) {
            qemu_take_exceptions(ends_exception);
        }
        return helper_lookup_tb_ptr(env);
    }
    /* The block that stands in may run unseen, and its counts would not be repeated. */
    qemu_turn()->is_broken |= qemu_counts_blocks();
    if (exit->counted) {
        listening_abandon(exit->counted, true);
    }
    if (exit->kind == EXIT_AT_ENTRY && region->epoch != region_epoch) {
        region_check_pages(region);
        return helper_lookup_tb_ptr(env);
    }
    if (has_bus_fault) {
        has_bus_fault = false;
        qemu_raise_bus_fault(bus_fault_address, exit->window == WINDOW_SRAM_STORES,
                             make_memop_idx(size_memop(exit->size), region->mode), 0);
    }
    if (exit->kind != EXIT_AT_ENTRY) {
        note_miss(region, exit, address);
    }
    cpu->cflags_next_tb = cpu->tcg_cflags | BLOCK_STANDS_IN;
    return tcg_code_gen_epilogue;
}

static inline int64_t reach_device(uint32_t pc, uint32_t address, uint64_t value, uint32_t budget,
                                   uint32_t access, bool is_write)
{
    const uint32_t epoch = region_epoch;
    const uint32_t size = access % DEVICE_ACCESS_BY_USER;
    const bool is_user = access & DEVICE_ACCESS_BY_USER;
    bool answered = false;

    arm->neg.icount_decr.u32 = budget;
    arm->env.regs[CORTEX_M_PC] = pc;
    if (!is_write) {
        answered = hook_io_read(address, size, is_user, 0, &value);
    } else if (G_UNLIKELY(cortex_m_is_private(address))) {
        answered = hook_io_write(address, size, is_user, 0, value);
    } else {
        answered = qemu_write_to_host(address, size, (uint32_t)value);
    }
    if (G_UNLIKELY(!answered)) {
        has_bus_fault = true;
        bus_fault_address = address;
        return -1;
    }
    if (epoch != region_epoch) {
        arm->neg.icount_decr.u16.high = UINT16_MAX;
    }
    return (int64_t)value;
}

int64_t region_read_device(uint32_t pc, uint32_t address, uint32_t value, uint32_t budget,
                           uint32_t access)
{
    return reach_device(pc, address, value, budget, access, false);
}

int64_t region_write_device(uint32_t pc, uint32_t address, uint32_t value, uint32_t budget,
                            uint32_t access)
{
    return reach_device(pc, address, value, budget, access, true);
}
