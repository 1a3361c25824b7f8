#include "emulator/features/target/compile.h"

#include <inttypes.h>

#include "emulator/features/target/boot.h"
#include "emulator/scenario/arguments.h"

static bool take_cold_boot(Plan *plan, const Node *node, CompiledTarget *compiled, GError **error)
{
    uint32_t way = 0;

    if (node && node->kind == NODE_LIST) {
        return steps_compile(plan, node, &compiled->cold_start, error);
    }
    if (node && !argument_choice(plan, node, cold_boot_names, "cold boot", &way, error)) {
        return false;
    }
    compiled->wakes = way;
    return true;
}

static bool take_generator(Plan *plan, const Node *node, SketchCode *code, GError **error)
{
    const char *name = plan_text(plan, node, error);

    return name && (sketch_choose_generator(code, name, error) || node_blame(node, error));
}

typedef struct {
    uint32_t offset, repetitions;
    const Node *generator;
    bool is_debiased;
} CodeKeys;

const Field code_keys[] = {
    FIELD("offset", field_count, CodeKeys, offset, "Its bytes", FIELD_REQUIRED, .least = 1,
          .most = SKETCH_MOST_OFFSET),
    FIELD("repetitions", field_count, CodeKeys, repetitions, "How often the code is repeated",
          FIELD_REQUIRED, .least = 1, .most = SKETCH_MOST_REPETITIONS),
    FIELD("generator", field_node, CodeKeys, generator, "What makes the offset", FIELD_REQUIRED,
          .example = "xorshift32"),
    FIELD("debiased", field_truth, CodeKeys, is_debiased, "Whether it uses pairs of cells"),
    {0},
};

static bool take_code(Plan *plan, const Node *node, CompiledTarget *compiled, GError **error)
{
    CodeKeys keys = {0};
    const Asset *helper = &compiled->assets[ASSET_HELPER];
    const Asset *cells = &compiled->assets[ASSET_KEY_CELLS];
    SketchCode *code = &compiled->code;

    if (!plan_read(plan, code_keys, node, &keys, error)) {
        return false;
    }
    if (keys.offset % 3) {
        return node_error(node_find(node, "offset"), error,
                          "a Golay code takes a multiple of 3 bytes");
    }
    *code = (SketchCode){keys.offset, keys.repetitions, .is_debiased = keys.is_debiased};
    compiled->has_code = true;
    if (helper->node && helper->size < sketch_helper_size(code)) {
        return node_error(node, error, "this code has %u bytes of helper data, but 'helper' has %u",
                          sketch_helper_size(code), helper->size);
    }
    if (cells->node && cells->size < sketch_cells_size(code)) {
        return node_error(node, error, "this code takes %u bytes of cells, but 'key_cells' has %u",
                          sketch_cells_size(code), cells->size);
    }
    return take_generator(plan, keys.generator, code, error);
}

/* So that one scenario suits any board. */
static void add_parameters(Plan *plan, const CompiledTarget *compiled)
{
    const MemorySpec *store = compiled->assets[ASSET_HELPER].memory;
    g_autofree char *supply = g_strdup_printf("%umV", plan->config.machine->nominal_mv);

    settings_put(plan->parameters, "usual_supply", supply);
    settings_put(plan->parameters, "way_to_helper",
                 store && (store->kind == MEMORY_EXTERNAL || store->is_off_chip) ? "bus" : "debug");
}

static const char *fingerprint(Plan *plan, const Target *target, const Overrides *overrides)
{
    const BoardConfig *config = &plan->config;
    const Node *parameters = node_find(target->document->root, "parameters");
    g_autofree char *flags = overrides_format(overrides);
    GString *text = plan_string(plan, target->document->path);

    g_string_append_printf(text, "%s %p %p %" PRIu64 " %" PRIu64 " %a %" PRIu64 " %d %p", flags,
                           (const void *)config->machine, (const void *)config->profile,
                           config->chip, config->seed, (double)config->celsius, config->age,
                           config->sram, (const void *)config->sram_dump);
    g_string_append_printf(text, " %u %d %a %a", config->allowed, config->is_strict,
                           (double)config->farads, (double)config->ohms);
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

static void compiled_target_free(CompiledTarget *compiled)
{
    g_clear_pointer(&compiled->factory, session_snapshot_free);
    g_clear_pointer(&compiled->prepared, session_snapshot_free);
    g_free(compiled);
}

CompiledTarget *target_compile(Plan *plan, const Target *target, const Overrides *overrides,
                               GError **error)
{
    const Node *const *keys = target->keys;
    CompiledTarget *compiled =
        plan_own(plan, g_new0(CompiledTarget, 1), (GDestroyNotify)compiled_target_free);
    Node first = *target->document->root;
    Node scratch;

    *compiled = (CompiledTarget){.target = target, .within = STEP_USUAL_WAIT};
    /* Assets first, so that their symbols are not looked for in the program that enrols. */
    if (!assets_compile(plan, keys[TARGET_ASSETS], overrides->parameters, compiled->assets,
                        error) ||
        (keys[TARGET_PUBLIC] &&
         !assets_compile_public(plan, keys[TARGET_PUBLIC], compiled->assets, error)) ||
        !signal_compile(plan, keys[TARGET_READY], &compiled->ready, error) ||
        (keys[TARGET_ALARM] &&
         !signal_compile(plan, keys[TARGET_ALARM], &compiled->alarm, error)) ||
        (keys[TARGET_WITHIN] &&
         !argument_duration(plan, keys[TARGET_WITHIN], &compiled->within, error)) ||
        (keys[TARGET_CODE] && !take_code(plan, keys[TARGET_CODE], compiled, error)) ||
        (keys[TARGET_ENROL] &&
         !steps_compile(plan, keys[TARGET_ENROL], &compiled->enrolment, error))) {
        return NULL;
    }
    g_ptr_array_extend(plan->images_so_far, plan->firmware, NULL, NULL);
    first.kind = NODE_SCALAR;
    scratch = first;
    first.text = plan_string(plan, "first");
    scratch.text = plan_string(plan, "last_experiment");
    if ((keys[TARGET_USE] && !steps_compile(plan, keys[TARGET_USE], &compiled->use, error)) ||
        !boot_declare(plan, &scratch, &compiled->scratch, error) ||
        !take_cold_boot(plan, keys[TARGET_COLD_BOOT], compiled, error) ||
        !boot_declare(plan, &first, &compiled->first, error) ||
        !argument_field(plan, &first, "seeds_since", VALUE_TEXT, &compiled->seeds_seen, error) ||
        !argument_field(plan, &first, "refreshes", VALUE_TRUTH, &compiled->refreshes, error)) {
        return NULL;
    }
    add_parameters(plan, compiled);
    compiled->fingerprint = fingerprint(plan, target, overrides);
    return compiled;
}

const CompiledTarget *require_target(const Plan *plan, const Node *step, GError **error)
{
    return plan_target(plan) || node_error(step, error,
                                           "this needs a target: give --target FILE, or the key "
                                           "'target'")
               ? plan_target(plan)
               : NULL;
}

bool argument_asset(Plan *plan, const Node *node, const Asset **asset, GError **error)
{
    const CompiledTarget *compiled = require_target(plan, node, error);
    uint32_t id = 0;

    if (!compiled || !argument_choice(plan, node, asset_names, "asset", &id, error)) {
        return false;
    }
    *asset = &compiled->assets[id];
    return (*asset)->memory ||
           node_error(node, error, "the target gives no place in memory for '%s'", asset_names[id]);
}
