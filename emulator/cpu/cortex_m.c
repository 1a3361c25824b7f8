#include "emulator/cpu/cortex_m.h"

#include <string.h>

enum { CFSR_MMFAR_VALID = 1 << 7, CFSR_BFAR_VALID = 1 << 15, HFSR_VECTOR_TABLE = 1 << 1 };
enum { CONTROL_UNPRIVILEGED = 1 << 0, CONTROL_PROCESS_STACK = 1 << 1 };
enum {
    MPU_ENABLED = 1 << 0,
    MPU_DEFAULT_MAP = 1 << 2,
    SMALLEST_REGION = 32,
    PRIVATE_BUS_SIZE = 1 << 20
};

static const char *const causes[32] = {
    [0] = "a jump to memory that holds no code, or may not run it",
    [1] = "an access that is not allowed",
    [3] = "a stack that cannot be read",
    [4] = "a stack that cannot be written",
    [5] = "a stack that cannot take the FPU's registers",
    [8] = "a jump to where there is no memory",
    [9] = "an access to where there is no memory",
    [11] = "a stack pointer outside memory on return",
    [12] = "a stack pointer outside memory",
    [13] = "a stack pointer outside memory, for the FPU's registers",
    [16] = "an undefined instruction",
    [17] = "a jump to an even address",
    [18] = "a bad return from an exception",
    [19] = "an instruction for a coprocessor or FPU that is not there, or not enabled",
    [24] = "an unaligned access",
    [25] = "a division by zero",
};

static bool uses_process_stack(const CortexMState *cpu)
{
    return cpu->control & CONTROL_PROCESS_STACK && !(cpu->thread.xpsr & CORTEX_M_XPSR_EXCEPTION);
}

static uint32_t *find_register(CortexMState *cpu, uint32_t number)
{
    uint32_t *const masks[] = {&cpu->primask, &cpu->basepri, &cpu->faultmask, &cpu->control};

    if (number == CORTEX_M_MSP || number == CORTEX_M_PSP) {
        return uses_process_stack(cpu) == (number == CORTEX_M_PSP) ? &cpu->thread.r[CORTEX_M_SP]
                                                                   : &cpu->other_sp;
    }
    if (number >= CORTEX_M_S0) {
        return number == CORTEX_M_FPSCR ? &cpu->fpu.fpscr : &cpu->fpu.s[number - CORTEX_M_S0];
    }
    if (number > CORTEX_M_PSP) {
        return masks[number - CORTEX_M_PRIMASK];
    }
    return number == CORTEX_M_XPSR ? &cpu->thread.xpsr : &cpu->thread.r[number];
}

uint32_t cortex_m_register(CortexMState *cpu, uint32_t number)
{
    return *find_register(cpu, number);
}

void cortex_m_set_register(CortexMState *cpu, uint32_t number, uint32_t value)
{
    static const uint32_t fixed[CORTEX_M_REGISTERS] = {
        [CORTEX_M_SP] = 3,
        [CORTEX_M_PC] = 1,
        [CORTEX_M_XPSR] = 0xff03ff,
        [CORTEX_M_MSP] = 3,
        [CORTEX_M_PSP] = 3,
        [CORTEX_M_PRIMASK] = ~UINT32_C(1),
        [CORTEX_M_BASEPRI] = ~UINT32_C(0xff),
        [CORTEX_M_FAULTMASK] = ~UINT32_C(1),
        [CORTEX_M_CONTROL] = ~UINT32_C(3),
        [CORTEX_M_FPSCR] = 0x083fff60,
    };
    const bool used_process_stack = uses_process_stack(cpu);
    uint32_t *word = find_register(cpu, number);

    value = merge_bits(value, *word, fixed[number]);
    if (number == CORTEX_M_PC && value != *word) {
        cpu->thread.wait = CORTEX_M_AWAKE;
    }
    *word = value;
    if (uses_process_stack(cpu) != used_process_stack) {
        const uint32_t sp = cpu->other_sp;

        cpu->other_sp = cpu->thread.r[CORTEX_M_SP];
        cpu->thread.r[CORTEX_M_SP] = sp;
    }
}

