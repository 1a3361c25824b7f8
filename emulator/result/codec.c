#include "emulator/result/codec.h"

#include <string.h>

#include "emulator/util/text.h"

static const Field *end_of(const Field *fields)
{
    while (fields->name) {
        fields++;
    }
    return fields;
}

/* A path from the working folder still serves for a replay. Any other keeps only its file name. */
static const char *without_host_folders(const char *path)
{
    g_autofree char *here = g_path_is_absolute(path) ? g_get_current_dir() : NULL;
    const char *rest = here && g_str_has_prefix(path, here) ? path + strlen(here) : "";

    return !here ? path : *rest == '/' ? rest + 1 : strrchr(path, '/') + 1;
}

static void put_paths(GByteArray *message, const GPtrArray *words)
{
    bool is_named = false; /* NAME=VALUE */

    put_number(message, words->len);
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        const char *path = is_named && strchr(word, '=') ? strchr(word, '=') + 1 : word;
        g_autofree char *portable =
            g_strdup_printf("%.*s%s", (int)(path - word), word, without_host_folders(path));

        put_text(message, portable);
        is_named = g_str_equal(word, "--set") || g_str_equal(word, "--option");
    }
}

void result_put(GByteArray *message, const Field *fields, const void *result)
{
    put_number(message, (uint64_t)(end_of(fields) - fields));
    for (const Field *field = fields; field->name; field++) {
        void *const *value = field_in(field, result);

        if (!(field->flags & FIELD_HAS_PATHS)) {
            field->type->put(message, field, value);
        } else if (field->type == &field_text) {
            put_text(message, without_host_folders(*value));
        } else {
            put_paths(message, *value);
        }
    }
}

void *result_take(Reader *reader, const Field *fields)
{
    void *result = g_malloc0(end_of(fields)->size);
    const uint64_t sent = take_number(reader);
    uint64_t row = 0;

    for (; fields[row].name; row++) {
        fields[row].type->take(row < sent ? reader : &(Reader){0}, &fields[row],
                               field_in(&fields[row], result));
    }
    reader->failed |= sent > row;
    return result;
}

void *result_new(const Field *fields)
{
    return result_take(&(Reader){0}, fields);
}

void result_free(const Field *fields, void *result)
{
    if (result) {
        fields_clear(fields, result);
        g_free(result);
    }
}

static void put_struct(GByteArray *message, const Field *field, const void *value)
{
    const void *result = *(void *const *)value;

    put_number(message, result != NULL);
    if (result) {
        result_put(message, field->fields, result);
    }
}

static void take_struct(Reader *reader, const Field *field, void *value)
{
    *(void **)value = take_number(reader) ? result_take(reader, field->fields) : NULL;
}

static void clear_struct(const Field *field, void *value)
{
    result_free(field->fields, g_steal_pointer((void **)value));
}

const FieldType field_struct = {.put = put_struct, .take = take_struct, .clear = clear_struct};

static void put_structs(GByteArray *message, const Field *field, const void *value)
{
    const GPtrArray *list = *(GPtrArray *const *)value;

    put_number(message, list->len);
    for (guint i = 0; i < list->len; i++) {
        result_put(message, field->fields, list->pdata[i]);
    }
}

static void take_structs(Reader *reader, const Field *field, void *value)
{
    GPtrArray *list = *(GPtrArray **)value = g_ptr_array_new();

    for (uint64_t left = take_number(reader); left > 0 && !reader->failed; left--) {
        g_ptr_array_add(list, result_take(reader, field->fields));
    }
}

static void clear_structs(const Field *field, void *value)
{
    g_autoptr(GPtrArray) list = g_steal_pointer((GPtrArray **)value);

    for (guint i = 0; i < list->len; i++) {
        result_free(field->fields, list->pdata[i]);
    }
}

const FieldType field_structs = {.put = put_structs, .take = take_structs, .clear = clear_structs};

bool text_is_printable(const char *text)
{
    g_autofree char *shown = text_shown(text);

    return g_str_equal(shown, text);
}

bool result_is_printable(const Field *fields, const void *result) // NOLINT(misc-no-recursion)
{
    bool all = true;

    for (const Field *field = fields; result && field->name; field++) {
        void *const *value = field_in(field, result);
        const FieldType *type = field->flags & FIELD_HAS_PATHS ? NULL : field->type;

        all &= type != &field_text || text_is_printable(*value);
        all &= type != &field_struct || result_is_printable(field->fields, *value);
        for (guint i = 0; type == &field_texts && i < ((GPtrArray *)*value)->len; i++) {
            all &= text_is_printable(((GPtrArray *)*value)->pdata[i]);
        }
    }
    return all;
}
