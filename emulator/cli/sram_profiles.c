/* coldcell sram profiles */
#include <stdio.h>

#include "emulator/cli/cli.h"
#include "emulator/hw/profile.h"

ColdcellStatus command_sram_profiles(Invocation *call, GError **error)
{
    static const Usage usage = {
        "[NAME|FILE]",
        "Lists the built-in SRAM profiles, or prints one whole, with each constant's source.",
        .examples = "Example:\n  coldcell sram profiles m3 >mine.yaml\n",
    };
    const SramProfile *profile = NULL;
    g_autofree char *yaml = NULL;

    if (!cli_parse(call, &usage, (const Flag[]){{0}}, error)) {
        return COLDCELL_BAD_INPUT;
    }
    if (!call->words[1]) {
        for (const SramProfileText *known = sram_profile_texts; known->name; known++) {
            (void)printf("%-10s %s\n", known->name, profile_load(known->name, NULL)->about);
        }
        return COLDCELL_OK;
    }
    if (!(!call->words[2] || bad_input(error, "'%s' is one profile too many", call->words[2])) ||
        !(profile = profile_load(call->words[1], error))) {
        return COLDCELL_BAD_INPUT;
    }
    yaml = profile_to_yaml(profile);
    (void)fputs(yaml, stdout);
    return COLDCELL_OK;
}
