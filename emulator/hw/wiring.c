/* Joins a board's parts to its buses and pins, and refuses what would clash. */
#include <string.h>

#include "emulator/hw/board.h"
#include "emulator/hw/events.h"
#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/machine_draft.h"
#include "emulator/hw/machine_file.h"
#include "emulator/hw/signals.h"
#include "emulator/hw/spi_bus.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

/* A net is named by its pin of the MCU, or else by a part's pin, from here up. */
enum { FIRST_PART_NET = 1024, NO_LINE = UINT16_MAX, NET_DRIVERS = 8 };

typedef enum { AS_PART_PIN, AS_SELECT, AS_BUS_PIN, AS_FOLLOWER } TerminalUse;

/* One end of a connection. */
typedef struct {
    uint32_t net;
    TerminalUse use;
    const PartSpec *part;
    const char *role;
    const Node *node;
    uint32_t flags; /* of PartPinFlags */
    uint32_t device, input, output;
} Terminal;

/* A change may lead back to the same net. Parts have no delays, so one that does so this often
 * would never end. */
enum { MOST_NESTED_CHANGES = 16 };

typedef struct {
    uint32_t nested_changes;
    VTime frozen_until;
} Net;

/* Low wins among its drivers, and any driver over the pull, which is its variant. */
static void resolve_net(Device *dev)
{
    Net *net = device_state(dev);
    uint64_t level = PIN_FLOATING;

    if (net->nested_changes == MOST_NESTED_CHANGES) {
        device_not_modelled(dev, "the oscillation of a part's output that leads back to its own "
                                 "input; the pin stays as it is");
        net->frozen_until = device_now(dev) + 1;
    }
    if (device_now(dev) < net->frozen_until) {
        return;
    }
    for (uint32_t line = IN_FIRST; line < IN_FIRST + NET_DRIVERS && level != PIN_LOW; line++) {
        level = device_input(dev, line) ? device_input(dev, line) : level;
    }
    net->nested_changes++;
    device_output(dev, 0, level ? level : dev->variant);
    net->nested_changes--;
}

static void net_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    resolve_net(dev);
}

static void net_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    resolve_net(dev);
}

static const DeviceType net_device = {
    .state_size = sizeof(Net),
    .inputs = IN_FIRST + NET_DRIVERS,
    .outputs = 1,
    .domains = DOMAIN_PARTS,
    .reset = net_reset,
    .input = net_input,
};

static void add_wire(MachineDraft *draft, uint32_t from, uint32_t output, uint32_t to,
                     uint32_t input)
{
    const Wire wire = {(uint16_t)from, (uint16_t)output, (uint16_t)to, (uint16_t)input};

    g_array_append_val(draft->wires, wire);
}

static bool add_device(MachineDraft *draft, DeviceSpec spec, const Node *blamed, GError **error)
{
    uint32_t inputs = 0;
    uint32_t timers = BOARD_OWN_TIMERS;

    g_array_append_val(draft->devices, spec);
    for (guint i = 0; i < draft->devices->len; i++) {
        const DeviceType *type = g_array_index(draft->devices, DeviceSpec, i).type;

        inputs += MAX(type->inputs, IN_FIRST);
        timers += type->timers;
    }
    return (draft->devices->len <= MACHINE_MAX_DEVICES && inputs <= BOARD_MAX_INPUTS &&
            timers <= BOARD_MAX_TIMERS) ||
           node_error(blamed, error, "the board has no room left for this; take a part away");
}

static bool add_memory(MachineDraft *draft, PartSpec *part, uint32_t index, GError **error)
{
    MemorySpec spec = part->memories[index];
    g_autofree char *name = g_strjoin("_", part->name, index ? spec.name : NULL, NULL);
    const bool is_on_quad_bus =
        part->bus_kind == BUS_SPI && draft->buses[part->bus].pins.pins[BUS_IO2];

    spec.name = part_own(part, g_ascii_strdown(name, -1), g_free);
    spec.kind = MEMORY_EXTERNAL;
    spec.controller = part->type->device->admit ? part->device
                      : is_on_quad_bus          ? draft->machine->quad_controller
                                                : 0;
    if (text_same(spec.name, "wear") || text_same(spec.name, "profile")) {
        return node_error(part->node, error,
                          "stored states use the name '%s'; give the part another", spec.name);
    }
    for (guint i = 0; i < draft->memories->len; i++) {
        if (g_str_equal(g_array_index(draft->memories, MemorySpec, i).name, spec.name)) {
            return node_error(part->node, error,
                              "the board has a memory called '%s' already; give the part another "
                              "name",
                              spec.name);
        }
    }
    g_array_append_val(draft->memories, spec);
    return draft->memories->len <= MACHINE_MAX_MEMORIES ||
           node_error(part->node, error, "more than the limit of %d memories",
                      MACHINE_MAX_MEMORIES);
}

