#include "emulator/audit/drafting.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emulator/hw/machine_file.h"
#include "emulator/hw/no_answer.h"
#include "emulator/image/firmware.h"
#include "emulator/util/bundle.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"
#include "emulator/util/yaml_writer.h"

/* With links followed, since `..` leads out of the folder that a link points to. */
static GStrv real_folder_names(const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *whole = g_canonicalize_filename(real ? real : folder, NULL);

    return g_strsplit(whole + 1, "/", -1);
}

/* Relative to `folder`; whole if that is NULL, or if they share only the root. */
static char *path_seen_from(const char *path, const char *folder)
{
    g_autofree char *whole = path_absolute(NULL, path);
    g_autofree char *parent = g_path_get_dirname(whole);
    g_auto(GStrv) from = folder && *whole == '/' ? real_folder_names(folder) : NULL;
    g_auto(GStrv) to = from ? real_folder_names(parent) : NULL;
    GString *relative = NULL;
    size_t shared = 0;

    while (to && from[shared] && g_strcmp0(from[shared], to[shared]) == 0) {
        shared++;
    }
    if (shared == 0) {
        return g_steal_pointer(&whole);
    }
    relative = g_string_new(NULL);
    for (size_t i = shared; from[i]; i++) {
        g_string_append(relative, "../");
    }
    for (size_t i = shared; to[i]; i++) {
        g_string_append_printf(relative, "%s/", to[i]);
    }
    return g_string_free(g_string_append(relative, strrchr(whole, '/') + 1), FALSE);
}

static char *quote_path(const char *path, const char *folder)
{
    g_autofree char *seen = path_seen_from(path, folder);

    return yaml_quote(seen);
}

static void put_firmware(GString *text, const char *key, const GPtrArray *names, const char *folder)
{
    g_auto(GStrv) paths = g_new0(char *, names->len + 1);
    g_autofree char *list = NULL;

    for (guint i = 0; i < names->len; i++) {
        paths[i] = quote_path(names->pdata[i], folder);
    }
    list = g_strjoinv(", ", paths);
    if (names->len > 0) {
        g_string_append_printf(text, names->len > 1 ? "%s[%s]\n" : "%s%s\n", key, list);
    }
}

static void put_options(GString *text, const Settings *options, const char *folder)
{
    g_autoptr(GString) own = g_string_new(NULL);

    for (guint i = 0; i + 1 < options->len; i += 2) {
        const char *name = options->pdata[i];
        const char *value = options->pdata[i + 1];
        const bool is_common = config_is_common_option(name);
        g_autofree char *quoted = g_file_test(value, G_FILE_TEST_IS_REGULAR)
                                      ? quote_path(value, folder)
                                      : yaml_quote(value);

        if (!text_same(name, "machine")) {
            g_string_append_printf(is_common ? text : own, "%s%s: %s\n", is_common ? "" : "  ",
                                   name, quoted);
        }
    }
    g_string_append_printf(text, "%s%s", own->len ? "options:\n" : "", own->str);
}

void drafting_put_board(GString *text, const Overrides *overrides, const char *folder)
{
    const char *machine = settings_get(overrides->options, "machine");
    g_autofree char *path =
        machine && machine_is_path(machine) ? quote_path(machine, folder) : NULL;

    /* A name with neither a dot nor a slash would be taken for a bundled board's. */
    if (path && !machine_is_path(path)) {
        g_autofree char *name = path_seen_from(machine, folder);
        g_autofree char *dotted = g_strconcat("./", name, NULL);

        g_free(path);
        path = yaml_quote(dotted);
    }
    g_string_append_printf(text, "machine: %s\n",
                           path      ? path
                           : machine ? machine
                                     : machine_bundled(0)->name);
    put_options(text, overrides->options, folder);
    put_firmware(text, "firmware: ", overrides->firmware, folder);
}

void drafting_put_enroller(GString *text, const char *enroller, const char *folder)
{
    g_autofree char *path = quote_path(enroller, folder);

    g_string_append_printf(text, "  - flash: %s\n  - power_cycle: 1s\n  - run: 10s\n", path);
}

char *drafting_enrolment(const Overrides *overrides, const char *enroller, const char *folder)
{
    GString *text = enroller ? g_string_new(NULL) : NULL;

    if (!text) {
        return NULL;
    }
    drafting_put_enroller(text, enroller, folder);
    put_firmware(text, "  - flash: ", overrides->firmware, folder);
    return g_string_free(text, FALSE);
}

bool drafting_is_firmware(const char *name)
{
    return g_regex_match_simple("\\.(elf|axf|out|hex|ihex|bin|uf2|srec|s19|dfu|zip)(@\\w+)?$", name,
                                G_REGEX_CASELESS, 0) ||
           firmware_machine((const char *[]){name, NULL});
}

char *drafting_stem(const Overrides *overrides)
{
    char *stem = g_path_get_basename(overrides->firmware->pdata[overrides->firmware->len - 1]);

    stem[1 + strcspn(stem + 1, ".@")] = '\0';
    return stem;
}

static void add_word(GString *command, const char *word)
{
    g_autofree char *quoted = shell_word(word);

    g_string_append_printf(command, " %s", quoted);
}

char *drafting_command(const Overrides *overrides, const char *enroller, const char *path)
{
    g_autoptr(Overrides) board = overrides_new();
    g_autoptr(GString) command = g_string_new("coldcell draft");
    g_autofree char *flags = NULL;

    for (guint i = 0; i < overrides->firmware->len; i++) {
        add_word(command, overrides->firmware->pdata[i]);
    }
    if (enroller) {
        add_word(g_string_append(command, " --enrol"), enroller);
    }
    add_word(g_string_append(command, " --out"), path);
    for (guint i = 0; i < overrides->options->len; i += 2) {
        settings_put(board->options, overrides->options->pdata[i],
                     overrides->options->pdata[i + 1]);
    }
    flags = overrides_format(board);
    g_string_append_printf(command, " %s", g_strstrip(flags));
    return text_shown(g_strchomp(command->str));
}

void drafting_note_missing_part(GString *comments, const LogRecord *entry)
{
    if (g_str_equal(entry->code, LOG_NO_ANSWER) && !strstr(comments->str, entry->value)) {
        g_string_append_printf(comments, PART_COMMENT "%s\n", entry->value);
    }
}

GString *drafting_start(const char *schema)
{
    g_autofree char *escaped = g_uri_escape_string(bundle_folder(), "/", FALSE);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "# yaml-language-server: $schema=file://%s/schema/%s.json\n", escaped,
                    schema);
    return text;
}

TempFile *temp_file_new(const char *text, GError **error)
{
    g_autoptr(TempFile) path = NULL;
    const int file = g_file_open_tmp("coldcell-draft-XXXXXX", &path, NULL);

    if (file < 0 || close(file) != 0 || !g_file_set_contents(path, text, -1, NULL)) {
        error_raise(error, ERROR_CANNOT_RUN, "no temporary file can be written in %s",
                    g_get_tmp_dir());
        return NULL;
    }
    return g_steal_pointer(&path);
}

void temp_file_free(TempFile *path)
{
    (void)g_unlink(path);
    g_free(path);
}
