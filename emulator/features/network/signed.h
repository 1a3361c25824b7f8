/* ES256: ECDSA on P-256 with SHA-256.  */
#ifndef FEATURES_NETWORK_SIGNED_H
#define FEATURES_NETWORK_SIGNED_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "emulator/util/p256.h"

/* With no padding, as JOSE has it. Text that is not the canonical encoding of its bytes gives NULL.
 */
char *base64url_encode(const void *bytes, size_t size);
GBytes *base64url_decode(const char *text, size_t length);

typedef struct {
    uint8_t digest[P256_SIZE];
    uint8_t signature[P256_PAIR_SIZE];
} SignedText;

/* Text that ends in its own signature: a compact JWS, or a registration with its `;sig="..."`. */
bool signed_text_parse(const char *text, SignedText *parsed);
bool signed_text_verify(const SignedText *parsed, const uint8_t key[P256_PAIR_SIZE]);

/* False if that is no private key. */
bool es256_public_key(const uint8_t private_key[P256_SIZE], uint8_t key[P256_PAIR_SIZE]);
/* Two texts that were signed with one nonce give the private key away. */
bool es256_recover(const SignedText *first, const SignedText *second,
                   uint8_t private_key[P256_SIZE]);

#endif