static bool add_sensors(Machine *machine, const PartSpec *part, GError **error)
{
    uint32_t count = 0;

    while (machine->sensors[count].name) {
        count++;
    }
    for (const Sensor *sensor = part->type->sensors; sensor && sensor->name; sensor++, count++) {
        if (count + 1 == MACHINE_MAX_SENSORS) {
            return node_error(part->node, error, "more than the limit of %u sensors", count);
        }
        machine->sensors[count] = *sensor;
        machine->sensors[count].device = part->device;
    }
    return true;
}

static bool add_part(MachineDraft *draft, PartSpec *part, GError **error)
{
    const Machine *machine = draft->machine;
    const DeviceSpec spec = {.name = part->name, .type = part->type->device};

    part->device = draft->devices->len;
    part->first_memory = draft->memories->len;
    for (uint32_t i = 0; i < PART_MAX_MEMORIES; i++) {
        if (part->memories[i].size && !add_memory(draft, part, i, error)) {
            return false;
        }
    }
    if (machine->standby.from) {
        add_wire(draft, machine->standby.from, machine->standby.output, part->device,
                 PART_IN_STANDBY);
    }
    return add_device(draft, spec, part->node, error) && add_sensors(draft->machine, part, error);
}

static void add_terminal(MachineDraft *draft, Terminal terminal)
{
    g_array_append_val(draft->terminals, terminal);
}

static void add_part_pin(MachineDraft *draft, const PartSpec *part, uint32_t pin, uint32_t net,
                         const Node *node)
{
    const uint32_t flags = part->pin_flags[pin];

    add_terminal(draft, (Terminal){net, AS_PART_PIN, part, part->type->pins[pin].name, node, flags,
                                   part->device, PART_IN_PIN + pin,
                                   flags & (PIN_DRIVES | PIN_OPEN_DRAIN) ? pin : NO_LINE});
}

/* `name` is what follows the dot in PART.PIN. */
static bool read_part_net(MachineDraft *draft, PartSpec *other, const char *name, const Node *node,
                          uint32_t *net, GError **error)
{
    const char *names[PART_MAX_PINS + 1] = {0};
    int32_t pin = 0;

    for (uint32_t i = 0; other->type->pins && other->type->pins[i].name; i++) {
        names[i] = other->type->pins[i].name;
    }
    if (!names[0]) {
        return node_error(node, error, "%s has no pins", other->name);
    }
    pin = text_choose(name, names, "pin", error);
    if (pin < 0) {
        return node_blame(node, error);
    }
    if (node_find(other->node, names[pin])) {
        return node_error(node, error, "%s.%s is connected to another pin; name that one",
                          other->name, names[pin]);
    }
    *net = FIRST_PART_NET + (uint32_t)(other - draft->parts) * PART_MAX_PINS + (uint32_t)pin;
    if (!(other->pins & BIT(pin))) {
        other->pins |= BIT(pin);
        add_part_pin(draft, other, (uint32_t)pin, *net, node);
    }
    return true;
}

static bool read_net(MachineDraft *draft, const Node *node, uint32_t *net, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(node->text->str, ".", 2);
    const PartSpec *other = halves[0] && halves[1] && !g_ascii_isdigit(*halves[1])
                                ? machine_part(draft->machine, halves[0])
                                : NULL;

    return other ? read_part_net(draft, &draft->parts[other - draft->parts], halves[1], node, net,
                                 error)
                 : machine_read_pin(draft->machine, &plain_source, node, net, error);
}

static bool add_part_terminals(MachineDraft *draft, PartSpec *part, GError **error)
{
    const PinId io2 = part->bus_kind == BUS_SPI && node_find(node_find(part->node, "bus"), "io2")
                          ? draft->buses[part->bus].pins.pins[BUS_IO2]
                          : NO_PIN_ID;

    if (part->select) {
        add_terminal(draft, (Terminal){part->select, AS_SELECT, part, "select",
                                       node_find(part->node, "select"), 0, part->device,
                                       PART_IN_SELECT, NO_LINE});
    }
    for (uint32_t i = 0; part->type->pins && part->type->pins[i].name; i++) {
        const Node *node = node_find(part->node, part->type->pins[i].name);
        uint32_t net = 0;

        if (node && !read_net(draft, node, &net, error)) {
            return false;
        }
        if (node) {
            add_part_pin(draft, part, i, net, node);
        } else if (io2 && g_str_equal(part->type->pins[i].name, "wp")) {
            part->pins |= BIT(i);
            add_part_pin(draft, part, i, io2, part->node);
        }
    }
    return true;
}

