/* coldcell as a library. A board runs in a worker process of its own, so firmware cannot harm the
 * program that embeds it. One board is for one thread at a time. */
#ifndef COLDCELL_H
#define COLDCELL_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same numbers as the program's exit status. */
typedef enum {
    COLDCELL_OK = 0,
    COLDCELL_CHECK_FAILED = 1,
    COLDCELL_BAD_INPUT = 2,
    COLDCELL_CANNOT_RUN = 3,
} ColdcellStatus;

/* Why this thread's latest failing call failed. It may quote the user's files. */
const char *coldcell_error(void);

/* The release, as in "0.1.0". */
const char *coldcell_version(void);

/* Goes up whenever this header gains something. A library serves any header up to its own number.
 */
#define COLDCELL_API_VERSION 7
uint32_t coldcell_api_version(void);

typedef struct ColdcellOptions ColdcellOptions;

ColdcellOptions *coldcell_options_new(void);
void coldcell_options_free(ColdcellOptions *options);
/* `name` is a board option ("machine", "chip", "crystal", ...), "state", "target", "scenario",
 * "bridge", "directory", "replay", "check", "puf" or "suppress". Values are written as on the
 * command line, and are checked when they are used. A scenario, or a bundled lab's name, gives the
 * board of its first point. "parts", for coldcell_open alone, is a YAML map like a scenario's. */
void coldcell_options_set(ColdcellOptions *options, const char *name, const char *value);
/* For a program that opens many boards in turn. The board takes the process of one that was closed
 * with this option, if that suits, and so opens several times faster. It behaves no differently. Up
 * to four such processes wait until the program ends. */
void coldcell_options_reuse_worker(ColdcellOptions *options, bool reuses);
/* FILE or FILE@ADDRESS. */
void coldcell_options_add_firmware(ColdcellOptions *options, const char *file);
void coldcell_options_set_parameter(ColdcellOptions *options, const char *name, const char *value);

typedef enum { COLDCELL_PIN_FLOATING, COLDCELL_PIN_LOW, COLDCELL_PIN_HIGH } ColdcellLevel;

/* A part of your own, which a board file places with `type: custom`. */

enum { COLDCELL_PART_PINS = 8, COLDCELL_PART_MOST_STATE = 4096 };

/* What each callback gets. It lasts for the call. */
typedef struct {
    void *context;
    /* Zeros at first, and kept through power cuts. Keep all that changes here, with no pointers:
     * snapshots copy it, and each trial of a campaign has its own. */
    void *state;
    uint64_t nanoseconds;
    uint64_t wake_at;            /* set it to have `wake` called then; 0 is never */
    const ColdcellLevel *levels; /* of its pins p0 to p7 */
    ColdcellLevel *drives;       /* set these to drive them; they float at power-up */
} ColdcellPartCall;

/* Set `size` to sizeof(ColdcellPart). Any other member may be 0. The callbacks are called from
 * within the functions that run the board, on their thread, and must not use the board. */
typedef struct {
    size_t size, state_size;
    void *context;
    void (*power_up)(ColdcellPartCall *call);
    /* It is addressed on I2C, or selected on SPI. False ignores the transfer, with no acknowledge.
     */
    bool (*begin)(ColdcellPartCall *call, bool is_read);
    /* The byte that it sends. On SPI each byte is a read and then a write; a bus that is driven by
     * hand also reads ahead, and drops what that call has changed. */
    uint8_t (*read)(ColdcellPartCall *call);
    /* On I2C, false is no acknowledge. */
    bool (*write)(ColdcellPartCall *call, uint8_t byte);
    /* `is_stop` is false for a repeated start. */
    void (*end)(ColdcellPartCall *call, bool is_stop);
    void (*pin_changed)(ColdcellPartCall *call, uint32_t pin);
    void (*wake)(ColdcellPartCall *call);
} ColdcellPart;

/* Copies `part`, for the custom part of that name on any board that these options make. */
void coldcell_options_add_part(ColdcellOptions *options, const char *name,
                               const ColdcellPart *part);

/* For coldcell_open: one of several boards, with the firmware and the board options that `board`
 * has now. Those of `options` itself are then for all, and "focus" names the board that is opened.
 */
void coldcell_options_add_board(ColdcellOptions *options, const char *name,
                                const ColdcellOptions *board);

typedef struct Coldcell Coldcell;

