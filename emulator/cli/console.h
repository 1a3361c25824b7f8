/* What is connected to a board while it runs: its serial line, its log, and a debugger. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "emulator/cli/serial.h"
#include "emulator/gdb/server.h"

typedef struct {
    Coldcell *board;
    Serial serial;
    GdbServer *gdb; /* may be NULL */
    bool has_polled, was_killed;
} Console;

/* `console` must outlive the board. */
void console_attach(Console *console, Coldcell *board);

#endif
