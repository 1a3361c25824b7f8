/* The F103's SPI, timers and SWO reach only what their pins let them. */
#include "tests/support/bare_board.h"

enum { TIM2 = 0x40000000, SPI_SR = 8, MODE_FAULT = BIT(5), SPI_MASTER = 0x344 };
enum { SWJ_NO_NJTRST = 1 << 24, SWJ_ONLY_SWD = 2 << 24, SWJ_OFF = 4 << 24, SWJ_AS_IT_IS = 7 << 24 };
#define ITM UINT32_C(0xe0000000)
#define DBGMCU_CR UINT32_C(0xe0042004)

static void start_spi(void)
{
    power_up_clocked_board();
    set_up_pins("PA5 PA7 PB13 PB15", CONFIG_ALTERNATE);
    set(SPI1, SPI_MASTER);
    set(SPI2, SPI_MASTER);
}

static bool nor_answers(void)
{
    return strcmp(spi_transaction(SPI2, "PA11", "9f00"), "ff20") == 0;
}

static bool radio_answers(void)
{
    return strcmp(spi_transaction(SPI1, "PA4", "9c00"), "0003") == 0;
}

TEST(spi_needs_each_of_its_pins_and_the_log_names_the_one_that_is_not_set_up)
{
    static const char *const pins[] = {"PB13", "PB14", "PB15"};

    for (size_t i = 0; i < G_N_ELEMENTS(pins); i++) {
        start_spi();
        assert_true(nor_answers());
        assert_string_equal(board_log_text(), "");
        set_up_pins(pins[i], CONFIG_OUTPUT);
        assert_false(nor_answers());
        assert_contains(board_log_text(), pins[i]);
        set_up_pins(pins[i], CONFIG_ALTERNATE);
        assert_true(nor_answers());
    }
}

TEST(a_remapped_spi_leaves_the_radio_behind)
{
    start_spi();
    assert_true(radio_answers());
    set(AFIO_MAPR, 1);
    set_up_pins("PB3 PB5", CONFIG_ALTERNATE);
    assert_false(radio_answers());
    assert_contains(board_log_text(), "SCK reaches nothing: PB3");
    set(AFIO_MAPR, 1 | SWJ_ONLY_SWD);
    assert_false(radio_answers());
}

TEST(the_parts_follow_spi_modes_0_and_3_alone)
{
    for (uint32_t mode = 0; mode < 4; mode++) {
        start_spi();
        set(SPI1, SPI_MASTER | mode);
        set(SPI2, SPI_MASTER | mode);
        assert_int_equal(nor_answers(), mode % 3 == 0);
        assert_int_equal(radio_answers(), mode % 3 == 0);
    }
}

TEST(a_master_that_heeds_its_nss_pin_stops_when_that_falls)
{
    start_spi();
    set(GPIOA + GPIO_ODR, BIT(4));
    set_up_pins("PA4", CONFIG_OUTPUT);
    set(SPI1, 0x44);
    assert_int_equal(get(SPI1 + SPI_SR) & MODE_FAULT, 0);
    set(GPIOA + GPIO_ODR, 0);
    assert_int_equal(get(SPI1 + SPI_SR) & MODE_FAULT, MODE_FAULT);
    assert_int_equal(get(SPI1), 0);
}

TEST(the_log_names_each_pin_that_a_timers_pulses_do_not_reach)
{
    power_up_clocked_board();
    set(AFIO_MAPR, 2 << 8);
    set(TIM2 + 0x2c, 99);
    for (uint32_t channel = 0; channel < 4; channel++) {
        set(TIM2 + 0x34 + 4 * channel, 50);
    }
    set(TIM2 + 0x18, 0x6060);
    set(TIM2 + 0x1c, 0x6060);
    set(TIM2 + 0x20, 0x0111);
    set(TIM2, 1);
    set_up_pins("PA0 PA2", CONFIG_ALTERNATE);
    pass(VTIME_MS);
    assert_string_equal(board_log_text(),
                        "TIM2: CH2 reaches nothing: PA1 is not in alternate-function mode\n"
                        "TIM2: CH3 reaches nothing: PB10 is not in alternate-function mode\n");
}

/* A bit for each of the debug port's five pins that an output drives. */
static uint32_t pins_freed_by(uint32_t mapr)
{
    static const char *const pins[] = {"PB4", "PB3", "PA15", "PA14", "PA13"};
    uint32_t freed = 0;

    set(AFIO_MAPR, mapr);
    for (uint32_t i = 0; i < G_N_ELEMENTS(pins); i++) {
        freed |= level_of(pins[i]) == PIN_HIGH ? BIT(i) : 0;
    }
    return freed;
}

TEST(the_debug_port_keeps_its_pins_until_a_valid_setting_frees_them)
{
    power_up_clocked_board();
    set_up_pins("PB4 PB3 PA15 PA14 PA13", CONFIG_OUTPUT);
    set(GPIOA + GPIO_ODR, 0xffff);
    set(GPIOB + GPIO_ODR, 0xffff);
    assert_contains(board_log_text(), "PB3 drives nothing");
    assert_int_equal(pins_freed_by(0), 0);
    assert_int_equal(pins_freed_by(SWJ_NO_NJTRST), 0x01);
    assert_int_equal(pins_freed_by(SWJ_ONLY_SWD), 0x07);
    assert_int_equal(pins_freed_by(SWJ_AS_IT_IS), 0x07);
    assert_false(device_input(board->devices, CPU_IN_DEBUG_PORT_OFF));
    assert_int_equal(pins_freed_by(SWJ_OFF), 0x1f);
    assert_true(device_input(board->devices, CPU_IN_DEBUG_PORT_OFF));
}

TEST(swo_is_silent_once_firmware_takes_its_pin)
{
    for (uint32_t by_remap = 0; by_remap < 2; by_remap++) {
        const char *console = NULL;

        power_up_board();
        assert_true(config_set(&board->config, "console", "swo", NULL));
        hold_supply(0, VTIME_US);
        console = listen_to_console();
        set(RCC_APB2ENR, 1);
        set(AFIO_MAPR, SWJ_ONLY_SWD);
        set(DBGMCU_CR, get(DBGMCU_CR) | 1);
        assert_true(bus_write(board, ITM, 1, 'a'));
        set(by_remap ? AFIO_MAPR : DBGMCU_CR, by_remap ? SWJ_OFF : 1);
        assert_true(bus_write(board, ITM, 1, 'b'));
        assert_string_equal(console, "a");
        assert_contains(board_log_text(), "PB3");
    }
}
