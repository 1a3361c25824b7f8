#include "guest/atecc/protected.h"

#include "guest/atecc/modes.h"
#include "guest/bytes.h"
#include "guest/puf/random.h"

enum { HOST_NONCE_SIZE = 20, OUTPUT_NONCE_SIZE = 16 };

static void hash_header(Sha256 *hash, const AteccCommand *command)
{
    const uint8_t header[] = {(uint8_t)command->opcode, command->mode, (uint8_t)command->param2,
                              (uint8_t)(command->param2 >> 8)};

    sha256_add(hash, header, sizeof header);
}

static void finish(Sha256 *hash, uint8_t *digest)
{
    sha256_finish(hash, digest);
    bytes_clear(hash, sizeof *hash);
}

/* What GenDig does to TempKey, and how Write makes its MAC. */
static void digest_as_chip(const uint8_t *first, const AteccCommand *command, const uint8_t *serial,
                           const uint8_t *last, uint8_t *digest)
{
    const uint8_t middle[28] = {serial[8], serial[0], serial[1]};
    Sha256 hash;

    sha256_start(&hash);
    sha256_add(&hash, first, ATECC_BLOCK);
    hash_header(&hash, command);
    sha256_add(&hash, middle, sizeof middle);
    sha256_add(&hash, last, ATECC_BLOCK);
    finish(&hash, digest);
}

/* Leaves the same key, good for one command, in `key` and in TempKey. */
static AteccStatus start_session(const AteccPairing *pairing, uint8_t *serial, uint8_t *key)
{
    static const uint8_t nonce_tail[] = {ATECC_NONCE, 0, 0};
    const AteccCommand gen_dig = {ATECC_GEN_DIG, ATECC_DATA, pairing->slot, {{0}}};
    uint8_t ours[HOST_NONCE_SIZE];
    AteccStatus status = atecc_serial(pairing->chip, serial);
    Sha256 hash;

    random_secure(ours, sizeof ours);
    if (!status) {
        status =
            atecc_execute(pairing->chip, &(AteccCommand){ATECC_NONCE, 0, 0, {{ours, sizeof ours}}},
                          key, ATECC_BLOCK);
    }
    if (status) {
        return status;
    }
    sha256_start(&hash);
    sha256_add(&hash, key, ATECC_BLOCK);
    sha256_add(&hash, ours, sizeof ours);
    sha256_add(&hash, nonce_tail, sizeof nonce_tail);
    finish(&hash, key);
    digest_as_chip(pairing->secret, &gen_dig, serial, key, key);
    return atecc_execute(pairing->chip, &gen_dig, NULL, 0);
}

AteccStatus atecc_write_encrypted(const AteccPairing *pairing, uint8_t slot, uint8_t block,
                                  const uint8_t *bytes)
{
    uint8_t serial[ATECC_SERIAL_SIZE];
    uint8_t key[ATECC_BLOCK];
    uint8_t mac[ATECC_BLOCK];
    const AteccCommand write = {ATECC_WRITE,
                                WHOLE_BLOCK | WRITE_ENCRYPTED | ATECC_DATA,
                                block_address(ATECC_DATA, slot, block),
                                {{key, sizeof key}, {mac, sizeof mac}}};
    AteccStatus status = start_session(pairing, serial, key);

    if (!status) {
        digest_as_chip(key, &write, serial, bytes, mac);
        bytes_xor(key, bytes, sizeof key);
        status = atecc_execute(pairing->chip, &write, NULL, 0);
    }
    bytes_clear(key, sizeof key);
    return status;
}

AteccStatus atecc_read_encrypted(const AteccPairing *pairing, uint8_t slot, uint8_t block,
                                 uint8_t *bytes)
{
    uint8_t serial[ATECC_SERIAL_SIZE];
    uint8_t key[ATECC_BLOCK];
    AteccStatus status = start_session(pairing, serial, key);

    status = status ? status : atecc_read(pairing->chip, ATECC_DATA, slot, block, bytes);
    if (!status) {
        bytes_xor(bytes, key, sizeof key);
    }
    bytes_clear(key, sizeof key);
    return status;
}

AteccStatus atecc_ecdh_encrypted(const AteccPairing *pairing, uint8_t slot,
                                 const uint8_t *public_key, uint8_t *secret)
{
    uint8_t answer[2 * ATECC_BLOCK];
    const AteccStatus status = atecc_execute(
        pairing->chip,
        &(AteccCommand){
            ATECC_ECDH, ECDH_TO_HOST | ECDH_ENCRYPTED, slot, {{public_key, ATECC_PAIR}}},
        answer, sizeof answer);
    Sha256 hash;

    if (!status) {
        sha256_start(&hash);
        sha256_add(&hash, pairing->secret, ATECC_BLOCK);
        sha256_add(&hash, answer + ATECC_BLOCK, OUTPUT_NONCE_SIZE);
        finish(&hash, secret);
        bytes_xor(secret, answer, ATECC_BLOCK);
    }
    return status;
}

AteccStatus atecc_verify_authenticated(const AteccPairing *pairing, uint8_t slot,
                                       const uint8_t *digest, const uint8_t *signature)
{
    uint8_t nonce[ATECC_BLOCK];
    uint8_t theirs[ATECC_BLOCK];
    uint8_t ours[ATECC_BLOCK];
    const AteccCommand load = {ATECC_NONCE,
                               NONCE_PASS_THROUGH | NONCE_IS_LONG | NONCE_TO_DIGEST_BUFFER,
                               0,
                               {{digest, ATECC_BLOCK}, {nonce, sizeof nonce}}};
    const AteccCommand verify = {
        ATECC_VERIFY, VERIFY_WITH_MAC | FROM_DIGEST_BUFFER, slot, {{signature, ATECC_PAIR}}};
    AteccStatus status = ATECC_OK;
    Sha256 hash;

    random_secure(nonce, sizeof nonce);
    status = atecc_execute(pairing->chip, &load, NULL, 0);
    status = status ? status : atecc_execute(pairing->chip, &verify, theirs, sizeof theirs);
    if (status) {
        return status;
    }
    sha256_start(&hash);
    sha256_add(&hash, pairing->secret, ATECC_BLOCK);
    sha256_add(&hash, digest, ATECC_BLOCK);
    sha256_add(&hash, nonce, sizeof nonce);
    sha256_add(&hash, signature, ATECC_PAIR);
    hash_header(&hash, &verify);
    finish(&hash, ours);
    return bytes_equal(ours, theirs, sizeof ours) ? ATECC_OK : ATECC_FORGED;
}
