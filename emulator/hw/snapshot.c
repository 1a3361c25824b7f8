#include "emulator/hw/snapshot.h"

#include <string.h>

#include "emulator/hw/ports.h"

struct BoardSnapshot {
    BoardState state;
    uint8_t *device_states;
    MemoryCopy *memories[MACHINE_MAX_MEMORIES];
    SramWear *wear[MACHINE_MAX_MEMORIES];
    GArray *log;
    GArray *air_received, *air_sent; /* or NULL */
    PortInput port_input[BOARD_PORTS];
};

static GArray *save_frames(GArray *frames)
{
    return frames && frames->len ? g_array_copy(frames) : NULL;
}

static void restore_frames(GArray *frames, const GArray *saved)
{
    if (frames && (frames->len || saved)) {
        g_array_append_vals(g_array_set_size(frames, 0), saved ? saved->data : NULL,
                            saved ? saved->len : 0);
    }
}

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
    snapshot->air_received = save_frames(board->air_received);
    snapshot->air_sent = save_frames(board->air_sent);
    port_inputs_copy(snapshot->port_input, board->port_input);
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
    restore_frames(board->air_received, snapshot->air_received);
    restore_frames(board->air_sent, snapshot->air_sent);
    port_inputs_copy(board->port_input, snapshot->port_input);
}

void board_snapshot_free(BoardSnapshot *snapshot)
{
    for (uint32_t i = 0; i < MACHINE_MAX_MEMORIES && snapshot->memories[i]; i++) {
        memory_copy_free(snapshot->memories[i]);
        sram_wear_unref(snapshot->wear[i]);
    }
    g_array_unref(snapshot->log);
    g_clear_pointer(&snapshot->air_received, g_array_unref);
    g_clear_pointer(&snapshot->air_sent, g_array_unref);
    port_inputs_clear(snapshot->port_input);
    g_free(snapshot->device_states);
    g_free(snapshot);
}
