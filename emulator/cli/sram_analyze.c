/* coldcell sram analyze */
#include "emulator/cli/sram_input.h"
#include "emulator/cli/sram_output.h"
#include "emulator/report/sram.h"
#include "emulator/util/quantity.h"

enum { MOST_BITS = 1 << 16 };

static bool parse(Invocation *call, SramInput *input, SramOutput *output, Wishes *wishes,
                  GError **error)
{
    static const Usage usage = {
        "DIR...",
        "Measures dumps of SRAM, real or simulated, and advises on seeds and keys. Each DIR is "
        "one\n"
        "device, and each file in it one power-up; the format is told by content.",
        .examples =
            "Examples:\n  coldcell sram analyze boards/* --html report.html\n"
            "  coldcell sram analyze my-board --from 8KiB --key-bits 256 --failure-rate 1e-9\n",
    };
    const char *seed_text = NULL;
    const char *key_text = NULL;
    const char *rate_text = NULL;
    const Flag flags[] = {
        {"json", "FILE", "Write every figure as JSON", .value = &output->paths[OUTPUT_JSON]},
        {"html", "FILE", "Write a report with plots and cell maps",
         .value = &output->paths[OUTPUT_HTML]},
        SRAM_INPUT_FLAGS(*input),
        {"seed-bits", "N", "The entropy that a seed needs (default 256)", .value = &seed_text},
        {"key-bits", "N", "The entropy that a key needs (default 128)", .value = &key_text},
        {"failure-rate", "RATE", "How often a key may fail (default 1e-6)", .value = &rate_text},
        {0},
    };
    uint64_t seed_bits = 256;
    uint64_t key_bits = 128;
    double rate = 1e-6;
    const bool sound = cli_parse(call, &usage, flags, error) &&
                       cli_count("seed-bits", seed_text, MOST_BITS, &seed_bits, error) &&
                       cli_count("key-bits", key_text, MOST_BITS, &key_bits, error) &&
                       (!rate_text || parse_real(rate_text, 1e-30, 1, &rate, error) ||
                        error_within(error, "--failure-rate: "));

    *wishes = (Wishes){(uint32_t)seed_bits, (uint32_t)key_bits, rate};
    return sound;
}

ColdcellStatus command_sram_analyze(Invocation *call, GError **error)
{
    g_auto(SramInput) input = {0};
    g_auto(SramOutput) output = {0};
    Analysis analysis;
    Wishes wishes;

    if (!parse(call, &input, &output, &wishes, error) || !config_choose_sampler(error) ||
        !sram_output_check(&output, error) || !sram_input_read(&input, call->words + 1, error) ||
        !sram_output_open(&output, error)) {
        return COLDCELL_BAD_INPUT;
    }
    analysis = (Analysis){input.findings, advise(input.findings, wishes), input.first_address};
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
