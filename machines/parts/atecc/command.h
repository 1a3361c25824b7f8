/* One command of the ATECC608A, and the rules that several of them share.
 *
 * The layout of each hashed message is what Microchip's host library expects. The rules follow the
 * public data sheets of the ATECC508A and the 608A's pre-provisioned variants. */
#ifndef MACHINES_PARTS_ATECC_COMMAND_H
#define MACHINES_PARTS_ATECC_COMMAND_H

#include <glib.h>
#include <nettle/memxor.h>
#include <nettle/sha2.h>
#include <string.h>

#include "machines/parts/atecc/crypto.h"
#include "machines/parts/atecc/eeprom.h"

/* The first byte of a write. */
enum { WORD_RESET, WORD_SLEEP, WORD_IDLE, WORD_COMMAND };

typedef enum {
    STATUS_SUCCESS = 0x00,
    STATUS_MISCOMPARE = 0x01,
    STATUS_PARSE_ERROR = 0x03,
    STATUS_EXECUTION_ERROR = 0x0f,
    STATUS_AWAKE = 0x11,
    STATUS_WATCHDOG_NEAR = 0xee,
    STATUS_CRC_ERROR = 0xff,
} AteccStatus;

enum {
    OPCODE_READ = 0x02,
    OPCODE_NONCE = 0x16,
    OPCODE_CHECK_MAC = 0x28,
    OPCODE_INFO = 0x30,
    OPCODE_SIGN = 0x41,
    OPCODE_SHA = 0x47,
};
enum { KEY_ID_TEMPKEY = 0xffff, HEADER_SIZE = 4, LONGEST_RESULT = 128 };
enum { ZONE_CONFIG, ZONE_OTP, ZONE_DATA };
/* Where Nonce and SHA put a value: the top bits of their mode. */
enum { TARGET_TEMPKEY, TARGET_DIGEST_BUFFER, TARGET_ALTERNATE_KEY, TARGET_NONE };

typedef struct {
    uint8_t value[2 * ATECC_BLOCK];
    bool is_valid;
    bool has_upper_half;
    bool is_input;   /* SourceFlag: no random number of the chip's went into it */
    bool by_gen_dig; /* of the slot `key_id`, as are the next two */
    bool by_gen_key;
    bool by_public_hash;
    bool no_mac;
    bool is_private_key;
    uint8_t key_id;
} TempKey;

typedef enum { OUTPUT_CLEAR, OUTPUT_ENCRYPTED, OUTPUT_NEVER } OutputProtection;

typedef enum { HASH_NONE, HASH_PLAIN, HASH_HMAC } HashKind;

typedef struct {
    HashKind kind;
    struct sha256_ctx context;
    uint8_t hmac_key[ATECC_BLOCK];
    bool has_public_key;
    uint8_t public_slot;
    uint64_t public_block;
} RunningHash;

/* What sleep loses. */
typedef struct {
    TempKey temp_key;
    uint8_t digest_buffer[2 * ATECC_BLOCK];
    uint8_t alternate_key[ATECC_BLOCK];
    bool has_digest, has_alternate_key;
    bool is_authorized;
    uint8_t authorized_by;
    RunningHash hash;
} AteccRam;

/* What only a power cut loses. */
typedef struct {
    bool is_set; /* the persistent latch */
    bool bars_secure_boot;
} AteccLatches;

typedef struct {
    AteccEeprom *eeprom;
    AteccRam *ram;
    AteccLatches *latches;
    SeededBytes random;
    uint8_t serial[ATECC_SERIAL_SIZE];

    const uint8_t *header; /* opcode, mode and param2, as sent */
    uint8_t mode;
    uint16_t param2;
    const uint8_t *data;
    uint32_t size;

    uint8_t result[LONGEST_RESULT]; /* with none, the answer is the status */
    uint32_t result_size;
    AteccStatus status;
    char reason[120];
    const char *not_modelled;
} Command;

/* Each is false if the command has failed, with a status and a reason. */
typedef bool CommandRunner(Command *command);
CommandRunner atecc_aes, atecc_check_mac, atecc_counter_command, atecc_derive_key, atecc_ecdh,
    atecc_gen_dig, atecc_gen_key, atecc_info, atecc_kdf, atecc_lock, atecc_mac, atecc_nonce,
    atecc_priv_write, atecc_random, atecc_read, atecc_secure_boot, atecc_self_test, atecc_sha,
    atecc_sign, atecc_update_extra, atecc_verify, atecc_write;

