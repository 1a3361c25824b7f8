#include "emulator/cli/campaign_flags.h"

#include "emulator/util/quantity.h"

enum { MOST_JOBS = 256 };

static bool parse_shard(const char *text, Selection *selection, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);

    if (selection->trial) {
        return bad_input(error, "--trial runs one trial, so it takes no --shard");
    }
    return (g_strv_length(parts) == 2 &&
            parse_count(parts[1], 1, UINT32_MAX, &selection->shards, NULL) &&
            parse_count(parts[0], 1, selection->shards, &selection->shard, NULL)) ||
           bad_input(error, "--shard: '%s' is not I/N with I from 1 to N", text);
}

bool campaign_flags_parse(Invocation *call, const Usage *usage, const Flag *own,
                          CampaignFlags *flags, GError **error)
{
    const char *jobs = NULL;
    const char *shard = NULL;
    const char *trial = NULL;
    const char *cap = NULL;
    const Flag shared[] = {
        {"firmware", "FILE", "In place of the file's own; repeat it for several images",
         .take = cli_take_firmware},
        {"set", "NAME=VALUE", "Change a parameter, or fix one of the sweep",
         .take = cli_take_parameter},
        {"jobs", "N", "Workers at once (default: one for each core)", .value = &jobs},
        {"shard", "I/N", "Run every Nth trial, from the Ith", .value = &shard},
        {"trial", "N", "Run one trial, numbered from 1 across the sweep", .value = &trial},
        {"trials", "N", "Run at most N trials at each point of the sweep", .value = &cap},
        {"resume", "FILE",
         "Keep finished trials here, and go on from them (default: beside a report)",
         .value = &flags->resume},
        REPORT_FILE_FLAGS(flags),
    };
    g_autoptr(GArray) all = g_array_new(TRUE, TRUE, sizeof(Flag));

    for (; own->name; own++) {
        g_array_append_val(all, *own);
    }
    g_array_append_vals(all, shared, G_N_ELEMENTS(shared));
    return cli_parse(call, usage, &g_array_index(all, Flag, 0), error) &&
           cli_count("jobs", jobs, MOST_JOBS, &flags->jobs, error) &&
           cli_count("trial", trial, INT64_MAX, &flags->selection.trial, error) &&
           cli_count("trials", cap, INT64_MAX, &flags->selection.cap, error) &&
           (!shard || parse_shard(shard, &flags->selection, error));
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

bool report_files_close(OutputFile files[FILE_REPORTS], bool are_whole, GError **error)
{
    for (uint32_t i = 0; i < FILE_REPORTS; i++) {
        are_whole = are_whole && (!files[i].stream || output_commit(&files[i], error));
        output_discard(&files[i]);
    }
    return are_whole;
}
