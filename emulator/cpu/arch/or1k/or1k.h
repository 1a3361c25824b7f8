/* The state of an OR1200, whichever engine runs it (OpenRISC 1000 Architecture Manual 1.3). Its
 * caches are the chip's: see CpuSpec. */
#ifndef CPU_ARCH_OR1K_OR1K_H
#define CPU_ARCH_OR1K_OR1K_H

#include "emulator/cpu/architecture.h"

#define OR1K_UNCACHED UINT32_C(0x80000000)

/* Special registers outside the core are devices. They are on the board's bus from here, a word
 * each, where no load or store reaches them. */
#define OR1K_SPR_WINDOW UINT32_C(0xc0000000)
#define OR1K_SPR_ADDRESS(number) (OR1K_SPR_WINDOW + 4 * (number))
enum { OR1K_SPRS = 1 << 16, OR1K_SPR_TICK = 0x5000 };

/* The tick is a level here, and a rising edge of the event is a bus error from outside. */
enum { OR1K_IN_BUS_ERROR = CPU_IN_EVENT };

typedef enum {
    OR1K_NO_EXCEPTION,
    OR1K_RESET,
    OR1K_BUS_ERROR,
    OR1K_DATA_PAGE_FAULT,
    OR1K_CODE_PAGE_FAULT,
    OR1K_TICK,
    OR1K_ALIGNMENT,
    OR1K_ILLEGAL,
    OR1K_INTERRUPT,
    OR1K_DATA_TLB_MISS,
    OR1K_CODE_TLB_MISS,
    OR1K_RANGE,
    OR1K_SYSTEM_CALL,
    OR1K_FLOATING_POINT,
    OR1K_TRAP,
} Or1kException;

typedef enum { OR1K_AWAKE, OR1K_DOZING, OR1K_LOCKED_UP } Or1kWait;

/* What l.nop asks of a simulator, with r3. */
enum { OR1K_NOP_EXIT = 1, OR1K_NOP_REPORT = 2, OR1K_NOP_PUT = 4, OR1K_NOP_EXIT_SILENTLY = 0xc };
/* The engine reports in the same way that code comes to the reset vector with no reset. */
enum { OR1K_JUMPS_TO_RESET = 0x10000, OR1K_SLIDES_TO_RESET };

enum { OR1K_VECTOR_SIZE = 0x100, OR1K_RESET_VECTOR = OR1K_RESET * OR1K_VECTOR_SIZE };

enum { OR1K_SP = 1, OR1K_ARGUMENT = 3, OR1K_LINK = 9, OR1K_RESULT = 11, OR1K_GPRS = 32 };

/* It has no padding, so that two can be compared. */
typedef struct {
    uint32_t r[OR1K_GPRS];
    uint32_t pc, previous_pc, sr;
    uint32_t in_delay_slot, jump_target;
    uint32_t mac_high, mac_low, fpcsr;
} Or1kThread;

typedef struct {
    uint32_t match, translation;
} Or1kTlbEntry;

enum { OR1K_TLB_SETS = 64, OR1K_PAGE = 8 << 10 };

typedef struct {
    Or1kWait wait;
    uint32_t epcr, eear, esr, pmr, picmr, picsr;
    uint32_t irq_levels;
    bool tick_level, has_alarm;
    uint32_t violation_address;
    Or1kException fault;  /* the one whose handler has not returned */
    uint32_t nested;      /* exceptions that have come on top of it */
    Or1kException latest; /* until the next l.rfe */
    bool fault_is_violation;
    uint32_t host_call;
    Or1kTlbEntry data_tlb[OR1K_TLB_SETS], code_tlb[OR1K_TLB_SETS];
} Or1kControl;

typedef struct {
    Or1kThread thread;
    Or1kControl control;
} Or1kState;

CPU_STATE_ACCESSOR(Or1kState, or1k_state)

extern const Architecture or1200;
extern const struct ImageRules or1k_images;

#endif
