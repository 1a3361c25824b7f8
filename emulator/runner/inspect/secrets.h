/* Where copies of a target's assets lie, in SRAM and in registers. */
#ifndef RUNNER_INSPECT_SECRETS_H
#define RUNNER_INSPECT_SECRETS_H

#include "emulator/runner/inspect/inspector.h"
#include "emulator/runner/target/asset.h"

/* Each copy is so many texts, in this order. */
typedef enum { COPY_ASSET, COPY_PART, COPY_PLACE, COPY_WRITER, COPY_TEXTS } CopyText;

bool asset_is_secret(AssetId id);

/* With each asset's value in this boot, or an empty one. Copies of secrets become findings. */
void secrets_search(Inspector *inspector, GBytes *const values[ASSETS]);

#endif
