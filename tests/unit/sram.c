#include <math.h>

#include "sram_model/allocate.h"
#include "sram_model/cell_math.h"
#include "sram_model/sampler.h"
#include "tests/support/cells.h"
#include "tests/support/key_trial.h"

TEST(our_own_functions_agree_with_libm)
{
    for (int step = -600; step <= 600; step++) {
        const float x = (float)step / 100;
        const double tail = erfc(fabs((double)x) / M_SQRT2) / 2;

        assert_between(cell_exp(x) / exp((double)x), 1 - 2e-6, 1 + 2e-6);
        assert_between(cell_log(expf(x)) - x, -2e-6, 2e-6);
        assert_between(cell_tail(x) / tail, 1 - 1e-5, 1 + 1e-5);
        assert_between(cell_tail_quantile((float)tail) - fabsf(x), -1e-5, 1e-5);
    }
}

/* Stored helper data depends on the first two power-ups, on every host and in every version. The
 * rest changes only with the model of cuts, ramps and wear. */
TEST(every_sampler_path_gives_the_pinned_bytes)
{
    for (uint32_t path = 0; sram_sampler_available(path); path++) {
        GChecksum *sum =
            scratch(g_checksum_new(G_CHECKSUM_SHA256), (GDestroyNotify)g_checksum_free);
        SramBank *bank = scratch(sram_bank_new(profile("m3"), 7, (SramPlace){.size = SIZE}),
                                 (GDestroyNotify)sram_bank_free);
        const SramWear *wear = NULL;

        assert_true(sram_sampler_use(sram_sampler_available(path)));
        g_checksum_update(sum, power_up(bank, 1, 25), SIZE);
        g_checksum_update(sum, power_up(bank, 2, -40), SIZE);
        assert_string_equal(g_checksum_get_string(sum),
                            "89432d594ed2efa01255a1ab96227b91796807805f32828cd9c589e8bfda9e4c");
        g_checksum_reset(sum);
        g_checksum_update(sum, lost_in(bank, 3, 120, 25, 0.003), SIZE);
        wear = scratch(sram_bank_use_typically(bank, NULL, 6e7), (GDestroyNotify)sram_wear_unref);
        g_checksum_update(sum, power_up_under(bank, 4, (SramConditions){80, 0.05F, wear}), SIZE);
        assert_string_equal(g_checksum_get_string(sum),
                            "c1bdf39a97490b6aec73dc14ec6f4cc6430227c3f4f72c0e2dfa44f1cabd06d3");
    }
}

TEST(power_ups_follow_each_cells_exact_probability)
{
    enum { SMALL = 2048, READOUTS = 3000 };
    SramBank *bank = chip(3, SMALL);
    uint32_t *ones = scratch(g_new0(uint32_t, (size_t)8 * SMALL), g_free);
    double chi_square = 0;
    double noisy_cells = 0;
    double rare_expected = 0;
    double rare_seen = 0;
    uint8_t bytes[SMALL];

    for (uint64_t readout = 0; readout < READOUTS; readout++) {
        sram_bank_power_up(bank, &(SramNoise){1, 0, readout}, &room, bytes);
        for (uint32_t i = 0; i < 8 * SMALL; i++) {
            ones[i] += cell(bytes, i);
        }
    }
    for (uint32_t i = 0; i < 8 * SMALL; i++) {
        const double p = sram_bank_probability(bank, &room, i);

        if (fmin(p, 1 - p) > 0.01) {
            chi_square += pow(ones[i] - READOUTS * p, 2) / (READOUTS * p * (1 - p));
            noisy_cells++;
        } else if (fmin(p, 1 - p) < 0x1p-11) { /* which only the rare planes can flip */
            rare_expected += READOUTS * fmin(p, 1 - p);
            rare_seen += p < 0.5 ? ones[i] : READOUTS - ones[i];
        }
    }
    assert_between((chi_square - noisy_cells) / sqrt(2 * noisy_cells), -4, 4);
    assert_between((rare_seen - rare_expected) / sqrt(rare_expected), -4, 4);
}

