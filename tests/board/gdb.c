/* The GDB server, under a real GDB and under bad packets. */
#include <unistd.h>

#include "emulator/util/text.h"
#include "tests/support/server.h"

static const char *start_server(const char *arguments)
{
    return start_run(text_of("%s --gdb 0", arguments), "waiting for GDB on 127.0.0.1:");
}

static const char *debug(const char *target, const char *port, const char *commands)
{
    return run_gdb("probe.elf", target, port, commands);
}

static void go_through_a_session(const char *arguments)
{
    const char *said = debug(
        "remote", start_server(arguments),
        "break main\ncontinue\nprint/x initialised\nset var kept = 0xfeedbeef\n"
        "watch ticks\ncall start_ticks(8000, 7)\ncontinue\nbacktrace\ndelete 2\n"
        "rwatch on_tick\ncontinue\ndelete 3\n"
        "monitor reset\nmaintenance flush register-cache\nprint kept == 0xfeedbeef\n"
        "monitor temperature -40C\nmonitor power cycle 100s\nmaintenance flush register-cache\n"
        "info symbol $pc\nprint kept == 0xfeedbeef\ncontinue\n"
        "next\nstep\nfinish\nprint weigh(1, 2, 3, 4, 5, 6)\nx/wx 0xe000ed00\nmonitor time\n"
        "monitor send X\ncontinue\n");

    assert_in_order(said, (const char *[]){"Breakpoint 1, main", "$1 = 0x12345678", "Old value = 0",
                                           "New value = 1", "#0  systick_handler",
                                           "<signal handler called>", "main ()",
                                           "Value = (void (* volatile)(void)) 0x0", "$2 = 1",
                                           "reset_handler in section", "$3 = 0",
                                           "Breakpoint 1, main", "console_print (", "654321",
                                           "0x411fc231", "100.0", "exited normally", NULL});
    assert_int_equal(run_status(), 0);
    assert_true(g_str_has_suffix(read_file("out", NULL), "ready\r\nleaving\n"));
}

TEST(a_session_goes_through_a_breakpoint_a_watchpoint_and_a_power_cycle)
{
    go_through_a_session("probe.elf");
}

TEST(so_does_one_on_unicorn)
{
    go_through_a_session("probe.elf --engine unicorn");
}

TEST(load_programs_a_blank_board_and_the_state_keeps_it)
{
    const char *said = debug("extended-remote", start_server("--state board --until ready"),
                             "load\ncompare-sections\nbreak main\nrun\ncontinue\n");

    assert_in_order(said, (const char *[]){"Loading section", "matched", "Breakpoint 1, main",
                                           "exited normally", NULL});
    assert_lacks(said, "MIS-MATCHED");
    assert_int_equal(run_status(), 0);
    assert_string_equal(output_of("coldcell run --state board --until ready"), "ready");
}

TEST(a_bkpt_halts_and_can_be_passed_and_a_lock_up_is_shown)
{
    const char *said =
        debug("remote", start_server("probe.elf --step 'send: BL'"), "continue\ncontinue\nkill\n");

    assert_in_order(said, (const char *[]){"SIGTRAP", "meet_bkpt", "locked up at lock_up+",
                                           "SIGSEGV", "killed", NULL});
    assert_int_equal(run_status(), 0);
    assert_contains(read_file("out", NULL), "past it");
}

TEST(breakpoints_and_steps_change_nothing_about_the_run)
{
    const Ran alone = shell("coldcell run seeds.elf --boots 3 --stats");

    debug("remote", start_server("seeds.elf --boots 3 --stats"),
          "file seeds.elf\nstepi 50\nawatch *(int *)0x40013804\ncontinue\ndelete\nbreak "
          "board_standby\ncontinue\ncontinue\ndetach\n");
    assert_int_equal(run_status(), 0);
    assert_string_equal(read_file("out", NULL), alone.out);
    assert_contains(read_file("err", NULL),
                    text_of("%.*s", (int)(strstr(alone.err, "virtual") - alone.err), alone.err));
}

static const char *framed(const char *body)
{
    uint8_t sum = 0;

    for (const char *at = body; *at; at++) {
        sum += (uint8_t)*at;
    }
    return text_of("$%s#%02x", body, sum);
}

static const char *next_packet(int gdb)
{
    const char *reply = strchr(receive_until(gdb, "#..$"), '$') + 1;

    return text_of("%.*s", (int)strlen(reply) - 3, reply);
}

