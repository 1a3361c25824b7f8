/* Code that has run long enough to become a region still sees each change around it. */
#include "tests/engines/marked_lines.h"
#include "tests/support/library.h"

static void assert_passes_everywhere(const char *steps)
{
    static const char *const settings[] = {"never", "", "always"};

    write_file("s.yaml", text_of("coldcell: 1\nmachine: nrf52840dk\nfirmware: '" ENGINES_FOLDER
                                 "/hot-loops.elf'\nsteps:\n- run_to: count_turns\n  within: 1s\n%s",
                                 steps));
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        assert_contains(output_of("COLDCELL_REGIONS=%s coldcell test s.yaml", settings[i]),
                        "passed");
    }
    assert_contains(output_of("coldcell test s.yaml --engine unicorn"), "passed");
}

static void assert_word(const char *symbol, uint32_t expected)
{
    assert_passes_everywhere(
        text_of("- read: {at: %s, into: found}\n- assert: le(found) == %u\n", symbol, expected));
}

TEST(a_new_region_of_the_mpu_stops_the_very_next_store)
{
    assert_word("stores_before_fault", 30000);
}

TEST(a_constant_that_is_programmed_is_loaded_anew)
{
    assert_word("sum_after_programming", 60000);
}

TEST(code_that_runs_on_into_a_small_no_execute_region_faults_there)
{
    assert_word("fault_offset", 32);
}

TEST(a_breakpoint_at_the_head_of_a_loop_is_met_in_each_turn)
{
    assert_passes_everywhere(
        "- run: 10ms\n- run_to: count_turns\n- read: {at: turns, into: first}\n"
        "- run_to: count_turns\n- read: {at: turns, into: second}\n"
        "- assert: le(first) > 100000 and le(second) == le(first) + 1\n");
}

TEST(the_skipped_turns_of_a_wait_are_all_in_the_coverage)
{
    static const char command[] = "%s coldcell run '" ENGINES_FOLDER "/hot-waits.elf' --machine "
                                  "nrf52840dk --time 1s --coverage c.info && cat c.info";
    const char *expected = output_of(command, "COLDCELL_REGIONS=never");

    assert_contains(expected, ",read_ticks\n");
    assert_string_equal(output_of(command, "COLDCELL_REGIONS="), expected);
    assert_string_equal(output_of(command, "COLDCELL_REGIONS=always"), expected);
}

TEST(a_loop_that_is_too_large_for_a_region_runs_as_blocks)
{
    write_file("s.yaml", "coldcell: 1\nmachine: nrf52840dk\nfirmware: '" ENGINES_FOLDER
                         "/hot-giant.elf'\nsteps:\n- run: 1s\n- read: {at: total, into: found}\n"
                         "- assert: le(found) == 60000\n");
    assert_contains(output_of("COLDCELL_REGIONS= coldcell test s.yaml"), "1 of 1 trial passed");
    assert_contains(output_of("COLDCELL_REGIONS=always coldcell test s.yaml"),
                    "1 of 1 trial passed");
}

TEST(a_new_watchpoint_halts_a_loop_that_is_already_hot)
{
    ColdcellOptions *options =
        scratch(coldcell_options_new(), (GDestroyNotify)coldcell_options_free);
    Coldcell *board = NULL;
    const ColdcellHalt *halt = NULL;
    ColdcellStop stop = COLDCELL_STOP_IDLE;
    uint32_t turns = 0;
    uint32_t size = 0;
    uint32_t counts[2] = {0};

    coldcell_options_add_firmware(options, ENGINES_FOLDER "/hot-loops.elf");
    coldcell_options_set(options, "machine", "nrf52840dk");
    assert_ok(coldcell_open(options, &board));
    assert_ok(coldcell_step(board, "run: 1s")); /* a breakpoint would keep the loop in blocks */
    assert_ok(coldcell_symbol(board, "turns", &turns, &size));
    assert_ok(coldcell_attach(board));
    assert_ok(coldcell_read(board, COLDCELL_VIA_DEBUG, turns, &counts[0], size));
    assert_ok(coldcell_add_breakpoint(board, COLDCELL_BREAK_WRITE, turns, size));
    /* The first may come before the region is entered again. */
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(coldcell_resume(board, 0));
        assert_ok(coldcell_run(board, 10000000, 0, NULL, &stop));
        assert_ok(coldcell_halt_status(board, &halt));
        assert_int_equal(halt->cause, COLDCELL_HALT_WATCHPOINT);
    }
    assert_ok(coldcell_read(board, COLDCELL_VIA_DEBUG, turns, &counts[1], size));
    assert_in_range(counts[1] - counts[0], 1, 2);
    assert_ok(coldcell_close(board));
}
