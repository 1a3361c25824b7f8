/* No output replaces what coldcell did not write for that purpose, and no old verdict outlives a
 * failed run. */
#include "tests/support/program.h"

#define STORED "'" SOURCE_FOLDER "/tests/stored'"
#define REPORTS " --json r.json --junit r.xml --csv r.csv --html r.html"
#define AUDIT "coldcell audit bundled:scenarios/targets/m3-weak.yaml"
#define ENROL "coldcell sram enrol d --debias --firmware bundled:guest/m3-hardened.elf --out "

static void assert_refused(const char *command, const char *cause)
{
    static const char listing[] = "find . ! -type d -printf '%p %i %s %T@ %m\\n' | sort";
    const char *before = output_of("%s", listing);
    const Ran ran = shell("%s", command);

    assert_status(ran, 2);
    assert_contains(ran.err, cause);
    assert_string_equal(before, output_of("%s", listing));
}

static void write_passing_scenario(void)
{
    write_scenario("probe.elf", "steps:\n- expect: ready");
}

TEST(no_command_replaces_firmware_a_scenario_a_state_a_dump_or_notes)
{
    static const char *const commands[] = {
        "coldcell run probe.elf --time 1ms --log ",
        "coldcell run probe.elf --time 1ms --vcd ",
        "coldcell run probe.elf --time 1ms --trace ",
        "coldcell run probe.elf --time 1ms --record ",
        "coldcell run probe.elf --time 1ms --coverage ",
        "coldcell test s.yaml --json ",
        "coldcell test s.yaml --junit ",
        "coldcell test s.yaml --csv ",
        "coldcell test s.yaml --html ",
        "coldcell test s.yaml --resume ",
        "coldcell merge " STORED "/shard-1-?.json --json ",
        "coldcell grade s.yaml --csv ",
        "coldcell draft probe.elf --out ",
        "coldcell lab --console ",
        "coldcell sram analyze d --json ",
        "coldcell sram fit d --out ",
        "coldcell sram reproduce --json ",
        "coldcell memguard cost --json ",
        ENROL,
    };
    static const char *const kept[] = {"app",        "s.json", "st/board.state",
                                       "d/0001.bin", "notes",  "mine.yaml"};

    write_passing_scenario();
    write_file("s.json", "{\"coldcell\": 1, \"target\": \"t.yaml\", \"steps\": []}");
    output_of("cp seeds.elf app; coldcell run app --boots 1 --state st; echo hello >notes; "
              "coldcell sram dump --count 3 --out d; coldcell sram profiles m3 >mine.yaml");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(kept); j++) {
            assert_refused(text_of("%s%s", commands[i], kept[j]), kept[j]);
        }
    }
    assert_refused(AUDIT " --html app", "app is not");
}

TEST(each_output_replaces_its_own_kind_or_an_empty_file_and_keeps_the_mode)
{
    static const char *const commands[] = {
        "coldcell run probe.elf --until ready --log ",
        "coldcell run probe.elf --until ready --vcd ",
        "coldcell run probe.elf --until ready --trace ",
        "coldcell run probe.elf --until ready --trace-only memory --trace ",
        "coldcell run probe.elf --until ready --trace-only calls --trace ",
        "coldcell run probe.elf --until ready --coverage ",
        "coldcell test s.yaml --json ",
        "coldcell test s.yaml --shard 1/2 --json ",
        "coldcell test s.yaml --junit ",
        "coldcell test s.yaml --csv ",
        "coldcell test s.yaml --html ",
        "coldcell grade s.yaml --csv ",
        (AUDIT " --trials 1 --threats bundled:scenarios/threats/t1-read-seed.yaml --json "),
        "coldcell sram analyze d --json ",
        "coldcell sram fit d --out ",
        "coldcell sram fit d --clone --out ",
        "coldcell memguard cost bundled:guest/or1200-victim.elf --time 1us --json ",
        ENROL,
    };

    write_passing_scenario();
    output_of("coldcell sram dump --count 3 --out d");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        output_of("rm -f out; touch out; %sout >&2; [ $? -le 1 ] && "
                  "[ -s out ] && chmod 640 out && ln -f out first",
                  commands[i]);
        assert_string_equal(output_of("%sout >&2; [ $? -le 1 ] && stat -c %%a out", commands[i]),
                            "640\n");
        output_of("[ ! out -ef first ]");
    }
}

TEST(what_the_first_release_wrote_is_replaced_by_its_own_kind_only)
{
    write_passing_scenario();
    output_of("cp " STORED "/* . 2>/dev/null; chmod u+w *-1*");
    assert_refused("coldcell test s.yaml --log result-1.json", "is not a log that coldcell wrote");
    assert_refused("coldcell merge " STORED "/shard-1-?.json --json shard-1-1.json", "is a shard");
    output_of("coldcell test s.yaml --json result-1.json --record recording-1.txt");
    assert_contains(read_file("result-1.json", NULL), "s.yaml");
    assert_string_equal(read_file("recording-1.txt", NULL), "");
}

