#include "guest/atecc/modes.h"
#include "guest/bytes.h"

enum { WORD = 4, SHA_BLOCK = 64 };

static AteccStatus ask(uint8_t chip, AteccOpcode opcode, uint32_t mode, uint32_t param2,
                       uint8_t *result, size_t size)
{
    return atecc_execute(chip, &(AteccCommand){opcode, (uint8_t)mode, (uint16_t)param2, {{0}}},
                         result, size);
}

static AteccStatus tell(uint8_t chip, AteccOpcode opcode, uint32_t mode, uint32_t param2,
                        const uint8_t *data, size_t size)
{
    return atecc_execute(
        chip, &(AteccCommand){opcode, (uint8_t)mode, (uint16_t)param2, {{data, size}}}, NULL, 0);
}

AteccStatus atecc_read(uint8_t chip, AteccZone zone, uint8_t slot, uint8_t block, uint8_t *bytes)
{
    return ask(chip, ATECC_READ, WHOLE_BLOCK | zone, block_address(zone, slot, block), bytes,
               ATECC_BLOCK);
}

AteccStatus atecc_write(uint8_t chip, AteccZone zone, uint8_t slot, uint8_t block,
                        const uint8_t *bytes)
{
    return tell(chip, ATECC_WRITE, WHOLE_BLOCK | zone, block_address(zone, slot, block), bytes,
                ATECC_BLOCK);
}

AteccStatus atecc_write_config(uint8_t chip, const uint8_t *config)
{
    enum { FIRST_WRITABLE = 16, LOCKS = 84, SIZE = 128 };
    AteccStatus status = ATECC_OK;

    for (uint32_t at = FIRST_WRITABLE; at < SIZE && !status; at += WORD) {
        status = at == LOCKS ? ATECC_OK
                             : tell(chip, ATECC_WRITE, ATECC_CONFIG, at / WORD, config + at, WORD);
    }
    return status;
}

AteccStatus atecc_lock(uint8_t chip, AteccZone zone)
{
    return ask(chip, ATECC_LOCK, LOCK_WITHOUT_SUMMARY | (zone != ATECC_CONFIG), 0, NULL, 0);
}

AteccStatus atecc_serial(uint8_t chip, uint8_t *serial)
{
    uint8_t block[ATECC_BLOCK];
    const AteccStatus status = atecc_read(chip, ATECC_CONFIG, 0, 0, block);

    if (!status) {
        bytes_copy(serial, block, WORD);
        bytes_copy(serial + WORD, block + 2 * WORD, ATECC_SERIAL_SIZE - WORD);
    }
    return status;
}

/* Both our boards are little-endian, as the chip is. */
AteccStatus atecc_count(uint8_t chip, uint8_t counter, bool increments, uint32_t *value)
{
    return ask(chip, ATECC_COUNTER, increments, counter, (uint8_t *)value, sizeof *value);
}

AteccStatus atecc_random(uint8_t chip, uint8_t *bytes)
{
    return ask(chip, ATECC_RANDOM, 0, 0, bytes, ATECC_BLOCK);
}

AteccStatus atecc_load_temp_key(uint8_t chip, const uint8_t *key)
{
    return tell(chip, ATECC_NONCE, NONCE_PASS_THROUGH, 0, key, ATECC_BLOCK);
}

AteccStatus atecc_ecdh(uint8_t chip, uint8_t slot, const uint8_t *public_key, uint8_t *secret)
{
    return atecc_execute(
        chip, &(AteccCommand){ATECC_ECDH, ECDH_TO_HOST, slot, {{public_key, ATECC_PAIR}}}, secret,
        ATECC_BLOCK);
}

/* In a slot, X and Y each follow a word of zeros. */
AteccStatus atecc_write_public_key(uint8_t chip, uint8_t slot, const uint8_t *public_key)
{
    enum { BLOCKS = 3 };
    uint8_t padded[BLOCKS * ATECC_BLOCK];
    AteccStatus status = ATECC_OK;

    bytes_clear(padded, sizeof padded);
    bytes_copy(padded + WORD, public_key, ATECC_BLOCK);
    bytes_copy(padded + 2 * WORD + ATECC_BLOCK, public_key + ATECC_BLOCK, ATECC_BLOCK);
    for (uint8_t block = 0; block < BLOCKS && !status; block++) {
        status = atecc_write(chip, ATECC_DATA, slot, block, padded + block * ATECC_BLOCK);
    }
    return status;
}

