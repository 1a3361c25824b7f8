/* The window watchdog (RM0008 section 20). Its counter runs whenever it has a clock. */
#include "machines/chips/stm32f1/stm32f1.h"

enum { CR = 0x0, CFR = 0x4, SR = 0x8 };
enum { COUNTER_MASK = 0x7f, LAST_COUNT = 0x40, CR_ACTIVE = BIT(7), CFR_EWI = BIT(9) };
enum { CLOCKS_PER_COUNT = 4096 };

typedef struct {
    uint32_t counter; /* as of `counted_at` */
    uint32_t cfr;
    bool is_active, has_warned;
    VTime counted_at, period;
} Stm32Wwdg;

static uint32_t counts_to(const Stm32Wwdg *wwdg, uint32_t value)
{
    return ((wwdg->counter - value - 1) & COUNTER_MASK) + 1;
}

static void count(Device *dev)
{
    Stm32Wwdg *wwdg = device_state(dev);
    const uint64_t counts = wwdg->period ? (device_now(dev) - wwdg->counted_at) / wwdg->period : 0;

    wwdg->counted_at += counts * wwdg->period;
    wwdg->has_warned |= counts >= counts_to(wwdg, LAST_COUNT);
    wwdg->counter = (wwdg->counter - (uint32_t)counts) & COUNTER_MASK;
}

static void update(Device *dev)
{
    Stm32Wwdg *wwdg = device_state(dev);
    const VTime period = device_input(dev, IN_CLOCK) * CLOCKS_PER_COUNT << (wwdg->cfr >> 7 & 3);
    const uint32_t counts = MIN(counts_to(wwdg, LAST_COUNT), counts_to(wwdg, LAST_COUNT - 1));

    if (period != wwdg->period) {
        wwdg->period = period;
        wwdg->counted_at = device_now(dev);
    }
    device_schedule(dev, 0,
                    period && (wwdg->is_active || wwdg->cfr & CFR_EWI)
                        ? wwdg->counted_at + counts * period
                        : VTIME_NEVER);
    device_output(dev, WWDG_OUT_IRQ, wwdg->has_warned && wwdg->cfr & CFR_EWI);
    if (wwdg->is_active && wwdg->counter < LAST_COUNT) {
        device_notice(dev, "it ran out, and reset the chip");
        device_request_reset(dev, RESET_WINDOW_WATCHDOG);
    }
}

static void wwdg_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    Stm32Wwdg *wwdg = device_state(dev);

    wwdg->counter = wwdg->cfr = COUNTER_MASK;
    update(dev);
}

static uint32_t wwdg_read(Device *dev, uint32_t offset)
{
    const Stm32Wwdg *wwdg = device_state(dev);

    count(dev);
    device_steady_until(dev, wwdg->counted_at + wwdg->period);
    switch (offset) {
    case CR:
        return wwdg->counter | (wwdg->is_active ? CR_ACTIVE : 0U);
    case CFR:
        return wwdg->cfr;
    case SR:
        return wwdg->has_warned;
    default:
        return device_read_unmodelled(dev, offset);
    }
}

static void wwdg_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Stm32Wwdg *wwdg = device_state(dev);

    count(dev);
    switch (offset) {
    case CR:
        if (wwdg->is_active && wwdg->counter > (wwdg->cfr & COUNTER_MASK)) {
            device_notice(dev, "it was fed before its window, and reset the chip");
            device_request_reset(dev, RESET_WINDOW_WATCHDOG);
        }
        wwdg->counter = value & COUNTER_MASK;
        wwdg->is_active |= (value & CR_ACTIVE) != 0;
        break;
    case CFR:
        wwdg->cfr = (value & 0x3ff) | (wwdg->cfr & CFR_EWI);
        break;
    case SR:
        wwdg->has_warned &= value & 1;
        break;
    default:
        device_write_unmodelled(dev, offset);
    }
    update(dev);
}

static void wwdg_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    count(dev);
    update(dev);
}

static void wwdg_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    wwdg_timer(dev, 0);
}

static bool wwdg_is_counting_down(const Device *dev)
{
    const Stm32Wwdg *wwdg = device_state(dev);

    return wwdg->is_active && wwdg->period;
}

const DeviceType stm32_wwdg = {
    .summary = "the window watchdog, with its early warning",
    .registers = "CR CFR SR",
    .state_size = sizeof(Stm32Wwdg),
    .outputs = 1,
    .timers = 1,
    .domains = DOMAIN_CORE,
    .reset = wwdg_reset,
    .read = wwdg_read,
    .write = wwdg_write,
    .timer = wwdg_timer,
    .input = wwdg_input,
    .is_counting_down = wwdg_is_counting_down,
};
