/* ECDSA on P-256 with a given nonce, which BearSSL lacks, on its constant-time arithmetic. */
#ifndef GUEST_PSA_ECDSA_H
#define GUEST_PSA_ECDSA_H

#include <bearssl.h>
#include <stdbool.h>
#include <stdint.h>

/* m15 uses only 16-bit products, whose time on a Cortex-M3 does not depend on them. */
#define P256 (&br_ec_p256_m15)

/* Whether it is from 1 to the group's order less 1, as a private key and a nonce must be. */
bool p256_is_scalar(const uint8_t *number);
/* False if that nonce will not do. Two signatures with one nonce give the key away. */
bool p256_sign(const uint8_t *private_key, const uint8_t *nonce, const uint8_t *hash,
               uint8_t *signature);

#endif
