#include "emulator/hw/i2c_bus.h"

#include "emulator/hw/board.h"
#include "emulator/hw/i2c_tap.h"
#include "emulator/hw/no_answer.h"

#define STANDARD_BIT_TIME (10 * VTIME_US)

/* What firmware is clocking out by hand. */
typedef enum { IDLE, TAKES_ADDRESS, TAKES_DATA, SENDS_DATA, IGNORES } Phase;

typedef struct {
    Phase phase;
    uint32_t clocks; /* rising edges in this byte, of which the ninth is for the acknowledge */
    uint8_t byte;
    bool is_acknowledged, has_sent_frames;
} ByHand;

typedef struct {
    VTime bit_time;
    VTime low_for;      /* by the bits that have just gone over SDA */
    VTime pulled_since; /* by a GPIO */
    bool is_pulled, clock_is_low, is_taken;
    BusPins remapped; /* during a frame from a controller that has left these pins */
    ByHand by_hand;
    I2cTap tap;
} I2cBus;

uint32_t machine_i2c_bus(const Machine *machine)
{
    return machine_device_of_type(machine, &i2c_bus);
}

I2cTap *i2c_bus_tap(Device *bus)
{
    return &((I2cBus *)device_state(bus))->tap;
}

uint32_t board_unused_i2c_rule(Board *board)
{
    const Machine *machine = board->machine;
    uint32_t line = 0;

    for (const BusSpec *bus = machine->buses; bus < machine->buses + machine->bus_count; bus++) {
        if (!line && bus->pins.kind == BUS_I2C) {
            line = i2c_tap_unused_rule(i2c_bus_tap(&board->devices[bus->device]));
        }
    }
    return line;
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

static uint8_t exchange_with_fitted(Device *bus, uint32_t frame)
{
    Board *board = bus->board;
    const BusSpec *spec = &board->machine->buses[bus->variant];
    uint8_t answer = BUS_QUIET;

    for (uint32_t i = 0; i < spec->part_count; i++) {
        const PartSpec *part = &board->machine->parts[spec->parts[i]];

        answer &= part->option ? device_deliver(&board->devices[part->device], frame) : BUS_QUIET;
    }
    return answer;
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
    answer = ((const I2cBus *)device_state(bus))->remapped.kind
                 ? exchange_with_fitted(bus, frame)
                 : device_exchange(bus, I2C_BUS_OUT_PARTS, frame);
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
    bool is_acknowledged = false;

    if (i2c_bus_is_taken(bus)) {
        return false;
    }
    is_acknowledged = start_as_second_master(bus, (uint32_t)address << 1);
    for (size_t i = 0; is_acknowledged && i < size; i++) {
        is_acknowledged = i2c_bus_deliver(bus, I2C_WRITE | bytes[i]) == I2C_ACK;
    }
    i2c_bus_deliver(bus, I2C_STOP);
    return is_acknowledged;
}

bool i2c_bus_read(Device *bus, uint8_t address, uint8_t *bytes, size_t size)
{
    bool is_acknowledged = false;

    if (i2c_bus_is_taken(bus)) {
        return false;
    }
    is_acknowledged = start_as_second_master(bus, (uint32_t)address << 1 | 1);
    for (size_t i = 0; is_acknowledged && i < size; i++) {
        bytes[i] = i2c_bus_deliver(bus, i + 1 < size ? I2C_READ : I2C_READ_LAST);
    }
    i2c_bus_deliver(bus, I2C_STOP);
    return is_acknowledged;
}

static uint8_t bus_exchange(Device *dev, uint32_t frame)
{
    I2cBus *bus = device_state(dev);
    const VTime bit_time = device_input(dev, I2C_BUS_IN_BIT_TIME);
    uint8_t answer = 0;

    /* By hand, the pin itself shows how long SDA is low. */
    bus->bit_time = bus->by_hand.has_sent_frames ? 0 : bit_time ? bit_time : STANDARD_BIT_TIME;
    bus->is_taken = frame != I2C_STOP;
    dev->board->state.happened |= bus->is_taken ? 0U : HAPPENED_I2C_STOP;
    answer = i2c_tap_exchange(&bus->tap, dev, frame);
    if (i2c_frame_kind(frame) == I2C_ADDRESS && answer == BUS_QUIET) {
        no_answer_on_i2c(dev,
                         bus->remapped.kind ? &bus->remapped
                                            : &dev->board->machine->buses[dev->variant].pins,
                         (uint8_t)frame >> 1);
    }
    return answer;
}

/* Parts that an option fits are soldered to no pins, and follow their controller. */
static const BusSpec *bus_left_by(const Device *master)
{
    const Machine *machine = master->board->machine;

    for (const BusController *own = machine->controllers; own && own->name; own++) {
        const BusSpec *bus = &master->board->devices[own->device] == master
                                 ? machine_bus_on(machine, &own->pins)
                                 : NULL;

        for (uint32_t i = 0; bus && i < bus->part_count; i++) {
            if (machine->parts[bus->parts[i]].option) {
                return bus;
            }
        }
    }
    return NULL;
}

static uint8_t exchange_on(Device *dev, VTime bit_time, uint32_t frame)
{
    ByHand *by_hand = &((I2cBus *)device_state(dev))->by_hand;

    if (by_hand->phase != IDLE) {
        *by_hand = (ByHand){0};
        device_output(dev, I2C_BUS_OUT_SDA, PIN_FLOATING);
    }
    board_drive(dev->board, (uint32_t)(dev - dev->board->devices), I2C_BUS_IN_BIT_TIME, bit_time);
    return device_deliver(dev, frame);
}

uint8_t i2c_exchange(Device *master, const BusPins *pins, VTime bit_time, uint32_t frame)
{
    Board *board = master->board;
    const BusSpec *spec = machine_bus_on(board->machine, pins);
    uint8_t answer = BUS_QUIET;

    if (spec) {
        return exchange_on(&board->devices[spec->device], bit_time, frame);
    }
    spec = bus_left_by(master);
    if (spec) {
        I2cBus *bus = device_state(&board->devices[spec->device]);

        bus->remapped = *pins;
        answer = exchange_on(&board->devices[spec->device], bit_time, frame);
        bus->remapped.kind = BUS_NONE;
    } else if (i2c_frame_kind(frame) == I2C_ADDRESS) {
        no_answer_on_i2c(master, pins, (uint8_t)frame >> 1);
    }
    return answer;
}

static void on_rising_clock(ByHand *by_hand, bool sda_is_high)
{
    if (by_hand->phase == SENDS_DATA && by_hand->clocks == 8) {
        by_hand->is_acknowledged = !sda_is_high;
    } else if (by_hand->phase != SENDS_DATA && by_hand->clocks < 8) {
        by_hand->byte = (uint8_t)(by_hand->byte << 1 | sda_is_high);
    }
    by_hand->clocks++;
}

/* Returns whether a part holds SDA low during the next clock. */
static bool on_falling_clock(Device *dev, ByHand *by_hand)
{
    if (by_hand->clocks == 8 && by_hand->phase != SENDS_DATA) {
        const I2cFrame kind = by_hand->phase == TAKES_ADDRESS ? I2C_ADDRESS : I2C_WRITE;

        by_hand->has_sent_frames = true;
        by_hand->is_acknowledged = device_deliver(dev, kind | by_hand->byte) == I2C_ACK;
        return by_hand->is_acknowledged;
    }
    if (by_hand->clocks == 9) {
        const bool reads =
            by_hand->phase == SENDS_DATA || (by_hand->phase == TAKES_ADDRESS && by_hand->byte & 1);

        by_hand->clocks = 0;
        by_hand->phase = !by_hand->is_acknowledged ? IGNORES : reads ? SENDS_DATA : TAKES_DATA;
        by_hand->byte = by_hand->phase == SENDS_DATA ? device_deliver(dev, I2C_READ) : 0;
    }
    return by_hand->phase == SENDS_DATA && by_hand->clocks < 8 &&
           !(by_hand->byte >> (7 - by_hand->clocks) & 1);
}

static void on_clock(Device *dev, bool is_low)
{
    I2cBus *bus = device_state(dev);

    if (bus->by_hand.phase == IDLE || bus->by_hand.phase == IGNORES) {
        return;
    }
    if (is_low) {
        device_output(dev, I2C_BUS_OUT_SDA,
                      on_falling_clock(dev, &bus->by_hand) ? PIN_LOW : PIN_FLOATING);
    } else {
        on_rising_clock(&bus->by_hand, !bus->is_pulled);
    }
}

/* While SCL is high, SDA falls for a start and rises for a stop. */
static void on_data(Device *dev, bool is_low)
{
    I2cBus *bus = device_state(dev);

    if (!bus->clock_is_low) {
        if (!is_low && bus->by_hand.has_sent_frames) {
            device_deliver(dev, I2C_STOP);
        }
        bus->by_hand = (ByHand){is_low ? TAKES_ADDRESS : IDLE,
                                .has_sent_frames = is_low && bus->by_hand.has_sent_frames};
        device_output(dev, I2C_BUS_OUT_SDA, PIN_FLOATING);
    }
    if (is_low) {
        bus->pulled_since = device_now(dev);
    } else {
        signal_rise(dev, device_now(dev) - bus->pulled_since);
    }
}

static void bus_input(Device *dev, uint32_t line, uint64_t value)
{
    I2cBus *bus = device_state(dev);
    const bool is_low = value == PIN_LOW;

    if (line == I2C_BUS_IN_SCL && is_low != bus->clock_is_low) {
        bus->clock_is_low = is_low;
        on_clock(dev, is_low);
    } else if (line == I2C_BUS_IN_SDA && is_low != bus->is_pulled) {
        bus->is_pulled = is_low;
        on_data(dev, is_low);
    }
}

/* The master lets go, but a part in the middle of a byte holds SDA until it loses its power. The
 * tap is the attacker's, and no reset reaches it. */
static void bus_reset(Device *dev, Reset reset)
{
    I2cBus *bus = device_state(dev);

    bus->is_taken = false;
    bus->low_for = 0;
    if (reset.domains & DOMAIN_PARTS) {
        bus->by_hand = (ByHand){0};
        device_output(dev, I2C_BUS_OUT_SDA, PIN_FLOATING);
    }
}

const DeviceType i2c_bus = {
    .summary = "the wires, on which scenarios record, change, drop and replay traffic",
    .not_modelled = "clock stretching by parts, limits of speed",
    .state_size = sizeof(I2cBus),
    .inputs = I2C_BUS_INPUTS,
    .outputs = I2C_BUS_OUTPUTS,
    .domains = DOMAIN_CORE | DOMAIN_PARTS,
    .clears_itself = true,
    .reset = bus_reset,
    .input = bus_input,
    .exchange = bus_exchange,
};