/* The board powers up when it first has to. With a target, it is enrolled and booted now. */
ColdcellStatus coldcell_open(const ColdcellOptions *options, Coldcell **board);
/* Powers it off, stores its state if it has a folder for that, and frees it whatever happens. */
ColdcellStatus coldcell_close(Coldcell *board);
/* Frees it and stores nothing. Both functions accept NULL. */
void coldcell_discard(Coldcell *board);

/* Of several boards, in their order; else it is empty. The list ends with NULL. */
const char *const *coldcell_board_names(const Coldcell *board);
/* One of those, which lasts until the opened one is closed; closing it does nothing. Time passes
 * for all boards together, and they share variables and snapshots. Only the opened one has a
 * debugger, coldcell_sram, coldcell_describe, coldcell_state and cells. */
ColdcellStatus coldcell_board(Coldcell *board, const char *name, Coldcell **named);

/* These are called from within the functions that run the board. Log lines are safe to print. */
void coldcell_on_console(Coldcell *board, void (*callback)(void *, const char *bytes, size_t size),
                         void *context);
void coldcell_on_log(Coldcell *board, void (*callback)(void *, const char *line), void *context);

/* Without a console callback, the library keeps at least the last 1 MiB of output. This moves up
 * to `capacity` of those bytes into `bytes`, oldest first, and returns how many. */
size_t coldcell_receive(Coldcell *board, void *bytes, size_t capacity);

typedef enum {
    COLDCELL_INPUT_QUEUED, /* plenty is waiting for the guest */
    COLDCELL_INPUT_WANTED,
    COLDCELL_INPUT_NEEDED, /* without it, nothing more will happen */
} ColdcellInput;

/* Called as coldcell_run starts and every few milliseconds of host time. It may send input and use
 * pins, memory and the debugger. It returns false to stop the run. */
void coldcell_on_poll(Coldcell *board, bool (*callback)(void *, ColdcellInput), void *context);
/* In that callback: true if input was needed, and nothing has been sent, driven, written or resumed
 * since. The run then stops when the callback returns. */
bool coldcell_needs_input(const Coldcell *board);

/* While `*flag` is not 0, a step that is running ends early with COLDCELL_CANNOT_RUN. A signal
 * handler may set it. NULL removes the flag. */
void coldcell_set_interrupt_flag(Coldcell *board, const volatile sig_atomic_t *flag);
/* With such a flag, this is called about 20 times a second while a call waits for the board. It is
 * for a language that handles signals only in its own code. It must not use the board. */
void coldcell_on_wait(Coldcell *board, void (*callback)(void *), void *context);

typedef enum {
    COLDCELL_STOP_TIME,
    COLDCELL_STOP_BOOTS,
    COLDCELL_STOP_MATCH,
    COLDCELL_STOP_IDLE,        /* there is no time limit, and nothing will ever happen again */
    COLDCELL_STOP_EXIT,        /* the guest called exit(0) by semihosting */
    COLDCELL_STOP_INTERRUPTED, /* by the poll callback */
    COLDCELL_STOP_HALTED,      /* for the debugger; see coldcell_halt_status */
} ColdcellStop;

/* Runs until the first limit; 0 and NULL are no limit. A run without `until` counts its text as
 * read. A guest that never leaves a fault, is in a reset loop or spins on what cannot answer gives
 * COLDCELL_CANNOT_RUN, unless the option "allow" excuses that. One that exits with a failure, or
 * breaks "strict", gives COLDCELL_CHECK_FAILED. */
ColdcellStatus coldcell_run(Coldcell *board, uint64_t nanoseconds, uint64_t boots,
                            const char *until, ColdcellStop *stop);
/* Runs one slice of a longer run, so the guest's health is not checked when the time is up. */
ColdcellStatus coldcell_run_slice(Coldcell *board, uint64_t nanoseconds, ColdcellStop *stop);
/* Checks the guest's health, as the end of coldcell_run does. */
ColdcellStatus coldcell_check_health(Coldcell *board);

/* Queues console input. */
ColdcellStatus coldcell_send(Coldcell *board, const void *bytes, size_t size);

/* Connects to a serial port by the name that steps give it, such as "usart2". From here on its
 * bytes go to the callback, which replaces any earlier one. `*port` is its number; 0 is the
 * console. */
