/* What the parts of the GDB server share. */
#ifndef GDB_STUB_H
#define GDB_STUB_H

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
} GdbConnection;

struct GdbServer {
    Coldcell *board; /* NULL once the run has ended */
    int listener, socket;
    GdbConnection connection;
    GString *packet, *last_sent;
    bool has_been_attached, is_killed;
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

void gdb_dispatch(GdbServer *server, Cursor packet);
void gdb_report_halt(GdbServer *server, const ColdcellHalt *halt);
void gdb_query(GdbServer *server, Cursor query);
void gdb_monitor(GdbServer *server, Cursor hex);

#endif
