#include "emulator/sim/stream.h"

#include <string.h>

#include "emulator/util/text.h"
#include "sram_model/keyed_random.h"

enum { TAIL_LINES = 8, TAIL_LINE_LENGTH = 160, TAIL_LINE_BYTES = 32 };

void stream_open(Stream *stream)
{
    if (!stream->is_text) {
        stream->views[VIEW_TEXT] = g_string_new(NULL);
        stream->views[VIEW_BYTES] = g_string_new(NULL);
        stream->is_text = g_string_new(NULL);
    }
}

static GString *assign(GString *to, const GString *from)
{
    return to->len || from->len
               ? g_string_append_len(g_string_truncate(to, 0), from->str, (gssize)from->len)
               : to;
}

void stream_assign(Stream *to, const Stream *from)
{
    Stream copy = *from;

    if (from->is_text) {
        stream_open(to);
        copy.views[VIEW_TEXT] = assign(to->views[VIEW_TEXT], from->views[VIEW_TEXT]);
        copy.views[VIEW_BYTES] = assign(to->views[VIEW_BYTES], from->views[VIEW_BYTES]);
        copy.is_text = assign(to->is_text, from->is_text);
    } else {
        stream_clear(to);
    }
    *to = copy;
}

void stream_clear(Stream *stream)
{
    if (stream->is_text) {
        g_string_free(stream->views[VIEW_TEXT], TRUE);
        g_string_free(stream->views[VIEW_BYTES], TRUE);
        g_string_free(stream->is_text, TRUE);
    }
}

void stream_append(Stream *stream, uint8_t byte, bool is_text)
{
    g_string_append_c(stream->views[VIEW_BYTES], (char)byte);
    g_string_append_c(stream->is_text, (char)is_text);
    stream->hash = random_subkey(stream->hash + 1, byte);
    if (is_text) {
        g_string_append_c(stream->views[VIEW_TEXT], (char)byte);
    }
}

void stream_read_to(Stream *stream, StreamView view, size_t offset)
{
    size_t *unread = stream->unread;

    while (unread[view] < offset && unread[VIEW_BYTES] < stream->is_text->len) {
        unread[VIEW_TEXT] += stream->is_text->str[unread[VIEW_BYTES]++] != 0;
    }
    unread[view] = MAX(unread[view], offset); /* a reset's line feed is only text */
}

void stream_skip_unread(Stream *stream)
{
    for (StreamView view = 0; view < STREAM_VIEWS; view++) {
        stream->unread[view] = stream->views[view]->len;
    }
}

void stream_drop(Stream *stream, StreamView view, size_t count)
{
    g_string_erase(stream->views[view], 0, (gssize)count);
    stream->unread[view] -= count;
    if (view == VIEW_BYTES) {
        g_string_erase(stream->is_text, 0, (gssize)count);
    }
}

bool stream_is_in_line(const Stream *stream)
{
    const GString *text = stream->views[VIEW_TEXT];

    return text->len && text->str[text->len - 1] != '\n';
}

static void add_last_bytes(GPtrArray *lines, const GString *bytes, const char *prefix)
{
    for (size_t start = bytes->len - MIN(bytes->len, (size_t)TAIL_LINES * TAIL_LINE_BYTES);
         start < bytes->len; start += TAIL_LINE_BYTES) {
        g_autofree char *hex =
            text_hex(bytes->str + start, MIN(bytes->len - start, TAIL_LINE_BYTES));

        g_ptr_array_add(lines, g_strconcat(prefix, hex, NULL));
    }
}

static void add_last_lines(GPtrArray *lines, const GString *text, const char *prefix)
{
    const char *first = text->str + text->len - MIN(text->len, STREAM_KEPT_BEHIND);
    const char *end = text->str + text->len - (text->len && text->str[text->len - 1] == '\n');

    while (end > first && lines->len < TAIL_LINES) {
        const char *line_feed = memrchr(first, '\n', (size_t)(end - first));
        const char *start = line_feed ? line_feed + 1 : first;
        g_autofree char *line = text_printable(start, MIN((size_t)(end - start), TAIL_LINE_LENGTH));

        g_ptr_array_insert(
            lines, 0, g_strconcat(prefix, line, end - start > TAIL_LINE_LENGTH ? "..." : "", NULL));
        end = line_feed ? line_feed : first;
    }
}

GPtrArray *stream_tail(const Stream *stream, StreamView view, const char *name)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *prefix = name ? g_strdup_printf("(%s) ", name) : g_strdup("");

    (view == VIEW_BYTES ? add_last_bytes : add_last_lines)(lines, stream->views[view], prefix);
    return lines;
}
