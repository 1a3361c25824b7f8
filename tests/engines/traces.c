/* Traces and coverage. */
#include "tests/engines/marked_lines.h"

#define COVERED ENGINES_FOLDER "/covered.elf"

static const char *record_of_the_guest(const char *path)
{
    const char *start = strstr(read_file(path, NULL), "/tests/guests/covered.c\n");

    assert_non_null(start);
    return scratch(g_strndup(start, (size_t)(strstr(start, "end_of_record") - start)), g_free);
}

static void assert_counts(const char *record, uint64_t runs)
{
    char **lines = guest_lines("covered.c");
    uint32_t checked = 0;

    for (uint32_t i = 0; lines[i]; i++) {
        if (g_str_has_suffix(lines[i], " times */")) {
            assert_contains(record,
                            text_of("\nDA:%u,%" G_GUINT64_FORMAT "\n", i + 1,
                                    runs * g_ascii_strtoull(strstr(lines[i], "/*") + 2, NULL, 10)));
            checked++;
        }
    }
    assert_int_equal(checked, 13);
}

TEST(coverage_matches_a_guest_whose_paths_are_known)
{
    const char *record = NULL;
    const char *last_test = strchr(marked_line("covered.c", "2 times"), ':') + 1;

    output_of("coldcell run '" COVERED "' --coverage c.info");
    record = record_of_the_guest("c.info");
    assert_counts(record, 1);
    assert_contains(record, "FNDA:10,sort_out\n");
    assert_contains(record, "FNDA:0,never\n");
    assert_contains(record, "FNF:5\nFNH:4\n");
    assert_contains(record, text_of("BRDA:%s,0,0,2\nBRDA:%s,0,1,0\n", last_test, last_test));
    assert_contains(record, "BRF:8\nBRH:7\n");
    assert_lacks(read_file("c.info", NULL), "store.c"); /* which the linker dropped */
}

TEST(genhtml_accepts_it)
{
    const char *summary = output_of("coldcell run '" COVERED "' --coverage c.info && "
                                    "genhtml --branch-coverage c.info -o html 2>&1");

    assert_lacks(summary, "WARNING");
    assert_contains(summary, "branches...");
    assert_contains(output_of("cat $(find html -name covered.c.gcov.html)"), "lineNoCov");
}

enum { MOST_LINES = 2048 };
enum { HAS_CODE = 1, HAS_RUN = 2, BRANCHES = 4, HAS_BRANCHED = 8, STARTS = 16, WAS_CALLED = 32 };

/* As lcov 2 does: a function ends where the next starts, and has been called if and only if one of
 * its lines has run; a line with branches has run if and only if one was taken. */
static void assert_consistent(const uint8_t *lines, const char *source)
{
    bool body_has_run = false;

    for (uint32_t i = MOST_LINES; i-- > 0;) {
        body_has_run |= !!(lines[i] & HAS_RUN);
        if ((lines[i] && !(lines[i] & HAS_CODE)) ||
            (lines[i] & BRANCHES && !(lines[i] & HAS_RUN) != !(lines[i] & HAS_BRANCHED)) ||
            (lines[i] & STARTS && body_has_run == !(lines[i] & WAS_CALLED))) {
            fail_msg("%s:%u is inconsistent", source, i);
        }
        body_has_run &= !(lines[i] & STARTS);
    }
}

static void assert_all_consistent(const char *path)
{
    g_auto(GStrv) records = g_strsplit(read_file(path, NULL), "\n", -1);
    uint8_t lines[MOST_LINES] = {0};
    const char *source = NULL;
    uint64_t line = 0;

    for (char **record = records; *record && **record; record++) {
        const char *text = *record;
        const uint64_t first =
            strchr(text, ':') ? g_ascii_strtoull(strchr(text, ':') + 1, NULL, 10) : 0;
        const bool is_hit = !g_str_has_suffix(text, ",0") && !g_str_has_suffix(text, ",-");

        if (g_str_has_prefix(text, "SF:")) {
            source = text;
        } else if (g_str_has_prefix(text, "FN:")) {
            line = first % MOST_LINES;
        } else if (g_str_has_prefix(text, "FNDA:")) {
            lines[line] |= first ? STARTS | WAS_CALLED : STARTS;
        } else if (g_str_has_prefix(text, "DA:")) {
            lines[first % MOST_LINES] |= is_hit ? HAS_CODE | HAS_RUN : HAS_CODE;
        } else if (g_str_has_prefix(text, "BRDA:")) {
            lines[first % MOST_LINES] |= is_hit ? BRANCHES | HAS_BRANCHED : BRANCHES;
        } else if (g_str_equal(text, "end_of_record")) {
            assert_consistent(lines, source);
            memset(lines, 0, sizeof lines);
        }
    }
    assert_non_null(source);
}

