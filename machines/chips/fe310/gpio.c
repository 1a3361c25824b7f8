/* The 32 pins (chapter 17). Each may be given to one of two peripherals. */
#include "emulator/hw/one_wire.h"
#include "machines/chips/fe310/fe310.h"

/* By word. Each of the four kinds of interrupt has its flags after its enables. */
// clang-format off
enum {
    INPUT_VAL, INPUT_EN, OUTPUT_EN, OUTPUT_VAL, PUE, DS,
    RISE_IE, RISE_IP, FALL_IE, FALL_IP, HIGH_IE, HIGH_IP, LOW_IE, LOW_IP,
    IOF_EN, IOF_SEL, OUT_XOR, REGISTERS,
};
// clang-format on

typedef struct {
    uint32_t registers[REGISTERS];
    uint32_t driven, levels; /* by the chip */
    uint32_t high;           /* at the pads */
    uint32_t at_a_voltage;
    OneWireWatch one_wire;
} Gpio;

/* The chip's own drivers are the strongest, then a script's, a part's and the pull-up. */
static void settle_pad(Device *dev, uint32_t pin)
{
    Gpio *gpio = device_state(dev);
    uint64_t state = device_input(dev, PORT_IN_SCRIPT + pin);

    state = state ? state : device_input(dev, GPIO_IN_PART + pin);
    gpio->at_a_voltage = merge_bits(gpio->at_a_voltage, state >= PIN_VOLTAGE ? ~0U : 0, BIT(pin));
    if (gpio->driven & BIT(pin)) {
        state = gpio->levels & BIT(pin) ? PIN_HIGH : PIN_LOW;
    } else if (state >= PIN_VOLTAGE) {
        state = 2 * (state - PIN_VOLTAGE) > device_supply_mv(dev) ? PIN_HIGH : PIN_LOW;
    } else if (!state && gpio->registers[PUE] & BIT(pin)) {
        state = PIN_HIGH;
    }
    gpio->high = merge_bits(gpio->high, state == PIN_HIGH ? ~0U : 0, BIT(pin));
    one_wire_watch_pin(&gpio->one_wire, device_now(dev), pin, state == PIN_LOW);
    device_set_pin(dev, pin, (PinLevel)state);
}

static uint64_t function_drives(const Device *dev, uint32_t first_line, uint64_t pins)
{
    uint64_t drives = 0;

    for (uint32_t line = first_line; line < first_line + GPIO_DRIVERS; line++) {
        drives |= device_input(dev, line);
    }
    return drives & (pins << 32 | pins);
}

static void sense(Device *dev)
{
    Gpio *gpio = device_state(dev);
    uint32_t *registers = gpio->registers;
    const uint32_t now = gpio->high & (registers[INPUT_EN] | registers[IOF_EN]);
    uint32_t interrupts = 0;

    registers[RISE_IP] |= now & ~registers[INPUT_VAL];
    registers[FALL_IP] |= ~now & registers[INPUT_VAL];
    registers[HIGH_IP] |= now;
    registers[LOW_IP] |= ~now;
    registers[INPUT_VAL] = now;
    for (uint32_t enables = RISE_IE; enables <= LOW_IE; enables += 2) {
        interrupts |= registers[enables] & registers[enables + 1];
    }
    device_output(dev, GPIO_OUT_IRQS, interrupts);
}

static void settle_pads(Device *dev, uint32_t pins)
{
    for (; pins; pins &= pins - 1) {
        settle_pad(dev, (uint32_t)__builtin_ctz(pins));
    }
    sense(dev);
}

/* `touched` has the pads that may have changed other than by the chip's drivers. */
static void update(Device *dev, uint32_t touched)
{
    Gpio *gpio = device_state(dev);
    const uint32_t *registers = gpio->registers;
    const uint32_t taken = registers[IOF_EN];
    const uint64_t functions = function_drives(dev, GPIO_IN_IOF0, taken & ~registers[IOF_SEL]) |
                               function_drives(dev, GPIO_IN_IOF1, taken & registers[IOF_SEL]);
    const uint32_t driven = merge_bits(registers[OUTPUT_EN], (uint32_t)(functions >> 32), taken);
    const uint32_t levels =
        merge_bits(registers[OUTPUT_VAL], (uint32_t)functions, taken) ^ registers[OUT_XOR];

    touched |= (driven ^ gpio->driven) | (levels ^ gpio->levels);
    gpio->driven = driven;
    gpio->levels = levels;
    settle_pads(dev, touched);
    device_output(dev, GPIO_OUT_IOF0, taken & ~registers[IOF_SEL]);
    device_output(dev, GPIO_OUT_IOF1, taken & registers[IOF_SEL]);
}

static uint32_t gpio_read(Device *dev, uint32_t offset)
{
    Gpio *gpio = device_state(dev);

    device_steady_until(dev, VTIME_NEVER);
    if (offset / 4 == INPUT_VAL && gpio->one_wire.is_armed) {
        one_wire_watch_read(dev, &gpio->one_wire, !(gpio->driven & BIT(gpio->one_wire.pin)));
    }
    return offset / 4 < REGISTERS ? gpio->registers[offset / 4]
                                  : device_read_unmodelled(dev, offset);
}

/* Bit-banging changes no driver, so it need not look at the peripherals. */
static void flip_outputs(Device *dev, uint32_t pins)
{
    Gpio *gpio = device_state(dev);

    gpio->registers[OUTPUT_VAL] ^= pins;
    pins &= ~gpio->registers[IOF_EN];
    gpio->levels ^= pins;
    settle_pads(dev, pins);
}

static void gpio_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    uint32_t *registers = ((Gpio *)device_state(dev))->registers;
    const uint32_t index = offset / 4;
    const uint32_t pulled_up = registers[PUE];

    if (index == OUTPUT_VAL) {
        flip_outputs(dev, (registers[OUTPUT_VAL] ^ value) & lanes);
        return;
    }
    if (index >= REGISTERS) {
        device_write_unmodelled(dev, offset);
    } else if (index >= RISE_IP && index <= LOW_IP && index % 2) {
        registers[index] &= ~(value & lanes);
    } else if (index != INPUT_VAL) {
        registers[index] = merge_bits(registers[index], value, lanes);
    }
    update(dev, pulled_up ^ registers[PUE]);
}

static void gpio_input(Device *dev, uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    update(dev, line < GPIO_IN_IOF0 ? BIT((line - PORT_IN_SCRIPT) % GPIO_PINS) : 0);
}

static void gpio_environment(Device *dev)
{
    update(dev, ((const Gpio *)device_state(dev))->at_a_voltage);
}

static void gpio_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    update(dev, UINT32_MAX);
}

const DeviceType fe310_gpio = {
    .summary =
        "inputs, outputs, pull-ups, inversion, four kinds of interrupt, and peripherals' pins",
    .not_modelled = "drive strength, and the bits of UART, SPI and I2C",
    .registers = "input_val input_en output_en output_val pue ds rise_ie rise_ip fall_ie fall_ip "
                 "high_ie high_ip low_ie low_ip iof_en iof_sel out_xor",
    .state_size = sizeof(Gpio),
    .inputs = GPIO_INPUTS,
    .outputs = GPIO_OUTPUTS,
    .pins = GPIO_PINS,
    .domains = DOMAIN_CORE,
    .reset = gpio_reset,
    .read = gpio_read,
    .write = gpio_write,
    .input = gpio_input,
    .environment = gpio_environment,
};
