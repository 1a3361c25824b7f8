#include "emulator/cli/flags.h"

#include <string.h>

#include "emulator/features/exercise/exercise.h"
#include "emulator/util/text.h"

static bool parse_file(const Field *field, const char *text, void *value, GError **error)
{
    return field_text.parse(field, text, value, error);
}

static bool parse_setting(const Field *field, const char *text, void *options,
                          G_GNUC_UNUSED GError **error)
{
    coldcell_options_set(options, field->name, text);
    return true;
}

static bool parse_firmware(G_GNUC_UNUSED const Field *field, const char *text, void *options,
                           G_GNUC_UNUSED GError **error)
{
    coldcell_options_add_firmware(options, text);
    return true;
}

static bool parse_assignment(const Field *field, const char *text, void *value, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    ColdcellOptions *options = value;

    if (g_strv_length(parts) != 2 || !*parts[0]) {
        return bad_input(error, "'%s' is not NAME=VALUE", text);
    }
    if (field->type == &flag_parameter) {
        coldcell_options_set_parameter(options, parts[0], parts[1]);
        return true;
    }
    /* Other settings have flags of their own, in the commands that use them. */
    coldcell_options_set(options, parts[0], parts[1]);
    return settings_get(options->overrides->options, parts[0]) ||
           bad_input(error, "'%s' is not a machine option; `coldcell machines` lists them",
                     parts[0]);
}

const FieldType flag_file = {"FILE", .parse = parse_file};
const FieldType flag_setting = {"FILE", .parse = parse_setting};
const FieldType flag_firmware = {"FILE", .parse = parse_firmware};
const FieldType flag_parameter = {"NAME=VALUE", .parse = parse_assignment};
const FieldType flag_machine_option = {"NAME=VALUE", .parse = parse_assignment};

static void add_flags(GArray *flags, const Field *table, size_t offset, bool are_options)
{
    for (const Field *field = table; field && field->name; field++) {
        if (field->type == &field_map) {
            add_flags(flags, field->fields, offset + field->offset, are_options);
        } else {
            g_array_append_vals(flags, &(Flag){field, offset, are_options}, 1);
        }
    }
}

Flag *flags_of(const Command *command)
{
    static const Field machine_option[] = {
        {"option", &flag_machine_option, .help = "An option of the machine, as in crystal=8MHz"},
        {0},
    };
    GArray *flags = g_array_sized_new(TRUE, TRUE, sizeof(Flag), 1);

    add_flags(flags, command->flags, 0, false);
    for (OptionGroup group = 0; command->option_groups >> group; group++) {
        for (const Field *const *table = option_tables(group);
             command->option_groups & BIT(group) && *table; table++) {
            add_flags(flags, *table, 0, true);
        }
    }
    add_flags(flags, command->option_groups & BIT(OPTIONS_BOARD) ? machine_option : NULL, 0, false);
    return (Flag *)g_array_free(flags, FALSE);
}

const Flag *flags_find(const Flag *flags, const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));

    for (; flags->field && g_str_has_prefix(name, "--"); flags++) {
        if (g_str_equal(flags->field->name, name + 2)) {
            return flags;
        }
    }
    return NULL;
}

const char *flag_example(const Flag *flag)
{
    return flag->field->example ? flag->field->example : flag->field->type->example;
}

static bool refuse_unknown(const Flag *flags, const char *word, GError **error)
{
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    const char *name = typed + strspn(typed, "-");
    g_autofree char *with_dashes = g_strconcat("--", name, NULL);
    Suggestion suggestion = {.wrong = name};

    if (flags_find(flags, with_dashes) || g_str_equal(name, "help")) {
        return bad_input(error, "unknown flag '%s'; did you mean '%s'?", typed, with_dashes);
    }
    for (; flags->field; flags++) {
        suggestion_offer(&suggestion, flags->field->name);
    }
    return bad_input(error, "unknown flag '%s'%s", typed,
                     *suggestion_hint(&suggestion) ? suggestion.hint : "; --help lists them");
}

/* Advances `word` if the value is the next one. */
static const char *take_value(const Flag *flags, const Flag *flag, char ***word, GError **error)
{
    const char *name = flag->field->name;
    const char *equals = strchr(**word, '=');
    const char *value = NULL;

    if (!flag_example(flag)) {
        return !equals ||
                       bad_input(error, "--%s takes no value; give it alone, or leave it out", name)
                   ? "true"
                   : NULL;
    }
    /* An unset shell variable leaves an empty value, or lets the next flag stand in for one. */
    value = equals ? equals + 1 : *++*word;
    if (!value || !*value || (!equals && flags_find(flags, value))) {
        error_raise(error, ERROR_BAD_INPUT, "--%s: its value is %s; write it as --%s %s", name,
                    value && !*value ? "empty" : "missing", name, flag_example(flag));
        return NULL;
    }
    return value;
}

