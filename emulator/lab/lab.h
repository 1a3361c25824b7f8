/* The lab's window. All in this folder knows the emulator through coldcell.h alone. */
#ifndef LAB_LAB_H
#define LAB_LAB_H

#include <stdio.h>

#include "coldcell.h"

typedef struct {
    ColdcellOptions *options;
    const char *seed_pattern; /* its first group is a seed; or NULL */
    FILE *console_file;       /* gets the console's text at the end; or NULL */
    uint32_t scale;           /* pixels to a point; 0 is as the display suggests */
    bool starts_paused;
    uint64_t measured_frames; /* if not 0, it draws so many, says what each took, and ends */
} LabSettings;

/* Until the window is closed. `error_text` is set, to be freed, unless the status is COLDCELL_OK.
 */
ColdcellStatus lab_run(const LabSettings *settings, char **error_text);

#endif
