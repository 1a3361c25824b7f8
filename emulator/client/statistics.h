/* What a set of trials says, and how sure it is. */
#ifndef CLIENT_STATISTICS_H
#define CLIENT_STATISTICS_H

#include <stdint.h>

typedef struct {
    double low, high;
} Interval;

/* A running summary of numbers; a truth counts as 0 or 1. */
typedef struct {
    uint64_t count;
    double sum, mean, squares;
    double least, most;
} Summary;

void summary_add(Summary *summary, double value);

/* Each end is a one-sided 95 % bound: Clopper and Pearson's for a rate, Student's for a mean. */
Interval summary_rate_bounds(const Summary *summary);
Interval summary_mean_bounds(const Summary *summary);

#endif
