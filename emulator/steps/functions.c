/* The general functions of expressions. */
#include <math.h>
#include <string.h>

#include "emulator/scenario/expr/expr.h"
#include "emulator/util/bytes.h"
#include "emulator/util/error.h"
#include "emulator/util/packet.h"
#include "emulator/util/text.h"
#include "memguard_dev/guard.h"

static bool call_int(const Value *arguments, Value *result, GError **error)
{
    const Value *value = &arguments[0];
    const Integer base = arguments[1].type          ? arguments[1].integer
                         : value->type == VALUE_HEX ? 16
                                                    : 10;

    if (base < 2 || base > 36) {
        return bad_input(error, "the base must be from 2 to 36");
    }
    *result = value_integer(value->integer);
    if (value->data) {
        return value_parse_integer(value, (uint32_t)base, &result->integer, error);
    }
    if (value->is_real && fabs(value->real) >= 0x1p64) {
        return bad_input(error, "the result does not fit in 64 bits");
    }
    result->integer = value->is_real ? (Integer)value->real : value->integer;
    return true;
}

static bool call_hex(const Value *arguments, Value *result, GError **error)
{
    return value_to_hex(&arguments[0], result, error);
}

static bool read_integer(const Value *value, bool little_endian, Value *result, GError **error)
{
    g_autoptr(GBytes) input = value_to_bytes(value, error);
    size_t size = 0;
    const uint8_t *bytes = input ? g_bytes_get_data(input, &size) : NULL;

    if (!input) {
        return false;
    }
    if (size == 0 || size > 8) {
        return bad_input(error, "it takes 1 to 8 bytes, not %zu", size);
    }
    *result = value_integer(0);
    for (size_t i = 0; i < size; i++) {
        result->integer = result->integer << 8 | bytes[little_endian ? size - 1 - i : i];
    }
    return true;
}

static bool call_le(const Value *arguments, Value *result, GError **error)
{
    return read_integer(&arguments[0], true, result, error);
}

static bool call_be(const Value *arguments, Value *result, GError **error)
{
    return read_integer(&arguments[0], false, result, error);
}

static bool write_integer(const Value *arguments, bool little_endian, Value *result, GError **error)
{
    const Integer number = arguments[0].integer;
    const Integer size = arguments[1].integer;
    uint8_t bytes[8];

    if (arguments[1].is_real || size < 1 || size > 8) {
        return bad_input(error, "it makes 1 to 8 bytes");
    }
    if (arguments[0].is_real || number < 0 || number >> 8 * size) {
        return bad_input(error, "it takes a whole number with no sign that fits in those bytes");
    }
    for (Integer i = 0; i < size; i++) {
        bytes[little_endian ? i : size - 1 - i] = (uint8_t)(number >> 8 * i);
    }
    *result = value_data(VALUE_BYTES, bytes, (size_t)size);
    return true;
}

static bool call_le_bytes(const Value *arguments, Value *result, GError **error)
{
    return write_integer(arguments, true, result, error);
}

static bool call_be_bytes(const Value *arguments, Value *result, GError **error)
{
    return write_integer(arguments, false, result, error);
}

static bool call_flip(const Value *arguments, Value *result, GError **error)
{
    g_autoptr(GBytes) input = value_to_bytes(&arguments[0], error);
    const Integer bit = arguments[1].integer;
    size_t size = input ? g_bytes_get_size(input) : 0;
    uint8_t *bytes = NULL;

    if (arguments[1].is_real || bit < 0 || bit / 8 >= size) {
        return input && bad_input(error, "there is no bit %g in %zu bytes",
                                  value_as_real(&arguments[1]), size);
    }
    bytes = g_bytes_unref_to_data(g_steal_pointer(&input), &size);
    bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    *result = (Value){.type = VALUE_BYTES, .data = g_bytes_new_take(bytes, size)};
    return true;
}

