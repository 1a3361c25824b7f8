#include "emulator/cli/cli.h"

#include <stdio.h>
#include <string.h>

#include "emulator/cli/terminal.h"
#include "emulator/core/quantity.h"
#include "emulator/core/text.h"

volatile sig_atomic_t cli_interrupted;

static void on_interrupt(G_GNUC_UNUSED int number)
{
    cli_interrupted = 1;
    terminal_restore(); /* a second one kills */
}

void cli_catch_interrupts(void)
{
    const struct sigaction once = {.sa_handler = on_interrupt,
                                   .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    const struct sigaction always = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};

    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &always, NULL);
    sigaction(SIGHUP, &always, NULL);
    sigaction(SIGPIPE, &always, NULL);
}

void cli_say(const char *format, ...)
{
    g_autofree char *text = NULL;
    g_autofree char *printable = NULL;
    va_list arguments;

    va_start(arguments, format);
    text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    printable = text_shown(text);
    (void)fflush(stdout);
    (void)fprintf(stderr, "coldcell: %s\n", printable);
}

bool cli_no_operands(const Invocation *call, GError **error)
{
    return !call->words[1] ||
           bad_input(error, "'%s' is one word too many; --help says more", call->words[1]);
}

bool cli_count(const char *flag, const char *text, uint64_t most, uint64_t *count, GError **error)
{
    return !text || parse_count(text, 1, most, count, error) || error_within(error, "--%s: ", flag);
}

bool cli_duration(const char *flag, const char *text, VTime *span, GError **error)
{
    return !text || parse_duration(text, span, error) || error_within(error, "--%s: ", flag);
}

bool cli_assignment(ColdcellOptions *options, const char *text,
                    void (*set)(ColdcellOptions *, const char *, const char *), GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);

    if (g_strv_length(parts) != 2 || !*parts[0]) {
        return bad_input(error, "'%s' is not NAME=VALUE", text);
    }
    set(options, parts[0], parts[1]);
    return true;
}

bool cli_would_replace(const char *path)
{
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_has_prefix(path, "/dev/");
}

/* `--json *.yaml` is an easy slip, and must not cost a scenario. */
bool cli_check_output_name(const char *path, GError **error)
{
    static const char *const inputs[] = {".yaml", ".yml", ".elf", ".hex", ".bin", ".srec"};

    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        if (g_str_has_suffix(path, inputs[i])) {
            return bad_input(error, "%s: a report will not be written under the name of an input",
                             path);
        }
    }
    return true;
}

bool cli_open_output(OutputFile *file, const char *path, GError **error)
{
    return cli_check_output_name(path, error) &&
           output_open(file, g_str_equal(path, "-") ? "/dev/stdout" : path, error);
}

bool cli_take_firmware(ColdcellOptions *options, const char *value, G_GNUC_UNUSED GError **error)
{
    coldcell_options_add_firmware(options, value);
    return true;
}

bool cli_take_target(ColdcellOptions *options, const char *value, G_GNUC_UNUSED GError **error)
{
    coldcell_options_set(options, "target", value);
    return true;
}

bool cli_take_parameter(ColdcellOptions *options, const char *value, GError **error)
{
    return cli_assignment(options, value, coldcell_options_set_parameter, error);
}

bool cli_take_option(ColdcellOptions *options, const char *value, GError **error)
{
    return cli_assignment(options, value, coldcell_options_set, error);
}

static bool take_allowed(ColdcellOptions *options, const char *value, G_GNUC_UNUSED GError **error)
{
    const char *earlier = settings_get(options->overrides->options, "allow");
    g_autofree char *all = g_strconcat(value, earlier ? "," : NULL, earlier, NULL);

    coldcell_options_set(options, "allow", all);
    return true;
}

/* Those with neither a value nor a taker are set by their name. */
static const Flag board_flags[] = {
    {"machine", "NAME",
     .help = "The board; `coldcell machines` lists them (default: as the firmware suggests)"},
    {"chip", "N", .help = "Which die: its cells and unique ID (default 1)"},
    {"seed", "N", .help = "The noise (default 1; `random` picks one and prints it)"},
    {"temperature", "25C", .help = "The chip's temperature"},
    {"age", "0y", .help = "Wears the chip by this much typical use"},
    {"profile", "NAME|FILE", .help = "The SRAM's constants; `coldcell sram profiles` lists them"},
    {"sram", "SOURCE", .help = "What RAM powers up as: physics, zero, ones, or a dump FILE"},
    {"engine", "NAME", .help = "What runs the code: qemu (the default) or unicorn"},
    {"option", "NAME=VALUE", "An option of the machine, as in crystal=8MHz",
     .take = cli_take_option},
    {0},
};

static const Flag health_flags[] = {
    {"allow", "LIST", "Pass in spite of: fault, reset_loop or spin", .take = take_allowed},
    {"strict", NULL, .help = "Also fail on any guest error, or use of what is not modelled"},
    {0},
};

