/* The state of a Cortex-M, whichever engine runs it (Armv7-M Architecture Reference Manual, B1). */
#ifndef CPU_ARCH_CORTEX_M_CORTEX_M_H
#define CPU_ARCH_CORTEX_M_CORTEX_M_H

#include "emulator/cpu/architecture.h"

#define CORTEX_M_SYSTEM_CONTROL UINT32_C(0xe000e000)
#define CORTEX_M_FPCCR_BITS UINT32_C(0xc000017b)
#define CORTEX_M_FPSCR_EXCEPTIONS UINT32_C(0x9f)

enum { CORTEX_M_SP = 13, CORTEX_M_LR = 14, CORTEX_M_PC = 15 };
enum {
    CORTEX_M_RESET = 1,
    CORTEX_M_NMI,
    CORTEX_M_HARD_FAULT,
    CORTEX_M_MEMORY_FAULT,
    CORTEX_M_BUS_FAULT,
    CORTEX_M_USAGE_FAULT,
    CORTEX_M_SVCALL = 11,
    CORTEX_M_DEBUG_MONITOR,
    CORTEX_M_PENDSV = 14,
    CORTEX_M_SYSTICK,
    CORTEX_M_FIRST_IRQ,
};
enum {
    CORTEX_M_XPSR_EXCEPTION = 0x1ff,
    CORTEX_M_XPSR_REALIGNED = 1 << 9, /* only in a frame */
    CORTEX_M_XPSR_THUMB = 1 << 24,
    CORTEX_M_XPSR_IT = 0x0600fc00,
};
enum {
    CORTEX_M_SCR_SLEEP_ON_EXIT = 1 << 1,
    CORTEX_M_SCR_SLEEP_DEEP = 1 << 2,
    CORTEX_M_SCR_EVENT_ON_PEND = 1 << 4,
};
enum {
    CORTEX_M_CONTROL_UNPRIVILEGED = 1 << 0,
    CORTEX_M_CONTROL_PROCESS_STACK = 1 << 1,
    CORTEX_M_CONTROL_FPU_ACTIVE = 1 << 2,
};
enum {
    CORTEX_M_MPU_ENABLED = 1 << 0,
    CORTEX_M_MPU_IN_FAULTS = 1 << 1,
    CORTEX_M_MPU_DEFAULT_MAP = 1 << 2,
};

/* Of EXC_RETURN. */
enum { RETURN_PROCESS_STACK = 1 << 2, RETURN_THREAD = 1 << 3, RETURN_BASIC_FRAME = 1 << 4 };
enum { CORTEX_M_BASIC_FRAME = 0x20, CORTEX_M_EXTENDED_FRAME = 0x68 };

/* The bits of CFSR. */
typedef enum {
    CAUSE_FETCH_FORBIDDEN = 0,
    CAUSE_ACCESS_FORBIDDEN = 1,
    CAUSE_UNSTACKING_FORBIDDEN = 3,
    CAUSE_STACKING_FORBIDDEN = 4,
    CAUSE_FPU_STACKING_FORBIDDEN = 5,
    CAUSE_HAS_MMFAR = 7,
    CAUSE_FETCH_UNANSWERED = 8,
    CAUSE_ACCESS_UNANSWERED = 9,
    CAUSE_UNSTACKING_UNANSWERED = 11,
    CAUSE_STACKING_UNANSWERED = 12,
    CAUSE_FPU_STACKING_UNANSWERED = 13,
    CAUSE_HAS_BFAR = 15,
    CAUSE_UNDEFINED = 16,
    CAUSE_NOT_THUMB = 17,
    CAUSE_BAD_RETURN = 18,
    CAUSE_NO_COPROCESSOR = 19,
    CAUSE_UNALIGNED = 24,
    CAUSE_DIVISION_BY_ZERO = 25,
} CortexMCause;

enum { CORTEX_M_HFSR_VECTOR_TABLE = 1 << 1, CORTEX_M_HFSR_FORCED = 1 << 30 };

typedef enum {
    CORTEX_M_AWAKE,
    CORTEX_M_WAITS_FOR_INTERRUPT,
    CORTEX_M_WAITS_FOR_EVENT,
    CORTEX_M_LOCKED_UP,
} CortexMWait;

typedef struct {
    int16_t priority;
    bool enabled, pending, active, line_level;
} CortexMException;

typedef struct {
    uint32_t r[16];
    uint32_t xpsr; /* with the IT state and the exception number */
    CortexMWait wait;
} CortexMThread;

typedef struct {
    uint32_t s[32];
    uint32_t fpscr, cpacr, fpccr, fpcar, fpdscr;
} CortexMFpu;

