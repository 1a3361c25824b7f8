/* Resets, domains, the supply, clocks and the real-time clock. */
#include "emulator/hw/snapshot.h"
#include "tests/support/bare_board.h"

enum { BKP_DR1 = 0x40006c04, RTC = 0x40002800, FLASH_ACR = 0x40022000 };
enum {
    RTC_CRH = RTC,
    RTC_CRL = RTC + 4,
    RTC_PRLL = RTC + 0xc,
    RTC_CNTH = RTC + 0x18,
    RTC_CNTL = RTC + 0x1c
};
enum { RTC_ALRH = RTC + 0x20, RTC_ALRL = RTC + 0x24, RTC_CNF = BIT(4), RTC_RTOFF = BIT(5) };
enum { PIN = BIT(26), POWER = BIT(27), SOFTWARE = BIT(28), WATCHDOG = BIT(29), WUF = 1, SBF = 2 };
enum { RAM_SIZE = 64 << 10 };

static void start_rtc(uint32_t counter, uint32_t alarm)
{
    set(PWR_CR, PWR_DBP);
    set(RCC_BDCR, 0x8101);
    pass(10 * VTIME_MS);
    set(RTC_CRL, RTC_CNF);
    set(RTC_PRLL, 32767);
    set(RTC_CNTH, counter >> 16);
    set(RTC_CNTL, counter);
    set(RTC_ALRH, alarm >> 16);
    set(RTC_ALRL, alarm);
    set(RTC_CRL, 0);
}

static void enter_standby(void)
{
    set(RCC_APB1ENR, UINT32_MAX);
    set(PWR_CR, PWR_PDDS | PWR_CWUF);
    deep_sleep(true);
    assert_int_equal(board->state.mode, POWER_STANDBY);
}

static void zero_ram(void)
{
    memset(memory_bytes(memory_named("sram")), 0, RAM_SIZE);
}

static double ram_weight(void)
{
    double ones = 0;

    for (uint32_t i = 0; i < RAM_SIZE; i++) {
        ones += __builtin_popcount(board_sram(board)[i]);
    }
    return ones / 8 / RAM_SIZE;
}

TEST(reset_flags_name_each_cause_and_accumulate_until_cleared)
{
    power_up_board();
    assert_int_equal(get(RCC_CSR), PIN | POWER);
    set(RCC_CSR, BIT(24));
    assert_int_equal(get(RCC_CSR), 0);
    board_reset(board, RESET_PIN);
    assert_int_equal(get(RCC_CSR), PIN);
    board_reset(board, RESET_SOFTWARE);
    board_reset(board, RESET_WATCHDOG);
    assert_int_equal(get(RCC_CSR), PIN | SOFTWARE | WATCHDOG);
    hold_supply(1850, VTIME_MS);
    assert_int_equal(get(RCC_CSR), PIN | POWER);
}

TEST(ram_outlives_resets_and_dips_but_not_a_long_cut)
{
    power_up_board();
    zero_ram();
    board_reset(board, RESET_SOFTWARE);
    hold_supply(400, 3600 * VTIME_SECOND);
    hold_supply(0, 10 * VTIME_US);
    assert_between(ram_weight(), 0, 0);
    hold_supply(0, VTIME_SECOND);
    assert_between(ram_weight(), 0.49, 0.53);
}

TEST(two_half_cuts_with_no_power_between_equal_one_whole)
{
    uint8_t *whole = NULL;

    power_up_board();
    zero_ram();
    hold_supply(0, 3 * VTIME_MS);
    whole = scratch(g_memdup2(board_sram(board), RAM_SIZE), g_free);
    assert_between(ram_weight(), 0.2, 0.3);

    power_up_board();
    zero_ram();
    board_set_supply(board, 0, 0);
    pass(1500 * VTIME_US);
    board_set_temperature(board, 25);
    hold_supply(0, 1500 * VTIME_US);
    assert_memory_equal(whole, board_sram(board), RAM_SIZE);
}

TEST(the_chip_runs_down_to_its_threshold_and_starts_above_another)
{
    power_up_board();
    board_set_supply(board, 0, 330 * VTIME_MS);
    pass(142 * VTIME_MS);
    assert_int_equal(board->state.mode, POWER_ON);
    pass(VTIME_MS);
    assert_int_equal(board->state.mode, POWER_OFF);
    board_set_supply(board, 1900, 0);
    assert_int_equal(board->state.mode, POWER_OFF);
    board_set_supply(board, 1920, 0);
    assert_int_equal(board->state.mode, POWER_ON);
}

