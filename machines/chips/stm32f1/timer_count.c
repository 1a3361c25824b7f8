/* A timer's counter. It moves from one count at which something happens to the next. */
#include "machines/chips/stm32f1/timer.h"

enum { CR2_DMA_ON_UPDATE = BIT(3), DIER_DMA = 8 };

static void request_dma(Device *dev, TimerEvent event)
{
    Stm32Timer *tim = device_state(dev);

    if (tim->words[DIER] & BIT(DIER_DMA + event)) {
        tim->burst_cause = event;
        device_pulse(dev, TIMER_OUT_DMA + event);
    }
}

void timer_raise(Device *dev, TimerEvent event)
{
    Stm32Timer *tim = device_state(dev);
    const bool defers = tim->words[CR2] & CR2_DMA_ON_UPDATE;

    tim->words[SR] |= BIT(event);
    if (!defers || event < ON_CC1 || event > ON_CC4) {
        request_dma(dev, event);
    }
    for (TimerEvent each = ON_CC1; defers && event == ON_UPDATE && each <= ON_CC4; each++) {
        request_dma(dev, each);
    }
    if (event == ON_CC1 && master_mode(tim) == TRGO_CC1) {
        device_pulse(dev, TIMER_OUT_TRGO);
    }
}

static void update(Device *dev, bool raises_flag)
{
    Stm32Timer *tim = device_state(dev);
    uint32_t *words = tim->words;

    tim->repeats_left = words[RCR];
    if (words[CR1] & CR1_UDIS) {
        return;
    }
    tim->prescaler = words[PSC];
    tim->top = words[ARR];
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        tim->compare[channel] = words[CCR1 + channel];
    }
    words[BDTR] |= words[BDTR] & BDTR_AOE ? BDTR_MOE : 0;
    if (raises_flag) {
        timer_raise(dev, ON_UPDATE);
    }
    if (master_mode(tim) == TRGO_UPDATE) {
        device_pulse(dev, TIMER_OUT_TRGO);
    }
}

void timer_restart(Device *dev)
{
    Stm32Timer *tim = device_state(dev);
    uint32_t *words = tim->words;

    update(dev, !(words[CR1] & CR1_URS));
    words[CR1] &= words[CR1] & CR1_CENTRED ? ~(uint32_t)CR1_DOWN : UINT32_MAX;
    words[CNT] = words[CR1] & CR1_DOWN ? tim->top : 0;
    tim->prescaled = tim->matched = 0;
    if (master_mode(tim) == TRGO_RESET) {
        device_pulse(dev, TIMER_OUT_TRGO);
    }
}

/* Counts from where it is to `value`, the way that it is going. */
static uint32_t distance(const Stm32Timer *tim, uint32_t value)
{
    return (tim->words[CR1] & CR1_DOWN ? tim->words[CNT] - value : value - tim->words[CNT]) &
           COUNTER_MASK;
}

static uint32_t counts_to_turn(const Stm32Timer *tim)
{
    const uint32_t to_end = distance(tim, tim->words[CR1] & CR1_DOWN ? 0 : tim->top);

    return tim->words[CR1] & CR1_CENTRED ? MAX(to_end, 1) : to_end + 1;
}

/* Both reaching CCRx and leaving it count. */
static uint32_t counts_to_event(const Stm32Timer *tim)
{
    uint32_t counts = counts_to_turn(tim);

    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        counts = MIN(counts, MAX(distance(tim, tim->compare[channel]), 1));
    }
    return counts;
}

static void compare(Device *dev, bool has_turned)
{
    Stm32Timer *tim = device_state(dev);

    for (uint32_t channel = 0; channel < CHANNELS && dev->variant != TIMER_BASIC; channel++) {
        if (!(tim->matched & BIT(channel)) && (tim->words[CNT] == tim->compare[channel] ||
                                               (has_turned && tim->compare[channel] > tim->top))) {
            tim->matched |= tim->words[CNT] == tim->compare[channel] ? BIT(channel) : 0;
            timer_match(dev, channel);
        }
    }
}

/* Returns whether an update was due. */
static bool count_once(Device *dev)
{
    Stm32Timer *tim = device_state(dev);
    uint32_t *words = tim->words;
    const bool turns = counts_to_turn(tim) == 1;
    const bool updates = turns && tim->repeats_left-- == 0;

    compare(dev, false); /* a match that a write has made */
    tim->matched = 0;
    words[CNT] = (words[CNT] + (words[CR1] & CR1_DOWN ? COUNTER_MASK : 1)) & COUNTER_MASK;
    if (updates) {
        update(dev, true);
        words[CR1] &=
            (words[CR1] & (CR1_OPM | CR1_UDIS)) == CR1_OPM ? ~(uint32_t)CR1_CEN : UINT32_MAX;
    }
    if (turns) {
        words[CR1] ^= words[CR1] & CR1_CENTRED ? CR1_DOWN : 0;
        words[CNT] = words[CR1] & CR1_DOWN ? tim->top : 0;
    }
    compare(dev, turns);
    return updates;
}

static uint64_t clocks_for(const Stm32Timer *tim, uint64_t counts)
{
    return counts * (tim->prescaler + 1) - tim->prescaled;
}

/* After so many updates, every flag that will ever be set is, and the rest only repeats. */
enum { UPDATES_TO_SETTLE = 3 };

static void run(Device *dev, uint64_t clocks)
{
    Stm32Timer *tim = device_state(dev);
    uint32_t updates = 0;

    while (clocks && tim->words[CR1] & CR1_CEN && tim->top) {
        const uint32_t counts = counts_to_event(tim);
        const uint64_t taken = MIN(clocks, clocks_for(tim, counts));
        const bool arrives = taken == clocks_for(tim, counts);
        const uint32_t quiet =
            (uint32_t)((tim->prescaled + taken) / (tim->prescaler + 1)) - arrives;

        clocks -= taken;
        tim->prescaled = (uint32_t)((tim->prescaled + taken) % (tim->prescaler + 1));
        tim->words[CNT] =
            (tim->words[CNT] + (tim->words[CR1] & CR1_DOWN ? -quiet : quiet)) & COUNTER_MASK;
        if (arrives && count_once(dev) && ++updates == UPDATES_TO_SETTLE && tim->top) {
            /* Four turns bring back the direction and any toggled output. */
            clocks %= clocks_for(tim, (uint64_t)counts_to_turn(tim) * (tim->words[RCR] + 1) * 4);
        }
    }
}

void timer_catch_up(Device *dev)
{
    Stm32Timer *tim = device_state(dev);
    const uint64_t clocks = tim->period ? (device_now(dev) - tim->counted_at) / tim->period : 0;

    tim->counted_at += clocks * tim->period;
    run(dev, clocks);
}

void timer_clock_once(Device *dev)
{
    run(dev, 1);
}

static VTime time_after(const Stm32Timer *tim, uint32_t counts)
{
    return tim->period && tim->top ? tim->counted_at + clocks_for(tim, counts) * tim->period
                                   : VTIME_NEVER;
}

VTime timer_next_event(const Stm32Timer *tim)
{
    return time_after(tim, counts_to_event(tim));
}

VTime timer_next_count(const Stm32Timer *tim)
{
    return time_after(tim, 1);
}
