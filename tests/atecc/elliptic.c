/* GenKey, Sign, Verify, ECDH and SecureBoot. */
#include "tests/atecc/chip.h"

#define PRIVATE "type: p256, private: true, is_secret: true"
#define SIGNER_IN_0                                                                                \
    "slots:\n  0: {" PRIVATE ", pub_info: true, sign_external: true, sign_internal: true, "        \
    "private_key: " PRIVATE_KEY "}\n"
#define PUBLIC_IN_9 "  9: {type: p256, public_key: " PUBLIC_KEY "}\n"
#define IO_KEY_IN_1 "  1: {is_secret: true, data: " A "}\n"

/* RFC 5903 section 8.1. */
#define OUR_KEY "c88f01f510d9ac3f70a292daa2316de544e9aab8afe84049c62a9c57862d1433"
#define THEIR_POINT                                                                                \
    "d12dfb5289c8d4f81208b70270398c342296970a0bccb74c736fc7554494bf63"                             \
    "56fbf3ca366cc23e8157854c13c58d6aac23f046ada30f8353e74f33039872ab"
#define SHARED_SECRET "d6840f6b42f6edafd13116e0e12565202fef8e9ece7dce03812464d04b9442de"

static const char *sign(const char *digest)
{
    load(digest);
    return say("41 80 0000");
}

static void assert_signed(const char *digest, const char *signature, const char *public_key)
{
    load(digest);
    assert_done("45 02 0400 %s %s", signature, public_key);
}

static const char *key_digest(const char *nonce, const char *parameters)
{
    return sha("%s 40 %s ee0123 %s " PUBLIC_KEY, nonce, parameters, zeros(25));
}

TEST(gen_key_makes_a_new_key_each_time_and_recomputes_its_public_half)
{
    const char *first = NULL;

    provision(SIGNER_IN_0 "  1: {" PRIVATE ", pub_info: true, gen_key: true, sign_external: true}");
    assert_answer(PUBLIC_KEY, "40 00 0000");
    assert_refused("slot 1 has no key yet", "40 00 0100");
    first = say("40 04 0100");
    assert_answer(first, "40 00 0100");
    load(DIGEST);
    assert_signed(DIGEST, say("41 80 0100"), first);
    assert_string_not_equal(say("40 04 0100"), first);
}

TEST(gen_key_refuses)
{
    provision("locked: none");
    assert_refused("not locked yet (LockConfig)", "40 04 0000");
    assert_refused("not locked yet (LockConfig)", "40 04 ffff");
    provision(SIGNER_IN_0 "  1: {" PRIVATE
                          ", private_key: generate}\n  2: {private: true, type: aes}\n"
                          "  3: {" PRIVATE ", gen_key: true, locked: true}\n  4: {type: p256}");
    assert_refused("slot 0 does not allow a new key", "40 04 0000");
    assert_refused("(KeyConfig.PubInfo)", "40 00 0100");
    assert_refused("slot 2 is not for a P-256 key", "40 04 0200");
    assert_refused("slot 3 is locked", "40 04 0300");
    assert_refused("slot 8 is not for a private key", "40 04 0800");
    assert_malformed("there is no slot 16", "40 04 1000");
    assert_refused("TempKey is not valid", "40 08 0000");
    load(A);
    assert_refused("slot 4 is too small for a public key", "40 10 0400 000000");
    assert_refused("slot 8 is not for a P-256 key", "40 10 0800 000000");
}

TEST(sign_takes_its_digest_from_either_buffer_once_and_never_repeats_a_nonce)
{
    const char *first = NULL;

    provision(SIGNER_IN_0);
    first = sign(DIGEST);
    assert_refused("TempKey is not valid", "41 80 0000");
    assert_signed(DIGEST, first, PUBLIC_KEY);
    assert_string_not_equal(slice(sign(DIGEST), 0, 32), slice(first, 0, 32));
    assert_done("47 00 0000");
    assert_answer(DIGEST, "47 42 0600 73616d706c65");
    assert_signed(DIGEST, say("41 a0 0000"), PUBLIC_KEY);
    assert_refused("the message digest buffer is empty", "41 a0 0000");
}

