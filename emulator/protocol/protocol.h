/* What a client and its worker say. A message is its kind and then its fields, which the tables in
 * protocol.c list. The worker answers a request with any number of other replies, and then one
 * REPLY_DONE or REPLY_ERROR. */
#ifndef PROTOCOL_PROTOCOL_H
#define PROTOCOL_PROTOCOL_H

#include "coldcell.h"
#include "emulator/scenario/overrides.h"
#include "emulator/util/error.h"
#include "emulator/util/field.h"

/* The descriptors that a worker starts with. It signals the eventfd once it has answered a request
 * for trials: waking a client for each trial would cost as much as a short one takes. */
enum { WORKER_SOCKET = 3, WORKER_SRAM_FILE = 4, WORKER_EVENTFD = 5, WORKER_MEDIUM_FILE = 6 };
/* Of several boards, a request or a reply may be about one that is not in focus. One more than its
 * number then lies this far up in the message's kind. */
enum { ADDRESSEE_SHIFT = 32 };
/* The signal that ends a REQUEST_STEPS early. */
#define WORKER_INTERRUPT SIGUSR2

typedef enum {
    /* One board, a step at a time. */
    REQUEST_OPEN,
    REQUEST_BEGIN_RUN,
    REQUEST_RUN,
    REQUEST_CHECK_HEALTH,
    REQUEST_SEND,
    REQUEST_OPEN_PORT,
    REQUEST_STEPS,
    REQUEST_VARIABLE,
    REQUEST_FINISH,
    REQUEST_POWER_CYCLE,
    REQUEST_SAVE,
    REQUEST_RESTORE,
    REQUEST_FORGET,
    REQUEST_STATS,
    REQUEST_FINDINGS,
    REQUEST_SHUT_DOWN,
    REQUEST_RECYCLE,
    /* The same board, watched. */
    REQUEST_SET_UP,
    REQUEST_DESCRIBE,
    REQUEST_STATE,
    REQUEST_CELLS,
    REQUEST_CELL,
    REQUEST_DISPLAY,
    REQUEST_BEGIN,
    REQUEST_ADVANCE,
    REQUEST_STOP,
    /* Its memory, registers and pins. */
    REQUEST_SYMBOL,
    REQUEST_READ,
    REQUEST_WRITE,
    REQUEST_REGISTERS,
    REQUEST_SET_REGISTER,
    REQUEST_DRIVE_PIN,
    REQUEST_READ_PIN,
    /* Its debugger. */
    REQUEST_ATTACH,
    REQUEST_HALT,
    REQUEST_RESUME,
    REQUEST_HALT_STATUS,
    REQUEST_BREAKPOINT,
    /* One board, or trials. */
    REQUEST_RECORD,
    REQUEST_END_RECORDING,
    /* Whole trials. */
    REQUEST_SCENARIO,
    REQUEST_TRIALS,
    REQUEST_COUNT_FAULTS,
    REQUEST_JOIN, /* from the worker of another board, whose medium says which one it is to be */
    /* One trial under a debugger. Both answer as a run does, and COLDCELL_STOP_EXIT once its
     * REPLY_TRIAL has been sent. */
    REQUEST_DEBUG_TRIAL,
    REQUEST_CONTINUE_TRIAL,
    REQUEST_KINDS,
    REQUEST_FILE = REQUEST_KINDS, /* answers a worker that waits, and gets no reply */
} RequestKind;

/* A line of the log, with the fields of its LogEntry. Those that it lacks are empty. */
typedef struct {
    const char *line, *code, *option, *value;
} LogRecord;

typedef enum {
    REPLY_DONE,
    REPLY_ERROR,
    REPLY_OUTPUT, /* bytes from a serial port */
    REPLY_LOG,
    REPLY_EVENTS,     /* any number of events */
    REPLY_RECORDING,  /* a RecordingKind, and then more of that recording */
    REPLY_NEEDS_FILE, /* the worker signals the eventfd, and waits for REQUEST_FILE */
    REPLY_SAVES_FILE, /* likewise; a display's picture */
    REPLY_CALLS_PART, /* likewise; `path` is a custom part's name, and the bytes a CustomCall */
    REPLY_TRIAL,      /* how many; a TrialResult; and the rest as result/changes.h has them */
    REPLY_HAS_PEERS,  /* from now on SIGTERM ends the worker, after those of the other boards */
    REPLY_KINDS,
} ReplyKind;

