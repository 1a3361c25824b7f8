/* The power-cut examples of scenarios/faults/, each on a sample of its trials. */
#include "tests/support/program.h"

/* `edit` is for sed. */
static Ran run_sample(const char *name, uint32_t trials, const char *edit)
{
    return shell("sed '%s; s/^faults:/&\\n  sample: %u/' '" SOURCE_FOLDER
                 "/scenarios/faults/%s.yaml' "
                 ">s.yaml; coldcell test s.yaml --json r.json",
                 edit, trials, name);
}

static void assert_breaks(Ran ran, const char *evidence)
{
    g_auto(GStrv) lines = g_strsplit(ran.out, "\n", -1);
    const char *all = read_file("r.json", NULL);
    uint32_t replays = 0;

    assert_status(ran, 1);
    assert_contains(ran.out, evidence);
    for (char **line = lines; *line; line++) {
        const char *command = strstr(*line, "coldcell test ");

        if (command) {
            const char *alone = output_of("%s --json - | grep '\"trial\":'", command);

            assert_contains(alone, "\"status\": \"failed\"");
            assert_contains(all, g_strchomp(text_of("%s", alone)));
            replays++;
        }
    }
    assert_true(replays > 0);
}

TEST(the_naive_store_loses_its_setting)
{
    assert_breaks(run_sample("settings-naive", 20, ""), "first = '0'");
}

/* The last word that a record needs is write 5 or 6 on the nRF52840, and twice that on the M3. */
#define LAST_WORDS "s/cuts: 9/&, hit: 5..10/; s/^trials: 4/trials: 20/"

TEST(only_weak_cells_break_the_hasty_store)
{
    const Ran ran = run_sample("settings-hasty", 400, LAST_WORDS);

    assert_breaks(ran, "expected: again == first");
    assert_contains(ran.out, "weak cells");
}

TEST(the_sound_store_holds)
{
    assert_contains(run_sample("settings-sound", 100, "").out, "200 of 200 trials passed");
    assert_contains(run_sample("settings-sound", 100, LAST_WORDS).out, "200 of 200 trials passed");
}

TEST(the_naive_bootloader_is_bricked)
{
    assert_breaks(run_sample("update-naive", 20, ""), "slot_install (update_slot.c:");
}

TEST(the_sound_bootloader_holds_through_one_cut_or_two)
{
    static const char twice[] =
        "s/at: writes}/at: writes, hit: 1..6, then: {kind: power_cut, at: writes, after: 1..4}}/";

    assert_contains(run_sample("update-sound", 100, "").out, "100 of 100 trials passed");
    assert_contains(run_sample("update-sound", 100, twice).out, "100 of 100 trials passed");
}

TEST(shards_of_a_fault_campaign_merge_into_the_whole)
{
    static const char reports[] =
        "--json r.json --junit r.xml --html r.html; cat r.json r.xml r.html; rm r.*";

    run_sample("settings-naive", 30, "");
    output_of("for i in 1 2 3 4; do coldcell test s.yaml "
              "--shard $i/4 --json shard-$i || [ $? = 1 ] || exit; done");
    assert_string_equal(output_of("coldcell test s.yaml %s", reports),
                        output_of("coldcell merge shard-* %s", reports));
}
