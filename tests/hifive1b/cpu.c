/* The core, by calls into tests/guests/hifive1b/probe.c. */
#include <stdlib.h>

#include "tests/hifive1b/common.h"

#define CALL(function, args) "  - call: {function: " function ", args: [" args "], into: r}\n"
#define GIVES(function, args, claim) CALL(function, args) "  - assert: " claim "\n"
#define TRAPS(function, args, cause)                                                               \
    CALL(function, args) "  - read: {at: cause, into: c}\n  - assert: le(c) == " #cause "\n"

static void check(const char *steps)
{
    const Ran ran = test_probe(steps, "");

    assert_status(ran, 0);
}

// clang-format off
TEST(division_and_atomics_are_right_at_their_edges)
{
    check(GIVES("divide", "7, 0", "r == 0xffffffff")
          GIVES("divide", "0x80000000, 0xffffffff", "r == 0x80000000")
          GIVES("divide_rest", "0xfffffff9, 2", "r == 0xffffffff")
          GIVES("divide_rest", "7, 0", "r == 7")
          GIVES("multiply_high", "0xffffffff, 0xffffffff", "r == 0xffffffff")
          GIVES("add_atomically", "cell, 5", "r == 0")
          GIVES("keep_least", "cell, 0xfffffffe", "r == 5")
          GIVES("load_byte", "cell", "r == 0xfffffffe")
          GIVES("load_byte", "0x20100000", "r == 0xffffffff")
          GIVES("load_byte", "0x20100000", "r == 0xffffffff")
          GIVES("count_instructions", "", "r == 3"));
}

TEST(what_traps_on_the_chip_traps_here)
{
    check(TRAPS("load", "cell", 0) TRAPS("load", "cell+2", 4) TRAPS("store", "cell+1", 6)
          TRAPS("load", "0x40000000", 5) TRAPS("load", "0x80004000", 5)
          TRAPS("load", "0xfffff000", 5) TRAPS("store", "0x20100000", 7)
          TRAPS("add_atomically", "0x40000000", 7) TRAPS("reserve", "cell", 5)
          TRAPS("jump", "0x10012000", 1) TRAPS("read_time", "", 2) TRAPS("call_kernel", "", 11));
}

TEST(a_load_that_follows_sound_ones_by_the_same_register_traps_too)
{
    check(TRAPS("load_past", "0x80003ff0", 0) TRAPS("load_past", "0x80003ff4", 5)
          TRAPS("load_between", "0x80003ff0", 4) TRAPS("load_wider", "0x80003ff1", 4)
          TRAPS("load_moved", "0x80003ffc", 5));
}

TEST(the_pmp_binds_a_user_and_once_locked_the_machine)
{
    check(CALL("protect", "0") TRAPS("read_mode_as_user", "", 2) CALL("store", "cell, 9")
          CALL("store", "cell+4, 9") GIVES("load_as_user", "cell", "r == 9")
          GIVES("load_as_user", "cell+4", "r == 0") CALL("protect", "0x80") CALL("protect", "2")
          TRAPS("store", "cell", 7) TRAPS("store", "cell+4", 0));
}

/* A byte from flash takes 64 cycles, and a command 256. */
TEST(a_miss_costs_a_line_from_flash_and_a_hit_nothing)
{
    check(GIVES("time_lines", "", "r > 4 * 32 * 64 and r < 4 * 32 * 64 + 100")
          GIVES("time_lines", "", "r < 100") CALL("empty_cache", "")
          GIVES("time_lines", "", "r > 4 * 32 * 64")
          "  - write: {at: 0x10014000, word: 0}\n" CALL("empty_cache", "")
          GIVES("time_lines", "", "r > 4 * 32 * 16 and r < 4 * 32 * 16 + 100"));
}

TEST(data_in_flash_is_never_cached_but_a_read_may_go_on_from_the_last)
{
    check(CALL("time_reads", "1") GIVES("time_reads", "1", "r > 25600 and r < 27000")
          GIVES("time_reads", "0", "r > 51200 and r < 52600"));
}

/* It is `li a0, N` and `ret`. */
TEST(code_in_ram_can_be_rewritten_by_a_store_that_ran_before_there_was_any)
{
    check(CALL("store", "0x80003000, 0x80824505") GIVES("run_at", "0x80003000", "r == 1")
          CALL("store", "0x80003000, 0x80824509") GIVES("run_at", "0x80003000", "r == 2")
          CALL("store", "0x08000000, 0x8082450d") GIVES("run_at", "0x08000000", "r == 3"));
}
// clang-format on

TEST(code_that_is_not_in_the_cache_cannot_run_while_flash_is_unmapped)
{
    const Ran ran = test_probe(CALL("unmap_flash", ""), "");

    assert_status(ran, 1);
    assert_contains(ran.out, "flash reads as zeros");
}

static const char *run_interrupted(const char *environment, const char *flags)
{
    return output_of("%s coldcell run '" PROBE "' --step 'send: \"ix\"' %s", environment, flags);
}

TEST(neither_the_budget_nor_a_listener_changes_a_cycle)
{
    const char *plain = run_interrupted("", "");

    assert_int_equal(strlen(plain), strlen("ready\n12345678\nbye\n"));
    assert_string_equal(run_interrupted("COLDCELL_BUDGET=1", ""), plain);
    assert_string_equal(run_interrupted("COLDCELL_BUDGET=7", ""), plain);
    assert_string_equal(run_interrupted("", "--check all"), plain);
}

static double milliseconds_of(const char **report, const char *name)
{
    *report = strstr(*report, name);
    assert_non_null(*report);
    *report += strlen(name);
    return (double)strtoul(*report, NULL, 16) / 16000;
}

TEST(the_seeds_take_the_papers_times_and_our_leaner_extractor_somewhat_less)
{
    const char *report =
        output_of("coldcell run '" BUILD_FOLDER "/tests/hifive1b/hifive1b-times.elf' --until done");

    assert_between(milliseconds_of(&report, "simple;"), 0.08 / 1.5, 0.08 * 1.5);
    assert_between(milliseconds_of(&report, "secure;"), 27.03 / 1.5, 27.03 * 1.5);
    for (uint32_t code = 0; code < 4; code++) {
        assert_between(milliseconds_of(&report, "key;"), 20, 35);
    }
}
