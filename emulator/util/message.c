#include "emulator/util/message.h"

#include <string.h>

void put_number(GByteArray *message, uint64_t number)
{
    number = GUINT64_TO_LE(number);
    g_byte_array_append(message, (const uint8_t *)&number, sizeof number);
}

void put_bytes(GByteArray *message, const void *bytes, size_t size)
{
    put_number(message, size);
    g_byte_array_append(message, bytes, (guint)size);
}

void put_text(GByteArray *message, const char *text)
{
    put_bytes(message, text, text ? strlen(text) : 0);
}

void put_texts(GByteArray *message, const GPtrArray *texts)
{
    put_number(message, texts->len);
    for (guint i = 0; i < texts->len; i++) {
        put_text(message, texts->pdata[i]);
    }
}

void put_blob(GByteArray *message, GBytes *blob)
{
    put_bytes(message, blob ? g_bytes_get_data(blob, NULL) : NULL,
              blob ? g_bytes_get_size(blob) : 0);
}

const uint8_t *take_fixed(Reader *reader, uint64_t size)
{
    const uint8_t *start = reader->at;

    reader->failed |= size > reader->left;
    if (reader->failed) {
        return NULL;
    }
    reader->at += size;
    reader->left -= size;
    return start;
}

uint64_t take_number(Reader *reader)
{
    uint64_t number = 0;
    const uint8_t *bytes = take_fixed(reader, sizeof number);

    if (bytes) {
        memcpy(&number, bytes, sizeof number);
    }
    return GUINT64_FROM_LE(number);
}

const uint8_t *take_bytes(Reader *reader, size_t *size)
{
    const uint64_t length = take_number(reader);
    const uint8_t *bytes = take_fixed(reader, length);

    *size = bytes ? length : 0;
    return bytes ? bytes : (const uint8_t *)"";
}

char *take_text(Reader *reader)
{
    size_t size = 0;
    const uint8_t *bytes = take_bytes(reader, &size);

    return g_strndup((const char *)bytes, size);
}

void take_texts(Reader *reader, GPtrArray *texts)
{
    for (uint64_t count = take_number(reader); count > 0 && !reader->failed; count--) {
        g_ptr_array_add(texts, take_text(reader));
    }
}

GBytes *take_blob(Reader *reader)
{
    size_t size = 0;
    const uint8_t *bytes = take_bytes(reader, &size);

    return size ? g_bytes_new(bytes, size) : NULL;
}
