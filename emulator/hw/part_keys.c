/* Reading one entry of `parts`: its type, its place on a bus, and its properties. */
#include <string.h>

#include "emulator/hw/machine_draft.h"
#include "emulator/hw/machine_file.h"
#include "emulator/hw/signals.h"
#include "emulator/util/bundle.h"
#include "emulator/util/error.h"
#include "emulator/util/file.h"
#include "emulator/util/text.h"

enum { LONGEST_NAME = 24, LEAST_ADDRESS = 0x01, MOST_ADDRESS = 0x7f };

const FieldType field_bus = {"i2c1", .definition = "bus", .read = field_read_node};

void *part_own(PartSpec *part, void *pointer, GDestroyNotify destroy)
{
    return owner_add(part->sources->owned, pointer, destroy);
}

GBytes *part_read_file(PartSpec *part, const char *name, size_t limit, GError **error)
{
    PartFile file = {part_own(part, path_beside(part->node->path, name), g_free), limit, NULL};

    file.bytes = part_own(part, file_read(file.path, limit, error), (GDestroyNotify)g_bytes_unref);
    if (file.bytes) {
        g_array_append_val(part->sources->files, file);
    }
    return file.bytes;
}

const PartSpec *machine_part(const Machine *machine, const char *name)
{
    for (uint32_t i = 0; i < machine->part_count; i++) {
        if (text_same(machine->parts[i].name, name)) {
            return &machine->parts[i];
        }
    }
    return NULL;
}

const PartType *part_type_at(uint32_t index)
{
    for (const PartType *const *family = part_families; *family; family++) {
        for (const PartType *type = *family; type->name; type++) {
            if (index-- == 0) {
                return type;
            }
        }
    }
    return NULL;
}

static void add_key(GArray *keys, const char *name, const char *help, bool is_required)
{
    const Field key = {name, &field_node, .help = help, .flags = is_required ? FIELD_REQUIRED : 0};

    g_array_append_val(keys, key);
}

Field *part_type_keys(const PartType *type)
{
    GArray *keys = g_array_new(TRUE, TRUE, sizeof(Field));

    add_key(keys, "type", type->device->summary, true);
    if (type->buses & (PART_ON_I2C | PART_ON_SPI)) {
        add_key(keys, "bus", "A controller's name, or a map of pins",
                !(type->buses & PART_BUS_OPTIONAL));
        g_array_index(keys, Field, keys->len - 1).type = &field_bus;
    }
    if (type->buses & PART_ON_I2C) {
        add_key(keys, "address", "Its 7-bit address on I2C", false);
    }
    if (type->buses & PART_ON_SPI) {
        add_key(keys, "select", "The pin that selects it on SPI", false);
    }
    if (type->option) {
        add_key(keys, "option", "The board option that says whether it is fitted", false);
    }
    for (const PartPin *pin = type->pins; pin && pin->name; pin++) {
        add_key(keys, pin->name, pin->help, pin->flags & PIN_REQUIRED);
    }
    for (const Field *property = type->properties; property && property->name; property++) {
        g_array_append_vals(keys, property, 1);
    }
    return (void *)g_array_free(keys, FALSE);
}

static const PartType *read_type(const Node *keys, GError **error)
{
    const Node *node = node_find(keys, "type");
    const char *name = node ? node_text(node, error) : NULL;
    Suggestion suggestion = {.wrong = name};

    if (!node) {
        (void)node_error(keys, error,
                         "a part is a map with a 'type', as in {type: 24c02, bus: i2c1}, or none");
    }
    for (uint32_t i = 0; name && part_type_at(i); i++) {
        if (text_same(part_type_at(i)->name, name)) {
            return part_type_at(i);
        }
        suggestion_offer(&suggestion, part_type_at(i)->name);
    }
    if (name) {
        (void)node_error(node, error,
                         "'%s' is not among the part types that `coldcell machines` lists%s", name,
                         suggestion_hint(&suggestion));
    }
    return NULL;
}

bool machine_read_pin(const Machine *machine, FieldSource *source, const Node *node, PinId *pin,
                      GError **error)
{
    const char *name = source->text(source, node, error);
    Pin found;

    if (!name || !machine_find_pin(machine, name, &found, error)) {
        return name && node_blame(node, error);
    }
    if (!found.port->part_input) {
        return node_error(node, error, "no part can be on %s; a `pin` step can drive it", name);
    }
    *pin = pin_id((uint32_t)(found.port - machine->ports), found.number);
    return machine_has_pin(machine, *pin) ||
           node_error(node, error, "the package of the %s has no pin %s", machine->mcu->name, name);
}

