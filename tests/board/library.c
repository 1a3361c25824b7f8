/* coldcell.h, as a program that embeds it would use it. */
#include <string.h>

#include "tests/support/library.h"

static ColdcellOptions *options_for(const char *firmware)
{
    ColdcellOptions *options =
        scratch(coldcell_options_new(), (GDestroyNotify)coldcell_options_free);

    coldcell_options_add_firmware(options, firmware);
    return options;
}

static void keep_text(void *text, const char *bytes, size_t size)
{
    g_string_append_len(text, bytes, (gssize)size);
}

TEST(a_restored_board_does_the_same_again)
{
    g_autoptr(GString) console = g_string_new(NULL);
    Coldcell *board = NULL;
    ColdcellStop stop = COLDCELL_STOP_IDLE;
    ColdcellStats stats;
    const char *first = NULL;
    uint64_t snapshot = 0;

    assert_ok(coldcell_open(options_for("seeds.elf"), &board));
    assert_ok(coldcell_run(board, 1000000, 0, NULL, &stop));
    assert_int_equal(stop, COLDCELL_STOP_TIME);
    assert_ok(coldcell_save(board, &snapshot));
    coldcell_on_console(board, keep_text, console);
    assert_ok(coldcell_run(board, 0, 3, NULL, &stop));
    first = text_of("%s", console->str);
    assert_contains(first, "seed;");
    g_string_truncate(console, 0);
    assert_ok(coldcell_restore(board, snapshot));
    assert_ok(coldcell_run(board, 0, 3, NULL, &stop));
    assert_string_equal(first, console->str);
    assert_ok(coldcell_stats(board, &stats));
    assert_int_equal(stats.boots, 3);
    assert_ok(coldcell_forget(board, snapshot));
    assert_int_equal(coldcell_restore(board, snapshot), COLDCELL_BAD_INPUT);
    assert_ok(coldcell_close(board));
}

TEST(a_snapshot_taken_inside_a_handler_keeps_the_cpus_state)
{
    Coldcell *board = NULL;
    uint64_t snapshot = 0;
    const char *ticks = NULL;

    assert_ok(coldcell_open(options_for("probe.elf"), &board));
    assert_ok(coldcell_step(board, "[expect: ready, send: P, run_to: systick_handler]"));
    assert_ok(coldcell_save(board, &snapshot));
    assert_ok(coldcell_step(board, "[reset: pin, send: L]"));
    assert_int_equal(coldcell_run(board, 0, 0, NULL, NULL), COLDCELL_CANNOT_RUN);
    assert_ok(coldcell_restore(board, snapshot));
    assert_ok(coldcell_step(board, "[run: 4500us, read: {at: ticks, into: t}]"));
    assert_ok(coldcell_variable(board, "t", &ticks));
    assert_string_equal(ticks, "05000000");
    assert_ok(coldcell_close(board));
}

TEST(two_boards_take_single_steps_and_show_their_ram)
{
    Coldcell *boards[2] = {0};
    size_t size = 0;

    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(coldcell_open(options_for("probe.elf"), &boards[i]));
        assert_ok(coldcell_step(boards[i], text_of("write: {at: 0x20004000, word: %u}", i + 5)));
    }
    assert_int_equal(coldcell_sram(boards[0], &size)[0x4000], 5);
    assert_int_equal(coldcell_sram(boards[1], &size)[0x4000], 6);
    assert_int_equal(size, 64 << 10);
    assert_int_equal(coldcell_step(boards[0], "assert: 1 == 2"), COLDCELL_CHECK_FAILED);
    assert_int_equal(coldcell_step(boards[0], "rnu: 1s"), COLDCELL_BAD_INPUT);
    assert_contains(coldcell_error(), "did you mean 'run'");
    assert_ok(coldcell_send(boards[0], "hey", 3));
    assert_ok(coldcell_step(boards[0], "expect: hey"));
    assert_ok(coldcell_close(boards[0]));
    assert_ok(coldcell_close(boards[1]));
}

