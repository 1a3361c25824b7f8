#include "emulator/medium/central.h"

#include <string.h>

enum { ADV_IND, ADV_NONCONN_IND = 2, SCAN_REQ, SCAN_RSP, CONNECT_IND, ADV_SCAN_IND, PDU_TYPE = 15 };
enum { SENDER_IS_RANDOM = 0x40, RECEIVER_IS_RANDOM = 0x80 };
enum { LLID_CONTINUES = 1, LLID_STARTS, LLID_CONTROL, NESN = 4, SN = 8 };
enum {
    LL_TERMINATE_IND = 0x02,
    LL_UNKNOWN_RSP = 0x07,
    LL_FEATURE_RSP = 0x09,
    LL_VERSION_IND = 0x0c,
    LL_PERIPHERAL_FEATURE_REQ = 0x0e,
    LL_PING_REQ = 0x12,
    LL_PING_RSP = 0x13,
};
enum { CHANNEL_ATT = 4, CHANNEL_SIGNALS, CHANNEL_SECURITY, L2CAP_HEADER = 4 };
enum { ATT_ERROR = 0x01, ATT_MTU_REQUEST, ATT_MTU_RESPONSE, ATT_CONFIRMATION = 0x1e };
enum { ATT_IS_COMMAND = 0x40, ATT_NOT_FOUND = 0x0a };
enum { DATA_CHANNELS = 37, HOP = 7, TIMEOUT_UNITS = 400, ATTEMPTS = 6 };

/* Any values would do that meet the specification's rules. */
#define CONNECTION_ADDRESS UINT32_C(0x50654a6b)
#define CONNECTION_CRC UINT32_C(0x3c1d7e)
static const uint8_t own_address[BLE_DEVICE_BYTES] = {0x01, 0x00, 0x11, 0xce, 0x1d, 0xc0};

#define FRAME_GAP (150 * VTIME_US)
#define GAP_TOLERANCE (4 * VTIME_US) /* twice the specification's */
#define UNIT (1250 * VTIME_US)
#define SUPERVISION_TIMEOUT (10 * VTIME_MS * TIMEOUT_UNITS)

static bool has_good_crc(const AirFrame *frame, uint32_t crc_start)
{
    AirCrc crc = {8 * BLE_CRC_BYTES, BLE_CRC_POLYNOMIAL, crc_start};

    air_crc_add(&crc, frame->bytes, 0, frame->bits);
    return frame->phy == PHY_1M && frame->bits == 8U * (2U + frame->bytes[1] + BLE_CRC_BYTES) &&
           frame->whitening == (0x40 | ble_channel(frame->mhz)) && crc.value == 0;
}

bool ble_is_advertisement(const AirFrame *frame)
{
    const uint32_t type = frame->bytes[0] & PDU_TYPE;

    return frame->address == BLE_ADVERTISING_ADDRESS && frame->bytes[1] >= BLE_DEVICE_BYTES &&
           (type == ADV_IND || type == ADV_NONCONN_IND || type == ADV_SCAN_IND ||
            type == SCAN_RSP) &&
           has_good_crc(frame, BLE_ADVERTISING_CRC);
}

AirFrame ble_frame(uint32_t channel, uint32_t address, uint32_t crc_start, const uint8_t *pdu,
                   uint32_t size)
{
    AirCrc crc = {8 * BLE_CRC_BYTES, BLE_CRC_POLYNOMIAL, crc_start};
    AirFrame frame = {.phy = PHY_1M,
                      .is_ble = true,
                      .mhz = ble_mhz(channel),
                      .whitening = (uint8_t)(0x40 | channel),
                      .address = address,
                      .address_size = BLE_ADDRESS_BYTES,
                      .sender = SCRIPT_NODE,
                      .bits = 8 * size};

    memcpy(frame.bytes, pdu, size);
    air_crc_add(&crc, frame.bytes, 0, frame.bits);
    air_frame_add_crc(&frame, &crc);
    return frame;
}

Pdu pdu_queue_take(PduQueue *queue, uint32_t index)
{
    const Pdu taken = queue->items[index];

    memmove(queue->items + index, queue->items + index + 1, (--queue->count - index) * sizeof(Pdu));
    return taken;
}

