/* The state of a Cortex-M, whichever engine runs it (Armv7-M Architecture Reference Manual, B1). */
#ifndef CPU_CORTEX_M_H
#define CPU_CORTEX_M_H

#include "emulator/core/log.h"
#include "emulator/core/machine.h"

enum { CORTEX_M_SP = 13, CORTEX_M_LR = 14, CORTEX_M_PC = 15 };
enum {
    CORTEX_M_HARD_FAULT = 3,
    CORTEX_M_USAGE_FAULT = 6,
    CORTEX_M_SYSTICK = 15,
    CORTEX_M_FIRST_IRQ = 16,
};
enum { CORTEX_M_XPSR_EXCEPTION = 0x1ff, CORTEX_M_XPSR_THUMB = 1 << 24 };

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

enum { CORTEX_M_MPU_REGIONS = 8, CORTEX_M_CONTROL_FPU_ACTIVE = 1 << 2 };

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

uint32_t cortex_m_register(CortexMState *cpu, uint32_t number);
/* Bits that a debugger cannot change stay as they are. */
void cortex_m_set_register(CortexMState *cpu, uint32_t number, uint32_t value);

/* After a call from outside, puts back the registers of the code that it interrupted. */
void cortex_m_resume_thread(CortexMState *cpu, const CortexMState *interrupted);

/* Whether a load or store with thread mode's privilege would fault, for the MPU or the private bus.
 */
bool cortex_m_forbids(const CortexMState *cpu, uint32_t address, uint32_t size, bool writes);

bool cortex_m_is_fault(uint32_t exception);

/* Names the fault whose handler is running, and its cause. */
char *cortex_m_describe_fault(const CortexMState *cpu);

#endif
