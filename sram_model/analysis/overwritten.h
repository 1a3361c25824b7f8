/* Finding the words of a dump that code wrote before the dump was taken: those that are too
 * constant or too trivial to have come from the cells. A written word that differs at each boot
 * passes. */
#ifndef SRAM_ANALYSIS_OVERWRITTEN_H
#define SRAM_ANALYSIS_OVERWRITTEN_H

#include <stdbool.h>

#include "sram_model/analysis/findings.h"
#include "sram_model/analysis/tally.h"

enum { WORD_BYTES = 4, WORD_BITS = 8 * WORD_BYTES };

/* Sets the flag of each whole word that is all zeros, all ones, or equal to the one before. */
void overwritten_flag_trivial(const uint8_t *pattern, uint32_t size, uint8_t *is_trivial);

/* Sets a flag for each word, and says whether any is set. `tally` has every pattern, `pattern` is
 * one of them, and `is_trivial` is from them all. `tally` or `is_trivial` may be NULL. */
bool overwritten_find(Tally *tally, const uint8_t *pattern, const uint8_t *is_trivial,
                      uint32_t size, uint8_t *is_overwritten);

/* Sets the bytes of a pattern that were found to be overwritten to 0. */
void overwritten_blank(const Findings *findings, uint8_t *bytes);

#endif
