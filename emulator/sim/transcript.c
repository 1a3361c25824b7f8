#include "emulator/sim/transcript.h"

#include "emulator/util/message.h"
#include "sram_model/keyed_random.h"

enum {
    LONG_MATCH = 512, /* up to here, each byte searches an undecided match again */
    MOST_UNREAD = 4 << 20,
    TRIM_STEP = 16 << 10,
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

/* The forbidden ones, and then the expected one, which may have no pattern. */
static Watch *any_watch(Transcript *transcript, guint index)
{
    return index < transcript->forbidden->len ? forbidden_watch(transcript, index)
                                              : &transcript->expected;
}

static uint32_t port_of(const Pattern *pattern)
{
    return pattern ? pattern_port(pattern).index : CONSOLE_PORT;
}

static StreamView view_of(const Pattern *pattern)
{
    return pattern && pattern_is_of_bytes(pattern) ? VIEW_BYTES : VIEW_TEXT;
}

static bool watches(const Watch *watch, uint32_t port, StreamView view)
{
    return watch->pattern && port_of(watch->pattern) == port && view_of(watch->pattern) == view;
}

const GString *transcript_text(const Transcript *transcript, const Pattern *pattern)
{
    return transcript->streams[port_of(pattern)].views[view_of(pattern)];
}

size_t transcript_unread(const Transcript *transcript, const Pattern *pattern)
{
    return transcript->streams[port_of(pattern)].unread[view_of(pattern)];
}

void transcript_init(Transcript *transcript)
{
    *transcript = (Transcript){
        .forbidden = g_array_new(FALSE, FALSE, sizeof(Watch)),
        .captures = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
    };
    g_array_set_clear_func(transcript->forbidden, (GDestroyNotify)watch_clear);
    stream_open(&transcript->streams[CONSOLE_PORT]);
}

void transcript_assign(Transcript *to, const Transcript *from)
{
    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        if (to->streams[port].is_text || from->streams[port].is_text) {
            stream_assign(&to->streams[port], &from->streams[port]);
        }
    }
    watch_clear(&to->expected);
    to->watch_result = SEEN_NOTHING;
    to->sighted = (Watch){0};
    if (to->captures->len || to->forbidden->len) {
        g_ptr_array_set_size(to->captures, 0);
        g_array_set_size(to->forbidden, 0);
    }
    for (guint i = 0; i < from->forbidden->len; i++) {
        const Watch watch = watch_copy(forbidden_watch(from, i));

        g_array_append_val(to->forbidden, watch);
    }
    to->lost_unread = from->lost_unread;
    to->watched_views = from->watched_views;
    to->quiet_at = from->streams[CONSOLE_PORT].quiet_at;
}

void transcript_put_state(GByteArray *message, Transcript *transcript)
{
    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        const Stream *stream = &transcript->streams[port];

        if (stream->is_text) {
            const uint64_t facts[] = {port, stream->hash, stream->quiet_at,
                                      stream->views[VIEW_TEXT]->len, stream->unread[VIEW_BYTES]};

            put_bytes(message, facts, sizeof facts);
        }
    }
    for (guint i = 0; i <= transcript->forbidden->len; i++) {
        const Watch *watch = any_watch(transcript, i);
        const uint64_t facts[] = {watch->from, watch->is_undecided, watch->has_listened,
                                  transcript->watch_result};

        put_bytes(message, facts, sizeof facts);
    }
}

void transcript_resume(Transcript *transcript, const Watch *expected)
{
    watch_clear(&transcript->expected);
    transcript->expected = watch_copy(expected);
    transcript->quiet_at = transcript->streams[port_of(expected->pattern)].quiet_at;
}

void transcript_clear(Transcript *transcript)
{
    watch_clear(&transcript->expected);
    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        stream_clear(&transcript->streams[port]);
    }
    g_array_unref(transcript->forbidden);
    g_ptr_array_unref(transcript->captures);
}

