#include "emulator/hw/signals.h"

#include <string.h>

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

void device_set_pin(Device *dev, uint32_t pin, PinLevel level)
{
    BoardState *state = &dev->board->state;

    if (state->pins[dev->first_pin + pin] != level) {
        state->pins[dev->first_pin + pin] = (uint8_t)level;
        state->happened |= HAPPENED_PIN;
        board_report_signal(dev->board, signal_of(dev, pin), state->now, level);
        device_output(dev, PORT_OUT_PIN + pin, level);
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
