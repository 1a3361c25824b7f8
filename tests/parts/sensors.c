/* The BMP280, BME280, MPU6050, DS3231 and DS18B20. */
#include <stdlib.h>

#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/stored_state.h"
#include "tests/parts/bench.h"

static int32_t number_in(const char *hex, size_t at, int digits)
{
    return (int32_t)strtol(text_of("%.*s", digits, hex + at), NULL, 16);
}

/* The data sheet's worked example: 519888 is 25.08 C, and 415148 is 100653 Pa. */
TEST(a_bmp280_gives_the_readings_of_its_data_sheet)
{
    const char *data = NULL;

    power_up_parts("air: {type: bmp280, bus: i2c1}");
    assert_string_equal(i2c(0x76, "d0", 1), "58");
    assert_string_equal(i2c(0x76, "88", 8), "706b436718fc7d8e");
    sense("temperature", "25.0825C", 0);
    sense("pressure", "100653.27Pa", 0);
    i2c(0x76, "f4 b5", 0);
    pass(65 * VTIME_MS);
    assert_string_equal(i2c(0x76, "f3", 10), "08b50000800000800000");
    pass(VTIME_MS);
    data = i2c(0x76, "f3", 10);
    assert_memory_equal(data, "00b4", 4);
    assert_in_range(number_in(data, 8, 5), 415146, 415150);
    assert_in_range(number_in(data, 14, 5), 519886, 519890);
}

TEST(a_part_sends_nothing_more_after_a_byte_that_is_not_acknowledged)
{
    power_up_parts("air: {type: bmp280, bus: i2c1}");
    i2c(0x76, "88", 0);
    assert_int_equal(tested->type->exchange(tested, I2C_ADDRESS | 0x76 << 1 | 1), I2C_ACK);
    assert_int_equal(tested->type->exchange(tested, I2C_READ_LAST), 0x70);
    assert_int_equal(tested->type->exchange(tested, I2C_READ), BUS_QUIET);
    assert_string_equal(i2c(0x76, "", 1), "6b");
}

TEST(a_bme280_on_spi_follows_the_air_through_its_filter)
{
    int32_t before = 0;

    power_up_parts("air: {type: bme280, bus: spi1, select: PA4}");
    assert_string_equal(spi("d0 00"), "ff60");
    spi("72 01 75 a4 74 27");
    pass(10 * VTIME_MS);
    before = number_in(spi("fa 000000"), 2, 5);
    assert_in_range(number_in(spi("fd 0000"), 2, 4), 27100, 27400);
    board_set_temperature(board, 35);
    pass(VTIME_SECOND + 10 * VTIME_MS);
    assert_in_range(number_in(spi("fa 000000"), 2, 5) - before, 15800, 16200);
    pass(60 * VTIME_SECOND);
    assert_in_range(number_in(spi("fa 000000"), 2, 5) - before, 31600, 32400);
    assert_int_equal(board->state.timers[part_named("air")->first_timer], VTIME_NEVER);
}

TEST(an_mpu6050_measures_only_once_it_is_woken)
{
    power_up_parts("imu: {type: mpu6050, bus: i2c1}");
    sense("rotation", "-100dps", 1);
    sense("temperature", "36.53C", 0);
    pass(VTIME_SECOND);
    assert_string_equal(i2c(0x68, "75", 1), "68");
    assert_string_equal(i2c(0x68, "3f", 2), "0000");
    i2c(0x68, "6b 00", 0);
    i2c(0x68, "1b 08 10", 0);
    pass(VTIME_MS);
    assert_string_equal(i2c(0x68, "3b", 14), "00000000100000000000e66a0000");
    i2c(0x68, "6b 80", 0);
    assert_string_equal(i2c(0x68, "6b", 1), "40");
}

TEST(an_mpu6050_fills_its_fifo_and_raises_its_pin_at_its_rate)
{
    power_up_parts("imu: {type: mpu6050, bus: i2c1, int: PB0}");
    i2c(0x68, "19 09 01", 0);
    i2c(0x68, "23 08", 0);
    i2c(0x68, "37 20 01", 0);
    i2c(0x68, "6a 40 00", 0);
    assert_int_equal(level_of("PB0"), PIN_LOW);
    pass(30 * VTIME_MS);
    assert_int_equal(level_of("PB0"), PIN_HIGH);
    assert_string_equal(i2c(0x68, "3a", 1), "01");
    assert_int_equal(level_of("PB0"), PIN_LOW);
    assert_string_equal(i2c(0x68, "72", 8), "0012000000004000");
    pass(2 * VTIME_SECOND);
    assert_string_equal(i2c(0x68, "3a", 1), "11");
}

