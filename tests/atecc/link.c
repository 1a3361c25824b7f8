/* Wake, idle, sleep, the watchdog, busy times and packets. */
#include "emulator/hw/snapshot.h"
#include "tests/atecc/chip.h"

#define AWAKE "04113343"
#define INFO "03 07 30 00 0000 035d"
#define REVISION "07000060028038"

static bool has_temp_key(void)
{
    return say("30 02 0000")[2] >= '8';
}

static void hold_sda_low(VTime span)
{
    drive("PB7", PIN_LOW);
    pass(span);
    drive("PB7", PIN_FLOATING);
}

TEST(it_is_silent_until_1500_us_after_address_0_and_then_greets)
{
    fit("blank");
    assert_null(read_hex(CHIP, 4));
    assert_contains(board_log_text(), "ATECC0: it does not answer: it has not been woken");
    assert_false(write_hex(0, ""));
    pass(1499 * VTIME_US);
    assert_null(read_hex(CHIP, 4));
    pass(VTIME_US);
    assert_string_equal(read_hex(CHIP, 6), AWAKE "ffff");
    assert_null(read_hex(CHIP + 1, 4));
}

TEST(a_gpio_wakes_it_only_by_holding_sda_low_for_long_enough)
{
    fit("blank");
    hold_sda_low(50 * VTIME_US);
    pass(2 * VTIME_MS);
    assert_null(read_hex(CHIP, 4));
    hold_sda_low(100 * VTIME_US);
    pass(2 * VTIME_MS);
    assert_string_equal(read_hex(CHIP, 4), AWAKE);
}

TEST(address_0_at_400_khz_is_too_short_and_the_log_says_so)
{
    fit("blank");
    board_drive(board, machine_i2c_bus(board->machine), I2C_BUS_IN_BIT_TIME, vtime_period(400000));
    bus()->type->exchange(bus(), I2C_ADDRESS);
    bus()->type->exchange(bus(), I2C_STOP);
    pass(2 * VTIME_MS);
    assert_null(read_hex(CHIP, 4));
    assert_contains(board_log_text(), "address 0 did not wake it");
}

TEST(zeros_that_are_sent_to_another_part_wake_it_too)
{
    fit("blank");
    assert_true(write_hex(0x68, "a000"));
    pass(2 * VTIME_MS);
    assert_string_equal(read_hex(CHIP, 4), AWAKE);
}

TEST(a_command_may_come_in_pieces_and_its_answer_be_read_in_pieces_and_again)
{
    fit("blank");
    wake();
    assert_true(write_hex(CHIP, "03 07 30 00"));
    assert_true(write_hex(CHIP, "03 0000 035d"));
    pass(5 * VTIME_MS);
    assert_string_equal(read_hex(CHIP, 1), "07");
    assert_string_equal(read_hex(CHIP, 7), "000060028038ff");
    assert_true(write_hex(CHIP, "00"));
    assert_string_equal(read_hex(CHIP, 7), REVISION);
}

TEST(a_half_sent_command_blocks_reads_until_a_reset_abandons_it)
{
    fit("blank");
    wake();
    assert_true(write_hex(CHIP, "03 27 16"));
    assert_null(read_hex(CHIP, 2));
    assert_contains(board_log_text(), "a command is half sent");
    assert_true(write_hex(CHIP, "00") && write_hex(CHIP, INFO));
    pass(5 * VTIME_MS);
    assert_string_equal(read_hex(CHIP, 7), REVISION);
}

TEST(a_chip_that_tests_itself_takes_20_ms_to_wake)
{
    fit("blank");
    assert_done("12 00 1600 ffff0100");
    wake();
    pass(18 * VTIME_MS);
    assert_null(read_hex(CHIP, 4));
    pass(VTIME_MS);
    assert_string_equal(read_hex(CHIP, 4), AWAKE);
}

