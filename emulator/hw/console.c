/* The bytes between the board's console and whoever watches it. */
#include "emulator/hw/board.h"

enum { MAX_INPUT_BYTES = 16 << 20 };

void board_console_put(Board *board, uint8_t byte, VTime sent_at)
{
    board->state.spin.score = 0;
    board->state.has_printed = true;
    if (board->console_listener && board->console_listener(board->console_context, byte, sent_at)) {
        board->state.happened |= HAPPENED_CONSOLE;
    }
}

uint32_t board_console_waiting(const Board *board)
{
    return board->console_input->len - board->console_input_taken;
}

uint8_t board_console_take(Board *board)
{
    return board->console_input->data[board->console_input_taken++];
}

bool board_console_send(Board *board, const void *bytes, size_t size)
{
    if (board_console_waiting(board) + size > MAX_INPUT_BYTES) {
        return false;
    }
    g_byte_array_remove_range(board->console_input, 0, board->console_input_taken);
    board->console_input_taken = 0;
    g_byte_array_append(board->console_input, bytes, (guint)size);
    board_console_poll(board);
    return true;
}

bool board_console_poll(Board *board)
{
    bool listening = false;

    for (Device *dev = board->devices; dev < board->devices + board->machine->device_count; dev++) {
        listening |= dev->type->console_poll && dev->type->console_poll(dev);
    }
    return listening;
}

void board_console_flush(Board *board)
{
    for (Device *dev = board->devices; dev < board->devices + board->machine->device_count; dev++) {
        if (dev->type->console_flush) {
            dev->type->console_flush(dev);
        }
    }
}

void board_console_drop_input(Board *board)
{
    board->console_input_taken = board->console_input->len;
}

void device_console_put(Device *dev, uint8_t byte, VTime next_at)
{
    board_console_put(dev->board, byte, next_at);
}

bool device_console_is_silent(const Device *dev)
{
    return !dev->board->state.has_printed;
}

bool device_console_waiting(const Device *dev)
{
    return board_console_waiting(dev->board) > 0;
}

uint8_t device_console_take(Device *dev)
{
    return board_console_take(dev->board);
}
