/* What a plan owns, and the texts and files that its parts ask for. */
#include "emulator/scenario/plan.h"

#include <string.h>

#include "emulator/hw/config_fields.h"
#include "emulator/scenario/feature.h"
#include "emulator/util/bundle.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

enum { LONGEST_SCALAR = 4 << 20 };

void *plan_own(Plan *plan, void *data, GDestroyNotify destroy)
{
    return owner_add(plan->owned, data, destroy);
}

static const char *text_of(FieldSource *source, const Node *node, GError **error)
{
    return plan_text(plan_of(source), node, error);
}

Plan *plan_new(ImageCache *images)
{
    Plan *plan = g_new0(Plan, 1);

    plan->owned = owner_new();
    plan->variables = plan_own(plan, scope_new(), (GDestroyNotify)g_array_unref);
    plan->records = plan_own(plan, scope_new(), (GDestroyNotify)g_array_unref);
    plan->is_series =
        plan_own(plan, g_array_new(FALSE, TRUE, sizeof(bool)), (GDestroyNotify)g_array_unref);
    plan->images_so_far = plan_own(plan, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    plan->parameters = plan_own(plan, settings_new(), (GDestroyNotify)g_ptr_array_unref);
    plan->compiler.used_parameters =
        plan_own(plan, settings_new(), (GDestroyNotify)g_ptr_array_unref);
    plan->compiler.images = images;
    plan->trials = plan->compiler.repeats = 1;
    plan->compiler.source.text = text_of;
    for (size_t i = 0; features[i]; i++) {
        plan->parts[i] = plan_own(plan, g_malloc0(features[i]->plan_size), g_free);
    }
    return plan;
}

void plan_free(Plan *plan)
{
    g_array_unref(plan->owned);
    g_free(plan);
}

static void string_free(void *string)
{
    g_string_free(string, TRUE);
}

GString *plan_string(Plan *plan, const char *text)
{
    return plan_own(plan, g_string_new(text), string_free);
}

static bool append_parameter(const Plan *plan, const char *name, GString *text, GError **error)
{
    const char *value = settings_get(plan->parameters, name);
    Suggestion suggestion = {.wrong = name};

    if (value) {
        settings_put(plan->compiler.used_parameters, name, "");
        return g_string_append(text, value)->len <= LONGEST_SCALAR ||
               bad_input(error, "longer than the limit of %d MiB", LONGEST_SCALAR >> 20);
    }
    for (guint i = 0; i < plan->parameters->len; i += 2) {
        suggestion_offer(&suggestion, plan->parameters->pdata[i]);
    }
    return bad_input(error, "unknown parameter '%s'%s", name, suggestion_hint(&suggestion));
}

static bool fill_in(const Plan *plan, const GString *source, GString *text, GError **error)
{
    for (size_t i = 0; i < source->len; i++) {
        const size_t length = placeholder_length(source->str + i);
        g_autofree char *name = length ? g_strndup(source->str + i + 2, length - 3) : NULL;

        if (!name) {
            g_string_append_c(text, source->str[i]);
            i += source->str[i] == '$' && placeholder_length(source->str + i + 1); /* $${ is ${ */
        } else if (append_parameter(plan, name, text, error)) {
            i += length - 1;
        } else {
            return false;
        }
    }
    return true;
}

const GString *plan_scalar(Plan *plan, const Node *node, GError **error)
{
    GString *text = plan_string(plan, NULL);

    return node_require(node, NODE_SCALAR, error) &&
                   (fill_in(plan, node->text, text, error) || node_blame(node, error))
               ? text
               : NULL;
}

const char *plan_text(Plan *plan, const Node *node, GError **error)
{
    const GString *text = plan_scalar(plan, node, error);

    if (text && strlen(text->str) != text->len) {
        (void)node_error(node, error,
                         "only `send` takes a NUL; in a pattern, write '\\x00' in single quotes");
        return NULL;
    }
    return text ? text->str : NULL;
}

bool plan_read(Plan *plan, const Field *fields, const Node *map, void *record, GError **error)
{
    return fields_read(&plan->compiler.source, fields, map, record, error);
}

void plan_enter(Plan *plan, const Document *document)
{
    plan->compiler.folder =
        document ? plan_own(plan, g_path_get_dirname(document->path), g_free) : NULL;
}

const char *plan_option_text(Plan *plan, const char *name, const Node *node, GError **error)
{
    const Field *option = config_option(name);
    GString *joined = NULL;

    if (node->kind != NODE_LIST || !option || !(option->flags & FIELD_SEVERAL)) {
        return plan_text(plan, node, error);
    }
    joined = plan_string(plan, node->items->len ? "" : "none");
    for (uint32_t i = 0; i < node->items->len; i++) {
        const char *item = plan_text(plan, node_item(node, i), error);

        if (!item) {
            return NULL;
        }
        g_string_append_printf(joined, "%s%s", i ? "," : "", item);
    }
    return joined->str;
}

char *plan_path(const Plan *plan, const char *name)
{
    return path_from(plan->compiler.folder, name);
}

GPtrArray *plan_named_images(Plan *plan, const GPtrArray *names, GError **error)
{
    GPtrArray *images = firmware_read(plan->compiler.images, (const char *const *)names->pdata,
                                      plan->config.machine, error);

    if (images) {
        g_ptr_array_extend(plan->images_so_far, images, NULL, NULL);
    }
    return plan_own(plan, images, (GDestroyNotify)g_ptr_array_unref);
}

GPtrArray *plan_images(Plan *plan, const Node *node, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    const bool is_list = node->kind == NODE_LIST && node->items->len > 0;
    GPtrArray *images = NULL;

    for (uint32_t i = 0; i < (is_list ? node->items->len : 1); i++) {
        const char *name = plan_text(plan, is_list ? node_item(node, i) : node, error);

        if (!name) {
            return NULL;
        }
        g_ptr_array_add(names, plan_path(plan, name));
    }
    images = plan_named_images(plan, names, error);
    return images || node_blame(node, error) ? images : NULL;
}
