#include "machines/parts/atecc/provision.h"

#include <string.h>

#include "emulator/util/error.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"
#include "machines/parts/atecc/crypto.h"
#include "machines/parts/atecc/fields.h"

enum { MAX_KEYS = 2 * MAX_FIELDS };

/* A map whose keys are some of its own, and then the names of fields. */
typedef struct {
    const Node *own[MAX_KEYS];
    const Node **fields;
    bool has_fields;
} Keys;

static bool take_keys(const Node *map, const char *const *own, uint32_t needed,
                      const ConfigField *fields, Keys *keys, GError **error)
{
    const char *known[MAX_KEYS] = {0};
    uint32_t count = 0;

    for (; own[count]; count++) {
        known[count] = own[count];
    }
    *keys = (Keys){.fields = keys->own + count};
    for (uint32_t i = 0; fields[i].name; i++) {
        known[count + i] = fields[i].name;
    }
    if (!node_take_keys(map, known, needed, keys->own, error)) {
        return false;
    }
    for (uint32_t i = 0; fields[i].name; i++) {
        keys->has_fields |= keys->fields[i] != NULL;
    }
    return true;
}

static bool set_fields(AteccEeprom *eeprom, const ConfigField *fields, const Keys *keys,
                       uint32_t slot, GError **error)
{
    for (uint32_t i = 0; fields[i].name; i++) {
        if (keys->fields[i] && !atecc_set_field(eeprom, &fields[i], slot, keys->fields[i], error)) {
            return false;
        }
    }
    return true;
}

/* Hex as dumps and C arrays spell it: each word may have 0x, and commas or colons between. */
static bool take_hex(const Node *node, size_t least, size_t most, uint8_t *bytes, GError **error)
{
    g_auto(GStrv) words = NULL;
    size_t size = 0;

    if (!node_require(node, NODE_SCALAR, error)) {
        return false;
    }
    words = g_strsplit_set(node->text->str, " \t\n,:", -1);
    for (char **word = words; *word; word++) {
        g_autoptr(GBytes) piece = **word ? text_unhex(*word, strlen(*word)) : g_bytes_new("", 0);
        const size_t length = piece ? g_bytes_get_size(piece) : 0;

        if (!piece) {
            return node_error(node, error, "'%.40s' is not pairs of hex digits", *word);
        }
        if (length && size + length <= most) {
            memcpy(bytes + size, g_bytes_get_data(piece, NULL), length);
        }
        size += length;
    }
    return (size >= least && size <= most) ||
           node_error(node, error, "this is %zu bytes, where %s%zu are needed", size,
                      least < most ? "1 to " : "", most);
}

static bool take_choice(const Node *node, const char *const *words, uint32_t *choice,
                        GError **error)
{
    int32_t index = 0;

    if (!node_require(node, NODE_SCALAR, error)) {
        return false;
    }
    index = text_choose(node->text->str, words, "value", error);
    *choice = (uint32_t)MAX(index, 0);
    return index >= 0 || node_blame(node, error);
}

static bool take_private_key(const Node *node, uint32_t slot, AteccProvision *provision,
                             GError **error)
{
    AteccEeprom *eeprom = &provision->eeprom;
    uint8_t key[P256_SIZE];

    if (!slot_is_private(eeprom, slot) || slot_key_type(eeprom, slot) != KEY_TYPE_P256) {
        return node_error(node, error, "slot %u needs 'type: p256' and 'private: true' for this",
                          slot);
    }
    if (node->kind == NODE_SCALAR && text_same(node->text->str, "generate")) {
        provision->generates_key[slot] = true;
        return true;
    }
    if (!take_hex(node, sizeof key, sizeof key, key, error)) {
        return false;
    }
    atecc_put_private_key(eeprom, slot, key);
    return p256_is_private_key(key) ||
           node_error(node, error, "this is not a valid P-256 private key");
}

