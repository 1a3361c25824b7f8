/* Nonce, GenDig, MAC, CheckMac, DeriveKey, SHA, AES and KDF. */
#include "tests/atecc/chip.h"

#define KEY_IN_1 "slots:\n  1: {type: aes, is_secret: true, write: never, data: " A "}\n"
/* FIPS 197 appendix C.1, whose key is the start of A. */
#define PLAIN "00112233445566778899aabbccddeeff"
#define CIPHER "69c4e0d86a7b0430d8cdb78070b4c55a"

static const char *mac_of(const char *first, const char *second, const char *header)
{
    return sha("%s %s %s %s ee 00000000 0123 0000", first, second, header, zeros(11));
}

/* This uses TempKey up. */
static void assert_temp_key(const char *value, bool is_input)
{
    const char *header = is_input ? "08060000" : "08020000";

    assert_answer(mac_of(value, C, header), "%s " C, header);
}

TEST(nonce_fills_temp_key_from_the_host_from_chance_or_from_itself)
{
    provision("");
    assert_temp_key(load(A), true);
    assert_temp_key(random_nonce(), false);
    assert_refused("TempKey is not valid", "16 00 0080 %s", zeros(20));
    load(A);
    assert_answer(sha(A " %s 160000", zeros(20)), "16 00 0080 %s", zeros(20));
    assert_malformed("there is no mode 0x02", "16 02 0000 %s", zeros(20));
    assert_malformed("takes 20 bytes", "16 00 0000 " A);
    assert_malformed("takes 64 bytes", "16 23 0000 " A);
    assert_malformed("names no buffer of 64 bytes", "16 a3 0000 " A B);
}

TEST(gen_dig_folds_each_kind_of_thing_into_temp_key)
{
    const char *const cases[][2] = {
        {"15 01 0100", chip_digest(C, "15010100", B)},
        {"15 02 0100", chip_digest(A, "15020100", B)},
        {"15 03 0000 " C, chip_digest(C, "15030000", B)},
        {"15 03 0080 " C, chip_digest(B, "15030000", C)},
        {"15 04 0100", sha("%s 15040100 ee0123 00 05010000 %s " B, zeros(32), zeros(20))},
        {"15 05 0100", sha("%s 15050100 ee0123 00 8080 1800 01 %s " B, zeros(32), zeros(19))},
    };

    provision("counters: [0, 261]\notp: " A C "\n" KEY_IN_1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        load(B);
        assert_done("%s", cases[i][0]);
        assert_temp_key(cases[i][1], true);
    }
    load(B);
    assert_done("15 00 0300");
    assert_temp_key(chip_digest(say("02 80 1800"), "15000300", B), true);
}

TEST(gen_dig_refuses)
{
    static const char *const cases[][3] = {
        {"15 00 0400", "03", "that zone has no block 4"},
        {"15 04 0200", "03", "there is no counter 2"},
        {"15 05 1000", "03", "there is no slot 16"},
        {"15 06 0000", "03", "there is no zone 6"},
        {"15 03 0000", "03", "takes 32 bytes"},
        {"15 02 0100 00", "03", "0, 4 or 32 bytes"},
        {"15 02 0000", "0f", "slot 0 is for a private key"},
        {"15 02 0080", "0f", "Microchip's transport keys"},
    };

    provision(KEY_IN_1);
    assert_refused("TempKey is not valid", "15 02 0100");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        load(B);
        assert_status_for(cases[i][1], cases[i][2], "%s", cases[i][0]);
    }
}

TEST(mac_covers_a_key_a_challenge_and_what_its_mode_adds)
{
    provision("otp: " B "\n" KEY_IN_1);
    assert_answer(mac_of(A, C, "08000100"), "08 00 0100 " C);
    assert_answer(sha(A C "08500100 %s ee a4a5a6a7 0123 a2a3", slice(B, 0, 11)), "08 50 0100 " C);
    load(B);
    assert_answer(mac_of(A, B, "08050100"), "08 05 0100");
    assert_refused("TempKey is not valid", "08 05 0100");
    load(B);
    assert_refused("bit 2 of the mode must be 1", "08 01 0100");
    assert_refused("slot 0 is for a private key", "08 00 0000 " C);
    assert_malformed("takes 32 bytes", "08 00 0100");
}

