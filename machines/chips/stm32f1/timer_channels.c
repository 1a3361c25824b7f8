/* A timer's edges: compare outputs, captures, the encoder, and the triggers that it follows. */
#include "machines/chips/stm32f1/pads.h"
#include "machines/chips/stm32f1/timer.h"

/* CCMRx.OCxM */
enum { FROZEN, SET_ON_MATCH, CLEAR_ON_MATCH, TOGGLE, FORCED_LOW, FORCED_HIGH, PWM_1, PWM_2 };
/* A channel's four bits of CCER. */
enum { ENABLED = BIT(0), INVERTED = BIT(1), N_ENABLED = BIT(2), N_INVERTED = BIT(3) };
/* SMCR.TS; 0 to 3 are other timers. */
enum { TI1_EDGES = 4, TI1, TI2, EXTERNAL };
enum { CAPTURES_OWN_PAD = 1, CAPTURES_NEIGHBOUR, CAPTURES_TRIGGER };
enum { CR2_TI1_IS_XOR = BIT(7), CR2_IDLE_LEVELS = 8, SMCR_ETP = BIT(15), SR_OVERCAPTURE = 9 };
enum { BDTR_OSSI = BIT(10), BDTR_BKE = BIT(12), BDTR_BKP = BIT(13) };

static uint32_t enables(const Stm32Timer *tim, uint32_t channel)
{
    return tim->words[CCER] >> 4 * channel & 15;
}

static uint32_t output_mode(const Stm32Timer *tim, uint32_t channel)
{
    return channel_captures(tim, channel) ? FROZEN : channel_mode(tim, channel) >> 4 & 7;
}

static void raise_channel(Device *dev, uint32_t channel)
{
    timer_raise(dev, ON_CC1 + channel);
    if (enables(device_state(dev), channel) & ENABLED) {
        device_pulse(dev, TIMER_OUT_CC1 + channel);
    }
}

void timer_match(Device *dev, uint32_t channel)
{
    Stm32Timer *tim = device_state(dev);
    const uint32_t cr1 = tim->words[CR1];
    const uint32_t mode = output_mode(tim, channel);

    if (channel_captures(tim, channel)) {
        return;
    }
    if (mode >= SET_ON_MATCH && mode <= TOGGLE && tim->compare[channel] <= tim->top) {
        const uint32_t level =
            mode == TOGGLE ? ~tim->references : -(uint32_t)(mode == SET_ON_MATCH);

        tim->references = merge_bits(tim->references, level, BIT(channel));
    }
    if (!(cr1 & CR1_CENTRED) ||
        cr1 & (cr1 & CR1_DOWN ? CR1_FLAGS_GOING_DOWN : CR1_FLAGS_GOING_UP)) {
        raise_channel(dev, channel);
    }
}

void timer_capture(Device *dev, uint32_t channel)
{
    Stm32Timer *tim = device_state(dev);

    tim->words[SR] |= tim->words[SR] & BIT(ON_CC1 + channel) ? BIT(SR_OVERCAPTURE + channel) : 0;
    tim->words[CCR1 + channel] = tim->compare[channel] = tim->words[CNT];
    raise_channel(dev, channel);
}

static uint32_t read_pads(const Device *dev)
{
    const Stm32Timer *tim = device_state(dev);
    const uint32_t pads = (uint32_t)device_input(dev, TIMER_IN_LEVELS);

    return tim->words[CR2] & CR2_TI1_IS_XOR ? merge_bits(pads, pads ^ pads >> 1 ^ pads >> 2, 1)
                                            : pads;
}

static bool pad_is_active(const Stm32Timer *tim, uint32_t pad, uint32_t channel)
{
    return (tim->pads >> pad & 1) != ((enables(tim, channel) & INVERTED) != 0);
}

static bool divides(uint32_t *seen, uint32_t shift)
{
    *seen = (*seen + 1) % BIT(shift);
    return *seen == 0;
}

