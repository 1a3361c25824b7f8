#include "emulator/cpu/arch/cortex_m/cortex_m.h"

#include <string.h>

#include "emulator/cpu/arch/cortex_m/boot_stub.h"
#include "emulator/cpu/arch/cortex_m/patches.h"
#include "emulator/cpu/arch/cortex_m/thumb.h"

enum { REGION_NEVER_EXECUTES = 1 << 28 };

static const char *const causes[32] = {
    [CAUSE_FETCH_FORBIDDEN] = "a jump to memory that holds no code, or may not run it",
    [CAUSE_ACCESS_FORBIDDEN] = "an access that is not allowed",
    [CAUSE_UNSTACKING_FORBIDDEN] = "a stack that cannot be read",
    [CAUSE_STACKING_FORBIDDEN] = "a stack that cannot be written",
    [CAUSE_FPU_STACKING_FORBIDDEN] = "a stack that cannot take the FPU's registers",
    [CAUSE_FETCH_UNANSWERED] = "a jump to where there is no memory",
    [CAUSE_ACCESS_UNANSWERED] = "an access to where there is no memory",
    [CAUSE_UNSTACKING_UNANSWERED] = "a stack pointer outside memory on return",
    [CAUSE_STACKING_UNANSWERED] = "a stack pointer outside memory",
    [CAUSE_FPU_STACKING_UNANSWERED] = "a stack pointer outside memory, for the FPU's registers",
    [CAUSE_UNDEFINED] = "an undefined instruction",
    [CAUSE_NOT_THUMB] = "a jump to an even address",
    [CAUSE_BAD_RETURN] = "a bad return from an exception",
    [CAUSE_NO_COPROCESSOR] =
        "an instruction for a coprocessor or FPU that is not there, or not enabled",
    [CAUSE_UNALIGNED] = "an unaligned access",
    [CAUSE_DIVISION_BY_ZERO] = "a division by zero",
};

bool cortex_m_owns_register(uint32_t address)
{
    const uint32_t offset = address - CORTEX_M_SYSTEM_CONTROL;

    return (offset >= 0x004 && offset < 0x008) || (offset >= 0x100 && offset < 0x5f0) ||
           (offset >= 0xd00 && offset < 0xd78) || (offset >= 0xd88 && offset < 0xdbc) ||
           (offset >= 0xf00 && offset < 0xf04) || (offset >= 0xf34 && offset < 0xf4c) ||
           (offset >= 0xfe0 && offset < 0x1000);
}

/* What lies outside memory reads as erased flash would. */
static uint32_t fetch(const Board *board, uint32_t address, uint32_t size)
{
    const uint8_t *bytes = board_bytes_at(board, address, size);
    uint32_t value = 0;

    if (!bytes) {
        return UINT32_MAX;
    }
    memcpy(&value, bytes, size);
    return value;
}

/* The first revisions of the Cortex-M3 have no bits above that which chooses SRAM. */
uint32_t cortex_m_vtor_bits(const CpuType *type)
{
    return type->id == cortex_m3.type.id ? UINT32_C(0x3fffff80) : UINT32_C(0xffffff80);
}

/* The two are joined by OR, so on a table that is not aligned to its size, high exceptions wrap
 * round to its start. Schink and Obermaier saw that on the STM32F1; for the Cortex-M4 it is
 * assumed. */
uint32_t cortex_m_vector_address(const Board *board, uint32_t vtor, uint32_t exception)
{
    return patches_remap_fetch(board, vtor | 4 * exception);
}

bool cortex_m_fetch_locked_vector(const Board *board, uint32_t address, uint32_t *vector)
{
    const Machine *machine = board->machine;

    if (device_input(board->devices, CPU_IN_FLASH_BARRED) != FLASH_LOCKED ||
        machine_memory_at(machine, machine_unalias(machine, address), 4) !=
            machine_memory(machine, MEMORY_FLASH)) {
        return false;
    }
    *vector = fetch(board, address, 4);
    return true;
}

/* A reset reads the first two words of memory. A patch comes before what the chip shows there. */
static uint32_t reset_word(const Board *board, uint32_t index, uint32_t unpatched)
{
    const uint32_t address = patches_remap_fetch(board, 4 * index);

    return address == 4 * index ? unpatched : fetch(board, address, 4);
}

