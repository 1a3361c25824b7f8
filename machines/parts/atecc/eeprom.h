/* What an ATECC608A keeps without power. The names are those of Microchip's data sheets. */
#ifndef MACHINES_PARTS_ATECC_EEPROM_H
#define MACHINES_PARTS_ATECC_EEPROM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ATECC_CONFIG_SIZE = 128, ATECC_OTP_SIZE = 64, ATECC_DATA_SIZE = 1208, ATECC_SLOTS = 16 };
enum { ATECC_WORD = 4, ATECC_BLOCK = 32, ATECC_SERIAL_SIZE = 9 };
/* In a slot, a private key and each half of a public one follow four bytes of padding. */
enum { ATECC_KEY_PAD = 4, ATECC_PADDED_KEY = 36, ATECC_FIRST_LARGE_SLOT = 8 };
enum { ATECC_COUNTERS = 2, ATECC_COUNTER_MAX = 2097151 };

/* This is the layout of its memory, and so of stored states: it can only grow. */
typedef struct {
    uint8_t config[ATECC_CONFIG_SIZE];
    uint8_t otp[ATECC_OTP_SIZE];
    uint8_t data[ATECC_DATA_SIZE];
    /* The rest is ours. */
    uint8_t is_absent; /* as in an erased memory */
    uint8_t takes_longest;
    uint8_t origin[8]; /* tells one provisioning from another */
} AteccEeprom;

/* Offsets in the configuration zone. */
enum {
    CONFIG_REVISION = 4,
    CONFIG_AES_ENABLE = 13,
    CONFIG_I2C_ADDRESS = 16,
    CONFIG_COUNT_MATCH = 18,
    CONFIG_CHIP_MODE = 19,
    CONFIG_SLOT_CONFIG = 20,
    CONFIG_COUNTERS = 52,
    CONFIG_USE_LOCK = 68,
    CONFIG_VOLATILE_KEY = 69,
    CONFIG_SECURE_BOOT = 70,
    CONFIG_KDF_IV_AT = 72,
    CONFIG_KDF_IV = 73,
    CONFIG_USER_EXTRA = 84,
    CONFIG_USER_EXTRA_ADD = 85,
    CONFIG_LOCK_VALUE = 86,
    CONFIG_LOCK_CONFIG = 87,
    CONFIG_SLOT_LOCKED = 88,
    CONFIG_CHIP_OPTIONS = 90,
    CONFIG_X509_FORMAT = 92,
    CONFIG_KEY_CONFIG = 96,
};
enum { ZONE_UNLOCKED = 0x55, ZONE_LOCKED = 0 };
enum { CHIP_MODE_EXTRA_ADDRESS = 1, CHIP_MODE_LONG_WATCHDOG = 4, CHIP_MODE_DIVIDER_SHIFT = 3 };
enum { OPTION_SELF_TEST = 1, OPTION_IO_PROTECTION = 2, OPTION_KDF_AES = 4 };
enum { OPTION_ECDH_SHIFT = 8, OPTION_KDF_SHIFT = 10 };

/* SlotConfig. For a private key, the first four take the place of ReadKey. */
enum {
    SLOT_SIGNS_EXTERNAL = 0x0001,
    SLOT_SIGNS_INTERNAL = 0x0002,
    SLOT_ECDH = 0x0004,
    SLOT_ECDH_TO_SLOT = 0x0008,
    SLOT_NO_MAC = 0x0010,
    SLOT_LIMITED_USE = 0x0020,
    SLOT_ENCRYPT_READ = 0x0040,
    SLOT_IS_SECRET = 0x0080,
    /* WriteConfig, whose bits each command reads in its own way. */
    SLOT_WRITE_CONFIG = 0xf000,
    SLOT_WRITE_IF_INVALID = 0x1000,
    SLOT_WRITE_ENCRYPTED = 0x4000,
    SLOT_DERIVE_FROM_PARENT = 0x1000,
    SLOT_DERIVE = 0x2000,
    SLOT_DERIVE_NEEDS_MAC = 0x8000,
    SLOT_GEN_KEY = 0x2000,
    SLOT_PRIV_WRITE = 0x4000,
};

