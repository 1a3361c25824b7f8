/* coldcell test: its verdicts, its failures and its reports. */
#include "tests/support/program.h"

static Ran failing(const char *steps)
{
    Ran ran;

    write_scenario("probe.elf", text_of("steps:\n- expect: ready\n%s", steps));
    ran = shell("coldcell test s.yaml");
    assert_status(ran, 1);
    return ran;
}

TEST(the_demo_and_example_scenarios_pass)
{
    output_of("coldcell test '" SOURCE_FOLDER "/scenarios/demo' '" SOURCE_FOLDER
              "/scenarios/examples' --firmware seeds.elf --trials 200 --json r.json");
    assert_string_equal(json_string_value(json_at(read_json("r.json"), "status")), "passed");
}

TEST(the_demos_attack_works_only_with_a_short_cut)
{
    json_t *points = NULL;

    output_of("coldcell test '" SOURCE_FOLDER
              "/scenarios/demo' --firmware seeds.elf --json r.json");
    points = json_at(read_json("r.json"), "scenarios/0/points");
    assert_true(json_is_false(json_at(points, "0/trials/0/records/repeated")));
    assert_true(json_is_true(json_at(points, "1/trials/0/records/repeated")));
}

TEST(a_failure_shows_line_values_console_cpu_and_a_replay_that_works)
{
    Ran ran;
    Ran replay;
    const char *details = NULL;

    write_scenario("probe.elf",
                   "parameters: {most: 255}\nsweep: {chip: [3, 4]}\ntrials: 40\nsteps:\n"
                   "- expect: 'seed;(?<seed>\\w+)'\n- assert: hex(seed) % 16 < ${most}");
    ran = shell("coldcell test s.yaml --firmware seeds.elf --set most=15 --temperature '30 C'");
    assert_status(ran, 1);
    assert_contains(ran.out, "s.yaml:9: trial ");
    assert_contains(ran.out, "expected: hex(seed) % 16 < 15");
    assert_contains(ran.out, "seen:     hex(seed) % 16 = 15");
    assert_contains(ran.out, "console:  | seed;");
    assert_contains(ran.out, "running at console_put+");
    assert_contains(ran.out, "(console.c:");

    details = strstr(ran.out, "replay: ") + strlen("replay: ");
    replay = shell("%.*s", (int)strcspn(details, "\n"), details);
    assert_status(replay, 1);
    details = strstr(replay.out, "s.yaml:9");
    assert_contains(ran.out, text_of("%.*s", (int)(strstr(details, "replay:") - details), details));
}

TEST(each_kind_of_wait_fails_with_what_it_saw)
{
    assert_contains(failing("- expect: more\n  within: 20ms").out, "nothing of the kind in 20ms");
    assert_contains(failing("- wait_for: standby").out, "expected: a standby");
    assert_contains(failing("- run_to: lock_up").out, "the CPU to reach lock_up");
    assert_contains(failing("- send: L\n- run: 1s").out, "locked up at lock_up+");
    assert_contains(failing("- send: S\n- expect: more").out, "spins on SDIO.STA");
    assert_contains(failing("- send: F\n- expect: more").out, "HardFault from");
    assert_contains(failing("- call: return_from_forged_exception").out,
                    "a bad return from an exception");
    assert_contains(failing("- send: Y\n- run: 1s").out, "exited with status 7");
    assert_contains(failing("- supply: {volts: 1V}\n- call: echo").out, "without power");
    assert_contains(failing("- read: {at: kept, refused: true}").out, "nothing blocks it");
    assert_contains(failing("- expect_pin: {PA9: low}").out, "PA9 to be low, where it is high");
    assert_contains(
        failing("- send: Z\n- wait_for: standby\n- read: {at: kept, via: debug, refused: true}")
            .out,
        "the debug port has no power");
    assert_contains(
        failing("- write: {at: 0x1ffff800, bytes: 00ff}\n- reset: pin\n- expect: ready\n"
                "- read: {at: kept, into: a, via: debug}\n- run: 1ms")
            .out,
        "not even the CPU can read flash");
    assert_contains(failing("- never: 'b+'\n- send: abb\n- expect: abb").out,
                    "s.yaml:6: trial 1: never failed");
    assert_contains(failing("- send: a\n- run: 1ms\n- reset: pin\n- expect: ^a").out,
                    "expect failed");
}

