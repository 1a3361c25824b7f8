/* What becomes of the CoAP messages that a guest sends on its console. They pass the verifier, if
 * that is on, and go to a bridge or a recording. With neither, they are simply acknowledged. */
#ifndef FEATURES_NETWORK_NETWORK_H
#define FEATURES_NETWORK_NETWORK_H

#include "emulator/features/network/bridge.h"
#include "emulator/features/network/recording.h"
#include "emulator/features/network/slipmux.h"
#include "emulator/features/network/verifier.h"
#include "emulator/hw/board.h"

/* Each may be NULL, and is not the network's to free. */
typedef struct {
    Bridge *broker, *directory;
    const GArray *recording; /* of Exchange */
} Upstream;

typedef struct {
    Datagram *datagram;
    const char *verdict;
    int64_t sequence;
} Delivery;

typedef struct {
    Upstream upstream;
    uint32_t replayed;
    Verifier verifier;
    bool verifies, is_down;
    bool is_awaited; /* by a step, for which a message then counts as a match */

    /* The guest's confirmable message of this boot that is still unanswered, or NULL, and the
     * verifier's decision on it, which also holds for a retransmission. */
    Datagram *confirmable;
    Decision decision;

    SlipReader reader;
    uint64_t boot;      /* a reset breaks a frame off */
    GPtrArray *arrived; /* not yet delivered */
    GArray *unread;     /* of Delivery; the latest are kept */
} Network;

Network *network_new(Upstream upstream);
Network *network_copy(const Network *network);
void network_free(Network *network);

/* From within the guest's instruction. False if the byte is console text. */
bool network_take(Network *network, Board *board, uint8_t byte);

/* Is called for each exchange with the upstream. */
typedef void ExchangeListener(const Exchange *exchange);
/* Between instructions: delivers what has arrived, and gives the guest its answers. */
void network_deliver(Network *network, Board *board, ExchangeListener *listener);
/* Somebody else's message, whose answer the guest does not get. */
Delivery network_inject(Network *network, Board *board, Datagram *datagram,
                        ExchangeListener *listener);

#endif
