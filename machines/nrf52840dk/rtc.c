/* A real-time counter (section 6.22). */
#include "machines/nrf52840dk/peripheral.h"

enum { START = 0x0, STOP = 0x4, CLEAR = 0x8, TRIGOVRFLW = 0xc };
enum { TICK = 0x100, OVRFLW = 0x104, COMPARE = 0x140 };
enum { EVTEN = 0x340, EVTENSET = 0x344, EVTENCLR = 0x348 };
enum { COUNTER = 0x504, PRESCALER = 0x508, CC = 0x540 };
enum { MOST_CHANNELS = 4, COUNTER_MASK = 0xffffff, NEAR_OVERFLOW = 0xfffff0 };
enum { ALL_EVENTS = EVENT(TICK) | EVENT(OVRFLW) | 15 * EVENT(COMPARE) };

static const NrfRegister registers[] = {
    {.offset = COUNTER},
    {PRESCALER, .writable = 0xfff},
    {CC, COUNTER_MASK, 0, MOST_CHANNELS, 4},
    {EVTEN, 0, 0, 3, 4},
    {0},
};

typedef struct {
    NrfCommon common;
    bool is_started;
    uint32_t routed;  /* EVTEN */
    uint32_t counter; /* as of `counted_at` */
    VTime counted_at;
    VTime period; /* 0 while it does not count */
} NrfRtc;

static void count(Device *dev)
{
    NrfRtc *rtc = device_state(dev);
    const uint64_t ticks = rtc->period ? (device_now(dev) - rtc->counted_at) / rtc->period : 0;

    rtc->counter = (uint32_t)(rtc->counter + ticks) & COUNTER_MASK;
    rtc->counted_at += ticks * rtc->period;
}

/* Unlike other peripherals', its events do not happen unless something is enabled for them. */
static uint32_t live_events(const Device *dev)
{
    const NrfRtc *rtc = device_state(dev);

    return (rtc->routed | rtc->common.interrupts) & (EVENT(COMPARE + 4 * dev->variant) - 1);
}

static uint32_t first_event(uint32_t events)
{
    return FIRST_EVENT + 4 * (uint32_t)__builtin_ctz(events);
}

/* Of any event but TICK. */
static uint32_t count_for(const Device *dev, uint32_t event)
{
    return event == OVRFLW ? 0 : nrf_get(dev, CC + event - COMPARE);
}

static void reschedule(Device *dev)
{
    NrfRtc *rtc = device_state(dev);
    const VTime period =
        rtc->is_started ? device_input(dev, RTC_IN_LFCLK) * (nrf_get(dev, PRESCALER) + 1) : 0;
    VTime when = VTIME_NEVER;

    if (period != rtc->period) {
        rtc->period = period;
        rtc->counted_at = device_now(dev);
    }
    for (uint32_t left = period ? live_events(dev) : 0; left; left &= left - 1) {
        const uint32_t event = first_event(left);
        const uint32_t steps =
            event == TICK ? 1 : ((count_for(dev, event) - rtc->counter - 1) & COUNTER_MASK) + 1;

        when = MIN(when, rtc->counted_at + steps * period);
    }
    device_schedule(dev, 0, when);
}

static void rtc_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    const NrfRtc *rtc = device_state(dev);

    count(dev);
    for (uint32_t left = live_events(dev); left; left &= left - 1) {
        const uint32_t event = first_event(left);

        if (event == TICK || count_for(dev, event) == rtc->counter) {
            (rtc->routed & EVENT(event) ? nrf_event : nrf_flag_event)(dev, event);
        }
    }
    reschedule(dev);
}

static void rtc_task(Device *dev, uint32_t task)
{
    NrfRtc *rtc = device_state(dev);

    if (task == START || task == STOP) {
        rtc->is_started = task == START;
    } else {
        rtc->counter = task == CLEAR ? 0 : NEAR_OVERFLOW;
        rtc->counted_at = device_now(dev) - (device_now(dev) - rtc->counted_at) % LFCLK_PERIOD;
    }
}

static uint32_t rtc_read(Device *dev, uint32_t offset)
{
    const NrfRtc *rtc = device_state(dev);

    if (offset != COUNTER) {
        return offset <= EVTENCLR ? rtc->routed : nrf_get(dev, offset);
    }
    count(dev);
    device_steady_until(dev, rtc->period ? rtc->counted_at + rtc->period : VTIME_NEVER);
    return rtc->counter;
}

static bool rtc_write(Device *dev, uint32_t offset, uint32_t value)
{
    NrfRtc *rtc = device_state(dev);

    if (offset <= EVTENCLR) {
        rtc->routed = merge_bits(rtc->routed, offset == EVTENCLR ? 0 : value,
                                 ALL_EVENTS & (offset == EVTEN ? UINT32_MAX : value));
        return true;
    }
    if (offset == PRESCALER && rtc->period && value != nrf_get(dev, PRESCALER)) {
        device_misused(dev, "PRESCALER is read-only while the counter runs");
        return true;
    }
    return false;
}

static void rtc_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    count(dev);
    reschedule(dev);
}

const NrfType nrf_rtc = {
    .device =
        {
            NRF_DEVICE(NrfRtc),
            .summary = "the counter, ticks, compares and overflow, from LFCLK",
            .not_modelled =
                "the delay of its tasks; the compare that a chip may miss one tick ahead",
            .inputs = RTC_INPUTS,
            .outputs = NRF_OUTPUTS,
            .timers = 1,
            .domains = DOMAIN_CORE,
            .reset = nrf_reset,
            .timer = rtc_timer,
            .input = rtc_input,
        },
    .tasks = 2 * TASK(TRIGOVRFLW) - 1,
    .events = ALL_EVENTS,
    .registers = registers,
    .task = rtc_task,
    .read = rtc_read,
    .write = rtc_write,
    .catch_up = count,
    .update = reschedule,
};