TEST(any_command_but_nonce_and_sha_empties_the_digest_buffer)
{
    provision(SIGNER_IN_0);
    assert_done("16 43 0000 " DIGEST);
    load(A);
    assert_done("47 00 0000");
    assert_signed(DIGEST, say("41 a0 0000"), PUBLIC_KEY);
    assert_done("16 43 0000 " DIGEST);
    say("1b 00 0000");
    assert_refused("the message digest buffer is empty", "41 a0 0000");
}

TEST(gen_key_and_sign_need_a_secret_slot)
{
    provision("slots:\n  0: {type: p256, private: true, pub_info: true, gen_key: true, "
              "sign_external: true, private_key: " PRIVATE_KEY "}");
    assert_refused("(SlotConfig.IsSecret)", "40 04 0000");
    assert_refused("(SlotConfig.IsSecret)", "40 00 0000");
    load(DIGEST);
    assert_refused("(SlotConfig.IsSecret)", "41 80 0000");
}

/* The values are those of the ATECC608A-TFLXTLS data sheet, section 2.2.4, at our address. Every
 * private key has ReqRandom. */
static void provision_trust_platform(void)
{
    provision("config: |\n"
              "  00000000 00000000 00000000 00000000 c0000001 85008200 85208520 85208f46\n"
              "  8f0f9f8f 0f0f8f0f 0f8f0f8f 0f8f0f0f 0d1f0f0f ffffffff 00000000 ffffffff\n"
              "  00000000 000003f7 00697600 00000000 00000000 00000000 ffff0e60 00000000\n"
              "  53005300 73007300 73003800 7c001c00 3c001a00 1c001000 1c003000 12003000\n"
              "slots:\n  0..1: {private_key: " PRIVATE_KEY "}\n  3: {private_key: " OUR_KEY "}\n"
              "  6: {data: " A "}");
}

TEST(the_trust_platforms_keys_sign_and_agree_with_no_random_nonce)
{
    const char *made = NULL;

    provision_trust_platform();
    assert_answer(PUBLIC_KEY, "40 00 0000");
    assert_signed(DIGEST, sign(DIGEST), PUBLIC_KEY);
    made = say("40 04 0200");
    assert_done("16 43 0000 " DIGEST);
    assert_signed(DIGEST, say("41 a0 0200"), made);
    assert_answer(SHARED_SECRET, "43 0c 0300 " THEIR_POINT);
    assert_answer(say("43 0c 0200 " PUBLIC_KEY), "43 0c 0000 %s", made);
}

TEST(the_trust_platform_needs_a_random_nonce_to_attest_a_key_or_use_its_io_key)
{
    const char *nonce = NULL;

    provision_trust_platform();
    load(A);
    assert_refused("slot 0 needs a random nonce", "40 08 0000");
    assert_refused("slot 6 needs a random nonce", "47 04 0600");
    assert_refused("slot 6 needs a random nonce", "15 02 0600");
    nonce = random_nonce();
    assert_answer(PUBLIC_KEY, "40 08 0000");
    assert_signed(sha("%s 41000100 8500 5300 40 0000 ee 00000000 0123 0000 010000",
                      key_digest(nonce, "080000")),
                  say("41 00 0100"), PUBLIC_KEY);
}

TEST(an_internal_signature_vouches_for_a_key_and_its_settings)
{
    provision(SIGNER_IN_0);
    load(A);
    assert_refused("must come from GenDig or GenKey", "41 00 0000");
    load(A);
    assert_answer(PUBLIC_KEY, "40 08 0000");
    assert_signed(
        sha("%s 41400000 8300 1300 50 0000 ee a4a5a6a7 0123 a2a3 010000", key_digest(A, "080000")),
        say("41 40 0000"), PUBLIC_KEY);
}

