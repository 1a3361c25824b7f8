/* The experiments in scenarios/paper, with few trials. */
#include "tests/support/program.h"

static json_t *points_of(const char *name, const char *flags)
{
    output_of("coldcell test '" SOURCE_FOLDER "/scenarios/paper/%s.yaml' --json r.json "
              "%s",
              name, flags);
    return json_at(read_json("r.json"), "scenarios/0/points");
}

static double figure(json_t *points, const char *path)
{
    assert_true(json_is_number(json_at(points, path)));
    return json_number_value(json_at(points, path));
}

TEST(each_wake_has_a_new_secure_seed)
{
    assert_contains(
        json_string_value(json_at(points_of("seed-entropy", "--trials 50"), "0/require/evidence")),
        "distinct(secure) = 50");
}

TEST(a_marker_is_fooled_by_a_cut_that_takes_only_some_cells)
{
    json_t *points = points_of("soft-reset", "--trials 10 --chip 1");

    assert_true(figure(points, "0/summary/fooled/rate") == 0);
    assert_true(figure(points, "4/summary/fooled/rate") > 0.5);
    assert_true(figure(points, "7/summary/fooled/rate") == 0);
}

TEST(keys_fail_without_repetition_and_hold_with_five)
{
    json_t *points = points_of("key-failures", "--trials 40 --set offset=24");

    assert_true(figure(points, "0/summary/failed/rate") > 0.1);
    assert_true(figure(points, "2/summary/failed/rate") == 0);
}

TEST(the_papers_code_takes_the_10_to_20_ms_that_it_measured)
{
    json_t *points = points_of("time-and-energy", "--set offset=24 --set repetitions=5");

    assert_in_range(figure(points, "0/trials/0/records/key_ms"), 10, 19);
}

TEST(more_repetitions_leave_less_of_the_offsets_192_bits)
{
    json_t *points = points_of("entropy-left", "--chip 1");

    assert_between(figure(points, "0/trials/0/records/bits_left"), 165, 195);
    assert_between(figure(points, "1/trials/0/records/bits_left"), 110, 175);
    assert_between(figure(points, "2/trials/0/records/bits_left"), 45, 125);
}
