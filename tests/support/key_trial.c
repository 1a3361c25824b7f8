#include "tests/support/key_trial.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "emulator/hw/profile.h"
#include "sram_model/analysis/simulate.h"

static const SramPlace place = {0, 32 << 10, 1 << 10};
static const SramConditions room = {.celsius = 25};

/* The chance that more than `most` of some independent things happen. */
static double more_than(uint32_t most, const double *chances, size_t count, size_t stride)
{
    double exactly[KEY_MOST_REPETITIONS] = {1};
    double more = 0;

    for (size_t i = 0; i < count; i++) {
        const double chance = chances[i * stride];

        more += exactly[most] * chance;
        for (uint32_t k = most; k > 0; k--) {
            exactly[k] = exactly[k] * (1 - chance) + exactly[k - 1] * chance;
        }
        exactly[0] *= 1 - chance;
    }
    return more;
}

double key_exact_failure_rate(KeyCode code, const double *flip_chances)
{
    const size_t copy_bits = (size_t)key_words(code) * GOLAY_BITS;
    double log_success = 0;

    for (size_t first = 0; first < copy_bits; first += GOLAY_BITS) {
        double wrong[GOLAY_BITS];

        for (size_t bit = 0; bit < GOLAY_BITS; bit++) {
            wrong[bit] = more_than(code.repetitions / 2, flip_chances + first + bit,
                                   code.repetitions, copy_bits);
        }
        log_success += log1p(-fmin(more_than(GOLAY_CORRECTS, wrong, GOLAY_BITS, 1), 1));
    }
    return -expm1(log_success);
}

static double enrol(SramBank *bank, KeyCode code, uint8_t *enrolled)
{
    g_autofree double *flips = g_new0(double, (size_t)8 * key_sram_bytes(code));

    sram_bank_sample(bank, &(SramNoise){1, 0, 0}, &room, 0, key_sram_bytes(code), enrolled);
    for (uint32_t cell = 0; cell < 8 * key_sram_bytes(code); cell++) {
        flips[cell] =
            fabs((enrolled[cell / 8] >> cell % 8 & 1) - sram_bank_probability(bank, &room, cell));
    }
    return key_exact_failure_rate(code, flips);
}

static uint64_t poisson_quantile(double mean, double share)
{
    uint32_t count = 0;

    while (gsl_cdf_poisson_P(count, mean) < share) {
        count++;
    }
    return count;
}

KeyFailures count_key_failures(KeyCode code, double wanted_rate, uint64_t boots)
{
    g_autofree uint8_t *enrolled = g_malloc(key_sram_bytes(code));
    g_autofree uint8_t *readout = g_malloc(key_sram_bytes(code));
    g_autoptr(SramBank) bank = NULL;
    KeyFailures result = {0};

    while (fabs(result.exact_rate / wanted_rate - 1) > 1.0 / 3) {
        sram_bank_free(bank);
        bank = sram_bank_new(profile_load("m3", NULL), ++result.chip, place);
        result.exact_rate = enrol(bank, code, enrolled);
    }
    for (uint64_t boot = 1; boot <= boots; boot++) {
        sram_bank_sample(bank, &(SramNoise){1, 0, boot}, &room, 0, key_sram_bytes(code), readout);
        result.failures += key_words_corrected(code, enrolled, readout) < key_words(code);
    }
    result.least = poisson_quantile(result.exact_rate * (double)boots, 0.0005);
    result.most = poisson_quantile(result.exact_rate * (double)boots, 0.9995);
    return result;
}
