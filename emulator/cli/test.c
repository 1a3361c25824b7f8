/* coldcell test */
#include "emulator/cli/recording.h"
#include "emulator/cli/reports.h"
#include "emulator/cli/resume.h"

typedef struct {
    CampaignFlags campaign;
    RecordingFiles recording;
} TestFlags;

static bool parse(Invocation *call, TestFlags *test, GError **error)
{
    static const Usage usage = {
        "SCENARIO|DIR...",
        "Runs scripted scenarios. Flags win over a scenario's own keys.",
        "Examples:\n  coldcell test scenarios/ --junit report.xml\n"
        "  coldcell test cold-cut.yaml --firmware app.elf --set cut=5ms --trial 17\n",
        .has_board_options = true,
        .judges_health = true,
        .has_state = true,
        .has_network = true,
        .has_checks = true,
    };
    const Flag flags[] = {
        {"target", "FILE", "The firmware to attack, for scenarios that take one",
         .take = cli_take_target},
        {"log", "FILE", LOG_FLAG_HELP "; for one trial",
         .value = &test->recording.paths[RECORDING_JOURNAL]},
        {"vcd", "FILE", VCD_FLAG_HELP "; for one trial",
         .value = &test->recording.paths[RECORDING_SIGNALS]},
        {"record", "FILE", RECORD_FLAG_HELP "; for one trial",
         .value = &test->recording.paths[RECORDING_EXCHANGE]},
        {"trace", "FILE", TRACE_FLAG_HELP "; for one trial",
         .value = &test->recording.paths[RECORDING_TRACE]},
        {"trace-only", "LIST", TRACE_ONLY_FLAG_HELP, .value = &test->recording.traced},
        {"coverage", "FILE", COVERAGE_FLAG_HELP,
         .value = &test->recording.paths[RECORDING_COVERAGE]},
        {0},
    };

    return campaign_flags_parse(call, &usage, flags, &test->campaign, error) &&
           recording_prepare(&test->recording, call->options, error) &&
           (call->words[1] || bad_input(error, "name a scenario, or a folder of them"));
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
    return trials == 1 || !recording_is_of_one_trial(recording)
               ? recording_open(recording, error)
               : bad_input(error, "--log, --vcd, --record and --trace take one trial; name one "
                                  "scenario, and give --trial N");
}

ColdcellStatus command_test(Invocation *call, GError **error)
{
    g_autoptr(Campaign) campaign = NULL;
    TestFlags test = {.campaign.may_be_shard = true};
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
              reports_open(&reports, &test.campaign, call, campaign, true, error) &&
              resume_open(campaign, &test.campaign, reports.files, error) &&
              campaign_run(campaign, (uint32_t)test.campaign.jobs, reports.observers, error) &&
              recording_commit(&test.recording, error);
    resume_close(campaign, reports_close(&reports, has_run, error));
    recording_close(&test.recording, false);
    return counts_status(&campaign->counts);
}
