/* The host's transactions: those of its one transfer, and those of the endpoints that it polls
 * (USB 2.0, section 8.5). */
#include <string.h>

#include "emulator/hw/ports.h"
#include "emulator/usb/host_parts.h"

/* Section 5.8.4: a token, a handshake and the gaps take as long as 13 bytes. */
enum { OVERHEAD_BYTES = 13, MOST_SILENCES = 3 };
enum { MOST_BUFFERS = 2 }; /* of an endpoint */
#define BYTE_TIME (8 * VTIME_SECOND / 12000000)

static VTime transaction_time(uint32_t size)
{
    return (size + OVERHEAD_BYTES) * BYTE_TIME;
}

const char *usb_status_text(UsbStatus status)
{
    static const char *const texts[] = {
        [USB_DONE] = "the device accepts it",
        [USB_PENDING] = "it has not ended",
        [USB_STALLED] = "the device stalls it",
        [USB_UNANSWERED] = "the device does not answer",
        [USB_TIMED_OUT] = "the device does not finish it in time",
        [USB_OVERFLOWED] = "the device sends too much",
        [USB_DISCONNECTED] = "the device leaves the bus",
        [USB_FAULTED] = "a fault ends it",
    };

    return texts[status];
}

void usb_put_setup(const UsbRequest *request, uint8_t *bytes)
{
    const uint16_t words[] = {(uint16_t)(request->type | request->request << 8), request->value,
                              request->index, (uint16_t)request->size};

    memcpy(bytes, words, USB_SETUP_SIZE);
}

/* When the next transaction is made, given that the host could start it at `from`. It takes effect
 * all at once, so data for the device is held back for as long as it takes to send. */
static VTime next_turn(const UsbHost *host, uint32_t index, VTime from)
{
    const UsbEndpoint *endpoint = &host->device.endpoints[index];
    const VTime period = MAX(endpoint->interval, 1U) * USB_FRAME_TIME;
    const VTime start = endpoint->type % 2 ? from - from % period + period : from;

    return start +
           transaction_time(usb_endpoint_address(index) & USB_IN ? 0 : endpoint->max_packet);
}

void usb_start_transfer(Device *dev, UsbRequest request, const void *bytes)
{
    UsbHost *host = usb_host_of(dev);
    UsbTransfer *transfer = &host->transfer;
    /* A host's software takes a while, so each transfer starts in a new frame. */
    const VTime start = usb_next_frame(device_now(dev) + request.delay);

    usb_end_transfer(dev, USB_TIMED_OUT);
    transfer->request = request;
    transfer->status = USB_PENDING;
    transfer->stage = request.endpoint ? USB_STAGE_DATA : USB_STAGE_SETUP;
    transfer->done = transfer->silences = 0;
    transfer->number = ++host->transfers;
    transfer->due = next_turn(host, usb_endpoint_index(request.endpoint), start - 1);
    transfer->deadline =
        vtime_add(start, request.time_limit ? request.time_limit : USB_REQUEST_TIME);
    if (bytes && request.size) {
        memmove(transfer->bytes, bytes, request.size);
    }
    usb_capture(dev, &request, transfer->number, USB_PENDING, transfer->bytes, request.size);
}

/* Puts an interface into one of its settings, or with `number` -1 all into their first. */
static void select_setting(UsbDevice *device, int32_t number, uint32_t alternate)
{
    const UsbConfiguration *configuration = &device->configuration;

    for (uint32_t i = 1; i < USB_ENDPOINTS; i++) {
        if (number < 0 || device->endpoints[i].interface == number) {
            device->endpoints[i] = (UsbEndpoint){0};
        }
    }
    for (const uint8_t *interface = NULL;
         (interface = usb_next_interface(configuration, interface));) {
        const bool is_selected = (number < 0 || interface[INTERFACE_NUMBER] == number) &&
                                 interface[INTERFACE_ALTERNATE] == alternate;

        for (const uint8_t *at = interface;
             is_selected && (at = usb_next_in_interface(configuration, at, USB_DESCRIPTOR_ENDPOINT,
                                                        ENDPOINT_SIZE));) {
            const uint8_t type = at[ENDPOINT_ATTRIBUTES] & 3;
            const uint16_t most = type == USB_ISOCHRONOUS ? USB_LARGEST_PACKET : USB_KEPT_SIZE;
            const uint16_t size = little_endian_16(at + ENDPOINT_MAX_PACKET);

            if (at[ENDPOINT_ADDRESS] & USB_NUMBER_MASK && type != USB_CONTROL) {
                device->endpoints[usb_endpoint_index(at[ENDPOINT_ADDRESS])] = (UsbEndpoint){
                    MIN(size, most), type, type == USB_INTERRUPT ? at[ENDPOINT_INTERVAL] : 1,
                    .interface = interface[INTERFACE_NUMBER]};
            }
        }
    }
}