static const char *ask(int gdb, const char *body)
{
    send_text(gdb, framed(body));
    return next_packet(gdb);
}

/* Returns the answer that follows any lines of text. */
static const char *monitor(int gdb, const char *command)
{
    const char *reply =
        ask(gdb, text_of("qRcmd,%s", (char *)scratch(text_hex(command, strlen(command)), g_free)));

    while (reply[0] == 'O' && reply[1] != 'K') {
        reply = next_packet(gdb);
    }
    return reply;
}

TEST(malformed_packets_get_an_error_and_leave_the_board_running)
{
    static const char *const malformed[] = {
        "m",
        "m20000000",
        "m20000000,",
        "m20000000,ffffffff",
        "m120000000,4",
        "mzz,4",
        "M20000000,4:00",
        "M20000000,1:zz",
        "X20000000,2:a",
        "X20000000,1:}",
        "G00",
        "gx",
        "p99",
        "P0=1",
        "P40=00000000",
        "Z9,0,2",
        "Z2,ffffffff,4",
        "Z2,0,0",
        "z0",
        "cq",
        "vCont;x",
        "vFlashErase:20000000,4",
        "vFlashErase:8000000,ffffffff",
        "vFlashWrite:zz",
        "qRcmd,0",
        "qRcmd,0a2d",
        "kx",
        "qXfer:features:read:target.xml:ffff,1",
        "qXfer:features:read:../x:0,1",
    };
    const char *port = start_server("probe.elf");
    const int gdb = connect_to(port);

    send_text(gdb, framed("c"));
    assert_string_equal(receive_until(gdb, "."), "+");
    for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++) {
        assert_string_equal(text_of("%s %s", malformed[i], ask(gdb, malformed[i])),
                            text_of("%s E01", malformed[i]));
    }
    assert_string_equal(ask(gdb, text_of("m%0100000d,4", 0)), "E01");
    assert_string_equal(ask(gdb, "m30000000,4"), "E02");
    assert_string_equal(ask(gdb, "yUnknown"), "");
    assert_string_equal(monitor(gdb, "flash probe.hex"), "E02");
    assert_string_equal(monitor(gdb, "temperature hot"), "E02");
    send_text(gdb, "noise$cut short$g#00");
    assert_string_equal(receive_until(gdb, "."), "-");
    assert_string_equal(monitor(gdb, "send X"), "OK");
    assert_string_equal(next_packet(gdb), "W00");
    assert_int_equal(run_status(), 0);
    close(gdb);
}

TEST(random_packets_are_all_answered)
{
    static const char *const starts[] = {
        "m", "M", "X", "p", "P", "G", "Z", "z", "qRcmd,", "vFlashWrite:", "vFlashErase:", "q"};
    static const char *const pieces[] = {"0",       "2",        "4",        ",",        ",",
                                         ":",       "=",        "}",        "ff",       "20000000",
                                         "8000000", "e000ed0c", "40013804", "ffffffff", "\xff"};
    const int gdb = connect_to(start_server("probe.elf"));
    GRand *random = test_random();

    for (uint32_t round = 0; round < 2000; round++) {
        const char *body = starts[g_rand_int(random) % G_N_ELEMENTS(starts)];

        for (uint32_t count = g_rand_int(random) % 7; count > 0; count--) {
            body = text_of("%s%s", body, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);
        }
        for (const char *reply = ask(gdb, body); reply[0] == 'O' && reply[1] != 'K';) {
            reply = next_packet(gdb);
        }
    }
    assert_string_equal(ask(gdb, "vKill;1"), "OK");
    assert_int_equal(run_status(), 0);
    close(gdb);
}

TEST(a_break_halts_a_sleeping_board_and_a_second_debugger_follows_the_first)
{
    const char *port = start_server("probe.elf --step 'supply: 0V'");
    int gdb = connect_to(port);

    close(gdb); /* as a check that the port is open does; that must not start the board */
    gdb = connect_to(port);
    send_text(gdb, framed("c"));
    send_text(gdb, "\x03");
    assert_true(g_str_has_prefix(next_packet(gdb), "O"));
    assert_true(g_str_has_prefix(next_packet(gdb), "T02"));
    assert_string_equal(ask(gdb, "m20000000,4"), "E02");
    assert_string_equal(monitor(gdb, "power on"), "OK");
    assert_string_equal(ask(gdb, "Z0,8000100,2"), "OK");
    close(gdb);
    gdb = connect_to(port);
    assert_string_equal(monitor(gdb, "send X"), "OK");
    send_text(gdb, framed("c"));
    assert_string_equal(next_packet(gdb), "W00");
    assert_int_equal(run_status(), 0);
    close(gdb);
}

