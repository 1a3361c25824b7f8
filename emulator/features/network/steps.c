/* broker, expect_coap and send_coap. */
#include <string.h>

#include "emulator/features/network/feature.h"
#include "emulator/scenario/arguments.h"

typedef enum {
    BROKER_OPEN,
    BROKER_VERIFY,
    BROKER_FORGET,
    BROKER_DOWN,
    BROKER_UP,
    BROKER_SET
} BrokerAction;

typedef struct {
    uint32_t action;
    const Expr *trusted;
    uint64_t threshold;
    const GArray *recording;
} BrokerArguments;

static bool take_recording(Plan *plan, const Node *node, BrokerArguments *broker, GError **error)
{
    const char *name = plan_text(plan, node, error);
    g_autofree char *path = name ? plan_path(plan, name) : NULL;

    /* --bridge wins, so that one scenario both makes its recording and plays it. */
    if (!path || plan_upstream(plan)->broker || plan_upstream(plan)->recording) {
        return path != NULL;
    }
    broker->recording = plan_own(plan, exchanges_read(path, error), (GDestroyNotify)g_array_unref);
    return broker->recording || node_blame(node, error);
}

enum { TRUST, THRESHOLD, REPLAY, KEYS };

static const Field broker_keys[] = {
    KEY(TRUST, "trust", "An identity to accept"),
    KEY(THRESHOLD, "threshold", "How far a sequence number may jump ahead"),
    KEY(REPLAY, "replay", "A recording to answer from"),
    {0},
};

static bool parse_broker(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const char *const actions[] = {"open", "verify", "forget", "down", "up", NULL};
    const Node *keys[KEYS] = {0};
    BrokerArguments *broker = arguments;

    if (value->kind == NODE_SCALAR) {
        return argument_choice(plan, value, actions, "action", &broker->action, error);
    }
    broker->action = BROKER_SET;
    return plan_read(plan, broker_keys, value, keys, error) &&
           (!keys[TRUST] ||
            argument_expression(plan, keys[TRUST], TAKES_SEQUENCE, &broker->trusted, error)) &&
           (!keys[THRESHOLD] ||
            argument_count(plan, keys[THRESHOLD], UINT32_MAX, &broker->threshold, error)) &&
           (!keys[REPLAY] || take_recording(plan, keys[REPLAY], broker, error));
}

static bool trust(Session *session, const Expr *expr)
{
    g_auto(Value) value = {0};
    g_autofree char *identity =
        expression_value(session, expr, &value) ? value_format(&value) : NULL;
    g_autoptr(GError) error = NULL;

    network_of(session)->verifies = true;
    return identity && (verifier_trust(&network_of(session)->verifier, identity, &error) ||
                        session_script_error(session, error));
}

static bool run_broker(Session *session, const Step *step)
{
    const BrokerArguments *broker = step->arguments;
    Network *network = network_start(session, (Upstream){0});

    if (broker->action <= BROKER_VERIFY) {
        network->verifies = broker->action == BROKER_VERIFY;
    } else if (broker->action == BROKER_FORGET) {
        verifier_forget(&network->verifier);
    } else if (broker->action != BROKER_SET) {
        network->is_down = broker->action == BROKER_DOWN;
    }
    if (broker->recording) {
        network->upstream.recording = broker->recording;
        network->replayed = 0;
    }
    network->verifier.threshold =
        broker->threshold ? broker->threshold : network->verifier.threshold;
    return !broker->trusted || trust(session, broker->trusted);
}

typedef struct {
    Pattern *path;                 /* expect_coap */
    const Expr *message, *payload; /* send_coap */
    Results results;
} MessageArguments;

static bool declare_fields(Plan *plan, MessageArguments *parsed, GError **error)
{
    static const ResultField fields[] = {{"message", VALUE_BYTES},
                                         {"path", VALUE_TEXT},
                                         {"payload", VALUE_TEXT},
                                         {"verdict", VALUE_TEXT},
                                         {"sequence", VALUE_NUMBER},
                                         {"confirmable", VALUE_TRUTH},
                                         {0}};

    return results_declare(plan, fields, &parsed->results, error);
}

