/* Follows all that the CPU does, for checks, traces and coverage. It is part of a session's state,
 * so a snapshot has a copy. */
#ifndef FEATURES_INSPECT_INSPECTOR_H
#define FEATURES_INSPECT_INSPECTOR_H

#include "emulator/cpu/architecture.h"
#include "emulator/features/inspect/defects.h"

typedef struct Inspector {
    CpuListener listener;
    SramListener sram_listener;
    Session *session;
    const Checks *checks; /* or NULL */
    const MemorySpec *sram;
    const Architecture *architecture;
    const InstructionSet *instructions;
    uint32_t pc;                /* of the latest instruction that was reported */
    uint64_t first_instruction; /* by the board's count */
    Calls calls;
    Defects defects;

    /* Each is NULL unless it is wanted. */
    struct Unwritten *unwritten;
    struct Overflows *overflows;
    struct Writers *writers;
    struct Coverage *coverage;
    struct Trace *trace; /* which is not state, and so is shared */
} Inspector;

/* NULL if it has none. */
Inspector *inspector_of(const Session *session);
/* The same, but makes one if there is none. The board must not have been powered. */
Inspector *inspector_start(Session *session, const Checks *checks);
/* Makes the session's own inspector, or none, the one that is told. */
void inspector_attach(Session *session);
/* What its listener does with each instruction. */
bool inspector_follow(CpuListener *self, const RetiredInstruction *instruction);

/* The offset of an access in SRAM, through its alias too; false if it lies elsewhere. */
static inline bool inspector_in_sram(const Inspector *inspector, const CpuAccess *access,
                                     uint32_t *offset)
{
    const MemorySpec *sram = inspector->sram;

    *offset = access->address - sram->base;
    if (*offset >= sram->size && sram->has_alias) {
        *offset = access->address - sram->alias;
    }
    return *offset <= sram->size - access->size;
}

/* Of texts, each on several lines. A check that has had nothing to look at is one too. */
GPtrArray *inspector_findings(Inspector *inspector);
/* Logs the findings, and fails the trial if it is to fail on them. A check that has had nothing to
 * look at is an error. */
void inspector_judge(Inspector *inspector);

#endif
