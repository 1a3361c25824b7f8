/* Uninitialised reads, stack overflows and secrets. */
#include "coldcell.h"
#include "tests/engines/marked_lines.h"

#define PLANTED ENGINES_FOLDER "/planted-m3.elf"
#define TARGETS SOURCE_FOLDER "/scenarios/targets"

static const char *const builds[] = {"m3", "m3-plain", "m3-small", "nrf52840dk"};

static const char *line(const char *mark)
{
    return marked_line("planted.c", mark);
}

static Ran run_commands(const char *build, const char *letters, const char *flags)
{
    return shell("coldcell run '" ENGINES_FOLDER
                 "/planted-%s.elf' --machine %.*s --check all --time 50ms "
                 "--step 'expect: ready' --step 'send: %s' %s",
                 build, (int)strcspn(build, "-"), build, letters, flags);
}

static const char *only_finding(const char *build, const char *letters)
{
    const Ran ran = run_commands(build, letters, "");

    assert_status(ran, 1);
    assert_contains(ran.err, "coldcell: 1 finding\n");
    return ran.err;
}

static void assert_clean(const char *build, const char *letters, const char *flags)
{
    const Ran ran = run_commands(build, letters, flags);

    assert_status(ran, 0);
    assert_contains(ran.out, "done");
}

TEST(a_global_is_named_with_its_line_and_its_callers)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        const char *text = only_finding(builds[i], "ggg");

        assert_contains(text, "uninitialised: boot_count (0x200");
        assert_contains(
            text, text_of("; 1 read\n    at count_boots (%s)\n    called from run_command (%s)\n"
                          "    called from main (",
                          line("global"), line("caller of count_boots")));
    }
}

TEST(a_member_and_a_local_are_named_to_the_element)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        const char *member = only_finding(builds[i], "mm");
        const char *local = only_finding(builds[i], "l");

        assert_contains(member, "uninitialised: settings.limits[2] (");
        assert_contains(member, text_of("; 2 reads\n    at read_member (%s)", line("member")));
        assert_contains(local, "uninitialised: parser.length in read_local (");
        assert_contains(local, line("local"));
    }
}

TEST(a_local_is_unwritten_even_where_an_earlier_call_has_written)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        const char *text = only_finding(builds[i], "k");

        assert_contains(text, "uninitialised: counts[2] in use_what_a_call_has_left (");
        assert_contains(text, line("left over"));
    }
}

TEST(a_read_through_bit_banding_is_checked)
{
    assert_contains(only_finding("m3", "a"), "uninitialised: flags");
}

TEST(reads_of_one_line_are_grouped_and_counted)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        const char *text = only_finding(builds[i], "s");

        assert_contains(text, "uninitialised: buffer[12] (");
        assert_contains(text, "; 4 reads\n");
        assert_contains(text, line("summing"));
        assert_contains(text, line("caller of sum"));
    }
}

TEST(a_copy_of_unwritten_bytes_is_found_where_it_is_used)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        const char *text = only_finding(builds[i], "c");

        assert_contains(text, "uninitialised: buffer[3");
        assert_contains(text, line("byte copy"));
        assert_contains(text, text_of("first used at use_a_copy (%s)", line("use of the copy")));
    }
}

TEST(a_handlers_read_shows_what_it_interrupted)
{
    const char *text = only_finding("m3", "h");

    assert_contains(
        text, text_of("at pendsv_handler (%s)\n    in exception 14, which came in run_command",
                      line("in the handler")));
}

TEST(padding_bit_fields_and_declared_regions_are_no_finding)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_clean(builds[i], "pbn", "");
        assert_clean(builds[i], "f", "--puf fingerprint");
        assert_contains(run_commands(builds[i], "f", "--puf fingerprint:31").err,
                        "fingerprint[31]");
    }
}

TEST(what_was_written_stays_so_through_a_reset_but_not_a_power_cut)
{
    static const char scenario[] = "check: uninitialised\nsteps:\n- expect: ready\n"
                                   "- write: {at: boot_count, word: 0}\n- %s\n- expect: ready\n"
                                   "- send: g\n- expect: done\n";
    Ran ran;

    write_scenario(PLANTED, text_of(scenario, "reset: software"));
    output_of("coldcell test s.yaml");
    write_scenario(PLANTED, text_of(scenario, "power_cycle: 1s"));
    ran = shell("coldcell test s.yaml");
    assert_status(ran, 1);
    assert_contains(ran.out, "s.yaml:4");
    assert_contains(ran.out, text_of("at count_boots (%s)", line("global")));
}

TEST(trials_start_from_the_setup_and_may_only_log_their_findings)
{
    write_scenario(PLANTED,
                   "check: {for: [all], puf: fingerprint, fail: false}\ntrials: 5\n"
                   "setup: [expect: ready]\nsteps: [send: fg, expect: done, expect: done]\n");
    assert_contains(output_of("coldcell test s.yaml --jobs 1 --json 1.json"),
                    "uninitialised: boot_count");
    output_of("coldcell test s.yaml --jobs 2 --json 2.json && cmp 1.json 2.json");
    assert_lacks(read_file("1.json", NULL), "fingerprint");
}