TEST(a_step_gives_its_results_and_finishing_judges_as_a_trial_does)
{
    ColdcellOptions *options = options_for("probe.elf");
    const ColdcellValue *const *results = NULL;
    const ColdcellDisplay *display = NULL;
    Coldcell *board = NULL;

    coldcell_options_set(options, "parts", "{lcd: {type: hd44780, bus: i2c1}}");
    assert_ok(coldcell_open(options, &board));
    assert_ok(coldcell_display(board, "lcd", &display));
    assert_ok(coldcell_step(board, "[set: {earlier: 1}, never: ready]"));
    assert_ok(coldcell_step(board, "[expect: '(?<start>re)', set: {half: earlier / 2}]"));
    results = coldcell_step_results(board);
    assert_string_equal(results[0]->name, "start");
    assert_int_equal(results[0]->size, 2);
    assert_memory_equal(results[0]->bytes, "re", 2);
    assert_true(results[1]->type == COLDCELL_VALUE_REAL && results[1]->number == 0.5);
    assert_null(results[2]);
    assert_int_equal(coldcell_finish(board), COLDCELL_CHECK_FAILED);
    assert_ok(coldcell_close(board));
}

static const char *run_reusing(const char *firmware, const char *steps, bool reuses)
{
    ColdcellOptions *options = options_for(firmware);
    g_autoptr(GString) console = g_string_new(NULL);
    Coldcell *board = NULL;

    coldcell_options_reuse_worker(options, reuses);
    assert_ok(coldcell_open(options, &board));
    coldcell_on_console(board, keep_text, console);
    assert_ok(coldcell_step(board, steps));
    assert_ok(coldcell_save(board, &(uint64_t){0}));
    assert_ok(coldcell_close(board));
    return text_of("%s", console->str);
}

TEST(a_reused_worker_keeps_nothing_of_its_last_board)
{
    const char *fresh = run_reusing("seeds.elf", "[run: 2s, set: {x: 1}]", false);

    assert_contains(run_reusing("probe.elf", "[never: seed, age: 9y, expect: '(?<x>ready)']", true),
                    "ready");
    assert_string_equal(run_reusing("seeds.elf", "[run: 2s, set: {x: 1}]", true), fresh);
}

TEST(closing_finishes_a_write_to_the_nor_before_it_stores)
{
    ColdcellOptions *options = options_for("probe.elf");
    Coldcell *board = NULL;

    coldcell_options_set(options, "state", "s");
    assert_ok(coldcell_open(options, &board));
    assert_ok(coldcell_step(board,
                            "[expect: ready, write: {memory: nor, at: 0xffff, bytes: '1122'}, "
                            "call: {function: nor_erase, args: [0]}]"));
    assert_ok(coldcell_close(board));
    assert_ok(coldcell_open(options, &board));
    assert_ok(coldcell_step(
        board, "[read: {memory: nor, at: 0xffff, size: 2, into: a}, assert: a == 'ff22']"));
    assert_ok(coldcell_close(board));
}

static Coldcell *open_board(const char *firmware, const char *name, const char *value)
{
    ColdcellOptions *options = options_for(firmware);
    Coldcell *board = NULL;

    coldcell_options_set(options, name, value);
    assert_ok(coldcell_open(options, &board));
    return scratch(board, (GDestroyNotify)coldcell_discard);
}

static Coldcell *open_probe(void)
{
    return open_board("probe.elf", "machine", "m3");
}

static uint32_t address_of(Coldcell *board, const char *symbol)
{
    uint32_t address = 0;

    assert_ok(coldcell_symbol(board, symbol, &address, NULL));
    return address;
}

static uint64_t register_of(Coldcell *board, const char *name)
{
    uint64_t value = 0;

    assert_ok(coldcell_read_register(board, name, &value));
    return value;
}

/* Resumes, and runs for up to 10 ms. */
static const ColdcellHalt *next_halt(Coldcell *board, uint32_t flags)
{
    const ColdcellHalt *halt = NULL;
    ColdcellStop stop = COLDCELL_STOP_IDLE;

    assert_ok(coldcell_resume(board, flags));
    assert_ok(coldcell_run(board, 10000000, 0, NULL, &stop));
    assert_ok(coldcell_halt_status(board, &halt));
    assert_int_equal(stop, halt->cause ? COLDCELL_STOP_HALTED : COLDCELL_STOP_TIME);
    return halt;
}

