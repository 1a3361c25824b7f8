/* The board under test. Everything that happens to it is a step of the scenario language, time's
 * passing too, so the list of them replays it exactly. */
#ifndef LAB_EXPERIMENT_H
#define LAB_EXPERIMENT_H

#include "emulator/lab/history.h"
#include "emulator/lab/lab.h"

typedef struct {
    char *text;     /* NULL if none is under way */
    bool is_idling; /* it only lets time pass, until something else is asked for */
    bool is_scripted;
    bool is_held; /* paused in its middle; any other step is seen to its end */
    uint64_t elapsed_ns, snapshot;
    HistoryMark mark;
} ActiveStep;

typedef struct {
    Coldcell *board;
    const ColdcellDescription *description;
    ColdcellState state;
    History history;
    uint64_t changes; /* goes up whenever the board may have changed */

    GPtrArray *done; /* steps */
    GQueue waiting;  /* likewise */
    ActiveStep active;
    size_t played; /* of the scenario's own steps */
    bool is_running;
    bool wants_next; /* of those, though it is paused */
    double speed;    /* virtual time to real */
    uint64_t longest_slice_ns;
    char *failure; /* why the latest step was undone; the caller's to clear */
} Experiment;

Experiment *experiment_open(const LabSettings *settings, GError **error);
void experiment_free(Experiment *experiment);

/* Has it done as soon as the steps before it are, even while paused. */
void experiment_do(Experiment *experiment, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Undoes the step under way, and drops those that wait. False if there is none. */
bool experiment_cancel(Experiment *experiment);

void experiment_pause(Experiment *experiment, bool pauses);
/* Goes on for a moment, and pauses. */
void experiment_run_briefly(Experiment *experiment, uint64_t real_ns);
/* Pauses after the step under way, or else after the scenario's next one. */
void experiment_play_next(Experiment *experiment);

/* Whether experiment_advance would do anything. */
bool experiment_is_busy(const Experiment *experiment);
void experiment_advance(Experiment *experiment, uint64_t real_ns);

/* All that is done, as a scenario, to be freed. A step under way is first undone. */
char *experiment_scenario(Experiment *experiment);

#endif