TEST(an_overflow_is_named_with_its_victim)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        const char *text = only_finding(builds[i], "o");

        assert_contains(text, "stack overflow: into balance (");
        assert_contains(text, "from a stack of 128 bytes");
        assert_contains(text, "called from recurse");
    }
}

TEST(an_overflow_into_the_heap_or_into_stripped_variables_is_found)
{
    assert_contains(only_finding("m3-plain", "O"), "stack overflow: into the heap (");
    assert_clean("m3-plain", "N", "");
    write_file("app.s", ".syntax unified; .thumb; .word 0x20000200, reset\n"
                        ".global reset; .thumb_func; reset: sub sp, 400; push {r0}; b .\n"
                        ".bss; .space 256\n");
    output_of("arm-none-eabi-gcc -mcpu=cortex-m3 -nostdlib app.s -o app.elf "
              "-Wl,-e,reset,-Ttext=0x08000000,-Tbss=0x20000000");
    assert_contains(shell("coldcell run app.elf --time 1ms --check stack").err,
                    "stack overflow: into .bss (0x20000000)");
}

TEST(unwritten_bytes_that_a_device_sends_are_found)
{
    static const char *const cases[][3] = {{"m3", "e", "sent by the debug console"},
                                           {"m3", "d", "sent by DMA1"},
                                           {"nrf52840dk", "d", "sent by UART"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *text = only_finding(cases[i][0], cases[i][1]);

        assert_contains(text, "uninitialised: buffer[5] (");
        assert_contains(text, cases[i][2]);
    }
}

TEST(suppressions_go_by_variable_function_or_line)
{
    write_file(
        "quiet",
        text_of("\xef\xbb\xbfKnown findings\r\n\r\nUninitialized variable boot_*  # by design\r\n"
                "uninitialised\tfunction sum_past_*\r\nuninitialised line %s\r\n"
                "stack variable balance",
                line("member")));
    assert_clean("m3-plain", "gsmo", "--suppress quiet");
    assert_int_equal(run_commands("m3-plain", "l", "--suppress quiet").status, 1);
}

TEST(mistakes_are_refused_with_their_place)
{
    static const char *const cases[][2] = {
        {"--check stak", "--check:1:1: unknown check 'stak'"},
        {"--check secrets", "this needs a target"},
        {"--check all --puf fingerprnt", "did you mean 'fingerprint'"},
        {"--check all --suppress bad", "bad:2: unknown kind of name 'place'"},
        {"--check all --suppress everything", "everything:1: '?*' matches every name"},
        {"--check all --puf 0x20008000:32KiB,0x20000000:32KiB", "covers all of RAM"},
        {"--puf fingerprint", "--puf goes with --check"},
        {"--trace t --trace-only call", "unknown kind of trace 'call'"},
        {"--machine or1200 --engine unicorn", "Unicorn has no OpenRISC"},
    };

    write_file("everything", "stack function ?*\n");
    write_file("bad", "stack variable a\nstack place b\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Ran ran = shell("coldcell run '" PLANTED "' --time 1ms %s", cases[i][0]);

        assert_status(ran, 2);
        assert_contains(ran.err, cases[i][1]);
    }
}

TEST(the_stack_is_not_checked_without_symbols_and_that_is_an_error)
{
    static const char *const commands[] = {
        "run app.hex --time 1ms --check stack", "run app.hex --time 1ms --check all",
        "run probe-stripped.elf --time 1ms --check stack", "test s.yaml"};

    output_of("arm-none-eabi-objcopy -O ihex '" PLANTED "' app.hex");
    write_scenario("app.hex", "check: {for: stack, fail: false}\nsteps: [expect: ready]\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const Ran ran = shell("coldcell %s 2>&1", commands[i]);

        assert_status(ran, 2);
        assert_contains(ran.out, "the stack cannot be checked without symbols");
    }
    output_of("coldcell run app.hex --time 1ms --check uninitialised");
    write_scenario("app.hex",
                   "check: stack\nsteps: [flash: '" PLANTED "', power_cycle: 1s, expect: ready]\n");
    output_of("coldcell test s.yaml");
}

static void write_leaky_target(const char *assets)
{
    write_file("t.yaml",
               text_of("coldcell: 1\nmachine: m3\nfirmware: '" ENGINES_FOLDER "/leaky.elf'\n"
                       "ready: ready\nassets: %s\n",
                       assets));
}

TEST(a_search_for_secrets_needs_one_that_is_named_and_not_blank)
{
    static const char *const cases[][2] = {{"{}", "t.yaml: there is no secret to look for"},
                                           {"{key_cells: key}", "each is blank"}};

    write_file("s.yaml", "coldcell: 1\ntarget: t.yaml\ncheck: secrets\nsteps: [run: 1ms]\n");
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        Ran ran;

        write_leaky_target(cases[i / 2][0]);
        ran = shell("coldcell %s --sram zero 2>&1", i % 2 ? "secrets t.yaml" : "test s.yaml");
        assert_status(ran, 2);
        assert_contains(ran.out, cases[i / 2][1]);
    }
}

