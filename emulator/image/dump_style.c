#include "emulator/image/dump_style.h"

#include <string.h>

#include "emulator/image/dump.h"

enum { LONG = DUMP_WIDEST_WORD + 1, RADIXES = 3, SAMPLED_ROWS = 256, FEWEST_ONES = 16 };

static const uint32_t radixes[RADIXES] = {16, 10, 8};

static Digits number_at(const Row *row, guint index)
{
    return g_array_index(row->numbers, Digits, index);
}

static bool is_bits(Digits digits)
{
    return strspn(digits.start, "01") >= digits.length;
}

/* A byte that was printed as an int: 000000AB, or FFFFFFAB if it was a signed char. */
static bool is_widened_byte(Digits digits)
{
    uint64_t value = 0;

    return digits.length <= 2 || (digits.length <= 8 && strchr("0fF", *digits.start) &&
                                  digits_value(digits, 16, &value) &&
                                  (value <= UINT8_MAX || value >= UINT32_MAX - INT8_MAX));
}

typedef struct {
    size_t characters, in_rows; /* of all lines, and of those that are numbers */
    size_t rows, marked_rows, prefixed_rows;
    size_t digits_by_width[LONG + 1], padded_by_width[LONG + 1];
    size_t digits, in_bits, with_letters, ones;
    size_t numbers, not_bits, widened_bytes;
    size_t longest_bits, padded_bits;
    bool has_last_digit[16];
} TextStats;

static void count_number(TextStats *stats, Digits number)
{
    const bool is_padded = *number.start == '0' && number.length > 1;

    stats->numbers++;
    stats->digits += number.length;
    stats->digits_by_width[MIN(number.length, LONG)] += number.length;
    stats->padded_by_width[MIN(number.length, LONG)] += is_padded;
    stats->with_letters += strspn(number.start, "0123456789") < number.length;
    for (size_t i = 0; i < number.length; i++) {
        stats->ones += number.start[i] == '1';
    }
    stats->widened_bytes += is_widened_byte(number);
    stats->has_last_digit[g_ascii_xdigit_value(number.start[number.length - 1])] = true;
    if (is_bits(number)) {
        stats->in_bits += number.length;
        stats->longest_bits = MAX(stats->longest_bits, number.length);
        stats->padded_bits += is_padded;
    } else {
        stats->not_bits++;
    }
}

static TextStats collect_stats(const char *text, bool has_address)
{
    g_auto(Row) row = {.next = text};
    TextStats stats = {0};

    while (row_next(&row, has_address)) {
        stats.characters += (size_t)(row.end - row.start);
        if (!row.is_complete) {
            continue;
        }
        stats.in_rows += (size_t)(row.end - row.start);
        stats.rows++;
        stats.marked_rows += row.has_mark;
        stats.prefixed_rows += row.has_prefix;
        for (guint i = 0; i < row.numbers->len; i++) {
            count_number(&stats, number_at(&row, i));
        }
    }
    return stats;
}

/* The width that most digits are in. Unpadded numbers may mostly be short, and then it is the
 * widest of a byte or word that many are in. */
static size_t usual_width(const TextStats *stats)
{
    size_t usual = 1;

    for (size_t width = 2; width <= LONG; width++) {
        usual = stats->digits_by_width[width] > stats->digits_by_width[usual] ? width : usual;
    }
    for (size_t width = 2; width <= DUMP_WIDEST_WORD && !stats->padded_by_width[usual];
         width *= 2) {
        if (width > usual && !stats->padded_by_width[width] &&
            stats->digits_by_width[width] > MAX(stats->digits / 10, 2 * width)) {
            usual = width;
        }
    }
    return usual;
}

/* Words that only happen to be small, as in cleared RAM, take few values. */
static bool has_widened_bytes(const TextStats *stats)
{
    size_t last_digits = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(stats->has_last_digit); i++) {
        last_digits += stats->has_last_digit[i];
    }
    return last_digits > 8 && stats->not_bits > stats->numbers / 2 &&
           stats->widened_bytes >= stats->numbers - stats->numbers / 100;
}

static DumpStyle style_from(const TextStats *stats, bool has_address)
{
    DumpStyle style = {has_address, .address_radix = 16, .width = usual_width(stats)};

    /* In hex, cleared RAM with a few flipped cells has as many digits 2, 4 and 8 as 1. */
    style.is_binary = stats->ones >= FEWEST_ONES + 4 * stats->not_bits && !stats->prefixed_rows &&
                      stats->in_bits >= stats->digits - stats->digits / 100;
    if (style.is_binary) {
        const size_t longest = stats->longest_bits;

        style.is_unpadded = !stats->padded_bits && (longest == 8 || longest == 16 || longest == 32);
        style.width = style.is_unpadded ? longest : style.width;
        return style;
    }
    /* Of padded numbers, one in sixteen starts with 0. */
    style.is_unpadded = style.width < LONG && !stats->padded_by_width[style.width];
    style.has_widened_bytes = (style.width == 4 || style.width == 8) && has_widened_bytes(stats);
    style.is_little_endian = style.width == 4 || style.width == 8 ||
                             (style.width == 16 && (has_address || stats->prefixed_rows));
    return style;
}

