#include <math.h>

#include "tests/support/bare_board.h"
#include "tests/support/cells.h"

TEST(retention_times_are_log_normal_and_longer_in_the_cold)
{
    const float spread = profile("m3-new")->retention_log_deviation.value;
    const double median = profile("m3-new")->retention_median_s.value;
    SramBank *bank = chip(1, SIZE);

    assert_between(distance(lost_in(bank, 1, 0, 25, median / 1000), NULL, SIZE), 0, 0);
    assert_between(distance(lost_in(bank, 1, 0, 25, median), NULL, SIZE), 0.495, 0.505);
    assert_between(distance(lost_in(bank, 1, 0, 25, median * expf(spread)), NULL, SIZE), 0.835,
                   0.845);
    assert_between(distance(lost_in(bank, 1, 0, 25, 1), NULL, SIZE), 1, 1);
    assert_between(distance(lost_in(bank, 1, 0, -40, 0.49), NULL, SIZE), 0.48, 0.52);
}

/* Cakir et al.'s chip has a tenth of the time that we assume. */
TEST(the_test_chips_seven_medians_are_met_within_15_percent)
{
    static const float measured_ms[][2] = {{-40, 44}, {-30, 18},  {-20, 8.1F}, {-10, 3.5F},
                                           {0, 1.5F}, {27, 0.3F}, {85, 0.013F}};
    const double scale = profile("m3-new")->retention_median_s.value / 0.3;
    SramBank *bank = chip(1, SIZE);

    for (size_t i = 0; i < G_N_ELEMENTS(measured_ms); i++) {
        const double cut_s = scale * measured_ms[i][1];

        assert_true(distance(lost_in(bank, 1, 0, measured_ms[i][0], 0.85 * cut_s), NULL, SIZE) <
                    0.5);
        assert_true(distance(lost_in(bank, 1, 0, measured_ms[i][0], 1.15 * cut_s), NULL, SIZE) >
                    0.5);
    }
}

TEST(a_cell_holds_for_ever_above_its_retention_voltage)
{
    SramBank *bank = chip(1, SIZE);

    assert_between(distance(lost_in(bank, 1, SRAM_HOLDS_ALL_MV, 25, 1e6), NULL, SIZE), 0, 0);
    assert_between(distance(lost_in(bank, 1, 150, 25, 1e6), NULL, SIZE), 0.49, 0.51);
    assert_between(distance(lost_in(bank, 1, 20, 25, 1e6), NULL, SIZE), 0.995, 0.998);
    /* Each millivolt has cells of its own: 0.8 % of them, at the middle of 50 mV's deviation. */
    for (uint32_t mv = 145; mv < 155; mv++) {
        assert_between(distance(lost_in(bank, 1, mv, 25, 1), lost_in(bank, 1, mv + 1, 25, 1), SIZE),
                       0.007, 0.009);
    }
}

TEST(mostly_the_same_cells_go_first_in_each_cut)
{
    SramBank *bank = chip(1, SIZE);
    const uint8_t *first = lost_in(bank, 1, 0, 25, 0.003);

    assert_between(distance(first, lost_in(bank, 2, 0, 25, 0.003), SIZE), 0.005, 0.06);
    assert_between(distance(first, lost_in(chip(2, SIZE), 1, 0, 25, 0.003), SIZE), 0.49, 0.51);
}

static Memory *sram(void)
{
    return board_memory(board, machine_memory(board->machine, MEMORY_SRAM));
}

static void start_with_zeros(void)
{
    power_up_board();
    pass(VTIME_MS);
    memory_write(sram(), 0, filled_with(0), SIZE);
}

static const uint8_t *contents(void)
{
    return memcpy(filled_with(0), memory_bytes(sram()), SIZE);
}

TEST(two_half_cuts_with_no_power_between_equal_one_whole_cut)
{
    GRand *random = test_random();

    for (uint32_t round = 0; round < 12; round++) {
        const uint32_t mv = round % 2 ? (uint32_t)g_rand_int_range(random, 1, 180) : 0;
        const VTime half =
            (VTime)g_rand_int_range(random, 800, round < 8 ? 3000 : 12000) * VTIME_US;
        const uint8_t *whole = NULL;

        start_with_zeros();
        hold_supply(mv, 2 * half);
        whole = contents();
        assert_true(distance(whole, NULL, SIZE) > 0.001);
        start_with_zeros();
        hold_supply(mv, half);
        hold_supply(mv, half);
        assert_memory_equal(contents(), whole, SIZE);
        start_with_zeros();
        board_set_supply(board, mv, 0);
        pass(half);
        hold_supply(mv, half);
        assert_memory_equal(contents(), whole, SIZE);
    }
}