TEST(read_out_protection_keeps_flash_from_gdb_but_not_sram)
{
    const int gdb = connect_to(start_server(
        "probe.elf --step 'write: {at: 0x1ffff800, bytes: 00ff}' --step 'reset: pin'"));

    assert_string_equal(ask(gdb, "m8000000,4"), "E02");
    assert_string_equal(ask(gdb, "m0,4"), "E02");
    assert_int_equal(strlen(ask(gdb, "m20000000,4")), 8);
    assert_true(g_str_has_prefix(ask(gdb, "c"), "O"));
    assert_true(g_str_has_prefix(next_packet(gdb), "T0b"));
    close(gdb);
}

TEST(it_listens_on_loopback_alone)
{
    const char *port = start_server("probe.elf");

    assert_string_equal(output_of("grep -h \":$(printf %%04X %s) 0*:0000 0A\" /proc/net/tcp* | awk "
                                  "'{print $2}' | cut -d: -f1",
                                  port),
                        "0100007F\n");
}

TEST(the_usual_monitor_commands_of_openocd_work)
{
    const char *said =
        debug("extended-remote", start_server("probe.elf"),
              "monitor arm semihosting enable\nmonitor adapter speed 4000\nmonitor reset halt\n"
              "monitor mww 0x20001000 0x11223344 2\nmonitor mwb 0x20001004 0xaa\n"
              "monitor mdw 0x20001000 2\nmonitor mdh 0x20001002\nmonitor reg r3 0x77\n"
              "monitor flash banks\nmonitor flash erase_address 0x08000800 2048\nx/wx 0x08000800\n"
              "monitor stm32f1x mass_erase 0\nx/wx 0x08000000\nmonitor shutdown\n");

    assert_in_order(said, (const char *[]){"0x20001000: 11223344 112233aa", "0x20001002: 1122\n",
                                           "r3: 0x00000077", "at 0x08000000, size 0x00080000",
                                           "0xffffffff", "erased 524288", "0xffffffff", NULL});
    assert_int_equal(run_status(), 0);
}

TEST(the_threads_of_each_kernel_are_listed_with_their_own_stacks)
{
    static const char *const kernels[] = {"freertos", "zephyr", "riot"};

    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        const char *firmware = text_of(BUILD_FOLDER "/tests/guests/threads-%s.elf", kernels[i]);
        const char *said = NULL;

        /* For the second, only GDB has the symbols. */
        output_of("arm-none-eabi-objcopy %s %s board.elf", i == 1 ? "--strip-all" : "", firmware);
        said = run_gdb(firmware, "remote", start_server("board.elf"),
                       "info threads\nbreak write_log\ncontinue\ncontinue\ninfo threads\n"
                       "thread apply all backtrace 2\ndelete\nnext\nkill\n");
        assert_in_order(said,
                        (const char *[]){"* 1    Thread 1 ", "hit Breakpoint 1, write_log",
                                         "(logger, running, priority 1)",
                                         "(sensor, blocked, priority 3)", "in sense (mark=41)",
                                         "in keep_log (mark=42)", "turns += mark", NULL});
        assert_int_equal(run_status(), 0);
    }
}

TEST(zephyrs_threads_are_found_among_its_variables_if_it_keeps_no_list_and_in_a_trial_too)
{
    static const char firmware[] = BUILD_FOLDER "/tests/guests/threads-unlisted.elf";
    const char *said = NULL;

    write_scenario(firmware, "steps: [run: 1ms]\n");
    start_command("test s.yaml --gdb 0");
    said = run_gdb(firmware, "remote", wait_for_word("waiting for GDB on 127.0.0.1:"),
                   "break write_log\ncontinue\ninfo threads\nthread apply all backtrace 2\n");
    assert_in_order(said,
                    (const char *[]){"(threads, running, priority 1)",
                                     "(threads, blocked, priority 3)", "in sense (mark=41)", NULL});
    assert_lacks(said, "z_main_thread");
    assert_int_equal(run_status(), 0);
}
