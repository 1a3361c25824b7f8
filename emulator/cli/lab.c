/* coldcell lab, which lab_main.c carries out. */
#include <errno.h>
#include <unistd.h>

#include "emulator/cli/cli.h"
#include "emulator/util/bundle.h"

ColdcellStatus command_lab(Invocation *call, GError **error)
{
    g_autofree char *program = path_resolve(BUNDLED "coldcell-lab");

    execv(program, call->words);
    error_raise(error, ERROR_CANNOT_RUN, "%s: %s", program, g_strerror(errno));
    return COLDCELL_CANNOT_RUN;
}
