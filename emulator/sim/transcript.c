#include "emulator/sim/transcript.h"

#include <string.h>

#include "emulator/util/text.h"

enum {
    LONG_MATCH = 512, /* up to here, each byte searches an undecided match again */
    MOST_UNREAD = 4 << 20,
    KEPT_BEHIND = 2 << 10, /* for look-behind and the tail */
    TRIM_STEP = 16 << 10,
    TAIL_LINES = 8,
    TAIL_LINE_LENGTH = 160,
};

Watch watch_copy(const Watch *watch)
{
    Watch copy = *watch;

    copy.scanner = watch->scanner ? g_memdup2(watch->scanner, sizeof *watch->scanner) : NULL;
    return copy;
}

void watch_clear(Watch *watch)
{
    g_free(watch->scanner);
    *watch = (Watch){0};
}

static Watch *forbidden_watch(const Transcript *transcript, guint index)
{
    return &g_array_index(transcript->forbidden, Watch, index);
}

void transcript_init(Transcript *transcript)
{
    *transcript = (Transcript){
        .text = g_string_new(NULL),
        .forbidden = g_array_new(FALSE, FALSE, sizeof(Watch)),
        .captures = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
    };
    g_array_set_clear_func(transcript->forbidden, (GDestroyNotify)watch_clear);
}

void transcript_copy(Transcript *to, const Transcript *from)
{
    transcript_init(to);
    g_string_append_len(to->text, from->text->str, (gssize)from->text->len);
    for (guint i = 0; i < from->forbidden->len; i++) {
        const Watch watch = watch_copy(forbidden_watch(from, i));

        g_array_append_val(to->forbidden, watch);
    }
    to->unread = from->unread;
    to->lost_unread = from->lost_unread;
    to->escape = from->escape;
    to->has_returned = from->has_returned;
    to->after_return = from->after_return;
    to->quiet_at = from->quiet_at;
}

void transcript_resume(Transcript *transcript, const Watch *expected)
{
    watch_clear(&transcript->expected);
    transcript->expected = watch_copy(expected);
}

void transcript_clear(Transcript *transcript)
{
    watch_clear(&transcript->expected);
    g_string_free(transcript->text, TRUE);
    g_array_unref(transcript->forbidden);
    g_ptr_array_unref(transcript->captures);
}

static void sight(Transcript *transcript, const Watch *watch, WatchResult watch_result, Match match)
{
    const GString *text = transcript->text;

    if (watch_result <= transcript->watch_result) {
        return;
    }
    transcript->watch_result = watch_result;
    transcript->sighted = (Watch){.pattern = watch->pattern, .line = watch->line};
    g_ptr_array_set_size(transcript->captures, 0);
    if (watch_result == SEEN_FORBIDDEN) {
        g_ptr_array_add(transcript->captures,
                        g_bytes_new(text->str + match.start, match.end - match.start));
    } else if (watch_result == SEEN_EXPECTED) {
        for (uint32_t i = 0; i < pattern_name_count(watch->pattern); i++) {
            g_ptr_array_add(transcript->captures, pattern_capture(watch->pattern, text, i));
        }
        transcript->unread = match.end;
        watch_clear(&transcript->expected);
    }
}

static void search(Transcript *transcript, Watch *watch, TextEnd end)
{
    const GString *text = transcript->text;
    const Match match = pattern_search(watch->pattern, text, watch->from, end);

    watch->from = match.kind == MATCH_FOUND ? match.end : match.start;
    watch->is_undecided = match.kind == MATCH_UNDECIDED;
    if (text->len - watch->from < LONG_MATCH) {
        g_clear_pointer(&watch->scanner, g_free);
    } else if (watch->is_undecided && !watch->scanner) {
        watch->scanner = scanner_new(watch->pattern, text, watch->from);
    }
    if (match.kind == MATCH_FOUND) {
        sight(transcript, watch, watch == &transcript->expected ? SEEN_EXPECTED : SEEN_FORBIDDEN,
              match);
    } else if (match.kind == MATCH_TOO_COSTLY || text->len - watch->from > PATTERN_LONGEST_MATCH) {
        sight(transcript, watch, SEEN_TOO_COSTLY, match);
    }
}

static bool is_worth_searching(const GString *text, Watch *watch, TextEnd end)
{
    if (end != TEXT_GOES_ON) {
        watch->is_undecided &=
            !watch->scanner || scanner_may_match(watch->scanner, watch->pattern, text);
        return watch->is_undecided;
    }
    watch->is_undecided = true;
    return !watch->scanner || scanner_put(watch->scanner, watch->pattern, text, watch->from) ||
           text->len - watch->from > PATTERN_LONGEST_MATCH;
}

static void search_all(Transcript *transcript, TextEnd end)
{
    for (guint i = 0; i <= transcript->forbidden->len; i++) {
        Watch *watch =
            i < transcript->forbidden->len ? forbidden_watch(transcript, i) : &transcript->expected;

        if (transcript->watch_result >= SEEN_FORBIDDEN) {
            g_clear_pointer(&watch->scanner, g_free); /* as it misses a byte */
        } else if (watch->pattern && is_worth_searching(transcript->text, watch, end)) {
            search(transcript, watch, end);
        }
    }
}

