/* A port of 16 pins (RM0008 section 9.2). */
#include "emulator/hw/one_wire.h"
#include "machines/chips/stm32f1/stm32f1.h"

enum { CRL = 0x00, CRH = 0x04, IDR = 0x08, ODR = 0x0c, BSRR = 0x10, BRR = 0x14, LCKR = 0x18 };
enum { MODE_OUTPUT = 3, CNF_OPEN_DRAIN = 4, CNF_ALTERNATE = 8 };
enum { ANALOG_INPUT = 0, FLOATING_INPUT = 4, PULLED_INPUT = 8 };
enum { PINS = GPIO_PINS, ALL_PINS = 0xffff, LOCK_KEY = BIT(16), LOCK_WRITES = 3 };

#define ALL_FLOATING_INPUTS UINT64_C(0x4444444444444444)

typedef struct {
    uint64_t config; /* four bits a pin */
    uint32_t odr, idr;
    uint32_t lock_pins, lock_writes;
    uint32_t alternate, modes, debug_pins; /* as on their lines */
    uint32_t at_a_voltage;                 /* pins whose level depends on the supply */
    uint32_t push_pull;                    /* outputs that follow ODR, whatever else happens */
    OneWireWatch one_wire;
} Stm32Gpio;

static bool is_kept_from_driving(const Stm32Gpio *gpio, uint32_t pin)
{
    return gpio->debug_pins & BIT(pin) && gpio->config >> 4 * pin & MODE_OUTPUT;
}

static uint32_t config_of(const Stm32Gpio *gpio, uint32_t pin)
{
    return is_kept_from_driving(gpio, pin) ? FLOATING_INPUT : gpio->config >> 4 * pin & 15;
}

static PinMode mode_of(uint32_t config)
{
    if (!(config & MODE_OUTPUT)) {
        return config == ANALOG_INPUT ? MODE_NO_INPUT : MODE_INPUT;
    }
    if (config & CNF_ALTERNATE) {
        return config & CNF_OPEN_DRAIN ? MODE_ALTERNATE_OPEN_DRAIN : MODE_ALTERNATE;
    }
    return config & CNF_OPEN_DRAIN ? MODE_INPUT : MODE_NO_INPUT;
}

/* The chip's own drivers are the strongest, then a script's, a part's and the pulls. An open-drain
 * output is assumed to have a pull-up. */
static uint64_t pin_state(const Device *dev, uint32_t pin)
{
    const Stm32Gpio *gpio = device_state(dev);
    const uint32_t config = config_of(gpio, pin);
    const uint32_t by_software = gpio->odr & BIT(pin) ? BIT(pin + DRIVES_HIGH) : BIT(pin);
    const uint32_t drives = !(config & MODE_OUTPUT)  ? 0
                            : config & CNF_ALTERNATE ? gpio->alternate
                                                     : by_software;
    const bool is_open_drain = config & MODE_OUTPUT && config & CNF_OPEN_DRAIN;
    const uint64_t scripted = device_input(dev, PORT_IN_SCRIPT + pin);
    const uint64_t outside = scripted ? scripted : device_input(dev, GPIO_IN_PART + pin);

    if (drives & BIT(pin)) {
        return PIN_LOW;
    }
    if (drives & BIT(pin + DRIVES_HIGH) && !is_open_drain) {
        return PIN_HIGH;
    }
    if (outside || !(is_open_drain || config == PULLED_INPUT)) {
        return outside;
    }
    return is_open_drain || gpio->odr & BIT(pin) ? PIN_HIGH : PIN_LOW;
}

static bool is_push_pull(const Stm32Gpio *gpio, uint32_t pin)
{
    const uint32_t config = gpio->config >> 4 * pin & 15;

    return config != ANALOG_INPUT && config <= MODE_OUTPUT && !(gpio->debug_pins & BIT(pin));
}

