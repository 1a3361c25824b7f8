/* The conditions that several commands put on zones, slots and TempKey. */
#include "machines/parts/atecc/command.h"

bool need_size(Command *command, uint32_t size)
{
    return command->size == size || malformed(command, "mode 0x%02x takes %u bytes of data, not %u",
                                              command->mode, size, command->size);
}

bool need_slot_number(Command *command, uint32_t slot)
{
    return slot < ATECC_SLOTS || malformed(command, "there is no slot %u", slot);
}

bool need_config_locked(Command *command)
{
    return config_is_locked(command->eeprom) ||
           refuse(command, "the configuration zone is not locked yet (LockConfig)");
}

bool need_data_locked(Command *command)
{
    return need_config_locked(command) &&
           (data_is_locked(command->eeprom) ||
            refuse(command, "the data zone is not locked yet (LockValue)"));
}

bool need_slot_unlocked(Command *command, uint32_t slot)
{
    return !slot_is_locked(command->eeprom, slot) ||
           refuse(command, "slot %u is locked (SlotLocked)", slot);
}

bool need_not_private(Command *command, uint32_t slot)
{
    return !slot_is_private(command->eeprom, slot) ||
           refuse(command, "slot %u is for a private key (KeyConfig.Private)", slot);
}

bool need_aes_enabled(Command *command)
{
    return command->eeprom->config[CONFIG_AES_ENABLE] & 1 ||
           malformed(command, "this chip has no AES (AES_Enable)");
}

bool need_authorization(Command *command, uint32_t slot)
{
    const uint32_t config = key_config(command->eeprom, slot);
    const uint32_t auth_key = config >> 8 & 15;
    AteccRam *ram = command->ram;

    if (!(config & KEY_REQ_AUTH) || !data_is_locked(command->eeprom)) {
        return true;
    }
    if (!ram->is_authorized || ram->authorized_by != auth_key) {
        return refuse(command,
                      "slot %u needs a CheckMac or Verify with slot %u first (KeyConfig.ReqAuth)",
                      slot, auth_key);
    }
    ram->is_authorized = false;
    return true;
}

bool need_free_writing(Command *command, uint32_t slot, uint32_t size)
{
    if (!need_slot_number(command, slot) || !need_config_locked(command) ||
        !need_not_private(command, slot) || !need_slot_unlocked(command, slot)) {
        return false;
    }
    if (size > atecc_slot_size(slot)) {
        return refuse(command, "slot %u is too small for %u bytes", slot, size);
    }
    return !data_is_locked(command->eeprom) ||
           !(slot_config(command->eeprom, slot) & SLOT_WRITE_CONFIG) ||
           refuse(command, "slot %u is not always writable (SlotConfig.WriteConfig)", slot);
}

OutputProtection output_protection(const Command *command, uint32_t shift)
{
    const uint32_t options = config_word(command->eeprom, CONFIG_CHIP_OPTIONS);

    return options & OPTION_IO_PROTECTION ? MIN(options >> shift & 3, OUTPUT_NEVER) : OUTPUT_CLEAR;
}

bool need_output_allowed(Command *command, uint32_t shift, bool is_encrypted)
{
    const OutputProtection protection = output_protection(command, shift);

    return protection == OUTPUT_CLEAR || (protection == OUTPUT_ENCRYPTED && is_encrypted) ||
           refuse(command, "the result may %s (ChipOptions)",
                  protection == OUTPUT_ENCRYPTED ? "leave only encrypted" : "not leave the chip");
}

bool need_point(Command *command, const uint8_t *point)
{
    return p256_is_point(point) || refuse(command, "the public key is not a point of P-256");
}

bool need_io_key(Command *command, const uint8_t **key)
{
    const uint32_t options = config_word(command->eeprom, CONFIG_CHIP_OPTIONS);

    *key = atecc_slot(command->eeprom, options >> 12);
    if (!(options & OPTION_IO_PROTECTION)) {
        return refuse(command, "there is no I/O protection key (ChipOptions)");
    }
    return need_config_locked(command) && need_not_private(command, options >> 12);
}

bool need_temp_key(Command *command)
{
    const TempKey *temp_key = &command->ram->temp_key;

    if (!temp_key->is_valid) {
        return refuse(command, "TempKey is not valid: it was never loaded, is used up, or was "
                               "lost in sleep");
    }
    return !temp_key->is_private_key ||
           refuse(command, "TempKey holds a private key, which only ECDH can use");
}

bool spend_temp_key(Command *command)
{
    const bool is_usable = need_temp_key(command);

    command->ram->temp_key.is_valid = false;
    return is_usable;
}

bool spend_temp_key_as_stated(Command *command)
{
    enum { STATES_INPUT = 4 };
    const bool is_input = command->ram->temp_key.is_input;

    return spend_temp_key(command) &&
           (is_input == !!(command->mode & STATES_INPUT) ||
            refuse(command, "bit 2 of the mode must be %d, as TempKey is %s (TempKey.SourceFlag)",
                   is_input, is_input ? "the host's" : "random"));
}

