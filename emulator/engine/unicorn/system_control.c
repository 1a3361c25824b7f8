#include "emulator/engine/unicorn/system_control.h"

#include "emulator/engine/unicorn/nvic.h"

enum {
    ICTR = 0x004,
    ISER = 0x100,
    ICER = 0x180,
    ISPR = 0x200,
    ICPR = 0x280,
    IABR = 0x300,
    IPR = 0x400,
    CPUID = 0xd00,
    ICSR = 0xd04,
    VTOR = 0xd08,
    AIRCR = 0xd0c,
    SCR = 0xd10,
    CCR = 0xd14,
    SHPR = 0xd18,
    SHCSR = 0xd24,
    CFSR = 0xd28,
    HFSR = 0xd2c,
    DFSR = 0xd30,
    MMFAR = 0xd34,
    BFAR = 0xd38,
    FEATURES = 0xd40,
    CPACR = 0xd88,
    MPU_TYPE = 0xd90,
    MPU_CTRL = 0xd94,
    MPU_RNR = 0xd98,
    MPU_RBAR = 0xd9c,
    MPU_END = 0xdbc,
    STIR = 0xf00,
    FPCCR = 0xf34,
    FPCAR = 0xf38,
    FPDSCR = 0xf3c,
    MVFR0 = 0xf40,
    MVFR1 = 0xf44,
    IDENTITY = 0xfe0,
};
enum { AIRCR_KEY = 0x05fa, AIRCR_RESETS = 1 << 2, RBAR_SELECTS = 1 << 4, BANK_SIZE = 0x40 };

/* Which bit of SHCSR shows each state of an exception; 0 is none, but for MemManage's activity. */
static const struct {
    uint8_t exception, active, pending, enabled;
} handler_bits[] = {
    {CORTEX_M_MEMORY_FAULT, 0, 13, 16}, {CORTEX_M_BUS_FAULT, 1, 14, 17},
    {CORTEX_M_USAGE_FAULT, 3, 12, 18},  {CORTEX_M_SVCALL, 7, 15, 0},
    {CORTEX_M_DEBUG_MONITOR, 8, 0, 0},  {CORTEX_M_PENDSV, 10, 0, 0},
    {CORTEX_M_SYSTICK, 11, 0, 0},
};

/* Which bits of ICSR set and clear an exception's pending state. */
static const struct {
    uint32_t exception, sets, clears;
} pend_bits[] = {
    {CORTEX_M_NMI, BIT(31), 0},
    {CORTEX_M_PENDSV, BIT(28), BIT(27)},
    {CORTEX_M_SYSTICK, BIT(26), BIT(25)},
};

typedef struct {
    uint32_t *word;
    uint32_t writable;
    bool is_cleared_by_ones;
} PlainRegister;

static PlainRegister plain_register(uint32_t offset)
{
    CortexMState *cpu = &core.cpu;
    const uint32_t fpu = core_has_fpu() ? UINT32_MAX : 0;

    switch (offset) {
    case VTOR:
        return (PlainRegister){&cpu->vtor, cortex_m_vtor_bits(core.spec->type), false};
    case SCR:
        return (PlainRegister){&cpu->scr, 0x16, false};
    case CCR:
        return (PlainRegister){&cpu->ccr, 0x31b, false};
    case CFSR:
        return (PlainRegister){&cpu->cfsr, UINT32_MAX, true};
    case HFSR:
        return (PlainRegister){&cpu->hfsr, UINT32_MAX, true};
    case DFSR:
        return (PlainRegister){&cpu->dfsr, UINT32_MAX, true};
    case MMFAR:
        return (PlainRegister){&cpu->mmfar, UINT32_MAX, false};
    case BFAR:
        return (PlainRegister){&cpu->bfar, UINT32_MAX, false};
    case CPACR:
        return (PlainRegister){&cpu->fpu.cpacr, fpu & 0x00f00000, false};
    case MPU_CTRL:
        return (PlainRegister){&cpu->mpu.control, 7, false};
    case FPCCR:
        return (PlainRegister){&cpu->fpu.fpccr, fpu & CORTEX_M_FPCCR_BITS, false};
    case FPCAR:
        return (PlainRegister){&cpu->fpu.fpcar, fpu & ~UINT32_C(7), false};
    case FPDSCR:
        return (PlainRegister){&cpu->fpu.fpdscr, fpu & 0x07c00000, false};
    default:
        return (PlainRegister){0};
    }
}