/* The host keeps up with the standard requests, whoever has made them. */
static void follow_request(Device *dev, const UsbRequest *request)
{
    UsbDevice *device = &usb_host_of(dev)->device;

    if (request->type == 0 && request->request == USB_SET_ADDRESS) {
        device->address = request->value & 0x7f;
    } else if (request->type == 0 && request->request == USB_SET_CONFIGURATION) {
        select_setting(device, -1, request->value ? 0 : UINT32_MAX);
    } else if (request->type == USB_TO_INTERFACE && request->request == USB_SET_INTERFACE) {
        select_setting(device, request->index, request->value);
    } else if (request->type == USB_TO_ENDPOINT && request->request == USB_CLEAR_FEATURE) {
        device->endpoints[usb_endpoint_index(request->index)].is_data1 = false;
    } else {
        return;
    }
    usb_unpark(dev, UINT32_MAX);
}

void usb_end_transfer(Device *dev, UsbStatus status)
{
    UsbTransfer *transfer = &usb_host_of(dev)->transfer;

    if (transfer->status != USB_PENDING) {
        return;
    }
    transfer->status = status;
    dev->board->state.happened |= HAPPENED_USB;
    usb_capture(dev, &transfer->request, transfer->number, status, transfer->bytes, transfer->done);
    if (status == USB_DONE && !transfer->request.endpoint) {
        follow_request(dev, &transfer->request);
    }
}

void usb_unpark(Device *dev, uint32_t endpoints)
{
    UsbHost *host = usb_host_of(dev);
    UsbDevice *device = &host->device;
    UsbTransfer *transfer = &host->transfer;
    const uint32_t index = usb_endpoint_index(transfer->request.endpoint);

    if (transfer->status == USB_PENDING && transfer->due == VTIME_NEVER &&
        endpoints & (index ? BIT(index) : BIT(0) | BIT(usb_endpoint_index(USB_IN)))) {
        transfer->due = next_turn(host, index, device_now(dev));
    }
    for (uint32_t left = endpoints & device->polled & ~device->unparked; left; left &= left - 1) {
        const uint32_t each = (uint32_t)__builtin_ctz(left);

        device->unparked |= BIT(each);
        device->endpoints[each].due = next_turn(host, each, device_now(dev));
    }
}

/* The endpoint whose turn is next, or 0 for the transfer. */
static uint32_t next_pipe(const UsbHost *host, VTime *due)
{
    uint32_t pipe = 0;

    *due = host->transfer.status == USB_PENDING ? host->transfer.due : VTIME_NEVER;
    for (uint32_t left = host->device.unparked; left; left &= left - 1) {
        const uint32_t index = (uint32_t)__builtin_ctz(left);

        if (host->device.endpoints[index].due < *due) {
            *due = host->device.endpoints[index].due;
            pipe = index;
        }
    }
    return pipe;
}

VTime usb_next_transaction(const UsbHost *host)
{
    VTime due = VTIME_NEVER;

    if (host->state == USB_PORT_ENUMERATING || host->state == USB_PORT_READY) {
        next_pipe(host, &due);
    }
    return MAX(due, host->bus_free_at);
}

/* Makes one transaction. An IN packet with the wrong toggle is taken for a repeat, as by any host,
 * and leaves `is_new` false. */
static UsbAnswer transact(Device *dev, UsbEndpoint *endpoint, UsbPacket *packet, bool *is_new)
{
    UsbHost *host = usb_host_of(dev);
    Device *controller = device_wired_to(dev, USB_HOST_OUT_BUS);
    const bool has_toggle = endpoint->type >= USB_BULK;
    UsbAnswer answer = USB_SILENCE;

    packet->address = host->device.address;
    packet->is_data1 = endpoint->is_data1;
    answer = (UsbAnswer)controller->type->usb_transact(controller, packet);
    host->bus_free_at = device_now(dev) + transaction_time(answer == USB_ACK ? packet->size : 0);
    *is_new = answer == USB_ACK && (!has_toggle || packet->is_data1 == endpoint->is_data1);
    endpoint->is_data1 ^= *is_new;
    if (answer == USB_ACK && !*is_new) {
        device_misused(dev,
                       "endpoint 0x%02x sends DATA%u where DATA%u is due, so the packet is lost",
                       packet->endpoint | USB_IN, packet->is_data1, endpoint->is_data1);
    }
    return answer;
}

