/* A pulse width modulator with four outputs (section 6.17). Each edge is an event. */
#include "machines/chips/nrf52/peripheral.h"

enum { STOP = 0x04, SEQSTART = 0x08, NEXTSTEP = 0x10 };
enum {
    STOPPED = 0x104,
    SEQSTARTED = 0x108,
    SEQEND = 0x110,
    PWMPERIODEND = 0x118,
    LOOPSDONE = 0x11c,

    MODE = 0x504,
    COUNTERTOP = 0x508,
    PRESCALER = 0x50c,
    DECODER = 0x510,
    LOOP = 0x514,
    SEQ_PTR = 0x520,
    SEQ_CNT = 0x524,
    SEQ_REFRESH = 0x528,
    SEQ_ENDDELAY = 0x52c,
    PSEL_OUT = 0x560,
};
enum { CHANNELS = 4, SEQ_STRIDE = 0x20, COMPARE_MASK = 0x7fff, STARTS_HIGH = BIT(15), MIN_TOP = 3 };
enum { LOAD_COMMON, LOAD_GROUPED, LOAD_INDIVIDUAL, LOAD_WAVEFORM, STEPS_BY_TASK = BIT(8) };

static const NrfRegister registers[] = {
    {ENABLE, 1, 0, 2, 4},
    {COUNTERTOP, COMPARE_MASK, .at_reset = 0x3ff},
    {PRESCALER, .writable = 7},
    {DECODER, .writable = 0x103},
    {LOOP, .writable = 0xffff},
    {SEQ_PTR, UINT32_MAX, 0, 2, SEQ_STRIDE},
    {SEQ_CNT, 0x7fff, 0, 2, SEQ_STRIDE},
    {SEQ_REFRESH, 0xffffff, 1, 2, SEQ_STRIDE},
    {SEQ_ENDDELAY, 0xffffff, 0, 2, SEQ_STRIDE},
    PSEL_REGISTERS(PSEL_OUT, CHANNELS),
    {0},
};

static const NrfShortcut shortcuts[] = {
    {0, SEQEND, STOP},        {1, SEQEND + 4, STOP},
    {2, LOOPSDONE, SEQSTART}, {3, LOOPSDONE, SEQSTART + 4},
    {4, LOOPSDONE, STOP},     {0},
};

typedef struct {
    NrfCommon common;
    bool is_running, is_playing, wants_stop, wants_step;
    uint32_t wanted_start; /* the task, or 0 */
    uint32_t sequence, address, left, loops_left, periods_left;
    uint16_t values[CHANNELS];
    VTime period_start, tick;
    uint32_t top, ticks; /* of this period */
} NrfPwm;

static uint32_t of_sequence(const Device *dev, uint32_t offset)
{
    return nrf_get(dev, offset + SEQ_STRIDE * ((const NrfPwm *)device_state(dev))->sequence);
}

static void load_values(Device *dev)
{
    static const uint32_t counts[] = {1, 2, 4, 4};
    NrfPwm *pwm = device_state(dev);
    const uint32_t count = counts[nrf_get(dev, DECODER) & 3];
    uint16_t loaded[CHANNELS];

    nrf_dma_read(dev, pwm->address, loaded, 2 * count);
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        pwm->values[channel] = loaded[channel * count / CHANNELS];
    }
    pwm->address += 2 * count;
    pwm->left -= MIN(pwm->left, count);
    pwm->periods_left = of_sequence(dev, SEQ_REFRESH);
    pwm->wants_step = false;
    if (!pwm->left) {
        pwm->periods_left += of_sequence(dev, SEQ_ENDDELAY);
        nrf_event(dev, SEQEND + 4 * pwm->sequence);
    }
}

static void start_sequence(Device *dev, uint32_t sequence)
{
    NrfPwm *pwm = device_state(dev);

    pwm->sequence = sequence;
    pwm->address = of_sequence(dev, SEQ_PTR);
    pwm->left = of_sequence(dev, SEQ_CNT);
    pwm->is_playing = pwm->left > 0;
    if (pwm->is_playing) {
        nrf_event(dev, SEQSTARTED + 4 * sequence);
        load_values(dev);
    }
}

/* After the last value of all, that one goes on. */
static void step(Device *dev)
{
    NrfPwm *pwm = device_state(dev);

    if (nrf_get(dev, DECODER) & STEPS_BY_TASK ? !pwm->wants_step : pwm->periods_left-- > 0) {
        return;
    }
    if (pwm->left) {
        load_values(dev);
    } else if (pwm->loops_left && (pwm->sequence == 0 || --pwm->loops_left)) {
        start_sequence(dev, !pwm->sequence);
    } else {
        pwm->is_playing = false;
        if (nrf_get(dev, LOOP)) {
            nrf_event(dev, LOOPSDONE);
        }
    }
}

