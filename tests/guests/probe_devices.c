/* Peripherals as firmware drives them. */
#include "tests/guests/probe.h"

#define IWDG(offset) REGISTER(0x40003000 + (offset))
#define TIM3(offset) REGISTER(0x40000400 + (offset))
#define ADC1(offset) REGISTER(0x40012400 + (offset))
#define DMA1(offset) REGISTER(0x40020000 + (offset))
#define EXTI(offset) REGISTER(0x40010400 + (offset))
#define WWDG_CR REGISTER(0x40002c00)

enum { DMA_IRQ = 11 };

volatile uint16_t samples[16];

CALLED void start_watchdog(uint32_t tenths_of_ms)
{
    IWDG(0) = 0x5555;
    IWDG(8) = tenths_of_ms - 1;
    IWDG(0) = 0xcccc;
    IWDG(0) = 0xaaaa;
}

CALLED void start_window_watchdog(void)
{
    RCC_APB1ENR |= BIT(11);
    WWDG_CR = 0xff;
}

CALLED void stop_for_good(void)
{
    SCB_SCR |= SCR_SLEEPDEEP;
    INSTRUCTION("wfi");
}

/* The line's interrupt is off in the NVIC, so nothing would end a Stop. Returns the pending lines.
 */
CALLED uint32_t stop_with_a_line_pending(uint32_t waits_for_event)
{
    EXTI(0x00) = BIT(3);
    EXTI(0x10) = BIT(3);
    SCB_SCR = SCR_SLEEPDEEP;
    if (waits_for_event) {
        INSTRUCTION("sev\n wfe\n wfe");
    } else {
        INSTRUCTION("wfi");
    }
    SCB_SCR = 0;
    return EXTI(0x14);
}

static void start_flash(uint32_t mode)
{
    if (FLASH_CR & FLASH_LOCK) {
        FLASH_KEYR = FLASH_KEY_1;
        FLASH_KEYR = FLASH_KEY_2;
    }
    FLASH_SR = 0x34;
    FLASH_CR = mode;
}

/* These two return the controller's flags. */
CALLED uint32_t flash_erase(uint32_t address)
{
    start_flash(2);
    FLASH_AR = address;
    FLASH_CR = 0x42;
    return FLASH_SR;
}

CALLED uint32_t flash_fill(uint32_t address, uint32_t half_words, uint32_t value)
{
    start_flash(1);
    for (uint32_t i = 0; i < half_words; i++) {
        ((volatile uint16_t *)address)[i] = (uint16_t)value;
    }
    return FLASH_SR;
}

static void end_sampling(void)
{
    DMA1(4) = 1;
    TIM3(0) = 0;
}

/* TIM3 triggers the ADC each millisecond, and shows that on PA6. Returns the ticks that it took. */
CALLED uint32_t sample_by_timer(uint32_t channel)
{
    RCC_AHBENR |= BIT(0);
    RCC_APB1ENR |= BIT(1);
    RCC_APB2ENR |= BIT(9);
    pin_set_up(PORT_A, 6, PIN_ALTERNATE, true);
    DMA1(0x08) = 0;
    DMA1(0x0c) = sizeof samples / sizeof *samples;
    DMA1(0x10) = (uintptr_t)&ADC1(0x4c);
    DMA1(0x14) = (uintptr_t)samples;
    DMA1(0x08) = 0x583;
    ADC1(0x34) = channel;
    ADC1(0x08) = 0;
    ADC1(0x08) = 0x980101;
    TIM3(0x2c) = 7999;
    TIM3(0x34) = 2000;
    TIM3(0x18) = 0x60;
    TIM3(0x20) = 1;
    TIM3(0x04) = 0x20;
    on_interrupt = end_sampling;
    NVIC_ISER(DMA_IRQ) = BIT(DMA_IRQ);
    start_ticks(800, SYSTICK_INTERRUPTS);
    for (TIM3(0) = 1; TIM3(0) & 1;) {
    }
    return ticks;
}

CALLED void print_by_swo(void)
{
    if (REGISTER(0xe0000e80) & 1) {
        REGISTER(0xe0000000) = 's' | 'w' << 8 | 'o' << 16 | '!' << 24;
        *(volatile uint8_t *)0xe0000000 = '\n';
    }
}

CALLED void echo_by_semihosting(void)
{
    static char line[8];
    const uint32_t block[] = {0, (uintptr_t)line, sizeof line - 1};

    USART1_CR1 = 0;
    semihost(SYS_READ, block);
    semihost(SYS_WRITE0, line);
}

/* As a C library asks whether exit can take a status. */
CALLED uint32_t semihosting_features(void)
{
    static const char name[] = ":semihosting-features";
    static volatile uint8_t byte;
    const uint32_t open[] = {(uintptr_t)name, 0, sizeof name - 1};
    const uint32_t handle = semihost(SYS_OPEN, open);

    semihost(SYS_SEEK, (const uint32_t[]){handle, 4});
    semihost(SYS_READ, (const uint32_t[]){handle, (uintptr_t)&byte, 1});
    return byte;
}

CALLED void meet_bkpt(void)
{
    INSTRUCTION("bkpt 1");
    console_print("past it\n");
}