/* The oldest makes room. */
static Pdu *queue_add(PduQueue *queue, uint8_t kind, const uint8_t *bytes, uint32_t size)
{
    Pdu *pdu = NULL;

    if (queue->count == CENTRAL_QUEUE) {
        pdu_queue_take(queue, 0);
    }
    pdu = &queue->items[queue->count++];
    *pdu = (Pdu){kind, (uint8_t)MIN(size, BLE_MOST_PAYLOAD), {0}};
    memcpy(pdu->bytes, bytes, pdu->size);
    return pdu;
}

static void send_on(Central *central, uint8_t channel, const uint8_t *bytes, uint32_t size)
{
    uint8_t message[BLE_MOST_PAYLOAD] = {(uint8_t)size, 0, channel, 0};

    memcpy(message + L2CAP_HEADER, bytes, size);
    queue_add(&central->to_send, LLID_STARTS, message, L2CAP_HEADER + size);
}

void central_send_attribute(Central *central, const uint8_t *bytes, uint32_t size)
{
    send_on(central, CHANNEL_ATT, bytes, size);
}

#define SEND_CONTROL(central, ...)                                                                 \
    queue_add(&(central)->to_send, LLID_CONTROL, (const uint8_t[]){__VA_ARGS__},                   \
              sizeof((const uint8_t[]){__VA_ARGS__}))
#define SEND_ON(central, channel, ...)                                                             \
    send_on(central, channel, (const uint8_t[]){__VA_ARGS__},                                      \
            sizeof((const uint8_t[]){__VA_ARGS__}))

bool central_has_unsent(const Central *central)
{
    return central->to_send.count || (central->has_in_flight && central->in_flight.size);
}

/* The last place serves for all that do not fit. */
KnownAttribute *central_known_attribute(Central *central, const uint8_t *uuid)
{
    KnownAttribute *known = central->known;

    while (known < central->known + KNOWN_ATTRIBUTES - 1 && known->handle &&
           memcmp(known->uuid, uuid, sizeof known->uuid) != 0) {
        known++;
    }
    if (memcmp(known->uuid, uuid, sizeof known->uuid) != 0) {
        memcpy(known->uuid, uuid, sizeof known->uuid);
        known->handle = 0;
    }
    return known;
}

void central_scan(Central *central, bool is_on)
{
    if (central->phase <= CENTRAL_SEEKING) {
        central->phase = is_on ? CENTRAL_SCANNING : CENTRAL_IDLE;
        central->due = VTIME_NEVER;
    }
}

void central_connect(Central *central, const uint8_t *peer, VTime interval)
{
    *central =
        (Central){.phase = CENTRAL_SEEKING, .due = VTIME_NEVER, .interval = interval / UNIT * UNIT};
    memcpy(central->peer, peer, BLE_DEVICE_BYTES);
}

void central_disconnect(Central *central)
{
    SEND_CONTROL(central, LL_TERMINATE_IND, 0x13);
}

bool central_is_connected(const Central *central)
{
    return central->phase && central->is_established;
}

bool central_is_listening(const Central *central)
{
    return central->phase == CENTRAL_SCANNING || central->phase == CENTRAL_SEEKING ||
           (central->phase == CENTRAL_AWAITING_REPLY && !central->has_received);
}

static void end(Central *central, const char *why)
{
    central->phase = CENTRAL_IDLE;
    central->is_established = false;
    central->ended_by = why;
}

void central_deliver(Central *central, const AirFrame *frame)
{
    const VTime expected_at = central->received.end + FRAME_GAP;
    const uint32_t type = frame->bytes[0] & PDU_TYPE;
    const bool answers = central->phase == CENTRAL_SCANNING
                             ? type == ADV_IND || type == ADV_SCAN_IND
                             : central->phase == CENTRAL_SEEKING && type == ADV_IND &&
                                   memcmp(frame->bytes + 2, central->peer, BLE_DEVICE_BYTES) == 0;

    if (answers && ble_is_advertisement(frame)) {
        central->phase = central->phase == CENTRAL_SCANNING ? CENTRAL_ASKING : CENTRAL_REQUESTING;
        central->received = *frame;
        central->due = frame->end + FRAME_GAP;
    } else if (central->phase == CENTRAL_AWAITING_REPLY && !central->has_received &&
               frame->address == CONNECTION_ADDRESS && frame->mhz == central->received.mhz &&
               frame->start + GAP_TOLERANCE >= expected_at &&
               frame->start <= expected_at + GAP_TOLERANCE) {
        central->has_received = true;
        central->received = *frame;
        central->due = frame->end + AIR_LAG;
    }
}

