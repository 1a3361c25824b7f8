#include "emulator/scenario/arguments.h"

#include <math.h>
#include <string.h>

#include "emulator/util/quantity.h"

bool argument_duration(Plan *plan, const Node *node, void *span, GError **error)
{
    const char *text = plan_text(plan, node, error);

    return text && (parse_duration(text, span, error) || node_blame(node, error));
}

bool argument_choice(Plan *plan, const Node *node, const char *const *choices, const char *what,
                     uint32_t *choice, GError **error)
{
    const char *text = plan_text(plan, node, error);
    const int32_t index = text ? text_choose(text, choices, what, error) : -1;

    *choice = (uint32_t)MAX(index, 0);
    return index >= 0 || (text && node_blame(node, error));
}

bool argument_count(Plan *plan, const Node *node, uint64_t most, uint64_t *count, GError **error)
{
    const char *text = plan_text(plan, node, error);

    return text && (parse_count(text, 1, most, count, error) || node_blame(node, error));
}

bool argument_hex(Plan *plan, const Node *node, GBytes **bytes, GError **error)
{
    const char *hex = plan_text(plan, node, error);

    *bytes =
        hex ? plan_own(plan, text_unhex(hex, strlen(hex)), (GDestroyNotify)g_bytes_unref) : NULL;
    return hex &&
           ((*bytes && g_bytes_get_size(*bytes)) ||
            node_error(node, error,
                       "'%.40s' is not pairs of hex digits; a variable's bytes go after 'from'",
                       hex));
}

bool argument_pattern(Plan *plan, const Node *node, Pattern **pattern, GError **error)
{
    const char *source = plan_text(plan, node, error);

    if (!source) {
        return false;
    }
    if (!*source) {
        return node_error(node, error, "the pattern is empty");
    }
    *pattern = plan_own(plan, pattern_new(source, error), (GDestroyNotify)pattern_free);
    return *pattern || node_blame(node, error);
}

bool argument_field(Plan *plan, const Node *name, const char *field, ValueType type,
                    uint32_t *index, GError **error)
{
    const char *stem = plan_text(plan, name, error);
    g_autofree char *whole = stem ? g_strconcat(stem, ".", field, NULL) : NULL;

    return stem &&
           (scope_declare(plan->variables, whole, type, index, error) || node_blame(name, error));
}

bool argument_groups(Plan *plan, const Node *node, const Pattern *pattern, uint32_t **variables,
                     GError **error)
{
    *variables = plan_own(plan, g_new(uint32_t, pattern_name_count(pattern)), g_free);
    for (uint32_t i = 0; i < pattern_name_count(pattern); i++) {
        if (!scope_declare(plan->variables, pattern_name(pattern, i), VALUE_TEXT, &(*variables)[i],
                           error)) {
            return node_blame(node, error);
        }
    }
    return true;
}

bool results_declare(Plan *plan, const ResultField *fields, Results *results, GError **error)
{
    results->plan = plan;
    for (; fields->name; fields++, results->count++) {
        if (results->into && !argument_field(plan, results->into, fields->name, fields->type,
                                             &results->variables[results->count], error)) {
            return false;
        }
    }
    return true;
}

bool results_set(Session *session, const Results *results, Value *values)
{
    for (uint32_t i = 0; i < results->count; i++) {
        if (results->into) {
            values_set(session->state.variables, results->variables[i], values[i]);
        } else {
            value_clear(&values[i]);
        }
    }
    return true;
}

void into_set_bytes(Session *session, Into into, const void *bytes, size_t size)
{
    if (into.is_given) {
        values_set(session->state.variables, into.index, value_data(VALUE_BYTES, bytes, size));
    }
}

bool argument_variable(Plan *plan, const Node *node, ValueType type, uint32_t *index,
                       GError **error)
{
    const char *name = plan_text(plan, node, error);

    return name &&
           (scope_declare(plan->variables, name, type, index, error) || node_blame(node, error));
}

bool argument_expression(Plan *plan, const Node *node, uint32_t types, const Expr **expr,
                         GError **error)
{
    const char *text = plan_text(plan, node, error);

    if (!text) {
        return false;
    }
    *expr = plan_own(plan, expr_parse(text, plan->variables, EXPR_OF_ONE_TRIAL, error),
                     (GDestroyNotify)expr_free);
    if (!*expr) {
        return node_blame(node, error);
    }
    return types & BIT((*expr)->type) ||
           node_error(node, error, "'%s' is %s, where %s is needed", text,
                      value_type_name((*expr)->type),
                      value_type_name((ValueType)__builtin_ctz(types)));
}

bool argument_address(Plan *plan, const Node *node, Address *address, const Symbol **known,
                      GError **error)
{
    const char *text = plan_text(plan, node, error);
    const char *sign = text ? text + strcspn(text, "+-") : NULL;
    g_autofree char *offset_text = text && *sign ? g_strstrip(g_strdup(sign + 1)) : g_strdup("0");
    char *base_text = NULL;
    uint64_t base = 0;
    uint64_t offset = 0;

    *known = NULL;
    if (!text) {
        return false;
    }
    base_text = g_strstrip(plan_own(plan, g_strndup(text, (size_t)(sign - text)), g_free));
    address->symbol = g_ascii_isdigit(*base_text) ? NULL : base_text;
    if (address->symbol) {
        *known = firmware_symbol(plan->images_so_far, base_text, error);
    }
    if (!(address->symbol ? *known != NULL : parse_count(base_text, 0, UINT32_MAX, &base, error)) ||
        !parse_count(offset_text, 0, UINT32_MAX, &offset, error)) {
        return node_blame(node, error);
    }
    address->offset = (uint32_t)(*sign == '-' ? base - offset : base + offset);
    return true;
}

