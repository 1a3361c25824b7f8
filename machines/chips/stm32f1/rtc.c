/* The real-time clock (RM0008 section 18).
 *
 * The alarm rings as the counter leaves ALR. Each flag is set as the counter steps; the chip sets
 * it one cycle of the RTC's clock sooner. */
#include "machines/chips/stm32f1/stm32f1.h"

enum { CRH = 0x00, CRL = 0x04, PRLH = 0x08, DIVH = 0x10, CNTH = 0x18, ALRH = 0x20, END = 0x28 };
enum { SECOND = BIT(0), ALARM = BIT(1), OVERFLOW = BIT(2), ALL_FLAGS = 7 };
enum { CRL_SYNCED = BIT(3), CRL_CONFIGURE = BIT(4), CRL_WRITE_DONE = BIT(5) };
enum { PRESCALER_MASK = 0xfffff, PRESCALER_AT_RESET = 0x8000, CLOCKS_PER_WRITE = 3 };
enum { COUNT_TIMER, INTERRUPT_TIMER, RTC_TIMERS };

/* Assumed. The flags cross to the bus's clock before they interrupt, and the alarm's line to EXTI
 * does not: firmware that takes both relies on the alarm coming first. */
#define INTERRUPT_DELAY VTIME_US

/* The 32-bit values, in the order of their pairs of registers. */
typedef enum { RELOAD, DIVIDER, COUNTER, ALARM_AT, VALUES } RtcValue;

typedef struct {
    /* The backup domain. */
    uint32_t values[VALUES]; /* as of `counted_at` */
    VTime counted_at;
    VTime period;

    /* The bus interface. */
    uint32_t interrupts, flags;
    bool configuring;
    uint32_t written[VALUES], written_bits[VALUES]; /* they count once configuring ends */
    VTime synced_at, write_done_at;
    uint32_t stale[VALUES]; /* what it shows after a reset or Stop, */
    VTime stale_until;      /* up to the next cycle of the RTC's clock */
} Stm32Rtc;

static uint64_t steps_until(const Stm32Rtc *rtc, uint32_t counter)
{
    return (uint64_t)(uint32_t)(counter - rtc->values[COUNTER] - 1) + 1;
}

static uint64_t steps_until_alarm(const Stm32Rtc *rtc)
{
    return steps_until(rtc, rtc->values[ALARM_AT] + 1);
}

static VTime time_of_step(const Stm32Rtc *rtc, uint64_t steps)
{
    const uint64_t clocks = rtc->values[DIVIDER] + 1 + (steps - 1) * (rtc->values[RELOAD] + 1);
    VTime span = 0;

    if (!rtc->period || __builtin_mul_overflow(clocks, rtc->period, &span)) {
        return VTIME_NEVER;
    }
    return vtime_add(rtc->counted_at, span);
}

static void count(Device *dev)
{
    Stm32Rtc *rtc = device_state(dev);
    uint32_t *divider = &rtc->values[DIVIDER];
    const uint64_t length = rtc->values[RELOAD] + 1;
    const uint64_t clocks = rtc->period ? (device_now(dev) - rtc->counted_at) / rtc->period : 0;
    uint64_t steps = 0;
    bool rings = false;

    rtc->counted_at += clocks * rtc->period;
    if (clocks <= *divider) {
        *divider -= (uint32_t)clocks;
        return;
    }
    steps = 1 + (clocks - *divider - 1) / length;
    *divider = (uint32_t)(length - 1 - (clocks - *divider - 1) % length);
    rings = steps >= steps_until_alarm(rtc);
    rtc->flags |= SECOND | (rings ? ALARM : 0) | (steps >= steps_until(rtc, 0) ? OVERFLOW : 0);
    rtc->values[COUNTER] += (uint32_t)steps;
    if (rings) {
        device_output(dev, RTC_OUT_ALARM_FLAG, true);
        device_pulse(dev, RTC_OUT_ALARM);
    }
}

