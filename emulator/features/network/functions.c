/* For taking signed messages apart, and putting them together again. */
#include <string.h>

#include "emulator/features/network/signed.h"
#include "emulator/scenario/expr/expr.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

enum { LONGEST_TEXT = 16 << 20 };

static char *string_of(const Value *value)
{
    size_t size = 0;
    const char *chars = value_chars(value, &size);

    return g_strndup(chars, size);
}

static bool give_text(const char *text, Value *result)
{
    *result = value_data(VALUE_TEXT, text, strlen(text));
    return true;
}

static bool call_base64url(const Value *arguments, Value *result, G_GNUC_UNUSED GError **error)
{
    size_t size = 0;
    const char *bytes = value_chars(&arguments[0], &size);
    g_autofree char *text = base64url_encode(bytes, size);

    return give_text(text, result);
}

static bool call_from_base64url(const Value *arguments, Value *result, GError **error)
{
    g_autofree char *text = string_of(&arguments[0]);
    GBytes *bytes = base64url_decode(text, strlen(text));

    *result = bytes ? (Value){.type = VALUE_TEXT, .data = bytes} : (Value){0};
    return bytes || bad_input(error, "that is not base64url");
}

static bool call_field(const Value *arguments, Value *result, GError **error)
{
    g_autofree char *text = string_of(&arguments[0]);
    g_autofree char *separator = string_of(&arguments[1]);
    g_auto(GStrv) fields = *separator ? g_strsplit(text, separator, -1) : NULL;
    const guint count = fields ? g_strv_length(fields) : 0;

    return !arguments[2].is_real && arguments[2].integer >= 0 && arguments[2].integer < count
               ? give_text(fields[(guint)arguments[2].integer], result)
               : bad_input(error, "there are %u fields, counted from 0", count);
}

static bool call_replace(const Value *arguments, Value *result, GError **error)
{
    g_autofree char *source = string_of(&arguments[0]);
    g_autofree char *old = string_of(&arguments[1]);
    g_autofree char *new = string_of(&arguments[2]);
    g_autofree char *shown = text_shown(old);
    g_autoptr(GString) text = g_string_new(source);

    if (text->len + strlen(new) > LONGEST_TEXT) {
        return bad_input(error, "longer than the limit of 16 MiB");
    }
    return g_string_replace(text, old, new, 1)
               ? give_text(text->str, result)
               : bad_input(error, "'%.40s' is not in the text", shown);
}

static bool call_public_key(const Value *arguments, Value *result, GError **error)
{
    g_autoptr(GBytes) private_key = value_to_bytes(&arguments[0], error);
    uint8_t key[P256_PAIR_SIZE];
    const bool is_key = private_key && g_bytes_get_size(private_key) == P256_SIZE &&
                        es256_public_key(g_bytes_get_data(private_key, NULL), key);

    *result = private_key ? value_data(VALUE_BYTES, key, is_key ? sizeof key : 0) : (Value){0};
    return private_key != NULL;
}

static bool call_recover_key(const Value *arguments, Value *result, GError **error)
{
    g_autofree char *first_text = string_of(&arguments[0]);
    g_autofree char *second_text = string_of(&arguments[1]);
    SignedText first;
    SignedText second;
    uint8_t key[P256_SIZE];

    if (!signed_text_parse(first_text, &first) || !signed_text_parse(second_text, &second)) {
        return bad_input(error, "it takes two signed readings or registrations");
    }
    *result = value_data(VALUE_BYTES, key, es256_recover(&first, &second, key) ? sizeof key : 0);
    return true;
}

const Function network_functions[] = {
    {"base64url",
     "base64url(text or bytes)",
     1,
     {TAKES_TEXT | TAKES_BYTES},
     VALUE_TEXT,
     OP_CALL,
     call_base64url},
    {"from_base64url",
     "from_base64url(text)",
     1,
     {TAKES_TEXT},
     VALUE_TEXT,
     OP_CALL,
     call_from_base64url},
    {"field",
     "field(text, separator, index)",
     3,
     {TAKES_TEXT, TAKES_TEXT, TAKES_NUMBER},
     VALUE_TEXT,
     OP_CALL,
     call_field},
    {"replace",
     "replace(text, old, new)",
     3,
     {TAKES_TEXT, TAKES_TEXT, TAKES_TEXT},
     VALUE_TEXT,
     OP_CALL,
     call_replace},
    {"public_key", "public_key(bytes)", 1, {TAKES_SEQUENCE}, VALUE_BYTES, OP_CALL, call_public_key},
    {"recover_key",
     "recover_key(text, text)",
     2,
     {TAKES_TEXT, TAKES_TEXT},
     VALUE_BYTES,
     OP_CALL,
     call_recover_key},
    {0},
};