void cortex_m_resume_thread(CortexMState *cpu, const CortexMState *interrupted)
{
    cpu->thread = interrupted->thread;
    memcpy(cpu->fpu.s, interrupted->fpu.s, sizeof cpu->fpu.s);
    cpu->fpu.fpscr = interrupted->fpu.fpscr;
}

/* The AP field of the highest region that holds the address, or -1 (B3.5.3). */
static int32_t permission_at(const CortexMMpu *mpu, uint32_t address)
{
    for (uint32_t i = CORTEX_M_MPU_REGIONS; i-- > 0;) {
        const uint32_t attributes = mpu->regions[i].attributes;
        const uint64_t size = UINT64_C(2) << (attributes >> 1 & 31);
        const uint64_t offset = (uint64_t)address - mpu->regions[i].base;

        if (attributes & 1 && mpu->regions[i].base % size == 0 && offset < size &&
            !(size >= 256 && attributes >> (8 + offset * 8 / size) & 1)) {
            return (int32_t)(attributes >> 24 & 7);
        }
    }
    return -1;
}

static bool forbids_at(const CortexMState *cpu, uint32_t address, bool writes)
{
    /* A bit for each value of AP that allows it, by privilege and then by direction. */
    static const uint8_t allowing[2][2] = {{0xcc, 0x08}, {0xee, 0x0e}};
    const bool is_privileged = !(cpu->control & CONTROL_UNPRIVILEGED);
    const int32_t permission = permission_at(&cpu->mpu, address);

    if (address - CPU_PRIVATE_BUS < PRIVATE_BUS_SIZE) {
        return !is_privileged;
    }
    if (!(cpu->mpu.control & MPU_ENABLED)) {
        return false;
    }
    return permission < 0 ? !(is_privileged && cpu->mpu.control & MPU_DEFAULT_MAP)
                          : !(allowing[is_privileged][writes] >> permission & 1);
}

bool cortex_m_forbids(const CortexMState *cpu, uint32_t address, uint32_t size, bool writes)
{
    for (uint64_t at = address; at < (uint64_t)address + size;
         at = (at | (SMALLEST_REGION - 1)) + 1) {
        if (forbids_at(cpu, (uint32_t)at, writes)) {
            return true;
        }
    }
    return false;
}

bool cortex_m_is_fault(uint32_t exception)
{
    return exception >= CORTEX_M_HARD_FAULT && exception <= CORTEX_M_USAGE_FAULT;
}

char *cortex_m_describe_fault(const CortexMState *cpu)
{
    static const char *const names[] = {"HardFault", "MemManage", "BusFault", "UsageFault"};
    const uint32_t exception = cpu->thread.xpsr & CORTEX_M_XPSR_EXCEPTION;
    GString *text = g_string_new(names[exception - CORTEX_M_HARD_FAULT]);
    const char *separator = " from ";

    for (uint32_t bit = 0; bit < G_N_ELEMENTS(causes); bit++) {
        if (cpu->cfsr & BIT(bit) && causes[bit]) {
            g_string_append_printf(text, "%s%s", separator, causes[bit]);
            separator = " and ";
        }
    }
    if (cpu->cfsr & (CFSR_BFAR_VALID | CFSR_MMFAR_VALID)) {
        g_string_append_printf(text, " (address 0x%08x)",
                               cpu->cfsr & CFSR_BFAR_VALID ? cpu->bfar : cpu->mmfar);
    }
    if (!cpu->cfsr) {
        g_string_append(text, cpu->hfsr & HFSR_VECTOR_TABLE
                                  ? " from a vector table that cannot be read"
                                  : " from a BKPT or SVC that could not be taken");
    }
    return g_string_free(text, FALSE);
}
