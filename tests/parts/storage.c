/* EEPROMs, FRAMs and the W25Q. */
#include "emulator/hw/snapshot.h"
#include "tests/parts/bench.h"

#define WRITE_TIME (3 * VTIME_MS)

TEST(an_eeprom_acknowledges_nothing_until_its_write_is_done)
{
    power_up_parts("e: {type: 24c128, bus: i2c1, address: 0x51}");
    assert_string_equal(i2c(0x50, "0000", 1), "nack");
    assert_string_equal(i2c(0x51, "3ffe 1234", 0), "");
    pass(WRITE_TIME - VTIME_US);
    assert_string_equal(i2c(0x51, "", 0), "nack");
    pass(VTIME_US);
    assert_string_equal(i2c(0x51, "fffe", 3), "1234ff");
}

TEST(a_write_wraps_within_its_page_and_a_read_does_not)
{
    power_up_parts("e: {type: 24c02, bus: i2c1}");
    i2c(0x50, "06 010203", 0);
    pass(WRITE_TIME);
    assert_string_equal(i2c(0x50, "00", 8), "03ffffffffff0102");
    assert_string_equal(i2c(0x50, "", 1), "ff");
    assert_contains(board_log_text(), "wraps");
}

TEST(a_24c16_has_an_address_for_each_block)
{
    power_up_parts("e: {type: 24c16, bus: i2c1}");
    i2c(0x57, "01 aa", 0);
    pass(WRITE_TIME);
    assert_int_equal(memory_bytes(memory_named("e"))[0x701], 0xaa);
    assert_string_equal(i2c(0x50, "01", 1), "ff");
}

TEST(nothing_is_written_without_a_stop_or_under_write_protection)
{
    power_up_parts("e: {type: 24c02, bus: i2c1, wp: PB0}");
    i2c(0x50, "00 11", 1);
    drive("PB0", PIN_HIGH);
    i2c(0x50, "01 22", 0);
    assert_string_equal(i2c(0x50, "00", 2), "ffff");
}

static const uint8_t *after_cut_in_write(const char *type, VTime at)
{
    write_bytes("old.bin", scratch(g_malloc0(256), g_free), 256);
    power_up_parts(text_of("e: {type: %s, bus: i2c1, image: old.bin}", type));
    i2c(0x50, text_of("0040 %064d", 0), 0);
    pass(at);
    hold_supply(0, VTIME_MS);
    return memory_bytes(memory_named("e"));
}

TEST(a_cut_tears_the_bytes_of_a_write_even_if_they_would_not_change)
{
    const uint8_t *bytes = after_cut_in_write("24c256", WRITE_TIME * 2 / 3);

    assert_between(share_of_ones(bytes + 0x40, 32), 0.4, 0.6);
    assert_between(share_of_ones(bytes, 0x40) + share_of_ones(bytes + 0x60, 0xa0), 0, 0);
    assert_between(share_of_ones(after_cut_in_write("24c256", 0), 256), 0, 0);
    assert_between(share_of_ones(after_cut_in_write("24c256", WRITE_TIME), 256), 0, 0);
}

TEST(a_cut_tears_the_whole_page_of_a_chip_that_refreshes_it)
{
    const uint8_t *bytes = after_cut_in_write("24lc256", WRITE_TIME * 2 / 3);

    assert_between(share_of_ones(bytes + 0x60, 32), 0.4, 0.6);
    assert_between(share_of_ones(bytes + 0x80, 0x80), 0, 0);
}

TEST(a_write_outlasts_a_reset_of_the_mcu_and_a_snapshot)
{
    BoardSnapshot *snapshot = NULL;

    power_up_parts("e: {type: 24c02, bus: i2c1}");
    i2c(0x50, "00 5a", 0);
    board_reset(board, RESET_PIN);
    snapshot = scratch(board_save(board), (GDestroyNotify)board_snapshot_free);
    hold_supply(0, VTIME_MS);
    assert_string_equal(i2c(0x50, "00", 1), "ff");
    board_restore(board, snapshot);
    pass(WRITE_TIME);
    assert_string_equal(i2c(0x50, "00", 1), "5a");
}