TEST(coverage_of_optimised_firmware_passes_the_consistency_checks_of_lcov_2)
{
    static const char *const guests[] = {
        ENGINES_FOLDER "/planted-m3-small.elf", "bundled:guest/m3-weak.elf",
        "bundled:guest/nrf52840dk-hardened.elf", "bundled:guest/m3-hardened.elf"};

    for (size_t i = 0; i < G_N_ELEMENTS(guests); i++) {
        output_of("coldcell run '%s' --time 100ms --coverage c.info", guests[i]);
        assert_all_consistent("c.info");
    }
}

TEST(trials_add_up_whatever_the_jobs)
{
    write_scenario(COVERED, "setup: [run_to: on_odd]\ntrials: 6\nsteps: [run: 1s]\n");
    output_of("for jobs in 1 2; do coldcell test s.yaml --jobs $jobs --coverage $jobs.info; done; "
              "cmp 1.info 2.info");
    assert_counts(record_of_the_guest("2.info"), 6);
}

TEST(coverage_of_firmware_without_lines_is_an_error)
{
    const Ran ran = shell("coldcell run probe-stripped.elf --time 1ms --coverage c.info");

    assert_status(ran, 2);
    assert_contains(ran.err, "build it with -g");
}

TEST(a_trace_has_each_instruction_that_the_board_counts)
{
    const Ran ran = shell("coldcell run '" COVERED "' --trace t --trace-only instructions --stats");

    assert_contains(ran.err, text_of(" %s instructions", output_of("printf $(wc -l <t)")));
    assert_contains(output_of("tail -n 1 t"), "bkpt #0xab");
    assert_contains(read_file("t", NULL),
                    text_of("on_odd (%s)\n", marked_line("covered.c", "5 times")));
    assert_lacks(read_file("t", NULL), "call ");
}

/* A file is written in large blocks, and a pipe piece by piece. */
TEST(a_long_trace_counts_each_line_and_is_the_same_in_a_pipe)
{
    static const char command[] =
        "coldcell run '" BUILD_FOLDER "/tests/guests/bench-switches.elf' --time 12ms --trace %s";

    output_of(command, "t");
    output_of(command, "/dev/stdout | cmp - t");
    output_of(command,
              "u --coverage c && cmp t u"); /* by which no instruction takes the short way */
    assert_string_equal(output_of("find t -size +5M"), "t\n");
    assert_string_equal(output_of("grep -E '^.{11}[0-9a-f]{8} ' t | "
                                  "awk 'substr($0, 1, 11) != sprintf(\"%%10d \", NR)' | wc -l"),
                        "0\n");
}

TEST(calls_are_indented_and_stores_are_named)
{
    output_of("coldcell run '" COVERED "' --trace t --trace-only calls,memory");
    assert_string_equal(output_of("grep -c '^ *[0-9]*     call on_odd (covered.c' t"), "5\n");
    assert_string_equal(output_of("grep -c '^ *[0-9]*     return to sort_out' t"), "8\n");
    assert_contains(output_of("grep 'write .*sink' t | tail -n 1"),
                    "write 20000000 = 00000011  sink");
}

TEST(instructions_in_an_it_block_show_their_conditions)
{
    write_scenario(ENGINES_FOLDER "/planted-m3.elf",
                   "steps: [expect: ready, send: i, expect: done]\n");
    output_of("coldcell test s.yaml --trace t --trace-only instructions");
    assert_string_equal(
        output_of("grep -A4 itte.eq t | awk '{print $3, $4, $5, /skipped/}' | tail -n 4"),
        "moveq r1, #1 0\naddeq r1, #2 0\nmovne r1, #3 1\nmovs r1, #4 0\n");
}

TEST(exceptions_and_registers_show_in_a_trace)
{
    write_scenario(ENGINES_FOLDER "/planted-m3.elf",
                   "steps: [expect: ready, send: h, expect: done]\n");
    output_of("coldcell test s.yaml --trace t");
    assert_contains(read_file("t", NULL), "exception 14: pendsv_handler");
    assert_contains(read_file("t", NULL), "resume run_command");
    assert_contains(read_file("t", NULL), "= 00000072  USART1.DR");
}
