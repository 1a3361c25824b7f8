/* Read, Write, PrivWrite, Lock and UpdateExtra. */
#include "emulator/util/packet.h"
#include "machines/parts/atecc/command.h"

enum { MODE_ZONE = 3, MODE_ENCRYPTED = 0x40, MODE_WHOLE_BLOCK = 0x80 };

typedef struct {
    uint32_t zone, slot;
    uint32_t offset, size; /* in the zone or the slot */
    uint32_t stored;       /* less than `size` in a slot's last block */
    uint8_t *bytes;
} Place;

static bool locate(Command *command, Place *place)
{
    const uint32_t address = command->param2;
    const bool is_data = (command->mode & MODE_ZONE) == ZONE_DATA;
    const uint32_t block = is_data ? address >> 8 : address >> 3;
    AteccEeprom *eeprom = command->eeprom;
    uint32_t room = 0;

    place->zone = command->mode & MODE_ZONE;
    place->slot = address >> 3 & 15;
    place->size = command->mode & MODE_WHOLE_BLOCK ? ATECC_BLOCK : ATECC_WORD;
    place->offset =
        block * ATECC_BLOCK + (place->size == ATECC_WORD ? address % 8 * ATECC_WORD : 0);
    if (place->zone > ZONE_DATA) {
        return malformed(command, "there is no zone 3");
    }
    room = is_data ? atecc_slot_size(place->slot)
                   : (place->zone == ZONE_OTP ? ATECC_OTP_SIZE : ATECC_CONFIG_SIZE);
    if (place->offset >= room || (is_data && address & 0x80)) {
        return malformed(command, "address 0x%04x is past the end of its %s", address,
                         is_data ? "slot" : "zone");
    }
    place->stored = MIN(place->size, room - place->offset);
    place->bytes = is_data ? atecc_slot(eeprom, place->slot)
                           : (place->zone == ZONE_OTP ? eeprom->otp : eeprom->config);
    place->bytes += place->offset;
    return true;
}

static bool guard_read(Command *command, const Place *place, uint8_t *bytes)
{
    const uint32_t slot = place->slot;
    const uint32_t config = slot_config(command->eeprom, slot);

    if (!need_not_private(command, slot) || !need_authorization(command, slot)) {
        return false;
    }
    if (!(config & (SLOT_IS_SECRET | SLOT_ENCRYPT_READ))) {
        return true;
    }
    if (!(config & SLOT_ENCRYPT_READ)) {
        return refuse(command, "slot %u is secret (SlotConfig.IsSecret)", slot);
    }
    if (place->size != ATECC_BLOCK) {
        return refuse(command, "slot %u is read in encrypted blocks (SlotConfig.EncryptRead)",
                      slot);
    }
    if (!spend_session_key(command, slot_read_key(command->eeprom, slot), "ReadKey")) {
        return false;
    }
    memxor(bytes, command->ram->temp_key.value, ATECC_BLOCK);
    return !command->ram->temp_key.is_input ||
           refuse(command, "an encrypted read needs a random nonce (TempKey.SourceFlag)");
}

bool atecc_read(Command *command)
{
    uint8_t bytes[ATECC_BLOCK] = {0};
    Place place;

    if (!need_size(command, 0) || !locate(command, &place)) {
        return false;
    }
    memcpy(bytes, place.bytes, place.stored);
    return (place.zone == ZONE_CONFIG || need_data_locked(command)) &&
           (place.zone != ZONE_DATA || guard_read(command, &place, bytes)) &&
           command_reply(command, bytes, place.size);
}

/* `plain` starts as the bytes that were sent, and the MAC follows those. */
static bool decrypt_and_check(Command *command, uint32_t slot, uint8_t *plain, uint32_t size)
{
    const uint8_t *session_key = command->ram->temp_key.value;
    uint8_t digest[ATECC_BLOCK];

    if (command->size != size + ATECC_BLOCK) {
        return refuse(command,
                      "slot %u takes only encrypted blocks with a MAC (SlotConfig.WriteConfig)",
                      slot);
    }
    if (!spend_session_key(command, slot_write_key(command->eeprom, slot), "WriteKey")) {
        return false;
    }
    HASH_PIECES(digest, {session_key, ATECC_BLOCK});
    memxor(plain, session_key, ATECC_BLOCK);
    memxor(plain + ATECC_BLOCK, digest, size - ATECC_BLOCK);
    command_digest(command, session_key, command->header, (Piece){plain, size}, digest);
    return memcmp(digest, command->data + size, ATECC_BLOCK) == 0 ||
           refuse(command, "the MAC of the data for slot %u is wrong", slot);
}

