/* can, can_send and expect_can: the script as a node on the CAN bus. */
#include <string.h>

#include "emulator/hw/can_bus.h"
#include "emulator/scenario/payload.h"
#include "emulator/sim/wait.h"
#include "emulator/util/text.h"

typedef struct {
    bool is_present;
    uint32_t bit_rate;
} NodeArguments;

typedef struct {
    CanFrame frame; /* but for its bytes */
    Payload payload;
    bool has_id, has_length;
    Results results;
} FrameArguments;

static const Field node_keys[] = {
    FIELD("node", field_truth, NodeArguments, is_present, "False leaves the guest alone on the bus",
          .initial = "true"),
    FIELD("bitrate", field_count, NodeArguments, bit_rate, "In bit/s; the guest's unless given",
          .least = 1000, .most = 1000000),
    {0},
};

#define FRAME_KEY(key, kind, member, ...) FIELD(key, kind, FrameArguments, member, __VA_ARGS__)
#define FRAME_KEYS(id_flags)                                                                       \
    FRAME_KEY("id", field_count, frame.id, "The identifier", (id_flags) | FIELD_SHORTHAND,         \
              .example = "0x123", .most = CAN_LAST_EXTENDED_ID),                                   \
        FRAME_KEY("extended", field_truth, frame.is_extended,                                      \
                  "Whether the identifier has 29 bits, as any over 0x7ff has"),                    \
        FRAME_KEY("remote", field_truth, frame.is_remote, "Whether it is a remote frame"),         \
        FRAME_KEY("size", field_count, frame.length_code, "Its length code",                       \
                  .most = CAN_MOST_BYTES),                                                         \
        PAYLOAD_KEYS(FrameArguments, 0)

static const Field send_keys[] = {FRAME_KEYS(FIELD_REQUIRED), {0}};
static const Field expect_keys[] = {
    FRAME_KEYS(0),
    FRAME_KEY("into", field_node, results.into, "The name for its id and bytes"),
    {0},
};

static bool parse_node(Plan *plan, const Node *value, G_GNUC_UNUSED void *arguments, GError **error)
{
    return machine_can_bus(plan->config.machine) ||
           node_error(value, error, "%s has no CAN controller", plan->config.machine->name);
}

static bool parse_frame(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {{"id", VALUE_NUMBER}, {"bytes", VALUE_BYTES}, {0}};
    FrameArguments *step = arguments;
    CanFrame *frame = &step->frame;
    const Payload *payload = &step->payload;

    step->has_id = value->kind != NODE_MAP || node_find(value, "id");
    step->has_length = node_find(value, "size") != NULL;
    if (frame->id > CAN_LAST_ID && !frame->is_extended && node_find(value, "extended")) {
        return node_error(value, error, "an identifier over 0x7ff is extended");
    }
    if (!step->has_id && node_find(value, "extended")) {
        return node_error(value, error, "'extended' needs 'id'");
    }
    frame->is_extended |= frame->id > CAN_LAST_ID;
    if (payload_is_given(payload) && (frame->is_remote || step->has_length)) {
        return node_error(value, error, "a frame with bytes takes no '%s'",
                          frame->is_remote ? "remote" : "size");
    }
    if (payload->bytes && g_bytes_get_size(payload->bytes) > CAN_MOST_BYTES) {
        return node_error(node_find(value, "bytes"), error, "a frame has up to 8 bytes");
    }
    return parse_node(plan, value, NULL, error) &&
           results_declare(plan, fields, &step->results, error);
}

static Device *bus_of(const Session *session)
{
    return &session->board->devices[machine_can_bus(session->board->machine)];
}

static bool run_node(Session *session, const Step *step)
{
    const NodeArguments *wanted = step->arguments;

    can_bus_set_node(bus_of(session), wanted->is_present, wanted->bit_rate);
    return true;
}

static bool make_frame(Session *session, const FrameArguments *step, CanFrame *frame)
{
    g_autoptr(GBytes) bytes = payload_bytes(session, &step->payload, CAN_MOST_BYTES);

    *frame = step->frame;
    if (bytes && g_bytes_get_size(bytes)) {
        frame->length_code = (uint8_t)g_bytes_get_size(bytes);
        memcpy(frame->bytes, g_bytes_get_data(bytes, NULL), frame->length_code);
    }
    return bytes != NULL;
}

