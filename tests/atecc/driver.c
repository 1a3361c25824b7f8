/* Our driver on each board, with OpenSSL's and sigrok's command lines as the other party. */
#include "emulator/util/text.h"
#include "tests/support/program.h"

#define SECRET "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
#define BLOCK "b0b1b2b3b4b5b6b7b8b9babbbcbdbebfc0c1c2c3c4c5c6c7c8c9cacbcccdcecf"
/* What precedes X and Y in the DER of a P-256 public key. */
#define KEY_PREFIX "3059301306072a8648ce3d020106082a8648ce3d03010703420004"
#define AS_HEX " | od -An -v -tx1 | tr -d ' \\n'"

static const char *const boards[] = {BOARDS NULL};

/* The guest's answer to each line. The chip is kept in a state. */
static char **calls(const char *board, const char *chips, const char *lines, const char *flags)
{
    write_file("in", text_of("%s\nq", lines));
    return scratch(
        g_strsplit(output_of("coldcell run '" BUILD_FOLDER "/tests/atecc/%s-calls.elf' "
                             "--machine %s --option atecc=%s --state %s-%s.state --until done "
                             "--time 60s %s <in",
                             board, board, chips, board, chips, flags),
                   "\n", -1),
        (GDestroyNotify)g_strfreev);
}

static const char *result_of(const char *answer)
{
    assert_contains(answer, "ok ");
    return answer + strlen("ok ");
}

