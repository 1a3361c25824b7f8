/* Verify and SecureBoot. */
#include "machines/parts/atecc/command.h"

enum { STORED, VALIDATE_EXTERNAL, EXTERNAL, VALIDATE, INVALIDATE = 7 };
enum { WITH_MAC = 0x80, OTHER_DATA_SIZE = 19, OTHER_DATA_INVALIDATES = 17 };

static bool use_public_key(Command *command, uint32_t slot, bool is_fresh, uint8_t *point)
{
    if (!read_public_key(command, slot, point)) {
        return false;
    }
    if (atecc_slot_needs_validation(command->eeprom, slot) &&
        !atecc_slot_is_validated(command->eeprom, slot)) {
        return refuse(command, "the key in slot %u has not been validated (KeyConfig.PubInfo)",
                      slot);
    }
    return need_point(command, point) && need_random_nonce(command, slot, is_fresh) &&
           use_key(command, slot);
}

static bool check_signature(Command *command, const uint8_t *point, const uint8_t *digest,
                            const uint8_t *signature)
{
    return p256_verify(point, digest, signature) ||
           miscompare(command, "the signature is not of that message by that key");
}

/* What the parent key has signed about the key in a slot. */
static bool take_validation_message(Command *command, uint32_t operation, uint8_t *digest)
{
    const uint8_t opcode = OPCODE_SIGN;
    const uint8_t *other = command->data + P256_PAIR_SIZE;
    const TempKey *temp_key = &command->ram->temp_key;
    const uint32_t slot = command->param2;
    const bool is_certificate = operation == VALIDATE_EXTERNAL;

    if (!atecc_slot_needs_validation(command->eeprom, slot)) {
        return refuse(command, "slot %u has no key that takes validation (KeyConfig.PubInfo)",
                      slot);
    }
    if (!spend_temp_key(command)) {
        return false;
    }
    if (!(is_certificate ? temp_key->by_public_hash : temp_key->by_gen_key) ||
        temp_key->key_id != slot) {
        return refuse(command, "TempKey must be a digest of the key in slot %u, by %s", slot,
                      is_certificate ? "SHA, as X509format lays down" : "GenKey");
    }
    if (is_certificate) {
        memcpy(digest, temp_key->value, ATECC_BLOCK);
        return true;
    }
    if ((other[OTHER_DATA_INVALIDATES] & 1) != (operation == INVALIDATE)) {
        return refuse(command, "the signature is for the opposite change (OtherData[17])");
    }
    HASH_PIECES(digest, {temp_key->value, ATECC_BLOCK}, {&opcode, 1}, {other, 10},
                {command->serial + 8, 1}, {other + 10, 4}, {command->serial, 2}, {other + 14, 5});
    return true;
}

static bool take_key_and_message(Command *command, uint32_t operation, uint8_t *point,
                                 uint8_t *digest)
{
    const uint32_t slot = command->param2;
    const bool is_fresh =
        !(command->mode & MESSAGE_IN_DIGEST_BUFFER) && has_random_temp_key(command);

    switch (operation) {
    case STORED:
        return need_size(command, P256_PAIR_SIZE) && take_message(command, digest) &&
               use_public_key(command, slot, is_fresh, point);
    case EXTERNAL:
        if (!need_size(command, 2 * P256_PAIR_SIZE)) {
            return false;
        }
        memcpy(point, command->data + P256_PAIR_SIZE, P256_PAIR_SIZE);
        return (command->param2 == KEY_TYPE_P256 ||
                malformed(command, "curve %u is not P-256, which is 4", command->param2)) &&
               take_message(command, digest) && need_point(command, point);
    case VALIDATE_EXTERNAL:
    case VALIDATE:
    case INVALIDATE:
        return need_size(command,
                         P256_PAIR_SIZE + (operation == VALIDATE_EXTERNAL ? 0 : OTHER_DATA_SIZE)) &&
               need_slot_number(command, slot) &&
               take_validation_message(command, operation, digest) &&
               use_public_key(command, slot_read_key(command->eeprom, slot), is_fresh, point);
    default:
        return malformed(command, "there is no mode %u", operation);
    }
}

bool atecc_verify(Command *command)
{
    const uint32_t operation = command->mode & 7;
    AteccRam *ram = command->ram;
    const uint8_t *host_nonce =
        ram->digest_buffer + (command->mode & MESSAGE_IN_DIGEST_BUFFER ? ATECC_BLOCK : 0);
    const uint8_t *io_key = NULL;
    uint8_t point[P256_PAIR_SIZE];
    uint8_t digest[ATECC_BLOCK];

    if (command->mode & WITH_MAC && operation != STORED && operation != EXTERNAL) {
        return malformed(command, "only the stored and external modes answer with a MAC");
    }
    if ((command->mode & WITH_MAC && !need_io_key(command, &io_key)) ||
        !take_key_and_message(command, operation, point, digest)) {
        return false;
    }
    ram->is_authorized &= operation != STORED;
    if (!check_signature(command, point, digest, command->data)) {
        return false;
    }
    if (operation == STORED) {
        ram->is_authorized = true;
        ram->authorized_by = (uint8_t)command->param2;
    } else if (operation != EXTERNAL) {
        atecc_mark_public_key(command->eeprom, command->param2, operation != INVALIDATE);
    }
    if (!io_key) {
        return true;
    }
    HASH_PIECES(digest, {io_key, ATECC_BLOCK}, {digest, ATECC_BLOCK}, {host_nonce, ATECC_BLOCK},
                {command->data, P256_PAIR_SIZE}, {command->header, HEADER_SIZE});
    return command_reply(command, digest, ATECC_BLOCK);
}

