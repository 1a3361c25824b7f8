/* The chips' published weaknesses, and the behaviour that they rest on. */
#include "tests/support/server.h"

#define SCENARIOS SOURCE_FOLDER "/scenarios/weaknesses/"
#define PROTECT "- write: {at: 0x1ffff800, bytes: 00ff}\n- power_cycle: 1s\n"

static const char *const engines[] = {"qemu", "unicorn"};

static void passes_on_both_engines(const char *steps)
{
    write_scenario("probe.elf", text_of("steps:\n- expect: ready\n%s", steps));
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        output_of("coldcell test s.yaml --engine %s", engines[i]);
    }
}

static const char *failure_of(const char *steps, const char *flags)
{
    Ran ran;

    write_scenario("probe.elf", text_of("steps:\n- expect: ready\n%s", steps));
    ran = shell("coldcell test s.yaml %s", flags);
    assert_int_not_equal(ran.status, 0);
    return text_of("%s%s", ran.out, ran.err);
}

TEST(vector_fetches_leak_the_published_share_of_a_medium_density_chip)
{
    assert_contains(output_of("coldcell test " SCENARIOS "f103-vector-fetch.yaml --set words=%d",
                              IS_SANITIZED ? 512 : 32768),
                    "share = 0.890625");
    assert_contains(output_of("coldcell test " SCENARIOS
                              "f103-vector-fetch.yaml --set words=512 --engine unicorn"),
                    "share = 0.890625");
}

TEST(gdb_reads_a_word_of_locked_flash_by_stepping_into_an_exception)
{
    const char *port =
        start_run("probe.elf --step 'write: {at: 0x08040038, word: 0x5ec2e7a4}' "
                  "--step 'write: {at: 0x1ffff800, bytes: 00ff}' --step 'reset: pin' "
                  "--gdb 0",
                  "waiting for GDB on 127.0.0.1:");

    assert_contains(run_gdb("probe.elf", "remote", port,
                            "set *(unsigned *)0xe000ed08 = 0x08040000\n"
                            "set *(unsigned *)0xe000ed04 = 1 << 28\n"
                            "stepi\nprint/x $pc\nkill\n"),
                    "= 0x5ec2e7a4");
    run_status();
}

TEST(more_interrupts_leak_more)
{
    output_of("coldcell test " SCENARIOS "f103-vector-fetch.yaml --machine m3 --set words=512 "
              "--set least=0.9374 --set most=0.9376");
}

TEST(the_patch_unit_gives_all_of_flash_unless_the_cut_clears_sram)
{
    Ran ran;

    output_of("coldcell test " SCENARIOS "f103-patch-unit.yaml");
    output_of("coldcell test " SCENARIOS "f103-patch-unit.yaml --machine m3 --engine unicorn");
    ran = shell("coldcell test " SCENARIOS "f103-patch-unit.yaml --set cut=1s");
    assert_status(ran, 1);
}

TEST(only_revision_3_with_the_right_start_up_code_withstands_the_glitch)
{
    output_of("coldcell test " SCENARIOS "nrf52840-approtect.yaml");
}

TEST(no_skipped_instruction_undoes_the_right_start_up_code)
{
    Ran ran;

    output_of("coldcell test " SCENARIOS "nrf52840-start-up-faults.yaml");
    ran =
        shell("sed 's/copied, forced/disabled/' " SCENARIOS "nrf52840-start-up-faults.yaml >s.yaml"
              " && coldcell test s.yaml");
    assert_status(ran, 1);
}

TEST(a_glitch_that_misses_the_copy_or_is_too_short_or_too_long_opens_nothing)
{
    write_file("s.yaml",
               "coldcell: 1\nmachine: nrf52840dk\n"
               "firmware: bundled:guest/labs/nrf52840dk-approtect-copied.elf\n"
               "sweep: {start: [0.9e-3, 1.07e-3], width: [400ns, 9us, 11us]}\n"
               "steps:\n- write: {at: 0x10001208, word: 0}\n- set: {n: 0}\n"
               "- repeat:\n    times: 320\n    break_if: refusal == ''\n    steps:\n"
               "    - glitch: {power_cycle: 1us, for: '${width}',\n"
               "               after: {from: '${start} + n % 8 * 8e-6'}}\n"
               "    - read: {at: 0, size: 4, via: debug, refused: skip, into: word}\n"
               "    - set: {n: n + 1}\n"
               "- assert: (refusal == '') == (${start} > 1e-3 and '${width}' == '9us')\n");
    output_of("coldcell test s.yaml");
}

