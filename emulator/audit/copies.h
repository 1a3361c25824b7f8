/* Where a target's assets lie once it is ready, from one boot on the engine that can tell. */
#ifndef AUDIT_COPIES_H
#define AUDIT_COPIES_H

#include "emulator/client/options.h"
#include "emulator/features/inspect/secrets.h"

/* COPY_TEXTS texts for each copy. `findings` counts those of secrets that are not suppressed. That
 * is a verdict, so unless it is NULL the firmware must also stay up. */
GPtrArray *copies_find(const ColdcellOptions *options, size_t *findings, GError **error);

bool copy_is_secret(char *const *copy);

#endif
