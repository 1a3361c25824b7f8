#include "emulator/cpu/rtt.h"

#include <string.h>

#define POLL_TIME (250 * VTIME_US) /* assumed */

static const char identity[] = "SEGGER RTT";

/* As they lie in the guest's memory. The rings to the host follow the block, and then the others.
 */
typedef struct {
    char identity[16];
    uint32_t up_count, down_count;
} ControlBlock;

typedef struct {
    uint32_t name, buffer, size, written, read, flags;
} Ring;

/* The guest's pointers can lead anywhere, and only SRAM will do. */
static Memory *sram_at(Board *board, uint32_t address, uint32_t size)
{
    const MemorySpec *spec = machine_memory_at(board->machine, address, size);

    return spec && spec->kind == MEMORY_SRAM ? board_memory(board, spec) : NULL;
}

static bool load(Board *board, uint32_t address, void *bytes, uint32_t size)
{
    const bool is_there = sram_at(board, address, size);

    if (is_there) {
        memcpy(bytes, board_bytes_at(board, address, size), size);
    }
    return is_there;
}

static void store(Board *board, uint32_t address, const void *bytes, uint32_t size)
{
    Memory *memory = sram_at(board, address, size);

    memory_write(memory, address - memory->spec->base, bytes, size);
}

static bool load_block(Board *board, uint32_t address, ControlBlock *block)
{
    return load(board, address, block, sizeof *block) &&
           memcmp(block->identity, identity, sizeof identity) == 0;
}

static uint32_t search(const Board *board)
{
    for (const Memory *memory = board->memories;
         memory < board->memories + board->machine->memory_count; memory++) {
        const uint8_t *found =
            memory->spec->kind == MEMORY_SRAM
                ? memmem(memory_contents(memory), memory->spec->size, identity, sizeof identity)
                : NULL;

        if (found) {
            return memory->spec->base + (uint32_t)(found - memory_contents(memory));
        }
    }
    return 0;
}

static bool load_ring(Board *board, uint32_t address, Ring *ring)
{
    return load(board, address, ring, sizeof *ring) && sram_at(board, ring->buffer, ring->size) &&
           ring->written < ring->size && ring->read < ring->size;
}

static void drain(Board *board, uint32_t address)
{
    Ring ring;

    if (!load_ring(board, address, &ring) || ring.read == ring.written) {
        return;
    }
    for (; ring.read != ring.written; ring.read = (ring.read + 1) % ring.size) {
        device_note_sent(board->devices, ring.buffer + ring.read, 1);
        board_console_put(board, *board_bytes_at(board, ring.buffer + ring.read, 1),
                          board->state.now);
    }
    store(board, address + (uint32_t)offsetof(Ring, read), &ring.read, sizeof ring.read);
}

static bool has_input(const Board *board)
{
    return board->config.options[OPTION_CONSOLE] == CONSOLE_RTT && board_console_waiting(board);
}

static void fill(Board *board, uint32_t address)
{
    Ring ring;

    while (has_input(board) && load_ring(board, address, &ring) &&
           (ring.written + 1) % ring.size != ring.read) {
        store(board, ring.buffer + ring.written, &(uint8_t){board_console_take(board)}, 1);
        ring.written = (ring.written + 1) % ring.size;
        store(board, address + (uint32_t)offsetof(Ring, written), &ring.written,
              sizeof ring.written);
    }
}

void rtt_poll(RttProbe *probe, Board *board)
{
    ControlBlock block;
    uint32_t rings = 0;

    if (!rtt_is_in_use(probe, board) || board->state.mode != POWER_ON) {
        return;
    }
    if (board->config.options[OPTION_CONSOLE] == CONSOLE_RTT &&
        !load_block(board, probe->block, &block)) {
        probe->block = search(board);
    }
    if (!load_block(board, probe->block, &block)) {
        return;
    }
    rings = probe->block + (uint32_t)sizeof block;
    if (block.up_count) {
        drain(board, rings);
    }
    if (block.down_count) {
        fill(board, rings + block.up_count * (uint32_t)sizeof(Ring));
    }
}

/* Polls keep to a grid, so that leaving out those with no data moves none of the others. */
void rtt_service(RttProbe *probe, Board *board, bool cpu_runs)
{
    const VTime now = board->state.now;

    if (now >= probe->due) {
        probe->due = VTIME_NEVER;
        rtt_poll(probe, board);
    }
    if (probe->due == VTIME_NEVER &&
        (cpu_runs || (has_input(board) && board->state.mode == POWER_ON))) {
        probe->due = (now / POLL_TIME + 1) * POLL_TIME;
    }
}

void rtt_log_unread(const RttProbe *probe, Board *board)
{
    if (!board->state.has_printed && !rtt_is_in_use(probe, board) && search(board)) {
        board_log_hint(board, (LogKey){identity, 0}, (LogHint){LOG_SILENT_CONSOLE, .value = "rtt"},
                       "the console is silent, but RAM holds an RTT block; for its text");
    }
}
