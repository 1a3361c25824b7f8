/* Broken guests pass nothing, and sound ones raise no alarm. */
#include "tests/health/broken.h"

#define RUN "coldcell run app.elf --sram zero "

typedef struct {
    const char *way, *kind, *message;
    const char *only; /* "arm", "or1200", or NULL for every board */
} Breakage;

static const char *const machines[] = {"m3", "nrf52840dk", "or1200"};
static const Breakage breakages[] = {
    {"u-", "fault", "stuck in its fault handler", NULL},
    {"b-", "fault", "stuck in its fault handler", NULL},
    {"t-", "fault", "stuck in its fault handler", NULL},
    {"un", "fault", "stuck in its fault handler", NULL},
    {"us", "fault", "stuck in its fault handler", NULL},
    {"ub", "fault", "stuck in its fault handler", NULL},
    {"ue", "fault", "only to fault again", NULL},
    {"ur", "fault,reset_loop", "reset in its fault handler", NULL},
    {"uD", "fault,reset_loop", "reset in its fault handler", NULL},
    {"W-", "fault,reset_loop", "reset in its fault handler", "arm"},
    {"l-", "fault,reset_loop", "locked up", "arm"},
    {"i-", "fault", "stuck in the handler of interrupt 0", "arm"},
    {"ks", "fault", "stuck in the handler of SysTick", "arm"},
    {"p-", "fault", "stuck in the handler of PendSV", "arm"},
    {"v-", "fault", "stuck in the handler of a system call", "or1200"},
    {"0-", "fault,reset_loop", "call through a null pointer", "or1200"},
    {"j-", "reset_loop", "the last by a jump to the reset vector", "or1200"},
    {"e-", "spin", "spins on", "arm"},
    {"r-", "reset_loop", "the last by software", NULL},
    {"w-", "reset_loop", "the last by the watchdog", "arm"},
    {"s-", "spin", "spins on", NULL},
};

static void check_passes(Ran ran)
{
    assert_status(ran, 0);
}

static void try_breakage(const char *machine, const Breakage *breakage)
{
    Ran ran;

    print_message("%s %s\n", machine, breakage->way);
    write_broken(machine, breakage->way);
    check_ends(shell(RUN "--time 2s"), 3, breakage->message);
    check_ends(test_broken("steps: [expect: ready, run: 2s]", ""), 1, breakage->message);
    ran = test_broken("steps: [expect: ready, run: 2s]\n"
                      "faults: {inject: {kind: skip, at: [1us]}, goal: OPEN}",
                      "");
    check_ends(ran, 1, breakage->message);
    assert_contains(ran.out, "the golden run failed");
    check_ends(shell("coldcell init app.elf --sram zero --chip 1"), 1, breakage->message);
    assert_false(g_file_test("app-test.yaml", G_FILE_TEST_EXISTS));
    check_passes(shell(RUN "--time 50ms --allow %s", breakage->kind));
}

TEST(no_broken_guest_passes_a_run_a_test_a_golden_run_or_init)
{
    for (size_t i = 0; i < G_N_ELEMENTS(machines) * G_N_ELEMENTS(breakages); i++) {
        const char *machine = machines[i / G_N_ELEMENTS(breakages)];
        const Breakage *breakage = &breakages[i % G_N_ELEMENTS(breakages)];

        if ((!breakage->only ||
             g_str_equal(breakage->only, g_str_equal(machine, "or1200") ? machine : "arm")) &&
            (!IS_SANITIZED || (i % 4 == 0 && breakage->way[0] != 's'))) {
            try_breakage(machine, breakage);
        }
    }
}

TEST(both_engines_and_any_budget_fail_at_the_same_instruction)
{
    static const char *const ways[] = {"us", "ur", "uD", "l-", "r-", "w-"};

    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        write_broken("m3", ways[i]);
        check_ends(test_broken("steps: [run: 10s]", "--json a.json"), 1, "FAILED");
        output_of("! coldcell test s.yaml --json b.json --engine unicorn && cmp a.json b.json && "
                  "! COLDCELL_BUDGET=997 coldcell test s.yaml --json b.json && cmp a.json b.json");
    }
    write_broken("m3", "ue");
    check_ends(shell(RUN "--time 5ms --engine unicorn"), 3, "only to fault again");
}

