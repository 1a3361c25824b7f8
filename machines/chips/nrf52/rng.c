/* The random number generator (section 6.21). Its bytes follow from the run's seed. */
#include "machines/chips/nrf52/peripheral.h"

enum { START = 0x0, STOP = 0x4, VALRDY = 0x100, CONFIG = 0x504, VALUE = 0x508 };

/* The specification's typical figures. */
#define START_TIME (128 * VTIME_US)
#define RAW_BYTE_TIME (30 * VTIME_US)
#define CORRECTED_BYTE_TIME (120 * VTIME_US)

static const NrfRegister registers[] = {{CONFIG, .writable = 1}, {.offset = VALUE}, {0}};
static const NrfShortcut shortcuts[] = {{0, VALRDY, STOP}, {0}};

typedef struct {
    NrfCommon common;
    bool is_started;
} NrfRng;

static VTime next_byte(const Device *dev)
{
    return device_now(dev) + (nrf_get(dev, CONFIG) ? CORRECTED_BYTE_TIME : RAW_BYTE_TIME);
}

static void rng_task(Device *dev, uint32_t task)
{
    NrfRng *rng = device_state(dev);

    if (rng->is_started != (task == START)) {
        rng->is_started = task == START;
        device_schedule(dev, 0, rng->is_started ? next_byte(dev) + START_TIME : VTIME_NEVER);
    }
}

static void rng_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    *nrf_word(dev, VALUE) = (uint8_t)device_noise(dev);
    device_schedule(dev, 0, next_byte(dev));
    nrf_event(dev, VALRDY);
}

const NrfType nrf_rng = {
    .device =
        {
            NRF_PLAIN_DEVICE(NrfRng),
            .summary = "random bytes at the chip's rate, from --seed",
            .not_modelled = "the bias of uncorrected bytes",
            .timers = 1,
            .timer = rng_timer,
        },
    .tasks = TASK(START) | TASK(STOP),
    .events = EVENT(VALRDY),
    .registers = registers,
    .shortcuts = shortcuts,
    .task = rng_task,
};
