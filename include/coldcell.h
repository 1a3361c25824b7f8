/* coldcell as a library. A board runs in a worker process of its own, so firmware cannot harm the
 * program that embeds it. One board is for one thread at a time. */
#ifndef COLDCELL_H
#define COLDCELL_H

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

const char *coldcell_version(void);

typedef struct ColdcellOptions ColdcellOptions;

ColdcellOptions *coldcell_options_new(void);
void coldcell_options_free(ColdcellOptions *options);
/* `name` is a board option ("machine", "chip", "crystal", ...), "state", "target", "scenario",
 * "bridge", "directory", "replay", "check", "puf" or "suppress". Values are spelt as on the command
 * line, and are checked when they are used. A scenario, or a bundled lab's name, gives the board
 * of its first point. */
void coldcell_options_set(ColdcellOptions *options, const char *name, const char *value);
/* FILE or FILE@ADDRESS. */
void coldcell_options_add_firmware(ColdcellOptions *options, const char *file);
void coldcell_options_set_parameter(ColdcellOptions *options, const char *name, const char *value);

typedef struct Coldcell Coldcell;

/* The board powers up when it first has to. With a target, it is enrolled and booted now. */
ColdcellStatus coldcell_open(const ColdcellOptions *options, Coldcell **board);
/* Powers it off, stores its state if it has a folder for that, and frees it whatever happens. */
ColdcellStatus coldcell_close(Coldcell *board);

/* These are called from within the functions that run the board. Log lines are safe to print. */
void coldcell_on_console(Coldcell *board, void (*callback)(void *, const char *bytes, size_t size),
                         void *context);
void coldcell_on_log(Coldcell *board, void (*callback)(void *, const char *line), void *context);

typedef enum {
    COLDCELL_INPUT_QUEUED, /* plenty is waiting for the guest */
    COLDCELL_INPUT_WANTED,
    COLDCELL_INPUT_NEEDED, /* without it, nothing more will happen */
} ColdcellInput;

/* Called as coldcell_run starts and every few milliseconds of host time. It may call coldcell_send,
 * and returns false to stop the run. */
void coldcell_on_poll(Coldcell *board, bool (*callback)(void *, ColdcellInput), void *context);

typedef enum {
    COLDCELL_STOP_TIME,
    COLDCELL_STOP_BOOTS,
    COLDCELL_STOP_MATCH,
    COLDCELL_STOP_IDLE,        /* there is no time limit, and nothing will ever happen again */
    COLDCELL_STOP_EXIT,        /* the guest called exit(0) by semihosting */
    COLDCELL_STOP_INTERRUPTED, /* by the poll callback */
} ColdcellStop;

/* Runs until the first limit; 0 and NULL are no limit. A run without `until` counts its text as
 * read. A guest that never leaves a fault, is in a reset loop or spins on what cannot answer gives
 * COLDCELL_CANNOT_RUN, unless the option "allow" excuses that. One that exits with a failure, or
 * breaks "strict", gives COLDCELL_CHECK_FAILED. */
ColdcellStatus coldcell_run(Coldcell *board, uint64_t nanoseconds, uint64_t boots,
                            const char *until, ColdcellStop *stop);

/* Queues console input. */
ColdcellStatus coldcell_send(Coldcell *board, const void *bytes, size_t size);
ColdcellStatus coldcell_power_cycle(Coldcell *board, uint64_t nanoseconds);

/* One step of the scenario language, as in "reset: pin", or a YAML list of them. */
ColdcellStatus coldcell_step(Coldcell *board, const char *yaml);
/* A variable that a step has set, with bytes as hex. The text lasts until the next such call. */
ColdcellStatus coldcell_variable(Coldcell *board, const char *name, const char **value);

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

/* What the option "check" has found so far, as lines that are safe to print. The text lasts until
 * the next such call, or the next coldcell_variable. */
ColdcellStatus coldcell_findings(Coldcell *board, size_t *count, const char **text);

/* From here to coldcell_test: for a program that shows a board as it runs. */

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
    bool has_memory_bus; /* a probe can reach its SRAM */
} ColdcellDescription;

/* With the symbols of the firmware that is loaded now. It lasts until the next such call. */
ColdcellStatus coldcell_describe(Coldcell *board, const ColdcellDescription **description);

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

/* Events are heard from coldcell_set_up on, and last for the call. */
void coldcell_on_event(Coldcell *board, void (*callback)(void *, const ColdcellEvent *),
                       void *context);

/* Readies one step, to be run a little at a time. `spelt` gets it as a line of a scenario, until
 * the next coldcell_variable or the like. Until it is done, only the functions of this part and
 * coldcell_variable may be called. */
ColdcellStatus coldcell_begin(Coldcell *board, const char *yaml, const char **spelt);
/* Runs it until it is done, or has lasted that long in all. A step that fails is done. How it is
 * cut up changes nothing: stopped after a time, `run` leaves the board as a `run` of that time. */
ColdcellStatus coldcell_advance(Coldcell *board, uint64_t nanoseconds, bool *is_done);
/* Ends it where it is. */
ColdcellStatus coldcell_stop(Coldcell *board);

typedef struct {
    uint64_t passed, failed, errors; /* trials */
    uint64_t points_unmet;           /* points of the sweep that missed `require` */
} ColdcellTally;

/* Runs all of a scenario file on `jobs` workers; 0 is one for each core. */
ColdcellStatus coldcell_test(const char *scenario, const ColdcellOptions *options, uint32_t jobs,
                             ColdcellTally *tally);

#ifdef __cplusplus
}
#endif

#endif