TEST(sign_refuses)
{
    provision("locked: config\n" SIGNER_IN_0);
    assert_refused("not locked yet (LockValue)", "41 80 0000");
    provision("slots:\n  0: {" PRIVATE ", private_key: generate}");
    assert_refused("slot 0 does not sign external messages", "41 80 0000");
    assert_refused("slot 0 does not sign internal messages", "41 00 0000");
    assert_refused("slot 1 has no key yet", "41 80 0100");
    assert_refused("slot 8 is not for a private key", "41 80 0800");
}

TEST(verify_accepts_the_published_signature_and_no_other)
{
    provision("slots:\n" PUBLIC_IN_9 "  10: {type: p256}");
    assert_signed(DIGEST, SIGNATURE, PUBLIC_KEY);
    load(DIGEST);
    assert_done("45 00 0900 " SIGNATURE);
    load(A);
    assert_miscompare("the signature is not of that message", "45 00 0900 " SIGNATURE);
    load(DIGEST);
    assert_miscompare("the signature is not", "45 00 0900 %s", zeros(64));
    load(DIGEST);
    assert_refused("not a point of P-256", "45 00 0a00 " SIGNATURE);
    load(DIGEST);
    assert_refused("not a point of P-256", "45 02 0400 " SIGNATURE PUBLIC_X PUBLIC_X);
    assert_refused("TempKey is not valid", "45 00 0900 " SIGNATURE);
    assert_malformed("curve 1 is not P-256", "45 02 0100 " SIGNATURE PUBLIC_KEY);
    assert_malformed("takes 128 bytes", "45 02 0400 " SIGNATURE);
    assert_malformed("there is no mode 4", "45 04 0900 " SIGNATURE);
    assert_malformed("only the stored and external modes", "45 83 0900 %s", zeros(83));
    assert_refused("there is no I/O protection key", "45 80 0900 " SIGNATURE);
}

TEST(verify_can_answer_with_a_mac_and_authorize_another_key)
{
    provision("io_key: 1\nslots:\n" IO_KEY_IN_1 PUBLIC_IN_9 "  8: {auth_key: 9, data: " C "}");
    assert_refused("(KeyConfig.ReqAuth)", "02 82 4000");
    assert_done("16 63 0000 " DIGEST B);
    assert_answer(sha(A DIGEST B SIGNATURE "45a00900"), "45 a0 0900 " SIGNATURE);
    assert_answer(C, "02 82 4000");
}

static void write_public_key_to_10(void)
{
    const char *padded = text_of("00000000" PUBLIC_X "00000000" PUBLIC_Y "%s", zeros(24));

    for (uint32_t block = 0; block < 3; block++) {
        assert_done("12 82 50%02x %s", block, slice(padded, (size_t)32 * block, 32));
    }
}

/* Leaves TempKey ready, and returns the data of the Verify command. */
static const char *validation(bool invalidates)
{
    const char *signature = sign(sha("%s 41 %s ee 00000000 0123 000000 %02x 00",
                                     key_digest(A, "010203"), zeros(10), invalidates));

    load(A);
    assert_done("40 10 0a00 010203");
    return text_of("%s %s %02x 00", signature, zeros(17), invalidates);
}

#define CHILD_IN_10 "  10: {type: p256, pub_info: true, read_key: 9, write: if_invalid}\n"