TEST(seed_trial_and_count_each_give_independent_noise)
{
    const SramNoise others[] = {{2, 0, 1}, {1, 1, 1}, {1, 0, 2}, {1, 1, 0}, {0, 1, 1}};
    SramBank *bank = chip(1, SIZE);
    const uint8_t *first = power_up(bank, 1, 25);
    uint8_t *other = power_up(bank, 1, 25);
    double expected = 0;

    assert_memory_equal(first, other, SIZE);
    for (uint32_t i = 0; i < CELLS; i++) {
        expected += fabs(cell(first, i) - sram_bank_probability(bank, &room, i)) / CELLS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        sram_bank_power_up(bank, &others[i], &room, other);
        assert_between(distance(first, other, SIZE), expected - 0.001, expected + 0.001);
    }
}

/* What a power-up has beyond each cell's chance, in units of that cell's deviation; 0 for cells
 * that hardly ever flip, whose rare large values would spoil a normal bound. */
static float *surprises(SramBank *bank, uint32_t cells, uint64_t first, uint32_t count)
{
    float *all = scratch(g_new(float, (size_t)cells *count), g_free);
    g_autofree uint8_t *bytes = g_malloc(cells / 8);
    g_autofree double *chances = g_new(double, cells);

    for (uint32_t i = 0; i < cells; i++) {
        chances[i] = sram_bank_probability(bank, &room, i);
    }
    for (size_t readout = 0; readout < count; readout++) {
        sram_bank_power_up(bank, &(SramNoise){1, 0, first + readout}, &room, bytes);
        for (uint32_t i = 0; i < cells; i++) {
            const double variance = chances[i] * (1 - chances[i]);

            all[readout * cells + i] =
                variance < 0.02 ? 0 : (float)((cell(bytes, i) - chances[i]) / sqrt(variance));
        }
    }
    return all;
}

/* How many deviations their correlation is from none. */
static double dependence(const float *a, const float *b, size_t count)
{
    double sum = 0;
    double pairs = 0;

    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
        pairs += a[i] * b[i] != 0;
    }
    assert_true(pairs > 5000);
    return sum / sqrt(pairs);
}

TEST(noise_is_independent_between_cells_power_ups_and_chips)
{
    enum { SMALL = 4096, FEW = 8 * SMALL, READOUTS = 60, ALL = FEW * READOUTS };
    /* Neighbours in a word, a generator's lane, a vector, a group and a block; then in time. */
    const uint32_t lags[] = {1,   2,   3,    8,    24,  32,      64,      128,
                             256, 512, 1024, 8192, FEW, 2 * FEW, 16 * FEW};
    const float *first = surprises(chip(1, SMALL), FEW, 1, READOUTS);

    for (size_t i = 0; i < G_N_ELEMENTS(lags); i++) {
        assert_between(dependence(first, first + lags[i], ALL - lags[i]), -4, 4);
    }
    assert_between(dependence(first, surprises(chip(2, SMALL), FEW, 1, READOUTS), ALL), -4, 4);
    assert_true(dependence(first, surprises(chip(1, SMALL), FEW, 1, READOUTS), ALL) > 100);
}

TEST(with_no_layout_cells_and_chips_share_nothing)
{
    const double reach = 4 * 0.5 / sqrt(CELLS / 2.0);
    const uint8_t *before = NULL;

    for (uint64_t number = 1; number <= 4; number++) {
        SramBank *bank = sram_bank_new(profile("generic"), number, (SramPlace){.size = SIZE});
        const uint8_t *bytes = power_up(scratch(bank, (GDestroyNotify)sram_bank_free), 1, 25);

        for (uint32_t lag = 1; lag <= SIZE / 2; lag *= 2) {
            assert_between(distance(bytes, bytes + lag, SIZE / 2), 0.5 - reach, 0.5 + reach);
        }
        if (before) {
            assert_between(distance(bytes, before, SIZE), 0.5 - reach, 0.5 + reach);
        }
        before = bytes;
    }
}

