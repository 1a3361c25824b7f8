#include "emulator/features/network/recording.h"

#include <string.h>

#include "emulator/util/error.h"
#include "emulator/util/file.h"
#include "emulator/util/text.h"

#define LARGEST_FILE (64 * MIB)

static void exchange_clear(void *element)
{
    Exchange *exchange = element;

    datagram_unref(exchange->request);
    g_clear_pointer(&exchange->answer, datagram_unref);
}

static bool take_line(GArray *exchanges, const char *line, GError **error)
{
    Exchange *last =
        exchanges->len ? &g_array_index(exchanges, Exchange, exchanges->len - 1) : NULL;
    g_autoptr(GBytes) bytes = text_unhex(line + 1, strlen(line + 1));
    g_autoptr(Datagram) datagram =
        bytes ? datagram_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;

    if (!datagram || !strchr("<>", *line)) {
        return bad_input(error, "expected > or <, and then a CoAP message in hex");
    }
    if (*line == '>') {
        g_array_append_vals(exchanges, &(Exchange){g_steal_pointer(&datagram), .answer = NULL}, 1);
    } else if (last && !last->answer && datagram_is_empty_ack(datagram)) {
        last->is_acknowledged = true;
        return true;
    } else if (last && !last->answer) {
        last->answer = g_steal_pointer(&datagram);
    }
    return !datagram || bad_input(error, "an answer with no request before it");
}

GArray *exchanges_read(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, LARGEST_FILE, "a recording", error);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    g_autoptr(GArray) exchanges = g_array_new(FALSE, FALSE, sizeof(Exchange));
    bool may_be_title = true;

    g_array_set_clear_func(exchanges, exchange_clear);
    for (uint32_t i = 0; lines[i]; i++) {
        const char *line = g_strstrip(lines[i]);
        const bool is_skipped = !*line || *line == '#' || (may_be_title && !strchr("<>", *line));

        may_be_title &= !*line;
        if (!is_skipped && !take_line(exchanges, line, error)) {
            (void)error_within(error, "%s:%u: ", path, i + 1);
            return NULL;
        }
    }
    if (text && exchanges->len == 0) {
        error_raise(error, ERROR_BAD_INPUT, "%s: no exchange is recorded in it", path);
    }
    return exchanges->len ? g_steal_pointer(&exchanges) : NULL;
}

static void append_line(GString *text, char mark, const Datagram *datagram)
{
    if (datagram) {
        g_autofree char *hex =
            text_hex(g_bytes_get_data(datagram->bytes, NULL), g_bytes_get_size(datagram->bytes));

        g_string_append_printf(text, "%c %s\n", mark, hex);
    }
}

char *exchange_format(const Exchange *exchange)
{
    g_autoptr(Datagram) acknowledgement =
        exchange->is_acknowledged ? datagram_empty(DATAGRAM_ACK, exchange->request->id) : NULL;
    GString *text = g_string_new(NULL);

    append_line(text, '>', exchange->request);
    append_line(text, '<', acknowledgement);
    append_line(text, '<', exchange->answer);
    return g_string_free(text, FALSE);
}