TEST(bad_packets_get_their_status_and_a_line_in_the_log)
{
    static const char *const cases[][3] = {
        {"03 07 30 00 0000 035e", "04ff0142", "its CRC is wrong"},
        {"03 04 30 00 00", "04ff0142", "its count is not from 7 to 155"},
        {"03 00", "04ff0142", "its count is not from 7 to 155"},
    };

    fit("blank");
    wake();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(write_hex(CHIP, cases[i][0]));
        pass(VTIME_MS);
        assert_string_equal(read_hex(CHIP, 4), cases[i][1]);
        assert_contains(board_log_text(), cases[i][2]);
    }
    assert_false(write_hex(CHIP, "04"));
    assert_contains(board_log_text(), "a write must start with");
    assert_false(write_hex(CHIP, text_of("03 ff %s", zeros(200))));
    pass(VTIME_MS);
    assert_string_equal(read_hex(CHIP, 4), "04ff0142");
    assert_malformed("no command has its opcode", "11 00 0000");
    assert_malformed("ATECC0: Info refused (0x03): bits 0x80 of its mode must be 0", "30 80 0000");
    assert_malformed("takes 0 bytes of data, not 1", "30 00 0000 00");
}

static uint32_t busy_ms(uint32_t opcode)
{
    uint32_t waited = 0;

    wake();
    assert_true(write_hex(CHIP, text_of("03%s", packet(text_of("%02x 00 0000", opcode)))));
    for (; !write_hex(CHIP, "02"); waited++) {
        pass(VTIME_MS);
    }
    return waited;
}

TEST(each_command_is_busy_for_up_to_its_longest_time)
{
    static const uint32_t longest[][2] = {
        {0x51, 27},  {0x28, 40}, {0x24, 25},  {0x1c, 50}, {0x43, 75},  {0x15, 25},
        {0x40, 115}, {0x30, 5},  {0x56, 165}, {0x17, 35}, {0x08, 55},  {0x16, 20},
        {0x46, 50},  {0x1b, 23}, {0x02, 5},   {0x80, 80}, {0x77, 250}, {0x47, 36},
        {0x41, 115}, {0x20, 10}, {0x45, 105}, {0x12, 45}};

    provision("timing: longest");
    for (size_t i = 0; i < G_N_ELEMENTS(longest); i++) {
        assert_int_equal(busy_ms(longest[i][0]), longest[i][1]);
    }
    provision("");
    for (size_t i = 0; i < G_N_ELEMENTS(longest); i++) {
        assert_in_range(busy_ms(longest[i][0]), 1, longest[i][1]);
    }
    provision("timing: longest\nspeed: slowest");
    assert_int_equal(busy_ms(0x41), 665);
}

TEST(idle_keeps_temp_key_and_sleep_loses_it)
{
    provision("");
    load(A);
    pass(60 * VTIME_SECOND);
    assert_true(has_temp_key());
    wake();
    assert_true(write_hex(CHIP, "01"));
    assert_false(has_temp_key());
}

TEST(the_watchdog_puts_it_to_sleep_whatever_the_host_does_but_idle)
{
    static const struct {
        const char *settings;
        uint32_t ms;
    } cases[] = {{"", 1300}, {"watchdog: 13s", 13000}, {"timing: longest", 700}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        provision(cases[i].settings);
        load(A);
        wake();
        pass((cases[i].ms - 10) * VTIME_MS);
        wake();
        assert_true(write_hex(CHIP, text_of("03%s", packet("1b 00 0000"))));
        pass(VTIME_MS);
        assert_string_equal(read_hex(CHIP, 2), "04ee");
        assert_contains(board_log_text(), "Random refused (0xee): the watchdog would end it");
        pass(7 * VTIME_MS);
        assert_null(read_hex(CHIP, 1));
        assert_contains(board_log_text(), "its watchdog has put it to sleep");
        assert_false(has_temp_key());
    }
}

TEST(a_reset_of_the_host_leaves_it_alone_and_a_dip_does_not)
{
    provision("");
    load(A);
    board_reset(board, RESET_PIN);
    assert_true(has_temp_key());
    hold_supply(1950, VTIME_MS);
    assert_false(has_temp_key());
}

