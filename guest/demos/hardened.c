/* The library as it should be used. */
#include "guest/demos/device.h"
#include "guest/puf/random.h"

/* Those for which the board has no hardware. */
#ifndef DEFENCES_LACKED
#define DEFENCES_LACKED 0
#endif

const PufConfig device_config = {
    .defences = PUF_HARDENED & ~(DEFENCES_LACKED),
    .offset_bytes = 24,
    .repetitions = 5,
    .coldest_celsius = -45,
    .hottest_celsius = 90,
    .least_mv = 2700,
    .aged_errors = 130,
};

const uint8_t *device_choose_offset(__attribute__((unused)) uint8_t room[EXTRACTOR_MOST_OFFSET])
{
    return NULL;
}

void device_seal(void)
{
    board_protect_flash();
}

/* A real device would derive its working keys here, and keep only those. */
void device_keep_key(__attribute__((unused)) const uint8_t key[SHA256_SIZE]) {}

uint32_t device_nonce(void)
{
    uint32_t nonce = 0;

    random_secure(&nonce, sizeof nonce);
    return nonce;
}

__attribute__((weak)) void board_confine(void) {}

void device_confine(void)
{
    board_confine();
}
