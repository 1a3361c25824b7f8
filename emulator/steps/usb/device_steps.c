/* usb, expect_usb and usb_serial: the cable, the device on it, and its serial port's settings. */
#include <string.h>

#include "emulator/steps/usb/call.h"
#include "emulator/util/text.h"

enum { PLUG, UNPLUG, RESET, SUSPEND, RESUME };
static const char *const actions[] = {"plug", "unplug", "reset", "suspend", "resume", NULL};
enum { FEATURE_REMOTE_WAKEUP = 1 };

static bool attempt_action(UsbCall *call)
{
    const uint32_t action = *(const uint32_t *)call->step->arguments;
    const UsbRequest allow_waking = {.request = USB_SET_FEATURE, .value = FEATURE_REMOTE_WAKEUP};
    const VTime deadline = session_after(call->session, call->step->within);

    if (action <= UNPLUG) {
        usb_plug(call->dev, action == PLUG);
        return true;
    }
    session_power_up(call->session);
    if (action == RESUME) {
        usb_resume(call->dev);
        return usb_await_device(call);
    }
    if (action == RESET) {
        while (call->host->state < USB_PORT_GIVEN_UP) {
            if (!usb_wait(call, deadline, "a USB device")) {
                return false;
            }
        }
        usb_reset_bus(call->dev);
        return true;
    }
    if (!usb_await_device(call) ||
        (call->configuration->bytes[CONFIGURATION_ATTRIBUTES] & CONFIGURATION_WAKES_HOST &&
         !usb_require(call, allow_waking, NULL, "SET_FEATURE for remote wake-up"))) {
        return false;
    }
    usb_suspend(call->dev);
    return true;
}

typedef enum { ANY_DEVICE, NO_DEVICE, THAT_DEVICE } WantedDevice;
typedef struct {
    WantedDevice kind;
    uint32_t id; /* the vendor's, then the product's */
} DeviceId;

typedef struct {
    DeviceId id;
    uint32_t functions;
    Pattern *strings[USB_DEVICE_STRINGS];
    Results results;
} ExpectArguments;

static bool parse_id(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                     GError **error)
{
    DeviceId *id = value;

    if (g_regex_match_simple("^[0-9a-f]{4}:[0-9a-f]{4}\\z", text, G_REGEX_CASELESS | G_REGEX_RAW,
                             0)) {
        *id = (DeviceId){THAT_DEVICE, (uint32_t)(g_ascii_strtoull(text, NULL, 16) << 16 |
                                                 g_ascii_strtoull(text + 5, NULL, 16))};
        return true;
    }
    id->kind = text_same(text, "none") ? NO_DEVICE : ANY_DEVICE;
    return id->kind == NO_DEVICE || text_same(text, "any") ||
           bad_input(error, "'%.40s' is not an ID such as 1eaf:0003, nor any or none", text);
}

static const FieldType field_id = {"1eaf:0003", .parse = parse_id};

#define EXPECT_KEY(key, kind, member, ...) FIELD(key, kind, ExpectArguments, member, __VA_ARGS__)
static const Field expect_keys[] = {
    EXPECT_KEY("id", field_id, id, "The vendor's and the product's ID, or any or none",
               FIELD_SHORTHAND),
    EXPECT_KEY("has", field_choices, functions, "Functions that it must have", FIELD_SEVERAL,
               .choices = usb_function_names, .noun = "function"),
    EXPECT_KEY("manufacturer", field_pattern, strings[0], "A pattern for that string"),
    EXPECT_KEY("product", field_pattern, strings[1], "A pattern for that string"),
    EXPECT_KEY("serial", field_pattern, strings[2], "A pattern for that string"),
    EXPECT_KEY("into", field_node, results.into, "The name for its ID, strings and descriptors"),
    {0},
};

static bool parse_expect(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {{"manufacturer", VALUE_TEXT},
                                         {"product", VALUE_TEXT},
                                         {"serial", VALUE_TEXT},
                                         {"id", VALUE_TEXT},
                                         {"device", VALUE_BYTES},
                                         {"configuration", VALUE_BYTES},
                                         {0}};
    ExpectArguments *expect = arguments;

    if (expect->id.kind == NO_DEVICE && value->kind == NODE_MAP && node_pairs(value) > 1) {
        return node_error(value, error, "'none' takes no other key");
    }
    return results_declare(plan, fields, &expect->results, error);
}

static uint32_t id_of(const UsbDevice *device)
{
    return (uint32_t)little_endian_16(device->descriptor + DEVICE_VENDOR) << 16 |
           little_endian_16(device->descriptor + DEVICE_PRODUCT);
}

