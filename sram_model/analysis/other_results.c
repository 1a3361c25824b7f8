/* Published results on aging, retention and ramps, beside the same experiments on a new chip of the
 * profile. Those chips were of other kinds, and no constant was fitted to the aging results. */
#include <math.h>
#include <string.h>

#include "sram_model/analysis/distance.h"
#include "sram_model/analysis/paper.h"

enum { SIZE = 16 << 10, CELLS = 8 * SIZE, DAYS = 730 };

#define DAY_S 86400.0

typedef struct {
    const SramProfile *profile;
    SramBank *bank;
    SramNoise noise;
    uint8_t bytes[SIZE], reference[SIZE];
} Experiment;

static uint8_t *power_up(Experiment *run, SramConditions conditions, uint8_t *bytes)
{
    run->noise.power_up++;
    sram_bank_power_up(run->bank, &run->noise, &conditions, bytes);
    return bytes;
}

typedef struct {
    double weight, flips, min_entropy;
} Expectation;

/* From each cell's exact chance; flips are against the reference. */
static Expectation expect(Experiment *run, const SramWear *wear)
{
    Expectation mean = {0};

    for (uint32_t cell = 0; cell < CELLS; cell++) {
        const double one = sram_bank_probability(run->bank, &(SramConditions){25, 0, wear}, cell);

        mean.weight += one / CELLS;
        mean.flips += fabs((run->reference[cell / 8] >> cell % 8 & 1) - one) / CELLS;
        mean.min_entropy -= log2(fmax(one, 1 - one)) / CELLS;
    }
    return mean;
}

/* Wang et al. switched their boards off and on without end, and left RAM as it came up. */
static void age_for_two_years(Experiment *run, GArray *claims)
{
    const Expectation before = expect(run, NULL);
    g_autoptr(SramWear) wear = NULL;
    Expectation after;

    for (uint32_t day = 0; day < DAYS; day++) {
        g_autoptr(SramWear) so_far = wear;

        wear = sram_wear_after(so_far, run->profile, &(SramUse){0, DAY_S, DAY_S},
                               power_up(run, (SramConditions){25, 0, so_far}, run->bytes), SIZE);
    }
    after = expect(run, wear);
    claims_add(claims, "aged_flips", "Wang et al.", "Gain in flips after two years, in %", "19.3",
               BASIS_PREDICTED, 100 * (after.flips / before.flips - 1));
    claims_add(claims, "aged_entropy", "Wang et al.", "Gain in min-entropy after two years, in %",
               "19.3", BASIS_PREDICTED, 100 * (after.min_entropy / before.min_entropy - 1));
}

/* We do not know the conditions of Guin et al.; these are a usual burn-in's. */
static void stress(Experiment *run, GArray *claims)
{
    const double seconds = 14 * DAY_S;
    g_autoptr(SramWear) wear =
        sram_wear_after(NULL, run->profile,
                        &(SramUse){0, seconds, seconds * sram_wear_speed(run->profile, 85, 1.1F)},
                        memset(run->bytes, 0, SIZE), SIZE);

    claims_add(claims, "stressed_weight", "Guin et al.",
               "Weight after 336 h of zeros, 85 C, +10 % supply", "up to 0.54", BASIS_PREDICTED,
               0.5 + expect(run, wear).weight - expect(run, NULL).weight);
}

static double share_kept(Experiment *run, uint32_t mv, float celsius, double seconds)
{
    static const uint8_t zeros[SIZE];
    SramOutage outage = {0};
    SramLoss loss;

    sram_outage_extend(&outage, run->profile, mv, celsius, seconds);
    loss = sram_outage_loss(&outage, run->profile);
    sram_bank_decay(run->bank, &run->noise, &loss, zeros, memset(run->bytes, 0xff, SIZE));
    return share_differing(run->bytes, NULL, SIZE);
}

/* The cut after which that share of the cells is kept. */
static double cut_keeping(Experiment *run, float celsius, double share)
{
    double shorter = 1e-9;
    double longer = 1e9;

    while (longer > 1.0001 * shorter) {
        const double middle = sqrt(shorter * longer);

        *(share_kept(run, 0, celsius, middle) > share ? &shorter : &longer) = middle;
    }
    return shorter;
}

static void cut_power(Experiment *run, GArray *claims)
{
    const double within_one_deviation = 0.8413;
    const double median = cut_keeping(run, 25, 0.5);

    claims_add(claims, "kept_2ms", "the paper", "Cells kept through a cut of 2 ms", "clear signs",
               BASIS_ASSUMED, share_kept(run, 0, 25, 0.002));
    claims_add(claims, "kept_1s", "the paper", "Cells kept through a cut of 1 s", "none",
               BASIS_ASSUMED, share_kept(run, 0, 25, 1));
    claims_add(claims, "median_retention", "Tribler", "Median retention time, in s", "0.51 to 1.76",
               BASIS_ASSUMED, median);
    claims_add(claims, "retention_spread", "Tribler", "Its log-normal spread", "0.17 to 0.44",
               BASIS_FITTED, log(median / cut_keeping(run, 25, within_one_deviation)));
    claims_add(claims, "cold_retention", "Cakir et al.", "Median retention time at -40 C, in s",
               "0.044", BASIS_ASSUMED, cut_keeping(run, -40, 0.5));
}

static void ramp_slowly(Experiment *run, GArray *claims)
{
    const uint8_t *slow = power_up(run, (SramConditions){25, .rise_s = 10}, run->bytes);

    claims_add(claims, "ramp_weight", "ATmega328", "Change of weight on a slow ramp (ours: 10 s)",
               "-0.08", BASIS_ASSUMED,
               share_differing(slow, NULL, SIZE) - share_differing(run->reference, NULL, SIZE));
    claims_add(claims, "ramp_hd", "ATmega328", "Its distance from a fast ramp", "0.12",
               BASIS_ASSUMED, share_differing(slow, run->reference, SIZE));
}

GArray *other_results(const Simulation *setup)
{
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    SramProfile unused = *setup->profile;
    g_autofree Experiment *run = g_new0(Experiment, 1);

    unused.past_median_s.value = 0;
    run->profile = &unused;
    run->bank = sram_bank_new(&unused, setup->first_chip, (SramPlace){0, PAPER_PUF_AT, SIZE});
    run->noise.seed = setup->seed;
    power_up(run, (SramConditions){.celsius = 25}, run->reference);
    age_for_two_years(run, claims);
    stress(run, claims);
    cut_power(run, claims);
    ramp_slowly(run, claims);
    sram_bank_free(run->bank);
    return claims;
}
