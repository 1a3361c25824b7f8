/* Workloads in the spirit of those that the paper takes from MiBench. */
#ifndef GUEST_OR1200_BENCH_BENCH_H
#define GUEST_OR1200_BENCH_BENCH_H

#include "guest/or1200/or1200.h"

/* Returns a checksum of all that it has worked out. */
uint32_t workload(void);

/* The same numbers in every run. */
uint32_t next_random(void);

#endif