ColdcellStatus coldcell_open_port(Coldcell *board, const char *name,
                                  void (*callback)(void *, const char *bytes, size_t size),
                                  void *context, uint32_t *port);
/* Queues input for it. `waiting` may be NULL; it gets how many bytes the guest has yet to take. */
ColdcellStatus coldcell_send_to_port(Coldcell *board, uint32_t port, const void *bytes, size_t size,
                                     size_t *waiting);

ColdcellStatus coldcell_power_cycle(Coldcell *board, uint64_t nanoseconds);

/* One step of the scenario language, as in "reset: pin", or a YAML list of them. */
ColdcellStatus coldcell_step(Coldcell *board, const char *yaml);
/* A variable that a step has set, with bytes as hex. The text lasts until the next such call. */
ColdcellStatus coldcell_variable(Coldcell *board, const char *name, const char **value);

typedef enum {
    COLDCELL_VALUE_TRUTH,
    COLDCELL_VALUE_INTEGER,
    COLDCELL_VALUE_REAL,
    COLDCELL_VALUE_TEXT,
    COLDCELL_VALUE_BYTES,
} ColdcellValueType;

typedef struct {
    const char *name;
    ColdcellValueType type;
    double number;        /* a truth is 0 or 1 */
    const uint8_t *bytes; /* text or bytes, unchanged; or an integer's exact digits */
    size_t size;
    bool is_series; /* it is a record, and a trial can have several of that name */
} ColdcellValue;

/* The variables that the latest coldcell_step names as its results. The list ends with NULL, and
 * lasts until the next step. */
const ColdcellValue *const *coldcell_step_results(const Coldcell *board);
/* The name of each kind of step in turn, and a line about it; NULL just past the last. */
const char *coldcell_step_kind(uint32_t index, const char **help);
/* Judges the board as the end of a trial does: `never`, the guest's health and the option "check".
 */
ColdcellStatus coldcell_finish(Coldcell *board);

/* The board's SRAM, live and read-only, until the board is closed. */
const uint8_t *coldcell_sram(const Coldcell *board, size_t *size);

/* After a restore, the board does exactly what it did after the save, noise included. */
ColdcellStatus coldcell_save(Coldcell *board, uint64_t *snapshot);
ColdcellStatus coldcell_restore(Coldcell *board, uint64_t snapshot);
ColdcellStatus coldcell_forget(Coldcell *board, uint64_t snapshot);

typedef struct {
    uint64_t instructions;
    uint64_t boots;
    uint64_t nanoseconds;
} ColdcellStats;

ColdcellStatus coldcell_stats(Coldcell *board, ColdcellStats *stats);
/* What the board's devices have counted, as lines. The text lasts as coldcell_variable's does. */
ColdcellStatus coldcell_counters(Coldcell *board, const char **text);

/* What the option "check" has found so far, as lines that are safe to print. The text lasts until
 * the next such call, or the next coldcell_variable. */
ColdcellStatus coldcell_findings(Coldcell *board, size_t *count, const char **text);

/* Memory, registers and pins. These take no virtual time. */

typedef enum {
    COLDCELL_MEMORY_SRAM,
    COLDCELL_MEMORY_FLASH,
    COLDCELL_MEMORY_SETTINGS, /* small and non-volatile, such as option bytes */
    COLDCELL_MEMORY_EXTERNAL, /* behind a device, with no address */
} ColdcellMemoryKind;

typedef struct {
    const char *name;
    ColdcellMemoryKind kind;
    uint32_t address, size, page_size;
} ColdcellMemory;

typedef struct {
    const char *name;
    uint32_t bits;
    const char *gdb_type, *gdb_feature; /* as in GDB's target descriptions */
} ColdcellRegister;

/* Its lists end with NULL. */
typedef struct {
    const char *name;
    const char *architecture; /* as GDB names it */
    bool is_big_endian;
    uint32_t nominal_mv;
    const ColdcellMemory *const *memories;
    const ColdcellRegister *const *registers;
} ColdcellMachine;

/* It lasts until the board is closed. */
const ColdcellMachine *coldcell_machine(const Coldcell *board);

/* Of the firmware that is loaded now. A function's address has no Thumb bit. `size` may be NULL. */
ColdcellStatus coldcell_symbol(Coldcell *board, const char *name, uint32_t *address,
                               uint32_t *size);

