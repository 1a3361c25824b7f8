#include "emulator/util/yaml_writer.h"

#include <string.h>
#include <yaml.h>

#include "emulator/util/document.h"

static int append_output(void *out, unsigned char *bytes, size_t size)
{
    g_string_append_len(out, (const char *)bytes, (gssize)size);
    return true;
}

/* The emitter falls back from `style` to one that can hold the text. */
static void emit(GString *out, const char *text, size_t size, yaml_scalar_style_t style)
{
    yaml_emitter_t emitter;
    yaml_event_t events[3];

    if (!yaml_scalar_event_initialize(&events[2], NULL, NULL, (const yaml_char_t *)text, (int)size,
                                      true, true, style)) {
        g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);

        emit(out, valid, strlen(valid), style);
        return;
    }
    yaml_stream_start_event_initialize(&events[0], YAML_UTF8_ENCODING);
    yaml_document_start_event_initialize(&events[1], NULL, NULL, NULL, true);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        yaml_emitter_emit(&emitter, &events[i]);
    }
    yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
}

static GString *escape_placeholders(const char *text, size_t size)
{
    GString *escaped = g_string_sized_new(size);

    for (size_t i = 0; i < size; i++) {
        g_string_append(escaped, placeholder_length(text + i) ? "$" : "");
        g_string_append_c(escaped, text[i]);
    }
    return escaped;
}

void yaml_append_quoted(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const bool has_line_break = g_regex_match_simple("\\v", valid, 0, 0);

    emit(out, valid, strlen(valid),
         has_line_break ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_SINGLE_QUOTED_SCALAR_STYLE);
}

char *yaml_quote(const char *text)
{
    g_autoptr(GString) escaped = escape_placeholders(text, strlen(text));
    GString *out = g_string_new(NULL);

    yaml_append_quoted(out, escaped->str);
    return g_string_free(out, FALSE);
}

void yaml_append_scalar(GString *out, const char *text, size_t size)
{
    g_autoptr(GString) escaped = escape_placeholders(text, size);
    /* The emitter does not know that the scalar may stand inside [ ] or { }. */
    const bool is_simple =
        size > 0 && strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./^$ ") == size;

    emit(out, escaped->str, escaped->len,
         is_simple ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}
