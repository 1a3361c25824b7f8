/* A device that has a key and sends nonces. Its builds differ only in what is declared here. */
#ifndef GUEST_DEMOS_DEVICE_H
#define GUEST_DEMOS_DEVICE_H

#include "guest/puf/puf.h"

/* A scenario can change it in flash, to try one defence at a time. */
extern const PufConfig device_config;

/* Returns what puf_enrol is to be given. */
const uint8_t *device_choose_offset(uint8_t room[EXTRACTOR_MOST_OFFSET]);
/* The last thing in the factory. */
void device_seal(void);

void device_keep_key(const uint8_t key[SHA256_SIZE]);
uint32_t device_nonce(void);
/* The last thing before it listens to the world. */
void device_confine(void);

/* In identity.c, for both programs: prints a hash of the key, which is public. */
void device_announce(const uint8_t key[SHA256_SIZE]);

#endif
