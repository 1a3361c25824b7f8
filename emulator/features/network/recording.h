/* A recording of requests and their answers: lines of "> hex", each followed by "< hex" for an
 * empty acknowledgement and for an answer, if those came. */
#ifndef FEATURES_NETWORK_RECORDING_H
#define FEATURES_NETWORK_RECORDING_H

#include "emulator/features/network/coap.h"

/* A GArray of Exchange. */
GArray *exchanges_read(const char *path, GError **error);
char *exchange_format(const Exchange *exchange);

#endif
