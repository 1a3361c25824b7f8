#include "emulator/protocol/transport.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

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
