/* One chip's key, enrolled with its first power-up and reconstructed from sampled ones. */
#ifndef TESTS_SUPPORT_KEY_TRIAL_H
#define TESTS_SUPPORT_KEY_TRIAL_H

#include "sram_model/analysis/key_code.h"

typedef struct {
    uint64_t chip;
    double exact_rate;
    uint64_t failures;
    uint64_t least, most; /* the central 99.9 % of a Poisson count at the exact rate */
} KeyFailures;

/* For one enrolment, from each cell's chance of differing from it. */
double key_exact_failure_rate(KeyCode code, const double *flip_chances);

/* The chip is the first whose exact rate is within a third of `wanted_rate`. */
KeyFailures count_key_failures(KeyCode code, double wanted_rate, uint64_t boots);

#endif
