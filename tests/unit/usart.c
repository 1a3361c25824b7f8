/* The F103's serial ports: their flags, and what reaches either end of the line. */
#include "tests/support/bare_board.h"

enum { USART = 0x40013800, USART_DR = USART + 4, USART_BRR = USART + 8, USART_CR1 = USART + 0xc };
enum { USART_CR3 = USART + 0x14, USART_CLOCK = BIT(14), RTSE = BIT(8) };
enum { ORE = BIT(3), IDLE = BIT(4), RXNE = BIT(5), TC = BIT(6), TXE = BIT(7) };
enum { RE = BIT(2), TE = BIT(3), UE = BIT(13), USART_ON = UE | TE | RE, USART_IRQ = 37 };

#define FRAME (100 * VTIME_US)

static const char *start_usart(void)
{
    power_up_clocked_board();
    set_up_pins("PA9", CONFIG_ALTERNATE);
    set(USART_BRR, 80); /* 100,000 baud */
    set(USART_CR1, USART_ON);
    return listen_to_console();
}

/* The first is out, the second is half out, and the third waits in the data register. */
static const char *start_sending_abc(void)
{
    const char *console = start_usart();

    get(USART);
    set(USART_DR, 'a');
    set(USART_DR, 'b');
    pass(FRAME);
    set(USART_DR, 'c');
    pass(FRAME / 2);
    return console;
}

static void start_at_line_pace(const char *input)
{
    start_usart();
    assert_true(config_set(&board->config, "pace", "line", NULL));
    board_console_send(board, input, strlen(input));
}

TEST(usart_flags_keep_the_baud_rate)
{
    const char *console = start_usart();

    assert_int_equal(get(USART), TXE | TC);
    set(USART_DR, 'a');
    assert_int_equal(get(USART), TXE);
    set(USART_DR, 'b');
    set(USART_CR1, USART_ON | TC);
    pass(99 * VTIME_US);
    assert_int_equal(get(USART), 0);
    pass(VTIME_US);
    assert_int_equal(get(USART), TXE);
    assert_false(interrupt_is_raised(USART_IRQ));
    pass(100 * VTIME_US);
    assert_true(interrupt_is_raised(USART_IRQ));
    assert_string_equal(console, "ab");
}

TEST(input_waits_for_the_guest_and_a_peek_takes_none)
{
    uint32_t peeked = 0;

    start_usart();
    board_console_send(board, "xy", 2);
    pass(VTIME_SECOND);
    assert_true(bus_peek(board, USART_DR, 4, &peeked));
    assert_int_equal(get(USART) & RXNE, RXNE);
    assert_int_equal(get(USART_DR), peeked);
    assert_int_equal(get(USART) & RXNE, 0);
    pass(100 * VTIME_US);
    assert_int_equal(get(USART_DR), 'y');
    pass(100 * VTIME_US);
    assert_int_equal(get(USART) & (RXNE | IDLE), IDLE);
}

static uint32_t bytes_taken_while_talking(const char *input)
{
    uint32_t taken = 0;

    start_usart();
    set(USART_CR1, USART_ON | RXNE);
    board->console_listener = NULL;
    board_console_send(board, input, strlen(input));
    for (uint32_t frame = 0; frame < 3000; frame++) {
        set(USART_DR, '.');
        pass(100 * VTIME_US);
        taken += get(USART) & RXNE && get(USART_DR);
    }
    return taken;
}

TEST(lines_for_an_interrupt_handler_wait_for_the_answer_but_binary_data_does_not)
{
    assert_int_equal(bytes_taken_while_talking("ab\ncd\nef\n"), 6);
    assert_int_equal(bytes_taken_while_talking("\x01z\ncd\nef\n"), 9);
}

TEST(usart_sends_and_receives_by_dma_at_the_baud_rate)
{
    const char *console = start_usart();

    memory_write(memory_named("sram"), 0, "hello...", 8);
    set(USART + 0x14, 0xc0);
    start_dma(4, USART_DR, RAM, 5, DMA_FROM_MEMORY);
    start_dma(5, USART_DR, RAM + 5, 3, 0);
    board_console_send(board, "xyz", 3);
    pass(250 * VTIME_US);
    assert_string_equal(console, "he");
    pass(200 * VTIME_US);
    assert_int_equal(get(USART) & TC, 0);
    pass(100 * VTIME_US);
    assert_int_equal(get(USART) & TC, TC);
    assert_memory_equal(memory_bytes(memory_named("sram")), "helloxyz", 8);
}

TEST(a_byte_arrives_when_its_last_bit_is_out)
{
    const char *console = start_usart();

    set(USART_DR, 'a');
    pass(FRAME - 1);
    assert_string_equal(console, "");
    pass(1);
    assert_string_equal(console, "a");
}

