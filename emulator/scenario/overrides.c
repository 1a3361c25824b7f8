#include "emulator/scenario/overrides.h"

#include <string.h>

#include "emulator/hw/machine_file.h"
#include "emulator/hw/profile.h"
#include "emulator/image/firmware.h"
#include "emulator/scenario/feature.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

Settings *settings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static char **find_value(const Settings *settings, const char *name)
{
    for (guint i = 0; i + 1 < settings->len; i += 2) {
        if (text_same(settings->pdata[i], name)) {
            return (char **)&settings->pdata[i + 1];
        }
    }
    return NULL;
}

void settings_put(Settings *settings, const char *name, const char *value)
{
    char **known = find_value(settings, name);
    char *copy = g_strdup(value);

    if (known) {
        g_free(*known);
        *known = copy;
    } else {
        g_ptr_array_add(settings, g_strdup(name));
        g_ptr_array_add(settings, copy);
    }
}

void settings_remove(Settings *settings, const char *name)
{
    char **value = find_value(settings, name);

    if (value) {
        g_ptr_array_remove_range(settings, (guint)(value - (char **)settings->pdata) - 1, 2);
    }
}

const char *settings_get(const Settings *settings, const char *name)
{
    char **known = find_value(settings, name);

    return known ? *known : NULL;
}

Overrides *overrides_new(void)
{
    Overrides *overrides = g_new0(Overrides, 1);

    overrides->options = settings_new();
    overrides->parameters = settings_new();
    overrides->features = settings_new();
    overrides->firmware = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    return overrides;
}

Overrides *overrides_copy(const Overrides *overrides)
{
    g_autoptr(GByteArray) message = g_byte_array_new();

    overrides_put(message, overrides);
    return overrides_take(&(Reader){.at = message->data, .left = message->len});
}

void overrides_free(Overrides *overrides)
{
    g_ptr_array_unref(overrides->options);
    g_ptr_array_unref(overrides->parameters);
    g_ptr_array_unref(overrides->features);
    g_ptr_array_unref(overrides->firmware);
    g_free(overrides->target);
    g_free(overrides->parts);
    g_free(overrides->boards);
    g_free(overrides->exercise);
    g_free(overrides);
}

void overrides_put_flags(GByteArray *message, const Overrides *overrides)
{
    put_texts(message, overrides->options);
    put_texts(message, overrides->parameters);
    put_texts(message, overrides->features);
    put_texts(message, overrides->firmware);
    put_text(message, overrides->target);
    put_text(message, overrides->exercise);
    put_number(message, overrides->most_seconds);
    put_text(message, overrides->stored_machine ? overrides->stored_machine->name : NULL);
    if (overrides->stored_machine) {
        put_text(message, overrides->stored_board);
    }
    put_number(message, overrides->stored_chip);
    put_blob(message, profile_source(overrides->stored_profile));
}

void overrides_put(GByteArray *message, const Overrides *overrides)
{
    put_text(message, overrides->parts);
    put_text(message, overrides->boards);
    overrides_put_flags(message, overrides);
}

static char *take_path(Reader *reader)
{
    g_autofree char *path = take_text(reader);

    return path && *path ? g_steal_pointer(&path) : NULL;
}

Overrides *overrides_take(Reader *reader)
{
    Overrides *overrides = overrides_new();
    g_autofree char *machine = NULL;
    g_autoptr(GBytes) profile = NULL;

    overrides->parts = take_path(reader);
    overrides->boards = take_path(reader);
    take_texts(reader, overrides->options);
    take_texts(reader, overrides->parameters);
    take_texts(reader, overrides->features);
    take_texts(reader, overrides->firmware);
    overrides->target = take_path(reader);
    overrides->exercise = take_path(reader);
    overrides->most_seconds = take_number(reader);
    machine = take_text(reader);
    overrides->stored_machine = machine && *machine ? machine_find(machine, NULL) : NULL;
    if (overrides->stored_machine) {
        g_autofree char *board = take_path(reader);

        overrides->stored_board = board ? text_intern(board) : NULL;
    }
    overrides->stored_chip = take_number(reader);
    profile = take_blob(reader);
    overrides->stored_profile = profile ? profile_from_source("the state", profile, NULL) : NULL;
    return overrides;
}

