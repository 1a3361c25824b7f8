/* The reports of `test` and `merge`: the files that flags name, and the terminal. */
#ifndef CLI_REPORTS_H
#define CLI_REPORTS_H

#include "emulator/cli/campaign_flags.h"
#include "emulator/report/report.h"
#include "emulator/runner/scale/shard.h"

enum { MOST_REPORTS = FILE_REPORTS + 2 };

typedef struct {
    Report *reports[MOST_REPORTS + 1];
    Observer *observers[MOST_REPORTS + 2];
    uint32_t count;
    OutputFile files[FILE_REPORTS];
    ShardWriter *shard;
} Reports;

/* `inputs` is NULL if no trial is run, as in a merge. */
bool reports_open(Reports *all, const CampaignFlags *flags, const Invocation *call,
                  const Campaign *campaign, const Inputs *inputs, GError **error);
/* Returns whether they are all in place. */
bool reports_close(Reports *all, bool are_whole, GError **error);

#endif