static bool call_sha256(const Value *arguments, Value *result, GError **error)
{
    g_autoptr(GBytes) input = arguments[0].type == VALUE_TEXT
                                  ? g_bytes_ref(arguments[0].data)
                                  : value_to_bytes(&arguments[0], error);
    uint8_t digest[32];

    if (!input) {
        return false;
    }
    bytes_sha256(g_bytes_get_data(input, NULL), g_bytes_get_size(input), digest);
    *result = value_data(VALUE_BYTES, digest, sizeof digest);
    return true;
}

static bool call_lhash(const Value *arguments, Value *result, GError **error)
{
    g_autoptr(GBytes) input = value_to_bytes(&arguments[0], error);
    uint8_t digest[LHASH_LONGEST_DIGEST];

    if (!input) {
        return false;
    }
    lhash(memguard_lhash, g_bytes_get_data(input, NULL), g_bytes_get_size(input), digest);
    *result =
        (Value){.type = VALUE_BYTES, .data = g_bytes_new(digest, memguard_lhash.digest_bits / 8)};
    return true;
}

static bool call_invert(const Value *arguments, Value *result, GError **error)
{
    GBytes *input = value_to_bytes(&arguments[0], error);
    size_t size = 0;
    uint8_t *bytes = input ? g_bytes_unref_to_data(input, &size) : NULL;

    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)~bytes[i];
    }
    *result =
        input ? (Value){.type = VALUE_BYTES, .data = g_bytes_new_take(bytes, size)} : (Value){0};
    return input != NULL;
}

static bool fraction_of_ones(GBytes *bytes, GBytes *inverted_by, Value *result, GError **error)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    const uint8_t *mask = inverted_by ? g_bytes_get_data(inverted_by, NULL) : NULL;
    uint64_t ones = 0;

    if (size == 0) {
        return bad_input(error, "there are no bits to count");
    }
    for (size_t i = 0; i < size; i++) {
        ones += (uint64_t)__builtin_popcount(mask ? data[i] ^ mask[i] : data[i]);
    }
    *result = value_real((double)ones / (8.0 * (double)size));
    return true;
}

static bool call_hw(const Value *arguments, Value *result, GError **error)
{
    g_autoptr(GBytes) bytes = value_to_bytes(&arguments[0], error);

    return bytes && fraction_of_ones(bytes, NULL, result, error);
}

static bool call_hd(const Value *arguments, Value *result, GError **error)
{
    g_autoptr(GBytes) a = NULL;
    g_autoptr(GBytes) b = NULL;

    return values_as_equal_bytes(arguments, &a, &b, error) && fraction_of_ones(a, b, result, error);
}

static bool call_len(const Value *arguments, Value *result, G_GNUC_UNUSED GError **error)
{
    *result = value_integer(g_bytes_get_size(arguments[0].data));
    return true;
}

static bool call_abs(const Value *arguments, Value *result, G_GNUC_UNUSED GError **error)
{
    *result = arguments[0].is_real ? value_real(fabs(arguments[0].real))
                                   : value_integer(ABS(arguments[0].integer));
    return true;
}

static bool call_contains(const Value *arguments, Value *result, GError **error)
{
    g_autoptr(GBytes) whole = NULL;
    g_autoptr(GBytes) part = NULL;

    if (!values_as_bytes(arguments, &whole, &part, error)) {
        return false;
    }
    *result = value_truth(g_bytes_get_size(part) == 0 ||
                          (g_bytes_get_size(whole) > 0 &&
                           memmem(g_bytes_get_data(whole, NULL), g_bytes_get_size(whole),
                                  g_bytes_get_data(part, NULL), g_bytes_get_size(part))));
    return true;
}

static bool call_packet(const Value *arguments, Value *result, GError **error)
{
    g_autoptr(GBytes) body = value_to_bytes(&arguments[0], error);
    uint8_t packet[UINT8_MAX];
    const size_t size = body ? g_bytes_get_size(body) : 0;

    if (size == 0 || size > sizeof packet - PACKET_OVERHEAD) {
        return body && bad_input(error, "it takes 1 to 252 bytes, not %zu", size);
    }
    *result =
        value_data(VALUE_BYTES, packet, packet_wrap(packet, g_bytes_get_data(body, NULL), size));
    return true;
}