static void schedule(Device *dev)
{
    const Stm32Rtc *rtc = device_state(dev);
    uint64_t steps = steps_until_alarm(rtc);

    steps = rtc->interrupts & OVERFLOW ? MIN(steps, steps_until(rtc, 0)) : steps;
    device_schedule(dev, COUNT_TIMER, time_of_step(rtc, rtc->interrupts & SECOND ? 1 : steps));
}

static void update(Device *dev)
{
    const Stm32Rtc *rtc = device_state(dev);

    schedule(dev);
    device_output(dev, RTC_OUT_ALARM_FLAG, (rtc->flags & ALARM) != 0);
    device_output(dev, RTC_OUT_IRQ, (rtc->flags & rtc->interrupts) != 0);
}

static void lose_sync(Stm32Rtc *rtc)
{
    rtc->synced_at = rtc->period ? rtc->counted_at + rtc->period : VTIME_NEVER;
}

static void reset_values(Stm32Rtc *rtc)
{
    rtc->values[RELOAD] = rtc->values[DIVIDER] = PRESCALER_AT_RESET;
    rtc->values[COUNTER] = 0;
    rtc->values[ALARM_AT] = UINT32_MAX;
}

static void rtc_reset(Device *dev, Reset reset)
{
    Stm32Rtc *rtc = device_state(dev);

    count(dev);
    if (reset.domains & DOMAIN_BACKUP) {
        reset_values(rtc);
    }
    rtc->interrupts = rtc->flags = 0;
    rtc->configuring = false;
    rtc->write_done_at = 0;
    for (RtcValue i = 0; i < VALUES; i++) {
        rtc->written_bits[i] = rtc->stale[i] = 0;
    }
    rtc->stale_until = rtc->counted_at + rtc->period;
    lose_sync(rtc);
    update(dev);
}

static uint32_t read_crl(Device *dev)
{
    const Stm32Rtc *rtc = device_state(dev);
    const bool synced = device_now(dev) >= rtc->synced_at;
    const bool write_done = device_now(dev) >= rtc->write_done_at;
    const VTime next_change =
        MIN(synced ? VTIME_NEVER : rtc->synced_at, write_done ? VTIME_NEVER : rtc->write_done_at);

    device_steady_until(dev, MIN(next_change, time_of_step(rtc, 1)));
    return rtc->flags | (synced ? CRL_SYNCED : 0) | (rtc->configuring ? CRL_CONFIGURE : 0) |
           (write_done ? CRL_WRITE_DONE : 0);
}

static uint32_t half_shift(uint32_t offset)
{
    return offset % 8 ? 0 : 16;
}

static uint32_t rtc_read(Device *dev, uint32_t offset)
{
    const Stm32Rtc *rtc = device_state(dev);
    const RtcValue which = (offset - PRLH) / 8;

    if (offset >= END) {
        return device_read_unmodelled(dev, offset);
    }
    count(dev);
    if (offset < PRLH) {
        return offset == CRH ? rtc->interrupts : read_crl(dev);
    }
    if (device_now(dev) < rtc->stale_until && (which == COUNTER || which == DIVIDER)) {
        device_notice(dev, "CNT and DIV are stale after a reset or Stop, until RSF is set anew");
        device_steady_until(dev, rtc->stale_until);
        return rtc->stale[which] >> half_shift(offset) & 0xffff;
    }
    device_steady_until(dev,
                        which == DIVIDER ? rtc->counted_at + rtc->period : time_of_step(rtc, 1));
    return rtc->values[which] >> half_shift(offset) & 0xffff;
}