TEST(what_unicorn_cannot_run_is_refused_by_name)
{
    const Ran ran = run_commands("m3", "u", "--engine unicorn");

    assert_status(ran, 3);
    assert_contains(ran.err,
                    "the unicorn engine cannot run a jump or another IT within an IT block");
}

TEST(a_program_gets_findings_through_the_library)
{
    ColdcellOptions *options =
        scratch(coldcell_options_new(), (GDestroyNotify)coldcell_options_free);
    Coldcell *board = NULL;
    const char *text = NULL;
    size_t count = 0;
    uint64_t before = 0;

    coldcell_options_add_firmware(options, PLANTED);
    coldcell_options_set(options, "check", "uninitialised");
    assert_int_equal(coldcell_open(options, &board), COLDCELL_OK);
    assert_int_equal(coldcell_save(board, &before), COLDCELL_OK);
    assert_int_equal(coldcell_step(board, "[expect: ready, send: gm, run: 10ms]"), COLDCELL_OK);
    assert_int_equal(coldcell_findings(board, &count, &text), COLDCELL_OK);
    assert_int_equal(count, 2);
    assert_contains(text, "settings.limits[2]");
    assert_int_equal(coldcell_restore(board, before), COLDCELL_OK);
    assert_int_equal(coldcell_findings(board, &count, &text), COLDCELL_OK);
    assert_int_equal(count, 0);
    coldcell_close(board);
}

TEST(copies_of_a_secret_are_found_in_ram_and_registers)
{
    Ran ran;

    write_leaky_target("{key: {at: key, when: use_key}}");
    ran = shell("coldcell secrets t.yaml | tr -s ' '");
    assert_contains(ran.out, "key bytes 16 to 31 outbox[8] (0x2000");
    assert_contains(ran.out,
                    text_of("use_key (%s), called from main", marked_line("leaky.c", "copying")));
    assert_contains(ran.out,
                    text_of("key bytes 4 to 7 r9 use_key (%s)", marked_line("leaky.c", "loading")));
    assert_contains(ran.out, "2 copies of secrets are left");
    assert_int_equal(shell("coldcell secrets t.yaml").status, 1);
    write_file("quiet", "secrets variable outbox\nsecrets variable r9\n");
    output_of("coldcell secrets t.yaml --suppress quiet");
}

TEST(secrets_are_sought_again_after_the_last_step)
{
    static const char scenario[] = "coldcell: 1\ntarget: t.yaml\nsteps: [%s]\n"
                                   "check: {for: secrets, suppress: quiet}\n";
    Ran ran;

    write_leaky_target("{key: {at: key, when: use_key}}");
    write_file("quiet", "secrets variable outbox\nsecrets variable r9\n");
    write_file("s.yaml", text_of(scenario, "run: 1ms"));
    output_of("coldcell test s.yaml");
    write_file("s.yaml", text_of(scenario, "call: make_key"));
    ran = shell("coldcell test s.yaml");
    assert_status(ran, 1);
    assert_contains(ran.out, "secret: key, all 32 bytes");
}

TEST(the_hardened_guests_are_clean_and_the_weak_ones_leave_their_keys)
{
    static const char *const boards[] = {"m3", "nrf52840dk"};

    write_file("s.yaml",
               "coldcell: 1\ncheck: all\nsteps: [cold_boot: second, reset: software, run: 1s]\n");
    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        const Ran weak =
            shell("coldcell test s.yaml --target '" TARGETS "/%s-weak.yaml'", boards[i]);

        output_of("coldcell test s.yaml --target '" TARGETS
                  "/%s-hardened.yaml' --puf puf_probe_cells",
                  boards[i]);
        assert_status(weak, 1);
        assert_contains(weak.out, "secret: key, all 32 bytes, in device_key[0]");
    }
}

TEST(t4_tells_where_the_secrets_lie)
{
    const Ran ran = shell("coldcell audit '" TARGETS "/m3-weak.yaml' --trials 1 --json r.json "
                          "--details "
                          "--threats '" SOURCE_FOLDER "/scenarios/threats/t4-key-left.yaml'");

    assert_contains(ran.out, "Where the secrets lie");
    assert_contains(ran.out, "device_keep_key (weak.c:");
    assert_string_equal(json_string_value(json_at(read_json("r.json"), "threats/4/copies/0/asset")),
                        "seed");
}

TEST(a_random_guest_harms_no_worker_while_it_is_checked_and_covered)
{
    static const char command[] =
        "COLDCELL_BUDGET=%s coldcell test s.yaml --coverage c.info --json - 2>/dev/null";
    const char *unlimited = NULL;

    write_scenario("probe.elf",
                   "check: all\nsweep: {function: [run_random_code, poke_random_registers]}\n"
                   "trials: 100\nsteps:\n- expect: ready\n- call: ${function}\n  within: 2ms\n");
    unlimited = shell(command, "1000000").out;
    assert_contains(unlimited, "fault: ");
    assert_lacks(unlimited, "the worker");
    assert_true(g_str_equal(unlimited, shell(command, "7").out));
}
