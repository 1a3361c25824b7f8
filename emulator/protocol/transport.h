/* Messages over a socket, each after its length. */
#ifndef PROTOCOL_TRANSPORT_H
#define PROTOCOL_TRANSPORT_H

#include "emulator/util/message.h"

/* False means that the other end has gone. */
bool message_send(int socket, const GByteArray *message);

typedef struct {
    GByteArray *bytes;
    size_t taken, filled;
    size_t reads_ahead; /* with 0, it leaves later messages in the socket for another inbox */
} Inbox;

void inbox_clear(Inbox *inbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inbox, inbox_clear)
/* The message lasts until the next. */
bool message_receive(int socket, Inbox *inbox, Reader *reader);
/* True if a message has begun to arrive, or the other end has gone. */
bool message_is_waiting(int socket, const Inbox *inbox);

#endif
