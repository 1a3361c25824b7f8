/* A port of up to 32 pins (section 6.9). It keeps its settings through System OFF. */
#include "emulator/hw/memory.h"
#include "emulator/hw/one_wire.h"
#include "machines/chips/nrf52/nrf52.h"

/* Less 0x500, as the two ports' pages overlap below that. */
enum {
    OUT = 0x04,
    OUTSET = 0x08,
    OUTCLR = 0x0c,
    IN = 0x10,
    DIRECTION = 0x14,
    DIRSET = 0x18,
    DIRCLR = 0x1c,
    LATCH = 0x20,
    DETECTMODE = 0x24,
    PIN_CNF = 0x200,
};
enum { CNF_OUTPUT = BIT(0), CNF_DISCONNECTED = BIT(1), CNF_WRITABLE = 0x3070f };
enum { CNF_OPEN_OR_SENSED = 0x30400 };
enum { PULL_DOWN = 1, PULL_UP = 3, SENSE_HIGH = 2, SENSE_LOW = 3 };
enum { DRIVE_OPEN_SOURCE = 2, DRIVE_OPEN_DRAIN = 3 }; /* the upper two bits of DRIVE */
enum { NFC_PINS = BIT(9) | BIT(10), PIN_NRESET = 18 };

typedef struct {
    uint32_t out, directions;
    uint32_t settings[GPIO_PINS]; /* PIN_CNF, with DIR left out and INPUT inverted */
    uint32_t levels, in, sensed, latch;
    bool detects_latch, is_set_up;
    uint64_t driven; /* by peripherals */
    uint32_t at_a_voltage;
    uint32_t reserved; /* by the UICR, as of the last reset */
    OneWireWatch one_wire;
} NrfGpio;

static uint32_t all_pins(const Device *dev)
{
    return UINT32_MAX >> (GPIO_PINS - dev->type->pins);
}

/* The chip's own drivers are the strongest, then a script's, a part's and the pulls. */
static uint64_t pin_state(const Device *dev, uint32_t pin)
{
    const NrfGpio *gpio = device_state(dev);
    const uint32_t drive = gpio->settings[pin] >> 9 & 3;
    const uint32_t pull = gpio->settings[pin] >> 2 & 3;
    const bool is_taken = (gpio->driven | gpio->driven >> GPIO_PINS) & BIT(pin);
    const bool is_high = (is_taken ? gpio->driven >> GPIO_PINS : gpio->out) & BIT(pin);
    const uint64_t scripted = device_input(dev, PORT_IN_SCRIPT + pin);
    const uint64_t outside = scripted ? scripted : device_input(dev, GPIO_IN_PART + pin);

    if (gpio->reserved & BIT(pin)) {
        return pin != PIN_NRESET ? PIN_FLOATING : outside ? outside : PIN_HIGH;
    }
    if ((is_taken || gpio->directions & BIT(pin)) &&
        drive != (is_high ? DRIVE_OPEN_DRAIN : DRIVE_OPEN_SOURCE)) {
        return is_high ? PIN_HIGH : PIN_LOW;
    }
    if (outside) {
        return outside;
    }
    if (pull == PULL_UP) {
        return PIN_HIGH;
    }
    return pull == PULL_DOWN ? PIN_LOW : PIN_FLOATING;
}

static void drive_detect(Device *dev)
{
    NrfGpio *gpio = device_state(dev);

    gpio->latch |= gpio->sensed;
    device_output(dev, GPIO_OUT_DETECT, (gpio->detects_latch ? gpio->latch : gpio->sensed) != 0);
}

static void set_bit(uint32_t *word, uint32_t pin, bool is_set)
{
    *word = merge_bits(*word, is_set ? UINT32_MAX : 0, BIT(pin));
}

static void log_reserved_use(Device *dev, uint32_t pin)
{
    const NrfGpio *gpio = device_state(dev);
    const bool drives = (gpio->directions | gpio->driven | gpio->driven >> GPIO_PINS) & BIT(pin);

    if (pin == PIN_NRESET && drives) {
        device_misused(dev, "P0.18 drives nothing while UICR.PSELRESET makes it the reset pin");
    } else if (pin != PIN_NRESET && (drives || gpio->settings[pin] & CNF_DISCONNECTED)) {
        device_misused(dev, "P0.%02u is not a GPIO while UICR.NFCPINS keeps it for the NFC antenna",
                       pin);
    }
}

