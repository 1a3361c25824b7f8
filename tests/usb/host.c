/* The USB host and its steps, with a whole device on each chip. */
#include "tests/usb/gadget.h"

TEST(the_serial_port_is_a_console_through_resets_power_cuts_and_plugging)
{
    FOR_EACH_BOARD(board)
    {
        assert_passes(*board, "- send: \"early\\n\"\n- expect: 'application=-\\nearly'\n"
                              "- send: {from: 'noise(1, 500)'}\n- expect: '[0-9a-f]{1000}'\n"
                              "- send: {bytes: 00ff1b0d}\n- expect: {bytes: 00ff1b0d}\n"
                              "- reset: pin\n- expect: application\n"
                              "- power_cycle: 1s\n- expect: application\n"
                              "- usb: unplug\n- expect_usb: none\n- send: queued\n- run: 1s\n"
                              "- usb: plug\n- expect: 'application=-\\nqueued'\n"
                              "- usb: reset\n- expect: application\n"
                              "- usb_serial: {baud: 1200, dtr: false}\n- expect: application");
    }
}

TEST(a_silent_console_suggests_usb_and_init_finds_it)
{
    FOR_EACH_BOARD(board)
    {
        const char *firmware = text_of("--machine %s " GUESTS "%s-gadget.elf", *board, *board);
        const Ran ran = shell("coldcell run %s", firmware);

        assert_status(ran, 0); /* by itself, as an idle bus has no events */
        assert_contains(ran.err, "enumerated 1209:0001, with cdc, hid, storage, dfu");
        assert_contains(ran.err, "give --option console=usb");
        assert_string_equal(output_of("echo hi | coldcell run %s --option console=usb", firmware),
                            "application=-\nhi\n");
        assert_lacks(shell("coldcell run %s --option usb=unplugged --time 1s", firmware).err,
                     "enumerated");
        output_of("coldcell init %s && coldcell test %s-gadget-test.yaml", firmware, *board);
        assert_contains(read_file(text_of("%s-gadget-test.yaml", *board), NULL), "console: 'usb'");
    }
}

TEST(a_packet_from_just_before_an_exit_arrives)
{
    assert_contains(
        output_of("printf '#bye' | coldcell run " GUESTS "m3-gadget.elf --option console=usb"),
        "#bye");
}

TEST(the_serial_port_can_be_used_beside_another_console)
{
    write_scenario(GUESTS "m3-gadget.elf",
                   "steps:\n- {send: hi, port: usb}\n- {expect: hi, port: usb}");
    assert_lacks(output_of("coldcell test s.yaml"), "console=usb");
    write_scenario(GUESTS "m3-gadget.elf",
                   "steps:\n- usb_read: {endpoint: 0x81, matches: application}\n"
                   "- usb_write: {endpoint: 1, from: 'noise(1, 100)'}\n"
                   "- usb_read: {endpoint: 1, size: 200, into: echo}\n"
                   "- assert: echo == noise(1, 100)");
    output_of("coldcell test s.yaml");
}

TEST(steps_check_descriptors_and_make_any_request)
{
    FOR_EACH_BOARD(board)
    {
        assert_passes(
            *board,
            "- expect_usb: {id: '1209:0001', has: [hid, dfu], product: ^Gadget$, into: it}\n"
            "- assert: it.product == 'Gadget' and it.id == '1209:0001'\n"
            "- usb_control: {type: 0x80, request: 6, value: 0x200, size: 255, into: whole}\n"
            "- assert: whole == it.configuration\n"
            "- usb_control: {type: 0x80, request: 6, value: 0x100, size: 2, equals: '1201'}\n"
            "- usb_control: {type: 0xc0, request: 1, size: 4, stalls: true}\n"
            "- usb_control: {type: 0x21, request: 9, index: 3, bytes: beef}\n"
            "- expect_hid: beef\n"
            "- hid_send: {id: 7, bytes: '01'}\n- expect_hid: {interface: 3, into: report}\n"
            "- assert: report[0:1] == hex(7)");
    }
}

