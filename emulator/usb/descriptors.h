/* A device's descriptors (USB 2.0, section 9.6): finding things in them, and checking them. They
 * come from the guest, so nothing here trusts a length. */
#ifndef USB_DESCRIPTORS_H
#define USB_DESCRIPTORS_H

#include "emulator/usb/bus.h"
#include "emulator/util/bytes.h"

enum {
    USB_DESCRIPTOR_DEVICE = 1,
    USB_DESCRIPTOR_CONFIGURATION,
    USB_DESCRIPTOR_STRING,
    USB_DESCRIPTOR_INTERFACE,
    USB_DESCRIPTOR_ENDPOINT,
    USB_DESCRIPTOR_ASSOCIATION = 0x0b,
    USB_DESCRIPTOR_FUNCTION = 0x21, /* of HID, or of DFU */
    USB_DESCRIPTOR_REPORT = 0x22,
    USB_DESCRIPTOR_CLASS_INTERFACE = 0x24,
};

/* The offsets of the fields of each kind, and its size. */
// clang-format off
enum { B_LENGTH, B_DESCRIPTOR_TYPE };
enum {
    DEVICE_USB = 2, DEVICE_CLASS = 4, DEVICE_SUBCLASS, DEVICE_MAX_PACKET = 7, DEVICE_VENDOR,
    DEVICE_PRODUCT = 10, DEVICE_STRINGS = 14, DEVICE_CONFIGURATIONS = 17, DEVICE_SIZE,
};
enum {
    CONFIGURATION_TOTAL = 2, CONFIGURATION_INTERFACES = 4, CONFIGURATION_VALUE,
    CONFIGURATION_ATTRIBUTES = 7, CONFIGURATION_POWER, CONFIGURATION_SIZE,
};
enum {
    INTERFACE_NUMBER = 2, INTERFACE_ALTERNATE, INTERFACE_ENDPOINTS, INTERFACE_CLASS,
    INTERFACE_SUBCLASS, INTERFACE_PROTOCOL, INTERFACE_NAME, INTERFACE_SIZE,
};
enum {
    ENDPOINT_ADDRESS = 2, ENDPOINT_ATTRIBUTES, ENDPOINT_MAX_PACKET, ENDPOINT_INTERVAL = 6,
    ENDPOINT_SIZE,
};
enum { HID_REPORT_LENGTH = 7, HID_SIZE = 9 };
enum { DFU_ATTRIBUTES = 2, DFU_TRANSFER_SIZE = 5, DFU_VERSION = 7, DFU_OLD_SIZE = 7, DFU_SIZE = 9 };
// clang-format on

enum { CONFIGURATION_WAKES_HOST = BIT(5) };
enum { USB_LARGEST_CONFIGURATION = 2048 };

typedef enum { USB_CONTROL, USB_ISOCHRONOUS, USB_BULK, USB_INTERRUPT } UsbTransferType;

/* What the host has a driver for. */
typedef enum { USB_CDC, USB_HID, USB_STORAGE, USB_DFU, USB_FUNCTIONS } UsbFunction;
extern const char *const usb_function_names[USB_FUNCTIONS + 1];

typedef struct {
    uint32_t size;
    uint8_t bytes[USB_LARGEST_CONFIGURATION];
} UsbConfiguration;

/* The next whole interface descriptor; `after` is NULL for the first. NULL at the end. */
const uint8_t *usb_next_interface(const UsbConfiguration *configuration, const uint8_t *after);
/* The next descriptor of that type and at least that size, before the next interface; or NULL. */
const uint8_t *usb_next_in_interface(const UsbConfiguration *configuration, const uint8_t *after,
                                     uint32_t type, uint32_t size);

/* The next interface, in any alternate setting, that has that function. */
const uint8_t *usb_next_function(const UsbConfiguration *configuration, const uint8_t *after,
                                 UsbFunction function);
/* The address of the interface's first such endpoint, or 0. `direction` is USB_IN or 0. */
uint8_t usb_find_endpoint(const UsbConfiguration *configuration, const uint8_t *interface,
                          UsbTransferType type, uint32_t direction);
/* The data interface of a CDC-ACM interface, or NULL. */
const uint8_t *usb_serial_data(const UsbConfiguration *configuration, const uint8_t *control);

/* A string descriptor as UTF-8; empty if it is not valid. */
char *usb_string_text(const uint8_t *bytes, uint32_t size);

/* Each logs what breaks the specification, by the field's name. The first two are false if no host
 * could go on. */
bool usb_check_device(Device *host, const uint8_t *bytes, uint32_t size);
bool usb_check_configuration(Device *host, const UsbConfiguration *configuration);
void usb_check_string(Device *host, const char *field, const uint8_t *bytes, uint32_t size);
void usb_check_report_descriptor(Device *host, const uint8_t *bytes, uint32_t size,
                                 uint32_t stated_size);

bool usb_is_control_packet_size(uint32_t size);

#endif
