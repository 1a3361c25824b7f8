/* The program that `coldcell lab` becomes. */
#include <locale.h>
#include <string.h>

#include "emulator/cli/flags.h"
#include "emulator/lab/lab.h"
#include "emulator/util/bundle.h"
#include "emulator/util/text.h"

enum { MOST_SCALE = 4 };

static bool is_scenario(const char *word)
{
    g_autofree char *resolved = path_resolve(word);
    const char *dot = strrchr(word, '.');

    return dot ? text_same(dot, ".yaml") || text_same(dot, ".yml")
               : !strchr(word, '/') && !g_file_test(resolved, G_FILE_TEST_IS_REGULAR);
}

static void take_bundled_guest(ColdcellOptions *options)
{
    const char *name = settings_get(options->overrides->options, "machine");
    const Machine *machine = machine_find(name ? name : "m3", NULL);
    g_autofree char *guest =
        g_strdup_printf(BUNDLED "guest/labs/%s-poster.elf", machine ? machine->name : "m3");
    g_autofree char *resolved = path_resolve(guest);

    coldcell_options_add_firmware(options, g_file_test(resolved, G_FILE_TEST_EXISTS) ? guest
                                                                                     : BUNDLED
                                               "guest/or1200-victim.elf");
}

static bool take_operands(const Invocation *call, GError **error)
{
    ColdcellOptions *options = call->options;

    for (char **word = call->words + 1; *word; word++) {
        if (!is_scenario(*word)) {
            coldcell_options_add_firmware(options, *word);
        } else if (options->scenario) {
            return bad_input(error, "'%s': the lab opens one scenario at a time", *word);
        } else {
            coldcell_options_set(options, "scenario", *word);
        }
    }
    if (options->scenario && options->overrides->target) {
        return bad_input(error, "with a scenario, name the target in that file");
    }
    if (!call->words[1] && !options->overrides->target) {
        take_bundled_guest(options);
    }
    return true;
}

static ColdcellStatus open_lab(Invocation *call, GError **error)
{
    static const Usage usage = {
        "[LAB|SCENARIO] [FIRMWARE...]",
        "Opens a window on a board. The labs are fingerprint, soft-reset, cold-cut, undervolting,\n"
        "helper-data, debug-port, i2c-bus and memory-bus.",
        "Examples:\n  coldcell lab\n  coldcell lab cold-cut\n  coldcell lab app.elf --machine "
        "nrf52840dk\n",
        .has_board_options = true,
    };
    LabSettings settings = {.options = call->options};
    OutputFile console = {0};
    const char *console_path = NULL;
    const char *paused = NULL;
    const char *scale = NULL;
    const char *frames = NULL;
    const Flag flags[] = {
        {"target", "FILE", "Open this target, with its assets outlined", .take = cli_take_target},
        {"set", "NAME=VALUE", "Change a parameter", .take = cli_take_parameter},
        {"paused", NULL, "Start before the first instruction", .value = &paused},
        {"seeds", "REGEX", "Finds a seed in a line of the console, as its first group",
         .value = &settings.seed_pattern},
        {"console", "FILE", "Write the console's text here at the end", .value = &console_path},
        {"scale", "N", "Pixels to a point (default: as the display suggests)", .value = &scale},
        {"measure", "N", "Draw so many frames, print the work of one, and end", .value = &frames},
        {0},
    };
    g_autofree char *complaint = NULL;
    ColdcellStatus status = COLDCELL_BAD_INPUT;
    uint64_t pixels = 0;

    if (!cli_parse(call, &usage, flags, error) || !take_operands(call, error) ||
        !flags_check_parameters(call->options, error) ||
        !cli_count("scale", scale, MOST_SCALE, &pixels, error) ||
        !cli_count("measure", frames, UINT32_MAX, &settings.measured_frames, error) ||
        (console_path && !guard_open(&console, console_path, KIND_CONSOLE, error))) {
        return status;
    }
    settings.console_file = console.stream;
    settings.scale = (uint32_t)pixels;
    settings.starts_paused = paused != NULL;
    status = lab_run(&settings, &complaint);
    if (complaint) {
        error_raise(error, (ErrorKind)status, "%s", complaint);
    } else if (console.stream) {
        output_commit(&console, error);
    }
    output_discard(&console);
    return status;
}

int main(G_GNUC_UNUSED int count, char **words)
{
    g_autoptr(GError) error = NULL;

    guard_start();
    (void)setlocale(LC_CTYPE, "");
    g_set_prgname("coldcell lab");
    return (int)cli_run(open_lab, words[0], words, &error);
}
