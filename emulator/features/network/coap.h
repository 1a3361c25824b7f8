/* CoAP messages (RFC 7252), as far as the network looks into them. */
#ifndef FEATURES_NETWORK_COAP_H
#define FEATURES_NETWORK_COAP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { DATAGRAM_CON, DATAGRAM_NON, DATAGRAM_ACK, DATAGRAM_RST } DatagramType;

enum { DATAGRAM_MOST_BYTES = 1280 };
enum { CODE_CREATED = 0x41, CODE_CHANGED = 0x44, CODE_UNAUTHORIZED = 0x81, CODE_CLASS = 0x20 };

typedef struct {
    GBytes *bytes;
    DatagramType type;
    uint8_t code;
    uint16_t id;
    GBytes *token;
    char *path; /* with no slash before it */
    GBytes *payload;
} Datagram;

/* NULL if that is not CoAP. */
Datagram *datagram_parse(const void *bytes, size_t size);
Datagram *datagram_ref(Datagram *datagram);
void datagram_unref(Datagram *datagram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Datagram, datagram_unref)

/* An acknowledgement that carries a response with that code. */
Datagram *datagram_answer(const Datagram *request, uint8_t code);
/* An acknowledgement or a reset with nothing in it. */
Datagram *datagram_empty(DatagramType type, uint16_t id);
/* These are NULL if the result is too long. */
Datagram *datagram_with_payload(const Datagram *datagram, GBytes *payload);
/* An answer to another request, with the token of this one, and its id if the answer takes that. */
Datagram *datagram_readdress(const Datagram *answer, const Datagram *request);

bool datagram_is_response(const Datagram *datagram);
bool datagram_is_success(const Datagram *datagram);
bool datagram_is_empty_ack(const Datagram *datagram);
/* Whether it ends that request's exchange: as a reset, or as a response in an acknowledgement or in
 * a message of its own (section 5.3.2). */
bool datagram_answers(const Datagram *datagram, const Datagram *request);

bool datagram_is_registration(const Datagram *datagram);

typedef struct {
    Datagram *request;
    Datagram *answer;     /* a response or a reset; NULL if none came */
    bool is_acknowledged; /* by an empty message, which only promises a separate response */
} Exchange;

#endif