TEST(require_is_met_unmet_or_undecided)
{
    Ran ran;

    write_scenario(
        "seeds.elf",
        "parameters: {least: 0.9}\nsetup:\n- expect: 'seed;(?<first>\\w+)'\ntrials: 50\nsteps:\n"
        "- expect: 'seed;(?<second>\\w+)'\n- record: {new: first != second}\n"
        "require: rate(new) > ${least}");
    assert_contains(output_of("coldcell test s.yaml"), ": met; rate(new) = 50/50");
    assert_contains(output_of("coldcell test s.yaml --trials 5"), ": undecided;");
    ran = shell("coldcell test s.yaml --set least=0.99");
    assert_status(ran, 1);
    assert_contains(ran.out, "too few trials");
    ran = shell("coldcell test s.yaml --sram ones");
    assert_status(ran, 1);
    assert_contains(ran.out, ": unmet; rate(new) = 0/50");
}

TEST(flags_win_over_keys_and_fix_an_axis_of_the_sweep)
{
    write_scenario(
        "seeds.elf",
        "chip: 2\nsram: zero\noptions: {console: usart2}\nsweep: {seed: 1..3, t: 1ms..2ms}\n"
        "steps:\n- run: ${t}\n- expect: 00001EEF");
    assert_string_equal(
        output_of("coldcell test s.yaml --option console=usart1 --seed 9 --chip 4 --json - | "
                  "grep -c '\"chip\": 4, \"seed\": 9'"),
        "2\n");
}

TEST(each_board_option_that_takes_a_list_takes_one_in_a_file)
{
    write_scenario("seeds.elf", "worst: [cells, ramp]\nallow: [fault, spin]\nsteps: [run: 1ms]");
    output_of("coldcell test s.yaml");
}

TEST(a_scenario_reads_as_people_save_it)
{
    write_file(
        "s.yaml",
        "\xef\xbb\xbfMy first test\r\n\r\nColdcell: 1\r\nMachine: M3\r\nfirmware: probe.elf\r\n"
        "parameters: {v: 200 mV}\r\nSteps:\r\n- Supply: {volts: ${v}, for: 5 µs}\r\n"
        "- read: {at: kept, into: a}\r\n- record: {d: hd(a, a) == 0, e: 2}\r\n- assert: d and e == "
        "2");
    output_of("coldcell test s.yaml && iconv -f UTF-8 -t UTF-16BE s.yaml >wide.yaml && coldcell "
              "test wide.yaml");
}

TEST(a_loop_records_a_sample_each_time_round)
{
    write_scenario("seeds.elf",
                   "steps:\n- repeat:\n    times: 40\n    steps:\n    - expect: 'seed;(?<s>\\w+)'\n"
                   "    - record: {s: s}\nrequire: distinct(s) == 40");
    assert_string_equal(output_of("coldcell test s.yaml --json r.json --csv - | wc -l"), "41\n");
    assert_int_equal(
        json_array_size(json_at(read_json("r.json"), "scenarios/0/points/0/trials/0/records/s")),
        40);
}

TEST(guest_and_user_text_stays_text_in_every_report)
{
    static const GMarkupParser any_xml = {0};
    GMarkupParseContext *xml = scratch(g_markup_parse_context_new(&any_xml, 0, NULL, NULL),
                                       (GDestroyNotify)g_markup_parse_context_free);
    Ran ran;

    write_scenario("probe.elf",
                   "name: \"<x> \\e[2J\"\nsteps:\n- send: M\n- expect: '(?<said>=cmd.*)\\n'\n"
                   "- record: {said: said}\n- assert: said == ''");
    ran = shell("coldcell test $PWD/s.yaml --json r.json --junit r.xml --csv r.csv --html r.html");
    assert_status(ran, 1);
    assert_lacks(ran.out, "\033");
    assert_lacks(read_file("r.json", NULL), "coldcell-test-");
    assert_string_equal(json_string_value(json_at(read_json("r.json"),
                                                  "scenarios/0/points/0/trials/0/records/said")),
                        "=cmd()<b>&\",\\x01\\xff]]>");
    assert_contains(read_file("r.csv", NULL), ",failed,\"'=cmd()<b>&\"\",\\x01\\xff]]>\"\r\n");
    assert_contains(read_file("r.xml", NULL), "tests=\"1\" failures=\"1\"");
    assert_lacks(read_file("r.xml", NULL), "<b>");
    assert_contains(read_file("r.html", NULL), "=cmd()&lt;b&gt;&amp;&quot;,\\x01\\xff]]&gt;");
    assert_contains(read_file("r.html", NULL), "<h2>&lt;x&gt; \\x1b[2J");
    assert_lacks(read_file("r.html", NULL), "<b>");
    assert_lacks(read_file("r.html", NULL), "<x>");
    assert_true(g_markup_parse_context_parse(xml, read_file("r.xml", NULL), -1, NULL));
    assert_true(g_markup_parse_context_end_parse(xml, NULL));
}