static void write_unhexed(const char *path, const char *hex)
{
    GBytes *bytes = scratch(text_unhex(hex, strlen(hex)), (GDestroyNotify)g_bytes_unref);

    write_bytes(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* Makes theirs.pem, and returns its public key. */
static const char *openssl_key(void)
{
    return output_of("openssl ecparam -name prime256v1 -genkey -out theirs.pem && "
                     "openssl pkey -in theirs.pem -pubout -outform DER | tail -c 64" AS_HEX);
}

static const char *digest_of_message(void)
{
    write_file("message", "A message for both to sign.\n");
    return output_of("openssl dgst -sha256 -binary message" AS_HEX);
}

TEST(openssl_verifies_the_chips_signatures_of_the_message_and_of_no_other)
{
    for (const char *const *board = boards; *board; board++) {
        char **answers =
            calls(*board, "riot", text_of("g 6002\ns 6002 %s", digest_of_message()), "");
        const char *signature = result_of(answers[1]);

        write_unhexed("chip.der", text_of(KEY_PREFIX "%s", result_of(answers[0])));
        write_file("signature.cnf",
                   text_of("asn1=SEQUENCE:pair\n[pair]\nr=INTEGER:0x%.64s\ns=INTEGER:0x%s\n",
                           signature, signature + 64));
        output_of("openssl asn1parse -genconf signature.cnf -out signature.der");
        assert_string_equal(
            output_of("openssl dgst -sha256 -verify chip.der -signature signature.der message"),
            "Verified OK\n");
        assert_contains(
            shell("openssl dgst -sha256 -verify chip.der -signature signature.der in").out,
            "failure");
    }
}

TEST(the_chip_verifies_openssls_signatures_of_the_message_and_of_no_other)
{
    const char *key = openssl_key();
    const char *digest = digest_of_message();
    const char *signature =
        output_of("openssl dgst -sha256 -sign theirs.pem message | openssl asn1parse -inform DER | "
                  "awk -F: '/INTEGER/ { printf \"%%64s\", $4 }' | tr ' ' 0");

    for (const char *const *board = boards; *board; board++) {
        char **answers =
            calls(*board, "riot",
                  text_of("v 6000 %s %s %s\nv 6000 " BLOCK " %s %s\nk 6009 %s\nu 6009 %s %s",
                          digest, signature, key, signature, key, key, digest, signature),
                  "");

        assert_string_equal(scratch(g_strjoinv(",", answers), g_free),
                            "ok ,error 0001,ok ,ok ,done");
    }
}

TEST(ecdh_agrees_with_openssl_in_the_clear_and_encrypted)
{
    const char *key = openssl_key();

    write_file("c.atecc", "atecc608a: 1\nbase: riot\nio_key: 5\nslots: {5: {data: " SECRET "}}\n");
    for (const char *const *board = boards; *board; board++) {
        char **answers =
            calls(*board, "c.atecc",
                  text_of("g 6001\ne 6001 %s\nP 6005 " SECRET "\nE 6001 %s", key, key), "");

        write_unhexed("chip.der", text_of(KEY_PREFIX "%s", result_of(answers[0])));
        assert_string_equal(output_of("openssl pkeyutl -derive -inkey theirs.pem -peerkey chip.der "
                                      "-peerform DER" AS_HEX),
                            result_of(answers[1]));
        assert_string_equal(answers[3], answers[1]);
    }
}

TEST(hashes_macs_and_aes_agree_with_openssl_on_two_chips)
{
    const char *message = BLOCK BLOCK BLOCK SECRET "ff";

    write_unhexed("message", message);
    for (const char *const *board = boards; *board; board++) {
        char **answers =
            calls(*board, "riot,riot@0x66",
                  text_of("w 6004 " SECRET "\nw 6604 " BLOCK "\nd 6000 %s\nh 6004 %s\na 6604 %.32s",
                          message, message, message),
                  "");

        assert_string_equal(result_of(answers[2]),
                            output_of("openssl dgst -sha256 -binary message" AS_HEX));
        assert_string_equal(result_of(answers[3]),
                            output_of("openssl dgst -sha256 -mac HMAC -macopt hexkey:" SECRET
                                      " -binary message" AS_HEX));
        assert_string_equal(
            result_of(answers[4]),
            output_of("head -c 16 message | openssl enc -aes-128-ecb -nopad -K %.32s" AS_HEX,
                      BLOCK));
    }
}

TEST(the_driver_takes_a_blank_chip_to_encrypted_reads_and_writes)
{
    /* Slot 0 is a secret. Slot 1 is read and written under it. */
    const char *config =
        text_of("%032d c0000000 8080c040 %0120d 00000000 ffff0000 00000000 %064d", 0, 0, 0);

    for (const char *const *board = boards; *board; board++) {
        char **answers = calls(
            *board, "blank",
            text_of("C 6000 %s\nl 6000\nw 6000 " SECRET "\nl 6002\nP 6000 " SECRET "\nW 6001 " BLOCK
                    "\nR 6001\nr 6001\nz 6000\nP 6000 " BLOCK "\nW 6001 " SECRET "\nx 6100",
                    config),
            "");

        assert_string_equal(scratch(g_strjoinv(",", answers), g_free),
                            "ok ,ok ,ok ,ok ,ok ,ok ,ok " BLOCK
                            ",error 000f,ok ,ok ,error 000f,error 0100,done");
    }
}

TEST(sigrok_decodes_the_wake_the_command_and_the_answer)
{
    for (const char *const *board = boards; *board; board++) {
        const char *decoded = NULL;

        assert_string_equal(calls(*board, "riot", "c 6001", "--vcd t.vcd")[0], "ok 01000000");
        decoded = output_of(
            "bus=$(grep -o '[A-Za-z0-9_]*_SCL' t.vcd | head -1); sigrok-cli -I vcd:downsample=100 "
            "-i t.vcd "
            "-P i2c:scl=$bus:sda=${bus%%SCL}SDA -A i2c=address-write:data-read:data-write | "
            "grep -v ': Write' | cut -d' ' -f2,4 | sed 's/Data //' | tr '\\n' ' '");
        assert_string_equal(decoded, "Address 00 04 11 33 43 Address 60 03 07 24 01 01 00 06 F7 "
                                     "07 01 00 00 00 3C 2D Address 60 02 ");
    }
}