static void sight(Transcript *transcript, const Watch *watch, WatchResult watch_result, Match match)
{
    const GString *text = transcript_text(transcript, watch->pattern);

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
        stream_read_to(&transcript->streams[port_of(watch->pattern)], view_of(watch->pattern),
                       match.end);
        watch_clear(&transcript->expected);
    }
}

static void search(Transcript *transcript, Watch *watch, TextEnd end)
{
    const GString *text = transcript_text(transcript, watch->pattern);
    const Match match = pattern_search(watch->pattern, text, watch->from, end);

    watch->from = match.kind == MATCH_FOUND ? match.end : match.start;
    watch->is_undecided = match.kind == MATCH_UNDECIDED;
    if (text->len - watch->from < LONG_MATCH) {
        g_clear_pointer(&watch->scanner, g_free);
    } else if (watch->is_undecided && !watch->scanner && view_of(watch->pattern) == VIEW_TEXT) {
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

static void search_all(Transcript *transcript, uint32_t port, StreamView view, TextEnd end)
{
    for (guint i = 0; i <= transcript->forbidden->len; i++) {
        Watch *watch = any_watch(transcript, i);

        if (!watches(watch, port, view)) {
            continue;
        }
        if (transcript->watch_result >= SEEN_FORBIDDEN) {
            g_clear_pointer(&watch->scanner, g_free); /* as it misses a byte */
        } else if (is_worth_searching(transcript->streams[port].views[view], watch, end)) {
            search(transcript, watch, end);
        }
    }
}

static void drop_unneeded(Transcript *transcript, uint32_t port, StreamView view)
{
    size_t needed = transcript->streams[port].unread[view];

    for (guint i = 0; i <= transcript->forbidden->len; i++) {
        const Watch *watch = any_watch(transcript, i);

        needed = watches(watch, port, view) ? MIN(needed, watch->from) : needed;
    }
    needed -= MIN(needed, STREAM_KEPT_BEHIND);
    stream_drop(&transcript->streams[port], view, needed);
    for (guint i = 0; i <= transcript->forbidden->len; i++) {
        Watch *watch = any_watch(transcript, i);

        watch->from -= watches(watch, port, view) ? needed : 0;
    }
}

/* Drops what no search can need again. */
static void trim(Transcript *transcript, uint32_t port)
{
    Stream *stream = &transcript->streams[port];
    const Watch *expected = &transcript->expected;
    const size_t length = stream->views[VIEW_BYTES]->len;

    if (expected->pattern && port_of(expected->pattern) == port) {
        stream_read_to(stream, view_of(expected->pattern), expected->from);
    }
    if (length - stream->unread[VIEW_BYTES] > (size_t)2 * MOST_UNREAD) {
        stream_read_to(stream, VIEW_BYTES, length - MOST_UNREAD);
        transcript->lost_unread |=
            port == CONSOLE_PORT || transcript->watched_views >> STREAM_VIEWS * port & 3;
    }
    drop_unneeded(transcript, port, VIEW_TEXT);
    drop_unneeded(transcript, port, VIEW_BYTES);
}

/* On a terminal, text after a CR starts a line, so a forbidden `^` matches there too. */
static void search_after_return(Transcript *transcript, uint32_t port, TextEnd end)
{
    const GString *text = transcript->streams[port].views[VIEW_TEXT];
    const size_t length = MIN(transcript->streams[port].after_return, text->len);
    const size_t start = text->len - length;
    const GString line = {text->str + start, length, 0};

    for (guint i = 0; length && i < transcript->forbidden->len; i++) {
        const Watch *watch = forbidden_watch(transcript, i);
        const Match match = watches(watch, port, VIEW_TEXT)
                                ? pattern_search(watch->pattern, &line, 0, end)
                                : (Match){.kind = MATCH_NONE};

        if (match.kind == MATCH_FOUND) {
            sight(transcript, watch, SEEN_FORBIDDEN,
                  (Match){MATCH_FOUND, start + match.start, start + match.end});
        }
    }
}

static void follow_returns(Transcript *transcript, uint32_t port, uint8_t byte)
{
    Stream *stream = &transcript->streams[port];

    stream->after_return += stream->has_returned && byte != '\r';
    if (byte == '\r' || byte == '\n' || stream->after_return == STREAM_KEPT_BEHIND) {
        stream->after_return -= byte == '\n' && stream->after_return == 1; /* CR LF */
        search_after_return(transcript, port, byte == '\r' ? TEXT_PAUSED : TEXT_GOES_ON);
        stream->after_return = 0;
        stream->has_returned = byte == '\r';
    }
}

bool transcript_put_on(Transcript *transcript, uint32_t port, uint8_t byte, VTime sent_at)
{
    Stream *stream = &transcript->streams[port];
    const bool is_shown = escape_filter(&stream->escape, byte);
    const bool is_text = is_shown && byte != '\r';

    stream_open(stream);
    stream_append(stream, byte, is_text);
    stream->quiet_at = sent_at + CONSOLE_SILENCE;
    transcript->quiet_at = transcript->streams[port_of(transcript->expected.pattern)].quiet_at;
    if (transcript->watched_views & BIT(STREAM_VIEWS * port + VIEW_BYTES)) {
        search_all(transcript, port, VIEW_BYTES, TEXT_GOES_ON);
    }
    if (is_text) {
        search_all(transcript, port, VIEW_TEXT, TEXT_GOES_ON);
    }
    if (stream->views[VIEW_BYTES]->len % TRIM_STEP == 0) {
        trim(transcript, port);
    }
    if (is_shown) {
        follow_returns(transcript, port, byte);
    }
    return is_text;
}

bool transcript_put(Transcript *transcript, uint8_t byte, VTime sent_at)
{
    return transcript_put_on(transcript, CONSOLE_PORT, byte, sent_at);
}

static Stream *begin_watching(Transcript *transcript, const Pattern *pattern)
{
    stream_open(&transcript->streams[port_of(pattern)]);
    transcript->watched_views |= BIT(STREAM_VIEWS * port_of(pattern) + view_of(pattern));
    return &transcript->streams[port_of(pattern)];
}

void transcript_expect(Transcript *transcript, Pattern *pattern)
{
    const size_t from = begin_watching(transcript, pattern)->unread[view_of(pattern)];

    transcript_resume(transcript, &(Watch){.pattern = pattern, .from = from});
    transcript->watch_result = SEEN_NOTHING;
    if (pattern) {
        search(transcript, &transcript->expected, TEXT_GOES_ON);
    }
}

void transcript_forbid(Transcript *transcript, Pattern *pattern, uint32_t line)
{
    Stream *stream = begin_watching(transcript, pattern);
    const Watch watch = {
        .pattern = pattern, .line = line, .from = stream->views[view_of(pattern)]->len};

    for (guint i = 0; i < transcript->forbidden->len; i++) {
        if (forbidden_watch(transcript, i)->pattern == pattern) {
            return;
        }
    }
    g_array_append_val(transcript->forbidden, watch);
    stream->has_returned &= !stream->after_return;
    stream->after_return = 0;
}

void transcript_note_listening(Transcript *transcript)
{
    for (guint i = 0; i < transcript->forbidden->len; i++) {
        forbidden_watch(transcript, i)->has_listened = true;
    }
}

bool transcript_is_in_line(const Transcript *transcript)
{
    return stream_is_in_line(&transcript->streams[CONSOLE_PORT]);
}

static VTime decided_at(const Transcript *transcript, const Watch *watch)
{
    return watch->is_undecided ? transcript->streams[port_of(watch->pattern)].quiet_at
                               : VTIME_NEVER;
}

VTime transcript_next_silence(const Transcript *transcript)
{
    VTime first = decided_at(transcript, &transcript->expected);

    for (guint i = 0; i < transcript->forbidden->len; i++) {
        first = MIN(first, decided_at(transcript, forbidden_watch(transcript, i)));
    }
    return first;
}

bool transcript_is_undecided(const Transcript *transcript)
{
    return transcript_next_silence(transcript) != VTIME_NEVER;
}

VTime transcript_unfinished_until(const Transcript *transcript)
{
    VTime last = 0;

    for (guint i = 0; i < transcript->forbidden->len; i++) {
        const Pattern *pattern = forbidden_watch(transcript, i)->pattern;
        const Stream *stream = &transcript->streams[port_of(pattern)];

        if (view_of(pattern) == VIEW_BYTES || stream_is_in_line(stream)) {
            last = MAX(last, stream->quiet_at);
        }
    }
    return last;
}

static void settle_quiet_ports(Transcript *transcript, VTime now, TextEnd end)
{
    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        if (transcript->streams[port].is_text && now >= transcript->streams[port].quiet_at) {
            search_all(transcript, port, VIEW_BYTES, end);
            search_all(transcript, port, VIEW_TEXT, end);
            search_after_return(transcript, port, end);
        }
    }
}

void transcript_settle(Transcript *transcript, TextEnd end)
{
    settle_quiet_ports(transcript, VTIME_NEVER, end);
}

void transcript_note_time(Transcript *transcript, VTime now)
{
    settle_quiet_ports(transcript, now, TEXT_PAUSED);
}

void transcript_skip_unread(Transcript *transcript)
{
    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        if (transcript->streams[port].is_text) {
            stream_skip_unread(&transcript->streams[port]);
        }
    }
}

