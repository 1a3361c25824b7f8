/* Calls that hold against an attacker on the bus, by a secret that the host shares with the chip.
 * Their nonces come from random_secure: one from the chip could be replayed on the way. */
#ifndef GUEST_ATECC_PROTECTED_H
#define GUEST_ATECC_PROTECTED_H

#include "guest/atecc/atecc.h"

typedef struct {
    uint8_t chip;
    uint8_t slot; /* of the secret: the I/O protection key, and the others' ReadKey or WriteKey */
    uint8_t secret[ATECC_BLOCK];
} AteccPairing;

/* The bytes cannot be read or changed on the way, but the answer that they arrived can be forged.
 */
AteccStatus atecc_write_encrypted(const AteccPairing *pairing, uint8_t slot, uint8_t block,
                                  const uint8_t *bytes);
/* With these two the result cannot be read on the way, but it can be changed. */
AteccStatus atecc_read_encrypted(const AteccPairing *pairing, uint8_t slot, uint8_t block,
                                 uint8_t *bytes);
AteccStatus atecc_ecdh_encrypted(const AteccPairing *pairing, uint8_t slot,
                                 const uint8_t *public_key, uint8_t *secret);
/* Only for a stored key: the MAC would not cover one that is sent along, so it could be swapped. */
AteccStatus atecc_verify_authenticated(const AteccPairing *pairing, uint8_t slot,
                                       const uint8_t *digest, const uint8_t *signature);

#endif
