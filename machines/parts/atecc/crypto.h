/* The chip's hashes, and its keys and signatures, which follow from a seed. */
#ifndef MACHINES_PARTS_ATECC_CRYPTO_H
#define MACHINES_PARTS_ATECC_CRYPTO_H

#include "emulator/util/p256.h"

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

void p256_generate(SeededBytes *source, uint8_t *key);
void p256_sign(SeededBytes *source, const uint8_t *key, const uint8_t *digest, uint8_t *signature);

#endif
