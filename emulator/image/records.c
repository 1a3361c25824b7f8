/* Intel HEX and Motorola S-records. */
#include <string.h>

#include "emulator/image/formats.h"
#include "emulator/util/error.h"
#include "emulator/util/text.h"

enum { HEX_DATA, HEX_END, HEX_SEGMENT, HEX_START_SEGMENT, HEX_LINEAR, HEX_START_LINEAR, HEX_TYPES };

typedef struct {
    Image *image;
    uint64_t base;
    bool is_segmented;
    uint32_t data_records;
    bool may_end, has_ended;
} Reader;

typedef struct {
    const char *start, *end; /* without blanks around it */
    uint32_t number;
    const char *next;
} Line;

/* A record that has lost its mark, or has something before it, ends in bytes whose sum comes out.
 */
static bool ends_like_record(const Line *line)
{
    uint8_t sum = 0;
    size_t size = 0;

    for (const char *at = line->end;
         at - line->start >= 2 && g_ascii_isxdigit(at[-1]) && g_ascii_isxdigit(at[-2]); at -= 2) {
        const uint8_t count =
            (uint8_t)(g_ascii_xdigit_value(at[-2]) * 16 + g_ascii_xdigit_value(at[-1]));

        sum = (uint8_t)(sum + count);
        size++;
        if (size >= 5 && ((sum == 0 && count == size - 5) || (sum == 0xff && count == size - 1))) {
            return true;
        }
    }
    return false;
}

/* One bit turns the : of a record into a ;. */
static bool is_comment(const Line *line)
{
    const bool is_record = *line->start == ';' &&
                           line->start + 1 + strspn(line->start + 1, HEX_DIGITS) == line->end &&
                           ends_like_record(line);

    return (strchr("#;", *line->start) && !is_record) || g_str_has_prefix(line->start, "//");
}

/* Skips blank lines and comments. */
static bool next_line(Line *line)
{
    while (*line->next) {
        line->start = line->next + strspn(line->next, " \t");
        line->end = strchrnul(line->start, '\n');
        line->next = line->end + (*line->end == '\n');
        line->number++;
        while (line->end > line->start && g_ascii_isspace(line->end[-1])) {
            line->end--;
        }
        if (line->end > line->start && !is_comment(line)) {
            return true;
        }
    }
    return false;
}

static bool starts_like_record(const Line *line)
{
    const size_t digits = strspn(line->start + 1, HEX_DIGITS);

    return (*line->start == ':' && digits >= 2) ||
           (g_ascii_toupper(*line->start) == 'S' && g_ascii_isdigit(line->start[1]) && digits >= 3);
}

/* The first line may be a title. */
static bool first_record(Line *line)
{
    return next_line(line) &&
           (starts_like_record(line) || (next_line(line) && starts_like_record(line)));
}

bool records_recognise(const char *text)
{
    Line line = {.next = text};

    return first_record(&line);
}