TEST(a_fit_is_replaced_only_until_it_is_edited)
{
    static const char *const edits[] = {"s/value: 0/value: 1/", "$d", "$a# mine"};

    output_of("coldcell sram dump --count 3 --out d && coldcell sram fit d --out fit");
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        output_of("sed '%s' fit >edited", edits[i]);
        assert_refused("coldcell sram fit d --out edited", "edited is not an unedited fit");
    }
    output_of("cp fit copy; coldcell sram fit d --out copy");
}

TEST(an_output_is_no_input_and_no_other_output_under_any_name)
{
    static const char *const cases[][2] = {
        {"test s.yaml --replay x --record x", "x is the name of an input"},
        {"test s.yaml --replay x --record hard", "hard is the same file as the input x"},
        {"run probe.elf --time 1ms --replay x --record soft", "soft is the same file as the input"},
        {"run probe.elf --time 1ms --state new --log new", "new is the name of an input"},
        {"run probe.elf --time 1ms --state empty --log empty/board.state", "name of an input"},
        {"sram fit d --base p.yaml --out ./p.yaml", "same file as the input p.yaml"},
        {"test s.yaml --json r --junit r", "r is named for two outputs"},
        {"test s.yaml --json r --log empty/../r", "are the same file"},
        {"test s.yaml --json r --csv broken", "are the same file"},
        {"test s.yaml --json r --resume ./r", "are the same file"},
        {"test s.yaml --json - --junit /dev/stdout", "are the same file"},
        {"sram analyze d --json r --html r", "r is named for two outputs"},
        {"test s.yaml >>s.yaml", "s.yaml is an input, and stdout is redirected to it"},
        {"sram analyze d >>d/0002.bin", "stdout is redirected to it"},
        {"test s.yaml --replay x 2>>x", ""},
        {"test s.yaml --json blank >>blank", "stdout or stderr is redirected to it"},
    };

    write_passing_scenario();
    output_of("cat " STORED "/recording-1.txt >x; ln x hard; ln -s x soft; ln -s r broken; "
              "mkdir empty; touch blank; coldcell sram dump --count 3 --out d; "
              "coldcell sram fit d --out p.yaml");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_refused(text_of("coldcell %s", cases[i][0]), cases[i][1]);
    }
}

TEST(links_pipes_devices_and_a_report_among_the_dumps_stay_easy)
{
    const char *json = NULL;

    write_passing_scenario();
    json = output_of("coldcell test s.yaml --json -");
    assert_string_equal(json, output_of("ln -s real link; coldcell test s.yaml --json link >&2 && "
                                        "coldcell test s.yaml --json link >&2 && [ -L link ] && "
                                        "cat real"));
    assert_string_equal(json, output_of("coldcell test s.yaml --json /dev/fd/1 >file; cat file"));
    assert_string_equal(json, output_of("coldcell test s.yaml --json /dev/fd/7 7>&1 >/dev/null "
                                        "--junit /dev/null --csv /dev/null"));
    output_of("coldcell run probe.elf --until ready --log - --trace - >/dev/null && "
              "coldcell sram dump --count 3 --out d && for i in 1 2; do "
              "coldcell sram analyze d --json d/report.json >d/report.txt || exit; done");
}

TEST(simulated_dumps_replace_one_another_but_no_measured_one)
{
    const char *first = output_of("coldcell sram dump --count 2 --out d; cksum d/*");

    output_of("mkdir copies; cp d/* copies; coldcell sram dump --count 2 --out copies");
    assert_refused("coldcell sram dump --count 2 --chip 2 --out copies", "is not a dump that");
    if (shell("python3 -c \"import os; os.getxattr('d/0001.bin', 'user.coldcell')\"").status) {
        print_message("skipped: this file system has no extended attributes\n");
        skip();
    }
    assert_string_not_equal(
        first, output_of("coldcell sram dump --count 2 --chip 2 --out d && cksum d/*"));
    output_of("cat copies/0001.bin >d/0002.bin");
    assert_refused("coldcell sram dump --count 2 --chip 3 --out d", "0002.bin is not a dump that");
}

TEST(helper_data_and_all_that_holds_a_clone_are_private)
{
    assert_string_equal(
        output_of("umask 022; (coldcell sram dump --count 3 --out d; coldcell sram fit d --out fit;"
                  "cp fit was-fit; touch was-empty; " ENROL "helper; " ENROL "was-empty; "
                  "coldcell sram fit d --clone --out clone.yaml; "
                  "coldcell sram fit d --clone --out was-fit; "
                  "coldcell run seeds.elf --boots 1 --profile clone.yaml --state st) >&2; "
                  "coldcell sram dump --profile clone.yaml --out c; "
                  "stat -c %%a fit helper was-empty clone.yaml was-fit st/board.state c/* | xargs"),
        "644 600 600 600 600 600 600\n");
}

