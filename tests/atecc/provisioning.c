/* Provisioning files, the board option, and chips in a stored state. */
#include "tests/atecc/chip.h"
#include "tests/support/program.h"

#define HEAD "atecc608a: 1\n"
#define CALLS "'" BUILD_FOLDER "/tests/atecc/m3-calls.elf'"

static const char *config_zone(void)
{
    const char *config = "";

    for (uint32_t block = 0; block < 4; block++) {
        config = text_of("%s%s", config, say("02 80 %02x00", block << 3));
    }
    return config;
}

TEST(the_riot_chip_is_locked_with_the_settings_that_riot_writes_and_has_keys)
{
    const char *config = NULL;

    fit("riot");
    config = config_zone();
    assert_string_equal(slice(config, 16, 22), "c0000000872087208720872087008700"
                                               "8f2087200000");
    assert_string_equal(slice(config, 84, 44), "00000000ffff000000000000"
                                               "13001300130013001800180013001f00"
                                               "1c00100010001000100010001c001c00");
    assert_string_not_equal(say("40 00 0000"), say("40 00 0100"));
    assert_answer("01000000", "30 01 0600");
}

TEST(each_named_field_lands_on_its_bits)
{
    const char *config = NULL;

    provision(
        "address: 0x60\nwatchdog: 13s\nspeed: slower\ncount_match_slot: 10\nlatch_key: 4\n"
        "io_key: 4\necdh_output: encrypted\nkdf_output: never\nkdf_aes: YES\nsecure_boot: digest\n"
        "secure_boot_latch: true\nsecure_boot_slot: 12\nsecure_boot_key: 11\nslots:\n"
        "  0: {read_key: 3, no_mac: true, limited_use: true, encrypt_read: true, write: "
        "encrypted,\n"
        "      write_key: 5, type: aes, lockable: true, req_random: true, auth_key: 7, locked: "
        "true}");
    config = config_zone();
    assert_string_equal(slice(config, 16, 6), "c000a12c7345");
    assert_string_equal(slice(config, 68, 4), "00840bbc");
    assert_string_equal(slice(config, 88, 10), "feff064900000000f807");
}

TEST(a_file_as_people_save_and_paste_it_reads_like_a_clean_one)
{
    const char *clean = NULL;

    write_file("a.atecc",
               HEAD "base: riot\nslots:\n  8: {data: 0a0b0c}\n  9: {public_key: " PUBLIC_KEY "}\n");
    write_file("b.atecc", "\xef\xbb\xbf# Ours\r\n\r\nATECC608A: 1\r\nBase: RIOT\r\nslots:\r\n"
                          "  8:\r\n    data: 0x0A, 0x0B,\r\n      0x0C\r\n"
                          "  9: {public_key: '04:" PUBLIC_KEY "'}");
    fit("a.atecc");
    clean = scratch(g_memdup2(memory_bytes(memory_named("atecc0")), 2048), g_free);
    fit("b.atecc");
    assert_memory_equal(memory_bytes(memory_named("atecc0")), clean, 2048);
    assert_string_equal(slice(stored(8), 0, 4), "0a0b0c00");
}