TEST(a_handler_that_returns_is_no_failure_even_if_the_run_ends_inside_it)
{
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        write_broken(machines[i], "uc");
        assert_contains(output_of(RUN "--time 100ms"), "well");
        write_broken(machines[i], "uC");
        assert_lacks(output_of(RUN "--time 3ms"), "well");
        assert_contains(output_of(RUN "--time 10s"), "well");
        check_passes(test_broken("steps: [run: 3ms, reset: pin, expect: well]", ""));
    }
}

TEST(an_interrupts_handler_fails_only_if_it_would_never_return)
{
    write_broken("m3", "kn");
    check_ends(shell(RUN "--time 3ms"), 3, "stuck in the handler of SysTick");
    write_broken("m3", "v-");
    check_ends(shell(RUN "--time 3ms"), 3, "stuck in the handler of SVCall");
    write_broken("m3", "kL");
    assert_lacks(output_of(RUN "--time 3ms"), "well");
    assert_contains(output_of(RUN "--time 10s"), "well");
}

TEST(a_kernel_may_idle_in_pendsv_or_in_a_system_call)
{
    static const char *const ways[] = {"ps", "pn", "vs"};

    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        write_broken("m3", ways[i]);
        assert_lacks(output_of(RUN "--time 10ms"), "well");
    }
}

TEST(each_watchdog_logs_its_reset)
{
    for (size_t i = 0; i < 2; i++) {
        write_broken(machines[i], "w-");
        check_ends(shell(RUN "--time 2s"), 3, "it ran out, and reset the chip");
    }
}

TEST(looking_ahead_leaves_no_trace)
{
    write_broken("m3", "uC");
    output_of(RUN "--step 'run: 3ms' --time 997ms --log a.log --vcd a.vcd --coverage a.info && " RUN
                  "--time 1s --log b.log --vcd b.vcd --coverage b.info && "
                  "cmp a.log b.log && cmp a.info b.info");
}

TEST(a_cut_or_a_reset_does_not_hide_the_crash_before_it)
{
    static const char *const steps[] = {"power_cycle: 1s", "reset: pin", "flash: app.elf",
                                        "supply: {volts: 0V, for: 1ms}", "hijack: [run: 1ms]"};

    write_broken("m3", "--");
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        check_ends(
            test_broken(text_of("steps: [expect: well, send: f, run: 1ms, %s]", steps[i]), ""), 1,
            "stuck in its fault handler");
    }
}

TEST(resets_that_are_few_asked_for_or_waited_for_are_no_loop)
{
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        write_broken(machines[i], "2-");
        assert_contains(output_of(RUN "--time 1s"), "ready\nready\nready\nwell");
        write_broken(machines[i], "--");
        check_passes(test_broken("steps: [repeat: {times: 5, steps: [send: r, run: 50ms]}]", ""));
        output_of("printf rrrrr | " RUN "--time 1s");
        write_broken(machines[i], "r-");
        output_of(RUN "--boots 5");
        check_passes(test_broken("steps: [repeat: {times: 5, steps: [wait_for: reset]}]", ""));
        check_ends(test_broken("steps: [repeat: {times: 5, steps: [expect: ready]}]", ""), 1,
                   "reset loop");
        check_passes(test_broken("allow: [reset_loop]\nsteps: [run: 100ms]", ""));
        check_ends(shell("coldcell test s.yaml --allow fault"), 1, "--allow fault --trial 1");
    }
    output_of("coldcell run bundled:guest/m3-seeds.elf --time 10s");
}

TEST(input_does_not_excuse_a_starved_watchdog)
{
    write_broken("m3", "w-");
    check_ends(
        test_broken("steps: [repeat: {times: 9, steps: [send: x, expect: ok, run: 300ms]}]", ""), 1,
        "reset loop");
}

TEST(a_spin_fails_only_if_it_lasts)
{
    write_broken("m3", "S-");
    assert_lacks(output_of(RUN "--time 5ms"), "well");
    write_broken("m3", "s-");
    check_ends(shell(RUN "--time 5ms"), 3, "spins on SDIO.STA");
    write_broken("m3", "z-");
    check_passes(shell(RUN "--time 5ms"));
}

TEST(feeding_the_watchdog_hides_no_spin)
{
    write_broken("m3", "f-");
    check_ends(shell(RUN "--time 5ms"), 3, "spins on SDIO.STA");
}