static void drive_pins(Device *dev, uint32_t pins)
{
    Stm32Gpio *gpio = device_state(dev);

    for (; pins; pins &= pins - 1) {
        const uint32_t pin = (uint32_t)__builtin_ctz(pins);
        const uint64_t state = pin_state(dev, pin);
        const bool is_voltage = state >= PIN_VOLTAGE;
        const bool is_high =
            is_voltage ? 2 * (state - PIN_VOLTAGE) > device_supply_mv(dev) : state == PIN_HIGH;

        gpio->at_a_voltage = merge_bits(gpio->at_a_voltage, is_voltage ? ALL_PINS : 0, BIT(pin));
        gpio->idr = merge_bits(
            gpio->idr, is_high && config_of(gpio, pin) != ANALOG_INPUT ? ALL_PINS : 0, BIT(pin));
        device_output(dev, GPIO_OUT_ANALOG + pin, state);
        one_wire_watch_pin(&gpio->one_wire, device_now(dev), pin, state == PIN_LOW);
        device_set_pin(dev, pin, is_high ? PIN_HIGH : state ? PIN_LOW : PIN_FLOATING);
    }
    device_output(dev, GPIO_OUT_LEVELS, gpio->idr);
}

static void change_modes(Device *dev, uint32_t pins)
{
    Stm32Gpio *gpio = device_state(dev);

    for (uint32_t left = pins; left; left &= left - 1) {
        const uint32_t pin = (uint32_t)__builtin_ctz(left);
        const uint32_t shift = PIN_MODE_BITS * pin;

        gpio->modes = merge_bits(gpio->modes, (uint32_t)mode_of(config_of(gpio, pin)) << shift,
                                 (BIT(PIN_MODE_BITS) - 1) << shift);
        gpio->push_pull =
            merge_bits(gpio->push_pull, is_push_pull(gpio, pin) ? ALL_PINS : 0, BIT(pin));
    }
    device_output(dev, GPIO_OUT_MODES, gpio->modes);
    drive_pins(dev, pins);
}

static void set_config(Device *dev, uint64_t config)
{
    Stm32Gpio *gpio = device_state(dev);
    uint32_t changed_pins = 0;

    for (uint64_t changes = gpio->config ^ config; changes; changes &= changes - 1) {
        changed_pins |= BIT((uint32_t)__builtin_ctzll(changes) / 4);
    }
    gpio->config = config;
    change_modes(dev, changed_pins);
}

static void gpio_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    Stm32Gpio *gpio = device_state(dev);

    gpio->odr = gpio->lock_pins = gpio->lock_writes = 0;
    set_config(dev, ALL_FLOATING_INPUTS);
}

static uint32_t gpio_read(Device *dev, uint32_t offset)
{
    Stm32Gpio *gpio = device_state(dev);

    device_steady_until(dev, VTIME_NEVER);
    switch (offset) {
    case CRL:
    case CRH:
        return (uint32_t)(gpio->config >> 8 * offset);
    case IDR:
        if (gpio->one_wire.is_armed) {
            one_wire_watch_read(dev, &gpio->one_wire,
                                mode_of(config_of(gpio, gpio->one_wire.pin)) == MODE_INPUT);
        }
        return gpio->idr;
    case ODR:
        return gpio->odr;
    case BSRR:
    case BRR:
        return 0;
    case LCKR:
        return gpio->lock_pins | (gpio->lock_writes == LOCK_WRITES ? LOCK_KEY : 0);
    default:
        return device_read_unmodelled(dev, offset);
    }
}

static void configure(Device *dev, uint32_t first_pin, uint32_t value)
{
    Stm32Gpio *gpio = device_state(dev);
    const uint32_t locked = gpio->lock_writes == LOCK_WRITES ? gpio->lock_pins : 0;
    uint64_t config = gpio->config;

    for (uint32_t pin = first_pin; pin < first_pin + PINS / 2; pin++) {
        config ^= locked & BIT(pin)
                      ? 0
                      : (config ^ (uint64_t)value << 4 * first_pin) & UINT64_C(15) << 4 * pin;
    }
    set_config(dev, config);
}

/* The key is written as 1, 0, 1, with the same pins each time. */
static void write_lock(Stm32Gpio *gpio, uint32_t value)
{
    const bool key = value & LOCK_KEY;
    const bool continues = (value & ALL_PINS) == gpio->lock_pins && key == (gpio->lock_writes != 1);

    if (gpio->lock_writes != LOCK_WRITES) {
        gpio->lock_writes = continues ? gpio->lock_writes + 1 : key;
        gpio->lock_pins = value & ALL_PINS;
    }
}