enum { BOOT_FULL = 5, BOOT_STORED, BOOT_COPY, BOOT_BARS_FURTHER = 0x40 };
/* The configuration's SecureBoot field. */
enum { BOOT_OFF, BOOT_KEEPS_NOTHING, BOOT_KEEPS_SIGNATURE, BOOT_KEEPS_DIGEST };
enum { BOOT_SETS_LATCH = 0x08, BOOT_NEEDS_RANDOM = 0x10 };

typedef struct {
    uint32_t operation, keeps, slot, key_slot;
    uint8_t digest[ATECC_BLOCK];
    const uint8_t *signature; /* NULL if a stored digest stands in for it */
    uint8_t session_key[ATECC_BLOCK];
} Boot;

static bool decrypt_boot_digest(Command *command, uint32_t settings, Boot *boot)
{
    const TempKey *temp_key = &command->ram->temp_key;
    const uint8_t *io_key = NULL;

    if (settings & BOOT_NEEDS_RANDOM &&
        (!(command->mode & WITH_MAC) || !has_random_temp_key(command))) {
        return refuse(command,
                      "it needs an encrypted digest and a random nonce (SecureBoot.RandNonce)");
    }
    if (!(command->mode & WITH_MAC)) {
        return true;
    }
    if (!need_io_key(command, &io_key) || !spend_temp_key(command)) {
        return false;
    }
    HASH_PIECES(boot->session_key, {io_key, ATECC_BLOCK}, {temp_key->value, ATECC_BLOCK});
    memxor(boot->digest, boot->session_key, ATECC_BLOCK);
    return true;
}

static bool check_boot(Command *command, Boot *boot)
{
    const bool keeps_digest = boot->keeps == BOOT_KEEPS_DIGEST;
    const uint32_t kept_size = keeps_digest ? ATECC_BLOCK : P256_PAIR_SIZE;
    uint8_t *kept = atecc_slot(command->eeprom, boot->slot);
    uint8_t point[P256_PAIR_SIZE];

    if (boot->operation != BOOT_FULL) {
        if (boot->keeps == BOOT_KEEPS_NOTHING || kept_size > atecc_slot_size(boot->slot)) {
            return refuse(command, "no slot keeps a digest or a signature (SecureBoot.Mode)");
        }
        if (!need_not_private(command, boot->slot) ||
            (boot->operation == BOOT_COPY && !need_slot_unlocked(command, boot->slot))) {
            return false;
        }
    }
    if (boot->operation == BOOT_STORED) {
        boot->signature = keeps_digest ? NULL : kept;
    }
    if (boot->operation == BOOT_STORED && keeps_digest) {
        return memcmp(kept, boot->digest, ATECC_BLOCK) == 0 ||
               miscompare(command, "the digest is not the one in slot %u", boot->slot);
    }
    if (!use_public_key(command, boot->key_slot, true, point) ||
        !check_signature(command, point, boot->digest, boot->signature)) {
        return false;
    }
    if (boot->operation == BOOT_COPY) {
        memcpy(kept, keeps_digest ? boot->digest : boot->signature, kept_size);
        atecc_mark_public_key(command->eeprom, boot->slot, false);
    }
    return true;
}

bool atecc_secure_boot(Command *command)
{
    const uint32_t settings = config_word(command->eeprom, CONFIG_SECURE_BOOT);
    Boot boot = {command->mode & 7, settings & 3, settings >> 8 & 15, settings >> 12,
                 .signature = command->data + ATECC_BLOCK};
    uint8_t mac[ATECC_BLOCK];

    if (boot.operation < BOOT_FULL) {
        return malformed(command, "there is no mode %u", boot.operation);
    }
    if (((boot.operation != BOOT_STORED || command->size != ATECC_BLOCK) &&
         !need_size(command, ATECC_BLOCK + P256_PAIR_SIZE)) ||
        !need_data_locked(command)) {
        return false;
    }
    if (boot.keeps == BOOT_OFF) {
        return refuse(command, "secure boot is off (SecureBoot.Mode)");
    }
    if (command->latches->bars_secure_boot) {
        return refuse(command, "an earlier SecureBoot has barred it until the next power-up");
    }
    command->latches->bars_secure_boot = command->mode & BOOT_BARS_FURTHER;
    memcpy(boot.digest, command->data, ATECC_BLOCK);
    if (!decrypt_boot_digest(command, settings, &boot) || !check_boot(command, &boot)) {
        return false;
    }
    command->latches->is_set |= !!(settings & BOOT_SETS_LATCH);
    if (!(command->mode & WITH_MAC)) {
        return true;
    }
    HASH_PIECES(mac, {boot.session_key, ATECC_BLOCK}, {boot.digest, ATECC_BLOCK},
                {boot.signature, boot.signature ? P256_PAIR_SIZE : 0},
                {command->header, HEADER_SIZE});
    return command_reply(command, mac, sizeof mac);
}