TEST(a_key_that_may_only_check_macs_makes_none_by_any_route)
{
    provision("slots:\n  1: {no_mac: true, data: " A "}");
    assert_refused("(SlotConfig.NoMac)", "08 00 0100 " C);
    assert_refused("(SlotConfig.NoMac)", "47 04 0100");
    load(B);
    assert_malformed("takes 4 bytes", "15 02 0100");
    load(B);
    assert_done("15 02 0100 1c040100");
    assert_refused("(TempKey.NoMacFlag)", "08 06 0000 " C);
    assert_done("28 06 0000 " C " %s %s", mac_of(chip_digest(A, "1c040100", B), C, "00000000"),
                zeros(13));
}

TEST(key_config_asks_for_a_random_nonce_or_for_another_key_first)
{
    provision(KEY_IN_1 "  2: {req_random: true, data: " B "}\n  3: {auth_key: 1, data: " B "}");
    assert_refused("(KeyConfig.ReqRandom)", "08 00 0200 " C);
    load(C);
    assert_refused("(KeyConfig.ReqRandom)", "08 05 0200");
    {
        const char *nonce = random_nonce();

        assert_answer(mac_of(B, nonce, "08010200"), "08 01 0200");
    }
    assert_refused("with slot 1 first (KeyConfig.ReqAuth)", "08 00 0300 " C);
    assert_refused("(KeyConfig.ReqAuth)", "02 82 1800");
    assert_refused("(KeyConfig.ReqAuth)", "12 82 1800 " A);
    authorize(8, stored(8));
    assert_refused("(KeyConfig.ReqAuth)", "08 00 0300 " C);
    authorize(1, A);
    assert_answer(mac_of(B, C, "08000300"), "08 00 0300 " C);
    assert_refused("(KeyConfig.ReqAuth)", "08 00 0300 " C);
}

TEST(a_limited_key_stops_at_the_counters_end_or_at_its_match)
{
    static const char *const limits[] = {"counters: [2097150, 0]",
                                         "counters: [63, 0]\ncount_match_slot: 8"};

    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        provision(text_of("%s\nslots:\n  1: {limited_use: true, data: " A "}\n"
                          "  8: {data: 4000000040000000}",
                          limits[i]));
        assert_answer(mac_of(A, C, "08000100"), "08 00 0100 " C);
        assert_refused("(SlotConfig.LimitedUse)", "08 00 0100 " C);
    }
}

TEST(check_mac_compares_and_a_password_releases_the_secret_beside_it)
{
    provision("slots:\n  2: {is_secret: true, data: " A "}\n  3: {is_secret: true, data: " B "}");
    assert_done("28 00 0200 " C " %s 08000200 %s", say("08 00 0200 " C), zeros(9));
    assert_miscompare("CheckMac failed (0x01): the response is not the MAC",
                      "28 00 0200 " C B " %s", zeros(13));
    assert_malformed("takes 77 bytes", "28 00 0200 " C);
    assert_done("28 01 0200 " C " %s %s", mac_of(A, random_nonce(), "00000000"), zeros(13));
    assert_temp_key(B, true);
}

TEST(derive_key_rolls_a_key_or_creates_one_from_its_parent)
{
    const char *mac = sha(A "1c040400 ee0123");

    provision(KEY_IN_1 "  2: {derive: roll, data: " B "}\n  3: {derive: create, write_key: 1}\n"
                       "  4: {derive: create, write_key: 1, derive_needs_mac: true}");
    load(C);
    assert_done("1c 04 0200");
    assert_string_equal(stored(2), chip_digest(B, "1c040200", C));
    assert_refused("TempKey is not valid", "1c 04 0300");
    load(C);
    assert_done("1c 04 0300");
    assert_string_equal(stored(3), chip_digest(A, "1c040300", C));
    assert_refused("slot 1 does not allow DeriveKey", "1c 04 0100");
    assert_refused("slot 0 is for a private key", "1c 04 0000");
    load(C);
    assert_refused("it needs the right MAC by slot 1", "1c 04 0400 " B);
    load(C);
    assert_done("1c 04 0400 %s", mac);
    assert_string_equal(stored(4), chip_digest(A, "1c040400", C));
}

