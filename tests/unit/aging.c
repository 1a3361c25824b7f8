#include <math.h>

#include "emulator/hw/rails.h"
#include "emulator/hw/snapshot.h"
#include "sram_model/analysis/estimate.h"
#include "tests/support/bare_board.h"
#include "tests/support/cells.h"

#define YEAR_S 31557600.0
#define HOUR (3600 * VTIME_SECOND)

static const SramWear *after(const SramWear *wear, SramUse use, const uint8_t *held)
{
    return scratch(sram_wear_after(wear, profile("m3-new"), &use, held, SIZE),
                   (GDestroyNotify)sram_wear_unref);
}

static const SramWear *holding(const SramWear *wear, const uint8_t *held, double years)
{
    return after(wear, (SramUse){0, years * YEAR_S, years * YEAR_S}, held);
}

TEST(wear_that_is_changed_in_place_is_the_same_and_shared_wear_is_left_alone)
{
    const SramUse use = {1e5, 1e6, 2e6};
    const size_t size = 2 * sizeof(float) * CELLS;
    const SramWear *once = after(NULL, use, filled_with(0x0f));
    const SramWear *twice = after(once, use, filled_with(0x33));
    SramWear *wear = NULL;
    SramWear *shared = NULL;
    uint64_t serial = 0;

    sram_wear_add_use(&wear, profile("m3-new"), &use, filled_with(0x0f), SIZE);
    serial = wear->serial;
    sram_wear_add_use(&wear, profile("m3-new"), &use, filled_with(0x33), SIZE);
    assert_int_not_equal(wear->serial, serial);
    shared = sram_wear_ref(wear);
    sram_wear_add_use(&wear, profile("m3-new"), &use, filled_with(0x55), SIZE);
    assert_memory_equal(shared->cells, twice->cells, size);
    assert_memory_equal(wear->cells, after(twice, use, filled_with(0x55))->cells, size);
    sram_wear_unref(shared);
    sram_wear_unref(wear);
}

/* Of all cells toward 1, in units of the mismatch. */
static Moments drifts(SramBank *bank, const SramWear *wear)
{
    g_autofree float *each = g_new(float, CELLS);
    Moments all = {0};

    sram_bank_drifts(bank, wear, 0, SIZE, each);
    for (uint32_t i = 0; i < CELLS; i++) {
        moments_add(&all, each[i]);
    }
    return all;
}

static double drift(SramBank *bank, const SramWear *wear)
{
    return drifts(bank, wear).mean;
}

static void check_ratio(double ratio, double wanted)
{
    assert_between(ratio / wanted, 0.99, 1.01);
}

TEST(drift_follows_the_laws_of_time_supply_and_temperature)
{
    SramBank *bank = chip(1, SIZE);
    const uint8_t *zeros = filled_with(0);
    const double year = drift(bank, holding(NULL, zeros, 1));

    check_ratio(year, 0.045);
    check_ratio(drift(bank, holding(NULL, filled_with(0xff), 1)) / year, -1);
    check_ratio(drift(bank, holding(NULL, zeros, 10)) / year, pow(10, 0.21));
    check_ratio(drift(bank, holding(NULL, zeros, 1e-4)) / year, pow(1e-4, 0.21));
    check_ratio(drift(bank, holding(holding(NULL, zeros, 0.3), zeros, 0.7)) / year, 1);
    check_ratio(drift(bank, after(NULL,
                                  (SramUse){0, YEAR_S,
                                            YEAR_S * sram_wear_speed(profile("m3-new"), 25, 1.1F)},
                                  zeros)) /
                    year,
                pow(1.1, 3.4));
    check_ratio(
        drift(bank,
              after(NULL, (SramUse){0, YEAR_S, YEAR_S * sram_wear_speed(profile("m3-new"), 85, 1)},
                    zeros)) /
            year,
        exp(0.05 / 8.617e-5 * (1 / 298.15 - 1 / 358.15)));
}

TEST(each_value_wears_its_own_transistor_and_cells_differ_by_chance)
{
    SramBank *bank = chip(1, SIZE);
    const SramWear *mixed = holding(holding(NULL, filled_with(0xff), 0.25), filled_with(0), 0.75);
    const Moments steady = drifts(bank, holding(NULL, filled_with(0), 1));
    const Moments changed = drifts(bank, mixed);

    check_ratio(changed.mean, 0.045 * (0.7 * (pow(0.75, 0.21) - pow(0.25, 0.21)) + 0.3));
    check_ratio(moments_variance(&steady), 0.029 * 0.045);
    check_ratio(moments_variance(&changed), 0.029 * 0.045 * (pow(0.75, 0.21) + pow(0.25, 0.21)));
}

