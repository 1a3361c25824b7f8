/* Nonce, GenDig, MAC, CheckMac and DeriveKey: what is built on one SHA-256 of keys and TempKey. */
#include "machines/parts/atecc/command.h"

enum { SECOND_IS_TEMPKEY = 1, FIRST_IS_TEMPKEY = 2, USES_TEMPKEY = 3 };
enum { WITH_OTP_88 = 0x10, WITH_OTP_64 = 0x20, WITH_SERIAL = 0x40 };
enum { OTHER_DATA_SIZE = 13 };

static bool pass_nonce_through(Command *command)
{
    enum { IS_LONG = 0x20 };
    const uint32_t target = command->mode >> 6;
    const uint32_t size = command->mode & IS_LONG ? 2 * ATECC_BLOCK : ATECC_BLOCK;
    AteccRam *ram = command->ram;

    if (!need_size(command, size)) {
        return false;
    }
    if (target == TARGET_TEMPKEY) {
        load_temp_key(command, command->data, size, true);
    } else if (target == TARGET_DIGEST_BUFFER) {
        memcpy(ram->digest_buffer, command->data, size);
        ram->has_digest = true;
    } else if (target == TARGET_ALTERNATE_KEY && size == ATECC_BLOCK) {
        memcpy(ram->alternate_key, command->data, size);
        ram->has_alternate_key = true;
    } else {
        return malformed(command, "mode 0x%02x names no buffer of %u bytes", command->mode, size);
    }
    return true;
}

bool atecc_nonce(Command *command)
{
    enum { PASS_THROUGH = 3, HOST_BYTES = 20, FROM_TEMPKEY = 0x8000 };
    uint8_t *temp_key = command->ram->temp_key.value;
    uint8_t random[ATECC_BLOCK];
    uint8_t nonce[ATECC_BLOCK];

    if ((command->mode & 3) == PASS_THROUGH) {
        return pass_nonce_through(command);
    }
    if (command->mode > 1) {
        return malformed(command, "there is no mode 0x%02x", command->mode);
    }
    if (!need_size(command, HOST_BYTES)) {
        return false;
    }
    if (command->param2 & FROM_TEMPKEY) {
        if (!need_temp_key(command)) {
            return false;
        }
        HASH_PIECES(temp_key, {temp_key, ATECC_BLOCK}, {command->data, HOST_BYTES},
                    {command->header, 3});
        return command_reply(command, temp_key, ATECC_BLOCK);
    }
    command_draw_random(command, random);
    HASH_PIECES(nonce, {random, ATECC_BLOCK}, {command->data, HOST_BYTES}, {command->header, 3});
    load_temp_key(command, nonce, ATECC_BLOCK, false);
    return command_reply(command, random, ATECC_BLOCK);
}

static bool digest_block(Command *command, const uint8_t *zone, uint32_t size)
{
    uint8_t *temp_key = command->ram->temp_key.value;

    if (command->param2 >= size / ATECC_BLOCK) {
        return malformed(command, "that zone has no block %u", command->param2);
    }
    command_digest(command, zone + (size_t)command->param2 * ATECC_BLOCK, command->header,
                   (Piece){temp_key, ATECC_BLOCK}, temp_key);
    return true;
}

static bool digest_slot(Command *command)
{
    enum { FIRST_TRANSPORT_KEY = 0x8000 };
    const uint32_t slot = command->param2 & 15;
    const bool no_mac = slot_config(command->eeprom, slot) & SLOT_NO_MAC;
    TempKey *temp_key = &command->ram->temp_key;

    if (command->param2 >= FIRST_TRANSPORT_KEY) {
        return command_not_modelled(command, "Microchip's transport keys");
    }
    if (!use_symmetric_key(command, slot, !temp_key->is_input) ||
        (no_mac && !need_size(command, HEADER_SIZE))) {
        return false;
    }
    command_digest(command, atecc_slot(command->eeprom, slot),
                   no_mac ? command->data : command->header, (Piece){temp_key->value, ATECC_BLOCK},
                   temp_key->value);
    temp_key->no_mac |= no_mac;
    return true;
}

