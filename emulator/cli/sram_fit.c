/* coldcell sram fit */
#include <string.h>

#include "emulator/cli/sram_input.h"
#include "emulator/cli/sram_output.h"
#include "emulator/hw/profile.h"
#include "emulator/report/sram.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"

typedef struct {
    const char *clone, *name, *base;
} FitFlags;

static bool parse(Invocation *call, SramInput *input, SramOutput *output, FitFlags *fit,
                  GError **error)
{
    static const Usage usage = {
        "DIR[@TEMPERATURE]... --out PROFILE.yaml",
        "Fits the SRAM model to dumps, and writes a profile for --profile. Each DIR is one device.",
        .examples =
            "Examples:\n  coldcell sram fit board-a board-b board-a-cold@-18C --out mine.yaml\n"
            "  coldcell sram fit board-a --clone --out board-a.yaml\n",
    };
    const char *temperature = NULL;
    const Flag flags[] = {
        {"out", "FILE", "The profile", .value = &output->paths[OUTPUT_PROFILE]},
        {"clone", NULL, "Give the profile this one chip's own cells", .value = &fit->clone},
        {"temperature", "25C", "That of each DIR with no @", .value = &temperature},
        {"base", "NAME|FILE", "The profile for what dumps cannot tell (default generic)",
         .value = &fit->base},
        {"name", "NAME", "The profile's name (default: the file's)", .value = &fit->name},
        {"json", "FILE", "Write how well it fits as JSON", .value = &output->paths[OUTPUT_JSON]},
        SRAM_INPUT_FLAGS(*input),
        {0},
    };

    if (!cli_parse(call, &usage, flags, error)) {
        return false;
    }
    output->is_clone = fit->clone != NULL;
    return (output->paths[OUTPUT_PROFILE] ||
            bad_input(error, "--out is missing: name a file for the profile")) &&
           (!temperature || parse_temperature(temperature, &input->celsius, error) ||
            error_within(error, "--temperature: ")) &&
           (!fit->clone || g_strv_length(call->words) <= 2 ||
            bad_input(error, "--clone copies one chip, so it takes one folder"));
}

static char *name_for(const char *given, const char *path)
{
    g_autofree char *name = given ? g_strdup(given) : g_path_get_basename(path);
    char *point = given ? NULL : strrchr(name, '.');

    return text_printable(name, point && point > name ? (size_t)(point - name) : strlen(name));
}

static bool check_is_one_chip(const Findings *findings, GError **error)
{
    return findings->devices[0].foreign_readouts == 0 ||
           bad_input(error, "%s: its readouts are not all of one chip, so it cannot be cloned",
                     findings->devices[0].name);
}

static bool write_fit(Fit *fit, const Findings *findings, const FitFlags *flags, SramOutput *output,
                      GError **error)
{
    g_autofree char *name = name_for(flags->name, output->paths[OUTPUT_PROFILE]);
    g_autofree char *about =
        g_strdup_printf("%s %" G_GUINT64_FORMAT " readout%s of %u chip%s.",
                        flags->clone ? "A clone, from" : "Fitted to", findings->readouts,
                        findings->readouts == 1 ? "" : "s", fit->chips, fit->chips == 1 ? "" : "s");
    g_autofree char *yaml = NULL;

    fit->profile.name = text_kept(name);
    fit->profile.about = text_kept(about);
    yaml = profile_to_yaml(&fit->profile);
    (void)fputs(yaml, output->files[OUTPUT_PROFILE].stream);
    if (output->paths[OUTPUT_JSON]) {
        report_fit_json(output->files[OUTPUT_JSON].stream, fit);
    }
    return sram_output_commit(output, error);
}

ColdcellStatus command_sram_fit(Invocation *call, GError **error)
{
    g_auto(SramInput) input = {.celsius = 25};
    g_auto(SramOutput) output = {0};
    g_autoptr(Fit) fit = NULL;
    FitFlags flags = {.base = "generic"};
    const SramProfile *base = NULL;

    if (!parse(call, &input, &output, &flags, error) || !config_choose_sampler(error) ||
        !(base = profile_load(flags.base, error)) || !sram_output_check(&output, error) ||
        !sram_input_read(&input, call->words + 1, error) ||
        (flags.clone && !check_is_one_chip(input.findings, error))) {
        return COLDCELL_BAD_INPUT;
    }
    fit = fit_profile(input.findings, (const float *)input.temperatures->data, base,
                      flags.clone ? survey_last_tally(input.survey) : NULL);
    if (!(fit || bad_input(error, "the dumps show no power-up values: all is overwritten, or the "
                                  "readouts are copies of one")) ||
        !sram_output_open(&output, error)) {
        return COLDCELL_BAD_INPUT;
    }
    if (!write_fit(fit, input.findings, &flags, &output, error)) {
        return COLDCELL_CANNOT_RUN;
    }
    report_fit(output.text, fit, input.findings);
    return COLDCELL_OK;
}
