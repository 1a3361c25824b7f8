/* A board and the engine that runs its code, moved through virtual time together. */
#ifndef CPU_SYSTEM_H
#define CPU_SYSTEM_H

#include "emulator/cpu/engine.h"
#include "emulator/cpu/health.h"
#include "emulator/cpu/rtt.h"
#include "emulator/hw/snapshot.h"

typedef enum {
    SYSTEM_DEADLINE,
    SYSTEM_HAPPENED, /* see board->state.happened */
    SYSTEM_BREAKPOINT,
    SYSTEM_WATCHPOINT, /* see `hit` */
    SYSTEM_STEPPED,    /* to `last_instruction` */
    SYSTEM_REFUSED,    /* see `refused` */
    SYSTEM_EXITED,
    SYSTEM_IDLE,               /* with no deadline: nothing will ever happen again */
    SYSTEM_PAUSED,             /* after a fair amount of host work; call again */
    SYSTEM_BEFORE_INSTRUCTION, /* see `pause_before` */
    SYSTEM_ABANDONED,          /* never from system_run: a run hook gives up the wait */
} SystemStop;

typedef struct {
    uint64_t boot; /* the boot that called exit, or 0 */
    uint32_t status;
} GuestExit;

typedef struct System {
    Board *board;
    const Engine *engine;
    uint64_t budget_limit; /* any value gives the same results */
    GuestExit exit;
    uint32_t features_read; /* of semihosting's one file */
    RttProbe rtt;
    Health health;
    Awaited awaited;
    CpuListener *listener;     /* or NULL */
    uint64_t last_instruction; /* by the board's count; UINT64_MAX is none */
    uint64_t pause_before;     /* likewise; it stops only once the CPU is about to execute again */
    bool is_single_stepping;   /* entering an exception then ends the step too */
    bool pauses_after_slice;   /* as `pause_before` does; any access to a device ends that */
    uint32_t faulted_at;       /* the latest instruction to do so */
    bool is_in_host_call;
    Watchpoint hit;
    const char *refused; /* what the engine cannot do */
    uint64_t work;       /* since the last pause */

    /* The engine's run in progress. */
    VTime slice_start, slice_end, slice_instruction_time;
    uint64_t slice_budget; /* or more, if an access has shortened it */
    uint32_t stop_at;
} System;

typedef struct {
    BoardSnapshot *board;
    CpuState cpu;
    GuestExit exit;
    uint32_t features_read;
    RttProbe rtt;
    Health health;
} SystemSnapshot;

/* `system` must stay where it is from here on. */
void system_start(System *system, Board *board, const Engine *engine);

/* Runs to the first instruction boundary at or after `deadline`, or to a BoardEvent in `stop_at`.
 * HAPPENED_TROUBLE always stops it, and does so before a reset that is the trouble. */
SystemStop system_run(System *system, VTime deadline, uint32_t stop_at);

bool system_has_exited(const System *system);
CpuActivity system_activity(const System *system);
/* NULL removes it. */
void system_set_listener(System *system, CpuListener *listener);
/* Brings the listener's counts up to date. */
void system_collect_counts(const System *system);

SystemSnapshot system_save(System *system);
void system_restore(System *system, const SystemSnapshot *snapshot);
/* As board_put_difference. */
bool system_put_difference(GByteArray *difference, System *system, const SystemSnapshot *snapshot);

#endif
