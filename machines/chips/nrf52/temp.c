/* The temperature sensor (section 6.28). */
#include <math.h>

#include "machines/chips/nrf52/peripheral.h"

enum { START = 0x0, STOP = 0x4, DATARDY = 0x100, TEMP = 0x508, A0 = 0x520, B0 = 0x540, T0 = 0x560 };
enum { OFFSET = 0x504 }; /* undocumented, and cleared by Nordic's driver */
enum { STEPS_PER_KELVIN = 4, SEGMENTS = 6 };

#define MEASURING_TIME (36 * VTIME_US) /* the specification's, typical */
/* Six slopes, six intercepts and five end points, which FICR has too. */
const uint32_t nrf_temp_curve[NRF_TEMP_CURVE_WORDS] = {0x326,  0x348,  0x3aa,  0x40e, 0x4bd, 0x5a3,
                                                       0x3fef, 0x3fbe, 0x3fbe, 0x12,  0x124, 0x27c,
                                                       0xe2,   0,      0x19,   0x3c,  0x50};

static const NrfRegister registers[] = {
    {.offset = TEMP},
    {.offset = OFFSET},
    {A0, 0xfff, 0, SEGMENTS, 4},
    {B0, 0x3fff, 0, SEGMENTS, 4},
    {T0, 0xff, 0, SEGMENTS - 1, 4},
    {0},
};

static void temp_reset(Device *dev, Reset reset)
{
    nrf_reset(dev, reset);
    for (uint32_t i = 0; i < NRF_TEMP_CURVE_WORDS; i++) {
        *nrf_word(dev, A0 + i / SEGMENTS * (B0 - A0) + i % SEGMENTS * 4) = nrf_temp_curve[i];
    }
}

static void temp_task(Device *dev, uint32_t task)
{
    device_schedule(dev, 0, task == START ? device_now(dev) + MEASURING_TIME : VTIME_NEVER);
}

static void temp_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    *nrf_word(dev, TEMP) = (uint32_t)lroundf(device_celsius(dev) * STEPS_PER_KELVIN);
    nrf_event(dev, DATARDY);
}

const NrfType nrf_temp = {
    .device =
        {
            NRF_DEVICE(NrfCommon),
            .summary = "the board's temperature, in quarters of a kelvin",
            .not_modelled = "the sensor's error, and so the effect of its calibration registers",
            .inputs = NRF_INPUTS,
            .outputs = NRF_OUTPUTS,
            .timers = 1,
            .domains = DOMAIN_CORE,
            .reset = temp_reset,
            .timer = temp_timer,
        },
    .tasks = TASK(START) | TASK(STOP),
    .events = EVENT(DATARDY),
    .registers = registers,
    .task = temp_task,
};
