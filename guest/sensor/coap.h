/* A CoAP client that sends Slipmux frames over the uplink. */
#ifndef GUEST_SENSOR_COAP_H
#define GUEST_SENSOR_COAP_H

#include <stdbool.h>

#include "guest/sensor/text.h"

typedef enum { COAP_POST = 2, COAP_PUT = 3 } CoapMethod;
enum { COAP_TEXT = 0, COAP_LINK_FORMAT = 40 };

typedef struct {
    CoapMethod method;
    bool is_confirmable;
    uint16_t id;
    const char *path[2]; /* the second may be NULL */
    uint8_t format;
    const char *query; /* or NULL */
    const Text *payload;
} CoapRequest;

typedef enum {
    COAP_SENT,
    COAP_TAKEN,
    COAP_REFUSED,
    COAP_RESET,
    COAP_NO_ANSWER,
    COAP_ACKNOWLEDGED, /* the response is still to come; never a final outcome */
} CoapOutcome;

/* A confirmable one is sent up to three times, and is given up within two seconds. After an empty
 * acknowledgement, its response has five more. */
CoapOutcome coap_send(const CoapRequest *request);

#endif
