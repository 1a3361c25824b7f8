#include "emulator/hw/machine_file.h"

#include <string.h>

#include "emulator/hw/config.h"
#include "emulator/hw/machine_draft.h"
#include "emulator/hw/profile.h"
#include "emulator/util/bundle.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

typedef struct {
    const Node *format, *mcu, *options, *parts, *leds, *buttons, *console_pin;
    char *name, *summary, *demo;
    uint32_t supply_mv;
} BoardKeys;

const Field board_file_keys[] = {
    FIELD("coldcell", field_node, BoardKeys, format, "The format's version", FIELD_REQUIRED),
    FIELD("mcu", field_node, BoardKeys, mcu, "The chip; `coldcell machines` lists them",
          FIELD_REQUIRED, .example = "stm32f103c8"),
    FIELD("name", field_text, BoardKeys, name, "Its name in reports (default: the file's)"),
    FIELD("summary", field_text, BoardKeys, summary, "A one-line description"),
    FIELD("supply", field_millivolts, BoardKeys, supply_mv, "The supply voltage"),
    FIELD("options", field_node, BoardKeys, options, "Defaults for the chip's options",
          FIELD_NAMED),
    FIELD("parts", field_node, BoardKeys, parts, "What is beside the chip, by name", FIELD_NAMED),
    FIELD("leds", field_node, BoardKeys, leds, "Pins that the lab shows as lit when low",
          FIELD_SEVERAL),
    FIELD("buttons", field_node, BoardKeys, buttons, "Pins that the lab can pull low",
          FIELD_SEVERAL),
    FIELD("console_pin", field_node, BoardKeys, console_pin,
          "Where its USB bridge listens, on a chip whose UART can send on any pin"),
    FIELD("demo", field_text, BoardKeys, demo, "The bundled firmware that the lab opens on it"),
    {0},
};

static Machine *machine_new(void)
{
    Machine *machine = g_new0(Machine, 1);
    MachineSources *sources = g_new0(MachineSources, 1);

    sources->layers = g_ptr_array_new();
    sources->files = g_array_new(FALSE, FALSE, sizeof(PartFile));
    sources->owned = owner_new();
    machine->sources = sources;
    return machine;
}

void machine_free(Machine *machine)
{
    MachineSources *sources = machine->sources;

    g_array_unref(sources->owned);
    g_array_unref(sources->files);
    g_ptr_array_unref(sources->layers);
    g_free(sources);
    g_free(machine);
}

const Mcu *mcu_find(const char *name)
{
    for (const Mcu *const *family = mcu_families; *family; family++) {
        for (const Mcu *mcu = *family; mcu->name; mcu++) {
            if (text_same(mcu->name, name)) {
                return mcu;
            }
        }
    }
    return NULL;
}

/* An order code goes on with its package and grade, as in STM32F103C8T6 and nRF52840-QIAA. */
static const Mcu *read_mcu(const Node *node, GError **error)
{
    const char *name = node_text(node, error);
    Suggestion suggestion = {.wrong = name};

    for (const Mcu *const *family = mcu_families; name && *family; family++) {
        for (const Mcu *mcu = *family; mcu->name; mcu++) {
            const size_t length = strlen(mcu->name);

            if (g_ascii_strncasecmp(name, mcu->name, length) == 0 &&
                !g_ascii_isdigit(name[length])) {
                return mcu;
            }
            suggestion_offer(&suggestion, mcu->name);
        }
    }
    if (name) {
        (void)node_error(node, error,
                         "'%s' is not among the chips that `coldcell machines` lists%s", name,
                         suggestion_hint(&suggestion));
    }
    return NULL;
}

/* With room for every device and memory, since the machine points at them while parts are added. */
static GArray *table_of(Machine *machine, const void *rows, uint32_t count, guint row_size)
{
    GArray *table = g_array_sized_new(FALSE, FALSE, row_size, count + MACHINE_MAX_DEVICES + 1);

    owner_add(machine->sources->owned, table, (GDestroyNotify)g_array_unref);
    g_array_append_vals(table, rows, count);
    return table;
}