enum { CORTEX_M_MPU_REGIONS = 8, CORTEX_M_SMALLEST_REGION = 32 };

typedef struct {
    uint32_t control, selected;
    struct {
        uint32_t base, attributes; /* RBAR's address, and RASR */
    } regions[CORTEX_M_MPU_REGIONS];
} CortexMMpu;

typedef struct {
    CortexMThread thread;
    uint32_t other_sp, control, primask, faultmask, basepri;
    uint64_t exclusive_address, exclusive_value;
    uint32_t vtor, prigroup, scr, ccr, cfsr, hfsr, dfsr, mmfar, bfar;
    CortexMException exceptions[CORTEX_M_FIRST_IRQ + CPU_MAX_INTERRUPTS];
    bool event;
    CortexMFpu fpu; /* these two are all 0 in a CPU that lacks them */
    CortexMMpu mpu;
} CortexMState;

/* A debugger's numbers: r0 to r15, and then these. */
enum {
    CORTEX_M_XPSR = 16,
    CORTEX_M_MSP,
    CORTEX_M_PSP,
    CORTEX_M_PRIMASK,
    CORTEX_M_BASEPRI,
    CORTEX_M_FAULTMASK,
    CORTEX_M_CONTROL,
    CORTEX_M_S0,
    CORTEX_M_FPSCR = CORTEX_M_S0 + 32,
    CORTEX_M_REGISTERS,
};

CPU_STATE_ACCESSOR(CortexMState, cortex_m_state)

extern const Architecture cortex_m3, cortex_m4f;
extern const struct ImageRules cortex_m_images;

static inline bool cortex_m_is_private(uint32_t address)
{
    return address - CPU_PRIVATE_BUS < UINT32_C(0x100000);
}

/* The rest of the private bus, SysTick and debug among it, is the board's. */
bool cortex_m_owns_register(uint32_t address);

/* The bits that VTOR keeps. */
uint32_t cortex_m_vtor_bits(const CpuType *type);
/* Where that exception's vector is fetched from. */
uint32_t cortex_m_vector_address(const Board *board, uint32_t vtor, uint32_t exception);
/* False unless the address is in flash that is locked, which does not stop such a fetch. */
bool cortex_m_fetch_locked_vector(const Board *board, uint32_t address, uint32_t *vector);
void cortex_m_take_reset_vector(CortexMState *cpu, const Board *board);
bool cortex_m_jumps_to_itself(const Board *board, uint32_t pc);

/* The IT state's eight bits lie in two parts of xPSR. */
static inline uint32_t cortex_m_it_state(const CortexMThread *thread)
{
    return (thread->xpsr >> 8 & 0xfc) | (thread->xpsr >> 25 & 3);
}

static inline void cortex_m_set_it_state(CortexMThread *thread, uint32_t it)
{
    thread->xpsr = merge_bits(thread->xpsr, (it & 0xfc) << 8 | (it & 3) << 25, CORTEX_M_XPSR_IT);
}

/* The manual's ITAdvance(). */
static inline uint32_t cortex_m_it_advance(uint32_t it)
{
    return it & 7 ? (it & 0xe0) | (it << 1 & 0x1f) : 0;
}

static inline void cortex_m_skip(CortexMThread *thread, uint32_t size)
{
    cortex_m_set_it_state(thread, cortex_m_it_advance(cortex_m_it_state(thread)));
    thread->r[CORTEX_M_PC] += size;
}

/* These two swap the stack pointers where that changes which is in use. */
void cortex_m_set_control(CortexMState *cpu, uint32_t control);
void cortex_m_set_exception(CortexMState *cpu, uint32_t exception);
bool cortex_m_uses_process_stack(const CortexMState *cpu);

uint32_t cortex_m_register(CpuState *state, uint32_t number);
/* Bits that a debugger cannot change stay as they are. */
void cortex_m_set_register(CpuState *state, uint32_t number, uint32_t value);

/* After a call from outside, puts back the registers of the code that it interrupted. */
void cortex_m_resume_thread(CpuState *state, const CpuState *interrupted);

typedef enum { CORTEX_M_READ, CORTEX_M_WRITE, CORTEX_M_FETCH } CortexMUse;

/* With no `mpu`, it is the default memory map that decides. */
bool cortex_m_map_allows(const CortexMMpu *mpu, uint32_t address, CortexMUse use,
                         bool is_privileged);

/* Whether a load or store with thread mode's privilege would fault, for the MPU or the private bus.
 */
bool cortex_m_forbids(const CpuState *state, uint32_t address, uint32_t size, bool writes);

bool cortex_m_is_fault(uint32_t exception);

/* Names the fault whose handler is running, and its cause. */
char *cortex_m_describe_fault(const CpuState *state);

#endif
