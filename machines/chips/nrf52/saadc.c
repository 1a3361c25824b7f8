/* The analog-to-digital converter (section 6.23). It is ideal, and a floating pin is noise. */
#include <math.h>

#include "machines/chips/nrf52/peripheral.h"

enum { START = 0x0, SAMPLE = 0x4, STOP = 0x8, CALIBRATEOFFSET = 0xc };
enum {
    STARTED = 0x100,
    END = 0x104,
    DONE = 0x108,
    RESULTDONE = 0x10c,
    CALIBRATEDONE = 0x110,
    STOPPED = 0x114,
    LIMITH = 0x118,
    LIMITL = 0x11c,

    STATUS = 0x400,
    CH_PSELP = 0x510,
    CH_PSELN = 0x514,
    CH_CONFIG = 0x518,
    CH_LIMIT = 0x51c,
    RESOLUTION = 0x5f0,
    OVERSAMPLE = 0x5f4,
    SAMPLERATE = 0x5f8,
    RESULT_PTR = 0x62c,
    RESULT_MAXCNT = 0x630,
    RESULT_AMOUNT = 0x634,
};
enum { CHANNELS = 8, CH_STRIDE = 0x10, INPUT_VDD = 9, INPUT_VDDH_FIFTH = 13, MAX_OVERSAMPLING = 8 };
enum { REFERENCE_IS_VDD = BIT(12), DIFFERENTIAL = BIT(20), BURST = BIT(24), OWN_TIMER = BIT(12) };
enum { INTERNAL_REFERENCE_MV = 600, FLOATING_NOISE_MV = 64 };
enum { CONVERSION_TIMER, SAMPLE_TIMER, CALIBRATION_TIMER, SAADC_TIMERS };

#define CONVERSION_TIME (2 * VTIME_US)    /* the specification's, at most */
#define CALIBRATION_TIME (100 * VTIME_US) /* assumed */

static const NrfRegister registers[] = {
    {.offset = STATUS},
    {ENABLE, .writable = 1},
    {CH_PSELP, 0x1f, 0, CHANNELS, CH_STRIDE},
    {CH_PSELN, 0x1f, 0, CHANNELS, CH_STRIDE},
    {CH_CONFIG, 0x1171733, 0x20000, CHANNELS, CH_STRIDE},
    {CH_LIMIT, UINT32_MAX, 0x7fff8000, CHANNELS, CH_STRIDE},
    {RESOLUTION, 7, .at_reset = 1},
    {OVERSAMPLE, .writable = 15},
    {SAMPLERATE, .writable = 0x17ff},
    {RESULT_PTR, .writable = UINT32_MAX},
    {RESULT_MAXCNT, .writable = 0x7fff},
    {.offset = RESULT_AMOUNT},
    {0},
};

typedef struct {
    NrfCommon common;
    bool is_started, is_converting, is_calibrating;
    uint32_t address, room;
    uint32_t channel, samples;
    int32_t sum;
} NrfSaadc;

static uint32_t setting(const Device *dev, uint32_t offset)
{
    return nrf_get(dev, offset + CH_STRIDE * ((const NrfSaadc *)device_state(dev))->channel);
}

/* `resistor` is RESP or RESN. */
static double input_mv(const Device *dev, uint32_t input, uint32_t resistor)
{
    const double vdd_mv = (double)device_input(dev, SAADC_IN_VDD_MV);
    const double pulled_mv[] = {vdd_mv / 2 + (double)(device_noise(dev) % FLOATING_NOISE_MV), 0,
                                vdd_mv, vdd_mv / 2};
    uint64_t level = 0;

    if (input == 0 || input > SAADC_PINS) {
        return input == INPUT_VDD          ? vdd_mv
               : input == INPUT_VDDH_FIFTH ? device_supply_mv(dev) / 5.0
                                           : 0;
    }
    level = device_input(dev, SAADC_IN_PIN + input - 1);
    if (level >= PIN_VOLTAGE) {
        return (double)(level - PIN_VOLTAGE);
    }
    return level == PIN_FLOATING ? pulled_mv[resistor] : level == PIN_HIGH ? vdd_mv : 0;
}

static int32_t convert(const Device *dev)
{
    static const double gains[] = {1 / 6.0, 1 / 5.0, 1 / 4.0, 1 / 3.0, 1 / 2.0, 1, 2, 4};
    const uint32_t config = setting(dev, CH_CONFIG);
    const bool is_differential = config & DIFFERENTIAL;
    const double reference_mv = config & REFERENCE_IS_VDD
                                    ? (double)MAX(device_input(dev, SAADC_IN_VDD_MV), 1) / 4
                                    : INTERNAL_REFERENCE_MV;
    const double mv =
        input_mv(dev, setting(dev, CH_PSELP), config & 3) -
        (is_differential ? input_mv(dev, setting(dev, CH_PSELN), config >> 4 & 3) : 0);
    const double full_scale = (256 << 2 * (nrf_get(dev, RESOLUTION) & 3)) >> is_differential;
    const double result = round(mv * gains[config >> 8 & 7] / reference_mv * full_scale);

    return (int32_t)CLAMP(result, -full_scale, full_scale - 1);
}

