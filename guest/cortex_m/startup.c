#include "guest/cortex_m/startup.h"

#include "guest/board.h"

/* Of the two boards, the nRF52840 has the FPU. */
#ifdef __ARM_FP
enum { INTERRUPTS = 48, CPACR_FPU = 0xf00000 };
#define SCB_CPACR (*(volatile uint32_t *)0xe000ed88)
#else
enum { INTERRUPTS = 60 };
#endif

/* From the linker script. */
extern uint32_t stack_top[], data_load[], data_start[], data_end[], bss_start[], bss_end[];

static void unexpected_exception(void)
{
    for (;;) {
    }
}

#define UNLESS_DEFINED __attribute__((weak, alias("unexpected_exception")))
void fault_handler(void) UNLESS_DEFINED;
void svc_handler(void) UNLESS_DEFINED;
void pendsv_handler(void) UNLESS_DEFINED;
void systick_handler(void) UNLESS_DEFINED;
void interrupt_handler(void) UNLESS_DEFINED;

__attribute__((weak)) void before_startup(void) {}

void reset_handler(void)
{
    const size_t data_words = ((uintptr_t)data_end - (uintptr_t)data_start) / 4;
    const size_t bss_words = ((uintptr_t)bss_end - (uintptr_t)bss_start) / 4;

#ifdef __ARM_FP
    SCB_CPACR = CPACR_FPU;
    __asm__ volatile("dsb\n isb");
#endif
    before_startup();
    for (size_t i = 0; i < data_words; i++) {
        data_start[i] = data_load[i];
    }
    for (size_t i = 0; i < bss_words; i++) {
        bss_start[i] = 0;
    }
    main();
    for (;;) {
        __asm__ volatile("wfi");
    }
}

typedef void Handler(void);

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    Handler *reset, *nmi, *faults[4], *reserved[4], *svc, *debug[2], *pendsv, *systick;
    Handler *interrupts[INTERRUPTS];
} vectors = {
    .stack = stack_top,
    .reset = reset_handler,
    .nmi = unexpected_exception,
    .faults = {[0 ... 3] = fault_handler},
    .svc = svc_handler,
    .pendsv = pendsv_handler,
    .systick = systick_handler,
    .interrupts = {[0 ... INTERRUPTS - 1] = interrupt_handler},
};
