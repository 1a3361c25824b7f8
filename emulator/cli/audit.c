/* coldcell audit */
#include "emulator/audit/report.h"
#include "emulator/audit/retry.h"
#include "emulator/cli/reports.h"
#include "emulator/cli/resume.h"
#include "emulator/report/progress.h"
#include "emulator/util/bundle.h"

typedef struct {
    CampaignFlags campaign;
    GPtrArray *threats;
    const char *enroller, *sarif;
    bool is_brief, has_details;
} AuditFlags;

static const Field audit_flags[] = {
    FIELD("threats", field_texts, AuditFlags, threats,
          "Attacks to run instead of the bundled ones; may be repeated", .flags = FIELD_SEVERAL,
          .example = "FILE|DIR", .initial = BUNDLED "scenarios/threats"),
    FIELD("brief", field_truth, AuditFlags, is_brief, "Print only the verdicts"),
    FIELD("details", field_truth, AuditFlags, has_details, "Print each attack, with its evidence"),
    FIELD("enrol", flag_file, AuditFlags, enroller,
          "With firmware: a program that enrols the chip, to run for 10 s first"),
    FIELD("sarif", flag_file, AuditFlags, sarif, "Write the findings as SARIF, for code scanning"),
    FLAGS_OF(campaign_flags, AuditFlags, campaign),
    {0},
};

/* The CSV has every trial, and so is written as they end. */
static bool run(Audit *audit, const Invocation *call, uint32_t jobs, FILE *csv,
                const FILE *terminal, GError **error)
{
    Reports reports = {.listeners = {&audit->listener}, .count = 1};
    bool has_run = false;

    if (csv) {
        reports_add(&reports, report_csv(csv));
    }
    reports_add_progress(&reports, terminal);
    cli_catch_interrupts();
    audit->campaign->result->program = call->program;
    audit->campaign->interrupted = &cli_interrupted;
    has_run = campaign_run(audit->campaign, jobs, reports.listeners, error);
    reports_close(&reports, false, NULL);
    progress_begin("trying attacks again with less noise");
    has_run = has_run && audit_retry(audit, jobs, error);
    progress_end();
    return has_run;
}

static Audit *prepare(Invocation *call, GError **error)
{
    const AuditFlags *own = call->flags;
    const char *const *threats = (const char *const *)own->threats->pdata;
    Audit *audit = NULL;

    if (own->enroller || call->operands[1] || drafting_is_firmware(call->operands[0])) {
        cli_add_firmware(call);
        progress_begin("looking for the firmware's secrets");
        audit = audit_prepare_for_firmware(call->options, own->enroller, threats,
                                           &own->campaign.selection, error);
    } else {
        coldcell_options_set(call->options, "target", call->operands[0]);
        progress_begin("preparing the attacks");
        audit = audit_prepare(call->options, threats, &own->campaign.selection, error);
    }
    progress_end();
    return audit;
}

static ColdcellStatus run_audit(Invocation *call, GError **error)
{
    enum { FILE_SARIF = FILE_REPORTS, FILES };
    static AuditWriter *const writers[FILES] = {[FILE_JSON] = audit_write_json,
                                                [FILE_JUNIT] = audit_write_junit,
                                                [FILE_HTML] = audit_write_html,
                                                [FILE_SARIF] = audit_write_sarif};
    const AuditFlags *own = call->flags;
    const CampaignFlags *flags = &own->campaign;
    g_autoptr(Audit) audit = campaign_flags_check(flags, error) ? prepare(call, error) : NULL;
    OutputFile files[FILES] = {0};
    FILE *terminal = NULL;
    bool has_run = false;
    bool are_written = false;

    if (!audit) {
        return COLDCELL_CANNOT_RUN;
    }
    has_run = report_files_open(files, flags, &terminal, error) &&
              (!own->sarif || guard_open(&files[FILE_SARIF], own->sarif, KIND_SARIF, error)) &&
              resume_open(audit->campaign, flags, files, error) &&
              run(audit, call, flags->jobs, files[FILE_CSV].stream, terminal, error);
    terminal = output_is_stdout(&files[FILE_SARIF]) ? stderr : terminal;
    if (has_run) {
        audit_find_copies(audit);
    }
    for (uint32_t i = 0; has_run && i < FILES; i++) {
        if (writers[i] && files[i].stream) {
            writers[i](audit, files[i].stream);
        }
    }
    are_written = outputs_close(files, FILES, has_run, error);
    if (has_run) {
        (own->has_details ? audit_write_details
         : own->is_brief  ? audit_write_brief
                          : audit_write_text)(audit, terminal);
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
    .operands = "TARGET.yaml|FIRMWARE...",
    .if_missing = "name the firmware, or one target file",
    .description =
        "Attacks one firmware with threats T0 to T6, and gives a verdict on each. The exit status\n"
        "is 1 unless every threat is resisted, is accepted or does not apply. Given firmware in\n"
        "place of a target, it first finds the secrets, as `coldcell draft` does.",
    .examples = "coldcell audit app.elf --enrol factory.elf --sarif audit.sarif\n"
                "coldcell audit bundled:scenarios/targets/m3-weak.yaml --html report.html\n"
                "coldcell audit app.yaml --threats my-attacks/ --set least_bits=128",
    COMMAND_FLAGS(audit_flags, AuditFlags),
    .option_groups = BIT(OPTIONS_BOARD) | BIT(OPTIONS_HEALTH),
    .run = run_audit,
};
