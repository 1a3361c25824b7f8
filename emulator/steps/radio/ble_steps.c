/* The script as a Bluetooth LE central and a GATT client (Core specification, volume 3, parts F
 * and G). */
#include <string.h>

#include "emulator/steps/radio/feature.h"

enum { FIND_INFORMATION = 0x04, READ = 0x0a, READ_BLOB = 0x0c, WRITE = 0x12 };
enum { PREPARE_WRITE = 0x16, EXECUTE_WRITE = 0x18, WRITE_COMMAND = 0x52, ERROR_RESPONSE = 0x01 };
enum { INVALID_OFFSET = 0x07, NOT_LONG = 0x0b, LONGEST_VALUE = 512 };
enum { CHARACTERISTIC = 0x2803, CLIENT_CONFIGURATION = 0x2902, CAN_NOTIFY = 0x10 };
enum { UUID_BYTES = 16, SHORT_UUID_AT = 12, HANDLE_HEADER = 3 };

typedef struct {
    const char *name, *address_text;
    uint8_t address[BLE_DEVICE_BYTES];
    GBytes *contained;
    VTime interval;
    Results results;
} DeviceArguments;

typedef struct {
    const char *uuid_text, *text;
    uint8_t uuid[UUID_BYTES]; /* as on air */
    uint32_t handle;
    Payload payload;
    Reply reply;
    bool wants_response;
} AttributeArguments;

/* A step's dealings with the peripheral. */
typedef struct {
    Session *session;
    Central *central;
    const Step *step;
    VTime deadline;
    Pdu response;
} GattClient;

#define DEVICE_KEY(key, kind, member, ...) FIELD(key, kind, DeviceArguments, member, __VA_ARGS__)
#define DEVICE_KEYS                                                                                \
    DEVICE_KEY("name", field_text, name, "The name that it advertises", FIELD_SHORTHAND),          \
        DEVICE_KEY("address", field_text, address_text, "Its address",                             \
                   .example = "c0:11:22:33:44:55"),                                                \
        DEVICE_KEY("contains", field_hex, contained, "Bytes that it advertises, in hex"),          \
        DEVICE_KEY("into", field_node, results.into, "The name for its address, name and bytes")

static const Field scan_keys[] = {DEVICE_KEYS, {0}};
static const Field connect_keys[] = {
    DEVICE_KEYS,
    DEVICE_KEY("interval", field_duration, interval, "Between connection events",
               .initial = "30ms"),
    {0},
};

#define ATTRIBUTE_KEYS                                                                             \
    FIELD("uuid", field_text, AttributeArguments, uuid_text,                                       \
          "The characteristic's UUID, of 4 or 32 hex digits", FIELD_SHORTHAND, .example = "2a00"), \
        FIELD("handle", field_count, AttributeArguments, handle,                                   \
              "The handle of its value, in place of a UUID", .least = 1, .most = UINT16_MAX)

static const Field subscribe_keys[] = {ATTRIBUTE_KEYS, {0}};
static const Field read_keys[] = {ATTRIBUTE_KEYS, REPLY_KEYS(AttributeArguments), {0}};
static const Field write_keys[] = {
    ATTRIBUTE_KEYS,
    PAYLOAD_KEYS(AttributeArguments, 0),
    FIELD("text", field_text, AttributeArguments, text, "Text to send in place of bytes"),
    FIELD("response", field_truth, AttributeArguments, wants_response,
          "False writes without response", .initial = "true"),
    {0},
};

/* People write the highest byte first, and the air has the lowest first. Gives how many, or 0. */
static size_t parse_backwards(const char *text, uint8_t *bytes, size_t most)
{
    g_auto(GStrv) groups = g_strsplit_set(g_str_has_prefix(text, "0x") ? text + 2 : text, ":-", -1);
    g_autofree char *digits = g_strjoinv("", groups);
    g_autoptr(GBytes) parsed = text_unhex(digits, strlen(digits));
    const size_t size = parsed && g_bytes_get_size(parsed) <= most ? g_bytes_get_size(parsed) : 0;

    for (size_t i = 0; i < size; i++) {
        bytes[i] = ((const uint8_t *)g_bytes_get_data(parsed, NULL))[size - 1 - i];
    }
    return size;
}