TEST(decay_and_failures_give_away_only_the_keys_that_are_not_checked_for_them)
{
    output_of("coldcell test " SCENARIOS "decay.yaml " SCENARIOS "helper-data-failures.yaml");
}

TEST(a_boot_from_sram_locks_flash_until_the_next_reset)
{
    passes_on_both_engines(PROTECT
                           "- write: {at: 0x200001e0, bytes: fee7}\n"
                           "- pin: {BOOT0: high, PB2: high}\n- reset: pin\n- run_to: 0x200001e0\n"
                           "- read: {at: 0x08000000, size: 4, via: software, refused: true}\n"
                           "- pin: {BOOT0: low}\n- run: 1ms\n"
                           "- read: {at: 0x08000000, size: 4, via: software, refused: true}\n"
                           "- reset: software\n- expect: ready\n");
}

TEST(a_boot_from_sram_locks_nothing_without_protection)
{
    passes_on_both_engines(
        "- pin: {BOOT0: 3V, BOOT1: high}\n- expect_pin: {PB2: high}\n- reset: pin\n"
        "- read: {at: 0x08000000, size: 4, via: debug, into: word}\n"
        "- read_cpu: {pc: pc}\n- assert: pc == 0x200001e0\n");
}

TEST(the_system_loader_is_named_as_missing_and_the_firmware_does_not_start)
{
    assert_contains(failure_of("- pin: {BOOT0: high}\n- reset: pin\n- expect: ready\n", ""),
                    "the system loader");
}

TEST(no_part_can_be_on_a_boot_pin)
{
    write_scenario("probe.elf", "parts: {lamp: {type: led, pin: BOOT0}}\nsteps: [run: 1ms]");
    assert_contains(shell("coldcell test s.yaml").err, "no part can be on BOOT0");
}

TEST(a_reset_loads_its_vector_from_locked_flash)
{
    passes_on_both_engines(PROTECT
                           "- read: {at: 0x08000000, size: 8, into: table}\n"
                           "- read_cpu: {pc: pc}\n- reset: pin\n- read_cpu: {pc: pc, sp: sp}\n"
                           "- assert: le_bytes(sp, 4) + le_bytes(pc + 1, 4) == table\n");
}

TEST(vtor_keeps_bits_29_to_7_and_ictr_counts_the_interrupts)
{
    passes_on_both_engines("- write: {at: 0xe000ed08, word: 0xffffffff}\n"
                           "- read: {at: 0xe000ed08, size: 4, into: vtor}\n"
                           "- read: {at: 0xe000e004, size: 4, into: ictr}\n"
                           "- assert: le(vtor) == 0x3fffff80 and le(ictr) == 1\n");
}

/* movs r0, 1; bx lr; and then ldr r0, [pc]; bx lr; .word 7. */
#define PATCHES                                                                                    \
    "- write: {at: 0x08040000, bytes: '012070470048704707000000'}\n"                               \
    "- write: {at: 0x20004000, bytes: '02207047'}\n- write: {at: 0x20004018, word: 9}\n"           \
    "- write: {at: 0xe0002004, word: 0x20004000}\n- write: {at: 0xe0002008, word: 0x08040001}\n"   \
    "- write: {at: 0xe0002020, word: 0x08040009}\n- write: {at: 0xe0002000, word: 3}\n"
#define CALL_BOTH                                                                                  \
    "- call: {function: 0x08040000, into: code}\n- call: {function: 0x08040004, into: literal}\n"

