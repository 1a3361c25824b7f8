/* The real program, on the nRF52840 DK. */
#include "tests/support/server.h"

#define GUESTS BUILD_FOLDER "/tests/guests/nrf52840dk"
#define PROBE "--machine nrf52840dk '" GUESTS "/probe.elf'"

TEST(the_guest_tests_pass_alike_under_every_budget)
{
    static const char command[] =
        "COLDCELL_BUDGET=%s coldcell test '" SOURCE_FOLDER "/tests/nrf52840dk/scenarios' "
        "--json r.json && cat r.json";
    const char *expected = output_of(command, "0xffffffffffffffff");

    if (!IS_SANITIZED) {
        assert_string_equal(expected, output_of(command, "1"));
    }
    assert_string_equal(expected, output_of(command, "7"));
}

static void write_nrf_scenario(const char *rest)
{
    write_file(
        "s.yaml",
        text_of("coldcell: 1\nmachine: nrf52840dk\nfirmware: " GUESTS "/probe.elf\n%s", rest));
}

TEST(a_random_guest_harms_no_worker_and_goes_the_same_way_under_every_budget_and_job_count)
{
    static const char command[] =
        "COLDCELL_BUDGET=%s coldcell test s.yaml --jobs %d --json - 2>/dev/null";
    Ran unlimited;

    write_nrf_scenario(
        "trials: 150\nsteps:\n- expect: ready\n- call: run_random_code\n  within: 2ms\n"
        "- read: {at: 0x20000000, size: 256KiB, into: ram}\n"
        "- record: {ram: sha256(ram)}");
    unlimited = shell(command, "1000000", 1);
    assert_status(unlimited, 1);
    assert_contains(unlimited.out, "fault: ");
    assert_true(strcmp(unlimited.out, shell(command, "7", 2).out) == 0);
}

TEST(every_trial_starts_with_the_fpu_as_the_setup_left_it_in_mid_sum)
{
    write_nrf_scenario("setup:\n- expect: ready\n- call: {function: sum_series, args: [1, 211]}\n"
                       "- send: S\n- run: 1ms\n- run_to: use_fpu\n"
                       "trials: 3\nsteps:\n- expect: 'sum;(?<sum>\\w{8})'\n"
                       "- assert: hex(sum) == 0x3fd28214");
    output_of("coldcell test s.yaml");
}

/* In KiB. Each trial runs 4,000 instructions that have just been written anew. */
static double unicorns_peak_memory(uint32_t trials)
{
    GString *code = g_string_new(NULL);

    for (uint32_t i = 0; i < 4000; i++) {
        g_string_append(code, "0098"); /* ldr r0, [sp] */
    }
    write_nrf_scenario(text_of("setup:\n- expect: ready\ntrials: %u\nsteps:\n"
                               "- write: {at: 0x20004000, bytes: '%s7047'}\n- call: 0x20004000",
                               trials, (char *)scratch(g_string_free(code, FALSE), g_free)));
    output_of("/usr/bin/time -o peak -f %%M \"$(command -v coldcell)\" test s.yaml --jobs 1 "
              "--engine unicorn");
    return g_ascii_strtod(read_file("peak", NULL), NULL);
}

TEST(unicorns_memory_does_not_grow_with_the_code_that_it_has_had_to_translate_again)
{
    if (IS_SANITIZED) {
        print_message("skipped: the sanitizer holds on to what is freed\n");
        skip();
    }
    assert_between(unicorns_peak_memory(100) / unicorns_peak_memory(10), 0.8, 1.2);
}

TEST(firmware_that_waits_for_the_microphone_is_told_so)
{
    Ran ran = shell("coldcell run " PROBE " --step 'send: A'");

    assert_status(ran, 3);
    assert_contains(ran.err, "not modelled: PDM.EVENTS_STARTED (0x4001d100)");
    assert_lacks(ran.err, "PDM.TASKS_START"); /* a device takes one line of the log */
    assert_contains(ran.err, "spin_on_microphone");
    assert_contains(output_of("coldcell machines | sed -n '/^nrf52840dk/,$p' | grep -A2 'Not mod'"),
                    "NFCT QDEC");
}

TEST(a_lock_up_resets_the_chip_and_one_at_every_boot_ends_a_wait)
{
    Ran ran = shell("coldcell run " PROBE " --step 'send: L' --time 10ms --allow fault");

    assert_status(ran, 0);
    assert_string_equal(ran.out, "ready\r\nready\r\n");
    assert_contains(ran.err, "the CPU locks up, which resets the chip");
    write_nrf_scenario("steps:\n- erase: all\n- expect: ready");
    ran = shell("coldcell test s.yaml");
    assert_status(ran, 1);
    assert_contains(ran.out, "locked up");
}

