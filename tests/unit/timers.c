#include "emulator/hw/events.h"
#include "tests/support/bare_board.h"

enum { TIM1 = 0x40012c00, TIM2 = 0x40000000, TIM3 = 0x40000400, TIM5 = 0x40000c00, TIM2_IRQ = 28 };
enum { CR1 = 0, CR2 = 4, SMCR = 8, DIER = 0xc, SR = 0x10, EGR = 0x14, CCMR1 = 0x18, CCMR2 = 0x1c };
enum { CCER = 0x20, CNT = 0x24, PSC = 0x28, ARR = 0x2c, RCR = 0x30, CCR1 = 0x34, CCR2 = 0x38 };
enum { CCR4 = 0x40, BDTR = 0x44, DCR = 0x48, DMAR = 0x4c };
enum { ON = 1, ONE_PULSE = 8, DOWN = 0x10, CENTRED = 0x60, UPDATED = 1, MATCHED = 2, PWM = 0x68 };

#define CLOCK (VTIME_US / 8)

/* It counts microseconds. */
static void set_up(uint32_t timer, uint32_t top, uint32_t compare)
{
    set(timer + PSC, 7);
    set(timer + ARR, top);
    set(timer + CCR1, compare);
    set(timer + EGR, 1);
    set(timer + SR, 0);
}

static uint32_t high_microseconds(const char *pin, uint32_t span)
{
    uint32_t high = 0;

    while (span-- > 0) {
        high += level_of(pin) == PIN_HIGH;
        pass(VTIME_US);
    }
    return high;
}

/* The manual's counter, a count at a time. */
typedef struct {
    uint32_t top, compare, repeats, count, repeats_left, flags;
    bool is_centred, goes_down;
} Counter;

static void count_once(Counter *counter)
{
    bool turns = counter->count == (counter->goes_down ? 0 : counter->top);

    if (counter->is_centred) {
        counter->count += counter->goes_down ? UINT32_MAX : 1;
        turns = counter->count == 0 || counter->count == counter->top;
        counter->goes_down ^= turns;
    } else if (turns) {
        counter->count = counter->goes_down ? counter->top : 0;
    } else {
        counter->count += counter->goes_down ? UINT32_MAX : 1;
    }
    if (turns && counter->repeats_left-- == 0) {
        counter->repeats_left = counter->repeats;
        counter->flags |= UPDATED;
    }
    counter->flags |= counter->count == counter->compare ? MATCHED : 0;
}

TEST(a_timer_equals_a_counter_stepped_one_count_at_a_time)
{
    GRand *random = test_random();

    power_up_clocked_board();
    for (uint32_t round = 0; round < 300; round++) {
        const uint32_t mode = (uint32_t[]){0, DOWN, CENTRED}[round % 3];
        const uint32_t divider = 1 + g_rand_int(random) % 3;
        Counter counter = {.top = 2 + g_rand_int(random) % 9,
                           .repeats = g_rand_int(random) % 4,
                           .is_centred = mode == CENTRED,
                           .goes_down = mode == DOWN};
        uint32_t clocks = 0;

        counter.compare = 1 + g_rand_int(random) % (counter.top - 1);
        counter.count = counter.goes_down ? counter.top : 0;
        counter.repeats_left = counter.repeats;
        set(TIM1 + CR1, 0);
        set(TIM1 + CR1, mode);
        set(TIM1 + RCR, counter.repeats);
        set(TIM1 + CCER, round / 3 % 2); /* with an output on, it goes from event to event */
        set_up(TIM1, counter.top, counter.compare);
        set(TIM1 + PSC, divider - 1);
        set(TIM1 + EGR, 1);
        set(TIM1 + CR1, mode | ON);
        for (uint32_t look = 0; look < 20; look++) {
            const uint32_t span = g_rand_int(random) % (look % 4 ? 12 : 3000);

            set(TIM1 + SR, counter.flags = 0);
            pass(span * CLOCK);
            for (clocks += span; clocks >= divider; clocks -= divider) {
                count_once(&counter);
            }
            assert_int_equal(get(TIM1 + CNT), counter.count);
            assert_int_equal(get(TIM1 + SR) & (UPDATED | MATCHED), counter.flags);
            assert_int_equal((get(TIM1 + CR1) & DOWN) != 0, counter.goes_down);
        }
    }
}

