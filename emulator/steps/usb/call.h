/* What the USB steps share: waiting for a device, making transfers, and saying what went wrong. */
#ifndef STEPS_USB_CALL_H
#define STEPS_USB_CALL_H

#include "emulator/scenario/payload.h"
#include "emulator/usb/host.h"

/* One attempt at a step. */
typedef struct {
    Session *session;
    const Step *step;
    Device *dev;
    UsbHost *host;
    const UsbConfiguration *configuration;
    bool is_repeated, has_met_fault;
    UsbFunction function; /* that it last waited for */
    bool was_ending;      /* the fault came so late in an update that the device may have it all */
} UsbCall;

/* Runs `attempt`. If a fault campaign breaks it off, it starts again, as a user would. Like all
 * here that return a bool, it is false if the trial has ended, or the attempt has met a fault. */
bool usb_call(Session *session, const Step *step, bool (*attempt)(UsbCall *call));

/* Defines a step's run_NAME from its attempt_NAME. */
#define USB_RUNNER(name)                                                                           \
    static bool run_##name(Session *session, const Step *step)                                     \
    {                                                                                              \
        return usb_call(session, step, attempt_##name);                                            \
    }

/* Waits for the next HAPPENED_USB. `expected` says for what, should the deadline pass. */
bool usb_wait(UsbCall *call, VTime deadline, const char *expected);
/* Whether a device is configured and awake. */
bool usb_is_ready(const UsbHost *host);
bool usb_await_device(UsbCall *call);
/* The first interface with that function, once there is a device that has one; or NULL. */
const uint8_t *usb_await_function(UsbCall *call, UsbFunction function);

/* Starts a transfer, which may take as long as the step may wait. */
void usb_begin(UsbCall *call, UsbRequest request, const void *bytes);
/* That, and waits for it. Its outcome is then in the host's `transfer`. */
bool usb_try(UsbCall *call, UsbRequest request, const void *bytes);
/* The same, but the trial fails unless the device accepts it. `what` names it. */
bool usb_require(UsbCall *call, UsbRequest request, const void *bytes, const char *what);
/* Fails the trial with the outcome of the latest transfer. */
bool usb_fail(UsbCall *call, const char *what);

/* Calls `next` at the start and after each transfer, for as long as it begins another. It keeps its
 * place in the host's `progress`, which starts as zeros. If it changes nothing else until its last
 * call, `is_resumable` lets a fault campaign restore a snapshot from the middle. */
typedef bool UsbNext(UsbCall *call, void *context);
bool usb_run_sequence(UsbCall *call, UsbNext *next, void *context, bool is_resumable);

#define USB_STEP_WAITS .needs_power = true, .waits = true

#endif
