#include "emulator/client/requirement.h"
#include "emulator/client/statistics.h"
#include "emulator/scenario/expr/expr.h"
#include "emulator/util/quantity.h"
#include "tests/support/testing.h"

/* The value spelt, or the error. `seed` is a capture and `key` a read. */
static const char *evaluate(const char *text)
{
    g_autoptr(GArray) scope = scope_new();
    g_autoptr(GArray) values = values_new();
    g_autoptr(Expr) expr = NULL;
    g_auto(Value) result = {0};
    GError *error = NULL;
    uint32_t index = 0;

    scope_declare(scope, "seed", VALUE_TEXT, &index, NULL);
    values_set(values, index, value_data(VALUE_TEXT, "00001EEF", 8));
    scope_declare(scope, "key", VALUE_BYTES, &index, NULL);
    values_set(values, index, value_data(VALUE_BYTES, "\xef\x1e\0\0", 4));
    expr = expr_parse(text, scope, EXPR_OF_ONE_TRIAL, &error);
    return expr && expr_evaluate(expr, values, &result, &error)
               ? scratch(value_format(&result), g_free)
               : message_of(&error);
}

TEST(expressions_give_these_values)
{
    static const char *const cases[][2] = {
        {"1 + 2 * 3 - -4", "11"},
        {"(1 + 2) * 3 % 5", "4"},
        {"7 / 2", "3.5"},
        {"-7 % 3", "2"},
        {"1 << 4 | 0x0f & 3 ^ 1", "18"},
        {"1e3 == 1000 and .5 < 1", "true"},
        {"not 1 > 2 and false or true", "true"},
        {"false and 1 / 0 > 0", "false"},
        {"key == 'EF1E0000' and key == \"ef1e0000\"", "true"},
        {"key == 'ef1e'", "false"},
        {"seed == '00001eef'", "false"},
        {"le(key)", "7919"},
        {"be(key[:2])", "61214"},
        {"key[1] + key[-1]", "30"},
        {"seed[4:] + '!'", "1EEF!"},
        {"int('42') + int('0x10') + int('11', 2) + int(2.9)", "63"},
        {"hex(seed) == le(key)", "true"},
        {"hex(le(key)) == seed", "true"},
        {"hex(key)", "ef1e0000"},
        {"hex(seed) + 1", "7920"},
        {"hw(key)", "0.34375"},
        {"hd(key, 'ef1e00ff')", "0.25"},
        {"key ^ 'ffff0000'", "10e10000"},
        {"le('ffffffffffffffff')", "18446744073709551615"},
        {"len('a\\n\\'') + abs(-2)", "5"},
        {"invert('00a5')", "ff5a"},
        {"sha256('abc')[:4]", "ba7816bf"},
        {"sha256(hex('616263')) == sha256('abc')", "true"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_string_equal(evaluate(cases[i][0]), cases[i][1]);
    }
}

TEST(a_mismatch_is_an_error_and_not_a_false)
{
    static const char *const cases[][2] = {
        {"seed == 7919", "mismatched types"},
        {"key == 7919", "le() or be()"},
        {"1 and true", "mismatched"},
        {"key == 'hello'", "not pairs of hex digits"},
        {"hd(key, 'ff')", "lengths differ"},
        {"hd(key)", "hd(bytes, bytes)"},
        {"sead", "did you mean 'seed'"},
        {"sha265(key)", "did you mean 'sha256'"},
        {"1 = 1", "write =="},
        {"key[2:9]", "outside a length of 4"},
        {"1 % 0", "division by zero"},
        {"1 << 64", "64 bits"},
        {"int(seed)", "not a base-10 number"},
        {"rate(true)", "over all trials"},
        {"'open", "closing quote"},
        {"1 +", "ends where"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(evaluate(cases[i][0]), cases[i][1]);
    }
    assert_contains(evaluate(scratch(g_strnfill(5000, '('), g_free)), "limit");
}

TEST(any_string_of_tokens_gives_a_value_or_a_message)
{
    static const char *const tokens[] = {"seed",
                                         "key",
                                         "1",
                                         "0",
                                         "-",
                                         "+",
                                         "*",
                                         "/",
                                         "%",
                                         "<<",
                                         ">>",
                                         "^",
                                         "==",
                                         "<",
                                         "(",
                                         ")",
                                         "[",
                                         "]",
                                         ":",
                                         ",",
                                         "hex(",
                                         "int(",
                                         "le(",
                                         "hd(",
                                         "'ff'",
                                         "1e308",
                                         "not",
                                         "and",
                                         "0xffffffffffffffff"};
    GRand *random = test_random();

    for (uint32_t round = 0; round < 20000; round++) {
        const char *text = "";

        for (uint32_t left = 1 + g_rand_int(random) % 6; left > 0; left--) {
            text = text_of("%s %s", text, tokens[g_rand_int(random) % G_N_ELEMENTS(tokens)]);
        }
        assert_true(g_utf8_validate(evaluate(text), -1, NULL));
    }
}

TEST(quantities_read_as_people_type_them)
{
    GError *error = NULL;
    VTime span = 0;
    uint32_t number = 0;
    float celsius = 0;

    assert_true(parse_duration("5 µs", &span, NULL) && span == 5 * VTIME_US);
    assert_true(parse_duration("0.1MS", &span, NULL) && span == 100 * VTIME_US);
    assert_true(parse_duration("2y", &span, NULL) && span == 2 * VTIME_YEAR);
    assert_true(parse_millivolts("3,3V", &number, NULL) && number == 3300);
    assert_true(parse_size("4KiB", &number, NULL) && number == 4096);
    assert_true(parse_temperature("−40 °C", &celsius, NULL) && celsius == -40);
    assert_true(parse_temperature("–55° C ", &celsius, NULL) && celsius == -55);
    assert_true(parse_duration("2 Years", &span, NULL) && span == 2 * VTIME_YEAR);
    assert_true(parse_duration("5 msec", &span, NULL) && span == 5 * VTIME_MS);
    assert_false(parse_duration("5 mss", &span, NULL));
    assert_false(parse_duration("10", &span, &error));
    assert_contains(message_of(&error), "needs a unit");
    assert_false(parse_duration("1,000ms", &span, &error));
    assert_contains(message_of(&error), "ambiguous");
    assert_false(parse_duration("-1s", &span, &error));
    assert_contains(message_of(&error), "out of range");
    assert_false(parse_millivolts("3s", &number, &error));
    assert_contains(message_of(&error), "not a voltage");
}

/* Over trials in which `hit` is true so many times, and `n` counts from 1. */
static Verdict judge(const char *text, uint32_t hits, uint32_t trials, Coverage coverage)
{
    void *names[] = {&(RecordSummary){"hit", .type = VALUE_TRUTH},
                     &(RecordSummary){"n", .type = VALUE_NUMBER}};
    const PointResult point = {.records = &(GPtrArray){names, 2}, .requirement = (char *)text};
    g_autofree char *evidence = NULL;
    Requirement *requirement = NULL;

    assert_true(requirement_parse(&point, &requirement));
    scratch(requirement, (GDestroyNotify)requirement_free);
    for (uint32_t trial = 0; trial < trials; trial++) {
        g_autoptr(GPtrArray) records = records_new();

        records_add(records, 0, value_truth(trial < hits));
        records_add(records, 1, value_integer(trial + 1));
        assert_true(requirement_add(requirement, records, NULL));
    }
    return requirement_judge(requirement, coverage, &evidence);
}

TEST(a_rate_is_judged_on_its_confidence_bound)
{
    /* 0.9^29 is the first power under 0.05. */
    assert_int_equal(judge("rate(hit) > 0.9", 29, 29, COVERS_ALL), VERDICT_MET);
    assert_int_equal(judge("rate(hit) > 0.9", 28, 28, COVERS_ALL), VERDICT_UNMET);
    assert_int_equal(judge("rate(not hit) < 0.1", 29, 29, COVERS_ALL), VERDICT_MET);
    assert_int_equal(judge("rate(hit) > 0.9", 455, 500, COVERS_ALL), VERDICT_UNMET);
    assert_int_equal(judge("rate(hit) > 0.9", 470, 500, COVERS_ALL), VERDICT_MET);
    assert_int_equal(judge("rate(hit) >= 1 and rate(hit) == 1", 3, 3, COVERS_ALL), VERDICT_MET);
}

TEST(part_of_the_trials_decides_only_what_it_can)
{
    assert_int_equal(judge("rate(hit) > 0.9", 10, 10, COVERS_A_SAMPLE), VERDICT_UNDECIDED);
    assert_int_equal(judge("rate(hit) > 0.9", 100, 100, COVERS_A_SAMPLE), VERDICT_MET);
    assert_int_equal(judge("rate(hit) > 0.9", 2, 10, COVERS_A_SAMPLE), VERDICT_UNMET);
    assert_int_equal(judge("rate(hit) > 0.99", 0, 1, COVERS_ONE_TRIAL), VERDICT_UNDECIDED);
    assert_int_equal(judge("rate(hit) == 1", 100, 100, COVERS_A_SAMPLE), VERDICT_UNDECIDED);
    assert_int_equal(judge("rate(hit) == 1", 99, 100, COVERS_A_SAMPLE), VERDICT_UNMET);
    assert_int_equal(judge("max(n) < 20", 0, 10, COVERS_A_SAMPLE), VERDICT_UNDECIDED);
    assert_int_equal(judge("rate(hit) < 0.5", 0, 0, COVERS_A_SAMPLE), VERDICT_UNDECIDED);
}

TEST(other_figures_over_all_trials_can_be_required)
{
    assert_int_equal(judge("min(n) == 1 and max(n) - count(hit) == 7 and distinct(n % 4) == 4", 3,
                           10, COVERS_ALL),
                     VERDICT_MET);
    /* The mean of 1 to 10 is 5.5, and its 95 % bound is 1.755 lower. */
    assert_int_equal(judge("mean(n) > 3.7", 0, 10, COVERS_ALL), VERDICT_MET);
    assert_int_equal(judge("mean(n) > 3.8", 0, 10, COVERS_ALL), VERDICT_UNMET);
}

TEST(entropy_sums_the_min_entropy_of_each_bit)
{
    /* Over 1 to 8, each of the low three bits is even, and the fourth is set once. */
    assert_int_equal(
        judge("entropy(hex(n + 256)[1:3]) > 3.192 and entropy(hex(n + 256)[1:3]) < 3.193", 0, 8,
              COVERS_ALL),
        VERDICT_MET);
    assert_int_equal(judge("entropy(hex(n + 256)[1:3]) > 1", 0, 8, COVERS_A_SAMPLE),
                     VERDICT_UNDECIDED);
}

TEST(bounds_hold_for_a_billion_trials)
{
    const Interval bounds = summary_rate_bounds(&(Summary){.count = 1000000000, .sum = 500000000});

    assert_between(0.5 - bounds.low, 2.59e-5, 2.61e-5);
    assert_between(bounds.high - 0.5, 2.59e-5, 2.61e-5);
    /* A rare event's count is Poisson. */
    assert_between(summary_rate_bounds(&(Summary){.count = 1000000000}).high, 2.99e-9, 3e-9);
    assert_between(summary_rate_bounds(&(Summary){.count = 1000000000, .sum = 40000}).high,
                   4.032e-5, 4.034e-5);
}