static bool guard_config_write(Command *command, const Place *place)
{
    if (config_is_locked(command->eeprom)) {
        return refuse(command, "the configuration zone is locked (LockConfig)");
    }
    if (place->offset < CONFIG_I2C_ADDRESS) {
        return refuse(command, "bytes 0 to 15 of the configuration are fixed at the factory");
    }
    if (place->offset <= CONFIG_USER_EXTRA && place->offset + place->size > CONFIG_USER_EXTRA) {
        return refuse(command, "bytes 84 to 87 of the configuration are for UpdateExtra and Lock");
    }
    return !(command->mode & MODE_ENCRYPTED) ||
           malformed(command, "the configuration is written in the clear");
}

static bool guard_locked_write(Command *command, const Place *place, uint8_t *plain)
{
    const uint32_t slot = place->slot;
    const uint32_t config = slot_config(command->eeprom, slot);
    const uint32_t write_config = config & SLOT_WRITE_CONFIG;

    if (place->zone == ZONE_OTP) {
        return refuse(command, "the OTP zone is locked (LockValue)");
    }
    if (!need_authorization(command, slot)) {
        return false;
    }
    if (place->size == ATECC_WORD && config & (SLOT_IS_SECRET | SLOT_WRITE_ENCRYPTED)) {
        return refuse(command, "slot %u is secret or encrypted, so it takes only whole blocks",
                      slot);
    }
    if (write_config & SLOT_WRITE_ENCRYPTED) {
        return decrypt_and_check(command, slot, plain, ATECC_BLOCK);
    }
    if (write_config > SLOT_WRITE_IF_INVALID) {
        return refuse(command, "slot %u is never writable (SlotConfig.WriteConfig)", slot);
    }
    if (write_config && atecc_slot_is_validated(command->eeprom, slot)) {
        return refuse(
            command, "the key in slot %u must be invalidated first (SlotConfig.WriteConfig)", slot);
    }
    return command->size == place->size ||
           refuse(command, "slot %u is written in the clear, with no MAC (SlotConfig.WriteConfig)",
                  slot);
}

static bool guard_write(Command *command, const Place *place, uint8_t *plain)
{
    if (place->zone == ZONE_CONFIG) {
        return guard_config_write(command, place);
    }
    if (!need_config_locked(command) ||
        (place->zone == ZONE_DATA &&
         (!need_not_private(command, place->slot) || !need_slot_unlocked(command, place->slot)))) {
        return false;
    }
    if (data_is_locked(command->eeprom)) {
        return guard_locked_write(command, place, plain);
    }
    if (place->size == ATECC_WORD) {
        return refuse(command, "until the data zone is locked, it takes only whole blocks");
    }
    return !(command->mode & MODE_ENCRYPTED) ||
           decrypt_and_check(command, place->slot, plain, ATECC_BLOCK);
}

bool atecc_write(Command *command)
{
    uint8_t plain[ATECC_BLOCK];
    Place place;

    if (!locate(command, &place) ||
        (command->size != place.size + ATECC_BLOCK && !need_size(command, place.size))) {
        return false;
    }
    memcpy(plain, command->data, place.size);
    if (!guard_write(command, &place, plain)) {
        return false;
    }
    memcpy(place.bytes, plain, place.stored);
    if (place.zone == ZONE_DATA) {
        atecc_mark_public_key(command->eeprom, place.slot, false);
    }
    return true;
}

