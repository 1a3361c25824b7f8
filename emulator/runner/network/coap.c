#include "emulator/runner/network/coap.h"

#include <coap3/coap.h>

enum { HEADER_BYTES = 4, VERSION = 0x40, TOKEN_LENGTH = 0x0f, PAYLOAD_MARK = 0xff };

static void stay_silent(G_GNUC_UNUSED coap_log_t level, G_GNUC_UNUSED const char *message) {}

static Datagram *from_pdu(const coap_pdu_t *pdu, const void *bytes, size_t size)
{
    Datagram *datagram = g_rc_box_new0(Datagram);
    coap_string_t *path = coap_get_uri_path(pdu);
    const uint8_t *payload = NULL;
    size_t length = 0;

    coap_get_data(pdu, &length, &payload);
    *datagram = (Datagram){
        g_bytes_new(bytes, size),
        (DatagramType)coap_pdu_get_type(pdu),
        (uint8_t)coap_pdu_get_code(pdu),
        (uint16_t)coap_pdu_get_mid(pdu),
        path ? g_strndup((const char *)path->s, path->length) : g_strdup(""),
        g_bytes_new(length ? payload : (const uint8_t *)"", length),
    };
    coap_delete_string(path);
    return datagram;
}

Datagram *datagram_parse(const void *bytes, size_t size)
{
    coap_pdu_t *pdu = coap_pdu_init(COAP_MESSAGE_CON, COAP_EMPTY_CODE, 0, DATAGRAM_MOST_BYTES);
    Datagram *datagram = NULL;

    coap_set_log_handler(stay_silent);
    if (pdu && size >= HEADER_BYTES && size <= DATAGRAM_MOST_BYTES &&
        coap_pdu_parse(COAP_PROTO_UDP, bytes, size, pdu)) {
        datagram = from_pdu(pdu, bytes, size);
    }
    coap_delete_pdu(pdu);
    return datagram;
}

Datagram *datagram_ref(Datagram *datagram)
{
    return g_rc_box_acquire(datagram);
}

static void datagram_clear(void *data)
{
    Datagram *datagram = data;

    g_bytes_unref(datagram->bytes);
    g_bytes_unref(datagram->payload);
    g_free(datagram->path);
}

void datagram_unref(Datagram *datagram)
{
    g_rc_box_release_full(datagram, datagram_clear);
}

/* Its first so many bytes, to be changed. */
static GByteArray *start_of(const Datagram *datagram, size_t size)
{
    return g_byte_array_append(g_byte_array_new(), g_bytes_get_data(datagram->bytes, NULL),
                               (guint)size);
}

Datagram *datagram_answer(const Datagram *request, uint8_t code)
{
    const uint8_t first = *(const uint8_t *)g_bytes_get_data(request->bytes, NULL);
    const uint32_t token = code ? first & TOKEN_LENGTH : 0;
    g_autoptr(GByteArray) bytes = start_of(request, HEADER_BYTES + token);

    bytes->data[0] =
        (uint8_t)(VERSION | (uint32_t)(code ? DATAGRAM_ACK : DATAGRAM_RST) << 4 | token);
    bytes->data[1] = code;
    return datagram_parse(bytes->data, bytes->len);
}

Datagram *datagram_with_payload(const Datagram *datagram, GBytes *payload)
{
    const size_t old = g_bytes_get_size(datagram->payload);
    const size_t size = g_bytes_get_size(payload);
    g_autoptr(GByteArray) bytes =
        start_of(datagram, g_bytes_get_size(datagram->bytes) - (old ? old + 1 : 0));

    if (size) {
        g_byte_array_append(bytes, &(uint8_t){PAYLOAD_MARK}, 1);
        g_byte_array_append(bytes, g_bytes_get_data(payload, NULL), (guint)size);
    }
    return datagram_parse(bytes->data, bytes->len);
}

Datagram *datagram_with_id(const Datagram *datagram, uint16_t id)
{
    g_autoptr(GByteArray) bytes = start_of(datagram, g_bytes_get_size(datagram->bytes));

    bytes->data[2] = (uint8_t)(id >> 8);
    bytes->data[3] = (uint8_t)id;
    return datagram_parse(bytes->data, bytes->len);
}

bool datagram_is_registration(const Datagram *datagram)
{
    return g_str_equal(datagram->path, "rd");
}
