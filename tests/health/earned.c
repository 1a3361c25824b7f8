/* A check that could not fail does not pass. */
#include "tests/health/broken.h"

#define SLOW_GOAL BUILD_FOLDER "/tests/health/slow-goal.elf"
#define NAIVE "bundled:guest/storage/m3-settings-naive.elf"

TEST(never_sees_the_rest_of_the_last_line)
{
    write_broken("m3", "--");
    check_ends(test_broken("steps: [never: FAILED, send: l, expect: selftest]", ""), 1,
               "never 'FAILED'");
    check_ends(test_broken("steps: [never: PASSED, send: l, expect: selftest]", ""), 0, "PASSED");
}

TEST(a_never_that_can_see_nothing_is_an_error)
{
    static const char *const ends[] = {"", ", send: l", ", expect: well", ", power_cycle: 1s"};

    write_broken("m3", "--");
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        check_ends(test_broken(text_of("steps: [run: 10ms, never: FAILED%s]", ends[i]), ""), 2,
                   "can see nothing");
    }
}

TEST(a_never_that_asks_for_stripped_bytes_or_watches_the_wrong_port_is_an_error)
{
    static const char *const steps = "steps: [never: '%s', run: 10ms]";

    write_broken("m3", "--");
    check_ends(test_broken(text_of(steps, "FAIL\\r\\n"), ""), 2, "no CRs or escape codes");
    check_ends(test_broken(text_of(steps, "\\e\\[31m"), ""), 2, "no CRs or escape codes");
    check_ends(test_broken(text_of(steps, "FAIL[^\\r]\\r?(\\r\\n|\\n)\\\\r"), ""), 0, "PASSED");
    check_ends(test_broken(text_of(steps, "FAIL"), "--option console=usart2"), 2, "another port");
}

TEST(an_expect_that_matches_anything_does_not_pass)
{
    write_broken("m3", "--");
    check_ends(test_broken("steps: [expect: 'PASS|']", ""), 2, "one side of a '|' is empty");
    check_ends(test_broken("steps: [expect: '(?<seed>\\w*)']", ""), 1, "none yet");
    check_ends(test_broken("steps: [expect: 'rea(x|)[d||]y|\\|', expect: '(?<rest>.*)']", ""), 0,
               "PASSED");
}

TEST(trials_that_are_all_the_same_give_no_bound)
{
    static const char *const scenario =
        "trials: 40\nsetup: [expect: well]\nsteps: [%s, record: {ok: true}]\nrequire: rate(ok) %s";

    write_broken("m3", "--");
    check_ends(test_broken(text_of(scenario, "run: 1us", "> 0.9"), ""), 2, "trials are the same");
    check_ends(test_broken(text_of(scenario, "run: 1us", ">= 1"), ""), 0, "PASSED");
    check_ends(test_broken(text_of(scenario, "power_cycle: 1s", "> 0.9"), ""), 0, "PASSED");
}

TEST(text_from_before_a_reset_or_a_wake_does_not_match_after_it)
{
    write_broken("m3", "--");
    check_ends(
        test_broken("steps:\n- send: lr\n- wait_for: reset\n- {expect: FAILED, within: 1s}", ""), 1,
        "nothing of the kind");
    write_scenario("bundled:guest/m3-seeds.elf",
                   "steps: [wait_for: wake, expect: 'seed;', read_time: t, assert: t > 0.5,\n"
                   "        wait_for: wake, {expect: seedsecure, within: 1us}]");
    check_ends(shell("coldcell test s.yaml"), 1, "to match 'seedsecure'");
}

TEST(wait_for_exit_wants_a_status_of_0)
{
    static const char *const steps = "steps: [expect: ready, call: {function: exit_with, args: "
                                     "[%d]}]";

    write_broken("m3", "--");
    check_ends(test_broken("steps: [wait_for: exit]", ""), 1, "an exit with status 0");
    write_scenario("bundled:guest/or1200-bench-crc.elf", "steps: [wait_for: exit, wait_for: exit]");
    check_ends(shell("coldcell test s.yaml --machine or1200 --sram zero"), 0, "PASSED");
    write_scenario(BUILD_FOLDER "/tests/guests/probe.elf", text_of(steps, 3));
    check_ends(shell("coldcell test s.yaml"), 1, "status 3");
}

TEST(an_until_that_never_comes_is_an_error_and_a_break_if_is_not)
{
    static const char *const steps = "steps: [repeat: {times: 3, %s: 1 == 2, steps: [run: 1ms]}]";

    write_broken("m3", "--");
    check_ends(test_broken(text_of(steps, "until"), ""), 2, "still false after 3 rounds");
    check_ends(test_broken(text_of(steps, "break_if"), ""), 0, "PASSED");
}