/* As `via` in the steps `read` and `write`. Nothing blocks the oracle. */
typedef enum {
    COLDCELL_VIA_ORACLE,
    COLDCELL_VIA_DEBUG,
    COLDCELL_VIA_SOFTWARE,
    COLDCELL_VIA_BUS,
} ColdcellVia;

/* Within one memory, or of peripheral registers. Flash is written as a programmer would write it.
 * What a protection refuses gives COLDCELL_CHECK_FAILED. */
ColdcellStatus coldcell_read(Coldcell *board, ColdcellVia via, uint32_t address, void *bytes,
                             size_t size);
ColdcellStatus coldcell_write(Coldcell *board, ColdcellVia via, uint32_t address, const void *bytes,
                              size_t size);

/* Through the debug port: if that is locked, they give COLDCELL_CHECK_FAILED and read zeros. "pc"
 * names the program counter of any CPU. */
ColdcellStatus coldcell_read_register(Coldcell *board, const char *name, uint64_t *value);
ColdcellStatus coldcell_write_register(Coldcell *board, const char *name, uint64_t value);
/* The first `count` of the machine's registers. */
ColdcellStatus coldcell_read_registers(Coldcell *board, uint64_t *values, size_t count);

/* Pins are named as in steps, such as "PA0". COLDCELL_PIN_FLOATING stops driving one. */
ColdcellStatus coldcell_drive_pin(Coldcell *board, const char *name, ColdcellLevel level);
ColdcellStatus coldcell_read_pin(Coldcell *board, const char *name, ColdcellLevel *level);

/* The debugger. A halt stops the whole board, and its time. */

/* Halts the board. The other functions of this part need an attached debugger. */
ColdcellStatus coldcell_attach(Coldcell *board);
/* Removes all breakpoints, and resumes. */
ColdcellStatus coldcell_detach(Coldcell *board);
ColdcellStatus coldcell_halt(Coldcell *board);

typedef enum {
    COLDCELL_RESUME_SINGLE_STEP = 1 << 0, /* halt after one instruction */
    COLDCELL_RESUME_RETRIGGER = 1 << 1,   /* do not step over a breakpoint at this instruction */
} ColdcellResumeFlag;

/* Lets coldcell_run go on. `flags` is 0, or ColdcellResumeFlags. */
ColdcellStatus coldcell_resume(Coldcell *board, uint32_t flags);

typedef enum {
    COLDCELL_BREAK_EXECUTE,
    COLDCELL_BREAK_WRITE,
    COLDCELL_BREAK_READ,
    COLDCELL_BREAK_ACCESS,
} ColdcellBreakKind;

/* A breakpoint halts coldcell_run before the instruction, and fails a step that meets it. Up to 256
 * can be set. `size` is that of the watched data, 1 MiB at most, and is ignored for code. Setting
 * one twice, or removing one that is not set, does nothing. */
ColdcellStatus coldcell_add_breakpoint(Coldcell *board, ColdcellBreakKind kind, uint32_t address,
                                       uint32_t size);
ColdcellStatus coldcell_remove_breakpoint(Coldcell *board, ColdcellBreakKind kind, uint32_t address,
                                          uint32_t size);

typedef enum {
    COLDCELL_HALT_NONE,
    COLDCELL_HALT_REQUESTED,
    COLDCELL_HALT_BREAKPOINT, /* or the end of a single step */
    COLDCELL_HALT_WATCHPOINT,
    COLDCELL_HALT_FAULT, /* anything that would fail the run if no debugger were attached */
} ColdcellHaltCause;

typedef struct {
    ColdcellHaltCause cause;
    ColdcellBreakKind watch_kind; /* these two are of COLDCELL_HALT_WATCHPOINT */
    uint32_t watch_address;
    const char *message; /* safe to print; may be "" */
} ColdcellHalt;

/* It lasts until the next such call. */
ColdcellStatus coldcell_halt_status(Coldcell *board, const ColdcellHalt **halt);

/* From here to coldcell_stop: for a program that shows a board as it runs. */

/* Once, before anything else that runs the board: does the scenario's setup, if there is one. Steps
 * then go as in its first trial, and in an exercise they must keep to its rules. */
ColdcellStatus coldcell_set_up(Coldcell *board);

typedef enum { COLDCELL_BANK, COLDCELL_SYMBOL, COLDCELL_ASSET } ColdcellRegionKind;

