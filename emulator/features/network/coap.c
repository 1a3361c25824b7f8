#include "emulator/features/network/coap.h"

#include <coap3/coap.h>

enum { HEADER_BYTES = 4, VERSION = 0x40, PAYLOAD_MARK = 0xff };

static void stay_silent(G_GNUC_UNUSED coap_log_t level, G_GNUC_UNUSED const char *message) {}

static Datagram *from_pdu(const coap_pdu_t *pdu, const void *bytes, size_t size)
{
    Datagram *datagram = g_rc_box_new0(Datagram);
    coap_string_t *path = coap_get_uri_path(pdu);
    const coap_bin_const_t token = coap_pdu_get_token(pdu);
    const uint8_t *payload = NULL;
    size_t length = 0;

    coap_get_data(pdu, &length, &payload);
    *datagram = (Datagram){
        g_bytes_new(bytes, size),
        (DatagramType)coap_pdu_get_type(pdu),
        (uint8_t)coap_pdu_get_code(pdu),
        (uint16_t)coap_pdu_get_mid(pdu),
        g_bytes_new(token.length ? token.s : (const uint8_t *)"", token.length),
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
    g_bytes_unref(datagram->token);
    g_bytes_unref(datagram->payload);
    g_free(datagram->path);
}

void datagram_unref(Datagram *datagram)
{
    g_rc_box_release_full(datagram, datagram_clear);
}

/* Appends the bytes from `start` up to `end`. */
static GByteArray *append_part(GByteArray *bytes, GBytes *whole, size_t start, size_t end)
{
    return start < end
               ? g_byte_array_append(bytes, (const uint8_t *)g_bytes_get_data(whole, NULL) + start,
                                     (guint)(end - start))
               : bytes;
}

/* `token` may be NULL. */
static GByteArray *header_of(DatagramType type, uint8_t code, uint16_t id, GBytes *token)
{
    const size_t length = token ? g_bytes_get_size(token) : 0;
    const uint8_t header[HEADER_BYTES] = {(uint8_t)(VERSION | (uint32_t)type << 4 | length), code,
                                          (uint8_t)(id >> 8), (uint8_t)id};

    return append_part(g_byte_array_append(g_byte_array_new(), header, sizeof header), token, 0,
                       length);
}

Datagram *datagram_answer(const Datagram *request, uint8_t code)
{
    g_autoptr(GByteArray) bytes = header_of(DATAGRAM_ACK, code, request->id, request->token);

    return datagram_parse(bytes->data, bytes->len);
}

Datagram *datagram_empty(DatagramType type, uint16_t id)
{
    g_autoptr(GByteArray) bytes = header_of(type, 0, id, NULL);

    return datagram_parse(bytes->data, bytes->len);
}

Datagram *datagram_with_payload(const Datagram *datagram, GBytes *payload)
{
    const size_t old = g_bytes_get_size(datagram->payload);
    const size_t size = g_bytes_get_size(payload);
    g_autoptr(GByteArray) bytes =
        append_part(g_byte_array_new(), datagram->bytes, 0,
                    g_bytes_get_size(datagram->bytes) - (old ? old + 1 : 0));

    if (size) {
        g_byte_array_append(bytes, &(uint8_t){PAYLOAD_MARK}, 1);
        g_byte_array_append(bytes, g_bytes_get_data(payload, NULL), (guint)size);
    }
    return datagram_parse(bytes->data, bytes->len);
}

Datagram *datagram_readdress(const Datagram *answer, const Datagram *request)
{
    g_autoptr(GByteArray) bytes = header_of(answer->type, answer->code,
                                            answer->type >= DATAGRAM_ACK ? request->id : answer->id,
                                            answer->code ? request->token : NULL);

    append_part(bytes, answer->bytes, HEADER_BYTES + g_bytes_get_size(answer->token),
                g_bytes_get_size(answer->bytes));
    return datagram_parse(bytes->data, bytes->len);
}

bool datagram_is_response(const Datagram *datagram)
{
    enum { SUCCESS = 2, SERVER_ERROR = 5 };

    return datagram->type != DATAGRAM_RST && datagram->code / CODE_CLASS >= SUCCESS &&
           datagram->code / CODE_CLASS <= SERVER_ERROR;
}

bool datagram_is_success(const Datagram *datagram)
{
    return datagram_is_response(datagram) &&
           datagram->code / CODE_CLASS == CODE_CREATED / CODE_CLASS;
}

bool datagram_is_empty_ack(const Datagram *datagram)
{
    return datagram->type == DATAGRAM_ACK && !datagram->code;
}

bool datagram_answers(const Datagram *datagram, const Datagram *request)
{
    if (datagram->type >= DATAGRAM_ACK && datagram->id != request->id) {
        return false;
    }
    return datagram->type == DATAGRAM_RST
               ? !datagram->code
               : datagram_is_response(datagram) && g_bytes_equal(datagram->token, request->token);
}

bool datagram_is_registration(const Datagram *datagram)
{
    return g_str_equal(datagram->path, "rd");
}