const Function basic_functions[] = {
    {"int",
     "int(text, number or truth), or int(text, base)",
     1,
     {TAKES_TRUTH | TAKES_NUMBER | TAKES_TEXT | TAKES_HEX, TAKES_NUMBER},
     VALUE_NUMBER,
     OP_CALL,
     call_int},
    {"hex",
     "hex(bytes, text or number)",
     1,
     {TAKES_SEQUENCE | TAKES_NUMBER},
     VALUE_HEX,
     OP_CALL,
     call_hex},
    {"le", "le(bytes)", 1, {TAKES_SEQUENCE}, VALUE_NUMBER, OP_CALL, call_le},
    {"be", "be(bytes)", 1, {TAKES_SEQUENCE}, VALUE_NUMBER, OP_CALL, call_be},
    {"le_bytes",
     "le_bytes(number, size)",
     2,
     {TAKES_NUMBER, TAKES_NUMBER},
     VALUE_BYTES,
     OP_CALL,
     call_le_bytes},
    {"be_bytes",
     "be_bytes(number, size)",
     2,
     {TAKES_NUMBER, TAKES_NUMBER},
     VALUE_BYTES,
     OP_CALL,
     call_be_bytes},
    {"flip",
     "flip(bytes, bit)",
     2,
     {TAKES_SEQUENCE, TAKES_NUMBER},
     VALUE_BYTES,
     OP_CALL,
     call_flip},
    {"sha256", "sha256(bytes or text)", 1, {TAKES_SEQUENCE}, VALUE_BYTES, OP_CALL, call_sha256},
    {"lhash", "lhash(bytes)", 1, {TAKES_SEQUENCE}, VALUE_BYTES, OP_CALL, call_lhash},
    {"invert", "invert(bytes)", 1, {TAKES_SEQUENCE}, VALUE_BYTES, OP_CALL, call_invert},
    {"hd", "hd(bytes, bytes)", 2, {TAKES_SEQUENCE, TAKES_SEQUENCE}, VALUE_NUMBER, OP_CALL, call_hd},
    {"hw", "hw(bytes)", 1, {TAKES_SEQUENCE}, VALUE_NUMBER, OP_CALL, call_hw},
    {"len", "len(bytes or text)", 1, {TAKES_SEQUENCE}, VALUE_NUMBER, OP_CALL, call_len},
    {"abs", "abs(number)", 1, {TAKES_NUMBER}, VALUE_NUMBER, OP_CALL, call_abs},
    {"contains",
     "contains(bytes, bytes)",
     2,
     {TAKES_SEQUENCE, TAKES_SEQUENCE},
     VALUE_TRUTH,
     OP_CALL,
     call_contains},
    {"atecc_packet", "atecc_packet(bytes)", 1, {TAKES_SEQUENCE}, VALUE_BYTES, OP_CALL, call_packet},
    {"rate", "rate(truth)", 1, {TAKES_TRUTH}, VALUE_NUMBER, OP_RATE, NULL},
    {"count", "count(truth)", 1, {TAKES_TRUTH}, VALUE_NUMBER, OP_COUNT, NULL},
    {"mean", "mean(number)", 1, {TAKES_NUMBER}, VALUE_NUMBER, OP_MEAN, NULL},
    {"min", "min(number)", 1, {TAKES_NUMBER}, VALUE_NUMBER, OP_MIN, NULL},
    {"max", "max(number)", 1, {TAKES_NUMBER}, VALUE_NUMBER, OP_MAX, NULL},
    {"distinct",
     "distinct(value)",
     1,
     {TAKES_SEQUENCE | TAKES_NUMBER},
     VALUE_NUMBER,
     OP_DISTINCT,
     NULL},
    {"entropy", "entropy(bytes)", 1, {TAKES_SEQUENCE}, VALUE_NUMBER, OP_ENTROPY, NULL},
    {0},
};
