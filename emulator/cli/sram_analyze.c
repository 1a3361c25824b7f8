/* coldcell sram analyze */
#include "emulator/cli/sram_input.h"
#include "emulator/cli/sram_output.h"
#include "emulator/report/sram.h"
#include "emulator/util/quantity.h"

enum { MOST_BITS = 1 << 16 };

typedef struct {
    SramInput input;
    SramOutput output;
    AdviceGoals goals;
} AnalyzeFlags;

static bool parse_rate(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                       GError **error)
{
    return parse_real(text, 1e-30, 1, value, error);
}

static const FieldType flag_rate = {"RATE", .parse = parse_rate};

static const Field analyze_flags[] = {
    FIELD("json", flag_file, AnalyzeFlags, output.paths[OUTPUT_JSON], "Write every figure as JSON"),
    FIELD("html", flag_file, AnalyzeFlags, output.paths[OUTPUT_HTML],
          "Write a report with plots and cell maps"),
    FLAGS_OF(sram_input_flags, AnalyzeFlags, input),
    FIELD("seed-bits", field_count, AnalyzeFlags, goals.seed_bits, "The entropy that a seed needs",
          .initial = "256", .least = 1, .most = MOST_BITS),
    FIELD("key-bits", field_count, AnalyzeFlags, goals.key_bits, "The entropy that a key needs",
          .initial = "128", .least = 1, .most = MOST_BITS),
    FIELD("failure-rate", flag_rate, AnalyzeFlags, goals.failure_rate, "How often a key may fail",
          .initial = "1e-6"),
    {0},
};

static ColdcellStatus analyze_dumps(Invocation *call, GError **error)
{
    const AnalyzeFlags *flags = call->flags;
    g_auto(SramInput) input = flags->input;
    g_auto(SramOutput) output = flags->output;
    Analysis analysis;

    if (!config_choose_sampler(error) || !sram_output_check(&output, error) ||
        !sram_input_read(&input, call, error) || !sram_output_open(&output, error)) {
        return COLDCELL_BAD_INPUT;
    }
    analysis =
        (Analysis){input.findings, advise(input.findings, flags->goals), input.first_address};
    if (output.paths[OUTPUT_JSON]) {
        report_analysis_json(output.files[OUTPUT_JSON].stream, &analysis);
    }
    if (output.paths[OUTPUT_HTML]) {
        report_analysis(output.files[OUTPUT_HTML].stream, PAGE_HTML, &analysis);
    }
    if (!sram_output_commit(&output, error)) {
        return COLDCELL_CANNOT_RUN;
    }
    report_analysis(output.text, PAGE_TEXT, &analysis);
    return COLDCELL_OK;
}

const Command command_sram_analyze = {
    .name = "sram analyze",
    .summary = "Measure real or simulated dumps, and advise",
    .operands = "DIR...",
    .if_missing = "name a folder of dumps for each device",
    .description =
        "Measures dumps of SRAM, real or simulated, and advises on seeds and keys. Each DIR is "
        "one\n"
        "device, and each file in it one power-up; the format is detected from the content.",
    .examples = "coldcell sram analyze boards/* --html report.html\n"
                "coldcell sram analyze my-board --from 8KiB --key-bits 256 --failure-rate 1e-9",
    COMMAND_FLAGS(analyze_flags, AnalyzeFlags),
    .run = analyze_dumps,
};
