/* The system timer (Armv7-M Architecture Reference Manual, B3.3). */
#include "machines/chips/cortex_m/cortex_m.h"

enum { CSR = 0x0, RVR = 0x4, CVR = 0x8, CALIB = 0xc };
enum { CSR_ENABLE = BIT(0), CSR_TICKINT = BIT(1), CSR_CPU_CLOCK = BIT(2), CSR_COUNTFLAG = BIT(16) };
enum { COUNTER_MASK = 0xffffff };

typedef struct {
    uint32_t csr, reload;
    uint32_t value; /* as of `counted_at` */
    VTime counted_at;
    VTime period; /* 0 while it does not count */
} SysTick;

/* From 0, the next tick reloads; only the step from 1 to 0 raises the flag. */
static uint64_t ticks_to_zero(const SysTick *tick)
{
    return tick->value ? tick->value : tick->reload + (tick->reload != 0);
}

static VTime next_zero(const SysTick *tick)
{
    return tick->period && ticks_to_zero(tick)
               ? tick->counted_at + ticks_to_zero(tick) * tick->period
               : VTIME_NEVER;
}

/* Delay loops come here at each read, and many hosts divide 32 bits several times faster. */
static uint64_t ticks_in(VTime span, VTime period)
{
    if (period == 0) {
        return 0;
    }
    return (span | period) <= UINT32_MAX ? (uint32_t)span / (uint32_t)period : span / period;
}

static void count(Device *dev)
{
    SysTick *tick = device_state(dev);
    const uint64_t ticks = ticks_in(device_now(dev) - tick->counted_at, tick->period);
    const uint64_t to_zero = ticks_to_zero(tick);

    tick->counted_at += ticks * tick->period;
    if (ticks == 0 || to_zero == 0) {
        return;
    }
    if (ticks < to_zero) {
        tick->value = (uint32_t)(to_zero - ticks);
    } else {
        const uint32_t past_zero = (uint32_t)((ticks - to_zero) % (tick->reload + 1));

        tick->value = past_zero ? tick->reload + 1 - past_zero : 0;
        tick->csr |= CSR_COUNTFLAG;
    }
}

static void reschedule(Device *dev)
{
    SysTick *tick = device_state(dev);
    const uint32_t source = tick->csr & CSR_CPU_CLOCK ? IN_CLOCK : SYSTICK_IN_REFERENCE_CLOCK;
    const VTime period = tick->csr & CSR_ENABLE && !device_input(dev, SYSTICK_IN_STOPPED)
                             ? device_input(dev, source)
                             : 0;

    if (period != tick->period) {
        tick->period = period;
        tick->counted_at = device_now(dev);
    }
    device_schedule(dev, 0, tick->csr & CSR_TICKINT ? next_zero(tick) : VTIME_NEVER);
}

static uint32_t systick_read(Device *dev, uint32_t offset)
{
    SysTick *tick = device_state(dev);
    uint32_t csr = 0;

    count(dev);
    switch (offset) {
    case CSR:
        csr = tick->csr;
        tick->csr &= ~(uint32_t)CSR_COUNTFLAG;
        device_steady_until(dev, csr & CSR_COUNTFLAG ? 0 : next_zero(tick));
        return csr;
    case RVR:
        return tick->reload;
    case CVR:
        return tick->value;
    default:
        return dev->variant;
    }
}

static void systick_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    SysTick *tick = device_state(dev);

    count(dev);
    if (offset == CSR) {
        tick->csr =
            merge_bits(tick->csr, value, lanes & (CSR_ENABLE | CSR_TICKINT | CSR_CPU_CLOCK));
    } else if (offset == RVR) {
        tick->reload = merge_bits(tick->reload, value, lanes & COUNTER_MASK);
    } else if (offset == CVR) {
        tick->value = 0;
        tick->csr &= ~(uint32_t)CSR_COUNTFLAG;
    }
    reschedule(dev);
}

static void systick_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    count(dev);
    device_pulse(dev, SYSTICK_OUT_TICK);
    reschedule(dev);
}

static void systick_input(Device *dev, uint32_t line, uint64_t value)
{
    const SysTick *tick = device_state(dev);

    if (line == SYSTICK_IN_STOPPED && value && tick->period && tick->csr & CSR_TICKINT) {
        device_notice(dev, "it stops while this chip sleeps, so it cannot end a WFI or a WFE");
    }
    count(dev);
    reschedule(dev);
}

const DeviceType cortex_m_systick = {
    .summary = "the system timer",
    .registers = "CSR RVR CVR CALIB",
    .state_size = sizeof(SysTick),
    .inputs = SYSTICK_INPUTS,
    .outputs = 1,
    .timers = 1,
    .domains = DOMAIN_CORE,
    .read = systick_read,
    .write = systick_write,
    .timer = systick_timer,
    .input = systick_input,
};
