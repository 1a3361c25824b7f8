#include "emulator/report/json_values.h"

#include <string.h>

#include "emulator/util/text.h"

static json_t *json_chars(const char *text, size_t size)
{
    json_t *exact = json_stringn(text, size);
    g_autofree char *escaped = exact ? NULL : text_printable(text, size);

    return exact ? exact : json_string(escaped);
}

json_t *json_text(const char *text)
{
    return json_chars(text, strlen(text));
}

json_t *json_texts(const GPtrArray *texts)
{
    json_t *array = json_array();

    for (guint i = 0; i < texts->len; i++) {
        json_array_append_new(array, json_text(texts->pdata[i]));
    }
    return array;
}

json_t *json_value(const Value *value)
{
    g_autofree char *text = NULL;
    size_t size = 0;

    if (value->type == VALUE_TRUTH) {
        return json_boolean(value->integer);
    }
    if (value->type == VALUE_TEXT) {
        const char *chars = value_chars(value, &size);

        return json_chars(chars, size);
    }
    if (value->type == VALUE_NUMBER && ABS(value->integer) <= INT64_MAX) {
        return value->is_real ? json_real(value->real) : json_integer((json_int_t)value->integer);
    }
    text = value_format(value);
    return json_string(text);
}

void json_write(FILE *out, json_t *root, size_t style)
{
    json_dumpf(root, out, style);
    (void)fputc('\n', out);
    json_decref(root);
}
