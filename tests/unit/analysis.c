#include <math.h>

#include "sram_model/analysis/advice.h"
#include "sram_model/analysis/distance.h"
#include "sram_model/analysis/fit.h"
#include "sram_model/analysis/simulate.h"
#include "sram_model/analysis/survey.h"
#include "sram_model/sampler.h"
#include "tests/support/cells.h"
#include "tests/support/key_trial.h"

static Survey *survey_of(uint32_t size, uint32_t devices)
{
    return scratch(survey_new(size, 0, devices), (GDestroyNotify)survey_free);
}

static const Findings *kept(Findings *findings)
{
    return scratch(findings, (GDestroyNotify)findings_free);
}

static const Findings *simulated(const SramProfile *of, uint32_t chips, uint32_t readouts,
                                 uint32_t offset, uint32_t size)
{
    return kept(simulate(&(Simulation){of, 1, 1, chips, readouts, offset, size, 25}));
}

static void check_close(double value, double wanted)
{
    assert_between(value - wanted, -1e-9, 1e-9);
}

/* All zeros against all ones is what would overflow a counter. */
TEST(every_path_counts_the_distance_of_every_pair)
{
    GRand *random = test_random();
    const uint32_t shapes[][2] = {{2, 16}, {3, 63}, {97, 65}, {7, 9001}, {195, 127}};

    for (size_t shape = 0; shape < G_N_ELEMENTS(shapes); shape++) {
        const size_t count = shapes[shape][0];
        const uint32_t size = shapes[shape][1];
        uint8_t *all = scratch(g_malloc(count * size), g_free);

        for (size_t i = 0; i < count * size; i++) {
            all[i] = i / size % 5 == 0 ? 0 : i / size % 5 == 1 ? 0xff : (uint8_t)g_rand_int(random);
        }
        for (uint32_t path = 0; sram_sampler_available(path); path++) {
            g_autofree uint32_t *matrix = g_new0(uint32_t, count * count);

            sram_sampler_use(sram_sampler_available(path));
            distance_kernel()->all_pairs(all, count, size, matrix);
            for (size_t i = 0; i < count * count; i++) {
                const double share = distance(all + i / count * size, all + i % count * size, size);

                assert_int_equal(matrix[i], i % count < i / count ? lround(share * 8 * size) : 0);
            }
        }
    }
}

TEST(the_figures_are_those_of_their_definitions)
{
    enum { ODD_SIZE = 77, READOUTS = 300, DEVICES = 3 };
    Survey *survey = survey_of(ODD_SIZE, DEVICES);
    uint8_t all[DEVICES][READOUTS][ODD_SIZE];
    const Findings *findings = NULL;
    double pairs = 0;
    double entropy = 0;
    double stable = 0;
    double weight = 0;
    double both = 0;

    for (uint32_t device = 0; device < DEVICES; device++) {
        SramBank *bank = chip(device, 1024);

        for (uint32_t i = 0; i < READOUTS; i++) {
            sram_bank_sample(bank, &(SramNoise){1, 0, i}, &room, 0, ODD_SIZE, all[device][i]);
            survey_add_readout(survey, all[device][i]);
        }
        survey_end_device(survey, "one");
    }
    findings = kept(survey_finish(survey));
    for (uint32_t i = 0; i < READOUTS * READOUTS; i++) {
        pairs += distance(all[2][i / READOUTS], all[2][i % READOUTS], ODD_SIZE) / READOUTS /
                 (READOUTS - 1);
    }
    for (uint32_t number = 0; number < 8 * ODD_SIZE; number++) {
        double ones = 0;

        for (uint32_t i = 0; i < READOUTS; i++) {
            ones += cell(all[2][i], number);
        }
        weight += ones / READOUTS / (8 * ODD_SIZE);
        entropy -= log2(fmax(ones, READOUTS - ones) / READOUTS) / (8 * ODD_SIZE);
        stable += (ones == 0 || ones == READOUTS) / (8.0 * ODD_SIZE);
        both += (cell(all[0][0], number) & cell(all[1][0], number)) / (8.0 * ODD_SIZE);
    }
    check_close(findings->devices[2].figures.weight.value, weight);
    check_close(findings->devices[2].figures.distance.value, pairs);
    check_close(findings->devices[2].figures.min_entropy.value, entropy);
    check_close(findings->devices[2].figures.stable.value, stable);
    check_close(3 * findings->inter.distance.value, distance(all[0][0], all[1][0], ODD_SIZE) +
                                                        distance(all[0][0], all[2][0], ODD_SIZE) +
                                                        distance(all[1][0], all[2][0], ODD_SIZE));
    pairs = distance(all[0][0], NULL, ODD_SIZE);
    weight = distance(all[1][0], NULL, ODD_SIZE);
    assert_between(findings->inter.correlations[1] -
                       (both - pairs * weight) / sqrt(pairs * (1 - pairs) * weight * (1 - weight)),
                   -1e-6, 1e-6);
}