TEST(rest_undoes_a_part_of_the_drift_and_no_more)
{
    SramBank *bank = chip(1, SIZE);
    const uint8_t *zeros = filled_with(0);
    const SramWear *worn = holding(NULL, zeros, 2);

    check_ratio(drift(bank, after(worn, (SramUse){.rest_s = 7 * 86400}, zeros)) / drift(bank, worn),
                0.7 + 0.3 / M_E);
    check_ratio(
        drift(bank, after(worn, (SramUse){.rest_s = 20 * YEAR_S}, zeros)) / drift(bank, worn), 0.7);
}

static double noise_of(SramBank *bank, const SramWear *wear)
{
    return distance(power_up_under(bank, 2, (SramConditions){25, 0, wear}),
                    power_up_under(bank, 3, (SramConditions){25, 0, wear}), SIZE);
}

TEST(the_power_up_pattern_weakens_cells_and_its_inverse_strengthens_them)
{
    SramBank *bank = chip(1, SIZE);
    const uint8_t *pattern = power_up(bank, 1, 25);
    uint8_t *inverse = filled_with(0);
    const SramWear *worn = holding(NULL, pattern, 2);

    for (uint32_t i = 0; i < SIZE; i++) {
        inverse[i] = (uint8_t)~pattern[i];
    }
    assert_between(noise_of(bank, worn) / noise_of(bank, NULL), 1.15, 1.35);
    assert_between(noise_of(bank, holding(NULL, inverse, 2)) / noise_of(bank, NULL), 0.65, 0.85);
    assert_true(noise_of(bank, holding(worn, inverse, 2)) < noise_of(bank, NULL));
}

static void hold(uint8_t byte)
{
    memory_write(&board->memories[0], 0, filled_with(byte), SIZE);
}

static double weight_after_a_cut(void)
{
    hold_supply(0, VTIME_SECOND);
    return distance(memory_bytes(&board->memories[0]), NULL, SIZE);
}

static double weight_when_unworn(void)
{
    power_up_board();
    return weight_after_a_cut();
}

TEST(time_that_passes_wears_as_age_does)
{
    const double unworn = weight_when_unworn();
    double aged = 0;

    power_up_board();
    hold(0);
    rails_age(board, 2 * VTIME_YEAR);
    aged = weight_after_a_cut();
    assert_between(aged - unworn, 0.01, 0.02);
    power_up_board();
    hold(0);
    pass(2 * VTIME_YEAR);
    assert_between(weight_after_a_cut() - aged, -1e-4, 1e-4);
}

TEST(short_boots_add_up_and_time_off_does_not_wear)
{
    power_up_board();
    for (uint32_t boot = 0; boot < 7300; boot++) {
        assert_true(boot >= 3600 || !board->wear[0]);
        pass(VTIME_SECOND - VTIME_US);
        hold_supply(0, 10 * VTIME_SECOND);
    }
    assert_between(board->wear[0]->stress_s, 7200, 7201);
    assert_between(board->wear[0]->stress_s + board->state.rails[0].unsampled.stress_s, 7299, 7300);
}

TEST(each_stretch_wears_by_what_it_held_at_its_own_temperature_and_supply)
{
    const double speed = sram_wear_speed(profile("m3"), 85, 3600.0F / 3300);

    power_up_board();
    hold(0);
    pass(HOUR / 2);
    hold_supply(0, VTIME_SECOND);
    hold(0xff);
    board_set_temperature(board, 85);
    board_set_supply(board, 3600, 0);
    pass(HOUR / 2);
    hold_supply(0, VTIME_SECOND);
    check_ratio(board->wear[0]->stress_s, 1800 * (1 + speed));
    check_ratio(board->wear[0]->cells[0], (1 - speed) / (1 + speed));
}

TEST(age_without_power_is_rest)
{
    const double unworn = weight_when_unworn();
    double rested = 0;

    power_up_board();
    hold(0);
    rails_age(board, 2 * VTIME_YEAR);
    board_set_supply(board, 0, 0);
    rails_age(board, VTIME_YEAR);
    board_set_supply(board, 3300, 0);
    rested = distance(memory_bytes(&board->memories[0]), NULL, SIZE);
    assert_contains(board_log_text(), "rests and does not wear");
    assert_between(rested - unworn, 0.004, 0.01);
}

TEST(a_snapshot_has_its_own_wear)
{
    const double unworn = weight_when_unworn();
    BoardSnapshot *before = NULL;

    power_up_board();
    before = scratch(board_save(board), (GDestroyNotify)board_snapshot_free);
    hold(0xff);
    rails_age(board, VTIME_YEAR);
    assert_true(weight_after_a_cut() < unworn - 0.01);
    board_restore(board, before);
    assert_true(weight_after_a_cut() == unworn);
}
