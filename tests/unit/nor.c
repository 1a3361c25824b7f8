#include "tests/support/bare_board.h"

enum { WRITE_PROTECT = 6 };

static void start(void)
{
    set(RCC_APB2ENR, UINT32_MAX);
    set(RCC_APB1ENR, UINT32_MAX);
    set_up_pins("PB13 PB15", CONFIG_ALTERNATE);
    set(SPI2, 0x344);
}

static const char *command(const char *hex)
{
    return spi_transaction(SPI2, "PA11", hex);
}

static void write_and_wait(const char *hex)
{
    command("06");
    command(hex);
    pass(VTIME_SECOND);
}

static const char *two_bytes_at(const char *address)
{
    return command(text_of("03 %s 0000", address)) + 8;
}

TEST(programming_only_clears_bits_and_wraps_within_its_page)
{
    power_up_board();
    start();
    assert_string_equal(command("9f 000000"), "ff20ba18");
    write_and_wait("02 0001ff 0f 3c");
    write_and_wait("02 0001ff f5");
    assert_string_equal(two_bytes_at("0001ff"), "05ff");
    assert_string_equal(command("0b 000100 00 00"), "ffffffffff3c");
}

TEST(nothing_is_written_without_write_enable)
{
    power_up_board();
    start();
    command("02 000000 00");
    pass(VTIME_SECOND);
    assert_string_equal(two_bytes_at("000000"), "ffff");
    assert_contains(board_log_text(), "without WRITE ENABLE");
}

TEST(an_erase_keeps_it_busy_and_outlasts_a_reset_of_the_mcu)
{
    power_up_board();
    start();
    write_and_wait("02 00ffff 11");
    write_and_wait("02 010000 22");
    command("06");
    command("d8 001234");
    board_reset(board, RESET_PIN);
    start();
    pass(600 * VTIME_MS);
    assert_string_equal(command("05 00"), "ff03");
    assert_string_equal(command("70 00"), "ff00");
    pass(100 * VTIME_MS);
    assert_string_equal(command("70 00"), "ff80");
    assert_string_equal(two_bytes_at("00ffff"), "ff22");
}

TEST(block_protection_is_non_volatile_and_the_pin_can_lock_it)
{
    power_up_board();
    start();
    write_and_wait("01 a4");
    hold_supply(0, VTIME_SECOND);
    start();
    set(GPIOC + GPIO_CRL, 3U << 4 * WRITE_PROTECT);
    write_and_wait("01 00");
    write_and_wait("02 00ffff 11");
    write_and_wait("02 010000 22");
    assert_string_equal(two_bytes_at("00ffff"), "ff22");
    assert_string_equal(command("70 00"), "ff92");
}

TEST(a_cut_leaves_an_erase_and_a_write_half_done)
{
    const Memory *nor = NULL;

    power_up_board();
    nor = memory_named("nor");
    memset(memory_bytes(nor), 0, 8 << 10);
    start();
    command("06");
    command("20 000000");
    pass(250 * VTIME_MS / 4);
    hold_supply(0, VTIME_MS);
    assert_between(share_of_ones(memory_bytes(nor), 4 << 10), 0.23, 0.27);
    assert_between(share_of_ones(memory_bytes(nor) + (4 << 10), 4 << 10), 0, 0);
    assert_contains(board_log_text(), "half done");

    start();
    command("06");
    command(text_of("02 010000 %0512d", 0));
    pass(240 * VTIME_US);
    hold_supply(0, VTIME_MS);
    assert_between(share_of_ones(memory_bytes(nor) + 0x10000, 256), 0.45, 0.55);
}