/* Adds it to `given`, where --chip 2 and --option chip=3 are one setting. */
static bool check_not_given_twice(GHashTable *given, const Field *field, const char *text,
                                  GError **error)
{
    const char *equals = field->type->parse == parse_assignment ? strchr(text, '=') : NULL;
    g_autofree char *name = equals ? g_ascii_strdown(text, equals - text) : g_strdup(field->name);
    char *setting = g_strconcat(field->type == &flag_parameter ? "the parameter " : "", name, NULL);
    const char *value = equals ? equals + 1 : text;
    const char *earlier = g_hash_table_lookup(given, setting);
    const bool ok = field->flags & FIELD_SEVERAL || !earlier || g_str_equal(earlier, value) ||
                    bad_input(error, "%s%s is given twice, as '%s' and as '%s'; give it once",
                              equals ? "" : "--", setting, earlier, value);

    g_hash_table_insert(given, setting, (char *)value);
    return ok;
}

typedef struct {
    const Flag *flag;
    const char *text;
} FlagValue;

/* Sorts the words into operands and flags with their values. */
static bool split_words(const Flag *flags, Invocation *call, GArray *values, bool *wants_help,
                        GError **error)
{
    static const char *const helps[] = {"-h", "-?", "--help", "--help-all", NULL};
    char **operand = call->operands;
    bool flags_ended = false;

    for (char **word = call->words; *word; word++) {
        FlagValue value = {flags_find(flags, *word), NULL};

        if (flags_ended || **word != '-' || !(*word)[1]) {
            *operand++ = *word;
        } else if (g_str_equal(*word, "--")) {
            flags_ended = true;
        } else if (g_strv_contains(helps, *word)) {
            *wants_help = true;
        } else if (!value.flag) {
            return refuse_unknown(flags, *word, error);
        } else {
            value.text = take_value(flags, value.flag, &word, error);
            if (!value.text ||
                !check_not_given_twice(call->given, value.flag->field, value.text, error)) {
                return false;
            }
            g_array_append_val(values, value);
        }
    }
    return true;
}

static bool parse_values(Invocation *call, const GArray *values, GError **error)
{
    g_autoptr(GHashTable) lists = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (guint i = 0; i < values->len; i++) {
        const Flag *flag = g_array_index(values, FlagValue, i).flag;
        const char *text = g_array_index(values, FlagValue, i).text;
        const Field *field = flag->field;
        const char *earlier = g_hash_table_lookup(lists, flag);

        if (flag->is_option) {
            char *all = earlier ? g_strjoin(",", earlier, text, NULL) : g_strdup(text);

            coldcell_options_set(call->options, field->name,
                                 field->flags & FIELD_SEVERAL ? all : text);
            g_hash_table_insert(lists, (Flag *)flag, all);
        } else if (!field_parse(field, text,
                                field->size ? (char *)call->flags + flag->offset
                                            : (void *)call->options,
                                error)) {
            return error_within(error, "--%s: ", field->name);
        }
    }
    return true;
}

static bool check_operands(const Command *command, char **operands, GError **error)
{
    const uint32_t count = g_strv_length(operands);
    const uint32_t most = !command->operands ? 0 : strstr(command->operands, "...") ? count : 1;

    if (count > most) {
        return bad_input(error, "unexpected argument '%s'; see `coldcell %s --help`",
                         operands[most], command->name);
    }
    return count || !command->if_missing || bad_input(error, "%s", command->if_missing);
}

bool flags_parse(const Command *command, Invocation *call, bool *wants_help, GError **error)
{
    g_autofree Flag *flags = flags_of(command);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(FlagValue));

    call->operands = g_new0(char *, g_strv_length(call->words) + 1);
    call->flags = g_malloc0(command->flags_size);
    call->options = coldcell_options_new();
    call->given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!split_words(flags, call, values, wants_help, error) || *wants_help) {
        return !*error;
    }
    if (!parse_values(call, values, error) || !check_operands(command, call->operands, error)) {
        return false;
    }
    for (const Flag *flag = flags; flag->field; flag++) {
        const Field *field = flag->field;

        if (flag->is_option || cli_is_given(call, field->name)) {
            continue;
        }
        if (field->flags & FIELD_REQUIRED) {
            return bad_input(error, "--%s is missing; give --%s %s", field->name, field->name,
                             flag_example(flag));
        }
        if (field->initial && field->size) {
            field_parse(field, field->initial, (char *)call->flags + flag->offset, NULL);
        }
    }
    return true;
}

void flags_clear(const Command *command, Invocation *call)
{
    g_autofree Flag *flags = flags_of(command);

    for (const Flag *flag = flags; flag->field; flag++) {
        if (!flag->is_option && flag->field->type == &field_texts) {
            field_texts.clear(flag->field,
                              field_in(flag->field, (char *)call->flags + flag->offset));
        }
    }
    g_free(call->operands);
    g_free(call->flags);
    coldcell_options_free(call->options);
    g_hash_table_unref(call->given);
}

bool flags_check_parameters(const ColdcellOptions *options, GError **error)
{
    const Overrides *overrides = options->overrides;
    g_autofree char *path = NULL;
    g_autoptr(Scenario) scenario = NULL;

    if (overrides->parameters->len == 0) {
        return true;
    }
    path = options->scenario ? scenario_find(options->scenario, NULL, NULL) : NULL;
    if (path || !options->scenario) {
        scenario = path ? scenario_open(path, overrides, NULL) : scenario_of_flags(overrides, NULL);
    }
    return !scenario || scenarios_check_parameters(&(GPtrArray){(void **)&scenario, 1},
                                                   overrides->parameters, error);
}