TEST(a_swept_parameter_that_nothing_uses_is_an_error)
{
    write_broken("m3", "--");
    check_ends(test_broken("sweep: {cut: [1ms, 2ms]} # ${cut}\nsteps: [run: 1ms]", ""), 2,
               "uses ${cut}");
    check_ends(test_broken("parameters: {age: 1y}\nsweep: {age: [1y, 2y]}\nsteps: [run: 1ms]", ""),
               2, "to sweep the board option");
    check_ends(test_broken("temperature: ${t}\nsweep: {t: [0C, 9C]}\nsteps: [run: 1ms]", ""), 0,
               "t=9C");
    check_ends(shell("coldcell test s.yaml --temperature 5C"), 2, "uses ${t}");
}

TEST(a_goal_does_not_switch_off_a_failed_check)
{
    write_scenario(NAIVE, "setup: [expect: setting, send: a, expect: saved a]\n"
                          "steps: [send: b, expect: saved b]\n"
                          "faults:\n  inject: {kind: power_cut, at: writes}\n  goal: unlocked\n"
                          "  check: [expect: 'setting (?<v>.)', assert: v == 'a' or v == 'b']");
    check_ends(shell("coldcell test s.yaml"), 1, "assert failed");
}

TEST(a_goal_is_seen_when_it_comes_late_after_a_flood_or_after_the_last_step)
{
    for (const char *command = "sfa"; *command; command++) {
        write_scenario(SLOW_GOAL,
                       text_of("setup: [expect: ready]\nsteps: [send: %c, expect: denied]\n"
                               "faults:\n  goal: '^OPEN$'\n  hang_after: 20000\n  inject: "
                               "{kind: set, memory: is_allowed, bits: [0], at: [permits]}",
                               *command));
        check_ends(shell("coldcell test s.yaml"), 1, "goal reached");
    }
}

TEST(a_failed_golden_run_is_called_that_in_every_report)
{
    static const char *const reports[] = {"r.json", "r.xml", "r.csv", "r.html"};

    write_scenario(NAIVE, "steps: [{expect: nope, within: 1ms}]\nfaults: {inject: {kind: skip}}");
    check_ends(shell("coldcell test s.yaml --json r.json --junit r.xml --csv r.csv --html r.html"),
               1, "the golden run failed, so no fault was tried");
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        assert_contains(read_file(reports[i], NULL), "golden run");
    }
    check_ends(shell("coldcell test s.yaml --shard 2/2"), 0, "UNDECIDED");
}

TEST(a_campaign_or_an_audit_that_is_cut_short_is_undecided)
{
    check_ends(shell("coldcell test bundled:scenarios/faults/signature-naive.yaml --trials 5 "
                     "--json r.json --junit r.xml"),
               0, "UNDECIDED");
    assert_string_equal(json_string_value(json_at(read_json("r.json"), "status")), "undecided");
    assert_contains(read_file("r.xml", NULL), "<skipped message=\"5 of 5 trials passed; --trials");
    /* An attack for each threat. */
    output_of("mkdir threats; cd '" SOURCE_FOLDER "/scenarios/threats'; cp t0-stored-secrets.yaml "
              "t1-read-key.yaml t2-short-cut.yaml t3-compare-nonces.yaml t4-key-left.yaml "
              "t5-overwrite-marker.yaml t6-m3-dip-without-marker.yaml \"$OLDPWD/threats\"");
    check_ends(
        shell("coldcell audit bundled:scenarios/targets/m3-hardened.yaml --trials 1 --chip 1 "
              "--threats threats --json a.json"),
        0, "Undecided");
    assert_string_equal(json_string_value(json_at(read_json("a.json"), "status")), "undecided");
    assert_string_equal(json_string_value(json_at(read_json("a.json"), "threats/2/verdict")),
                        "undecided");
}

TEST(accept_covers_only_what_is_vulnerable)
{
    write_broken("m3", "--");
    write_file("t.yaml", "coldcell: 1\nmachine: m3\nfirmware: app.elf\nready: ready\nassets: {}\n"
                         "accept: [T0, T1, T2, T3, T4, T5, T6]\n");
    check_ends(shell("coldcell audit t.yaml --junit r.xml"), 1, "Failed; open: T0");
    assert_contains(read_file("r.xml", NULL), "<failure message=\"not tested");
}

TEST(junit_names_are_unique)
{
    write_broken("m3", "--");
    test_broken("sweep: {chip: [1, 1]}\nsteps: [run: 1ms]", "");
    assert_string_equal(
        output_of("mkdir d; cp s.yaml app.elf d; coldcell test s.yaml d --junit r.xml "
                  ">/dev/null; grep '<testcase' r.xml | sort -u | wc -l"),
        "4\n");
}
