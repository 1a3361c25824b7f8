/* The flags of `coldcell lab`, which two programs share. */
#ifndef CLI_LAB_H
#define CLI_LAB_H

#include "emulator/cli/cli.h"
#include "emulator/lab/lab.h"

typedef struct {
    LabSettings settings;
    const char *console_path;
} LabFlags;

#endif