static char *describe_controller(const Device *bus)
{
    const uint32_t rate = can_bus_bit_rate(bus);

    return rate ? g_strdup_printf("the controller runs at %u bit/s", rate)
                : g_strdup("the controller is not on the bus");
}

/* Waits for the next frame. `remark` says what else has been seen, or is NULL. */
static bool await_frame(Session *session, const Step *step, VTime deadline, const char *expected,
                        const char *remark)
{
    const Outcome outcome = session_wait_for_event(session, deadline, HAPPENED_CAN);

    return outcome == OUTCOME_HAPPENED ||
           session_fail_with_remark(session, g_strdup(expected), outcome, step->within,
                                    remark ? g_strdup(remark)
                                           : describe_controller(bus_of(session)));
}

static bool require_node(Session *session)
{
    return !can_bus_node(bus_of(session))->is_absent ||
           script_error(session, "the script has left the bus; give 'can: {node: true}' first");
}

static bool run_send(Session *session, const Step *step)
{
    const VTime deadline = session_after(session, step->within);
    CanNode *node = can_bus_node(bus_of(session));
    CanFrame frame;

    if (!require_node(session) || !make_frame(session, step->arguments, &frame)) {
        return false;
    }
    can_bus_send(bus_of(session), &frame);
    while (node->has_frame) {
        if (!await_frame(session, step, deadline, "the guest to receive the frame", NULL)) {
            node->has_frame = false;
            return false;
        }
    }
    return true;
}

static bool frame_matches(const FrameArguments *step, const CanFrame *wanted, const CanFrame *frame)
{
    const bool has_bytes = payload_is_given(&step->payload);

    return frame->is_remote == wanted->is_remote &&
           (!step->has_id ||
            (frame->id == wanted->id && frame->is_extended == wanted->is_extended)) &&
           (!(has_bytes || step->has_length) ||
            MIN(frame->length_code, CAN_MOST_BYTES) == wanted->length_code) &&
           (!has_bytes || memcmp(frame->bytes, wanted->bytes, wanted->length_code) == 0);
}

/* As candump writes it. */
static char *describe_other(const CanFrame *frame)
{
    g_autofree char *bytes = text_hex(frame->bytes, can_frame_size(frame));

    return g_strdup_printf("the last other frame was %0*x#%s", frame->is_extended ? 8 : 3,
                           frame->id, frame->is_remote ? "R" : bytes);
}

static bool run_expect(Session *session, const Step *step)
{
    const FrameArguments *expect = step->arguments;
    const VTime deadline = session_after(session, step->within);
    g_autofree char *remark = NULL;
    CanFrame wanted;
    CanFrame frame;

    if (!require_node(session) || !make_frame(session, expect, &wanted)) {
        return false;
    }
    for (bool is_found = false; !is_found;) {
        if (can_bus_take(bus_of(session), &frame)) {
            is_found = frame_matches(expect, &wanted, &frame);
            g_free(remark);
            remark = describe_other(&frame);
        } else if (!await_frame(session, step, deadline, "such a CAN frame", remark)) {
            return false;
        }
    }
    return results_set(session, &expect->results,
                       (Value[]){value_integer(frame.id),
                                 value_data(VALUE_BYTES, frame.bytes, can_frame_size(&frame))});
}

static const StepType steps[] = {
    {STEP("can", field_map, NodeArguments, "Sets up the script's node on the CAN bus",
          .fields = node_keys),
     .parse = parse_node, .run = run_node},
    {STEP("can_send", field_map, FrameArguments, "Sends a CAN frame", .fields = send_keys),
     .parse = parse_frame, .run = run_send, .needs_power = true, .waits = true,
     .effect = STEP_ACTS},
    {STEP("expect_can", field_map, FrameArguments,
          "Runs until the guest sends a matching CAN frame", .fields = expect_keys),
     .parse = parse_frame, .run = run_expect, .needs_power = true, .waits = true},
    {.run = NULL},
};

const Feature can_feature = {.steps = (const StepType *const[]){steps, NULL}};
