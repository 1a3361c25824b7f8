/* coldcell merge */
#include "emulator/client/merge.h"

#include "emulator/cli/reports.h"

ColdcellStatus command_merge(Invocation *call, GError **error)
{
    static const Usage usage = {
        "RESULT.json...",
        "Joins the shards of `coldcell test`, and judges `require` over them all. The reports and\n"
        "the exit status are those of one whole run. It needs no scenario and no firmware.",
        .examples = "Example:\n  coldcell merge shard-*.json --json all.json --junit all.xml\n",
    };
    g_autoptr(Merge) merge = NULL;
    CampaignFlags flags = {0};
    Reports reports = {0};
    const Flag own[] = {REPORT_FILE_FLAGS(&flags), {0}};
    bool is_whole = false;

    if (cli_parse(call, &usage, own, error) &&
        (call->words[1] || bad_input(error, "name the JSON file of each shard"))) {
        merge = merge_prepare((const char *const *)call->words + 1, error);
    }
    if (!merge) {
        return COLDCELL_BAD_INPUT;
    }
    cli_catch_interrupts();
    merge->campaign->interrupted = &cli_interrupted;
    is_whole = reports_open(&reports, &flags, call, merge->campaign, false, error) &&
               merge_run(merge, reports.observers, error);
    reports_close(&reports, is_whole, error);
    return counts_status(&merge->campaign->counts);
}
