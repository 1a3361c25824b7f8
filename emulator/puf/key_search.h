/* Guessing a key from its helper data and the bias of other chips, the likeliest first. */
#ifndef PUF_KEY_SEARCH_H
#define PUF_KEY_SEARCH_H

#include "emulator/puf/sketch.h"

/* `bias` has a level for each of the code's cells, as in bias.h. */

/* Minus log2 of the chance that such an attacker gives to the true offset. */
double key_bits_left(const Sketch *sketch, const uint8_t *bias, const uint32_t *messages);

typedef struct {
    bool is_found;
    uint8_t key[SKETCH_KEY_BYTES];
    uint64_t guesses; /* offsets weighed */
    uint64_t hashes;  /* of those, the likely ones that were checked */
} KeySearch;

/* `budget` is in guesses, and a hash counts as 16 more. `on_pause` is called every few
 * milliseconds, and ends the search by returning false. */
KeySearch key_search(const Sketch *sketch, const uint8_t *bias,
                     const uint8_t hash[SKETCH_KEY_BYTES], uint64_t budget,
                     bool (*on_pause)(void *), void *context);

#endif
