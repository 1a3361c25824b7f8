#include "emulator/client/options.h"

#include <string.h>

#include "emulator/client/custom_parts.h"
#include "emulator/scenario/options.h"
#include "emulator/util/text.h"

ColdcellOptions *coldcell_options_new(void)
{
    ColdcellOptions *options = g_new0(ColdcellOptions, 1);

    options->overrides = overrides_new();
    return options;
}

void coldcell_options_free(ColdcellOptions *options)
{
    if (options) {
        overrides_free(options->overrides);
        g_free(options->state);
        g_free(options->scenario);
        g_clear_pointer(&options->parts, g_hash_table_unref);
        g_free(options);
    }
}

static void replace_text(char **text, const char *value)
{
    g_free(*text);
    *text = g_strdup(value);
}

void coldcell_options_set(ColdcellOptions *options, const char *name, const char *value)
{
    if (text_same(name, "state")) {
        replace_text(&options->state, value);
    } else if (option_find(OPTIONS_FEATURES, name)) {
        settings_put(options->overrides->features, name, value);
    } else if (text_same(name, "scenario")) {
        replace_text(&options->scenario, value);
    } else if (text_same(name, "parts")) {
        replace_text(&options->overrides->parts, value);
    } else if (text_same(name, "target")) {
        replace_text(&options->overrides->target, value);
    } else {
        settings_put(options->overrides->options, name, value);
    }
}

void coldcell_options_reuse_worker(ColdcellOptions *options, bool reuses)
{
    options->reuses_worker = reuses;
}

void coldcell_options_add_firmware(ColdcellOptions *options, const char *file)
{
    g_ptr_array_add(options->overrides->firmware, g_strdup(file));
}

/* As a scenario has it, in JSON, which is YAML too. */
static json_t *describe_board(const Overrides *given)
{
    g_autoptr(Overrides) overrides = overrides_copy(given);
    json_t *keys =
        json_pack("{s:s, s:[], s:{}}", "machine", machine_bundled(0)->name, "firmware", "options");

    g_free(overrides_guess_machine(overrides));
    for (guint i = 0; i < overrides->options->len; i += 2) {
        g_autofree char *name = g_ascii_strdown(overrides->options->pdata[i], -1);

        json_object_set_new(config_is_common_option(name) ? keys : json_object_get(keys, "options"),
                            name, json_string(overrides->options->pdata[i + 1]));
    }
    for (guint i = 0; i < overrides->firmware->len; i++) {
        json_array_append_new(json_object_get(keys, "firmware"),
                              json_string(overrides->firmware->pdata[i]));
    }
    return keys;
}

void coldcell_options_add_board(ColdcellOptions *options, const char *name,
                                const ColdcellOptions *board)
{
    g_autofree char *before = options->overrides->boards;
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    json_t *entry = json_pack("{s:o}", valid, describe_board(board->overrides));
    g_autofree char *text = json_dumps(entry, JSON_EMBED);
    const char *parts = board->overrides->parts;

    text[strlen(text) - 1] = '\0'; /* the map stays open for `parts`, which is YAML already */
    options->overrides->boards =
        g_strconcat(before ? before : "coldcell: 1\nboards:\n", "  ", text,
                    parts ? ", parts: " : "", parts ? parts : "", "}\n", NULL);
    json_decref(entry);
}

void coldcell_options_add_part(ColdcellOptions *options, const char *name, const ColdcellPart *part)
{
    custom_parts_add(&options->parts, name, part);
}

void coldcell_options_set_parameter(ColdcellOptions *options, const char *name, const char *value)
{
    settings_put(options->overrides->parameters, name, value);
}
