/* Fields in a row of bytes: numbers as 64 bits, little-endian; bytes and text after their length.
 * Stored state is written this way too, so the encoding must never change. */
#ifndef UTIL_MESSAGE_H
#define UTIL_MESSAGE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

void put_number(GByteArray *message, uint64_t number);
void put_bytes(GByteArray *message, const void *bytes, size_t size);
void put_text(GByteArray *message, const char *text); /* NULL is sent as "" */
void put_texts(GByteArray *message, const GPtrArray *texts);
void put_blob(GByteArray *message, GBytes *blob); /* NULL is sent as empty */

/* Reading past the end gives zeros and empty text, and sets `failed`. */
typedef struct {
    const uint8_t *at;
    size_t left;
    bool failed;
} Reader;

uint64_t take_number(Reader *reader);
/* These point into the message. The first has no length before it, and is NULL past the end. */
const uint8_t *take_fixed(Reader *reader, uint64_t size);
const uint8_t *take_bytes(Reader *reader, size_t *size);
char *take_text(Reader *reader);
void take_texts(Reader *reader, GPtrArray *texts);
GBytes *take_blob(Reader *reader); /* NULL if empty */

#endif
