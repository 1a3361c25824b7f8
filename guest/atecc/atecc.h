/* A driver for the ATECC608A. Call i2c_start first; `chip` is its 7-bit address.
 *
 * Each call wakes the chip, polls it while it works, and leaves it idle, which keeps TempKey. Keys
 * and digests are 32 bytes. A public key is X and Y, and a signature R and S, big-endian. */
#ifndef GUEST_ATECC_ATECC_H
#define GUEST_ATECC_ATECC_H

#include "guest/i2c.h"

enum { ATECC_ADDRESS = 0x60, ATECC_TEMPKEY = 0xffff };
enum { ATECC_BLOCK = 32, ATECC_PAIR = 64, ATECC_AES_BLOCK = 16, ATECC_SERIAL_SIZE = 9 };

typedef enum {
    ATECC_OK = 0x00,
    ATECC_MISCOMPARE = 0x01,
    ATECC_PARSE_ERROR = 0x03,
    ATECC_EXECUTION_ERROR = 0x0f,
    ATECC_AWAKE = 0x11,
    ATECC_WATCHDOG_NEAR = 0xee,
    ATECC_CRC_ERROR = 0xff,
    /* The driver's own. */
    ATECC_NO_ANSWER = 0x100,
    ATECC_GARBLED,
    ATECC_FORGED, /* the answer's MAC is wrong */
} AteccStatus;

typedef enum {
    ATECC_READ = 0x02,
    ATECC_MAC = 0x08,
    ATECC_WRITE = 0x12,
    ATECC_GEN_DIG = 0x15,
    ATECC_NONCE = 0x16,
    ATECC_LOCK = 0x17,
    ATECC_RANDOM = 0x1b,
    ATECC_DERIVE_KEY = 0x1c,
    ATECC_UPDATE_EXTRA = 0x20,
    ATECC_COUNTER = 0x24,
    ATECC_CHECK_MAC = 0x28,
    ATECC_INFO = 0x30,
    ATECC_GEN_KEY = 0x40,
    ATECC_SIGN = 0x41,
    ATECC_ECDH = 0x43,
    ATECC_VERIFY = 0x45,
    ATECC_PRIV_WRITE = 0x46,
    ATECC_SHA = 0x47,
    ATECC_AES = 0x51,
    ATECC_KDF = 0x56,
    ATECC_SELF_TEST = 0x77,
    ATECC_SECURE_BOOT = 0x80,
} AteccOpcode;

typedef enum { ATECC_CONFIG, ATECC_OTP, ATECC_DATA } AteccZone;

typedef struct {
    AteccOpcode opcode;
    uint8_t mode;
    uint16_t param2;
    struct {
        const uint8_t *bytes;
        size_t size;
    } data[2]; /* sent one after the other */
} AteccCommand;

/* Any command. It succeeds only with a result of exactly `size` bytes, or with a status of success
 * if that is 0. */
AteccStatus atecc_execute(uint8_t chip, const AteccCommand *command, uint8_t *result, size_t size);
/* Makes the chip forget TempKey. */
AteccStatus atecc_sleep(uint8_t chip);

/* Blocks of 32 bytes; `slot` counts only in the data zone. */
AteccStatus atecc_read(uint8_t chip, AteccZone zone, uint8_t slot, uint8_t block, uint8_t *bytes);
AteccStatus atecc_write(uint8_t chip, AteccZone zone, uint8_t slot, uint8_t block,
                        const uint8_t *bytes);
/* All 128 bytes, but for those that a host cannot write. */
AteccStatus atecc_write_config(uint8_t chip, const uint8_t *config);
/* The configuration, or data and OTP together. This cannot be undone. */
AteccStatus atecc_lock(uint8_t chip, AteccZone zone);
AteccStatus atecc_serial(uint8_t chip, uint8_t *serial);
AteccStatus atecc_count(uint8_t chip, uint8_t counter, bool increments, uint32_t *value);
AteccStatus atecc_random(uint8_t chip, uint8_t *bytes);

/* These three send keys in the clear; protected.h has calls that do not. */
AteccStatus atecc_load_temp_key(uint8_t chip, const uint8_t *key);
AteccStatus atecc_ecdh(uint8_t chip, uint8_t slot, const uint8_t *public_key, uint8_t *secret);
AteccStatus atecc_write_public_key(uint8_t chip, uint8_t slot, const uint8_t *public_key);

/* `key` is a slot or ATECC_TEMPKEY. AES-128 takes its first 16 bytes. */
AteccStatus atecc_aes(uint8_t chip, uint16_t key, bool decrypts, const uint8_t *in, uint8_t *out);
AteccStatus atecc_hmac(uint8_t chip, uint16_t key, const uint8_t *message, size_t size,
                       uint8_t *mac);
AteccStatus atecc_sha256(uint8_t chip, const uint8_t *message, size_t size, uint8_t *digest);
/* An HMAC in parts. The chip holds one hash at a time, and loses it in sleep. */
AteccStatus atecc_hmac_start(uint8_t chip, uint16_t key);
AteccStatus atecc_hash_add(uint8_t chip, const uint8_t *message, size_t size);
AteccStatus atecc_hash_finish(uint8_t chip, const uint8_t *message, size_t size, uint8_t *digest);

AteccStatus atecc_generate_key(uint8_t chip, uint8_t slot, uint8_t *public_key);
AteccStatus atecc_public_key(uint8_t chip, uint8_t slot, uint8_t *public_key);
AteccStatus atecc_sign(uint8_t chip, uint8_t slot, const uint8_t *digest, uint8_t *signature);
/* Anyone on the bus can forge the answer to these two. */
AteccStatus atecc_verify(uint8_t chip, const uint8_t *public_key, const uint8_t *digest,
                         const uint8_t *signature);
AteccStatus atecc_verify_stored(uint8_t chip, uint8_t slot, const uint8_t *digest,
                                const uint8_t *signature);

#endif
