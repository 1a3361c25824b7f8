/* GenKey, Sign and ECDH. */
#include "machines/parts/atecc/command.h"

static bool need_private_slot(Command *command, uint32_t slot)
{
    if (!need_slot_number(command, slot) || !need_config_locked(command)) {
        return false;
    }
    if (!slot_is_private(command->eeprom, slot)) {
        return refuse(command, "slot %u is not for a private key (KeyConfig.Private)", slot);
    }
    return slot_key_type(command->eeprom, slot) == KEY_TYPE_P256 ||
           refuse(command, "slot %u is not for a P-256 key (KeyConfig.KeyType)", slot);
}

/* Of GenKey and Sign; the data sheet does not ask it of ECDH. */
static bool need_secret_slot(Command *command, uint32_t slot)
{
    return slot_config(command->eeprom, slot) & SLOT_IS_SECRET ||
           refuse(command, "slot %u is for a private key, but is not secret (SlotConfig.IsSecret)",
                  slot);
}

static bool find_private_key(Command *command, uint32_t slot, const uint8_t **key)
{
    if (!need_private_slot(command, slot)) {
        return false;
    }
    *key = atecc_slot(command->eeprom, slot) + ATECC_KEY_PAD;
    return p256_is_private_key(*key) ||
           refuse(command, "slot %u has no key yet: GenKey or PrivWrite makes one", slot);
}

static bool create_key(Command *command, uint32_t slot, uint8_t *point)
{
    AteccEeprom *eeprom = command->eeprom;
    uint8_t key[P256_SIZE];

    p256_generate(&command->random, key);
    if (slot == KEY_ID_TEMPKEY) {
        if (!need_config_locked(command)) {
            return false;
        }
        load_temp_key(command, key, sizeof key, false);
        command->ram->temp_key.is_private_key = true;
    } else if (!need_private_slot(command, slot) || !need_secret_slot(command, slot) ||
               !need_slot_unlocked(command, slot) || !need_authorization(command, slot)) {
        return false;
    } else if (data_is_locked(eeprom) && !(slot_config(eeprom, slot) & SLOT_GEN_KEY)) {
        return refuse(command, "slot %u does not allow a new key (SlotConfig.WriteConfig)", slot);
    } else {
        atecc_put_private_key(eeprom, slot, key);
    }
    p256_public_key(key, point);
    return true;
}

static bool compute_public_key(Command *command, uint32_t slot, uint8_t *point)
{
    const uint8_t *key = NULL;

    if (!find_private_key(command, slot, &key) || !need_secret_slot(command, slot)) {
        return false;
    }
    if (data_is_locked(command->eeprom) && !(key_config(command->eeprom, slot) & KEY_PUB_INFO)) {
        return refuse(command, "slot %u does not give out its public key (KeyConfig.PubInfo)",
                      slot);
    }
    p256_public_key(key, point);
    return true;
}

static void digest_public_key(Command *command, const uint8_t *parameters, const uint8_t *point)
{
    TempKey *temp_key = &command->ram->temp_key;

    HASH_PIECES(temp_key->value, {temp_key->value, ATECC_BLOCK}, {command->header, 1},
                {parameters, 3}, SERIAL_PIECES(command), {NULL, 25}, {point, P256_PAIR_SIZE});
    temp_key->by_gen_dig = temp_key->by_public_hash = false;
    temp_key->by_gen_key = true;
    temp_key->key_id = (uint8_t)command->param2;
}

bool atecc_gen_key(Command *command)
{
    enum { CREATES = 0x04, DIGESTS = 0x08, DIGESTS_STORED = 0x10, OTHER_DATA_SIZE = 3 };
    const uint32_t slot = command->param2;
    uint8_t point[P256_PAIR_SIZE];

    if (((command->size || command->mode & DIGESTS_STORED) &&
         !need_size(command, OTHER_DATA_SIZE)) ||
        (command->mode & (DIGESTS | DIGESTS_STORED) &&
         (!need_slot_number(command, slot) || !need_temp_key(command) ||
          !need_random_nonce(command, slot, has_random_temp_key(command))))) {
        return false;
    }
    if (command->mode & DIGESTS_STORED) {
        if (!read_public_key(command, slot, point)) {
            return false;
        }
        digest_public_key(command, command->data, point);
        return true;
    }
    if (!(command->mode & CREATES ? create_key : compute_public_key)(command, slot, point)) {
        return false;
    }
    if (command->mode & DIGESTS) {
        digest_public_key(command, command->header + 1, point);
    }
    return command_reply(command, point, sizeof point);
}

