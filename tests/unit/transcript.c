#include "emulator/sim/transcript.h"
#include "tests/support/testing.h"

static Transcript transcript;

static void start(void)
{
    transcript_init(&transcript);
    scratch(&transcript, (GDestroyNotify)transcript_clear);
}

static void print(const char *text)
{
    for (; *text; text++) {
        transcript_put(&transcript, (uint8_t)*text, 0);
    }
}

static Pattern *pattern(const char *source)
{
    return scratch(pattern_new(source, NULL), (GDestroyNotify)pattern_free);
}

static void expect(const char *source)
{
    transcript_expect(&transcript, pattern(source));
}

static const char *captured(void)
{
    size_t size = 0;
    const char *bytes = NULL;

    assert_int_not_equal(transcript.watch_result, SEEN_NOTHING);
    bytes = g_bytes_get_data(transcript.captures->pdata[0], &size);
    return text_of("%.*s", (int)size, bytes);
}

TEST(each_search_starts_where_the_last_match_ended)
{
    start();
    print("n=1 n=2 ");
    expect("n=(?<n>\\d)");
    assert_string_equal(captured(), "1");
    expect("n=(?<n>\\d)");
    assert_string_equal(captured(), "2");
    expect("n=(?<n>\\d)");
    assert_int_equal(transcript.watch_result, SEEN_NOTHING);
}

TEST(a_forbidden_line_may_start_after_a_carriage_return)
{
    start();
    transcript_forbid(&transcript, pattern("^FAIL$|^$"), 1);
    print("no FAIL\r\r\n10%\rFAILS\r\n");
    assert_int_equal(transcript.watch_result, SEEN_NOTHING);
    print("50%\rFAIL\r\n");
    assert_string_equal(captured(), "FAIL");
}

TEST(a_match_that_could_grow_waits_for_a_byte_or_for_silence)
{
    start();
    expect("(?<n>\\d+)");
    print("12");
    assert_int_equal(transcript.watch_result, SEEN_NOTHING);
    print("3 45");
    assert_string_equal(captured(), "123");
    expect("(?<n>\\d+)");
    assert_true(transcript_is_undecided(&transcript));
    transcript_settle(&transcript, TEXT_PAUSED);
    assert_string_equal(captured(), "45");
}

TEST(returns_and_escape_codes_are_not_seen_and_anchors_match_at_lines)
{
    start();
    expect("^(?<word>ok\\w*)$");
    print("not ok\r\n\033[1;32mok\033]0;title\a\033(Bay\033[0m\r\n");
    assert_string_equal(captured(), "okay");
}

TEST(a_cut_drops_unread_text_and_starts_a_line)
{
    start();
    print("boot 1\nhal");
    transcript_break_line(&transcript);
    expect("^boot (?<n>\\d)");
    print("boot 2");
    assert_string_equal(captured(), "2");
}

TEST(forbidden_text_counts_from_then_on_and_beats_a_match)
{
    start();
    print("panic 1\n");
    transcript_forbid(&transcript, pattern("panic \\d"), 7);
    print("fine\n");
    assert_int_equal(transcript.watch_result, SEEN_NOTHING);
    expect("2");
    print("panic 2");
    assert_int_equal(transcript.watch_result, SEEN_FORBIDDEN);
    assert_string_equal(captured(), "panic 2");
}

TEST(a_flood_is_searched_in_bounded_memory)
{
    start();
    expect("(?<=x\n)(?<end>the\nend)");
    for (uint32_t line = 0; line < 100000; line++) {
        print("the x\n");
    }
    print("the\nend");
    assert_string_equal(captured(), "the\nend");
    assert_true(transcript_text(&transcript, NULL)->len < 32 << 10);
}

TEST(a_pattern_that_explodes_is_stopped)
{
    start();
    print("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!b\n");
    expect("(a|aa)+\\1b");
    assert_int_equal(transcript.watch_result, SEEN_TOO_COSTLY);
}

/* The reference: where a search at every byte ends. */
static size_t first_decided(Pattern *wanted, const GString *text)
{
    g_autoptr(GString) part = g_string_new(NULL);

    while (part->len < text->len &&
           pattern_search(wanted, part, 0, TEXT_GOES_ON).kind != MATCH_FOUND) {
        g_string_append_c(part, text->str[part->len]);
    }
    return part->len;
}

TEST(a_long_match_is_found_at_the_very_byte_that_decides_it)
{
    static const char *const sources[] = {"BEGIN[\\s\\S]*?END",
                                          "BEGIN[\\s\\S]*?^END$",
                                          "BEGIN[^E]*E\\w+",
                                          "BEGIN[a-c \\n]+",
                                          "(?s)BEGIN.*?(?<=\\n)END\\b",
                                          "(?i)begin(?:[a-c ]*\\n)*+end|zzz",
                                          "BEGIN(?:[^E]*?\\n){3}[^E]*(?<word>END)"};
    GRand *random = test_random();

    for (size_t i = 0; i < 10 * G_N_ELEMENTS(sources); i++) {
        Pattern *wanted = pattern(sources[i % G_N_ELEMENTS(sources)]);
        g_autoptr(GString) text = g_string_new("xx BEGIN");
        size_t printed = 0;

        for (int32_t left = g_rand_int_range(random, 400, 4000); left > 0; left--) {
            g_string_append_c(text, "abcabc \n"[g_rand_int_range(random, 0, 8)]);
        }
        g_string_append(text, "\nEND\n");
        g_string_append_printf(text, "%1000s", "");
        transcript_init(&transcript);
        transcript_expect(&transcript, wanted);
        while (!transcript.watch_result && printed < text->len) {
            transcript_put(&transcript, (uint8_t)text->str[printed++], 0);
        }
        assert_int_equal(transcript.watch_result, SEEN_EXPECTED);
        /* One that cannot be followed may be found a little late. */
        assert_in_range(printed - first_decided(wanted, text), 0,
                        pattern_scanning_code(wanted) ? 0 : text->len / 16);
        transcript_clear(&transcript);
    }
}

TEST(a_long_match_is_settled_by_silence)
{
    start();
    expect("BEGIN[^E]*(?<word>END)$");
    print(text_of("BEGIN%5000sEN", ""));
    transcript_settle(&transcript, TEXT_PAUSED);
    assert_int_equal(transcript.watch_result, SEEN_NOTHING);
    print("D");
    transcript_settle(&transcript, TEXT_PAUSED);
    assert_string_equal(captured(), "END");
}