static void point_at_tables(const MachineDraft *draft)
{
    Machine *machine = draft->machine;

    machine->devices = (const void *)draft->devices->data;
    machine->device_count = draft->devices->len;
    machine->memories = (const void *)draft->memories->data;
    machine->memory_count = draft->memories->len;
    machine->wires = (const void *)draft->wires->data;
    machine->wire_count = draft->wires->len;
}

static MachineDraft start_draft(Machine *machine, const Mcu *mcu)
{
    MachineSources *sources = machine->sources;
    const Machine *chip = mcu->family;
    const MachineDraft draft = {
        machine,
        owner_add(sources->owned, g_new0(PartSpec, MACHINE_MAX_PARTS), g_free),
        owner_add(sources->owned, g_new0(BusSpec, MACHINE_MAX_PARTS), g_free),
        table_of(machine, chip->devices, chip->device_count, sizeof(DeviceSpec)),
        table_of(machine, chip->memories, chip->memory_count, sizeof(MemorySpec)),
        .wires = table_of(machine, chip->wires, chip->wire_count, sizeof(Wire)),
    };

    *machine = *chip;
    machine->sources = sources;
    machine->mcu = mcu;
    machine->parts = draft.parts;
    machine->buses = draft.buses;
    point_at_tables(&draft);
    return draft;
}

static void adapt_to_model(const MachineDraft *draft)
{
    const Mcu *mcu = draft->machine->mcu;
    DeviceSpec *devices = (void *)draft->devices->data;
    Wire *wires = (void *)draft->wires->data;
    guint kept = 0;

    if (mcu->adapt) {
        mcu->adapt(draft->machine, devices, (void *)draft->memories->data);
    }
    for (guint i = 0; i < draft->wires->len; i++) {
        if (devices[wires[i].from].type != &absent_device &&
            devices[wires[i].to].type != &absent_device) {
            wires[kept++] = wires[i];
        }
    }
    g_array_set_size(draft->wires, kept);
}

/* Before the parts are read it takes the chip's options, and after that it refuses unknown ones. */
static bool take_options(Machine *machine, const Node *map, bool is_final, GError **error)
{
    for (uint32_t pair = 0; map && pair < node_pairs(map); pair++) {
        const Node *key = node_key(map, pair);
        const Node *value = node_value(map, pair);
        const bool is_needed = is_final && !config_is_common_option(key->text->str);
        const int32_t index =
            machine_find_option(machine, key->text->str, is_needed ? error : NULL);
        const char *text = index < 0 ? NULL : node_text(value, error);

        if (index < 0 && is_needed) {
            return node_blame(key, error);
        }
        if (index < 0) {
            continue;
        }
        if (!text || !machine_parse_option(machine, (uint32_t)index, machine->folder, text,
                                           &(uint64_t){0}, error)) {
            return text && node_blame(value, error);
        }
        machine->options[index].initial = text;
    }
    return true;
}

static bool take_pins(const MachineDraft *draft, const Node *list, const char **names,
                      uint32_t most, GError **error)
{
    for (uint32_t i = 0; list && i < node_list_length(list); i++) {
        const Node *item = node_list_item(list, i);

        if (i == most) {
            return node_error(item, error, "more than the limit of %u pins", most);
        }
        if (!machine_read_pin(draft->machine, &plain_source, item, &(PinId){0}, error)) {
            return false;
        }
        names[i] = item->text->str;
    }
    return true;
}

