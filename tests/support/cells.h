/* Chips and their power-ups, which last as long as the test. */
#ifndef TESTS_SUPPORT_CELLS_H
#define TESTS_SUPPORT_CELLS_H

#include "emulator/hw/profile.h"
#include "sram_model/bank.h"
#include "tests/support/testing.h"

enum { SIZE = 64 << 10, CELLS = 8 * SIZE };

extern const SramConditions room;

const SramProfile *profile(const char *name);
/* Of the profile m3-new. */
SramBank *chip(uint64_t number, uint32_t size);

/* These give SIZE bytes, of which a smaller chip fills only the first. */
uint8_t *filled_with(uint8_t byte);
uint8_t *power_up_under(SramBank *bank, uint64_t number, SramConditions conditions);
uint8_t *power_up(SramBank *bank, uint64_t number, float celsius);
/* The cells that a cut takes: each is set in the result. */
uint8_t *lost_in(SramBank *bank, uint64_t cut, uint32_t mv, float celsius, double seconds);

static inline uint32_t cell(const uint8_t *bytes, uint32_t number)
{
    return bytes[number / 8] >> number % 8 & 1;
}

/* With `b` NULL, the weight. */
double distance(const uint8_t *a, const uint8_t *b, uint32_t size);

#endif