static bool keep_time(void *time, G_GNUC_UNUSED uint8_t byte, VTime next_at)
{
    *(VTime *)time = next_at;
    return false;
}

TEST(silence_is_counted_from_when_the_next_byte_could_arrive)
{
    VTime next_at = 0;

    start_usart();
    board->console_listener = keep_time;
    board->console_context = &next_at;
    set(USART_DR, 'a');
    pass(FRAME);
    assert_int_equal(next_at, board->state.now + FRAME);
}

TEST(a_byte_that_is_written_too_soon_replaces_the_one_that_waits)
{
    const char *console = start_sending_abc();

    set(USART_DR, 'd');
    pass(5 * FRAME);
    assert_string_equal(console, "abd");
    assert_contains(board_log_text(), "before TXE is set");
}

TEST(resets_standby_and_power_cuts_lose_the_bytes_that_are_going_out)
{
    for (uint32_t way = 0; way < 4; way++) {
        const char *console = start_sending_abc();

        if (way == 0) {
            board_reset(board, RESET_SOFTWARE);
        } else if (way == 1) {
            set(RCC_APB2RSTR, USART_CLOCK);
        } else if (way == 2) {
            set(PWR_CR, PWR_PDDS);
            deep_sleep(true);
        } else {
            hold_supply(0, VTIME_US);
        }
        pass(5 * FRAME);
        board_console_flush(board);
        assert_string_equal(console, "a");
        assert_int_equal(strstr(board_log_text(), "cut off") != NULL, way < 3);
    }
}

TEST(stop_loses_the_byte_on_the_line_and_holds_the_next_without_an_interrupt)
{
    const char *console = start_sending_abc();

    set(USART_CR1, USART_ON | TXE | TC);
    deep_sleep(true);
    pass(5 * FRAME);
    assert_string_equal(console, "a");
    assert_false(interrupt_is_raised(USART_IRQ));
    deep_sleep(false);
    pass(FRAME);
    assert_string_equal(console, "ac");
    assert_contains(board_log_text(), "wait for TC");
}

TEST(a_change_of_clock_rate_pin_or_transmitter_loses_the_byte_on_the_line)
{
    static const struct {
        uint32_t address, changed_bits;
    } changes[] = {{RCC_APB2ENR, USART_CLOCK}, {RCC_CFGR, 4 << 11}, {USART_BRR, 0x40},
                   {GPIOA + GPIO_CRH, 0x80},   {AFIO_MAPR, BIT(2)}, {USART_CR1, TE}};

    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        const char *console = start_sending_abc();
        const uint32_t before = get(changes[i].address);

        set(changes[i].address, before ^ changes[i].changed_bits);
        pass(FRAME / 4);
        set(changes[i].address, before);
        pass(5 * FRAME);
        assert_string_equal(console, "ac");
    }
}

TEST(a_frame_survives_a_pause_of_less_than_a_bit)
{
    const char *console = start_sending_abc();

    set(USART_CR1, UE);
    pass(FRAME / 11);
    set(USART_CR1, USART_ON);
    pass(5 * FRAME);
    assert_string_equal(console, "abc");
}

TEST(a_port_that_is_turned_off_ends_its_frame_and_starts_no_other)
{
    const char *console = start_sending_abc();

    set(USART_CR1, TE);
    pass(5 * FRAME);
    board_console_flush(board);
    assert_string_equal(console, "ab");
}

TEST(a_flush_hands_each_byte_over_once_and_changes_no_flag)
{
    const char *console = start_sending_abc();

    board_console_flush(board);
    assert_string_equal(console, "abc");
    assert_int_equal(get(USART) & TXE, 0);
    board_console_flush(board);
    pass(FRAME);
    set(USART_DR, 'd');
    pass(5 * FRAME);
    assert_string_equal(console, "abcd");
}

TEST(nothing_comes_out_without_a_baud_rate)
{
    const char *console = start_usart();

    set(USART_BRR, 0);
    set(USART_DR, 'a');
    pass(FRAME);
    assert_string_equal(console, "");
    assert_contains(board_log_text(), "no baud rate");
}

