/* The bytes go in 802.15.4 frames between two addresses. A frame that is lost spoils its message,
 * which the message's own checksum shows. */
#include "guest/radio.h"
#include "guest/sensor/uplink.h"
#include "guest/serial.h"

#ifndef IS_GATEWAY
#define IS_GATEWAY 0
#endif

enum { SENSOR = 1, GATEWAY, TRIES = 4 };
enum { OWN = IS_GATEWAY ? GATEWAY : SENSOR, OTHER = SENSOR + GATEWAY - OWN };

static RadioFrame out, in, latest;
static uint32_t filled, taken, size;

static void start(void)
{
    static bool has_started;

    if (!has_started) {
        has_started = true;
        radio_start(OWN);
    }
}

void uplink_put(uint8_t byte)
{
    static bool is_in_message;
    const bool ends_message = byte == UPLINK_END && is_in_message;

    start();
    is_in_message = !ends_message;
    out.payload[filled++] = byte;
    if (ends_message || filled == RADIO_MOST_PAYLOAD) {
        for (uint32_t tries = 0; !radio_send(&out, OTHER, filled) && ++tries < TRIES;) {
            out.sequence--; /* it is the same frame */
        }
        filled = 0;
    }
}

/* A frame comes again if its acknowledgement is lost. */
static bool is_new(void)
{
    bool differs = false;

    for (uint32_t i = 0; i + RADIO_FCS <= in.length; i++) {
        differs |= ((uint8_t *)&latest)[i] != ((uint8_t *)&in)[i];
        ((uint8_t *)&latest)[i] = ((uint8_t *)&in)[i];
    }
    return differs;
}

bool uplink_poll(uint8_t *byte)
{
    start();
    if (taken == size && radio_poll(&in) && in.from == OTHER && is_new()) {
        taken = 0;
        size = radio_payload_size(&in);
    }
    *byte = taken < size ? in.payload[taken] : 0;
    return taken < size && ++taken;
}

uint32_t uplink_polls_per_ms(void)
{
    return serial_polls_per_ms * 4 / 7; /* a poll of the radio takes longer */
}