/* Each packet that passes is a moment for a fault. True if one has struck. */
static bool meets_fault(Device *dev, bool is_of_transfer)
{
    if (!device_frame_fails(dev)) {
        return false;
    }
    if (is_of_transfer || dev->board->state.part_fault.answer != BUS_QUIET) {
        usb_end_transfer(dev, USB_FAULTED);
    }
    if (dev->board->state.part_fault.answer != BUS_QUIET) {
        usb_reset_bus(dev);
    }
    return true;
}

static bool is_too_long(Device *dev, uint8_t address, const UsbPacket *packet)
{
    const uint32_t most =
        usb_host_of(dev)->device.endpoints[usb_endpoint_index(address)].max_packet;

    if (packet->size > most) {
        device_misused(dev, "endpoint 0x%02x sends %u bytes, and its %s is %u", address | USB_IN,
                       packet->size, address ? "wMaxPacketSize" : "bMaxPacketSize0", most);
    }
    return packet->size > most;
}

/* After a new packet of the transfer. */
static void advance_transfer(Device *dev, const UsbEndpoint *endpoint, const UsbPacket *packet)
{
    UsbTransfer *transfer = &usb_host_of(dev)->transfer;
    const UsbRequest *request = &transfer->request;

    if (packet->token == USB_TOKEN_IN && transfer->stage == USB_STAGE_DATA) {
        if (is_too_long(dev, request->endpoint, packet) ||
            packet->size > request->size - transfer->done) {
            if (!request->endpoint && packet->size <= endpoint->max_packet) {
                device_misused(dev, "the device answers a request with more than its wLength of %u",
                               request->size);
            }
            usb_end_transfer(dev, USB_OVERFLOWED);
            return;
        }
        memcpy(transfer->bytes + transfer->done, packet->bytes, packet->size);
    }
    if (transfer->stage == USB_STAGE_SETUP) {
        transfer->stage = request->size ? USB_STAGE_DATA : USB_STAGE_STATUS;
    } else if (transfer->stage == USB_STAGE_STATUS) {
        usb_end_transfer(dev, packet->size ? USB_OVERFLOWED : USB_DONE);
    } else {
        transfer->done += packet->size;
        if (transfer->done == request->size || packet->size < endpoint->max_packet) {
            transfer->stage = USB_STAGE_STATUS;
        }
        if (transfer->stage == USB_STAGE_STATUS && request->endpoint) {
            usb_end_transfer(dev, USB_DONE);
        }
    }
}

static void serve_transfer(Device *dev, UsbPacket *packet)
{
    UsbHost *host = usb_host_of(dev);
    UsbTransfer *transfer = &host->transfer;
    const UsbRequest *request = &transfer->request;
    const uint32_t index = usb_endpoint_index(request->endpoint);
    UsbEndpoint *endpoint = &host->device.endpoints[index];
    UsbAnswer answer = USB_SILENCE;
    bool is_new = false;

    packet->endpoint = request->endpoint & USB_NUMBER_MASK;
    if (transfer->stage == USB_STAGE_SETUP) {
        packet->token = USB_TOKEN_SETUP;
        packet->size = USB_SETUP_SIZE;
        usb_put_setup(request, packet->bytes);
    } else if (transfer->stage == USB_STAGE_STATUS) {
        packet->token = usb_request_reads(request) && request->size ? USB_TOKEN_OUT : USB_TOKEN_IN;
    } else if (usb_request_reads(request)) {
        packet->token = USB_TOKEN_IN;
    } else {
        packet->token = USB_TOKEN_OUT;
        packet->size = MIN(endpoint->max_packet, request->size - transfer->done);
        memcpy(packet->bytes, transfer->bytes + transfer->done, packet->size);
    }
    transfer->due = VTIME_NEVER;
    answer = transact(dev, endpoint, packet, &is_new);
    transfer->silences = answer == USB_SILENCE ? transfer->silences + 1 : 0;
    if (answer == USB_STALL || transfer->silences == MOST_SILENCES) {
        usb_end_transfer(dev, answer == USB_STALL ? USB_STALLED : USB_UNANSWERED);
    } else if (answer == USB_SILENCE) {
        transfer->due = usb_next_frame(device_now(dev));
    } else if (answer == USB_ACK) {
        transfer->due = next_turn(host, index, device_now(dev));
        if (is_new && !meets_fault(dev, true)) {
            advance_transfer(dev, endpoint, packet);
        }
    }
}

