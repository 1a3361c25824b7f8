/* coldcell sram profiles */
#include <stdio.h>

#include "emulator/cli/cli.h"
#include "emulator/hw/profile.h"

static ColdcellStatus show_profiles(Invocation *call, GError **error)
{
    const SramProfile *profile = NULL;
    g_autofree char *yaml = NULL;

    if (!call->operands[0]) {
        for (const SramProfileText *known = sram_profile_texts; known->name; known++) {
            (void)printf("%-10s %s\n", known->name, profile_load(known->name, NULL)->about);
        }
        return COLDCELL_OK;
    }
    profile = profile_load(call->operands[0], error);
    if (!profile) {
        return COLDCELL_BAD_INPUT;
    }
    yaml = profile_to_yaml(profile);
    (void)fputs(yaml, stdout);
    return COLDCELL_OK;
}

const Command command_sram_profiles = {
    .name = "sram profiles",
    .summary = "List the SRAM profiles, or show one",
    .operands = "[NAME|FILE]",
    .description =
        "Lists the built-in SRAM profiles, or prints one in full, with each constant's source.",
    .examples = "coldcell sram profiles m3 >mine.yaml",
    .run = show_profiles,
};