/* A later part takes the place of an earlier one of the same name, and `none` takes it away. */
static bool merge_layer(GPtrArray *pairs, const Node *layer, GError **error)
{
    if (layer->is_absent) {
        return true; /* as when all its lines are commented out */
    }
    if (!node_check_names(layer, error)) {
        return false;
    }
    for (uint32_t pair = 0; pair < node_pairs(layer); pair++) {
        const Node *name = node_key(layer, pair);
        const Node *keys = node_value(layer, pair);
        const bool is_none = keys->kind == NODE_SCALAR && text_same(keys->text->str, "none");
        Suggestion suggestion = {.wrong = name->text->str};
        guint at = 0;

        for (; at < pairs->len; at += 2) {
            const char *earlier = ((const Node *)pairs->pdata[at])->text->str;

            if (text_same(earlier, name->text->str)) {
                break;
            }
            suggestion_offer(&suggestion, earlier);
        }
        if (at < pairs->len) {
            g_ptr_array_remove_range(pairs, at, 2);
        } else if (is_none) {
            return node_error(name, error, "there is no part '%s' to take away%s", name->text->str,
                              suggestion_hint(&suggestion));
        }
        if (!is_none) {
            g_ptr_array_add(pairs, (void *)name);
            g_ptr_array_add(pairs, (void *)keys);
        }
    }
    return true;
}

static bool take_parts(MachineDraft *draft, GError **error)
{
    const GPtrArray *layers = draft->machine->sources->layers;
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    bool sound = true;

    for (guint i = 0; sound && i < layers->len; i++) {
        sound = merge_layer(pairs, layers->pdata[i], error);
    }
    for (guint i = 0; sound && i < pairs->len; i += 2) {
        sound = draft_read_part(draft, pairs->pdata[i], pairs->pdata[i + 1], error);
    }
    return sound;
}

/* An option outlives the parts that it fits, so that a board's default for it stays valid. */
static void keep_options_of(Machine *machine, const Machine *base)
{
    if (base) {
        memcpy(machine->options, base->options, sizeof machine->options);
    }
}

/* Those that every machine has. This also checks the defaults against one another. */
static bool take_common_options(Machine *machine, const Node *map, GError **error)
{
    BoardConfig config = config_default(machine);
    const char **pairs = g_new0(const char *, 2 * node_pairs(map) + 1);

    machine->common_options = owner_add(machine->sources->owned, pairs, g_free);
    for (uint32_t pair = 0; pair < node_pairs(map); pair++) {
        const char *name = node_key(map, pair)->text->str;
        const char *value = node_text(node_value(map, pair), error);

        if (!value) {
            return false;
        }
        if (text_same(name, "machine") || text_same(name, "sram") || text_same(name, "seed")) {
            return node_error(node_key(map, pair), error,
                              "'%s' is for a scenario or a flag, and not for a board file", name);
        }
        if (text_same(name, "profile") && profile_is_path(value)) {
            value = owner_add(machine->sources->owned, path_from(machine->folder, value), g_free);
        }
        if (config_is_common_option(name)) {
            *pairs++ = name;
            *pairs++ = value;
            if (!config_set(&config, name, value, error)) {
                return node_blame(node_value(map, pair), error);
            }
        }
    }
    return !machine->mcu->check || machine->mcu->check(machine, config.options, error) ||
           node_blame(map, error);
}

