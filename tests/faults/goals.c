/* A campaign with a goal passes only if the goal was out of reach. */
#include "tests/support/program.h"

#define ASKS "steps: [send: a, expect: denied]\n"
#define ALLOWS "inject: {kind: set, memory: is_allowed, bits: 0, at: [run_command]}"

static void check_campaign(const char *rest, int status, const char *message)
{
    Ran ran;

    write_file("s.yaml", text_of("coldcell: 1\nmachine: m3\nfirmware: '" BUILD_FOLDER
                                 "/tests/faults/lock.elf'\nsetup: [expect: ready]\n%s\n",
                                 rest));
    ran = shell("coldcell test s.yaml --jobs 1 2>&1");
    assert_contains(ran.out, message);
    assert_status(ran, status);
}

TEST(a_goal_is_seen_soon_after_the_last_step_however_short_the_golden_run)
{
    check_campaign(ASKS "faults: {goal: OPEN, " ALLOWS "}", 1, "goal reached");
}

TEST(a_goal_is_seen_after_a_step_has_failed)
{
    check_campaign("steps: [send: q, {expect: denied, within: 20ms}, send: x]\n"
                   "faults: {goal: OPEN, " ALLOWS "}",
                   1, "goal reached");
    check_campaign("steps: [send: q, expect: '(?<s>\\w+)\\n', assert: s == 'denied']\n"
                   "faults: {goal: OPEN, check: [send: x, run: 20ms], " ALLOWS "}",
                   1, "goal reached");
}

TEST(the_first_failed_step_classes_a_trial_that_misses_its_goal)
{
    check_campaign("steps: [send: q, expect: '(?<s>\\w+)\\n', assert: s == 'denied', send: x]\n"
                   "faults: {goal: other, fail_on: [wrong_output], " ALLOWS "}",
                   1, "assert failed");
}

TEST(a_goal_is_seen_after_the_fault_is_detected)
{
    static const char *const campaign =
        "steps: [send: a, expect: denied, run: 20ms]\n"
        "faults: {goal: %s, detected: {at: raise_alarm}, " ALLOWS "}";

    check_campaign(text_of(campaign, "OPEN"), 1, "goal reached");
    check_campaign(text_of(campaign, "other"), 0, ": detected");
}

TEST(the_name_of_a_function_covers_its_inlined_copies)
{
    static const char *const windows[] = {"at: [permits]", "in: permits", "during: permits"};

    check_campaign(ASKS "faults: {goal: {at: unlock}, " ALLOWS "}", 1,
                   "the CPU reached run_command+");
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        check_campaign(text_of(ASKS "faults: {goal: OPEN, inject: {kind: set, memory: is_allowed, "
                                    "bits: 0, %s}}",
                               windows[i]),
                       1, "goal reached");
    }
    check_campaign(ASKS "faults: {goal: OPEN, inject: {kind: set, register: r0, bits: 0, "
                        "during: permits, in: read_permission}}",
                   1, "goal reached");
}

TEST(a_goal_does_not_excuse_a_crash_after_a_power_fault)
{
    check_campaign("steps: [send: s, expect: denied]\nfaults: {goal: OPEN, "
                   "check: [expect: ready, run: 1ms], inject: {kind: brown_out, at: [3ms]}}",
                   1, ": crash");
}

TEST(a_goal_that_cannot_be_met_is_refused)
{
    check_campaign(ASKS "faults: {goal: 'OPEN\\r', " ALLOWS "}", 2, "can never match");
    check_campaign(ASKS "faults: {goal: {at: is_allowed}, " ALLOWS "}", 2, "is a variable");
}

TEST(a_fault_that_never_strikes_is_no_pass)
{
    check_campaign(ASKS
                   "faults: {goal: OPEN, inject: {kind: refuse, part: nor, at: [run_command]}}",
                   2, "never strikes");
    check_campaign(ASKS "faults: {goal: other, inject: {kind: skip, at: [run_command], "
                        "then: {kind: skip, after: 100000000}}}",
                   1, "no trial reached all of its faults");
}

/* The guest raises its alarm, and then takes thousands of instructions to open. */
TEST(a_trial_is_given_up_at_its_limit_only_if_nothing_later_counts)
{
    static const char *const campaign =
        "steps: [send: a, expect: denied, run: 20ms, record: {done: true}]\n%s"
        "faults: {hang_after: 12000, fail_on: [], %s" ALLOWS "}";

    check_campaign(text_of(campaign, "", ""), 0, ": hang");
    check_campaign(text_of(campaign, "", "goal: OPEN, "), 0, ": goal reached");
    check_campaign(text_of(campaign, "", "detected: OPEN, "), 0, ": detected");
    check_campaign(text_of(campaign, "require: count(done) == 1\n", ""), 0, ": wrong output");
}