static bool has_waveform(const Device *dev)
{
    return (nrf_get(dev, DECODER) & 3) == LOAD_WAVEFORM;
}

static void begin_period(Device *dev)
{
    NrfPwm *pwm = device_state(dev);
    const uint32_t task = pwm->wanted_start;

    if (task) {
        pwm->wanted_start = 0;
        pwm->loops_left = nrf_get(dev, LOOP);
        start_sequence(dev, task != SEQSTART);
    }
    pwm->top = has_waveform(dev) ? pwm->values[3] & COMPARE_MASK : nrf_get(dev, COUNTERTOP);
    pwm->top = MAX(pwm->top, MIN_TOP);
    pwm->ticks = pwm->top << nrf_get(dev, MODE);
    pwm->tick = PCLK_PERIOD << nrf_get(dev, PRESCALER);
    pwm->period_start = device_now(dev);
}

static void drive_pins(Device *dev)
{
    const NrfPwm *pwm = device_state(dev);
    const uint32_t now = (uint32_t)((device_now(dev) - pwm->period_start) / pwm->tick);
    uint32_t next = pwm->ticks;
    PinDrives drives = {0};

    for (uint32_t channel = 0; channel < (uint32_t)CHANNELS - has_waveform(dev); channel++) {
        const uint32_t psel = nrf_get(dev, PSEL_OUT + 4 * channel);
        const uint32_t first = MIN(pwm->values[channel] & (uint32_t)COMPARE_MASK, pwm->top);
        const uint32_t second = pwm->ticks > pwm->top ? pwm->ticks - first : pwm->ticks;
        const bool is_inverted = now >= first && now < second;

        pin_drives_add(&drives, psel, ((pwm->values[channel] & STARTS_HIGH) != 0) != is_inverted);
        if (!(psel & BIT(31)) && now < second) {
            next = MIN(next, is_inverted ? second : first);
        }
    }
    nrf_drive_pins(dev, &drives);
    device_schedule(dev, 0, pwm->period_start + next * pwm->tick);
}

static void halt(Device *dev)
{
    NrfPwm *pwm = device_state(dev);

    *pwm = (NrfPwm){.common = pwm->common};
    device_schedule(dev, 0, VTIME_NEVER);
    nrf_drive_pins(dev, &(PinDrives){0});
}

static void pwm_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    const NrfPwm *pwm = device_state(dev);

    if (device_now(dev) >= pwm->period_start + pwm->ticks * pwm->tick) {
        if (pwm->ticks) {
            nrf_event(dev, PWMPERIODEND);
        }
        if (pwm->is_playing && !pwm->wants_stop && !pwm->wanted_start) {
            step(dev);
        }
        if (pwm->wants_stop) {
            halt(dev);
            nrf_event(dev, STOPPED);
            return;
        }
        begin_period(dev);
    }
    drive_pins(dev);
}

static void check_pins(Device *dev)
{
    bool has_pin = false;

    for (uint32_t offset = PSEL_OUT; offset < PSEL_OUT + 4 * CHANNELS; offset += 4) {
        const bool is_selected = !(nrf_get(dev, offset) & BIT(31));

        if (is_selected && nrf_selected_pin(dev, offset) == NO_PIN) {
            nrf_log_no_pin(dev, offset, "OUT", "that channel reaches nothing");
        }
        has_pin |= is_selected;
    }
    if (!has_pin) {
        nrf_log_no_pin(dev, PSEL_OUT, "OUT", "no channel reaches anything");
    }
}

static void pwm_task(Device *dev, uint32_t task)
{
    NrfPwm *pwm = device_state(dev);

    if (task == NEXTSTEP) {
        pwm->wants_step = true;
    } else if (task == STOP && !pwm->is_running) {
        nrf_event(dev, STOPPED);
    } else if (task == STOP) {
        pwm->wants_stop = true;
    } else if (nrf_get(dev, ENABLE)) {
        check_pins(dev);
        pwm->wanted_start = task;
        pwm->wants_stop = false;
        if (!pwm->is_running) {
            pwm->is_running = true;
            device_schedule(dev, 0, device_now(dev) + PCLK_PERIOD);
        }
    }
}

static bool pwm_write(Device *dev, uint32_t offset, uint32_t value)
{
    if (offset == ENABLE && !(value & 1)) {
        halt(dev);
    }
    return false;
}

const NrfType nrf_pwm = {
    .device =
        {
            NRF_PLAIN_DEVICE(NrfPwm),
            .summary = "four outputs from sequences in RAM, with loops and every decoder mode",
            .timers = 1,
            .timer = pwm_timer,
        },
    .tasks = (2 * TASK(NEXTSTEP) - 1) & ~TASK(0),
    .events = (2 * EVENT(LOOPSDONE) - 1) & ~EVENT(FIRST_EVENT),
    .registers = registers,
    .shortcuts = shortcuts,
    .task = pwm_task,
    .write = pwm_write,
};