TEST(a_closed_stream_corrupts_no_file)
{
    static const char *const closings[] = {">&-", "<&-", "2>&-", "<&- >&- 2>&-"};
    const char *whole = NULL;

    write_passing_scenario();
    whole = output_of("coldcell test s.yaml" REPORTS " --log r.log >&2; cat r.*");
    for (size_t i = 0; i < G_N_ELEMENTS(closings); i++) {
        assert_string_equal(whole, output_of("rm r.*; (coldcell test s.yaml" REPORTS
                                             " --log r.log %s) >&2; cat r.*",
                                             closings[i]));
    }
    assert_refused("coldcell test s.yaml --json - >&-", "not open for writing");
    assert_int_equal(shell("coldcell sram profiles m3 >&-").status, 3);
}

static void assert_reports_hold_error(const char *command, int status, const char *cause)
{
    static const char *const reports[] = {"r.json", "r.xml", "r.csv", "r.html"};
    Ran ran;

    output_of("coldcell test s.yaml" REPORTS);
    ran = shell("%s", command);
    assert_status(ran, status);
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        assert_contains(read_file(reports[i], NULL), cause);
    }
    assert_string_equal(json_string_value(json_at(read_json("r.json"), "status")), "error");
    output_of("python3 -c \"import xml.etree.ElementTree as t; "
              "assert t.parse('r.xml').find('*/testcase/error') is not None\"");
}

TEST(a_failed_command_replaces_last_runs_reports_by_its_error)
{
    write_passing_scenario();
    assert_reports_hold_error("coldcell test '<&\"\x01.yaml'" REPORTS, 2, "No such file");
    assert_reports_hold_error("coldcell test s.yaml --jbos 2" REPORTS, 2, "unknown flag");
    assert_reports_hold_error("coldcell tset s.yaml" REPORTS, 2, "unknown command");
    assert_reports_hold_error("coldcell test s.yaml --json=r.json --junit r.xml --csv r.csv "
                              "-html r.html",
                              2, "unknown flag");
    assert_reports_hold_error("coldcell test s.yaml --firmware probe.hex --coverage c" REPORTS, 2,
                              "build it with -g");
    assert_false(g_file_test("c", G_FILE_TEST_EXISTS));
    assert_reports_hold_error(
        "coldcell test s.yaml --json r.xml --junit r.json --csv r.html --html r.csv", 2,
        "is not a JSON report");
    assert_reports_hold_error("coldcell test s.yaml" REPORTS " >>r.json", 2, "is redirected to it");
    assert_reports_hold_error("coldcell audit absent.yaml" REPORTS, 2, "No such file");
    assert_reports_hold_error("coldcell merge " STORED "/shard-1-1.json" REPORTS, 2, "is missing");
    assert_reports_hold_error("COLDCELL_BUNDLE=$PWD coldcell test s.yaml" REPORTS, 3, "is missing");
}

TEST(a_killed_command_leaves_no_old_verdict_and_no_part_of_a_file)
{
    static const char *const commands[] = {"test", "merge", "audit"};
    const char *before = NULL;

    write_passing_scenario();
    /* Opening the pipe returns once the command has begun to read its input. */
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_reports_hold_error(text_of("rm -f pipe; mkfifo pipe; coldcell %s pipe" REPORTS
                                          " & exec 3>pipe; kill -KILL $!; wait $!",
                                          commands[i]),
                                  137, "has not finished");
    }
    before = output_of("ls -A");
    shell("coldcell run seeds.elf --log new.log >pipe & exec 3<pipe; read -r <&3; kill -KILL $!; "
          "wait");
    assert_string_equal(before, output_of("ls -A"));
    output_of("mkdir st; coldcell run seeds.elf --boots 1 --state st --log st/x.log");
}

TEST(a_failed_command_changes_nothing_else)
{
    write_passing_scenario();
    output_of("coldcell test s.yaml --json r.json --log r.log; echo mine >notes; "
              "coldcell test s.yaml --shard 1/2 --json a.json");
    assert_refused("coldcell test absent.yaml --json new --junit notes --log r.log",
                   "No such file");
    assert_refused("coldcell merge --json a.json absent.json", "No such file");
    assert_refused("coldcell merge ./r.json --bad --json r.json", "unknown flag");
    assert_refused("coldcell test --json a.json absent.json", "No such file");
    assert_string_equal(output_of("cat r.json"),
                        output_of("coldcell test --json r.json --help >&2; cat r.json"));
    assert_contains(shell("coldcell test absent.yaml --shard 1/2 --json a.json; cat a.json").out,
                    "No such file");
    assert_contains(shell("coldcell run - >>notes 2>&1; cat notes").out, "-: No such file");
}

TEST(a_full_disk_leaves_no_old_verdict)
{
    write_passing_scenario();
    output_of("coldcell test s.yaml --junit r.xml");
    assert_contains(shell("ulimit -f 0; coldcell test s.yaml --junit r.xml").err, "withdrawn");
    assert_false(g_file_test("r.xml", G_FILE_TEST_EXISTS));
}
