/* The lock that shares a secret with its chip. */
#include "guest/atecc/protected.h"
#include "guest/demos/lock.h"

/* A product would pair each board in the factory, with a secret from its PUF key. */
static const AteccPairing pairing = {ATECC_ADDRESS, PAIRING_SLOT,
                                     "a pairing secret for a demo only"};

AteccStatus lock_hand_over_key(const uint8_t *key, uint16_t *place)
{
    *place = SESSION_KEY_SLOT;
    return atecc_write_encrypted(&pairing, SESSION_KEY_SLOT, 0, key);
}

AteccStatus lock_verify(const uint8_t *digest, const uint8_t *signature)
{
    return atecc_verify_authenticated(&pairing, OWNER_SLOT, digest, signature);
}
