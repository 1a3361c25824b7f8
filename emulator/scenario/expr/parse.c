/* Precedence climbing, with Python's order of operators. */
#include <string.h>

#include "emulator/scenario/expr/expr.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

enum { LONGEST_TEXT = 1 << 14, MOST_NODES = 1000, DEEPEST = 64 };
enum { LEVEL_OR = 1, LEVEL_AND, LEVEL_NOT, LEVEL_COMPARE, LEVEL_NEGATE = 11 };

/* A spelling comes before any that it starts with. */
static const struct {
    const char *format;
    Operation operation;
    uint32_t level;
} binary_operators[] = {
    {"or", OP_OR, LEVEL_OR},
    {"and", OP_AND, LEVEL_AND},
    {"<<", OP_SHIFT_LEFT, 8},
    {">>", OP_SHIFT_RIGHT, 8},
    {"==", OP_EQUAL, LEVEL_COMPARE},
    {"!=", OP_UNEQUAL, LEVEL_COMPARE},
    {"<=", OP_AT_MOST, LEVEL_COMPARE},
    {">=", OP_AT_LEAST, LEVEL_COMPARE},
    {"<", OP_LESS, LEVEL_COMPARE},
    {">", OP_GREATER, LEVEL_COMPARE},
    {"|", OP_BIT_OR, 5},
    {"^", OP_BIT_XOR, 6},
    {"&", OP_BIT_AND, 7},
    {"+", OP_ADD, 9},
    {"-", OP_SUBTRACT, 9},
    {"*", OP_MULTIPLY, 10},
    {"/", OP_DIVIDE, 10},
    {"%", OP_REMAINDER, 10},
};

typedef struct {
    const char *at;
    const Scope *scope;
    ExprReach reach; /* where the parser is now */
    bool sees_records;
    uint32_t nodes, depth;
    GError **error;
} Parser;

static Expr *parse_from(Parser *parser, uint32_t level);

void expr_free(Expr *expr)
{
    if (!expr) {
        return;
    }
    for (uint32_t i = 0; i < EXPR_MAX_OPERANDS; i++) {
        expr_free(expr->operands[i]);
    }
    value_clear(&expr->literal);
    g_free(expr->source);
    g_free(expr);
}

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '.';
}

static const char *skip_blanks(Parser *parser)
{
    while (g_ascii_isspace(*parser->at)) {
        parser->at++;
    }
    return parser->at;
}

static bool comes_next(Parser *parser, const char *token)
{
    return strncmp(skip_blanks(parser), token, strlen(token)) == 0 &&
           !(is_name_character(*token) && is_name_character(parser->at[strlen(token)]));
}

static bool take(Parser *parser, const char *token)
{
    const bool found = comes_next(parser, token);

    parser->at += found ? strlen(token) : 0;
    return found;
}

static bool unexpected(Parser *parser, const char *wanted)
{
    if (!*skip_blanks(parser)) {
        return bad_input(parser->error, "the expression ends where %s should be", wanted);
    }
    return bad_input(parser->error, "expected %s at '%.20s'%s", wanted, parser->at,
                     *parser->at == '=' ? "; to compare, write ==" : "");
}

static bool need(Parser *parser, const char *token)
{
    return take(parser, token) || unexpected(parser, token);
}

static Expr *node(Operation operation, Expr *first)
{
    Expr *expr = g_new0(Expr, 1);

    expr->operation = operation;
    expr->operands[0] = first;
    return expr;
}

/* Takes the node, whose text runs from `start` to here, and returns it if it is whole and sound. */
static Expr *finish(Parser *parser, Expr *expr, const char *start, bool is_whole)
{
    expr->source = g_strchomp(g_strndup(start, (size_t)(parser->at - start)));
    if (is_whole && ++parser->nodes > MOST_NODES) {
        is_whole = bad_input(parser->error, "more than the limit of %d terms", MOST_NODES);
    }
    if (!is_whole || !expr_check_types(expr, parser->error)) {
        g_clear_pointer(&expr, expr_free);
    }
    return expr;
}

