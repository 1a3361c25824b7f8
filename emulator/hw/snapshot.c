#include "emulator/hw/snapshot.h"

#include <string.h>

struct BoardSnapshot {
    BoardState state;
    uint8_t *device_states;
    MemoryCopy *memories[MACHINE_MAX_MEMORIES];
    SramWear *wear[MACHINE_MAX_MEMORIES];
    GArray *log;
    GByteArray *console_input;
};

BoardSnapshot *board_save(Board *board)
{
    BoardSnapshot *snapshot = g_new0(BoardSnapshot, 1);

    snapshot->state = board->state;
    snapshot->device_states = g_memdup2(board->device_states, board->device_states_size);
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        snapshot->memories[i] = memory_save(&board->memories[i]);
        snapshot->wear[i] = sram_wear_ref(board->wear[i]);
    }
    snapshot->log = g_array_copy(board->log);
    snapshot->console_input = g_byte_array_new();
    g_byte_array_append(snapshot->console_input, board->console_input->data,
                        board->console_input->len);
    g_byte_array_remove_range(snapshot->console_input, 0, board->console_input_taken);
    return snapshot;
}

void board_restore(Board *board, const BoardSnapshot *snapshot)
{
    board->state = snapshot->state;
    memcpy(board->device_states, snapshot->device_states, board->device_states_size);
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        memory_restore(&board->memories[i], snapshot->memories[i]);
        sram_wear_unref(board->wear[i]);
        board->wear[i] = sram_wear_ref(snapshot->wear[i]);
    }
    g_array_set_size(board->log, 0);
    g_array_append_vals(board->log, snapshot->log->data, snapshot->log->len);
    g_byte_array_set_size(board->console_input, 0);
    g_byte_array_append(board->console_input, snapshot->console_input->data,
                        snapshot->console_input->len);
    board->console_input_taken = 0;
}

void board_snapshot_free(BoardSnapshot *snapshot)
{
    for (uint32_t i = 0; i < MACHINE_MAX_MEMORIES && snapshot->memories[i]; i++) {
        memory_copy_free(snapshot->memories[i]);
        sram_wear_unref(snapshot->wear[i]);
    }
    g_array_unref(snapshot->log);
    g_byte_array_unref(snapshot->console_input);
    g_free(snapshot->device_states);
    g_free(snapshot);
}