/* Fills in the two addresses. Returns when the answer ends. */
static VTime answer_advertiser(const Central *central, Member *member, uint8_t *pdu)
{
    AirFrame frame;

    pdu[0] |=
        SENDER_IS_RANDOM | (central->received.bytes[0] & SENDER_IS_RANDOM ? RECEIVER_IS_RANDOM : 0);
    memcpy(pdu + 2, own_address, BLE_DEVICE_BYTES);
    memcpy(pdu + 2 + BLE_DEVICE_BYTES, central->received.bytes + 2, BLE_DEVICE_BYTES);
    frame = ble_frame(ble_channel(central->received.mhz), BLE_ADVERTISING_ADDRESS,
                      BLE_ADVERTISING_CRC, pdu, 2U + pdu[1]);
    air_frame_set_start(&frame, central->due);
    member_post(member, &frame);
    return frame.end;
}

static void request_connection(Central *central, Member *member)
{
    const uint32_t units = (uint32_t)(central->interval / UNIT);
    const uint32_t words[] = {GUINT32_TO_LE(CONNECTION_ADDRESS), GUINT32_TO_LE(CONNECTION_CRC)};
    /* After the addresses and the CRC's start: window, offset, interval, latency, timeout, map. */
    uint8_t pdu[36] = {CONNECT_IND,
                       34,
                       [21] = 1,
                       0,
                       0,
                       (uint8_t)units,
                       (uint8_t)(units >> 8),
                       0,
                       0,
                       TIMEOUT_UNITS & 0xff,
                       TIMEOUT_UNITS >> 8,
                       0xff,
                       0xff,
                       0xff,
                       0xff,
                       0x1f,
                       HOP | 5 << 5};

    memcpy(pdu + 14, words, 7);
    central->last_reply = answer_advertiser(central, member, pdu);
    central->phase = CENTRAL_BETWEEN_EVENTS;
    central->channel = 0;
    central->due = central->anchor = central->last_reply + UNIT + UNIT / 2;
}

static void begin_event(Central *central, Member *member)
{
    uint8_t pdu[2 + BLE_MOST_PAYLOAD];

    if (!central->has_in_flight) {
        central->in_flight = central->to_send.count ? pdu_queue_take(&central->to_send, 0)
                                                    : (Pdu){.kind = LLID_CONTINUES};
        central->has_in_flight = true;
    }
    pdu[0] = (uint8_t)(central->in_flight.kind | (central->expected ? NESN : 0) |
                       (central->sequence ? SN : 0));
    pdu[1] = central->in_flight.size;
    memcpy(pdu + 2, central->in_flight.bytes, pdu[1]);
    central->channel = (central->channel + HOP) % DATA_CHANNELS;
    central->received =
        ble_frame(central->channel, CONNECTION_ADDRESS, CONNECTION_CRC, pdu, 2U + pdu[1]);
    air_frame_set_start(&central->received, central->anchor);
    member_post(member, &central->received);
    central->phase = CENTRAL_AWAITING_REPLY;
    central->has_received = false;
    central->due = central->received.end + FRAME_GAP + GAP_TOLERANCE + 2 * AIR_LAG;
}

/* It has none of the optional features. */
static void take_control(Central *central, const uint8_t *bytes)
{
    if (bytes[0] == LL_TERMINATE_IND) {
        end(central, "the peripheral has ended the connection");
    } else if (bytes[0] == LL_VERSION_IND) {
        SEND_CONTROL(central, LL_VERSION_IND, 8, 0xff, 0xff, 0, 0);
    } else if (bytes[0] == LL_PERIPHERAL_FEATURE_REQ) {
        SEND_CONTROL(central, LL_FEATURE_RSP, 8, 0, 0, 0, 0, 0, 0, 0);
    } else if (bytes[0] == LL_PING_REQ) {
        SEND_CONTROL(central, LL_PING_RSP);
    } else if (bytes[0] != LL_UNKNOWN_RSP) {
        SEND_CONTROL(central, LL_UNKNOWN_RSP, bytes[0]);
    }
}