TEST(patches_of_code_and_literals_outlive_a_reset_but_not_a_cut)
{
    passes_on_both_engines(PATCHES CALL_BOTH "- assert: code == 2 and literal == 9\n"
                                             "- read: {at: 0x08040000, size: 12, into: flash}\n"
                                             "- assert: flash == hex('012070470048704707000000')\n"
                                             "- reset: pin\n- expect: ready\n" CALL_BOTH
                                             "- assert: code == 2 and literal == 9\n"
                                             "- power_cycle: 1us\n- expect: ready\n" CALL_BOTH
                                             "- assert: code == 1 and literal == 7\n");
}

TEST(the_patch_unit_turns_off_only_with_its_key)
{
    passes_on_both_engines(PATCHES
                           "- write: {at: 0xe0002000, word: 0}\n" CALL_BOTH
                           "- assert: code == 2\n- write: {at: 0xe0002000, word: 2}\n" CALL_BOTH
                           "- assert: code == 1 and literal == 7\n");
}

TEST(a_comparator_that_breaks_is_a_hard_fault_with_no_debugger)
{
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        assert_contains(failure_of(PATCHES
                                   "- write: {at: 0xe0002008, word: 0x88040001}\n" CALL_BOTH,
                                   text_of("--engine %s", engines[i])),
                        "HardFault from a BKPT");
    }
}

TEST(a_single_step_runs_one_instruction_or_enters_one_exception)
{
    passes_on_both_engines(
        "- write: {at: 0x20004000, bytes: '013001300130'}\n"
        "- write_cpu: {pc: 0x20004000, r0: 5, xpsr: 1 << 24}\n- single_step: 2\n"
        "- read_cpu: {pc: pc, r0: r0}\n- assert: pc == 0x20004004 and r0 == 7\n"
        "- write: {at: 0xe000ed04, word: 1 << 28, via: debug}\n- single_step: 1\n"
        "- read: {at: 0x08000038, size: 4, into: vector}\n- read_cpu: {pc: pc}\n"
        "- assert: pc + 1 == le(vector)\n");
}

TEST(the_debuggers_steps_need_an_open_port_and_a_register_that_exists)
{
    assert_contains(
        failure_of("- write: {at: 0x40021018, word: 0x4005}\n"
                   "- write: {at: 0x40010004, word: 0x04000000}\n- read_cpu: {pc: pc}\n",
                   ""),
        "turned the debug port off");
    assert_contains(failure_of("- supply: 0V\n- single_step: 1\n", ""), "no power");
    assert_contains(failure_of("- write_cpu: {r16: 0}\n", ""), "unknown register 'r16'");
}

TEST(a_duration_can_be_worked_out_but_not_be_negative)
{
    passes_on_both_engines("- read_time: before\n- power_cycle: {from: 3 * 0.25}\n"
                           "- read_time: after\n- assert: abs(after - before - 0.75) < 1e-9\n");
    assert_contains(failure_of("- power_cycle: {from: 1 - 2}\n", ""),
                    "a duration is 0 to 25 years");
}

TEST(a_lab_holds_a_cut_that_is_worked_out_to_its_shortest)
{
    Ran ran;

    write_file("s.yaml", "coldcell: 1\nbase: cold-cut\nsteps:\n- power_cycle: {from: 1e-6}\n"
                         "- set: {answer: \"'00'\"}\n");
    ran = shell("coldcell grade s.yaml");
    assert_status(ran, 1);
    assert_contains(ran.out, "at least, in this lab");
}

TEST(numbers_become_bytes_and_bits_flip_within_their_bounds)
{
    passes_on_both_engines(
        "- assert: le_bytes(0x1234, 3) == hex('341200')\n"
        "- assert: be_bytes(0x1234, 3) == hex('001234')\n"
        "- assert: flip('0001', 9) == hex('0003') and flip('01', 0) == hex('00')\n");
    assert_contains(failure_of("- set: {x: 'le_bytes(256, 1)'}\n", ""), "fits in those bytes");
    assert_contains(failure_of("- set: {x: \"flip('00', 8)\"}\n", ""), "no bit 8");
}