TEST(a_stored_key_can_need_its_parents_word_to_be_used_and_to_be_replaced)
{
    provision(SIGNER_IN_0 PUBLIC_IN_9 CHILD_IN_10);
    write_public_key_to_10();
    load(DIGEST);
    assert_refused("has not been validated", "45 00 0a00 " SIGNATURE);
    load(A);
    assert_refused("must be a digest of the key in slot 10, by GenKey", "45 03 0a00 %s", zeros(83));
    assert_refused("slot 9 has no key that takes validation", "45 03 0900 %s", zeros(83));
    assert_refused("for the opposite change", "45 03 0a00 %s", validation(true));
    validation(false);
    assert_miscompare("the signature is not", "45 03 0a00 " SIGNATURE " %s", zeros(19));
    assert_done("45 03 0a00 %s", validation(false));
    assert_answer("01000000", "30 01 0a00");
    load(DIGEST);
    assert_done("45 00 0a00 " SIGNATURE);
    assert_refused("must be invalidated first", "12 82 5000 " A);
    assert_done("45 07 0a00 %s", validation(true));
    assert_done("12 82 5000 %s", exclusive_or(A, text_of("50%s", zeros(31))));
    assert_answer("a0010203", "02 02 5000");
}

static void hash_certificate(bool has_preamble)
{
    assert_done("47 00 0000");
    if (has_preamble) {
        assert_done("47 01 4000 " A B);
    }
    assert_done("47 03 0a00");
    say("47 02 0100 ff");
}

TEST(a_certificate_validates_a_key_if_it_has_the_configured_shape)
{
    const char *signature = NULL;

    provision("locked: none\n" SIGNER_IN_0 PUBLIC_IN_9 CHILD_IN_10);
    assert_done("12 00 1700 21000000");
    assert_done("17 80 0000");
    assert_done("17 81 0000");
    write_public_key_to_10();
    signature = sign(sha(PUBLIC_KEY "ff"));
    hash_certificate(false);
    assert_refused("as X509format lays down", "45 01 0a00 %s", signature);
    signature = sign(sha(A B PUBLIC_KEY "ff"));
    hash_certificate(true);
    assert_done("45 01 0a00 %s", signature);
    assert_answer("01000000", "30 01 0a00");
}

#define AGREES PRIVATE ", ecdh: true, private_key: " OUR_KEY

TEST(ecdh_gives_the_published_secret_to_each_target)
{
    const char *answer = NULL;

    provision("io_key: 1\nslots:\n" IO_KEY_IN_1 "  2: {" AGREES "}\n  3: {write: always}\n"
              "  4: {" AGREES ", ecdh_to_slot: true}\n  5: {write: never}");
    assert_answer(SHARED_SECRET, "43 00 0200 " THEIR_POINT);
    answer = say("43 0e 0200 " THEIR_POINT);
    assert_string_equal(exclusive_or(slice(answer, 0, 32), sha(A "%s", slice(answer, 32, 16))),
                        SHARED_SECRET);
    assert_done("43 04 0200 " THEIR_POINT);
    assert_string_equal(stored(3), SHARED_SECRET);
    assert_done("43 00 0400 " THEIR_POINT);
    assert_string_equal(stored(5), SHARED_SECRET);
    assert_done("43 08 0200 " THEIR_POINT);
    assert_done("47 04 ffff");
    assert_answer(hmac(SHARED_SECRET, "ff"), "47 c2 0100 ff");
}

TEST(a_key_that_gen_key_leaves_in_temp_key_is_for_one_ecdh_and_nothing_else)
{
    const char *point = NULL;

    provision("slots:\n  2: {" PRIVATE ", ecdh: true, private_key: " PRIVATE_KEY "}");
    point = say("40 04 ffff");
    assert_refused("which only ECDH can use", "51 00 ffff %s", zeros(16));
    assert_answer(say("43 00 0200 %s", point), "43 0d 0000 " PUBLIC_KEY);
    assert_refused("TempKey holds no private key", "43 0d 0000 " PUBLIC_KEY);
    say("40 04 ffff");
    assert_refused("which only ECDH can use", "47 04 ffff");
    load(PRIVATE_KEY);
    assert_refused("TempKey holds no private key", "43 0d 0000 " PUBLIC_KEY);
}

