/* usb_control, usb_write, usb_read, expect_hid and hid_send: single transfers. */
#include <string.h>

#include "emulator/steps/usb/call.h"

enum { MOST_BYTES = 16 << 20, ANY_INTERFACE = 256, HID_SET_REPORT = 9, HID_OUTPUT_REPORT = 0x200 };

typedef struct {
    UsbRequest request;
    Payload payload;
    Reply reply;
    bool stalls;
    uint32_t interface;
    uint8_t report_id;
} TransferArguments;

#define TRANSFER_KEY(key, kind, member, ...)                                                       \
    FIELD(key, kind, TransferArguments, member, __VA_ARGS__)
#define STALLS_KEY TRANSFER_KEY("stalls", field_truth, stalls, "Whether the device must refuse it")
#define INTERFACE_KEY                                                                              \
    TRANSFER_KEY("interface", field_count, interface, "The interface's number, if not the first",  \
                 .most = UINT8_MAX)

static const Field control_keys[] = {
    TRANSFER_KEY("type", field_count, request.type, "bmRequestType", FIELD_REQUIRED),
    TRANSFER_KEY("request", field_count, request.request, "bRequest", FIELD_REQUIRED),
    TRANSFER_KEY("value", field_count, request.value, "wValue"),
    TRANSFER_KEY("index", field_count, request.index, "wIndex"),
    TRANSFER_KEY("size", field_count, request.size, "wLength, of a read",
                 .most = USB_LARGEST_TRANSFER),
    PAYLOAD_KEYS(TransferArguments, 0),
    REPLY_KEYS(TransferArguments),
    STALLS_KEY,
    {0},
};

static const Field write_keys[] = {
    TRANSFER_KEY("endpoint", field_count, request.endpoint, "Its number", FIELD_REQUIRED,
                 .least = 1, .most = USB_NUMBER_MASK),
    PAYLOAD_KEYS(TransferArguments, 0),
    STALLS_KEY,
    {0},
};

static const Field read_keys[] = {
    TRANSFER_KEY("endpoint", field_count, request.endpoint, "Its address", FIELD_REQUIRED,
                 .example = "0x81"),
    TRANSFER_KEY("size", field_count, request.size, "The most bytes; one packet unless given",
                 .least = 1, .most = MOST_BYTES),
    REPLY_KEYS(TransferArguments),
    STALLS_KEY,
    {0},
};

static const Field expect_hid_keys[] = {
    TRANSFER_KEY("bytes", field_hex, reply.bytes, "The report, with its ID if it has one",
                 FIELD_SHORTHAND),
    TRANSFER_KEY("into", field_bytes_variable, reply.into, "The variable for it"),
    INTERFACE_KEY,
    {0},
};

static const Field hid_send_keys[] = {
    PAYLOAD_KEYS(TransferArguments, FIELD_SHORTHAND),
    TRANSFER_KEY("id", field_count, report_id, "The report's ID, which is sent before it"),
    INTERFACE_KEY,
    {0},
};

static bool parse_transfer(G_GNUC_UNUSED Plan *plan, const Node *value, void *arguments,
                           GError **error)
{
    TransferArguments *transfer = arguments;
    const Reply *reply = &transfer->reply;

    transfer->interface = node_find(value, "interface") ? transfer->interface : ANY_INTERFACE;
    return !transfer->stalls || !(reply->into.is_given || reply->bytes || reply->pattern) ||
           node_error(value, error, "a transfer that stalls brings no bytes");
}

static bool parse_control(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const char *const keys[2][5] = {{"size", "into", "equals", "matches"},
                                           {"bytes", "from"}};
    const bool reads = ((const TransferArguments *)arguments)->request.type & USB_IN;

    for (const char *const *key = keys[reads]; *key; key++) {
        if (node_find(value, *key)) {
            return node_error(node_find(value, *key), error,
                              "bit 7 of 'type' makes this a %s, which takes no '%s'",
                              reads ? "read" : "write", *key);
        }
    }
    return parse_transfer(plan, value, arguments, error);
}

static bool parse_read(Plan *plan, const Node *value, void *arguments, GError **error)
{
    uint8_t *endpoint = &((TransferArguments *)arguments)->request.endpoint;

    *endpoint |= USB_IN;
    if (*endpoint == USB_IN || *endpoint > (USB_IN | USB_NUMBER_MASK)) {
        return node_error(node_find(value, "endpoint"), error, "an IN endpoint is 0x81 to 0x8f");
    }
    return parse_transfer(plan, value, arguments, error);
}

