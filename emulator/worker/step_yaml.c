#include "emulator/worker/step_yaml.h"

#include <string.h>

#include "emulator/hw/config_fields.h"
#include "emulator/util/bundle.h"
#include "emulator/util/yaml_writer.h"

static void put_string(GString *out, const char *text)
{
    yaml_append_scalar(out, text, strlen(text));
}

static void put_path(GString *out, const char *folder, const char *name)
{
    g_autofree char *path = path_absolute(folder, name);

    put_string(out, path);
}

static bool takes_a_path(const Node *key)
{
    static const char *const keys[] = {"flash", "dfu_download", "usb_copy_to", "save_display",
                                       "file",  "image",        "replay",      NULL};

    return text_choose(key->text->str, keys, "key", NULL) >= 0;
}

static void put_node(GString *out, Plan *plan, const Node *node, bool is_a_path);

static void put_items(GString *out, Plan *plan, const Node *node, bool is_a_path)
{
    for (guint i = 0; i < node->items->len; i++) {
        const Node *item = node_item(node, i);
        const bool is_a_value = node->kind == NODE_MAP && i % 2;

        if (!is_a_value || !item->is_absent) {
            g_string_append(out, is_a_value ? ": " : i ? ", " : "");
            put_node(out, plan, item,
                     is_a_value ? takes_a_path(node_item(node, i - 1))
                                : is_a_path && node->kind == NODE_LIST);
        }
    }
}

static void put_node(GString *out, Plan *plan, const Node *node, bool is_a_path)
{
    const GString *filled = node->kind == NODE_SCALAR ? plan_scalar(plan, node, NULL) : NULL;
    const GString *text = filled ? filled : node->text;

    if (node->kind != NODE_SCALAR) {
        g_string_append_c(out, node->kind == NODE_MAP ? '{' : '[');
        put_items(out, plan, node, is_a_path);
        g_string_append_c(out, node->kind == NODE_MAP ? '}' : ']');
    } else if (is_a_path) {
        put_path(out, plan->compiler.folder, text->str);
    } else {
        yaml_append_scalar(out, text->str, text->len);
    }
}

char *step_to_yaml(Plan *plan, const Node *step)
{
    GString *out = g_string_new(NULL);

    if (step->kind == NODE_MAP && node_pairs(step) == 1 && !node_value(step, 0)->is_absent) {
        put_items(out, plan, step, false);
    } else {
        put_node(out, plan, step, false);
    }
    return g_string_free(out, FALSE);
}

/* An option's value may be a file's name. */
static void take_option(Settings *options, const char *folder, const char *name, const char *value)
{
    g_autofree char *path = path_absolute(folder, value);

    settings_put(options, name, g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : value);
}

/* What a scenario says on top of its base, since a base cannot have one. */
static void take_own_keys(Plan *plan, const Scenario *scenario, Settings *options)
{
    const Node *map = scenario_key(scenario, "options");

    for (uint32_t i = 0; config_option_at(i); i++) {
        const char *name = config_option_at(i)->name;
        const Node *value = scenario_key(scenario, name);

        if (value) {
            take_option(options, plan->compiler.folder, name,
                        plan_option_text(plan, name, value, NULL));
        }
    }
    for (uint32_t pair = 0; map && pair < node_pairs(map); pair++) {
        take_option(options, plan->compiler.folder, node_key(map, pair)->text->str,
                    plan_text(plan, node_value(map, pair), NULL));
    }
    for (uint32_t i = 0; i < scenario->axes->len; i++) {
        const Axis *axis = &g_array_index(scenario->axes, Axis, i);

        if (!axis->is_parameter) {
            take_option(options, plan->compiler.folder, axis->key->text->str,
                        axis->values->pdata[0]);
        }
    }
}

static void put_setting(GString *out, const char *indent, const char *name, const char *value)
{
    g_string_append(out, indent);
    put_string(out, name);
    g_string_append(out, ": ");
    put_string(out, value);
    g_string_append_c(out, '\n');
}

static void put_options(GString *out, const Settings *options)
{
    g_autoptr(GString) own = g_string_new(NULL);

    for (guint i = 0; i < options->len; i += 2) {
        const bool is_common = config_is_common_option(options->pdata[i]);

        put_setting(is_common ? out : own, is_common ? "" : "  ", options->pdata[i],
                    options->pdata[i + 1]);
    }
    g_string_append_printf(out, "%s%s", own->len ? "options:\n" : "", own->str);
}

static const char *lab_name_of(const char *path)
{
    for (const char *const *name = lab_names(); *name; name++) {
        g_autofree char *bundled = scenario_find(*name, NULL, NULL);

        if (g_str_equal(path, bundled)) {
            return *name;
        }
    }
    return NULL;
}

static void put_origin(GString *out, const Scenario *scenario, const Overrides *overrides)
{
    const Scenario *base = scenario && scenario->base ? scenario->base : scenario;
    const char *path = base ? base->document->path : overrides->target;
    const char *lab = base ? lab_name_of(path) : NULL;

    if (lab) {
        put_setting(out, "", "base", lab);
    } else if (path) {
        g_string_append(out, base ? "base: " : "target: ");
        put_path(out, NULL, path);
        g_string_append_c(out, '\n');
    }
}

static void put_firmware(GString *out, Plan *plan, const Node *own, const GPtrArray *given)
{
    if (given->len == 0 && !own) {
        return;
    }
    g_string_append(out, "firmware: ");
    if (given->len == 0) {
        put_node(out, plan, own, true);
    }
    for (guint i = 0; i < given->len; i++) {
        g_string_append(out, i ? ", " : "[");
        put_path(out, NULL, given->pdata[i]);
    }
    g_string_append(out, given->len ? "]\n" : "\n");
}

char *header_to_yaml(Plan *plan, const Scenario *scenario, const Overrides *overrides)
{
    const bool has_base = scenario && scenario->base;
    const bool sets_parameters =
        overrides->parameters->len ||
        (has_base && (scenario_key(scenario, "parameters") || scenario->axes->len));
    g_autoptr(GPtrArray) options = settings_new();
    GString *out = g_string_new("coldcell: 1\n");

    put_origin(out, scenario, overrides);
    if (has_base) {
        take_own_keys(plan, scenario, options);
    } else if (!scenario) {
        settings_put(options, "machine", plan->config.machine->source);
    }
    for (guint i = 0; i < overrides->options->len; i += 2) {
        take_option(options, NULL, overrides->options->pdata[i], overrides->options->pdata[i + 1]);
    }
    put_firmware(out, plan, has_base ? scenario_key(scenario, "firmware") : NULL,
                 overrides->firmware);
    put_options(out, options);
    if (overrides->parts) {
        g_string_append_printf(out, "parts: %s\n", overrides->parts);
    } else if (has_base && scenario_key(scenario, "parts")) {
        g_string_append(out, "parts: ");
        put_node(out, plan, scenario_key(scenario, "parts"), false);
        g_string_append_c(out, '\n');
    }
    for (guint i = 0; sets_parameters && i < plan->parameters->len; i += 2) {
        g_string_append(out, i ? "" : "parameters:\n");
        put_setting(out, "  ", plan->parameters->pdata[i], plan->parameters->pdata[i + 1]);
    }
    return g_string_free(g_string_append(out, "steps:\n"), FALSE);
}