TEST(a_step_that_gets_something_else_fails_and_says_what)
{
    assert_contains(gadget_failure("- expect_usb: 1209:0002", 1), "the device is 1209:0001");
    assert_contains(gadget_failure("- expect_usb: {product: Widget}", 1), "such a USB device");
    assert_contains(gadget_failure("- usb: unplug\n- expect_usb: any", 1),
                    "the cable is unplugged");
    assert_contains(gadget_failure("- usb_control: {type: 0x40, request: 1}", 1),
                    "the device stalls it");
    assert_contains(gadget_failure("- usb_control: {type: 0, request: 3, stalls: true}", 1),
                    "accepts it");
    assert_contains(gadget_failure("- usb_read: {endpoint: 0x82}", 1),
                    "does not finish it in time");
    assert_contains(gadget_failure("- usb_write: {endpoint: 5}", 1), "an endpoint 0x05");
    assert_contains(gadget_failure("- hid_send: '0102'\n- expect_hid: '0103'", 1),
                    "last other one was 0102");
    assert_contains(gadget_failure("- usb_copy_from: {name: info.txt, matches: Widget}", 1),
                    "Gadget");
    assert_contains(gadget_failure("- usb_copy_from: none.txt", 1), "no such file");
    assert_contains(gadget_failure("- usb_copy_to: {name: big, from: 'noise(1, 9000)'}", 1),
                    "drive is full");
    assert_contains(
        gadget_failure("- expect_usb: any\n- write: {at: is_write_protected, bytes: '01'}\n"
                       "- usb_copy_to: {name: a, text: b}",
                       1),
        "write-protected");
}

TEST(mistakes_in_steps_are_found_before_anything_runs)
{
    write_file("empty.bin", "");
    assert_contains(gadget_failure("- expect_usb: 12:34", 2), "s.yaml:6:15: '12:34' is not an ID");
    assert_contains(gadget_failure("- usb_control: {type: 0x80, request: 6, bytes: '00'}", 2),
                    "takes no 'bytes'");
    assert_contains(gadget_failure("- usb_read: {endpoint: 0x90}", 2), "0x81 to 0x8f");
    assert_contains(gadget_failure("- usb_copy_to: {text: a}", 2), "'name' is missing");
    assert_contains(gadget_failure("- usb_copy_to: {text: a, name: 'a:b'}", 2),
                    "cannot be the name");
    assert_contains(gadget_failure("- usb_copy_to: none.uf2", 2), "none.uf2");
    assert_contains(gadget_failure("- dfu_download: empty.bin", 2), "empty.bin: the file is empty");
    assert_contains(gadget_failure("- can_send: {id: 0x800, extended: false}", 2), "over 0x7ff");
    assert_contains(test_guest("nrf52840dk", "gadget", "steps: [can_send: 1]", "").err,
                    "has no CAN");
}

TEST(a_wrong_descriptor_is_a_guest_error_that_strict_fails)
{
    const char *steps =
        "steps:\n- run: 10ms\n- write: {at: configuration+4, bytes: '04'}\n- expect_usb: any";
    const Ran strict = test_guest("m3", "gadget", steps, "--strict");

    assert_status(strict, 1);
    assert_contains(strict.out,
                    "guest error: USB_HOST: the configuration's bNumInterfaces is 4, but it has 5");
    assert_contains(
        gadget_failure(
            "- run: 10ms\n- write: {at: device_descriptor+7, bytes: '30'}\n- expect_usb: any", 1),
        "bMaxPacketSize0 is 48");
}

/* The host keeps the packets that it polls for, and has no room for ones of 1,023 bytes. */
TEST(an_endpoint_that_is_declared_again_as_isochronous_is_not_polled)
{
    assert_passes("m3", "- expect: application");
    assert_contains(
        gadget_failure("- run: 10ms\n- write: {at: configuration+70, bytes: '8101ff03'}\n"
                       "- expect_usb: any\n- {expect: application, within: 1s}",
                       1),
        "the console to match");
}

TEST(bytes_and_an_expression_are_sent_as_one)
{
    assert_passes("m3", "- hid_send: {bytes: be, from: 'hex(0xef)'}\n- expect_hid: beef");
}

TEST(a_suspended_device_sleeps_until_it_or_the_host_resumes)
{
    FOR_EACH_BOARD(board)
    {
        assert_passes(
            *board,
            "- expect: application\n- usb: suspend\n- send: late\n- run: 1s\n- usb: resume\n"
            "- expect: late\n- usb_serial: {baud: 300}\n- usb: suspend\n- run: 15ms\n"
            "- {expect_usb: any, within: 15ms}\n- send: woken\n- expect: woken");
    }
    assert_contains(gadget_failure("- usb: suspend\n- expect_usb: any", 1), "the bus is suspended");
}

TEST(with_a_fixed_pull_up_the_host_misses_a_reset_but_not_a_power_cut)
{
    const Ran missed =
        test_guest("m3", "gadget", "steps: [expect: application, reset: pin, expect: application]",
                   "--option usb_pull_up=fixed");
    const Ran seen = test_guest(
        "m3", "gadget", "steps: [expect: application, power_cycle: 1s, expect: application]",
        "--option usb_pull_up=fixed");

    assert_status(missed, 1);
    assert_contains(missed.out, "restarts without leaving the bus");
    assert_status(seen, 0);
}

