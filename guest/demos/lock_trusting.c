/* The lock as it is most simply written. */
#include "guest/demos/lock.h"

AteccStatus lock_hand_over_key(const uint8_t *key, uint16_t *place)
{
    *place = ATECC_TEMPKEY;
    return atecc_load_temp_key(ATECC_ADDRESS, key);
}

AteccStatus lock_verify(const uint8_t *digest, const uint8_t *signature)
{
    return atecc_verify_stored(ATECC_ADDRESS, OWNER_SLOT, digest, signature);
}
