/* --log, --vcd, --pcap, --record, --trace and --coverage. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include "emulator/cli/cli.h"
#include "emulator/client/link.h"
#include "emulator/client/pcap.h"
#include "emulator/client/trace_file.h"
#include "emulator/client/vcd.h"
#include "emulator/coverage/lcov.h"

typedef struct {
    RecordingListener recorder;
    const char *paths[RECORDING_KINDS]; /* NULL: not wanted */
    OutputFile files[RECORDING_KINDS];
    uint32_t traced; /* a bit for each TraceKind; 0 is all */
    Vcd *vcd;
    Pcap *pcap;
    Lcov *lcov;
    TraceFile *trace;
} RecordingFiles;

extern const Field recording_flags[];

bool recording_is_wanted(const RecordingFiles *files);
/* All but coverage are of one trial. */
bool recording_is_of_one_trial(const RecordingFiles *files);
/* Checks the flags, and chooses the engine that they need. */
bool recording_prepare(RecordingFiles *files, GError **error);
bool recording_open(RecordingFiles *files, GError **error);
/* Puts the files in place. Coverage that would be empty is an error, and then none is. */
bool recording_commit(RecordingFiles *files, GError **error);
/* Commits what is still open, or else leaves what was there. Says what goes wrong, and is false. */
bool recording_close(RecordingFiles *files, bool keeps);

#endif
