/* The chip's cryptography, on Nettle. Numbers are big-endian; a point is X and Y, a signature R and
 * S. */
#ifndef MACHINES_PARTS_ATECC_CRYPTO_H
#define MACHINES_PARTS_ATECC_CRYPTO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { P256_SIZE = 32, P256_PAIR_SIZE = 64 };

typedef struct {
    const void *bytes; /* NULL for up to 32 zeros */
    size_t size;
} Piece;

/* The SHA-256 of Pieces, one after another. `digest` may be among them. */
#define HASH_PIECES(digest, ...)                                                                   \
    hash_pieces(digest, (const Piece[]){__VA_ARGS__},                                              \
                sizeof((const Piece[]){__VA_ARGS__}) / sizeof(Piece))
void hash_pieces(uint8_t *digest, const Piece *pieces, size_t count);

/* Bytes that follow from a key, so that a run can be repeated. They are no secret. */
typedef struct {
    uint64_t key, drawn;
} SeededBytes;

void seeded_draw(SeededBytes *source, size_t size, uint8_t *bytes);

bool p256_is_private_key(const uint8_t *key);
bool p256_is_point(const uint8_t *point);
void p256_generate(SeededBytes *source, uint8_t *key);

/* These take only keys and points that have passed the checks above. */
void p256_public_key(const uint8_t *key, uint8_t *point);
void p256_sign(SeededBytes *source, const uint8_t *key, const uint8_t *digest, uint8_t *signature);
bool p256_verify(const uint8_t *point, const uint8_t *digest, const uint8_t *signature);
void p256_agree(const uint8_t *key, const uint8_t *point, uint8_t *secret);

#endif