TEST(an_fram_writes_at_once_and_tells_its_identity)
{
    power_up_parts("f: {type: mb85rc256, bus: i2c1}");
    i2c(0x50, "7fff 0102", 0);
    hold_supply(0, VTIME_MS);
    assert_string_equal(i2c(0x50, "7fff", 3), "010200");
    assert_string_equal(i2c(0x7c, "a0", 3), "00a510");
    assert_string_equal(i2c(0x7c, "a2", 3), "nack");
}

TEST(an_spi_eeprom_needs_write_enable_for_each_write)
{
    power_up_parts("e: {type: 25lc040, bus: spi1, select: PA4}");
    spi("06");
    spi("0a 01 77");
    assert_string_equal(spi("05 00"), "ff03");
    pass(WRITE_TIME);
    spi("0a 02 88");
    assert_string_equal(spi("05 00"), "ff00");
    assert_string_equal(spi("0b 01 0000"), "ffff77ff");
    assert_int_equal(memory_bytes(memory_named("e"))[0x101], 0x77);
}

TEST(an_spi_eeproms_block_protection_outlasts_the_supply)
{
    power_up_parts("e: {type: 25lc320, bus: spi1, select: PA4}");
    spi("06");
    spi("01 04");
    pass(WRITE_TIME);
    hold_supply(0, VTIME_MS);
    for (uint32_t address = 0xbff; address <= 0xc00; address++) {
        spi("06");
        spi(text_of("02 %04x 11", address));
        pass(WRITE_TIME);
    }
    assert_string_equal(spi("03 0bff 0000"), "ffffff11ff");
}

TEST(an_spi_fram_is_never_busy)
{
    power_up_parts("f: {type: mb85rs1m, bus: spi1, select: PA4}");
    assert_string_equal(spi("9f 00000000"), "ff047f2703");
    spi("06");
    spi("02 0100ff 0102");
    assert_string_equal(spi("05 00"), "ff00");
    assert_string_equal(spi("03 0100ff 0000"), "ffffffff0102");
}

static void write_nor(const char *hex)
{
    spi("06");
    spi(hex);
    pass(VTIME_SECOND);
}

TEST(a_w25q_tells_its_size_in_every_way)
{
    power_up_parts("n: {type: w25q64, bus: spi1, select: PA4}");
    assert_string_equal(spi("9f 000000"), "ffef4017");
    assert_string_equal(spi("90 000000 0000"), "ffffffffef16");
    assert_string_equal(spi("ab 000000 00"), "ffffffff16");
    assert_string_equal(spi("5a 000000 00 00000000") + 10, "53464450");
    assert_string_equal(spi("5a 000014 00 00000000") + 10, "ffffff03");
}

TEST(a_w25q_protects_blocks_sectors_or_the_rest)
{
    power_up_parts("n: {type: w25q32, bus: spi1, select: PA4}");
    write_nor("01 64");
    write_nor("02 000fff 11");
    write_nor("02 001000 22");
    assert_string_equal(spi("03 000fff 0000") + 8, "ff22");
    write_nor("31 40");
    write_nor("02 000fff 11");
    write_nor("02 001000 00");
    assert_string_equal(spi("03 000fff 0000") + 8, "1122");
    assert_string_equal(spi("35 00"), "ff40");
}

TEST(a_w25q_sleeps_until_it_is_told_to_wake)
{
    power_up_parts("n: {type: w25q16, bus: spi1, select: PA4}");
    spi("b9");
    spi("9f 00");
    assert_string_equal(spi("9f 00"), "ffff");
    spi("ab");
    assert_string_equal(spi("9f 00"), "ffef");
}

TEST(a_w25q256_reaches_its_upper_half_with_four_address_bytes)
{
    power_up_parts("n: {type: w25q256, bus: spi1, select: PA4}");
    write_nor("12 01000000 42");
    assert_string_equal(spi("03 000000 00") + 8, "ff");
    spi("b7");
    assert_string_equal(spi("03 01000000 00") + 10, "42");
}

TEST(a_bad_image_or_page_is_refused_with_its_place)
{
    write_bytes("big.bin", scratch(g_malloc0(257), g_free), 257);
    assert_contains(refusal_of("e: {type: 24c02, bus: i2c1, image: big.bin}"), "board.yaml:3:");
    assert_contains(refusal_of("e: {type: 24c02, bus: i2c1, page: 12}"), "power of two");
}