static bool read_bus_name(const Machine *machine, FieldSource *source, const Node *node,
                          BusPins *pins, GError **error)
{
    const char *name = source->text(source, node, error);
    g_autoptr(GString) names = g_string_new(NULL);

    if (!name) {
        return false;
    }
    for (const BusController *own = machine->controllers; own && own->name; own++) {
        if (machine->devices[own->device].type == &absent_device ||
            !machine_has_pin(machine, own->pins.pins[BUS_CLOCK])) {
            continue;
        }
        if (text_same(own->name, name)) {
            *pins = own->pins;
            return true;
        }
        g_string_append_printf(names, "%s, ", own->name);
    }
    return node_error(node, error,
                      "the %s has no bus '%s'; give %s%sits pins, as {scl: PIN, sda: PIN} or "
                      "{sck: PIN, mosi: PIN, miso: PIN}",
                      machine->mcu->name, name, names->str, names->len ? "or " : "");
}

static bool read_bus_pins(const Machine *machine, FieldSource *source, const Node *node,
                          BusPins *pins, GError **error)
{
    static const char *const i2c[] = {"scl", "sda", NULL};
    static const char *const spi[] = {"sck", "mosi", "miso", NULL};
    static const char *const quad[] = {"sck", "io0", "io1", "io2", "io3", NULL};
    const bool is_i2c = node_find(node, "scl") || node_find(node, "sda");
    const bool is_quad = node_find(node, "io0") || node_find(node, "io1");
    const Node *values[BUS_PINS] = {0};

    pins->kind = is_i2c ? BUS_I2C : BUS_SPI;
    if (!node_take_keys(node, is_i2c ? i2c : is_quad ? quad : spi, is_i2c ? 2 : 1, values, error)) {
        return false;
    }
    for (uint32_t i = 0; i < BUS_PINS; i++) {
        if (values[i] && !machine_read_pin(machine, source, values[i], &pins->pins[i], error)) {
            return false;
        }
    }
    return pins->pins[BUS_DATA] || pins->pins[BUS_MISO] ||
           node_error(node, error, "an SPI bus needs 'mosi' or 'miso', or both");
}

bool machine_read_bus(const Machine *machine, FieldSource *source, const Node *node, BusPins *pins,
                      GError **error)
{
    return (node->kind == NODE_SCALAR ? read_bus_name : read_bus_pins)(machine, source, node, pins,
                                                                       error);
}

/* Parts that share an SPI clock share a bus, though each may leave out data pins. */
static bool join_bus(MachineDraft *draft, PartSpec *part, const Node *node, const BusPins *pins,
                     GError **error)
{
    Machine *machine = draft->machine;
    const BusSpec *known = machine_bus_on(machine, pins);
    BusSpec *bus = &draft->buses[known ? (uint32_t)(known - draft->buses) : machine->bus_count++];

    bus->pins.kind = part->bus_kind = pins->kind;
    part->bus = (uint32_t)(bus - draft->buses);
    for (uint32_t i = 0; i < BUS_PINS; i++) {
        if (pins->pins[i] && bus->pins.pins[i] && pins->pins[i] != bus->pins.pins[i]) {
            return node_error(node, error, "it shares its clock with %s, whose %s is %s, not %s",
                              draft->parts[bus->parts[0]].name, bus_pin_role(pins->kind, i),
                              machine_pin_name(machine, bus->pins.pins[i]).text,
                              machine_pin_name(machine, pins->pins[i]).text);
        }
        bus->pins.pins[i] = pins->pins[i] ? pins->pins[i] : bus->pins.pins[i];
    }
    if (pins->kind == BUS_SPI && bus->part_count == SPI_MAX_PARTS) {
        return node_error(node, error, "more than the limit of %d parts on one SPI bus",
                          SPI_MAX_PARTS);
    }
    bus->parts[bus->part_count++] = (uint8_t)(part - draft->parts);
    return true;
}

static bool read_bus(MachineDraft *draft, PartSpec *part, GError **error)
{
    const Node *node = node_find(part->node, "bus");
    BusPins pins = {0};

    if (!node) {
        return true;
    }
    if (!machine_read_bus(draft->machine, &plain_source, node, &pins, error)) {
        return false;
    }
    if (!(part->type->buses & (pins.kind == BUS_I2C ? PART_ON_I2C : PART_ON_SPI))) {
        return node_error(node, error, "that is an %s bus, and a %s is on %s",
                          pins.kind == BUS_I2C ? "I2C" : "SPI", part->type->name,
                          pins.kind == BUS_I2C ? "SPI" : "I2C");
    }
    return join_bus(draft, part, node, &pins, error);
}

bool part_type_takes_address(const PartType *type, uint32_t address)
{
    return address >= (type->most_address ? type->least_address : LEAST_ADDRESS) &&
           address <= (type->most_address ? type->most_address : MOST_ADDRESS) &&
           address % MAX(type->address_count, 1U) == 0;
}