TEST(an_unwatched_timer_costs_no_events_and_is_right_after_a_year)
{
    power_up_clocked_board();
    set_up(TIM2, 999, 0);
    set(TIM2 + CR1, ON);
    assert_false(board_expects_events(board));
    pass(VTIME_YEAR + 123 * VTIME_US);
    assert_int_equal(get(TIM2 + CNT), 123);
}

TEST(a_compare_interrupts_as_the_count_arrives_or_at_the_next_if_it_is_there_already)
{
    power_up_clocked_board();
    set_up(TIM2, 999, 100);
    set(TIM2 + DIER, MATCHED);
    set(TIM2 + CR1, ON);
    pass(100 * VTIME_US - 1);
    assert_false(interrupt_is_raised(TIM2_IRQ));
    pass(1);
    assert_true(interrupt_is_raised(TIM2_IRQ));
    set(TIM2 + SR, 0);
    pass(5 * VTIME_US);
    assert_false(interrupt_is_raised(TIM2_IRQ));
    set(TIM2 + CCR1, 105);
    pass(VTIME_US);
    assert_true(interrupt_is_raised(TIM2_IRQ));
}

TEST(timers_on_a_divided_bus_run_at_twice_its_speed)
{
    power_up_clocked_board();
    set(RCC_CFGR, 0x500); /* APB1 at a quarter */
    set(TIM2 + CR1, ON);
    pass(VTIME_MS);
    assert_int_equal(get(TIM2 + CNT), 4000);
}

TEST(pwm_reaches_the_remapped_pin_and_a_new_duty_waits_for_the_update)
{
    power_up_clocked_board();
    set(AFIO_MAPR, 2 << 10 | 2 << 24); /* PB4 is JTAG's otherwise */
    set(GPIOB + GPIO_CRL, 0x444b4444);
    set(TIM3 + CCMR1, PWM);
    set(TIM3 + CCER, 1);
    set_up(TIM3, 99, 30);
    set(TIM3 + CR1, ON);
    set(TIM3 + CCR1, 75);
    assert_int_equal(high_microseconds("PB4", 100), 30);
    assert_int_equal(high_microseconds("PB4", 100), 75);
    set(TIM3 + CCER, 3);
    assert_int_equal(high_microseconds("PB4", 100), 25);
}

TEST(complementary_outputs_need_moe_and_a_break_stops_them)
{
    power_up_clocked_board();
    set(GPIOA + GPIO_CRH, 0xb);
    set(GPIOB + GPIO_CRH, 0xbb0000); /* the break input too, as ST's examples have it */
    set(TIM1 + CCMR1, PWM);
    set(TIM1 + CCER, 5);
    set_up(TIM1, 99, 30);
    set(TIM1 + CR1, ON);
    assert_int_equal(high_microseconds("PA8", 100), 0);
    set(TIM1 + BDTR, 0xb000);
    set(TIM1 + DIER, BIT(7));
    assert_int_equal(high_microseconds("PA8", 100), 30);
    assert_int_equal(high_microseconds("PB13", 100), 70);
    drive("PB12", PIN_HIGH);
    assert_true(interrupt_is_raised(24));
    assert_int_equal(high_microseconds("PB13", 100), 0);
}

TEST(a_trigger_starts_one_pulse)
{
    power_up_clocked_board();
    set(GPIOA + GPIO_CRL, 0x4b);
    set(TIM2 + CCMR1, 0x170);
    set(TIM2 + CCER, 1);
    set_up(TIM2, 49, 10);
    set(TIM2 + SMCR, 0x66);
    set(TIM2 + CR1, ONE_PULSE);
    assert_int_equal(high_microseconds("PA0", 100), 0);
    drive("PA1", PIN_HIGH);
    assert_int_equal(high_microseconds("PA0", 300), 40);
}