static bool take_public_key(const Node *node, uint32_t slot, AteccEeprom *eeprom, GError **error)
{
    enum { UNCOMPRESSED = 4 };
    uint8_t *stored = atecc_slot(eeprom, slot);
    uint8_t bytes[1 + P256_PAIR_SIZE];
    const uint8_t *point = bytes + 1;

    if (slot < ATECC_FIRST_LARGE_SLOT || slot_key_type(eeprom, slot) != KEY_TYPE_P256) {
        return node_error(node, error, "a public key needs a slot from 8 up, with 'type: p256'");
    }
    if ((!take_hex(node, sizeof bytes, sizeof bytes, bytes, NULL) || bytes[0] != UNCOMPRESSED) &&
        !take_hex(node, P256_PAIR_SIZE, P256_PAIR_SIZE, bytes + 1, error)) {
        return false;
    }
    memset(stored, 0, (size_t)2 * ATECC_PADDED_KEY);
    memcpy(stored + ATECC_KEY_PAD, point, P256_SIZE);
    memcpy(stored + ATECC_KEY_PAD + ATECC_PADDED_KEY, point + P256_SIZE, P256_SIZE);
    atecc_mark_public_key(eeprom, slot, true);
    return p256_is_point(point) || node_error(node, error, "this is not a point on P-256");
}

static bool take_slot(const Node *map, uint32_t slot, AteccProvision *provision, GError **error)
{
    enum { DATA, PUBLIC_KEY, PRIVATE_KEY, LOCKED };
    static const char *const own[] = {"data", "public_key", "private_key", "locked", NULL};
    AteccEeprom *eeprom = &provision->eeprom;
    uint8_t *stored = atecc_slot(eeprom, slot);
    bool is_locked = slot_is_locked(eeprom, slot);
    uint32_t contents = 0;
    Keys keys;

    if (!take_keys(map, own, 0, atecc_slot_fields, &keys, error)) {
        return false;
    }
    contents = (uint32_t)(!!keys.own[DATA] + !!keys.own[PUBLIC_KEY] + !!keys.own[PRIVATE_KEY]);
    if (contents > 1) {
        return node_error(map, error, "give only one of 'data', 'public_key' and 'private_key'");
    }
    if (keys.has_fields) {
        config_put_word(eeprom, CONFIG_SLOT_CONFIG + 2 * slot, 0);
        config_put_word(eeprom, CONFIG_KEY_CONFIG + 2 * slot, KEY_TYPE_DATA << 2);
    }
    if (keys.has_fields || contents) {
        memset(stored, keys.own[DATA] ? 0 : 0xff, atecc_slot_size(slot));
        provision->generates_key[slot] = false;
    }
    if (!set_fields(eeprom, atecc_slot_fields, &keys, slot, error) ||
        (keys.own[LOCKED] && !atecc_parse_truth(keys.own[LOCKED], &is_locked, error))) {
        return false;
    }
    config_put_word(
        eeprom, CONFIG_SLOT_LOCKED,
        merge_bits(config_word(eeprom, CONFIG_SLOT_LOCKED), is_locked ? 0 : 0xffff, BIT(slot)));
    if (slot_is_private(eeprom, slot) && (keys.own[DATA] || keys.own[PUBLIC_KEY])) {
        return node_error(map, error, "slot %u is private, so it takes 'private_key'", slot);
    }
    return (!keys.own[DATA] || take_hex(keys.own[DATA], 1, atecc_slot_size(slot), stored, error)) &&
           (!keys.own[PUBLIC_KEY] || take_public_key(keys.own[PUBLIC_KEY], slot, eeprom, error)) &&
           (!keys.own[PRIVATE_KEY] ||
            take_private_key(keys.own[PRIVATE_KEY], slot, provision, error));
}

