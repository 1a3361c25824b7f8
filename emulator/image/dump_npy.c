/* NumPy's .npy files, versions 1 to 3. */
#include <string.h>

#include "emulator/image/dump.h"
#include "emulator/image/formats.h"
#include "emulator/util/bytes.h"
#include "emulator/util/error.h"

enum { LEAST_ROW_BYTES = 32 };

static const char magic[] = "\x93NUMPY";

typedef struct {
    const uint8_t *data;
    char kind;
    bool is_big_endian, is_by_column;
    size_t item_size;
    size_t rows, items; /* the first dimension, if there are several; and all of them together */
} Array;

bool dump_is_npy(GBytes *file)
{
    return bytes_start_with(file, magic);
}

static char *find_in_header(const char *pattern, const char *header)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool take_header(Array *array, const char *header, size_t data_size, GError **error)
{
    g_autofree char *type = find_in_header("'descr': *'([<>|=](b1|[iu][1248]|f[48]))'", header);
    g_autofree char *shape = find_in_header("'shape': *\\(([0-9L, ]+)\\)", header);
    g_autofree char *by_column = find_in_header("'fortran_order': *(True)", header);
    uint32_t dimensions = 0;
    double items = 1;

    if (!type || !shape) {
        return bad_input(error, ": it is not an array of plain numbers");
    }
    array->is_big_endian = type[0] == '>';
    array->kind = type[1];
    array->item_size = (size_t)(type[2] - '0');
    array->is_by_column = by_column != NULL;
    for (char *at = shape; *(at += strspn(at, "L, ")); dimensions++) {
        const guint64 length = g_ascii_strtoull(at, &at, 10);

        array->rows = dimensions ? array->rows : length;
        items *= (double)length;
    }
    if (items * (double)array->item_size != (double)data_size || items == 0) {
        return bad_input(error, ": its shape needs %.0f bytes, but %zu follow; is it cut short?",
                         items * (double)array->item_size, data_size);
    }
    array->items = (size_t)items;
    array->rows = dimensions > 1 ? array->rows : 1;
    return !by_column || dimensions <= 2 ||
           bad_input(error, ": it has three dimensions in Fortran's order; save it in C's");
}

/* False for a number that is no bit, byte or word. */
static bool item_at(const Array *array, size_t index, uint64_t *value)
{
    const size_t columns = array->items / array->rows;
    const size_t stored =
        array->is_by_column ? index % columns * array->rows + index / columns : index;
    const uint8_t *bytes = array->data + stored * array->item_size;
    union {
        uint64_t bits;
        float single;
        double twice;
    } item = {0};
    uint64_t all_ones = 0;
    double real = 0;

    for (size_t i = 0; i < array->item_size; i++) {
        item.bits |= (uint64_t)bytes[array->is_big_endian ? array->item_size - 1 - i : i] << 8 * i;
        all_ones = all_ones << 8 | UINT8_MAX;
    }
    if (array->kind != 'f') {
        /* A negative number has its sign extended. */
        *value = array->kind == 'i' && item.bits > all_ones / 2 ? item.bits | ~all_ones : item.bits;
        return true;
    }
    real = array->item_size == 4 ? item.single : item.twice;
    *value = real >= 0 && real <= UINT32_MAX ? (uint64_t)real : 0;
    return (double)*value == real;
}

/* An item is as wide as the largest needs: NumPy keeps bits and bytes in 64 bits by default. */
static GBytes *pack(const Array *array, GError **error)
{
    uint64_t all = 0;
    uint64_t value = 0;
    bool has_negative = false;
    bool has_only_signs = array->kind == 'i';
    size_t bits = 1;
    uint8_t *bytes = NULL;

    for (size_t i = 0; i < array->items; i++) {
        if (!item_at(array, i, &value)) {
            error_raise(error, ERROR_BAD_INPUT, ": item %zu is not a bit, a byte or a word", i);
            return NULL;
        }
        has_only_signs &= value == 1 || value == UINT64_MAX;
        if (array->kind == 'i' && value > INT64_MAX) {
            has_negative = true;
            value = ~value;
        }
        all |= value;
    }
    if (has_negative && has_only_signs) {
        error_raise(error, ERROR_BAD_INPUT,
                    ": it holds only -1 and 1, and either could be a set bit; save 0 and 1");
        return NULL;
    }
    all = has_negative ? all << 1 | UINT8_MAX : all; /* with room for the sign */
    while (bits < 64 && all >> bits) {
        bits = MAX(8, 2 * bits);
    }
    if (array->items * bits % 8) {
        error_raise(error, ERROR_BAD_INPUT, ": its %zu bits are not whole bytes", array->items);
        return NULL;
    }
    bytes = g_malloc0(array->items * bits / 8);
    for (size_t i = 0; i < array->items; i++) {
        item_at(array, i, &value);
        if (bits == 1) {
            bytes[i / 8] |= (uint8_t)(value << (7 - i % 8));
        } else {
            memcpy(bytes + i * bits / 8, &value, bits / 8);
        }
    }
    return g_bytes_new_take(bytes, array->items * bits / 8);
}

/* Rows are readouts if most are as like the next as one chip's are. Otherwise the array is one
 * readout, folded. */
static bool rows_are_readouts(const uint8_t *bytes, size_t size, size_t rows)
{
    const size_t row_size = size / rows;
    size_t alike = 0;

    for (size_t row = 1; row < rows && size % rows == 0 && row_size >= LEAST_ROW_BYTES; row++) {
        const uint8_t *own = bytes + row * row_size;
        alike += bytes_distance(own, own - row_size, row_size) * 10 < row_size * 8 * 3;
    }
    return alike > 0 && alike * 4 >= (rows - 1) * 3;
}

bool dump_read_npy(Dump *dump, GBytes *file, GError **error)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    const size_t start = size > 6 && bytes[6] == 1 ? 10 : 12;
    g_autofree char *header = NULL;
    g_autoptr(GBytes) packed = NULL;
    Array array = {0};
    size_t length = 0;

    if (size >= start) {
        memcpy(&length, bytes + 8, start - 8);
    }
    if (size < start + length) {
        return bad_input(error, ": it is cut short, in its header");
    }
    header = g_strndup((const char *)bytes + start, length);
    array.data = bytes + start + length;
    if (!take_header(&array, header, size - start - length, error) ||
        !(packed = pack(&array, error))) {
        return false;
    }
    bytes = g_bytes_get_data(packed, &size);
    length = rows_are_readouts(bytes, size, array.rows) ? size / array.rows : size;
    for (size_t at = 0; at < size; at += length) {
        g_ptr_array_add(dump->readouts, g_bytes_new_from_bytes(packed, at, length));
    }
    return true;
}
