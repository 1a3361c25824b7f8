/* A secure element on an M3 with no CPU. Bytes go in and out as hex, and blanks in it are free. */
#ifndef TESTS_ATECC_CHIP_H
#define TESTS_ATECC_CHIP_H

#include "emulator/hw/i2c_bus.h"
#include "tests/support/bare_board.h"

enum { CHIP = 0x60 };

/* RFC 6979 section A.2.5: a key, and its signature of the SHA-256 of "sample". */
#define PRIVATE_KEY "c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721"
#define PUBLIC_X "60fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb6"
#define PUBLIC_Y "7903fe1008b8bc99a41ae9e95628bc64f2f1b20c2d7e9f5177a3c294d4462299"
#define PUBLIC_KEY PUBLIC_X PUBLIC_Y
#define DIGEST "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf"
#define SIGNATURE                                                                                  \
    "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716"                             \
    "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8"

/* Any three blocks. */
#define A "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
#define B "b0b1b2b3b4b5b6b7b8b9babbbcbdbebfc0c1c2c3c4c5c6c7c8c9cacbcccdcecf"
#define C "5152535455565758595a5b5c5d5e5f606162636465666768696a6b6c6d6e6f70"
#define SERIAL "0123a2a3a4a5a6a7ee"

/* The value of the board's option. */
void fit(const char *option);
/* A provisioning file but for its version and SERIAL. It is all locked unless it says otherwise. */
void provision(const char *text);

Device *bus(void);
GBytes *unhex(const char *hex);
bool write_hex(uint8_t address, const char *hex);
/* NULL if it is not acknowledged. */
const char *read_hex(uint8_t address, size_t size);
const char *packet(const char *body);
void wake(void);

/* Opcode, mode, param2 and data in; the answer without its count and CRC out. The log has only what
 * this command has added. */
const char *say(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define assert_answer(answer, ...) assert_string_equal(say(__VA_ARGS__), answer)
#define assert_done(...) assert_answer("00", __VA_ARGS__)
#define assert_status_for(status, reason, ...)                                                     \
    (assert_answer(status, __VA_ARGS__), assert_contains(board_log_text(), reason))
#define assert_refused(reason, ...) assert_status_for("0f", reason, __VA_ARGS__)
#define assert_malformed(reason, ...) assert_status_for("03", reason, __VA_ARGS__)
#define assert_miscompare(reason, ...) assert_status_for("01", reason, __VA_ARGS__)

/* The host's side, on GLib and so not on the chip's own code. */
const char *sha(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *hmac(const char *key, const char *message);
const char *exclusive_or(const char *bytes, const char *pad);
const char *zeros(size_t size);
const char *slice(const char *hex, size_t from, size_t size);

/* Each returns TempKey. */
const char *load(const char *value);
const char *random_nonce(void);
const char *session_key(uint32_t slot, const char *key);
/* The hash that GenDig, DeriveKey and encrypted writes share. */
const char *chip_digest(const char *first, const char *header, const char *last);
/* A successful CheckMac. */
void authorize(uint32_t slot, const char *key);
/* The first block of a slot, from the chip's memory. */
const char *stored(uint32_t slot);

#endif
