/* The temperature sensor (section 6.28). */
#include <math.h>

#include "machines/chips/nrf52/peripheral.h"

enum { START = 0x0, STOP = 0x4, DATARDY = 0x100, TEMP = 0x508, A0 = 0x520, B0 = 0x540, T0 = 0x560 };
enum { OFFSET = 0x504 }; /* undocumented, and cleared by Nordic's driver */
enum { STEPS_PER_KELVIN = 4 };

#define MEASURING_TIME (36 * VTIME_US) /* the specification's, typical */
#define SLOPE(n, value)                                                                            \
    {                                                                                              \
        A0 + 4 * (n), 0xfff, .at_reset = (value)                                                   \
    }
#define INTERCEPT(n, value)                                                                        \
    {                                                                                              \
        B0 + 4 * (n), 0x3fff, .at_reset = (value)                                                  \
    }
#define END_POINT(n, value)                                                                        \
    {                                                                                              \
        T0 + 4 * (n), 0xff, .at_reset = (value)                                                    \
    }

// clang-format off
static const NrfRegister registers[] = {
    {.offset = TEMP},
    {.offset = OFFSET},
    SLOPE(0, 0x326), SLOPE(1, 0x348), SLOPE(2, 0x3aa), SLOPE(3, 0x40e), SLOPE(4, 0x4bd), SLOPE(5, 0x5a3),
    INTERCEPT(0, 0x3fef), INTERCEPT(1, 0x3fbe), INTERCEPT(2, 0x3fbe), INTERCEPT(3, 0x12),
    INTERCEPT(4, 0x124), INTERCEPT(5, 0x27c),
    END_POINT(0, 0xe2), END_POINT(1, 0), END_POINT(2, 0x19), END_POINT(3, 0x3c), END_POINT(4, 0x50),
    {0},
};
// clang-format on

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
            NRF_PLAIN_DEVICE(NrfCommon),
            .summary = "the board's temperature, in quarters of a kelvin",
            .not_modelled = "the sensor's error, and so the effect of its calibration registers",
            .timers = 1,
            .timer = temp_timer,
        },
    .tasks = TASK(START) | TASK(STOP),
    .events = EVENT(DATARDY),
    .registers = registers,
    .task = temp_task,
};
