#include "tests/support/key_trial.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "emulator/hw/profile.h"
#include "sram_model/analysis/simulate.h"

static const SramPlace place = {0, 32 << 10, 1 << 10};
static const SramConditions room = {.celsius = 25};

static double enrol(SramBank *bank, KeyCode code, uint8_t *enrolled)
{
    g_autofree double *flips = g_new(double, (size_t)8 * key_sram_bytes(code));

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
