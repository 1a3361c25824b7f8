/* The OR1200's special registers. Each access ends its block, and so knows its time. */
#include "emulator/engine/qemu/or1k/or1k.h"

// clang-format off
enum {
    VR, UPR, CPUCFGR, DMMUCFGR, IMMUCFGR, DCCFGR, ICCFGR, DCFGR, PCCFGR,
    NPC = 16, SR, PPC, FPCSR = 20, EPCR = 32, EEAR = 48, ESR = 64, COREID = 128, NUMCORES,
    GPR = 1024,
    DTLB_MATCH = 0x0a00, DTLB_TRANSLATION = 0x0a80, ITLB_MATCH = 0x1200, ITLB_TRANSLATION = 0x1280,
    DCCR = 0x1800, DCBPR, DCBFR, DCBIR, DCBWR,
    ICCR = 0x2000, ICBPR, ICBIR,
    MACLO = 0x2801, MACHI,
    PMR = 0x4000,
    PICMR = 0x4800, PICSR = 0x4802,
};
// clang-format on

enum { OR1200_VERSION = 0x12000008, SR_WRITABLE = 0x1ffff & ~(SR_LEE | SR_CE) };
/* Write-back, with registers to control, invalidate, flush and write back; and for code, the first
 * two of those. */
enum { DATA_CACHE_FEATURES = 0x6700, CODE_CACHE_FEATURES = 0x0600 };

static uint32_t describe_cache(const Cache *cache, uint32_t features)
{
    return features | (uint32_t)ctz32(cache->size / MEMGUARD_LINE) << 3;
}

/* Those that only hold what was written. */
static uint32_t *find_plain(uint32_t number)
{
    Or1kControl *control = &or1k.control;
    const uint32_t set = number % OR1K_TLB_SETS;

    switch (number - set) {
    case DTLB_MATCH:
        return &control->data_tlb[set].match;
    case DTLB_TRANSLATION:
        return &control->data_tlb[set].translation;
    case ITLB_MATCH:
        return &control->code_tlb[set].match;
    case ITLB_TRANSLATION:
        return &control->code_tlb[set].translation;
    case GPR:
        return set < OR1K_GPRS ? &or1k.env->shadow_gpr[0][set] : NULL;
    default:
        break;
    }
    switch (number) {
    case EPCR:
        return &control->epcr;
    case EEAR:
        return &control->eear;
    case ESR:
        return &control->esr;
    case PMR:
        return &control->pmr;
    case PICMR:
        return &control->picmr;
    case PICSR:
        return &control->picsr;
    default:
        return NULL;
    }
}

static uint32_t read_place(uint32_t number, uintptr_t host_pc)
{
    enum { FOLLOWS_IN_BLOCK = 2 };
    uint64_t start[TARGET_INSN_START_WORDS] = {0};

    cpu_unwind_state_data(or1k.cpu, host_pc, start);
    if (number == NPC) {
        return (uint32_t)start[0];
    }
    return start[1] & FOLLOWS_IN_BLOCK ? (uint32_t)start[0] - 4 : or1k.env->ppc;
}

uint32_t HELPER(mfspr)(CPUOpenRISCState *env, G_GNUC_UNUSED uint32_t old, uint32_t wide_number)
{
    const uint32_t number = wide_number % OR1K_SPRS;
    const uint32_t *plain = find_plain(number);
    uint64_t value = 0;

    switch (number) {
    case VR:
        return OR1200_VERSION;
    case UPR:
        return UPR_UP | UPR_DCP | UPR_ICP | UPR_DMP | UPR_IMP | UPR_MP | UPR_PMP | UPR_PICP |
               UPR_TTP;
    case CPUCFGR:
        return env->cpucfgr;
    case DMMUCFGR:
    case IMMUCFGR:
        return (uint32_t)ctz32(OR1K_TLB_SETS) << 2;
    case DCCFGR:
        return describe_cache(&or1k.path.caches->data, DATA_CACHE_FEATURES);
    case ICCFGR:
        return describe_cache(&or1k.path.caches->code, CODE_CACHE_FEATURES);
    case DCFGR:
    case PCCFGR:
    case COREID:
    case DCCR:
    case ICCR:
        return 0;
    case NUMCORES:
        return 1;
    case NPC:
    case PPC:
        return read_place(number, GETPC());
    case SR:
        return cpu_get_sr(env);
    case FPCSR:
        return env->fpcsr;
    case MACLO:
        return (uint32_t)env->mac;
    case MACHI:
        return (uint32_t)(env->mac >> 32);
    default:
        break;
    }
    if (plain) {
        return *plain;
    }
    hook_io_read(OR1K_SPR_ADDRESS(number), 4, false, GETPC(), &value);
    return (uint32_t)value;
}

/* As on the OR1200, the address only picks a place in the cache. But a dirty line is lost by an
 * invalidation, so while the cache is on that takes the line's own address. */
static void maintain_data_cache(uint32_t number, uint32_t address)
{
    Cache *cache = &or1k.path.caches->data;
    CacheAccess access;

    or1k_translate_address(CACHE_LOAD, address, &access);
    if (number != DCBIR) {
        caches_write_back(&or1k.path, address);
    }
    if (number == DCBFR ||
        (number == DCBIR && (!(or1k.env->sr & SR_DCE) || cache_holds(cache, access.address)))) {
        cache_invalidate(cache, address);
    }
}

static void write_plain(uint32_t number, uint32_t *plain, uint32_t value)
{
    *plain = value;
    if (number >= ITLB_MATCH && number < ITLB_TRANSLATION + OR1K_TLB_SETS) {
        tlb_flush(or1k.cpu);
    } else if (number == PMR && value & (PMR_DME | PMR_SME)) {
        or1k.control.wait = OR1K_DOZING;
        qemu_stop(ENGINE_BUDGET);
    }
}

/* The OR1200's reset does not reach the tags (its specification, "Data Cache Enabling"). */
static void check_caches_turned_on(uint32_t newly_set, uintptr_t host_pc)
{
    const Caches *caches = or1k.path.caches;

    if ((newly_set & SR_DCE && !cache_was_invalidated_whole(&caches->data)) ||
        (newly_set & SR_ICE && !cache_was_invalidated_whole(&caches->code))) {
        hook_io_write(OR1K_SPR_ADDRESS(MEMGUARD_SPR_STALE_CACHE), 4, false, host_pc, 0);
    }
}

void HELPER(mtspr)(CPUOpenRISCState *env, uint32_t wide_number, uint32_t value)
{
    const uint32_t number = wide_number % OR1K_SPRS;
    uint32_t *plain = find_plain(number);

    qemu_forget_loop();
    switch (number) {
    case NPC:
        env->pc = value;
        break;
    case SR:
        check_caches_turned_on(value & ~env->sr, GETPC());
        cpu_set_sr(env, value & SR_WRITABLE);
        break;
    case FPCSR:
        cpu_set_fpcsr(env, value);
        break;
    case DCBFR:
    case DCBIR:
    case DCBWR:
        maintain_data_cache(number, value);
        break;
    case ICBIR:
        cache_invalidate(&or1k.path.caches->code, value);
        break;
    case MACLO:
    case MACHI:
        env->mac = deposit64(env->mac, number == MACHI ? 32 : 0, 32, value);
        break;
    case DCCR:
    case ICCR:
        break;
    default:
        if (plain) {
            write_plain(number, plain, value);
        } else {
            hook_io_write(OR1K_SPR_ADDRESS(number), 4, false, GETPC(), value);
        }
    }
    or1k_update_interrupts();
}
