#include "guest/nrf52840dk/nrf52840dk.h"

enum { LFCLK_HZ = 32768, RTC_HZ = 1024, BUTTON_PIN = 11 };

/* A power-on sets no flag. */
bool board_take_cold_flag(void)
{
    const uint32_t reasons = POWER_RESETREAS;

    POWER_RESETREAS = reasons;
    return !(reasons & ~(uint32_t)RESETREAS_OFF);
}

/* Retention outlasts the wake from System OFF, so it can be seen here. */
bool board_take_dip_flag(void)
{
    bool was_changed = false;

    for (uint32_t block = 0; block < RAM_BLOCKS; block++) {
        was_changed |= POWER_RAM(block) != RAM_ON_AND_NOT_RETAINED;
        POWER_RAM(block) = RAM_ON_AND_NOT_RETAINED;
    }
    return was_changed;
}

void board_stop(uint32_t milliseconds)
{
    CLOCK_LFCLKSTART = 1;
    RTC0(RTC_PRESCALER) = LFCLK_HZ / RTC_HZ - 1;
    RTC0(RTC_CC) = milliseconds / 1000 * RTC_HZ + milliseconds % 1000 * RTC_HZ / 1000 + 1;
    RTC0(RTC_INTENSET) = RTC_ON_COMPARE;
    RTC0(RTC_CLEAR) = 1;
    RTC0(RTC_START) = 1;
    SCB_SCR |= SCR_SEVONPEND;
    while (!RTC0(RTC_COMPARE)) {
        __asm__ volatile("wfe");
    }
    RTC0(RTC_STOP) = 1;
    RTC0(RTC_INTENCLR) = RTC_ON_COMPARE;
    RTC0(RTC_COMPARE) = 0;
    NVIC_ICPR = BIT(RTC0_INTERRUPT);
}

void svc_handler(void)
{
    P0_PIN_CNF(BUTTON_PIN) = PIN_PULLED_UP | PIN_SENSES_LOW;
    while (!(P0_IN & BIT(BUTTON_PIN))) {
    }
    POWER_SYSTEMOFF = 1;
    for (;;) {
    }
}

/* Nothing on the chip keeps time in System OFF: Button 1 ends it. */
void board_standby(__attribute__((unused)) uint32_t milliseconds)
{
    for (;;) {
        __asm__ volatile("svc 0" ::: "memory");
    }
}

void board_reset(void)
{
    SCB_AIRCR = AIRCR_RESET;
    for (;;) {
    }
}