static void widen_uuid(const uint8_t *bytes, size_t size, uint8_t uuid[UUID_BYTES])
{
    static const uint8_t base[UUID_BYTES] = {0xfb, 0x34, 0x9b, 0x5f, 0x80, 0, 0, 0x80, 0, 0x10};

    memcpy(uuid, base, UUID_BYTES);
    memcpy(uuid + (size == UUID_BYTES ? 0 : SHORT_UUID_AT), bytes, size);
}

static bool parse_scan(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {
        {"address", VALUE_TEXT}, {"name", VALUE_TEXT}, {"bytes", VALUE_BYTES}, {0}};
    DeviceArguments *step = arguments;

    plan_medium(plan)->has_script_node = true;
    if (step->address_text &&
        parse_backwards(step->address_text, step->address, BLE_DEVICE_BYTES) != BLE_DEVICE_BYTES) {
        return node_error(node_find(value, "address"), error,
                          "an address is six bytes, as in c0:11:22:33:44:55");
    }
    return results_declare(plan, fields, &step->results, error);
}

static bool parse_connect(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const VTime interval = ((const DeviceArguments *)arguments)->interval;

    if (interval < 7500 * VTIME_US || interval > VTIME_SECOND || interval % (1250 * VTIME_US)) {
        return node_error(node_find(value, "interval"), error,
                          "an interval is from 7.5ms to 1s, in steps of 1.25ms");
    }
    return parse_scan(plan, value, arguments, error);
}

static bool parse_disconnect(Plan *plan, const Node *value, void *arguments, GError **error)
{
    plan_medium(plan)->has_script_node = true;
    return *(const bool *)arguments || node_error(value, error, "write 'ble_disconnect: true'");
}

static bool parse_attribute(Plan *plan, const Node *value, void *arguments, GError **error)
{
    AttributeArguments *step = arguments;
    uint8_t bytes[UUID_BYTES];
    const size_t size = step->uuid_text ? parse_backwards(step->uuid_text, bytes, UUID_BYTES) : 0;

    plan_medium(plan)->has_script_node = true;
    if (!step->uuid_text == !step->handle) {
        return node_error(value, error, "give either 'uuid' or 'handle'");
    }
    if (step->uuid_text && size != 2 && size != UUID_BYTES) {
        return node_error(value, error, "a UUID has 4 or 32 hex digits");
    }
    widen_uuid(bytes, size, step->uuid);
    return true;
}

static bool parse_write(Plan *plan, const Node *value, void *arguments, GError **error)
{
    AttributeArguments *step = arguments;

    if (!step->text == !payload_is_given(&step->payload)) {
        return node_error(value, error, "give either 'text', or 'bytes' or 'from'");
    }
    if (step->text) {
        step->payload.bytes = plan_own(plan, g_bytes_new(step->text, strlen(step->text)),
                                       (GDestroyNotify)g_bytes_unref);
    }
    return parse_attribute(plan, value, arguments, error);
}

static GattClient client_of(Session *session, const Step *step)
{
    return (GattClient){session, &member_of(session)->station->central, step,
                        .deadline = session_after(session, step->within)};
}

/* Its shortened or complete name; empty if it has none. */
static AirContent advertised_name(const uint8_t *data, uint32_t size)
{
    enum { SHORTENED_NAME = 8, COMPLETE_NAME };

    for (uint32_t at = 0; at < size && data[at] && at + data[at] < size; at += 1U + data[at]) {
        if (data[at + 1] == SHORTENED_NAME || data[at + 1] == COMPLETE_NAME) {
            return (AirContent){data + at + 2, data[at] - 1U};
        }
    }
    return (AirContent){data, 0};
}

static bool take_if_wanted(Session *session, const DeviceArguments *step, const AirFrame *frame)
{
    const uint8_t *address = frame->bytes + 2;
    const uint8_t *data = address + BLE_DEVICE_BYTES;
    const uint32_t size = frame->bytes[1] - (uint32_t)BLE_DEVICE_BYTES;
    const AirContent name = advertised_name(data, size);

    if ((step->address_text && memcmp(address, step->address, BLE_DEVICE_BYTES) != 0) ||
        (step->name &&
         (name.size != strlen(step->name) || memcmp(name.bytes, step->name, name.size) != 0)) ||
        (step->contained && !memmem(data, size, g_bytes_get_data(step->contained, NULL),
                                    g_bytes_get_size(step->contained)))) {
        return false;
    }
    return results_set(session, &step->results,
                       (Value[]){value_of_text(g_strdup_printf("%02x:%02x:%02x:%02x:%02x:%02x",
                                                               address[5], address[4], address[3],
                                                               address[2], address[1], address[0])),
                                 value_data(VALUE_TEXT, name.bytes, name.size),
                                 value_data(VALUE_BYTES, data, size)});
}