bool machine_build(Machine *machine, const Machine *base, GError **error)
{
    MachineSources *sources = machine->sources;
    const Node *root = sources->root;
    BoardKeys keys = {0};
    const Mcu *mcu = fields_read(&plain_source, board_file_keys, root, &keys, error)
                         ? read_mcu(keys.mcu, error)
                         : NULL;
    MachineDraft draft;

    keys.options = keys.options && keys.options->is_absent ? NULL : keys.options;
    if (!mcu || !node_check_names(keys.options, error)) {
        return false;
    }
    draft = start_draft(machine, mcu);
    keep_options_of(machine, base);
    machine->folder = owner_add(sources->owned, g_path_get_dirname(root->path), g_free);
    machine->name = base ? base->name : mcu->name;
    machine->source = base ? base->source : NULL;
    machine->summary = keys.summary ? keys.summary : "";
    machine->firmware.demo = keys.demo ? keys.demo : machine->firmware.demo;
    machine->nominal_mv = keys.supply_mv ? keys.supply_mv : machine->nominal_mv;
    if (machine->nominal_mv < machine->starts_at_mv) {
        return node_error(node_find(root, "supply"), error, "the %s needs %umV to start", mcu->name,
                          machine->starts_at_mv);
    }
    if (!take_options(machine, keys.options, false, error)) {
        return false;
    }
    adapt_to_model(&draft);
    if (!take_pins(&draft, keys.leds, machine->leds, MACHINE_MAX_LEDS, error) ||
        !take_pins(&draft, keys.buttons, machine->buttons, MACHINE_MAX_BUTTONS, error) ||
        (keys.console_pin && !machine_read_pin(machine, &plain_source, keys.console_pin,
                                               &machine->console_pin, error)) ||
        !take_parts(&draft, error) || !take_options(machine, keys.options, true, error) ||
        !draft_wire(&draft, error)) {
        return false;
    }
    point_at_tables(&draft);
    return !keys.options || take_common_options(machine, keys.options, error);
}

Machine *machine_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(Machine) machine = machine_new();
    MachineSources *sources = machine->sources;
    const Document *document =
        owner_add(sources->owned, document_parse(path, text, error), (GDestroyNotify)document_free);
    const Node *parts = document ? node_find(document->root, "parts") : NULL;

    if (!document || !document_check_format(document, error)) {
        return NULL;
    }
    if (document->root->kind == NODE_MAP && !node_find(document->root, "mcu")) {
        (void)node_error(document->root, error, "'mcu' is missing, so this is not a board file");
        return NULL;
    }
    sources->root = document->root;
    if (parts) {
        g_ptr_array_add(sources->layers, (void *)parts);
    }
    if (!machine_build(machine, NULL, error)) {
        return NULL;
    }
    machine->name = owner_add(sources->owned,
                              document_title(document, node_find(document->root, "name")), g_free);
    machine->source = machine_is_path(path)
                          ? owner_add(sources->owned, path_absolute(NULL, path), g_free)
                          : machine->name;
    return g_steal_pointer(&machine);
}

/* With its ${parameters} filled in. `key` gets all that tells it from another. */
static Node *copy_node(MachineSources *sources, FieldSource *source, const Node *node, GString *key,
                       GError **error)
{
    const char *text =
        node->kind != NODE_SCALAR || node->is_absent ? "" : source->text(source, node, error);
    Node *copy = NULL;

    if (!text) {
        return NULL;
    }
    copy = owner_add(sources->owned, g_memdup2(node, sizeof *node), node_free);
    copy->path = text_intern(node->path);
    copy->text = g_string_new(text);
    copy->items = g_ptr_array_new();
    g_string_append_printf(key, "(%d %u %u %zu %s", node->kind, node->line, node->column,
                           strlen(text), text);
    for (guint i = 0; node->kind != NODE_SCALAR && i < node->items->len; i++) {
        Node *item = copy_node(sources, source, node_item(node, i), key, error);

        if (!item) {
            return NULL;
        }
        g_ptr_array_add(copy->items, item);
    }
    g_string_append_c(key, ')');
    return copy;
}

Machine *machine_add_layer(const Machine *base, FieldSource *source, const Node *parts,
                           GString *key, GError **error)
{
    g_autoptr(Machine) machine = machine_new();
    MachineSources *sources = machine->sources;
    Node *layer = copy_node(sources, source, parts, key, error);

    if (!layer) {
        return NULL;
    }
    sources->root = base->sources->root;
    g_ptr_array_extend(sources->layers, base->sources->layers, NULL, NULL);
    g_ptr_array_add(sources->layers, layer);
    return g_steal_pointer(&machine);
}