TEST(after_an_attackers_write_a_crash_is_a_refusal)
{
    static const char *const steps =
        "steps: [expect: well, write: {at: counter, word: 1, via: %s}, send: f, run: 10s]";

    write_broken("m3", "--");
    check_passes(test_broken(text_of(steps, "debug"), ""));
    check_ends(test_broken(text_of(steps, "oracle"), ""), 1, "stuck in its fault handler");
}

TEST(an_attack_excuses_a_crash_only_while_its_effect_may_last)
{
    static const struct {
        const char *steps;
        int status;
    } cases[] = {
        {"write: {at: counter, word: 1, via: debug}, reset: pin", 0},
        {"write: {at: counter, word: 1, via: debug}, power_cycle: 1us", 0},
        {"write: {at: counter, word: 1, via: debug}, power_cycle: 1s", 1},
        {"write: {at: counter, word: 1, via: debug}, flash: app.elf", 1},
        {"hijack: [run: 1ms], power_cycle: 1s", 1},
        {"write: {at: 0x08030000, word: 1, via: debug}, power_cycle: 1s", 0},
        {"write: {at: 0x08030000, word: 1, via: debug}, flash: app.elf", 1},
        {"write: {memory: nor, at: 0, word: 1, via: bus}, flash: app.elf", 0},
    };

    write_broken("m3", "--");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Ran ran = test_broken(
            text_of("steps: [expect: well, %s, expect: well, send: f, run: 9ms]", cases[i].steps),
            "");

        assert_status(ran, cases[i].status);
    }
    write_broken("nrf52840dk", "u-");
    check_ends(test_broken("steps: [erase: all, flash: app.elf, run: 9ms]", ""), 1,
               "stuck in its fault handler");
}

TEST(input_does_not_excuse_a_guest_that_resets_without_it_too)
{
    write_broken("m3", "r-");
    check_ends(shell("yes | head -c 10000 >in; " RUN "--time 100ms <in"), 3, "reset loop");
    check_ends(test_broken("steps: [repeat: {times: 9, steps: [send: x, expect: ready]}]", ""), 1,
               "reset loop");
}

TEST(a_failing_exit_just_after_the_last_match_fails)
{
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        write_broken(machines[i], "--");
        check_ends(test_broken("steps: [send: q, expect: \"bye\\n\"]", ""), 1, "status 1");
        check_ends(test_broken("steps: [send: q, expect: bye, reset: pin]", ""), 1, "status 1");
        check_ends(shell("printf q | " RUN "--until bye"), 1, "status 1");
    }
}

TEST(strict_fails_on_what_is_not_modelled)
{
    write_broken("m3", "m-");
    check_passes(shell(RUN "--time 10ms"));
    check_ends(shell(RUN "--time 10ms --strict"), 1, "strict, and the log has this: not modelled");
    check_ends(test_broken("strict: true\nsteps: [expect: well]", ""), 1, "SDIO.STA");
    check_ends(test_broken("steps: [expect: well]", "--strict"), 1, "--strict --trial 1");
    write_broken("m3", "--");
    check_passes(shell(RUN "--time 10ms --strict"));
}

TEST(the_audit_and_secrets_refuse_firmware_that_crashes_once_it_is_ready)
{
    write_broken("m3", "r-");
    write_file("t.yaml", "coldcell: 1\nmachine: m3\nfirmware: app.elf\nready: ready\nassets: {}\n");
    check_ends(shell("coldcell audit t.yaml"), 3, "reset loop");
    check_ends(shell("coldcell audit t.yaml --allow reset_loop --trials 1"), 1, "not tested");
    write_file("t.yaml", "coldcell: 1\nmachine: m3\nfirmware: app.elf\nready: ready\n"
                         "assets: {key: way}\n");
    check_ends(shell("coldcell secrets t.yaml"), 3, "reset loop");
}

TEST(a_signal_ends_a_step_and_the_state_is_kept)
{
    write_broken("m3", "ub");
    assert_contains(output_of("mkfifo out; coldcell run app.elf --allow fault --state st --time 1s "
                              "--step 'run: 10h' >out 2>err & exec 3<out; read -r <&3; "
                              "kill -TERM $!; cat <&3 >/dev/null; wait $!; "
                              "echo $?; cat err; coldcell run --state st --allow fault --time 1ms"),
                    "interrupted");
}
