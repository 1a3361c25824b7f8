/* What coldcell.h keeps opaque, for the front ends. */
#ifndef CLIENT_OPTIONS_H
#define CLIENT_OPTIONS_H

#include "coldcell.h"
#include "emulator/scenario/overrides.h"

struct ColdcellOptions {
    Overrides *overrides;
    char *state, *scenario;
    bool reuses_worker;
    bool ignores_sram; /* coldcell_sram is not called, so it need not be kept up to date */
    GHashTable *parts; /* see custom_parts.h */
};

/* For a board under other overrides. It borrows those, the state and the program's own parts. */
#define OPTIONS_WITH(options, other)                                                               \
    ((ColdcellOptions){other, .state = (options)->state, .parts = (options)->parts})

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColdcellOptions, coldcell_options_free)

#endif
