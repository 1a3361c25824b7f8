/* coldcell audit */
#include <unistd.h>

#include "emulator/cli/resume.h"
#include "emulator/report/audit.h"
#include "emulator/util/bundle.h"

/* The CSV has every trial, and so is written as they end. */
static bool run(Audit *audit, const Invocation *call, uint32_t jobs, FILE *csv, GError **error)
{
    Report *reports[] = {csv ? report_csv() : NULL,
                         isatty(STDERR_FILENO) ? report_progress() : NULL};
    FILE *const streams[] = {csv, stderr};
    Observer *observers[G_N_ELEMENTS(reports) + 2] = {&audit->observer};
    size_t count = 1;
    bool has_run = false;

    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        if (reports[i]) {
            report_begin(reports[i], audit->campaign, call->program, streams[i]);
            observers[count++] = &reports[i]->observer;
        }
    }
    cli_catch_interrupts();
    audit->campaign->interrupted = &cli_interrupted;
    has_run = campaign_run(audit->campaign, jobs, observers, error);
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        if (reports[i]) {
            report_finish(reports[i], has_run);
        }
    }
    return has_run;
}

ColdcellStatus command_audit(Invocation *call, GError **error)
{
    static const Usage usage = {
        "TARGET.yaml",
        "Attacks one firmware with threats T0 to T6, and gives a verdict on each. The exit status\n"
        "is 1 unless every threat is resisted or accepted. `coldcell draft` writes a target.",
        "Examples:\n  coldcell audit bundled:scenarios/targets/m3-weak.yaml --html report.html\n"
        "  coldcell audit app.yaml --threats my-attacks/ --set least_bits=128\n",
        .has_board_options = true,
        .judges_health = true,
        .has_state = true,
    };
    static AuditWriter *const writers[FILE_REPORTS] = {[FILE_JSON] = audit_write_json,
                                                       [FILE_JUNIT] = audit_write_junit,
                                                       [FILE_HTML] = audit_write_html};
    g_autoptr(GPtrArray) threats = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    const char *brief = NULL;
    const Flag own[] = {
        {"threats", "FILE|DIR", "Attacks in place of the bundled ones; may be repeated",
         .values = threats},
        {"brief", NULL, "Print only the verdicts", .value = &brief},
        {0},
    };
    g_autoptr(Audit) audit = NULL;
    CampaignFlags flags = {0};
    OutputFile files[FILE_REPORTS] = {0};
    FILE *terminal = NULL;
    bool has_run = false;

    if (!campaign_flags_parse(call, &usage, own, &flags, error)) {
        return COLDCELL_BAD_INPUT;
    }
    if (!call->words[1] || call->words[2]) {
        error_raise(error, ERROR_BAD_INPUT, "name one target file; `coldcell draft` writes one");
        return COLDCELL_BAD_INPUT;
    }
    if (threats->len == 0) {
        g_ptr_array_add(threats, g_strdup(BUNDLED "scenarios/threats"));
    }
    coldcell_options_set(call->options, "target", call->words[1]);
    audit =
        audit_prepare(call->options, (const char *const *)threats->pdata, &flags.selection, error);
    if (!audit) {
        return COLDCELL_CANNOT_RUN;
    }
    has_run = report_files_open(files, &flags, &terminal, error) &&
              resume_open(audit->campaign, &flags, files, error) &&
              run(audit, call, (uint32_t)flags.jobs, files[FILE_CSV].stream, error);
    if (has_run) {
        audit_find_copies(audit);
    }
    for (uint32_t i = 0; has_run && i < FILE_REPORTS; i++) {
        if (writers[i] && files[i].stream) {
            writers[i](audit, call->program, files[i].stream);
        }
    }
    resume_close(audit->campaign, report_files_close(files, has_run, error));
    if (!has_run) {
        return COLDCELL_CANNOT_RUN;
    }
    (brief ? audit_write_brief : audit_write_text)(audit, call->program, terminal);
    return audit_passes(audit) ? COLDCELL_OK : COLDCELL_CHECK_FAILED;
}
