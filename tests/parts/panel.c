/* Displays, expanders, buttons, LEDs and tables of registers. */
#include "tests/parts/bench.h"

static uint32_t value_of(const char *name, uint32_t at)
{
    return part_named(name)->part->type->view->get(part_named(name), at);
}

static void set_value(const char *name, uint32_t at, uint32_t value)
{
    part_named(name)->part->type->view->set(part_named(name), at, value);
}

/* The lit dots, as x,y. */
static const char *dots(void)
{
    GString *text = g_string_new(NULL);
    Picture picture;

    display_draw(tested, &picture);
    for (uint32_t i = 0; i < PICTURE_MOST_PIXELS; i++) {
        if (picture.pixels[i]) {
            g_string_append_printf(text, "%u,%u ", i % picture.width, i / picture.width);
        }
    }
    return scratch(g_string_free(text, FALSE), g_free);
}

static void start_oled(const char *keys, const char *commands)
{
    power_up_parts(text_of("oled: {type: ssd1306, bus: i2c1%s}", keys));
    i2c(0x3c, text_of("00 2000 a1 c8 af %s", commands), 0);
    i2c(0x3c, text_of("40 %02048d", 0), 0);
}

TEST(an_ssd1306_is_dark_without_its_pump_and_speckled_until_it_is_cleared)
{
    power_up_parts("oled: {type: ssd1306, bus: i2c1}");
    i2c(0x3c, "00 af", 0);
    assert_string_equal(dots(), "");
    i2c(0x3c, "80 8d 80 14", 0);
    assert_true(strlen(dots()) > 10000);
}

TEST(an_ssd1306_fills_its_window_in_each_addressing_mode)
{
    start_oled("", "8d14");
    i2c(0x3c, "00 21 0a 0b 22 01 02", 0);
    i2c(0x3c, "40 01 02 04", 0);
    assert_string_equal(dots(), "10,8 11,9 10,18 ");
    i2c(0x3c, "00 2001 21 0a 0b 22 01 02", 0);
    i2c(0x3c, "40 00 00 80", 0);
    assert_string_equal(dots(), "11,15 ");
    i2c(0x3c, "00 2002 21 00 7f b7 0f 17", 0);
    i2c(0x3c, "40 80 01", 0);
    assert_string_equal(dots(), "11,15 0,56 127,63 ");
    i2c(0x3c, "00 c0 41", 0);
    assert_string_equal(dots(), "127,1 0,8 11,49 ");
}

TEST(a_short_ssd1306_shows_every_other_row_if_it_is_set_up_as_a_tall_one)
{
    start_oled(", height: 32", "8d14 a81f da02");
    i2c(0x3c, "40 06", 0);
    assert_string_equal(dots(), "0,1 0,2 ");
    i2c(0x3c, "00 a83f da12", 0);
    assert_string_equal(dots(), "0,0 ");
}

TEST(an_ssd1306_on_spi_tells_data_by_its_pin)
{
    power_up_parts("oled: {type: ssd1306, bus: spi1, select: PA4, dc: PB0, reset: PB1}");
    drive("PB0", PIN_LOW);
    spi("8d14 af 2000");
    drive("PB0", PIN_HIGH);
    spi(text_of("01%02046d", 0));
    assert_string_equal(dots(), "127,63 ");
    drive("PB1", PIN_LOW);
    assert_string_equal(dots(), "");
}

static const char *lcd_text(void)
{
    GString *text = g_string_new(NULL);

    tested->part->type->view->read_text(tested, text);
    return scratch(g_string_free(text, FALSE), g_free);
}

static void send_to_backpack(const char *bytes, uint32_t rs)
{
    for (; *bytes; bytes++) {
        const uint32_t high = ((uint8_t)*bytes & 0xf0U) | rs;
        const uint32_t low = ((uint8_t)*bytes * 16U & 0xf0U) | rs;

        pass(100 * VTIME_US);
        i2c(0x27, text_of("%02x %02x %02x %02x", high | 4, high, low | 4, low), 0);
    }
}

static void start_lcd(const char *keys)
{
    power_up_parts(text_of("lcd: {type: hd44780, bus: i2c1%s}", keys));
    pass(50 * VTIME_MS);
    send_to_backpack("\x33\x32\x28\x0c", 0);
}