/* A run answers with a ColdcellStop, or with one of these pauses. The first three are in the order
 * of ColdcellInput. A board that is idle under a debugger needs input. */
enum { RUN_HAS_INPUT = 100, RUN_WANTS_INPUT, RUN_NEEDS_INPUT, RUN_IS_HALTED };

typedef enum {
    RECORDING_JOURNAL,  /* texts */
    RECORDING_SIGNALS,  /* SignalChanges */
    RECORDING_EXCHANGE, /* texts */
    RECORDING_TRACE,    /* see inspect/trace_records.h */
    RECORDING_COVERAGE, /* see inspect/coverage.h */
    RECORDING_PACKETS,  /* CapturedPackets */
    RECORDING_KINDS,
} RecordingKind;

typedef struct {
    uint32_t signal, value;
    VTime when;
} SignalChange;

extern const Field signal_change_fields[];

enum { MOST_REGISTERS = 64 };

/* Once received, it points into the inbox. */
typedef struct {
    const uint8_t *data;
    size_t size;
} ByteSpan;

typedef struct {
    uint32_t link; /* a LinkType */
    VTime when;
    ByteSpan bytes;
} CapturedPacket;

extern const Field captured_packet_fields[];

typedef struct {
    ColdcellBreakKind kind;
    uint32_t address, size;
} Breakpoint;

/* The body of any message. One that is sent borrows what it points to; one that is taken owns it.
 */
typedef struct {
    const Field *taken; /* the table that filled it, or NULL */
    union {
        uint64_t number;
        const char *text;
        ByteSpan bytes;
        struct {
            const char *path, *text; /* a board is opened by the path alone, or by neither */
            const Overrides *overrides;
            GBytes *stored_state;
            bool ignores_sram;
        } scenario;
        struct {
            uint32_t port;
            ByteSpan bytes;
        } serial;
        struct {
            VTime span;
            uint64_t boots;
            const char *until;
            bool is_slice;                   /* another run follows */
            bool takes_turns, is_controlled; /* see client_set_run_mode */
        } run;
        struct {
            uint64_t point, first, count, stride;
        } trials;
        struct {
            ColdcellStats totals;
            const char *counters;
        } stats;
        struct {
            GPtrArray *lines, *copies;
        } findings;
        struct {
            GPtrArray *names;
            GPtrArray *values; /* Records, with one sample for each name */
        } results;
        struct {
            ColdcellLayer layer;
            uint32_t offset, size;
        } cells;
        struct {
            uint32_t address, size;
        } symbol;
        struct {
            ColdcellVia via;
            uint32_t address;
            uint64_t size;
            ByteSpan bytes;
        } memory;
        struct {
            uint64_t index, value;
        } cpu_register;
        struct {
            const char *name;
            ColdcellLevel level;
        } pin;
        struct {
            Breakpoint where;
            uint32_t is_set;
        } breakpoint;
        LogRecord log;
        struct {
            const char *path, *error;
            uint64_t limit;
            ByteSpan bytes;
        } file;
        struct {
            ErrorKind kind;
            const char *text;
        } error;
        uint32_t recordings[RECORDING_KINDS]; /* 0 if not wanted; a trace has its TraceKinds */
        uint64_t registers[MOST_REGISTERS];
        ColdcellDescription description;
        ColdcellState state;
        ColdcellCell cell;
        ColdcellDisplay display;
        ColdcellEvent event;
        ColdcellHalt halt;
    };
} Message;

/* A table is NULL where there are no fields. */
typedef struct {
    const Field *request, *answer; /* the answer is that request's REPLY_DONE */
} RequestFields;

extern const RequestFields request_fields[REQUEST_KINDS + 1];
extern const Field *const reply_fields[REPLY_KINDS];

/* A NULL `body` is all zeros. False means that the other end has gone. */
bool message_send_fields(int socket, uint64_t kind, const Field *fields, const Message *body);
/* Clears the message first. Past the reader's end, numbers are 0 and texts and lists empty. */
void message_take(Reader *reader, const Field *fields, Message *message);
void message_clear(Message *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Message, message_clear)

#endif