bool atecc_priv_write(Command *command)
{
    AteccEeprom *eeprom = command->eeprom;
    const uint32_t slot = command->param2;
    const bool is_encrypted = command->mode & MODE_ENCRYPTED;
    uint8_t plain[ATECC_PADDED_KEY];

    if (!need_size(command, ATECC_PADDED_KEY + ATECC_BLOCK) || !need_slot_number(command, slot) ||
        !need_config_locked(command) || !need_slot_unlocked(command, slot)) {
        return false;
    }
    if (!slot_is_private(eeprom, slot)) {
        return refuse(command, "slot %u is not for a private key (KeyConfig.Private)", slot);
    }
    if (data_is_locked(eeprom) && !(slot_config(eeprom, slot) & SLOT_PRIV_WRITE)) {
        return refuse(command, "slot %u does not allow PrivWrite (SlotConfig.WriteConfig)", slot);
    }
    if (data_is_locked(eeprom) && !is_encrypted) {
        return refuse(command, "once the data zone is locked, a key must be sent encrypted");
    }
    memcpy(plain, command->data, sizeof plain);
    if (!need_authorization(command, slot) ||
        (is_encrypted && !decrypt_and_check(command, slot, plain, sizeof plain))) {
        return false;
    }
    atecc_put_private_key(eeprom, slot, plain + ATECC_KEY_PAD);
    return true;
}

/* The host cannot know private keys, so the summary leaves their slots out. */
static uint16_t data_summary(AteccEeprom *eeprom)
{
    uint16_t crc = 0;

    for (uint32_t slot = 0; slot < ATECC_SLOTS; slot++) {
        if (!slot_is_private(eeprom, slot)) {
            crc = packet_crc(crc, atecc_slot(eeprom, slot), atecc_slot_size(slot));
        }
    }
    return packet_crc(crc, eeprom->otp, ATECC_OTP_SIZE);
}

static bool lock_slot(Command *command, uint32_t slot)
{
    AteccEeprom *eeprom = command->eeprom;

    if (!need_config_locked(command) || !need_slot_unlocked(command, slot)) {
        return false;
    }
    if (!(key_config(eeprom, slot) & KEY_LOCKABLE)) {
        return refuse(command, "slot %u cannot be locked by itself (KeyConfig.Lockable)", slot);
    }
    config_put_word(eeprom, CONFIG_SLOT_LOCKED,
                    config_word(eeprom, CONFIG_SLOT_LOCKED) & ~(1U << slot));
    return true;
}

bool atecc_lock(Command *command)
{
    enum { LOCK_CONFIG, LOCK_DATA, LOCK_SLOT, IGNORES_SUMMARY = 0x80 };
    AteccEeprom *eeprom = command->eeprom;
    const uint32_t what = command->mode & 3;
    uint8_t *lock = &eeprom->config[what == LOCK_CONFIG ? CONFIG_LOCK_CONFIG : CONFIG_LOCK_VALUE];

    if (!need_size(command, 0)) {
        return false;
    }
    if (what >= LOCK_SLOT) {
        return what == LOCK_SLOT ? lock_slot(command, command->mode >> 2 & 15)
                                 : malformed(command, "there is no zone 3");
    }
    if (what == LOCK_DATA && !need_config_locked(command)) {
        return false;
    }
    if (*lock != ZONE_UNLOCKED) {
        return refuse(command, "that zone is locked already");
    }
    if (!(command->mode & IGNORES_SUMMARY) &&
        command->param2 != (what == LOCK_DATA ? data_summary(eeprom)
                                              : packet_crc(0, eeprom->config, ATECC_CONFIG_SIZE))) {
        return refuse(command, "the summary is not the CRC of the zone");
    }
    *lock = ZONE_LOCKED;
    return true;
}

bool atecc_update_extra(Command *command)
{
    enum { COUNTS_A_USE = 2 };
    const uint32_t offset = CONFIG_USER_EXTRA + (command->mode & 1U);

    if (!need_size(command, 0)) {
        return false;
    }
    if (command->mode & COUNTS_A_USE) {
        return need_slot_number(command, command->param2) && count_use(command, command->param2);
    }
    if (command->eeprom->config[offset]) {
        return refuse(command, "byte %u of the configuration can be set only while it is 0",
                      offset);
    }
    command->eeprom->config[offset] = (uint8_t)command->param2;
    return true;
}
