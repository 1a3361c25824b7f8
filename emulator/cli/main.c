#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "emulator/cli/cli.h"
#include "emulator/cli/error_reports.h"
#include "emulator/util/text.h"

static const struct {
    const char *name, *subcommand, *summary;
    Command *run;
} commands[] = {
    {"init", NULL, "Write a first scenario and a target for your firmware", command_init},
    {"run", NULL, "Boot firmware, with its console on stdin and stdout", command_run},
    {"test", NULL, "Run scripted scenarios", command_test},
    {"merge", NULL, "Join the shards of a test into one result", command_merge},
    {"audit", NULL, "Attack one firmware with T0 to T6, and give verdicts", command_audit},
    {"draft", NULL, "Write a target for the audit, by probing the firmware", command_draft},
    {"secrets", NULL, "List the copies of a target's secrets that a boot leaves", command_secrets},
    {"lab", NULL, "Open a window, and watch the cells under attack", command_lab},
    {"grade", NULL, "Check answers to the course's labs", command_grade},
    {"verify", NULL, "Check the signed sensor's registrations and readings", command_verify},
    {"sram", "dump", "Write raw power-ups of a chip's SRAM", command_sram_dump},
    {"sram", "analyze", "Measure real or simulated dumps, and advise", command_sram_analyze},
    {"sram", "fit", "Make a profile from dumps, or clone one chip", command_sram_fit},
    {"sram", "enrol", "Make the PUF library's helper data from dumps", command_sram_enrol},
    {"sram", "reproduce", "Simulate the paper's fleet, and compare", command_sram_reproduce},
    {"sram", "profiles", "List the SRAM profiles, or show one", command_sram_profiles},
    {"memguard", "cost", "Measure what memory encryption costs on or1200", command_memguard_cost},
    {"machines", NULL, "List the boards, their options, and what each models", command_machines},
};

static void print_usage(FILE *out)
{
    (void)fputs("coldcell: a board emulator whose SRAM behaves like silicon\n\nCommands:\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *name = g_strjoin(" ", commands[i].name, commands[i].subcommand, NULL);

        (void)fprintf(out, "  %-14s  %s\n", name, commands[i].summary);
    }
    (void)fputs("\n`coldcell COMMAND --help` says more.\n\nExamples:\n  coldcell init app.elf\n  "
                "coldcell test app-test.yaml --junit report.xml\n"
                "  coldcell audit bundled:scenarios/targets/m3-weak.yaml --html audit.html\n"
                "\nThe exit status is 0 if all passed, 1 if a check failed, 2 for bad input, and 3 "
                "if the run\n"
                "could not go on.\n",
                out);
}

static ColdcellStatus run_command(char **words, GError **error)
{
    Spelling spelling = {.wrong = words[1]};

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *subcommand = commands[i].subcommand;
        g_autofree char *name = g_strjoin(" ", "coldcell", commands[i].name, subcommand, NULL);

        spelling_offer(&spelling, commands[i].name);
        if (strcmp(words[1], commands[i].name) == 0 &&
            (!subcommand || g_strcmp0(words[2], subcommand) == 0)) {
            /* Dumps are read once anyway, and may be gigabytes. */
            const bool reads_dumps = strcmp(words[1], "sram") == 0;
            G_GNUC_UNUSED g_autoptr(FileCache) cache = reads_dumps ? NULL : file_cache_new();

            g_set_prgname(name);
            return cli_run(commands[i].run, words[0], words + (subcommand ? 2 : 1), error);
        }
    }
    if (spelling.distance == 0 && strcmp(words[1], spelling.nearest) == 0) {
        error_raise(error, ERROR_BAD_INPUT, "unknown command '%s %s'; `coldcell --help` lists them",
                    words[1], words[2] ? words[2] : "");
    } else {
        error_raise(error, ERROR_BAD_INPUT, "unknown command '%s'%s", words[1],
                    *spelling_hint(&spelling) ? spelling.hint : "; `coldcell --help` lists them");
    }
    cli_say("%s", (*error)->message);
    return COLDCELL_BAD_INPUT;
}

int main(int count, char **words)
{
    g_autoptr(GArray) earlier_reports = NULL;
    g_autoptr(GError) error = NULL;
    ColdcellStatus status = COLDCELL_OK;

    guard_start();
    (void)setlocale(LC_CTYPE, ""); /* for --help alone: numbers keep their point */
    if (count < 2 || g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, words[1])) {
        print_usage(count < 2 ? stderr : stdout);
        return count < 2 ? COLDCELL_BAD_INPUT : COLDCELL_OK;
    }
    if (strcmp(words[1], "--version") == 0) {
        (void)printf("coldcell %s\n", coldcell_version());
        return COLDCELL_OK;
    }
    earlier_reports = error_reports_find(words + 1);
    status = run_command(words, &error);
    if (status != COLDCELL_OK) {
        error_reports_write(earlier_reports, error ? error->message : "the run could not go on");
    }
    return (int)status;
}