static bool digest_shared_nonce(Command *command)
{
    enum { TEMPKEY_FIRST = 0x8000 };
    const uint8_t header[HEADER_SIZE] = {command->header[0], command->mode, command->header[2]};
    const bool is_first = command->param2 & TEMPKEY_FIRST;
    uint8_t *temp_key = command->ram->temp_key.value;

    if (!need_size(command, ATECC_BLOCK)) {
        return false;
    }
    command_digest(command, is_first ? temp_key : command->data, header,
                   (Piece){is_first ? command->data : temp_key, ATECC_BLOCK}, temp_key);
    return true;
}

/* A counter, or a slot's settings, take the place of some of the zeros. */
static bool digest_fact(Command *command, uint64_t fact)
{
    uint8_t *temp_key = command->ram->temp_key.value;

    HASH_PIECES(temp_key, {NULL, ATECC_BLOCK}, {command->header, HEADER_SIZE},
                SERIAL_PIECES(command), {NULL, 1}, {&fact, sizeof fact}, {NULL, 16},
                {temp_key, ATECC_BLOCK});
    return true;
}

static bool digest_zone(Command *command)
{
    enum { SHARED_NONCE = ZONE_DATA + 1, COUNTER, SETTINGS };
    const AteccEeprom *eeprom = command->eeprom;
    const uint32_t id = command->param2;

    switch (command->mode) {
    case ZONE_CONFIG:
        return need_config_locked(command) &&
               digest_block(command, eeprom->config, ATECC_CONFIG_SIZE);
    case ZONE_OTP:
        return need_config_locked(command) && digest_block(command, eeprom->otp, ATECC_OTP_SIZE);
    case ZONE_DATA:
        return digest_slot(command);
    case SHARED_NONCE:
        return digest_shared_nonce(command);
    case COUNTER:
        return (id < ATECC_COUNTERS || malformed(command, "there is no counter %u", id)) &&
               digest_fact(command, atecc_counter(eeprom, id));
    case SETTINGS:
        return need_slot_number(command, id) &&
               digest_fact(command, slot_config(eeprom, id) | key_config(eeprom, id) << 16 |
                                        (uint64_t)!slot_is_locked(eeprom, id) << 32);
    default:
        return malformed(command, "there is no zone %u", command->mode);
    }
}

bool atecc_gen_dig(Command *command)
{
    TempKey *temp_key = &command->ram->temp_key;

    if (command->size != 0 && command->size != HEADER_SIZE && command->size != ATECC_BLOCK) {
        return malformed(command, "it takes 0, 4 or 32 bytes of data, not %u", command->size);
    }
    if (!spend_temp_key(command) || !digest_zone(command)) {
        return false;
    }
    temp_key->is_valid = true;
    temp_key->by_gen_key = temp_key->by_public_hash = false;
    temp_key->by_gen_dig = command->mode == ZONE_DATA && command->param2 < ATECC_SLOTS;
    temp_key->key_id = temp_key->by_gen_dig ? (uint8_t)command->param2 : 0;
    return true;
}

/* What MAC makes and CheckMac checks. The challenge is the start of the data. */
static bool make_mac(Command *command, const uint8_t other[OTHER_DATA_SIZE], uint8_t *mac)
{
    const uint32_t slot = command->param2 & 15;
    const uint8_t mode = command->mode;
    const TempKey *temp_key = &command->ram->temp_key;

    if ((mode & USES_TEMPKEY && !spend_temp_key_as_stated(command)) ||
        (!(mode & FIRST_IS_TEMPKEY) &&
         !use_symmetric_key(command, slot, mode & SECOND_IS_TEMPKEY && !temp_key->is_input))) {
        return false;
    }
    HASH_PIECES(mac,
                {mode & FIRST_IS_TEMPKEY ? temp_key->value : atecc_slot(command->eeprom, slot),
                 ATECC_BLOCK},
                {mode & SECOND_IS_TEMPKEY ? temp_key->value : command->data, ATECC_BLOCK},
                {other, 4}, {mode & (WITH_OTP_64 | WITH_OTP_88) ? command->eeprom->otp : NULL, 8},
                {other + 4, 3}, {command->serial + 8, 1}, {other + 7, 4}, {command->serial, 2},
                {other + 11, 2});
    return true;
}