static void set_fields(Session *session, const MessageArguments *parsed, const Delivery *delivery)
{
    const Datagram *datagram = delivery->datagram;
    Value values[] = {
        {.type = VALUE_BYTES, .data = g_bytes_ref(datagram->bytes)},
        value_data(VALUE_TEXT, datagram->path, strlen(datagram->path)),
        {.type = VALUE_TEXT, .data = g_bytes_ref(datagram->payload)},
        value_data(VALUE_TEXT, delivery->verdict, strlen(delivery->verdict)),
        value_integer(delivery->sequence),
        value_truth(datagram->type == DATAGRAM_CON),
    };

    results_set(session, &parsed->results, values);
}

static const Field expect_keys[] = {
    FIELD("into", field_node, MessageArguments, results.into, "The name for its results",
          FIELD_REQUIRED | FIELD_SHORTHAND),
    FIELD("path", field_pattern, MessageArguments, path, "A pattern"),
    {0},
};

static bool parse_expect(Plan *plan, G_GNUC_UNUSED const Node *value, void *arguments,
                         GError **error)
{
    return declare_fields(plan, arguments, error);
}

/* Drops those before it. */
static bool take_unread(Session *session, const MessageArguments *expect)
{
    GArray *unread = network_start(session, (Upstream){0})->unread;
    bool is_taken = false;

    while (!is_taken && unread->len) {
        const Delivery *oldest = &g_array_index(unread, Delivery, 0);
        g_autoptr(GString) path = g_string_new(oldest->datagram->path);

        is_taken =
            !expect->path || pattern_search(expect->path, path, 0, TEXT_PAUSED).kind == MATCH_FOUND;
        if (is_taken) {
            set_fields(session, expect, oldest);
        }
        g_array_remove_index(unread, 0);
    }
    return is_taken;
}

static bool run_expect(Session *session, const Step *step)
{
    const VTime deadline = session_after(session, step->within);

    while (!take_unread(session, step->arguments)) {
        Outcome outcome = OUTCOME_PAUSED;

        network_of(session)->is_awaited = true;
        outcome = session_wait(session, deadline, 0);
        network_of(session)->is_awaited = false;
        if (outcome != OUTCOME_MATCHED) {
            return session_fail_with(session, g_strdup("a CoAP message"), outcome, step->within);
        }
    }
    return true;
}

static const Field send_keys[] = {
    FIELD("message", field_bytes_expression, MessageArguments, message,
          "A message that the guest has sent", FIELD_REQUIRED),
    FIELD("into", field_node, MessageArguments, results.into, "The name for its results",
          FIELD_REQUIRED),
    FIELD("payload", field_own, MessageArguments, payload,
          "A payload to send in place of that message's"),
    {0},
};

static bool parse_send(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const Node *payload = node_find(value, "payload");
    MessageArguments *send = arguments;

    return (!payload ||
            argument_expression(plan, payload, TAKES_TEXT | TAKES_BYTES, &send->payload, error)) &&
           declare_fields(plan, send, error);
}

static bool run_send(Session *session, const Step *step)
{
    const MessageArguments *send = step->arguments;
    g_autoptr(GBytes) bytes = expression_bytes(session, send->message);
    g_auto(Value) payload = {0};
    g_autoptr(Datagram) like = NULL;
    g_autoptr(Datagram) changed = NULL;
    Delivery delivery;

    if (!bytes || (send->payload && !expression_value(session, send->payload, &payload))) {
        return false;
    }
    like = datagram_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    changed =
        like ? datagram_with_payload(like, payload.data ? payload.data : like->payload) : NULL;
    if (!changed) {
        return script_error(session, "that is not a CoAP message of up to %d bytes",
                            DATAGRAM_MOST_BYTES);
    }
    delivery = network_inject(network_start(session, (Upstream){0}), session->board, changed,
                              exchange_listener);
    set_fields(session, send, &delivery);
    datagram_unref(delivery.datagram);
    return true;
}

const StepType network_steps[] = {
    {STEP("broker", field_own, BrokerArguments,
          "Configures the CoAP broker; the value may also be open, verify, forget, down or up",
          .example = "verify", .fields = broker_keys),
     .parse = parse_broker, .run = run_broker, .effect = STEP_ACTS},
    {STEP("expect_coap", field_map, MessageArguments, "Waits for the guest's next CoAP message",
          .fields = expect_keys),
     .parse = parse_expect, .run = run_expect, .needs_power = true, .waits = true},
    {STEP("send_coap", field_map, MessageArguments, "Sends a CoAP message as an attacker",
          .fields = send_keys),
     .parse = parse_send, .run = run_send, .effect = STEP_ACTS},
    {.run = NULL},
};
