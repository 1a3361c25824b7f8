/* The instructions that faults strike at, each named once. */
#ifndef FEATURES_FAULTS_PLACES_H
#define FEATURES_FAULTS_PLACES_H

#include "emulator/cpu/instruction_set.h"
#include "emulator/sim/session.h"

typedef struct {
    uint64_t key;
    FaultPlace named;
    uint64_t hits; /* for its finder to count */
} Place;

typedef struct Places Places;

/* `sources` is the folder of the firmware's source files, or NULL. */
Places *places_new(const char *sources);
void places_free(Places *places);

/* It is named by the firmware that is loaded when it is first found. */
Place *places_find(Places *places, const Session *session, Instruction instruction);

#endif
