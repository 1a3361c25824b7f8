/* Verdicts, and the reports that give them. */
#include "tests/support/targets.h"

#define NONCES "  nonce: {console: 'nonce (.*)'}\n  seed: seed\n  marker: none\n  key: none\n"
#define ONLY(attack) " --threats " THREATS_AT attack ".yaml"

/* A letter for each threat. */
static const char *verdicts(const char *path)
{
    json_t *root = read_json(path);
    GString *letters = g_string_new(NULL);

    for (int i = 0; i < 7; i++) {
        assert_string_equal(json_string_value(json_at(root, text_of("threats/%d/id", i))),
                            text_of("T%d", i));
        g_string_append_c(letters,
                          *json_string_value(json_at(root, text_of("threats/%d/verdict", i))));
    }
    return scratch(g_string_free(letters, FALSE), g_free);
}

TEST(the_weak_guest_falls_to_every_threat_and_each_replay_shows_the_harm)
{
    const Ran ran =
        shell("coldcell audit " DEMO_TARGET("m3-weak") " --chip 1 --trials 3 --json r.json");
    char **lines = scratch(g_strsplit(ran.out, "\n", -1), (GDestroyNotify)g_strfreev);
    uint32_t replays = 0;

    assert_status(ran, 1);
    assert_string_equal(verdicts("r.json"), "vvvvvvv");
    assert_contains(ran.out, "design = 'coldcell xorshift32'");
    assert_contains(ran.out, "seed_is_right = true");
    assert_contains(ran.out, "retention.median_time = 0.003 s");
    for (; *lines; lines++) {
        if (g_str_has_prefix(*lines, "  $ ")) {
            const Ran replay = shell("%s", *lines + 4);

            assert_status(replay, 1);
            assert_contains(replay.out, "count(harm) = 1");
            replays++;
        }
    }
    assert_in_range(replays, 15, 30);
}

TEST(the_hardened_guest_resists_all_but_the_debug_port_with_any_number_of_jobs)
{
    const char *out =
        output_of("coldcell audit " DEMO_TARGET("m3-hardened") " --jobs 1 --json 1.json");

    output_of("coldcell audit " DEMO_TARGET("m3-hardened") " --jobs 3 --json 3.json");
    assert_string_equal(verdicts("1.json"), "rvrrrrr");
    assert_string_equal(read_file("1.json", NULL), read_file("3.json", NULL));
    assert_lacks(read_file("1.json", NULL), SOURCE_FOLDER);
    assert_contains(out, "vulnerable (accepted)");
    assert_contains(out, "refused: flash is under read-out protection");
    /* No harm in 60 trials. */
    assert_between(json_real_value(json_at(read_json("1.json"), "threats/4/attacks/0/bound")),
                   0.0487, 0.0488);
}

TEST(a_threat_is_not_tested_when_the_target_or_the_board_lacks_what_it_needs)
{
    Ran ran;

    write_file("t.yaml", AUDITED("0", "  secure_seed: secure_seed\n"));
    ran = shell("coldcell audit t.yaml --trials 2 --json r.json");
    assert_status(ran, 1);
    assert_string_equal(verdicts("r.json"), "nvvnvvn");
    assert_contains(ran.out, "the target names no helper under 'assets'");
    assert_contains(ran.out, "the board lacks the option regulator=software");
    assert_contains(ran.out, "secure_cells=0x20008000:256");
}

TEST(firmware_that_halts_after_its_alarm_resists_and_one_that_just_hangs_is_not_tested)
{
    write_file("halts.yaml", AUDITED("2", NONCES));
    write_file("hangs.yaml", AUDITED("4", NONCES));
    shell("coldcell audit halts.yaml --json halts.json --threats " THREATS_AT
          "t5-overwrite-ram.yaml" ONLY("t5-overwrite-marker"));
    assert_string_equal(verdicts("halts.json"), "nnnnnrn");
    assert_contains(
        shell("coldcell audit hangs.yaml --json hangs.json" ONLY("t5-overwrite-ram")).out,
        "40 of 40 trials could not be run");
    assert_string_equal(verdicts("hangs.json"), "nnnnnnn");
    shell("coldcell audit halts.yaml --json part.json --shard 1/2" ONLY("t5-overwrite-ram"));
    assert_string_equal(verdicts("part.json"), "nnnnnun");
}