static void add_bus_terminals(MachineDraft *draft, const BusSpec *bus, const Node *node)
{
    static const Terminal lines[][BUS_PINS] = {
        [BUS_I2C] = {{.flags = PIN_PULLED_UP, .input = I2C_BUS_IN_SCL, .output = NO_LINE},
                     {.flags = PIN_PULLED_UP, .input = I2C_BUS_IN_SDA, .output = I2C_BUS_OUT_SDA}},
        [BUS_SPI] = {{.input = SPI_BUS_IN_SCK, .output = NO_LINE},
                     {.input = SPI_BUS_IN_MOSI, .output = NO_LINE},
                     {.input = NO_LINE, .output = SPI_BUS_OUT_MISO},
                     {.input = NO_LINE, .output = NO_LINE},
                     {.input = NO_LINE, .output = NO_LINE}},
    };

    for (uint32_t i = 0; i < BUS_PINS; i++) {
        const Terminal *line = &lines[bus->pins.kind][i];

        if (bus->pins.pins[i]) {
            add_terminal(draft,
                         (Terminal){bus->pins.pins[i], AS_BUS_PIN, &draft->parts[bus->parts[0]],
                                    bus_pin_role(bus->pins.kind, i), node, line->flags, bus->device,
                                    line->input, line->output});
        }
    }
}

/* The bus hears of a select after its part has, so that it can ask what the part will send. */
static bool add_bus(MachineDraft *draft, BusSpec *bus, uint32_t number, GError **error)
{
    const bool is_i2c = bus->pins.kind == BUS_I2C;
    const Node *node = node_find(draft->parts[bus->parts[0]].node, "bus");
    g_autofree char *name =
        g_strdup_printf("%s_BUS%.0u", is_i2c ? "I2C" : "SPI", number > 1 ? number : 0);

    bus->device = draft->devices->len;
    add_bus_terminals(draft, bus, node);
    for (uint32_t i = 0; i < bus->part_count; i++) {
        const PartSpec *part = &draft->parts[bus->parts[i]];

        add_wire(draft, bus->device, is_i2c ? I2C_BUS_OUT_PARTS : SPI_BUS_OUT_PARTS, part->device,
                 PART_IN_BUS);
        if (is_i2c) {
            add_wire(draft, bus->device, I2C_BUS_OUT_SDA_WAS_LOW, part->device,
                     PART_IN_SDA_WAS_LOW);
        } else if (part->select) {
            add_terminal(draft, (Terminal){part->select, AS_FOLLOWER, part, "select", node, 0,
                                           bus->device, SPI_BUS_IN_SELECT + i, NO_LINE});
        }
    }
    return add_device(draft,
                      (DeviceSpec){text_intern(name), is_i2c ? &i2c_bus : &spi_bus,
                                   .variant = (uint32_t)(bus - draft->buses)},
                      node, error);
}

/* Anything may listen to any pin, and I2C buses may share a clock. */
static bool can_share(const Terminal *first, const Terminal *second)
{
    const Terminal *pair[] = {first, second};
    bool drives[2];

    for (uint32_t i = 0; i < 2; i++) {
        drives[i] = pair[i]->output != NO_LINE;
        if (pair[i]->use == AS_FOLLOWER || (pair[i]->use == AS_PART_PIN && !drives[i])) {
            return true;
        }
    }
    if (first->use == AS_PART_PIN && second->use == AS_PART_PIN) {
        return !((first->flags | second->flags) & PIN_DRIVES);
    }
    return first->input == I2C_BUS_IN_SCL && second->input == I2C_BUS_IN_SCL &&
           first->flags & second->flags & PIN_PULLED_UP;
}

static bool check_terminals(const MachineDraft *draft, GError **error)
{
    const Terminal *terminals = (const void *)draft->terminals->data;

    for (guint i = 0; i < draft->terminals->len; i++) {
        for (guint j = 0; j < i; j++) {
            const bool is_later = terminals[i].part >= terminals[j].part;
            const Terminal *later = &terminals[is_later ? i : j];
            const Terminal *earlier = &terminals[is_later ? j : i];

            if (later->net == earlier->net && !can_share(earlier, later)) {
                return node_error(
                    later->node, error, "%s cannot be the %s of %s: it is the %s of %s (%s:%u)",
                    later->net < FIRST_PART_NET ? machine_pin_name(draft->machine, later->net).text
                                                : "that pin",
                    later->role, later->part->name, earlier->role, earlier->part->name,
                    earlier->node->path, earlier->node->line);
            }
        }
    }
    return true;
}