TEST(an_hd44780s_third_row_goes_on_from_its_first)
{
    start_lcd(", columns: 20, rows: 4");
    send_to_backpack("\x92", 0);
    send_to_backpack("21\xdf"
                     "C",
                     1);
    send_to_backpack("\xc0", 0);
    send_to_backpack("ok", 1);
    assert_string_equal(lcd_text(), "                  21\nok\n°C\n");
    send_to_backpack("\x18", 0);
    assert_string_equal(lcd_text(), "                 21°\nk\nC\n                   o");
}

TEST(an_hd44780_loses_what_comes_while_it_is_busy)
{
    start_lcd("");
    send_to_backpack("\x01", 0);
    send_to_backpack("a", 1);
    assert_string_equal(i2c(0x27, "f6", 1), "86");
    i2c(0x27, "f2 f6 f2", 0);
    pass(2 * VTIME_MS);
    send_to_backpack("b", 1);
    assert_string_equal(lcd_text(), "b\n");
    assert_contains(board_log_text(), "still busy");
}

TEST(an_hd44780_draws_characters_from_its_rom_and_of_the_firmwares_own)
{
    start_lcd("");
    send_to_backpack("\x49", 0);
    send_to_backpack("\x11", 1);
    send_to_backpack("\x80", 0);
    send_to_backpack("\x01.", 1);
    assert_string_equal(dots(), "1,2 5,2 8,6 9,6 8,7 9,7 ");
}

static void put_nibble(uint32_t nibble, bool is_data)
{
    drive("PB0", is_data ? PIN_HIGH : PIN_LOW);
    for (uint32_t bit = 0; bit < 4; bit++) {
        drive(text_of("PA%u", bit), nibble >> bit & 1 ? PIN_HIGH : PIN_LOW);
    }
    drive("PB1", PIN_HIGH);
    drive("PB1", PIN_LOW);
    pass(40 * VTIME_US);
}

TEST(an_hd44780_on_pins_is_written_and_read)
{
    power_up_parts(
        "lcd: {type: hd44780, rs: PB0, e: PB1, rw: PB5, d4: PA0, d5: PA1, d6: PA2, d7: PA3}");
    pass(50 * VTIME_MS);
    for (const char *digit = "3332280cc0"; *digit; digit++) {
        put_nibble((uint32_t)g_ascii_xdigit_value(*digit), false);
    }
    put_nibble(4, true);
    put_nibble(1, true);
    assert_string_equal(lcd_text(), "\nA");
    drive("PA2", PIN_FLOATING);
    drive("PB0", PIN_LOW);
    drive("PB5", PIN_HIGH);
    drive("PB1", PIN_HIGH);
    assert_int_equal(level_of("PA2"), PIN_HIGH);
}

TEST(a_pcf8574_lights_an_led_and_interrupts_for_a_button)
{
    power_up_parts("io: {type: pcf8574, bus: i2c1, int: PB0}, key: {type: button, pin: io.p7}, "
                   "lamp: {type: led, pin: io.p0, active: low}");
    i2c(0x20, "fe", 0);
    assert_true(value_of("lamp", 0));
    assert_int_equal(level_of("PB0"), PIN_HIGH);
    set_value("key", 0, true);
    assert_int_equal(level_of("PB0"), PIN_LOW);
    assert_string_equal(i2c(0x20, "", 1), "7e");
    assert_int_equal(level_of("PB0"), PIN_HIGH);
    hold_supply(0, VTIME_MS);
    assert_false(value_of("lamp", 0));
}

TEST(a_74hc595_shows_its_bits_only_once_they_are_latched)
{
    power_up_parts(
        "bar: {type: 74hc595, bus: spi1, latch: PA4, chips: 2}, lamp: {type: led, pin: bar.q1}");
    drive("PA4", PIN_LOW);
    spi_bytes("123456");
    assert_int_equal(value_of("bar", 0), 0);
    drive("PA4", PIN_HIGH);
    assert_int_equal(value_of("bar", 0), 0x3456);
    assert_true(value_of("lamp", 0));

    power_up_parts("bar: {type: 74hc595, data: PB0, clock: PB1, latch: PA4}");
    drive("PB0", PIN_HIGH);
    for (uint32_t i = 0; i < 6; i++) {
        drive("PB1", i % 2 ? PIN_HIGH : PIN_LOW);
    }
    drive("PA4", PIN_HIGH);
    assert_int_equal(value_of("bar", 0), 7);
}

