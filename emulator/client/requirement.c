#include "emulator/client/requirement.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "emulator/client/statistics.h"
#include "emulator/scenario/expr/expr.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

typedef struct {
    const Expr *expr;
    Summary summary;
    GHashTable *distinct;
    BitCounts bits;
} Aggregate;

struct Requirement {
    Expr *expr;
    GArray *aggregates;
};

typedef struct {
    Interval likely;   /* where the chance or mean behind the trials lies */
    Interval observed; /* what all of the point's trials come to, or may yet */
} Estimate;

/* Ordered, so that `and` is the lesser and `or` the greater. */
typedef enum { NO, MAYBE, YES } Truth;

static const Interval anything = {-INFINITY, INFINITY};

/* Aggregates with the same text are the same. */
static const Aggregate *find_aggregate(const GArray *aggregates, const Expr *expr)
{
    for (guint i = 0; i < aggregates->len; i++) {
        if (strcmp(g_array_index(aggregates, Aggregate, i).expr->source, expr->source) == 0) {
            return &g_array_index(aggregates, Aggregate, i);
        }
    }
    return NULL;
}

static void find_aggregates(const Expr *expr, GArray *aggregates)
{
    if (expr && expr->operation >= OP_RATE && !find_aggregate(aggregates, expr)) {
        const Aggregate aggregate = {
            .expr = expr,
            .distinct = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                              (GDestroyNotify)g_bytes_unref, NULL),
        };

        g_array_append_val(aggregates, aggregate);
    } else if (expr && expr->operation < OP_RATE) {
        find_aggregates(expr->operands[0], aggregates);
        find_aggregates(expr->operands[1], aggregates);
    }
}

static void aggregate_clear(void *aggregate)
{
    g_hash_table_unref(((Aggregate *)aggregate)->distinct);
    g_free(((Aggregate *)aggregate)->bits.ones);
}

static Requirement *requirement_new(Expr *expr)
{
    Requirement *requirement = g_new0(Requirement, 1);

    requirement->expr = expr;
    requirement->aggregates = g_array_new(FALSE, FALSE, sizeof(Aggregate));
    g_array_set_clear_func(requirement->aggregates, aggregate_clear);
    find_aggregates(expr, requirement->aggregates);
    return requirement;
}

bool requirement_parse(const PointResult *point, Requirement **requirement)
{
    g_autoptr(GArray) scope = scope_new();
    g_autoptr(Expr) expr = NULL;

    for (uint32_t i = 0, index = 0; i < point->records->len; i++) {
        const RecordSummary *record = point->records->pdata[i];

        if (record->type == VALUE_UNSET ||
            !scope_declare(scope, record->name, record->type, &index, NULL) || index != i) {
            return false;
        }
    }
    expr = *point->requirement ? expr_parse(point->requirement, scope, EXPR_OF_ALL_TRIALS, NULL)
                               : NULL;
    *requirement =
        expr && expr_check_requirement(expr, NULL) ? requirement_new(g_steal_pointer(&expr)) : NULL;
    return *requirement || !*point->requirement;
}

void requirement_free(Requirement *requirement)
{
    g_array_unref(requirement->aggregates);
    expr_free(requirement->expr);
    g_free(requirement);
}

/* Sets each record that the expression uses to its value in one sample. False if one has none. */
static bool load_sample(const Expr *expr, const Records *records, uint32_t sample, GArray *values,
                        uint32_t *samples)
{
    bool is_complete = true;

    if (expr->operation == OP_VARIABLE) {
        const Value *value = records_get(records, expr->variable, sample);

        *samples = MAX(*samples, records_count(records, expr->variable));
        values_set(values, expr->variable, value ? value_copy(value) : (Value){0});
        return value != NULL;
    }
    for (uint32_t i = 0; i < EXPR_MAX_OPERANDS; i++) {
        is_complete &=
            !expr->operands[i] || load_sample(expr->operands[i], records, sample, values, samples);
    }
    return is_complete;
}

static bool count_ones(Aggregate *aggregate, const Value *value, GError **error)
{
    g_autoptr(GBytes) sample = value_to_bytes(value, error);
    size_t size = 0;
    const uint8_t *bytes = sample ? g_bytes_get_data(sample, &size) : NULL;

    if (!sample) {
        return false;
    }
    if (aggregate->bits.samples && aggregate->bits.bits != 8 * size) {
        return bad_input(error, "entropy needs samples of one length, but has %zu bytes and %zu",
                         aggregate->bits.bits / 8, size);
    }
    bit_counts_add(&aggregate->bits, bytes, size);
    return true;
}

