/* --log and --vcd. */
#include "tests/support/program.h"

static const char *decoded(const char *decoder, const char *annotation)
{
    return output_of("sigrok-cli -I vcd:downsample=10:compress=10000 -i t.vcd -P %s -A %s | cut "
                     "-d' ' -f2- | tr '\\n' ' '",
                     decoder, annotation);
}

TEST(sigrok_decodes_an_spi_trace_to_the_bytes_that_were_sent)
{
    static const char spi[] = "spi:clk=SPI2_SCK:mosi=SPI2_MOSI:miso=SPI2_MISO:cs=PA11";

    write_scenario(
        "probe.elf",
        "steps:\n- expect: ready\n- call: {function: nor_program, args: [0x012345, 0xc01dce11]}\n"
        "- run: 1ms\n- call: {function: nor_read, args: [0x012345]}\n- run: 1us");
    output_of("coldcell test s.yaml --vcd t.vcd");
    assert_string_equal(decoded(spi, "spi=mosi-data"),
                        "06 02 01 23 45 C0 1D CE 11 03 01 23 45 00 00 00 00 ");
    assert_true(g_str_has_suffix(decoded(spi, "spi=miso-data"), "FF C0 1D CE 11 "));
}

TEST(sigrok_decodes_each_spi_mode)
{
    for (uint32_t mode = 0; mode < 4; mode++) {
        output_of("coldcell run probe.elf --vcd t.vcd --time 1ms --step '[run: 1ms, write: {at: "
                  "0x40021018, word: 0x5004}, "
                  "write: {at: 0x40010800, word: 0xb4b44444}, "
                  "write: {at: 0x40013000, word: %u}, run: 1us, pin: {PB0: high}, run: 1us, pin: "
                  "{PB0: low}, write: {at: 0x4001300c, word: 0x1234}]'",
                  0xbd4 | mode);
        assert_string_equal(decoded(text_of("spi:clk=SPI1_SCK:mosi=SPI1_MOSI:cs=PB0:wordsize=16:"
                                            "bitorder=lsb-first:cpol=%u:cpha=%u",
                                            mode / 2, mode % 2),
                                    "spi=mosi-data"),
                            "1234 ");
    }
}

TEST(sigrok_decodes_the_console_both_ways)
{
    static const char uart[] = "uart:tx=USART1_TX:rx=USART1_RX:baudrate=500000:format=ascii";

    output_of("printf ab >in; coldcell run probe.elf --time 2ms --vcd t.vcd <in");
    assert_string_equal(decoded(uart, "uart=tx-data"), "r e a d y [0D] [0A] a b ");
    assert_string_equal(decoded(uart, "uart=rx-data"), "a b ");
}

TEST(sigrok_decodes_an_i2c_transfer)
{
    write_scenario(
        "probe.elf",
        "steps:\n- write: {at: 0x40021018, word: 8}\n- write: {at: 0x40010c00, word: 0xff444444}\n"
        "- write: {at: 0x4002101c, word: 0x200000}\n- write: {at: 0x4000541c, word: 40}\n"
        "- write: {at: 0x40005400, word: 0x101}\n- run: 20us\n- write: {at: 0x40005410, word: "
        "0x3d}\n- run: 100us\n"
        "- read: {at: 0x40005414, size: 8, into: flags, via: software}\n- write: {at: 0x40005400, "
        "word: 0x201}\n- run: 1ms");
    output_of("coldcell test s.yaml --vcd t.vcd");
    assert_string_equal(decoded("i2c:scl=I2C1_SCL:sda=I2C1_SDA", "i2c=addr-data"),
                        "Start Read Address read: 1E ACK Data read: 10 NACK Stop ");
}

TEST(the_trace_has_the_supply_and_only_the_pins_that_change)
{
    const char *vcd = output_of(
        "coldcell run probe.elf --option console=usart3 --time 1ms --vcd - --step 'run: 1ms' "
        "--step 'supply: {volts: 3.28V, ramp: 2ms}' --step 'pin: {PG15: high}'");

    assert_contains(vcd, "$var real 64 A VDD $end");
    assert_contains(vcd, "#2000");
    assert_contains(vcd, "\nr3.290 A\n");
    assert_contains(vcd, " PG15 $end");
    assert_lacks(vcd, " PG14 $end");
}

TEST(the_log_stamps_each_line_and_keeps_the_guests_text_apart)
{
    const char *log = output_of("coldcell run seeds.elf --boots 2 --log l >/dev/null; cat l");

    assert_true(g_regex_match_simple(
        "^\\[    0\\.0\\d{5}\\] seed;.*\n.*\n\\[    1\\.0\\d{5}\\] seed;", log, 0, 0));
    log = output_of(
        "printf MHab >in; coldcell run probe.elf --time 1s --log l <in >/dev/null; cat l");
    assert_contains(log, "] =cmd()<b>&\",\\x01\\xff]]>\n");
    assert_contains(log, "]#not modelled: semihosting call 0x01");
    assert_true(g_str_has_suffix(log, "] ab\n"));
}