AteccStatus atecc_aes(uint8_t chip, uint16_t key, bool decrypts, const uint8_t *in, uint8_t *out)
{
    return atecc_execute(chip, &(AteccCommand){ATECC_AES, decrypts, key, {{in, ATECC_AES_BLOCK}}},
                         out, ATECC_AES_BLOCK);
}

AteccStatus atecc_hmac_start(uint8_t chip, uint16_t key)
{
    return ask(chip, ATECC_SHA, SHA_START_HMAC, key, NULL, 0);
}

AteccStatus atecc_hash_add(uint8_t chip, const uint8_t *message, size_t size)
{
    AteccStatus status = ATECC_OK;

    for (size_t done = 0; done < size && !status; done += SHA_BLOCK) {
        const size_t part = size - done < SHA_BLOCK ? size - done : SHA_BLOCK;

        status = tell(chip, ATECC_SHA, SHA_UPDATE, part, message + done, part);
    }
    return status;
}

AteccStatus atecc_hash_finish(uint8_t chip, const uint8_t *message, size_t size, uint8_t *digest)
{
    const size_t tail = size % SHA_BLOCK;
    const AteccCommand end = {
        ATECC_SHA, SHA_END_TO_HOST, (uint16_t)tail, {{tail ? message + size - tail : NULL, tail}}};
    const AteccStatus status = atecc_hash_add(chip, message, size - tail);

    return status ? status : atecc_execute(chip, &end, digest, ATECC_BLOCK);
}

AteccStatus atecc_hmac(uint8_t chip, uint16_t key, const uint8_t *message, size_t size,
                       uint8_t *mac)
{
    const AteccStatus status = atecc_hmac_start(chip, key);

    return status ? status : atecc_hash_finish(chip, message, size, mac);
}

AteccStatus atecc_sha256(uint8_t chip, const uint8_t *message, size_t size, uint8_t *digest)
{
    const AteccStatus status = ask(chip, ATECC_SHA, SHA_START, 0, NULL, 0);

    return status ? status : atecc_hash_finish(chip, message, size, digest);
}

AteccStatus atecc_generate_key(uint8_t chip, uint8_t slot, uint8_t *public_key)
{
    return ask(chip, ATECC_GEN_KEY, GEN_KEY_CREATE, slot, public_key, ATECC_PAIR);
}

AteccStatus atecc_public_key(uint8_t chip, uint8_t slot, uint8_t *public_key)
{
    return ask(chip, ATECC_GEN_KEY, 0, slot, public_key, ATECC_PAIR);
}

/* The digest goes into a buffer of its own, which leaves TempKey alone. */
static AteccStatus on_digest(uint8_t chip, const uint8_t *digest, const AteccCommand *command,
                             uint8_t *result, size_t size)
{
    const AteccStatus status = tell(chip, ATECC_NONCE, NONCE_PASS_THROUGH | NONCE_TO_DIGEST_BUFFER,
                                    0, digest, ATECC_BLOCK);

    return status ? status : atecc_execute(chip, command, result, size);
}

AteccStatus atecc_sign(uint8_t chip, uint8_t slot, const uint8_t *digest, uint8_t *signature)
{
    return on_digest(chip, digest,
                     &(AteccCommand){ATECC_SIGN, SIGN_EXTERNAL | FROM_DIGEST_BUFFER, slot, {{0}}},
                     signature, ATECC_PAIR);
}

AteccStatus atecc_verify(uint8_t chip, const uint8_t *public_key, const uint8_t *digest,
                         const uint8_t *signature)
{
    const AteccCommand verify = {ATECC_VERIFY,
                                 VERIFY_EXTERNAL | FROM_DIGEST_BUFFER,
                                 CURVE_P256,
                                 {{signature, ATECC_PAIR}, {public_key, ATECC_PAIR}}};

    return on_digest(chip, digest, &verify, NULL, 0);
}

AteccStatus atecc_verify_stored(uint8_t chip, uint8_t slot, const uint8_t *digest,
                                const uint8_t *signature)
{
    return on_digest(
        chip, digest,
        &(AteccCommand){ATECC_VERIFY, FROM_DIGEST_BUFFER, slot, {{signature, ATECC_PAIR}}}, NULL,
        0);
}
