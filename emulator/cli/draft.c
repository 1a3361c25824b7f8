/* coldcell draft, and coldcell init, which drafts a scenario too */
#include "emulator/audit/draft.h"

#include <string.h>

#include "emulator/audit/first_scenario.h"
#include "emulator/cli/cli.h"
#include "emulator/util/text.h"

#define ENROL_FLAG_HELP "A program that enrols the chip, to run for 10 s first"

static bool take_firmware(const Invocation *call, GError **error)
{
    g_autofree char *guess = NULL;

    for (char **name = call->words + 1; *name; name++) {
        coldcell_options_add_firmware(call->options, *name);
    }
    overrides_pick_seed(call->options->overrides);
    guess = overrides_guess_machine(call->options->overrides);
    if (guess) {
        cli_say("%s", guess);
    }
    return call->words[1] || bad_input(error, "name the firmware");
}

static bool write_text(const char *path, const char *text, GError **error)
{
    return output_write(path, KIND_DRAFT, text, strlen(text), error);
}

ColdcellStatus command_draft(Invocation *call, GError **error)
{
    static const Usage usage = {
        "FIRMWARE...",
        "Writes a target for `coldcell audit`. It watches the firmware boot, and finds the PUF's\n"
        "cells by probing which bytes of RAM change the seeds and the key.",
        "Examples:\n  coldcell draft app.elf --out app.yaml\n"
        "  coldcell draft app.elf --enrol factory.elf --out enrolled.yaml\n",
        .has_board_options = true,
        .judges_health = true,
    };
    const char *enroller = NULL;
    const char *out = "-";
    const Flag flags[] = {
        {"enrol", "FILE", ENROL_FLAG_HELP, .value = &enroller},
        {"out", "FILE", "Where to write it (default: stdout); it must not exist", .value = &out},
        {0},
    };
    g_autofree char *folder = NULL;
    g_autofree char *text = NULL;

    if (cli_parse(call, &usage, flags, error) && guard_add_output(out, KIND_DRAFT, error) &&
        take_firmware(call, error)) {
        folder = g_path_get_dirname(output_descriptor(out) < 0 ? out : ".");
        text = draft_target(call->options, enroller, folder, error);
    }
    return text && write_text(out, text, error) ? COLDCELL_OK : COLDCELL_BAD_INPUT;
}

static void print_command(const char *command, const char *file, const char *flags)
{
    g_autofree char *word = shell_word(file);
    g_autofree char *shown = text_shown(word);

    (void)printf("Wrote %s. Next:\n  coldcell %s %s %s\n", shown, command, shown, flags);
}

static bool write_both(ColdcellOptions *options, const char *enroller, const char *name,
                       GError **error)
{
    g_autofree char *scenario_path = g_strconcat(name, "-test.yaml", NULL);
    g_autofree char *target_path = g_strconcat(name, "-target.yaml", NULL);
    g_autofree char *folder = g_path_get_dirname(scenario_path);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) no_target = NULL;
    g_autofree char *scenario = NULL;
    g_autofree char *target = NULL;
    bool fails = false;

    if (guard_add_output(scenario_path, KIND_DRAFT, error) &&
        guard_add_output(target_path, KIND_DRAFT, error)) {
        scenario = first_scenario(options, enroller, folder, notes, &fails, error);
    }
    if (!scenario || !write_text(scenario_path, scenario, error)) {
        return false;
    }
    for (guint i = 0; i < notes->len; i++) {
        cli_say("note: %s", (const char *)notes->pdata[i]);
    }
    print_command("test", scenario_path, "--junit report.xml");
    target = draft_target(options, enroller, folder, &no_target);
    if (!target) {
        cli_say("note: there is no target for the audit: %s", no_target->message);
    } else if (write_text(target_path, target, error)) {
        print_command("audit", target_path, "--html audit.html");
    }
    return !*error && (!fails || check_failed(error, "the firmware fails %s", scenario_path));
}

ColdcellStatus command_init(Invocation *call, GError **error)
{
    static const Usage usage = {
        "FIRMWARE...",
        "Watches firmware boot, and writes NAME-test.yaml, a scenario that it passes, and\n"
        "NAME-target.yaml, for the audit. It replaces no file.",
        "Examples:\n  coldcell init app.elf\n"
        "  coldcell init app.elf --enrol factory.elf --name enrolled\n",
        .has_board_options = true,
        .judges_health = true,
    };
    const char *enroller = NULL;
    const char *name = NULL;
    const Flag flags[] = {
        {"enrol", "FILE", ENROL_FLAG_HELP, .value = &enroller},
        {"name", "NAME", "How the files' names start (default: as the last image's)",
         .value = &name},
        {0},
    };
    g_autofree char *stem = NULL;

    if (!cli_parse(call, &usage, flags, error) || !take_firmware(call, error)) {
        return COLDCELL_BAD_INPUT;
    }
    stem = g_path_get_basename(call->words[g_strv_length(call->words) - 1]);
    stem[1 + strcspn(stem + 1, ".@")] = '\0';
    return write_both(call->options, enroller, name ? name : stem, error) ? COLDCELL_OK
                                                                          : COLDCELL_BAD_INPUT;
}