typedef struct {
    ColdcellRegionKind kind;
    const char *name;
    uint32_t offset, size; /* in coldcell_sram */
    uint32_t address;
} ColdcellRegion;

/* Its lists of texts end with NULL, and its texts may be the user's. */
typedef struct {
    const char *machine, *title;
    const char *goal;         /* of an exercise; else "" */
    const char *header;       /* a scenario for this board, up to and with "steps:" */
    const char *const *steps; /* the scenario's own, each on one line */
    const char *const *leds, *const *buttons; /* their pins; a button pulls its pin low */
    const ColdcellRegion *regions;            /* in order of kind */
    size_t region_count;
    uint64_t chip;
    uint32_t nominal_mv, resets_below_mv;
    bool has_memory_bus;      /* a probe can reach its SRAM */
    const char *seed_pattern; /* an exercise's `seeds`; else "" */
    const char *const *displays;
    /* The names of parts. In ColdcellState, their bits follow those of the pins above. */
    const char *const *led_parts, *const *button_parts;
} ColdcellDescription;

/* With the symbols of the firmware that is loaded now. It lasts until the next such call. */
ColdcellStatus coldcell_describe(Coldcell *board, const ColdcellDescription **description);

typedef struct {
    uint32_t width, height;
    const uint8_t *dots; /* a byte for each, row by row from the top left; 1 is lit */
    size_t dot_count;
    const char *text; /* its rows of characters, if it has such; else "" */
} ColdcellDisplay;

/* What the part of that name shows. It lasts until the next such call. */
ColdcellStatus coldcell_display(Coldcell *board, const char *name, const ColdcellDisplay **display);

typedef enum { COLDCELL_POWER_OFF, COLDCELL_POWER_STANDBY, COLDCELL_POWER_ON } ColdcellPower;

typedef struct {
    ColdcellStats stats;
    ColdcellPower power;
    uint32_t supply_mv;
    double celsius;
    uint32_t leds, buttons; /* a bit for each that is lit, or pressed */
    uint64_t wear_version;  /* the same, as long as wear is */
} ColdcellState;

ColdcellStatus coldcell_state(Coldcell *board, ColdcellState *state);

typedef enum {
    /* A bit for each cell. Those without power count as if it came back now. */
    COLDCELL_CELLS_VALUE,
    COLDCELL_CELLS_CHANGED, /* since the start of the boot before this one */
    COLDCELL_CELLS_LOST,    /* in the latest time without power */
    COLDCELL_CELLS_READ,    /* what the CPU would read, through caches and encryption */
    /* A byte for each cell, bit 0 first. */
    COLDCELL_CELLS_CHANCE, /* of powering up as 1, in 256ths */
    COLDCELL_CELLS_WEAR,   /* 128 + 127 d / (|d| + 0.01), with d as ColdcellCell's drift */
} ColdcellLayer;

/* Of `size` bytes of coldcell_sram, 1 MiB at most. It needs coldcell_set_up. */
ColdcellStatus coldcell_cells(Coldcell *board, ColdcellLayer layer, uint32_t offset, uint32_t size,
                              uint8_t *cells);

typedef struct {
    bool value, is_changed, is_lost;
    double chance;
    double drift; /* toward 1, by wear since it was new to you, in deviations of the mismatch */
} ColdcellCell;

/* `number` is a byte's offset times 8, plus the bit. */
ColdcellStatus coldcell_cell(Coldcell *board, uint32_t number, ColdcellCell *cell);

typedef enum { COLDCELL_EVENT_SUPPLY, COLDCELL_EVENT_BOOT, COLDCELL_EVENT_I2C } ColdcellEventKind;

typedef struct {
    ColdcellEventKind kind;
    uint64_t nanoseconds;
    uint32_t supply_mv;
    const char *text;     /* a boot's cause; or what a transfer means, if a part can say */
    const uint8_t *bytes; /* of a transfer, with its address byte first */
    size_t size;
    bool is_answered; /* whether that byte was acknowledged */
} ColdcellEvent;

/* Events are reported from coldcell_set_up on, and last for the call. */
void coldcell_on_event(Coldcell *board, void (*callback)(void *, const ColdcellEvent *),
                       void *context);

/* Starts a step without running it; call coldcell_advance to run it. `line` gets it as a line of a
 * scenario, until the next coldcell_variable or the like. Until it is done, only the functions of
 * this part and coldcell_variable may be called. */