static uint32_t read_constant(uint32_t offset)
{
    /* ID_PFR0 to ID_ISAR4, from the Cortex-M3 and Cortex-M4 Technical Reference Manuals. */
    static const uint32_t features[] = {0x30,       0x200,      0x100000,  0,          0x30,
                                        0,          0,          0,         0x01141110, 0x02111000,
                                        0x21112231, 0x01111110, 0x01310102};
    static const uint8_t identity[] = {0x00, 0xb0, 0x1b, 0x00, 0x0d, 0xe0, 0x05, 0xb1};

    if (offset - FEATURES < sizeof features) {
        return features[(offset - FEATURES) / 4];
    }
    switch (offset) {
    case ICTR:
        return (core.spec->interrupts + 31) / 32 - 1;
    case CPUID:
        return core.spec->type->id;
    case MPU_TYPE:
        return core.spec->has_mpu ? CORTEX_M_MPU_REGIONS << 8 : 0;
    case MVFR0:
        return core_has_fpu() ? 0x10110021 : 0;
    case MVFR1:
        return core_has_fpu() ? 0x11000011 : 0;
    default:
        return offset >= IDENTITY ? identity[(offset - IDENTITY) / 4] : 0;
    }
}

static uint32_t read_icsr(void)
{
    uint32_t value =
        core_exception() | (uint32_t)nvic_has_one_active_at_most() << 11 | core.pending << 12;

    for (uint32_t number = CORTEX_M_FIRST_IRQ; number < nvic_exceptions(); number++) {
        value |= core.cpu.exceptions[number].pending ? BIT(22) : 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(pend_bits); i++) {
        value |= core.cpu.exceptions[pend_bits[i].exception].pending ? pend_bits[i].sets : 0;
    }
    return value;
}

static void write_icsr(uint32_t value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pend_bits); i++) {
        if (value & pend_bits[i].sets) {
            nvic_pend(pend_bits[i].exception);
        } else if (value & pend_bits[i].clears) {
            core.cpu.exceptions[pend_bits[i].exception].pending = false;
        }
    }
}

static void access_flag(bool *flag, uint32_t bit, uint32_t *value, bool is_write)
{
    if (is_write) {
        *flag = *value >> bit & 1;
    } else {
        *value |= (uint32_t)*flag << bit;
    }
}

static void access_shcsr(uint32_t *value, bool is_write)
{
    for (size_t i = 0; i < G_N_ELEMENTS(handler_bits); i++) {
        CortexMException *exception = &core.cpu.exceptions[handler_bits[i].exception];

        access_flag(&exception->active, handler_bits[i].active, value, is_write);
        if (handler_bits[i].pending) {
            access_flag(&exception->pending, handler_bits[i].pending, value, is_write);
        }
        if (handler_bits[i].enabled) {
            access_flag(&exception->enabled, handler_bits[i].enabled, value, is_write);
        }
    }
}

/* RBAR, RASR and their three aliases. */
static void access_region(uint32_t offset, uint32_t *value, bool is_write)
{
    CortexMMpu *mpu = &core.cpu.mpu;
    const bool is_base = (offset - MPU_RBAR) % 8 == 0;

    if (!is_write) {
        *value = is_base ? mpu->regions[mpu->selected].base | mpu->selected
                         : mpu->regions[mpu->selected].attributes;
    } else if (!is_base) {
        mpu->regions[mpu->selected].attributes = *value & 0x173fff3f;
    } else if (!(*value & RBAR_SELECTS) || (*value & 15) < CORTEX_M_MPU_REGIONS) {
        mpu->selected = *value & RBAR_SELECTS ? *value & 15 : mpu->selected;
        mpu->regions[mpu->selected].base = *value & ~UINT32_C(0x1f);
    }
}

static uint32_t read_word(uint32_t offset)
{
    const PlainRegister plain = plain_register(offset);

    switch (offset) {
    case ICSR:
        return read_icsr();
    case AIRCR:
        return 0xfa050000 | core.cpu.prigroup << 8;
    case MPU_RNR:
        return core.cpu.mpu.selected;
    default:
        return plain.word ? *plain.word : read_constant(offset);
    }
}

