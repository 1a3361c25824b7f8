#include "emulator/hw/snapshot.h"

#include <string.h>

#include "emulator/hw/ports.h"
#include "emulator/util/difference.h"

/* Most of a BoardState is room for inputs and rails that a machine lacks. These are the rest. */
enum { PARTS = 3 };
typedef struct {
    size_t starts[PARTS], ends[PARTS];
} Parts;

#define END_OF(member) (offsetof(BoardState, member) + sizeof((BoardState *)0)->member)
_Static_assert(END_OF(inputs) <= offsetof(BoardState, rails), "the parts are in this order");

struct BoardSnapshot {
    BoardState state; /* only its `parts` */
    Parts parts;
    uint8_t *device_states;
    uint64_t device_versions[MACHINE_MAX_DEVICES];
    MemoryCopy *memories[MACHINE_MAX_MEMORIES];
    SramWear *wear[MACHINE_MAX_MEMORIES];
    GArray *log, *air_received, *air_sent; /* or NULL */
    PortInput port_input[BOARD_PORTS];
};

static Parts parts_in_use(const Board *board)
{
    const Machine *machine = board->machine;
    const Device *last = &board->devices[machine->device_count - 1];
    const size_t inputs =
        (size_t)(last->inputs - board->state.inputs) + MAX(last->type->inputs, IN_FIRST);
    size_t rails = machine->memory_count;

    while (rails > 0 && machine->memories[rails - 1].kind != MEMORY_SRAM) {
        rails--;
    }
    return (Parts){{0, END_OF(inputs), END_OF(rails)},
                   {offsetof(BoardState, inputs) + inputs * sizeof *last->inputs,
                    offsetof(BoardState, rails) + rails * sizeof(SramRail), sizeof(BoardState)}};
}

static void copy_parts(BoardState *to, const BoardState *from, const Parts *parts)
{
    for (size_t i = 0; i < PARTS; i++) {
        memcpy((char *)to + parts->starts[i], (const char *)from + parts->starts[i],
               parts->ends[i] - parts->starts[i]);
    }
}

static GArray *save_list(GArray *list)
{
    return list && list->len ? g_array_copy(list) : NULL;
}

static void restore_list(GArray *list, const GArray *saved)
{
    if (list && (list->len || saved)) {
        g_array_append_vals(g_array_set_size(list, 0), saved ? saved->data : NULL,
                            saved ? saved->len : 0);
    }
}

static const uint8_t *saved_state(const BoardSnapshot *snapshot, const Device *dev)
{
    return snapshot->device_states + ((const uint8_t *)dev->state - dev->board->device_states);
}

static void restore_devices(Board *board, const BoardSnapshot *snapshot)
{
    const uint32_t count = board->machine->device_count;
    uint64_t *versions = board->device_versions;

    for (uint32_t i = 0; i < count; i++) {
        if (versions[i] != snapshot->device_versions[i]) {
            const Device *dev = &board->devices[i];

            memcpy(dev->state, saved_state(snapshot, dev), dev->type->state_size);
            versions[i] = versions[i] ? snapshot->device_versions[i] : 0;
        }
    }
}

void board_release_devices(Board *board, const BoardSnapshot *restored)
{
    const uint32_t count = board->machine->device_count;

    for (uint32_t i = 0; i < count; i++) {
        if (!board->device_versions[i] && !board->devices[i].type->is_part_of_cpu) {
            board->device_versions[i] = restored->device_versions[i];
        }
    }
}

BoardSnapshot *board_save(Board *board)
{
    BoardSnapshot *snapshot = g_new0(BoardSnapshot, 1);

    snapshot->parts = parts_in_use(board);
    copy_parts(&snapshot->state, &board->state, &snapshot->parts);
    snapshot->device_states = g_memdup2(board->device_states, board->device_states_size);
    for (uint32_t i = 0; i < board->machine->device_count; i++) {
        snapshot->device_versions[i] =
            board->device_versions[i] ? board->device_versions[i] : ++board->device_versions_used;
    }
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        snapshot->memories[i] = memory_save(&board->memories[i]);
        snapshot->wear[i] = sram_wear_ref(board->wear[i]);
    }
    snapshot->log = save_list(board->log);
    snapshot->air_received = save_list(board->air_received);
    snapshot->air_sent = save_list(board->air_sent);
    port_inputs_copy(snapshot->port_input, board->port_input);
    return snapshot;
}

void board_restore(Board *board, const BoardSnapshot *snapshot)
{
    copy_parts(&board->state, &snapshot->state, &snapshot->parts);
    restore_devices(board, snapshot);
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        memory_restore(&board->memories[i], snapshot->memories[i]);
        if (board->wear[i] != snapshot->wear[i]) {
            sram_wear_unref(board->wear[i]);
            board->wear[i] = sram_wear_ref(snapshot->wear[i]);
        }
    }
    restore_list(board->log, snapshot->log);
    restore_list(board->air_received, snapshot->air_received);
    restore_list(board->air_sent, snapshot->air_sent);
    port_inputs_copy(board->port_input, snapshot->port_input);
}

static void put_list(GByteArray *difference, GArray *list)
{
    put_bytes(difference, list ? list->data : NULL,
              list ? list->len * g_array_get_element_size(list) : 0);
}

bool board_put_difference(GByteArray *difference, const Board *board, const BoardSnapshot *snapshot)
{
    const Parts *parts = &snapshot->parts;

    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        if (board->wear[i] != snapshot->wear[i] ||
            !memory_put_difference(difference, &board->memories[i], snapshot->memories[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < PARTS; i++) {
        put_difference(difference, (const char *)&board->state + parts->starts[i],
                       (const char *)&snapshot->state + parts->starts[i],
                       parts->ends[i] - parts->starts[i]);
    }
    for (uint32_t i = 0; i < board->machine->device_count; i++) {
        const Device *dev = &board->devices[i];

        if (board->device_versions[i] != snapshot->device_versions[i]) {
            put_difference(difference, dev->state, saved_state(snapshot, dev),
                           dev->type->state_size);
        }
    }
    put_list(difference, board->log);
    put_list(difference, board->air_received);
    put_list(difference, board->air_sent);
    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        const PortInput *input = &board->port_input[port];
        const uint32_t waiting = board_port_waiting(board, port);

        if (board_port_is_used(board, port)) {
            put_bytes(difference, waiting ? input->bytes->data + input->taken : NULL, waiting);
        }
    }
    return true;
}

void board_snapshot_free(BoardSnapshot *snapshot)
{
    for (uint32_t i = 0; i < MACHINE_MAX_MEMORIES && snapshot->memories[i]; i++) {
        memory_copy_free(snapshot->memories[i]);
        sram_wear_unref(snapshot->wear[i]);
    }
    g_clear_pointer(&snapshot->log, g_array_unref);
    g_clear_pointer(&snapshot->air_received, g_array_unref);
    g_clear_pointer(&snapshot->air_sent, g_array_unref);
    port_inputs_clear(snapshot->port_input);
    g_free(snapshot->device_states);
    g_free(snapshot);
}
