/* Dumps in text. Lines of other kinds may come before, after and between readouts, and with
 * addresses also inside one. */
#include <string.h>

#include "emulator/image/dump.h"
#include "emulator/image/dump_style.h"
#include "emulator/util/bytes.h"
#include "emulator/util/error.h"

enum { LEAST_UNMARKED_BYTES = 64 };

typedef struct {
    Dump *dump;
    DumpStyle style;
    GByteArray *bytes; /* of the current readout */
    uint32_t first_line, last_line;
    uint64_t first_address, next_address;
    uint64_t last_step;
    guint last_length;
    bool repeats;                          /* a * stands for more rows like the last */
    uint32_t other_lines, last_other_line; /* of numbers in another style, just before this one */
    uint64_t other_address;                /* of the last, plus 1; 0 if it has none */
    Row title; /* the last line of other text; only its extent is kept */
    /* Where a readout may end with no text after it: at a line's end, or at a wider gap. */
    uint32_t narrowest_gap;
    guint block_start, longest_block, longest_row;
} Reader;

static bool bad_line(GError **error, uint32_t line)
{
    return bad_input(error, ":%u: this line is cut short or garbled", line);
}

static void pack_bits(GByteArray *bits)
{
    for (size_t byte = 0; byte < bits->len / 8; byte++) {
        uint32_t value = 0;

        for (size_t bit = 0; bit < 8; bit++) {
            value = value << 1 | bits->data[byte * 8 + bit];
        }
        bits->data[byte] = (uint8_t)value;
    }
    g_byte_array_set_size(bits, bits->len / 8);
}

static double distance_at(const GByteArray *bytes, guint shift)
{
    const guint size = bytes->len - shift;

    return (double)bytes_distance(bytes->data + shift, bytes->data, size) / 8 / size;
}

/* Readouts of one chip are alike, and far more so than a readout's two halves. */
static bool repeats_every(const GByteArray *bytes, guint size)
{
    return size >= LEAST_UNMARKED_BYTES && bytes->len >= size + LEAST_UNMARKED_BYTES &&
           distance_at(bytes, size) < MIN(0.25, distance_at(bytes, size / 2) / 2);
}

/* Only their content tells whether lines, or blocks between comments or blank lines, are readouts.
 */
static guint readout_size(const Reader *reader)
{
    const guint per_byte = reader->style.is_binary ? 8 : 1;
    const guint sizes[] = {reader->longest_row / per_byte, reader->longest_block / per_byte};

    for (size_t i = 0; i < G_N_ELEMENTS(sizes) && !reader->style.has_address; i++) {
        if (repeats_every(reader->bytes, sizes[i])) {
            return sizes[i];
        }
    }
    return reader->bytes->len;
}

static void measure_row(Reader *reader, guint start, uint32_t gap)
{
    if (start == 0) {
        reader->narrowest_gap = UINT32_MAX;
        reader->block_start = reader->longest_block = reader->longest_row = 0;
    } else if (gap > reader->narrowest_gap) {
        reader->block_start = start;
    } else {
        reader->narrowest_gap = gap;
    }
    reader->longest_row = MAX(reader->longest_row, reader->bytes->len - start);
    reader->longest_block = MAX(reader->longest_block, reader->bytes->len - reader->block_start);
}

static bool end_readout(Reader *reader, GError **error)
{
    GPtrArray *readouts = reader->dump->readouts;
    GByteArray *bytes = reader->bytes;
    guint size = 0;

    if (bytes->len == 0) {
        return true;
    }
    if (reader->repeats || (reader->style.is_binary && bytes->len % 8)) {
        return bad_input(error, ":%u: the dump is cut short: it ends in the middle of a %s",
                         reader->last_line, reader->repeats ? "repeat" : "byte");
    }
    if (reader->style.is_binary) {
        pack_bits(bytes);
    }
    size = readout_size(reader);
    if (bytes->len % size) {
        return bad_input(error,
                         ":%u: from here to line %u are readouts of %u bytes, and one is cut short",
                         reader->first_line, reader->last_line, size);
    }
    if (readouts->len && size != g_bytes_get_size(readouts->pdata[0])) {
        return bad_input(error,
                         ":%u: the readout from here to line %u has %u bytes, but the first has "
                         "%zu; one is cut short, or a line is garbled",
                         reader->first_line, reader->last_line, size,
                         g_bytes_get_size(readouts->pdata[0]));
    }
    for (guint at = 0; at < bytes->len; at += size) {
        g_ptr_array_add(readouts, g_bytes_new(bytes->data + at, size));
    }
    g_byte_array_set_size(bytes, 0);
    return true;
}

static bool is_too_long(const Reader *reader)
{
    return reader->bytes->len / (reader->style.is_binary ? 8 : 1) > DUMP_MOST_BYTES;
}

static void repeat_up_to(Reader *reader, uint64_t address)
{
    GByteArray *bytes = reader->bytes;

    while (reader->repeats && reader->last_step && reader->next_address < address &&
           !is_too_long(reader)) {
        const guint end = bytes->len;

        g_byte_array_set_size(bytes, end + reader->last_length);
        memcpy(bytes->data + end, bytes->data + end - reader->last_length, reader->last_length);
        reader->next_address += reader->last_step;
    }
    reader->repeats = false;
}