const char *overrides_pick_seed(Overrides *overrides)
{
    const char *seed = settings_get(overrides->options, "seed");
    char picked[16];

    if (!seed || !text_same(seed, "random")) {
        return NULL;
    }
    g_snprintf(picked, sizeof picked, "%u", g_random_int());
    settings_put(overrides->options, "seed", picked);
    return settings_get(overrides->options, "seed");
}

char *overrides_guess_machine(Overrides *overrides)
{
    const Machine *machine = NULL;

    if (overrides->firmware->len && !overrides->target && !overrides->stored_machine &&
        !settings_get(overrides->options, "machine")) {
        machine = firmware_machine((const char *const *)overrides->firmware->pdata);
    }
    if (!machine || machine == machine_bundled(0)) {
        return NULL;
    }
    settings_put(overrides->options, "machine", machine->name);
    return g_strconcat("note: going by the firmware, the machine is ", machine->name, NULL);
}

const Machine *overrides_add_parts(const Overrides *overrides, const Machine *machine,
                                   GError **error)
{
    g_autoptr(Document) document = NULL;

    if (!overrides->parts) {
        return machine;
    }
    document = document_parse("parts", overrides->parts, error);
    return document ? machine_with_parts(machine, &plain_source, document->root, error) : NULL;
}

BoardConfig overrides_base(const Overrides *overrides, const Machine *machine)
{
    BoardConfig config = config_default(machine);

    config.chip = overrides->stored_machine ? overrides->stored_chip : config.chip;
    if (overrides->stored_profile && overrides->stored_machine &&
        overrides->stored_machine->mcu == machine->mcu) {
        config.profile = overrides->stored_profile;
    }
    return config;
}

bool overrides_configure(const Overrides *overrides, BoardConfig *config, GError **error)
{
    const char *flag = settings_get(overrides->options, "machine");
    const char *name = flag ? flag : overrides->stored_board;
    const Machine *machine = name ? machine_find(name, error) : machine_bundled(0);

    if (!machine) {
        return !flag &&
               error_within(error, "the state's board file cannot be used, so give --machine: ");
    }
    machine = overrides_add_parts(overrides, machine, error);
    if (!machine) {
        return false;
    }
    *config = overrides_base(overrides, machine);
    return overrides_apply(overrides, config, error);
}

bool overrides_apply(const Overrides *overrides, BoardConfig *config, GError **error)
{
    for (guint i = 0; i + 1 < overrides->options->len; i += 2) {
        const char *name = overrides->options->pdata[i];

        if (!config_set(config, name, overrides->options->pdata[i + 1], error)) {
            return error_within(error, "--%s%s: ", config_is_common_option(name) ? "" : "option ",
                                name);
        }
    }
    return machine_check_options(config->machine, config->options, error);
}

static void format_flag(GString *text, const char *flag, const char *name, const char *value)
{
    g_autofree char *argument = name ? g_strconcat(name, "=", value, NULL) : g_strdup(value);
    g_autofree char *word = shell_word(argument);

    g_string_append_printf(text, " --%s %s", flag, word);
}

char *overrides_format(const Overrides *overrides)
{
    GString *text = g_string_new(NULL);

    if (overrides->target) {
        format_flag(text, "target", NULL, overrides->target);
    }
    for (guint i = 0; i < overrides->firmware->len; i++) {
        format_flag(text, "firmware", NULL, overrides->firmware->pdata[i]);
    }
    for (guint i = 0; i + 1 < overrides->options->len; i += 2) {
        const char *name = overrides->options->pdata[i];
        const char *value = overrides->options->pdata[i + 1];
        const bool is_flag = config_is_common_option(name);

        if (text_same(name, "strict") && text_same(value, "true")) {
            g_string_append(text, " --strict");
        } else if (is_flag && !text_same(name, "strict")) {
            format_flag(text, name, NULL, value);
        } else {
            format_flag(text, "option", name, value);
        }
    }
    for (guint i = 0; i + 1 < overrides->features->len; i += 2) {
        format_flag(text, overrides->features->pdata[i], NULL, overrides->features->pdata[i + 1]);
    }
    for (guint i = 0; i + 1 < overrides->parameters->len; i += 2) {
        format_flag(text, "set", overrides->parameters->pdata[i],
                    overrides->parameters->pdata[i + 1]);
    }
    return g_string_free(text, FALSE);
}
