/* fleet, decode and search_key: what helper data and the bias of other chips give away. */
#include <inttypes.h>

#include "emulator/features/target/compile.h"
#include "emulator/puf/bias.h"
#include "emulator/puf/key_search.h"
#include "emulator/scenario/arguments.h"

enum { MOST_CHIPS = 100000, MOST_FLEET_BYTES = 16 << 10 };
#define MOST_GUESSES (UINT64_C(1) << 40)

typedef struct {
    const Asset *cells;
    uint64_t chips;
    Into into;
} FleetArguments;

static const Field fleet_keys[] = {
    FIELD("asset", field_own, FleetArguments, cells, "The cells", FIELD_REQUIRED,
          .choices = asset_names),
    FIELD("chips", field_count, FleetArguments, chips, "How many chips", FIELD_REQUIRED, .least = 1,
          .most = MOST_CHIPS),
    FIELD("into", field_bytes_variable, FleetArguments, into, "The variable to set",
          FIELD_REQUIRED),
    {0},
};

static bool parse_fleet(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const Node *asset = node_find(value, "asset");
    FleetArguments *fleet = arguments;

    return argument_asset(plan, asset, &fleet->cells, error) &&
           (fleet->cells->memory->kind == MEMORY_SRAM ||
            node_error(asset, error, "only RAM has a bias"));
}

/* Every point of a sweep asks for the same. */
static GBytes *measure_once(const BoardConfig *config, uint32_t from, uint32_t size, uint32_t chips)
{
    static char *latest_key;
    static GBytes *latest;
    char *key =
        g_strdup_printf("%p %" PRIu64 " %a %d %u %u %u", (const void *)config->profile,
                        config->seed, (double)config->celsius, config->sram, from, size, chips);

    if (g_strcmp0(key, latest_key) != 0) {
        g_bytes_unref(latest);
        latest = bias_measure(config, from, size, chips);
    }
    g_free(latest_key);
    latest_key = key;
    return g_bytes_ref(latest);
}

static bool run_fleet(Session *session, const Step *step)
{
    const FleetArguments *fleet = step->arguments;
    Board *board = session->board;
    const uint32_t from = asset_ram_offset(fleet->cells, board->machine);

    values_set(session->state.variables, fleet->into.index,
               (Value){.type = VALUE_BYTES,
                       .data = measure_once(&board->config, from,
                                            MIN(fleet->cells->size, MOST_FLEET_BYTES),
                                            (uint32_t)fleet->chips)});
    return true;
}

typedef struct {
    const CompiledTarget *compiled;
    const Expr *helper, *bias;
    const Expr *cells, *known; /* decode */
    const Expr *hash, *design; /* search_key */
    uint64_t budget;
    Results results;
} KeyArguments;

#define SKETCH_KEYS                                                                                \
    FIELD("helper", field_bytes_expression, KeyArguments, helper, "The helper data",               \
          FIELD_REQUIRED),                                                                         \
        FIELD("bias", field_bytes_expression, KeyArguments, bias, "What `fleet` gave",             \
              FIELD_REQUIRED),                                                                     \
        FIELD("into", field_node, KeyArguments, results.into, "The name for its results",          \
              FIELD_REQUIRED)

static const Field decode_keys[] = {
    SKETCH_KEYS,
    FIELD("cells", field_bytes_expression, KeyArguments, cells, "What the cells held",
          FIELD_REQUIRED),
    FIELD("gives", field_bytes_expression, KeyArguments, known, "The key, or its start",
          FIELD_REQUIRED),
    {0},
};

static const Field search_keys[] = {
    SKETCH_KEYS,
    FIELD("hash", field_bytes_expression, KeyArguments, hash, "The key's hash", FIELD_REQUIRED),
    FIELD("design", field_text_expression, KeyArguments, design, "What `decode` found",
          FIELD_REQUIRED),
    FIELD("budget", field_count, KeyArguments, budget, "The most hashes", FIELD_REQUIRED,
          .least = 1, .most = MOST_GUESSES),
    {0},
};

static bool parse_common(Plan *plan, const Node *step, const ResultField *fields,
                         KeyArguments *parsed, GError **error)
{
    parsed->compiled = require_target(plan, step, error);
    return parsed->compiled &&
           (parsed->compiled->has_code || node_error(step, error, "the target gives no 'code'")) &&
           results_declare(plan, fields, &parsed->results, error);
}

static bool parse_decode(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {
        {"key", VALUE_BYTES}, {"design", VALUE_TEXT}, {"bits_left", VALUE_NUMBER}, {0}};

    return parse_common(plan, value, fields, arguments, error);
}

static bool parse_search(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {
        {"key", VALUE_BYTES}, {"guesses", VALUE_NUMBER}, {"hashes", VALUE_NUMBER}, {0}};

    return parse_common(plan, value, fields, arguments, error);
}

