/* The reports of `test` and `merge`: the files that flags name, and the terminal. */
#ifndef CLI_REPORTS_H
#define CLI_REPORTS_H

#include "emulator/cli/campaign_flags.h"
#include "emulator/client/shard.h"
#include "emulator/report/report.h"

#define MARKS_HEADER "file,lab,mark,chips_passed,chips,seed,reason\r\n" /* of `grade` */

enum { MOST_REPORTS = FILE_REPORTS + 2 };

typedef struct {
    Report *reports[MOST_REPORTS + 1];
    Observer *observers[MOST_REPORTS + 2];
    uint32_t count;
    OutputFile files[FILE_REPORTS];
    ShardWriter *shard;
} Reports;

bool reports_open(Reports *all, const CampaignFlags *flags, const Invocation *call,
                  const Campaign *campaign, bool shows_progress, GError **error);
/* Returns whether they are all in place. */
bool reports_close(Reports *all, bool are_whole, GError **error);

#endif