static bool take_slot_range(const Node *key, uint64_t *first, uint64_t *last, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(key->text->str, "..", 2);

    return (ends[0] && parse_count(g_strstrip(ends[0]), 0, ATECC_SLOTS - 1, first, NULL) &&
            parse_count(g_strstrip(ends[ends[1] ? 1 : 0]), *first, ATECC_SLOTS - 1, last, NULL)) ||
           node_error(key, error, "'%.40s' is not a slot from 0 to 15, or a range such as 0..3",
                      key->text->str);
}

static bool take_slots(const Node *map, AteccProvision *provision, GError **error)
{
    uint32_t seen = 0;

    if (!node_require(map, NODE_MAP, error)) {
        return false;
    }
    for (uint32_t pair = 0; pair < node_pairs(map); pair++) {
        uint64_t first = 0;
        uint64_t last = 0;

        if (!take_slot_range(node_key(map, pair), &first, &last, error)) {
            return false;
        }
        for (uint32_t slot = (uint32_t)first; slot <= last; slot++) {
            if (seen & BIT(slot)) {
                return node_error(node_key(map, pair), error, "slot %u is given twice", slot);
            }
            seen |= BIT(slot);
            if (!take_slot(node_value(map, pair), slot, provision, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool take_counters(const Node *list, AteccEeprom *eeprom, GError **error)
{
    if (list->kind != NODE_LIST || list->items->len != ATECC_COUNTERS) {
        return node_error(list, error, "give both counters, as in [0, 0]");
    }
    for (uint32_t i = 0; i < ATECC_COUNTERS; i++) {
        const Node *node = node_item(list, i);
        uint64_t value = 0;

        if (!node_require(node, NODE_SCALAR, error)) {
            return false;
        }
        if (!parse_count(node->text->str, 0, ATECC_COUNTER_MAX, &value, error)) {
            return node_blame(node, error);
        }
        atecc_put_counter(eeprom, i, (uint32_t)value);
    }
    return true;
}

/* As when a host writes it, the factory's bytes and the locks stay as they are. */
static bool take_config(const Node *node, AteccEeprom *eeprom, GError **error)
{
    uint8_t config[ATECC_CONFIG_SIZE];

    if (!take_hex(node, sizeof config, sizeof config, config, error)) {
        return false;
    }
    memcpy(config, eeprom->config, CONFIG_I2C_ADDRESS);
    memcpy(config + CONFIG_LOCK_VALUE, eeprom->config + CONFIG_LOCK_VALUE, 2);
    memcpy(eeprom->config, config, sizeof config);
    return true;
}

static bool take_locks(const Node *node, AteccEeprom *eeprom, GError **error)
{
    enum { NONE, CONFIG, ALL };
    static const char *const words[] = {"none", "config", "all", NULL};
    uint32_t locked = NONE;

    if (!take_choice(node, words, &locked, error)) {
        return false;
    }
    eeprom->config[CONFIG_LOCK_CONFIG] = locked >= CONFIG ? ZONE_LOCKED : ZONE_UNLOCKED;
    eeprom->config[CONFIG_LOCK_VALUE] = locked == ALL ? ZONE_LOCKED : ZONE_UNLOCKED;
    return true;
}

static bool take_serial(const Node *node, AteccProvision *provision, GError **error)
{
    uint8_t serial[ATECC_SERIAL_SIZE];

    if (!take_hex(node, sizeof serial, sizeof serial, serial, error)) {
        return false;
    }
    atecc_put_serial(&provision->eeprom, serial);
    provision->has_serial = true;
    return true;
}

static bool take_timing(const Node *node, AteccEeprom *eeprom, GError **error)
{
    static const char *const words[] = {"usual", "longest", NULL};
    uint32_t timing = 0;
    const bool ok = take_choice(node, words, &timing, error);

    eeprom->takes_longest = (uint8_t)timing;
    return ok;
}

bool atecc_parse_address(const char *text, AteccEeprom *eeprom, GError **error)
{
    enum { LOWEST = 0x08, HIGHEST = 0x77 };
    uint64_t address = 0;

    if (!parse_count(text, LOWEST, HIGHEST, &address, NULL)) {
        return bad_input(
            error, "'%.40s' is not a 7-bit address from 0x08 to 0x77; Microchip's 0xC0 is 0x60",
            text);
    }
    eeprom->config[CONFIG_I2C_ADDRESS] = (uint8_t)(address << 1);
    return true;
}

const AteccPreset *atecc_preset(const char *name)
{
    for (const AteccPreset *preset = atecc_presets; preset->name; preset++) {
        if (text_same(preset->name, name)) {
            return preset;
        }
    }
    return NULL;
}

/* The bytes that no command changes: a serial number's fixed ends, the revision of a 608A, and
 * that AES and I2C are on. */
static void start_from_silicon(AteccProvision *provision)
{
    static const uint8_t fixed[CONFIG_I2C_ADDRESS] = {0x01, 0x23, 0, 0, 0,    0, 0x60, 0x02,
                                                      0,    0,    0, 0, 0xee, 1, 1,    0};

    *provision = (AteccProvision){0};
    memcpy(provision->eeprom.config, fixed, sizeof fixed);
    memset(provision->eeprom.otp, 0xff, ATECC_OTP_SIZE);
    memset(provision->eeprom.data, 0xff, ATECC_DATA_SIZE);
}

static bool take_base(const Node *node, const char *text, AteccProvision *provision, GError **error)
{
    const AteccPreset *base = atecc_presets;

    if (text == base->text) {
        start_from_silicon(provision);
        return true;
    }
    if (node && !node_require(node, NODE_SCALAR, error)) {
        return false;
    }
    base = node ? atecc_preset(node->text->str) : base;
    return base
               ? atecc_provision_parse(base->name, base->text, provision, error)
               : node_error(node, error, "the base is blank or riot, not '%.40s'", node->text->str);
}

bool atecc_provision_parse(const char *path, const char *text, AteccProvision *provision,
                           GError **error)
{
    enum { VERSION, BASE, CONFIG, ADDRESS, SERIAL, LOCKED, TIMING, COUNTERS, OTP, SLOTS };
    static const char *const own[] = {"atecc608a", "base",   "config", "address",
                                      "serial",    "locked", "timing", "counters",
                                      "otp",       "slots",  NULL};
    g_autoptr(Document) document = document_parse(path, text, error);
    AteccEeprom *eeprom = &provision->eeprom;
    Keys keys;
    const Node *const *key = keys.own;

    if (!document || !take_keys(document->root, own, 1, atecc_chip_fields, &keys, error) ||
        !node_require(key[VERSION], NODE_SCALAR, error)) {
        return false;
    }
    if (strcmp(key[VERSION]->text->str, "1") != 0) {
        return node_error(key[VERSION], error, "this coldcell reads format 1, not '%.40s'",
                          key[VERSION]->text->str);
    }
    return take_base(key[BASE], text, provision, error) &&
           (!key[CONFIG] || take_config(key[CONFIG], eeprom, error)) &&
           (!key[ADDRESS] || (node_require(key[ADDRESS], NODE_SCALAR, error) &&
                              (atecc_parse_address(key[ADDRESS]->text->str, eeprom, error) ||
                               node_blame(key[ADDRESS], error)))) &&
           set_fields(eeprom, atecc_chip_fields, &keys, 0, error) &&
           (!key[SERIAL] || take_serial(key[SERIAL], provision, error)) &&
           (!key[LOCKED] || take_locks(key[LOCKED], eeprom, error)) &&
           (!key[TIMING] || take_timing(key[TIMING], eeprom, error)) &&
           (!key[COUNTERS] || take_counters(key[COUNTERS], eeprom, error)) &&
           (!key[OTP] || take_hex(key[OTP], 1, ATECC_OTP_SIZE, eeprom->otp, error)) &&
           (!key[SLOTS] || take_slots(key[SLOTS], provision, error));
}
