/* The socket on which a run takes steps from other programs, such as a runner's reset command. A
 * request is one packet of YAML. Its answer is one packet: a status as a digit, and any error. */
#ifndef CLI_CONTROL_H
#define CLI_CONTROL_H

#include <glib.h>
#include <stdbool.h>

#include "coldcell.h"
#include "emulator/util/vtime.h"

typedef struct Control Control;

/* Only its owner can connect. It replaces a socket that nobody listens on, and no other file. */
Control *control_listen(const char *path, GError **error);
void control_close(Control *control);
/* What to wait on. */
int control_descriptor(const Control *control);
/* Once that is readable. True if it has done a step. */
bool control_serve(Control *control, Coldcell *board);

/* The caller's end. It waits so long for the run to start, and stops at a step that fails. */
bool control_ask(const char *path, char **steps, VTime wait, GError **error);

#endif
