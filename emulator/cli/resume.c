#include "emulator/cli/resume.h"

#include <inttypes.h>

#include "emulator/runner/scale/checkpoint.h"

static char *beside_a_report(const OutputFile files[FILE_REPORTS])
{
    for (uint32_t i = 0; i < FILE_REPORTS; i++) {
        if (files[i].temporary) {
            return g_strconcat(files[i].path, ".resume", NULL);
        }
    }
    return NULL;
}

bool resume_open(Campaign *campaign, const Inputs *inputs, const CampaignFlags *flags,
                 const OutputFile files[FILE_REPORTS], GError **error)
{
    g_autofree char *path = flags->resume ? g_strdup(flags->resume) : beside_a_report(files);
    g_autoptr(GError) reason = NULL;

    if (!path || campaign->recorder || (campaign->selection.trial && !flags->resume)) {
        return true;
    }
    for (uint32_t i = 0; i < FILE_REPORTS; i++) {
        if (g_strcmp0(flags->paths[i], path) == 0) {
            return bad_input(error, "%s: --resume takes a file of its own, not a report", path);
        }
    }
    campaign->checkpoint =
        checkpoint_open(path, inputs, &campaign->selection,
                        flags->resume ? OTHER_RUN_IS_REFUSED : OTHER_RUN_IS_REPLACED,
                        flags->resume ? error : &reason);
    if (reason) {
        cli_say("%s; this run cannot be resumed", reason->message);
    } else if (campaign->checkpoint && checkpoint_count(campaign->checkpoint)) {
        cli_say("resuming: %" PRIu64 " finished trials are in %s",
                checkpoint_count(campaign->checkpoint), path);
    }
    return campaign->checkpoint || !flags->resume;
}

void resume_close(Campaign *campaign, bool reports_are_written)
{
    const bool is_needed = !reports_are_written || campaign->counts.trials[TRIAL_CRASHED];

    if (!campaign->checkpoint) {
        return;
    }
    if (is_needed && checkpoint_count(campaign->checkpoint)) {
        cli_say("%" PRIu64 " finished trials are kept; the same command runs the rest",
                checkpoint_count(campaign->checkpoint));
    }
    checkpoint_close(g_steal_pointer(&campaign->checkpoint), is_needed);
}
