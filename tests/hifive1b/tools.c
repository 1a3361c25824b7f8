/* What users have on every board, on this one. */
#include "tests/hifive1b/common.h"
#include "tests/support/server.h"
#include "tests/support/targets.h"

static Ran run_probe(const char *letters, const char *flags)
{
    return shell("coldcell run '" PROBE "' --step 'send: \"%s\"' --time 1s %s", letters, flags);
}

TEST(each_format_boots_and_other_bytes_are_refused)
{
    Ran ran;

    output_of("for kind in ihex binary; do riscv64-unknown-elf-objcopy -O $kind '" PROBE "' $kind; "
              "done; head -c 4096 '" BUILD_FOLDER "/coldcell' | gzip | tail -c 900 >noise");
    assert_string_equal(output_of("coldcell run ihex --until ready"), "ready");
    assert_string_equal(output_of("coldcell run binary --until ready"), "ready");
    ran = shell("coldcell run noise --machine hifive1b");
    assert_status(ran, 2);
    assert_contains(ran.err, "no RISC-V start-up code");
}

TEST(a_crash_names_its_cause_and_its_calls)
{
    Ran ran = run_probe("c", "");

    assert_status(ran, 3);
    assert_in_order(ran.err, (const char *[]){"store access fault (address 0x40000000)",
                                              "crash_inside", "main", NULL});
    ran = run_probe("l", "");
    assert_status(ran, 3);
    assert_contains(ran.err, "locked up");
}

TEST(gdb_breaks_steps_and_watches)
{
    const char *port =
        start_run("'" PROBE "' --step 'send: \"gix\"' --gdb 0", "waiting for GDB on 127.0.0.1:");

    assert_in_order(run_gdb(PROBE, "remote", port,
                            "break guard\ncontinue\nbacktrace\nset var secret = 0x1234\n"
                            "set $before = $pc\nstepi\nprint (int)$pc - (int)$before\n"
                            "watch ticks\ncontinue\nprint/x $mcause\ndelete\ncontinue\n"),
                    (const char *[]){"Breakpoint 1, guard", "in main", "$1 = 4", "New value = 1",
                                     "$2 = 0x80000007", "exited normally", NULL});
    assert_int_equal(run_status(), 0);
    assert_contains(read_file("out", NULL), "open\n");
}

TEST(checks_traces_and_coverage_follow_its_instructions)
{
    const Ran ran = run_probe("ux", "--check all");

    assert_status(ran, 1);
    assert_contains(ran.err, "uninitialised: never_written");
    assert_int_equal(run_probe("gx", "--trace trace --coverage lcov").status, 0);
    assert_in_order(read_file("trace", NULL),
                    (const char *[]){"csrrw zero, mtvec", "UART0.rxdata", "call guard", "secret",
                                     "return to main", NULL});
    assert_contains(read_file("lcov", NULL), "FNDA:1,guard\n");
    assert_contains(read_file("lcov", NULL), "FNDA:0,use_unwritten\n");
}

/* If it were, these two would cover all of RAM, which is refused. */
TEST(a_puf_region_in_another_bank_is_not_taken_for_one_in_the_first)
{
    const Ran ran = run_probe("x", "--check uninitialised --puf 0x08000000:8KiB,0x80002000:8KiB");

    assert_status(ran, 0);
}

TEST(a_campaign_finds_the_branch_that_one_skip_defeats)
{
    const Ran ran = test_probe("  - send: g\n  - expect: checked\n"
                               "faults:\n  inject: {kind: skip, during: guard}\n  goal: open\n",
                               "");

    assert_status(ran, 1);
    assert_contains(ran.out, "goal reached");
    assert_contains(ran.out, "guard (probe.c");
}

TEST(a_cut_tears_a_write_to_the_flash_that_it_runs_from)
{
    const Ran ran = test_probe("  - send: w\n  - expect: written\n"
                               "faults:\n  inject: {kind: power_cut, at: writes}\n  check:\n"
                               "    - read: {at: 0x203f0000, size: 256, into: page}\n"
                               "    - assert: hw(page) == 0 or hw(page) == 1\n",
                               "");

    assert_status(ran, 1);
    assert_contains(ran.out, "half done");
}

TEST(its_seed_differs_at_each_wake_and_a_reset_is_noticed)
{
    Ran ran;

    write_file("s.yaml", "coldcell: 1\nmachine: hifive1b\n"
                         "firmware: bundled:guest/hifive1b-seeds.elf\nsteps:\n"
                         "  - repeat:\n      times: 5\n      steps:\n"
                         "        - expect: 'seed;(?<seed>\\w+) .cold'\n"
                         "        - record: {seed: seed}\n"
                         "  - reset: watchdog\n  - expect: soft reset\n"
                         "require: distinct(seed) == 5\n");
    ran = shell("coldcell test s.yaml --strict");
    assert_status(ran, 0);
}

/* For each attack, h if it does harm and - if it does not. The whole audit takes half a minute. */
static const char *outcomes(const char *target)
{
    static const char *const attacks[] = {"t1-read-key", "t3-narrowest-seed", "t4-key-left",
                                          "t6-hifive1b-sleep-without-marker",
                                          "t6-hifive1b-sleep-on-chosen-ram"};
    char letters[G_N_ELEMENTS(attacks) + 1] = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(attacks); i++) {
        const Ran ran = shell("coldcell test " THREATS_AT "%s.yaml --target %s --chip 1 --trials 1 "
                              "--jobs 1 --json r.json",
                              attacks[i], target);

        assert_between(ran.status, 0, 1);
        assert_int_equal(json_integer_value(json_at(read_json("r.json"), "failed")), 0);
        letters[i] = ran.status ? 'h' : '-';
    }
    return text_of("%s", letters);
}

TEST(the_weak_guest_falls_and_the_hardened_one_only_to_the_debug_port)
{
    assert_string_equal(outcomes(DEMO_TARGET("hifive1b-weak")), "hhhhh");
    assert_string_equal(outcomes(DEMO_TARGET("hifive1b-hardened")), "h----");
}