TEST(an_output_that_switches_itself_off_is_logged_and_does_not_oscillate_for_ever)
{
    power_up_parts("bar: {type: 74hc595, data: PB0, clock: PB1, latch: PA4, q0: PA0, oe: PA0}");
    drive("PB0", PIN_HIGH);
    drive("PB1", PIN_HIGH);
    drive("PA4", PIN_HIGH);
    assert_contains(board_log_text(), "leads back to its own input");
}

TEST(a_button_bounces_and_stays_down_through_a_power_cut)
{
    uint32_t changes = 0;

    power_up_parts("key: {type: button, pin: PB0, resistor: true, bounce: 3ms}");
    assert_int_equal(level_of("PB0"), PIN_HIGH);
    set_value("key", 0, true);
    for (uint32_t i = 0; i < 50; i++) {
        const PinLevel before = level_of("PB0");

        pass(100 * VTIME_US);
        changes += level_of("PB0") != before;
    }
    assert_int_equal(changes, 6);
    hold_supply(0, VTIME_MS);
    assert_int_equal(level_of("PB0"), PIN_LOW);
}

TEST(a_key_of_a_matrix_is_seen_only_while_its_row_is_scanned)
{
    power_up_parts("key: {type: button, pin: PB0, to: PB1, resistor: true}");
    set_value("key", 0, true);
    assert_int_equal(level_of("PB0"), PIN_HIGH);
    drive("PB1", PIN_LOW);
    assert_int_equal(level_of("PB0"), PIN_LOW);
}

TEST(registers_keep_a_steps_values_through_a_cut_and_lose_the_firmwares)
{
    power_up_parts(
        "chip: {type: registers, bus: i2c1, address: 0x4d, values: {0xff: 1, 0: [2, 3]}, "
        "read_only: {0: 0x0f}, self_clearing: {1: 0x80}}");
    assert_string_equal(i2c(0x4d, "ff", 4), "01020300");
    i2c(0x4d, "00 ff ff", 0);
    set_value("chip", 2, 9);
    assert_string_equal(i2c(0x4d, "00", 3), "f27f09");
    hold_supply(0, VTIME_MS);
    assert_string_equal(i2c(0x4d, "00", 3), "020309");
}

TEST(registers_may_be_wide_and_have_wide_pointers)
{
    power_up_parts("chip: {type: registers, bus: i2c1, address: 0x40, pointer_bytes: 2, "
                   "value_bytes: 2, endian: little, increment: false, values: {0x1234: 0xabcd}}");
    assert_string_equal(i2c(0x40, "1234", 4), "cdabcdab");
    i2c(0x40, "0001 3412", 0);
    assert_int_equal(value_of("chip", 1), 0x1234);
}

TEST(registers_on_spi_tell_reads_from_writes_by_a_bit)
{
    power_up_parts("chip: {type: registers, bus: spi1, select: PA4, pointer_mask: 0x7e, values: "
                   "{0x37: 0x92}}");
    assert_string_equal(spi("ee 00"), "ff92");
    power_up_parts("chip: {type: registers, bus: spi1, select: PA4, write_bit: 0x80}");
    spi("81 55");
    assert_string_equal(spi("01 00"), "ff55");
}

TEST(keys_that_do_not_fit_together_are_refused)
{
    static const char *const cases[][2] = {
        {"registers, bus: i2c1, address: 9, values: {0: 256}", "more than a register holds"},
        {"registers, bus: i2c1, address: 9, values: {0: [1, 2], 1: 3}", "given twice"},
        {"registers, bus: spi1, select: PA4, values: {0x80: 0}", "past its last"},
        {"registers, bus: i2c1, address: 9, pointer_mask: 5", "a row of bits"},
        {"ssd1306, bus: spi1", "needs the pin 'dc'"},
        {"hd44780, rs: PB0", "rs, e and d4 to d7"},
        {"hd44780, bus: i2c1, rows: 4, columns: 40", "up to 20 columns"},
        {"74hc595, bus: spi1", "'latch'"},
        {"ds3231, bus: i2c1, time: noon", "is not a time"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(refusal_of(text_of("it: {type: %s}", cases[i][0])), cases[i][1]);
    }
}
