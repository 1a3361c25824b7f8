/* SAADC, TEMP, RNG, ECB and the FICR. */
#include "tests/support/bare_nrf.h"

enum { SAMPLE = SAADC + 0x4, END = SAADC + 0x104, CHANNEL = SAADC + 0x510 };

static void start_saadc(uint32_t samples)
{
    set(SAADC + ENABLE, 1);
    set(SAADC + 0x62c, RAM);
    set(SAADC + 0x630, samples);
    trigger(SAADC);
}

TEST(the_saadc_scans_a_pin_the_supply_and_a_difference_and_watches_limits)
{
    power_up_nrf(NULL);
    drive("P0.2", PIN_VOLTAGE + 900);
    drive("P0.31", PIN_VOLTAGE + 1200);
    set(SAADC + 0x5f0, 2);
    set(CHANNEL, 1);
    set(CHANNEL + 0x20, 9);
    set(CHANNEL + 0x2c, 3000 << 16);
    set(CHANNEL + 0x70, 1);
    set(CHANNEL + 0x74, 8);
    set(CHANNEL + 0x78, 5 << 8 | BIT(20));
    start_saadc(3);
    trigger(SAMPLE);
    assert_between(microseconds_until(END, VTIME_MS), 28.9, 29.1);
    assert_int_equal(get(RAM), 1024 | 3755 << 16);
    assert_int_equal((int16_t)get(RAM + 4), -1024);
    assert_true(take_event(SAADC + 0x128) && !take_event(SAADC + 0x118));
}

TEST(the_saadc_averages_on_its_own_timer)
{
    power_up_nrf(NULL);
    drive("P0.2", PIN_VOLTAGE + 1800);
    set(CHANNEL, 1);
    set(SAADC + 0x5f4, 1);
    set(SAADC + 0x5f8, BIT(12) | 1600);
    start_saadc(2);
    trigger(SAMPLE);
    pass(50 * VTIME_US);
    drive("P0.2", PIN_LOW);
    assert_between(microseconds_until(END, VTIME_MS), 261.9, 262.1);
    assert_int_equal(get(RAM), 256);
}

TEST(temp_reads_the_boards_temperature)
{
    power_up_nrf(NULL);
    board_set_temperature(board, -12.25F);
    trigger(TEMP);
    assert_between(microseconds_until(TEMP + 0x100, VTIME_MS), 35.9, 36.1);
    assert_int_equal((int32_t)get(TEMP + 0x508), -49);
}

TEST(the_rng_gives_even_bits_at_its_rate_until_its_shortcut_stops_it)
{
    uint8_t bytes[2048];

    power_up_nrf(NULL);
    trigger(RNG);
    microseconds_until(RNG + 0x100, VTIME_MS);
    for (size_t i = 0; i < sizeof bytes; i++) {
        assert_between(microseconds_until(RNG + 0x100, VTIME_MS), 29.9, 30.1);
        bytes[i] = (uint8_t)get(RNG + 0x508);
    }
    assert_between(share_of_ones(bytes, sizeof bytes), 0.48, 0.52);
    set(RNG + SHORTS, 1);
    microseconds_until(RNG + 0x100, VTIME_MS);
    pass(VTIME_MS);
    assert_false(take_event(RNG + 0x100));
}

TEST(ecb_gives_the_example_of_fips_197_unless_it_is_stopped)
{
    power_up_nrf(NULL);
    put_hex(RAM, "000102030405060708090a0b0c0d0e0f00112233445566778899aabbccddeeff");
    set(ECB + 0x504, RAM);
    trigger(ECB);
    trigger(ECB + 4);
    pass(VTIME_MS);
    assert_true(take_event(ECB + 0x104) && !take_event(ECB + 0x100));
    trigger(ECB);
    microseconds_until(ECB + 0x100, VTIME_MS);
    assert_string_equal(hex_at(RAM + 32, 16), "69c4e0d86a7b0430d8cdb78070b4c55a");
}

TEST(each_chip_has_its_own_id_and_names_its_part)
{
    BoardConfig config;
    uint32_t first = 0;

    power_up_nrf(NULL);
    first = get(0x10000060);
    config = board->config;
    config.chip = 2;
    board_configure(board, &config, NULL);
    assert_int_not_equal(get(0x10000060), first);
    assert_int_equal(get(0x10000010) * get(0x10000014), 1 << 20);
    assert_int_equal(get(0x10000104), 0x41414430);
    assert_int_equal(get(0xf0000fe0), 8);
}
