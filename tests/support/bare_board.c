#include "tests/support/bare_board.h"

#include "emulator/util/text.h"

Board *board;

void power_up_board(void)
{
    board = scratch(board_new(machine_bundled(0), NULL), (GDestroyNotify)board_free);
    board_set_supply(board, 3300, 0);
}

void power_up_clocked_board(void)
{
    power_up_board();
    set(RCC_AHBENR, UINT32_MAX);
    set(RCC_APB2ENR, UINT32_MAX);
    set(RCC_APB1ENR, UINT32_MAX);
}

uint32_t get(uint32_t address)
{
    uint32_t value = 0;

    assert_true(bus_read(board, address, 4, &value));
    return value;
}

void set(uint32_t address, uint32_t value)
{
    assert_true(bus_write(board, address, 4, value));
}

void pass(VTime span)
{
    const VTime end = board->state.now + span;

    do {
        board_advance(board, MIN(end, board->state.next_timer));
        board_settle(board);
    } while (board->state.now < end);
}

void hold_supply(uint32_t mv, VTime span)
{
    board_set_supply(board, mv, 0);
    pass(span);
    board_set_supply(board, 3300, 0);
}

void deep_sleep(bool sleeps)
{
    device_output(&board->devices[0], CPU_OUT_DEEP_SLEEP, sleeps);
    board_settle(board);
}

bool interrupt_is_raised(uint32_t number)
{
    return device_input(&board->devices[0], CPU_IN_IRQ + number);
}

static Pin pin_named(const char *name)
{
    Pin pin;

    assert_true(machine_find_pin(board->machine, name, &pin, NULL));
    return pin;
}

void drive(const char *pin, uint32_t level)
{
    board_drive_pin(board, pin_named(pin), level);
}

PinLevel level_of(const char *pin)
{
    return board_pin_level(board, pin_named(pin));
}

void set_up_pins(const char *pins, uint32_t mode)
{
    for (char **name = scratch(g_strsplit(pins, " ", -1), (GDestroyNotify)g_strfreev); *name;
         name++) {
        const uint32_t port = (uint32_t)((*name)[1] - 'A');
        const uint32_t pin = (uint32_t)g_ascii_strtoull(*name + 2, NULL, 10);
        const uint32_t config = GPIOA + port * (GPIOB - GPIOA) + pin / 8 * 4;

        set(RCC_APB2ENR, get(RCC_APB2ENR) | BIT(2 + port));
        set(config, merge_bits(get(config), mode << pin % 8 * 4, 15U << pin % 8 * 4));
    }
}

Memory *memory_named(const char *name)
{
    return board_memory(board, machine_memory_named(board->machine, name, NULL));
}

double share_of_ones(const uint8_t *bytes, size_t size)
{
    double ones = 0;

    for (size_t i = 0; i < size; i++) {
        ones += __builtin_popcount(bytes[i]);
    }
    return ones / 8 / (double)size;
}

const char *spi_transaction(uint32_t port, const char *select, const char *hex)
{
    size_t size = 0;
    uint8_t *bytes = scratch(g_bytes_unref_to_data(text_unhex(hex, strlen(hex)), &size), g_free);

    drive(select, PIN_LOW);
    for (size_t i = 0; i < size; i++) {
        set(port + 0xc, bytes[i]);
        pass(2 * VTIME_US);
        bytes[i] = (uint8_t)get(port + 0xc);
    }
    drive(select, PIN_HIGH);
    return scratch(text_hex(bytes, size), g_free);
}

void start_dma(uint32_t channel, uint32_t peripheral, uint32_t memory, uint32_t count,
               uint32_t mode)
{
    const uint32_t ccr = DMA_ISR + 8 + (channel - 1) * 0x14;

    set(ccr, 0);
    set(ccr + 4, count);
    set(ccr + 8, peripheral);
    set(ccr + 12, memory);
    set(ccr, mode | BIT(7) | BIT(0));
}

enum { MOST_TEXT = 63 };

static bool keep_byte(void *text, uint8_t byte, G_GNUC_UNUSED VTime sent_at)
{
    assert_true(strlen(text) < MOST_TEXT);
    ((char *)text)[strlen(text)] = (char)byte;
    return false;
}

const char *listen_to_console(void)
{
    board->console_listener = keep_byte;
    board->console_context = scratch(g_malloc0(MOST_TEXT + 1), g_free);
    return board->console_context;
}

const char *board_log_text(void)
{
    const char *text = "";

    for (guint i = 0; i < board->log->len; i++) {
        text = text_of("%s%s\n", text, g_array_index(board->log, LogEntry, i).text);
    }
    return text;
}
