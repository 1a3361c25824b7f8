/* The steps that attack the I2C bus, and the scenarios that we ship. */
#include "tests/support/program.h"

#define ATTACKS "'" SOURCE_FOLDER "/scenarios/secure-element"
#define COUNT "- send: \"c 6000\\n\"\n"

static const char *const boards[] = {BOARDS NULL};

static Ran run_steps(const char *steps)
{
    write_scenario(BUILD_FOLDER "/tests/atecc/m3-calls.elf",
                   text_of("options: {atecc: riot}\n%s", steps));
    return shell("coldcell test s.yaml");
}

static const char *passes(const char *steps)
{
    const Ran ran = run_steps(text_of("steps:\n%s", steps));

    assert_status(ran, 0);
    return text_of("%s%s", ran.out, ran.err);
}

TEST(the_shipped_scenarios_pass_on_each_board)
{
    for (const char *const *board = boards; *board; board++) {
        assert_contains(
            output_of("coldcell test " ATTACKS "' --set machine=%s --trials 20", *board),
            "rate(replay_opens) = 20/20");
    }
}

TEST(each_verdict_follows_from_the_firmware_and_not_from_the_scenario)
{
    static const char *const swaps[][2] = {{"key-sniffed", "paired"},
                                           {"key-encrypted", "trusting"},
                                           {"verify-forged", "paired"},
                                           {"verify-authenticated", "trusting"}};

    for (size_t i = 0; i < G_N_ELEMENTS(swaps); i++) {
        const Ran ran =
            shell("coldcell test " ATTACKS "/%s.yaml' --trials 2 --firmware '" BUILD_FOLDER
                  "/guest/atecc/m3-lock-%s.elf'",
                  swaps[i][0], swaps[i][1]);

        assert_status(ran, 1);
    }
}

TEST(results_do_not_depend_on_the_jobs)
{
    output_of(
        "for jobs in 1 3; do coldcell test " ATTACKS
        "/key-encrypted.yaml' --trials 12 --jobs $jobs --json $jobs.json; done; cmp 1.json 3.json");
}

TEST(record_finds_past_requests_in_order_and_joins_the_reads_of_an_answer)
{
    passes(
        COUNT COUNT
        "- expect: 'ok 02'\n"
        "- i2c_record: {address: 0x60, when: '0x03 07 2x', request: asked, answer: first}\n"
        "- i2c_record: {address: 96, when: 03XX24, answer: second, size: 2}\n"
        "- i2c_record: {address: 0x60, traffic: all}\n"
        "- assert: asked[0:1] == '03' and asked[1:] == atecc_packet('24010000')\n"
        "- assert: first == atecc_packet('01000000') and second == '0702'\n"
        "- assert: all[0:4] == '04113343' and contains(all, first) and not contains(all, 'ffff')");
}

TEST(record_fails_if_no_such_request_comes)
{
    const Ran ran =
        run_steps("steps:\n" COUNT "- i2c_record: {address: 0x60, when: 03 xx 41}\n  within: 1s");

    assert_status(ran, 1);
    assert_contains(ran.out, "such a request to 0x60");
}

TEST(a_changed_request_reaches_the_chip_so_many_times)
{
    passes("- i2c_change: {address: 0x60, when: 03 07 24 01, in: request, at: 1, times: 2,\n"
           "               from: atecc_packet('24010100')}\n" COUNT COUNT COUNT
           "- expect: 'ok 01000000\\nok 02000000\\nok 01000000'");
}

TEST(the_driver_survives_one_damaged_packet_each_way_and_counts_once)
{
    assert_contains(passes("- i2c_change: {address: 0x60, when: '03', in: request, at: 6, bytes: "
                           "'00', times: 1}\n" COUNT "- expect: 'ok 01000000'\n"
                           "- i2c_change: {address: 0x60, when: '03', in: answer, at: 2, bytes: "
                           "'55', times: 1}\n" COUNT "- expect: 'ok 02000000'\n"
                           "- i2c_change: {address: 0x60, in: answer, bytes: ff}\n" COUNT
                           "- expect: 'error 0101'"),
                    "its CRC is wrong");
}

