/* A listener that sums up what it is told, in a way that must not depend on the engine. */
#ifndef TESTS_ENGINES_RANDOM_LISTENER_H
#define TESTS_ENGINES_RANDOM_LISTENER_H

#include "emulator/cpu/engine.h"

/* By the seed: none, one that observes everything, or one with a filter. `retired` is the count of
 * instructions before the run in progress. */
void listen_at_random(Board *board, uint32_t seed, const uint64_t *retired);
void print_observed(void);

#endif