static const Flag state_flags[] = {
    {"state", "DIR", .help = "The board's stored flash, NOR, wear and count of power-ups"},
    {0},
};

static const Flag network_flags[] = {
    {"bridge", "ADDRESS:PORT", .help = "Send the guest's CoAP frames to this server, by UDP"},
    {"directory", "ADDRESS:PORT", .help = "Send its registrations to this one"},
    {"replay", "FILE", .help = "Answer them from a recording, with no server"},
    {0},
};

static const Flag check_flags[] = {
    {"check", "LIST", .help = "Look for: uninitialised, stack, secrets or all; findings fail"},
    {"puf", "LIST", .help = "RAM that may be read unwritten, as symbols or ADDRESS:SIZE"},
    {"suppress", "FILE", .help = "Findings to leave out"},
    {0},
};

typedef struct {
    Invocation *call;
    GPtrArray *flags;
} Parsing;

static gboolean on_flag(const char *spelt, const char *value, void *context, GError **error)
{
    const Parsing *parsing = context;
    const Flag *flag = NULL;

    for (guint i = 0; !flag; i++) {
        const Flag *known = parsing->flags->pdata[i];

        flag = strcmp(known->name, spelt + 2) == 0 ? known : NULL;
    }
    if (flag->take) {
        return flag->take(parsing->call->options, value, error) ||
               error_within(error, "%s: ", spelt);
    }
    if (flag->values) {
        g_ptr_array_add(flag->values, g_strdup(value));
    } else if (flag->value) {
        char *kept = g_strdup(value ? value : "");

        g_ptr_array_add(parsing->call->values, kept);
        *flag->value = kept;
    } else {
        coldcell_options_set(parsing->call->options, flag->name, value ? value : "true");
    }
    return TRUE;
}

static void add_flags(GOptionGroup *group, Parsing *parsing, const Flag *flags)
{
    for (const Flag *flag = flags; flag->name; flag++) {
        /* As file names, values pass through untouched, whatever the locale. */
        const GOptionEntry entries[] = {
            {flag->name, 0, flag->argument ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
             G_OPTION_ARG_CALLBACK, (void *)on_flag, flag->help, flag->argument},
            G_OPTION_ENTRY_NULL,
        };

        g_option_group_add_entries(group, entries);
        g_ptr_array_add(parsing->flags, (Flag *)flag);
    }
}

static bool check_operands(Invocation *call, const Parsing *parsing, GError **error)
{
    for (char **word = call->words + 1; *word; word++) {
        g_autofree char *name = g_strndup(*word, strcspn(*word, "="));
        Spelling spelling = {.wrong = name + strspn(name, "-")};

        if (strcmp(*word, "--") == 0) {
            g_free(*word);
            memmove(word, word + 1, g_strv_length(word + 1) * sizeof *word + sizeof *word);
            return true;
        }
        for (guint i = 0; **word == '-' && i < parsing->flags->len; i++) {
            spelling_offer(&spelling, ((const Flag *)parsing->flags->pdata[i])->name);
        }
        if (**word == '-' && (*word)[1]) {
            return bad_input(error, "unknown flag '%s'%s", name,
                             *spelling_hint(&spelling) ? spelling.hint : "; --help lists them");
        }
    }
    return true;
}

bool cli_parse(Invocation *call, const Usage *usage, const Flag *flags, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_autoptr(GPtrArray) all_flags = g_ptr_array_new();
    g_autoptr(GError) reason = NULL;
    Parsing parsing = {call, all_flags};
    GOptionGroup *group = g_option_group_new("", "", "", &parsing, NULL);

    add_flags(group, &parsing, flags);
    if (usage->has_state) {
        add_flags(group, &parsing, state_flags);
    }
    if (usage->judges_health) {
        add_flags(group, &parsing, health_flags);
    }
    if (usage->has_checks) {
        add_flags(group, &parsing, check_flags);
    }
    if (usage->has_network) {
        add_flags(group, &parsing, network_flags);
    }
    if (usage->has_board_options) {
        add_flags(group, &parsing, board_flags);
    }
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->examples);
    g_option_context_set_ignore_unknown_options(context, TRUE); /* to say what was meant */
    if (!g_option_context_parse_strv(context, &call->words, &reason)) {
        return bad_input(error, "%s", reason->message);
    }
    return check_operands(call, &parsing, error);
}

ColdcellStatus cli_run(Command *command, const char *program, char **words)
{
    Invocation call = {program, g_strdupv(words), coldcell_options_new(),
                       g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GError) error = NULL;
    ColdcellStatus status = command(&call, &error);

    if (error) {
        cli_say("%s", error->message);
        status = (ColdcellStatus)error->code;
    } else if ((fflush(stdout) != 0 || ferror(stdout)) && !cli_interrupted) {
        cli_say("the output could not be written");
        status = COLDCELL_CANNOT_RUN;
    }
    g_strfreev(call.words);
    coldcell_options_free(call.options);
    g_ptr_array_unref(call.values);
    return status;
}
