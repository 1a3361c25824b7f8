#include "machines/parts/atecc/command.h"

/* The longest times are those that Microchip's host library allows a 608. The usual ones are
 * assumed: they are no longer than the fixed waits of libraries that work with both the 508A and
 * the 608A. */
// clang-format off
static const CommandType types[] = {
    {"AES",         atecc_aes,             0x51, 0xc7,  27, { 27,  27,   27}, false},
    {"CheckMac",    atecc_check_mac,       0x28, 0x27,  13, { 40,  40,   40}, false},
    {"Counter",     atecc_counter_command, 0x24, 0x01,  20, { 25,  25,   25}, true},
    {"DeriveKey",   atecc_derive_key,      0x1c, 0x04,  50, { 50,  50,   50}, true},
    {"ECDH",        atecc_ecdh,            0x43, 0x0f,  55, { 75, 172,  531}, true},
    {"GenDig",      atecc_gen_dig,         0x15, 0x07,  11, { 25,  35,   35}, false},
    {"GenKey",      atecc_gen_key,         0x40, 0x1c, 115, {115, 215,  653}, true},
    {"Info",        atecc_info,            0x30, 0x07,   1, {  5,   5,    5}, false},
    {"KDF",         atecc_kdf,             0x56, 0x7f, 165, {165, 165,  165}, true},
    {"Lock",        atecc_lock,            0x17, 0xbf,  32, { 35,  35,   35}, false},
    {"MAC",         atecc_mac,             0x08, 0x77,  14, { 55,  55,   55}, false},
    {"Nonce",       atecc_nonce,           0x16, 0xe3,   7, { 20,  20,   20}, false},
    {"PrivWrite",   atecc_priv_write,      0x46, 0x40,  48, { 50,  50,   50}, true},
    {"Random",      atecc_random,          0x1b, 0x01,  23, { 23,  23,   23}, false},
    {"Read",        atecc_read,            0x02, 0x83,   1, {  5,   5,    5}, false},
    {"SecureBoot",  atecc_secure_boot,     0x80, 0xc7,  80, { 80, 160,  480}, true},
    {"SelfTest",    atecc_self_test,       0x77, 0x3f, 250, {250, 625, 2324}, false},
    {"SHA",         atecc_sha,             0x47, 0xc7,   9, { 36,  42,   75}, false},
    {"Sign",        atecc_sign,            0x41, 0xe1,  60, {115, 220,  665}, false},
    {"UpdateExtra", atecc_update_extra,    0x20, 0x03,  10, { 10,  10,   10}, false},
    {"Verify",      atecc_verify,          0x45, 0xa7,  58, {105, 295, 1085}, false},
    {"Write",       atecc_write,           0x12, 0xc3,  26, { 45,  45,   45}, true},
};
// clang-format on

const CommandType *atecc_command_type(uint8_t opcode)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].opcode == opcode) {
            return &types[i];
        }
    }
    return NULL;
}

/* The public data sheets only name the transport lock. That it leaves just what a host needs to
 * identify the chip and to open the lock is assumed. */
static bool passes_transport_lock(Command *command, uint8_t opcode)
{
    return !has_transport_lock(command->eeprom) || opcode == OPCODE_INFO ||
           opcode == OPCODE_NONCE || opcode == OPCODE_CHECK_MAC ||
           (opcode == OPCODE_READ && (command->mode & 3) == ZONE_CONFIG) ||
           refuse(command, "the transport lock needs a CheckMac with slot %d first (UseLock)",
                  command->eeprom->config[CONFIG_USE_LOCK] >> 4);
}

void atecc_run_command(const CommandType *type, Command *command)
{
    AteccRam *ram = command->ram;

    if (command->mode & ~type->mode_bits) {
        command_fail(command, STATUS_PARSE_ERROR, "bits 0x%02x of its mode must be 0",
                     command->mode & ~type->mode_bits);
    } else if (passes_transport_lock(command, type->opcode)) {
        type->run(command);
    }
    /* Section 3.2 of the ATECC608A-TFLXTLS data sheet. */
    if (type->opcode != OPCODE_NONCE && type->opcode != OPCODE_SHA) {
        memset(ram->digest_buffer, 0, sizeof ram->digest_buffer);
        ram->has_digest = false;
    }
}

uint32_t atecc_command_ms(const CommandType *type, const AteccEeprom *eeprom)
{
    enum { SLOWER = 0x05, SLOWEST = 0x0d };
    const uint32_t divider = eeprom->config[CONFIG_CHIP_MODE] >> CHIP_MODE_DIVIDER_SHIFT;
    const uint32_t longest = type->longest_ms[divider == SLOWEST ? 2 : divider == SLOWER];

    return eeprom->takes_longest ? longest : type->usual_ms * longest / type->longest_ms[0];
}

void command_fail(Command *command, AteccStatus status, const char *format, ...)
{
    va_list arguments;

    command->status = status;
    command->result_size = 0;
    va_start(arguments, format);
    g_vsnprintf(command->reason, sizeof command->reason, format, arguments);
    va_end(arguments);
}

bool command_not_modelled(Command *command, const char *what)
{
    command->not_modelled = what;
    return refuse(command, "that is not modelled");
}

bool command_reply(Command *command, const void *bytes, uint32_t size)
{
    memcpy(command->result + command->result_size, bytes, size);
    command->result_size += size;
    return true;
}

bool command_reply_encrypted(Command *command, const uint8_t *bytes, uint32_t size)
{
    enum { NONCE_PER_BLOCK = 16 };
    const uint8_t *io_key = NULL;
    uint8_t nonce[ATECC_BLOCK];

    if (!need_io_key(command, &io_key)) {
        return false;
    }
    command_draw_random(command, nonce);
    for (size_t block = 0; block < size / ATECC_BLOCK; block++) {
        uint8_t pad[ATECC_BLOCK];

        HASH_PIECES(pad, {io_key, ATECC_BLOCK}, {nonce + block * NONCE_PER_BLOCK, NONCE_PER_BLOCK});
        memxor(pad, bytes + block * ATECC_BLOCK, ATECC_BLOCK);
        command_reply(command, pad, ATECC_BLOCK);
    }
    return command_reply(command, nonce, ATECC_BLOCK);
}

void command_draw_random(Command *command, uint8_t bytes[ATECC_BLOCK])
{
    if (config_is_locked(command->eeprom)) {
        seeded_draw(&command->random, ATECC_BLOCK, bytes);
        return;
    }
    for (uint32_t i = 0; i < ATECC_BLOCK; i++) {
        bytes[i] = i % 4 < 2 ? 0xff : 0;
    }
}

void command_digest(const Command *command, const uint8_t *first, const uint8_t *header, Piece last,
                    uint8_t *digest)
{
    enum { ROOM_FOR_LAST = 57 };

    HASH_PIECES(digest, {first, ATECC_BLOCK}, {header, HEADER_SIZE}, SERIAL_PIECES(command),
                {NULL, ROOM_FOR_LAST - last.size}, last);
}
