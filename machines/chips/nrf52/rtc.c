/* A real-time counter (section 6.22). */
#include "machines/chips/nrf52/peripheral.h"

enum { START = 0x0, STOP = 0x4, CLEAR = 0x8, TRIGOVRFLW = 0xc };
enum { TICK = 0x100, OVRFLW = 0x104, COMPARE = 0x140 };
enum { EVTEN = 0x340, EVTENSET = 0x344, EVTENCLR = 0x348 };
enum { COUNTER = 0x504, PRESCALER = 0x508, CC = 0x540 };
enum { MAX_CHANNELS = 4, COUNTER_MASK = 0xffffff, NEAR_OVERFLOW = 0xfffff0 };
enum { ALL_EVENTS = EVENT(TICK) | EVENT(OVRFLW) | 15 * EVENT(COMPARE) };

/* What the CPU writes reaches the counter once LFCLK has fallen and risen again. */
#define CROSSING_TIME (LFCLK_PERIOD / 2)

static const NrfRegister registers[] = {
    {.offset = COUNTER},
    {PRESCALER, .writable = 0xfff},
    {CC, COUNTER_MASK, 0, MAX_CHANNELS, 4},
    {EVTEN, 0, 0, 3, 4},
    {0},
};

typedef struct {
    NrfCommon common;
    bool is_started;
    uint32_t routed;  /* EVTEN */
    uint32_t counter; /* as of `counted_at` */
    VTime counted_at;
    VTime period;       /* 0 while it does not count */
    uint32_t tasks_due; /* a bit for each that is on its way to the counter */
    VTime tasks_due_at;
    VTime compares_from[MAX_CHANNELS];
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
    VTime when = rtc->tasks_due ? rtc->tasks_due_at : VTIME_NEVER;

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

/* So a CC that is set to the next count may miss it, as the specification warns. */
static bool happens_now(const Device *dev, uint32_t event)
{
    const NrfRtc *rtc = device_state(dev);

    return event == TICK ||
           (count_for(dev, event) == rtc->counter &&
            (event == OVRFLW || device_now(dev) >= rtc->compares_from[(event - COMPARE) / 4]));
}

static void do_tasks(Device *dev)
{
    NrfRtc *rtc = device_state(dev);

    rtc->is_started &= !(rtc->tasks_due & TASK(STOP));
    if (rtc->tasks_due & (TASK(CLEAR) | TASK(TRIGOVRFLW))) {
        rtc->counter = rtc->tasks_due & TASK(CLEAR) ? 0 : NEAR_OVERFLOW;
        rtc->counted_at = device_now(dev);
    }
    rtc->tasks_due = 0;
}

static void rtc_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    const NrfRtc *rtc = device_state(dev);
    bool has_stepped = false;

    count(dev);
    has_stepped = rtc->period && rtc->counted_at == device_now(dev);
    for (uint32_t left = has_stepped ? live_events(dev) : 0; left; left &= left - 1) {
        const uint32_t event = first_event(left);

        if (happens_now(dev, event)) {
            (rtc->routed & EVENT(event) ? nrf_event : nrf_flag_event)(dev, event);
        }
    }
    if (rtc->tasks_due && device_now(dev) >= rtc->tasks_due_at) {
        do_tasks(dev);
    }
    reschedule(dev);
}

/* While it counts, all but START take from 15 to 46 us. */
static void rtc_task(Device *dev, uint32_t task)
{
    NrfRtc *rtc = device_state(dev);
    const VTime crossed = device_now(dev) + CROSSING_TIME;

    if (task == START) {
        rtc->is_started = true;
        rtc->tasks_due &= ~TASK(STOP);
        return;
    }
    if (!rtc->tasks_due) {
        rtc->tasks_due_at = crossed + LFCLK_PERIOD - (crossed - rtc->counted_at) % LFCLK_PERIOD;
    }
    rtc->tasks_due = (task == STOP ? rtc->tasks_due : rtc->tasks_due & TASK(STOP)) | TASK(task);
    if (!rtc->period) {
        do_tasks(dev);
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
    if (offset >= CC && (value & COUNTER_MASK) != nrf_get(dev, offset)) {
        rtc->compares_from[(offset - CC) / 4] = device_now(dev) + CROSSING_TIME;
    }
    if (offset == PRESCALER && rtc->period && !(rtc->tasks_due & TASK(STOP)) &&
        value != nrf_get(dev, PRESCALER)) {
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
            .not_modelled = "the delay of START; a last match on the value that a CC had before",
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
