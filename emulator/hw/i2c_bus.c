#include "emulator/hw/i2c_bus.h"

#include "emulator/hw/board.h"
#include "emulator/hw/i2c_tap.h"

#define STANDARD_BIT_TIME (10 * VTIME_US)

typedef struct {
    VTime bit_time;
    VTime low_for;      /* by the bits that have just gone over SDA */
    VTime pulled_since; /* by a GPIO */
    bool is_pulled, is_taken;
    I2cTap tap;
} I2cBus;

uint32_t machine_i2c_bus(const Machine *machine)
{
    for (uint32_t i = 0; i < machine->device_count; i++) {
        if (machine->devices[i].type == &i2c_bus) {
            return i;
        }
    }
    return 0;
}

I2cTap *i2c_bus_tap(Device *bus)
{
    return &((I2cBus *)device_state(bus))->tap;
}

bool i2c_bus_is_taken(const Device *bus)
{
    return ((const I2cBus *)device_state(bus))->is_taken;
}

static void signal_rise(Device *dev, VTime low_for)
{
    device_output(dev, I2C_BUS_OUT_SDA_WAS_LOW, low_for);
    device_output(dev, I2C_BUS_OUT_SDA_WAS_LOW, 0);
}

static void shift_bits(Device *dev, uint32_t bits, uint32_t count)
{
    I2cBus *bus = device_state(dev);
    VTime longest = 0;

    while (count-- > 0) {
        longest = bits >> count & 1 ? MAX(longest, bus->low_for) : longest;
        bus->low_for = bits >> count & 1 ? 0 : bus->low_for + bus->bit_time;
    }
    if (longest) {
        signal_rise(dev, longest);
    }
}

uint8_t i2c_bus_deliver(Device *bus, uint32_t frame)
{
    const I2cFrame kind = i2c_frame_kind(frame);
    uint8_t answer = 0;

    if (kind == I2C_ADDRESS || kind == I2C_STOP) {
        shift_bits(bus, 1, 1);
    }
    if (kind == I2C_ADDRESS || kind == I2C_WRITE) {
        shift_bits(bus, frame, 8);
    }
    answer = device_exchange(bus, I2C_BUS_OUT_PARTS, frame);
    BOARD_NOTIFY(bus->board, i2c_frame, frame, answer);
    if (kind == I2C_ADDRESS || kind == I2C_WRITE) {
        shift_bits(bus, answer != I2C_ACK, 1);
    } else if (kind != I2C_STOP) {
        shift_bits(bus, (uint32_t)answer << 1 | (kind == I2C_READ_LAST), 9);
    }
    return answer;
}

static bool start_as_second_master(Device *dev, uint32_t address_byte)
{
    ((I2cBus *)device_state(dev))->bit_time = STANDARD_BIT_TIME;
    return i2c_bus_deliver(dev, I2C_ADDRESS | address_byte) == I2C_ACK;
}

bool i2c_bus_write(Device *bus, uint8_t address, const uint8_t *bytes, size_t size)
{
    bool is_heard = false;

    if (i2c_bus_is_taken(bus)) {
        return false;
    }
    is_heard = start_as_second_master(bus, (uint32_t)address << 1);
    for (size_t i = 0; is_heard && i < size; i++) {
        is_heard = i2c_bus_deliver(bus, I2C_WRITE | bytes[i]) == I2C_ACK;
    }
    i2c_bus_deliver(bus, I2C_STOP);
    return is_heard;
}

bool i2c_bus_read(Device *bus, uint8_t address, uint8_t *bytes, size_t size)
{
    bool is_heard = false;

    if (i2c_bus_is_taken(bus)) {
        return false;
    }
    is_heard = start_as_second_master(bus, (uint32_t)address << 1 | 1);
    for (size_t i = 0; is_heard && i < size; i++) {
        bytes[i] = i2c_bus_deliver(bus, i + 1 < size ? I2C_READ : I2C_READ_LAST);
    }
    i2c_bus_deliver(bus, I2C_STOP);
    return is_heard;
}

static uint8_t bus_exchange(Device *dev, uint32_t frame)
{
    I2cBus *bus = device_state(dev);
    const VTime bit_time = device_input(dev, I2C_BUS_IN_BIT_TIME);
    uint8_t answer = 0;

    bus->bit_time = bit_time ? bit_time : STANDARD_BIT_TIME;
    bus->is_taken = frame != I2C_STOP;
    dev->board->state.happened |= bus->is_taken ? 0U : HAPPENED_I2C_STOP;
    answer = i2c_tap_exchange(&bus->tap, dev, frame);
    /* Address 0 is a way to hold SDA low. */
    if (i2c_frame_kind(frame) == I2C_ADDRESS && frame != I2C_ADDRESS && answer == BUS_QUIET) {
        device_notice(dev, "no part answers at address 0x%02x", (frame & 0xff) >> 1);
    }
    return answer;
}

static void bus_input(Device *dev, uint32_t line, uint64_t value)
{
    I2cBus *bus = device_state(dev);

    if (line != I2C_BUS_IN_SDA || bus->is_pulled == (value == PIN_LOW)) {
        return;
    }
    bus->is_pulled = value == PIN_LOW;
    if (bus->is_pulled) {
        bus->pulled_since = device_now(dev);
    } else {
        signal_rise(dev, device_now(dev) - bus->pulled_since);
    }
}

/* The master lets go. The tap is the attacker's, and no reset reaches it. */
static void bus_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    I2cBus *bus = device_state(dev);

    bus->is_taken = false;
    bus->low_for = 0;
}

const DeviceType i2c_bus = {
    .summary = "the wires, on which scenarios record, change, drop and replay traffic",
    .not_modelled = "clock stretching, bytes that software clocks out through GPIOs",
    .state_size = sizeof(I2cBus),
    .inputs = I2C_BUS_INPUTS,
    .outputs = I2C_BUS_OUTPUTS,
    .domains = DOMAIN_CORE,
    .clears_itself = true,
    .reset = bus_reset,
    .input = bus_input,
    .exchange = bus_exchange,
};
