/* --log and --vcd. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include "emulator/core/file.h"
#include "emulator/report/vcd.h"
#include "emulator/runner/client/link.h"

#define LOG_FLAG_HELP "Write the console's lines and the log's, with virtual time stamps"
#define VCD_FLAG_HELP "Write the pins, the supply and the serial buses as a VCD file"
#define RECORD_FLAG_HELP "Write the CoAP requests and their answers, for --replay"

typedef struct {
    Recorder recorder;
    const char *paths[RECORDING_KINDS]; /* NULL: not wanted */
    OutputFile files[RECORDING_KINDS];
    Vcd *vcd;
} RecordingFiles;

bool recording_is_wanted(const RecordingFiles *files);
bool recording_open(RecordingFiles *files, GError **error);
/* Puts the files in place, or else leaves what was there. Says what goes wrong, and is false. */
bool recording_close(RecordingFiles *files, bool keeps);

#endif