TEST(the_library_has_the_headers_version)
{
    assert_int_equal(coldcell_api_version(), COLDCELL_API_VERSION);
}

TEST(memory_is_read_and_written_as_bytes_and_a_bad_range_is_refused)
{
    Coldcell *board = open_probe();
    uint32_t address = 0;
    uint32_t size = 0;
    uint32_t word = 0;

    assert_ok(coldcell_step(board, "expect: ready"));
    assert_ok(coldcell_symbol(board, "initialised", &address, &size));
    assert_ok(coldcell_read(board, COLDCELL_VIA_ORACLE, address, &word, size));
    assert_int_equal(word, 0x12345678);
    assert_ok(coldcell_write(board, COLDCELL_VIA_DEBUG, address, "\0\1", 2));
    assert_ok(coldcell_step(board, "[read: {at: initialised, into: a}, assert: a == '00013412']"));
    assert_int_equal(coldcell_read(board, COLDCELL_VIA_BUS, address, &word, 4),
                     COLDCELL_CHECK_FAILED);
    assert_int_equal(coldcell_read(board, COLDCELL_VIA_ORACLE, address, &word, SIZE_MAX),
                     COLDCELL_BAD_INPUT);
    assert_int_equal(coldcell_write(board, COLDCELL_VIA_ORACLE, address, &word, SIZE_MAX),
                     COLDCELL_BAD_INPUT);
    assert_int_equal(coldcell_read(board, (ColdcellVia)9, address, &word, 4), COLDCELL_BAD_INPUT);
    assert_int_equal(coldcell_symbol(board, "initialized", &address, NULL), COLDCELL_BAD_INPUT);
    assert_contains(coldcell_error(), "'initialised'");
}

TEST(each_machine_lists_its_memories_and_registers)
{
    Coldcell *nrf = open_board("bundled:guest/labs/nrf52840dk-poster.elf", "machine", "nrf52840dk");
    Coldcell *or1k = open_board("bundled:guest/or1200-victim.elf", "machine", "or1200");
    const ColdcellMemory *const *memory = coldcell_machine(nrf)->memories;
    uint64_t values[64];

    while ((*memory)->kind != COLDCELL_MEMORY_FLASH) {
        memory++;
    }
    assert_int_equal((*memory)->size, 1 << 20);
    assert_int_equal((*memory)->page_size, 4096);
    assert_ok(coldcell_write_register(nrf, "d1", 0x1122334455667788));
    assert_int_equal(register_of(nrf, "D1"), 0x1122334455667788);
    assert_int_equal(coldcell_write_register(nrf, "r0", UINT64_C(1) << 32), COLDCELL_BAD_INPUT);
    assert_int_equal(coldcell_read_register(nrf, "r31", values), COLDCELL_BAD_INPUT);

    assert_true(coldcell_machine(or1k)->is_big_endian);
    assert_string_equal(coldcell_machine(or1k)->registers[33]->name, "npc");
    assert_ok(coldcell_write_register(or1k, "pc", 0x2000));
    assert_ok(coldcell_read_registers(or1k, values, 35));
    assert_int_equal(values[33], 0x2000);
    assert_int_equal(coldcell_read_registers(or1k, values, 36), COLDCELL_BAD_INPUT);
}