/* Only what is sent from now on counts. */
static bool scan(const GattClient *client, AirFrame *frame)
{
    Session *session = client->session;
    const VTime start = session->board->state.now;
    Outcome outcome = OUTCOME_HAPPENED;

    central_scan(client->central, true);
    do {
        outcome = script_receive_frame(session, client->deadline, frame);
    } while (outcome == OUTCOME_HAPPENED &&
             !(frame->start >= start && ble_is_advertisement(frame) &&
               take_if_wanted(session, client->step->arguments, frame)));
    central_scan(client->central, false);
    return outcome == OUTCOME_HAPPENED ||
           session_fail_with(session, g_strdup("such an advertisement"), outcome,
                             client->step->within);
}

static bool run_scan(Session *session, const Step *step)
{
    const GattClient client = client_of(session, step);
    AirFrame frame;

    return scan(&client, &frame);
}

/* Runs until the central has next acted. */
static bool go_on(const GattClient *client, const char *expected)
{
    Session *session = client->session;
    Outcome outcome = OUTCOME_TIME_UP;

    if (client->central->phase == CENTRAL_IDLE) {
        return session_fail(session, g_strdup(expected),
                            g_strdup(client->central->ended_by
                                         ? client->central->ended_by
                                         : "there is no connection; 'ble_connect' makes one"));
    }
    if (session->board->state.now < client->deadline) {
        outcome = session_await(session, client->deadline, HAPPENED_SCRIPT_NODE, AWAITS_NOTHING);
    }
    return outcome == OUTCOME_HAPPENED || outcome == OUTCOME_EXITED ||
           session_fail_with(session, g_strdup(expected), outcome, client->step->within);
}

static bool run_connect(Session *session, const Step *step)
{
    const GattClient client = client_of(session, step);
    AirFrame frame;
    bool ok = scan(&client, &frame);

    if (ok) {
        central_connect(client.central, frame.bytes + 2,
                        ((const DeviceArguments *)step->arguments)->interval);
    }
    while (ok && !central_is_connected(client.central)) {
        ok = go_on(&client, "a connection");
    }
    return ok;
}

static bool run_disconnect(Session *session, const Step *step)
{
    const GattClient client = client_of(session, step);
    bool ok = true;

    central_disconnect(client.central);
    do {
        ok = go_on(&client, "a connection to end");
    } while (ok && client.central->phase);
    return ok;
}

static uint32_t refusal(const GattClient *client)
{
    return client->response.bytes[0] == ERROR_RESPONSE ? MAX(client->response.bytes[4], 1) : 0;
}

/* `head` is the operation, and up to two numbers of 16 bits. A command gets no response. */
static bool request(GattClient *client, const uint32_t head[3], uint32_t numbers, AirContent value)
{
    uint8_t message[ATT_MTU] = {(uint8_t)head[0], (uint8_t)head[1], (uint8_t)(head[1] >> 8),
                                (uint8_t)head[2], (uint8_t)(head[2] >> 8)};
    Central *central = client->central;
    const bool is_command = head[0] == WRITE_COMMAND;

    if (value.size) {
        memcpy(message + 1 + (size_t)2 * numbers, value.bytes, value.size);
    }
    central->responses.count = 0;
    central_send_attribute(central, message, 1 + 2 * numbers + value.size);
    while (is_command ? central_has_unsent(central) : !central->responses.count) {
        if (!go_on(client,
                   is_command ? "the peripheral to take it" : "the peripheral's response")) {
            return false;
        }
    }
    client->response = is_command ? (Pdu){0} : pdu_queue_take(&central->responses, 0);
    return true;
}

