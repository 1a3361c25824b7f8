#include "machines/parts/atecc/crypto.h"

#include <nettle/sha2.h>

#include "sram_model/keyed_random.h"

void hash_pieces(uint8_t *digest, const Piece *pieces, size_t count)
{
    static const uint8_t zeros[SHA256_DIGEST_SIZE];
    struct sha256_ctx hash;

    sha256_init(&hash);
    for (size_t i = 0; i < count; i++) {
        sha256_update(&hash, pieces[i].size, pieces[i].bytes ? pieces[i].bytes : zeros);
    }
    sha256_digest(&hash, SHA256_DIGEST_SIZE, digest);
}

void seeded_draw(SeededBytes *source, size_t size, uint8_t *bytes)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)random_at(source->key, source->drawn++);
    }
}

static void draw_for_nettle(void *source, size_t size, uint8_t *bytes)
{
    seeded_draw(source, size, bytes);
}

void p256_generate(SeededBytes *source, uint8_t *key)
{
    do {
        seeded_draw(source, P256_SIZE, key);
    } while (!p256_is_private_key(key));
}

/* The nonce depends on the key and digest too. Otherwise two trials that sign different messages
 * at the same moment after a shared setup could give the key away, which silicon would not. */
void p256_sign(SeededBytes *source, const uint8_t *key, const uint8_t *digest, uint8_t *signature)
{
    uint64_t mixed[SHA256_DIGEST_SIZE / sizeof(uint64_t)];

    HASH_PIECES((uint8_t *)mixed, {source, sizeof *source}, {key, P256_SIZE}, {digest, P256_SIZE});
    p256_sign_with(draw_for_nettle, &(SeededBytes){.key = mixed[0]}, key, digest, signature);
}
