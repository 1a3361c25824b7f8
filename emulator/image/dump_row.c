#include "emulator/image/dump_row.h"
#include "emulator/util/text.h"

#include <string.h>

void row_clear(Row *row)
{
    g_clear_pointer(&row->numbers, g_array_unref);
}

bool digits_value(Digits digits, uint32_t radix, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        const uint32_t digit = (uint32_t)g_ascii_xdigit_value(digits.start[i]);

        if (digit >= radix) {
            return false;
        }
        *value = *value * radix + digit;
    }
    return digits.length > 0 && digits.length <= 16;
}

static const char *skip(const char *at, const char *end, const char *characters)
{
    while (at < end && (strchr(characters, *at) || g_str_has_prefix(at, NO_BREAK_SPACE))) {
        at += *at == NO_BREAK_SPACE[0] ? 2 : 1;
    }
    return at;
}

/* "[12:00:01.250] ", "12:00:01.250 -> ", "2024-05-01 12:00:01,250 # " and the testbed's
 * "1714564801.250;m3-12;". */
static const char *after_time_stamp(const char *start, const char *end)
{
    const char *stamp = start + (*start == '[');
    const char *at = stamp + strspn(stamp, "0123456789-/T :.,");
    const size_t length = (size_t)(at - stamp);
    const char *colon = memchr(stamp, ':', length);
    const bool is_clock = colon && strspn(colon + 1, G_CSET_DIGITS) == 2 && colon[3] == ':';
    const char *seconds = stamp + strspn(stamp, " ");
    const size_t whole = strspn(seconds, G_CSET_DIGITS);

    if (!is_clock && !(whole > 0 && seconds[whole] == '.')) {
        return start;
    }
    if (*at == ';' && (colon = memchr(at + 1, ';', (size_t)(end - at - 1)))) {
        return colon + 1;
    }
    return *at && strchr("]>#", *at) ? at + 1 : start;
}

static const char *take_digits(const char *at, const char *end, Digits *digits, bool *has_prefix)
{
    *has_prefix = end - at > 2 && at[0] == '0' && (at[1] == 'x' || at[1] == 'X');
    at += *has_prefix ? 2 : 0;
    digits->start = at;
    while (at < end && g_ascii_isxdigit(*at)) {
        at++;
    }
    digits->length = (size_t)(at - digits->start);
    return at;
}

/* A word such as "Address" or "Value" may come before a number that starts with 0x. */
static const char *after_label(const char *start, const char *end)
{
    const char *after = skip(skip(start, end, G_CSET_a_2_z G_CSET_A_2_Z), end, " :=[");

    return strspn(start, HEX_DIGITS) < strspn(start, G_CSET_a_2_z G_CSET_A_2_Z) &&
                   g_str_has_prefix(after, "0x")
               ? after
               : skip(start, end, "[\"'");
}

static const char *take_address(Row *row)
{
    bool has_prefix = false;
    const char *at =
        take_digits(after_label(row->start, row->end), row->end, &row->address, &has_prefix);
    const char *after = skip(at, row->end, "] \t\"'");

    if (after < row->end && *after == '<') { /* GDB's symbol */
        const char *close = memrchr(after, '>', (size_t)(row->end - after));

        after = close ? close + 1 : after;
    }
    row->has_mark = after < row->end && (strchr(":=", *after) || g_str_has_prefix(after, "->"));
    if (at < row->end && !row->has_mark && after == at && !strchr(",;", *at)) {
        row->address.length = 0;
    }
    after = row->has_mark ? skip(after, row->end, ":=->") : after;
    return after_label(skip(after, row->end, " \t,;"), row->end);
}

/* As by %2X: the blanks and the next number together take a column, and only numbers follow. */
static bool is_padded_with_blanks(const char *blanks, const char *end, size_t width)
{
    const char *number = skip(blanks, end, " ");

    return skip(number, end, HEX_DIGITS) == blanks + 1 + width && number < blanks + 1 + width &&
           skip(number, end, HEX_DIGITS " ") == end;
}

static void take_numbers(Row *row, const char *at)
{
    static const char between[] = " \t,;[]{}'\"";
    size_t digits_so_far = 0;
    size_t first_gap = 0;
    size_t widest = 0;

    for (at = skip(at, row->end, between); at < row->end;) {
        Digits number;
        bool has_prefix = false;
        const char *after = take_digits(at, row->end, &number, &has_prefix);
        const char *next = skip(after, row->end, between);
        const char *blank_end = skip(after, row->end, " ");
        const size_t gap = (size_t)(blank_end - after);

        if (number.length == 0 || (after < row->end && next == after)) {
            return;
        }
        g_array_append_val(row->numbers, number);
        row->has_prefix |= has_prefix;
        digits_so_far += number.length;
        widest = MAX(widest, number.length);
        if (row->address.length && gap > 0 && blank_end < row->end && strchr("|>", *blank_end)) {
            break;
        }
        /* Characters may look like digits, but there is only one for each byte. */
        if (row->address.length && gap >= 2 && gap != first_gap &&
            !is_padded_with_blanks(after, row->end, widest) &&
            g_utf8_strlen(blank_end, row->end - blank_end) <= (glong)digits_so_far / 2) {
            row->as_text = (Digits){after + 2, (size_t)(row->end - after - 2)};
            break;
        }
        first_gap = row->numbers->len == 1 ? gap : first_gap;
        at = next;
    }
    row->is_complete = row->numbers->len > 0;
}

bool row_next(Row *row, bool has_address)
{
    GArray *numbers = row->numbers ? row->numbers : g_array_new(FALSE, FALSE, sizeof(Digits));

    g_array_set_size(numbers, 0);
    do {
        const char *start = row->next;
        const char *end = strchrnul(start, '\n');

        *row = (Row){.next = end + (*end == '\n'), .number = row->number + 1};
        row->numbers = numbers;
        if (!*start) {
            return false;
        }
        row->start = skip(after_time_stamp(skip(start, end, " \t"), end), end, " \t");
        while (end > row->start && g_ascii_isspace(end[-1])) {
            end--;
        }
        row->end = end;
    } while (row->start == row->end || *row->start == '#' || g_str_has_prefix(row->start, "//"));
    if (!has_address) {
        take_numbers(row, row->start);
    } else {
        const char *after = take_address(row);

        take_numbers(row, row->address.length ? after : row->end);
    }
    return true;
}