static void capture_edges(Device *dev, uint32_t changed, bool trigger_rose)
{
    Stm32Timer *tim = device_state(dev);

    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        const uint32_t mode = channel_mode(tim, channel);
        const uint32_t pad = channel ^ ((mode & 3) == CAPTURES_NEIGHBOUR);
        const bool has_edge = (mode & 3) == CAPTURES_TRIGGER
                                  ? trigger_rose
                                  : changed & BIT(pad) && pad_is_active(tim, pad, channel);

        if (channel_captures(tim, channel) && enables(tim, channel) & ENABLED && has_edge &&
            divides(&tim->edges_seen[channel], mode >> 2 & 3)) {
            timer_capture(dev, channel);
        }
    }
}

static void follow_encoder(Device *dev, uint32_t changed)
{
    Stm32Timer *tim = device_state(dev);
    const bool are_equal = pad_is_active(tim, 0, 0) == pad_is_active(tim, 1, 1);

    /* With both at once, the direction cannot be told. */
    if (changed == BIT(0) || changed == BIT(1)) {
        const bool goes_down = are_equal == (changed == BIT(0));

        tim->words[CR1] = merge_bits(tim->words[CR1], goes_down ? CR1_DOWN : 0, CR1_DOWN);
        if (slave_mode(tim) & (changed == BIT(0) ? 2 : 1)) {
            timer_clock_once(dev);
        }
    }
}

static void follow_trigger(Device *dev, bool rose, bool changed)
{
    Stm32Timer *tim = device_state(dev);
    const uint32_t mode = slave_mode(tim);
    /* A master's, which on silicon lasts one clock. */
    const bool was_a_pulse = changed && !tim->trigger && tim->trigger_rose_at == device_now(dev);

    if (mode == SLAVE_GATED ? changed : rose) {
        timer_raise(dev, ON_TRIGGER);
    }
    tim->trigger_rose_at = rose ? device_now(dev) : tim->trigger_rose_at;
    if ((mode == SLAVE_GATED && was_a_pulse) ||
        (rose && mode == SLAVE_CLOCKED && !(tim->words[SMCR] & SMCR_ECE))) {
        timer_clock_once(dev);
    } else if (rose && mode == SLAVE_RESET) {
        timer_restart(dev);
    } else if (rose && mode == SLAVE_TRIGGER) {
        tim->words[CR1] |= CR1_CEN;
    }
}

static bool external_is_active(const Stm32Timer *tim)
{
    return (tim->pads >> PAD_ETR & 1) != ((tim->words[SMCR] & SMCR_ETP) != 0);
}

static bool trigger_level(const Device *dev, uint32_t source)
{
    const Stm32Timer *tim = device_state(dev);

    if (source < TI1_EDGES) {
        return device_input(dev, TIMER_IN_TRIGGER + source);
    }
    return source == EXTERNAL
               ? external_is_active(tim)
               : source != TI1_EDGES && pad_is_active(tim, source - TI1, source - TI1);
}

void timer_follow_inputs(Device *dev)
{
    Stm32Timer *tim = device_state(dev);
    const uint32_t source = tim->words[SMCR] >> 4 & 7;
    const uint32_t changed = tim->pads ^ read_pads(dev);
    const bool was_triggered = tim->trigger;
    bool external_rose = false;
    bool rose = false;

    tim->pads ^= changed;
    tim->trigger = trigger_level(dev, source);
    external_rose = changed & BIT(PAD_ETR) && external_is_active(tim) &&
                    divides(&tim->external_edges_seen, tim->words[SMCR] >> 12 & 3);
    rose = source == EXTERNAL    ? external_rose
           : source == TI1_EDGES ? changed & BIT(PAD_CH1)
                                 : tim->trigger && !was_triggered;
    capture_edges(dev, changed, rose);
    if (external_rose && tim->words[SMCR] & SMCR_ECE &&
        (slave_mode(tim) != SLAVE_GATED || tim->trigger)) {
        timer_clock_once(dev);
    }
    if (slave_mode(tim) >= SLAVE_RESET) {
        follow_trigger(dev, rose, tim->trigger != was_triggered);
    } else if (slave_mode(tim) != SLAVE_OFF) {
        follow_encoder(dev, changed & 3);
    }
}

