#include "emulator/hw/spi_bus.h"

#include "emulator/hw/board.h"
#include "emulator/hw/no_answer.h"
#include "emulator/hw/signals.h"

/* A byte that is clocked out by hand. */
typedef struct {
    PinLevel clock;
    uint32_t bits;
    uint8_t received, sending;
} SpiBus;

static const BusSpec *spec_of(const Device *dev)
{
    return &dev->board->machine->buses[dev->variant];
}

static Device *selected_part(const Device *dev)
{
    const BusSpec *spec = spec_of(dev);
    Board *board = dev->board;
    Device *always = NULL;

    for (uint32_t i = 0; i < spec->part_count; i++) {
        const PartSpec *part = &board->machine->parts[spec->parts[i]];

        if (device_input(dev, SPI_BUS_IN_SELECT + i) == PIN_LOW) {
            return &board->devices[part->device];
        }
        always = part->select ? always : &board->devices[part->device];
    }
    return always;
}

static bool is_on_its_pin(Device *master, const Device *bus, const BusPins *pins, uint32_t line)
{
    const Machine *machine = bus->board->machine;
    const PinId wanted = spec_of(bus)->pins.pins[line];
    const Device *part = NULL;

    if (pins->pins[line] == wanted || !pins->pins[line] || !wanted) {
        return pins->pins[line] && wanted;
    }
    part = selected_part(bus);
    if (part) {
        device_notice(master, "its %s is on %s, but that of %s is on %s",
                      bus_pin_role(BUS_SPI, line), machine_pin_name(machine, pins->pins[line]).text,
                      part->name, machine_pin_name(machine, wanted).text);
    }
    return false;
}

bool spi_exchange(Device *master, const BusPins *pins, uint32_t frame, uint8_t *answer)
{
    Board *board = master->board;
    const BusSpec *spec = machine_bus_on(board->machine, pins);
    Device *bus = spec ? &board->devices[spec->device] : NULL;

    *answer = BUS_QUIET;
    if (bus) {
        frame |= is_on_its_pin(master, bus, pins, BUS_DATA) ? 0 : BUS_QUIET;
        *answer = device_exchange(bus, SPI_BUS_OUT_PARTS, frame);
    }
    if (*answer == BUS_QUIET && !(bus && selected_part(bus))) {
        no_answer_on_spi(master, pins, NO_PIN_ID, (uint8_t)frame);
    }
    if (bus && is_on_its_pin(master, bus, pins, BUS_MISO)) {
        return true;
    }
    *answer = BUS_QUIET;
    return false;
}

static void show_bit(Device *dev, Device *part)
{
    SpiBus *bus = device_state(dev);

    if (part && bus->bits == 0) {
        bus->sending = device_peek(part, SPI_PEEK);
    }
    device_output(dev, SPI_BUS_OUT_MISO,
                  !part                                 ? PIN_FLOATING
                  : bus->sending >> (7 - bus->bits) & 1 ? PIN_HIGH
                                                        : PIN_LOW);
}

static void take_bit(Device *dev, bool on_falling_edge)
{
    SpiBus *bus = device_state(dev);

    bus->received = (uint8_t)(bus->received << 1 | (device_input(dev, SPI_BUS_IN_MOSI) != PIN_LOW));
    bus->bits = (bus->bits + 1) % 8;
    if (bus->bits == 0) {
        device_exchange(dev, SPI_BUS_OUT_PARTS,
                        bus->received | (on_falling_edge ? SPI_ON_FALLING_EDGES : 0U));
    }
    if (bus->bits == 0 && !selected_part(dev)) {
        no_answer_on_spi(dev, &spec_of(dev)->pins, NO_PIN_ID, bus->received);
    }
}

/* A part samples on one edge of the clock, and shifts its next bit out on the other. */
static void bus_input(Device *dev, uint32_t line, uint64_t value)
{
    SpiBus *bus = device_state(dev);
    Device *part = selected_part(dev);
    const bool on_falling_edges = part && part->part->samples_on_falling_edges;
    const PinLevel shifts_at = on_falling_edges ? PIN_HIGH : PIN_LOW;
    const PinLevel before = bus->clock;

    if (line >= SPI_BUS_IN_SELECT) {
        bus->bits = 0;
        show_bit(dev, before == shifts_at ? part : NULL);
    } else if (line == SPI_BUS_IN_SCK) {
        bus->clock = (PinLevel)value;
        if (value == shifts_at) {
            show_bit(dev, part);
        } else if (value != PIN_FLOATING && before == shifts_at) {
            take_bit(dev, on_falling_edges);
        }
    }
}

/* MOSI counts only at an edge of the clock. */
static const uint64_t *bus_heeded_bits(G_GNUC_UNUSED const Device *dev, uint32_t line)
{
    static const uint64_t none = 0;

    return line == SPI_BUS_IN_MOSI ? &none : NULL;
}

static void bus_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    ((SpiBus *)device_state(dev))->clock = (PinLevel)device_input(dev, SPI_BUS_IN_SCK);
    show_bit(dev, NULL);
}

const DeviceType spi_bus = {
    .summary = "the wires, which a controller or the firmware's own pin writes may drive",
    .not_modelled = "limits of speed, bytes cut short",
    .state_size = sizeof(SpiBus),
    .inputs = SPI_BUS_INPUTS,
    .outputs = SPI_BUS_OUTPUTS,
    .domains = DOMAIN_PARTS,
    .reset = bus_reset,
    .input = bus_input,
    .heeded_bits = bus_heeded_bits,
};