/* These are NULL if the trial has ended. */
static GBytes *at_least(Session *session, const Expr *expr, size_t size)
{
    g_autoptr(GBytes) bytes = expression_bytes(session, expr);

    if (bytes && g_bytes_get_size(bytes) < size) {
        script_error(session, "'%s' has %zu bytes, where %zu are needed", expr->source,
                     g_bytes_get_size(bytes), size);
        return NULL;
    }
    return g_steal_pointer(&bytes);
}

static Sketch *sketch_of(Session *session, const KeyArguments *arguments)
{
    g_autoptr(GBytes) helper = expression_bytes(session, arguments->helper);
    g_autoptr(GError) error = NULL;
    Sketch *sketch = helper ? sketch_read(&arguments->compiled->code, helper, &error) : NULL;

    if (error) {
        session_fail(session, g_strdup("helper data of the target's code"),
                     g_strdup(error->message));
    }
    return sketch;
}

static bool run_decode(Session *session, const Step *step)
{
    const KeyArguments *decode = step->arguments;
    const SketchCode *claimed = &decode->compiled->code;
    const size_t size = sketch_cells_size(claimed);
    g_autofree Sketch *sketch = sketch_of(session, decode);
    g_autoptr(GBytes) bias = sketch ? at_least(session, decode->bias, 8 * size) : NULL;
    g_autoptr(GBytes) cells = bias ? at_least(session, decode->cells, size) : NULL;
    g_autoptr(GBytes) known = cells ? at_least(session, decode->known, 1) : NULL;
    g_autoptr(GString) design = g_string_new(NULL);
    Decoding truth;

    if (!known) {
        return false;
    }
    if (!sketch_decode(sketch, g_bytes_get_data(cells, NULL), known, &truth)) {
        return session_fail(
            session, g_strdup("the target's code, helper data and cells to give its key"),
            g_strdup("another key: one of them is wrong, or this is not a design that is known"));
    }
    if (claimed->generator && claimed->offset_bytes > 3 && !sketch->code.generator) {
        return session_fail(session, g_strconcat("an offset from ", claimed->generator->name, NULL),
                            g_strdup("one that it does not make; is the generator 'other32'?"));
    }
    g_string_printf(design, "%s %s", golay_layout_names[sketch->code.layout],
                    sketch->code.generator        ? sketch->code.generator->name
                    : sketch->code.has_small_seed ? "other32"
                                                  : "secure");
    return results_set(
        session, &decode->results,
        (Value[]){value_data(VALUE_BYTES, truth.key, sizeof truth.key),
                  value_data(VALUE_TEXT, design->str, design->len),
                  value_real(key_bits_left(sketch, g_bytes_get_data(bias, NULL), truth.messages))});
}

static bool take_design(Session *session, const Expr *expr, SketchCode *code)
{
    g_auto(Value) value = {0};
    g_autofree char *text = expression_value(session, expr, &value) ? value_format(&value) : NULL;
    g_auto(GStrv) words = text ? g_strsplit(text, " ", 2) : NULL;
    g_autoptr(GError) error = NULL;
    const int32_t layout =
        words ? text_choose(*words ? *words : "", golay_layout_names, "Golay layout", &error) : -1;

    code->layout = (GolayLayout)MAX(layout, 0);
    if (layout >= 0 && words[1]) {
        sketch_choose_generator(code, words[1], &error);
    }
    return text && (!error || session_script_error(session, error));
}

static bool session_pause(void *context)
{
    Session *session = context;

    if (session->on_pause) {
        session->on_pause(session);
    }
    return !session_is_interrupted(session);
}

static bool run_search(Session *session, const Step *step)
{
    const KeyArguments *search = step->arguments;
    const size_t size = sketch_cells_size(&search->compiled->code);
    g_autofree Sketch *sketch = sketch_of(session, search);
    g_autoptr(GBytes) bias = sketch ? at_least(session, search->bias, 8 * size) : NULL;
    g_autoptr(GBytes) hash = bias ? at_least(session, search->hash, SKETCH_KEY_BYTES) : NULL;
    KeySearch found;

    if (!hash || !take_design(session, search->design, &sketch->code)) {
        return false;
    }
    found = key_search(sketch, g_bytes_get_data(bias, NULL), g_bytes_get_data(hash, NULL),
                       search->budget, session_pause, session);
    return results_set(
        session, &search->results,
        (Value[]){value_data(VALUE_BYTES, found.key, found.is_found ? sizeof found.key : 0),
                  value_integer(found.guesses), value_integer(found.hashes)});
}

static const StepType steps[] = {
    {STEP("fleet", field_map, FleetArguments,
          "Measures each cell's probability of being 1 on other chips", .fields = fleet_keys),
     .parse = parse_fleet, .run = run_fleet},
    {STEP("decode", field_map, KeyArguments,
          "Decodes the key from the cells and the helper data, as the oracle",
          .fields = decode_keys),
     .parse = parse_decode, .run = run_decode},
    {STEP("search_key", field_map, KeyArguments, "Searches for the key", .fields = search_keys),
     .parse = parse_search, .run = run_search},
    {.run = NULL},
};

extern const Function attack_functions[];

const Feature attack_feature = {.steps = (const StepType *const[]){steps, NULL},
                                .functions = attack_functions};