ColdcellStatus coldcell_begin(Coldcell *board, const char *yaml, const char **line);
/* Runs it until it is done, or has lasted that long in all. A step that fails is done. How it is
 * cut up changes nothing: stopped after a time, `run` leaves the board as a `run` of that time. */
ColdcellStatus coldcell_advance(Coldcell *board, uint64_t nanoseconds, bool *is_done);
/* Ends it where it is. */
ColdcellStatus coldcell_stop(Coldcell *board);

/* Campaigns and audits. */

typedef struct {
    uint64_t passed, failed, errors; /* trials */
    uint64_t points_unmet;           /* points of the sweep that missed `require` */
} ColdcellTally;

/* Runs all of a scenario file on `jobs` workers; 0 is one for each core. */
ColdcellStatus coldcell_test(const char *scenario, const ColdcellOptions *options, uint32_t jobs,
                             ColdcellTally *tally);

/* Its lists end with NULL, and a text that does not apply is "". It lasts for the callback. */
typedef struct {
    const char *scenario; /* its path */
    uint64_t number;      /* from 1, across the sweep */
    uint64_t chip;
    ColdcellStatus status; /* COLDCELL_BAD_INPUT: a step had an error; CANNOT_RUN: it crashed */
    ColdcellStats stats;
    const char *const *parameters; /* names and values in turn */
    const char *const *records;    /* likewise, with a pair for each value that was recorded */
    const char *const *log;
    uint32_t line; /* of the step that failed, or 0 */
    const char *step, *expected, *seen;
    const char *fault, *fault_class;    /* what a fault campaign injected, and its effect */
    const char *replay;                 /* the shell command that runs it again */
    const ColdcellValue *const *values; /* the records, with their types */
} ColdcellTrial;

/* Set `size` to sizeof(ColdcellCampaign). Any other member may be 0. */
typedef struct {
    size_t size;
    uint32_t jobs;       /* 0 is one for each core */
    uint64_t max_trials; /* as --trials */
    uint64_t only_trial; /* as --trial */
    /* Gets each trial in order, on the caller's thread. False stops with COLDCELL_CANNOT_RUN. */
    bool (*on_trial)(void *context, const ColdcellTrial *trial);
    void *context;
    /* Gets the trials that have ended and those in all, about ten times a second. False stops. */
    bool (*on_progress)(void *context, uint64_t done, uint64_t total);
} ColdcellCampaign;

/* As coldcell_test. `campaign` and `tally` may be NULL. */
ColdcellStatus coldcell_run_campaign(const char *scenario, const ColdcellOptions *options,
                                     const ColdcellCampaign *campaign, ColdcellTally *tally);

typedef enum {
    COLDCELL_DOES_NOT_APPLY,
    COLDCELL_RESISTED,
    COLDCELL_UNDECIDED, /* no harm was done, but some trials were left out */
    COLDCELL_NOT_TESTED,
    COLDCELL_VULNERABLE,
} ColdcellVerdict;

typedef struct {
    const char *file, *title;
    ColdcellVerdict verdict;
    const char *summary;
    uint64_t trials, harmed;
    const char *replay; /* runs the first trial that did harm or had an error; else "" */
} ColdcellAttack;

typedef struct {
    const char *id, *title; /* "T0" and so on */
    ColdcellVerdict verdict;
    bool is_accepted; /* it is vulnerable, and the target accepts that */
    const char *summary;
    const ColdcellAttack *const *attacks; /* ends with NULL */
} ColdcellThreat;

typedef struct {
    const char *title;
    ColdcellVerdict verdict;              /* the worst of the threats that are not accepted */
    const ColdcellThreat *const *threats; /* ends with NULL */
} ColdcellAudit;

/* Audits the option "target". If that is firmware, or only firmware is given, a target is drafted
 * first, and the option "enrol" may name a program that enrols the chip. `threats` lists attack
 * files and folders and ends with NULL; a NULL list is the bundled attacks. The status is that of
 * `coldcell audit`. `*audit` is set, to be freed, if the attacks ran, and is otherwise NULL. Its
 * texts are safe to print. */
ColdcellStatus coldcell_audit(const ColdcellOptions *options, const char *const *threats,
                              const ColdcellCampaign *campaign, ColdcellAudit **audit);
void coldcell_audit_free(ColdcellAudit *audit);

#ifdef __cplusplus
}
#endif

#endif