static bool check_is_granted(const GattClient *client)
{
    static const char *const reasons[] = {
        [1] = "invalid handle",           [2] = "read not permitted",
        [3] = "write not permitted",      [5] = "insufficient authentication",
        [6] = "request not supported",    [8] = "insufficient authorization",
        [13] = "invalid length of value", [15] = "insufficient encryption"};
    const uint32_t code = refusal(client);
    const char *reason = code < G_N_ELEMENTS(reasons) ? reasons[code] : NULL;

    return !code || session_fail(client->session, g_strdup("the peripheral to grant it"),
                                 g_strdup_printf("ATT error 0x%02x%s%s", code, reason ? ", " : "",
                                                 reason ? reason : ""));
}

/* The first attribute from `*handle` on of that type, or 0 if one of the type `bound` comes first.
 */
static bool find(GattClient *client, const uint8_t uuid[UUID_BYTES], uint32_t bound,
                 uint32_t *handle)
{
    while (*handle && *handle <= UINT16_MAX) {
        const uint32_t first = *handle;
        uint32_t size = 0;

        if (!request(client, (uint32_t[]){FIND_INFORMATION, first, UINT16_MAX}, 2,
                     (AirContent){0})) {
            return false;
        }
        size = client->response.bytes[1] == 1 ? 2 : UUID_BYTES;
        for (uint32_t at = 2; !refusal(client) && at + 2 + size <= client->response.size;
             at += 2 + size) {
            const uint8_t *entry = client->response.bytes + at;
            uint8_t type[UUID_BYTES];

            widen_uuid(entry + 2, size, type);
            if (memcmp(type, uuid, UUID_BYTES) == 0) {
                *handle = little_endian_16(entry);
                return true;
            }
            *handle = bound && size == 2 && little_endian_16(entry + 2) == bound
                          ? 0
                          : little_endian_16(entry) + 1U;
            if (!*handle) {
                break;
            }
        }
        *handle = *handle > first ? *handle : 0;
    }
    *handle = 0;
    return true;
}

static bool find_value(GattClient *client, uint32_t *handle)
{
    const AttributeArguments *step = client->step->arguments;
    KnownAttribute *known = central_known_attribute(client->central, step->uuid);

    *handle = step->handle ? step->handle : known->handle;
    if (*handle) {
        return true;
    }
    *handle = 1;
    if (!find(client, step->uuid, 0, handle)) {
        return false;
    }
    known->handle = (uint16_t)*handle;
    return *handle ||
           session_fail(client->session, g_strdup_printf("a characteristic %s", step->uuid_text),
                        g_strdup("the peripheral has none"));
}

static bool run_read(Session *session, const Step *step)
{
    GattClient client = client_of(session, step);
    uint8_t value[LONGEST_VALUE + BLE_MOST_PAYLOAD];
    uint32_t size = 0;
    uint32_t handle = 0;

    if (!find_value(&client, &handle)) {
        return false;
    }
    do {
        if (!request(&client, (uint32_t[]){size ? READ_BLOB : READ, handle, size}, size ? 2 : 1,
                     (AirContent){0})) {
            return false;
        }
        if (size && (refusal(&client) == NOT_LONG || refusal(&client) == INVALID_OFFSET)) {
            break;
        }
        if (!check_is_granted(&client)) {
            return false;
        }
        memcpy(value + size, client.response.bytes + 1, client.response.size - 1U);
        size += client.response.size - 1U;
    } while (client.response.size == ATT_MTU && size < LONGEST_VALUE);
    return reply_take(session, &((const AttributeArguments *)step->arguments)->reply, value, size);
}

static bool write_long(GattClient *client, uint32_t handle, AirContent value)
{
    enum { PIECE = ATT_MTU - HANDLE_HEADER - 2 };

    for (uint32_t at = 0; at < value.size; at += PIECE) {
        if (!request(client, (uint32_t[]){PREPARE_WRITE, handle, at}, 2,
                     (AirContent){value.bytes + at, MIN(value.size - at, PIECE)}) ||
            !check_is_granted(client)) {
            return false;
        }
    }
    return request(client, (uint32_t[3]){EXECUTE_WRITE}, 0, (AirContent){(const uint8_t[]){1}, 1});
}

