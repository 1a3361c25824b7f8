/* Between a client and its worker. A request is its kind and then its fields. The worker answers
 * with any number of other replies, and then one REPLY_DONE or REPLY_ERROR. */
#ifndef PROTOCOL_PROTOCOL_H
#define PROTOCOL_PROTOCOL_H

#include <signal.h>

/* The descriptors that a worker starts with. It rings the bell, an eventfd, once it has answered a
 * request for trials: waking a client for each trial would cost as much as a short one takes. */
enum { WORKER_SOCKET = 3, WORKER_SRAM_FILE = 4, WORKER_BELL = 5 };
/* The signal that ends a REQUEST_STEPS early. */
#define WORKER_INTERRUPT SIGUSR2

typedef enum {
    /* One board, a step at a time. */
    REQUEST_OPEN,        /* overrides, stored state, scenario's path */
    REQUEST_BEGIN_RUN,   /* span, boots, pattern, whether another run follows -> a pause */
    REQUEST_RUN,         /* -> how it stopped or paused */
    REQUEST_JUDGE,       /* as at the end of a run */
    REQUEST_SEND,        /* bytes */
    REQUEST_STEPS,       /* YAML */
    REQUEST_VARIABLE,    /* name -> its value, spelt */
    REQUEST_POWER_CYCLE, /* span */
    REQUEST_SAVE,        /* -> a number */
    REQUEST_RESTORE,     /* that number */
    REQUEST_FORGET,      /* that number */
    REQUEST_STATS,       /* -> instructions, boots, time */
    REQUEST_FINDINGS,    /* -> texts of the findings; texts of the copies of assets */
    REQUEST_SHUT_DOWN,   /* -> stored state */
    /* The same board, watched. The first six can also come in the middle of a step. */
    REQUEST_DESCRIBE, /* -> a ColdcellDescription */
    REQUEST_STATE,    /* -> a ColdcellState, as bytes */
    REQUEST_CELLS,    /* layer, offset, size -> bytes */
    REQUEST_CELL,     /* number -> a ColdcellCell, as bytes */
    REQUEST_ADVANCE,  /* span -> whether the step is done */
    REQUEST_STOP,
    REQUEST_BEGIN, /* YAML -> that step, spelt */
    REQUEST_SET_UP,
    /* Its debug port. */
    REQUEST_ATTACH, /* whether; attaching halts, and detaching resumes */
    REQUEST_HALT,
    REQUEST_RESUME,       /* whether for one instruction only */
    REQUEST_HALT_CAUSE,   /* -> a HaltCause, the watchpoint as a trap and an address, a remark */
    REQUEST_REGISTERS,    /* -> all of them */
    REQUEST_SET_REGISTER, /* number, value */
    REQUEST_READ,         /* address, size -> bytes */
    REQUEST_WRITE,        /* address, bytes */
    REQUEST_TRAP,         /* a TrapKind, address, size, whether to set it */
    /* Either use. */
    REQUEST_RECORD, /* for each RecordingKind, 0 if it is not wanted; a trace has TraceKinds */
    REQUEST_END_RECORDING,
    /* Whole trials. */
    REQUEST_SCENARIO,     /* path, text, overrides, stored state */
    REQUEST_TRIALS,       /* point, first trial of the point, count, stride */
    REQUEST_COUNT_FAULTS, /* point -> its trials */
    REQUEST_KINDS,
    REQUEST_FILE = REQUEST_KINDS, /* answers REPLY_NEEDS_FILE: an error or "", bytes */
} RequestKind;

typedef enum {
    REPLY_DONE,
    REPLY_ERROR,      /* ErrorKind, message */
    REPLY_OUTPUT,     /* console bytes, log lines */
    REPLY_EVENTS,     /* for each ColdcellEvent: kind, time, supply, text, bytes, is answered */
    REPLY_RECORDING,  /* a RecordingKind, and more of it */
    REPLY_NEEDS_FILE, /* path, limit; the worker rings the bell, and waits for REQUEST_FILE */
    REPLY_TRIAL,      /* a TrialResult */
} ReplyKind;

/* REQUEST_RUN answers with a ColdcellStop, or with one of these pauses, in the order of
 * ColdcellInput. A board that is halted, or at rest under a debugger, needs input. */
enum { RUN_HAS_INPUT = 100, RUN_WANTS_INPUT, RUN_NEEDS_INPUT };

typedef enum {
    RECORDING_JOURNAL,  /* text */
    RECORDING_SIGNALS,  /* for each change: signal, time, value */
    RECORDING_EXCHANGE, /* text */
    RECORDING_TRACE,    /* text */
    RECORDING_COVERAGE, /* see inspect/coverage.h */
    RECORDING_KINDS,
} RecordingKind;

typedef enum {
    HALT_NONE,
    HALT_REQUESTED,
    HALT_TRAPPED, /* by a breakpoint, or the end of a step */
    HALT_WATCHED,
    HALT_TROUBLE, /* what would end the run if there were no debugger */
} HaltCause;

typedef enum { TRAP_BREAK, TRAP_WRITE, TRAP_READ, TRAP_ACCESS } TrapKind;

#endif