TEST(power_or_a_write_between_two_cuts_starts_them_afresh)
{
    const VTime harmless = 20 * VTIME_US;

    for (uint32_t by_write = 0; by_write < 2; by_write++) {
        start_with_zeros();
        for (uint32_t cut = 0; cut < 20; cut++) {
            hold_supply(0, harmless);
            if (by_write) {
                memory_write(sram(), 0, "", 1);
            } else {
                pass(VTIME_US);
            }
        }
        assert_between(distance(contents(), NULL, SIZE), 0, 1e-4);
    }
}

TEST(long_cuts_in_a_row_each_give_new_noise)
{
    const uint8_t *first = NULL;

    power_up_board();
    hold_supply(0, VTIME_SECOND);
    first = contents();
    hold_supply(0, VTIME_SECOND);
    assert_between(distance(first, contents(), SIZE), 0.05, 0.062);
}

TEST(a_cut_at_more_voltages_than_are_kept_apart_loses_no_time)
{
    SramOutage outage = {0};
    double total = 0;

    for (uint32_t step = 0; step < 299; step++) {
        sram_outage_extend(&outage, profile("m3"), step * 37 % 299, 25, 1);
    }
    for (uint32_t i = 0; i < outage.levels; i++) {
        assert_true(i == 0 || outage.mv[i - 1] < outage.mv[i]);
        total += outage.exposure_s[i];
    }
    assert_between(total, 298.99, 299.01);
}

TEST(a_brown_out_keeps_ram_and_a_slow_fall_gives_it_longer_to_fade)
{
    start_with_zeros();
    hold_supply(400, 10 * VTIME_SECOND);
    assert_between(distance(contents(), NULL, SIZE), 0, 0);
    board_set_supply(board, 0, 100 * VTIME_MS);
    pass(100 * VTIME_MS);
    board_set_supply(board, 3300, 0);
    assert_between(distance(contents(), NULL, SIZE), 0.2, 0.4);
}

TEST(the_log_says_when_a_result_rests_on_an_assumed_constant)
{
    const uint8_t *fast = NULL;

    power_up_board();
    hold_supply(0, VTIME_SECOND);
    fast = contents();
    assert_lacks(board_log_text(), "assumed");
    pass(VTIME_MS);
    hold_supply(0, VTIME_MS);
    assert_contains(board_log_text(), "RAM outlived a cut");
    board_set_supply(board, 0, 0);
    pass(VTIME_SECOND);
    board_set_supply(board, 3300, 10 * VTIME_SECOND);
    pass(10 * VTIME_SECOND);
    assert_contains(board_log_text(), "a slow ramp shifted");
    assert_between(distance(fast, contents(), SIZE), 0.17, 0.21);
}

static void set_option(const char *name, const char *value)
{
    BoardConfig config = board->config;

    assert_true(config_set(&config, name, value, NULL));
    board_configure(board, &config, NULL);
}

static void start_with_capacitors(const char *load)
{
    start_with_zeros();
    set_option("capacitance", "100uF");
    set_option("load", load);
}

TEST(a_cut_drains_the_capacitors_through_the_load)
{
    static const char *const loads[] = {"1kohm", "3.3 mA"};

    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        start_with_capacitors(loads[i]);
        board_set_supply(board, 0, 0);
        pass(56 * VTIME_MS);
        assert_int_equal(board->state.mode, POWER_ON);
        pass(VTIME_MS);
        assert_int_equal(board->state.mode, POWER_OFF);
        pass(43 * VTIME_MS);
        assert_between(board->state.supply.mv, 3300 / M_E, 3300 / M_E + 10);
        pass(VTIME_SECOND);
        assert_int_equal(board->state.supply.mv, 0);
    }
}