/* KeyConfig. */
enum {
    KEY_PRIVATE = 0x0001,
    KEY_PUB_INFO = 0x0002,
    KEY_LOCKABLE = 0x0020,
    KEY_REQ_RANDOM = 0x0040,
    KEY_REQ_AUTH = 0x0080,
    KEY_PERSISTENT_DISABLE = 0x1000,
};
typedef enum { KEY_TYPE_P256 = 4, KEY_TYPE_AES = 6, KEY_TYPE_DATA = 7 } AteccKeyType;

/* The top of a public key's first byte, where KeyConfig.PubInfo asks for validation. */
enum { PUBLIC_KEY_VALID = 0x50, PUBLIC_KEY_INVALID = 0xa0 };

static inline uint32_t config_word(const AteccEeprom *eeprom, uint32_t offset)
{
    return eeprom->config[offset] | (uint32_t)eeprom->config[offset + 1] << 8;
}

static inline void config_put_word(AteccEeprom *eeprom, uint32_t offset, uint32_t word)
{
    eeprom->config[offset] = (uint8_t)word;
    eeprom->config[offset + 1] = (uint8_t)(word >> 8);
}

static inline uint32_t slot_config(const AteccEeprom *eeprom, uint32_t slot)
{
    return config_word(eeprom, CONFIG_SLOT_CONFIG + 2 * slot);
}

static inline uint32_t key_config(const AteccEeprom *eeprom, uint32_t slot)
{
    return config_word(eeprom, CONFIG_KEY_CONFIG + 2 * slot);
}

static inline uint32_t slot_read_key(const AteccEeprom *eeprom, uint32_t slot)
{
    return slot_config(eeprom, slot) & 15;
}

static inline uint32_t slot_write_key(const AteccEeprom *eeprom, uint32_t slot)
{
    return slot_config(eeprom, slot) >> 8 & 15;
}

static inline AteccKeyType slot_key_type(const AteccEeprom *eeprom, uint32_t slot)
{
    return key_config(eeprom, slot) >> 2 & 7;
}

static inline bool slot_is_private(const AteccEeprom *eeprom, uint32_t slot)
{
    return key_config(eeprom, slot) & KEY_PRIVATE;
}

static inline bool slot_is_locked(const AteccEeprom *eeprom, uint32_t slot)
{
    return !(config_word(eeprom, CONFIG_SLOT_LOCKED) >> slot & 1);
}

static inline bool config_is_locked(const AteccEeprom *eeprom)
{
    return eeprom->config[CONFIG_LOCK_CONFIG] != ZONE_UNLOCKED;
}

static inline bool data_is_locked(const AteccEeprom *eeprom)
{
    return eeprom->config[CONFIG_LOCK_VALUE] != ZONE_UNLOCKED;
}

/* UseLock has the slot of the key that opens it in its upper half. */
static inline bool has_transport_lock(const AteccEeprom *eeprom)
{
    return config_is_locked(eeprom) && (eeprom->config[CONFIG_USE_LOCK] & 15) == 0xa;
}

uint32_t atecc_slot_size(uint32_t slot);
uint8_t *atecc_slot(AteccEeprom *eeprom, uint32_t slot);
bool atecc_slot_needs_validation(const AteccEeprom *eeprom, uint32_t slot);
bool atecc_slot_is_validated(AteccEeprom *eeprom, uint32_t slot);
void atecc_mark_public_key(AteccEeprom *eeprom, uint32_t slot, bool is_valid);
void atecc_put_private_key(AteccEeprom *eeprom, uint32_t slot, const uint8_t *key);

void atecc_serial(const AteccEeprom *eeprom, uint8_t serial[ATECC_SERIAL_SIZE]);
void atecc_put_serial(AteccEeprom *eeprom, const uint8_t serial[ATECC_SERIAL_SIZE]);
uint8_t atecc_address(const AteccEeprom *eeprom);

uint32_t atecc_counter(const AteccEeprom *eeprom, uint32_t counter);
void atecc_put_counter(AteccEeprom *eeprom, uint32_t counter, uint32_t value);

/* Leaves `eeprom` as a power cut does, when `done` of the write that makes it `goal` has passed,
 * from 0 to 1. */
void atecc_tear(AteccEeprom *eeprom, const AteccEeprom *goal, double done, uint64_t noise);

#endif