static bool is_expected(const UsbHost *host, const ExpectArguments *expect)
{
    const UsbDevice *device = &host->device;
    bool fits =
        usb_is_ready(host) && (expect->id.kind == ANY_DEVICE || expect->id.id == id_of(device));

    if (expect->id.kind == NO_DEVICE) {
        return host->state == USB_PORT_EMPTY;
    }
    for (UsbFunction function = 0; fits && function < USB_FUNCTIONS; function++) {
        fits = !(expect->functions & BIT(function)) ||
               usb_next_function(&device->configuration, NULL, function);
    }
    for (uint32_t i = 0; fits && i < USB_DEVICE_STRINGS; i++) {
        g_autofree char *text = usb_string_text(device->strings[i], USB_LARGEST_STRING);

        fits = !expect->strings[i] || bytes_match(expect->strings[i], text, strlen(text));
    }
    return fits;
}

static bool set_results(Session *session, const UsbDevice *device, const Results *results)
{
    Value values[] = {
        [USB_DEVICE_STRINGS] = value_of_text(
            g_strdup_printf("%04x:%04x", id_of(device) >> 16, id_of(device) & UINT16_MAX)),
        value_data(VALUE_BYTES, device->descriptor, DEVICE_SIZE),
        value_data(VALUE_BYTES, device->configuration.bytes, device->configuration.size),
    };

    for (uint32_t i = 0; i < USB_DEVICE_STRINGS; i++) {
        values[i] = value_of_text(usb_string_text(device->strings[i], USB_LARGEST_STRING));
    }
    return results_set(session, results, values);
}

static bool attempt_expect(UsbCall *call)
{
    const ExpectArguments *expect = call->step->arguments;
    const VTime deadline = session_after(call->session, call->step->within);

    while (!is_expected(call->host, expect)) {
        if (!usb_wait(call, deadline,
                      expect->id.kind == NO_DEVICE ? "the USB device to leave"
                                                   : "such a USB device")) {
            return false;
        }
    }
    return set_results(call->session, &call->host->device, &expect->results);
}

typedef struct {
    uint32_t baud;
    bool dtr, rts;
} SerialArguments;

static const Field serial_keys[] = {
    FIELD("baud", field_count, SerialArguments, baud, "The rate to set, with 8N1", .least = 1),
    FIELD("dtr", field_truth, SerialArguments, dtr,
          "The level of DTR; false means that the port is closed", .initial = "true"),
    FIELD("rts", field_truth, SerialArguments, rts, "The level of RTS", .initial = "true"),
    {0},
};

/* Firmware may restart in answer to either request, before it has finished it. */
static bool set_serial(UsbCall *call, UsbRequest request, const uint8_t *bytes, const char *name)
{
    const UsbTransfer *transfer = &call->host->transfer;

    return usb_try(call, request, bytes) &&
           (transfer->status == USB_DONE || !usb_is_ready(call->host) || usb_fail(call, name));
}

static bool attempt_serial(UsbCall *call)
{
    const SerialArguments *serial = call->step->arguments;
    const UsbDevice *device = &call->host->device;
    uint8_t coding[USB_LINE_CODING_SIZE];

    return usb_await_function(call, USB_CDC) &&
           (!serial->baud || set_serial(call, usb_line_coding(device, serial->baud, coding), coding,
                                        "SET_LINE_CODING")) &&
           (!usb_is_ready(call->host) ||
            set_serial(call, usb_line_state(device, serial->dtr, serial->rts), NULL,
                       "SET_CONTROL_LINE_STATE"));
}

USB_RUNNER(action)
USB_RUNNER(expect)
USB_RUNNER(serial)

static const StepType device_steps[] = {
    {STEP("usb", field_choice, uint32_t, "Acts on the USB cable or the bus", .choices = actions,
          .noun = "action"),
     .run = run_action, .waits = true, .effect = STEP_ACTS},
    {STEP("expect_usb", field_map, ExpectArguments,
          "Runs until the USB host has enumerated a matching device", .fields = expect_keys),
     .parse = parse_expect, .run = run_expect, USB_STEP_WAITS},
    {STEP("usb_serial", field_map, SerialArguments,
          "Sets the rate and the lines of the USB serial port", .fields = serial_keys),
     .run = run_serial, USB_STEP_WAITS, .effect = STEP_ACTS},
    {.run = NULL},
};

extern const StepType usb_transfer_steps[], usb_drive_steps[], usb_dfu_steps[];
static const StepType *const tables[] = {device_steps, usb_transfer_steps, usb_drive_steps,
                                         usb_dfu_steps, NULL};

static bool check_step(const Plan *plan, const Node *node, const char *name, GError **error)
{
    for (const StepType *const *table = tables; *table; table++) {
        for (const StepType *type = *table; type->value.name; type++) {
            if (type->value.name == name && !machine_usb_host(plan->config.machine)) {
                return node_error(node, error, "%s has no USB", plan->config.machine->name);
            }
        }
    }
    return true;
}

const Feature usb_feature = {.steps = tables, .check_step = check_step};