static bool run_write(Session *session, const Step *step)
{
    const AttributeArguments *write = step->arguments;
    GattClient client = client_of(session, step);
    g_autoptr(GBytes) bytes = payload_bytes(
        session, &write->payload, write->wants_response ? LONGEST_VALUE : ATT_MTU - HANDLE_HEADER);
    uint32_t handle = 0;
    AirContent value;

    if (!bytes || !find_value(&client, &handle)) {
        return false;
    }
    value = (AirContent){g_bytes_get_data(bytes, NULL), (uint32_t)g_bytes_get_size(bytes)};
    return (value.size > ATT_MTU - HANDLE_HEADER
                ? write_long(&client, handle, value)
                : request(&client,
                          (uint32_t[3]){write->wants_response ? WRITE : WRITE_COMMAND, handle}, 1,
                          value)) &&
           check_is_granted(&client);
}

/* The declaration before a value says whether it notifies, or only indicates. */
static bool run_subscribe(Session *session, const Step *step)
{
    GattClient client = client_of(session, step);
    uint8_t configuration[UUID_BYTES];
    uint8_t wanted[2] = {0};
    uint32_t handle = 0;

    if (!find_value(&client, &handle) ||
        !request(&client, (uint32_t[3]){READ, handle - 1}, 1, (AirContent){0}) ||
        !check_is_granted(&client)) {
        return false;
    }
    wanted[0] = client.response.bytes[1] & CAN_NOTIFY ? 1 : 2;
    widen_uuid((const uint8_t[]){CLIENT_CONFIGURATION & 0xff, CLIENT_CONFIGURATION >> 8}, 2,
               configuration);
    if (!find(&client, configuration, CHARACTERISTIC, &handle)) {
        return false;
    }
    if (!handle) {
        return session_fail(session, g_strdup("a characteristic that notifies or indicates"),
                            g_strdup("it has no client configuration"));
    }
    return request(&client, (uint32_t[3]){WRITE, handle}, 1, (AirContent){wanted, sizeof wanted}) &&
           check_is_granted(&client);
}

static bool run_expect(Session *session, const Step *step)
{
    GattClient client = client_of(session, step);
    PduQueue *queue = &client.central->notifications;
    uint32_t handle = 0;
    bool ok = find_value(&client, &handle);

    for (; ok; ok = go_on(&client, "a notification")) {
        for (uint32_t i = 0; i < queue->count; i++) {
            if (queue->items[i].size >= HANDLE_HEADER &&
                little_endian_16(queue->items[i].bytes + 1) == handle) {
                const Pdu taken = pdu_queue_take(queue, i);

                return reply_take(session, &((const AttributeArguments *)step->arguments)->reply,
                                  taken.bytes + HANDLE_HEADER, taken.size - (size_t)HANDLE_HEADER);
            }
        }
    }
    return false;
}

#define BLE_STEP .needs_power = true, .waits = true, .is_of_script = true

const StepType ble_steps[] = {
    {STEP("ble_scan", field_map, DeviceArguments,
          "Runs until a matching Bluetooth LE device advertises", .fields = scan_keys),
     .parse = parse_scan, .run = run_scan, BLE_STEP},
    {STEP("ble_connect", field_map, DeviceArguments,
          "Finds a matching Bluetooth LE device, and connects to it", .fields = connect_keys),
     .parse = parse_connect, .run = run_connect, BLE_STEP, .effect = STEP_ACTS},
    {STEP("ble_disconnect", field_truth, bool, "Ends the connection"), .parse = parse_disconnect,
     .run = run_disconnect, BLE_STEP, .effect = STEP_ACTS},
    {STEP("ble_read", field_map, AttributeArguments, "Reads a characteristic", .fields = read_keys),
     .parse = parse_attribute, .run = run_read, BLE_STEP, .effect = STEP_ACTS},
    {STEP("ble_write", field_map, AttributeArguments, "Writes a characteristic",
          .fields = write_keys),
     .parse = parse_write, .run = run_write, BLE_STEP, .effect = STEP_ACTS},
    {STEP("ble_subscribe", field_map, AttributeArguments,
          "Asks for a characteristic's notifications", .fields = subscribe_keys),
     .parse = parse_attribute, .run = run_subscribe, BLE_STEP, .effect = STEP_ACTS},
    {STEP("expect_ble", field_map, AttributeArguments,
          "Runs until a characteristic's next notification", .fields = read_keys),
     .parse = parse_attribute, .run = run_expect, BLE_STEP},
    {.run = NULL},
};