TEST(sha_hashes_messages_of_any_length_into_any_target)
{
    provision("");
    for (uint32_t size = 0; size <= 64; size += 8) {
        assert_done("47 00 0000");
        assert_done("47 01 4000 " A B);
        assert_answer(sha(A B "%s", slice(C C, 0, size)), "47 02 %02x00 %s", size,
                      slice(C C, 0, size));
    }
    assert_temp_key(sha(A B C C), true);
    assert_refused("no hash has been started", "47 01 0100 00");
    assert_done("47 00 0000");
    assert_malformed("up to 64 bytes at a time", "47 01 4100 " A B "00");
    assert_malformed("takes 2 bytes", "47 01 0200 00");
    assert_malformed("mode 5 is the 508A's", "47 05 0000");
    assert_answer(sha("%s", ""), "47 c2 0000");
    assert_refused("TempKey is not valid", "08 06 0000 " C);
}

TEST(a_hash_can_be_put_aside_but_an_hmac_cannot)
{
    const char *context = NULL;

    provision(KEY_IN_1);
    assert_done("47 00 0000");
    assert_done("47 01 4000 " A B);
    assert_done("47 01 0300 010203");
    context = say("47 06 0000");
    assert_done("47 04 0100");
    assert_refused("the context of an HMAC", "47 06 0000");
    assert_done("47 01 4000 " B C);
    assert_answer(hmac(A, B C "ff"), "47 c2 0100 ff");
    assert_malformed("not a context", "47 07 0400 01000000");
    assert_done("47 07 2700 %s", context);
    assert_answer(sha(A B "01020304"), "47 c2 0100 04");
    load(B);
    assert_done("47 04 ffff");
    assert_answer(hmac(B, "ff"), "47 c2 0100 ff");
    assert_refused("slot 0 is for a private key", "47 04 0000");
}

TEST(aes_gives_the_published_answers)
{
    provision(KEY_IN_1 "  2: {type: data}");
    assert_answer(CIPHER, "51 00 0100 " PLAIN);
    assert_answer(PLAIN, "51 01 0100 " CIPHER);
    assert_refused("TempKey is not valid", "51 00 ffff " PLAIN);
    load(B A);
    assert_answer(CIPHER, "51 80 ffff " PLAIN);
    /* The first product of test case 2 in the GCM specification. */
    assert_answer("5e2ec746917062882c85b0685353deb7",
                  "51 03 0000 66e94bd4ef8a2c3b884cfa59ca342b2e 0388dace60b6a392f328c2b971b2fe78");
    assert_refused("it needs 48 bytes of a source that has 36", "51 80 0100 " PLAIN);
    assert_refused("slot 2 is not for AES keys", "51 00 0200 " PLAIN);
    assert_refused("slot 0 is for a private key", "51 00 0000 " PLAIN);
    assert_malformed("there is no mode 2", "51 02 0100 " PLAIN);
    provision("aes: false");
    assert_malformed("(AES_Enable)", "51 00 ffff " PLAIN);
}

TEST(kdf_derives_by_each_algorithm_from_each_source)
{
    const char *link = hmac(A, C);

    provision("kdf_aes: true\n" KEY_IN_1 "  8: {data: " B "}");
    assert_answer(
        text_of("%s%s", hmac(A, text_of("%s" C, link)), hmac(A, text_of("%s" C, hmac(A, link)))),
        "56 12 0100 01010020 " C);
    assert_answer(text_of(CIPHER "%s", zeros(16)), "56 32 0100 00000000 " PLAIN);
    assert_answer(hmac(A, C), "56 52 0100 02000020 " C);
    assert_answer(hmac(A, zeros(32)), "56 52 0100 02000000");
    assert_answer(hmac(A, slice(B, 0, 5)), "56 52 0100 00080005");
    assert_answer(hmac(zeros(32), C), "56 50 0000 06000020 " C);
    assert_answer(hmac(A, "0000ff"), "56 52 0100 03000003 0000ff");
    load(B C);
    assert_answer(hmac(A, B), "56 52 0100 01000020");
    assert_answer(hmac(B, "ff"), "56 50 0000 02000001 ff");
    assert_answer(hmac(C, "ff"), "56 51 0000 02000001 ff");
    assert_refused("the alternate key buffer is empty", "56 53 0000 02000001 ff");
    assert_done("16 83 0000 " B);
    assert_answer(hmac(B, "ff"), "56 53 0000 02000001 ff");
}

