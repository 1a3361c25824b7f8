/* Where a target's assets lie once it is ready, from one boot on the engine that can tell. */
#ifndef RUNNER_AUDIT_COPIES_H
#define RUNNER_AUDIT_COPIES_H

#include "emulator/runner/client/options.h"
#include "emulator/runner/inspect/secrets.h"

/* COPY_TEXTS texts for each copy. `findings` counts those of secrets that are not suppressed. */
GPtrArray *copies_find(const ColdcellOptions *options, size_t *findings, GError **error);

bool copy_is_secret(char *const *copy);

#endif
