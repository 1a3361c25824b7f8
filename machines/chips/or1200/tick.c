/* The tick timer (OpenRISC 1000 Architecture Manual, chapter 14). */
#include "machines/chips/or1200/or1200.h"

enum { TTMR = 0x0, TTCR = 0x4 };
enum { TTMR_PERIOD = 0x0fffffff, TTMR_PENDING = BIT(28), TTMR_INTERRUPTS = BIT(29) };
enum { STOPPED, RESTARTS, RUNS_ONCE, RUNS_ON };

typedef struct {
    uint32_t ttmr;
    uint32_t count; /* as it was at the cycle `since` */
    uint64_t since;
} TickTimer;

static uint32_t cycles_to_match(const TickTimer *tick)
{
    return (tick->ttmr - tick->count) & TTMR_PERIOD;
}

static uint32_t count_now(const Device *dev)
{
    const TickTimer *tick = device_state(dev);
    const uint64_t passed = or1200_cycles(device_now(dev)) - tick->since;
    const uint32_t mode = tick->ttmr >> 30;
    const uint32_t to_match = cycles_to_match(tick);

    if (mode == STOPPED) {
        return tick->count;
    }
    if (mode == RUNS_ON || passed < to_match) {
        return tick->count + (uint32_t)passed;
    }
    return mode == RUNS_ONCE ? tick->count + to_match
                             : (uint32_t)((passed - to_match) % MAX(tick->ttmr & TTMR_PERIOD, 1));
}

static void update(Device *dev)
{
    const TickTimer *tick = device_state(dev);
    const bool will_interrupt =
        (tick->ttmr & (TTMR_INTERRUPTS | TTMR_PENDING)) == TTMR_INTERRUPTS &&
        (tick->ttmr >> 30 != STOPPED || cycles_to_match(tick) == 0);

    device_schedule(dev, 0,
                    will_interrupt
                        ? MAX(or1200_time(tick->since + cycles_to_match(tick)), device_now(dev))
                        : VTIME_NEVER);
    device_output(dev, 0, (tick->ttmr & TTMR_PENDING) != 0);
}

static void tick_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    update(dev);
}

static uint32_t tick_read(Device *dev, uint32_t offset)
{
    const TickTimer *tick = device_state(dev);

    if (offset == TTCR) {
        return count_now(dev);
    }
    device_steady_until(dev, VTIME_NEVER);
    return tick->ttmr;
}

static void tick_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    TickTimer *tick = device_state(dev);

    tick->count = offset == TTCR ? value : count_now(dev);
    tick->since = or1200_cycles(device_now(dev));
    if (offset == TTMR) {
        tick->ttmr = value & (tick->ttmr | ~(uint32_t)TTMR_PENDING);
    }
    update(dev);
}

static void tick_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    TickTimer *tick = device_state(dev);

    tick->ttmr |= TTMR_PENDING;
    update(dev);
}

const DeviceType or1200_tick = {
    .summary = "the tick timer's three modes and its interrupt",
    .registers = "TTMR TTCR",
    .state_size = sizeof(TickTimer),
    .outputs = 1,
    .timers = 1,
    .domains = DOMAIN_CORE,
    .reset = tick_reset,
    .read = tick_read,
    .write = tick_write,
    .timer = tick_timer,
};