TEST(a_damaged_file_exits_2_with_its_line)
{
    static const char *const cases[][2] = {
        {"", "c.atecc"},
        {"locked: all\n", "c.atecc:1:1: 'atecc608a' is missing"},
        {"atecc608a: 2\n", "c.atecc:1:12: this coldcell reads format 1"},
        {HEAD "lockd: all\n", "c.atecc:2:1: unknown key 'lockd'; did you mean 'locked'?"},
        {HEAD "locked: data\n", "c.atecc:2:9: "},
        {HEAD "base: other\n", "c.atecc:2:7: the base is blank or riot"},
        {HEAD "address: 0xc0\n", "c.atecc:2:10: '0xc0' is not a 7-bit address"},
        {HEAD "serial: 0123\n", "c.atecc:2:9: this is 2 bytes, where 9 are needed"},
        {HEAD "config: 00 0g\n", "c.atecc:2:9: '0g' is not pairs of hex digits"},
        {HEAD "counters: [1]\n", "c.atecc:2:11: give both counters"},
        {HEAD "counters: [1, 2097152]\n", "c.atecc:2:15: "},
        {HEAD "io_key: 16\n", "c.atecc:2:9: "},
        {HEAD "slots: [1]\n", "c.atecc:2:8: "},
        {HEAD "slots:\n  1: {data: 00\n", "c.atecc:"},
        {HEAD "slots:\n  16: {}\n", "c.atecc:3:3: '16' is not a slot"},
        {HEAD "slots:\n  4..5: {}\n  5: {}\n", "c.atecc:4:3: slot 5 is given twice"},
        {HEAD "slots:\n  4: {data: " A B "}\n", "c.atecc:3:13: this is 64 bytes, where 1 to 36"},
        {HEAD "slots:\n  4: {data: 00, private_key: generate}\n", "c.atecc:3:6: give only one"},
        {HEAD "slots:\n  0: {data: 00}\n", "c.atecc:3:6: slot 0 is private"},
        {HEAD "slots:\n  4: {private_key: generate}\n", "c.atecc:3:20: slot 4 needs"},
        {HEAD "slots:\n  4: {type: p256, public_key: " PUBLIC_KEY "}\n",
         "c.atecc:3:31: a public key needs"},
        {HEAD "slots:\n  9: {type: p256, public_key: " A B "}\n",
         "c.atecc:3:31: this is not a point"},
        {HEAD "slots:\n  4: {is_secret: maybe}\n", "c.atecc:3:18: "},
        {HEAD "slots:\n  4: {write: never, derive: roll}\n", "c.atecc:3:29: 'derive' and 'write'"},
        {HEAD "slots:\n  4: {sign_external: true}\n",
         "c.atecc:3:22: 'sign_external' is for a private key"},
        {HEAD "slots:\n  0: {private: true, read_key: 1}\n",
         "c.atecc:3:32: 'read_key' is not for a private key"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ran ran;

        write_file("c.atecc", cases[i][0]);
        ran = shell("coldcell run probe.elf --time 1ms --option atecc=c.atecc");
        assert_status(ran, 2);
        assert_contains(ran.err, cases[i][1]);
    }
}

TEST(a_file_cut_short_or_with_a_byte_changed_is_read_or_blamed_by_line)
{
    size_t size = 0;
    char *text = read_file(SOURCE_FOLDER "/scenarios/secure-element/lock.atecc", &size);
    GRand *random = test_random();
    uint32_t refused = 0;

    for (size_t at = 1; at < size; at++) {
        const char kept = text[at];
        BoardConfig config = config_default(machine_bundled(0));
        GError *error = NULL;

        text[at] = (char)g_rand_int_range(random, ' ', '~');
        write_bytes("c.atecc", text, at % 2 ? size : at);
        text[at] = kept;
        if (!config_set(&config, "atecc", "c.atecc", &error)) {
            const char *message = message_of(&error);

            if (!g_regex_match_simple("^c\\.atecc:\\d+:", message, 0, 0)) {
                fail_msg("%s", message);
            }
            refused++;
        }
    }
    assert_true(refused > size / 3);
}

TEST(a_bad_option_exits_2_with_the_way_out)
{
    static const char *const cases[][2] = {
        {"roit", "'roit' is not blank, riot or a provisioning file"},
        {"gone.atecc", "gone.atecc"},
        {"probe.elf", "probe.elf: not a provisioning file: it is not text"},
        {"riot,blank", "two secure elements are at 0x60"},
        {"riot@0xcc", "'0xcc' is not a 7-bit address"},
        {"riot,riot@9,riot@10,riot@11,riot@12", "1 to 4 secure elements"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Ran ran = shell("coldcell run probe.elf --time 1ms --option atecc=%s", cases[i][0]);

        assert_status(ran, 2);
        assert_contains(ran.err, cases[i][1]);
    }
}

static const char *calls(const char *lines, const char *flags)
{
    write_file("in", text_of("%sq", lines));
    return output_of("coldcell run " CALLS " --until done --time 20s %s <in 2>&1", flags);
}

TEST(the_state_keeps_the_chip_whatever_the_option_says_later)
{
    const char *first = calls("g 6000\nc 6001\n", "--option atecc=riot --state s");

    assert_contains(first, "\nok 01000000\n");
    assert_string_equal(calls("p 6000\nc 6001\n", "--state s"),
                        text_of("%.132sok 02000000\ndone", first));
    assert_contains(calls("c 6001\n", "--state s --option atecc=blank"),
                    "the stored chip stays as it is");
    assert_string_equal(calls("c 6001\n", "--state s --option atecc=riot"), "ok 04000000\ndone");
    assert_string_equal(calls("c 6001\n", "--option atecc=riot"), "ok 01000000\ndone");
}

TEST(its_identity_follows_the_chip_and_its_randomness_the_seed)
{
    const char *identity = calls("n 6000\np 6000\n", "--option atecc=riot");
    const char *random = calls("x 6000\ns 6000" A "\n", "--option atecc=riot");

    assert_string_equal(calls("n 6000\np 6000\n", "--option atecc=riot --seed 2"), identity);
    assert_lacks(calls("n 6000\n", "--option atecc=riot --chip 2"), text_of("%.21s", identity));
    assert_lacks(calls("p 6000\n", "--option atecc=riot --chip 2"),
                 text_of("%.20s", identity + 22));
    assert_string_equal(calls("x 6000\ns 6000" A "\n", "--option atecc=riot"), random);
    assert_lacks(calls("x 6000\n", "--option atecc=riot --seed 2"), text_of("%.20s", random));
    assert_string_not_equal(calls("x 6000\n", "--option atecc=riot --state s"),
                            calls("x 6000\n", "--option atecc=riot --state s"));
}

TEST(only_the_experimenter_can_look_into_its_memory)
{
    write_scenario(
        "probe.elf",
        "options: {atecc: riot}\nsweep: {way: [bus, debug, software]}\nsteps:\n"
        "- read: {memory: atecc0, at: 0, size: 2, into: start}\n- assert: start == '0123'\n"
        "- read: {memory: atecc0, at: 192, size: 36, via: '${way}', refused: true}");
    output_of("coldcell test s.yaml");
}

TEST(a_chip_in_a_state_of_format_1_keeps_its_key_and_its_counter)
{
    output_of("cp -r '" SOURCE_FOLDER "/tests/stored/state-1-atecc' s");
    assert_string_equal(calls("p 6000\nc 6001\n", "--state s"),
                        "ok " PUBLIC_KEY "\nok 2b000000\ndone");
}
