/* UART, SPI and I2C, with EasyDMA and without. */
#include "tests/support/bare_nrf.h"

enum { STARTRX = 0x0, STARTTX = 0x8, STOP = 0x14, RESUME = 0x20 };
enum {
    STOPPED = 0x104,
    RXDRDY = 0x108,
    ENDRX = 0x110,
    TXDRDY = 0x11c,
    ENDTX = 0x120,
    NACK = 0x124
};
enum { RXD = 0x518, TXD = 0x51c, RATE = 0x524, RXD_PTR = 0x534, TXD_PTR = 0x544, AMOUNT = 8 };
enum { ERRORSRC = 0x4c4, AS_TWI = 5, AS_TWIM = 6, LASTTX_STOP = BIT(9), LASTRX_STOP = BIT(12) };

static GString *console;

static bool listen_to(G_GNUC_UNUSED void *context, uint8_t byte, G_GNUC_UNUSED VTime sent_at)
{
    g_string_append_c(console, (char)byte);
    return false;
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

static void set_up_uart(uint32_t mode)
{
    power_up_nrf(NULL);
    console = scratch(g_string_new(NULL), free_string);
    board->listener = listen_to;
    set(UARTE0 + 0x50c, 6);
    set(UARTE0 + RATE, 0x10000000);
    set(UARTE0 + ENABLE, mode);
}

static void give_buffer(uint32_t pointer, uint32_t address, uint32_t size)
{
    set(pointer, address);
    set(pointer + 4, size);
}

TEST(the_uarte_reads_each_byte_as_it_sends_it_and_can_be_stopped)
{
    set_up_uart(8);
    put_hex(RAM, "61626364");
    give_buffer(UARTE0 + TXD_PTR, RAM, 4);
    trigger(UARTE0 + STARTTX);
    put_hex(RAM, "78787878");
    assert_between(microseconds_until(UARTE0 + ENDTX, VTIME_MS), 39.9, 40.1);
    assert_string_equal(console->str, "axxx");
    trigger(UARTE0 + STARTTX);
    pass(15 * VTIME_US);
    trigger(UARTE0 + 0xc);
    microseconds_until(UARTE0 + 0x158, VTIME_MS);
    assert_true(take_event(UARTE0 + ENDTX));
    assert_int_equal(get(UARTE0 + TXD_PTR + AMOUNT), 2);
}

TEST(a_uart_with_no_pin_prints_nothing_and_says_so_from_the_second_byte)
{
    set_up_uart(8);
    set(UARTE0 + 0x50c, UINT32_MAX);
    give_buffer(UARTE0 + TXD_PTR, RAM, 2);
    trigger(UARTE0 + STARTTX);
    assert_string_equal(board_log_text(), "");
    microseconds_until(UARTE0 + ENDTX, VTIME_MS);
    assert_contains(board_log_text(), "no pin in PSEL.TXD");
    assert_int_equal(console->len, 0);
}

TEST(easydma_cannot_read_flash_and_says_so)
{
    set_up_uart(8);
    give_buffer(UARTE0 + TXD_PTR, 0x1000, 1);
    trigger(UARTE0 + STARTTX);
    assert_memory_equal(console->str, "", 1);
    assert_contains(board_log_text(), "UARTE0: EasyDMA reaches only data RAM, and 0x00001000");
}

TEST(the_uarte_fills_one_buffer_while_the_next_is_given_and_a_stop_ends_the_last)
{
    set_up_uart(8);
    board_console_send(board, "abcde", 5);
    give_buffer(UARTE0 + RXD_PTR, RAM, 3);
    set(UARTE0 + SHORTS, BIT(5));
    trigger(UARTE0 + STARTRX);
    assert_true(take_event(UARTE0 + 0x14c));
    give_buffer(UARTE0 + RXD_PTR, RAM + 16, 8);
    assert_between(microseconds_until(UARTE0 + ENDRX, VTIME_MS), 29.9, 30.1);
    pass(VTIME_MS);
    set(UARTE0 + SHORTS, 0);
    trigger(UARTE0 + 0x4);
    microseconds_until(UARTE0 + 0x144, VTIME_MS);
    assert_true(take_event(UARTE0 + ENDRX));
    assert_int_equal(get(UARTE0 + RXD_PTR + AMOUNT), 2);
    assert_string_equal(hex_at(RAM, 3), "616263");
    assert_string_equal(hex_at(RAM + 16, 2), "6465");
}

TEST(the_legacy_uart_sends_once_started_and_receives_when_rxd_is_free)
{
    set_up_uart(4);
    set(UARTE0 + 0x56c, 0x1e);
    set(UARTE0 + TXD, 'a');
    assert_string_equal(console->str, "");
    trigger(UARTE0 + STARTTX);
    assert_between(microseconds_until(UARTE0 + TXDRDY, VTIME_MS), 11.9, 12.1);
    assert_string_equal(console->str, "a");
    board_console_send(board, "xy", 2);
    trigger(UARTE0 + STARTRX);
    pass(VTIME_MS);
    assert_true(take_event(UARTE0 + RXDRDY));
    assert_int_equal(get(UARTE0 + RXD), 'x');
    microseconds_until(UARTE0 + RXDRDY, VTIME_MS);
    assert_int_equal(get(UARTE0 + RXD), 'y');
}

static void set_up_spi(uint32_t spi, uint32_t mode, uint32_t miso)
{
    power_up_nrf(NULL);
    set(spi + 0x508, 19);
    set(spi + 0x50c, 20);
    set(spi + 0x510, miso);
    set(spi + 0x514, 17);
    set(spi + RATE, 0x80000000);
    set(spi + ENABLE, mode);
}

TEST(spim3_selects_the_nor_by_itself_and_steps_through_a_list)
{
    set_up_spi(SERIAL3, 7, 21);
    put_hex(RAM, "9f05");
    give_buffer(SERIAL3 + TXD_PTR, RAM, 1);
    give_buffer(SERIAL3 + RXD_PTR, RAM + 16, 4);
    set(SERIAL3 + TXD_PTR + 12, 1);
    set(SERIAL3 + RXD_PTR + 12, 1);
    for (uint32_t turn = 0; turn < 2; turn++) {
        trigger(SERIAL3 + 0x10);
        assert_between(microseconds_until(SERIAL3 + ENDTX, VTIME_MS), 0.99, 1.01);
        assert_between(microseconds_until(SERIAL3 + 0x118, VTIME_MS), 2.99, 3.01);
    }
    assert_string_equal(hex_at(RAM + 16, 8), "ffc22817ff000000");
}

TEST(a_spim_sends_its_over_read_character_once_its_buffer_is_spent)
{
    set_up_spi(SERIAL0, 7, 20);
    put_hex(RAM, "12");
    set(SERIAL0 + 0x5c0, 0xa5);
    give_buffer(SERIAL0 + TXD_PTR, RAM, 1);
    give_buffer(SERIAL0 + RXD_PTR, RAM + 16, 3);
    trigger(SERIAL0 + 0x10);
    microseconds_until(SERIAL0 + ENDRX, VTIME_MS);
    assert_string_equal(hex_at(RAM + 16, 3), "12a5a5");
}

TEST(the_legacy_spi_buffers_two_bytes_each_way_in_either_bit_order)
{
    set_up_spi(SERIAL0, 1, 21);
    set(SERIAL0 + 0x554, 1);
    drive("P0.17", PIN_LOW);
    set(SERIAL0 + TXD, 0xf9);
    set(SERIAL0 + TXD, 0);
    pass(VTIME_MS);
    assert_true(take_event(SERIAL0 + RXDRDY));
    assert_int_equal(get(SERIAL0 + RXD), 0xff);
    assert_true(take_event(SERIAL0 + RXDRDY));
    assert_int_equal(get(SERIAL0 + RXD), 0x43);
    assert_false(take_event(SERIAL0 + RXDRDY));
}

static void set_up_twi(uint32_t mode)
{
    power_up_nrf(NULL);
    set(SERIAL1 + 0x508, 27);
    set(SERIAL1 + 0x50c, 26);
    set(SERIAL1 + RATE, 0x01980000);
    set(SERIAL1 + 0x588, 0x60);
    set(SERIAL1 + ENABLE, mode);
}

static void wake_secure_element(void)
{
    pass(VTIME_MS);
    set(P0 + PIN_CNF + 4 * 26, 1);
    pass(100 * VTIME_US);
    set(P0 + PIN_CNF + 4 * 26, 0);
    pass(1500 * VTIME_US);
}

TEST(a_twim_holds_the_bus_after_a_nack_until_it_is_stopped)
{
    set_up_twi(AS_TWIM);
    give_buffer(SERIAL1 + RXD_PTR, RAM, 4);
    set(SERIAL1 + SHORTS, LASTRX_STOP);
    trigger(SERIAL1 + STARTRX);
    assert_between(microseconds_until(SERIAL1 + NACK, VTIME_MS), 100, 101);
    assert_int_equal(get(SERIAL1 + ERRORSRC), 2);
    pass(VTIME_MS);
    assert_false(take_event(SERIAL1 + STOPPED));
    trigger(SERIAL1 + STOP);
    microseconds_until(SERIAL1 + STOPPED, VTIME_MS);
    assert_int_equal(get(SERIAL1 + RXD_PTR + AMOUNT), 0);
}

TEST(a_twim_writes_and_reads_the_secure_element_that_a_gpio_has_woken)
{
    set_up_twi(AS_TWIM);
    wake_secure_element();
    put_hex(RAM, "00");
    give_buffer(SERIAL1 + TXD_PTR, RAM, 1);
    give_buffer(SERIAL1 + RXD_PTR, RAM + 16, 4);
    set(SERIAL1 + SHORTS, BIT(7) | LASTRX_STOP);
    trigger(SERIAL1 + STARTTX);
    assert_between(microseconds_until(SERIAL1 + STOPPED, VTIME_MS), 660, 665);
    assert_string_equal(hex_at(RAM + 16, 4), "04113343");

    set(SERIAL1 + SHORTS, BIT(8));
    trigger(SERIAL1 + STARTTX);
    microseconds_until(SERIAL1 + 0x148, VTIME_MS);
    set(SERIAL1 + SHORTS, LASTTX_STOP);
    trigger(SERIAL1 + STARTTX);
    pass(VTIME_MS);
    assert_false(take_event(SERIAL1 + STOPPED));
    trigger(SERIAL1 + RESUME);
    microseconds_until(SERIAL1 + STOPPED, VTIME_MS);
    assert_false(take_event(SERIAL1 + NACK));
}

TEST(the_legacy_twi_reads_a_byte_for_each_resume)
{
    uint32_t answer = 0;

    set_up_twi(AS_TWI);
    wake_secure_element();
    set(SERIAL1 + TXD, 0);
    trigger(SERIAL1 + STARTTX);
    microseconds_until(SERIAL1 + TXDRDY, VTIME_MS);
    set(SERIAL1 + SHORTS, BIT(0));
    trigger(SERIAL1 + STARTRX);
    for (uint32_t left = 4; left > 0; left--) {
        pass(VTIME_MS);
        assert_true(take_event(SERIAL1 + RXDRDY));
        answer = answer << 8 | get(SERIAL1 + RXD);
        set(SERIAL1 + SHORTS, left == 2 ? BIT(1) : BIT(0));
        trigger(SERIAL1 + RESUME);
    }
    assert_int_equal(answer, 0x04113343);
    assert_true(take_event(SERIAL1 + STOPPED));
}

TEST(a_twim_on_other_pins_reaches_no_part_and_the_log_names_the_right_ones)
{
    set_up_twi(AS_TWIM);
    wake_secure_element();
    set(SERIAL1 + 0x508, 30);
    trigger(SERIAL1 + STARTTX);
    microseconds_until(SERIAL1 + NACK, VTIME_MS);
    assert_contains(board_log_text(), "SCL P0.27, SDA P0.26");
}
