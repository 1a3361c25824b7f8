/* The process that holds an engine. protocol.h has what it is asked and what it answers. */
#ifndef WORKER_WORKER_H
#define WORKER_WORKER_H

#include "emulator/protocol/protocol.h"
#include "emulator/scenario/steps/steps.h"

typedef struct {
    Session *session;
    SessionSnapshot *factory;
    ImageCache *images;
    Plan *plan;
    GBytes *stored_state;
    uint64_t stored_chip;

    /* A board that is driven a step at a time. */
    VTime run_end;
    uint64_t last_boot;
    bool run_goes_on; /* past `run_end`, in the next run */
    Pattern *until;
    GPtrArray *snapshots;
    guint log_lines_sent;
    HaltCause halt;
    char *trouble; /* behind HALT_TROUBLE */

    /* The same board, watched. */
    char *header;              /* see ColdcellDescription */
    GPtrArray *own_steps;      /* likewise */
    struct Onlooker *onlooker; /* NULL until it is set up */
    GArray *begun;             /* the step that is ready or under way, or NULL */

    Scenario *scenario; /* that board's too, or NULL */

    /* Trials. */
    uint64_t point;
    SessionSnapshot *after_setup; /* NULL if the setup failed */
    struct FaultSpace *faults;    /* NULL without faults, or if the setup failed */
    GHashTable *prepared;         /* snapshots after subject_prepare, by fingerprint */
} Worker;

typedef bool RequestHandler(Worker *worker, Reader *request, GByteArray *reply, GError **error);

RequestHandler worker_open, worker_begin_run, worker_run, worker_judge, worker_send, worker_steps,
    worker_variable, worker_power_cycle, worker_save, worker_restore, worker_forget, worker_stats,
    worker_findings, worker_shut_down, worker_attach, worker_halt, worker_resume, worker_halt_cause,
    worker_registers, worker_set_register, worker_read, worker_write, worker_trap, worker_record,
    worker_end_recording, worker_scenario, worker_trials, worker_count_faults;
RequestHandler worker_describe, worker_state, worker_cells, worker_cell, worker_advance,
    worker_stop, worker_begin, worker_set_up;

/* Notes how the board was asked for, while its plan still has its parameters. */
void worker_note_origin(Worker *worker, const Overrides *overrides);
/* Answers a request of that kind. */
void worker_serve(Worker *worker, RequestKind kind, Reader *request);
/* Makes the session's failure an error, and is false. */
bool worker_report_failure(const Worker *worker, GError **error);
/* False if they fail, or leave the guest in trouble. */
bool worker_run_steps(Worker *worker, const GArray *steps);
/* One step, or a list of them. */
GArray *worker_compile(Worker *worker, const Node *node, GError **error);

void worker_end_run(Worker *worker);
/* Halts the board if a debugger is there to be told of the outcome. */
bool worker_halts_on(Worker *worker, Outcome outcome);

/* Starts what the client has asked to be recorded, on a board that is not yet powered. */
void recording_start(Session *session);
void recording_flush(void);
/* Also sends a line that the guest has not ended. */
void recording_end(Session *session);

/* Makes the board that the worker's plan describes, not yet powered. */
bool worker_make_board(Worker *worker, GError **error);

/* Sends the console text and log lines that the client has not had. */
void worker_flush(Worker *worker);
/* Exits if the client has gone. */
void worker_reply(const GByteArray *message);

#endif
