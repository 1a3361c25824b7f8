/* Each kind of fault does what it says, on each machine. */
#include "tests/faults/faulted.h"

#define EACH_MACHINE for (const char *const *machine = fault_machines; *machine; machine++)
#define COUNTS DOES("c") "faults:\n  inject: "

/* As `read` gives it. */
static const char *word(const char *machine, uint32_t value)
{
    return text_of("%08x", g_str_equal(machine, "or1200") ? value : GUINT32_SWAP_LE_BE(value));
}

static int64_t totals(json_t *trials, const char *machine, uint32_t value)
{
    return count_records(trials, "total", word(machine, value));
}

TEST(a_skip_loses_one_round_and_a_lasting_one_loses_all_that_follow)
{
    EACH_MACHINE
    {
        json_t *once = run_campaign(*machine, COUNTS "{kind: skip, in: count_to_ten, hit: 4}\n");
        json_t *lasting = run_campaign(*machine, COUNTS
                                       "{kind: skip, in: count_to_ten, hit: 4, lasts: forever}\n");

        assert_true(totals(once, *machine, 9) > 0);
        assert_true(totals(once, *machine, 11) > 0);
        assert_int_equal(count_class(once, "hang"), 0);
        assert_true(totals(lasting, *machine, 3) > 0);
        assert_true(count_class(lasting, "hang") > 0);
    }
}

TEST(two_skips_lose_two_rounds)
{
    EACH_MACHINE
    {
        json_t *one = run_campaign(*machine, COUNTS "{kind: skip, in: count_to_ten, hit: 2}\n");
        json_t *two = run_campaign(*machine, COUNTS "{kind: skip, in: count_to_ten, hit: 2,\n"
                                                    "    then: {kind: skip, after: 0..19}}\n");
        int64_t pairs = 0;

        for (size_t i = 0; i < json_array_size(two); i++) {
            pairs += json_integer_value(json_at(json_array_get(two, i), "fault/stands_for"));
        }
        assert_int_equal(pairs, 20 * json_array_size(one));
        assert_int_equal(totals(one, *machine, 8), 0);
        assert_true(totals(two, *machine, 8) > 0);
    }
}

/* Among the bits of `add 1` is the one that makes it `add 3`. */
TEST(a_corrupt_instruction_is_whole_again_afterwards_unless_it_lasts)
{
    EACH_MACHINE
    {
        json_t *once = run_campaign(*machine, COUNTS "{kind: corrupt, in: count_to_ten, hit: 2}\n");
        json_t *lasting = run_campaign(
            *machine, COUNTS "{kind: corrupt, in: count_to_ten, hit: 2, lasts: forever}\n");

        assert_true(totals(once, *machine, 12) > 0);
        assert_int_equal(totals(once, *machine, 1 + 9 * 3), 0);
        assert_true(totals(lasting, *machine, 1 + 9 * 3) > 0);
        assert_true(count_class(once, "crash") > 0);
    }
}

TEST(bits_of_memory_flip_and_are_set_and_cleared_and_stick)
{
    static const struct {
        const char *fault;
        uint32_t total;
    } cases[] = {
        {"flip, mask: 0x03, at: finished", 0xa ^ 3},
        {"set, mask: 0x03, at: finished", 0xa | 3},
        {"clear, mask: 0x03, at: finished", 0xa & ~3},
        {"set, bits: 5, at: count_to_ten", 10},
        {"set, bits: 5, at: count_to_ten, lasts: forever", 32 + 10},
        {"clear, bits: 2, at: count_to_ten, lasts: forever", 10 % 4},
    };

    EACH_MACHINE
    {
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
            json_t *trials = run_campaign(
                *machine,
                text_of("steps:\n- send: c\n- expect: (?<t>\\w{8});\n- record: {total: t}\n"
                        "faults:\n  inject: {kind: %s, memory: total+%d, size: 1}\n",
                        cases[i].fault, g_str_equal(*machine, "or1200") ? 3 : 0));

            assert_int_equal(json_array_size(trials), 1);
            assert_int_equal(count_records(trials, "total", text_of("%08x", cases[i].total)), 1);
        }
    }
}

TEST(a_bit_of_flash_or_of_a_register_changes_the_result_and_an_unused_one_does_not)
{
    EACH_MACHINE
    {
        json_t *flash = run_campaign(
            *machine, DOES("w") "faults: {inject: {kind: flip, memory: constant, at: work}}\n");
        json_t *registers = run_campaign(
            *machine, COUNTS "{kind: flip, register: all, bits: 6, in: count_to_ten, hit: 3}\n");

        assert_int_equal(count_class(flash, "wrong_output"), 32);
        assert_true(totals(registers, *machine, 10 + 64) > 0);
        assert_true(count_class(registers, "no_effect") > count_class(registers, "wrong_output"));
    }
}

TEST(a_glitch_takes_hold_as_often_as_its_probability_says)
{
    static const char *const probabilities[] = {"0", "0.25", "1"};
    double harmed[3] = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(probabilities); i++) {
        json_t *trials =
            run_campaign("m3", text_of("trials: 8\n" COUNTS
                                       "{kind: glitch, probability: %s, in: count_to_ten}\n",
                                       probabilities[i]));

        harmed[i] = (double)((int64_t)json_array_size(trials) - count_class(trials, "no_effect"));
        assert_contains(fault_text(json_array_get(trials, 0), "what"), "assumed");
    }
    assert_between(harmed[0], 0, 0);
    assert_between(harmed[1] / harmed[2], 0.18, 0.32);
}

