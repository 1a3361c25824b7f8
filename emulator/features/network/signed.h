/* ES256: ECDSA on P-256 with SHA-256. A public key is X and Y, and a signature R and S. */
#ifndef FEATURES_NETWORK_SIGNED_H
#define FEATURES_NETWORK_SIGNED_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { ES256_SCALAR = 32, ES256_PAIR = 64 };

/* With no padding, as JOSE has it. Text that is not the canonical encoding of its bytes gives NULL.
 */
char *base64url_encode(const void *bytes, size_t size);
GBytes *base64url_decode(const char *text, size_t length);

typedef struct {
    uint8_t digest[ES256_SCALAR];
    uint8_t signature[ES256_PAIR];
} SignedText;

/* Text that ends in its own signature: a compact JWS, or a registration with its `;sig="..."`. */
bool signed_text_parse(const char *text, SignedText *parsed);
bool signed_text_verify(const SignedText *parsed, const uint8_t key[ES256_PAIR]);

/* False if that is no private key. */
bool es256_public_key(const uint8_t private_key[ES256_SCALAR], uint8_t key[ES256_PAIR]);
/* Two texts that were signed with one nonce give the private key away. */
bool es256_recover(const SignedText *first, const SignedText *second,
                   uint8_t private_key[ES256_SCALAR]);

#endif