static void start_counting(void)
{
    wake();
    assert_true(write_hex(CHIP, text_of("03%s", packet("24 01 0000"))));
    pass(VTIME_MS);
}

TEST(a_power_cut_loses_the_command_in_flight_but_the_end_of_a_run_finishes_it)
{
    provision("");
    start_counting();
    hold_supply(0, VTIME_SECOND);
    assert_answer("00000000", "24 00 0000");
    start_counting();
    board_shut_down(board);
    board_set_supply(board, 3300, 0);
    assert_answer("01000000", "24 00 0000");
}

static void cut_power_in(const char *command, VTime after)
{
    wake();
    assert_true(write_hex(CHIP, text_of("03%s", packet(command))));
    pass(after);
    hold_supply(0, VTIME_SECOND);
}

TEST(a_power_cut_late_in_a_write_tears_that_slot_and_no_other)
{
    provision("slots:\n  8..9: {write: always, data: " A "}");
    cut_power_in("12 82 4000 " B, 18 * VTIME_MS);
    assert_string_equal(stored(8), A);
    cut_power_in("12 82 4000 " B, 24 * VTIME_MS);
    assert_contains(board_log_text(), "a power cut has left its EEPROM half written");
    assert_string_not_equal(stored(8), A);
    assert_string_not_equal(stored(8), B);
    assert_contains(stored(8), "ff");
    assert_string_equal(stored(9), A);
    cut_power_in("12 82 4000 " B, 26 * VTIME_MS);
    assert_string_equal(stored(8), B);
}

TEST(a_power_cut_never_sets_a_counter_back_and_may_count_twice)
{
    uint32_t before = 0;
    uint32_t gains_seen = 0;

    provision("");
    for (uint32_t i = 0; i < 24; i++) {
        uint32_t after = 0;

        cut_power_in("24 01 0000", 17 * VTIME_MS);
        after = (uint32_t)g_ascii_strtoull(slice(say("24 00 0000"), 0, 1), NULL, 16);
        assert_in_range(after, before, before + 2);
        gains_seen |= BIT(after - before);
        before = after;
    }
    assert_int_equal(gains_seen, 7);
}

TEST(a_snapshot_holds_its_memory_its_ram_and_the_command_in_flight)
{
    BoardSnapshot *snapshot = NULL;

    provision("");
    load(A);
    start_counting();
    snapshot = scratch(board_save(board), (GDestroyNotify)board_snapshot_free);
    for (uint32_t round = 0; round < 2; round++) {
        pass(25 * VTIME_MS);
        assert_answer("02000000", "24 01 0000");
        assert_true(has_temp_key());
        hold_supply(0, VTIME_MS);
        board_restore(board, snapshot);
    }
}

TEST(four_chips_share_a_bus_and_each_has_its_own_serial_number)
{
    const char *serials = "";

    fit("riot, blank@0x61,RIOT@0x66,blank@0x35");
    wake();
    for (const uint8_t *address = (const uint8_t *)"\x60\x61\x66\x35"; *address; address++) {
        const char *block = NULL;

        assert_true(write_hex(*address, text_of("03%s", packet("02 80 0000"))));
        pass(5 * VTIME_MS);
        block = slice(read_hex(*address, 35), 1, 32);
        assert_string_equal(slice(block, 16, 1), text_of("%02x", *address << 1));
        assert_lacks(serials, slice(block, 0, 13));
        serials = text_of("%s %s", serials, slice(block, 0, 13));
    }
}

TEST(a_new_address_counts_from_the_next_wake_from_sleep)
{
    fit("blank");
    assert_done("12 00 0400 6a000001");
    assert_answer("6a000001", "02 00 0400");
    wake();
    assert_true(write_hex(CHIP, "01"));
    wake();
    assert_null(read_hex(CHIP, 4));
    assert_true(write_hex(0x35, text_of("03%s", packet("20 01 cc00"))));
    pass(2 * VTIME_SECOND);
    wake();
    assert_string_equal(read_hex(0x66, 4), AWAKE);
}
