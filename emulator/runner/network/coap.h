/* CoAP messages (RFC 7252), as far as the network looks into them. */
#ifndef RUNNER_NETWORK_COAP_H
#define RUNNER_NETWORK_COAP_H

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
    char *path; /* with no slash before it */
    GBytes *payload;
} Datagram;

/* NULL if that is not CoAP. */
Datagram *datagram_parse(const void *bytes, size_t size);
Datagram *datagram_ref(Datagram *datagram);
void datagram_unref(Datagram *datagram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Datagram, datagram_unref)

/* An acknowledgement with that code, or for 0 a reset. */
Datagram *datagram_answer(const Datagram *request, uint8_t code);
/* These are NULL if the result is too long. */
Datagram *datagram_with_payload(const Datagram *datagram, GBytes *payload);
Datagram *datagram_with_id(const Datagram *datagram, uint16_t id);

bool datagram_is_registration(const Datagram *datagram);

#endif
