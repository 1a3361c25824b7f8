/* AES and KDF. */
#include <nettle/aes.h>
#include <nettle/hmac.h>

#include "machines/parts/atecc/command.h"

/* GCM's product, in which the first bit is the lowest power. */
static void galois_multiply(const uint8_t *a, const uint8_t *b, uint8_t *product)
{
    uint8_t shifted[AES_BLOCK_SIZE];

    memcpy(shifted, a, sizeof shifted);
    memset(product, 0, AES_BLOCK_SIZE);
    for (uint32_t bit = 0; bit < 8 * AES_BLOCK_SIZE; bit++) {
        const bool overflows = shifted[AES_BLOCK_SIZE - 1] & 1;

        if (b[bit / 8] << bit % 8 & 0x80) {
            memxor(product, shifted, AES_BLOCK_SIZE);
        }
        for (uint32_t i = AES_BLOCK_SIZE - 1; i > 0; i--) {
            shifted[i] = (uint8_t)(shifted[i] >> 1 | shifted[i - 1] << 7);
        }
        shifted[0] = shifted[0] >> 1 ^ (overflows ? 0xe1 : 0);
    }
}

static void cipher_block(const uint8_t *key, bool decrypts, const uint8_t *in, uint8_t *out)
{
    struct aes128_ctx cipher;

    (decrypts ? aes128_set_decrypt_key : aes128_set_encrypt_key)(&cipher, key);
    (decrypts ? aes128_decrypt : aes128_encrypt)(&cipher, AES_BLOCK_SIZE, out, in);
}

static bool need_aes_slot(Command *command, uint32_t slot)
{
    return slot_key_type(command->eeprom, slot) == KEY_TYPE_AES ||
           refuse(command, "slot %u is not for AES keys (KeyConfig.KeyType)", slot);
}

static bool need_length(Command *command, Piece source, size_t size)
{
    return size <= source.size ||
           refuse(command, "it needs %zu bytes of a source that has %zu", size, source.size);
}

static bool take_slot(Command *command, uint32_t slot, Piece *source)
{
    if (!use_symmetric_key(command, slot, has_random_temp_key(command))) {
        return false;
    }
    *source = (Piece){atecc_slot(command->eeprom, slot), atecc_slot_size(slot)};
    return true;
}

static bool take_temp_key(Command *command, uint32_t offset, Piece *source)
{
    const TempKey *temp_key = &command->ram->temp_key;
    const uint32_t loaded = temp_key->has_upper_half ? 2 * ATECC_BLOCK : ATECC_BLOCK;

    *source = (Piece){temp_key->value + offset, loaded - offset};
    return need_temp_key(command) &&
           (source->size || refuse(command, "the upper half of TempKey has not been loaded"));
}

static bool cipher_with(Command *command, Piece keys, size_t index, bool decrypts,
                        const uint8_t *in, uint8_t *out)
{
    if (!need_length(command, keys, (index + 1) * AES128_KEY_SIZE)) {
        return false;
    }
    cipher_block((const uint8_t *)keys.bytes + index * AES128_KEY_SIZE, decrypts, in, out);
    return true;
}

bool atecc_aes(Command *command)
{
    enum { ENCRYPT, DECRYPT, MULTIPLY = 3 };
    const uint32_t operation = command->mode & 7;
    uint8_t block[AES_BLOCK_SIZE];
    Piece keys;

    if (operation > DECRYPT && operation != MULTIPLY) {
        return malformed(command, "there is no mode %u", operation);
    }
    if (!need_aes_enabled(command) ||
        !need_size(command, operation == MULTIPLY ? 2 * AES_BLOCK_SIZE : AES_BLOCK_SIZE)) {
        return false;
    }
    if (operation == MULTIPLY) {
        galois_multiply(command->data, command->data + AES_BLOCK_SIZE, block);
        return command_reply(command, block, sizeof block);
    }
    return (command->param2 == KEY_ID_TEMPKEY ? take_temp_key(command, 0, &keys)
                                              : take_slot(command, command->param2, &keys) &&
                                                    need_aes_slot(command, command->param2)) &&
           cipher_with(command, keys, command->mode >> 6, operation == DECRYPT, command->data,
                       block) &&
           command_reply(command, block, sizeof block);
}