/* Of the first enabled channel from `channel` on, if there is one. */
static void begin_conversion(Device *dev, uint32_t channel)
{
    static const uint32_t acquisition_us[] = {3, 5, 10, 15, 20, 40, 40, 40};
    NrfSaadc *adc = device_state(dev);

    while (channel < CHANNELS && !nrf_get(dev, CH_PSELP + CH_STRIDE * channel)) {
        channel++;
    }
    adc->is_converting = channel < CHANNELS;
    if (adc->is_converting) {
        adc->channel = channel;
        device_schedule(dev, CONVERSION_TIMER,
                        device_now(dev) + CONVERSION_TIME +
                            acquisition_us[setting(dev, CH_CONFIG) >> 16 & 7] * VTIME_US);
    }
}

static void deliver(Device *dev, int16_t result)
{
    NrfSaadc *adc = device_state(dev);
    const uint32_t limits = setting(dev, CH_LIMIT);
    uint32_t *amount = nrf_word(dev, RESULT_AMOUNT);

    nrf_event(dev, RESULTDONE);
    if (result >= (int16_t)(limits >> 16)) {
        nrf_event(dev, LIMITH + 8 * adc->channel);
    }
    if (result <= (int16_t)limits) {
        nrf_event(dev, LIMITL + 8 * adc->channel);
    }
    if (adc->is_started && *amount < adc->room) {
        nrf_dma_write(dev, adc->address + 2 * (*amount)++, &result, sizeof result);
    }
    if (adc->is_started && *amount == adc->room) {
        adc->is_started = false;
        nrf_event(dev, END);
    }
}

static void end_conversion(Device *dev)
{
    NrfSaadc *adc = device_state(dev);
    const uint32_t needed = BIT(MIN(nrf_get(dev, OVERSAMPLE), MAX_OVERSAMPLING));

    adc->sum += convert(dev);
    nrf_event(dev, DONE);
    if (++adc->samples >= needed) {
        deliver(dev, (int16_t)(adc->sum / (int32_t)adc->samples));
        adc->sum = 0;
        adc->samples = 0;
    }
    begin_conversion(dev, adc->channel + !(adc->samples && setting(dev, CH_CONFIG) & BURST));
}

static void sample(Device *dev)
{
    const uint32_t rate = nrf_get(dev, SAMPLERATE);

    if (!((const NrfSaadc *)device_state(dev))->is_converting) {
        begin_conversion(dev, 0);
    }
    device_schedule(dev, SAMPLE_TIMER,
                    rate & OWN_TIMER ? device_now(dev) + MAX(rate & 0x7ff, 80) * PCLK_PERIOD
                                     : VTIME_NEVER);
}

static void halt(Device *dev)
{
    NrfSaadc *adc = device_state(dev);

    *adc = (NrfSaadc){.common = adc->common};
    for (uint32_t timer = 0; timer < SAADC_TIMERS; timer++) {
        device_schedule(dev, timer, VTIME_NEVER);
    }
}

static void saadc_task(Device *dev, uint32_t task)
{
    NrfSaadc *adc = device_state(dev);
    const bool was_started = adc->is_started;

    if (task == STOP) {
        halt(dev);
        if (was_started) {
            nrf_event(dev, END);
        }
        nrf_event(dev, STOPPED);
    } else if (!nrf_get(dev, ENABLE)) {
        device_misused(dev, "a task is triggered while it is not enabled");
    } else if (task == START) {
        adc->is_started = true;
        adc->address = nrf_get(dev, RESULT_PTR);
        adc->room = nrf_get(dev, RESULT_MAXCNT);
        *nrf_word(dev, RESULT_AMOUNT) = 0;
        nrf_event(dev, STARTED);
    } else if (task == SAMPLE) {
        sample(dev);
    } else {
        adc->is_calibrating = true;
        device_schedule(dev, CALIBRATION_TIMER, device_now(dev) + CALIBRATION_TIME);
    }
}

static void saadc_timer(Device *dev, uint32_t timer)
{
    if (timer == CONVERSION_TIMER) {
        end_conversion(dev);
    } else if (timer == SAMPLE_TIMER) {
        sample(dev);
    } else {
        ((NrfSaadc *)device_state(dev))->is_calibrating = false;
        nrf_event(dev, CALIBRATEDONE);
    }
}

static uint32_t saadc_read(Device *dev, uint32_t offset)
{
    const NrfSaadc *adc = device_state(dev);

    return offset == STATUS ? adc->is_converting || adc->is_calibrating : nrf_get(dev, offset);
}

static bool saadc_write(Device *dev, uint32_t offset, uint32_t value)
{
    if (offset == ENABLE && !(value & 1)) {
        halt(dev);
    }
    return false;
}

const NrfType nrf_saadc = {
    .device =
        {
            NRF_DEVICE(NrfSaadc),
            .summary = "pins and supplies; scans, differences, oversampling, limits, its own timer",
            .not_modelled = "noise, offset and gain error",
            .inputs = SAADC_INPUTS,
            .outputs = NRF_OUTPUTS,
            .timers = SAADC_TIMERS,
            .domains = DOMAIN_CORE,
            .reset = nrf_reset,
            .timer = saadc_timer,
        },
    .tasks = 2 * TASK(CALIBRATEOFFSET) - 1,
    .events = EVENT(LIMITH + 8 * CHANNELS) - 1,
    .registers = registers,
    .task = saadc_task,
    .read = saadc_read,
    .write = saadc_write,
};
