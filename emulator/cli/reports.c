#include "emulator/cli/reports.h"

#include <unistd.h>

static void add_report(Reports *all, Report *report, const Invocation *call,
                       const Campaign *campaign, FILE *out)
{
    all->observers[all->count] = &report->observer;
    all->reports[all->count++] = report;
    report_begin(report, campaign, call->program, out);
}

bool reports_open(Reports *all, const CampaignFlags *flags, const Invocation *call,
                  const Campaign *campaign, bool shows_progress, GError **error)
{
    static ReportMaker *const makers[FILE_REPORTS] = {report_json, report_junit, report_csv,
                                                      report_html};
    FILE *terminal = NULL;

    if (!report_files_open(all->files, flags, &terminal, error)) {
        return false;
    }
    if (campaign->selection.shards && all->files[FILE_JSON].stream) {
        all->shard = shard_writer_new(campaign, all->files[FILE_JSON].stream, error);
        if (!all->shard) {
            return false;
        }
    }
    for (uint32_t i = 0; i < FILE_REPORTS; i++) {
        if (all->files[i].stream) {
            add_report(all, makers[i](), call, campaign,
                       i == FILE_JSON && all->shard ? all->shard->json : all->files[i].stream);
        }
    }
    if (shows_progress && isatty(STDERR_FILENO)) {
        add_report(all, report_progress(), call, campaign, stderr);
    }
    add_report(all, report_terminal(), call, campaign, terminal);
    all->observers[all->count] = all->shard ? &all->shard->observer : NULL;
    return true;
}

bool reports_close(Reports *all, bool are_whole, GError **error)
{
    for (Report **report = all->reports; *report; report++) {
        report_finish(*report, are_whole);
    }
    if (all->shard) {
        are_whole = are_whole && shard_writer_end(all->shard, error);
        shard_writer_free(all->shard);
    }
    return report_files_close(all->files, are_whole, error);
}
