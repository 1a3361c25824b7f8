/* How a text writes its bytes, as most of its lines show. */
#ifndef IMAGE_DUMP_STYLE_H
#define IMAGE_DUMP_STYLE_H

#include "emulator/image/dump_row.h"

typedef struct {
    bool has_address;
    uint32_t address_radix;
    bool counts_numbers; /* an address goes up by one for each number, not each byte */
    uint64_t stride;     /* or by this much for each row, which leaves cells out; else 0 */
    bool is_binary;
    size_t width; /* of a number, in digits */
    bool is_unpadded;
    bool has_widened_bytes; /* each number is a byte, with zeros or its sign in front */
    bool is_little_endian;
    const char *problem; /* why it is a dump that cannot be read, or NULL */
} DumpStyle;

/* NULL, or why the text is no dump. */
const char *dump_style_of(const char *text, DumpStyle *style);

/* Past this a number is no word, but bytes in a row. */
enum { DUMP_WIDEST_WORD = 16 };

bool row_has_style(const Row *row, const DumpStyle *style);
/* Whether it starts with several numbers in that style, and then goes wrong. */
bool row_is_truncated(const Row *row, const DumpStyle *style);
/* Whether the numbers at its end, after other text, may be the first of the dump that starts with
 * `first`. */
bool row_leads_into(const Row *row, const Row *first, const DumpStyle *style);

/* Appends the row's bytes; or, if it is binary, a byte for each bit. */
void row_decode(const Row *row, const DumpStyle *style, GByteArray *out);

/* By how much the address of the row after it is higher. */
uint64_t row_address_step(const Row *row, const DumpStyle *style);

#endif