TEST(a_dead_worker_is_an_error_and_the_other_trials_go_on)
{
    Ran ran;

    write_scenario("seeds.elf", "trials: 3\nsteps:\n- expect: seed");
    write_file("coldcell-worker-qemu-arm", "#!/bin/sh\nmkdir once 2>/dev/null && kill -SEGV $$\n"
                                           "exec '" BUILD_FOLDER "/coldcell-worker-qemu-arm'\n");
    ran = shell("chmod +x coldcell-worker-*; COLDCELL_BUNDLE=$PWD coldcell test s.yaml --jobs 1");
    assert_status(ran, 3);
    assert_contains(ran.out, "the worker died of signal 11");
    assert_contains(ran.out, "2 of 3 trials passed, 1 could not be run");
}

TEST(a_failed_expect_shows_the_nearest_line_that_is_unread)
{
    static const char *const cases[][2] = {{"saved bb", "; the nearest line was 'saved b'\n"},
                                           {"zzzzzzzzzzzz", "; the nearest line was 'saved 4'\n"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_scenario("bundled:guest/storage/m3-settings-sound.elf",
                       text_of("steps: [expect: 'setting .', send: b, run: 0.2s, send: '4',\n"
                               "        {expect: %s, within: 0.2s}]",
                               cases[i][0]));
        assert_contains(shell("coldcell test s.yaml").out, cases[i][1]);
    }
    assert_lacks(failing("- expect: ready\n  within: 20ms").out, "nearest");
}

static Ran test_cpp(const char *steps)
{
    write_scenario("app.elf", text_of("steps: [%s]", steps));
    return shell("coldcell test s.yaml");
}

TEST(cpp_symbols_go_by_their_plain_names)
{
    Ran ran;

    write_file("app.cpp", "struct Clock { void tick(); };\n"
                          "void show(int) {}\nvoid show(char) {}\n"
                          "void Clock::tick() { show(1); show('a'); for (;;) {} }\n"
                          "void alarmMatch(void *) { Clock().tick(); }\n"
                          "extern \"C\" void reset() { alarmMatch(0); }\n"
                          "__attribute__((section(\".vectors\"))) void *vectors[] = "
                          "{(void *)0x20001000, (void *)reset};\n");
    output_of("arm-none-eabi-g++ -mcpu=cortex-m3 -nostdlib -fno-exceptions app.cpp -o app.elf "
              "-Wl,-e,reset,--section-start=.vectors=0x08000000,-Ttext=0x08000100");
    ran = test_cpp("run_to: alarmMatch, run_to: 'Clock::tick', run_to: _Z4showc");
    assert_status(ran, 0);
    assert_contains(test_cpp("run_to: alarmMach").err, "did you mean 'alarmMatch'?");
    assert_contains(test_cpp("run_to: show").err, "'show' is overloaded");
    assert_contains(test_cpp("run_to: show").err, "_Z4showc for show(char)");
    ran = test_cpp("{expect: more, within: 1ms}");
    assert_contains(ran.out, "at Clock::tick+");
    assert_contains(ran.out, "in   Clock::tick (");
    assert_contains(ran.out, "from alarmMatch (");
    write_file("t.yaml", "coldcell: 1\nmachine: m3\nfirmware: app.elf\nready: {at: alarmMatch}\n"
                         "assets: {marker: 'Clock::tick', helper: 'Clock::tick:8'}");
    write_file("s.yaml", "coldcell: 1\ntarget: t.yaml\nsteps: [run: 1ms]");
    output_of("coldcell test s.yaml");
}
