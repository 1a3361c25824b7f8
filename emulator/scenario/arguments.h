/* The kinds of value that steps take. Each parser's error names the node. */
#ifndef SCENARIO_ARGUMENTS_H
#define SCENARIO_ARGUMENTS_H

#include "emulator/scenario/steps.h"

/* A variable that a step sets. */
typedef struct {
    uint32_t index;
    bool is_given;
} Into;

/* Does nothing unless it is given. */
void into_set_bytes(Session *session, Into into, const void *bytes, size_t size);

enum { MOST_RESULTS = 16 };

/* A step with several results sets the variables NAME.field. A table of them ends with no name. */
typedef struct {
    const char *name;
    ValueType type;
} ResultField;

typedef struct {
    const Plan *plan;
    const Node *into; /* NAME; without it, nothing is set */
    uint32_t count, variables[MOST_RESULTS];
} Results;

bool results_declare(Plan *plan, const ResultField *fields, Results *results, GError **error);
/* It takes the values, and is true. */
bool results_set(Session *session, const Results *results, Value *values);

/* A duration, or {from: EXPRESSION} for one in seconds that is worked out as the step runs. */
typedef struct {
    VTime fixed;
    const Expr *seconds; /* or NULL */
} Duration;

extern const FieldType field_computed_duration;
extern const Field duration_keys[];
/* After the help of such a field. */
#define DURATION_FORMS .fields = duration_keys, .example = "1ms"

extern const FieldType field_own;     /* left to the step's own parser */
extern const FieldType field_steps;   /* GArray * of Step */
extern const FieldType field_pattern; /* Pattern * */
extern const FieldType field_address; /* Address */
extern const FieldType field_hex;     /* GBytes * */
extern const FieldType field_number_variable, field_bytes_variable; /* Into */
/* Each is a const Expr *. */
extern const FieldType field_condition, field_bytes_expression, field_text_expression;

/* A row for an array of nodes, where what one key means depends on another. */
#define KEY(index, key, ...)                                                                       \
    [index] = {key, &field_node, (index) * sizeof(void *), .help = __VA_ARGS__}
/* The same, for a list of steps. */
#define STEPS_KEY(index, key, ...)                                                                 \
    [index] = {key, &field_later_steps, (index) * sizeof(void *), .help = __VA_ARGS__}
extern const FieldType field_later_steps;

bool argument_duration(Plan *plan, const Node *node, void *span, GError **error);
bool argument_choice(Plan *plan, const Node *node, const char *const *choices, const char *what,
                     uint32_t *choice, GError **error);
bool argument_count(Plan *plan, const Node *node, uint64_t most, uint64_t *count, GError **error);
bool argument_hex(Plan *plan, const Node *node, GBytes **bytes, GError **error);
bool argument_pattern(Plan *plan, const Node *node, Pattern **pattern, GError **error);
/* Declares a variable for each of its named groups. The plan owns `variables`. */
bool argument_groups(Plan *plan, const Node *node, const Pattern *pattern, uint32_t **variables,
                     GError **error);
/* Declares NAME.field. */
bool argument_field(Plan *plan, const Node *name, const char *field, ValueType type,
                    uint32_t *index, GError **error);
bool argument_variable(Plan *plan, const Node *node, ValueType type, uint32_t *index,
                       GError **error);
/* `types` has a bit for each ValueType that will do. */
bool argument_expression(Plan *plan, const Node *node, uint32_t types, const Expr **expr,
                         GError **error);

/* A symbol is looked up when the step runs, in the firmware that is loaded then. */
typedef struct {
    const char *symbol; /* or NULL */
    uint32_t offset;
} Address;

/* "symbol", "0x20000000", "symbol+4" or "symbol-4". `known` is the symbol as of now, or NULL. */
bool argument_address(Plan *plan, const Node *node, Address *address, const Symbol **known,
                      GError **error);

/* Ends the trial with a mistake of the scenario, and is false. */
bool script_error(Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These end the trial if they cannot be worked out. */
bool address_resolve(Session *session, const Address *address, uint32_t *resolved);
bool duration_resolve(Session *session, const Duration *duration, VTime *span);
bool expression_value(Session *session, const Expr *expr, Value *value);
GBytes *expression_bytes(Session *session, const Expr *expr);
/* A whole number that fits in 32 bits, signed or not. */
bool expression_word(Session *session, const Expr *expr, uint32_t *word);

#endif
