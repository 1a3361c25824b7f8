/* coldcell sram analyze, fit, reproduce and profiles, on simulated dumps. */
#include "tests/support/program.h"

enum { FLEETS = IS_SANITIZED ? 1 : 3 };

static void dump_chips(void)
{
    output_of("for c in 1 2 3; do coldcell sram dump --chip $c --count 4 --out $c || exit; done");
}

static void check_refused(const char *command, const char *cause)
{
    const Ran ran = shell("%s", command);

    assert_status(ran, 2);
    assert_contains(ran.err, cause);
    assert_false(g_file_test("out", G_FILE_TEST_EXISTS));
}

TEST(every_band_of_the_paper_holds_for_several_seeds_and_fleets)
{
    for (uint32_t seed = 1; seed <= FLEETS; seed++) {
        json_t *claims = NULL;
        json_t *claim = NULL;
        const char *key = NULL;
        uint32_t bands = 0;

        output_of("coldcell sram reproduce --seed %u --chip %u --json r.json %s", seed,
                  1000 * seed - 999, seed == 1 ? "--html r.html" : "");
        claims = json_at(read_json("r.json"), "paper");
        json_object_foreach(claims, key, claim)
        {
            if (json_object_get(claim, "band")) {
                assert_between(json_real_value(json_at(claim, "ours")),
                               json_real_value(json_at(claim, "band/0")),
                               json_real_value(json_at(claim, "band/1")));
                bands++;
            }
        }
        assert_int_equal(bands, 14);
    }
    assert_string_equal(output_of("grep -c '<img' r.html"), "12\n");
}

TEST(the_json_has_the_promised_fields_and_no_path_and_is_the_same_on_every_path)
{
    static const char *const fields[] = {"hamming_weight", "intra_hd", "intra_min_entropy",
                                         "stable_cells",   "inter_hd", "inter_min_entropy"};
    const Ran ran = (dump_chips(), shell("coldcell sram analyze \"$PWD\"/1/ 2 3 --json -"));

    assert_status(ran, 0);
    assert_contains(ran.err, "4 readouts are too few");
    assert_string_equal(ran.out, output_of("COLDCELL_SAMPLER=plain coldcell sram analyze 1 2 3 "
                                           "--json a.json >/dev/null; cat a.json"));
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        json_t *root = read_json("a.json");

        assert_between(json_real_value(json_at(root, fields[i])),
                       json_real_value(json_at(root, text_of("intervals/%s/0", fields[i]))) + 1e-6,
                       json_real_value(json_at(root, text_of("intervals/%s/1", fields[i]))) - 1e-6);
    }
    assert_lacks(output_of("coldcell sram analyze 1 --json - | sed '/\"blocks\"/,$d'"), "inter_hd");
}

TEST(the_html_report_stands_alone_and_keeps_names_as_text)
{
    const char *html = NULL;

    dump_chips();
    assert_lacks(
        output_of("mv 1 '<script>#g&\"\x1b[31m\t' && coldcell sram analyze '<'* 2 3 --html r.html"),
        "\x1b");
    html = read_file("r.html", NULL);
    assert_lacks(html, "<script");
    assert_lacks(html, "http");
    assert_contains(html, "&lt;script&gt;#g&amp;&quot;\\x1b[31m\\x09");
    assert_string_equal(output_of("grep -c 'src=\"data:image/png;base64,iVBOR' r.html"), "14\n");
}

TEST(the_smallest_and_the_emptiest_dumps_still_give_a_report)
{
    dump_chips();
    output_of("mkdir a b; head -c 4096 /dev/zero | tee a/1 a/2 >b/1");
    assert_contains(output_of("coldcell sram analyze a b --html r.html --json r.json"),
                    "No block is free");
    assert_contains(output_of("coldcell sram analyze 1/0001.bin --size 16 --html r.html"),
                    "One readout");
    check_refused("coldcell sram fit a --out out", "show no power-up values");
}