static bool has_style(Digits number, const DumpStyle *style)
{
    if (style->is_binary) {
        return is_bits(number);
    }
    if (style->has_widened_bytes) {
        return is_widened_byte(number) && (number.length <= 2 || number.length >= style->width);
    }
    if (style->width == LONG) {
        return number.length % 2 == 0;
    }
    return style->is_unpadded ? number.length <= style->width : number.length == style->width;
}

static bool numbers_have_style(const Row *row, const DumpStyle *style)
{
    for (guint i = 0; i < row->numbers->len; i++) {
        if (!has_style(number_at(row, i), style)) {
            return false;
        }
    }
    return true;
}

bool row_has_style(const Row *row, const DumpStyle *style)
{
    return row->is_complete && numbers_have_style(row, style);
}

bool row_is_truncated(const Row *row, const DumpStyle *style)
{
    return !row->is_complete && row->numbers->len >= 4 && numbers_have_style(row, style);
}

static size_t padded_length(Digits number, const DumpStyle *style)
{
    if (style->has_widened_bytes) {
        return 2;
    }
    return style->is_unpadded ? style->width : number.length;
}

void row_decode(const Row *row, const DumpStyle *style, GByteArray *out)
{
    for (guint i = 0; i < row->numbers->len; i++) {
        const Digits number = number_at(row, i);
        const size_t digits_in_one = style->is_binary ? 1 : 2;
        const size_t count = padded_length(number, style) / digits_in_one;
        uint8_t *bytes =
            g_byte_array_set_size(out, out->len + (guint)count)->data + out->len - count;

        memset(bytes, 0, count);
        for (size_t place = 0; place < MIN(number.length, count * digits_in_one); place++) {
            const size_t byte = place / digits_in_one;
            const int digit = g_ascii_xdigit_value(number.start[number.length - 1 - place]);

            bytes[style->is_little_endian ? byte : count - 1 - byte] |=
                (uint8_t)(digit << 4 * (place % digits_in_one));
        }
    }
}

static uint64_t row_size(const Row *row, const DumpStyle *style)
{
    uint64_t digits = 0;

    for (guint i = 0; i < row->numbers->len; i++) {
        digits += padded_length(number_at(row, i), style);
    }
    return digits / (style->is_binary ? 8 : 2);
}

bool row_leads_into(const Row *row, const Row *first, const DumpStyle *style)
{
    const char *at = row->end;
    size_t numbers = 0;
    size_t digits = 0;

    for (;;) {
        Digits number = {0};

        while (at > row->start && strchr(" \t,", at[-1])) {
            at--;
        }
        for (; at > row->start && g_ascii_isxdigit(at[-1]); number.length++) {
            number.start = --at;
        }
        at -= at - row->start >= 2 && g_ascii_strncasecmp(at - 2, "0x", 2) == 0 ? 2 : 0;
        if (!number.length || (at > row->start && g_ascii_isalnum(at[-1])) ||
            !has_style(number, style)) {
            break;
        }
        numbers++;
        digits += number.length;
    }
    /* A title may end in a date, an address or an ID, but hardly in a whole row. */
    return numbers >= 4 || (numbers && at > row->start && strchr("{[", at[-1])) ||
           (digits > DUMP_WIDEST_WORD && digits == 2 * row_size(first, style));
}

uint64_t row_address_step(const Row *row, const DumpStyle *style)
{
    if (style->stride) {
        return style->stride;
    }
    return style->counts_numbers ? row->numbers->len : row_size(row, style);
}

typedef enum { BY_BYTES, BY_NUMBERS, BY_STRIDE, STEP_KINDS } StepKind;

/* How the first column behaves, if it is read in one radix. */
typedef struct {
    uint64_t last, last_step, stride;
    size_t hits[STEP_KINDS]; /* rows that follow from the one before */
} Column;

static void follow_column(Column *column, uint64_t address, uint64_t bytes, uint64_t numbers)
{
    const uint64_t step = address - column->last;
    const uint64_t distance = MIN(step, -step);

    column->hits[BY_BYTES] += step == bytes;
    column->hits[BY_NUMBERS] += step == numbers;
    /* Steps down, or of part of a row, also show that these are addresses, and are refused later.
     */
    if (step == column->last_step && step && bytes &&
        (distance % bytes == 0 || bytes % distance == 0)) {
        column->hits[BY_STRIDE]++;
        column->stride = step > bytes && step == distance ? step : 0;
    }
    column->last_step = step;
}

/* Picks the way of reading addresses under which most follow from the row before, and gives their
 * count. */
