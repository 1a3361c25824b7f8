/* HMAC-SHA256 (RFC 2104), for the software driver, the store and device keys. */
#include "guest/psa/layer.h"

static void start_keyed(Sha256 *hash, const uint8_t *key, size_t size, uint8_t pad)
{
    uint8_t block[SHA256_BLOCK] = {0};

    sha256_start(hash);
    if (size > sizeof block) {
        sha256_add(hash, key, size);
        sha256_finish(hash, block);
        sha256_start(hash);
    } else {
        bytes_copy(block, key, size);
    }
    for (size_t i = 0; i < sizeof block; i++) {
        block[i] ^= pad;
    }
    sha256_add(hash, block, sizeof block);
    bytes_clear(block, sizeof block);
}

void psa_hmac_start(Sha256 *hash, const uint8_t *key, size_t size)
{
    start_keyed(hash, key, size, 0x36);
}

void psa_hmac_finish(Sha256 *hash, const uint8_t *key, size_t size, uint8_t *mac)
{
    sha256_finish(hash, mac);
    start_keyed(hash, key, size, 0x5c);
    sha256_add(hash, mac, SHA256_SIZE);
    sha256_finish(hash, mac);
    bytes_clear(hash, sizeof *hash);
}
