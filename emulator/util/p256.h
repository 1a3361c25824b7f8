/* The curve P-256, on Nettle. Numbers are big-endian; a point is X and Y, a signature R and S. */
#ifndef UTIL_P256_H
#define UTIL_P256_H

#include <nettle/nettle-types.h>
#include <stdbool.h>

enum { P256_SIZE = 32, P256_PAIR_SIZE = 64 };

bool p256_is_private_key(const uint8_t *key);
bool p256_is_point(const uint8_t *point);
bool p256_verify(const uint8_t *point, const uint8_t *digest, const uint8_t *signature);

/* These take only keys and points that have passed the checks above. */
void p256_public_key(const uint8_t *key, uint8_t *point);
void p256_agree(const uint8_t *key, const uint8_t *point, uint8_t *secret);
/* The nonce comes from `random`. */
void p256_sign_with(nettle_random_func *random, void *context, const uint8_t *key,
                    const uint8_t *digest, uint8_t *signature);

#endif