static size_t choose_addressing(const char *text, DumpStyle *style)
{
    g_auto(Row) row = {.next = text};
    Column columns[RADIXES] = {{0}};
    uint64_t bytes = 0;
    uint64_t numbers = 0;
    size_t most = 0;

    while (row_next(&row, true)) {
        if (!row_has_style(&row, style)) {
            continue;
        }
        for (uint32_t i = 0; i < RADIXES; i++) {
            uint64_t address = 0;

            if (digits_value(row.address, radixes[i], &address)) {
                if (numbers) {
                    follow_column(&columns[i], address, bytes, numbers);
                }
                columns[i].last = address;
            }
        }
        bytes = row_size(&row, style);
        numbers = row.numbers->len;
    }
    for (StepKind kind = 0; kind < STEP_KINDS; kind++) {
        for (uint32_t i = 0; i < RADIXES; i++) {
            if (columns[i].hits[kind] > most) {
                most = columns[i].hits[kind];
                style->address_radix = radixes[i];
                style->counts_numbers = kind == BY_NUMBERS;
                style->stride = kind == BY_STRIDE ? columns[i].stride : 0;
            }
        }
    }
    return most;
}

/* Addresses that go up by one may count words, or be those of bytes at which a word was read. */
static bool words_overlap(const char *text, const DumpStyle *style)
{
    g_auto(Row) row = {.next = text};
    const uint64_t all_but_top = (UINT64_C(1) << 4 * (style->width - 2)) - 1;
    uint64_t last = 0;
    int64_t score = 0;

    while (row_next(&row, true)) {
        uint64_t word = 0;

        if (row_has_style(&row, style) && digits_value(number_at(&row, 0), 16, &word)) {
            if (word != last) {
                score += (word & all_but_top) == last >> 8 ? 1 : -4;
            }
            last = word;
        }
    }
    return score > 0;
}

/* Addresses that were not understood as such must not pass for cells. If both ends of the rows
 * count, it is a pattern in memory. */
static bool has_counting_column(const char *text)
{
    g_auto(Row) row = {.next = text};
    uint64_t last[2] = {0};
    uint64_t last_step[2] = {0};
    size_t even_steps[2] = {0};
    size_t rows = 0;

    while (rows < SAMPLED_ROWS && row_next(&row, false)) {
        rows += row.is_complete;
        for (guint side = 0; side < 2 && row.is_complete && row.numbers->len > 1; side++) {
            uint64_t value = 0;

            digits_value(number_at(&row, side * (row.numbers->len - 1)), 16, &value);
            even_steps[side] += value != last[side] && value - last[side] == last_step[side];
            last_step[side] = value - last[side];
            last[side] = value;
        }
    }
    return rows >= 8 && (even_steps[0] > rows / 2) != (even_steps[1] > rows / 2);
}

/* xxd groups bytes in the order of memory unless told otherwise; its characters show which. */
static bool characters_contradict(const char *text, const DumpStyle *style)
{
    g_auto(Row) row = {.next = text};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    const size_t last_in_word = style->width / 2 - 1;
    int64_t against = 0;

    while (row_next(&row, true)) {
        if (row.as_text.length && row_has_style(&row, style)) {
            row_decode(&row, style, g_byte_array_set_size(bytes, 0));
            for (size_t i = 0; i < MIN(row.as_text.length, bytes->len); i++) {
                against += (bytes->data[i ^ last_in_word] == (uint8_t)row.as_text.start[i]) -
                           (bytes->data[i] == (uint8_t)row.as_text.start[i]);
            }
        }
    }
    return against > 0;
}

static bool is_mostly_numbers(const TextStats *stats)
{
    return stats->digits >= (size_t)2 * DUMP_LEAST_BYTES && stats->in_rows >= stats->characters / 4;
}

/* A title may look like hex, so it takes more than a stray letter to rule out decimal. RAM that is
 * mostly clear has few letters, but shows its leading zeros. */
static bool looks_decimal(const TextStats *stats, size_t width)
{
    return stats->with_letters <= stats->not_bits / 16 && !stats->prefixed_rows &&
           stats->padded_by_width[width] <= stats->numbers / 2 &&
           stats->in_bits < stats->digits - stats->digits / 100;
}

const char *dump_style_of(const char *text, DumpStyle *style)
{
    TextStats stats = collect_stats(text, true);

    *style = style_from(&stats, true);
    if (!is_mostly_numbers(&stats) || (choose_addressing(text, style) < (stats.rows + 1) / 2 &&
                                       stats.marked_rows <= stats.rows / 2)) {
        stats = collect_stats(text, false);
        *style = style_from(&stats, false);
    }
    if (!is_mostly_numbers(&stats)) {
        return "it is text with no dump in it";
    }
    if (!style->is_binary &&
        ((style->width % 2 && style->width < LONG) || looks_decimal(&stats, style->width))) {
        return "its numbers are not bytes or words in hex, nor bits";
    }
    if (!style->has_address && stats.numbers > stats.rows && !style->is_binary &&
        has_counting_column(text)) {
        style->problem =
            "one of its columns counts like an address, but does not fit the others; put "
            "addresses first, with a colon, or leave them out";
    }
    if (style->has_address && style->is_little_endian && !style->has_widened_bytes) {
        if (style->counts_numbers && words_overlap(text, style)) {
            style->problem = "its words overlap, as each was read one byte after the last; print "
                             "bytes, or step by a word";
        }
        style->is_little_endian = !characters_contradict(text, style);
    }
    return NULL;
}