/* Whether the latest transfer went as the step wants. */
static bool judge(UsbCall *call)
{
    const UsbStatus status = call->host->transfer.status;

    if (!((const TransferArguments *)call->step->arguments)->stalls) {
        return status == USB_DONE || usb_fail(call, "the transfer");
    }
    return status == USB_STALLED ||
           session_fail(call->session, g_strdup("the device to stall the transfer"),
                        g_strdup(usb_status_text(status)));
}

static bool attempt_control(UsbCall *call)
{
    const TransferArguments *control = call->step->arguments;
    const UsbTransfer *transfer = &call->host->transfer;
    g_autoptr(GBytes) bytes = payload_bytes(call->session, &control->payload, USB_LARGEST_TRANSFER);
    const bool reads = control->request.type & USB_IN;
    UsbRequest request = control->request;

    if (!bytes || !usb_await_device(call)) {
        return false;
    }
    request.size = reads ? request.size : (uint32_t)g_bytes_get_size(bytes);
    return usb_try(call, request, reads ? NULL : g_bytes_get_data(bytes, NULL)) && judge(call) &&
           reply_take(call->session, &control->reply, transfer->bytes, transfer->done);
}

/* NULL if the trial has ended. */
static const UsbEndpoint *await_endpoint(UsbCall *call, uint8_t address)
{
    const UsbEndpoint *endpoint = &call->host->device.endpoints[usb_endpoint_index(address)];

    if (!usb_await_device(call) ||
        !(endpoint->max_packet ||
          session_fail(call->session, g_strdup_printf("an endpoint 0x%02x", address),
                       g_strdup("the device's present settings have none")))) {
        return NULL;
    }
    return endpoint;
}

/* So many bytes go in one of the host's transfers. */
static uint32_t piece_size(const UsbEndpoint *endpoint)
{
    return endpoint->type == USB_ISOCHRONOUS
               ? endpoint->max_packet
               : USB_LARGEST_TRANSFER / (uint32_t)endpoint->max_packet * endpoint->max_packet;
}

static bool write_to(UsbCall *call, uint8_t address, const uint8_t *bytes, size_t size)
{
    const UsbEndpoint *endpoint = await_endpoint(call, address);
    const uint32_t piece = endpoint ? piece_size(endpoint) : 0;
    size_t done = 0;

    if (!endpoint) {
        return false;
    }
    do {
        const UsbRequest request = {address, .size = (uint32_t)MIN(size - done, piece)};

        if (!usb_try(call, request, size ? bytes + done : NULL)) {
            return false;
        }
        done += request.size;
    } while (done < size && call->host->transfer.status == USB_DONE);
    return judge(call);
}

static bool attempt_write(UsbCall *call)
{
    const TransferArguments *write = call->step->arguments;
    g_autoptr(GBytes) bytes = payload_bytes(call->session, &write->payload, MOST_BYTES);

    return bytes && write_to(call, write->request.endpoint, g_bytes_get_data(bytes, NULL),
                             g_bytes_get_size(bytes));
}

/* From an endpoint that the host polls by itself. */
static bool read_kept(UsbCall *call, uint8_t address, uint32_t size, GByteArray *bytes)
{
    const uint32_t index = usb_endpoint_index(address);
    const VTime deadline = session_after(call->session, call->step->within);
    UsbKeptPacket packet = {0};

    do {
        while (!usb_take_packet(call->dev, BIT(index), &packet)) {
            if (!usb_wait(call, deadline, "a packet from that endpoint")) {
                return false;
            }
        }
        g_byte_array_append(bytes, packet.bytes, packet.size);
    } while (bytes->len < size && packet.size == call->host->device.endpoints[index].max_packet);
    return bytes->len <= size ||
           session_fail(call->session, g_strdup_printf("up to %u bytes", size),
                        bytes_show(bytes->data, bytes->len));
}

static bool read_from(UsbCall *call, uint8_t address, uint32_t size, GByteArray *bytes)
{
    const UsbTransfer *transfer = &call->host->transfer;
    const uint32_t piece = piece_size(&call->host->device.endpoints[usb_endpoint_index(address)]);

    do {
        if (!usb_try(call, (UsbRequest){address, .size = MIN(size - bytes->len, piece)}, NULL)) {
            return false;
        }
        g_byte_array_append(bytes, transfer->bytes, transfer->done);
    } while (transfer->status == USB_DONE && transfer->done == piece && bytes->len < size);
    return judge(call);
}

