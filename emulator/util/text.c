#include "emulator/util/text.h"

#include <nettle/base16.h>
#include <string.h>

#include "emulator/util/error.h"

/* No library's detector will do. Those of ICU and uchardet go by statistics, and so take the µ of a
 * short file for another letter; uchardet and libmagic also need a BOM for UTF-16. */
static const char *encoding_of(const uint8_t *bytes, size_t size)
{
    if (size >= 4 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (!bytes[1] && !bytes[3]))) {
        return "UTF-16LE";
    }
    if (size >= 4 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && !bytes[2]))) {
        return "UTF-16BE";
    }
    return g_utf8_validate_len((const char *)bytes, size, NULL) ? "UTF-8" : "ISO-8859-1";
}

char *text_decode(GBytes *file)
{
    const char end_of_dos_file = 0x1a;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(file, &size);
    char *text = size ? g_convert(bytes, (gssize)size, "UTF-8",
                                  encoding_of((const uint8_t *)bytes, size), NULL, &size, NULL)
                      : g_strdup("");
    size_t length = 0;

    if (!text) {
        return NULL;
    }
    size -= size > 0 && text[size - 1] == end_of_dos_file;
    for (size_t i = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0; i < size; i++) {
        if ((uint8_t)text[i] < ' ' && !g_ascii_isspace(text[i])) {
            g_free(text);
            return NULL;
        }
        if (text[i] != '\r') {
            text[length++] = text[i];
        } else if (text[i + 1] != '\n') {
            text[length++] = '\n';
        }
    }
    text[length] = '\0';
    return text;
}

char *shell_word(const char *word)
{
    const size_t plain = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=./@:,");

    return *word && !word[plain] ? g_strdup(word) : g_shell_quote(word);
}

bool text_same(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

enum { LONGEST_WORD = 64 };

static uint32_t edit_distance(const char *a, const char *b)
{
    const uint32_t a_length = (uint32_t)strnlen(a, LONGEST_WORD);
    const uint32_t b_length = (uint32_t)strnlen(b, LONGEST_WORD);
    uint32_t row[LONGEST_WORD + 1] = {0};

    for (uint32_t j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (uint32_t i = 1; i <= a_length; i++) {
        uint32_t diagonal = row[0]++;

        for (uint32_t j = 1; j <= b_length; j++) {
            const uint32_t replace =
                diagonal + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            const uint32_t insert = MIN(row[j], row[j - 1]) + 1;

            diagonal = row[j];
            row[j] = MIN(replace, insert);
        }
    }
    return row[b_length];
}

/* Not g_intern_string, which leaks its table each time that it grows. */
const char *text_intern(const char *text)
{
    static GMutex lock;
    static GStringChunk *texts;
    const char *kept = NULL;

    g_mutex_lock(&lock);
    texts = texts ? texts : g_string_chunk_new(4096);
    kept = text ? g_string_chunk_insert_const(texts, text) : NULL;
    g_mutex_unlock(&lock);
    return kept;
}

void suggestion_offer(Suggestion *suggestion, const char *known)
{
    const uint32_t distance = edit_distance(suggestion->wrong, known);

    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

const char *suggestion_hint(Suggestion *suggestion)
{
    if (!suggestion->nearest ||
        suggestion->distance >
            (MAX(strlen(suggestion->wrong), strlen(suggestion->nearest)) + 1) / 2) {
        return "";
    }
    g_snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean '%s'?",
               suggestion->nearest);
    return suggestion->hint;
}

int32_t text_choose(const char *word, const char *const *choices, const char *what, GError **error)
{
    g_autofree char *all = NULL;

    for (int32_t i = 0; choices[i]; i++) {
        if (text_same(word, choices[i])) {
            return i;
        }
    }
    all = g_strjoinv(", ", (char **)choices);
    error_raise(error, ERROR_BAD_INPUT, "unknown %s '%s'; choose from: %s", what, word, all);
    return -1;
}

char *text_printable(const void *bytes, size_t size)
{
    GString *result = g_string_sized_new(size);
    const char *text = bytes;
    size_t plain = 0;

    while (plain < size && g_ascii_isprint(text[plain])) {
        plain++;
    }
    g_string_append_len(result, text, (gssize)plain);
    for (size_t i = plain; i < size;) {
        const gunichar character = g_utf8_get_char_validated(text + i, (gssize)(size - i));

        if (character <= 0x10ffff && g_unichar_isprint(character)) {
            g_string_append_unichar(result, character);
            i += (size_t)g_unichar_to_utf8(character, NULL);
        } else if (text[i] == '\n') {
            g_string_append(result, "\\n");
            i++;
        } else {
            g_string_append_printf(result, "\\x%02x", (uint8_t)text[i++]);
        }
    }
    return g_string_free(result, FALSE);
}

char *text_shown(const char *text)
{
    return text_printable(text, strlen(text));
}

char *text_hex(const void *bytes, size_t size)
{
    char *text = g_malloc0(2 * size + 1);

    base16_encode_update(text, size, bytes);
    return text;
}

GBytes *text_unhex(const char *text, size_t size)
{
    g_autofree uint8_t *bytes = g_malloc(size / 2 + 1);
    size_t count = 0;
    size_t i = size >= 2 && g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0;

    while (i < size) {
        if (g_ascii_isspace(text[i])) {
            i++;
            continue;
        }
        if (i + 1 == size || !g_ascii_isxdigit(text[i]) || !g_ascii_isxdigit(text[i + 1])) {
            return NULL;
        }
        bytes[count++] =
            (uint8_t)(g_ascii_xdigit_value(text[i]) * 16 + g_ascii_xdigit_value(text[i + 1]));
        i += 2;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), count);
}
