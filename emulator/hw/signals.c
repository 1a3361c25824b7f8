#include "emulator/hw/signals.h"

#include <string.h>

#include "emulator/hw/waveform.h"
#include "emulator/util/error.h"

static uint32_t signal_of(const Device *dev, uint32_t index)
{
    return 1 + (uint32_t)(dev - dev->board->devices) * SIGNALS_OF_A_DEVICE + index;
}

char *machine_signal_name(const Machine *machine, uint32_t signal)
{
    const uint32_t device = (signal - 1) / SIGNALS_OF_A_DEVICE;
    const uint32_t index = (signal - 1) % SIGNALS_OF_A_DEVICE;
    g_auto(GStrv) wires = NULL;

    if (signal == SIGNAL_SUPPLY) {
        return g_strdup("VDD");
    }
    for (const PinPort *port = machine->ports; port->prefix; port++) {
        if (port->device == device) {
            return g_strdup_printf("%s%u", port->prefix, index);
        }
    }
    wires = g_strsplit(machine->devices[device].type->signals, " ", -1);
    return g_strconcat(machine->devices[device].name, "_", wires[index], NULL);
}

PinName machine_pin_name(const Machine *machine, PinId pin)
{
    const char *prefix = machine->ports[pin_port(pin)].prefix;
    PinName name;

    g_snprintf(name.text, sizeof name.text, "%s%0*u", prefix, g_str_has_suffix(prefix, ".") ? 2 : 1,
               pin_number(pin));
    return name;
}

const char *bus_pin_role(BusKind kind, uint32_t line)
{
    static const char *const roles[][BUS_PINS] = {
        [BUS_I2C] = {"scl", "sda"}, [BUS_SPI] = {"sck", "mosi", "miso", "io2", "io3"}};

    return roles[kind][line];
}

BusName machine_bus_name(const Machine *machine, const BusPins *pins)
{
    static const char *const quad_roles[] = {"sck", "io0", "io1", "io2", "io3"};
    g_autoptr(GString) text = g_string_new(NULL);
    BusName name;

    for (uint32_t i = 0; i < BUS_PINS; i++) {
        if (pins->pins[i]) {
            g_string_append_printf(text, "%s%s: %s", text->len ? ", " : "{",
                                   pins->pins[BUS_IO2] || pins->pins[BUS_IO3]
                                       ? quad_roles[i]
                                       : bus_pin_role(pins->kind, i),
                                   machine_pin_name(machine, pins->pins[i]).text);
        }
    }
    g_string_append_c(text, '}');
    for (const BusController *own = machine->controllers; own && own->name; own++) {
        bool is_same =
            own->pins.kind == pins->kind && machine->devices[own->device].type != &absent_device;

        for (uint32_t i = 0; i < BUS_PINS; i++) {
            is_same &= !pins->pins[i] || pins->pins[i] == own->pins.pins[i];
        }
        if (is_same) {
            g_string_assign(text, own->name);
        }
    }
    g_strlcpy(name.text, text->str, sizeof name.text);
    return name;
}

static uint32_t last_pin(const Machine *machine, const PinPort *port)
{
    return machine->devices[port->device].type->pins - 1;
}

bool machine_find_pin(const Machine *machine, const char *name, Pin *pin, GError **error)
{
    const PinPort *port = machine->ports;

    for (; port->prefix; port++) {
        const size_t length = strlen(port->prefix);
        guint64 number = 0;

        if (g_ascii_strncasecmp(name, port->prefix, length) == 0 &&
            g_ascii_string_to_unsigned(name + length, 10, 0, last_pin(machine, port), &number,
                                       NULL)) {
            *pin = (Pin){port, (uint32_t)number};
            return true;
        }
    }
    if (port == machine->ports) {
        return bad_input(error, "%s has no pins", machine->name);
    }
    while (port - 1 > machine->ports && !port[-1].part_input) { /* boot pins come last */
        port--;
    }
    return bad_input(error, "unknown pin '%s'; %s has %s0 to %s%u", name, machine->name,
                     machine->ports[0].prefix, port[-1].prefix, last_pin(machine, port - 1));
}

PinLevel board_pin_level(const Board *board, Pin pin)
{
    return board->state.pins[board->devices[pin.port->device].first_pin + pin.number];
}

void board_drive_pin(Board *board, Pin pin, uint32_t level)
{
    board_drive(board, pin.port->device, PORT_IN_SCRIPT + pin.number, level);
}

void board_report_signal(Board *board, uint32_t signal, VTime when, uint32_t value)
{
    if (board->signal_listener && !board->is_peeking) {
        board->signal_listener(board->signal_context, signal, when, value);
    }
}

static G_NO_INLINE void pass_pin_on(Device *dev, uint32_t pin, PinLevel level, bool was_low)
{
    if (was_low != (level == PIN_LOW)) {
        no_answer_watch_pin(dev, pin, !was_low);
    }
    board_report_signal(dev->board, signal_of(dev, pin), device_now(dev), level);
    device_output(dev, PORT_OUT_PIN + pin, level);
}

void device_set_pin(Device *dev, uint32_t pin, PinLevel level)
{
    BoardState *state = &dev->board->state;
    const PinLevel before = state->pins[dev->first_pin + pin];

    if (before == level) {
        return;
    }
    state->pins[dev->first_pin + pin] = (uint8_t)level;
    state->happened |= HAPPENED_PIN;
    if (G_UNLIKELY(dev->board->signal_listener || dev->outputs[PORT_OUT_PIN + pin].value)) {
        pass_pin_on(dev, pin, level, before == PIN_LOW);
    } else if ((before == PIN_LOW) != (level == PIN_LOW)) {
        no_answer_watch_pin(dev, pin, level == PIN_LOW);
    }
}

bool device_is_recorded(const Device *dev)
{
    return dev->board->signal_listener != NULL;
}

void device_draw(Device *dev, uint32_t signal, VTime when, bool high)
{
    board_report_signal(dev->board, signal_of(dev, signal), when, high ? PIN_HIGH : PIN_LOW);
}

void pins_waveform_end(Waveform pins)
{
    for (uint32_t line = 0; line <= BUS_MISO; line++) {
        const Device *port = pins.devices[line];

        if (port) {
            board_report_signal(port->board, signal_of(port, pins.signals[line]), device_now(port),
                                port->board->state.pins[port->first_pin + pins.signals[line]]);
        }
    }
}