/* Requests have even codes. As a server, it has no attributes. */
static void take_attribute(Central *central, const uint8_t *bytes, uint32_t size)
{
    if (bytes[0] == ATT_NOTIFICATION || bytes[0] == ATT_INDICATION) {
        queue_add(&central->notifications, 0, bytes, size);
        if (bytes[0] == ATT_INDICATION) {
            SEND_ON(central, CHANNEL_ATT, ATT_CONFIRMATION);
        }
    } else if (bytes[0] == ATT_MTU_REQUEST) {
        SEND_ON(central, CHANNEL_ATT, ATT_MTU_RESPONSE, ATT_MTU, 0);
    } else if (bytes[0] % 2) {
        queue_add(&central->responses, 0, bytes, size);
    } else if (!(bytes[0] & ATT_IS_COMMAND)) {
        SEND_ON(central, CHANNEL_ATT, ATT_ERROR, bytes[0], bytes[1], bytes[2], ATT_NOT_FOUND);
    }
}

static void take_fragment(Central *central, bool starts, const uint8_t *bytes, uint32_t size)
{
    enum { PARAMETER_REQUEST = 0x12, PAIRING_FAILED = 0x05, SECURITY_REQUEST = 0x0b };
    const uint8_t *body = central->message + L2CAP_HEADER;
    uint32_t length = 0;

    central->message_size = starts ? 0 : central->message_size;
    size = MIN(size, (uint32_t)sizeof central->message - central->message_size);
    memcpy(central->message + central->message_size, bytes, size);
    central->message_size += size;
    length = little_endian_16(central->message);
    if (!length || central->message_size != L2CAP_HEADER + length) {
        return;
    }
    central->message_size = 0;
    if (central->message[2] == CHANNEL_ATT) {
        take_attribute(central, body, length);
    } else if (central->message[2] == CHANNEL_SIGNALS && body[0] == PARAMETER_REQUEST) {
        SEND_ON(central, CHANNEL_SIGNALS, PARAMETER_REQUEST + 1, body[1], 2, 0, 1, 0); /* no */
    } else if (central->message[2] == CHANNEL_SECURITY && body[0] == SECURITY_REQUEST) {
        SEND_ON(central, CHANNEL_SECURITY, PAIRING_FAILED, 0x05); /* not supported */
    }
}

static void take_reply(Central *central)
{
    const uint8_t *pdu = central->received.bytes;

    central->is_established = true;
    central->last_reply = central->received.end;
    if ((bool)(pdu[0] & NESN) != central->sequence) {
        central->sequence = !central->sequence;
        central->has_in_flight = false;
        if (central->in_flight.kind == LLID_CONTROL &&
            central->in_flight.bytes[0] == LL_TERMINATE_IND) {
            end(central, "the script has ended the connection");
        }
    }
    if ((bool)(pdu[0] & SN) == central->expected) {
        central->expected = !central->expected;
        if (pdu[1] && (pdu[0] & 3) == LLID_CONTROL) {
            take_control(central, pdu + 2);
        } else if (pdu[1]) {
            take_fragment(central, (pdu[0] & 3) == LLID_STARTS, pdu + 2, pdu[1]);
        }
    }
}

static void end_event(Central *central, const GArray *recent)
{
    central->phase = CENTRAL_BETWEEN_EVENTS;
    central->due = central->anchor += central->interval;
    if (central->has_received && has_good_crc(&central->received, CONNECTION_CRC) &&
        air_frame_is_intact_among(recent, &central->received, central->received.end)) {
        take_reply(central);
    } else if (!central->is_established &&
               central->anchor - central->last_reply > ATTEMPTS * central->interval) {
        central->phase = CENTRAL_SEEKING;
        central->due = VTIME_NEVER;
    } else if (central->anchor - central->last_reply > SUPERVISION_TIMEOUT) {
        end(central, "the peripheral has not answered for 4s");
    }
}

void central_act(Central *central, Member *member, const GArray *recent)
{
    if (central->phase == CENTRAL_ASKING) {
        answer_advertiser(central, member, (uint8_t[14]){SCAN_REQ, 2 * BLE_DEVICE_BYTES});
        central_scan(central, true);
    } else if (central->phase == CENTRAL_REQUESTING) {
        request_connection(central, member);
    } else if (central->phase == CENTRAL_BETWEEN_EVENTS) {
        begin_event(central, member);
    } else {
        end_event(central, recent);
    }
}