static bool add_sample(Aggregate *aggregate, const Value *value, GError **error)
{
    if (aggregate->expr->operation == OP_ENTROPY && !count_ones(aggregate, value, error)) {
        return false;
    }
    summary_add(&aggregate->summary, value_as_real(value));
    if (aggregate->expr->operation == OP_DISTINCT) {
        char *number = value->data ? NULL : value_format(value);

        g_hash_table_add(aggregate->distinct, number ? g_bytes_new_take(number, strlen(number))
                                                     : g_bytes_ref(value->data));
    }
    return true;
}

bool requirement_add(Requirement *requirement, const Records *records, GError **error)
{
    g_autoptr(GArray) values = values_new();

    for (guint i = 0; i < requirement->aggregates->len; i++) {
        Aggregate *aggregate = &g_array_index(requirement->aggregates, Aggregate, i);
        const Expr *argument = aggregate->expr->operands[0];
        uint32_t samples = 1;

        for (uint32_t sample = 0;
             sample < samples && load_sample(argument, records, sample, values, &samples);
             sample++) {
            g_auto(Value) value = {0};

            if (!expr_evaluate(argument, values, &value, error) ||
                !add_sample(aggregate, &value, error)) {
                return false;
            }
        }
    }
    return true;
}

static double observed_value(const Aggregate *aggregate)
{
    const Summary *summary = &aggregate->summary;

    switch (aggregate->expr->operation) {
    case OP_COUNT:
        return summary->sum;
    case OP_MIN:
        return summary->least;
    case OP_MAX:
        return summary->most;
    case OP_DISTINCT:
        return g_hash_table_size(aggregate->distinct);
    case OP_ENTROPY:
        return bit_counts_min_entropy(&aggregate->bits);
    default:
        return summary->sum / (double)summary->count;
    }
}

/* What the figure may be once the trials that have not been run are in. */
static Interval possible_values(const Aggregate *aggregate)
{
    const double value = observed_value(aggregate);

    switch (aggregate->expr->operation) {
    case OP_RATE:
        return (Interval){value > 0 ? nextafter(0, 1) : 0, value < 1 ? nextafter(1, 0) : 1};
    case OP_MEAN:
        return anything;
    case OP_ENTROPY:
        return (Interval){0, (double)aggregate->bits.bits};
    case OP_MIN:
        return (Interval){-INFINITY, value};
    default:
        return (Interval){value, INFINITY};
    }
}

static Estimate estimate_aggregate(const Aggregate *aggregate, Coverage coverage)
{
    const Operation operation = aggregate->expr->operation;
    Interval observed = anything;

    if (aggregate->summary.count == 0) {
        return (Estimate){anything, anything};
    }
    observed = coverage == COVERS_ALL
                   ? (Interval){observed_value(aggregate), observed_value(aggregate)}
                   : possible_values(aggregate);
    if (coverage == COVERS_ONE_TRIAL || (operation != OP_RATE && operation != OP_MEAN)) {
        return (Estimate){observed, observed};
    }
    return (Estimate){
        (operation == OP_RATE ? summary_rate_bounds : summary_mean_bounds)(&aggregate->summary),
        observed};
}

static Interval combine(Operation operation, Interval a, Interval b)
{
    Interval result = {INFINITY, -INFINITY};

    if (operation == OP_DIVIDE && b.low <= 0 && b.high >= 0) {
        return anything;
    }
    for (uint32_t corner = 0; corner < 4; corner++) {
        const double x = corner & 1 ? a.high : a.low;
        const double y = corner & 2 ? b.high : b.low;
        const double value = operation_on_reals(operation, x, y);

        if (isnan(value)) {
            return anything;
        }
        result = (Interval){fmin(result.low, value), fmax(result.high, value)};
    }
    return result;
}

static Estimate exactly(double value)
{
    return (Estimate){{value, value}, {value, value}};
}

