/* UDP to one address that the user has given. It is the only way out of a worker. */
#ifndef FEATURES_NETWORK_BRIDGE_H
#define FEATURES_NETWORK_BRIDGE_H

#include "emulator/features/network/coap.h"

typedef struct Bridge Bridge;

/* "127.0.0.1:5683" or "[::1]:5683"; no name is looked up. Nothing is opened yet. */
Bridge *bridge_new(const char *address, GError **error);
void bridge_free(Bridge *bridge);

/* Sends the exchange's request, and fills in the rest as it comes. The guest's time stands still
 * meanwhile, so the bridge acknowledges or rejects the server's confirmable messages itself.
 * Returns what went wrong if there is no answer or it is no success, and else NULL. */
char *bridge_ask(Bridge *bridge, Exchange *exchange);

#endif