static bool parse_operand(Parser *parser, Expr *expr, uint32_t index, uint32_t level)
{
    expr->operands[index] = parse_from(parser, level);
    return expr->operands[index] != NULL;
}

static bool scan_number(Parser *parser, Value *value)
{
    const char *start = parser->at;
    const bool is_hex = g_ascii_strncasecmp(start, "0x", 2) == 0;
    const char after_digits = start[strspn(start, G_CSET_DIGITS)];
    g_auto(Value) digits = {0};

    if (!is_hex && (after_digits == '.' || g_ascii_tolower(after_digits) == 'e')) {
        *value = value_real(g_ascii_strtod(start, (char **)&parser->at));
        return value->real <= G_MAXDOUBLE || bad_input(parser->error, "a number is too large");
    }
    while (is_name_character(*parser->at)) {
        parser->at++;
    }
    digits = value_data(VALUE_TEXT, start, (size_t)(parser->at - start));
    *value = value_integer(0);
    return value_parse_integer(&digits, 10, &value->integer, parser->error);
}

static bool scan_text(Parser *parser, Value *value)
{
    static const char escapes[] = "n\nr\rt\t\\\\''\"\"";
    const char quote = *parser->at++;
    g_autoptr(GString) text = g_string_new(NULL);

    for (; *parser->at != quote; parser->at++) {
        const char *escape =
            *parser->at == '\\' && parser->at[1] ? strchr(escapes, parser->at[1]) : NULL;

        if (!*parser->at) {
            return unexpected(parser, "a closing quote");
        }
        parser->at += escape != NULL;
        g_string_append_c(text, escape ? escapes[(escape - escapes) | 1] : *parser->at);
    }
    parser->at++;
    *value = value_data(VALUE_TEXT, text->str, text->len);
    return true;
}

static bool parse_call(Parser *parser, Expr *expr, const char *name)
{
    const ExprReach reach = parser->reach;
    Suggestion suggestion = {.wrong = name};
    uint32_t count = 0;

    expr->function = function_find(name, &suggestion);
    if (!expr->function) {
        return bad_input(parser->error, "unknown function '%s'%s", name,
                         suggestion_hint(&suggestion));
    }
    expr->operation = expr->function->operation;
    if ((expr->operation != OP_CALL) != (reach == EXPR_OF_ALL_TRIALS)) {
        return bad_input(
            parser->error,
            reach == EXPR_OF_ALL_TRIALS
                ? "%s() is of one trial; put it inside rate(), mean() or the like"
                : "%s() is over all trials, so only the outside of `require` can use it",
            name);
    }
    parser->reach = EXPR_OF_ONE_TRIAL;
    do {
        if (!parse_operand(parser, expr, count++, LEVEL_OR)) {
            return false;
        }
    } while (count < EXPR_MAX_OPERANDS && take(parser, ","));
    parser->reach = reach;
    return need(parser, ")");
}

static bool find_variable(Parser *parser, Expr *expr, const char *name)
{
    const int32_t index = scope_find(parser->scope, name);
    Suggestion suggestion = {.wrong = name};

    if (index < 0) {
        for (guint i = 0; i < parser->scope->len; i++) {
            const Variable *variable = &g_array_index(parser->scope, Variable, i);

            if (!variable->is_hidden) {
                suggestion_offer(&suggestion, variable->name);
            }
        }
        return bad_input(parser->error, "unknown name '%s'%s%s", name,
                         parser->sees_records ? " among those that are recorded" : "",
                         suggestion_hint(&suggestion));
    }
    if (parser->reach == EXPR_OF_ALL_TRIALS) {
        return bad_input(parser->error, "'%s' differs by trial; use rate(%s), mean(%s) or the like",
                         name, name, name);
    }
    expr->operation = OP_VARIABLE;
    expr->variable = (uint32_t)index;
    expr->type = g_array_index(parser->scope, Variable, index).type;
    return true;
}

