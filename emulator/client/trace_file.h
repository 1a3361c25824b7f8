/* Turns the records of a trace into the lines of its file. */
#ifndef CLIENT_TRACE_FILE_H
#define CLIENT_TRACE_FILE_H

#include "emulator/util/message.h"
#include "emulator/util/output_file.h"

typedef struct TraceFile TraceFile;

/* `output` is open, and nothing has been written to it. Its stream keeps any error. */
TraceFile *trace_file_new(const OutputFile *output);
void trace_file_free(TraceFile *file);

void trace_file_add(TraceFile *file, Reader *records);
/* Writes what is held back. */
void trace_file_finish(TraceFile *file);

#endif