TEST(a_ds3231_keeps_the_calendar_through_a_power_cut)
{
    power_up_parts("rtc: {type: ds3231, bus: i2c1, time: '2024-02-28 23:59:50'}");
    hold_supply(0, 86410 * VTIME_SECOND);
    assert_string_equal(i2c(0x68, "00", 7), "00000005010324");
    assert_string_equal(i2c(0x68, "0f", 4), "08001900");
    i2c(0x68, "00 59 59 71 07 31 12 99", 0);
    pass(VTIME_SECOND);
    assert_string_equal(i2c(0x68, "00", 7), "00005201018100");
}

/* Ends a run, and starts another with those parts from its stored state. */
static GBytes *run_again(const char *parts, GBytes *earlier)
{
    GBytes *stored = NULL;

    board_shut_down(board);
    stored = scratch(stored_state_encode(board, 1, earlier), (GDestroyNotify)g_bytes_unref);
    make_parts(parts);
    assert_true(stored_state_decode(stored, &(StoredState){0}, board, NULL));
    hold_supply(3300, 0);
    return stored;
}

TEST(a_stored_state_keeps_a_ds3231s_time_and_alarms_even_while_the_part_is_away)
{
    const char *clock = "rtc: {type: ds3231, bus: i2c1, time: '2024-02-28 23:59:50'}";
    GBytes *stored = NULL;

    power_up_parts(clock);
    i2c(0x68, "00 58 59 23 07 31 12 30  01 00 00 01", 0);
    pass(1600 * VTIME_MS);
    stored = run_again("rtc: {type: led, pin: PB0}", NULL);
    stored = run_again(clock, stored);
    assert_string_equal(i2c(0x68, "00", 11), "5959230731123001000001");
    pass(1400 * VTIME_MS);
    stored = run_again(clock, stored);
    assert_string_equal(i2c(0x68, "00", 7), "01000001010131");
    assert_string_equal(i2c(0x68, "0f", 1), "09");
    run_again("rtc: {type: ds3231, bus: i2c1, battery: false}", stored);
    assert_string_equal(i2c(0x68, "0f", 1), "88");
}

TEST(a_ds3231_with_no_battery_says_that_it_has_stopped)
{
    power_up_parts("rtc: {type: ds3231, bus: i2c1, battery: false, time: '2024-02-28 23:59:50'}");
    hold_supply(0, VTIME_SECOND);
    assert_string_equal(i2c(0x68, "00", 7), "00000001010100");
    assert_string_equal(i2c(0x68, "0f", 1), "88");
}

TEST(a_ds3231s_alarm_pulls_its_pin_until_its_flag_is_cleared)
{
    power_up_parts("rtc: {type: ds3231, bus: i2c1, int: PB0}");
    i2c(0x68, "07 30 15 06 03  00 00 00  05 00", 0);
    pass((2 * 86400 + 6 * 3600 + 15 * 60 + 30) * VTIME_SECOND - 1);
    assert_int_equal(level_of("PB0"), PIN_HIGH);
    pass(1);
    assert_int_equal(level_of("PB0"), PIN_LOW);
    assert_string_equal(i2c(0x68, "0f", 1), "01");
    i2c(0x68, "0f 00", 0);
    assert_int_equal(level_of("PB0"), PIN_HIGH);
    i2c(0x68, "0e 00", 0);
    assert_int_equal(level_of("PB0"), PIN_LOW);
    pass(VTIME_SECOND / 2);
    assert_int_equal(level_of("PB0"), PIN_HIGH);
}

/* Whether the line is high at the time when a master looks. */
static bool pulse(uint32_t low_us, uint32_t look_us, uint32_t rest_us)
{
    bool is_high = false;

    drive("PB0", PIN_LOW);
    pass(low_us * VTIME_US);
    drive("PB0", PIN_FLOATING);
    pass(look_us * VTIME_US);
    is_high = level_of("PB0") == PIN_HIGH;
    pass(rest_us * VTIME_US);
    return is_high;
}

static bool slot(bool bit)
{
    if (bit) {
        return pulse(3, 10, 55);
    }
    pulse(65, 0, 5);
    return false;
}