TEST(intervals_hold_the_true_value_about_as_often_as_they_say)
{
    enum { FLEETS = 60, CHIPS = 6 };
    const Findings *all = simulated(profile("m3-new"), FLEETS * CHIPS, 3, 0, 2048);
    uint32_t hits[3] = {0};

    for (uint64_t i = 0; i < FLEETS; i++) {
        const Findings *few = kept(
            simulate(&(Simulation){profile("m3-new"), 1 + i * CHIPS, 1, CHIPS, 3, 0, 2048, 25}));
        const Estimate estimates[3] = {few->figures.weight, few->figures.distance,
                                       few->inter.distance};
        const double truths[3] = {0.5, all->figures.distance.value, all->inter.distance.value};

        for (uint32_t figure = 0; figure < 3; figure++) {
            hits[figure] +=
                estimates[figure].low <= truths[figure] && truths[figure] <= estimates[figure].high;
            assert_true(estimates[figure].high - estimates[figure].low < 0.05);
        }
    }
    for (uint32_t figure = 0; figure < 3; figure++) {
        assert_in_range(hits[figure], 52, FLEETS);
    }
}

static const Findings *with_start_up_code(uint32_t devices, uint32_t readouts)
{
    GRand *random = test_random();
    Survey *survey = survey_of(16 << 10, devices);
    uint8_t data[400];

    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (uint8_t)g_rand_int(random);
    }
    for (uint32_t device = 0; device < devices; device++) {
        SramBank *bank = chip(device, 16 << 10);

        for (uint32_t i = 0; i < readouts; i++) {
            uint8_t *bytes = power_up(bank, i, 25);

            memset(bytes, 0, 3000);
            memcpy(bytes + 5000, data, sizeof data);
            memset(bytes + 16000, 0xa5, 384);
            survey_add_readout(survey, bytes);
        }
        survey_end_device(survey, "one");
    }
    return kept(survey_finish(survey));
}

static void check_span(const Findings *findings, guint index, uint32_t from, uint32_t size)
{
    const Span span = g_array_index(findings->overwritten, Overwritten, index).span;

    assert_between(span.from, from - 12.0, from + 4.0);
    assert_between(span.from + span.size, from + size, from + size + 12.0);
}

TEST(what_code_wrote_is_found_and_kept_out_of_the_advice)
{
    const uint32_t samples[][2] = {{1, 1}, {1, 2}, {1, 20}, {3, 1}, {40, 2}};

    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        const Findings *findings = with_start_up_code(samples[i][0], samples[i][1]);
        const Advice advice = advise(findings, (AdviceGoals){256, 128, 1e-6});

        /* One readout of one chip cannot tell random data from cells. */
        assert_int_equal(findings->overwritten->len, i == 0 ? 2 : 3);
        check_span(findings, 0, 0, 3000);
        check_span(findings, findings->overwritten->len - 1, 16000, 384);
        if (i > 0) {
            check_span(findings, 1, 5000, 400);
            assert_int_equal(advice.region.from, 6 << 10);
            assert_int_equal(advice.region.size, 9 << 10);
        }
        if (samples[i][1] > 1) {
            assert_between(findings->devices[0].clean_distance, 0.052, 0.06);
        }
        assert_int_equal(findings->pattern_count, 1);
    }
}

TEST(bare_cells_raise_no_alarm_however_biased)
{
    SramProfile *biased = scratch(g_memdup2(profile("generic"), sizeof *biased), g_free);

    biased->bias.value = 1;
    assert_int_equal(simulated(biased, 4, 2, 0, SIZE)->overwritten->len, 0);
    assert_int_equal(simulated(biased, 1, 1, 0, SIZE)->overwritten->len, 0);
    assert_int_equal(simulated(profile("nrf52840"), 40, 3, 0, 16 << 10)->overwritten->len, 0);
    assert_int_equal(simulated(profile("generic"), 8, 5, 0, SIZE)->pattern_count, 0);
}

