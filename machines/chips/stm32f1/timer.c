/* A timer's registers. */
#include "machines/chips/stm32f1/timer.h"

enum { CR2_PRELOADS_CONTROL = BIT(0), CCMR_PRELOAD = BIT(3), CCMR_CLEAR_BY_ETR = BIT(7) };
enum { CCMR_FILTER = 0xf0, SMCR_FILTER = 0xf00, BDTR_DEAD_TIME = 0xff, BDTR_LOCK = 0x300 };
enum { INTERRUPTS = 0xff, CHANNEL_FLAGS = 0x1e, DMA_REQUESTS = 0x7f00, ENABLED_OUTPUTS = 0x1555 };

// clang-format off
static const uint16_t writable[][TIMER_REGISTERS] = {
    [TIMER_BASIC] = {0x8f, 0x70, 0, 0x101, 1, 1, 0, 0, 0, 0xffff, 0xffff, 0xffff},
    [TIMER_GENERAL] = {0x3ff, 0xf8, 0xfff7, 0x5f5f, 0x1e5f, 0x5f, 0xffff, 0xffff, 0x3333, 0xffff,
                       0xffff, 0xffff, 0, 0xffff, 0xffff, 0xffff, 0xffff, 0, 0x1f1f},
    [TIMER_ADVANCED] = {0x3ff, 0x7ffd, 0xfff7, 0x7fff, 0x1eff, 0xff, 0xffff, 0xffff, 0x3fff, 0xffff,
                        0xffff, 0xffff, 0xff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0x1f1f},
};
// clang-format on

static bool follows_encoder(const Stm32Timer *tim)
{
    return slave_mode(tim) != SLAVE_OFF && slave_mode(tim) < SLAVE_RESET;
}

static bool uses_own_clock(const Stm32Timer *tim)
{
    return tim->words[CR1] & CR1_CEN && !(tim->words[SMCR] & SMCR_ECE) && !follows_encoder(tim) &&
           slave_mode(tim) != SLAVE_CLOCKED && (slave_mode(tim) != SLAVE_GATED || tim->trigger);
}

/* Otherwise only a read can tell what it has done, and it is left to be worked out then. */
static bool shows_events(const Stm32Timer *tim)
{
    return tim->words[DIER] & ((~tim->words[SR] & INTERRUPTS) | DMA_REQUESTS) ||
           tim->words[CCER] & ENABLED_OUTPUTS || master_mode(tim) >= TRGO_UPDATE ||
           (master_mode(tim) == TRGO_ENABLE && tim->words[CR1] & CR1_OPM);
}

static void drive_interrupts(Device *dev)
{
    const Stm32Timer *tim = device_state(dev);
    const uint32_t raised = tim->words[SR] & tim->words[DIER] & INTERRUPTS;

    if (dev->variant != TIMER_ADVANCED) {
        device_output(dev, TIMER_OUT_IRQ, raised != 0);
        return;
    }
    device_output(dev, TIMER_OUT_IRQ, (raised & CHANNEL_FLAGS) != 0);
    device_output(dev, TIMER_OUT_UPDATE_IRQ, (raised & BIT(ON_UPDATE)) != 0);
    device_output(dev, TIMER_OUT_TRIGGER_IRQ, (raised & (BIT(ON_COM) | BIT(ON_TRIGGER))) != 0);
    device_output(dev, TIMER_OUT_BREAK_IRQ, (raised & BIT(ON_BREAK)) != 0);
}

static void enter(Device *dev)
{
    ((Stm32Timer *)device_state(dev))->is_busy = true;
    timer_catch_up(dev);
}

static void leave(Device *dev)
{
    Stm32Timer *tim = device_state(dev);
    VTime period = 0;

    timer_follow_inputs(dev);
    timer_drive_outputs(dev);
    if (device_input(dev, TIMER_IN_LEVELS) != tim->pads) {
        timer_follow_inputs(dev); /* it may capture its own output */
    }
    drive_interrupts(dev);
    period = uses_own_clock(tim) ? device_input(dev, IN_CLOCK) : 0;
    if (period != tim->period) {
        tim->period = period;
        tim->counted_at = device_now(dev);
    }
    device_schedule(dev, 0, shows_events(tim) ? timer_next_event(tim) : VTIME_NEVER);
    tim->is_busy = false;
}

static void timer_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    Stm32Timer *tim = device_state(dev);

    tim->words[ARR] = tim->top = COUNTER_MASK;
    device_output(dev, TIMER_OUT_PADS, 0);
    device_output(dev, TIMER_OUT_TRGO, 0);
    drive_interrupts(dev);
}

/* DMAR stands for each register of a burst in turn, and asks DMA for the next. */
static TimerRegister choose_register(Device *dev, uint32_t offset)
{
    Stm32Timer *tim = device_state(dev);
    const uint32_t in_burst = (tim->words[DCR] & 31) + tim->burst_done;

    if (offset / 4 != DMAR) {
        return offset / 4;
    }
    tim->burst_done = tim->burst_done < tim->words[DCR] >> 8 ? tim->burst_done + 1 : 0;
    if (tim->burst_done) {
        device_pulse(dev, TIMER_OUT_DMA + tim->burst_cause);
    }
    return MIN(in_burst, DMAR);
}

