/* The usual mistakes, for teaching. Copy none of this. */
#include "guest/demos/device.h"
#include "guest/puf/random.h"

#ifndef REPETITIONS
#define OFFSET_BYTES 18
#define REPETITIONS 3
#endif

/* It trusts the marker alone, wipes nothing, and has too few repetitions for a cold day. */
const PufConfig device_config = {.offset_bytes = OFFSET_BYTES, .repetitions = REPETITIONS};

uint8_t device_key[SHA256_SIZE];

/* However long, this offset has no more than the generator's 32 bits. */
const uint8_t *device_choose_offset(uint8_t room[EXTRACTOR_MOST_OFFSET])
{
    uint32_t word = 0;

    random_seed(puf_seed, puf_secure_seed);
    for (uint32_t i = 0; i < EXTRACTOR_MOST_OFFSET; i++) {
        word = i % 4 ? word >> 8 : random_simple();
        room[i] = (uint8_t)word;
    }
    return room;
}

void device_seal(void) {}

void device_keep_key(const uint8_t key[SHA256_SIZE])
{
    for (uint32_t i = 0; i < SHA256_SIZE; i++) {
        device_key[i] = key[i];
    }
}

uint32_t device_nonce(void)
{
    return random_simple();
}

void device_confine(void) {}
