/* The instructions that faults strike at, each named once. */
#ifndef FEATURES_FAULTS_PLACES_H
#define FEATURES_FAULTS_PLACES_H

#include "emulator/cpu/instruction_set.h"
#include "emulator/sim/stack.h"

typedef struct {
    uint64_t key;
    FaultPlace named;
    /* For its finder. */
    uint64_t hits;
    uint32_t *overwritten; /* NULL, or for each target one more than the index of such a site */
} Place;

/* The calls that lead to a place. */
typedef struct {
    Backtrace trace;
    GPtrArray *lines;
    FaultPlace *caller; /* the user's own; NULL if that is the place itself, or is not known */
} CallPath;

typedef struct Places Places;

/* `sources` is the folder of the firmware's source files, or NULL. */
Places *places_new(const char *sources);
void places_free(Places *places);

/* It is named by the firmware that is loaded when it is first found. */
Place *places_find(Places *places, const Session *session, Instruction instruction);
/* Likewise, how the CPU has come to the instruction at `pc`, its latest or its next. */
const CallPath *places_find_path(Places *places, const Session *session, uint32_t pc);

#endif