static bool follow_address(Reader *reader, const Row *row, uint64_t address, GError **error)
{
    if (reader->bytes->len == 0 && reader->dump->readouts->len == 0) {
        reader->first_address = address;
    } else if (address == reader->first_address) {
        return end_readout(reader, error);
    } else if (repeat_up_to(reader, address), address != reader->next_address) {
        return bad_input(error,
                         ":%u: this address does not follow from line %u; lines are missing, "
                         "garbled or out of order",
                         row->number, reader->last_line);
    }
    return true;
}

/* With a stride, the next address does not show how long a row must be; the first row does. */
static bool is_whole_sample(Reader *reader)
{
    const uint32_t size = reader->last_length / (reader->style.is_binary ? 8 : 1);

    reader->dump->sampled = reader->dump->sampled ? reader->dump->sampled : size;
    return size == reader->dump->sampled;
}

static bool take_numbers(Reader *reader, const Row *row, uint64_t address, GError **error)
{
    guint before = 0;

    if (reader->style.has_address && !follow_address(reader, row, address, error)) {
        return false;
    }
    before = reader->bytes->len;
    /* One such line is a title, unless its address leads up to this one. */
    if (before == 0 &&
        (reader->other_lines > 1 ||
         (reader->other_address &&
          reader->other_address - 1 + row_address_step(row, &reader->style) == address))) {
        return bad_line(error, reader->last_other_line);
    }
    if (before == 0 && !reader->style.has_address && reader->title.start &&
        row_leads_into(&reader->title, row, &reader->style)) {
        return bad_input(error,
                         ":%u: the numbers after this text may be the dump's first; give them a "
                         "line of their own, or start the line with #",
                         reader->title.number);
    }
    reader->other_address = 0;
    reader->other_lines = 0;
    row_decode(row, &reader->style, reader->bytes);
    measure_row(reader, before, row->number - reader->last_line);
    reader->first_line = before ? reader->first_line : row->number;
    reader->last_line = row->number;
    reader->last_length = reader->bytes->len - before;
    if (reader->style.stride && !is_whole_sample(reader)) {
        return bad_line(error, row->number);
    }
    reader->last_step = row_address_step(row, &reader->style);
    reader->next_address = address + reader->last_step;
    return !is_too_long(reader) || bad_input(error, ":%u: longer than the limit of %d MiB",
                                             row->number, DUMP_MOST_BYTES >> 20);
}

static bool take_row(Reader *reader, const Row *row, GError **error)
{
    const DumpStyle *style = &reader->style;
    const bool is_inside = reader->bytes->len > 0;
    uint64_t address = 0;
    const bool has_address = digits_value(row->address, style->address_radix, &address);
    /* Before a row of long numbers, a short one is a title. */
    const bool is_title = !is_inside && style->width > DUMP_WIDEST_WORD && !style->is_unpadded &&
                          row->end - row->start <= DUMP_WIDEST_WORD;

    if (row_has_style(row, style) && has_address == style->has_address && !is_title) {
        return take_numbers(reader, row, address, error);
    }
    if (!style->has_address && row_is_truncated(row, style)) {
        return bad_line(error, row->number);
    }
    reader->title = (Row){.number = row->number, .start = row->start, .end = row->end};
    if (!is_inside) {
        reader->other_address = has_address ? address + 1 : 0;
        reader->other_lines = row->is_complete && !is_title ? reader->other_lines + 1 : 0;
        reader->last_other_line = row->number;
        return true;
    }
    if (row->end - row->start == 1 && *row->start == '*') {
        if (!style->has_address) {
            return bad_input(error,
                             ":%u: with no addresses, * does not say how many lines it stands for; "
                             "give od the flag -v",
                             row->number);
        }
        reader->repeats = true;
    } else if (has_address && !row->has_mark && row->numbers->len == 0) {
        repeat_up_to(reader, address); /* hexdump and od end with the size */
    } else if (style->has_address ? has_address && address == reader->next_address
                                  : row->is_complete) {
        return bad_line(error, row->number);
    }
    return style->has_address || end_readout(reader, error);
}

bool dump_read_text(Dump *dump, const char *text, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_auto(Row) row = {.next = text};
    Reader reader = {dump, .bytes = bytes};
    bool ok = true;

    dump->why_not = dump_style_of(text, &reader.style);
    if (reader.style.problem) {
        return bad_input(error, ": %s", reader.style.problem);
    }
    while (ok && !dump->why_not && row_next(&row, reader.style.has_address)) {
        ok = take_row(&reader, &row, error);
    }
    ok = ok && end_readout(&reader, error);
    if (ok && !dump->why_not && dump->readouts->len == 0) {
        dump->why_not = "its numbers are not all of one width";
    }
    dump->has_address = reader.style.has_address && !reader.style.counts_numbers;
    dump->stride = reader.style.stride;
    dump->address = reader.first_address;
    return ok;
}