TEST(a_breakpoint_halts_each_call_once_on_both_engines)
{
    for (const char *const *engine = (const char *[]){"qemu", "unicorn", NULL}; *engine; engine++) {
        Coldcell *board = open_board("probe.elf", "engine", *engine);
        const uint32_t echo = address_of(board, "echo");
        char text[16] = "";

        assert_int_equal(coldcell_add_breakpoint(board, COLDCELL_BREAK_EXECUTE, echo, 0),
                         COLDCELL_BAD_INPUT);
        assert_ok(coldcell_step(board, "[expect: ready, send: abc]"));
        assert_ok(coldcell_attach(board));
        assert_ok(coldcell_add_breakpoint(board, COLDCELL_BREAK_EXECUTE, echo, 0));
        assert_int_equal(next_halt(board, 0)->cause, COLDCELL_HALT_BREAKPOINT);
        assert_int_equal(register_of(board, "pc"), echo);
        assert_int_equal(next_halt(board, COLDCELL_RESUME_RETRIGGER)->cause,
                         COLDCELL_HALT_BREAKPOINT);
        assert_int_equal(register_of(board, "r0"), 'a');
        assert_int_equal(next_halt(board, 0)->cause, COLDCELL_HALT_BREAKPOINT);
        assert_int_equal(register_of(board, "r0"), 'b');
        assert_ok(coldcell_write_register(board, "r0", '!'));
        assert_int_equal(next_halt(board, COLDCELL_RESUME_SINGLE_STEP)->cause,
                         COLDCELL_HALT_BREAKPOINT);
        assert_int_not_equal(register_of(board, "pc"), echo);
        assert_ok(coldcell_remove_breakpoint(board, COLDCELL_BREAK_EXECUTE, echo, 0));
        assert_int_equal(next_halt(board, 0)->cause, COLDCELL_HALT_NONE);
        coldcell_receive(board, text, sizeof text - 1);
        assert_string_equal(text, "ready\r\na!c");
    }
}

TEST(a_watchpoint_outlasts_a_restore_and_ends_with_the_debugger)
{
    Coldcell *board = open_probe();
    const uint32_t ticks = address_of(board, "ticks");
    uint64_t snapshot = 0;
    uint32_t count = 0;

    assert_ok(
        coldcell_step(board, "[expect: ready, call: {function: start_ticks, args: [8000, 7]}]"));
    assert_ok(coldcell_save(board, &snapshot));
    assert_ok(coldcell_attach(board));
    assert_ok(coldcell_add_breakpoint(board, COLDCELL_BREAK_WRITE, ticks, 4));
    assert_ok(coldcell_restore(board, snapshot));
    for (uint32_t i = 0; i < 3; i++) {
        const ColdcellHalt *halt = next_halt(board, 0);

        assert_int_equal(halt->cause, COLDCELL_HALT_WATCHPOINT);
        assert_int_equal(halt->watch_kind, COLDCELL_BREAK_WRITE);
        assert_int_equal(halt->watch_address, ticks);
        assert_ok(coldcell_read(board, COLDCELL_VIA_DEBUG, ticks, &count, 4));
        assert_int_equal(count, i);
    }
    assert_ok(coldcell_detach(board));
    assert_ok(coldcell_step(board, "run: 5ms"));
}

TEST(a_fault_halts_the_board_and_says_why)
{
    Coldcell *board = open_probe();
    const ColdcellHalt *halt = NULL;

    assert_ok(coldcell_attach(board));
    assert_int_equal(next_halt(board, 0)->cause, COLDCELL_HALT_NONE);
    assert_ok(coldcell_halt(board));
    assert_ok(coldcell_halt_status(board, &halt));
    assert_int_equal(halt->cause, COLDCELL_HALT_REQUESTED);
    assert_ok(coldcell_send(board, "L", 1));
    halt = next_halt(board, 0);
    assert_int_equal(halt->cause, COLDCELL_HALT_FAULT);
    assert_contains(halt->message, "lock");
}

TEST(a_driven_pin_has_that_level_until_it_is_released)
{
    Coldcell *board = open_probe();
    ColdcellLevel level = COLDCELL_PIN_LOW;

    assert_ok(coldcell_drive_pin(board, "PC13", COLDCELL_PIN_HIGH));
    assert_ok(coldcell_step(board, "expect_pin: {PC13: high}"));
    assert_ok(coldcell_read_pin(board, "PC13", &level));
    assert_int_equal(level, COLDCELL_PIN_HIGH);
    assert_ok(coldcell_drive_pin(board, "PC13", COLDCELL_PIN_FLOATING));
    assert_ok(coldcell_read_pin(board, "PC13", &level));
    assert_int_equal(level, COLDCELL_PIN_FLOATING);
    assert_int_equal(coldcell_read_pin(board, "PZ1", &level), COLDCELL_BAD_INPUT);
    assert_int_equal(coldcell_drive_pin(board, "PC13", (ColdcellLevel)3), COLDCELL_BAD_INPUT);
}

