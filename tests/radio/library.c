/* Several boards through coldcell.h. */
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/radio/nodes.h"
#include "tests/support/library.h"

static ColdcellOptions *options_for(const char *machine)
{
    ColdcellOptions *options =
        scratch(coldcell_options_new(), (GDestroyNotify)coldcell_options_free);

    if (machine) {
        coldcell_options_set(options, "machine", machine);
        coldcell_options_add_firmware(options, text_of(NODE("%s"), machine));
    }
    return options;
}

static const char *received(Coldcell *board)
{
    char text[256] = "";

    coldcell_receive(board, text, sizeof text - 1);
    return text_of("%s", text);
}

static Coldcell *open_pair(Coldcell **b)
{
    ColdcellOptions *options = options_for(NULL);
    Coldcell *a = NULL;

    coldcell_options_add_board(options, "a", options_for("m3"));
    coldcell_options_add_board(options, "b", options_for("nrf52840dk"));
    assert_ok(coldcell_open(options, &a));
    assert_ok(coldcell_board(a, "b", b));
    assert_ok(coldcell_step(a, "write: {at: node, bytes: '010214'}"));
    assert_ok(coldcell_step(*b, "write: {at: node, bytes: '02'}"));
    return scratch(a, (GDestroyNotify)coldcell_discard);
}

TEST(each_board_has_its_own_console_and_memory_in_one_time)
{
    Coldcell *b = NULL;
    Coldcell *a = open_pair(&b);
    ColdcellStats stats[2];
    uint32_t address = 0;
    uint32_t count = 0;

    assert_string_equal(coldcell_board_names(b)[1], "b");
    assert_string_equal(coldcell_machine(b)->name, "nrf52840dk");
    assert_ok(coldcell_run(b, 0, 0, "got;0102", NULL));
    assert_contains(received(a), "sent;0101");
    assert_contains(received(b), "got;0101");
    assert_ok(coldcell_run(a, 35000000, 0, NULL, NULL));
    assert_ok(coldcell_symbol(b, "received_count", &address, NULL));
    assert_ok(coldcell_read(b, COLDCELL_VIA_ORACLE, address, &count, sizeof count));
    assert_int_equal(count, 3);
    assert_ok(coldcell_stats(a, &stats[0]));
    assert_ok(coldcell_stats(b, &stats[1]));
    assert_between((double)stats[1].nanoseconds - (double)stats[0].nanoseconds, -200, 200);
    assert_int_equal(coldcell_attach(b), COLDCELL_BAD_INPUT);
    assert_int_equal(coldcell_board(a, "c", &b), COLDCELL_BAD_INPUT);
}

TEST(a_snapshot_holds_all_boards_and_a_failed_step_ends_nothing)
{
    Coldcell *b = NULL;
    Coldcell *a = open_pair(&b);
    const char *first = NULL;
    uint64_t snapshot = 0;

    assert_ok(coldcell_step(a, "expect_frame: {}"));
    assert_ok(coldcell_save(b, &snapshot));
    received(b);
    assert_ok(coldcell_step(a, "run: 70ms"));
    first = received(b);
    assert_contains(first, "got;0103");
    assert_int_equal(coldcell_step(b, "{expect: nothing, within: 1ms}"), COLDCELL_CHECK_FAILED);
    assert_ok(coldcell_restore(a, snapshot));
    received(b);
    assert_ok(coldcell_step(b, "run: 70ms"));
    assert_string_equal(received(b), first);
    assert_ok(coldcell_step(b, "never: got"));
    assert_int_equal(coldcell_run(a, 50000000, 0, NULL, NULL), COLDCELL_CHECK_FAILED);
    assert_contains(coldcell_error(), "board b");
}

TEST(a_single_boards_first_radio_step_hears_what_was_sent_before)
{
    Coldcell *board = NULL;

    assert_ok(coldcell_open(options_for("m3"), &board));
    assert_null(coldcell_board_names(board)[0]);
    assert_ok(coldcell_step(board, "[write: {at: node, bytes: '010064'}, expect: sent]"));
    assert_ok(coldcell_step(board, "{expect_frame: {contains: '0101'}, within: 1us}"));
    assert_ok(coldcell_close(board));
}

/* Any that it had not waited for would become this process's children. */
TEST(closing_leaves_no_process_behind)
{
    ColdcellOptions *options = options_for(NULL);
    Coldcell *board = NULL;

    prctl(PR_SET_CHILD_SUBREAPER, true);
    coldcell_options_add_board(options, "a", options_for("m3"));
    coldcell_options_add_board(options, "b", options_for("m3"));
    assert_ok(coldcell_open(options, &board));
    assert_ok(coldcell_close(board));
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    prctl(PR_SET_CHILD_SUBREAPER, false);
}