static void drop_kept(UsbDevice *device, uint32_t which)
{
    memmove(&device->kept[which], &device->kept[which + 1],
            (--device->kept_count - which) * sizeof *device->kept);
}

bool usb_take_packet(Device *dev, uint32_t endpoints, UsbKeptPacket *packet)
{
    UsbDevice *device = &usb_host_of(dev)->device;

    for (uint32_t i = 0; i < device->kept_count; i++) {
        if (endpoints & BIT(usb_endpoint_index(device->kept[i].endpoint))) {
            *packet = device->kept[i];
            drop_kept(device, i);
            return true;
        }
    }
    return false;
}

static void keep_packet(Device *dev, uint8_t address, const UsbPacket *packet)
{
    UsbDevice *device = &usb_host_of(dev)->device;
    UsbKeptPacket *kept = NULL;

    /* A busy endpoint loses its own packets first. */
    if (device->kept_count == USB_KEPT_PACKETS &&
        !usb_take_packet(dev, BIT(usb_endpoint_index(address)), &(UsbKeptPacket){0})) {
        drop_kept(device, 0);
    }
    kept = &device->kept[device->kept_count++];
    kept->endpoint = address;
    kept->size = (uint8_t)packet->size;
    memcpy(kept->bytes, packet->bytes, packet->size);
    dev->board->state.happened |= HAPPENED_USB;
}

static void deliver(Device *dev, uint8_t address, const UsbPacket *packet)
{
    const bool is_serial = address == usb_host_of(dev)->device.serial_in;
    const uint32_t port = usb_serial_port(dev);

    if (!is_serial || !board_port_is_used(dev->board, port)) {
        keep_packet(dev, address, packet);
        if (is_serial && packet->size) {
            usb_hint_console(dev);
        }
        return;
    }
    /* Much firmware sends only once in a frame, which is no pause in its text. */
    for (uint32_t i = 0; i < packet->size; i++) {
        board_port_put(dev->board, port, packet->bytes[i], device_now(dev) + 2 * USB_FRAME_TIME);
    }
}

static void serve_polled(Device *dev, uint32_t index, UsbPacket *packet)
{
    UsbHost *host = usb_host_of(dev);
    UsbEndpoint *endpoint = &host->device.endpoints[index];
    const UsbRequest request = {usb_endpoint_address(index), .size = endpoint->max_packet};
    const uint32_t port = usb_serial_port(dev);
    const bool reads = usb_request_reads(&request);
    bool is_new = false;

    host->device.unparked &= ~BIT(index);
    packet->token = reads ? USB_TOKEN_IN : USB_TOKEN_OUT;
    packet->endpoint = request.endpoint & USB_NUMBER_MASK;
    packet->size = reads ? 0 : board_port_peek(dev->board, port, packet->bytes, request.size);
    /* Another setting, or a second descriptor, may have made it isochronous, and too large. */
    if (request.size > USB_KEPT_SIZE || !(reads ? request.size : packet->size) ||
        transact(dev, endpoint, packet, &is_new) != USB_ACK) {
        return;
    }
    usb_unpark(dev, BIT(index));
    if (is_too_long(dev, request.endpoint, packet)) {
        return;
    }
    for (uint32_t i = 0; !reads && i < packet->size; i++) {
        board_port_take(dev->board, port);
    }
    if (is_new && !meets_fault(dev, false)) {
        usb_capture(dev, &request, ++host->transfers, USB_PENDING, packet->bytes,
                    reads ? request.size : packet->size);
        usb_capture(dev, &request, host->transfers, USB_DONE, packet->bytes, packet->size);
        if (reads) {
            deliver(dev, request.endpoint, packet);
        }
    }
}

void usb_make_transaction(Device *dev)
{
    uint8_t bytes[USB_LARGEST_PACKET];
    UsbPacket packet = {.bytes = bytes};
    const uint32_t pipe = next_pipe(usb_host_of(dev), &(VTime){0});

    if (pipe) {
        serve_polled(dev, pipe, &packet);
    } else {
        serve_transfer(dev, &packet);
    }
}

void usb_drain_serial(Device *dev)
{
    const UsbDevice *device = &usb_host_of(dev)->device;
    const uint32_t index = usb_endpoint_index(device->serial_in);
    uint8_t bytes[USB_LARGEST_PACKET];

    for (uint32_t i = 0; i < MOST_BUFFERS && device->unparked & BIT(index); i++) {
        serve_polled(dev, index, &(UsbPacket){.bytes = bytes});
    }
}