TEST(files_go_to_and_from_the_drive)
{
    write_file("A long name.text", text_of("%3000s", "end"));
    FOR_EACH_BOARD(board)
    {
        assert_passes(
            *board,
            "- usb_copy_to: A long name.text\n- usb_copy_to: {name: info.txt, text: changed}\n"
            "- usb_copy_from: {name: a long name.text, file: A long name.text}\n"
            "- usb_copy_from: {name: INFO.TXT, matches: ^changed$}");
    }
}

TEST(an_application_that_is_sent_as_uf2_or_by_dfu_starts)
{
    write_application('2', 256);
    FOR_EACH_BOARD(board)
    {
        assert_passes(*board,
                      "- expect: application=-\n- usb_copy_to: app.uf2\n- expect: application=2");
        assert_passes(
            *board, "- expect: application=-\n- dfu_download: app.bin\n- expect: application=2\n"
                    "- dfu_upload: {size: 256, into: back}\n- assert: back[252:253] == hex(0x32)");
    }
    assert_contains(gadget_failure("- dfu_download: {file: app.bin, alt: 1}", 1),
                    "its settings are 0 to 0");
}

TEST(dfuse_starts_at_the_first_page_that_can_be_written)
{
    const char *as_dfuse = "- run: 10ms\n- write: {at: configuration+123, bytes: 1a}\n";

    write_application('3', 256);
    assert_passes(
        "m3", text_of("%s- dfu_download: app.bin\n- expect: application=3\n- reset: pin\n%s"
                      "- dfu_upload: {size: 256, into: back}\n- assert: back[252:253] == hex(0x33)",
                      as_dfuse, as_dfuse));
    assert_contains(
        gadget_failure(text_of("%s- dfu_download: {file: app.bin, address: 0xf80}", as_dfuse), 1),
        "no page that can be written at 0x00001000");
}

TEST(firmware_with_addresses_is_downloaded_as_its_bytes)
{
    write_application('4', 64);
    output_of(
        "arm-none-eabi-objcopy -I binary -O ihex --change-addresses 0x0807f000 app.bin app.hex");
    assert_passes("m3", "- dfu_download: app.hex\n- expect: application=4");
}

static const char *tshark(const char *arguments)
{
    return output_of("tshark -r out.pcapng %s", arguments);
}

TEST(tshark_dissects_a_capture_by_class_and_it_is_the_same_in_every_run)
{
    const char *steps =
        "steps:\n- send: hello\n- expect: hello\n- hid_send: '0102'\n- expect_hid: '0102'\n"
        "- usb_copy_from: info.txt\n- usb_copy_to: app.uf2\n- dfu_download: app.bin\n- expect_usb: "
        "any";

    write_application('2', 256);
    FOR_EACH_BOARD(board)
    {
        const char *summary = NULL;

        assert_int_equal(test_guest(*board, "gadget", steps, "--pcap out.pcapng").status, 0);
        assert_int_equal(
            test_guest(*board, "gadget", steps, "--pcap again.pcapng --option engine=unicorn")
                .status,
            0);
        output_of("cmp out.pcapng again.pcapng");
        summary = tshark(
            "-T fields -e frame.protocols -e _ws.col.Info -e _ws.malformed -e _ws.expert.message");
        assert_lacks(summary, "alformed");
        assert_contains(summary, "SET LINE CODING");
        assert_contains(summary, "GET DESCRIPTOR Response HID Report");
        assert_contains(summary, "SCSI: Write(10)");
        assert_contains(summary, "usbdfu");
    }
}

TEST(a_script_exchanges_can_frames_with_the_guest_and_tshark_reads_them)
{
    const char *steps = "steps:\n- can: {bitrate: 500000}\n- can_send: {id: 0x123, bytes: c0ffee}\n"
                        "- expect_can: {id: 0x124, bytes: c0ffee}\n"
                        "- can_send: {id: 0x1abcdef0, remote: true, size: 2}\n- expect_can: "
                        "{remote: true, into: it}\n"
                        "- assert: it.id == 0x1abcdef1";
    const Ran ran = test_guest("m3", "can-echo", steps, "--strict --pcap out.pcapng");

    assert_status(ran, 0);
    assert_string_equal(
        tshark("-T fields -e can.id -e can.flags.xtd -e can.flags.rtr -e can.len -e _ws.malformed"),
        "291\t0\t0\t3\t\n292\t0\t0\t3\t\n448585456\t1\t1\t2\t\n448585457\t1\t1\t2\t\n");
    assert_contains(
        test_guest("m3", "can-echo", "steps: [can_send: {id: 1, bytes: ab}, expect_can: 3]", "")
            .out,
        "the last other frame was 002#ab");
    assert_contains(test_guest("m3", "can-echo",
                               "steps: [can: {bitrate: 250000}, {can_send: 1, within: 9ms}]", "")
                        .out,
                    "the controller runs at 500000 bit/s");
}