static bool attempt_read(UsbCall *call)
{
    const TransferArguments *read = call->step->arguments;
    const uint8_t address = read->request.endpoint;
    const UsbEndpoint *endpoint = await_endpoint(call, address);
    const bool is_polled = call->host->device.polled & BIT(usb_endpoint_index(address));
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(1);

    return endpoint &&
           (is_polled && !read->stalls ? read_kept : read_from)(
               call, address, read->request.size ? read->request.size : endpoint->max_packet,
               bytes) &&
           reply_take(call->session, &read->reply, bytes->data, bytes->len);
}

/* Those of the step's interface, or of all. */
static uint32_t report_endpoints(const UsbCall *call)
{
    const uint32_t interface = ((const TransferArguments *)call->step->arguments)->interface;
    const UsbDevice *device = &call->host->device;
    uint32_t endpoints = 0;

    for (uint32_t i = 0; i < USB_ENDPOINTS; i++) {
        endpoints |=
            interface == ANY_INTERFACE || device->endpoints[i].interface == interface ? BIT(i) : 0;
    }
    return endpoints & device->hid_endpoints;
}

static bool attempt_expect_hid(UsbCall *call)
{
    const Reply *reply = &((const TransferArguments *)call->step->arguments)->reply;
    const VTime deadline = session_after(call->session, call->step->within);
    g_autofree char *expected = g_strdup("a HID report");
    UsbKeptPacket packet = {0};

    do {
        while (usb_take_packet(call->dev, report_endpoints(call), &packet)) {
            g_autoptr(GBytes) report = g_bytes_new_static(packet.bytes, packet.size);
            g_autofree char *shown = bytes_show(packet.bytes, packet.size);

            if (!reply->bytes || g_bytes_equal(report, reply->bytes)) {
                return reply_take(call->session, reply, packet.bytes, packet.size);
            }
            g_free(expected);
            expected = g_strdup_printf("that HID report; the last other one was %s", shown);
        }
    } while (usb_wait(call, deadline, expected));
    return false;
}

static bool attempt_hid_send(UsbCall *call)
{
    const TransferArguments *send = call->step->arguments;
    g_autoptr(GBytes) bytes =
        payload_bytes(call->session, &send->payload, USB_LARGEST_TRANSFER - 1);
    const uint8_t *interface = bytes ? usb_await_function(call, USB_HID) : NULL;
    g_autoptr(GByteArray) report = g_byte_array_sized_new(1);
    uint8_t endpoint = 0;

    if (!interface) {
        return false;
    }
    while (interface && send->interface != ANY_INTERFACE &&
           interface[INTERFACE_NUMBER] != send->interface) {
        interface = usb_next_function(call->configuration, interface, USB_HID);
    }
    if (!interface) {
        return session_fail(call->session,
                            g_strdup_printf("interface %u to be HID", send->interface),
                            g_strdup("it is not"));
    }
    g_byte_array_append(report, &send->report_id, send->report_id != 0);
    g_byte_array_append(report, g_bytes_get_data(bytes, NULL), (guint)g_bytes_get_size(bytes));
    endpoint = usb_find_endpoint(call->configuration, interface, USB_INTERRUPT, 0);
    return endpoint ? write_to(call, endpoint, report->data, report->len)
                    : usb_require(call,
                                  (UsbRequest){0, USB_CLASS_REQUEST, HID_SET_REPORT,
                                               HID_OUTPUT_REPORT | send->report_id,
                                               interface[INTERFACE_NUMBER], .size = report->len},
                                  report->data, "SET_REPORT");
}

USB_RUNNER(control)
USB_RUNNER(write)
USB_RUNNER(read)
USB_RUNNER(expect_hid)
USB_RUNNER(hid_send)

#define TRANSFER_STEP(key, keys, help)                                                             \
    STEP(key, field_map, TransferArguments, help, .fields = (keys)), USB_STEP_WAITS

const StepType usb_transfer_steps[] = {
    {TRANSFER_STEP("usb_control", control_keys, "Makes a USB control transfer"),
     .parse = parse_control, .run = run_control, .effect = STEP_ACTS},
    {TRANSFER_STEP("usb_write", write_keys, "Writes to a bulk, interrupt or isochronous endpoint"),
     .parse = parse_transfer, .run = run_write, .effect = STEP_ACTS},
    {TRANSFER_STEP("usb_read", read_keys, "Reads from a bulk, interrupt or isochronous endpoint"),
     .parse = parse_read, .run = run_read},
    {TRANSFER_STEP("expect_hid", expect_hid_keys,
                   "Runs until the device sends a matching HID report"),
     .parse = parse_transfer, .run = run_expect_hid},
    {TRANSFER_STEP("hid_send", hid_send_keys, "Sends a HID output report"), .parse = parse_transfer,
     .run = run_hid_send, .effect = STEP_ACTS},
    {.run = NULL},
};