static void write_word(uint32_t offset, uint32_t value)
{
    const PlainRegister plain = plain_register(offset);

    if (plain.word) {
        *plain.word = plain.is_cleared_by_ones ? *plain.word & ~value
                                               : merge_bits(*plain.word, value, plain.writable);
    } else if (offset == ICSR) {
        write_icsr(value);
    } else if (offset == AIRCR && value >> 16 == AIRCR_KEY) {
        core.cpu.prigroup = value >> 8 & 7;
        if (value & AIRCR_RESETS) {
            core_stop(ENGINE_RESET_REQUEST);
        }
    } else if (offset == MPU_RNR && value < CORTEX_M_MPU_REGIONS) {
        core.cpu.mpu.selected = value;
    } else if (offset == STIR && (value & 0x1ff) < core.spec->interrupts) {
        nvic_pend(CORTEX_M_FIRST_IRQ + (value & 0x1ff));
    }
}

static void write_interrupt_bit(uint32_t bank, uint32_t number)
{
    CortexMException *exception = &core.cpu.exceptions[number];

    if (bank == ISER || bank == ICER) {
        exception->enabled = bank == ISER;
    } else if (bank == ISPR) {
        nvic_pend(number);
    } else if (bank == ICPR && (exception->active || !exception->line_level)) {
        exception->pending = false;
    }
}

static void access_interrupt_bits(uint32_t offset, uint32_t size, uint32_t *value, bool is_write)
{
    const uint32_t bank = offset & ~UINT32_C(0x7f);
    const uint32_t first = CORTEX_M_FIRST_IRQ + 8 * (offset - bank);

    for (uint32_t bit = 0; bit < 8 * size && first + bit < nvic_exceptions(); bit++) {
        const CortexMException *exception = &core.cpu.exceptions[first + bit];
        const bool states[] = {exception->enabled, exception->pending, exception->active};

        if (!is_write) {
            *value |= (uint32_t)states[bank / 0x100 - 1] << bit;
        } else if (*value >> bit & 1) {
            write_interrupt_bit(bank, first + bit);
        }
    }
}

static bool has_priority(uint32_t number)
{
    return number < nvic_exceptions() &&
           (number <= CORTEX_M_USAGE_FAULT || (number >= CORTEX_M_SVCALL && number != 13));
}

static void access_priorities(uint32_t first, uint32_t size, uint32_t *value, bool is_write)
{
    for (uint32_t i = 0; i < size; i++) {
        if (has_priority(first + i) && is_write) {
            core.cpu.exceptions[first + i].priority =
                (int16_t)(*value >> 8 * i & nvic_priority_mask());
        } else if (has_priority(first + i)) {
            *value |= (uint32_t)core.cpu.exceptions[first + i].priority << 8 * i;
        }
    }
}

static void access_register(uint32_t offset, uint32_t size, uint32_t *value, bool is_write)
{
    if (offset >= ISER && offset < IABR + BANK_SIZE) {
        access_interrupt_bits(offset, size, value, is_write);
    } else if (offset >= IPR && offset < CPUID) {
        access_priorities(CORTEX_M_FIRST_IRQ + offset - IPR, size, value, is_write);
    } else if (offset >= SHPR && offset < SHCSR) {
        access_priorities(CORTEX_M_MEMORY_FAULT + offset - SHPR, size, value, is_write);
    } else if (offset - CFSR < 4 && is_write) {
        write_word(CFSR, *value << 8 * (offset % 4));
    } else if (offset - CFSR < 4) {
        *value = core.cpu.cfsr >> 8 * (offset % 4) & UINT32_MAX >> (32 - 8 * size);
    } else if (size != 4 || offset % 4 ||
               (offset >= MPU_TYPE && offset < MPU_END && !core.spec->has_mpu)) {
        return; /* the rest take only whole words */
    } else if (offset == SHCSR) {
        access_shcsr(value, is_write);
    } else if (offset >= MPU_RBAR && offset < MPU_END) {
        access_region(offset, value, is_write);
    } else if (is_write) {
        write_word(offset, *value);
    } else {
        *value = read_word(offset);
    }
}

bool system_control_access(EngineAccess *access, bool is_write, bool is_privileged)
{
    const uint32_t offset = access->address - CORTEX_M_SYSTEM_CONTROL;

    if (!is_privileged && !(offset == STIR && core.cpu.ccr & CCR_USER_PENDS)) {
        return false;
    }
    access->value = is_write ? access->value : 0;
    access_register(offset, access->size, &access->value, is_write);
    if (is_write) {
        nvic_update();
        core_update_checks();
    }
    return true;
}