TEST(console_bytes_are_received_once_and_unchanged)
{
    Coldcell *board = open_probe();
    char bytes[16];

    assert_ok(coldcell_send(board, "\0\xff\x1b", 3));
    assert_ok(coldcell_run(board, 10000000, 0, NULL, NULL));
    assert_int_equal(coldcell_receive(board, bytes, 7), 7);
    assert_int_equal(coldcell_receive(board, bytes, sizeof bytes), 3);
    assert_memory_equal(bytes, "\0\xff\x1b", 3);
    assert_int_equal(coldcell_receive(board, bytes, sizeof bytes), 0);
}

static bool resume_when_halted(void *board, ColdcellInput input)
{
    assert_int_equal(coldcell_needs_input(board), input == COLDCELL_INPUT_NEEDED);
    if (input == COLDCELL_INPUT_NEEDED) {
        assert_ok(coldcell_resume(board, 0));
    }
    return !coldcell_needs_input(board);
}

TEST(a_poll_callback_can_keep_a_halted_run_going)
{
    Coldcell *board = open_probe();
    ColdcellStop stop = COLDCELL_STOP_IDLE;

    assert_ok(coldcell_attach(board));
    coldcell_on_poll(board, resume_when_halted, board);
    assert_ok(coldcell_run(board, 0, 0, "ready", &stop));
    assert_int_equal(stop, COLDCELL_STOP_MATCH);
}

TEST(a_slice_leaves_the_check_of_health_for_later)
{
    Coldcell *board = open_probe();

    assert_ok(coldcell_step(board, "expect: ready"));
    assert_ok(coldcell_check_health(board));
    assert_ok(coldcell_send(board, "F", 1));
    assert_ok(coldcell_run_slice(board, 500000, NULL));
    assert_int_equal(coldcell_check_health(board), COLDCELL_CANNOT_RUN);
    assert_contains(coldcell_error(), "fault");
}

TEST(the_interrupt_flag_ends_a_long_step)
{
    static const volatile sig_atomic_t is_set = true;
    Coldcell *board = open_probe();

    coldcell_set_interrupt_flag(board, &is_set);
    assert_int_equal(
        coldcell_step(board, "repeat: {times: 1000000, steps: [power_cycle: 1s, run: 1s]}"),
        COLDCELL_CANNOT_RUN);
    assert_string_equal(coldcell_error(), "interrupted");
}

TEST(a_device_gives_its_counters)
{
    Coldcell *board = open_board("bundled:guest/or1200-victim.elf", "machine", "or1200");
    const char *text = NULL;

    assert_ok(coldcell_run(board, 1000000, 0, NULL, NULL));
    assert_ok(coldcell_counters(board, &text));
    assert_contains(text, "cycles");
}

TEST(discarding_a_board_stores_nothing)
{
    ColdcellOptions *options = options_for("probe.elf");
    Coldcell *board = NULL;

    coldcell_options_set(options, "state", "s");
    assert_ok(coldcell_open(options, &board));
    coldcell_discard(board);
    assert_false(g_file_test("s", G_FILE_TEST_EXISTS));
}

TEST(a_whole_scenario_gives_a_tally)
{
    ColdcellOptions *options = options_for("seeds.elf");
    ColdcellTally tally;

    write_scenario("probe.elf", "parameters: {word: x}\nsweep: {n: 1..3}\ntrials: 2\n"
                                "steps: [expect: '${word}', assert: '${n} > 1']");
    coldcell_options_set_parameter(options, "word", "cold");
    assert_int_equal(coldcell_test("s.yaml", options, 2, &tally), COLDCELL_CHECK_FAILED);
    assert_int_equal(tally.passed, 4);
    assert_int_equal(tally.failed, 2);
}