void transcript_end_line(Transcript *transcript, VTime now)
{
    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        Stream *stream = &transcript->streams[port];

        if (stream->is_text && stream_is_in_line(stream)) {
            g_string_append_c(stream->views[VIEW_TEXT], '\n');
            stream->escape = ESCAPE_NONE;
            stream->quiet_at = now + CONSOLE_SILENCE;
            search_all(transcript, port, VIEW_TEXT, TEXT_GOES_ON);
            follow_returns(transcript, port, '\n');
        }
    }
    transcript->quiet_at = transcript->streams[port_of(transcript->expected.pattern)].quiet_at;
    transcript_skip_unread(transcript);
}

void transcript_break_line(Transcript *transcript)
{
    transcript_settle(transcript, TEXT_CUT_SHORT);
    for (Stream *stream = transcript->streams; stream < transcript->streams + BOARD_PORTS;
         stream++) {
        if (stream->is_text && stream_is_in_line(stream)) {
            g_string_append_c(stream->views[VIEW_TEXT], '\n');
        }
        stream->escape = ESCAPE_NONE;
        stream->has_returned = false;
        stream->after_return = 0;
    }
    for (guint i = 0; i <= transcript->forbidden->len; i++) {
        Watch *watch = any_watch(transcript, i);

        watch->from = transcript_text(transcript, watch->pattern)->len;
        g_clear_pointer(&watch->scanner, g_free);
    }
    transcript_skip_unread(transcript);
    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        if (transcript->streams[port].is_text) {
            trim(transcript, port);
        }
    }
}

uint64_t transcript_hash(const Transcript *transcript)
{
    const uint32_t views = transcript->watched_views & ~BIT(VIEW_TEXT);
    uint64_t hash = 0;

    for (uint32_t port = 0; port < BOARD_PORTS; port++) {
        if (views >> STREAM_VIEWS * port & 3) {
            hash = random_subkey(hash + 1, transcript->streams[port].hash);
        }
    }
    return hash;
}

GPtrArray *transcript_tail(const Transcript *transcript)
{
    const Pattern *pattern = transcript->watch_result >= SEEN_FORBIDDEN
                                 ? transcript->sighted.pattern
                                 : transcript->expected.pattern;

    return stream_tail(&transcript->streams[port_of(pattern)], view_of(pattern),
                       pattern ? pattern_port(pattern).name : NULL);
}
