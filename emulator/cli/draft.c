/* coldcell draft, and coldcell init, which drafts a scenario too */
#include "emulator/audit/draft.h"

#include <string.h>

#include "emulator/audit/drafting.h"
#include "emulator/audit/first_scenario.h"
#include "emulator/cli/cli.h"
#include "emulator/report/progress.h"
#include "emulator/util/text.h"

typedef struct {
    const char *enroller, *out, *name;
} DraftFlags;

#define ENROL_FLAG                                                                                 \
    FIELD("enrol", flag_file, DraftFlags, enroller,                                                \
          "A program that enrols the chip, to run for 10 s first")

static const Field draft_flags[] = {
    ENROL_FLAG,
    FIELD("out", flag_file, DraftFlags, out, "A new file for the target, or - for stdout",
          .initial = "-"),
    {0},
};

static const Field init_flags[] = {
    ENROL_FLAG,
    FIELD("name", field_text, DraftFlags, name,
          "The prefix of the file names (default: the last image's name)", .example = "NAME"),
    {0},
};

void cli_add_firmware(const Invocation *call)
{
    g_autofree char *guess = NULL;

    for (char **name = call->operands; *name; name++) {
        coldcell_options_add_firmware(call->options, *name);
    }
    overrides_pick_seed(call->options->overrides);
    guess = overrides_guess_machine(call->options->overrides);
    if (guess) {
        cli_say("%s", guess);
    }
}

static bool write_text(const char *path, const char *text, GError **error)
{
    return output_write(path, KIND_DRAFT, text, strlen(text), error);
}

static ColdcellStatus run_draft(Invocation *call, GError **error)
{
    const DraftFlags *flags = call->flags;
    g_autofree char *folder =
        g_path_get_dirname(output_descriptor(flags->out) < 0 ? flags->out : ".");
    g_autofree char *text = NULL;

    if (guard_add_output(flags->out, KIND_DRAFT, error)) {
        cli_add_firmware(call);
        progress_begin("looking for the firmware's secrets");
        text = draft_target(call->options, flags->enroller, folder, error);
        progress_end();
    }
    return text && write_text(flags->out, text, error) ? COLDCELL_OK : COLDCELL_BAD_INPUT;
}

static void print_command(const char *command, const char *file, const char *flags)
{
    g_autofree char *word = shell_word(file);
    g_autofree char *shown = text_shown(word);

    (void)printf("Wrote %s. Next:\n  coldcell %s %s %s\n", shown, command, shown, flags);
}

static bool add_output(const char *path, GError **error)
{
    if (guard_add_output(path, KIND_DRAFT, error)) {
        return true;
    }
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_clear_error(error);
        return bad_input(error, "%s already exists; remove it, or choose another name with --name",
                         path);
    }
    return false;
}

static void write_target(const ColdcellOptions *options, const char *enroller, const char *path,
                         GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) no_target = NULL;
    g_autofree char *target = NULL;

    progress_begin("looking for the firmware's secrets");
    target = draft_target(options, enroller, folder, &no_target);
    progress_end();
    if (!target) {
        cli_say("note: no target was written for the audit: %s", no_target->message);
    } else if (write_text(path, target, error)) {
        print_command("audit", path, "--html audit.html");
    }
}

static bool write_both(ColdcellOptions *options, const char *enroller, const char *name,
                       GError **error)
{
    g_autofree char *scenario_path = g_strconcat(name, "-test.yaml", NULL);
    g_autofree char *target_path = g_strconcat(name, "-target.yaml", NULL);
    g_autofree char *folder = g_path_get_dirname(scenario_path);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *scenario = NULL;
    FirstRun run = {0};

    if (add_output(scenario_path, error) && add_output(target_path, error)) {
        progress_begin("watching the firmware boot");
        scenario = first_scenario(options, enroller, folder, notes, &run, error);
        progress_end();
    }
    if (!scenario || !write_text(scenario_path, scenario, error)) {
        return false;
    }
    for (guint i = 0; i < notes->len; i++) {
        cli_say("note: %s", (const char *)notes->pdata[i]);
    }
    print_command("test", scenario_path, "--junit report.xml");
    if (run.lacks_parts) {
        cli_say("note: no target was written for the audit, as parts are missing. Put them in a "
                "board file, remove %s, and run init again with --machine FILE. If the real board "
                "lacks them too, `coldcell draft` writes a target",
                scenario_path);
    } else {
        write_target(options, enroller, target_path, error);
    }
    return !*error && (!run.fails || check_failed(error, "the firmware fails %s", scenario_path));
}

static ColdcellStatus run_init(Invocation *call, GError **error)
{
    const DraftFlags *flags = call->flags;
    g_autofree char *stem = NULL;

    cli_add_firmware(call);
    stem = drafting_stem(call->options->overrides);
    return write_both(call->options, flags->enroller, flags->name ? flags->name : stem, error)
               ? COLDCELL_OK
               : COLDCELL_BAD_INPUT;
}

const Command command_draft = {
    .name = "draft",
    .summary = "Write a target for the audit, by probing the firmware",
    .operands = "FIRMWARE...",
    .if_missing = "name the firmware",
    .description =
        "Writes a target for `coldcell audit`. It watches the firmware boot, and follows its data\n"
        "flow from the cells to the seeds, the key and the helper data.",
    .examples = "coldcell draft app.elf --out app.yaml\n"
                "coldcell draft app.elf --enrol factory.elf --out enrolled.yaml",
    COMMAND_FLAGS(draft_flags, DraftFlags),
    .option_groups = BIT(OPTIONS_BOARD) | BIT(OPTIONS_HEALTH),
    .run = run_draft,
};

const Command command_init = {
    .name = "init",
    .summary = "Write a first scenario and a target for your firmware",
    .operands = "FIRMWARE...",
    .if_missing = "name the firmware",
    .description =
        "Watches firmware boot, and writes NAME-test.yaml, a scenario that it passes, and\n"
        "NAME-target.yaml, for the audit. It overwrites no file.",
    .examples = "coldcell init app.elf\n"
                "coldcell init app.elf --enrol factory.elf --name enrolled",
    COMMAND_FLAGS(init_flags, DraftFlags),
    .option_groups = BIT(OPTIONS_BOARD) | BIT(OPTIONS_HEALTH),
    .run = run_init,
};