TEST(an_alarm_does_not_excuse_a_nonce_that_is_sent_again)
{
    write_file("t.yaml", AUDITED("16", NONCES));
    shell("coldcell audit t.yaml --trials 1 --json r.json" ONLY("t5-overwrite-ram"));
    assert_string_equal(verdicts("r.json"), "nnnnnvn");
}

TEST(test_fails_an_attack_that_does_harm_though_it_has_no_require)
{
    write_file("a.yaml", "coldcell: 1\nattack: {threat: T4, mitigation: none}\n"
                         "parameters: {harm: true}\nsteps: [record: {harm: '${harm}'}]");
    assert_int_equal(
        shell("coldcell test a.yaml --set harm=true --target " DEMO_TARGET("m3-weak")).status, 1);
    assert_int_equal(
        shell("coldcell test a.yaml --set harm=false --target " DEMO_TARGET("m3-weak")).status, 0);
}

TEST(an_attack_that_judges_nothing_or_runs_out_of_guesses_has_not_been_resisted)
{
    write_file("a.yaml", "coldcell: 1\nattack: {threat: T3, mitigation: none}\nsteps: [run: 1ms]");
    assert_contains(
        shell("coldcell audit " DEMO_TARGET("m3-weak") " --threats a.yaml --json r.json" ONLY(
                  "t0-key-search") " --set guesses=1")
            .out,
        "records no truth");
    assert_string_equal(verdicts("r.json"), "nnnnnnn");
}

TEST(a_congruential_generator_is_predicted_and_run_backwards)
{
    write_file("t.yaml", AUDITED("0", NONCES));
    assert_contains(shell("coldcell audit t.yaml --trials 2" ONLY("t3-predict-nonce")).out,
                    "generator = 'ranqd1'");
}

TEST(markup_and_escape_codes_stay_text_in_every_report)
{
    static const char *const files[] = {"r.html", "r.xml", "r.json", "r.csv", "r.txt"};

    write_file("t.yaml", AUDITED("8", NONCES) "name: \"<script>\\e[2J\"");
    shell("coldcell audit t.yaml --trials 1 --html r.html --junit r.xml --json r.json --csv "
          "r.csv" ONLY("t5-overwrite-ram") " > r.txt 2>&1");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *text = read_file(files[i], NULL);

        assert_true(g_utf8_validate(text, -1, NULL));
        assert_null(strpbrk(text, "\x1b\a\b\x9b"));
        if (i < 2) {
            assert_contains(text, "&lt;script&gt;alert(1)");
            assert_lacks(text, "<script");
        }
    }
    assert_string_equal(verdicts("r.json"), "nnnnnnn");
}

TEST(the_page_has_maps_and_junit_has_a_case_for_each_threat)
{
    json_t *cells = NULL;

    shell("coldcell audit " DEMO_TARGET(
        "m3-weak") " --trials 3 --html r.html --junit r.xml --json r.json" ONLY("t2-short-cut"));
    cells = json_at(read_json("r.json"), "threats/2/attacks/0/map/cells");
    assert_int_equal(json_array_size(cells), 4 * 14);
    assert_between(json_real_value(json_at(cells, "0/entropy")), 0, 0);
    assert_between(json_real_value(json_at(cells, "13/entropy")), 200, 600);
    assert_contains(read_file("r.html", NULL), "<caption>Boots with a wrong key");
    assert_contains(read_file("r.xml", NULL), "tests=\"7\"");
}

TEST(a_stored_board_is_audited_as_its_own_chip_and_left_as_it_was)
{
    output_of("coldcell run " BUILD_FOLDER
              "/guest/m3-hardened-enrol.elf --chip 7 --state b --until enrolled;"
              "cp -r b before; sed '/^enrol:/,/expect/d' " SOURCE_FOLDER
              "/scenarios/targets/m3-hardened.yaml > t.yaml");
    shell("coldcell audit t.yaml --state b --json r.json" ONLY("t0-entropy-left"));
    assert_string_equal(verdicts("r.json"), "rnnnnnn");
    output_of("diff -r b before");
}