bool atecc_mac(Command *command)
{
    const uint32_t slot = command->param2 & 15;
    const TempKey *temp_key = &command->ram->temp_key;
    uint8_t other[OTHER_DATA_SIZE] = {0};
    uint8_t mac[ATECC_BLOCK];

    if ((command->size || !(command->mode & SECOND_IS_TEMPKEY)) &&
        !need_size(command, ATECC_BLOCK)) {
        return false;
    }
    if (!(command->mode & FIRST_IS_TEMPKEY) && slot_config(command->eeprom, slot) & SLOT_NO_MAC) {
        return refuse(command, "slot %u may only check MACs (SlotConfig.NoMac)", slot);
    }
    if (command->mode & USES_TEMPKEY && temp_key->is_valid && temp_key->no_mac) {
        return refuse(command,
                      "TempKey comes from a key that may only check MACs (TempKey.NoMacFlag)");
    }
    memcpy(other, command->header, HEADER_SIZE);
    if (command->mode & WITH_OTP_88) {
        memcpy(other + 4, command->eeprom->otp + 8, 3);
    }
    if (command->mode & WITH_SERIAL) {
        memcpy(other + 7, command->serial + 4, 4);
        memcpy(other + 11, command->serial + 2, 2);
    }
    return make_mac(command, other, mac) && command_reply(command, mac, sizeof mac);
}

bool atecc_check_mac(Command *command)
{
    enum { RESPONSE = ATECC_BLOCK, OTHER_DATA = 2 * ATECC_BLOCK, SOURCE_FLAG = 4 };
    AteccEeprom *eeprom = command->eeprom;
    const uint32_t released = (command->param2 & 15U) | 1;
    uint8_t mac[ATECC_BLOCK];

    if (!need_size(command, OTHER_DATA + OTHER_DATA_SIZE) ||
        !make_mac(command, command->data + OTHER_DATA, mac)) {
        return false;
    }
    command->ram->is_authorized = false;
    if (memcmp(mac, command->data + RESPONSE, ATECC_BLOCK) != 0) {
        return miscompare(command, "the response is not the MAC");
    }
    command->ram->is_authorized = !(command->mode & FIRST_IS_TEMPKEY);
    command->ram->authorized_by = command->param2 & 15;
    if (has_transport_lock(eeprom) && command->ram->is_authorized &&
        command->ram->authorized_by == eeprom->config[CONFIG_USE_LOCK] >> 4) {
        eeprom->config[CONFIG_USE_LOCK] = 0;
    }
    /* A password in one slot releases the secret beside it into TempKey. */
    if ((command->mode & ~SOURCE_FLAG) == SECOND_IS_TEMPKEY &&
        slot_read_key(eeprom, released) == 0 && !slot_is_private(eeprom, released)) {
        load_temp_key(command, atecc_slot(eeprom, released), ATECC_BLOCK, true);
    }
    return true;
}

static bool check_derive_mac(Command *command, uint32_t parent)
{
    uint8_t mac[ATECC_BLOCK];

    HASH_PIECES(mac, {atecc_slot(command->eeprom, parent), ATECC_BLOCK},
                {command->header, HEADER_SIZE}, SERIAL_PIECES(command));
    return need_not_private(command, parent) &&
           ((command->size && memcmp(mac, command->data, ATECC_BLOCK) == 0) ||
            refuse(command, "it needs the right MAC by slot %u (SlotConfig.WriteConfig)", parent));
}

bool atecc_derive_key(Command *command)
{
    AteccEeprom *eeprom = command->eeprom;
    const uint32_t target = command->param2 & 15;
    const uint32_t config = slot_config(eeprom, target);
    const uint32_t parent = slot_write_key(eeprom, target);
    const uint32_t source = config & SLOT_DERIVE_FROM_PARENT ? parent : target;
    const TempKey *temp_key = &command->ram->temp_key;

    if ((command->size && !need_size(command, ATECC_BLOCK)) || !need_data_locked(command) ||
        !need_not_private(command, target) || !need_slot_unlocked(command, target)) {
        return false;
    }
    if (!(config & SLOT_DERIVE)) {
        return refuse(command, "slot %u does not allow DeriveKey (SlotConfig.WriteConfig)", target);
    }
    if (!spend_temp_key_as_stated(command) ||
        (config & SLOT_DERIVE_NEEDS_MAC && !check_derive_mac(command, parent)) ||
        !use_symmetric_key(command, source, !temp_key->is_input)) {
        return false;
    }
    command_digest(command, atecc_slot(eeprom, source), command->header,
                   (Piece){temp_key->value, ATECC_BLOCK}, atecc_slot(eeprom, target));
    atecc_mark_public_key(eeprom, target, false);
    return true;
}
