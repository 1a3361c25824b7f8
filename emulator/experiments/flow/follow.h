/* Following the firmware's data flow over many runs, and sampling its assets in the same runs. */
#ifndef EXPERIMENTS_FLOW_FOLLOW_H
#define EXPERIMENTS_FLOW_FOLLOW_H

#include "emulator/experiments/flow/values.h"
#include "emulator/experiments/twin.h"

enum { FOLLOW_LEAST_RUNS = 16, FOLLOW_STORAGE = BOOT_FIELDS, FOLLOWED };

typedef struct Follow Follow;

struct Follow {
    Experiment experiment;
    /* Brings the board to where a run starts, with that try's chip and noise. */
    bool (*prepare)(Follow *follow, uint32_t try);
    /* What is followed. False if the firmware refuses; that try is then left out. */
    bool (*run)(Follow *follow);
    void *context;

    Boot boot;              /* whose assets are sampled */
    const Storage *storage; /* NULL if it is not sampled */
    uint8_t *stored;        /* as it is after a run, unless `run` fills it in */
    bool run_stores;
    FlowGraph *graph;
    FlowValues *values;        /* once it has ended, unless there is an obstacle */
    GArray *samples[FOLLOWED]; /* of Sample: for each field of the boot, and the storage */
    uint32_t tries[FLOW_MOST_RUNS];
    uint32_t tried;
    uint64_t length;                 /* of the first run, in instructions */
    uint32_t usual, unusual;         /* tries of that length, and others */
    bool is_refused, may_be_refused; /* if not, that is an obstacle */
    const char *obstacle;            /* or NULL */
};

/* It starts with cold boots under other noise. */
void follow_begin(Follow *follow, Session *session, const Plan *plan);
/* Adds runs until there are so many, or the firmware has refused most. */
void follow_run(Follow *follow, uint32_t runs);
/* Runs the rest. False if there is an obstacle, or the firmware refuses. */
bool follow_finish(Follow *follow);
/* It ends the experiment. */
void follow_clear(Follow *follow);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Follow, follow_clear)

/* Before any run: each is to be on another twin, and samples the storage too. */
void follow_twins(Follow *follow);
bool follow_prepare_twin(Follow *follow, uint32_t try);

/* Knows only what anyone may: the storage, the nonce if asked for, and the public assets. */
void follow_know_public(Follow *follow, bool with_nonce);

typedef struct {
    double bits;
    uint32_t node; /* 0 if the sources themselves have no more */
} Narrowest;

/* Of the unknown values between the sources and those samples. It may set an obstacle. */
Narrowest follow_narrowest(Follow *follow, const GArray *samples);

/* Three results, of a node: where it is in words, its source file, and its line or 0. */
#define PLACE_RESULTS                                                                              \
    {"place", VALUE_TEXT}, {"file", VALUE_TEXT},                                                   \
    {                                                                                              \
        "line", VALUE_NUMBER                                                                       \
    }
void follow_place(const Follow *follow, uint32_t node, Value values[3]);
/* Ends it, and sets the results or else fails the trial on its obstacle. */
bool follow_conclude(Follow *follow, const Results *results, Value *values);

#endif
