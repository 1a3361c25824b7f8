#include "emulator/runner/message.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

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

static const uint8_t *take(Reader *reader, uint64_t size)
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
    const uint8_t *bytes = take(reader, sizeof number);

    if (bytes) {
        memcpy(&number, bytes, sizeof number);
    }
    return GUINT64_FROM_LE(number);
}

const uint8_t *take_bytes(Reader *reader, size_t *size)
{
    const uint64_t length = take_number(reader);
    const uint8_t *bytes = take(reader, length);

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

bool message_send(int socket, const GByteArray *message)
{
    g_autoptr(GByteArray) framed = g_byte_array_sized_new(message->len + 8);

    put_bytes(framed, message->data, message->len);
    for (size_t sent = 0; sent < framed->len;) {
        const ssize_t count = send(socket, framed->data + sent, framed->len - sent, MSG_NOSIGNAL);

        if (count < 0 && errno != EINTR) {
            return false;
        }
        sent += (size_t)MAX(count, 0);
    }
    return true;
}

void inbox_clear(Inbox *inbox)
{
    g_clear_pointer(&inbox->bytes, g_byte_array_unref);
}

/* Waits for the next `size` bytes, and takes them. */
static bool receive(int socket, Inbox *inbox, size_t size, Reader *reader)
{
    if (!inbox->bytes) {
        inbox->bytes = g_byte_array_sized_new(1);
    }
    if (inbox->filled - inbox->taken < size) {
        inbox->filled -= inbox->taken;
        memmove(inbox->bytes->data, inbox->bytes->data + inbox->taken, inbox->filled);
        inbox->taken = 0;
        g_byte_array_set_size(inbox->bytes, (guint)(size + inbox->reads_ahead));
    }
    while (inbox->filled - inbox->taken < size) {
        const ssize_t count =
            recv(socket, inbox->bytes->data + inbox->filled, inbox->bytes->len - inbox->filled, 0);

        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        inbox->filled += (size_t)MAX(count, 0);
    }
    *reader = (Reader){.at = inbox->bytes->data + inbox->taken, .left = size};
    inbox->taken += size;
    return true;
}

bool message_receive(int socket, Inbox *inbox, Reader *reader)
{
    uint64_t size = 0;

    if (!receive(socket, inbox, sizeof size, reader)) {
        return false;
    }
    size = take_number(reader);
    return size <= INT32_MAX && receive(socket, inbox, size, reader);
}

bool message_is_waiting(int socket, const Inbox *inbox)
{
    return inbox->taken < inbox->filled ||
           poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 0) > 0;
}
