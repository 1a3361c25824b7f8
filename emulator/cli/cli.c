#include "emulator/cli/cli.h"

#include <stdio.h>
#include <string.h>

#include "emulator/cli/flags.h"
#include "emulator/cli/terminal.h"
#include "emulator/client/state_folder.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"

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
    g_autofree char *name = g_strndup(value, strcspn(value, "="));

    /* Other settings have flags of their own, in the commands that heed them. */
    return cli_assignment(options, value, coldcell_options_set, error) &&
           (settings_get(options->overrides->options, name) ||
            bad_input(error, "'%s' is no option of a machine; `coldcell machines` lists them",
                      name));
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
    {"allow", "LIST", .help = "Pass in spite of: fault, reset_loop or spin"},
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
    GHashTable *lists; /* each Flag's values so far, if it is a list */
} Parsing;

static gboolean on_flag(const char *spelt, const char *value, void *context, GError **error)
{
    const Parsing *parsing = context;
    const Flag *flag = flags_find(parsing->flags, spelt + 2);

    if (flag_is_list(flag)) {
        char *joined = g_hash_table_lookup(parsing->lists, flag);

        joined = joined ? g_strjoin(",", joined, value, NULL) : g_strdup(value);
        g_hash_table_insert(parsing->lists, (Flag *)flag, joined);
        value = joined;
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

static void drop_separator(char **words)
{
    for (char **word = words; *word; word++) {
        if (strcmp(*word, "--") == 0) {
            g_free(*word);
            memmove(word, word + 1, g_strv_length(word + 1) * sizeof *word + sizeof *word);
            return;
        }
    }
}

/* The others become known as they are read. */
static bool add_inputs(const Invocation *call, GError **error)
{
    const char *state = call->options->state;
    g_autofree char *state_file = state ? g_build_filename(state, STATE_FILE, NULL) : NULL;
    bool sound = guard_add_input("-", error) &&
                 (!state || (guard_add_input(state, error) && guard_add_input(state_file, error)));

    for (char **word = call->words + 1; sound && *word; word++) {
        sound = guard_add_input(*word, error);
    }
    return sound;
}

bool cli_parse(Invocation *call, const Usage *usage, const Flag *flags, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_autoptr(GPtrArray) all_flags = g_ptr_array_new();
    g_autoptr(GError) reason = NULL;
    g_autoptr(GHashTable) lists = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Parsing parsing = {call, all_flags, lists};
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
    g_option_context_set_ignore_unknown_options(context, TRUE); /* which leaves "--" in place */
    if (!flags_check(call->words + 1, all_flags, error)) {
        return false;
    }
    if (!g_option_context_parse_strv(context, &call->words, &reason)) {
        return bad_input(error, "%s", reason->message);
    }
    drop_separator(call->words + 1);
    return add_inputs(call, error);
}

ColdcellStatus cli_run(Command *command, const char *program, char **words, GError **error)
{
    Invocation call = {program, g_strdupv(words), coldcell_options_new(),
                       g_ptr_array_new_with_free_func(g_free)};
    ColdcellStatus status = command(&call, error);

    if (!*error && (fflush(stdout) != 0 || ferror(stdout)) && !cli_interrupted) {
        error_raise(error, ERROR_CANNOT_RUN, "the output could not be written");
    }
    if (*error) {
        cli_say("%s", (*error)->message);
        status = (ColdcellStatus)(*error)->code;
    }
    g_strfreev(call.words);
    coldcell_options_free(call.options);
    g_ptr_array_unref(call.values);
    return status;
}
