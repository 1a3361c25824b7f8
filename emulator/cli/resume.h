/* The checkpoint of `test` and `audit`: the file that --resume names, or one beside a report. */
#ifndef CLI_RESUME_H
#define CLI_RESUME_H

#include "emulator/cli/campaign_flags.h"

/* After the report `files` are open. */
bool resume_open(Campaign *campaign, const CampaignFlags *flags,
                 const OutputFile files[FILE_REPORTS], GError **error);
/* Removes it, unless running the command again would do more. */
void resume_close(Campaign *campaign, const CampaignFlags *flags, bool reports_are_written);

#endif
