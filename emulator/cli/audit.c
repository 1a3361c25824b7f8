/* coldcell audit */
#include <unistd.h>

#include "emulator/audit/report.h"
#include "emulator/cli/reports.h"
#include "emulator/cli/resume.h"
#include "emulator/util/bundle.h"

typedef struct {
    CampaignFlags campaign;
    GPtrArray *threats;
    bool is_brief;
} AuditFlags;

static const Field audit_flags[] = {
    FIELD("threats", field_texts, AuditFlags, threats,
          "Attacks to run instead of the bundled ones; may be repeated", .flags = FIELD_SEVERAL,
          .example = "FILE|DIR", .initial = BUNDLED "scenarios/threats"),
    FIELD("brief", field_truth, AuditFlags, is_brief, "Print only the verdicts"),
    FLAGS_OF(campaign_flags, AuditFlags, campaign),
    {0},
};

/* The CSV has every trial, and so is written as they end. */
static bool run(Audit *audit, const Invocation *call, uint32_t jobs, FILE *csv, GError **error)
{
    Reports reports = {.listeners = {&audit->listener}, .count = 1};
    bool has_run = false;

    if (csv) {
        reports_add(&reports, report_csv(csv));
    }
    if (isatty(STDERR_FILENO)) {
        reports_add(&reports, report_progress(stderr));
    }
    cli_catch_interrupts();
    audit->campaign->result->program = call->program;
    audit->campaign->interrupted = &cli_interrupted;
    has_run = campaign_run(audit->campaign, jobs, reports.listeners, error);
    reports_close(&reports, false, NULL);
    return has_run;
}

static ColdcellStatus run_audit(Invocation *call, GError **error)
{
    static AuditWriter *const writers[FILE_REPORTS] = {[FILE_JSON] = audit_write_json,
                                                       [FILE_JUNIT] = audit_write_junit,
                                                       [FILE_HTML] = audit_write_html};
    const AuditFlags *own = call->flags;
    const CampaignFlags *flags = &own->campaign;
    g_autoptr(Audit) audit = NULL;
    OutputFile files[FILE_REPORTS] = {0};
    FILE *terminal = NULL;
    bool has_run = false;
    bool are_written = false;

    if (!campaign_flags_check(flags, error)) {
        return COLDCELL_BAD_INPUT;
    }
    coldcell_options_set(call->options, "target", call->operands[0]);
    audit = audit_prepare(call->options, (const char *const *)own->threats->pdata,
                          &flags->selection, error);
    if (!audit) {
        return COLDCELL_CANNOT_RUN;
    }
    has_run = report_files_open(files, flags, &terminal, error) &&
              resume_open(audit->campaign, flags, files, error) &&
              run(audit, call, flags->jobs, files[FILE_CSV].stream, error);
    if (has_run) {
        audit_find_copies(audit);
    }
    for (uint32_t i = 0; has_run && i < FILE_REPORTS; i++) {
        if (writers[i] && files[i].stream) {
            writers[i](audit, files[i].stream);
        }
    }
    are_written = outputs_close(files, FILE_REPORTS, has_run, error);
    if (has_run) {
        (own->is_brief ? audit_write_brief : audit_write_text)(audit, terminal);
    }
    resume_close(audit->campaign, flags, are_written);
    if (!has_run) {
        return COLDCELL_CANNOT_RUN;
    }
    return audit_passes(audit) ? COLDCELL_OK : COLDCELL_CHECK_FAILED;
}

const Command command_audit = {
    .name = "audit",
    .summary = "Attack one firmware with T0 to T6, and give verdicts",
    .operands = "TARGET.yaml",
    .if_missing = "name one target file; `coldcell draft` writes one",
    .description =
        "Attacks one firmware with threats T0 to T6, and gives a verdict on each. The exit status\n"
        "is 1 unless every threat is resisted or accepted. `coldcell draft` writes a target.",
    .examples = "coldcell audit bundled:scenarios/targets/m3-weak.yaml --html report.html\n"
                "coldcell audit app.yaml --threats my-attacks/ --set least_bits=128",
    COMMAND_FLAGS(audit_flags, AuditFlags),
    .option_groups = BIT(OPTIONS_BOARD) | BIT(OPTIONS_HEALTH),
    .run = run_audit,
};