/* Drops what no search can need again. */
static void trim(Transcript *transcript)
{
    const size_t length = transcript->text->len;
    size_t needed = 0;

    if (transcript->expected.pattern) {
        transcript->unread = transcript->expected.from;
    } else if (length - transcript->unread > (size_t)2 * MOST_UNREAD) {
        transcript->unread = length - MOST_UNREAD;
        transcript->lost_unread = true;
    }
    needed = transcript->unread;
    for (guint i = 0; i < transcript->forbidden->len; i++) {
        needed = MIN(needed, forbidden_watch(transcript, i)->from);
    }
    needed -= MIN(needed, KEPT_BEHIND);
    g_string_erase(transcript->text, 0, (gssize)needed);
    transcript->unread -= needed;
    transcript->expected.from -= transcript->expected.pattern ? needed : 0;
    for (guint i = 0; i < transcript->forbidden->len; i++) {
        forbidden_watch(transcript, i)->from -= needed;
    }
}

/* On a terminal, text after a CR starts a line, so a forbidden `^` matches there too. */
static void search_after_return(Transcript *transcript, TextEnd end)
{
    const size_t length = MIN(transcript->after_return, transcript->text->len);
    const size_t start = transcript->text->len - length;
    const GString line = {transcript->text->str + start, length, 0};

    for (guint i = 0; length && i < transcript->forbidden->len; i++) {
        const Watch *watch = forbidden_watch(transcript, i);
        const Match match = pattern_search(watch->pattern, &line, 0, end);

        if (match.kind == MATCH_FOUND) {
            sight(transcript, watch, SEEN_FORBIDDEN,
                  (Match){MATCH_FOUND, start + match.start, start + match.end});
        }
    }
}

static void follow_returns(Transcript *transcript, uint8_t byte)
{
    transcript->after_return += transcript->has_returned && byte != '\r';
    if (byte == '\r' || byte == '\n' || transcript->after_return == KEPT_BEHIND) {
        transcript->after_return -= byte == '\n' && transcript->after_return == 1; /* CR LF */
        search_after_return(transcript, byte == '\r' ? TEXT_PAUSED : TEXT_GOES_ON);
        transcript->after_return = 0;
        transcript->has_returned = byte == '\r';
    }
}

bool transcript_put(Transcript *transcript, uint8_t byte, VTime sent_at)
{
    const bool is_shown = escape_filter(&transcript->escape, byte);
    const bool is_text = is_shown && byte != '\r';

    transcript->quiet_at = sent_at + CONSOLE_SILENCE;
    if (is_text) {
        g_string_append_c(transcript->text, (char)byte);
        search_all(transcript, TEXT_GOES_ON);
        if (transcript->text->len % TRIM_STEP == 0) {
            trim(transcript);
        }
    }
    if (is_shown) {
        follow_returns(transcript, byte);
    }
    return is_text;
}

void transcript_expect(Transcript *transcript, Pattern *pattern)
{
    transcript_resume(transcript, &(Watch){.pattern = pattern, .from = transcript->unread});
    transcript->watch_result = SEEN_NOTHING;
    if (pattern) {
        search(transcript, &transcript->expected, TEXT_GOES_ON);
    }
}

void transcript_forbid(Transcript *transcript, Pattern *pattern, uint32_t line)
{
    const Watch watch = {.pattern = pattern, .line = line, .from = transcript->text->len};

    for (guint i = 0; i < transcript->forbidden->len; i++) {
        if (forbidden_watch(transcript, i)->pattern == pattern) {
            return;
        }
    }
    g_array_append_val(transcript->forbidden, watch);
    transcript->has_returned &= !transcript->after_return;
    transcript->after_return = 0;
}

void transcript_note_listening(Transcript *transcript)
{
    for (guint i = 0; i < transcript->forbidden->len; i++) {
        forbidden_watch(transcript, i)->has_listened = true;
    }
}

bool transcript_is_in_line(const Transcript *transcript)
{
    return transcript->text->len && transcript->text->str[transcript->text->len - 1] != '\n';
}

bool transcript_is_undecided(const Transcript *transcript)
{
    bool undecided = transcript->expected.is_undecided;

    for (guint i = 0; i < transcript->forbidden->len; i++) {
        undecided |= forbidden_watch(transcript, i)->is_undecided;
    }
    return undecided;
}

void transcript_settle(Transcript *transcript, TextEnd end)
{
    search_all(transcript, end);
    search_after_return(transcript, end);
}

void transcript_skip_unread(Transcript *transcript)
{
    transcript->unread = transcript->text->len;
}

static void skip_to(Watch *watch, size_t from)
{
    watch->from = from;
    g_clear_pointer(&watch->scanner, g_free);
}

void transcript_break_line(Transcript *transcript)
{
    GString *text = transcript->text;

    transcript_settle(transcript, TEXT_CUT_SHORT);
    if (transcript_is_in_line(transcript)) {
        g_string_append_c(text, '\n');
    }
    transcript->escape = ESCAPE_NONE;
    transcript->has_returned = false;
    transcript->after_return = 0;
    skip_to(&transcript->expected, text->len);
    for (guint i = 0; i < transcript->forbidden->len; i++) {
        skip_to(forbidden_watch(transcript, i), text->len);
    }
    transcript_skip_unread(transcript);
    trim(transcript);
}

GPtrArray *transcript_tail(const Transcript *transcript)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const char *text = transcript->text->str;
    const size_t length = transcript->text->len;
    const char *first = text + length - MIN(length, KEPT_BEHIND);
    const char *end = text + length - (length && text[length - 1] == '\n');

    while (end > first && lines->len < TAIL_LINES) {
        const char *line_feed = memrchr(first, '\n', (size_t)(end - first));
        const char *start = line_feed ? line_feed + 1 : first;
        g_autofree char *line = text_printable(start, MIN((size_t)(end - start), TAIL_LINE_LENGTH));

        g_ptr_array_insert(lines, 0,
                           g_strconcat(line, end - start > TAIL_LINE_LENGTH ? "..." : "", NULL));
        end = line_feed ? line_feed : first;
    }
    return lines;
}
