/* What coldcell.h keeps opaque, for the front ends. */
#ifndef RUNNER_CLIENT_OPTIONS_H
#define RUNNER_CLIENT_OPTIONS_H

#include "emulator/runner/coldcell.h"
#include "emulator/runner/scenario/overrides.h"

struct ColdcellOptions {
    Overrides *overrides;
    char *state, *scenario;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColdcellOptions, coldcell_options_free)

#endif
