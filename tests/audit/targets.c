/* Target files: wrong ones, drafted ones, and the steps that use them. */
#include "tests/support/targets.h"

#define GUEST(name) BUILD_FOLDER "/guest/m3-" name ".elf"
#define HEAD "coldcell: 1\nmachine: m3\nfirmware: " BUILD_FOLDER "/tests/audited.elf\n"

TEST(a_wrong_target_gets_its_line_and_no_verdict)
{
    static const char *const cases[][3] = {
        {AUDITED("0", "  seed: sead"), "t.yaml:8:", "did you mean 'seed'"},
        {AUDITED("0", "  seed: {at: 0x30000000, size: 4}"), "t.yaml:8:", "no memory"},
        {AUDITED("0", "  seed: {at: 0x2000fffe, size: 4}"), "t.yaml:8:", "past the end"},
        {AUDITED("0", "  seed: 0x20000000"), "t.yaml:8:", "size"},
        {AUDITED("0", "  seed: {at: 0x20004000, size: 4}"), "t.yaml:8:", "has not written it"},
        {AUDITED("0", "  seed: {at: seed, when: main}"), "t.yaml:8:", "say 'when'"},
        {AUDITED("0", "  seed: {at: seed, when: board_reset}"), "t.yaml:8:", "never seen"},
        {AUDITED("0", "  seed: seed\n  key: {console: 'key (.*)'}"), "t.yaml:9:", "is not printed"},
        {AUDITED("0", "  nonce: {console: '(nonce)'}"), "t.yaml:8:", "nonce"},
        {AUDITED("0", "  helper: {memory: nor, at: 0, size: 36}"), "t.yaml:8:", "is blank"},
        {AUDITED("0", "  key_cells: {at: main, size: 4}"), "t.yaml:8:", "cells are in RAM"},
        {AUDITED("0", "  sede: seed"), "t.yaml:8:", "did you mean 'seed'"},
        {AUDITED("0", "  seed: seed\naccept: [T7]"), "t.yaml:9:", "T6"},
        {AUDITED("0", "  seed: seed\ncode: {offset: 7, repetitions: 3, generator: secure}"),
         "t.yaml:9:", "multiple of 3"},
        {AUDITED("0", "  seed: seed\nenrol:\n- run: 1ms\n- expect: enrolled"),
         "t.yaml:11:", "enrolment failed"},
        {HEAD "assets: {seed: seed}\nready: never", "t.yaml:5:", "never gets ready"},
        {HEAD "assets: {seed: seed}\nready: up\ncold_boot: wake", "t.yaml:6:", "no cold boot"},
        {HEAD "assets: {seed: seed}\nready: up\nalarm: nonce", "t.yaml:6:", "nobody attacks"},
        {AUDITED("0", "  seed: seed\n  seed_cells: 0x20004000:64"),
         "t.yaml:9:", "does not change 'seed'"},
        {AUDITED("0", "  seed: seed\n  marker: secure_seed:4"),
         "t.yaml:9:", "whatever 'marker' holds"},
        {AUDITED("0", "  seed: none\n  secure_seed: none\n  nonce: none"),
         "t.yaml:8:", "has a seed at"},
        {HEAD "steps: [run: 1ms]", "t.yaml:1:", "this is a scenario"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ran ran;

        write_file("t.yaml", cases[i][0]);
        ran = shell("coldcell audit t.yaml --json r.json");
        assert_status(ran, 2);
        assert_contains(ran.err, cases[i][1]);
        assert_contains(ran.err, cases[i][2]);
        assert_string_equal(ran.out, "");
        assert_false(g_file_test("r.json", G_FILE_TEST_EXISTS));
    }
}

TEST(a_target_reads_alike_with_a_bom_crlf_a_title_and_capitals)
{
    write_file("clean.yaml",
               HEAD "name: x\nready: up\nassets: {seed: seed, key: none}\naccept: [T0]\n");
    write_file("saved.yaml",
               "\xef\xbb\xbfMy target\r\n\r\nColdcell: 1\r\nName: x\r\nMachine: "
               "M3\r\nFirmware: " BUILD_FOLDER
               "/tests/audited.elf\r\nREADY: up\r\nAssets: {Seed: seed, Key: None}\r\nAccept: t0");
    shell("for t in clean saved; do coldcell audit $t.yaml --threats " THREATS_AT
          "t4-seed-left.yaml --json $t.json; done");
    assert_string_equal(read_file("saved.json", NULL), read_file("clean.json", NULL));
}

static const char *place_of(const char *elf, const char *symbol)
{
    return g_strchomp((char *)output_of("arm-none-eabi-nm %s | sed -n 's/ . %s$//p'", elf, symbol));
}

TEST(a_draft_finds_the_cells_the_code_and_the_alarm)
{
    const char *draft = output_of("coldcell draft " GUEST("weak") " --enrol " GUEST("weak-enrol"));

    assert_contains(draft,
                    text_of("seed_cells: 0x%s:128", place_of(GUEST("weak"), "puf_seed_cells")));
    assert_contains(
        draft, text_of("secure_cells: 0x%s:1024", place_of(GUEST("weak"), "puf_secure_cells")));
    assert_contains(draft,
                    text_of("key_cells: 0x%s:108", place_of(GUEST("weak"), "puf_key_cells")));
    assert_contains(draft, "code: {offset: 18, repetitions: 3, generator: xorshift32}");
    assert_contains(draft, "cold_boot: wake\nready: '^ready$'\nalarm: '^alarm;'");
    assert_contains(draft, "marker: puf_marker");
}

TEST(stripped_firmware_is_audited_with_no_target)
{
    Ran ran;

    output_of("arm-none-eabi-objcopy -O ihex " GUEST("weak") " app.hex");
    ran = shell("coldcell audit app.hex --enrol " GUEST(
        "weak-enrol") " --option regulator=software --chip 1 --trials 1 --brief");
    assert_status(ran, 1);
    assert_lacks(ran.out, "resisted");
    assert_lacks(ran.out, "not tested");
    assert_contains(ran.out, "T0 Reading the helper data             vulnerable");
    assert_contains(ran.out, "T6 Controlling the supply by software  vulnerable");
    assert_contains(shell("echo mine > t.yaml; coldcell draft app.hex --out t.yaml").err,
                    "already exists");
}

TEST(a_code_that_does_not_give_the_key_is_refused)
{
    const Ran ran =
        shell("sed 's/offset: 18, repetitions: 3/offset: 6, repetitions: 9/' " DEMO_TARGET(
            "m3-weak") " > t.yaml; coldcell audit t.yaml");

    assert_status(ran, 2);
    assert_contains(ran.err, "this code does not give the firmware's key");
}

TEST(firmware_with_no_puf_is_told_so)
{
    assert_contains(
        output_of("coldcell audit " BUILD_FOLDER "/tests/guests/probe.elf --json r.json"),
        "This firmware uses no PUF");
    assert_true(json_is_false(json_at(read_json("r.json"), "uses_puf")));
}

TEST(a_folder_of_scenarios_passes_over_targets_and_attacks_that_lack_one)
{
    write_file("t.yaml", AUDITED("0", "  seed: seed"));
    write_file("a.yaml",
               "coldcell: 1\nattack: {threat: T4, needs: [key], mitigation: x}\nsteps: [run: 1ms]");
    write_file("s.yaml",
               "coldcell: 1\ntarget: t.yaml\nsteps: [cold_boot: b, assert: b.seed != first.seed]");
    assert_contains(output_of("coldcell test ."), "1 attack was skipped");
    assert_contains(shell("coldcell test a.yaml").err, "needs a target");
    assert_contains(shell("coldcell test a.yaml --target t.yaml").err, "names no key");
    assert_contains(shell("coldcell test t.yaml").err, "this is a target");
}

TEST(a_point_does_not_start_from_the_board_of_one_with_another_capacitance)
{
    write_file("t.yaml", AUDITED("0", "  seed: seed"));
    write_file("s.yaml", "coldcell: 1\ntarget: t.yaml\nsweep: {capacitance: [0F, 100mF]}\n"
                         "steps: [read_time: now, record: {started: now}]");
    assert_string_equal(
        output_of("coldcell test s.yaml --jobs 1 --csv - | sed 's/.*,//' | uniq | wc -l"), "3\n");
}

TEST(if_set_until_and_hijack_steer_a_trial)
{
    write_file("t.yaml", AUDITED("0", "  seed: seed"));
    write_file("s.yaml", "coldcell: 1\ntarget: t.yaml\nsteps:\n"
                         "- set: {n: 0}\n"
                         "- repeat: {times: 9, until: n == 3, steps: [set: {n: n + 1}]}\n"
                         "- if: {that: n == 3, steps: [set: {m: 1}], else: [set: {m: 2}]}\n"
                         "- assert: n == 3 and m == 1\n"
                         "- reset: pin\n- hijack: [run: 1s]\n"
                         "- boot: warm\n"
                         "- assert: warm.repeated[0:4] == 'seed' and not warm.alarm\n");
    output_of("coldcell test s.yaml");
}