TEST(capacitors_carry_the_chip_through_a_short_cut_and_ram_through_a_longer_one)
{
    start_with_capacitors("1kohm");
    hold_supply(0, 50 * VTIME_MS);
    assert_int_equal(board->state.boots, 1);
    assert_contains(board_log_text(), "the chip did not reset");
    hold_supply(0, 230 * VTIME_MS);
    assert_int_equal(board->state.boots, 2);
    assert_between(distance(contents(), NULL, SIZE), 0, 0);
    hold_supply(0, 315 * VTIME_MS); /* to just under the mean retention voltage */
    assert_between(distance(contents(), NULL, SIZE), 0.2, 0.3);
}

TEST(a_ramp_drives_the_supply_whatever_the_capacitors)
{
    start_with_capacitors("1uA");
    board_set_supply(board, 0, VTIME_US);
    pass(VTIME_US);
    assert_int_equal(board->state.supply.mv, 0);
}

TEST(the_cold_cut_time_leaves_nothing_at_any_temperature_or_capacitance)
{
    for (int32_t celsius = -55; celsius <= 125; celsius += 60) {
        start_with_capacitors("10uA");
        set_option("capacitance", celsius == 5 ? "100uF" : "0F");
        board_set_temperature(board, (float)celsius);
        hold_supply(0, board_cold_cut_time(board));
        assert_int_equal(board->state.ram_losses, 2);
    }
}

/* Slowly, as if it took 10 s in all, between two levels; and at once below and above. */
static const uint8_t *rise_slowly(VTime cut, uint32_t from_mv, uint32_t to_mv)
{
    start_with_zeros();
    board_set_supply(board, 0, 0);
    pass(cut);
    board_set_supply(board, from_mv, 0);
    board_set_supply(board, to_mv, 10 * VTIME_SECOND / 3300 * (to_mv - from_mv));
    pass(10 * VTIME_SECOND);
    board_set_supply(board, 3300, 0);
    return contents();
}

static const uint8_t *after_a_step(VTime cut)
{
    start_with_zeros();
    hold_supply(0, cut);
    return contents();
}

TEST(only_the_slope_where_the_cells_decide_shifts_them)
{
    const uint8_t *step = after_a_step(VTIME_SECOND);
    const uint8_t *slow = rise_slowly(VTIME_SECOND, 0, 3300);

    assert_between(distance(slow, step, SIZE), 0.17, 0.21);
    assert_memory_equal(rise_slowly(VTIME_SECOND, 0, 500), step, SIZE);
    assert_memory_equal(rise_slowly(VTIME_SECOND, 1400, 3300), step, SIZE);
    assert_between(distance(rise_slowly(VTIME_SECOND, 650, 1500), slow, SIZE), 0, 0.001);
}

TEST(a_slow_ramp_shifts_only_the_cells_that_were_lost)
{
    const double lost = distance(after_a_step(3 * VTIME_MS), NULL, SIZE) /
                        distance(after_a_step(VTIME_SECOND), NULL, SIZE);
    const uint8_t *whole = rise_slowly(VTIME_SECOND, 300, 3300);

    assert_between(distance(rise_slowly(3 * VTIME_MS, 300, 3300), NULL, SIZE) /
                       distance(whole, NULL, SIZE),
                   lost - 0.01, lost + 0.01);
    memory_write(sram(), 0, filled_with(0), SIZE);
    hold_supply(0, VTIME_US); /* the first cut is over, and adds nothing to this one */
    assert_between(distance(contents(), NULL, SIZE), 0, 0);
}

TEST(at_the_attackers_end_ram_outlasts_a_longer_cut_on_the_same_cells)
{
    const uint8_t *fresh = after_a_step(10 * VTIME_SECOND);

    assert_true(distance(after_a_step(10 * VTIME_MS), NULL, SIZE) > 0.4);
    start_with_zeros();
    set_option("worst", "retention");
    hold_supply(0, 10 * VTIME_MS);
    assert_between(distance(contents(), NULL, SIZE), 0, 0.005);
    pass(VTIME_MS);
    hold_supply(0, 10 * VTIME_SECOND);
    assert_between(distance(contents(), fresh, SIZE), 0.05, 0.062);
    set_option("worst", "none");
    assert_ptr_equal(board->config.profile, profile("m3"));
}
