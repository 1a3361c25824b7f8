/* coldcell draft */
#include "emulator/runner/audit/draft.h"
#include "emulator/cli/cli.h"

static bool draft(Invocation *call, GError **error)
{
    static const Usage usage = {
        "FIRMWARE...",
        "Writes a target for `coldcell audit`. It watches the firmware boot, and finds the PUF's\n"
        "cells by probing which bytes of RAM change the seeds and the key.",
        "Examples:\n  coldcell draft app.elf --out app.yaml\n"
        "  coldcell draft app.elf --enrol factory.elf --out app.yaml\n",
        .has_board_options = true,
    };
    const char *enroller = NULL;
    const char *out = NULL;
    const Flag flags[] = {
        {"enrol", "FILE", "A program that enrols the chip, to run for 10 s first",
         .value = &enroller},
        {"out", "FILE", "Where to write it (default: stdout); it must not exist", .value = &out},
        {0},
    };
    g_autofree char *folder = NULL;
    g_autofree char *text = NULL;
    OutputFile file = {0};

    if (!cli_parse(call, &usage, flags, error)) {
        return false;
    }
    if (!call->words[1]) {
        return bad_input(error, "name the firmware");
    }
    if (out && g_file_test(out, G_FILE_TEST_IS_REGULAR)) {
        return bad_input(error, "%s is there already, and a draft replaces nothing", out);
    }
    for (char **name = call->words + 1; *name; name++) {
        coldcell_options_add_firmware(call->options, *name);
    }
    overrides_pick_seed(call->options->overrides);
    folder = g_path_get_dirname(out ? out : ".");
    text = draft_target(call->options, enroller, folder, error);
    if (!text || (out && !output_open(&file, out, error))) {
        return false;
    }
    (void)fputs(text, out ? file.stream : stdout);
    return !out || output_commit(&file, error);
}

ColdcellStatus command_draft(Invocation *call, GError **error)
{
    return draft(call, error) ? COLDCELL_OK : COLDCELL_BAD_INPUT;
}
