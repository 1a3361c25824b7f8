#include "emulator/features/target/subject.h"

#include <inttypes.h>

#include "emulator/features/target/boot.h"
#include "emulator/scenario/steps/arguments.h"

#define USUAL_WAIT (10 * VTIME_SECOND)

static bool take_cold_boot(Plan *plan, const Node *node, Subject *subject, GError **error)
{
    static const char *const ways[] = {"power_cycle", "wake", NULL};
    uint32_t way = 0;

    if (node && node->kind == NODE_LIST) {
        return steps_compile(plan, node, &subject->cold_start, error);
    }
    if (node && !argument_choice(plan, node, ways, "cold boot", &way, error)) {
        return false;
    }
    subject->wakes = way;
    return true;
}

static bool take_generator(Plan *plan, const Node *node, SketchCode *code, GError **error)
{
    const char *name = plan_text(plan, node, error);

    return name && (sketch_choose_generator(code, name, error) || node_blame(node, error));
}

static bool take_code(Plan *plan, const Node *node, Subject *subject, GError **error)
{
    enum { OFFSET, REPETITIONS, GENERATOR, DEBIASED, KEYS };
    static const char *const known[] = {"offset", "repetitions", "generator", "debiased", NULL};
    static const char *const truths[] = {"false", "true", NULL};
    const Node *keys[KEYS] = {0};
    const Asset *helper = &subject->assets[ASSET_HELPER];
    const Asset *cells = &subject->assets[ASSET_KEY_CELLS];
    SketchCode *code = &subject->code;
    uint64_t offset = 0;
    uint64_t repetitions = 0;
    uint32_t debiased = 0;

    if (!node_take_keys(node, known, GENERATOR + 1, keys, error) ||
        !argument_count(plan, keys[OFFSET], SKETCH_MOST_OFFSET, &offset, error) ||
        !argument_count(plan, keys[REPETITIONS], SKETCH_MOST_REPETITIONS, &repetitions, error) ||
        (keys[DEBIASED] &&
         !argument_choice(plan, keys[DEBIASED], truths, "answer", &debiased, error))) {
        return false;
    }
    if (offset % 3) {
        return node_error(keys[OFFSET], error, "a Golay code takes a multiple of 3 bytes");
    }
    *code = (SketchCode){(uint32_t)offset, (uint32_t)repetitions, .is_debiased = debiased};
    subject->has_code = true;
    if (helper->node && helper->size < sketch_helper_size(code)) {
        return node_error(node, error, "this code has %u bytes of helper data, but 'helper' has %u",
                          sketch_helper_size(code), helper->size);
    }
    if (cells->node && cells->size < sketch_cells_size(code)) {
        return node_error(node, error, "this code takes %u bytes of cells, but 'key_cells' has %u",
                          sketch_cells_size(code), cells->size);
    }
    return take_generator(plan, keys[GENERATOR], code, error);
}

/* So that one scenario suits any board. */
static void add_parameters(Plan *plan, const Subject *subject)
{
    const MemorySpec *store = subject->assets[ASSET_HELPER].memory;
    g_autofree char *supply = g_strdup_printf("%umV", plan->config.machine->nominal_mv);

    settings_put(plan->parameters, "usual_supply", supply);
    settings_put(plan->parameters, "way_to_helper",
                 store && (store->kind == MEMORY_EXTERNAL || store->is_off_chip) ? "bus" : "debug");
}

static const char *fingerprint(Plan *plan, const Target *target, const Overrides *overrides)
{
    const BoardConfig *config = &plan->config;
    const Node *parameters = target->keys[TARGET_PARAMETERS];
    g_autofree char *flags = overrides_spell(overrides);
    GString *text = plan_string(plan, target->document->path);

    g_string_append_printf(text, "%s %s %p %" PRIu64 " %" PRIu64 " %a %" PRIu64 " %d %p", flags,
                           config->machine->name, (const void *)config->profile, config->chip,
                           config->seed, (double)config->celsius, config->age, config->sram,
                           (const void *)config->sram_dump);
    g_string_append_printf(text, " %u %d", config->allowed, config->is_strict);
    for (size_t i = 0; i < G_N_ELEMENTS(config->options); i++) {
        g_string_append_printf(text, " %" PRIu64, config->options[i]);
    }
    for (guint i = 0; i < plan->firmware->len; i++) {
        g_string_append_printf(text, " %p", plan->firmware->pdata[i]);
    }
    for (uint32_t pair = 0; parameters && pair < node_pairs(parameters); pair++) {
        g_string_append_printf(
            text, "\n%s", settings_get(plan->parameters, node_key(parameters, pair)->text->str));
    }
    return text->str;
}

Subject *subject_compile(Plan *plan, const Target *target, const Overrides *overrides,
                         GError **error)
{
    const Node *const *keys = target->keys;
    Subject *subject = plan_own(plan, g_new0(Subject, 1), g_free);
    Node first = *target->document->root;

    *subject = (Subject){.target = target, .within = USUAL_WAIT};
    /* Assets first, so that their symbols are not looked for in the program that enrols. */
    if (!assets_compile(plan, keys[TARGET_ASSETS], overrides->parameters, subject->assets, error) ||
        !argument_pattern(plan, keys[TARGET_READY], &subject->ready, error) ||
        (keys[TARGET_ALARM] &&
         !argument_pattern(plan, keys[TARGET_ALARM], &subject->alarm, error)) ||
        (keys[TARGET_WITHIN] &&
         !argument_duration(plan, keys[TARGET_WITHIN], &subject->within, error)) ||
        (keys[TARGET_CODE] && !take_code(plan, keys[TARGET_CODE], subject, error)) ||
        (keys[TARGET_ENROL] &&
         !steps_compile(plan, keys[TARGET_ENROL], &subject->enrolment, error))) {
        return NULL;
    }
    g_ptr_array_extend(plan->images_so_far, plan->firmware, NULL, NULL);
    first.kind = NODE_SCALAR;
    first.text = plan_string(plan, "first");
    if (!take_cold_boot(plan, keys[TARGET_COLD_BOOT], subject, error) ||
        !boot_declare(plan, &first, &subject->first, error) ||
        !argument_field(plan, &first, "seeds_since", VALUE_TEXT, &subject->seeds_seen, error)) {
        return NULL;
    }
    add_parameters(plan, subject);
    subject->fingerprint = fingerprint(plan, target, overrides);
    return subject;
}

const Subject *subject_of(const Plan *plan, const Node *step, GError **error)
{
    return plan->subject || node_error(step, error,
                                       "this needs a target: give --target FILE, or the key "
                                       "'target'")
               ? plan->subject
               : NULL;
}

bool argument_asset(Plan *plan, const Node *node, const Asset **asset, GError **error)
{
    const Subject *subject = subject_of(plan, node, error);
    uint32_t id = 0;

    if (!subject || !argument_choice(plan, node, asset_names, "asset", &id, error)) {
        return false;
    }
    *asset = &subject->assets[id];
    return (*asset)->memory ||
           node_error(node, error, "the target gives no place in memory for '%s'", asset_names[id]);
}