void cortex_m_take_reset_vector(CortexMState *cpu, const Board *board)
{
    CortexMThread *thread = &cpu->thread;
    const uint64_t forced = device_input(board->devices, CPU_IN_BOOT_VECTORS);
    const uint32_t table = forced ? 0 : boot_stub_vector_table(board);
    const uint32_t stack =
        reset_word(board, 0, forced ? (uint32_t)(forced >> 32) : fetch(board, table, 4));
    const uint32_t entry =
        reset_word(board, 1, forced ? (uint32_t)forced : fetch(board, table + 4, 4));

    cpu->vtor = table;
    thread->r[CORTEX_M_SP] = stack & ~UINT32_C(3);
    thread->r[CORTEX_M_PC] = entry & ~UINT32_C(1);
    thread->xpsr = entry & 1 ? CORTEX_M_XPSR_THUMB : 0;
    if (forced && !board_bytes_at(board, thread->r[CORTEX_M_PC], 2)) {
        thread->wait = CORTEX_M_WAITS_FOR_INTERRUPT; /* in a loader that is not modelled */
    }
}

bool cortex_m_jumps_to_itself(const Board *board, uint32_t pc)
{
    return fetch(board, pc, 2) == THUMB_JUMP_TO_SELF &&
           !device_input(board->devices, CPU_IN_FLASH_BARRED);
}

bool cortex_m_uses_process_stack(const CortexMState *cpu)
{
    return cpu->control & CORTEX_M_CONTROL_PROCESS_STACK &&
           !(cpu->thread.xpsr & CORTEX_M_XPSR_EXCEPTION);
}

static void follow_stack(CortexMState *cpu, bool used_process_stack)
{
    if (cortex_m_uses_process_stack(cpu) != used_process_stack) {
        const uint32_t sp = cpu->other_sp;

        cpu->other_sp = cpu->thread.r[CORTEX_M_SP];
        cpu->thread.r[CORTEX_M_SP] = sp;
    }
}

void cortex_m_set_control(CortexMState *cpu, uint32_t control)
{
    const bool used_process_stack = cortex_m_uses_process_stack(cpu);

    cpu->control = control;
    follow_stack(cpu, used_process_stack);
}

void cortex_m_set_exception(CortexMState *cpu, uint32_t exception)
{
    const bool used_process_stack = cortex_m_uses_process_stack(cpu);

    cpu->thread.xpsr = merge_bits(cpu->thread.xpsr, exception, CORTEX_M_XPSR_EXCEPTION);
    follow_stack(cpu, used_process_stack);
}

