#include "emulator/scenario/payload.h"

#include <string.h>

GBytes *payload_bytes(Session *session, const Payload *payload, size_t limit)
{
    g_autoptr(GBytes) computed = payload->from ? expression_bytes(session, payload->from) : NULL;
    GBytes *halves[] = {payload->bytes, computed};
    g_autoptr(GByteArray) all = g_byte_array_sized_new(1);

    for (size_t i = 0; i < G_N_ELEMENTS(halves); i++) {
        if (halves[i]) {
            g_byte_array_append(all, g_bytes_get_data(halves[i], NULL),
                                (guint)g_bytes_get_size(halves[i]));
        }
    }
    if ((payload->from && !computed) ||
        (all->len > limit &&
         !script_error(session, "%u bytes are more than the %zu that fit", all->len, limit))) {
        return NULL;
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&all));
}

bool bytes_match(Pattern *pattern, const void *bytes, size_t size)
{
    g_autoptr(GString) text = g_string_new_len(bytes, (gssize)size);

    return pattern_search(pattern, text, 0, TEXT_PAUSED).kind == MATCH_FOUND;
}

static char *show_as(ValueType type, const void *bytes, size_t size)
{
    g_auto(Value) value = value_data(type, bytes, size);

    return size ? value_show(&value) : g_strdup("no bytes");
}

char *bytes_show(const void *bytes, size_t size)
{
    return show_as(VALUE_BYTES, bytes, size);
}

bool reply_take(Session *session, const Reply *reply, const void *bytes, size_t size)
{
    size_t wanted_size = 0;
    const void *wanted = reply->bytes ? g_bytes_get_data(reply->bytes, &wanted_size) : NULL;

    if (wanted && (size != wanted_size || memcmp(bytes, wanted, size) != 0)) {
        return session_fail(session, bytes_show(wanted, wanted_size), bytes_show(bytes, size));
    }
    if (reply->pattern && !bytes_match(reply->pattern, bytes, size)) {
        return session_fail(session,
                            g_strdup_printf("a match for '%s'", pattern_source(reply->pattern)),
                            show_as(VALUE_TEXT, bytes, size));
    }
    into_set_bytes(session, reply->into, bytes, size);
    return true;
}
