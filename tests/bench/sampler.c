#include <gsl/gsl_randist.h>
#include <string.h>

#include "emulator/hw/profile.h"
#include "sram_model/sampler.h"
#include "tests/bench/bench.h"

enum { SIZE = 64 << 10, CELLS = 8 * SIZE, POWER_UPS = 1000, SLOW_REPEATS = 8 };

static const SramConditions room = {.celsius = 25};
static uint8_t bytes[SIZE];

SramBank *bench_chip(uint64_t chip)
{
    return sram_bank_new(profile_load("m3", NULL), chip, (SramPlace){.size = SIZE});
}

static double time_gsl_power_up(gsl_rng *random, const float *skew)
{
    const double start = seconds_now();

    for (uint32_t repeat = 0; repeat < SLOW_REPEATS; repeat++) {
        memset(bytes, 0, sizeof bytes);
        for (uint32_t cell = 0; cell < CELLS; cell++) {
            bytes[cell / 8] |=
                (uint8_t)((skew[cell] + gsl_ran_gaussian_ziggurat(random, 0.128) > 0) << cell % 8);
        }
    }
    return (seconds_now() - start) / SLOW_REPEATS;
}

static double time_power_up(SramBank *bank)
{
    const double start = seconds_now();

    for (uint64_t number = 0; number < POWER_UPS; number++) {
        sram_bank_power_up(bank, &(SramNoise){1, 0, number}, &room, bytes);
    }
    return (seconds_now() - start) / POWER_UPS;
}

double time_new_chip(void)
{
    const double start = seconds_now();

    for (uint64_t chip = 0; chip < SLOW_REPEATS; chip++) {
        SramBank *bank = bench_chip(chip);

        sram_bank_power_up(bank, &(SramNoise){0}, &room, bytes);
        sram_bank_free(bank);
    }
    return (seconds_now() - start) / SLOW_REPEATS;
}

static void bench_path(const char *path, gsl_rng *random, const float *skew, bool is_default)
{
    SramBank *bank = bench_chip(1);
    g_autofree char *title = g_strdup_printf("64 KiB power-up (%s) / GSL", path);
    g_autofree char *detail = NULL;
    g_autofree char *chip_detail = NULL;
    double gsl[ROUNDS];
    double ours[ROUNDS];
    double chips[ROUNDS];

    sram_sampler_use(path);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        gsl[round] = time_gsl_power_up(random, skew);
        ours[round] = time_power_up(bank);
        chips[round] = time_new_chip();
    }
    detail = g_strdup_printf("%.1f us, %.2f ms", median(ours) * 1e6, median(gsl) * 1e3);
    report(title, median(gsl) / median(ours), strcmp(path, "plain") != 0 ? AT_LEAST : NO_GOAL,
           strcmp(path, "avx512") == 0 ? 200 : 100, detail);
    if (is_default) {
        chip_detail = g_strdup_printf("%.2f ms, %.2f ms", median(chips) * 1e3, median(gsl) * 1e3);
        report("time of a new chip / a GSL power-up", median(chips) / median(gsl), AT_MOST, 1,
               chip_detail);
    }
    sram_bank_free(bank);
}

void bench_sampler(void)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    g_autofree float *skew = g_new(float, CELLS);

    for (uint32_t cell = 0; cell < CELLS; cell++) {
        skew[cell] = (float)gsl_ran_gaussian_ziggurat(random, 1);
    }
    for (uint32_t path = 0; sram_sampler_available(path); path++) {
        bench_path(sram_sampler_available(path), random, skew, !sram_sampler_available(path + 1));
    }
    gsl_rng_free(random);
}
