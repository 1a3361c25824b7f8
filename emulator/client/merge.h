/* Replays the results that shards hold. Listeners receive what one whole run would have given them,
 * and so write the same bytes. */
#ifndef CLIENT_MERGE_H
#define CLIENT_MERGE_H

#include <signal.h>

#include "emulator/result/run.h"

typedef struct {
    GPtrArray *shards; /* of ShardReader, in order */
    RunResult *result;
    const volatile sig_atomic_t *interrupted; /* may be NULL */
} Merge;

/* Refuses missing, duplicate and mismatched shards. `paths` ends with NULL. */
Merge *merge_prepare(const char *const *paths, GError **error);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)

/* As campaign_run. */
bool merge_run(Merge *merge, CampaignListener *const *listeners, GError **error);

#endif
