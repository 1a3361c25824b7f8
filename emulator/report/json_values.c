#include "emulator/report/json_values.h"

#include "emulator/util/text.h"

json_t *json_text(const char *text, size_t size)
{
    json_t *exact = json_stringn(text, size);
    g_autofree char *escaped = exact ? NULL : text_printable(text, size);

    return exact ? exact : json_string(escaped);
}

json_t *json_lines(const GPtrArray *lines)
{
    json_t *array = json_array();

    for (guint i = 0; i < lines->len; i++) {
        json_array_append_new(array, json_string(lines->pdata[i]));
    }
    return array;
}

json_t *json_value(const Value *value)
{
    g_autofree char *spelt = NULL;
    size_t size = 0;

    if (value->type == VALUE_TRUTH) {
        return json_boolean(value->integer);
    }
    if (value->type == VALUE_TEXT) {
        const char *chars = value_chars(value, &size);

        return json_text(chars, size);
    }
    if (value->type == VALUE_NUMBER && ABS(value->integer) <= INT64_MAX) {
        return value->is_real ? json_real(value->real) : json_integer((json_int_t)value->integer);
    }
    spelt = value_spell(value);
    return json_string(spelt);
}
