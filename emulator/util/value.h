/* What a scenario's variables and expressions hold. */
#ifndef UTIL_VALUE_H
#define UTIL_VALUE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Wide enough for any 64-bit word, signed or not. */
typedef __int128 Integer;

typedef enum {
    VALUE_UNSET,
    VALUE_TRUTH,
    VALUE_NUMBER,
    VALUE_TEXT,
    VALUE_BYTES,
    VALUE_HEX, /* hex digits, which stand for the number, the bytes or the text, as needed */
    VALUE_TYPES,
} ValueType;

typedef struct {
    ValueType type;
    bool is_real;
    Integer integer; /* a truth is 0 or 1 */
    double real;
    GBytes *data;
} Value;

Value value_truth(bool truth);
Value value_integer(Integer integer);
Value value_real(double real);
Value value_data(ValueType type, const void *data, size_t size);
/* Takes the text. */
Value value_of_text(char *text);
Value value_copy(const Value *value);
void value_clear(Value *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Value, value_clear)

/* An array that clears its values. */
GArray *values_new(void);
void values_set(GArray *values, uint32_t index, Value taken);

const char *value_type_name(ValueType type);
double value_as_real(const Value *number);
/* Never NULL, even when empty. */
const char *value_chars(const Value *value, size_t *size);

/* Bytes as they are; text and hex as the bytes that their digits give. */
GBytes *value_to_bytes(const Value *value, GError **error);
/* The same for two values. */
bool values_as_bytes(const Value pair[2], GBytes **a, GBytes **b, GError **error);
bool values_as_equal_bytes(const Value pair[2], GBytes **a, GBytes **b, GError **error);
bool value_to_hex(const Value *value, Value *hex, GError **error);
/* Digits of that base, perhaps with a sign or 0x, as a number. */
bool value_parse_integer(const Value *digits, uint32_t base, Integer *integer, GError **error);

/* On one line and safe to show; bytes as hex. */
char *value_format(const Value *value);
/* For a message: text in quotes, and nothing very long. */
char *value_show(const Value *value);

#endif
