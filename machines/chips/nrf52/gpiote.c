/* Tasks that drive pins, and events from them (section 6.10). */
#include "machines/chips/nrf52/peripheral.h"

enum { OUT = 0x00, SET = 0x30, CLR = 0x60, IN = 0x100, PORT = 0x17c, CONFIG = 0x510 };
enum { CHANNELS = 8, ALL_CHANNELS = 0xff };
enum { MODE_MASK = 3, MODE_EVENT = 1, MODE_TASK = 3, OUTINIT = BIT(20) };
enum { RISING = BIT(16), FALLING = BIT(17) }; /* with both, a task toggles */

static const NrfRegister registers[] = {{CONFIG, 0x133f03, 0, CHANNELS, 4}, {0}};

typedef struct {
    NrfCommon common;
    uint32_t levels;              /* a bit for each channel: what it drives, or last saw */
    uint64_t watched[GPIO_PORTS]; /* the pins of its events */
} NrfGpiote;

static uint32_t pin_of(uint32_t config)
{
    return config >> 8 & 0x3f;
}

static void set_level(Device *dev, uint32_t channel, bool is_high)
{
    NrfGpiote *gpiote = device_state(dev);

    gpiote->levels = merge_bits(gpiote->levels, is_high ? ALL_CHANNELS : 0, BIT(channel));
}

static bool level_of(const Device *dev, uint32_t channel)
{
    return ((const NrfGpiote *)device_state(dev))->levels & BIT(channel);
}

static void drive_pins(Device *dev)
{
    PinDrives drives = {0};

    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        const uint32_t config = nrf_get(dev, CONFIG + 4 * channel);

        if ((config & MODE_MASK) == MODE_TASK) {
            pin_drives_add(&drives, pin_of(config), level_of(dev, channel));
        }
    }
    nrf_drive_pins(dev, &drives);
}

static void update(Device *dev)
{
    NrfGpiote *gpiote = device_state(dev);

    gpiote->watched[0] = gpiote->watched[1] = 0;
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        const uint32_t config = nrf_get(dev, CONFIG + 4 * channel);

        if ((config & MODE_MASK) == MODE_EVENT) {
            gpiote->watched[pin_of(config) / GPIO_PINS] |= BIT(pin_of(config) % GPIO_PINS);
        }
    }
    drive_pins(dev);
}

static const uint64_t *gpiote_heeded_bits(const Device *dev, uint32_t line)
{
    const NrfGpiote *gpiote = device_state(dev);

    return line - NRF_IN_LEVELS < GPIO_PORTS ? &gpiote->watched[line - NRF_IN_LEVELS] : NULL;
}

static void gpiote_task(Device *dev, uint32_t task)
{
    const uint32_t channel = task % SET / 4;
    const uint32_t config = nrf_get(dev, CONFIG + 4 * channel);
    const bool is_high = level_of(dev, channel);

    if ((config & MODE_MASK) != MODE_TASK) {
        return;
    }
    if (task >= SET) {
        set_level(dev, channel, task < CLR);
    } else if (config & (is_high ? FALLING : RISING)) {
        set_level(dev, channel, !is_high);
    }
}

static bool gpiote_write(Device *dev, uint32_t offset, uint32_t value)
{
    set_level(dev, (offset - CONFIG) / 4,
              (value & MODE_MASK) == MODE_TASK ? (value & OUTINIT) != 0
                                               : nrf_pin_is_high(dev, pin_of(value)));
    return false;
}

static void watch_pins(Device *dev)
{
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        const uint32_t config = nrf_get(dev, CONFIG + 4 * channel);

        if ((config & MODE_MASK) == MODE_EVENT &&
            nrf_pin_is_high(dev, pin_of(config)) != level_of(dev, channel)) {
            set_level(dev, channel, !level_of(dev, channel));
            if (config & (level_of(dev, channel) ? RISING : FALLING)) {
                nrf_event(dev, IN + 4 * channel);
            }
        }
    }
}

/* The ports' DETECT signals are one, so only the first to rise makes an edge. */
static void gpiote_input(Device *dev, uint32_t line, uint64_t value)
{
    if (line < GPIOTE_IN_DETECT) {
        watch_pins(dev);
    } else if (value && !device_input(dev, GPIOTE_IN_DETECT + (line == GPIOTE_IN_DETECT))) {
        nrf_event(dev, PORT);
    }
}

const NrfType nrf_gpiote = {
    .device =
        {
            NRF_DEVICE(NrfGpiote),
            .summary = "eight channels of pin tasks or events, and the PORT event",
            .inputs = GPIOTE_INPUTS,
            .outputs = NRF_OUTPUTS,
            .domains = DOMAIN_CORE,
            .reset = nrf_reset,
            .input = gpiote_input,
            .heeded_bits = gpiote_heeded_bits,
        },
    .tasks = ALL_CHANNELS * (TASK(OUT) | TASK(SET) | TASK(CLR)),
    .events = ALL_CHANNELS | EVENT(PORT),
    .registers = registers,
    .task = gpiote_task,
    .write = gpiote_write,
    .update = update,
};