static void end_configuring(Device *dev)
{
    Stm32Rtc *rtc = device_state(dev);
    const bool restarts = rtc->written_bits[RELOAD] || rtc->written_bits[COUNTER];

    for (RtcValue i = 0; i < VALUES; i++) {
        rtc->values[i] = merge_bits(rtc->values[i], rtc->written[i], rtc->written_bits[i]);
        rtc->written_bits[i] = 0;
    }
    rtc->values[RELOAD] &= PRESCALER_MASK;
    if (restarts) {
        rtc->values[DIVIDER] = rtc->values[RELOAD];
    }
    rtc->write_done_at = device_now(dev) + CLOCKS_PER_WRITE * rtc->period;
}

static void write_value(Device *dev, uint32_t offset, uint32_t value)
{
    Stm32Rtc *rtc = device_state(dev);
    const RtcValue which = (offset - PRLH) / 8;
    const uint32_t half = UINT32_C(0xffff) << half_shift(offset);

    if (!device_input(dev, BACKUP_IN_WRITABLE) || !rtc->configuring) {
        device_misused(dev, "PRL, CNT and ALR take writes only with PWR_CR.DBP and CRL.CNF set");
    } else if (!device_input(dev, RTC_IN_BKP_CLOCK)) {
        device_misused(dev, "PRL, CNT and ALR take writes only with RCC_APB1ENR.BKPEN set");
    } else if (device_now(dev) < rtc->write_done_at) {
        device_misused(dev, "a write is lost, as the one before is not done; wait for CRL.RTOFF");
    } else if (which != DIVIDER) {
        rtc->written[which] = merge_bits(rtc->written[which], value << half_shift(offset), half);
        rtc->written_bits[which] |= half;
    }
}

static void rtc_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Stm32Rtc *rtc = device_state(dev);

    count(dev);
    if (offset == CRH) {
        rtc->interrupts = value & ALL_FLAGS;
    } else if (offset == CRL) {
        rtc->flags &= value;
        if (!(value & CRL_SYNCED) && device_now(dev) >= rtc->synced_at) {
            lose_sync(rtc);
        }
        if (rtc->configuring && !(value & CRL_CONFIGURE)) {
            end_configuring(dev);
        }
        rtc->configuring = value & CRL_CONFIGURE;
    } else if (offset < END) {
        write_value(dev, offset, value);
    } else {
        device_write_unmodelled(dev, offset);
    }
    update(dev);
}

static void rtc_timer(Device *dev, uint32_t timer)
{
    count(dev);
    if (timer == COUNT_TIMER) {
        schedule(dev);
        device_schedule(dev, INTERRUPT_TIMER, device_now(dev) + INTERRUPT_DELAY);
    } else {
        update(dev);
    }
}

static void rtc_input(Device *dev, uint32_t line, uint64_t value)
{
    Stm32Rtc *rtc = device_state(dev);

    count(dev);
    if (line == BACKUP_IN_RESET && value) {
        reset_values(rtc);
    } else if (line == RTC_IN_STOP && value) {
        rtc->stale[COUNTER] = rtc->values[COUNTER];
        rtc->stale[DIVIDER] = rtc->values[DIVIDER];
    } else if (line == RTC_IN_STOP) {
        rtc->stale_until = rtc->counted_at + rtc->period;
    } else if (line == RTC_IN_CLOCK) {
        rtc->period = value;
        rtc->counted_at = device_now(dev);
        if (device_now(dev) < rtc->synced_at) {
            lose_sync(rtc);
        }
    }
    update(dev);
}

const DeviceType stm32_rtc = {
    .summary = "counter, prescaler, alarm, second and overflow flags",
    .registers = "CRH CRL PRLH PRLL DIVH DIVL CNTH CNTL ALRH ALRL",
    .state_size = sizeof(Stm32Rtc),
    .inputs = RTC_INPUTS,
    .outputs = RTC_OUTPUTS,
    .timers = RTC_TIMERS,
    .domains = DOMAIN_CORE | DOMAIN_BACKUP,
    .reset = rtc_reset,
    .read = rtc_read,
    .write = rtc_write,
    .timer = rtc_timer,
    .input = rtc_input,
};