static uint32_t *find_register(CortexMState *cpu, uint32_t number)
{
    uint32_t *const masks[] = {&cpu->primask, &cpu->basepri, &cpu->faultmask, &cpu->control};

    if (number == CORTEX_M_MSP || number == CORTEX_M_PSP) {
        return cortex_m_uses_process_stack(cpu) == (number == CORTEX_M_PSP)
                   ? &cpu->thread.r[CORTEX_M_SP]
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

uint32_t cortex_m_register(CpuState *state, uint32_t number)
{
    return *find_register(cortex_m_state(state), number);
}

void cortex_m_set_register(CpuState *state, uint32_t number, uint32_t value)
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
    CortexMState *cpu = cortex_m_state(state);
    const bool used_process_stack = cortex_m_uses_process_stack(cpu);
    uint32_t *word = find_register(cpu, number);

    value = merge_bits(value, *word, fixed[number]);
    if (number == CORTEX_M_PC && value != *word) {
        cpu->thread.wait = CORTEX_M_AWAKE;
    }
    *word = value;
    follow_stack(cpu, used_process_stack);
}

void cortex_m_resume_thread(CpuState *state, const CpuState *interrupted)
{
    CortexMState *cpu = cortex_m_state(state);
    const CortexMState *before = cortex_m_state(interrupted);

    cpu->thread = before->thread;
    memcpy(cpu->fpu.s, before->fpu.s, sizeof cpu->fpu.s);
    cpu->fpu.fpscr = before->fpu.fpscr;
}

/* RASR of the highest region that holds the address, or 0 (B3.5.3). */
static uint32_t attributes_at(const CortexMMpu *mpu, uint32_t address)
{
    for (uint32_t i = CORTEX_M_MPU_REGIONS; i-- > 0;) {
        const uint32_t attributes = mpu->regions[i].attributes;
        const uint64_t size = UINT64_C(2) << (attributes >> 1 & 31);
        const uint64_t offset = (uint64_t)address - mpu->regions[i].base;

        if (attributes & 1 && offset < size && size > 2 && !(mpu->regions[i].base & (size - 1)) &&
            !(size >= 256 && attributes >> (8 + offset * 8 / size) & 1)) {
            return attributes;
        }
    }
    return 0;
}

bool cortex_m_map_allows(const CortexMMpu *mpu, uint32_t address, CortexMUse use,
                         bool is_privileged)
{
    /* A bit for each value of AP that allows it, by privilege and then by direction. */
    static const uint8_t allowing[2][2] = {{0xcc, 0x08}, {0xee, 0x0e}};
    /* A bit for each eighth of the address space from which code may run (B3.1). */
    enum { RUNS_BY_DEFAULT = 0x1b, MAY_RUN = 0x7f };
    const bool has_regions = mpu && !cortex_m_is_private(address);
    const uint32_t attributes = has_regions ? attributes_at(mpu, address) : 0;

    if (!attributes) {
        return (!has_regions || (is_privileged && mpu->control & CORTEX_M_MPU_DEFAULT_MAP)) &&
               (use != CORTEX_M_FETCH || RUNS_BY_DEFAULT >> (address >> 29) & 1);
    }
    return allowing[is_privileged][use == CORTEX_M_WRITE] >> (attributes >> 24 & 7) & 1 &&
           (use != CORTEX_M_FETCH ||
            (!(attributes & REGION_NEVER_EXECUTES) && MAY_RUN >> (address >> 29) & 1));
}

static bool forbids_at(const CortexMState *cpu, uint32_t address, bool writes)
{
    const bool is_privileged = !(cpu->control & CORTEX_M_CONTROL_UNPRIVILEGED);

    return (cortex_m_is_private(address) && !is_privileged) ||
           !cortex_m_map_allows(cpu->mpu.control & CORTEX_M_MPU_ENABLED ? &cpu->mpu : NULL, address,
                                writes ? CORTEX_M_WRITE : CORTEX_M_READ, is_privileged);
}

bool cortex_m_forbids(const CpuState *state, uint32_t address, uint32_t size, bool writes)
{
    for (uint64_t at = address; at < (uint64_t)address + size;
         at = (at | (CORTEX_M_SMALLEST_REGION - 1)) + 1) {
        if (forbids_at(cortex_m_state(state), (uint32_t)at, writes)) {
            return true;
        }
    }
    return false;
}

bool cortex_m_is_fault(uint32_t exception)
{
    return exception >= CORTEX_M_HARD_FAULT && exception <= CORTEX_M_USAGE_FAULT;
}

char *cortex_m_describe_fault(const CpuState *state)
{
    static const char *const names[] = {"HardFault", "MemManage", "BusFault", "UsageFault"};
    const CortexMState *cpu = cortex_m_state(state);
    const uint32_t exception = cpu->thread.xpsr & CORTEX_M_XPSR_EXCEPTION;
    GString *text = g_string_new(names[exception - CORTEX_M_HARD_FAULT]);
    const char *separator = " from ";

    for (uint32_t bit = 0; bit < G_N_ELEMENTS(causes); bit++) {
        if (cpu->cfsr & BIT(bit) && causes[bit]) {
            g_string_append_printf(text, "%s%s", separator, causes[bit]);
            separator = " and ";
        }
    }
    if (cpu->cfsr & (BIT(CAUSE_HAS_BFAR) | BIT(CAUSE_HAS_MMFAR))) {
        g_string_append_printf(text, " (address 0x%08x)",
                               cpu->cfsr & BIT(CAUSE_HAS_BFAR) ? cpu->bfar : cpu->mmfar);
    }
    if (!cpu->cfsr) {
        g_string_append(text, cpu->hfsr & CORTEX_M_HFSR_VECTOR_TABLE
                                  ? " from a vector table that cannot be read"
                                  : " from a BKPT or SVC that could not be taken");
    }
    return g_string_free(text, FALSE);
}
