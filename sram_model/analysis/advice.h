/* Which region, seed size and key code to use on the SRAM that was measured. */
#ifndef SRAM_ANALYSIS_ADVICE_H
#define SRAM_ANALYSIS_ADVICE_H

#include "sram_model/analysis/findings.h"
#include "sram_model/analysis/key_code.h"

enum { ADVICE_SEED_MARGIN_BITS = 256 }; /* the paper's, for the leftover hash lemma */

typedef struct {
    uint32_t seed_bits, key_bits;
    double failure_rate;
} AdviceGoals;

typedef struct {
    AdviceGoals goals;

    Span region; /* size 0: no block is fit for use */
    Span skewed; /* a start or end of the dump that is more biased than the rest, as by wear */

    /* From the worst device's 95 % bound; NAN and 0 where no noise was seen. */
    double min_entropy, distance;
    uint64_t seed_bytes, seed_bytes_with_margin;

    double guess_chance; /* an attacker's chance of guessing a cell */
    KeyCode code;        /* the one with least SRAM; no repetitions if none will do */
    double failure_rate, key_entropy, key_min_entropy;
} Advice;

Advice advise(const Findings *findings, AdviceGoals goals);

#endif