TEST(kdf_delivers_to_each_target)
{
    const char *derived = hmac(A, "ff");
    const char *answer = NULL;

    provision("io_key: 2\nkdf_output: encrypted\n" KEY_IN_1 "  2: {is_secret: true, data: " B "}\n"
              "  8..9: {pub_info: true}");
    assert_done("56 42 0100 02000001 ff");
    assert_temp_key(derived, true);
    load(C);
    assert_done("56 46 0100 02000001 ff");
    assert_done("56 49 0008 02000001 ee");
    assert_string_equal(stored(8), hmac(derived, "ee"));
    assert_done("56 4e 0100 02000001 ff");
    assert_done("56 4b 0009 02000001 dd");
    assert_string_equal(stored(9), hmac(derived, "dd"));
    assert_refused("may leave only encrypted (ChipOptions)", "56 52 0100 02000001 ff");
    answer = say("56 56 0100 02000001 ff");
    assert_string_equal(exclusive_or(slice(answer, 0, 32), sha(B "%s", slice(answer, 32, 16))),
                        derived);
}

TEST(the_upper_half_of_temp_key_must_be_loaded_and_only_after_the_lower)
{
    provision(KEY_IN_1);
    assert_refused("TempKey is not valid", "56 46 0100 02000001 ff");
    load(B);
    assert_refused("the upper half of TempKey has not been loaded", "56 51 0000 02000001 ff");
    assert_refused("it needs 48 bytes of a source that has 32", "51 80 ffff " PLAIN);
    assert_done("56 46 0100 02000001 ff");
    assert_done("56 42 0100 02000001 ee");
    assert_answer(hmac(hmac(A, "ff"), "dd"), "56 51 0000 02000001 dd");
}

TEST(an_hmac_uses_temp_key_up_and_takes_no_empty_update)
{
    provision("");
    load(A);
    assert_done("47 04 ffff");
    assert_malformed("an update takes 1 to 64 bytes", "47 01 0000");
    assert_answer(hmac(A, "ff"), "47 c2 0100 ff");
    assert_refused("TempKey is not valid", "47 04 ffff");
}

TEST(kdf_refuses)
{
    provision(KEY_IN_1 "  2: {write: always}");
    assert_malformed("there is no mode 0x72", "56 72 0100 02000001 ff");
    assert_malformed("takes 4 bytes", "56 52 0100 02");
    assert_malformed("takes 6 bytes", "56 52 0100 02000002 ff");
    assert_malformed("up to 128 bytes", "56 52 0100 02000081");
    assert_malformed("64 bytes do not fit", "56 06 0100 01010001 ff");
    assert_refused("its AES mode is off", "56 32 0100 00000000 " PLAIN);
    assert_refused("the AEAD modes of KDF", "56 12 0100 01020001 ff");
    assert_refused("it needs 64 bytes", "56 12 0100 03000001 ff");
    assert_refused("lacks KdfIvStr", "56 52 0100 03000002 0001");
    assert_refused("slot 0 is for a private key", "56 52 0000 02000001 ff");
    assert_refused("slot 0 is for a private key", "56 52 0100 00000020");
    assert_refused("slot 0 is for a private key", "56 4a 0100 02000001 ff");
    assert_refused("slot 1 is not always writable", "56 4a 0101 02000001 ff");
    assert_refused("slot 2 does not take results of KDF (KeyConfig.PubInfo)",
                   "56 4a 0102 02000001 ff");
    assert_refused("slot 2 is too small for 64 bytes", "56 0a 0102 01010001 ff");
    assert_refused("there is no I/O protection key", "56 56 0100 02000001 ff");
    provision("io_key: 1\nkdf_output: never\n" KEY_IN_1);
    assert_refused("may not leave the chip", "56 56 0100 02000001 ff");
}
