/* Several boards in one scenario. */
#include "tests/radio/nodes.h"
#include "tests/support/server.h"

/* a sends to b every 20 ms. */
#define PAIR(a, b, keys)                                                                           \
    "boards: {a: " a ", b: " b "}\n" keys "setup:\n" SET_UP("a", "010214") SET_UP("b", "02")

static const char *tshark(const char *arguments)
{
    return output_of("tshark -r out.pcapng %s", arguments);
}

TEST(each_kind_of_radio_hears_and_acknowledges_each)
{
    assert_passes("--strict", "sweep: {first: [m3, nrf52840dk], second: [m3, nrf52840dk]}\n" PAIR(
                                  "{machine: '${first}', firmware: '" NODE("${first}") "'}",
                                  "{machine: '${second}', firmware: '" NODE("${second}") "'}",
                                  "") "steps:\n"
                                      "- {board: a, never: lost}\n"
                                      "- {board: b, expect: 'got;0103(?<received>\\w+)\\n'}\n"
                                      "- {board: a, expect: 'sent;0103(?<sent>\\w+)\\n'}\n"
                                      "- assert: received == sent and len(sent) == 16\n");
}

TEST(tshark_finds_every_checksum_good_and_acknowledgements_on_time)
{
    const char *text = PAIR(DK, M3, "") "steps: [run: 50ms]\n";

    assert_passes("--pcap out.pcapng", text);
    /* 27 bytes take 864 us, and the AT86RF231 turns round in 192. */
    assert_string_equal(tshark("-T fields -e wpan.frame_type -e wpan.fcs_ok -e wpan-tap.ch_num"
                               " -e wpan.seq_no -E separator=, | tr '\\n' ' '"),
                        "0x0001,1,26,1 0x0002,1,26,1 0x0001,1,26,2 0x0002,1,26,2 "
                        "0x0001,1,26,3 0x0002,1,26,3 ");
    assert_string_equal(tshark("-Y wpan.frame_type==2 -T fields -e frame.time_delta | uniq"),
                        "0.001056000\n");
}

#define CROWD                                                                                      \
    "boards: {a: " M3 ", b: " DK ", c: " DK ", d: " M3                                             \
    "}\nlinks: [loss: 20%]\nsetup:\n" SET_UP("a", "010207") SET_UP("b", "020305")                  \
        SET_UP("c", "030407") SET_UP("d", "040105")

TEST(a_capture_is_the_same_whatever_the_focus_and_however_time_is_cut_up)
{
    assert_passes("--pcap 1.pcapng", CROWD "steps: [run: 200ms]\n");
    assert_passes(
        "--pcap 2.pcapng --focus d --jobs 2", CROWD
        "steps: [repeat: {times: 100, steps: [{board: b, run: 0.7ms}, {board: c, run: 1.3ms}]}]\n");
    assert_passes("--pcap 3.pcapng --seed 2", CROWD "steps: [run: 200ms]\n");
    output_of(
        "cmp 1.pcapng 2.pcapng && ! cmp 1.pcapng 3.pcapng && test $(wc -c < 1.pcapng) -gt 9000");
}

TEST(trials_differ_and_give_the_same_on_any_jobs_and_shards)
{
    assert_passes("--jobs 1 --csv 1.csv",
                  CROWD "- run: 10ms\ntrials: 6\nsteps:\n"
                        "- sniff: {for: 60ms, into: air}\n- record: {frames: air.count}\n"
                        "require: min(frames) < max(frames)\n");
    output_of("coldcell test s.yaml --jobs 3 --csv 3.csv && cmp 1.csv 3.csv");
    output_of("for i in 1 2; do coldcell test s.yaml --shard $i/2 --json $i.shard; done; "
              "coldcell merge 1.shard 2.shard --csv merged.csv && cmp 1.csv merged.csv");
}

TEST(links_shape_the_network_and_change_in_mid_run)
{
    assert_passes("", "boards: {a: " DK ", b: " M3 ", c: " DK "}\n"
                      "links: [level: none, between: [a, b], {between: [b, c], level: -90dBm}]\n"
                      "steps:\n" SET_UP("a", "010014") SET_UP("b", "0203000004")
                          SET_UP("c", "03") "- {board: b, expect: sent;0102}\n"
                                            "- link: {from: c, to: b, level: -110dBm}\n"
                                            "- {board: b, expect: lost;0103}\n"
                                            "- link: {between: [b, c], level: none}\n"
                                            "- {board: c, never: got;0104}\n"
                                            "- {board: b, expect: lost;0104}\n");
}

TEST(a_relay_that_loses_power_falls_silent_and_comes_back)
{
    assert_passes("", PAIR(M3, DK, "") "steps:\n"
                                       "- expect: sent\n"
                                       "- {board: b, supply: 0V}\n"
                                       "- expect: lost\n"
                                       "- {board: b, supply: 3V}\n"
                                       "- {board: b, expect: got}\n");
}

