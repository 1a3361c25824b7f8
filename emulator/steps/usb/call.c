#include "emulator/steps/usb/call.h"

#include "emulator/sim/wait.h"

#define RESTART_TIME (500 * VTIME_MS) /* assumed: a user's wait for what an update leads to */

static bool has_function(const UsbCall *call, UsbFunction function)
{
    return usb_is_ready(call->host) && usb_next_function(call->configuration, NULL, function);
}

bool usb_call(Session *session, const Step *step, bool (*attempt)(UsbCall *call))
{
    Device *dev = &session->board->devices[machine_usb_host(session->board->machine)];
    UsbCall call = {session, step, dev, usb_host_of(dev),
                    .configuration = &usb_host_of(dev)->device.configuration};

    while (!attempt(&call)) {
        if (!call.has_met_fault) {
            return false;
        }
        if (call.was_ending && !session_pass_time(session, RESTART_TIME)) {
            return false;
        }
        if (call.was_ending && !has_function(&call, call.function)) {
            break;
        }
        call.is_repeated = true;
        call.has_met_fault = call.was_ending = false;
    }
    return true;
}

bool usb_is_ready(const UsbHost *host)
{
    return host->state == USB_PORT_READY && !host->device.has_restarted;
}

static char *describe_port(const UsbCall *call)
{
    const uint8_t *descriptor = call->host->device.descriptor;

    if (call->host->device.has_restarted) {
        return g_strdup("the device has restarted without leaving the bus");
    }
    switch (call->host->state) {
    case USB_PORT_EMPTY:
        return g_strdup(usb_is_plugged(call->dev) ? "no device pulls D+ up"
                                                  : "the cable is unplugged");
    case USB_PORT_GIVEN_UP:
        return g_strdup("the host has given up on the device, as the log says");
    case USB_PORT_SUSPENDED:
        return g_strdup("the bus is suspended");
    case USB_PORT_READY:
        return g_strdup_printf("the device is %04x:%04x",
                               little_endian_16(descriptor + DEVICE_VENDOR),
                               little_endian_16(descriptor + DEVICE_PRODUCT));
    default:
        return g_strdup(call->host->presence == USB_UNRESPONSIVE
                            ? "the firmware has not turned USB on"
                            : "the host is still setting the device up");
    }
}

bool usb_wait(UsbCall *call, VTime deadline, const char *expected)
{
    Session *session = call->session;
    const Outcome outcome = session_wait_for_event(session, deadline, HAPPENED_USB);

    return outcome == OUTCOME_HAPPENED ||
           session_fail_with_remark(session, g_strdup(expected), outcome, call->step->within,
                                    describe_port(call));
}

bool usb_await_device(UsbCall *call)
{
    const VTime deadline = session_after(call->session, call->step->within);

    while (!usb_is_ready(call->host)) {
        if (!usb_wait(call, deadline, "a USB device")) {
            return false;
        }
    }
    return true;
}

const uint8_t *usb_await_function(UsbCall *call, UsbFunction function)
{
    const VTime deadline = session_after(call->session, call->step->within);
    g_autofree char *expected =
        g_strdup_printf("a USB device with %s", usb_function_names[function]);

    call->function = function;
    while (!has_function(call, function)) {
        if (!usb_wait(call, deadline, expected)) {
            return NULL;
        }
    }
    return usb_next_function(call->configuration, NULL, function);
}

void usb_begin(UsbCall *call, UsbRequest request, const void *bytes)
{
    request.time_limit = MAX(call->step->within, 1);
    usb_submit(call->dev, request, bytes);
}

/* Fault campaigns tell waits apart by their count, which with `waits` stays as it is. */
static bool await_transfer(UsbCall *call, const uint32_t *waits)
{
    while (call->host->transfer.status == USB_PENDING) {
        if (waits) {
            call->session->state.marks.waits = *waits;
        }
        if (!usb_wait(call, VTIME_END, "a USB transfer to end")) {
            return false;
        }
    }
    call->has_met_fault = call->host->transfer.status == USB_FAULTED;
    return !call->has_met_fault;
}

bool usb_try(UsbCall *call, UsbRequest request, const void *bytes)
{
    usb_begin(call, request, bytes);
    return await_transfer(call, NULL);
}

bool usb_fail(UsbCall *call, const char *what)
{
    const UsbStatus status = call->host->transfer.status;

    session_fail(call->session, g_strdup_printf("%s to succeed", what),
                 g_strdup(usb_status_text(status)));
    call->session->failed_on =
        status == USB_TIMED_OUT || status == USB_UNANSWERED ? OUTCOME_TIME_UP : 0;
    return false;
}

bool usb_require(UsbCall *call, UsbRequest request, const void *bytes, const char *what)
{
    return usb_try(call, request, bytes) &&
           (call->host->transfer.status == USB_DONE || usb_fail(call, what));
}

bool usb_run_sequence(UsbCall *call, UsbNext *next, void *context, bool is_resumable)
{
    const uint32_t waits = call->session->state.marks.waits;

    call->host->progress = (UsbProgress){0};
    while (next(call, context)) {
        if (!await_transfer(call, is_resumable ? &waits : NULL)) {
            return false;
        }
    }
    return call->session->status == TRIAL_PASSED;
}
