#include "emulator/cli/console.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "emulator/cli/cli.h"

/* The first wait gives a pipe's writer time to start, so that `echo x | coldcell run` repeats. */
enum { FIRST_WAIT_MS = 30, WAIT_MS = 100, INPUT_CHUNK = 128 << 10 };

static void on_console(void *context, const char *bytes, size_t size)
{
    serial_write(&((Console *)context)->serial, bytes, size);
}

static void on_log(G_GNUC_UNUSED void *context, const char *line)
{
    cli_say("%s", line);
}

/* Also ends its wait when the debugger sends something. Returns whether the guest was sent
 * anything. */
static bool pass_input(Console *console, bool takes_input, int wait_ms)
{
    static char chunk[INPUT_CHUNK];
    struct pollfd sources[] = {
        {.fd = takes_input ? serial_descriptor(&console->serial) : -1, .events = POLLIN},
        {.fd = console->gdb ? gdb_descriptor(console->gdb) : -1, .events = POLLIN},
    };
    size_t count = 0;

    if (poll(sources, G_N_ELEMENTS(sources), wait_ms) > 0 && sources[0].revents) {
        count = serial_read(&console->serial, chunk, sizeof chunk);
    }
    return count > 0 && coldcell_send(console->board, chunk, count) == COLDCELL_OK;
}

/* For as long as it keeps the board halted. */
static GdbState serve_debugger(Console *console)
{
    GdbState state = console->gdb ? gdb_serve(console->gdb, console->board) : GDB_ABSENT;

    while (state == GDB_HALTED && !cli_interrupted) {
        pass_input(console, false, WAIT_MS);
        state = gdb_serve(console->gdb, console->board);
    }
    console->was_killed = state == GDB_KILLED;
    return state;
}

static bool on_poll(void *context, ColdcellInput input)
{
    Console *console = context;
    const bool is_first_of_pipe = !console->has_polled && !isatty(console->serial.descriptor);
    GdbState debugger = serve_debugger(console);

    console->has_polled = true;
    if (input == COLDCELL_INPUT_WANTED) {
        pass_input(console, true,
                   is_first_of_pipe && !console->serial.input_has_ended ? FIRST_WAIT_MS : 0);
    }
    while (
        coldcell_needs_input(console->board) && !cli_interrupted &&
        (debugger == GDB_RUNNING || (debugger == GDB_ABSENT && !console->serial.input_has_ended))) {
        pass_input(console, true, WAIT_MS);
        debugger = serve_debugger(console);
    }
    return !cli_interrupted && !console->was_killed && !ferror(stdout);
}

void console_attach(Console *console, Coldcell *board)
{
    console->board = board;
    coldcell_on_console(board, on_console, console);
    coldcell_on_log(board, on_log, NULL);
    coldcell_on_poll(board, on_poll, console);
}
