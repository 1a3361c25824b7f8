/* coldcell test */
#include <unistd.h>

#include "emulator/cli/campaign_flags.h"
#include "emulator/cli/recording.h"
#include "emulator/report/report.h"

enum { MOST_REPORTS = FILE_REPORTS + 2 };

typedef struct {
    CampaignFlags campaign;
    RecordingFiles recording;
} TestFlags;

static bool take_target(ColdcellOptions *options, const char *value, G_GNUC_UNUSED GError **error)
{
    coldcell_options_set(options, "target", value);
    return true;
}

static bool parse(Invocation *call, TestFlags *test, GError **error)
{
    static const Usage usage = {
        "SCENARIO|DIR...",
        "Runs scripted scenarios. Flags win over a scenario's own keys.",
        "Examples:\n  coldcell test scenarios/ --junit report.xml\n"
        "  coldcell test cold-cut.yaml --firmware app.elf --set cut=5ms --trial 17\n",
        .has_board_options = true,
        .has_state = true,
        .has_network = true,
    };
    const Flag flags[] = {
        {"target", "FILE", "The firmware to attack, for scenarios that take one",
         .take = take_target},
        {"log", "FILE", LOG_FLAG_HELP "; for one trial",
         .value = &test->recording.paths[RECORDING_JOURNAL]},
        {"vcd", "FILE", VCD_FLAG_HELP "; for one trial",
         .value = &test->recording.paths[RECORDING_SIGNALS]},
        {"record", "FILE", RECORD_FLAG_HELP "; for one trial",
         .value = &test->recording.paths[RECORDING_EXCHANGE]},
        {0},
    };

    return campaign_flags_parse(call, &usage, flags, &test->campaign, error) &&
           (call->words[1] || bad_input(error, "name a scenario, or a folder of them"));
}

typedef struct {
    Report *reports[MOST_REPORTS + 1];
    Observer *observers[MOST_REPORTS + 1];
    uint32_t count;
    OutputFile files[FILE_REPORTS];
} Reports;

static void add_report(Reports *all, Report *report, const Invocation *call,
                       const Campaign *campaign, FILE *out)
{
    all->observers[all->count] = &report->observer;
    all->reports[all->count++] = report;
    report_begin(report, campaign, call->program, out);
}

static bool open_reports(Reports *all, const TestFlags *test, const Invocation *call,
                         const Campaign *campaign, GError **error)
{
    static ReportMaker *const makers[FILE_REPORTS] = {report_json, report_junit, report_csv,
                                                      report_html};
    FILE *terminal = NULL;

    if (!report_files_open(all->files, &test->campaign, &terminal, error)) {
        return false;
    }
    for (uint32_t i = 0; i < FILE_REPORTS; i++) {
        if (all->files[i].stream) {
            add_report(all, makers[i](), call, campaign, all->files[i].stream);
        }
    }
    if (isatty(STDERR_FILENO)) {
        add_report(all, report_progress(), call, campaign, stderr);
    }
    add_report(all, report_terminal(), call, campaign, terminal);
    return true;
}

static void close_reports(Reports *all, bool are_whole, GError **error)
{
    for (Report **report = all->reports; *report; report++) {
        report_finish(*report, are_whole);
    }
    report_files_close(all->files, are_whole, error);
}

static bool start_recording(RecordingFiles *recording, Campaign *campaign, GError **error)
{
    uint64_t trials = 0;

    if (!recording_is_wanted(recording)) {
        return true;
    }
    for (guint i = 0; i < campaign->runs->len; i++) {
        trials += ((const ScenarioRun *)campaign->runs->pdata[i])->selected;
    }
    campaign->recorder = &recording->recorder;
    return trials == 1 ? recording_open(recording, error)
                       : bad_input(error, "--log, --vcd and --record take one trial; name one "
                                          "scenario, and give --trial N");
}

ColdcellStatus command_test(Invocation *call, GError **error)
{
    g_autoptr(Campaign) campaign = NULL;
    TestFlags test = {0};
    Reports reports = {0};
    bool has_run = false;

    if (parse(call, &test, error)) {
        campaign = campaign_prepare((const char *const *)call->words + 1, call->options,
                                    &test.campaign.selection, error);
    }
    if (!campaign) {
        return COLDCELL_BAD_INPUT;
    }
    cli_catch_interrupts();
    campaign->interrupted = &cli_interrupted;
    has_run = start_recording(&test.recording, campaign, error) &&
              open_reports(&reports, &test, call, campaign, error) &&
              campaign_run(campaign, (uint32_t)test.campaign.jobs, reports.observers, error);
    close_reports(&reports, has_run, error);
    return recording_close(&test.recording, has_run) ? counts_status(&campaign->counts)
                                                     : COLDCELL_CANNOT_RUN;
}
