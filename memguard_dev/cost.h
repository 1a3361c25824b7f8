/* What the caches count, and what that would cost in hardware. */
#ifndef MEMGUARD_COST_H
#define MEMGUARD_COST_H

#include "memguard_dev/guard.h"

/* "Uncached" goes through the guard all the same. The CPU's engine counts the first two. */
typedef struct {
    uint64_t instructions, uncached_fetches, fetch_misses;
    uint64_t read_hits, read_misses, write_hits, write_misses;
    uint64_t uncached_reads, uncached_writes, write_backs, violations;
} MemguardCounters;

enum { MEMGUARD_COUNTERS = sizeof(MemguardCounters) / sizeof(uint64_t) };

/* How long the paper's unit lets the CPU use a line before its verdict comes: five permutations
 * to absorb the line and its padding and two to squeeze, at a round each cycle (assumed). */
enum { MEMGUARD_UNVERIFIED_CYCLES = 7 * LHASH_ROUNDS };

/* Fractions; each is NaN where nothing was counted. */
typedef struct {
    double fetches, reads, writes, data;
} HitRates;

HitRates memguard_hit_rates(const MemguardCounters *counters);

typedef struct {
    uint64_t plain;              /* cycles with no guard */
    uint64_t for_data, for_code; /* what the guard adds */
} MemguardCycles;

MemguardCycles memguard_cycles(const MemguardCounters *counters, MemguardMode mode);

/* As fractions of the memory that is protected. */
typedef struct {
    double on_chip, off_chip;
} MemguardStorage;

MemguardStorage memguard_storage(MemguardMode mode);

#endif
