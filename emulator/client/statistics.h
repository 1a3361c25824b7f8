/* Confidence bounds and entropy, from a set of trials. */
#ifndef CLIENT_STATISTICS_H
#define CLIENT_STATISTICS_H

#include "emulator/result/run.h"

typedef struct {
    double low, high;
} Interval;

/* Each end is a one-sided 95 % bound: Clopper and Pearson's for a rate, Student's for a mean. */
Interval summary_rate_bounds(const Summary *summary);
Interval summary_mean_bounds(const Summary *summary);

/* How often each bit of a series of samples was 1. Its owner frees `ones`. */
typedef struct {
    uint64_t *ones;
    size_t bits;
    uint64_t samples;
} BitCounts;

void bit_counts_add(BitCounts *counts, const uint8_t *bytes, size_t size);
double bit_counts_min_entropy(const BitCounts *counts);

#endif
