/* Same inputs and seed, same bytes out. */
#include "sram_model/sampler.h"
#include "tests/support/program.h"

static const char noisy[] = "sweep: {chip: 1..2, cut: [2ms, 1s]}\n"
                            "setup:\n- expect: 'seedsecure;\\w+'\n"
                            "trials: 6\n"
                            "steps:\n"
                            "- write: {memory: nor, at: 0, word: 0}\n"
                            "- write: {at: puf_marker, word: 0}\n"
                            "- power_cycle: ${cut}\n"
                            "- run_to: main\n"
                            "- temperature: 60C\n"
                            "- wait_for: wake\n"
                            "- expect: 'seed;(?<first>\\w+)(.|\\n)*?seed;(?<second>\\w+)'\n"
                            "- read: {at: 0x20000000, size: 64KiB, into: ram}\n"
                            "- record: {first: first, second: second, ram: sha256(ram)}\n"
                            "require: distinct(ram) == 6";

static const char *results(const char *environment, const char *flags)
{
    return output_of("%s coldcell test s.yaml --json - %s", environment, flags);
}

TEST(results_do_not_depend_on_jobs_sampler_or_budget)
{
    const char *expected = NULL;

    write_scenario("seeds.elf", noisy);
    expected = results("", "--jobs 1");
    assert_string_equal(expected, results("", "--jobs 2"));
    assert_string_equal(expected, results("", "--jobs 5"));
    assert_string_equal(expected, results("COLDCELL_BUDGET=1", ""));
    assert_string_equal(expected, results("COLDCELL_BUDGET=7", ""));
    for (uint32_t path = 0; sram_sampler_available(path); path++) {
        assert_string_equal(
            expected, results(text_of("COLDCELL_SAMPLER=%s", sram_sampler_available(path)), ""));
    }
    assert_string_not_equal(expected, results("", "--seed 2"));
}

/* Unicorn has all of SRAM sampled at each power-up. */
TEST(sram_that_is_sampled_at_its_first_use_holds_the_same)
{
    static const char command[] =
        "coldcell run '" BUILD_FOLDER "/tests/engines/first-use.elf' --engine %s";
    const char *expected = output_of(command, "unicorn");

    assert_int_equal(strlen(expected), 7 * 9);
    assert_lacks(expected, "00000000");
    assert_string_equal(output_of(command, "qemu"), expected);
}

static const char *trial_lines(const char *flags)
{
    return output_of("coldcell test s.yaml --json - %s | grep '\"trial\":' | sed 's/,$//'", flags);
}

TEST(a_trial_is_the_same_alone_in_a_shard_under_a_cap_or_after_others)
{
    const char *all = NULL;

    write_scenario("seeds.elf", noisy);
    all = trial_lines("--jobs 1");
    for (uint32_t trial = 1; trial <= 24; trial += 5) {
        const char *alone = trial_lines(text_of("--trial %u", trial));

        assert_contains(alone, text_of("\"trial\": %u,", trial));
        assert_contains(all, alone);
    }
    assert_contains(trial_lines("--trials 2"), trial_lines("--trial 8"));
    assert_string_equal(
        all, output_of("for i in 1 2 3 4 5; do coldcell test s.yaml --json - --shard $i/5; done | "
                       "grep '\"trial\":' | sed 's/,$//' | sort -n -k2"));
}

/* These scenarios check the CPU against its manual. */
TEST(the_guest_tests_pass_alike_under_every_budget)
{
    static const char command[] =
        "COLDCELL_BUDGET=%s coldcell test '" SOURCE_FOLDER "/tests/scenarios' "
        "--json r.json && cat r.json";
    const char *expected = output_of(command, "0xffffffffffffffff");

    assert_string_equal(expected, output_of(command, "1"));
    assert_string_equal(expected, output_of(command, "7"));
    assert_string_equal(expected, output_of(command, "999 COLDCELL_REGIONS=always"));
}

TEST(a_random_guest_harms_no_worker_and_goes_the_same_way_under_every_budget)
{
    static const char command[] = "COLDCELL_BUDGET=%s coldcell test s.yaml --json - 2>/dev/null";
    Ran unlimited;

    write_scenario(
        "probe.elf",
        "sweep: {function: [run_random_code, poke_random_registers]}\ntrials: 100\nsteps:\n"
        "- expect: ready\n- call: ${function}\n  within: 10ms\n"
        "- read: {at: 0x20000000, size: 64KiB, into: ram}\n- record: {ram: sha256(ram)}");
    unlimited = shell(command, "1000000");
    assert_status(unlimited, 1);
    assert_contains(unlimited.out, "fault: ");
    assert_true(strcmp(unlimited.out, shell(command, "1").out) == 0);
    assert_true(strcmp(unlimited.out, shell(command, "7").out) == 0);
    assert_true(strcmp(unlimited.out, shell(command, "999 COLDCELL_REGIONS=always").out) == 0);
}

TEST(loops_that_only_seem_to_wait_end_as_they_do_with_no_shortcut)
{
    static const char command[] =
        "COLDCELL_BUDGET=%s coldcell run '" BUILD_FOLDER "/tests/guests/bench-almost_waiting.elf' "
        "--log run.log && cat run.log";
    const char *expected = output_of(command, "1");

    assert_contains(expected, "....");
    assert_string_equal(expected, output_of(command, "0xffffffffffffffff"));
    assert_string_equal(expected, output_of(command, "5000"));
}