static bool read_into(Plan *plan, const Node *node, ValueType type, Into *into, GError **error)
{
    into->is_given = true;
    return argument_variable(plan, node, type, &into->index, error);
}

static bool read_duration(Plan *plan, const Node *node, Duration *duration, GError **error)
{
    return node->kind == NODE_MAP ? plan_read(plan, duration_keys, node, duration, error)
                                  : argument_duration(plan, node, &duration->fixed, error);
}

#define READER(name, call)                                                                         \
    static bool read_##name(G_GNUC_UNUSED FieldSource *source, G_GNUC_UNUSED const Field *field,   \
                            G_GNUC_UNUSED const Node *node, G_GNUC_UNUSED void *value,             \
                            G_GNUC_UNUSED GError **error)                                          \
    {                                                                                              \
        return call;                                                                               \
    }
#define TYPE(name, call) READER(name, call) const FieldType field_##name = {.read = read_##name}

TYPE(own, true);
TYPE(pattern, argument_pattern(plan_of(source), node, value, error));
TYPE(address, argument_address(plan_of(source), node, value, &(const Symbol *){0}, error));
TYPE(hex, argument_hex(plan_of(source), node, value, error));
TYPE(number_variable, read_into(plan_of(source), node, VALUE_NUMBER, value, error));
TYPE(bytes_variable, read_into(plan_of(source), node, VALUE_BYTES, value, error));
TYPE(condition, argument_expression(plan_of(source), node, TAKES_TRUTH, value, error));
TYPE(bytes_expression,
     argument_expression(plan_of(source), node, TAKES_BYTES | TAKES_HEX, value, error));
TYPE(text_expression, argument_expression(plan_of(source), node, TAKES_TEXT, value, error));
TYPE(computed_duration, read_duration(plan_of(source), node, value, error));
READER(seconds, argument_expression(plan_of(source), node, TAKES_NUMBER, value, error))
static const FieldType field_seconds = {.read = read_seconds};
READER(steps, steps_compile(plan_of(source), node, value, error))
const FieldType field_steps = {.definition = "step", .read = read_steps};
const FieldType field_later_steps = {.definition = "step", .read = field_read_node};

const Field duration_keys[] = {
    FIELD("from", field_seconds, Duration, seconds, "An expression, in seconds", FIELD_REQUIRED),
    {0},
};

bool script_error(Session *session, const char *format, ...)
{
    g_autoptr(GError) error = NULL;
    va_list arguments;

    va_start(arguments, format);
    error = error_new(ERROR_BAD_INPUT, format, arguments);
    va_end(arguments);
    return session_script_error(session, error);
}

bool duration_resolve(Session *session, const Duration *duration, VTime *span)
{
    Value value = {0};
    double seconds = 0;

    *span = duration->fixed;
    if (!duration->seconds) {
        return true;
    }
    if (!expression_value(session, duration->seconds, &value)) {
        return false;
    }
    seconds = value_as_real(&value);
    if (seconds < 0 || seconds > vtime_seconds(VTIME_END)) {
        return script_error(session, "'%s' is %g s, and a duration is 0 to 25 years",
                            duration->seconds->source, seconds);
    }
    *span = (VTime)round(seconds * (double)VTIME_SECOND);
    return true;
}

bool address_resolve(Session *session, const Address *address, uint32_t *resolved)
{
    g_autoptr(GError) error = NULL;
    const Symbol *symbol =
        address->symbol ? firmware_symbol(session->state.loaded, address->symbol, &error) : NULL;

    *resolved = address->offset + (symbol ? symbol->address : 0);
    return !error || session_script_error(session, error);
}

bool expression_value(Session *session, const Expr *expr, Value *value)
{
    g_autoptr(GError) error = NULL;

    return expr_evaluate(expr, session->state.variables, value, &error) ||
           session_script_error(session, error);
}

GBytes *expression_bytes(Session *session, const Expr *expr)
{
    g_autoptr(GError) error = NULL;
    g_auto(Value) value = {0};
    GBytes *bytes = expression_value(session, expr, &value) ? value_to_bytes(&value, &error) : NULL;

    if (error) {
        session_script_error(session, error);
    }
    return bytes;
}

bool expression_word(Session *session, const Expr *expr, uint32_t *word)
{
    g_autoptr(GError) error = NULL;
    g_auto(Value) value = {0};

    if (!expression_value(session, expr, &value)) {
        return false;
    }
    if (value.data && !value_parse_integer(&value, 16, &value.integer, &error)) {
        return session_script_error(session, error);
    }
    if (value.is_real || value.integer < INT32_MIN || value.integer > UINT32_MAX) {
        return script_error(session, "'%s' is not a whole number of 32 bits", expr->source);
    }
    *word = (uint32_t)value.integer;
    return true;
}
