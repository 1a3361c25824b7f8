/* Which operations take which types. */
#include "emulator/scenario/expr/expr.h"
#include "emulator/util/error.h"

static bool is_numeric(ValueType type)
{
    return type == VALUE_NUMBER || type == VALUE_HEX;
}

static bool is_sequence(ValueType type)
{
    return type == VALUE_TEXT || type == VALUE_BYTES || type == VALUE_HEX;
}

static ValueType type_of(const Expr *expr, uint32_t operand)
{
    return expr->operands[operand] ? expr->operands[operand]->type : VALUE_UNSET;
}

static ValueType call_type(const Expr *expr)
{
    for (uint32_t i = 0; i < EXPR_MAX_OPERANDS; i++) {
        const ValueType type = type_of(expr, i);

        if (type ? !(expr->function->accepts[i] >> type & 1)
                 : i < expr->function->least_arguments) {
            return VALUE_UNSET;
        }
    }
    return expr->function->result;
}

static ValueType subscript_type(const Expr *expr)
{
    const ValueType whole = type_of(expr, 0);

    for (uint32_t i = 1; i < EXPR_MAX_OPERANDS; i++) {
        if (!is_sequence(whole) || (type_of(expr, i) && !is_numeric(type_of(expr, i)))) {
            return VALUE_UNSET;
        }
    }
    return expr->operation == OP_INDEX && whole == VALUE_BYTES ? VALUE_NUMBER : whole;
}

static ValueType binary_type(Operation operation, ValueType a, ValueType b)
{
    const bool are_numeric = is_numeric(a) && is_numeric(b);

    if (operation == OP_EQUAL || operation == OP_UNEQUAL) {
        return a == b || are_numeric || (is_sequence(a) && is_sequence(b)) ? VALUE_TRUTH
                                                                           : VALUE_UNSET;
    }
    if (are_numeric) {
        return operation_compares(operation) ? VALUE_TRUTH : VALUE_NUMBER;
    }
    if (operation == OP_ADD && a == b && is_sequence(a)) {
        return a;
    }
    if (operation >= OP_BIT_AND && operation <= OP_BIT_XOR && is_sequence(a) && is_sequence(b)) {
        return VALUE_BYTES;
    }
    return VALUE_UNSET;
}

static ValueType result_type(const Expr *expr)
{
    const ValueType a = type_of(expr, 0);
    const ValueType b = type_of(expr, 1);

    switch (expr->operation) {
    case OP_LITERAL:
        return expr->literal.type;
    case OP_VARIABLE:
        return expr->type;
    case OP_INDEX:
    case OP_SLICE:
        return subscript_type(expr);
    case OP_NOT:
        return a == VALUE_TRUTH ? a : VALUE_UNSET;
    case OP_NEGATE:
        return is_numeric(a) ? VALUE_NUMBER : VALUE_UNSET;
    case OP_AND:
    case OP_OR:
        return a == VALUE_TRUTH && b == VALUE_TRUTH ? a : VALUE_UNSET;
    default:
        return expr->function ? call_type(expr) : binary_type(expr->operation, a, b);
    }
}

static const char *conversion_hint(ValueType a, ValueType b)
{
    if (a != VALUE_NUMBER && b != VALUE_NUMBER) {
        return "";
    }
    if (a == VALUE_TEXT || b == VALUE_TEXT) {
        return "; int() or hex() reads text as a number";
    }
    return a == VALUE_BYTES || b == VALUE_BYTES ? "; le() or be() reads bytes as a number" : "";
}

bool expr_check_types(Expr *expr, GError **error)
{
    const ValueType a = type_of(expr, 0);
    const ValueType b = type_of(expr, 1);

    expr->type = result_type(expr);
    if (expr->type) {
        return true;
    }
    if (expr->function) {
        return bad_input(error, "'%s' has the wrong arguments; it is %s", expr->source,
                         expr->function->usage);
    }
    if (!b) {
        return bad_input(error, "'%s' cannot be done to %s", expr->source, value_type_name(a));
    }
    return bad_input(error, "mismatched types in '%s': %s and %s%s", expr->source,
                     value_type_name(a), value_type_name(b), conversion_hint(a, b));
}

static bool has_interval(const Expr *expr, GError **error)
{
    if (expr->operation >= OP_RATE) {
        return true;
    }
    if (expr->operation > OP_DIVIDE || (expr->type != VALUE_NUMBER && expr->type != VALUE_TRUTH)) {
        return bad_input(error,
                         "outside rate() and the like, `require` takes only numbers, comparisons "
                         "and + - * /, not '%s'",
                         expr->source);
    }
    return (!expr->operands[0] || has_interval(expr->operands[0], error)) &&
           (!expr->operands[1] || has_interval(expr->operands[1], error));
}

bool expr_check_requirement(const Expr *expr, GError **error)
{
    return (expr->type == VALUE_TRUTH || bad_input(error, "'%s' is %s; compare it with something",
                                                   expr->source, value_type_name(expr->type))) &&
           has_interval(expr, error);
}
