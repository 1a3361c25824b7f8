/* The script's Bluetooth LE central: a link layer that holds one connection at 1 Mbit/s, without
 * encryption, and carries attribute messages (Core specification, volume 6, part B). */
#ifndef MEDIUM_CENTRAL_H
#define MEDIUM_CENTRAL_H

#include "emulator/medium/medium.h"

enum { BLE_DEVICE_BYTES = 6, BLE_MOST_PAYLOAD = 27, ATT_MTU = 23, CENTRAL_QUEUE = 128 };
enum { ATT_NOTIFICATION = 0x1b, ATT_INDICATION = 0x1d };

typedef enum {
    CENTRAL_IDLE,
    CENTRAL_SCANNING,
    CENTRAL_ASKING,     /* about to send a scan request */
    CENTRAL_SEEKING,    /* an advertisement of `peer` */
    CENTRAL_REQUESTING, /* about to answer it */
    CENTRAL_BETWEEN_EVENTS,
    CENTRAL_AWAITING_REPLY,
} CentralPhase;

typedef struct {
    uint8_t kind, size; /* the first is the LLID of one that is to be sent */
    uint8_t bytes[BLE_MOST_PAYLOAD];
} Pdu;

typedef struct {
    Pdu items[CENTRAL_QUEUE];
    uint32_t count;
} PduQueue;

typedef struct {
    uint8_t uuid[16];
    uint16_t handle; /* 0 until it is known */
} KnownAttribute;

enum { KNOWN_ATTRIBUTES = 32 };

typedef struct {
    CentralPhase phase;
    VTime due;
    const char *ended_by; /* why the latest connection is over */

    uint8_t peer[BLE_DEVICE_BYTES];
    AirFrame received; /* the advertisement, or the reply in this event */
    bool has_received;
    VTime interval, anchor, last_reply;
    uint32_t channel;
    bool sequence, expected, is_established;
    Pdu in_flight;
    bool has_in_flight;
    PduQueue to_send, responses, notifications;
    uint8_t message[4 + UINT8_MAX]; /* of L2CAP, as far as it has come */
    uint32_t message_size;
    KnownAttribute known[KNOWN_ATTRIBUTES];
} Central;

/* Whether it is a sound advertisement, or a scan response. */
bool ble_is_advertisement(const AirFrame *frame);
/* `pdu` is the header and the payload. */
AirFrame ble_frame(uint32_t channel, uint32_t address, uint32_t crc_start, const uint8_t *pdu,
                   uint32_t size);
#define BLE_ADVERTISING_CRC UINT32_C(0x555555)

/* Unless it is connected, it asks each advertiser for its scan response. */
void central_scan(Central *central, bool is_on);
void central_connect(Central *central, const uint8_t *peer, VTime interval);
void central_disconnect(Central *central);
bool central_is_connected(const Central *central);
void central_send_attribute(Central *central, const uint8_t *bytes, uint32_t size);
bool central_has_unsent(const Central *central);
KnownAttribute *central_known_attribute(Central *central, const uint8_t *uuid);
Pdu pdu_queue_take(PduQueue *queue, uint32_t index);

bool central_is_listening(const Central *central);
void central_deliver(Central *central, const AirFrame *frame);
void central_act(Central *central, Member *member, const GArray *recent);

#endif