bool spend_session_key(Command *command, uint32_t slot, const char *field)
{
    const TempKey *temp_key = &command->ram->temp_key;

    if (!spend_temp_key(command)) {
        return false;
    }
    if (!temp_key->by_gen_dig || temp_key->no_mac ||
        (temp_key->key_id != slot && data_is_locked(command->eeprom))) {
        return refuse(command, "TempKey must come from GenDig on slot %u (SlotConfig.%s)", slot,
                      field);
    }
    return true;
}

void load_temp_key(Command *command, const uint8_t *value, uint32_t size, bool is_input)
{
    TempKey loaded = {.is_valid = true, .has_upper_half = size > ATECC_BLOCK, .is_input = is_input};

    memcpy(loaded.value, value, size);
    command->ram->temp_key = loaded;
}

bool has_random_temp_key(const Command *command)
{
    return command->ram->temp_key.is_valid && !command->ram->temp_key.is_input;
}

uint8_t temp_key_flags(const TempKey *temp_key)
{
    return (uint8_t)(temp_key->key_id | temp_key->is_input << 4 | temp_key->by_gen_dig << 5 |
                     temp_key->by_gen_key << 6 | temp_key->no_mac << 7);
}

bool take_message(Command *command, uint8_t *digest)
{
    AteccRam *ram = command->ram;

    if (!(command->mode & MESSAGE_IN_DIGEST_BUFFER)) {
        memcpy(digest, ram->temp_key.value, ATECC_BLOCK);
        return spend_temp_key(command);
    }
    memcpy(digest, ram->digest_buffer, ATECC_BLOCK);
    return ram->has_digest ||
           refuse(command, "the message digest buffer is empty: only Nonce and SHA keep it");
}

static uint32_t use_limit(AteccEeprom *eeprom)
{
    const uint8_t count_match = eeprom->config[CONFIG_COUNT_MATCH];
    uint32_t limit = 0;

    memcpy(&limit, atecc_slot(eeprom, count_match >> 4), sizeof limit);
    return count_match & 1 && !slot_is_private(eeprom, count_match >> 4)
               ? MIN(limit & ~UINT32_C(31), ATECC_COUNTER_MAX)
               : ATECC_COUNTER_MAX;
}

bool count_use(Command *command, uint32_t slot)
{
    AteccEeprom *eeprom = command->eeprom;
    const uint32_t count = atecc_counter(eeprom, 0);

    if (!(slot_config(eeprom, slot) & SLOT_LIMITED_USE) || !data_is_locked(eeprom)) {
        return true;
    }
    if (count >= use_limit(eeprom)) {
        return refuse(
            command, "slot %u is used up: counter 0 is at its limit (SlotConfig.LimitedUse)", slot);
    }
    atecc_put_counter(eeprom, 0, count + 1);
    return true;
}

static uint32_t key_config_in_force(const Command *command, uint32_t slot)
{
    return data_is_locked(command->eeprom) ? key_config(command->eeprom, slot) : 0;
}

bool need_random_nonce(Command *command, uint32_t slot, bool is_fresh)
{
    return is_fresh || !(key_config_in_force(command, slot) & KEY_REQ_RANDOM) ||
           refuse(command, "slot %u needs a random nonce in TempKey (KeyConfig.ReqRandom)", slot);
}

bool use_key(Command *command, uint32_t slot)
{
    if (key_config_in_force(command, slot) & KEY_PERSISTENT_DISABLE && !command->latches->is_set) {
        return refuse(command,
                      "slot %u is off until the latch is set (KeyConfig.PersistentDisable)", slot);
    }
    return need_config_locked(command) && need_authorization(command, slot) &&
           count_use(command, slot);
}

bool use_symmetric_key(Command *command, uint32_t slot, bool is_fresh)
{
    return need_slot_number(command, slot) && need_config_locked(command) &&
           need_not_private(command, slot) && need_random_nonce(command, slot, is_fresh) &&
           use_key(command, slot);
}

bool read_public_key(Command *command, uint32_t slot, uint8_t point[P256_PAIR_SIZE])
{
    const uint8_t *stored = NULL;

    if (!need_slot_number(command, slot) || !need_config_locked(command) ||
        !need_not_private(command, slot)) {
        return false;
    }
    if (slot < ATECC_FIRST_LARGE_SLOT) {
        return refuse(command, "slot %u is too small for a public key", slot);
    }
    if (slot_key_type(command->eeprom, slot) != KEY_TYPE_P256) {
        return refuse(command, "slot %u is not for a P-256 key (KeyConfig.KeyType)", slot);
    }
    stored = atecc_slot(command->eeprom, slot) + ATECC_KEY_PAD;
    memcpy(point, stored, P256_SIZE);
    memcpy(point + P256_SIZE, stored + ATECC_PADDED_KEY, P256_SIZE);
    return true;
}
