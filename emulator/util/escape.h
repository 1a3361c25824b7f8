/* Stripping terminal escape codes (ECMA-48) from a stream of bytes. */
#ifndef UTIL_ESCAPE_H
#define UTIL_ESCAPE_H

#include <stdbool.h>
#include <stdint.h>

/* A stream starts at ESCAPE_NONE. */
typedef enum { ESCAPE_NONE, ESCAPE_START, ESCAPE_SEQUENCE, ESCAPE_STRING } EscapeState;

/* Whether the byte is text, and no part of a code. A line feed ends a code that never finishes. */
static inline bool escape_filter(EscapeState *state, uint8_t byte)
{
    const EscapeState before = byte == '\n' ? ESCAPE_NONE : *state;

    if (byte == '\x1b') {
        *state = ESCAPE_START;
    } else if (before == ESCAPE_START && (byte == '[' || byte == ']')) {
        *state = byte == '[' ? ESCAPE_SEQUENCE : ESCAPE_STRING;
    } else if (before == ESCAPE_NONE || (before == ESCAPE_START && byte >= '0') ||
               (before == ESCAPE_SEQUENCE && byte >= '@') ||
               (before == ESCAPE_STRING && byte == '\a')) {
        *state = ESCAPE_NONE;
    }
    return before == ESCAPE_NONE && byte != '\x1b';
}

#endif