static G_NO_INLINE void drive_outputs(Device *dev, uint32_t pins)
{
    const Stm32Gpio *gpio = device_state(dev);

    for (uint32_t left = pins & gpio->debug_pins; left; left &= left - 1) {
        const uint32_t pin = (uint32_t)__builtin_ctz(left);

        if (is_kept_from_driving(gpio, pin)) {
            device_notice(
                dev, "P%c%u drives nothing until AFIO_MAPR.SWJ_CFG frees it from the debug port",
                (char)('A' + dev->variant), pin);
        }
    }
    drive_pins(dev, pins);
}

static G_NO_INLINE void drive_heeded_pin(Device *dev, uint32_t pin, PinLevel level)
{
    device_output(dev, GPIO_OUT_ANALOG + pin, level);
    device_set_pin(dev, pin, level);
    device_output(dev, GPIO_OUT_LEVELS, ((const Stm32Gpio *)device_state(dev))->idr);
}

static inline void set_outputs(Device *dev, uint32_t odr)
{
    Stm32Gpio *gpio = device_state(dev);
    const uint32_t changed = (gpio->odr ^ odr) & ALL_PINS;

    gpio->odr ^= changed;
    if (G_LIKELY(changed & gpio->push_pull && !(changed & (changed - 1)))) { /* as in bit-banging */
        const uint32_t pin = (uint32_t)__builtin_ctz(changed);
        const PinLevel level = PIN_LOW + (odr >> pin & 1);

        gpio->idr = merge_bits(gpio->idr, gpio->odr, changed);
        if (device_output_quietly(dev, GPIO_OUT_LEVELS, gpio->idr) ||
            device_output_quietly(dev, GPIO_OUT_ANALOG + pin, level)) {
            drive_heeded_pin(dev, pin, level);
        } else {
            device_set_pin(dev, pin, level);
        }
    } else if (changed) {
        drive_outputs(dev, changed);
    }
}

static G_NO_INLINE void write_setting(Device *dev, uint32_t offset, uint32_t value)
{
    if (offset == CRL || offset == CRH) {
        configure(dev, offset == CRL ? 0 : PINS / 2, value);
    } else if (offset == LCKR) {
        write_lock(device_state(dev), value);
    } else if (offset != IDR) {
        device_write_unmodelled(dev, offset);
    }
}

static void gpio_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    const uint32_t odr = ((const Stm32Gpio *)device_state(dev))->odr;

    if (G_LIKELY(offset >= ODR && offset <= BRR)) {
        set_outputs(dev, offset == BSRR  ? (odr & ~(value >> PINS)) | value
                         : offset == BRR ? odr & ~value
                                         : value);
    } else {
        write_setting(dev, offset, value);
    }
}

static void gpio_input(Device *dev, uint32_t line, uint64_t value)
{
    Stm32Gpio *gpio = device_state(dev);

    if (line == GPIO_IN_ALTERNATE) {
        const uint32_t changed = gpio->alternate ^ (uint32_t)value;

        gpio->alternate ^= changed;
        drive_pins(dev, (changed | changed >> DRIVES_HIGH) & ALL_PINS);
    } else if (line == GPIO_IN_DEBUG_PINS) {
        const uint32_t changed = gpio->debug_pins ^ (uint32_t)value;

        gpio->debug_pins ^= changed;
        change_modes(dev, changed);
    } else if (line >= PORT_IN_SCRIPT) {
        drive_pins(dev, BIT((line - PORT_IN_SCRIPT) % PINS));
    }
}

static void gpio_environment(Device *dev)
{
    drive_pins(dev, ((const Stm32Gpio *)device_state(dev))->at_a_voltage);
}

const DeviceType stm32_gpio = {
    .summary = "inputs, outputs, pulls, timers' outputs, configuration locks",
    .not_modelled =
        "the bits of USART, SPI and I2C, which move whole bytes; the debug port's pulls",
    .registers = "CRL CRH IDR ODR BSRR BRR LCKR",
    .state_size = sizeof(Stm32Gpio),
    .inputs = GPIO_INPUTS,
    .outputs = GPIO_OUTPUTS,
    .pins = PINS,
    .domains = DOMAIN_CORE,
    .clears_itself = true,
    .reset = gpio_reset,
    .read = gpio_read,
    .write = gpio_write,
    .input = gpio_input,
    .environment = gpio_environment,
};
