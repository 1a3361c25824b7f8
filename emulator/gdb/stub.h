/* What the parts of the GDB server share. */
#ifndef GDB_STUB_H
#define GDB_STUB_H

#include "emulator/gdb/rtos.h"
#include "emulator/gdb/server.h"

enum { GDB_LONGEST_PACKET = 0x4000 };

#define GDB_MALFORMED "E01"
#define GDB_REFUSED "E02"

typedef enum { BETWEEN_PACKETS, IN_BODY, IN_CHECKSUM, AT_LAST_DIGIT } Framing;

/* All that ends with a connection. */
typedef struct {
    Framing framing;
    uint8_t sum;
    char first_digit;
    bool skips_acks, is_extended;
    bool is_attached, is_running;

    uint32_t selected_thread; /* whose registers are meant; 0 is the one that the CPU is in */
    uint32_t stepped_thread;  /* or 0 */
    bool steps_live_thread, has_listed_threads;
    uint32_t symbols_asked;
    uint32_t symbols[RTOS_SYMBOLS]; /* as the debugger has told them, or 0 */
} GdbConnection;

struct GdbServer {
    Coldcell *board; /* NULL once the run has ended */
    int listener, socket;
    GdbConnection connection;
    GString *packet, *last_sent;
    ThreadList threads; /* as of the latest halt */
    bool has_been_attached, is_killed;
    bool is_of_trial, catches_faults;
};

/* What is left of a packet. Each function moves past what it has taken. */
typedef struct {
    const char *at, *end;
} Cursor;

bool take_word(Cursor *cursor, const char *word);
bool take_hex(Cursor *cursor, uint32_t *number);
/* "ADDRESS,SIZE" */
bool take_range(Cursor *cursor, uint32_t *address, uint32_t *size);

void gdb_reply(GdbServer *server, const char *text);
void gdb_reply_hex(GdbServer *server, const char *prefix, const void *bytes, size_t size);
/* A line on the debugger's screen. */
void gdb_print(GdbServer *server, const char *line);
/* Lets the board go on without a debugger. */
void gdb_detach(GdbServer *server);

/* The one that the memory map shows. */
const ColdcellMemory *gdb_flash(const GdbServer *server);
ColdcellStatus gdb_erase(GdbServer *server, uint32_t address, uint32_t size);
/* Between a value of `size` bytes, and one whose first bytes on this host are the guest's. */
uint64_t gdb_guest_order(const GdbServer *server, uint64_t value, uint32_t size);

void gdb_dispatch(GdbServer *server, Cursor packet);
void gdb_report_halt(GdbServer *server, const ColdcellHalt *halt);
void gdb_query(GdbServer *server, Cursor query);
void gdb_monitor(GdbServer *server, Cursor hex);
/* Each says why if it fails. */
bool gdb_run_step(GdbServer *server, const char *step);
bool gdb_reset(GdbServer *server);
/* One of OpenOCD's commands, as words. False if there is no such; else `is_done` is set. */
bool gdb_openocd_command(GdbServer *server, char **words, bool *is_done);

/* The first packet that needs the board halts it: a port scan, or noise, does not. */
Coldcell *gdb_board(GdbServer *server);

/* Answers a packet about threads or symbols; false if it is none. */
bool gdb_thread_packet(GdbServer *server, Cursor packet);
/* After the board has halted: the thread to report. */
uint32_t gdb_halted_thread(GdbServer *server);
/* Before it resumes. `thread` is the one that is to step, or 0. */
void gdb_note_resume(GdbServer *server, bool steps, uint32_t thread);
/* NULL if the CPU's own registers are meant. */
const Thread *gdb_selected_thread(GdbServer *server);

#endif
