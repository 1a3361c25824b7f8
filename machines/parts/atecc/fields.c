#include "machines/parts/atecc/fields.h"

#include "emulator/util/error.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"

static const FieldChoice truths[] = {{"false", 0}, {"true", 1}, {"no", 0}, {"yes", 1}, {0}};
static const FieldChoice watchdogs[] = {{"1.3s", 0}, {"13s", 1}, {0}};
static const FieldChoice speeds[] = {{"full", 0}, {"slower", 0x05}, {"slowest", 0x0d}, {0}};
static const FieldChoice outputs[] = {{"clear", 0}, {"encrypted", 1}, {"never", 2}, {0}};
static const FieldChoice boots[] = {{"off", 0}, {"full", 1}, {"signature", 2}, {"digest", 3}, {0}};
static const FieldChoice types[] = {
    {"p256", KEY_TYPE_P256}, {"aes", KEY_TYPE_AES}, {"data", KEY_TYPE_DATA}, {0}};
static const FieldChoice writes[] = {
    {"always", 0}, {"if_invalid", 1}, {"never", 8}, {"encrypted", 4}, {0}};
static const FieldChoice derivations[] = {{"roll", 2}, {"create", 3}, {0}};

// clang-format off
const ConfigField atecc_chip_fields[] = {
    {"aes",                CONFIG_AES_ENABLE,   0x0001, truths,    0, FOR_ANY},
    {"watchdog",           CONFIG_CHIP_MODE,    0x0004, watchdogs, 0, FOR_ANY},
    {"speed",              CONFIG_CHIP_MODE,    0x00f8, speeds,    0, FOR_ANY},
    {"count_match_slot",   CONFIG_COUNT_MATCH,  0x00f0, NULL,      0x01, FOR_ANY},
    {"latch_key",          CONFIG_VOLATILE_KEY, 0x000f, NULL,      0x80, FOR_ANY},
    {"io_key",             CONFIG_CHIP_OPTIONS, 0xf000, NULL,      OPTION_IO_PROTECTION, FOR_ANY},
    {"ecdh_output",        CONFIG_CHIP_OPTIONS, 0x0300, outputs,   0, FOR_ANY},
    {"kdf_output",         CONFIG_CHIP_OPTIONS, 0x0c00, outputs,   0, FOR_ANY},
    {"kdf_aes",            CONFIG_CHIP_OPTIONS, 0x0004, truths,    0, FOR_ANY},
    {"secure_boot",        CONFIG_SECURE_BOOT,  0x0003, boots,     0, FOR_ANY},
    {"secure_boot_latch",  CONFIG_SECURE_BOOT,  0x0008, truths,    0, FOR_ANY},
    {"secure_boot_random", CONFIG_SECURE_BOOT,  0x0010, truths,    0, FOR_ANY},
    {"secure_boot_slot",   CONFIG_SECURE_BOOT,  0x0f00, NULL,      0, FOR_ANY},
    {"secure_boot_key",    CONFIG_SECURE_BOOT,  0xf000, NULL,      0, FOR_ANY},
    {0},
};