TEST(a_layout_is_found_by_its_true_mask_in_any_part_of_sram)
{
    const uint32_t parts[][2] = {{0, 48 << 10}, {32 << 10, 32 << 10}, {100, 5001}, {8231, 1024}};

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const Findings *findings = simulated(profile("m3-new"), 2, 1, parts[i][0], parts[i][1]);

        assert_int_equal(findings->pattern_count, 1);
        assert_int_equal(findings->patterns[0].mask, 0x261);
        assert_between(findings->patterns[0].effect.mean, -0.14, -0.06);
    }
}

TEST(the_advice_for_the_papers_fleet_is_the_papers)
{
    const Advice advice =
        advise(simulated(profile("m3"), 48, 4, 0, SIZE), (AdviceGoals){256, 128, 1e-5});

    assert_in_range(advice.region.from, 25 << 10, 28 << 10);
    assert_int_equal(advice.region.from + advice.region.size, SIZE);
    assert_in_range(advice.seed_bytes_with_margin, 914, 1200);
    assert_int_equal(advice.code.offset_bytes, 24);
    assert_int_equal(advice.code.repetitions, 5);
}

TEST(the_key_code_has_the_papers_entropy_and_corrects_three_bits_a_word)
{
    const KeyCode code = {3, 3};
    const uint8_t zeros[18] = {0};
    /* Two copies of 6 bytes agree on three wrong bits of the second word, then on four. */
    const uint8_t three[18] = {0xff, 0xff, 0xff, 7, 0, 0xf0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0};
    const uint8_t four[18] = {0, 0, 0, 7, 0, 0x80, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 7, 0, 0};
    double alike[8 * 18];

    assert_int_equal(lround(key_entropy((KeyCode){24, 1}, 0.596)), 182);
    assert_int_equal(lround(key_entropy((KeyCode){24, 5}, 0.596)), 144);
    assert_int_equal(lround(key_entropy((KeyCode){24, 13}, 0.596)), 82);
    check_close(key_min_entropy((KeyCode){24, 5}, 0.5), 192);
    assert_int_equal(key_words_corrected(code, zeros, three), 2);
    assert_int_equal(key_words_corrected(code, zeros, four), 1);
    for (size_t i = 0; i < G_N_ELEMENTS(alike); i++) {
        alike[i] = 0.1;
    }
    check_close(key_exact_failure_rate(code, alike), key_failure_rate(code, 0.1));
}

TEST(a_fit_finds_the_constants_that_made_the_dumps)
{
    enum { CHIPS = 40, PART = 16 << 10 };
    Survey *survey = survey_of(PART, CHIPS + 1);
    float celsius[CHIPS + 1];
    const SramProfile *fitted = NULL;

    write_file(
        "p.yaml",
        "coldcell_profile: 1\nname: a\n"
        "cells: {noise: 0.2, noise_spread: 0.1, bias: 0.3, bias_spread: 0.05, per_kelvin: 0.006}\n"
        "layout: [{mask: 0x11, amplitude: 0.4, spread: 0.1}, {mask: 0x400, amplitude: -0.1}]\n");
    for (uint32_t i = 0; i <= CHIPS; i++) {
        g_autoptr(SramBank) bank =
            sram_bank_new(profile("p.yaml"), i % CHIPS, (SramPlace){.size = PART});

        celsius[i] = i == CHIPS ? -20 : 40;
        for (uint32_t readout = 0; readout < 4; readout++) {
            survey_add_readout(survey, power_up(bank, 4 * i + readout, celsius[i]));
        }
        survey_end_device(survey, "one");
    }
    fitted = &((Fit *)scratch(
                   fit_profile(kept(survey_finish(survey)), celsius, profile("generic"), NULL),
                   (GDestroyNotify)fit_free))
                  ->profile;
    assert_between(fitted->noise.value, 0.196, 0.204);
    assert_between(fitted->noise_log_deviation.value, 0.085, 0.115);
    assert_between(fitted->bias.value, 0.27, 0.33);
    assert_between(fitted->bias_deviation.value, 0.035, 0.065);
    assert_between(fitted->mismatch_per_kelvin.value, 0.0055, 0.0065);
    assert_int_equal(fitted->layout[0].mask, 0x11);
    assert_between(fitted->layout[0].amplitude, 0.35, 0.45);
    assert_between(fitted->layout[0].amplitude_deviation, 0.07, 0.13);
    assert_int_equal(fitted->layout[1].mask, 0x400);
    assert_between(fitted->layout[1].amplitude, -0.11, -0.09);
    assert_true(fitted->retention_median_s.origin.is_assumed);
}
