/* A door lock with a secure element, built once to trust the bus and once not to. */
#ifndef GUEST_DEMOS_LOCK_H
#define GUEST_DEMOS_LOCK_H

#include "guest/atecc/atecc.h"

/* As scenarios/secure-element/lock.atecc provisions them. */
enum { SESSION_KEY_SLOT = 4, PAIRING_SLOT = 6, OWNER_SLOT = 9 };

/* Gives the chip an AES key, and says where it now is. */
AteccStatus lock_hand_over_key(const uint8_t *key, uint16_t *place);
AteccStatus lock_verify(const uint8_t *digest, const uint8_t *signature);

#endif
