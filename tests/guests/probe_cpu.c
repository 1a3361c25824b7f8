/* Where a Cortex-M is hard for QEMU to get right. tests/scenarios/cpu-*.yaml has the answers. */
#include "tests/guests/probe.h"

#define NVIC_PRIORITY(irq) (*(volatile uint8_t *)(0xe000e400 + (irq)))
#define EXTI_EMR REGISTER(0x40010404)
#define EXTI_RTSR REGISTER(0x40010408)

enum { SCR_SLEEPONEXIT = BIT(1) };
enum { SPARE_IRQ = 28, ALARM_IRQ = 41, ALARM_LINE = BIT(17) };

CALLED uint32_t write_and_read(volatile uint32_t *address, uint32_t value)
{
    *address = value;
    return *address;
}

CALLED uint32_t read_word(const volatile uint32_t *address)
{
    return *address;
}

static void set_basepri(uint32_t value)
{
    __asm__ volatile("msr basepri, %0" ::"r"(value) : "memory");
}

CALLED uint32_t basepri_keeps(uint32_t value)
{
    set_basepri(value);
    __asm__ volatile("mrs %0, basepri" : "=r"(value));
    set_basepri(0);
    return value;
}

static void clear_event(void)
{
    INSTRUCTION("sev\n wfe");
}

/* Each of these gives the number of ticks that had come by the time the CPU went on. */
CALLED uint32_t ticks_after_wfe(bool sends_event)
{
    start_ticks(8000, SYSTICK_INTERRUPTS);
    clear_event();
    if (sends_event) {
        INSTRUCTION("sev.w");
    }
    INSTRUCTION("wfe");
    return ticks;
}

CALLED uint32_t ticks_after_wfe_with_pending_interrupt(uint32_t scr)
{
    start_ticks(8000, SYSTICK_INTERRUPTS);
    SCB_SCR = scr;
    clear_event();
    NVIC_ISPR(SPARE_IRQ) = BIT(SPARE_IRQ);
    INSTRUCTION("wfe");
    REGISTER(0xe000e280) = BIT(SPARE_IRQ);
    return ticks;
}

CALLED uint32_t ticks_after_wfi_under_primask(void)
{
    uint32_t seen = 0;

    start_ticks(8000, SYSTICK_INTERRUPTS);
    INSTRUCTION("cpsid i\n wfi");
    seen = ticks;
    INSTRUCTION("cpsie i");
    return seen * 10 + ticks;
}

CALLED uint32_t ticks_after_wfi_with_interrupt_under_basepri(void)
{
    uint32_t seen = 0;

    start_ticks(8000, SYSTICK_INTERRUPTS);
    NVIC_PRIORITY(SPARE_IRQ) = 0x80;
    set_basepri(0x40);
    NVIC_ISER(SPARE_IRQ) = BIT(SPARE_IRQ);
    NVIC_ISPR(SPARE_IRQ) = BIT(SPARE_IRQ);
    INSTRUCTION("wfi");
    seen = ticks;
    set_basepri(0);
    return seen;
}

static void wake_at_fifth_tick(void)
{
    if (ticks == 5) {
        SCB_SCR = 0;
    }
}

CALLED uint32_t ticks_after_sleep_on_exit(void)
{
    on_tick = wake_at_fifth_tick;
    start_ticks(8000, SYSTICK_INTERRUPTS);
    SCB_SCR = SCR_SLEEPONEXIT;
    INSTRUCTION("wfi");
    return ticks;
}

static void clear_alarm(void)
{
    EXTI_PR = ALARM_LINE;
}

/* Stop halts SysTick, and comes back on the internal oscillator. */
CALLED uint32_t ticks_during_stop(bool wakes_by_event)
{
    rtc_alarm_in(500);
    RCC_CR |= BIT(16);
    RCC_CFGR = 1;
    while ((RCC_CFGR & 0xc) != 4) {
    }
    on_interrupt = clear_alarm;
    EXTI_RTSR = ALARM_LINE;
    EXTI_EMR = wakes_by_event ? ALARM_LINE : 0;
    EXTI_IMR = wakes_by_event ? 0 : ALARM_LINE;
    NVIC_ISER(ALARM_IRQ) = BIT(ALARM_IRQ % 32);
    start_ticks(16000, SYSTICK_INTERRUPTS);
    SCB_SCR = SCR_SLEEPDEEP;
    if (wakes_by_event) {
        clear_event();
        INSTRUCTION("wfe");
    } else {
        INSTRUCTION("wfi");
    }
    SCB_SCR = 0;
    return ticks;
}

/* Two reads of the timer in one straight run of instructions. */
CALLED uint32_t cycles_of_16_instructions(void)
{
    uint32_t before = 0;
    uint32_t after = 0;

    start_ticks(1000000, SYSTICK_COUNTS);
    __asm__ volatile("ldr %0, [%2]\n .rept 15\n nop\n .endr\n ldr %1, [%2]"
                     : "=&r"(before), "=r"(after)
                     : "r"(&SYSTICK_CVR));
    return before - after;
}