typedef struct {
    const char *name;
    CommandRunner *run;
    uint8_t opcode;
    uint8_t mode_bits; /* the others must be 0 */
    uint16_t usual_ms;
    uint16_t longest_ms[3]; /* at full speed, and with each of the two clock dividers */
    bool can_tear;          /* it may write more than a byte of the EEPROM */
} CommandType;

const CommandType *atecc_command_type(uint8_t opcode);
/* Applies the rules that hold for every command, and runs it. */
void atecc_run_command(const CommandType *type, Command *command);
uint32_t atecc_command_ms(const CommandType *type, const AteccEeprom *eeprom);

void command_fail(Command *command, AteccStatus status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
#define refuse(command, ...) (command_fail(command, STATUS_EXECUTION_ERROR, __VA_ARGS__), false)
#define malformed(command, ...) (command_fail(command, STATUS_PARSE_ERROR, __VA_ARGS__), false)
#define miscompare(command, ...) (command_fail(command, STATUS_MISCOMPARE, __VA_ARGS__), false)
bool command_not_modelled(Command *command, const char *what);

/* Appends to the result, and is true. */
bool command_reply(Command *command, const void *bytes, uint32_t size);
/* The same, under the I/O protection key, and followed by the nonce that decrypts it. */
bool command_reply_encrypted(Command *command, const uint8_t *bytes, uint32_t size);
/* Until the configuration is locked, this is a test pattern. */
void command_draw_random(Command *command, uint8_t bytes[ATECC_BLOCK]);

/* SN[8] and SN[0:1], which most messages have after the header. */
#define SERIAL_PIECES(command)                                                                     \
    {(command)->serial + 8, 1},                                                                    \
    {                                                                                              \
        (command)->serial, 2                                                                       \
    }

/* The digest of `first`, a header, the serial number, zeros and `last`: 96 bytes in all. */
void command_digest(const Command *command, const uint8_t *first, const uint8_t *header, Piece last,
                    uint8_t *digest);

bool need_size(Command *command, uint32_t size);
bool need_slot_number(Command *command, uint32_t slot);
bool need_config_locked(Command *command);
bool need_data_locked(Command *command);
bool need_slot_unlocked(Command *command, uint32_t slot);
bool need_not_private(Command *command, uint32_t slot);
bool need_aes_enabled(Command *command);
/* Uses up the authorization, if the slot asks for one. */
bool need_authorization(Command *command, uint32_t slot);
/* For a result that goes into a slot, as a Write in the clear would. */
bool need_free_writing(Command *command, uint32_t slot, uint32_t size);
/* `shift` picks the ECDH or the KDF field of ChipOptions. */
OutputProtection output_protection(const Command *command, uint32_t shift);
bool need_output_allowed(Command *command, uint32_t shift, bool is_encrypted);
bool need_point(Command *command, const uint8_t *point);
bool need_io_key(Command *command, const uint8_t **key);

bool need_temp_key(Command *command);
/* Also leaves TempKey invalid; its value and flags can still be read. */
bool spend_temp_key(Command *command);
/* The same, where bit 2 of the mode says what its SourceFlag is. */
bool spend_temp_key_as_stated(Command *command);
/* The same, where it must be a session key that GenDig made from that slot. */
bool spend_session_key(Command *command, uint32_t slot, const char *field);
void load_temp_key(Command *command, const uint8_t *value, uint32_t size, bool is_input);
uint8_t temp_key_flags(const TempKey *temp_key);

/* The digest for Sign or Verify, from where their mode says. */
enum { MESSAGE_IN_DIGEST_BUFFER = 0x20 };
bool take_message(Command *command, uint8_t *digest);

/* The rules for any use of a slot's key, which this counts. */
bool use_key(Command *command, uint32_t slot);
/* `is_fresh` says whether a random TempKey is part of the operation. */
bool need_random_nonce(Command *command, uint32_t slot, bool is_fresh);
bool use_symmetric_key(Command *command, uint32_t slot, bool is_fresh);
bool count_use(Command *command, uint32_t slot);
bool has_random_temp_key(const Command *command);
/* Takes the padding out of a stored public key. */
bool read_public_key(Command *command, uint32_t slot, uint8_t point[P256_PAIR_SIZE]);

#endif
