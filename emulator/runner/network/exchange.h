/* A recording of requests and their answers: lines of "> hex", each followed by "< hex" if it was
 * answered. */
#ifndef RUNNER_NETWORK_EXCHANGE_H
#define RUNNER_NETWORK_EXCHANGE_H

#include "emulator/runner/network/coap.h"

typedef struct {
    Datagram *request;
    Datagram *answer; /* or NULL */
} Exchange;

/* A GArray of Exchange. */
GArray *exchanges_read(const char *path, GError **error);
char *exchange_spell(const Exchange *exchange);

#endif
