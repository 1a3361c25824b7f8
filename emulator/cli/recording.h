/* --log, --vcd, --record, --trace and --coverage. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include "emulator/client/link.h"
#include "emulator/client/options.h"
#include "emulator/report/lcov.h"
#include "emulator/report/vcd.h"
#include "emulator/util/output_file.h"

#define LOG_FLAG_HELP "Write the console's lines and the log's, with virtual time stamps"
#define VCD_FLAG_HELP "Write the pins, the supply and the serial buses as a VCD file"
#define RECORD_FLAG_HELP "Write the CoAP requests and their answers, for --replay"
#define TRACE_FLAG_HELP "Write each instruction, call, load and store"
#define TRACE_ONLY_FLAG_HELP "Trace only these: instructions, calls, memory"
#define COVERAGE_FLAG_HELP "Write which lines, functions and branches ran, for lcov"

typedef struct {
    Recorder recorder;
    const char *paths[RECORDING_KINDS]; /* NULL: not wanted */
    OutputFile files[RECORDING_KINDS];
    const char *traced;
    Vcd *vcd;
    Lcov *lcov;
} RecordingFiles;

bool recording_is_wanted(const RecordingFiles *files);
/* All but coverage are of one trial. */
bool recording_is_of_one_trial(const RecordingFiles *files);
/* Checks the flags, and chooses the engine that they need. */
bool recording_prepare(RecordingFiles *files, ColdcellOptions *options, GError **error);
bool recording_open(RecordingFiles *files, GError **error);
/* Puts the files in place. Coverage that would be empty is an error, and then none is. */
bool recording_commit(RecordingFiles *files, GError **error);
/* Commits what is still open, or else leaves what was there. Says what goes wrong, and is false. */
bool recording_close(RecordingFiles *files, bool keeps);

#endif
