#include "emulator/util/value.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/util/error.h"
#include "emulator/util/text.h"

enum { LONGEST_SHOWN = 140 };

Value value_truth(bool truth)
{
    return (Value){.type = VALUE_TRUTH, .integer = truth};
}

Value value_integer(Integer integer)
{
    return (Value){.type = VALUE_NUMBER, .integer = integer};
}

Value value_real(double real)
{
    return (Value){.type = VALUE_NUMBER, .is_real = true, .real = real};
}

Value value_data(ValueType type, const void *data, size_t size)
{
    return (Value){.type = type, .data = g_bytes_new(data, size)};
}

Value value_of_text(char *text)
{
    return (Value){.type = VALUE_TEXT, .data = g_bytes_new_take(text, strlen(text))};
}

Value value_copy(const Value *value)
{
    if (value->data) {
        g_bytes_ref(value->data);
    }
    return *value;
}

void value_clear(Value *value)
{
    g_bytes_unref(value->data);
    *value = (Value){0};
}

GArray *values_new(void)
{
    GArray *values = g_array_new(FALSE, TRUE, sizeof(Value));

    g_array_set_clear_func(values, (GDestroyNotify)value_clear);
    return values;
}

void values_set(GArray *values, uint32_t index, Value taken)
{
    if (index >= values->len) {
        g_array_set_size(values, index + 1);
    }
    value_clear(&g_array_index(values, Value, index));
    g_array_index(values, Value, index) = taken;
}

const char *value_type_name(ValueType type)
{
    static const char *const names[] = {"nothing", "a truth value", "a number",
                                        "text",    "bytes",         "hex"};

    return names[type];
}

double value_as_real(const Value *number)
{
    return number->is_real ? number->real : (double)number->integer;
}

const char *value_chars(const Value *value, size_t *size)
{
    const char *chars = g_bytes_get_data(value->data, size);

    return chars ? chars : "";
}

GBytes *value_to_bytes(const Value *value, GError **error)
{
    size_t size = 0;
    const char *chars = value_chars(value, &size);
    g_autoptr(GString) digits = NULL;
    GBytes *bytes = NULL;

    if (value->type == VALUE_BYTES) {
        return g_bytes_ref(value->data);
    }
    digits = g_string_new(value->type == VALUE_HEX && size % 2 ? "0" : "");
    g_string_append_len(digits, chars, (gssize)size);
    bytes = text_unhex(digits->str, digits->len);
    if (!bytes) {
        g_autofree char *shown = value_show(value);

        error_raise(error, ERROR_BAD_INPUT, "%s is not pairs of hex digits", shown);
    }
    return bytes;
}

bool values_as_bytes(const Value pair[2], GBytes **a, GBytes **b, GError **error)
{
    *a = value_to_bytes(&pair[0], error);
    *b = *a ? value_to_bytes(&pair[1], error) : NULL;
    return *b != NULL;
}

bool values_as_equal_bytes(const Value pair[2], GBytes **a, GBytes **b, GError **error)
{
    return values_as_bytes(pair, a, b, error) &&
           (g_bytes_get_size(*a) == g_bytes_get_size(*b) ||
            bad_input(error, "the lengths differ: %zu and %zu bytes", g_bytes_get_size(*a),
                      g_bytes_get_size(*b)));
}

bool value_to_hex(const Value *value, Value *hex, GError **error)
{
    g_autofree char *text = value->type == VALUE_NUMBER && !value->is_real && value->integer >= 0
                                ? g_strdup_printf("%" PRIx64, (uint64_t)value->integer)
                                : value_format(value);
    const char *digits = g_strstrip(text);

    digits += g_ascii_strncasecmp(digits, "0x", 2) == 0 ? 2 : 0;
    if (value->is_real || !*digits || digits[strspn(digits, HEX_DIGITS)]) {
        g_autofree char *shown = value_show(value);

        return bad_input(error, "%s cannot be taken as hex", shown);
    }
    *hex = value_data(VALUE_HEX, digits, strlen(digits));
    return true;
}

bool value_parse_integer(const Value *digits, uint32_t base, Integer *integer, GError **error)
{
    size_t size = 0;
    const char *chars = value_chars(digits, &size);
    g_autofree char *copy = g_strndup(chars, size);
    const char *text = g_strstrip(copy);
    const bool is_negative = *text == '-';
    guint64 magnitude = 0;

    text += is_negative || *text == '+';
    if (g_ascii_strncasecmp(text, "0x", 2) == 0) {
        text += 2;
        base = 16;
    }
    if (!g_ascii_string_to_unsigned(text, base, 0, UINT64_MAX, &magnitude, NULL)) {
        g_autofree char *shown = value_show(digits);

        return bad_input(error, "%s is not a base-%u number of up to 64 bits", shown, base);
    }
    *integer = is_negative ? -(Integer)magnitude : (Integer)magnitude;
    return true;
}

char *value_format(const Value *value)
{
    char real[G_ASCII_DTOSTR_BUF_SIZE];
    size_t size = 0;
    const char *chars = value->data ? value_chars(value, &size) : "";

    switch (value->type) {
    case VALUE_TRUTH:
        return g_strdup(value->integer ? "true" : "false");
    case VALUE_NUMBER:
        if (value->is_real) {
            return g_strdup(g_ascii_formatd(real, sizeof real, "%.12g", value->real));
        }
        return g_strdup_printf("%s%" PRIu64, value->integer < 0 ? "-" : "",
                               (uint64_t)ABS(value->integer));
    case VALUE_BYTES:
        return text_hex(chars, size);
    default:
        return text_printable(chars, size);
    }
}

char *value_show(const Value *value)
{
    g_autofree char *text = value_format(value);
    const glong length = g_utf8_strlen(text, -1);
    g_autofree char *start = g_utf8_substring(text, 0, MIN(length, LONGEST_SHOWN));
    const char *quote = value->type == VALUE_TEXT ? "'" : "";

    return g_strconcat(quote, start, length > LONGEST_SHOWN ? "..." : "", quote, NULL);
}
