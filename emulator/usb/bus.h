/* What passes between the USB host and a chip's device controller: lines, and whole transactions.
 * The bus runs at full speed. */
#ifndef USB_BUS_H
#define USB_BUS_H

#include "emulator/hw/machine.h"

#define USB_FRAME_TIME VTIME_MS
#define USB_SUSPEND_TIME (3 * VTIME_MS)

enum { CONSOLE_USB = 6 }; /* its serial port's number, as the option `console` has it */
enum { USB_IN = 0x80, USB_NUMBER_MASK = 15, USB_ENDPOINTS = 32 };
enum { USB_SETUP_SIZE = 8, USB_LARGEST_PACKET = 1023, USB_FRAME_MASK = 0x7ff };

/* An endpoint's place among USB_ENDPOINTS, from its address. */
static inline uint32_t usb_endpoint_index(uint32_t address)
{
    return (address & USB_NUMBER_MASK) | (address & USB_IN) >> 3;
}

static inline uint8_t usb_endpoint_address(uint32_t index)
{
    return (uint8_t)((index & USB_NUMBER_MASK) | (index << 3 & USB_IN));
}

/* Frames are no events: while the bus is active, one starts at each whole millisecond. */
static inline VTime usb_next_frame(VTime now)
{
    return now - now % USB_FRAME_TIME + USB_FRAME_TIME;
}

static inline uint32_t usb_frame_number(VTime now)
{
    return now / USB_FRAME_TIME & USB_FRAME_MASK;
}

typedef enum { USB_TOKEN_SETUP, USB_TOKEN_OUT, USB_TOKEN_IN } UsbToken;
/* To an IN token, an ACK stands for data. */
typedef enum { USB_SILENCE, USB_ACK, USB_NAK, USB_STALL } UsbAnswer;

/* The device fills in the last three for an IN token. */
typedef struct UsbPacket {
    UsbToken token;
    uint8_t address, endpoint; /* the endpoint's number */
    bool is_data1;
    uint32_t size;
    uint8_t *bytes; /* with room for USB_LARGEST_PACKET */
} UsbPacket;

/* What the host does to the data lines. An unplugged cable is idle. */
typedef enum { USB_BUS_IDLE, USB_BUS_RESET, USB_BUS_ACTIVE, USB_BUS_RESUME } UsbBusState;

/* A device is deaf if the board pulls D+ up while the controller is off. */
typedef enum { USB_ABSENT, USB_UNRESPONSIVE, USB_PRESENT } UsbPresence;

/* The host's device. Its variant is the index of its USB_CABLE_OPTION. */
extern const DeviceType usb_host;
enum {
    USB_HOST_IN_PRESENCE = IN_FIRST,
    USB_HOST_IN_WAKE_UP, /* the device signals resume */
    /* A pulse with a bit for each endpoint that may now answer otherwise. The host does not repeat
     * a token that got a NAK until then, so idle polling costs nothing. */
    USB_HOST_IN_ARMED,
    USB_HOST_INPUTS,
};
enum { USB_HOST_OUT_BUS, USB_HOST_OUT_VBUS, USB_HOST_OUTPUTS };

/* For a controller. Its line to USB_HOST_IN_ARMED is `line`. */
static inline void usb_announce_armed(Device *controller, uint32_t line, uint32_t endpoints)
{
    device_output(controller, line, endpoints);
    device_output(controller, line, 0);
}

bool usb_parse_cable(const char *text, uint64_t *is_unplugged, GError **error);
#define USB_CABLE_OPTION                                                                           \
    {                                                                                              \
        "usb", "plugged", "unplugged starts with no cable to the USB host",                        \
            .parse = usb_parse_cable                                                               \
    }

#endif