TEST(captures_measure_period_and_duty_and_flag_a_missed_one)
{
    power_up_clocked_board();
    set_up(TIM2, 0xffff, 0);
    set(TIM2 + CCMR1, 0x201);
    set(TIM2 + CCER, 0x31);
    set(TIM2 + SMCR, 0x54);
    set(TIM2 + CR1, ON);
    for (uint32_t cycle = 0; cycle < 2; cycle++) {
        drive("PA0", PIN_HIGH);
        pass(200 * VTIME_US);
        drive("PA0", PIN_LOW);
        pass(300 * VTIME_US);
    }
    assert_int_equal(get(TIM2 + SR) & 0x606, 0x606);
    assert_int_equal(get(TIM2 + CCR1), 500);
    assert_int_equal(get(TIM2 + CCR2), 200);
    assert_int_equal(get(TIM2 + SR) & 6, 0);
}

TEST(the_encoder_counts_both_ways)
{
    power_up_clocked_board();
    set(TIM3 + CCMR1, 0x101);
    set(TIM3 + SMCR, 3);
    set(TIM3 + CR1, ON);
    for (uint32_t edge = 0; edge < 12; edge++) {
        drive(edge % 2 ? "PA7" : "PA6", edge % 4 < 2 ? PIN_HIGH : PIN_LOW);
    }
    assert_int_equal(get(TIM3 + CNT), 12);
    drive("PA7", PIN_HIGH);
    assert_int_equal(get(TIM3 + CNT), 11);
    assert_int_equal(get(TIM3 + CR1) & DOWN, DOWN);
}

TEST(one_timer_clocks_another_and_two_that_reset_each_other_come_to_rest)
{
    power_up_clocked_board();
    set_up(TIM2, 9, 0);
    set(TIM2 + CR2, 0x20);
    set(TIM3 + SMCR, 0x17);
    set(TIM3 + CR1, ON);
    set(TIM2 + CR1, ON);
    pass(VTIME_MS);
    assert_int_equal(get(TIM3 + CNT), 100);
    set(TIM3 + SMCR, 0x15); /* gated by the same pulses */
    pass(VTIME_MS);
    assert_int_equal(get(TIM3 + CNT), 200);
    set(TIM3 + SMCR, 0x14);
    set(TIM2 + SMCR, 0x24);
    set(TIM2 + EGR, 1);
    assert_int_equal(get(TIM3 + CNT), 0);
}

TEST(tim5_can_measure_lsi)
{
    uint32_t first = 0;

    power_up_clocked_board();
    set(RCC_CSR, 1);
    set(AFIO_MAPR, BIT(16));
    set(TIM5 + CCMR2, 0x100);
    set(TIM5 + CCER, 0x1000);
    set(TIM5 + CR1, ON);
    pass(VTIME_MS);
    first = get(TIM5 + CCR4);
    pass(25 * VTIME_US);
    assert_int_equal(get(TIM5 + CCR4) - first, 200);
}

TEST(an_update_loads_a_burst_of_registers_by_dma)
{
    power_up_clocked_board();
    memory_write(memory_named("sram"), 0, (const uint16_t[]){11, 22, 33, 44}, 8);
    set_up(TIM2, 99, 0);
    set(TIM2 + DCR, 0x100 | CCR1 / 4);
    set(TIM2 + DIER, BIT(8));
    start_dma(2, TIM2 + DMAR, RAM, 4, DMA_FROM_MEMORY | DMA_HALF_WORDS);
    set(TIM2 + CR1, ON);
    pass(150 * VTIME_US);
    assert_int_equal(get(TIM2 + CCR1) + 100 * get(TIM2 + CCR2), 2211);
    pass(100 * VTIME_US);
    assert_int_equal(get(TIM2 + CCR1) + 100 * get(TIM2 + CCR2), 4433);
}