/* Stops at trial 5, if trial 4 was run. */
static bool note_trial(void *notes, const ColdcellTrial *trial)
{
    g_autofree char *parameters = g_strjoinv(" ", (char **)trial->parameters);
    g_autofree char *records = g_strjoinv(" ", (char **)trial->records);

    g_string_append_printf(notes, "%u: %s; %s; %d %s\n", (unsigned)trial->number, parameters,
                           records, trial->status, trial->step);
    assert_contains(trial->replay, text_of(" --trial %u", (unsigned)trial->number));
    assert_true(trial->stats.instructions > 0);
    return trial->number < 5 || !strstr(((GString *)notes)->str, "4: ");
}

TEST(a_callback_gets_each_trial_in_order_and_can_stop_the_campaign)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    ColdcellCampaign campaign = {sizeof campaign, 2, .max_trials = 1, .on_trial = note_trial,
                                 .context = notes};
    const ColdcellOptions *options = options_for("probe.elf");
    ColdcellTally tally;

    write_scenario("probe.elf",
                   "sweep: {n: 1..3}\ntrials: 2\n"
                   "steps: [expect: ready, record: {twice: '2 * ${n}'}, assert: '${n} != 2']");
    assert_int_equal(coldcell_run_campaign("s.yaml", options, &campaign, &tally),
                     COLDCELL_CHECK_FAILED);
    assert_string_equal(notes->str, "1: n 1; twice 2; 0 \n3: n 2; twice 4; 1 assert\n"
                                    "5: n 3; twice 6; 0 \n");
    campaign.max_trials = 0;
    assert_int_equal(coldcell_run_campaign("s.yaml", options, &campaign, NULL),
                     COLDCELL_CANNOT_RUN);
    assert_lacks(notes->str, "6: ");
    campaign.size = 0;
    assert_int_equal(coldcell_run_campaign("s.yaml", options, &campaign, NULL), COLDCELL_BAD_INPUT);
    campaign.size = offsetof(ColdcellCampaign, on_trial);
    campaign.only_trial = 6;
    assert_ok(coldcell_run_campaign("s.yaml", options, &campaign, &tally));
    assert_int_equal(tally.passed, 1);
    assert_lacks(notes->str, "6: ");
}

static bool count_trial(void *count, G_GNUC_UNUSED const ColdcellTrial *trial)
{
    return ++*(uint64_t *)count;
}

TEST(an_audit_gives_a_verdict_for_each_threat_and_attack)
{
    const char *const threats[] = {"bundled:scenarios/threats/t1-read-key.yaml", NULL};
    ColdcellOptions *options =
        scratch(coldcell_options_new(), (GDestroyNotify)coldcell_options_free);
    uint64_t trials = 0;
    const ColdcellCampaign campaign = {sizeof campaign, 1, .on_trial = count_trial,
                                       .context = &trials};
    const ColdcellAttack *attack = NULL;
    ColdcellAudit *audit = NULL;

    assert_int_equal(coldcell_audit(options, threats, NULL, &audit), COLDCELL_BAD_INPUT);
    assert_null(audit);
    coldcell_options_set(options, "target", "bundled:scenarios/targets/m3-weak.yaml");
    assert_int_equal(coldcell_audit(options, threats, &campaign, &audit), COLDCELL_CHECK_FAILED);
    scratch(audit, (GDestroyNotify)coldcell_audit_free);
    assert_int_equal(audit->verdict, COLDCELL_VULNERABLE);
    assert_int_equal(audit->threats[0]->verdict, COLDCELL_NOT_TESTED);
    assert_string_equal(audit->threats[1]->id, "T1");
    assert_int_equal(audit->threats[1]->verdict, COLDCELL_VULNERABLE);
    assert_null(audit->threats[7]);
    attack = audit->threats[1]->attacks[0];
    assert_string_equal(attack->file, "t1-read-key.yaml");
    assert_int_equal(attack->trials, trials);
    assert_in_range(attack->harmed, 1, trials);
    assert_contains(shell("%s", attack->replay).out, "count(harm) = 1");
    assert_null(audit->threats[1]->attacks[1]);
}
