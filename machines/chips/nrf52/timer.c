/* A timer or counter (section 6.30). */
#include "machines/chips/nrf52/peripheral.h"

enum { START = 0x00, STOP = 0x04, COUNT = 0x08, CLEAR = 0x0c, SHUTDOWN = 0x10, CAPTURE = 0x40 };
enum { COMPARE = 0x140, MODE = 0x504, BITMODE = 0x508, PRESCALER = 0x510, CC = 0x540 };
enum { MAX_CHANNELS = 6, ALL_CHANNELS = 0x3f, LARGEST_PRESCALER = 9 };

static const NrfRegister registers[] = {
    {CC, UINT32_MAX, 0, MAX_CHANNELS, 4},
    {MODE, 3, 0, 2, 4},
    {PRESCALER, 15, .at_reset = 4},
    {0},
};

#define ON_COMPARE(n)                                                                              \
    {n, COMPARE + 4 * (n), CLEAR},                                                                 \
    {                                                                                              \
        8 + (n), COMPARE + 4 * (n), STOP                                                           \
    }
static const NrfShortcut shortcuts[] = {
    ON_COMPARE(0), ON_COMPARE(1), ON_COMPARE(2), ON_COMPARE(3), ON_COMPARE(4), ON_COMPARE(5), {0},
};

typedef struct {
    NrfCommon common;
    bool is_started;
    uint32_t counter; /* as of `counted_at` */
    VTime counted_at;
    VTime period; /* 0 unless it counts time */
} NrfTimer;

static uint32_t counter_mask(const Device *dev)
{
    static const uint32_t masks[] = {0xffff, 0xff, 0xffffff, UINT32_MAX};

    return masks[nrf_get(dev, BITMODE)];
}

static void count_time(Device *dev)
{
    NrfTimer *timer = device_state(dev);
    const uint64_t ticks =
        timer->period ? (device_now(dev) - timer->counted_at) / timer->period : 0;

    timer->counter = (uint32_t)(timer->counter + ticks) & counter_mask(dev);
    timer->counted_at += ticks * timer->period;
}

/* An event comes when the counter steps to CC, not when CC is set to the counter. */
static uint64_t steps_to_match(const Device *dev, uint32_t channel)
{
    const NrfTimer *timer = device_state(dev);

    return (uint64_t)((nrf_get(dev, CC + 4 * channel) - timer->counter - 1) & counter_mask(dev)) +
           1;
}

static void reschedule(Device *dev)
{
    NrfTimer *timer = device_state(dev);
    const VTime period = timer->is_started && !nrf_get(dev, MODE)
                             ? PCLK_PERIOD << MIN(nrf_get(dev, PRESCALER), LARGEST_PRESCALER)
                             : 0;
    uint64_t steps = UINT64_MAX;

    if (period != timer->period) {
        timer->period = period;
        timer->counted_at = device_now(dev);
    }
    for (uint32_t channel = 0; channel < dev->variant; channel++) {
        steps = MIN(steps, steps_to_match(dev, channel));
    }
    device_schedule(dev, 0, period ? timer->counted_at + steps * period : VTIME_NEVER);
}

static void compare(Device *dev)
{
    const uint32_t reached = ((const NrfTimer *)device_state(dev))->counter;

    for (uint32_t channel = 0; channel < dev->variant; channel++) {
        if ((nrf_get(dev, CC + 4 * channel) & counter_mask(dev)) == reached) {
            nrf_event(dev, COMPARE + 4 * channel);
        }
    }
}

static void timer_task(Device *dev, uint32_t task)
{
    NrfTimer *timer = device_state(dev);

    if (task >= CAPTURE + 4 * dev->variant) {
        device_misused(dev, "it has only %u CC registers", dev->variant);
    } else if (task >= CAPTURE) {
        *nrf_word(dev, CC + task - CAPTURE) = timer->counter;
    } else if (task == CLEAR) {
        timer->counter = 0;
    } else if (task != COUNT) {
        timer->is_started = task == START;
        timer->counter = task == SHUTDOWN ? 0 : timer->counter;
    } else if (timer->is_started && nrf_get(dev, MODE)) {
        timer->counter = (timer->counter + 1) & counter_mask(dev);
        compare(dev);
    }
}

static void timer_expire(Device *dev, G_GNUC_UNUSED uint32_t which)
{
    count_time(dev);
    compare(dev);
    reschedule(dev);
}

const NrfType nrf_timer = {
    .device =
        {
            NRF_PLAIN_DEVICE(NrfTimer),
            .summary = "timer and counter modes, captures, compares",
            .timers = 1,
            .timer = timer_expire,
        },
    .tasks = (2 * TASK(SHUTDOWN) - 1) | ALL_CHANNELS * TASK(CAPTURE),
    .events = ALL_CHANNELS * EVENT(COMPARE),
    .registers = registers,
    .shortcuts = shortcuts,
    .task = timer_task,
    .catch_up = count_time,
    .update = reschedule,
};
