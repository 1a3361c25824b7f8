/* Info, Counter, Random and SelfTest. */
#include "machines/parts/atecc/command.h"

static bool reply_word(Command *command, uint32_t word)
{
    return command_reply(command, &word, sizeof word);
}

static bool key_is_valid(AteccEeprom *eeprom, uint32_t slot)
{
    if (slot_key_type(eeprom, slot) != KEY_TYPE_P256) {
        return false;
    }
    return slot_is_private(eeprom, slot)
               ? p256_is_private_key(atecc_slot(eeprom, slot) + ATECC_KEY_PAD)
               : atecc_slot_needs_validation(eeprom, slot) && atecc_slot_is_validated(eeprom, slot);
}

static uint32_t state_word(const AteccRam *ram)
{
    return (uint32_t)(temp_key_flags(&ram->temp_key) | ram->is_authorized << 10 |
                      ram->authorized_by << 11 | ram->temp_key.is_valid << 15);
}

static bool access_latch(Command *command)
{
    enum { NEW_STATE = 1, WRITES = 2, PERMITTED = 0x80 };
    const uint8_t permission = command->eeprom->config[CONFIG_VOLATILE_KEY];
    const AteccRam *ram = command->ram;

    if (command->param2 & WRITES) {
        if (!(permission & PERMITTED)) {
            return refuse(command, "no key may change the latch (VolatileKeyPermission)");
        }
        if (command->param2 & NEW_STATE &&
            (!ram->is_authorized || ram->authorized_by != (permission & 15))) {
            return refuse(command,
                          "the latch needs a CheckMac or Verify with slot %u first "
                          "(VolatileKeyPermission)",
                          permission & 15U);
        }
        command->latches->is_set = command->param2 & NEW_STATE;
    }
    return reply_word(command, command->latches->is_set);
}

bool atecc_info(Command *command)
{
    enum { REVISION, KEY_VALID, STATE, GPIO, LATCH };

    if (!need_size(command, 0)) {
        return false;
    }
    switch (command->mode) {
    case REVISION:
        return command_reply(command, command->eeprom->config + CONFIG_REVISION, ATECC_WORD);
    case KEY_VALID:
        return need_slot_number(command, command->param2) &&
               reply_word(command, key_is_valid(command->eeprom, command->param2));
    case STATE:
        return reply_word(command, state_word(command->ram));
    case GPIO:
        return command_not_modelled(command, "the GPIO of the single-wire interface");
    case LATCH:
        return access_latch(command);
    default:
        return malformed(command, "there is no mode %u", command->mode);
    }
}

bool atecc_counter_command(Command *command)
{
    uint32_t value = 0;

    if (!need_size(command, 0)) {
        return false;
    }
    if (command->param2 >= ATECC_COUNTERS) {
        return malformed(command, "there is no counter %u", command->param2);
    }
    value = atecc_counter(command->eeprom, command->param2);
    if (command->mode && value == ATECC_COUNTER_MAX) {
        return refuse(command, "counter %u is at its limit of %u", command->param2, value);
    }
    if (command->mode) {
        atecc_put_counter(command->eeprom, command->param2, ++value);
    }
    return reply_word(command, value);
}

bool atecc_random(Command *command)
{
    uint8_t bytes[ATECC_BLOCK];

    command_draw_random(command, bytes);
    return need_size(command, 0) && command_reply(command, bytes, sizeof bytes);
}

/* The model has no defects to find, so no bit of the result is set. Like the chip's own tests,
 * these leave nothing in its RAM. */
bool atecc_self_test(Command *command)
{
    if (!need_size(command, 0)) {
        return false;
    }
    *command->ram = (AteccRam){0};
    return true;
}