TEST(standby_takes_ram_and_the_alarm_ends_it)
{
    power_up_clocked_board();
    set(RCC_CSR, BIT(24));
    start_rtc(0, 1);
    zero_ram();
    enter_standby();
    pass(1999 * VTIME_MS);
    assert_int_equal(board->state.mode, POWER_STANDBY);
    pass(2 * VTIME_MS);
    assert_int_equal(board->state.mode, POWER_ON);
    assert_between(ram_weight(), 0.49, 0.53);
    assert_int_equal(get(PWR_CSR), SBF | WUF);
    assert_int_equal(get(RCC_CSR), 0);
    assert_int_equal(get(RCC_APB1ENR), 0);
    assert_int_equal(get(RTC_CNTL), 2);
}

TEST(standby_flag_survives_a_reset_but_not_the_supply)
{
    power_up_board();
    enter_standby();
    board_reset(board, RESET_PIN);
    board_reset(board, RESET_SOFTWARE);
    assert_int_equal(get(PWR_CSR), SBF);
    set(PWR_CR, PWR_CSBF);
    assert_int_equal(get(PWR_CSR), 0);
    enter_standby();
    hold_supply(0, VTIME_US);
    assert_int_equal(get(PWR_CSR), 0);
}

TEST(standby_with_the_wake_flag_set_ends_at_once_and_keeps_ram)
{
    power_up_clocked_board();
    start_rtc(0, 0);
    pass(2 * VTIME_SECOND);
    zero_ram();
    set(PWR_CR, PWR_PDDS);
    deep_sleep(true);
    pass(VTIME_MS);
    assert_int_equal(board->state.boots, 2);
    assert_between(ram_weight(), 0, 0);
    assert_contains(board_log_text(), "WUF still set");
}

TEST(a_system_reset_clears_the_wake_flag_but_not_the_standby_flag)
{
    power_up_clocked_board();
    start_rtc(0, 0);
    enter_standby();
    pass(2 * VTIME_SECOND);
    assert_int_equal(get(PWR_CSR), SBF | WUF);
    board_reset(board, RESET_SOFTWARE);
    assert_int_equal(get(PWR_CSR), SBF);
}

TEST(pwr_keeps_no_setting_while_its_clock_is_off)
{
    power_up_board();
    set(PWR_CR, PWR_PDDS | PWR_DBP);
    set(PWR_CSR, BIT(8));
    assert_int_equal(get(PWR_CR) | get(PWR_CSR), 0);
    assert_contains(board_log_text(), "its clock is off");
    deep_sleep(true);
    assert_int_equal(board->state.mode, POWER_ON);
}

static bool stop_is_entered(void)
{
    bool is_stopped = false;

    deep_sleep(true);
    is_stopped = board->state.instruction_time == 0;
    pass(0);
    deep_sleep(false);
    return is_stopped;
}

TEST(stop_is_not_entered_while_an_exti_line_or_the_alarm_is_pending)
{
    power_up_clocked_board();
    set(EXTI, BIT(3));
    set(EXTI + 0x10, BIT(3));
    assert_false(stop_is_entered());
    set(EXTI + 0x14, BIT(3));
    start_rtc(0, 0);
    assert_true(stop_is_entered());
    pass(2 * VTIME_SECOND);
    assert_false(stop_is_entered());
    set(RTC_CRL, 0);
    assert_true(stop_is_entered());
}

TEST(the_alarm_rings_as_the_counter_leaves_its_value)
{
    power_up_clocked_board();
    start_rtc(5, 6);
    pass(1999 * VTIME_MS);
    assert_int_equal(get(RTC_CNTL), 6);
    assert_int_equal(get(RTC_CRL) & BIT(1), 0);
    pass(VTIME_MS);
    assert_int_equal(get(RTC_CRL) & BIT(1), BIT(1));
}

static uint32_t counter_after_writing(uint32_t value)
{
    set(RTC_CRL, RTC_CNF);
    set(RTC_CNTL, value);
    set(RTC_CRL, 0);
    pass(VTIME_MS);
    return get(RTC_CNTL);
}

TEST(the_rtc_takes_a_value_only_with_its_bus_clock_on_and_the_last_write_done)
{
    power_up_clocked_board();
    start_rtc(5, 100);
    assert_int_equal(counter_after_writing(6), 5);
    assert_int_equal(counter_after_writing(7), 7);
    set(RCC_APB1ENR, BIT(28));
    assert_int_equal(counter_after_writing(8), 7);
}

TEST(the_counter_reads_stale_just_after_stop_or_a_reset)
{
    power_up_clocked_board();
    start_rtc(5, 100);
    deep_sleep(true);
    pass(3500 * VTIME_MS);
    deep_sleep(false);
    assert_int_equal(get(RTC_CNTL), 5);
    pass(31 * VTIME_US);
    assert_int_equal(get(RTC_CNTL), 8);
    board_reset(board, RESET_PIN);
    assert_int_equal(get(RTC_CNTL), 0);
    pass(31 * VTIME_US);
    assert_int_equal(get(RTC_CNTL), 8);
}