TEST(chances_over_a_chips_cells_are_spread_as_the_model_says)
{
    SramProfile *plain = scratch(g_memdup2(profile("generic"), sizeof *plain), g_free);
    const double limits[] = {1e-9, 1e-4, 0.1, 0.5, 0.99};
    const double deviations[] = {-5.9978, -3.7190, -1.2816, 0, 2.3263};
    double below[G_N_ELEMENTS(limits)] = {0};
    SramBank *bank = NULL;

    plain->noise_log_deviation.value = plain->bias_deviation.value = 0;
    bank =
        scratch(sram_bank_new(plain, 1, (SramPlace){.size = SIZE}), (GDestroyNotify)sram_bank_free);
    for (uint32_t i = 0; i < CELLS; i++) {
        const double chance = sram_bank_probability(bank, &room, i);

        for (size_t limit = 0; limit < G_N_ELEMENTS(limits); limit++) {
            below[limit] += (chance < limits[limit]) / (double)CELLS;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        assert_between(below[i] - erfc(-deviations[i] * plain->noise.value / M_SQRT2) / 2, -0.003,
                       0.003);
    }
}

TEST(a_part_sampled_alone_is_that_part_of_the_whole)
{
    GRand *random = test_random();
    SramBank *bank = chip(1, SIZE);
    const uint8_t *whole = power_up(bank, 1, 25);

    for (uint32_t round = 0; round < 200; round++) {
        const uint32_t size = (uint32_t)g_rand_int_range(random, 1, 3000);
        const uint32_t from = (uint32_t)g_rand_int_range(random, 0, (int32_t)(SIZE - size + 1));
        g_autofree uint8_t *part = g_malloc(size);

        sram_bank_sample(bank, &(SramNoise){1, 0, 1}, &room, from, size, part);
        assert_memory_equal(part, whole + from, size);
    }
}

/* A small bank keeps what it has drawn, and a large one draws some of it anew. */
TEST(a_chip_that_is_used_once_a_trimmed_one_and_a_large_one_give_the_same_bytes)
{
    enum { SMALL = 16 << 10, LARGE = 128 << 10 };
    const SramNoise noise = {1, 2, 3};
    g_autofree uint8_t *bytes = g_malloc0(LARGE);
    uint8_t expected[SMALL];

    for (uint32_t size = SMALL; size <= LARGE; size += LARGE - SMALL) {
        const SramPlace place = {.size = size};
        SramBank *bank = sram_bank_new(profile("m3"), 1, place);
        SramWear *wear = sram_wear_after(NULL, profile("m3"), &(SramUse){0, 1e8, 1e8},
                                         memset(bytes, 0x35, size), size);
        const SramConditions conditions = {-20, 0.5F, wear};

        sram_power_up_once(profile("m3"), 1, place, &noise, &conditions, bytes);
        if (size == SMALL) {
            memcpy(expected, bytes, SMALL);
        }
        assert_memory_equal(bytes, expected, SMALL);
        for (uint32_t turn = 0; turn < 2; turn++) {
            sram_bank_power_up(bank, &noise, &conditions, memset(bytes, 0, size));
            assert_memory_equal(bytes, expected, SMALL);
            sram_bank_trim(bank);
            sram_bank_power_up(bank, &noise, &(SramConditions){.celsius = 25}, bytes);
            sram_bank_trim(bank);
            sram_free_released();
        }
        sram_wear_unref(wear);
        sram_bank_free(bank);
    }
}

TEST(sampled_keys_fail_at_their_exact_rate)
{
    const KeyFailures result = count_key_failures((KeyCode){24, 3}, 1e-3, 400000);

    assert_in_range(result.failures, result.least, result.most);
}

TEST(a_slow_ramp_lowers_the_weight_and_the_noise_and_a_fast_one_does_nothing)
{
    SramBank *bank = chip(1, SIZE);
    const uint8_t *step = power_up(bank, 1, 25);
    const uint8_t *slow = power_up_under(bank, 2, (SramConditions){25, .rise_s = 10});

    assert_between(distance(slow, NULL, SIZE) - distance(step, NULL, SIZE), -0.13, -0.1);
    assert_between(distance(slow, step, SIZE), 0.17, 0.21);
    assert_between(
        distance(slow, power_up_under(bank, 3, (SramConditions){25, .rise_s = 10}), SIZE), 0.017,
        0.023);
    assert_between(
        distance(power_up_under(bank, 1, (SramConditions){25, .rise_s = 1e-5F}), step, SIZE), 0,
        0.001);
}

TEST(cold_and_heat_move_the_pattern_as_published)
{
    SramBank *bank = chip(1, SIZE);
    const uint8_t *warm = power_up(bank, 1, 25);

    assert_between(distance(warm, power_up(bank, 2, -40), SIZE), 0.08, 0.11);
    assert_between(distance(warm, power_up(bank, 3, 80), SIZE), 0.08, 0.11);
    for (int celsius = 0; celsius < 6; celsius++) {
        power_up(bank, 1, (float)celsius);
    }
    assert_memory_equal(warm, power_up(bank, 1, 25), SIZE);
}
