/* fleet, decode and search_key: what helper data and the bias of other chips give away. */
#include <inttypes.h>

#include "emulator/features/target/subject.h"
#include "emulator/puf/bias.h"
#include "emulator/puf/key_search.h"
#include "emulator/scenario/steps/arguments.h"

enum { MOST_CHIPS = 100000, MOST_FLEET_BYTES = 16 << 10 };
#define MOST_GUESSES (UINT64_C(1) << 40)
#define BYTES (BIT(VALUE_BYTES) | BIT(VALUE_HEX))

typedef struct {
    const Asset *cells;
    uint64_t chips;
    uint32_t variable;
} FleetArguments;

static bool parse_fleet(Plan *plan, const Node *value, void *arguments, GError **error)
{
    enum { ASSET, CHIPS, INTO, KEYS };
    static const char *const known[] = {"asset", "chips", "into", NULL};
    const Node *keys[KEYS] = {0};
    FleetArguments *fleet = arguments;

    return node_take_keys(value, known, KEYS, keys, error) &&
           argument_asset(plan, keys[ASSET], &fleet->cells, error) &&
           (fleet->cells->memory->kind == MEMORY_SRAM ||
            node_error(keys[ASSET], error, "only RAM has a bias")) &&
           argument_count(plan, keys[CHIPS], MOST_CHIPS, &fleet->chips, error) &&
           argument_variable(plan, keys[INTO], VALUE_BYTES, &fleet->variable, error);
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
    const Memory *first = board_memory(board, machine_memory(board->machine, MEMORY_SRAM));
    const uint32_t from =
        (uint32_t)(board_memory(board, fleet->cells->memory)->bytes - first->bytes) +
        fleet->cells->offset;

    values_set(session->state.variables, fleet->variable,
               (Value){.type = VALUE_BYTES,
                       .data = measure_once(&board->config, from,
                                            MIN(fleet->cells->size, MOST_FLEET_BYTES),
                                            (uint32_t)fleet->chips)});
    return true;
}

/* Both steps have these keys, and three results. */
enum { HELPER, BIAS, INTO, FIRST_OWN, SECOND_OWN, BUDGET, KEYS };
enum { RESULTS = 3 };

typedef struct {
    const Subject *subject;
    const Expr *helper, *bias;
    const Expr *cells, *known; /* decode */
    const Expr *hash, *design; /* search_key */
    uint64_t budget;
    uint32_t results[RESULTS];
} KeyArguments;

static bool parse_common(Plan *plan, const Node *step, const Node **keys, KeyArguments *parsed,
                         GError **error)
{
    parsed->subject = subject_of(plan, step, error);
    return parsed->subject &&
           (parsed->subject->has_code || node_error(step, error, "the target gives no 'code'")) &&
           argument_expression(plan, keys[HELPER], BYTES, &parsed->helper, error) &&
           argument_expression(plan, keys[BIAS], BYTES, &parsed->bias, error) &&
           argument_field(plan, keys[INTO], "key", VALUE_BYTES, &parsed->results[0], error);
}

static bool parse_decode(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const char *const known[] = {"helper", "bias", "into", "cells", "gives", NULL};
    const Node *keys[KEYS] = {0};
    KeyArguments *decode = arguments;

    return node_take_keys(value, known, BUDGET, keys, error) &&
           parse_common(plan, value, keys, decode, error) &&
           argument_expression(plan, keys[FIRST_OWN], BYTES, &decode->cells, error) &&
           argument_expression(plan, keys[SECOND_OWN], BYTES, &decode->known, error) &&
           argument_field(plan, keys[INTO], "design", VALUE_TEXT, &decode->results[1], error) &&
           argument_field(plan, keys[INTO], "bits_left", VALUE_NUMBER, &decode->results[2], error);
}

static bool parse_search(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const char *const known[] = {"helper", "bias", "into", "hash", "design", "budget", NULL};
    const Node *keys[KEYS] = {0};
    KeyArguments *search = arguments;

    return node_take_keys(value, known, KEYS, keys, error) &&
           parse_common(plan, value, keys, search, error) &&
           argument_expression(plan, keys[FIRST_OWN], BYTES, &search->hash, error) &&
           argument_expression(plan, keys[SECOND_OWN], BIT(VALUE_TEXT), &search->design, error) &&
           argument_count(plan, keys[BUDGET], MOST_GUESSES, &search->budget, error) &&
           argument_field(plan, keys[INTO], "guesses", VALUE_NUMBER, &search->results[1], error) &&
           argument_field(plan, keys[INTO], "hashes", VALUE_NUMBER, &search->results[2], error);
}

/* These are NULL if the trial has ended. */
static GBytes *at_least(Session *session, const Expr *expr, size_t size)
{
    g_autoptr(GBytes) bytes = expression_bytes(session, expr);
    g_autoptr(GError) error = NULL;

    if (bytes && g_bytes_get_size(bytes) < size) {
        error_raise(&error, ERROR_BAD_INPUT, "'%s' has %zu bytes, where %zu are needed",
                    expr->source, g_bytes_get_size(bytes), size);
        session_script_error(session, error);
        return NULL;
    }
    return g_steal_pointer(&bytes);
}

static Sketch *sketch_of(Session *session, const KeyArguments *arguments)
{
    g_autoptr(GBytes) helper = expression_bytes(session, arguments->helper);
    g_autoptr(GError) error = NULL;
    Sketch *sketch = helper ? sketch_read(&arguments->subject->code, helper, &error) : NULL;

    if (error) {
        session_fail(session, g_strdup("helper data of the target's code"),
                     g_strdup(error->message));
    }
    return sketch;
}

static void set_results(Session *session, const KeyArguments *arguments, const Value *results)
{
    for (uint32_t i = 0; i < RESULTS; i++) {
        values_set(session->state.variables, arguments->results[i], results[i]);
    }
}

static bool run_decode(Session *session, const Step *step)
{
    const KeyArguments *decode = step->arguments;
    const SketchCode *claimed = &decode->subject->code;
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
    set_results(
        session, decode,
        (Value[]){value_data(VALUE_BYTES, truth.key, sizeof truth.key),
                  value_data(VALUE_TEXT, design->str, design->len),
                  value_real(key_bits_left(sketch, g_bytes_get_data(bias, NULL), truth.messages))});
    return true;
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
    const size_t size = sketch_cells_size(&search->subject->code);
    g_autofree Sketch *sketch = sketch_of(session, search);
    g_autoptr(GBytes) bias = sketch ? at_least(session, search->bias, 8 * size) : NULL;
    g_autoptr(GBytes) hash = bias ? at_least(session, search->hash, SKETCH_KEY_BYTES) : NULL;
    KeySearch found;

    if (!hash || !take_design(session, search->design, &sketch->code)) {
        return false;
    }
    found = key_search(sketch, g_bytes_get_data(bias, NULL), g_bytes_get_data(hash, NULL),
                       search->budget, session_pause, session);
    set_results(session, search,
                (Value[]){value_data(VALUE_BYTES, found.key, found.is_found ? sizeof found.key : 0),
                          value_integer(found.guesses), value_integer(found.hashes)});
    return true;
}

const StepType step_fleet = {"fleet", sizeof(FleetArguments), parse_fleet, .run = run_fleet};
const StepType step_decode = {"decode", sizeof(KeyArguments), parse_decode, .run = run_decode};
const StepType step_search_key = {"search_key", sizeof(KeyArguments), parse_search,
                                  .run = run_search};
