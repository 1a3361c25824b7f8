/* The mode bits that the driver sends. */
#ifndef GUEST_ATECC_MODES_H
#define GUEST_ATECC_MODES_H

#include "guest/atecc/atecc.h"

enum { WHOLE_BLOCK = 0x80, WRITE_ENCRYPTED = 0x40, LOCK_WITHOUT_SUMMARY = 0x80 };
enum { NONCE_PASS_THROUGH = 0x03, NONCE_IS_LONG = 0x20, NONCE_TO_DIGEST_BUFFER = 0x40 };
enum { FROM_DIGEST_BUFFER = 0x20, SIGN_EXTERNAL = 0x80, GEN_KEY_CREATE = 0x04 };
enum { VERIFY_EXTERNAL = 0x02, VERIFY_WITH_MAC = 0x80, CURVE_P256 = 4 };
enum { ECDH_TO_HOST = 0x0c, ECDH_ENCRYPTED = 0x02 };
enum { SHA_START = 0, SHA_UPDATE = 1, SHA_END_TO_HOST = 0xc2, SHA_START_HMAC = 4 };

static inline uint16_t block_address(AteccZone zone, uint8_t slot, uint8_t block)
{
    return (uint16_t)(zone == ATECC_DATA ? block << 8 | slot << 3 : block << 3);
}

#endif