TEST(ecdh_refuses)
{
    provision("io_key: 1\necdh_output: encrypted\n" SIGNER_IN_0 IO_KEY_IN_1 "  2: {" AGREES "}\n"
              "  3: {write: never}\n  4..5: {" AGREES ", ecdh_to_slot: true}");
    assert_refused("slot 0 does not allow ECDH", "43 00 0000 " THEIR_POINT);
    assert_refused("not a point of P-256", "43 0e 0200 " PUBLIC_X PUBLIC_X);
    assert_refused("not a point of P-256", "43 0e 0200 %s", zeros(64));
    assert_int_equal(strlen(say("43 0c 0200 " THEIR_POINT)), 128); /* encrypted all the same */
    assert_lacks(say("43 00 0200 " THEIR_POINT), SHARED_SECRET);
    assert_refused("slot 3 is not always writable", "43 04 0200 " THEIR_POINT);
    assert_refused("the secret of slot 4 must go to slot 5", "43 0e 0400 " THEIR_POINT);
    assert_refused("slot 5 is for a private key", "43 00 0400 " THEIR_POINT);
    assert_malformed("takes 64 bytes", "43 00 0200 " PUBLIC_X);
    provision("io_key: 1\necdh_output: never\nslots:\n" IO_KEY_IN_1 "  2: {" AGREES "}");
    assert_refused("may not leave the chip", "43 0e 0200 " THEIR_POINT);
}

static void provision_boot(const char *settings)
{
    provision(text_of(
        "%s\nio_key: 1\nsecure_boot_key: 9\nsecure_boot_slot: 10\nslots:\n" IO_KEY_IN_1 PUBLIC_IN_9,
        settings));
}

TEST(secure_boot_checks_a_signature_and_can_keep_it_or_the_digest)
{
    for (uint32_t keeps_digest = 0; keeps_digest < 2; keeps_digest++) {
        provision_boot(keeps_digest ? "secure_boot: digest" : "secure_boot: signature");
        assert_done("80 05 0000 " DIGEST SIGNATURE);
        assert_answer("01", "80 06 0000 " DIGEST);
        assert_miscompare("the signature is not", "80 07 0000 " A SIGNATURE);
        assert_done("80 07 0000 " DIGEST SIGNATURE);
        assert_done("80 06 0000 " DIGEST);
        assert_miscompare(keeps_digest ? "not the one in slot 10" : "the signature is not",
                          "80 06 0000 " A);
    }
}

TEST(secure_boot_can_be_encrypted_set_the_latch_and_bar_itself)
{
    const char *key = NULL;

    provision_boot("secure_boot: full\nsecure_boot_random: true\nsecure_boot_latch: true");
    assert_refused("(SecureBoot.RandNonce)", "80 05 0000 " DIGEST SIGNATURE);
    assert_answer("00000000", "30 04 0000");
    key = sha(A "%s", random_nonce());
    assert_answer(sha("%s" DIGEST SIGNATURE "80c50000", key), "80 c5 0000 %s" SIGNATURE,
                  exclusive_or(DIGEST, key));
    assert_answer("01000000", "30 04 0000");
    assert_refused("has barred it until the next power-up", "80 85 0000 " DIGEST SIGNATURE);
}

TEST(secure_boot_refuses)
{
    provision_boot("secure_boot: off");
    assert_refused("secure boot is off", "80 05 0000 " DIGEST SIGNATURE);
    provision_boot("secure_boot: full");
    assert_refused("no slot keeps a digest or a signature", "80 06 0000 " DIGEST);
    assert_malformed("there is no mode 4", "80 04 0000 " DIGEST SIGNATURE);
    assert_malformed("takes 96 bytes", "80 05 0000 " DIGEST);
    assert_refused("TempKey is not valid", "80 85 0000 " DIGEST SIGNATURE);
    provision("secure_boot: digest\nsecure_boot_slot: 0");
    assert_refused("slot 0 is for a private key", "80 06 0000 " DIGEST);
}
