#include "emulator/scenario/plan.h"
#include "tests/fuzz/targets.h"

/* As a target; and as a scenario, which gets a target if it is an attack. */
void fuzz_scenario(const uint8_t *bytes, size_t size)
{
    static ImageCache *images;
    g_autofree char *text = as_text(bytes, size);
    g_autoptr(Overrides) overrides = overrides_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = NULL;
    g_autoptr(Plan) plan = NULL;

    images = images ? images : image_cache_new();
    if (!text) {
        return;
    }
    if (strstr(text, "\nassets:")) {
        overrides->target = g_strdup(as_file(bytes, size));
        plan = plan_for_board(overrides, images, &error);
    } else {
        overrides->target =
            g_strdup(strstr(text, "\nattack:") ? "bundled:scenarios/targets/m3-weak.yaml" : NULL);
        scenario = scenario_parse("s.yaml", text, overrides, &error);
        plan = scenario ? plan_for_point(scenario, scenario->points - 1, images, &error) : NULL;
    }
    g_assert(!plan != !error);
}

void fuzz_expression(const uint8_t *bytes, size_t size)
{
    static const char *const names[] = {"t", "n", "r", "s", "b", "h"};
    const Value given[] = {value_truth(true),
                           value_integer(-7),
                           value_real(0.25),
                           value_data(VALUE_TEXT, "12", 2),
                           value_data(VALUE_BYTES, "0123456789abcdef", 16),
                           value_data(VALUE_HEX, "00ff", 4)};
    g_autofree char *text = as_text(bytes, size);
    g_autoptr(GArray) scope = scope_new();
    g_autoptr(GArray) values = values_new();

    for (uint32_t i = 0, index = 0; i < G_N_ELEMENTS(names); i++) {
        scope_declare(scope, names[i], given[i].type, &index, NULL);
        values_set(values, index, given[i]);
    }
    for (ExprReach reach = 0; text && reach <= EXPR_OF_ALL_TRIALS; reach++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Expr) expr = expr_parse(text, scope, reach, &error);
        g_auto(Value) result = {0};

        g_assert(!expr != !error);
        if (expr && reach == EXPR_OF_ALL_TRIALS) {
            expr_check_requirement(expr, &error);
        } else if (expr && expr_evaluate(expr, values, &result, &error)) {
            g_assert(result.type == expr->type);
            g_free(value_show(&result));
            g_free(result.type == VALUE_TRUTH && !result.integer ? expr_explain(expr, values)
                                                                 : NULL);
        }
    }
}
