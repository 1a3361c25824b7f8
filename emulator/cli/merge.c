/* coldcell merge */
#include "emulator/client/merge.h"

#include "emulator/cli/reports.h"

static ColdcellStatus run_merge(Invocation *call, GError **error)
{
    g_autoptr(Merge) merge = merge_prepare((const char *const *)call->operands, error);
    Reports reports = {0};
    bool is_whole = false;

    if (!merge) {
        return COLDCELL_BAD_INPUT;
    }
    cli_catch_interrupts();
    merge->campaign->interrupted = &cli_interrupted;
    is_whole = reports_open(&reports, call->flags, call, merge->campaign, false, error) &&
               merge_run(merge, reports.observers, error);
    reports_close(&reports, is_whole, error);
    return counts_status(&merge->campaign->counts);
}

const Command command_merge = {
    .name = "merge",
    .summary = "Join the shards of a test into one result",
    .operands = "RESULT.json...",
    .if_missing = "name the JSON file of each shard",
    .description =
        "Joins the shards of `coldcell test`, and checks `require` over them all. The reports and\n"
        "the exit status are those of one complete run. It needs no scenario and no firmware.",
    .examples = "coldcell merge shard-*.json --json all.json --junit all.xml",
    COMMAND_FLAGS(report_flags, CampaignFlags),
    .run = run_merge,
};