enum { FROM_TEMPKEY, FROM_UPPER_TEMPKEY, FROM_SLOT, FROM_ALTERNATE_KEY };
enum { TO_TEMPKEY, TO_UPPER_TEMPKEY, TO_SLOT, TO_ALTERNATE_KEY, TO_HOST, TO_HOST_ENCRYPTED };
enum { KDF_PRF, KDF_AES, KDF_HKDF };
enum { DETAILS_SIZE = 4, LONGEST_MESSAGE = 128 };

typedef struct {
    const uint8_t *details;
    Piece key, message;
    uint8_t output[2 * ATECC_BLOCK];
    uint32_t size;
} Derivation;

static bool take_kdf_key(Command *command, Piece *key)
{
    switch (command->mode & 3) {
    case FROM_TEMPKEY:
        return take_temp_key(command, 0, key);
    case FROM_UPPER_TEMPKEY:
        return take_temp_key(command, ATECC_BLOCK, key);
    case FROM_SLOT:
        return take_slot(command, command->param2 & 0xff, key);
    default:
        *key = (Piece){command->ram->alternate_key, ATECC_BLOCK};
        return command->ram->has_alternate_key ||
               refuse(command, "the alternate key buffer is empty");
    }
}

static void hmac_of(Piece key, Piece first, Piece second, uint8_t *mac)
{
    struct hmac_sha256_ctx hmac;

    hmac_sha256_set_key(&hmac, key.size, key.bytes);
    hmac_sha256_update(&hmac, first.size, first.bytes);
    hmac_sha256_update(&hmac, second.size, second.bytes);
    hmac_sha256_digest(&hmac, SHA256_DIGEST_SIZE, mac);
}

/* TLS 1.2's P_SHA256. */
static bool derive_by_prf(Command *command, Derivation *kdf)
{
    enum { LONG_OUTPUT = 1, AEAD_MODES = 6 };
    const size_t key_size = 16 * ((size_t)(kdf->details[0] & 3) + 1);
    uint8_t chain[SHA256_DIGEST_SIZE];
    Piece link = kdf->message;

    if (kdf->details[1] & AEAD_MODES) {
        return command_not_modelled(command, "the AEAD modes of KDF");
    }
    if (!take_kdf_key(command, &kdf->key) || !need_length(command, kdf->key, key_size)) {
        return false;
    }
    kdf->key.size = key_size;
    kdf->size = kdf->details[1] & LONG_OUTPUT ? 2 * ATECC_BLOCK : ATECC_BLOCK;
    for (uint32_t done = 0; done < kdf->size; done += ATECC_BLOCK) {
        hmac_of(kdf->key, link, (Piece){"", 0}, chain);
        link = (Piece){chain, sizeof chain};
        hmac_of(kdf->key, link, kdf->message, kdf->output + done);
    }
    return true;
}

static bool derive_by_aes(Command *command, Derivation *kdf)
{
    if (!need_aes_enabled(command)) {
        return false;
    }
    if (!(config_word(command->eeprom, CONFIG_CHIP_OPTIONS) & OPTION_KDF_AES)) {
        return refuse(command, "its AES mode is off (ChipOptions)");
    }
    return take_kdf_key(command, &kdf->key) &&
           ((command->mode & 3) != FROM_SLOT || need_aes_slot(command, command->param2 & 0xff)) &&
           cipher_with(command, kdf->key, kdf->details[0] & 3, false, kdf->message.bytes,
                       kdf->output);
}

static bool take_hkdf_message(Command *command, const Derivation *kdf, Piece *message)
{
    enum { IN_SLOT, IN_TEMPKEY, IN_INPUT };
    const uint8_t *config = command->eeprom->config;
    const uint32_t iv_at = config[CONFIG_KDF_IV_AT];

    *message = kdf->message;
    switch (kdf->details[0] & 3) {
    case IN_SLOT:
        return take_slot(command, kdf->details[1] & 15, message);
    case IN_TEMPKEY:
        return take_temp_key(command, 0, message);
    case IN_INPUT:
        return true;
    default:
        return (iv_at + 2 <= message->size &&
                memcmp((const uint8_t *)message->bytes + iv_at, config + CONFIG_KDF_IV, 2) == 0) ||
               refuse(command, "the message lacks KdfIvStr at byte %u (KdfIvLoc)", iv_at);
    }
}