/* The chip vouches for TempKey, and for the settings of the slot that went into it. */
static bool take_internal_message(Command *command, uint8_t *digest)
{
    enum { FOR_INVALIDATING = 1, WITH_SERIAL = 0x40 };
    const AteccEeprom *eeprom = command->eeprom;
    const TempKey *temp_key = &command->ram->temp_key;
    const uint32_t slot = temp_key->key_id;
    const uint32_t settings = slot_config(eeprom, slot) | key_config(eeprom, slot) << 16;
    const uint8_t flags = temp_key_flags(temp_key);
    const uint8_t tail[] = {!slot_is_locked(eeprom, slot), command->mode & FOR_INVALIDATING, 0};
    const bool with_serial = command->mode & WITH_SERIAL;

    if (!spend_temp_key(command)) {
        return false;
    }
    if (!temp_key->by_gen_dig && !temp_key->by_gen_key) {
        return refuse(command, "an internal message must come from GenDig or GenKey");
    }
    HASH_PIECES(digest, {temp_key->value, ATECC_BLOCK}, {command->header, HEADER_SIZE},
                {&settings, sizeof settings}, {&flags, 1}, {NULL, 2}, {command->serial + 8, 1},
                {with_serial ? command->serial + 4 : NULL, 4}, {command->serial, 2},
                {with_serial ? command->serial + 2 : NULL, 2}, {tail, sizeof tail});
    return true;
}

bool atecc_sign(Command *command)
{
    enum { EXTERNAL = 0x80 };
    const uint32_t slot = command->param2;
    const bool is_external = command->mode & EXTERNAL;
    const uint8_t *key = NULL;
    uint8_t digest[ATECC_BLOCK];
    uint8_t signature[P256_PAIR_SIZE];

    if (!need_size(command, 0) || !find_private_key(command, slot, &key) ||
        !need_secret_slot(command, slot) || !need_data_locked(command)) {
        return false;
    }
    if (!(slot_config(command->eeprom, slot) &
          (is_external ? SLOT_SIGNS_EXTERNAL : SLOT_SIGNS_INTERNAL))) {
        return refuse(command, "slot %u does not sign %s messages (SlotConfig.ReadKey)", slot,
                      is_external ? "external" : "internal");
    }
    if (!(is_external ? take_message : take_internal_message)(command, digest) ||
        !use_key(command, slot)) {
        return false;
    }
    p256_sign(&command->random, key, digest, signature);
    return command_reply(command, signature, sizeof signature);
}

enum { ECDH_FROM_TEMPKEY = 1, ECDH_ENCRYPTS = 2 };
enum { TO_WHERE_THE_SLOT_SAYS, TO_SLOT, TO_TEMPKEY, TO_HOST };

static bool take_ecdh_key(Command *command, const uint8_t **key)
{
    TempKey *temp_key = &command->ram->temp_key;
    const uint32_t slot = command->param2;

    if (command->mode & ECDH_FROM_TEMPKEY) {
        const bool is_key = temp_key->is_valid && temp_key->is_private_key;

        *key = temp_key->value;
        temp_key->is_valid = false;
        return is_key || refuse(command, "TempKey holds no private key from GenKey");
    }
    if (!find_private_key(command, slot, key) || !need_data_locked(command)) {
        return false;
    }
    if (!(slot_config(command->eeprom, slot) & SLOT_ECDH)) {
        return refuse(command, "slot %u does not allow ECDH (SlotConfig.ReadKey)", slot);
    }
    return use_key(command, slot);
}

/* A slot that the configuration itself names needs no leave to be written. */
static bool store_secret(Command *command, const uint8_t *secret, bool is_configured)
{
    AteccEeprom *eeprom = command->eeprom;
    const uint32_t slot = command->param2 | (command->mode & ECDH_FROM_TEMPKEY ? 0U : 1U);

    if (is_configured
            ? !need_slot_unlocked(command, slot) ||
                  (slot_key_type(eeprom, slot) == KEY_TYPE_P256 && !need_not_private(command, slot))
            : !need_free_writing(command, slot, P256_SIZE)) {
        return false;
    }
    memcpy(atecc_slot(eeprom, slot), secret, P256_SIZE);
    atecc_mark_public_key(eeprom, slot, false);
    return true;
}

bool atecc_ecdh(Command *command)
{
    const uint32_t target = command->mode >> 2;
    const bool encrypts = command->mode & ECDH_ENCRYPTS ||
                          output_protection(command, OPTION_ECDH_SHIFT) == OUTPUT_ENCRYPTED;
    const uint8_t *key = NULL;
    uint8_t secret[P256_SIZE];

    if (!need_size(command, P256_PAIR_SIZE) || !need_point(command, command->data) ||
        !take_ecdh_key(command, &key)) {
        return false;
    }
    p256_agree(key, command->data, secret);
    if (!(command->mode & ECDH_FROM_TEMPKEY) &&
        slot_config(command->eeprom, command->param2) & SLOT_ECDH_TO_SLOT) {
        return target <= TO_SLOT
                   ? store_secret(command, secret, true)
                   : refuse(command,
                            "the secret of slot %u must go to slot %u (SlotConfig.ReadKey)",
                            command->param2, command->param2 | 1U);
    }
    if (target == TO_SLOT) {
        return store_secret(command, secret, false);
    }
    if (target == TO_TEMPKEY) {
        load_temp_key(command, secret, sizeof secret, true);
        return true;
    }
    return need_output_allowed(command, OPTION_ECDH_SHIFT, encrypts) &&
           (encrypts ? command_reply_encrypted(command, secret, sizeof secret)
                     : command_reply(command, secret, sizeof secret));
}