TEST(stray_files_are_passed_over_with_a_notice)
{
    const char *clean = (dump_chips(), output_of("coldcell sram analyze 1"));
    const Ran ran = shell("echo 'Board 1' | tee README >1/notes.txt; : >1/todo; mkdir 1/old; cp "
                          "2/0001.bin 1/.DS_Store; "
                          "cp seeds.elf 1/; mkfifo 1/pipe; coldcell sram analyze 1 README");

    assert_status(ran, 0);
    assert_string_equal(ran.out, clean);
    assert_contains(ran.err, "skipping 1/notes.txt");
    assert_contains(ran.err, "skipping 1/seeds.elf");
}

TEST(unequal_and_cut_dumps_are_refused_by_name_and_nothing_is_written)
{
    dump_chips();
    check_refused("truncate -s 60000 2/0003.bin; coldcell sram analyze 1 2 --json out",
                  "2/0003.bin has 60000 bytes, but 1/0001.bin has 65536");
    output_of("coldcell sram analyze 1 2 --size 32KiB");
    check_refused(": >3/0002.bin; coldcell sram fit 3 --out out", "3/0002.bin is empty");
    check_refused("coldcell sram analyze 1 --from 64KiB", "the part that is asked for needs");
    check_refused("mkdir all; mv 2 all; coldcell sram analyze all", "add /*");
    check_refused("coldcell sram analyze nowhere --html out", "nowhere: No such file");
    check_refused("coldcell sram analyze --json 1/*", "1/0001.bin is not a JSON report");
    check_refused("coldcell sram analyze 1 --json no/out", "its folder does not exist");
    check_refused("coldcell sram analyze 1 --failure-rate 2", "--failure-rate");
    check_refused("coldcell sram fit 1@cold --out out", "is not a temperature");
    check_refused("coldcell sram fit 1 1 --clone --out out", "takes one folder");
    check_refused("cp 3/0001.bin 1/9.bin; coldcell sram fit 1 --clone --out out",
                  "not all from one chip");
}

TEST(copies_and_mixed_up_folders_get_a_warning)
{
    const char *text =
        (dump_chips(), output_of("cp -r 1 again; cp 2/0001.bin 2/0001b.bin; cp 1/0001.bin 3/9.bin; "
                                 "coldcell sram analyze 1 2 3 again"));

    assert_contains(text, "again looks like the same chip as 1");
    assert_contains(text, "2: 1 of its readouts equal the one before");
    assert_contains(text, "3: 1 of its readouts are as far");
}

TEST(every_command_takes_a_clone_and_it_has_the_chips_cells_at_their_address)
{
    const char *said =
        output_of("coldcell sram dump --chip 77 --count 10 --temperature -10C --out real && "
                  "coldcell sram fit real@-10C --from 32KiB --clone --out c.yaml");

    assert_contains(said, "cannot determine");
    write_scenario("seeds.elf",
                   "profile: c.yaml\ntemperature: -10C\nsweep: {chip: 1..2}\nparameters: {real: "
                   "'00'}\nsteps:\n"
                   "- read: {at: 0x20008000, size: 2KiB, into: upper}\n- read: {at: 0x20004000, "
                   "size: 2KiB, into: lower}\n"
                   "- assert: hd(upper, '${real}') < 0.07 and hd(lower, '${real}') > 0.4\n");
    output_of("coldcell test s.yaml --set real=$(coldcell sram dump --chip 77 --seed 5 "
              "--temperature -10C --out new && "
              "od -An -v -tx1 -j 32768 -N 2048 new/0001.bin | tr -d ' \\n')");
    assert_contains(output_of("coldcell run seeds.elf --boots 1 --profile c.yaml"), "seed;");
    assert_string_equal(output_of("coldcell sram profiles c.yaml"), output_of("sed '$d' c.yaml"));
    check_refused(
        "coldcell sram fit real --address 0x20020000 --clone --out far.yaml >/dev/null && "
        "coldcell sram dump --profile far.yaml --out out",
        "past the end of m3's SRAM");
}

TEST(a_dump_in_text_can_be_replayed)
{
    output_of("coldcell sram dump --chip 4 --out a && od -Ax -tx4 a/0001.bin >a.txt && "
              "coldcell sram dump --sram a.txt --out b && cmp a/0001.bin b/0001.bin");
}