static uint64_t big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;

    for (size_t i = 0; i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

/* In both formats the first byte gives the length, and the last makes the sum come out. */
static bool check_record(const uint8_t *bytes, size_t size, size_t uncounted, uint8_t wanted_sum,
                         GError **error)
{
    uint8_t sum = 0;

    if (size < uncounted || size - uncounted != bytes[0]) {
        return bad_input(error, "the record is not as long as it says; is the file cut short?");
    }
    for (size_t i = 0; i + 1 < size; i++) {
        sum = (uint8_t)(sum + bytes[i]);
    }
    sum = (uint8_t)(wanted_sum - sum);
    return sum == bytes[size - 1] ||
           bad_input(error, "wrong checksum: the record has %02X, but its bytes give %02X",
                     bytes[size - 1], sum);
}

static bool take_hex_data(Reader *reader, uint64_t offset, const uint8_t *data, size_t size,
                          GError **error)
{
    /* A segmented address wraps within its 64 KiB. */
    const size_t before_wrap = reader->is_segmented ? MIN(size, 0x10000 - offset) : size;

    return image_add_bytes(reader->image, reader->base + offset, data, before_wrap, error) &&
           image_add_bytes(reader->image, reader->base, data + before_wrap, size - before_wrap,
                           error);
}

static bool take_hex(Reader *reader, const uint8_t *bytes, size_t size, GError **error)
{
    static const uint8_t lengths[HEX_TYPES] = {0, 0, 2, 4, 2, 4};
    uint8_t type = 0;

    if (!check_record(bytes, size, 5, 0, error)) {
        return false;
    }
    type = bytes[3];
    if (type == HEX_DATA) {
        return take_hex_data(reader, big_endian(bytes + 1, 2), bytes + 4, bytes[0], error);
    }
    if (type >= HEX_TYPES || bytes[0] != lengths[type]) {
        return bad_input(error, "Intel HEX has no record of type %02X and length %u", type,
                         bytes[0]);
    }
    if (type == HEX_SEGMENT || type == HEX_LINEAR) {
        reader->is_segmented = type == HEX_SEGMENT;
        reader->base = big_endian(bytes + 4, 2) << (reader->is_segmented ? 4 : 16);
    }
    reader->may_end = reader->has_ended = type == HEX_END;
    return true;
}

static bool take_s_record(Reader *reader, int type, const uint8_t *bytes, size_t size,
                          GError **error)
{
    static const uint8_t address_sizes[10] = {2, 2, 3, 4, 0, 2, 3, 4, 3, 2};
    const size_t address_size = address_sizes[type];
    uint64_t address = 0;

    if (!check_record(bytes, size, 1, 0xff, error)) {
        return false;
    }
    if (!address_size || size < address_size + 2) {
        return bad_input(error, "there is no S%d record of this length", type);
    }
    address = big_endian(bytes + 1, address_size);
    reader->may_end = type >= 5;
    reader->has_ended = type >= 7;
    if ((type == 5 || type == 6) && address != reader->data_records) {
        return bad_input(error, "this record counts %u data records, but %u came before it",
                         (uint32_t)address, reader->data_records);
    }
    if (type < 1 || type > 3) {
        return true;
    }
    reader->data_records++;
    return image_add_bytes(reader->image, address, bytes + 1 + address_size,
                           size - address_size - 2, error);
}

static bool take_line(Reader *reader, const Line *line, bool is_hex, GError **error)
{
    const bool has_mark =
        is_hex ? *line->start == ':'
               : g_ascii_toupper(*line->start) == 'S' && g_ascii_isdigit(line->start[1]);
    const char *digits = line->start + (is_hex ? 1 : 2);
    g_autoptr(GBytes) record = has_mark ? text_unhex(digits, (size_t)(line->end - digits)) : NULL;
    size_t size = 0;
    const uint8_t *bytes = record ? g_bytes_get_data(record, &size) : NULL;

    if (reader->has_ended) {
        return bad_input(error,
                         "there is more after the end record; give each image as its own file");
    }
    if (!bytes) {
        return bad_input(error, "not a whole %s: it must be '%s' and pairs of hex digits",
                         is_hex ? "Intel HEX record" : "S-record", is_hex ? ":" : "S0 to S9");
    }
    return is_hex ? take_hex(reader, bytes, size, error)
                  : take_s_record(reader, line->start[1] - '0', bytes, size, error);
}

bool records_read(Image *image, const char *text, GError **error)
{
    Reader reader = {.image = image};
    Line line = {.next = text};
    Line title = line;

    if (!first_record(&line)) {
        return bad_input(error, ": it holds no records");
    }
    if (next_line(&title) && title.number < line.number && ends_like_record(&title)) {
        return bad_input(error, ":%u: the start of this record is garbled", title.number);
    }
    const bool is_hex = *line.start == ':';

    do {
        if (!take_line(&reader, &line, is_hex, error)) {
            return error_within(error, ":%u: ", line.number);
        }
    } while (next_line(&line));
    return reader.may_end ||
           bad_input(error, ":%u: there is no end record; the file is cut short", line.number);
}
