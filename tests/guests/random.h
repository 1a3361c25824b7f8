/* Random numbers that differ in each trial, as SRAM's noise is their seed. */
#ifndef TESTS_GUESTS_RANDOM_H
#define TESTS_GUESTS_RANDOM_H

#include "guest/board.h"

static uint32_t random_state;

static inline void seed_random(void)
{
    PUF_REGION static volatile uint32_t noise[64];

    for (uint32_t i = 0; i < sizeof noise / sizeof *noise; i++) {
        random_state = random_state * 31 + noise[i];
    }
    random_state |= 1;
}

static inline uint32_t next_random(void)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    random_state ^= random_state << 5;
    return random_state;
}

#endif
