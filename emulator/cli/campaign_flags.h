/* The flags that `test` and `audit` share. */
#ifndef CLI_CAMPAIGN_FLAGS_H
#define CLI_CAMPAIGN_FLAGS_H

#include "emulator/cli/cli.h"
#include "emulator/client/campaign.h"

typedef enum { FILE_JSON, FILE_JUNIT, FILE_CSV, FILE_HTML, FILE_REPORTS } FileReport;

typedef struct {
    Selection selection;
    uint32_t jobs;
    const char *paths[FILE_REPORTS];
    const char *resume;
    bool may_be_shard; /* the JSON, as that of `test` may */
} CampaignFlags;

/* Both describe a CampaignFlags, and the first includes the second. */
extern const Field campaign_flags[], report_flags[];

bool campaign_flags_check(const CampaignFlags *flags, GError **error);

/* `terminal` is stdout, unless a report has taken that. */
bool report_files_open(OutputFile files[FILE_REPORTS], const CampaignFlags *flags, FILE **terminal,
                       GError **error);

#endif
