/* UDP to one address that the user has given. It is the only way out of a worker. */
#ifndef RUNNER_NETWORK_BRIDGE_H
#define RUNNER_NETWORK_BRIDGE_H

#include "emulator/runner/network/coap.h"

typedef struct Bridge Bridge;

/* "127.0.0.1:5683" or "[::1]:5683"; no name is looked up. Nothing is opened yet. */
Bridge *bridge_new(const char *address, GError **error);
void bridge_free(Bridge *bridge);

/* Waits for the answer. Sets `trouble` if there is none, or it is an error. */
Datagram *bridge_ask(Bridge *bridge, const Datagram *request, char **trouble);

#endif
