/* Two generators, which puf_start seeds from cells of their own. */
#ifndef GUEST_PUF_RANDOM_H
#define GUEST_PUF_RANDOM_H

#include "guest/puf/sha256.h"

/* For keys and nonces. Its state does not give away what it has made before. */
void random_secure(void *bytes, size_t size);
/* xorshift32. One output gives away all the others, and its seed: never show one to an attacker. */
uint32_t random_simple(void);

void random_seed(uint32_t simple, const uint8_t secure[SHA256_SIZE]);
void random_seed_simple(uint32_t seed);

#endif
