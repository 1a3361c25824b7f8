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
/* `name` is a board option ("machine", "chip", "crystal", ...), "state", "target", "bridge",
 * "directory", "replay", "check", "puf" or "suppress". Values are spelt as on the command line, and
 * are checked when they are used. */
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
 * read. A guest that locks up, is stuck in a fault or spins on what is not modelled gives
 * COLDCELL_CANNOT_RUN, and one that exits with a failure COLDCELL_CHECK_FAILED. */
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