static void drive_pins(Device *dev, uint32_t pins)
{
    NrfGpio *gpio = device_state(dev);

    for (pins &= all_pins(dev); pins; pins &= pins - 1) {
        const uint32_t pin = (uint32_t)__builtin_ctz(pins);
        const uint64_t state = pin_state(dev, pin);
        const bool is_voltage = state >= PIN_VOLTAGE;
        const bool is_high =
            is_voltage ? 2 * (state - PIN_VOLTAGE) > device_supply_mv(dev) : state == PIN_HIGH;
        const bool is_connected = gpio->settings[pin] & CNF_DISCONNECTED;

        set_bit(&gpio->at_a_voltage, pin, is_voltage);
        set_bit(&gpio->levels, pin, is_high);
        set_bit(&gpio->in, pin, is_high && is_connected);
        set_bit(&gpio->sensed, pin,
                is_connected && gpio->settings[pin] >> 16 == (is_high ? SENSE_HIGH : SENSE_LOW));
        device_output(dev, GPIO_OUT_ANALOG + pin, state);
        one_wire_watch_pin(&gpio->one_wire, device_now(dev), pin, state == PIN_LOW);
        device_set_pin(dev, pin, is_high ? PIN_HIGH : state ? PIN_LOW : PIN_FLOATING);
        if (gpio->reserved & BIT(pin)) {
            log_reserved_use(dev, pin);
        }
    }
    device_output(dev, GPIO_OUT_RESET_PIN, (gpio->reserved & ~gpio->levels & BIT(PIN_NRESET)) != 0);
    device_output(dev, GPIO_OUT_LEVELS, gpio->levels);
    drive_detect(dev);
}

static uint32_t reserved_pins(const Device *dev)
{
    uint32_t selected[2];
    const Memory *uicr = device_memory(dev, NRF_UICR);

    if (dev->type != &nrf_port_0) {
        return 0;
    }
    memory_read(uicr, UICR_PSELRESET, selected, sizeof selected);
    return (memory_bytes(uicr)[UICR_NFCPINS] & 1 ? NFC_PINS : 0) |
           (selected[0] == selected[1] && (selected[0] & (BIT(31) | 0x3f)) == PIN_NRESET
                ? BIT(PIN_NRESET)
                : 0);
}

static void gpio_reset(Device *dev, Reset reset)
{
    NrfGpio *gpio = device_state(dev);
    const uint32_t reserved = reserved_pins(dev);
    uint32_t changed =
        gpio->is_set_up ? gpio->directions | (gpio->reserved ^ reserved) : UINT32_MAX;

    gpio->reserved = reserved;
    device_output(dev, GPIO_OUT_RESERVED, reserved);
    if (reset.cause == RESET_WAKE || (reset.cause == RESET_LOCAL && reset.domains == DOMAIN_CORE)) {
        drive_pins(dev, changed);
        return;
    }
    for (uint32_t pin = 0; pin < GPIO_PINS; pin++) {
        changed |= gpio->settings[pin] ? BIT(pin) : 0;
        gpio->settings[pin] = 0;
    }
    gpio->out = gpio->directions = gpio->sensed = gpio->latch = 0;
    gpio->detects_latch = false;
    gpio->is_set_up = true;
    drive_pins(dev, changed);
}

static bool is_let_go(const NrfGpio *gpio, uint32_t pin)
{
    return !(gpio->directions & BIT(pin)) || (gpio->settings[pin] >> 9 & 3) == DRIVE_OPEN_DRAIN;
}

static uint32_t gpio_read(Device *dev, uint32_t offset)
{
    NrfGpio *gpio = device_state(dev);
    const uint32_t pin = (offset - PIN_CNF) / 4;

    device_steady_until(dev, VTIME_NEVER);
    switch (offset) {
    case OUT:
    case OUTSET:
    case OUTCLR:
        return gpio->out;
    case IN:
        if (gpio->one_wire.is_armed) {
            one_wire_watch_read(dev, &gpio->one_wire, is_let_go(gpio, gpio->one_wire.pin));
        }
        return gpio->in;
    case DIRECTION:
    case DIRSET:
    case DIRCLR:
        return gpio->directions;
    case LATCH:
        return gpio->latch;
    case DETECTMODE:
        return gpio->detects_latch;
    default:
        return pin < GPIO_PINS
                   ? (gpio->settings[pin] ^ CNF_DISCONNECTED) | (gpio->directions >> pin & 1)
                   : device_read_unmodelled(dev, offset);
    }
}

/* Of a register that has a SET and a CLR after it. */
static uint32_t after_write(uint32_t before, uint32_t beyond, uint32_t value)
{
    return beyond == 0 ? value : beyond == OUTSET - OUT ? before | value : before & ~value;
}

/* Nothing but OUT decides its level, and nothing senses it. */
static bool is_plain_output(const NrfGpio *gpio, uint32_t pin)
{
    const uint32_t taken = gpio->reserved | (uint32_t)(gpio->driven | gpio->driven >> GPIO_PINS);

    return gpio->directions & ~taken & BIT(pin) && !(gpio->settings[pin] & CNF_OPEN_OR_SENSED);
}

