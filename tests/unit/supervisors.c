/* Both watchdogs, and the voltage detector. */
#include "tests/support/bare_board.h"

enum { IWDG = 0x40003000, WWDG = 0x40002c00, LOW_VOLTAGE = BIT(2), PVD_LINE = BIT(16) };

static void start_iwdg_for_a_second(void)
{
    set(IWDG, 0x5555);
    set(IWDG + 4, 3);
    set(IWDG + 8, 1249);
    assert_int_equal(get(IWDG + 12), 3);
    set(IWDG, 0xcccc);
    set(IWDG, 0xaaaa);
    set(RCC_CSR, BIT(24));
}

static void assert_resets_after(VTime span, uint32_t flag)
{
    const uint64_t boots = board->state.boots;

    pass(span - 1);
    assert_int_equal(board->state.boots, boots);
    pass(1);
    assert_int_equal(board->state.boots, boots + 1);
    assert_int_equal(get(RCC_CSR) & flag, flag);
}

TEST(iwdg_resets_a_chip_that_stops_feeding_it_and_then_is_off)
{
    power_up_board();
    start_iwdg_for_a_second();
    pass(900 * VTIME_MS);
    set(IWDG, 0xaaaa);
    set(IWDG + 8, 0xfff);
    assert_int_equal(get(RCC_CSR), 2); /* it keeps LSI running */
    assert_resets_after(VTIME_SECOND, BIT(29));
    assert_false(board_is_watched(board));
}

TEST(iwdg_counts_from_0xfff_until_it_is_first_reloaded)
{
    for (uint32_t reloads = 0; reloads < 2; reloads++) {
        power_up_board();
        set(IWDG, 0x5555);
        set(IWDG + 8, 99);
        set(IWDG, reloads ? 0xaaaa : 0);
        set(IWDG, 0xcccc);
        assert_resets_after(100 * VTIME_US * (reloads ? 100U : 4096U), BIT(29));
    }
}

TEST(iwdg_runs_on_in_stop_and_standby_and_through_the_wake)
{
    for (uint32_t mode = 0; mode <= PWR_PDDS; mode += PWR_PDDS) {
        power_up_clocked_board();
        start_iwdg_for_a_second();
        set(PWR_CR, mode);
        deep_sleep(true);
        assert_resets_after(VTIME_SECOND, BIT(29));
        assert_int_equal(get(PWR_CSR) & 2, mode);
    }
    start_iwdg_for_a_second();
    set(RCC_APB1ENR, UINT32_MAX);
    set(PWR_CR, PWR_PDDS);
    set(PWR_CSR, BIT(8));
    deep_sleep(true);
    drive("PA0", PIN_HIGH);
    pass(VTIME_MS);
    assert_int_equal(board->state.mode, POWER_ON);
    assert_resets_after(999 * VTIME_MS, BIT(29));
}

TEST(wwdg_warns_then_resets_and_stands_still_in_stop)
{
    const VTime count = 512 * VTIME_US;

    power_up_clocked_board();
    set(WWDG + 4, BIT(9) | 0x7f);
    set(WWDG, 0x80 | 0x4a);
    deep_sleep(true);
    pass(VTIME_SECOND);
    deep_sleep(false);
    pass(10 * count - 1);
    assert_false(interrupt_is_raised(0));
    pass(1);
    assert_true(interrupt_is_raised(0));
    assert_resets_after(count, BIT(30));
}

TEST(wwdg_resets_a_chip_that_feeds_it_too_early)
{
    power_up_clocked_board();
    set(WWDG + 4, 0x50);
    set(WWDG, 0xff);
    pass(512 * VTIME_US * 47);
    set(WWDG, 0xff);
    assert_false(board_is_unsettled(board));
    pass(512 * VTIME_US * 46);
    set(WWDG, 0xff);
    assert_true(board_is_unsettled(board));
}

TEST(the_voltage_detector_interrupts_on_a_ramp_and_has_hysteresis)
{
    power_up_clocked_board();
    set(PWR_CR, BIT(4) | 3 << 5);
    set(EXTI, PVD_LINE);
    set(EXTI + 8, PVD_LINE);
    board_set_supply(board, 2300, 100 * VTIME_MS);
    pass(92 * VTIME_MS);
    assert_false(interrupt_is_raised(1));
    pass(VTIME_MS);
    assert_true(interrupt_is_raised(1));
    board_set_supply(board, 2470, 0);
    assert_int_equal(get(PWR_CSR), LOW_VOLTAGE);
    board_set_supply(board, 2480, 0);
    assert_int_equal(get(PWR_CSR), 0);
}

TEST(dbg_standby_keeps_sram_powered)
{
    power_up_clocked_board();
    set(0xe0042004, BIT(2));
    set(RAM, 0x600df00d);
    set(PWR_CR, PWR_PDDS);
    deep_sleep(true);
    pass(VTIME_SECOND);
    board_reset(board, RESET_PIN);
    assert_int_equal(get(PWR_CSR), 2);
    assert_int_equal(get(RAM), 0x600df00d);
}

TEST(firmware_reads_dbgmcu_as_0_unless_a_debugger_is_attached)
{
    power_up_board();
    set(0xe0042004, BIT(2));
    assert_int_equal(get(0xe0042000) | get(0xe0042004), 0);
    device_output(board->devices, CPU_OUT_DEBUGGER, true);
    assert_int_equal(get(0xe0042000), 0x10036414);
    assert_int_equal(get(0xe0042004), BIT(2));
}
