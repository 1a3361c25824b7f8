#include "guest/m3/m3.h"

enum { LSE_HZ = 32768, RTC_HZ = 1024 };

bool board_take_cold_flag(void)
{
    bool cold = false;

    RCC_APB1ENR |= APB1_PWR;
    cold = PWR_CSR & PWR_SBF || RCC_CSR & CSR_PORRSTF;
    PWR_CR |= PWR_CSBF;
    RCC_CSR |= CSR_RMVF;
    return cold;
}

static void rtc_wait_for(uint32_t flag)
{
    while (!(RTC_CRL & flag)) {
    }
}

void rtc_alarm_in(uint32_t milliseconds)
{
    const uint32_t ticks =
        milliseconds / 1000 * RTC_HZ + (milliseconds % 1000 * RTC_HZ + 999) / 1000;
    const uint32_t last = ticks ? ticks - 1 : 0; /* the alarm rings as the counter leaves it */

    RCC_APB1ENR |= APB1_PWR | APB1_BKP;
    PWR_CR |= PWR_DBP;
    RCC_BDCR |= BDCR_LSEON | BDCR_FROM_LSE | BDCR_RTCEN;
    while (!(RCC_BDCR & BDCR_LSERDY)) {
    }
    rtc_wait_for(RTC_RSF);
    rtc_wait_for(RTC_RTOFF);
    RTC_CRL = RTC_RSF | RTC_CNF;
    RTC_PRLH = 0;
    RTC_PRLL = LSE_HZ / RTC_HZ - 1;
    RTC_CNTH = 0;
    RTC_CNTL = 0;
    RTC_ALRH = last >> 16;
    RTC_ALRL = last & 0xffff;
    RTC_CRL = RTC_RSF;
    rtc_wait_for(RTC_RTOFF);
}

void board_stop(uint32_t milliseconds)
{
    rtc_alarm_in(milliseconds);
    EXTI_EMR |= EXTI_ALARM;
    EXTI_RTSR |= EXTI_ALARM;
    PWR_CR &= ~(uint32_t)PWR_PDDS;
    SCB_SCR |= SCR_SLEEPDEEP;
    __asm__ volatile("sev\n wfe\n wfe");
    SCB_SCR &= ~(uint32_t)SCR_SLEEPDEEP;
    EXTI_EMR &= ~(uint32_t)EXTI_ALARM;
    RTC_CRL = 0;
}

void board_standby(uint32_t milliseconds)
{
    rtc_alarm_in(milliseconds);
    PWR_CR |= PWR_PDDS | PWR_CWUF;
    SCB_SCR |= SCR_SLEEPDEEP;
    for (;;) {
        __asm__ volatile("dsb\n wfi");
    }
}

void board_reset(void)
{
    SCB_AIRCR = AIRCR_RESET;
    for (;;) {
    }
}
