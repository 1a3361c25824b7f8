/* The OR1200 board's devices, by register access alone. */
#include "emulator/hw/boot_copy.h"
#include "machines/chips/or1200/or1200.h"
#include "tests/support/bare_board.h"

#define TTMR OR1K_SPR_ADDRESS(OR1K_SPR_TICK)
#define TTCR (TTMR + 4)
#define UART UINT32_C(0x90000000)
#define CAUSE UINT32_C(0x91000000)
#define FLASH_CONTROL UINT32_C(0x92000000)
#define STORE UINT32_C(0xf0300000)
#define TICK_MODE(mode) ((uint32_t)(mode) << 30 | BIT(29))

static void start_at_pace(const char *pace)
{
    BoardConfig config = config_default(machine_find("or1200", NULL));

    assert_true(config_set(&config, "pace", pace, NULL));
    config.sram = SRAM_ONES;
    board = scratch(board_new(machine_find("or1200", NULL), NULL), (GDestroyNotify)board_free);
    board_configure(board, &config, NULL);
    board_set_supply(board, 3300, 0);
}

static void start(void)
{
    start_at_pace("patient");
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

static void set_byte(uint32_t address, uint32_t value)
{
    assert_true(bus_write(board, address, 1, value));
}

static bool collect(void *text, uint8_t byte, G_GNUC_UNUSED VTime next_at)
{
    g_string_append_c(text, (char)byte);
    return false;
}

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

/* A frame takes 16 us. Returns what reaches the console. */
static const GString *set_up_uart(uint32_t fcr, uint32_t ier)
{
    board->console_listener = collect;
    board->console_context = scratch(g_string_new(NULL), free_text);
    set_byte(UART + 3, 0x80);
    set_byte(UART, 10);
    set_byte(UART + 3, 3);
    set_byte(UART + 2, fcr);
    set_byte(UART + 1, ier);
    return board->console_context;
}

static void print(const char *text)
{
    while (*text) {
        set_byte(UART, (uint8_t)*text++);
    }
}

static const char *read_input(void)
{
    GString *text = scratch(g_string_new(NULL), free_text);

    while (get_byte(UART + 5) & 1) {
        g_string_append_c(text, (char)get_byte(UART));
    }
    return text->str;
}

TEST(the_uart_sends_at_its_baud_rate_and_interrupts_when_it_is_empty)
{
    start();
    set_up_uart(1, 0);
    print("ab");
    set_byte(UART + 1, 2);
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
    set_up_uart(0, 1);
    board_console_send(board, "xy", 2);
    for (const char *byte = "xy"; *byte; byte++) {
        pass(VTIME_MS);
        assert_true(interrupt_is_raised(2));
        assert_int_equal(get_byte(UART), *byte);
        assert_false(interrupt_is_raised(2));
    }
}

TEST(a_reset_or_a_power_cut_loses_the_bytes_that_are_still_going_out)
{
    for (uint32_t cuts_power = 0; cuts_power < 2; cuts_power++) {
        const GString *console = NULL;

        start();
        console = set_up_uart(1, 0);
        print("abcd");
        pass(40 * VTIME_US);
        if (cuts_power) {
            hold_supply(0, VTIME_MS);
        } else {
            set(CAUSE + 4, 1);
            pass(0);
        }
        pass(VTIME_MS);
        assert_string_equal(console->str, "ab");
        assert_true(cuts_power || strstr(board_log_text(), "a reset has cut off bytes"));
    }
}

TEST(a_cpu_that_stops_still_gets_its_bytes_out_once)
{
    const GString *console = NULL;

    start();
    console = set_up_uart(1, 0);
    print("abc");
    board_console_flush(board);
    assert_string_equal(console->str, "abc");
    print("d");
    pass(VTIME_MS);
    assert_string_equal(console->str, "abcd");
}

TEST(bytes_with_no_room_no_divisor_or_a_changed_rate_are_lost)
{
    const GString *console = NULL;

    start();
    print("x");
    assert_contains(board_log_text(), "no divisor set");
    console = set_up_uart(0, 0);
    print("abc");
    pass(VTIME_MS);
    set_byte(UART + 2, 1);
    print("0123456789abcdefghij");
    pass(VTIME_MS);
    print("y");
    set_byte(UART + 3, 0x83);
    set_byte(UART, 20);
    pass(VTIME_MS);
    assert_string_equal(console->str, "ac0123456789abcdefg");
}

TEST(input_at_the_lines_pace_overruns_the_register_or_the_fifo)
{
    for (uint32_t has_fifos = 0; has_fifos < 2; has_fifos++) {
        start_at_pace("line");
        board_console_send(board, "0123456789abcdefgh", 18);
        pass(VTIME_MS);
        set_up_uart(has_fifos, 4);
        pass(VTIME_MS);
        assert_int_equal(get_byte(UART + 2) & 15, 6);
        assert_int_equal(get_byte(UART + 5), 0x63);
        assert_false(interrupt_is_raised(2));
        assert_string_equal(read_input(), has_fifos ? "0123456789abcdef" : "h");
        assert_contains(board_log_text(), "input has overrun");
    }
}

TEST(input_interrupts_at_the_trigger_level_and_below_it_after_four_frames)
{
    start();
    set_up_uart(0x41, 1);
    board_console_send(board, "abcdef", 6);
    pass(50 * VTIME_US);
    assert_false(interrupt_is_raised(2));
    pass(VTIME_MS);
    assert_int_equal(get_byte(UART + 2), 0xc4);
    assert_string_equal(read_input(), "abcd");
    pass(95 * VTIME_US);
    assert_false(interrupt_is_raised(2));
    pass(VTIME_US);
    assert_int_equal(get_byte(UART + 2), 0xcc);
    assert_string_equal(read_input(), "ef");
    assert_false(interrupt_is_raised(2));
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
    memset(memory_bytes(memory_named("sram")), '.', 128);
    boot_copy_write(memory_named("flash"), (BootRange){61, 5},
                    (const uint8_t *)"ab\xff"
                                     "de");
    boot_copy_write(memory_named("flash"), (BootRange){MEMGUARD_MEMORY - 1, 1},
                    (const uint8_t *)"z");
    board_reset(board, RESET_PIN);
    assert_memory_equal(memory_bytes(memory_named("sram")) + 60,
                        ".ab\xff"
                        "de.",
                        7);
    assert_int_equal(memory_bytes(memory_named("sram"))[MEMGUARD_MEMORY - 1], 'z');
}