static bool refuse_address(const PartType *type, const Node *node, uint32_t address, GError **error)
{
    g_autoptr(GString) choices = g_string_new(NULL);
    uint32_t count = 0;

    for (uint32_t other = 0; other <= MOST_ADDRESS; other++) {
        if (part_type_takes_address(type, other) && ++count <= 8) {
            g_string_append_printf(choices, "%s0x%02x", choices->len ? ", " : "", other);
        }
    }
    if (count > 8) {
        g_string_printf(choices, "0x%02x to 0x%02x",
                        type->most_address ? type->least_address : LEAST_ADDRESS,
                        type->most_address ? type->most_address : MOST_ADDRESS);
    }
    if (part_type_takes_address(type, address >> 1)) {
        g_string_append_printf(choices, "; without the read bit, it is 0x%02x", address >> 1);
    }
    return node_error(node, error, "a %s cannot be at 0x%02x; give %s", type->name, address,
                      choices->str);
}

static bool read_address(PartSpec *part, GError **error)
{
    const Node *node = node_find(part->node, "address");
    const char *text = node ? node_text(node, error) : NULL;
    uint64_t address = part->type->address;

    if (part->bus_kind != BUS_I2C) {
        return !node || (text && node_error(node, error, "only a part on I2C has an address"));
    }
    if (node && !(text && parse_count(text, 0, UINT8_MAX, &address, error))) {
        return text && node_blame(node, error);
    }
    part->address = (uint8_t)address;
    part->address_count = MAX(part->type->address_count, 1);
    if (!node) {
        return address || node_error(part->node, error, "'address' is missing");
    }
    return part_type_takes_address(part->type, part->address) ||
           refuse_address(part->type, node, part->address, error);
}

static bool read_select(const MachineDraft *draft, PartSpec *part, GError **error)
{
    const Node *node = node_find(part->node, "select");

    if (part->bus_kind != BUS_SPI) {
        return !node || node_error(node, error, "only a part on SPI has a select");
    }
    return node ? machine_read_pin(draft->machine, &plain_source, node, &part->select, error)
                : part->type->buses & PART_SELECT_OPTIONAL ||
                      node_error(part->node, error, "'select' is missing");
}

static bool read_option(Machine *machine, PartSpec *part, GError **error)
{
    const Node *node = node_find(part->node, "option");
    const MachineOption *option = part->type->option;
    const char *name = node ? node_text(node, error) : NULL;

    if (!name) {
        return !node;
    }
    if (!text_same(name, option->name)) {
        return node_error(node, error, "the option that fits a %s is '%s'", part->type->name,
                          option->name);
    }
    while (machine->options[part->option].name &&
           !g_str_equal(machine->options[part->option].name, option->name)) {
        part->option++;
    }
    g_assert(part->option + 1 < MACHINE_MAX_OPTIONS);
    if (!machine->options[part->option].name) {
        machine->options[part->option] = *option;
    }
    return true;
}

static bool read_properties(PartSpec *part, GError **error)
{
    const PartType *type = part->type;

    part->settings = part_own(part, g_malloc0(MAX(type->settings_size, 1)), g_free);
    if (type->properties) {
        fields_set_initial(type->properties, part->settings);
    }
    for (const Field *field = type->properties; field && field->name; field++) {
        const Node *value = node_find(part->node, field->name);

        if (value && !field_read(&plain_source, field, value, part->settings, error)) {
            return false;
        }
    }
    for (uint32_t i = 0; type->pins && type->pins[i].name; i++) {
        part->pin_flags[i] = type->pins[i].flags;
        part->pins |= node_find(part->node, type->pins[i].name) ? BIT(i) : 0;
    }
    return true;
}

static bool check_name(const Node *node, GError **error)
{
    const GString *name = node->text;

    return (name->len > 0 && name->len <= LONGEST_NAME &&
            strspn(name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-") == name->len) ||
           node_error(node, error, "a part's name is up to %d letters, digits, _ and -",
                      LONGEST_NAME);
}

bool draft_read_part(MachineDraft *draft, const Node *name, const Node *keys, GError **error)
{
    Machine *machine = draft->machine;
    const PartType *type = check_name(name, error) ? read_type(keys, error) : NULL;
    g_autofree Field *known = type ? part_type_keys(type) : NULL;
    PartSpec *part = &draft->parts[machine->part_count];

    if (!type || !fields_check_keys((const Field *[]){known, NULL}, keys, error)) {
        return false;
    }
    if (machine->part_count == MACHINE_MAX_PARTS) {
        return node_error(name, error, "more than the limit of %d parts", MACHINE_MAX_PARTS);
    }
    machine->part_count++;
    *part = (PartSpec){name->text->str, type, keys, .sources = machine->sources};
    return read_bus(draft, part, error) && read_address(part, error) &&
           read_select(draft, part, error) && read_option(machine, part, error) &&
           read_properties(part, error) && (!type->prepare || type->prepare(part, error));
}