/* One HMAC, which is either of HKDF's steps. */
static bool derive_by_hkdf(Command *command, Derivation *kdf)
{
    enum { ZERO_KEY = 4 };
    static const uint8_t zeros[ATECC_BLOCK];
    Piece message;

    kdf->key.bytes = zeros;
    if ((!(kdf->details[0] & ZERO_KEY) && !take_kdf_key(command, &kdf->key)) ||
        !take_hkdf_message(command, kdf, &message) ||
        !need_length(command, message, kdf->details[3])) {
        return false;
    }
    kdf->key.size = ATECC_BLOCK;
    message =
        kdf->details[3] ? (Piece){message.bytes, kdf->details[3]} : (Piece){zeros, sizeof zeros};
    hmac_of(kdf->key, message, (Piece){"", 0}, kdf->output);
    return true;
}

static void load_upper_half(TempKey *temp_key, const uint8_t *value)
{
    memcpy(temp_key->value + ATECC_BLOCK, value, ATECC_BLOCK);
    temp_key->has_upper_half = true;
}

static bool deliver(Command *command, const Derivation *kdf, uint32_t target)
{
    const uint32_t slot = command->param2 >> 8;
    AteccRam *ram = command->ram;
    const TempKey before = ram->temp_key;

    if (kdf->size > ATECC_BLOCK && (target == TO_UPPER_TEMPKEY || target == TO_ALTERNATE_KEY)) {
        return malformed(command, "64 bytes do not fit in that target");
    }
    switch (target) {
    case TO_TEMPKEY:
        load_temp_key(command, kdf->output, kdf->size, true);
        if (kdf->size == ATECC_BLOCK && before.is_valid && before.has_upper_half) {
            load_upper_half(&ram->temp_key, before.value + ATECC_BLOCK);
        }
        return true;
    case TO_UPPER_TEMPKEY:
        if (!need_temp_key(command)) {
            return false;
        }
        load_upper_half(&ram->temp_key, kdf->output);
        return true;
    case TO_SLOT:
        if (!need_free_writing(command, slot, kdf->size)) {
            return false;
        }
        if (!(key_config(command->eeprom, slot) & KEY_PUB_INFO)) {
            return refuse(command, "slot %u does not take results of KDF (KeyConfig.PubInfo)",
                          slot);
        }
        memcpy(atecc_slot(command->eeprom, slot), kdf->output, kdf->size);
        atecc_mark_public_key(command->eeprom, slot, false);
        return true;
    case TO_ALTERNATE_KEY:
        memcpy(ram->alternate_key, kdf->output, ATECC_BLOCK);
        ram->has_alternate_key = true;
        return true;
    default:
        return need_output_allowed(command, OPTION_KDF_SHIFT, target == TO_HOST_ENCRYPTED) &&
               (target == TO_HOST ? command_reply(command, kdf->output, kdf->size)
                                  : command_reply_encrypted(command, kdf->output, kdf->size));
    }
}

bool atecc_kdf(Command *command)
{
    static bool (*const derive[])(Command *, Derivation *) = {
        [KDF_PRF] = derive_by_prf, [KDF_AES] = derive_by_aes, [KDF_HKDF] = derive_by_hkdf};
    const uint32_t algorithm = command->mode >> 5;
    const uint32_t target = command->mode >> 2 & 7;
    Derivation kdf = {.details = command->data, .size = ATECC_BLOCK};
    uint32_t length = 0;
    bool is_sent = true;

    if (algorithm > KDF_HKDF || target > TO_HOST_ENCRYPTED) {
        return malformed(command, "there is no mode 0x%02x", command->mode);
    }
    if (command->size < DETAILS_SIZE) {
        return need_size(command, DETAILS_SIZE);
    }
    length = algorithm == KDF_AES ? AES_BLOCK_SIZE : kdf.details[3];
    is_sent = algorithm != KDF_HKDF || kdf.details[0] & 2;
    if (length > LONGEST_MESSAGE) {
        return malformed(command, "a message has up to 128 bytes, not %u", length);
    }
    kdf.message = (Piece){command->data + DETAILS_SIZE, length};
    return (!is_sent || need_size(command, DETAILS_SIZE + length)) &&
           derive[algorithm](command, &kdf) && deliver(command, &kdf, target);
}