TEST(a_dropped_request_looks_acknowledged_and_with_a_forged_answer_looks_done)
{
    passes("- i2c_drop: {address: 0x60, when: 03 07 24}\n"
           "- i2c_change: {address: 0x60, when: 03 07 24, in: answer, from: "
           "atecc_packet('01000000')}\n" COUNT COUNT "- expect: 'ok 01000000\\nok 01000000'\n"
           "- i2c_release: 0x60\n" COUNT "- expect: 'ok 01000000'\n" COUNT
           "- expect: 'ok 02000000'");
}

TEST(a_part_that_is_cut_off_does_not_answer_and_the_others_do)
{
    passes("- i2c_drop: {address: 0x60}\n" COUNT "- expect: 'error 0100'\n"
           "- i2c_replay: {address: 0x68, bytes: 0f, answer: identity, size: 1}\n- assert: "
           "identity == 'd3'\n"
           "- i2c_drop: {address: 0x61}\n- i2c_release: 0x60\n" COUNT "- expect: 'ok 01000000'");
}

TEST(a_change_or_a_drop_that_never_acts_fails_the_trial)
{
    static const char *const rules[] = {
        "i2c_change: {address: 0x60, when: 03 xx 54, in: answer, bytes: ff}",
        "i2c_change: {address: 0x60, when: '03', in: request, at: 200, bytes: ff, times: 1}",
        "i2c_drop: {address: 0x60, when: '03'}\n- i2c_release: 0x60"};

    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        const Ran ran = run_steps(text_of("steps:\n- %s\n" COUNT "- expect: 'ok 01'", rules[i]));

        assert_status(ran, 1);
        assert_contains(ran.out, "the attack never took place");
    }
}

TEST(a_replayed_request_is_carried_out_again)
{
    passes(COUNT
           "- i2c_record: {address: 0x60, when: '03', request: count}\n- expect: 'ok 01'\n"
           "- i2c_replay: {address: 0x60, from: count, refused: true}\n- i2c_replay: {address: 0}\n"
           "- i2c_replay: {address: 0x60, from: count, answer: said, size: 7}\n"
           "- assert: said == atecc_packet('02000000')\n" COUNT "- expect: 'ok 03000000'");
    assert_contains(
        run_steps("steps:\n- i2c_replay: {address: 0x50, bytes: '00'}\n  within: 1ms").out,
        "0x50 to acknowledge");
    assert_contains(
        run_steps("steps:\n- i2c_replay: {address: 0x68, bytes: '00', refused: true}").out,
        "0x68 not to acknowledge");
}

/* The driver finds no answer to the dropped request, and sends it again. */
TEST(rules_and_recordings_from_the_setup_are_there_in_each_trial)
{
    const Ran ran = run_steps("trials: 3\nsetup:\n" COUNT "- expect: 'ok 01'\n"
                              "- i2c_drop: {address: 0x60, when: '03', times: 1}\nsteps:\n"
                              "- i2c_record: {address: 0x60, when: '03'}\n  within: 0s\n" COUNT
                              "- i2c_record: {address: 0x60, when: '03', answer: dropped}\n"
                              "- i2c_record: {address: 0x60, when: '03', answer: resent}\n"
                              "- assert: dropped == 'ff' and resent == atecc_packet('02000000')");

    assert_status(ran, 0);
}

TEST(bad_steps_exit_2_with_their_line)
{
    static const char *const cases[][2] = {
        {"i2c_record: {address: 0xc0, when: '03'}", "'0xc0' is not a 7-bit address"},
        {"i2c_record: {address: 0x60, when: '031'}", "is not up to 32 pairs of hex digits"},
        {"i2c_record: {address: 0x60}", "give 'when', 'request', 'answer' or 'traffic'"},
        {"i2c_record: {address: 0x60, request: r, size: 1}", "'size' is that of the 'answer'"},
        {"i2c_change: {address: 0x60, bytes: '00'}", "give 'in: request' or 'in: answer'"},
        {"i2c_change: {address: 0x60, in: answer, bytes: zz}", "is not pairs of hex digits"},
        {"i2c_replay: {address: 0x60, answer: a}", "'answer' and 'size' go together"},
        {"repeat: {times: 9, steps: [i2c_drop: {address: 1}]}", "8 changes and drops are in force"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Ran ran = run_steps(text_of("steps:\n- %s", cases[i][0]));

        assert_status(ran, 2);
        assert_contains(text_of("%s%s", ran.out, ran.err), "s.yaml:6");
        assert_contains(text_of("%s%s", ran.out, ran.err), cases[i][1]);
    }
}
