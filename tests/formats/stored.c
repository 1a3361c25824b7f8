/* Samples that a release wrote. They are never written again; board/state.c opens the states. */
#include "tests/support/program.h"

#define STORED "'" SOURCE_FOLDER "/tests/stored'"

TEST(shards_of_format_1_merge_to_what_they_did)
{
    const Ran ran =
        shell("coldcell merge " STORED "/shard-1-?.json --json all.json --junit all.xml");
    const char *const program =
        "import json, sys\n"
        "def lacks(old, new):\n"
        "    if type(old) is dict: return any(k not in new or lacks(v, new[k]) for k, v in "
        "old.items())\n"
        "    if type(old) is list: return len(old) != len(new) or any(map(lacks, old, new))\n"
        "    return old != new and (old, new) != ('passed', 'undecided')\n"
        "sys.exit(lacks(*(json.load(open(name)) for name in sys.argv[1:])))\n";

    assert_status(ran, 1);
    assert_contains(ran.out, "9 of 12 trials passed");
    /* Its fault campaign was cut short by --trials, which is no pass. */
    assert_string_equal(json_string_value(json_at(read_json("all.json"), "scenarios/0/status")),
                        "failed");
    assert_string_equal(json_string_value(json_at(read_json("all.json"), "scenarios/1/status")),
                        "undecided");
    write_file("holds.py", program); /* a later report may have more fields */
    output_of("python3 holds.py " STORED "/result-1.json all.json");
}

TEST(a_shard_of_format_1_keeps_each_flag_of_its_replay_command)
{
    const Ran ran = shell("coldcell merge " STORED "/shard-1-flags.json");

    assert_status(ran, 1);
    assert_contains(ran.out, "the seed is 1916662801\n");
    assert_contains(ran.out,
                    " test flags.yaml --firmware app.elf --seed 1916662801 --temperature -5C "
                    "--option crystal=8MHz --check stack --set 'word=a b' --set chip=1 "
                    "--state kept --trial 1\n");
    assert_contains(ran.out, "word = 'a b'");
}

static const char *power_up_with(const char *profile)
{
    return output_of("rm -rf d; coldcell sram dump --count 1 --out d --profile " STORED
                     "/%s >&2; sha256sum <d/0001.bin | cut -c 1-64",
                     profile);
}

TEST(profiles_of_format_1_give_the_cells_that_they_did)
{
    assert_string_equal(power_up_with("profile-1.yaml"),
                        "3056d786e6cd1ba872f26330b1aa4b5b6ec82c2d22403ea8308b9eac3bd04902\n");
    assert_string_equal(power_up_with("profile-1-clone.yaml"),
                        "e037bb7e80ef3f513ba1d94fb2b497e51b80d636c033dcfaf37fb3d298d9cc46\n");
}

TEST(a_recording_of_format_1_answers_the_sensor)
{
    if (!g_file_test(BUILD_FOLDER "/guest/sensor/m3-sensor.elf", G_FILE_TEST_EXISTS)) {
        print_message("skipped: the sensor needs BearSSL\n");
        skip();
    }
    assert_contains(
        output_of("coldcell test bundled:scenarios/sensor/replayed-reading.yaml --trial 1 "
                  "--replay " STORED "/recording-1.txt"),
        "1 of 1 trial");
}

TEST(a_full_disk_leaves_an_earlier_report_and_profile_whole)
{
    static const char *const commands[] = {
        "sram analyze d --html kept",
        "sram fit d --clone --out kept",
    };

    output_of("coldcell sram dump --count 9 --out d");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *before = output_of("rm -f kept; coldcell %s >&2; cksum kept", commands[i]);
        const Ran ran = shell("trap '' XFSZ; ulimit -S -f 1; coldcell %s", commands[i]);

        assert_status(ran, 3);
        assert_contains(ran.err, "kept: ");
        assert_string_equal(output_of("cksum kept*"), before);
    }
}
