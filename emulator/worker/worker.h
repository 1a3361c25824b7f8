/* The process that holds an engine. protocol.h has what it is asked and what it answers. */
#ifndef WORKER_WORKER_H
#define WORKER_WORKER_H

#include "emulator/protocol/protocol.h"
#include "emulator/scenario/steps.h"

enum { MOST_BREAKPOINTS = 256 };

typedef struct {
    bool is_attached, is_single_stepping, is_stepping_over;
    bool is_of_trial; /* then the guest must not notice it */
    ColdcellHaltCause halt;
    ColdcellHaltCause resumed_from; /* if its breakpoint is yet to be stepped over */
    char *fault;                    /* describes the halt, or NULL */
    Breakpoint breakpoints[MOST_BREAKPOINTS];
    bool is_disabled[MOST_BREAKPOINTS]; /* while stepping over */
    uint32_t count;
} Debugger;

typedef struct {
    RequestKind request; /* the latest */
    bool is_answered;
    uint32_t addressee; /* of that request; see ADDRESSEE_SHIFT */

    Session *session;
    SessionSnapshot *factory;
    ImageCache *images;
    Plan *plan;
    GBytes *stored_state;
    uint64_t stored_chip;
    bool client_ignores_sram;
    DebugHook *debug_hook; /* for its session, or NULL */

    /* A board that is driven a step at a time. */
    VTime run_end;
    uint64_t last_boot;
    bool run_is_slice; /* the next run goes on past `run_end` */
    bool run_takes_turns, run_is_controlled;
    Pattern *until;
    GPtrArray *snapshots;
    guint log_lines_sent;
    Debugger debugger;
    bool has_had_debugger;

    /* The same board, watched. */
    char *header;                     /* see ColdcellDescription */
    GPtrArray *own_steps;             /* likewise */
    struct EventForwarder *forwarder; /* NULL until it is set up */
    GArray *begun;                    /* the step that is ready or under way, or NULL */

    Scenario *scenario; /* that board's too, or NULL */

    /* Trials. */
    uint64_t point;
    SessionSnapshot *after_setup; /* NULL if the setup failed */
    struct FaultSpace *faults;    /* NULL without faults, or if the setup failed */
    GHashTable *prepared;         /* snapshots after target_prepare, by fingerprint */
} Worker;

/* One that succeeds without calling worker_answer is answered with zeros. */
typedef bool RequestHandler(Worker *worker, const Message *request, GError **error);

RequestHandler worker_open, worker_begin_run, worker_run, worker_check_health, worker_send,
    worker_open_port, worker_steps, worker_variable, worker_finish, worker_power_cycle, worker_save,
    worker_restore, worker_forget, worker_stats, worker_findings, worker_shut_down, worker_recycle;
RequestHandler worker_set_up, worker_describe, worker_state, worker_cells, worker_cell,
    worker_begin, worker_advance, worker_stop;
RequestHandler worker_display, worker_join;
RequestHandler worker_symbol, worker_read, worker_write, worker_registers, worker_set_register,
    worker_drive_pin, worker_read_pin;
RequestHandler worker_attach, worker_halt, worker_resume, worker_halt_status, worker_breakpoint;
RequestHandler worker_record, worker_end_recording, worker_scenario, worker_trials,
    worker_count_faults, worker_debug_trial, worker_continue_trial;

/* Answers the latest request, and is true. */
bool worker_answer(Worker *worker, const Message *answer);
/* Serves requests until a REQUEST_ADVANCE, whose span it gives, or a REQUEST_STOP, which makes it
 * false. That request is left unanswered. */
bool worker_wait_for_resume(Worker *worker, VTime *span);
/* Likewise, until a REQUEST_CONTINUE_TRIAL, whose number it gives. */
uint64_t worker_wait_to_continue(Worker *worker);

/* Keeps the header and steps for its description, while its plan still has its parameters. */
void worker_keep_source(Worker *worker, const Overrides *overrides);
/* Makes the session's failure an error, and is false. */
bool worker_report_failure(const Worker *worker, GError **error);
/* False if they fail, or leave the guest unhealthy. */
bool worker_run_steps(Worker *worker, const GArray *steps);
/* Lets the features add their findings to a trial's verdict. */
void worker_judge(Worker *worker);
/* One step, or a list of them. */
GArray *worker_compile(Worker *worker, const Node *node, GError **error);

void worker_end_run(Worker *worker);

/* True if the outcome was the debugger's business, which may have halted the board. */
bool debugger_handles(Worker *worker, Outcome outcome);
/* After a resume, the breakpoint that halted the board is disabled for one instruction. */
void debugger_begin_step_over(Worker *worker);
void debugger_end_step_over(Worker *worker);
/* Gives the engine the breakpoints, or takes them back. */
void debugger_arm(Worker *worker, bool is_armed);
/* With a message, which may be NULL. */
void debugger_halt(Worker *worker, ColdcellHaltCause cause, const char *message);
/* A snapshot neither attaches nor detaches a debugger. */
void debugger_follow_restore(Worker *worker);

/* Starts what the client has asked to be recorded, on a board that is not yet powered. */
void recording_start(Session *session);
void recording_flush(void);
/* With several boards, the journal's lines name theirs, and are merged as the trial ends. */
void recording_name_board(const char *name, bool merges);
void recording_merge(Reader *lines);
bool recording_has_journal(void);
/* Also sends a line that the guest has not ended. */
void recording_end(Session *session);

/* Makes the board that the worker's plan describes, not yet powered. */
bool worker_make_board(Worker *worker, GError **error);

/* Starts the other boards of the plan, if this is the one in focus; and ends them. */
bool worker_gather_peers(Worker *worker, GError **error);
void worker_dismiss_peers(Worker *worker);
/* Also has those compile them, so that all number them alike. They are the addressee's. */
Document *worker_parse_steps(Worker *worker, const char *text, GError **error);
/* Has the addressee's worker answer the latest request. */
RequestHandler worker_forward;
/* Brings the other boards to this one's time, and relays what they have for the client. False if
 * one has failed. */
bool worker_settle_peers(Worker *worker);
void worker_relay_peers(void);
void worker_serve(Worker *worker, Reader message);

/* Has the client play custom parts, and write the files that steps save. */
void worker_serve_parts(Worker *worker);
/* Sends that, and waits for the bytes that answer it; NULL after an error. */
GBytes *worker_ask_client(ReplyKind kind, const Message *body, GError **error);

/* Sends the console text and log lines that the client has not had. */
void worker_flush(Worker *worker);
/* Both exit if the client has gone. */
void worker_notify(ReplyKind kind, const Message *body);
void worker_reply(const GByteArray *message);

#endif
