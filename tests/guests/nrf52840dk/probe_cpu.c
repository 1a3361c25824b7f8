/* The FPU and the MPU. */
#include "tests/guests/nrf52840dk/probe.h"

#define NVIC_ISER1 REGISTER(0xe000e104)
#define NVIC_ICER1 REGISTER(0xe000e184)
#define NVIC_ICPR1 REGISTER(0xe000e284)
#define FPU_FPCAR REGISTER(0xe000ef38)

enum { SELECTS_REGION = BIT(4), FPU_INTERRUPT = BIT(38 - 32), STACKED_FPSCR = 0x40 };

static volatile float scribble = 1.5F;
static volatile uint32_t fault_status;
volatile uint32_t ticks;

static void use_fpu(void)
{
    ticks++;
    scribble = scribble * 0.999F + 0.25F;
    __asm__ volatile("vmov s14, %0\n vmov s15, %0\n vmov s0, %0"
                     :
                     : "r"(ticks)
                     : "s0", "s14", "s15");
}

/* Of 1/n^2, as the bits of a float. With `cycles`, a handler uses the same registers meanwhile. */
CALLED uint32_t sum_series(uint32_t terms, uint32_t cycles)
{
    union {
        float number;
        uint32_t bits;
    } sum = {0};

    on_tick = use_fpu;
    if (cycles) {
        start_ticks(cycles);
    }
    for (uint32_t n = 1; n <= terms; n++) {
        sum.number += 1 / ((float)n * (float)n);
    }
    return sum.bits;
}

/* These two return whether the FPU's interrupt is pending afterwards. */
CALLED uint32_t divide_and_clear_flags(uint32_t dividend, uint32_t divisor)
{
    scribble = (float)dividend / (float)divisor;
    __asm__ volatile("vmsr fpscr, %0" : : "r"(0) : "memory");
    return (NVIC_ICPR1 & FPU_INTERRUPT) != 0;
}

CALLED uint32_t divide_and_clear_interrupt(uint32_t dividend, uint32_t divisor)
{
    scribble = (float)dividend / (float)divisor;
    NVIC_ICPR1 = FPU_INTERRUPT;
    return (NVIC_ICPR1 & FPU_INTERRUPT) != 0;
}

static volatile uint32_t fpu_interrupts, fpu_interrupts_wanted;

void interrupt_handler(void)
{
    __asm__ volatile("vmsr fpscr, %0" : : "r"(0) : "memory");
    if (++fpu_interrupts == fpu_interrupts_wanted) {
        REGISTER(FPU_FPCAR + STACKED_FPSCR) = 0;
    }
}

CALLED uint32_t count_fpu_interrupts(uint32_t wanted)
{
    uint32_t seen = 0;

    fpu_interrupts_wanted = wanted;
    NVIC_ISER1 = FPU_INTERRUPT;
    __asm__ volatile("vmov.f32 s0, #-1.0\n vsqrt.f32 s0, s0\n ldr %0, [%1]"
                     : "=r"(seen)
                     : "r"(&fpu_interrupts)
                     : "s0", "memory");
    NVIC_ICER1 = FPU_INTERRUPT;
    return seen;
}

CALLED uint32_t load_word(uint32_t address)
{
    return REGISTER(address);
}

CALLED void rest(void)
{
    for (;;) {
    }
}

CALLED void round_towards_zero(void)
{
    __asm__ volatile("vmsr fpscr, %0\n vmov s31, %1\n b rest" : : "r"(3 << 22), "r"(0x40490fdb));
}

CALLED uint32_t fpu_without_access(void)
{
    SCB_CPACR = 0;
    INSTRUCTION("dsb\n isb\n vmov s0, r0");
    return 0;
}

CALLED void set_region(uint32_t number, uint32_t base, uint32_t attributes)
{
    MPU_RBAR = base | SELECTS_REGION | number;
    MPU_RASR = attributes;
}

static void skip_instruction(uint32_t *frame)
{
    fault_status = SCB_CFSR;
    SCB_CFSR = fault_status;
    frame[FRAME_PC] += 4;
}

CALLED void drop_privilege(void)
{
    uint32_t control = 0;

    __asm__ volatile("mrs %0, control\n orr %0, #1\n msr control, %0\n isb" : "+r"(control));
}

/* Returns CFSR, which is 0 if it is allowed. */
CALLED uint32_t try_access(uint32_t address, uint32_t writes, uint32_t value)
{
    on_fault = skip_instruction;
    fault_status = 0;
    if (writes) {
        __asm__ volatile("str.w %0, [%1]" : : "r"(value), "r"(address) : "memory");
    } else {
        __asm__ volatile("ldr.w %0, [%1]" : "=r"(value) : "r"(address) : "memory");
    }
    return fault_status;
}

static void return_to_caller(uint32_t *frame)
{
    fault_status = SCB_CFSR;
    SCB_CFSR = fault_status;
    frame[FRAME_PC] = frame[FRAME_LR] & ~UINT32_C(1);
}

CALLED uint32_t try_call(void (*function)(void))
{
    on_fault = return_to_caller;
    fault_status = 0;
    function();
    return fault_status;
}