TEST(backup_registers_need_unlocking_and_outlast_all_but_the_supply)
{
    power_up_clocked_board();
    set(BKP_DR1, 0x1234);
    assert_int_equal(get(BKP_DR1), 0);
    set(PWR_CR, PWR_DBP);
    set(BKP_DR1, 0xabcd1234);
    board_reset(board, RESET_WATCHDOG);
    hold_supply(1850, VTIME_SECOND);
    set(RCC_APB1ENR, UINT32_MAX);
    assert_int_equal(get(BKP_DR1), 0x1234);
    hold_supply(1000, VTIME_US);
    set(RCC_APB1ENR, UINT32_MAX);
    assert_int_equal(get(BKP_DR1), 0);
}

TEST(backup_reset_clears_the_clock_and_the_registers)
{
    power_up_clocked_board();
    start_rtc(77, 0);
    set(BKP_DR1, 5);
    set(RCC_BDCR, 0x8201);
    assert_int_equal(get(RCC_BDCR), 0x8103);
    set(RCC_BDCR, BIT(16));
    set(RCC_BDCR, 0);
    pass(5 * VTIME_SECOND);
    assert_int_equal(get(RCC_BDCR) | get(BKP_DR1) | get(RTC_CNTL), 0);
}

TEST(rtc_counts_twenty_years_exactly_and_interrupts)
{
    power_up_clocked_board();
    start_rtc(UINT32_MAX - 1, 5);
    assert_false(get(RTC_CRL) & RTC_RTOFF);
    set(RTC_CRH, BIT(2));
    pass(1500 * VTIME_MS);
    assert_int_equal(get(RTC_CRL), RTC_RTOFF | BIT(3) | BIT(0));
    assert_false(interrupt_is_raised(3));
    pass(VTIME_SECOND);
    assert_true(interrupt_is_raised(3));
    set(EXTI, BIT(17));
    set(EXTI + 8, BIT(17));
    pass(20 * VTIME_YEAR);
    assert_true(interrupt_is_raised(41));
    assert_int_equal(get(RTC_CNTH) << 16 | get(RTC_CNTL), 20 * 31557600);
}

TEST(the_pll_takes_time_to_lock_and_stop_falls_back_to_hsi)
{
    power_up_board();
    assert_int_equal(get(RCC_CR), 0x83);
    set(FLASH_ACR, 0x12);
    set(RCC_CIR, BIT(12));
    set(RCC_CFGR, 0x1f0402);
    set(RCC_CR, 0x01010081);
    assert_int_equal(get(RCC_CFGR) & 0xc, 0);
    pass(VTIME_MS);
    assert_true(interrupt_is_raised(5));
    assert_int_equal(get(RCC_CFGR) & 0xc, 8);
    assert_int_equal(device_input(&board->devices[0], IN_CLOCK), VTIME_SECOND / 72000000);
    set(RCC_CR, 0x80);
    assert_int_equal(get(RCC_CR), 0x03030080);
    deep_sleep(true);
    assert_int_equal(board->state.instruction_time, 0);
    deep_sleep(false);
    assert_int_equal(get(RCC_CR), 0x83);
    assert_int_equal(device_input(&board->devices[0], IN_CLOCK), VTIME_SECOND / 8000000);
}

TEST(wait_states_slow_instructions)
{
    VTime without = 0;

    power_up_board();
    without = board->state.instruction_time;
    assert_int_equal(get(FLASH_ACR), 0x30);
    set(FLASH_ACR, 0x12);
    assert_true(board->state.instruction_time > without);
}

TEST(any_snapshot_can_be_restored_in_any_order)
{
    enum { SNAPSHOTS = 12, SPAN = 5 * MEMORY_SAVE_PAGE };
    GRand *random = test_random();
    BoardSnapshot *snapshots[SNAPSHOTS];
    const uint8_t *contents[SNAPSHOTS];
    Memory *nor = NULL;

    power_up_clocked_board();
    nor = board_memory(board, machine_memory_named(board->machine, "nor", NULL));
    for (uint32_t round = 0; round < 200; round++) {
        const uint32_t which = round < SNAPSHOTS ? round : g_rand_int(random) % SNAPSHOTS;

        memory_write(nor, g_rand_int(random) % (SPAN - 4), &round, 4);
        set(RAM, round);
        set(GPIOA + GPIO_ODR, round);
        if (round < SNAPSHOTS) {
            snapshots[which] = scratch(board_save(board), (GDestroyNotify)board_snapshot_free);
            contents[which] = scratch(g_memdup2(memory_bytes(nor), SPAN), g_free);
        }
        board_restore(board, snapshots[which]);
        assert_memory_equal(memory_bytes(nor), contents[which], SPAN);
        assert_int_equal(get(RAM), which);
        assert_int_equal(get(GPIOA + GPIO_ODR), which);
    }
}