static bool parse_atom(Parser *parser, Expr *expr)
{
    const char *start = parser->at;
    g_autofree char *name = NULL;

    if (g_ascii_isdigit(*start) || (*start == '.' && g_ascii_isdigit(start[1]))) {
        return scan_number(parser, &expr->literal);
    }
    if (*start == '\'' || *start == '"') {
        return scan_text(parser, &expr->literal);
    }
    while (is_name_character(*parser->at)) {
        parser->at++;
    }
    name = g_strndup(start, (size_t)(parser->at - start));
    if (!*name) {
        return unexpected(parser, "a value");
    }
    if (text_same(name, "true") || text_same(name, "false")) {
        expr->literal = value_truth(text_same(name, "true"));
        return true;
    }
    return take(parser, "(") ? parse_call(parser, expr, name) : find_variable(parser, expr, name);
}

static bool parse_subscript(Parser *parser, Expr *expr)
{
    if (!comes_next(parser, ":") && !parse_operand(parser, expr, 1, LEVEL_OR)) {
        return false;
    }
    if (take(parser, ":")) {
        expr->operation = OP_SLICE;
        if (!comes_next(parser, "]") && !parse_operand(parser, expr, 2, LEVEL_OR)) {
            return false;
        }
    }
    return need(parser, "]");
}

static Expr *parse_unary(Parser *parser)
{
    const char *start = skip_blanks(parser);
    Expr *expr = NULL;

    if (take(parser, "not") || take(parser, "-")) {
        expr = node(*start == '-' ? OP_NEGATE : OP_NOT, NULL);
        return finish(parser, expr, start,
                      parse_operand(parser, expr, 0, *start == '-' ? LEVEL_NEGATE : LEVEL_NOT));
    }
    if (take(parser, "(")) {
        expr = parse_from(parser, LEVEL_OR);
        if (expr && !need(parser, ")")) {
            g_clear_pointer(&expr, expr_free);
        }
    } else {
        expr = node(OP_LITERAL, NULL);
        expr = finish(parser, expr, start, parse_atom(parser, expr));
    }
    while (expr && take(parser, "[")) {
        expr = node(OP_INDEX, expr);
        expr = finish(parser, expr, start, parse_subscript(parser, expr));
    }
    return expr;
}

static Expr *parse_from(Parser *parser, uint32_t level)
{
    const char *start = skip_blanks(parser);
    Expr *expr = NULL;

    if (++parser->depth > DEEPEST) {
        error_raise(parser->error, ERROR_BAD_INPUT, "nested deeper than the limit of %d", DEEPEST);
        return NULL;
    }
    expr = parse_unary(parser);
    while (expr) {
        size_t i = 0;

        while (i < G_N_ELEMENTS(binary_operators) &&
               !comes_next(parser, binary_operators[i].format)) {
            i++;
        }
        if (i == G_N_ELEMENTS(binary_operators) || binary_operators[i].level < level) {
            break;
        }
        take(parser, binary_operators[i].format);
        expr = node(binary_operators[i].operation, expr);
        expr = finish(parser, expr, start,
                      parse_operand(parser, expr, 1, binary_operators[i].level + 1));
    }
    parser->depth--;
    return expr;
}

Expr *expr_parse(const char *text, const Scope *scope, ExprReach reach, GError **error)
{
    Parser parser = {.at = text,
                     .scope = scope,
                     .reach = reach,
                     .sees_records = reach == EXPR_OF_ALL_TRIALS,
                     .error = error};
    Expr *expr = NULL;

    if (strlen(text) > LONGEST_TEXT) {
        error_raise(error, ERROR_BAD_INPUT, "longer than the limit of %d characters", LONGEST_TEXT);
        return NULL;
    }
    expr = parse_from(&parser, LEVEL_OR);
    if (expr && *skip_blanks(&parser)) {
        unexpected(&parser, "an operator");
        g_clear_pointer(&expr, expr_free);
    }
    return expr;
}