TEST(a_cut_in_a_write_leaves_the_old_value_the_new_one_or_something_between)
{
    EACH_MACHINE
    {
        json_t *trials = run_campaign(*machine, STORES "  inject: {kind: power_cut, at: writes}\n");
        const int64_t old = count_records(trials, "v", "31313131");
        const int64_t new = count_records(trials, "v", "32323232");
        const int64_t erased = count_records(trials, "v", "ffffffff");

        assert_int_equal(old,
                         g_str_equal(*machine, "or1200") ? 0 : 1); /* whose writes take no time */
        assert_int_equal(new, 1);
        assert_true(erased > 0);
        assert_true((int64_t)json_array_size(trials) > old + new + erased);
        assert_int_equal(count_class(trials, "no_effect"), g_str_equal(*machine, "or1200") ? 3 : 2);
    }
}

TEST(a_brown_out_resets_the_cpu_and_keeps_ram_where_a_cut_loses_it)
{
    static const char *const kinds[] = {"brown_out", "power_cut"};

    for (int64_t loses = 0; loses < 2; loses++) {
        json_t *trials = run_campaign(
            "m3",
            text_of("- write: {at: 0x20008000, bytes: 0123456789abcdef}\n" COUNTS
                    "{kind: %s, in: count_to_ten, hit: 1}\n  check:\n  - expect: stored\n"
                    "  - read: {at: 0x20008000, size: 8, into: left}\n  - record: {left: left}\n",
                    kinds[loses]));

        assert_int_equal(count_class(trials, "no_effect"), json_array_size(trials));
        assert_int_equal(count_records(trials, "left", "0123456789abcdef"),
                         loses ? 0 : json_array_size(trials));
    }
}

TEST(a_second_cut_strikes_the_recovery_and_starts_the_check_again)
{
    json_t *trials = run_campaign(
        "m3", "steps: [{send: c}, {expect: ;}]\nfaults:\n"
              "  check: [{expect: stored}, {send: '1'}, {expect: ;}]\n"
              "  inject: {kind: power_cut, at: finished,\n"
              "           then: {kind: power_cut, at: writes, cuts: 1, after: 1..3}}\n");

    assert_int_equal(count_class(trials, "no_effect"), 3);
    assert_int_equal(json_integer_value(json_at(trials, "1/boots")), 3);
    assert_int_equal(json_integer_value(json_at(trials, "2/boots")), 2);
    assert_contains(fault_text(json_array_get(trials, 2), "what"), "(not reached)");
}

#define READS                                                                                      \
    "- send: '1'\n- expect: ;\nsteps:\n- send: r\n- expect: stored (?<v>\\w{8})\n  within: 10ms\n" \
    "- record: {v: v}\nfaults:\n  inject: "

TEST(an_spi_part_fails_for_one_frame_or_for_good)
{
    json_t *once = run_campaign("m3", READS "{kind: refuse, part: nor}\n");
    json_t *stuck = run_campaign("m3", READS "{kind: stuck, part: nor, lasts: forever}\n");

    assert_int_equal(count_records(once, "v", "31ff3131"), 1);
    assert_int_equal(count_records(stuck, "v", "31310000"), 1);
    assert_true(count_records(stuck, "v", "00000000") > 0);
}

/* The QSPI sends a whole page in one go, and still each of its frames can be missed. */
TEST(a_part_can_miss_one_frame_of_a_burst)
{
    json_t *trials = run_campaign(
        "nrf52840dk", "steps: [{send: 2r}, {expect: 'stored (?<v>\\w{8})'}, {record: {v: v}}]\n"
                      "faults: {inject: {kind: refuse, part: nor}}\n");

    assert_true(count_records(trials, "v", "323232ff") > 0);
    assert_true(count_records(trials, "v", "32323232") > 0);
}

#define ATECC_CAMPAIGN                                                                             \
    "options: {atecc: riot}\nsetup: [{run: 50ms}]\n"                                               \
    "steps: [{send: \"c 6000\\n\"}, {expect: '(?<said>.+)\\n'}, {record: {said: said}}]\n"

TEST(an_i2c_part_that_refuses_makes_its_driver_give_up)
{
    write_scenario(BUILD_FOLDER "/tests/atecc/m3-calls.elf",
                   ATECC_CAMPAIGN "faults:\n  inject: {kind: refuse, part: ATECC0, hit: 1..4, "
                                  "lasts: forever}\n  fail_on: [no_effect, crash, hang]\n");
    assert_contains(output_of("coldcell test s.yaml"), "4 faults: 4 wrong output");
}

TEST(a_cut_in_a_secure_elements_write_never_sets_its_counter_back)
{
    write_scenario(BUILD_FOLDER "/tests/atecc/m3-calls.elf", ATECC_CAMPAIGN
                   "faults:\n  inject: {kind: power_cut, at: writes, cuts: 12}\n"
                   "  check: [{run: 50ms}, {send: \"c 6000\\n\"}, {expect: 'ok 0[123]000000'}]\n");
    assert_contains(output_of("coldcell test s.yaml"), "12 faults: 12 no effect");
}
