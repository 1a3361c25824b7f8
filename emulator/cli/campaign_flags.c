#include "emulator/cli/campaign_flags.h"

#include "emulator/util/quantity.h"

enum { MOST_JOBS = 256 };

static bool parse_shard(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                        GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    Selection *selection = value;

    return (g_strv_length(parts) == 2 &&
            parse_count(parts[1], 1, UINT32_MAX, &selection->shards, NULL) &&
            parse_count(parts[0], 1, selection->shards, &selection->shard, NULL)) ||
           bad_input(error, "'%s' is not I/N with I from 1 to N", text);
}

static const FieldType flag_shard = {"I/N", .parse = parse_shard};

const Field report_flags[] = {
    FIELD("json", flag_file, CampaignFlags, paths[FILE_JSON], "Write every result as JSON"),
    FIELD("junit", flag_file, CampaignFlags, paths[FILE_JUNIT], "Write a JUnit report"),
    FIELD("csv", flag_file, CampaignFlags, paths[FILE_CSV], "Write the recorded values as CSV"),
    FIELD("html", flag_file, CampaignFlags, paths[FILE_HTML], "Write the results as one web page"),
    {0},
};

const Field campaign_flags[] = {
    {"firmware", &flag_firmware, .flags = FIELD_SEVERAL,
     .help = "Use this firmware instead; repeat it for several images"},
    {"set", &flag_parameter, .help = "Change a parameter, or fix an axis of the sweep"},
    FIELD("jobs", field_count, CampaignFlags, jobs,
          "Workers to run at once (default: one for each core)", .least = 1, .most = MOST_JOBS),
    FIELD("shard", flag_shard, CampaignFlags, selection,
          "Run every Nth trial, starting with the Ith"),
    FIELD("trial", field_count, CampaignFlags, selection.trial,
          "Run one trial, numbered from 1 across the sweep", .least = 1, .most = INT64_MAX),
    FIELD("trials", field_count, CampaignFlags, selection.cap,
          "Run at most N trials at each point of the sweep", .least = 1, .most = INT64_MAX),
    FIELD("resume", flag_file, CampaignFlags, resume,
          "Save finished trials here, and resume from them (default: beside a report)"),
    {"", &field_map, .fields = report_flags},
    STATE_FLAG,
    {0},
};

bool campaign_flags_check(const CampaignFlags *flags, GError **error)
{
    return !flags->selection.trial || !flags->selection.shards ||
           bad_input(error, "--trial runs one trial, so it takes no --shard");
}

bool report_files_open(OutputFile files[FILE_REPORTS], const CampaignFlags *flags, FILE **terminal,
                       GError **error)
{
    const FileKind kinds[FILE_REPORTS] = {flags->may_be_shard ? KIND_SHARD : KIND_JSON, KIND_JUNIT,
                                          KIND_CSV, KIND_HTML};

    *terminal = stdout;
    for (uint32_t i = 0; i < FILE_REPORTS; i++) {
        if (flags->paths[i] && !guard_open(&files[i], flags->paths[i], kinds[i], error)) {
            return false;
        }
        *terminal = output_is_stdout(&files[i]) ? stderr : *terminal;
    }
    return true;
}
