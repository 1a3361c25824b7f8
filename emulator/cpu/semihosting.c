#include "emulator/cpu/semihosting.h"

#include <string.h>

#include "emulator/cpu/architecture.h"
#include "emulator/hw/bus.h"
#include "emulator/hw/events.h"
#include "emulator/util/bytes.h"

enum {
    SYS_OPEN = 0x01,
    SYS_CLOSE = 0x02,
    SYS_WRITEC = 0x03,
    SYS_WRITE0 = 0x04,
    SYS_WRITE = 0x05,
    SYS_READ = 0x06,
    SYS_READC = 0x07,
    SYS_ISTTY = 0x09,
    SYS_SEEK = 0x0a,
    SYS_FLEN = 0x0c,
    SYS_CLOCK = 0x10,
    SYS_TIME = 0x11,
    SYS_ERRNO = 0x13,
    SYS_GET_CMDLINE = 0x15,
    SYS_HEAPINFO = 0x16,
    SYS_EXIT = 0x18,
    SYS_EXIT_EXTENDED = 0x20,
};
enum { NO_SUCH_FILE = 2 };
enum {
    APPLICATION_EXIT = 0x20026,
    CONSOLE_HANDLE = 1,
    FEATURES_HANDLE = 2,
    LONGEST_WRITE = 1 << 16
};
#define FAILURE UINT32_MAX
#define BYTE_TIME VTIME_US /* assumed; without it, a limit on time would not limit output */
#define INPUT_POLL_TIME (100 * VTIME_US)

/* The one file there is: it says that exit takes a status, and that stderr can be opened. */
static const uint8_t features[] = {'S', 'H', 'F', 'B', 3};

/* Memory only: a pointer into the peripherals must not disturb them. */
static bool read_byte(Board *board, uint32_t address, uint8_t *byte)
{
    uint32_t value = 0;
    const bool found = board_bytes_at(board, address, 1) && bus_read(board, address, 1, &value);

    *byte = (uint8_t)value;
    return found;
}

static uint32_t argument(Board *board, uint32_t block, uint32_t index)
{
    uint8_t bytes[4] = {0};

    for (uint32_t i = 0; i < 4; i++) {
        read_byte(board, block + 4 * index + i, &bytes[i]);
    }
    return little_endian_32(bytes);
}

/* Returns how many bytes were left unwritten. */
static uint32_t print(Board *board, uint32_t address, uint32_t size, bool up_to_zero)
{
    uint32_t done = 0;
    uint8_t byte = 0;

    while (done < MIN(size, LONGEST_WRITE) && read_byte(board, address + done, &byte) &&
           (byte || !up_to_zero)) {
        board_console_put(board, byte, board->state.now);
        done++;
    }
    device_note_sent(board->devices, address, done);
    board_advance(board, board->state.now + done * BYTE_TIME);
    return size - done;
}

/* Returns how many bytes were left unread. */
static uint32_t read_into(System *system, uint32_t handle, uint32_t address, uint32_t size)
{
    Board *board = system->board;
    const bool is_console = handle != FEATURES_HANDLE;

    for (; size &&
           (is_console ? board_console_waiting(board) : system->features_read < sizeof features);
         address++, size--) {
        const MemorySpec *memory = machine_memory_at(board->machine, address, 1);

        if (!memory || memory->kind != MEMORY_SRAM) {
            break;
        }
        bus_write(board, address, 1,
                  is_console ? board_console_take(board) : features[system->features_read++]);
    }
    return size;
}

static bool name_starts(Board *board, uint32_t block, const char start[4])
{
    const uint32_t word = argument(board, argument(board, block, 0), 0);

    return memcmp(&word, start, sizeof word) == 0;
}

static void exit_with(System *system, uint32_t reason, uint32_t status)
{
    system->exit = (GuestExit){system->board->state.boots, reason == APPLICATION_EXIT ? status : 1};
}

static uint32_t perform(System *system, uint32_t operation, uint32_t block)
{
    static const char refusal[] = "semihosting";
    Board *board = system->board;

    board_console_flush(board); /* the CPU is halted for the call, and a serial port sends on */
    switch (operation) {
    case SYS_OPEN:
        if (name_starts(board, block, ":tt")) {
            return CONSOLE_HANDLE;
        }
        if (name_starts(board, block, ":sem")) {
            system->features_read = 0;
            return FEATURES_HANDLE;
        }
        break;
    case SYS_SEEK:
        system->features_read = argument(board, block, 1);
        return 0;
    case SYS_FLEN:
        return argument(board, block, 0) == FEATURES_HANDLE ? sizeof features : 0;
    case SYS_CLOSE:
    case SYS_HEAPINFO: /* the guest's zeros stay, and stand for its own defaults */
        return 0;
    case SYS_GET_CMDLINE:
        return FAILURE;
    case SYS_ERRNO:
        return NO_SUCH_FILE;
    case SYS_CLOCK:
        return (uint32_t)(board->state.now / (10 * VTIME_MS));
    case SYS_TIME:
        return (uint32_t)(board->state.now / VTIME_SECOND);
    case SYS_READ:
        return read_into(system, argument(board, block, 0), argument(board, block, 1),
                         argument(board, block, 2));
    case SYS_READC:
        return board_console_take(board);
    case SYS_WRITEC:
        return print(board, block, 1, false);
    case SYS_WRITE0:
        print(board, block, LONGEST_WRITE, true);
        return 0;
    case SYS_WRITE:
        return print(board, argument(board, block, 1), argument(board, block, 2), false);
    case SYS_ISTTY:
        return 1;
    case SYS_EXIT:
        exit_with(system, block, 0);
        return 0;
    case SYS_EXIT_EXTENDED:
        exit_with(system, argument(board, block, 0), argument(board, block, 1));
        return 0;
    default:
        break;
    }
    board_log(board, LOG_NOT_MODELLED, (LogKey){refusal, operation}, NULL,
              "%s call 0x%02x fails: a guest gets no files or commands", refusal, operation);
    return FAILURE;
}

static bool waits_for_input(Board *board, uint32_t operation, uint32_t block)
{
    return (operation == SYS_READC ||
            (operation == SYS_READ && argument(board, block, 0) != FEATURES_HANDLE)) &&
           !board_console_waiting(board);
}

void semihosting_call(System *system)
{
    const Architecture *architecture = architecture_of(system->board->machine);
    CpuState cpu;
    uint32_t operation = 0;
    uint32_t block = 0;
    uint32_t result = 0;

    system->engine->save(&cpu);
    operation = architecture->get_register(&cpu, architecture->calls.first_argument);
    block = architecture->get_register(&cpu, architecture->calls.first_argument + 1);
    if (waits_for_input(system->board, operation, block)) {
        /* It asks again. */
        architecture->set_register(&cpu, architecture->pc,
                                   architecture->get_register(&cpu, architecture->pc) -
                                       architecture->exits[0].size);
        system->engine->load(&cpu);
        board_advance(system->board, system->board->state.now + INPUT_POLL_TIME);
        return;
    }
    result = perform(system, operation, block);
    system->engine->save(&cpu); /* time has passed, and interrupts may be pending now */
    architecture->set_register(&cpu, architecture->calls.result, result);
    system->engine->load(&cpu);
}