TEST(a_failure_names_its_board_and_shows_that_boards_console)
{
    Ran ran =
        test_scenario("", PAIR(M3, DK, "") "steps:\n- {board: b, never: got;0102}\n- run: 1s\n");

    assert_status(ran, 1);
    assert_contains(ran.out, "board b: ");
    assert_contains(ran.out, "got;0101");
    ran = test_scenario("", "boards: {a: " M3 ", b: {machine: m3, firmware: probe.elf}}\n"
                            "steps: [{board: b, expect: ready}, {board: b, send: L}, run: 1s]\n");
    assert_status(ran, 1);
    assert_contains(ran.out, "board b: ");
}

TEST(the_log_has_every_boards_lines_in_order_of_time)
{
    assert_passes("--log out.txt", PAIR(M3, DK, "") "steps: [run: 40ms]\n");
    assert_string_equal(output_of("cut -c16-26 out.txt | grep -v ready"),
                        "b: got;0101\na: sent;010\nb: got;0102\na: sent;010\n");
}

TEST(a_campaign_cuts_one_nodes_power_at_every_write_while_the_network_runs)
{
    const char *text = "boards: {a: " M3 ", b: " DK "}\nfocus: b\nsetup:\n" SET_UP("a", "01020001")
        SET_UP("b", "0200000008") "steps: [expect: got;0101, run: 200ms]\n"
                                  "faults:\n  inject: {kind: power_cut, at: writes, cuts: 3}\n  "
                                  "check: [{board: a, expect: '%s'}]\n";
    Ran ran = test_scenario("--json out.json", text_of(text, "sent;0103"));

    assert_status(ran, 0);
    assert_contains(ran.out, "6 faults: 6 no effect");
    ran = test_scenario("", text_of(text, "lost;0103"));
    assert_status(ran, 1);
    assert_contains(ran.out, "board a: ");
}

TEST(gdb_stops_all_boards_at_a_breakpoint_in_the_one_in_focus)
{
    write_file("s.yaml",
               "coldcell: 1\n" PAIR(M3, DK, "") "steps: [never: lost, expect: sent;0103]\n");
    start_command("test s.yaml --trial 1 --focus b --gdb 0");
    assert_contains(
        run_gdb(NODE("nrf52840dk"), "remote", wait_for_word("waiting for GDB on 127.0.0.1:"),
                "break console_print_bytes\ncontinue\ncontinue\nx/2xb bytes\ndelete\ncontinue\n"),
        "0x01\t0x02");
    assert_int_equal(run_status(), 0);
}

#define PROBE "{machine: m3, firmware: probe.elf}"

TEST(a_wire_carries_bytes_between_ports_of_one_baud_rate)
{
    const char *text = "boards: {a: %s, b: " PROBE "}\nwires: [{a: console, b: console}]\n"
                       "steps: [run: 5ms, {board: b, read: {at: 0x40013804, size: 1, into: it}},\n"
                       "        assert: hex(it) == '0a']\n";
    Ran ran = test_scenario("", text_of(text, M3));

    assert_status(ran, 0);
    ran = test_scenario("--strict", text_of(text, DK));
    assert_status(ran, 1);
    assert_contains(ran.out, "another baud rate");
}

#define ECHO "{machine: m3, firmware: " BUILD_FOLDER "/tests/guests/usb/m3-can-echo.elf}"

/* Each answers a frame with the next identifier. */
TEST(boards_on_one_can_bus_acknowledge_and_answer_each_other)
{
    assert_passes(
        "--pcap out.pcapng",
        "boards: {a: " ECHO ", b: " ECHO "}\nwires: [{a: can, b: can}]\nsteps:\n"
        "- run: 1ms\n- can: {node: true}\n- can_send: {id: 0x100, bytes: aa}\n- run: 5ms\n"
        "- {board: b, supply: 0V}\n- run: 1ms\n"
        "- can_send: {id: 0x200, bytes: bb}\n- can: {node: false}\n- run: 5ms\n"
        "- {board: b, supply: 3V}\n- run: 5ms\n"
        "- can: {node: true}\n- can_send: {id: 1, bytes: cc}\n");
    /* Two answers that are alike are one; and 0x201 is repeated until b is back. */
    assert_contains(tshark("-T fields -e can.id | tr '\\n' ' '"), "256 257 512 513 514 515 516 ");
}

TEST(mistakes_are_refused_with_their_place)
{
    static const char *const cases[][2] = {
        {"steps: [{board: bb, run: 1s}]", "3:17: unknown board 'bb'"},
        {"links: [{between: [a]}]\nsteps: [run: 1s]", "two or more"},
        {"links: [level: 70]\nsteps: [run: 1s]", "'70' is not a level"},
        {"steps: [link: {loss: 120%}]", "write 0% to 100%"},
        {"wires: [{a: usart9, b: console}]\nsteps: [run: 1s]", "unknown port 'usart9'"},
        {"wires: [{a: can, b: can}]\nsteps: [run: 1s]", "nrf52840dk has no CAN controller"},
        {"focus: c\nsteps: [run: 1s]", "unknown board 'c'"},
        {"steps: [send_frame: {channel: 5, bytes: '00'}]", "channels 11 to 26"},
        {"steps: [replay_frame: it]", "'into: it'"},
        {"steps: [ble_read: 2a]", "4 or 32 hex digits"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Ran ran =
            test_scenario("", text_of("boards: {a: " M3 ", b: " DK "}\n%s\n", cases[i][0]));

        assert_status(ran, 2);
        assert_contains(ran.err, cases[i][1]);
    }
}