const ConfigField atecc_slot_fields[] = {
    {"slot_config",        CONFIG_SLOT_CONFIG, 0xffff,                 NULL,        0, FOR_ANY},
    {"key_config",         CONFIG_KEY_CONFIG,  0xffff,                 NULL,        0, FOR_ANY},
    {"type",               CONFIG_KEY_CONFIG,  0x001c,                 types,       0, FOR_ANY},
    {"private",            CONFIG_KEY_CONFIG,  KEY_PRIVATE,            truths,      0, FOR_ANY},
    {"pub_info",           CONFIG_KEY_CONFIG,  KEY_PUB_INFO,           truths,      0, FOR_ANY},
    {"lockable",           CONFIG_KEY_CONFIG,  KEY_LOCKABLE,           truths,      0, FOR_ANY},
    {"req_random",         CONFIG_KEY_CONFIG,  KEY_REQ_RANDOM,         truths,      0, FOR_ANY},
    {"auth_key",           CONFIG_KEY_CONFIG,  0x0f00,                 NULL,        KEY_REQ_AUTH, FOR_ANY},
    {"persistent_disable", CONFIG_KEY_CONFIG,  KEY_PERSISTENT_DISABLE, truths,      0, FOR_ANY},
    {"is_secret",          CONFIG_SLOT_CONFIG, SLOT_IS_SECRET,         truths,      0, FOR_ANY},
    {"encrypt_read",       CONFIG_SLOT_CONFIG, SLOT_ENCRYPT_READ,      truths,      0, FOR_OTHERS},
    {"read_key",           CONFIG_SLOT_CONFIG, 0x000f,                 NULL,        0, FOR_OTHERS},
    {"no_mac",             CONFIG_SLOT_CONFIG, SLOT_NO_MAC,            truths,      0, FOR_ANY},
    {"limited_use",        CONFIG_SLOT_CONFIG, SLOT_LIMITED_USE,       truths,      0, FOR_ANY},
    {"write",              CONFIG_SLOT_CONFIG, SLOT_WRITE_CONFIG,      writes,      0, FOR_OTHERS},
    {"write_key",          CONFIG_SLOT_CONFIG, 0x0f00,                 NULL,        0, FOR_ANY},
    {"derive",             CONFIG_SLOT_CONFIG, 0x3000,                 derivations, 0, FOR_OTHERS},
    {"derive_needs_mac",   CONFIG_SLOT_CONFIG, SLOT_DERIVE_NEEDS_MAC,  truths,      0, FOR_OTHERS},
    {"sign_external",      CONFIG_SLOT_CONFIG, SLOT_SIGNS_EXTERNAL,    truths,      0, FOR_PRIVATE},
    {"sign_internal",      CONFIG_SLOT_CONFIG, SLOT_SIGNS_INTERNAL,    truths,      0, FOR_PRIVATE},
    {"ecdh",               CONFIG_SLOT_CONFIG, SLOT_ECDH,              truths,      0, FOR_PRIVATE},
    {"ecdh_to_slot",       CONFIG_SLOT_CONFIG, SLOT_ECDH_TO_SLOT,      truths,      0, FOR_PRIVATE},
    {"gen_key",            CONFIG_SLOT_CONFIG, SLOT_GEN_KEY,           truths,      0, FOR_PRIVATE},
    {"priv_write",         CONFIG_SLOT_CONFIG, SLOT_PRIV_WRITE,        truths,      0, FOR_PRIVATE},
    {0},
};
// clang-format on

static bool choose(const FieldChoice *choices, const Node *node, uint64_t *value, GError **error)
{
    const char *words[MAX_FIELDS] = {0};
    int32_t index = 0;

    for (size_t i = 0; choices[i].word; i++) {
        words[i] = choices[i].word;
    }
    index = text_choose(node->text->str, words, "value", error);
    *value = choices[MAX(index, 0)].value;
    return index >= 0;
}

bool atecc_parse_truth(const Node *node, bool *truth, GError **error)
{
    uint64_t value = 0;
    const bool ok = node_require(node, NODE_SCALAR, error) &&
                    (choose(truths, node, &value, error) || node_blame(node, error));

    *truth = value;
    return ok;
}

bool atecc_set_field(AteccEeprom *eeprom, const ConfigField *field, uint32_t slot, const Node *node,
                     GError **error)
{
    const uint32_t offset = field->offset + 2 * slot;
    const uint32_t shift = (uint32_t)__builtin_ctz(field->mask);
    uint64_t value = 0;

    if (!node_require(node, NODE_SCALAR, error)) {
        return false;
    }
    if (field->scope != FOR_ANY && slot_is_private(eeprom, slot) != (field->scope == FOR_PRIVATE)) {
        return node_error(node, error, "'%s' is %sfor a private key", field->name,
                          field->scope == FOR_PRIVATE ? "" : "not ");
    }
    if (!(field->choices ? choose(field->choices, node, &value, error)
                         : parse_count(node->text->str, 0, field->mask >> shift, &value, error))) {
        return node_blame(node, error);
    }
    if (field->choices == derivations &&
        config_word(eeprom, offset) & SLOT_WRITE_CONFIG & ~(uint32_t)SLOT_WRITE_ENCRYPTED) {
        return node_error(node, error,
                          "'derive' and 'write' share bits: give 'write: encrypted', or none");
    }
    config_put_word(eeprom, offset,
                    (config_word(eeprom, offset) & ~field->mask) | (uint32_t)value << shift |
                        field->also_sets);
    return true;
}
