/* Where copies of a target's assets lie, in SRAM and in registers. */
#ifndef FEATURES_INSPECT_SECRETS_H
#define FEATURES_INSPECT_SECRETS_H

#include "emulator/features/inspect/inspector.h"
#include "emulator/features/target/asset.h"

/* Each copy is so many texts, in this order. */
typedef enum { COPY_ASSET, COPY_PART, COPY_PLACE, COPY_WRITER, COPY_TEXTS } CopyText;

#define SECRETS_ALL_BLANK                                                                          \
    "no secret could be searched for, as each is blank; if one is wiped by the time that the "     \
    "firmware is ready, say 'when' it is there"

bool asset_is_secret(AssetId id);

/* With each asset's value in this boot, or an empty one. Copies of secrets become findings. */
void secrets_search(Inspector *inspector, GBytes *const values[ASSETS]);
/* For what steps have left since, if secrets are being checked. */
void secrets_search_again(Inspector *inspector);

#endif