/* Counts in a register, so a loop that were skipped wrongly would show. */
CALLED uint32_t polls_until_wrap(void)
{
    uint32_t polls = 0;

    start_ticks(80000, SYSTICK_COUNTS);
    while (!(SYSTICK_CSR & SYSTICK_WRAPPED)) {
        polls++;
    }
    return polls;
}

/* The same, counting in memory, and with the same registers at every read. */
CALLED uint32_t polls_until_wrap_counted_in_memory(void)
{
    interrupts = 0;
    start_ticks(80000, SYSTICK_COUNTS);
    __asm__ volatile("1: ldr r3, [%1]\n adds r3, 1\n str r3, [%1]\n movs r3, 0\n"
                     "ldr r3, [%0]\n tst r3, 0x10000\n beq 1b" ::"r"(&SYSTICK_CSR),
                     "r"(&interrupts)
                     : "r3", "cc", "memory");
    return interrupts;
}

CALLED uint32_t timer_after_idle_poll(void)
{
    start_ticks(80000, SYSTICK_COUNTS);
    while (!(SYSTICK_CSR & SYSTICK_WRAPPED)) {
    }
    return SYSTICK_CVR;
}

/* strh r1, [r0]; nop; movs r0, 1; bx lr: it stores over its own third instruction. */
static uint16_t ram_code[] = {0x8001, 0xbf00, 0x2001, 0x4770};

CALLED uint32_t run_code_that_rewrites_itself(uint32_t instruction)
{
    return ((uint32_t(*)(uint16_t *, uint32_t))((uintptr_t)ram_code | 1))(&ram_code[2],
                                                                          instruction);
}

/* 1: adds r0, 1; stm r1!, {r2}; b 1b. The store walks up to the loop, and makes it bx lr. */
CALLED uint32_t turns_of_a_loop_that_overwrites_itself(void)
{
    _Alignas(4) static uint16_t ram[] = {[16] = 0x3001, 0xc104, 0xe7fc, 0xbf00};

    return ((uint32_t(*)(uint32_t, uint16_t *, uint32_t))((uintptr_t)&ram[16] | 1))(0, ram,
                                                                                    0x47704770);
}

CALLED uint32_t run_at(uint32_t address)
{
    return ((uint32_t(*)(void))(address | 1))();
}

static uint32_t fault_status;

static void return_to_caller(uint32_t *frame)
{
    enum { LR = 5, PC = 6 };

    fault_status = REGISTER(0xe000ed28);
    frame[PC] = frame[LR] & ~UINT32_C(1);
}

/* The first half of a 32-bit instruction is the last thing in RAM. */
CALLED uint32_t fault_from_running_off_the_end(void)
{
    *(volatile uint16_t *)0x2000fffe = 0xf000;
    on_fault = return_to_caller;
    ((void (*)(void))0x2000ffff)();
    return fault_status;
}

static uint32_t base_at_fault;

static void note_base_and_go_on(uint32_t *frame)
{
    enum { PC = 6 };

    base_at_fault = frame[0];
    frame[PC] += 4;
}

/* Its first word is the last in RAM. */
CALLED uint32_t base_after_half_an_ldrd(void)
{
    on_fault = note_base_and_go_on;
    __asm__ volatile("ldr r0, =0x2000fffc\n ldrd r0, r1, [r0]" ::: "r0", "r1", "memory");
    return base_at_fault;
}

static void forge_exception_number(uint32_t *frame)
{
    enum { PC = 6, XPSR = 7, NO_SUCH_EXCEPTION = 300 };

    on_fault = NULL;
    frame[PC] += 2;
    frame[XPSR] |= NO_SUCH_EXCEPTION;
}

static void fault_in_handler(void)
{
    INSTRUCTION("udf 0");
}

/* The tick's handler returns as an exception that the NVIC has never heard of. */
CALLED void return_from_forged_exception(void)
{
    on_fault = forge_exception_number;
    on_tick = fault_in_handler;
    start_ticks(8000, SYSTICK_INTERRUPTS);
    INSTRUCTION("wfi");
}

__attribute__((naked)) void svc_handler(void)
{
    __asm__("bx lr");
}

/* An exception's frame starts with r0, and here lands on code that has run. */
CALLED uint32_t run_code_under_an_exception_frame(uint32_t instructions)
{
    _Alignas(8) static volatile uint32_t frame[8] = {0x47702001};
    const uint32_t before = run_at((uintptr_t)frame);

    __asm__ volatile(
        "mov r0, %0\n mov r1, sp\n mov sp, %1\n svc 0\n mov sp, r1" ::"r"(instructions),
        "r"(frame + 8)
        : "r0", "r1", "memory");
    return before * 10 + run_at((uintptr_t)frame);
}

CALLED uint32_t fault_from_unaligned_load(uint32_t ccr)
{
    on_fault = note_base_and_go_on;
    base_at_fault = 0;
    __asm__ volatile("ldr r0, =0x20000001\n str %0, [%1]\n ldr.w r0, [r0]" ::"r"(ccr),
                     "r"(0xe000ed14)
                     : "r0", "memory");
    return base_at_fault;
}