static G_NO_INLINE void drive_heeded_pin(Device *dev, uint32_t pin, PinLevel level)
{
    device_output(dev, GPIO_OUT_ANALOG + pin, level);
    device_set_pin(dev, pin, level);
    device_output(dev, GPIO_OUT_LEVELS, ((const NrfGpio *)device_state(dev))->levels);
}

static void set_outputs(Device *dev, uint32_t out)
{
    NrfGpio *gpio = device_state(dev);
    const uint32_t changed = (gpio->out ^ out) & all_pins(dev);
    const uint32_t pin = (uint32_t)__builtin_ctz(changed | BIT(GPIO_PINS - 1));

    gpio->out = out;
    if (changed == BIT(pin) && is_plain_output(gpio, pin)) { /* as in bit-banging */
        const PinLevel level = PIN_LOW + (out >> pin & 1);

        gpio->levels ^= changed;
        gpio->in ^= gpio->settings[pin] & CNF_DISCONNECTED ? changed : 0;
        one_wire_watch_pin(&gpio->one_wire, device_now(dev), pin, level == PIN_LOW);
        if (device_output_quietly(dev, GPIO_OUT_LEVELS, gpio->levels) ||
            device_output_quietly(dev, GPIO_OUT_ANALOG + pin, level)) {
            drive_heeded_pin(dev, pin, level);
        } else {
            device_set_pin(dev, pin, level);
        }
    } else if (changed) {
        drive_pins(dev, changed);
    }
}

static G_NO_INLINE void write_setting(Device *dev, uint32_t offset, uint32_t value)
{
    NrfGpio *gpio = device_state(dev);
    const uint32_t pin = (offset - PIN_CNF) / 4;

    if (offset >= DIRECTION && offset <= DIRCLR) {
        const uint32_t before = gpio->directions;

        gpio->directions = after_write(before, offset - DIRECTION, value);
        drive_pins(dev, before ^ gpio->directions);
    } else if (offset == LATCH) {
        /* What stays latched makes a new edge. */
        gpio->latch &= ~value;
        device_output(dev, GPIO_OUT_DETECT, !gpio->detects_latch && gpio->sensed);
        drive_detect(dev);
    } else if (offset == DETECTMODE) {
        gpio->detects_latch = value & 1;
        drive_detect(dev);
    } else if (pin < GPIO_PINS) {
        gpio->settings[pin] = (value ^ CNF_DISCONNECTED) & CNF_WRITABLE & ~(uint32_t)CNF_OUTPUT;
        set_bit(&gpio->directions, pin, value & CNF_OUTPUT);
        drive_pins(dev, BIT(pin));
    } else if (offset != IN) {
        device_write_unmodelled(dev, offset);
    }
}

static void gpio_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    const NrfGpio *gpio = device_state(dev);

    if (G_LIKELY(offset >= OUT && offset <= OUTCLR)) {
        set_outputs(dev, after_write(gpio->out, offset - OUT, value & lanes));
    } else {
        write_setting(dev, offset, value & lanes);
    }
}

static void gpio_input(Device *dev, uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    NrfGpio *gpio = device_state(dev);
    uint64_t changed = gpio->driven;

    if (line < GPIO_IN_DRIVER) {
        drive_pins(dev, BIT((line - PORT_IN_SCRIPT) % GPIO_PINS));
        return;
    }
    gpio->driven = 0;
    for (line = GPIO_IN_DRIVER; line < GPIO_INPUTS; line++) {
        gpio->driven |= device_input(dev, line);
    }
    changed ^= gpio->driven;
    drive_pins(dev, (uint32_t)(changed | changed >> GPIO_PINS));
}

static void gpio_environment(Device *dev)
{
    drive_pins(dev, ((const NrfGpio *)device_state(dev))->at_a_voltage);
}

#define PORT(count)                                                                                \
    .state_size = sizeof(NrfGpio), .inputs = GPIO_INPUTS, .outputs = GPIO_OUTPUTS,                 \
    .pins = (count), .domains = DOMAIN_CORE, .clears_itself = true, .reset = gpio_reset,           \
    .read = gpio_read, .write = gpio_write, .input = gpio_input, .environment = gpio_environment

const DeviceType nrf_port_0 = {
    PORT(32),
    .summary = "inputs, outputs, pulls, open drain and source, sensing and latching, the NFC and "
               "reset pins",
    .not_modelled = "drive strength, the bits of UART, SPI, TWI and QSPI",
};
const DeviceType nrf_port_1 = {PORT(P1_PINS), .summary = "as P0"};
