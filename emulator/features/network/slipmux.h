/* CoAP frames among console text, as Slipmux has them: END, 0xa9, the message, PPP's checksum, END.
 * END is 0xc0, which no UTF-8 text has. */
#ifndef FEATURES_NETWORK_SLIPMUX_H
#define FEATURES_NETWORK_SLIPMUX_H

#include "emulator/features/network/coap.h"

typedef enum { SLIP_IN_TEXT, SLIP_AFTER_END, SLIP_IN_FRAME, SLIP_AFTER_ESCAPE } SlipState;

typedef struct {
    SlipState state;
    uint32_t length;
    uint8_t frame[1 + DATAGRAM_MOST_BYTES + 2];
} SlipReader;

typedef enum { SLIP_TEXT, SLIP_TAKEN, SLIP_MESSAGE, SLIP_DAMAGED } SlipByte;

SlipByte slip_take(SlipReader *reader, uint8_t byte);
/* After SLIP_MESSAGE. NULL if it is not CoAP. */
Datagram *slip_message(const SlipReader *reader);

GByteArray *slip_frame(const Datagram *datagram);

#endif
