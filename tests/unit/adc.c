#include "tests/support/bare_board.h"

enum { ADC1 = 0x40012400, ADC2 = 0x40012800, TIM3 = 0x40000400, ADC_IRQ = 18 };
enum { SR = 0, CR1 = 4, CR2 = 8, SMPR2 = 0x10, JOFR1 = 0x14, HTR = 0x24, SQR1 = 0x2c, SQR3 = 0x34 };
enum { JSQR = 0x38, JDR1 = 0x3c, JDR2 = 0x40, DR = 0x4c };
enum {
    EOC = 2,
    SCAN = BIT(8),
    ON = 1,
    CONTINUOUS = 2,
    CALIBRATE = 4,
    DMA = BIT(8),
    INTERNAL = BIT(23)
};
enum { BY_SOFTWARE_TRIGGERS = 0x1ef000, START_INJECTED = BIT(21), START = BIT(22) };

#define CYCLE (VTIME_US / 4)

/* PAn is at n tenths of the supply. */
static void start(void)
{
    power_up_clocked_board();
    for (uint32_t pin = 1; pin < 8; pin++) {
        drive(text_of("PA%u", pin), PIN_VOLTAGE + 330 * pin);
    }
    set(ADC1 + CR2, ON | INTERNAL | BY_SOFTWARE_TRIGGERS);
}

static uint32_t convert(uint32_t channel)
{
    set(ADC1 + SQR3, channel);
    set(ADC1 + CR2, get(ADC1 + CR2));
    pass(14 * CYCLE);
    return get(ADC1 + DR);
}

TEST(internal_channels_read_the_temperature_and_the_supply)
{
    start();
    assert_int_equal(convert(16), 1775); /* 1.43 V */
    assert_int_equal(convert(17), 1489); /* 1.20 V */
    board_set_temperature(board, -40);
    board_set_supply(board, 2400, 0);
    assert_int_equal(convert(16), 2918); /* 1.7095 V */
    assert_int_equal(convert(17), 2048);
}

TEST(a_conversion_takes_its_sampling_time_and_calibration_starts_none)
{
    start();
    set(ADC1 + CR2, get(ADC1 + CR2) | CALIBRATE);
    assert_int_equal(get(ADC1 + CR2) & CALIBRATE, CALIBRATE);
    pass(83 * CYCLE);
    assert_int_equal(get(ADC1 + CR2) & CALIBRATE, 0);
    assert_int_equal(get(ADC1 + SR), 0);
    set(ADC1 + SMPR2, 7 << 15);
    set(ADC1 + SQR3, 5);
    set(ADC1 + CR2, get(ADC1 + CR2) | START);
    pass(252 * CYCLE - 1);
    assert_int_equal(get(ADC1 + SR) & EOC, 0);
    pass(1);
    assert_int_equal(get(ADC1 + SR) & EOC, EOC);
    assert_int_equal(get(ADC1 + DR), 2048);
    assert_int_equal(get(ADC1 + SR) & EOC, 0);
}

TEST(a_floating_pin_reads_as_noise_and_says_so)
{
    uint32_t differences = 0;

    start();
    for (uint32_t i = 0, before = convert(0); i < 10; i++) {
        differences += convert(0) != before;
    }
    assert_between(differences, 8, 10);
    assert_contains(board_log_text(), "channel 0 floats");
}

TEST(a_timer_triggers_a_scan_that_dma_stores_in_a_circle)
{
    start();
    set(ADC1 + CR1, SCAN);
    set(ADC1 + SQR1, 2 << 20);
    set(ADC1 + SQR3, 1 | 5 << 5 | 2 << 10);
    set(ADC1 + CR2, ON | DMA | BIT(20) | 4 << 17);
    start_dma(1, ADC1 + DR, RAM, 3, DMA_CIRCULAR | DMA_HALF_WORDS);
    set(TIM3 + 0x2c, 7999);
    set(TIM3 + 4, 0x20);
    set(TIM3, 1);
    pass(1100 * VTIME_US);
    drive("PA1", PIN_HIGH);
    assert_memory_equal(memory_bytes(memory_named("sram")), ((const uint16_t[]){410, 2048, 819}),
                        6);
    pass(VTIME_MS);
    assert_memory_equal(memory_bytes(memory_named("sram")), ((const uint16_t[]){4095, 2048, 819}),
                        6);
}

TEST(a_request_that_dma_did_not_take_ends_with_the_power)
{
    start();
    set(ADC1 + CR2, ON | DMA);
    set(ADC1 + CR2, ON | DMA);
    pass(VTIME_MS);
    set(ADC1 + CR2, 0);
    start_dma(1, ADC1 + DR, RAM, 1, DMA_HALF_WORDS);
    set(ADC1 + CR2, ON | DMA);
    pass(VTIME_MS);
    assert_int_equal(get(DMA_ISR), 0);
}

TEST(injected_channels_break_into_continuous_conversion_and_lose_their_offset)
{
    start();
    set(ADC1 + CR1, SCAN);
    set(ADC1 + SQR3, 5);
    set(ADC1 + JSQR, 1 << 20 | 2 << 15 | 1 << 10);
    set(ADC1 + JOFR1, 500);
    set(ADC1 + CR2, get(ADC1 + CR2) | CONTINUOUS | START);
    pass(5 * CYCLE);
    set(ADC1 + CR2, get(ADC1 + CR2) | START_INJECTED);
    pass(28 * CYCLE);
    assert_int_equal(get(ADC1 + JDR1), 0x10000 - 90);
    assert_int_equal(get(ADC1 + JDR2), 819);
    assert_int_equal(get(ADC1 + DR), 0);
    pass(14 * CYCLE);
    assert_int_equal(get(ADC1 + DR), 2048);
}

TEST(the_pair_converts_together_and_the_slaves_watchdog_interrupts)
{
    start();
    set(ADC1 + CR1, 6 << 16);
    set(ADC2 + CR1, BIT(23) | BIT(6));
    set(ADC2 + CR2, ON);
    set(ADC2 + HTR, 1000);
    set(ADC2 + SQR3, 2);
    assert_int_equal(convert(1), 819 << 16 | 410);
    assert_false(interrupt_is_raised(ADC_IRQ));
    set(ADC2 + SQR3, 3);
    convert(1);
    assert_true(interrupt_is_raised(ADC_IRQ));
}