TEST(each_port_sends_only_through_the_pin_of_its_remap_and_the_log_names_it)
{
    static const struct {
        const char *console, *pin;
        uint32_t base, remap;
    } ports[] = {
        {"usart1", "PA9", USART, 0},         {"usart1", "PB6", USART, 0x04},
        {"usart2", "PA2", 0x40004400, 0},    {"usart2", "PD5", 0x40004400, 0x08},
        {"usart3", "PB10", 0x40004800, 0},   {"usart3", "PC10", 0x40004800, 0x10},
        {"usart3", "PD8", 0x40004800, 0x30}, {"uart4", "PC10", 0x40004c00, 0},
        {"uart5", "PC12", 0x40005000, 0},
    };
    static const uint32_t modes[] = {CONFIG_INPUT, CONFIG_OUTPUT, CONFIG_ALTERNATE,
                                     CONFIG_ALTERNATE_OPEN_DRAIN};

    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++) {
        const char *console = start_usart();

        assert_true(config_set(&board->config, "console", ports[i].console, NULL));
        set(AFIO_MAPR, ports[i].remap);
        set(ports[i].base + 8, 80);
        set(ports[i].base + 12, USART_ON);
        for (uint32_t mode = 0; mode < G_N_ELEMENTS(modes); mode++) {
            set_up_pins(ports[i].pin, modes[mode]);
            set(ports[i].base + 4, '0' + mode);
            pass(FRAME);
            assert_int_equal(get(ports[i].base), TXE | TC);
        }
        assert_string_equal(console, "23");
        assert_contains(board_log_text(), text_of("TX reaches nothing: %s is not", ports[i].pin));
    }
}

TEST(input_needs_a_pin_that_is_neither_analog_nor_an_output)
{
    static const uint32_t modes[] = {CONFIG_ANALOG, CONFIG_OUTPUT, CONFIG_INPUT, CONFIG_PULLED,
                                     CONFIG_ALTERNATE};

    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        start_usart();
        set_up_pins("PA10", modes[i]);
        board_console_send(board, "x", 1);
        pass(FRAME);
        assert_int_equal(get(USART) & RXNE, i < 2 ? 0 : RXNE);
        assert_int_equal(strstr(board_log_text(), "PA10") != NULL, i < 2);
    }
}

TEST(at_the_lines_pace_unread_input_overruns_until_sr_and_dr_are_read)
{
    start_at_line_pace("abcd");
    set(USART_CR1, USART_ON | RXNE);
    pass(3 * FRAME);
    assert_int_equal(get(USART_DR), 'a');
    assert_true(interrupt_is_raised(USART_IRQ));
    assert_int_equal(get(USART) & (ORE | RXNE), ORE);
    get(USART_DR);
    assert_false(interrupt_is_raised(USART_IRQ));
    pass(FRAME);
    assert_int_equal(get(USART) & (ORE | RXNE), RXNE);
    assert_int_equal(get(USART_DR), 'd');
    assert_contains(board_log_text(), "overrun");
}

TEST(at_the_lines_pace_no_line_waits_for_its_answer_nor_for_the_receiver)
{
    start_at_line_pace("\nbcd");
    set(USART_CR1, USART_ON | RXNE);
    pass(FRAME);
    assert_int_equal(get(USART_DR), '\n');
    pass(FRAME);
    assert_int_equal(get(USART_DR), 'b');
    set(USART_CR1, UE);
    pass(FRAME);
    set(USART_CR1, USART_ON);
    pass(FRAME);
    assert_int_equal(get(USART_DR), 'd');
}

TEST(rts_holds_back_a_sender_at_the_lines_pace)
{
    start_at_line_pace("ab");
    set(USART_CR3, RTSE);
    pass(5 * FRAME);
    assert_int_equal(get(USART) & ORE, 0);
    assert_int_equal(get(USART_DR), 'a');
    pass(FRAME);
    assert_int_equal(get(USART_DR), 'b');
}

TEST(a_port_that_is_not_the_console_suggests_itself_in_fields)
{
    enum { USART2_DR = 0x40004404, USART2_BRR = 0x40004408, USART2_CR1 = 0x4000440c };
    const LogEntry *entry = NULL;

    power_up_clocked_board();
    set(USART2_BRR, 69);
    set(USART2_CR1, 0x2008);
    set(USART2_DR, 'x');
    entry = &g_array_index(board->log, LogEntry, 0);
    assert_string_equal(entry->code, "silent_console");
    assert_string_equal(entry->option, "console");
    assert_string_equal(entry->value, "usart2");
    assert_contains(entry->text, ", give --option console=usart2");
}

TEST(in_half_duplex_the_receiver_hears_the_transmitter_and_then_the_answer)
{
    const char *console = start_usart();

    set(USART_CR3, BIT(3));
    set(USART_DR, 'q');
    board_console_send(board, "a", 1);
    pass(FRAME);
    assert_string_equal(console, "q");
    assert_int_equal(get(USART) & (RXNE | ORE), RXNE);
    assert_int_equal(get(USART_DR), 'q');
    pass(FRAME);
    assert_int_equal(get(USART) & (RXNE | ORE), RXNE);
    assert_int_equal(get(USART_DR), 'a');
}
