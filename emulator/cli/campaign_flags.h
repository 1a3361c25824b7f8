/* The flags that `test` and `audit` share. */
#ifndef CLI_CAMPAIGN_FLAGS_H
#define CLI_CAMPAIGN_FLAGS_H

#include "emulator/cli/cli.h"
#include "emulator/client/campaign.h"

typedef enum { FILE_JSON, FILE_JUNIT, FILE_CSV, FILE_HTML, FILE_REPORTS } FileReport;

typedef struct {
    Selection selection;
    uint64_t jobs;
    const char *paths[FILE_REPORTS];
    const char *resume;
    bool may_be_shard; /* the JSON, as that of `test` may */
} CampaignFlags;

// clang-format off
#define REPORT_FILE_FLAGS(flags)                                                                   \
    {"json", "FILE", "Write every result as JSON", .value = &(flags)->paths[FILE_JSON]},           \
    {"junit", "FILE", "Write a JUnit report", .value = &(flags)->paths[FILE_JUNIT]},               \
    {"csv", "FILE", "Write the recorded values as CSV", .value = &(flags)->paths[FILE_CSV]},       \
    {"html", "FILE", "Write the results as one web page", .value = &(flags)->paths[FILE_HTML]}
// clang-format on

/* As cli_parse, with the command's `own` flags too. */
bool campaign_flags_parse(Invocation *call, const Usage *usage, const Flag *own,
                          CampaignFlags *flags, GError **error);

/* `terminal` is stdout, unless a report has taken that. */
bool report_files_open(OutputFile files[FILE_REPORTS], const CampaignFlags *flags, FILE **terminal,
                       GError **error);
/* Puts them in place if they are whole, and else leaves what was there. Says which. */
bool report_files_close(OutputFile files[FILE_REPORTS], bool are_whole, GError **error);

#endif