static Estimate estimate(const Requirement *requirement, const Expr *expr, Coverage coverage)
{
    if (expr->operation >= OP_RATE) {
        return estimate_aggregate(find_aggregate(requirement->aggregates, expr), coverage);
    }
    if (expr->operation == OP_LITERAL) {
        return exactly(value_as_real(&expr->literal));
    }
    const bool negates = expr->operation == OP_NEGATE;
    const Operation operation = negates ? OP_MULTIPLY : expr->operation;
    const Estimate a = estimate(requirement, expr->operands[0], coverage);
    const Estimate b = negates ? exactly(-1) : estimate(requirement, expr->operands[1], coverage);

    return (Estimate){combine(operation, a.likely, b.likely),
                      combine(operation, a.observed, b.observed)};
}

static Truth is_less(Interval a, Interval b)
{
    if (a.high < b.low) {
        return YES;
    }
    return a.low >= b.high ? NO : MAYBE;
}

/* No number of trials bounds a rate at 0 or 1, so such a claim is about the trials themselves. */
static bool is_about_every_trial(const Expr *rate, Estimate other)
{
    return rate->operation == OP_RATE && other.likely.low == other.likely.high &&
           (other.likely.low == 0 || other.likely.low == 1);
}

static Truth judge_comparison(const Requirement *requirement, const Expr *expr, Coverage coverage)
{
    const Estimate a = estimate(requirement, expr->operands[0], coverage);
    const Estimate b = estimate(requirement, expr->operands[1], coverage);
    const bool is_exact = expr->operation <= OP_UNEQUAL ||
                          is_about_every_trial(expr->operands[0], b) ||
                          is_about_every_trial(expr->operands[1], a);
    const Truth less = is_exact ? is_less(a.observed, b.observed) : is_less(a.likely, b.likely);
    const Truth greater = is_exact ? is_less(b.observed, a.observed) : is_less(b.likely, a.likely);
    const Truth truths[] = {
        YES - MAX(less, greater), MAX(less, greater), less, YES - greater, greater, YES - less};

    return truths[expr->operation - OP_EQUAL];
}

static Truth judge(const Requirement *requirement, const Expr *expr, Coverage coverage)
{
    if (expr->operation == OP_LITERAL) {
        return expr->literal.integer ? YES : NO;
    }
    if (expr->operands[0]->type == VALUE_NUMBER) {
        return judge_comparison(requirement, expr, coverage);
    }
    const Truth a = judge(requirement, expr->operands[0], coverage);
    const Truth b = expr->operands[1] ? judge(requirement, expr->operands[1], coverage) : NO;
    const Truth differ = MAX(MIN(a, YES - b), MIN(YES - a, b));

    switch (expr->operation) {
    case OP_NOT:
        return YES - a;
    case OP_AND:
        return MIN(a, b);
    case OP_OR:
        return MAX(a, b);
    default:
        return expr->operation == OP_UNEQUAL ? differ : YES - differ;
    }
}

static void describe(const Aggregate *aggregate, Coverage coverage, GString *text)
{
    const Operation operation = aggregate->expr->operation;
    const Interval likely = estimate_aggregate(aggregate, coverage).likely;
    g_autofree char *source = text_shown(aggregate->expr->source);

    g_string_append_printf(text, "%s%s", text->len ? ", " : "", source);
    if (aggregate->summary.count == 0) {
        g_string_append(text, " has no samples");
        return;
    }
    if (operation == OP_RATE) {
        g_string_append_printf(text, " = %.0f/%" PRIu64, aggregate->summary.sum,
                               aggregate->summary.count);
    } else {
        g_string_append_printf(
            text, operation == OP_MEAN || operation == OP_ENTROPY ? " = %.6g" : " = %.10g",
            observed_value(aggregate));
    }
    if ((operation == OP_RATE || operation == OP_MEAN) && coverage != COVERS_ONE_TRIAL) {
        g_string_append_printf(text, " (95 %% bounds %.4g to %.4g)", likely.low, likely.high);
    }
}

Verdict requirement_judge(const Requirement *requirement, Coverage coverage, char **evidence)
{
    const Truth truth = judge(requirement, requirement->expr, coverage);
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < requirement->aggregates->len; i++) {
        describe(&g_array_index(requirement->aggregates, Aggregate, i), coverage, text);
    }
    if (truth == MAYBE) {
        g_string_append(text, "; too few trials to show it");
    }
    *evidence = g_string_free(text, FALSE);
    if (truth == MAYBE && coverage != COVERS_ALL) {
        return VERDICT_UNDECIDED;
    }
    return truth == YES ? VERDICT_MET : VERDICT_UNMET;
}
