#include "emulator/features/target/target.h"

#include "emulator/hw/config.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

const char *const threat_ids[THREATS + 1] = {"T0", "T1", "T2", "T3", "T4", "T5", "T6", NULL};

static bool take_accepted(Target *target, GError **error)
{
    const Node *list = target->keys[TARGET_ACCEPT];

    for (uint32_t i = 0; list && !list->is_absent && i < node_list_length(list); i++) {
        const Node *item = node_list_item(list, i);
        const int32_t threat = text_choose(item->text->str, threat_ids, "threat", error);

        if (threat < 0) {
            return node_blame(item, error);
        }
        target->accepts[threat] = true;
    }
    return true;
}

static bool take_keys(Target *target, GError **error)
{
    const char *known[TARGET_KEY_LIMIT] = {
        "coldcell", "ready",     "assets", "name",  "firmware", "parameters", "options",
        "enrol",    "cold_boot", "within", "alarm", "code",     "accept"};
    const Node *root = target->document->root;
    const Node **keys = target->keys;

    for (uint32_t i = 0; config_common_names[i]; i++) {
        known[TARGET_FIRST_BOARD_OPTION + i] = config_common_names[i];
    }
    if (node_find(root, "steps")) {
        return node_error(root, error, "this is a scenario, not a target; `coldcell test` runs it");
    }
    return document_check_format(target->document, error) &&
           node_take_keys(root, known, TARGET_ASSETS + 1, keys, error) &&
           (!keys[TARGET_NAME] || node_require(keys[TARGET_NAME], NODE_SCALAR, error)) &&
           node_check_names(keys[TARGET_PARAMETERS], error) &&
           node_check_names(keys[TARGET_OPTIONS], error) && take_accepted(target, error);
}

Target *target_read(const char *path, GError **error)
{
    g_autofree char *text = document_read_text(path, "a target", error);
    g_autoptr(Target) target = g_new0(Target, 1);

    target->document = text ? document_parse(path, text, error) : NULL;
    return target->document && take_keys(target, error) ? g_steal_pointer(&target) : NULL;
}

void target_free(Target *target)
{
    g_clear_pointer(&target->document, document_free);
    g_free(target);
}

char *target_title(const Target *target)
{
    return document_title(target->document, target->keys[TARGET_NAME]);
}

const Node *target_option(const Target *target, const char *name)
{
    return node_find(config_is_common_option(name) ? target->document->root
                                                   : target->keys[TARGET_OPTIONS],
                     name);
}
