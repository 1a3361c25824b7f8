#include "sram_model/analysis/key_code.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum { COUNT_BITS = 5 };

double key_failure_rate(KeyCode code, double distance)
{
    const double bit = gsl_cdf_binomial_Q(code.repetitions / 2, distance, code.repetitions);
    const double word = gsl_cdf_binomial_Q(GOLAY_CORRECTS, bit, GOLAY_BITS);

    return -expm1(key_words(code) * log1p(-word));
}

/* Two words at a time. Each bit has a counter that overflows once most of its copies are wrong. */
uint32_t key_words_corrected(KeyCode code, const uint8_t *enrolled, const uint8_t *readout)
{
    const uint32_t start = (1 << COUNT_BITS) - (code.repetitions / 2 + 1);
    const size_t copy_bytes = (size_t)2 * code.offset_bytes;

    for (uint32_t word = 0; word < key_words(code); word += 2) {
        uint64_t counter[COUNT_BITS];
        uint64_t wrong = 0;

        for (uint32_t bit = 0; bit < COUNT_BITS; bit++) {
            counter[bit] = start >> bit & 1 ? UINT64_MAX : 0;
        }
        for (size_t at = (size_t)word * 3; at < key_sram_bytes(code); at += copy_bytes) {
            uint64_t carry = 0;

            for (uint32_t byte = 0; byte < 6; byte++) {
                carry |= (uint64_t)(enrolled[at + byte] ^ readout[at + byte]) << 8 * byte;
            }
            for (uint32_t bit = 0; bit < COUNT_BITS; bit++) {
                counter[bit] ^= carry;
                carry &= ~counter[bit];
            }
            wrong |= carry;
        }
        for (uint32_t half = 0; wrong && half < 2; half++) {
            if (__builtin_popcountll(wrong >> half * GOLAY_BITS & 0xffffff) > GOLAY_CORRECTS) {
                return word + half;
            }
        }
    }
    return key_words(code);
}

/* Golay's parity bits are all taken to leak. */
static double after_golay(KeyCode code, double of_each_bit)
{
    return fmax(key_words(code) * GOLAY_BITS * (of_each_bit - 0.5), 0);
}

/* The helper data tells which copies of a bit agree, but not which side is the likelier one. */
double key_entropy(KeyCode code, double guess_chance)
{
    double entropy = 0;

    for (uint32_t k = 0; k <= code.repetitions; k++) {
        const double chance = gsl_ran_binomial_pdf(k, guess_chance, code.repetitions);
        const double mirrored = gsl_ran_binomial_pdf(k, 1 - guess_chance, code.repetitions);

        entropy -= chance > 0 ? chance * log2(chance / (chance + mirrored)) : 0;
    }
    return after_golay(code, entropy);
}

double key_min_entropy(KeyCode code, double guess_chance)
{
    return after_golay(
        code, -log2(gsl_cdf_binomial_Q(code.repetitions / 2, guess_chance, code.repetitions)));
}
