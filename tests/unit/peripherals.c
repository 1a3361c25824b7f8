/* The bus, pins, SPI and the core's timers. */
#include "tests/support/bare_board.h"

enum { AFIO_EXTICR1 = 0x40010008 };
#define SYSTICK UINT32_C(0xe000e010)

TEST(a_peripheral_without_its_clock_ignores_writes_and_says_so)
{
    power_up_board();
    set(GPIOA + GPIO_ODR, 1);
    assert_contains(board_log_text(), "GPIOA: written while its clock is off");
    set(RCC_APB2ENR, BIT(2));
    assert_int_equal(get(GPIOA + GPIO_ODR), 0);
    set(GPIOA + GPIO_CRL, 3);
    set(RCC_APB2RSTR, BIT(2));
    set(RCC_APB2RSTR, 0);
    assert_int_equal(get(GPIOA + GPIO_CRL), 0x44444444);
}

TEST(an_unmodelled_register_is_logged_once_by_name)
{
    uint32_t value = 0;

    power_up_board();
    set(0x40018034, 5);
    assert_int_equal(get(0x40018034), 0);
    assert_string_equal(
        board_log_text(),
        "SDIO.STA (0x40018034) reads as 0 and ignores writes, as does the rest of that device\n");
    assert_false(bus_read(board, 0x30000000, 4, &value));
}

TEST(bit_bands_and_narrow_accesses_reach_the_right_bits)
{
    uint32_t value = 0;

    power_up_clocked_board();
    set(0x20000100, 0);
    set(0x22000000 + 0x101 * 32 + 3 * 4, 1);
    assert_int_equal(get(0x20000100), 0x800);
    set(0x42000000 + 0x1080c * 32 + 5 * 4, 1);
    assert_int_equal(get(GPIOA + GPIO_ODR), BIT(5));
    assert_true(bus_write(board, RCC_CFGR + 2, 1, 0x1d));
    assert_int_equal(get(RCC_CFGR), 0x1d0000);
    assert_true(bus_read(board, 0x1ffff7e0, 2, &value));
    assert_int_equal(value, 512);
}

TEST(pins_follow_their_mode_and_can_be_locked)
{
    power_up_clocked_board();
    set(GPIOA + GPIO_CRL, 0x44444483);
    set(GPIOA + GPIO_BSRR, 0x00010007);
    assert_int_equal(get(GPIOA + GPIO_IDR), 3);
    set(GPIOA + GPIO_LCKR, 0x10001);
    set(GPIOA + GPIO_LCKR, 0x00001);
    set(GPIOA + GPIO_LCKR, 0x10001);
    set(GPIOA + GPIO_CRL, 0);
    assert_int_equal(get(GPIOA + GPIO_CRL), 3);
}

TEST(a_script_drives_inputs_but_loses_to_an_output)
{
    power_up_clocked_board();
    set(GPIOA + GPIO_CRL, 0x44404783); /* output, pulled, open drain, floating, analog */
    set(GPIOA + GPIO_ODR, 0x1f);
    assert_int_equal(get(GPIOA + GPIO_IDR), 0x07);
    for (uint32_t pin = 0; pin < 5; pin++) {
        drive(text_of("PA%u", pin), pin < 3 ? PIN_LOW : PIN_VOLTAGE + 1600);
    }
    assert_int_equal(get(GPIOA + GPIO_IDR), 0x01);
    board_set_supply(board, 3000, 0);
    assert_int_equal(get(GPIOA + GPIO_IDR), 0x09);
    board_reset(board, RESET_PIN);
    assert_int_equal(level_of("PA0"), PIN_LOW);
    assert_int_equal(level_of("PA5"), PIN_FLOATING);
}

TEST(an_edge_on_the_chosen_port_interrupts)
{
    power_up_clocked_board();
    set(AFIO_EXTICR1, 0x20);
    set(EXTI, BIT(1));
    set(EXTI + 0xc, BIT(1));
    for (uint32_t port = GPIOA; port <= GPIOC; port += GPIOC - GPIOA) {
        set(port + GPIO_CRL, 0x30);
        set(port + GPIO_ODR, BIT(1));
        assert_false(interrupt_is_raised(7));
        set(port + GPIO_ODR, 0);
    }
    assert_true(interrupt_is_raised(7));
    set(EXTI + 0x14, BIT(1));
    assert_false(interrupt_is_raised(7));
    set(EXTI + 0x10, BIT(1));
    assert_true(interrupt_is_raised(7));
}

TEST(spi_works_out_and_sends_its_crc)
{
    power_up_clocked_board();
    set(SPI1, 0x2354);
    for (const char *digit = "123456789"; *digit; digit++) {
        set(SPI1 + 0xc, (uint8_t)*digit);
        pass(8 * VTIME_US);
        get(SPI1 + 0xc);
    }
    assert_int_equal(get(SPI1 + 0x18), 0xf4); /* CRC-8's check value */
    set(SPI1, 0x3354);
    pass(8 * VTIME_US);
    assert_int_equal(get(SPI1 + 8), 0x13); /* nothing answers, so the received one is wrong */
}

TEST(crc_gives_the_known_value)
{
    power_up_clocked_board();
    set(0x40023000, 1);
    set(0x40023008, 1);
    set(0x40023000, 0x12345678);
    assert_int_equal(get(0x40023000), 0xdf8a8a2b);
}

TEST(the_cycle_counter_needs_trace_on_and_counts_in_sleep_but_not_in_stop)
{
    const uint32_t dwt = 0xe0001000;

    power_up_board();
    set(dwt, 1);
    pass(VTIME_MS);
    assert_int_equal(get(dwt + 4), 0);
    set(0xe000edfc, BIT(24));
    pass(VTIME_MS);
    device_output(board->devices, CPU_OUT_SLEEP, true);
    pass(VTIME_MS);
    assert_int_equal(get(dwt + 4), 16000);
    deep_sleep(true);
    pass(VTIME_MS);
    deep_sleep(false);
    assert_int_equal(get(dwt + 4), 16000);
}

TEST(spi_takes_its_time_and_overruns)
{
    power_up_clocked_board();
    set(SPI1, 0x354); /* 1 MHz */
    set(SPI1 + 0xc, 1);
    set(SPI1 + 0xc, 2);
    assert_int_equal(get(SPI1 + 8), 0x80);
    pass(8 * VTIME_US);
    assert_int_equal(get(SPI1 + 8), 0x83);
    pass(8 * VTIME_US);
    assert_int_equal(get(SPI1 + 0xc), 0xff);
    assert_int_equal(get(SPI1 + 8), 0x42);
    assert_int_equal(get(SPI1 + 8), 0x02);
}

TEST(systick_equals_a_counter_stepped_one_tick_at_a_time)
{
    GRand *random = test_random();
    uint32_t value = 0;

    power_up_board();
    set(SYSTICK, 5);
    for (uint32_t round = 0; round < 2000; round++) {
        const uint32_t reload = g_rand_int(random) % 9;
        const uint32_t ticks = g_rand_int(random) % 30;
        bool wrapped = false;

        set(SYSTICK + 4, reload);
        pass(ticks * vtime_period(8000000));
        for (uint32_t tick = 0; tick < ticks; tick++) {
            wrapped |= value == 1;
            value = value ? value - 1 : reload;
        }
        assert_int_equal(get(SYSTICK + 8), value);
        assert_int_equal(get(SYSTICK) >> 16, wrapped);
    }
}
