/* Text as people write it, and as it is safe to show. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define NO_BREAK_SPACE "\xc2\xa0"

/* A file's text as UTF-8 with LF line ends, from UTF-8, UTF-16 or Latin-1 with any line ends and
 * BOM. NULL if the bytes are not text. */
char *text_decode(GBytes *file);

bool text_same(const char *a, const char *b); /* in either letter case */

/* A copy that lives as long as the process. Equal texts give the same. */
const char *text_intern(const char *text);

/* Finds the known word that a wrong one most likely meant: offer each, then ask for the hint. */
typedef struct {
    const char *wrong;
    const char *nearest;
    uint32_t distance;
    char hint[160];
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *known);
/* "; did you mean 'x'?", or nothing if none was close. */
const char *suggestion_hint(Suggestion *suggestion);

/* The index of `word` in a list that ends with NULL; else -1, and an error that lists them. */
int32_t text_choose(const char *word, const char *const *choices, const char *what, GError **error);

/* Valid UTF-8 on one line: control characters and stray bytes become \n or \xNN. */
char *text_printable(const void *bytes, size_t size);
/* The same, for a string. */
char *text_shown(const char *text);
/* In quotes, if a shell needs them. */
char *shell_word(const char *word);

char *text_hex(const void *bytes, size_t size);
/* Pairs of hex digits, perhaps with 0x and blanks; NULL if the text is anything else. */
GBytes *text_unhex(const char *text, size_t size);

#endif