/* The drivers lead to the MCU's port, which has the last word on the level that all hear. */
static bool wire_net(MachineDraft *draft, const Terminal *first, const Terminal *end,
                     GError **error)
{
    const PinPort *port =
        first->net < FIRST_PART_NET ? &draft->machine->ports[pin_port(first->net)] : NULL;
    const uint32_t device = draft->devices->len;
    uint32_t drivers = 0;
    uint32_t flags = 0;

    for (const Terminal *terminal = first; terminal < end; terminal++) {
        if (terminal->net != first->net) {
            continue;
        }
        flags |= terminal->flags;
        if (terminal->output != NO_LINE && drivers == NET_DRIVERS) {
            return node_error(terminal->node, error, "more than the limit of %d drivers on one pin",
                              NET_DRIVERS);
        }
        if (terminal->output != NO_LINE) {
            add_wire(draft, terminal->device, terminal->output, device, IN_FIRST + drivers++);
        }
        if (terminal->input != NO_LINE) {
            add_wire(draft, port ? port->device : device,
                     port ? PORT_OUT_PIN + pin_number(first->net) : 0, terminal->device,
                     terminal->input);
        }
    }
    if (port && !drivers && !(flags & (PIN_PULLED_UP | PIN_PULLED_DOWN))) {
        return true;
    }
    if (port) {
        add_wire(draft, device, 0, port->device, port->part_input + pin_number(first->net));
    }
    return add_device(draft,
                      (DeviceSpec){"NET", &net_device,
                                   .variant = flags & PIN_PULLED_UP     ? PIN_HIGH
                                              : flags & PIN_PULLED_DOWN ? PIN_LOW
                                                                        : PIN_FLOATING},
                      first->node, error);
}

static bool wire_nets(MachineDraft *draft, GError **error)
{
    const Terminal *terminals = (const void *)draft->terminals->data;
    bool is_wired[FIRST_PART_NET + MACHINE_MAX_PARTS * PART_MAX_PINS] = {0};
    bool sound = true;

    for (guint i = 0; sound && i < draft->terminals->len; i++) {
        sound = is_wired[terminals[i].net] ||
                wire_net(draft, &terminals[i], terminals + draft->terminals->len, error);
        is_wired[terminals[i].net] = true;
    }
    return sound;
}

uint32_t part_address(const PartSpec *part, const uint64_t *options)
{
    if (!part->option || !part->type->fitted_address) {
        return part->address;
    }
    return options ? part->type->fitted_address(part, options[part->option]) : 0;
}

static bool check_addresses(const Machine *machine, const uint64_t *options, GError **error)
{
    for (const PartSpec *part = machine->parts; part < machine->parts + machine->part_count;
         part++) {
        for (const PartSpec *earlier = machine->parts; part->bus_kind == BUS_I2C && earlier < part;
             earlier++) {
            const uint32_t own = part_address(part, options);
            const uint32_t other = earlier->bus_kind == BUS_I2C && earlier->bus == part->bus
                                       ? part_address(earlier, options)
                                       : 0;
            const Node *node = node_find(part->node, "address");

            if (own && other && own < other + earlier->address_count &&
                other < own + part->address_count) {
                return node_error(node ? node : part->node, error,
                                  "%s and %s (%s:%u) both answer at 0x%02x on %s; move one, or "
                                  "take one away",
                                  part->name, earlier->name, earlier->node->path,
                                  earlier->node->line, MAX(own, other),
                                  machine_bus_name(machine, &machine->buses[part->bus].pins).text);
            }
        }
    }
    return true;
}

bool machine_check_options(const Machine *machine, const uint64_t *options, GError **error)
{
    return (!machine->mcu->check || machine->mcu->check(machine, options, error)) &&
           check_addresses(machine, options, error);
}

bool draft_wire(MachineDraft *draft, GError **error)
{
    Machine *machine = draft->machine;
    g_autoptr(GArray) terminals = g_array_new(FALSE, FALSE, sizeof(Terminal));
    uint32_t buses_of_kind[BUS_SPI + 1] = {0};
    bool sound = check_addresses(machine, NULL, error);

    draft->terminals = terminals;
    machine->chip_device_count = draft->devices->len;
    for (uint32_t i = 0; sound && i < machine->part_count; i++) {
        sound = add_part(draft, &draft->parts[i], error);
    }
    for (uint32_t i = 0; sound && i < machine->part_count; i++) {
        sound = add_part_terminals(draft, &draft->parts[i], error);
    }
    for (BusSpec *bus = draft->buses; sound && bus < draft->buses + machine->bus_count; bus++) {
        sound = add_bus(draft, bus, ++buses_of_kind[bus->pins.kind], error);
    }
    sound = sound && check_terminals(draft, error) && wire_nets(draft, error);
    draft->terminals = NULL;
    return sound;
}
