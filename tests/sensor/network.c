/* Frames, messages and signatures, with no board. */
#include "emulator/features/network/network.h"
#include "emulator/util/text.h"
#include "tests/support/testing.h"

/* RFC 7515, appendix A.3. */
#define RFC_JWS                                                                                    \
    "eyJhbGciOiJFUzI1NiJ9.eyJpc3MiOiJqb2UiLA0KICJleHAiOjEzMDA4MTkzODAsDQogImh0dHA6Ly9leGFtcGxlLmN" \
    "vbS9pc19yb290Ijp0cnVlfQ.DtEhU3ljbEg8L38VWAfUAqOyKAM6-Xx-F4GawxaepmXFCgfTjDxw5djxLa8ISlSApmWQ" \
    "xfKTUJqPP3-Kg6NU1Q"
#define RFC_PRIVATE_KEY "jpsQnnGQmL-YBIffH1136cspYG6-0iY7X1fCE9-E9LI"

TEST(the_rfcs_example_verifies_until_any_character_changes)
{
    g_autoptr(GBytes) private_key = base64url_decode(RFC_PRIVATE_KEY, strlen(RFC_PRIVATE_KEY));
    char text[] = RFC_JWS;
    uint8_t key[P256_PAIR_SIZE];
    SignedText parsed;

    assert_true(es256_public_key(g_bytes_get_data(private_key, NULL), key));
    assert_true(signed_text_parse(text, &parsed) && signed_text_verify(&parsed, key));
    for (size_t i = 0; text[i]; i++) {
        text[i] ^= 1;
        assert_false(signed_text_parse(text, &parsed) && signed_text_verify(&parsed, key));
        text[i] ^= 1;
    }
}

TEST(any_payload_comes_through_its_frame_and_the_text_around_it_stays_text)
{
    g_autoptr(Datagram) empty = datagram_parse("\x40\x03\xc0\xdb\xb2ps", 7);
    GRand *random = test_random();
    SlipReader reader = {0};

    for (uint32_t round = 0; round < 200; round++) {
        uint8_t bytes[1000];
        g_autoptr(GBytes) payload = NULL;
        g_autoptr(Datagram) sent = NULL;
        g_autoptr(Datagram) received = NULL;
        g_autoptr(GByteArray) frame = NULL;

        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] =
                (uint8_t)g_rand_int_range(random, round % 2 ? 0xc0 : 0, round % 2 ? 0xde : 256);
        }
        payload = g_bytes_new(bytes, (size_t)round * 5);
        sent = datagram_with_payload(empty, payload);
        frame = slip_frame(sent);
        for (guint i = 0; i < frame->len; i++) {
            assert_int_equal(slip_take(&reader, frame->data[i]),
                             i + 1 < frame->len ? SLIP_TAKEN : SLIP_MESSAGE);
        }
        received = slip_message(&reader);
        assert_true(g_bytes_equal(received->payload, payload));
        assert_string_equal(received->path, "ps");
        assert_int_equal(slip_take(&reader, 'a'), SLIP_TEXT);
    }
}

TEST(random_bytes_are_never_accepted_and_crash_nothing)
{
    static const char alphabet[] = "<>/ps;=\"ck.sig-_ABab019\xc0\xa9\xdb\xff\x40";
    g_auto(Verifier) verifier = {0};
    GRand *random = test_random();
    SlipReader reader = {0};
    uint32_t parsed = 0;

    verifier_init(&verifier);
    for (uint32_t round = 0; round < 5000; round++) {
        char text[] = RFC_JWS;
        const size_t size = (size_t)g_rand_int_range(random, 0, sizeof text);
        g_autoptr(GBytes) payload = NULL;
        g_autoptr(Datagram) datagram = NULL;
        Claim claim;

        for (uint32_t change = 0; change < round % 40; change++) {
            text[g_rand_int_range(random, 0, sizeof text)] =
                alphabet[g_rand_int_range(random, 0, sizeof alphabet)];
        }
        for (size_t i = 0; i < size; i++) {
            assert_int_not_equal(slip_take(&reader, (uint8_t)text[i]), SLIP_MESSAGE);
        }
        payload = g_bytes_new(text, round % 2 ? size : sizeof text - 1);
        assert_int_equal(verifier_check(&verifier, payload, &claim), DECISION_MALFORMED);
        datagram = datagram_parse(text, size);
        parsed += datagram != NULL;
    }
    assert_in_range(parsed, 1, 4999);
}

TEST(a_recording_reads_as_people_save_it_and_a_wrong_one_names_its_line)
{
    GError *error = NULL;
    g_autoptr(GArray) exchanges = NULL;

    write_file("x", "\xef\xbb\xbfMy exchange\r\n\r\n> 40 02 00 01 B2 72 64\r\n<60410001\r\n# "
                    "late\r\n> 50030002");
    exchanges = exchanges_read("x", &error);
    assert_int_equal(exchanges->len, 2);
    assert_int_equal(g_array_index(exchanges, Exchange, 0).answer->code, CODE_CREATED);
    assert_null(g_array_index(exchanges, Exchange, 1).answer);
    write_file("x", "> 50030002\n< 6041");
    assert_null(exchanges_read("x", &error));
    assert_contains(message_of(&error), "x:2: expected > or <");
    write_file("x", "< 60410001");
    assert_null(exchanges_read("x", &error));
    assert_contains(message_of(&error), "x:1: an answer with no request");
}

TEST(a_recorded_answer_takes_the_id_and_the_token_of_the_request_at_hand)
{
    g_autoptr(Datagram) request = datagram_parse("\x42\x01\x00\x07\xaa\xbb", 6);
    g_autoptr(Datagram) piggybacked = datagram_parse("\x61\x45\x00\x01\xcc\xff!", 7);
    g_autoptr(Datagram) separate = datagram_parse("\x40\x81\x12\x34", 4);
    g_autoptr(Datagram) first = datagram_readdress(piggybacked, request);
    g_autoptr(Datagram) second = datagram_readdress(separate, request);

    assert_false(datagram_answers(piggybacked, request) || datagram_answers(separate, request));
    assert_true(datagram_answers(first, request) && datagram_answers(second, request));
    assert_memory_equal(g_bytes_get_data(first->bytes, NULL), "\x62\x45\x00\x07\xaa\xbb\xff!", 8);
    assert_memory_equal(g_bytes_get_data(second->bytes, NULL), "\x42\x81\x12\x34\xaa\xbb", 6);
}
