/* Lines that tell of each instruction, call, load and store. */
#ifndef FEATURES_INSPECT_TRACE_H
#define FEATURES_INSPECT_TRACE_H

#include "emulator/features/inspect/inspector.h"

typedef enum { TRACE_INSTRUCTIONS, TRACE_CALLS, TRACE_MEMORY, TRACE_KINDS } TraceKind;

typedef struct Trace Trace;

/* `kinds` has a bit for each TraceKind. `put` gets many records at once; see trace_records.h. */
Trace *trace_new(uint32_t kinds, void (*put)(const void *records, size_t size));
void trace_flush(Trace *trace);
void trace_forget_code(Trace *trace);
/* While it is muted, it has no lines. `trace` may be NULL. */
void trace_mute(Trace *trace, bool is_muted);

/* In place of inspector_follow, where there is nothing to do but trace. */
bool trace_alone(CpuListener *listener, const RetiredInstruction *instruction);
/* `depth` is that of the call stack before it. */
void trace_instruction(const Inspector *inspector, const CpuOperation *operation,
                       const RetiredInstruction *instruction, uint32_t depth);
void trace_access(const Inspector *inspector, const CpuAccess *access);
/* The CPU goes to `pc` by no instruction. */
void trace_event(const Inspector *inspector, uint32_t pc, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

#endif