/* A reset, and then bytes, of which ff reads. */
static const char *one_wire(const char *hex)
{
    GString *read = g_string_new(NULL);

    assert_false(pulse(480, 70, 410));
    for (size_t at = 0; hex[at]; at += 2) {
        uint32_t byte = 0;

        for (uint32_t bit = 0; bit < 8; bit++) {
            byte |= (uint32_t)slot(number_in(hex, at, 2) >> bit & 1) << bit;
        }
        g_string_append_printf(read, "%02x", byte);
    }
    return scratch(g_string_free(read, FALSE), g_free);
}

TEST(a_ds18b20_reads_85_degrees_until_its_conversion_is_done)
{
    power_up_parts("probe: {type: ds18b20, pin: PB0}");
    sense("temperature", "-10.125C", 0);
    one_wire("cc44");
    pass(580 * VTIME_MS);
    assert_false(slot(true));
    assert_string_equal(one_wire("ccbeffffffffffffffffff"), "ccbe50054b467fff0c101c");
    pass(20 * VTIME_MS);
    assert_string_equal(one_wire("ccbeffff"), "ccbe5eff");
}

TEST(a_ds18b20_takes_no_edge_within_a_slot_for_the_start_of_another)
{
    uint32_t word = 0;

    power_up_parts("probe: {type: ds18b20, pin: PB0}");
    one_wire("ccbe");
    for (uint32_t bit = 0; bit < 16; bit++) {
        drive("PB0", PIN_LOW);
        pass(10 * VTIME_US);
        drive("PB0", PIN_HIGH);
        pass(VTIME_US);
        word |= (uint32_t)pulse(1, 2, 55) << bit;
    }
    assert_int_equal(word, 85 * 16);
}

TEST(a_ds18b20_keeps_what_is_copied_to_its_eeprom)
{
    power_up_parts("probe: {type: ds18b20, pin: PB0}");
    one_wire("cc4e201000");
    one_wire("cc48");
    pass(10 * VTIME_MS);
    one_wire("cc4e000000");
    hold_supply(0, VTIME_MS);
    assert_string_equal(one_wire("ccbeffffffffff"), "ccbe500520101f");
}

static const char *log_after_reset(const char *parts, uint32_t low_us, uint32_t mode_after)
{
    power_up_parts(parts);
    set_up_pins("PB0", CONFIG_OUTPUT);
    pass(low_us * VTIME_US);
    set(GPIOB + GPIO_ODR, 1);
    set_up_pins("PB0", mode_after);
    pass(10 * VTIME_US);
    get(GPIOB + GPIO_IDR);
    return board_log_text();
}

TEST(a_1_wire_reset_that_nobody_answers_gets_a_note_and_other_pulses_do_not)
{
    const char *elsewhere = "probe: {type: ds18b20, pin: PB1}";

    assert_contains(log_after_reset(elsewhere, 480, CONFIG_INPUT),
                    "no part answers a 1-Wire reset on PB0; to add one, write parts: "
                    "{part_pb0: {type: ds18b20, pin: PB0}}");
    assert_string_equal(log_after_reset(elsewhere, 480, CONFIG_OUTPUT), "");
    assert_string_equal(log_after_reset(elsewhere, 60, CONFIG_INPUT), "");
    assert_string_equal(log_after_reset(elsewhere, 18000, CONFIG_INPUT), "");
    assert_string_equal(log_after_reset("probe: {type: ds18b20, pin: PB0}", 480, CONFIG_INPUT), "");
}

TEST(a_search_tells_two_ds18b20_on_one_wire_apart)
{
    uint64_t rom = 0;
    uint32_t forks = 0;

    power_up_parts(
        "a: {type: ds18b20, pin: PB0, serial: 1}, b: {type: ds18b20, pin: PB0, serial: 3}");
    one_wire("f0");
    for (uint32_t i = 0; i < 64; i++) {
        const bool bit = slot(true);
        const bool inverse = slot(true);

        forks += bit == inverse;
        rom |= (uint64_t)!inverse << i;
        slot(!inverse);
    }
    assert_int_equal(forks, 1);
    assert_int_equal(rom << 8 >> 8, 0x328);
    sense("temperature", "0C", 0);
    one_wire("cc44");
    pass(VTIME_SECOND);
    assert_string_equal(
        one_wire(text_of("55%016" G_GINT64_MODIFIER "xbeffff", GUINT64_SWAP_LE_BE(rom))) + 20,
        "9001");
}
