/* Each mitigation stops a bundled attack that succeeds without it, with all others turned off. */
#include "guest/puf/puf.h"
#include "tests/support/targets.h"

#define CONFIGURABLE "'" SOURCE_FOLDER "/scenarios/paper/target.yaml'"

static const char *outcome(const char *attack, const char *target, const char *flags)
{
    return attack_outcome(attack, text_of("--target %s --chip 1 --trials 10 %s", target, flags));
}

static void check_pair(const char *attack, const char *without, const char *with)
{
    assert_string_equal(text_of("%s, %s: %s, %s", attack, with,
                                outcome(attack, CONFIGURABLE, without),
                                outcome(attack, CONFIGURABLE, with)),
                        text_of("%s, %s: harm, none", attack, with));
}

TEST(each_defence_of_the_library_stops_an_attack_alone)
{
    static const struct {
        PufDefence defence;
        const char *attack, *flags;
    } cases[] = {
        {PUF_CHECK_WEIGHT, "t1-plant-pattern", "--set fill=zeros"},
        {PUF_MIX_NOISE, "t1-plant-pattern", "--set fill=noise"},
        {PUF_CHECK_DISTANCE, "t2-search-cut", "--set heat=25C --set vary=time"},
        {PUF_MIX_NOISE, "t2-search-cut", "--set heat=25C --set vary=time"},
        {PUF_CHECK_ENVIRONMENT, "t2-heat-and-ramp",
         "--set heat=190C --set ramp=0s --set repetitions=3"},
        {PUF_AUTHENTICATE, "t2-heat-and-ramp", "--set heat=190C --set ramp=0s --set repetitions=3"},
        {PUF_WIPE, "t4-seed-left", ""},
        {PUF_WIPE, "t4-key-left", ""},
        {PUF_WIPE, "t4-seed-cells-left", ""},
        {PUF_WIPE, "t4-key-cells-left", ""},
        {PUF_CHECK_RESET_CAUSE, "t5-overwrite-marker", ""},
        {PUF_CHECK_RESET_CAUSE, "t5-overwrite-ram", ""},
        {PUF_AUTHENTICATE, "t5-overwrite-helper", ""},
        {PUF_WATCH_SUPPLY, "t6-m3-dip-without-marker", ""},
        {PUF_CHECK_REGULATOR, "t6-m3-dip-on-chosen-ram", ""},
        /* Noise protects the seeds, and not the key. */
        {PUF_MIX_NOISE, "t6-m3-dip-on-chosen-ram", "--set over=all_but_key_cells"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        check_pair(cases[i].attack, text_of("--set defences=0 %s", cases[i].flags),
                   text_of("--set defences=%d %s", cases[i].defence, cases[i].flags));
    }
}

TEST(a_longer_offset_fewer_repetitions_and_debiasing_each_leave_enough_entropy)
{
    check_pair("t0-entropy-left", "--set offset=12", "--set offset=24");
    check_pair("t0-entropy-left", "--set repetitions=13", "--set repetitions=5");
    check_pair("t0-entropy-left", "--set offset=15 --set defences=0",
               text_of("--set offset=15 --set defences=%d --set debiased=true", PUF_DEBIAS));
}

TEST(a_secure_generator_stops_the_key_search_prediction_and_rewinding)
{
    static const char *const attacks[] = {"t0-key-search", "t3-predict-nonce", "t3-small-seed",
                                          "t4-rewind-generator"};

    for (size_t i = 0; i < G_N_ELEMENTS(attacks); i++) {
        /* The target claims a good generator for both, and is not believed. */
        check_pair(attacks[i], "--set defences=0 --set build=weak",
                   "--set defences=0 --set build=hardened");
    }
}

TEST(separate_cells_keep_the_simple_seed_from_telling_of_the_secure_one)
{
#define SEEDS "  seed: seed\n  secure_seed: secure_seed\n  secure_cells: {at: cells, size: 256}\n"
    write_file("shared.yaml", AUDITED("1", SEEDS "  seed_cells: cells:64\n"));
    write_file("apart.yaml", AUDITED("0", SEEDS "  seed_cells: {at: cells+256, size: 64}\n"));
    assert_string_equal(outcome("t3-shared-secure-cells", "shared.yaml", ""), "harm");
    assert_string_equal(outcome("t3-shared-secure-cells", "apart.yaml", ""), "none");
}

TEST(more_cells_outlast_what_the_fleet_gives_away)
{
    write_file("t.yaml", AUDITED("0", "  secure_seed: secure_seed\n"));
    assert_string_equal(outcome("t3-fleet-bias", "t.yaml", "--set secure_cells=cells:8"), "harm");
    assert_string_equal(outcome("t3-fleet-bias", "t.yaml", "--set secure_cells=cells:256"), "none");
}

TEST(read_out_and_write_protection_each_keep_a_debugger_from_changing_the_firmware)
{
    static const char *const cases[][2] = {
        {"0x1ffff808, bytes: ff00", "harm"},
        {"0x1ffff800, bytes: 00ff", "none"},
        {"0x1ffff808, bytes: 00ff", "none"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("t.yaml",
                   text_of(AUDITED("0", "  seed: seed\n") "enrol: [write: {at: %s}]", cases[i][0]));
        assert_string_equal(outcome("t1-rewrite-firmware", "t.yaml", ""), cases[i][1]);
    }
}