static bool reference(const Stm32Timer *tim, uint32_t channel)
{
    const uint32_t mode = output_mode(tim, channel);
    const uint32_t first_inactive = tim->compare[channel] + ((tim->words[CR1] & CR1_DOWN) != 0);

    if (mode >= PWM_1) {
        return (tim->words[CNT] < first_inactive) == (mode == PWM_1);
    }
    return mode >= FORCED_LOW ? mode == FORCED_HIGH : tim->references >> channel & 1;
}

/* A channel's pad and its complement. One that is set up but off counts as low. */
static uint32_t pad_drives(const Device *dev, uint32_t channel)
{
    const Stm32Timer *tim = device_state(dev);
    const uint32_t bits = enables(tim, channel);
    const bool active = tim->references >> channel & 1;
    bool high = bits & ENABLED && active != ((bits & INVERTED) != 0);
    bool n_high = (active != ((bits & ENABLED) != 0)) != ((bits & N_INVERTED) != 0);

    if (channel_captures(tim, channel) || !(output_mode(tim, channel) || bits)) {
        return 0;
    }
    if (dev->variant == TIMER_ADVANCED && !(tim->words[BDTR] & BDTR_MOE)) {
        const uint32_t idle =
            tim->words[BDTR] & BDTR_OSSI ? tim->words[CR2] >> (CR2_IDLE_LEVELS + 2 * channel) : 0;

        high = idle & 1;
        n_high = idle & 2;
    }
    return BIT(PAD_CH1 + channel + (high ? DRIVES_HIGH : 0)) |
           (bits & N_ENABLED ? BIT(PAD_CH1N + channel + (n_high ? DRIVES_HIGH : 0)) : 0);
}

/* Firmware may start a timer just before it sets the pin up, so only a whole pulse counts. */
static void report_lost_pulses(Device *dev, uint32_t drives)
{
    /* The log takes each format once. */
    static const char *const formats[PAD_ETR] = {
        "CH1 reaches nothing: %s",  "CH2 reaches nothing: %s",  "CH3 reaches nothing: %s",
        "CH4 reaches nothing: %s",  "CH1N reaches nothing: %s", "CH2N reaches nothing: %s",
        "CH3N reaches nothing: %s",
    };
    Stm32Timer *tim = device_state(dev);

    for (uint32_t fell = tim->drives >> DRIVES_HIGH & drives & ~tim->lost_outputs; fell;
         fell &= fell - 1) {
        const uint32_t pad = (uint32_t)__builtin_ctz(fell);

        if (!pad_is_set_up(dev, pad, NEEDS_ALTERNATE)) {
            tim->lost_outputs |= BIT(pad);
            device_notice(dev, formats[pad], pad_problem(dev, pad, NEEDS_ALTERNATE).text);
        }
    }
    tim->drives = drives;
}

void timer_drive_outputs(Device *dev)
{
    Stm32Timer *tim = device_state(dev);
    const uint32_t mode = master_mode(tim);
    const uint32_t bdtr = tim->words[BDTR];
    uint32_t drives = 0;

    if (bdtr & BDTR_BKE && (tim->pads >> PAD_BREAK & 1) == ((bdtr & BDTR_BKP) != 0)) {
        tim->words[BDTR] &= ~(uint32_t)BDTR_MOE;
        tim->words[SR] |= BIT(ON_BREAK);
    }
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        tim->references =
            merge_bits(tim->references, (uint32_t)reference(tim, channel) << channel, BIT(channel));
        drives |= pad_drives(dev, channel);
    }
    report_lost_pulses(dev, drives);
    device_output(dev, TIMER_OUT_PADS, drives);
    device_output(dev, TIMER_OUT_TRGO,
                  mode == TRGO_ENABLE
                      ? tim->words[CR1] & CR1_CEN &&
                            (slave_mode(tim) != SLAVE_GATED || tim->trigger)
                      : mode >= TRGO_REFERENCE && tim->references >> (mode - TRGO_REFERENCE) & 1);
}
