/* The OR1200 board's devices, by register access alone. */
#include "emulator/core/boot_copy.h"
#include "machines/or1200/or1200.h"
#include "tests/support/bare_board.h"

#define TTMR OR1K_SPR_ADDRESS(OR1K_SPR_TICK)
#define TTCR (TTMR + 4)
#define UART UINT32_C(0x90000000)
#define CAUSE UINT32_C(0x91000000)
#define FLASH_CONTROL UINT32_C(0x92000000)
#define STORE UINT32_C(0xf0300000)
#define TICK_MODE(mode) ((uint32_t)(mode) << 30 | BIT(29))

static void start(void)
{
    BoardConfig config = config_default(&or1200_machine);

    config.sram = SRAM_ONES;
    board = scratch(board_new(&or1200_machine, NULL), (GDestroyNotify)board_free);
    board_configure(board, &config, NULL);
    board_set_supply(board, 3300, 0);
}

static bool tick_is_raised(void)
{
    return device_input(board->devices, CPU_IN_TICK);
}

static uint32_t get_byte(uint32_t address)
{
    uint32_t value = 0;

    assert_true(bus_read(board, address, 1, &value));
    return value;
}

TEST(the_tick_timer_restarts_stops_or_runs_on_at_its_match)
{
    static const uint32_t counts[] = {[1] = 50, 100, 250};

    start();
    for (uint32_t mode = 1; mode <= 3; mode++) {
        set(TTMR, 0);
        set(TTCR, 0);
        set(TTMR, TICK_MODE(mode) | 100);
        pass(VTIME_US - 1);
        assert_false(tick_is_raised());
        pass(1);
        assert_true(tick_is_raised());
        pass(3 * VTIME_US / 2);
        assert_int_equal(get(TTCR), counts[mode]);
    }
    set(TTMR, TICK_MODE(3) | 100);
    assert_false(tick_is_raised());
}

TEST(the_uart_sends_at_its_baud_rate_and_interrupts_when_it_is_empty)
{
    static const uint8_t set_up[][2] = {{3, 0x80}, {0, 10},  {3, 3}, {2, 1},
                                        {0, 'a'},  {0, 'b'}, {1, 2}};

    start();
    for (size_t i = 0; i < G_N_ELEMENTS(set_up); i++) {
        assert_true(bus_write(board, UART + set_up[i][0], 1, set_up[i][1]));
    }
    pass(15 * VTIME_US);
    assert_int_equal(get_byte(UART + 5), 0);
    pass(VTIME_US);
    assert_int_equal(get_byte(UART + 5), 0x20);
    assert_true(interrupt_is_raised(2));
    assert_int_equal(get_byte(UART + 2), 0xc2);
    assert_false(interrupt_is_raised(2));
    pass(16 * VTIME_US);
    assert_int_equal(get_byte(UART + 5), 0x60);
    assert_string_equal(board_log_text(), "");
}

TEST(the_uart_receives_a_byte_at_a_time)
{
    start();
    assert_true(bus_write(board, UART + 1, 1, 1));
    board_console_send(board, "xy", 2);
    for (const char *byte = "xy"; *byte; byte++) {
        pass(VTIME_MS);
        assert_true(interrupt_is_raised(2));
        assert_int_equal(get_byte(UART), *byte);
        assert_false(interrupt_is_raised(2));
    }
}

TEST(reset_causes_add_up_until_cleared_and_lie_in_the_last_byte)
{
    start();
    set(CAUSE + 4, 1);
    pass(0);
    assert_int_equal(get_byte(CAUSE + 3), 0x9);
    assert_int_equal(get_byte(CAUSE), 0);
    set(CAUSE, 0x9);
    board_reset(board, RESET_PIN);
    assert_int_equal(get(CAUSE), 0x4);
    hold_supply(2000, VTIME_MS);
    board_set_supply(board, 3300, 0);
    assert_int_equal(get(CAUSE), 0x2);
}

TEST(flash_takes_stores_only_when_unlocked_and_they_only_clear_bits)
{
    start();
    assert_false(bus_write(board, STORE, 4, 0));
    set(FLASH_CONTROL, 1);
    set(STORE, 0x12345678);
    set(STORE, 0xff00ffff);
    assert_memory_equal(board_bytes_at(board, STORE, 4), "\x12\x00\x56\x78", 4);
    set(FLASH_CONTROL + 4, STORE + 100);
    assert_int_equal(get(STORE), UINT32_MAX);
}

TEST(a_reset_copies_the_bytes_of_the_image_and_no_others)
{
    start();
    memset(memory_named("sram")->bytes, '.', 128);
    boot_copy_write(memory_named("flash"), (BootStretch){61, 5},
                    (const uint8_t *)"ab\xff"
                                     "de");
    boot_copy_write(memory_named("flash"), (BootStretch){MEMGUARD_MEMORY - 1, 1},
                    (const uint8_t *)"z");
    board_reset(board, RESET_PIN);
    assert_memory_equal(memory_named("sram")->bytes + 60,
                        ".ab\xff"
                        "de.",
                        7);
    assert_int_equal(memory_named("sram")->bytes[MEMGUARD_MEMORY - 1], 'z');
}