static uint32_t timer_read(Device *dev, uint32_t offset)
{
    Stm32Timer *tim = device_state(dev);
    TimerRegister which = CR1;
    uint32_t channel = 0;

    if (offset / 4 >= TIMER_REGISTERS) {
        return device_read_unmodelled(dev, offset);
    }
    if (offset / 4 == CNT && !shows_events(tim)) {
        timer_catch_up(dev); /* the busiest read, and it changes no output */
        device_steady_until(dev, timer_next_count(tim));
        return tim->words[CNT];
    }
    enter(dev);
    which = choose_register(dev, offset);
    channel = which - CCR1;
    if (channel < CHANNELS && channel_captures(tim, channel)) {
        tim->words[SR] &= ~BIT(ON_CC1 + channel);
    }
    leave(dev);
    if (offset / 4 < CCR1) {
        device_steady_until(dev, which == CNT ? timer_next_count(tim) : timer_next_event(tim));
    }
    return tim->words[which];
}

static void generate(Device *dev, uint32_t events)
{
    Stm32Timer *tim = device_state(dev);

    if (events & BIT(ON_UPDATE)) {
        timer_restart(dev);
    }
    for (TimerEvent event = ON_CC1; event <= ON_BREAK; event++) {
        if (events & BIT(event) && event <= ON_CC4 && channel_captures(tim, event - ON_CC1)) {
            timer_capture(dev, event - ON_CC1);
        } else if (events & BIT(event)) {
            timer_raise(dev, event);
        }
    }
    tim->words[BDTR] &= events & BIT(ON_BREAK) ? ~(uint32_t)BDTR_MOE : UINT32_MAX;
}

static void report_gaps(Device *dev)
{
    const Stm32Timer *tim = device_state(dev);
    bool filters = tim->words[SMCR] & SMCR_FILTER;

    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        if (channel_captures(tim, channel)) {
            filters |= (channel_mode(tim, channel) & CCMR_FILTER) != 0;
        } else if (channel_mode(tim, channel) & CCMR_CLEAR_BY_ETR) {
            device_not_modelled(dev, "clearing an output by ETR");
        }
    }
    if (filters) {
        device_not_modelled(dev, "input filters; every edge counts");
    }
    if (tim->words[CR2] & CR2_PRELOADS_CONTROL) {
        device_not_modelled(dev, "commutation; output modes change as they are written");
    }
    if (tim->words[BDTR] & BDTR_DEAD_TIME) {
        device_not_modelled(dev, "dead time; complementary outputs change together");
    }
    if (tim->words[BDTR] & BDTR_LOCK) {
        device_not_modelled(dev, "BDTR's locks");
    }
}

static void store(Device *dev, TimerRegister which, uint32_t value)
{
    Stm32Timer *tim = device_state(dev);
    uint32_t *words = tim->words;
    const uint32_t channel = which - CCR1;

    if (which == SR) {
        words[SR] &= value;
    } else if (which == EGR) {
        generate(dev, value);
    } else if (which == CR1 && (words[CR1] & value & CR1_CENTRED || follows_encoder(tim))) {
        words[CR1] = merge_bits(value, words[CR1], CR1_DOWN);
    } else if (channel >= CHANNELS || !channel_captures(tim, channel)) {
        words[which] = value;
    }
    if (which == ARR && !(words[CR1] & CR1_ARPE)) {
        tim->top = value;
    } else if (channel < CHANNELS && !(channel_mode(tim, channel) & CCMR_PRELOAD)) {
        tim->matched &= tim->compare[channel] == words[which] ? UINT32_MAX : ~BIT(channel);
        tim->compare[channel] = words[which];
    } else if (which == CNT) {
        tim->matched = 0;
    } else if (which == CR2 || which == SMCR || which == CCMR1 || which == CCMR2 || which == BDTR) {
        report_gaps(dev);
    }
}

static void timer_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    TimerRegister which = CR1;

    if (offset / 4 >= TIMER_REGISTERS) {
        device_write_unmodelled(dev, offset);
        return;
    }
    enter(dev);
    which = choose_register(dev, offset);
    store(dev, which, value & writable[dev->variant][which]);
    leave(dev);
}

static void timer_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    enter(dev);
    leave(dev);
}

static void timer_input(Device *dev, uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    const Stm32Timer *tim = device_state(dev);

    if (!tim->is_busy && (line == IN_CLOCK || device_input(dev, IN_CLOCK))) {
        enter(dev);
        leave(dev);
    }
}

const DeviceType stm32_timer = {
    .summary = "counting, compare, PWM, capture, encoder, master and slave modes, break, DMA",
    .not_modelled = "input filters, dead time, locks, commutation, clearing an output by ETR",
    .registers = "CR1 CR2 SMCR DIER SR EGR CCMR1 CCMR2 CCER CNT PSC ARR RCR CCR1 CCR2 CCR3 CCR4 "
                 "BDTR DCR DMAR",
    .state_size = sizeof(Stm32Timer),
    .inputs = TIMER_INPUTS,
    .outputs = TIMER_OUTPUTS,
    .timers = 1,
    .domains = DOMAIN_CORE,
    .reset = timer_reset,
    .read = timer_read,
    .write = timer_write,
    .timer = timer_timer,
    .input = timer_input,
};
