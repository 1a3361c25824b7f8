/* Whether a guest is in trouble: in a handler that it never leaves, in a reset loop, or spinning on
 * a register that cannot answer. This file only finds that out; a session decides what follows. */
#ifndef CPU_HEALTH_H
#define CPU_HEALTH_H

#include "emulator/cpu/engine.h"

enum { ALL_TROUBLES = (1 << TROUBLES) - 1 };

typedef struct {
    TroubleKind kind;
    CodePlace place;
    char text[256];     /* what comes before the place */
    const char *remark; /* and after it */
} Trouble;

/* From a fault until its handler has returned for good. */
typedef struct {
    uint64_t number;
    CodePlace place;
    char description[160];
    bool is_active, was_raised;
    uint32_t retries;        /* returns to the same instruction, which faulted again at once */
    uint64_t returned_after; /* instructions */
    VTime returned_at;
    VTime overdue_at; /* VTIME_NEVER unless it may still become trouble */
} FaultEpisode;

typedef struct {
    uint64_t boot; /* that the next five are about */
    FaultEpisode fault;
    bool has_locked_up, has_ended;
    bool was_prompted; /* by input or a step, so that it may have been asked to reset */
    uint32_t input_waiting;

    uint32_t resets_in_a_row;
    uint32_t prompted_resets;  /* in a row, which only input or a step excused */
    VTime reset_at, boot_time; /* of the latest own reset, and since the one before */
    uint32_t seen;             /* a bit for each TroubleKind so far */
    uint64_t troubles;         /* so far */
    Trouble latest;
} Health;

/* What the script is doing while time passes. */
typedef enum { AWAITS_NOTHING, AWAITS_SOMETHING, AWAITS_RESET } Awaited;

struct System;

/* For the run loop. Trouble becomes `latest`, and is a HAPPENED_TROUBLE. */
void health_follow_boot(struct System *system);
void health_on_fault(struct System *system, CodePlace place, uint64_t instructions, VTime time);
void health_on_return(struct System *system, uint64_t instructions, VTime time);
/* The guest has come to its reset vector with no reset: by a jump, or through the padding below. */
void health_on_restart(struct System *system, bool is_from_below);
void health_check(struct System *system, CpuActivity activity);
/* Before a reset or standby that the board wants. True, once, if that is trouble. */
bool health_check_boot_end(struct System *system);

void health_note_prompt(struct System *system);

/* For a run that ends here: whether the guest is in trouble of one of those kinds, which is then
 * `latest`. It may run ahead on a snapshot. */
bool health_look_ahead(struct System *system, uint32_t kinds);
/* The status with which the guest exits by that time if it is left alone, or 0. */
uint32_t health_foresee_exit(struct System *system, VTime deadline);
/* What may be wrong just now, to explain a wait that timed out. */
bool health_suspect(const struct System *system, Trouble *trouble);
/* Whether the guest is certain to do nothing more unless it is reset. It too may run ahead. */
bool health_is_hung(struct System *system);

#endif