TEST(text_that_came_before_the_wait_is_found_and_zeroed_ram_is_there_to_compare)
{
    static const char seeds[] = "coldcell run --machine nrf52840dk '" BUILD_FOLDER
                                "/guest/nrf52840dk-seeds.elf' --option wake_timer=1s --boots 3 %s "
                                "| grep 'cold boot' | sort -u | wc -l";

    write_nrf_scenario("steps:\n- run: 1s\n- expect: ready\n  within: 1us");
    output_of("coldcell test s.yaml");
    assert_string_equal(output_of(seeds, ""), "3\n");
    assert_string_equal(output_of(seeds, "--sram zero"), "1\n");
}

TEST(intel_hex_with_every_record_type_and_uicr_data_loads_and_the_state_keeps_it)
{
    write_file("extra.hex", ":0200000280007C\n:04000000DEADBEEFC4\n:0400000300000101F7\n"
                            ":020000041000EA\n:04108000C01DCE11B0\n:0412080000000000E2\n"
                            ":0400000500000101F5\n:00000001FF\n");
    output_of("coldcell run --machine nrf52840dk '" GUESTS "/probe.hex' extra.hex --state board "
              "--until ready");
    write_nrf_scenario("steps:\n- read: {at: 0x80000, size: 4, into: a}\n"
                       "- read: {at: 0x10001080, size: 4, into: b}\n"
                       "- assert: a == 'deadbeef' and b == 'c01dce11'\n"
                       "- read: {at: kept, via: debug, refused: true}");
    output_of("coldcell test s.yaml --state board");
}

TEST(the_other_boards_firmware_and_bad_options_are_refused_with_the_way_out)
{
    static const char *const cases[][2] = {
        {"--machine nrf52840dk probe.hex", "it looks like m3 firmware"},
        {"--machine m3 '" GUESTS "/probe.hex'", "of our boards, nrf52840dk has flash there"},
        {PROBE " --option revision=1", "revision"},
        {PROBE " --option wake_timer=5", "unit"},
        {PROBE " --option wake_timer=0s", "or off"},
        {PROBE " --option supply_mode=hihg-voltage", "high-voltage"},
        {"probe.elf --step 'erase: all'", "m3's debug port has no erase-all"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Ran ran = shell("coldcell run %s --time 1ms", cases[i][0]);

        assert_status(ran, 2);
        assert_contains(ran.err, cases[i][1]);
    }
}

TEST(sigrok_decodes_the_twim_and_the_uart)
{
    const char *decoded = NULL;

    output_of("coldcell run " PROBE " --step 'send: P' --time 4ms --vcd t.vcd");
    decoded = output_of("sigrok-cli -I vcd:downsample=50 -i t.vcd "
                        "-P i2c:scl=SERIAL1_SCL:sda=SERIAL1_SDA -A i2c=data-read:data-write");
    assert_contains(decoded, "Data read: 04\ni2c-1: Data read: 11\ni2c-1: Data read: 33\n"
                             "i2c-1: Data read: 43\ni2c-1: Data write: 03\n");
    assert_contains(output_of("sigrok-cli -I vcd:downsample=50 -i t.vcd "
                              "-P uart:rx=UARTE0_TX:baudrate=1000000 -B uart=rx"),
                    "ready");
}

static const char *debug(const char *arguments, const char *commands)
{
    const char *port =
        start_run(text_of(PROBE " %s --gdb 0", arguments), "waiting for GDB on 127.0.0.1:");

    return run_gdb("'" GUESTS "/probe.elf'", "remote", port, commands);
}

TEST(gdb_reads_and_writes_the_fpus_registers)
{
    const char *said = debug("", "break main\ncontinue\nbreak rest\nset $pc = round_towards_zero\n"
                                 "continue\nprint $s31\nprint/x $fpscr\nprint/x $control\n"
                                 "set $d2 = 2.5\nstepi\nprint $d2\nx/wx 0xe000ed00\nkill\n");

    assert_contains(said, "$1 = 3.14159274\n$2 = 0xc00000\n$3 = 0x4\n");
    assert_contains(said, "$4 = 2.5");
    assert_contains(said, "0x410fc241");
    assert_int_equal(run_status(), 0);
}

TEST(under_approtect_gdb_sees_nothing_until_it_has_erased_all)
{
    const char *said = debug(
        "--step 'expect: ready' --step 'call: board_protect_flash' --step 'reset: pin'",
        "print/x $sp\npython\ntry: gdb.execute('x/wx 0')\nexcept gdb.error as e: print(e)\nend\n"
        "monitor erase all\nx/wx 0\nload\nbreak main\ncontinue\nkill\n");

    assert_contains(said, "$1 = 0x0\n");
    assert_contains(said, "Cannot access memory at address 0x0");
    assert_contains(said, "0xffffffff");
    assert_contains(said, "Breakpoint 1, main");
    assert_int_equal(run_status(), 0);
}
