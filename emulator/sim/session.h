/* A running board with all that a script knows about it: its console, variables and firmware. */
#ifndef SIM_SESSION_H
#define SIM_SESSION_H

#include <signal.h>

#include "emulator/cpu/system.h"
#include "emulator/image/firmware.h"
#include "emulator/result/result.h"
#include "emulator/sim/printout.h"
#include "emulator/sim/transcript.h"

typedef struct Session Session;
typedef struct Group Group;

/* A feature's state in a session, which snapshots copy. It may leave out all but the first two. */
typedef struct {
    void *(*copy)(const void *state);
    void (*free)(void *state);
    void (*attach)(Session *session); /* after each restore, even one that leaves it no state */
    void (*code_changed)(void *state);
    /* From within the guest's instruction. False if the byte is console text. */
    bool (*take_byte)(void *state, Session *session, uint8_t byte, bool *pauses);
    /* Between instructions. True if it had work to do, which may be what a step waits for. */
    bool (*after_run)(void *state, Session *session, bool *is_awaited);
} Extension;

enum { MOST_EXTENSIONS = 4 };

/* How long the effect of an attacker's step may last. */
typedef enum { ATTACK_UNTIL_COLD_BOOT, ATTACK_UNTIL_FLASH, ATTACK_FOR_GOOD } AttackSpan;

/* What the script has claimed, so that waiting for it again waits for the next one. */
typedef struct {
    bool has_powered_up;
    uint64_t standby;
    uint64_t breakpoint_instruction;
    bool is_at_breakpoint;
    uint32_t log_entries;
    uint32_t waits; /* begun so far */
    uint64_t recorded_bytes;
    uint64_t boot;          /* that the unread text is from */
    uint64_t troubled_boot; /* the latest whose trouble has been reported */
    uint32_t line;          /* of the latest step */
    bool is_attacked;
    AttackSpan attack_span;
    uint64_t ram_losses; /* at the latest attacker's step */
    bool is_at_match;    /* no time has passed since the console matched */
    bool missed_reply;   /* a wait for bytes, or on another port, got something else */
    bool can_exit;       /* the firmware has an instruction for that */
} SessionMarks;

typedef struct {
    SessionMarks marks;
    Transcript transcript;
    GArray *variables;
    Records *records;
    GPtrArray *loaded; /* the images in flash */
    GPtrArray *log;    /* the board's log, as lines */
    struct {
        const Extension *type;
        void *state;
    } extensions[MOST_EXTENSIONS];
    uint32_t extension_count;
} SessionState;

/* Stands between the steps and the board, to bring faults in. It calls session_run_system. */
typedef struct RunHook {
    SystemStop (*run)(struct RunHook *self, VTime deadline, uint32_t stop_at);
} RunHook;

/* A debugger of a trial. It runs the system in the session's place, and may halt in either call. */
typedef struct DebugHook {
    SystemStop (*run)(struct DebugHook *self, VTime deadline, uint32_t stop_at);
    void (*fault_strikes)(struct DebugHook *self, const char *text);
} DebugHook;

/* A time as the running step has it in the scenario. */
typedef struct {
    VTime span;
    const char *text;
} WrittenTime;

struct Session {
    System system;
    Board *board;
    SessionState state;

    TrialStatus status;
    Failure failure;
    uint32_t failed_on; /* the Outcome of a wait that failed the trial, or 0 */

    GByteArray *output; /* the raw console, for a client that wants it; else NULL */
    GByteArray *port_output[BOARD_PORTS]; /* likewise, of the other ports */
    bool pauses_at_output;                /* one byte then fills either */
    GString *captured;     /* the start of the text, for a step that wants it; else NULL */
    Printout *printed;     /* for a fault campaign; else NULL */
    RunHook *run_hook;     /* or NULL */
    DebugHook *debug_hook; /* or NULL */
    Group *group;          /* likewise; see group.h */
    WrittenTime written_time;
    void (*on_pause)(struct Session *session);
    /* For a journal; both or neither. */
    void (*on_text)(struct Session *session, uint8_t byte);
    void (*on_log_line)(VTime time, const char *line);
    const volatile sig_atomic_t *interrupted; /* or NULL */
    bool has_injected_fault;
    bool hides_failure; /* nobody will read it, so it need not be described */
    bool watches_for_silence, stops_at_each_byte;
};

typedef struct {
    SystemSnapshot system;
    SessionState state;
    void *others; /* the rest of its group, or NULL */
    void (*forget_others)(void *others);
} SessionSnapshot;

/* A process can make only one. */
Session *session_new(const Machine *machine, const Engine *engine, uint8_t *sram);

/* The session owns the state. */
void session_extend(Session *session, const Extension *type, void *state);
/* NULL if it has none of that type. */
void *session_extension(const Session *session, const Extension *type);

SessionSnapshot *session_save(Session *session);
void session_restore(Session *session, const SessionSnapshot *snapshot);
void session_snapshot_free(SessionSnapshot *snapshot);

/* How it stands, as a trial's result. That borrows from the session. */
TrialResult session_result(Session *session);

/* Puts images into flash, as the experimenter. */
void session_program(Session *session, const GPtrArray *images);

bool session_is_interrupted(const Session *session);
/* The guest was cut off or reset: unread text is dropped, and what comes next starts a line. */
void session_break_line(Session *session);
/* The same, if the board has booted since: what one boot has printed says nothing of the next. */
void session_follow_boot(Session *session);

/* The bytes in the fullest of `output` and `port_output`. */
uint32_t session_output_size(const Session *session);
/* If so, time will not pass until they are emptied. */
bool session_output_is_full(const Session *session);

/* Turns the board's new log entries into lines, while the firmware that they speak of is loaded. */
void session_collect_log(Session *session);
char *session_describe_place(const Session *session, CodePlace place);
char *session_describe_cpu(Session *session);

/* Each ends the trial, and is false. session_fail takes both texts. */
bool session_fail(Session *session, char *expected, char *seen);
bool session_script_error(Session *session, const GError *error);

#endif
