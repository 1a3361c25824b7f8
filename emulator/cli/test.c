/* coldcell test */
#include <unistd.h>

#include "emulator/cli/cli.h"
#include "emulator/cli/recording.h"
#include "emulator/core/quantity.h"
#include "emulator/report/report.h"

enum { JSON, JUNIT, CSV, HTML, FILE_REPORTS, MOST_REPORTS = FILE_REPORTS + 2, MOST_JOBS = 256 };

typedef struct {
    Selection selection;
    uint64_t jobs;
    const char *paths[FILE_REPORTS];
    RecordingFiles recording;
} TestFlags;

static bool take_firmware(ColdcellOptions *options, const char *value, G_GNUC_UNUSED GError **error)
{
    coldcell_options_add_firmware(options, value);
    return true;
}

static bool take_target(ColdcellOptions *options, const char *value, G_GNUC_UNUSED GError **error)
{
    coldcell_options_set(options, "target", value);
    return true;
}

static bool take_parameter(ColdcellOptions *options, const char *value, GError **error)
{
    return cli_assignment(options, value, coldcell_options_set_parameter, error);
}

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

static bool parse(Invocation *call, TestFlags *test, GError **error)
{
    static const Usage usage = {
        "SCENARIO|DIR...",
        "Runs scripted scenarios. Flags win over a scenario's own keys.",
        "Examples:\n  coldcell test scenarios/ --junit report.xml\n"
        "  coldcell test cold-cut.yaml --firmware app.elf --set cut=5ms --trial 17\n",
        .has_board_options = true,
        .has_state = true,
    };
    const char *jobs = NULL;
    const char *shard = NULL;
    const char *trial = NULL;
    const char *cap = NULL;
    const Flag flags[] = {
        {"firmware", "FILE", "In place of the scenario's; repeat it for several images",
         .take = take_firmware},
        {"target", "FILE", "The firmware to attack, for scenarios that take one",
         .take = take_target},
        {"set", "NAME=VALUE", "Change a parameter, or fix one of the sweep",
         .take = take_parameter},
        {"jobs", "N", "Workers at once (default: one for each core)", .value = &jobs},
        {"shard", "I/N", "Run every Nth trial, from the Ith", .value = &shard},
        {"trial", "N", "Run one trial, numbered from 1 across the sweep", .value = &trial},
        {"trials", "N", "Run at most N trials at each point of the sweep", .value = &cap},
        {"json", "FILE", "Write every result as JSON", .value = &test->paths[JSON]},
        {"junit", "FILE", "Write a JUnit report", .value = &test->paths[JUNIT]},
        {"csv", "FILE", "Write the recorded values as CSV", .value = &test->paths[CSV]},
        {"html", "FILE", "Write the results as one web page", .value = &test->paths[HTML]},
        {"log", "FILE", LOG_FLAG_HELP "; for one trial",
         .value = &test->recording.paths[RECORDING_JOURNAL]},
        {"vcd", "FILE", VCD_FLAG_HELP "; for one trial",
         .value = &test->recording.paths[RECORDING_SIGNALS]},
        {0},
    };

    return cli_parse(call, &usage, flags, error) &&
           (call->words[1] || bad_input(error, "name a scenario, or a folder of them")) &&
           cli_count("jobs", jobs, MOST_JOBS, &test->jobs, error) &&
           cli_count("trial", trial, INT64_MAX, &test->selection.trial, error) &&
           cli_count("trials", cap, INT64_MAX, &test->selection.cap, error) &&
           (!shard || parse_shard(shard, &test->selection, error));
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
    report->campaign = campaign;
    report->program = call->program;
    report->out = out;
    all->observers[all->count] = &report->observer;
    all->reports[all->count++] = report;
    if (report->begin) {
        report->begin(report);
    }
}

static bool open_reports(Reports *all, const TestFlags *test, const Invocation *call,
                         const Campaign *campaign, GError **error)
{
    static ReportMaker *const makers[FILE_REPORTS] = {report_json, report_junit, report_csv,
                                                      report_html};
    bool stdout_is_taken = false;

    for (uint32_t i = 0; i < FILE_REPORTS; i++) {
        const char *path = test->paths[i];

        if (path && !cli_open_output(&all->files[i], path, error)) {
            return false;
        }
        if (path) {
            stdout_is_taken |= g_str_equal(all->files[i].path, "/dev/stdout");
            add_report(all, makers[i](), call, campaign, all->files[i].stream);
        }
    }
    if (isatty(STDERR_FILENO)) {
        add_report(all, report_progress(), call, campaign, stderr);
    }
    add_report(all, report_terminal(), call, campaign, stdout_is_taken ? stderr : stdout);
    return true;
}

static void close_reports(Reports *all, bool are_whole, GError **error)
{
    for (Report **report = all->reports; *report; report++) {
        if (are_whole && (*report)->end) {
            (*report)->end(*report);
        }
        if ((*report)->clear) {
            (*report)->clear(*report);
        }
        g_free(*report);
    }
    for (uint32_t i = 0; i < FILE_REPORTS; i++) {
        are_whole = are_whole && (!all->files[i].stream || output_commit(&all->files[i], error));
        output_discard(&all->files[i]);
    }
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
    return trials == 1
               ? recording_open(recording, error)
               : bad_input(
                     error,
                     "--log and --vcd record one trial; name one scenario, and give --trial N");
}

ColdcellStatus command_test(Invocation *call, GError **error)
{
    g_autoptr(Campaign) campaign = NULL;
    TestFlags test = {0};
    Reports reports = {0};
    bool has_run = false;

    if (parse(call, &test, error)) {
        campaign = campaign_prepare((const char *const *)call->words + 1, call->options,
                                    &test.selection, error);
    }
    if (!campaign) {
        return COLDCELL_BAD_INPUT;
    }
    cli_catch_interrupts();
    campaign->interrupted = &cli_interrupted;
    has_run = start_recording(&test.recording, campaign, error) &&
              open_reports(&reports, &test, call, campaign, error) &&
              campaign_run(campaign, (uint32_t)test.jobs, reports.observers, error);
    close_reports(&reports, has_run, error);
    return recording_close(&test.recording, has_run) ? counts_status(&campaign->counts)
                                                     : COLDCELL_CANNOT_RUN;
}
