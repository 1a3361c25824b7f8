/* Shards as the one campaign that they were cut from. Observers hear what they would have heard of
 * that, and so write the same bytes. */
#ifndef CLIENT_MERGE_H
#define CLIENT_MERGE_H

#include "emulator/client/campaign.h"

typedef struct {
    GPtrArray *shards; /* of ShardReader, in order */
    Campaign *campaign;
} Merge;

/* Refuses missing, doubled and mismatched shards. `paths` ends with NULL. */
Merge *merge_prepare(const char *const *paths, GError **error);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)

/* As campaign_run. */
bool merge_run(Merge *merge, Observer *const *observers, GError **error);

#endif
