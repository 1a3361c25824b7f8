/* expect_frame, sniff, send_frame and replay_frame: the script as a node on the air. */
#include <string.h>

#include "emulator/steps/radio/feature.h"

enum { FIRST_802154_CHANNEL = 11, LAST_802154_CHANNEL = 26, LAST_BLE_CHANNEL = 39 };
enum { BLE_MOST_PDU = 2 + UINT8_MAX, MOST_SNIFFED_BYTES = 16 << 20 };

typedef struct {
    const Node *sender;
    bool senders[NODES];
    uint32_t channel;
    bool has_channel;
    GBytes *contained;
    Pattern *pattern;
    Payload payload;
    VTime span;      /* of `sniff` */
    Results results; /* the first is the bytes */
} ReceiveArguments;

typedef struct {
    uint32_t radio, channel, address, crc_start;
    Payload payload;
    bool adds_fcs;
} SendArguments;

typedef struct {
    const Node *name;
    uint32_t variable;
} ReplayArguments;

enum { RADIO_802154, RADIO_BLE };
static const char *const radios[] = {"802.15.4", "ble", NULL};

#define RECEIVE_KEY(key, kind, member, ...) FIELD(key, kind, ReceiveArguments, member, __VA_ARGS__)
#define FILTER_KEYS                                                                                \
    RECEIVE_KEY("sender", field_node, sender, "Of several boards, only from these",                \
                FIELD_SEVERAL),                                                                    \
        RECEIVE_KEY("channel", field_count, channel, "Only on this channel", .most = 140),         \
        RECEIVE_KEY("contains", field_hex, contained, "Only with these bytes, in hex"),            \
        RECEIVE_KEY("matches", field_pattern, pattern, "Only with a match for this pattern"),      \
        PAYLOAD_KEYS(ReceiveArguments, 0)

static const Field expect_keys[] = {
    FILTER_KEYS,
    RECEIVE_KEY("into", field_node, results.into, "The name for its bytes, channel and level"),
    {0},
};

static const Field sniff_keys[] = {
    RECEIVE_KEY("for", field_duration, span, "How long", FIELD_REQUIRED),
    FILTER_KEYS,
    RECEIVE_KEY("into", field_node, results.into, "The name for their count and bytes",
                FIELD_REQUIRED),
    {0},
};

static const Field send_keys[] = {
    FIELD("radio", field_choice, SendArguments, radio, "Its kind", .choices = radios),
    FIELD("channel", field_count, SendArguments, channel, "11 to 26, or for BLE 0 to 39",
          FIELD_REQUIRED, .most = LAST_BLE_CHANNEL),
    PAYLOAD_KEYS(SendArguments, 0),
    FIELD("fcs", field_truth, SendArguments, adds_fcs,
          "False if the bytes already end in their checksum", .initial = "true"),
    FIELD("address", field_count, SendArguments, address, "BLE's access address",
          .initial = "0x8e89bed6"),
    FIELD("crc", field_count, SendArguments, crc_start, "The first value of BLE's CRC",
          .initial = "0x555555", .most = 0xffffff),
    {0},
};

static const Field replay_keys[] = {
    FIELD("frame", field_node, ReplayArguments, name, "The name that `into` gave the frame",
          FIELD_REQUIRED | FIELD_SHORTHAND),
    {0},
};

Outcome script_receive_frame(Session *session, VTime deadline, AirFrame *frame)
{
    Member *member = member_of(session);
    Station *station = member->station;

    for (;;) {
        const VTime now = session->board->state.now;
        const bool has_gathered = member_gather(member);
        const VTime ends_at = station_next(station) ? station_next(station)->end : VTIME_NEVER;
        Outcome outcome = OUTCOME_TIME_UP;

        if (!has_gathered) {
            return OUTCOME_ABANDONED;
        }
        if (ends_at <= now) {
            if (station_take(station, frame)) {
                return OUTCOME_HAPPENED;
            }
            continue;
        }
        if (now >= deadline) {
            return OUTCOME_TIME_UP;
        }
        station->is_waiting = ends_at == VTIME_NEVER;
        outcome =
            session_await(session, MIN(ends_at, deadline), HAPPENED_SCRIPT_NODE, AWAITS_NOTHING);
        station->is_waiting = false;
        if (outcome > OUTCOME_HAPPENED && outcome != OUTCOME_EXITED) {
            return outcome;
        }
    }
}

static bool parse_filter(Plan *plan, const Node *value, const ResultField *fields,
                         ReceiveArguments *step, GError **error)
{
    plan_medium(plan)->has_script_node = true;
    step->has_channel = node_find(value, "channel") != NULL;
    return argument_nodes(plan, step->sender, step->senders, error) &&
           results_declare(plan, fields, &step->results, error);
}

static bool parse_expect(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {
        {"bytes", VALUE_BYTES}, {"channel", VALUE_NUMBER}, {"level", VALUE_NUMBER}, {0}};

    return parse_filter(plan, value, fields, arguments, error);
}

static bool parse_sniff(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const ResultField fields[] = {{"bytes", VALUE_BYTES}, {"count", VALUE_NUMBER}, {0}};

    return parse_filter(plan, value, fields, arguments, error);
}

static bool fits(const ReceiveArguments *step, GBytes *wanted, const AirFrame *frame)
{
    const AirContent content = air_frame_content(frame);
    g_autoptr(GBytes) bytes = g_bytes_new_static(content.bytes, content.size);

    return step->senders[frame->sender] &&
           (!step->has_channel || air_frame_channel(frame) == step->channel) &&
           (!payload_is_given(&step->payload) || g_bytes_equal(bytes, wanted)) &&
           (!step->contained ||
            memmem(content.bytes, content.size, g_bytes_get_data(step->contained, NULL),
                   g_bytes_get_size(step->contained))) &&
           (!step->pattern || bytes_match(step->pattern, content.bytes, content.size));
}

static bool fail_to_receive(Session *session, const Step *step, Outcome outcome,
                            const AirFrame *other)
{
    session_fail_with(session, g_strdup("such a frame"), outcome, step->within);
    if (outcome == OUTCOME_TIME_UP && other->bits) {
        const AirContent content = air_frame_content(other);
        g_autofree char *seen = session->failure.seen;
        g_autofree char *hex = text_hex(content.bytes, content.size);

        session->failure.seen = g_strdup_printf("%s; the last other frame was %s, on channel %u",
                                                seen, hex, air_frame_channel(other));
    }
    return false;
}

static bool run_expect(Session *session, const Step *step)
{
    const ReceiveArguments *expect = step->arguments;
    const VTime deadline = session_after(session, step->within);
    g_autoptr(GBytes) wanted = payload_bytes(session, &expect->payload, AIR_MOST_BYTES);
    AirFrame frame = {0};

    if (!wanted) {
        return false;
    }
    do {
        const Outcome outcome = script_receive_frame(session, deadline, &frame);

        if (outcome != OUTCOME_HAPPENED) {
            return fail_to_receive(session, step, outcome, &frame);
        }
    } while (!fits(expect, wanted, &frame));
    if (expect->results.into) {
        *station_named_frame(member_of(session)->station, expect->results.variables[0]) = frame;
    }
    return results_set(session, &expect->results,
                       (Value[]){value_data(VALUE_BYTES, air_frame_content(&frame).bytes,
                                            air_frame_content(&frame).size),
                                 value_integer(air_frame_channel(&frame)),
                                 value_integer(frame.dbm)});
}

static bool run_sniff(Session *session, const Step *step)
{
    const ReceiveArguments *sniff = step->arguments;
    const VTime start = session->board->state.now;
    const VTime deadline = session_after(session, sniff->span);
    g_autoptr(GBytes) wanted = payload_bytes(session, &sniff->payload, AIR_MOST_BYTES);
    g_autoptr(GByteArray) all = g_byte_array_new();
    Outcome outcome = OUTCOME_HAPPENED;
    int64_t count = 0;
    AirFrame frame;

    if (!wanted) {
        return false;
    }
    while ((outcome = script_receive_frame(session, deadline, &frame)) == OUTCOME_HAPPENED) {
        const AirContent content = air_frame_content(&frame);

        if (frame.end > start && fits(sniff, wanted, &frame)) {
            g_byte_array_append(all, content.bytes, content.size);
            count++;
        }
        if (all->len > MOST_SNIFFED_BYTES) {
            return script_error(session, "it has heard more than the limit of %d MiB",
                                MOST_SNIFFED_BYTES >> 20);
        }
    }
    results_set(session, &sniff->results,
                (Value[]){value_data(VALUE_BYTES, all->data, all->len), value_integer(count)});
    return outcome == OUTCOME_TIME_UP ||
           session_fail_with(session, g_strdup("to keep listening"), outcome, sniff->span);
}

static size_t most_bytes(const SendArguments *step)
{
    return step->radio == RADIO_BLE
               ? BLE_MOST_PDU
               : IEEE802154_MOST_BYTES - (step->adds_fcs ? IEEE802154_FCS_BYTES : 0);
}

static bool parse_send(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const SendArguments *step = arguments;
    const bool is_ble = step->radio == RADIO_BLE;

    plan_medium(plan)->has_script_node = true;
    if (!is_ble && (step->channel < FIRST_802154_CHANNEL || step->channel > LAST_802154_CHANNEL)) {
        return node_error(node_find(value, "channel"), error, "802.15.4 has the channels 11 to 26");
    }
    if (is_ble ? node_find(value, "fcs") != NULL
               : node_find(value, "address") || node_find(value, "crc")) {
        return node_error(value, error, "'fcs' is for 802.15.4, and 'address' and 'crc' for BLE");
    }
    if (!payload_is_given(&step->payload)) {
        return node_error(value, error, "give 'bytes' or 'from'");
    }
    if (step->payload.bytes && g_bytes_get_size(step->payload.bytes) > most_bytes(step)) {
        return node_error(node_find(value, "bytes"), error, "this frame has room for %zu bytes",
                          most_bytes(step));
    }
    return true;
}

/* It does not listen first, so that it can jam. A gap follows, for radios to turn round in. */
static bool send(Session *session, AirFrame *frame)
{
    enum { GAP_US = 192 };
    const VTime now = session->board->state.now;

    frame->sender = SCRIPT_NODE;
    frame->dbm = 0;
    air_frame_set_start(frame, now + GAP_US * VTIME_US);
    member_post(member_of(session), frame);
    return session_pass_time(session, frame->end - now);
}

static bool run_send(Session *session, const Step *step)
{
    const SendArguments *wanted = step->arguments;
    g_autoptr(GBytes) payload = payload_bytes(session, &wanted->payload, most_bytes(wanted));
    size_t size = 0;
    const uint8_t *bytes = payload ? g_bytes_get_data(payload, &size) : NULL;
    AirFrame frame;

    if (!payload) {
        return false;
    }
    bytes = size ? bytes : (const uint8_t *)"";
    frame =
        wanted->radio == RADIO_BLE
            ? ble_frame(wanted->channel, wanted->address, wanted->crc_start, bytes, (uint32_t)size)
            : ieee802154_frame(wanted->channel, bytes, (uint32_t)size, wanted->adds_fcs);
    return send(session, &frame);
}

static bool parse_replay(Plan *plan, G_GNUC_UNUSED const Node *value, void *arguments,
                         GError **error)
{
    ReplayArguments *step = arguments;
    const char *name = plan_text(plan, step->name, error);
    g_autofree char *field = g_strconcat(name ? name : "", ".bytes", NULL);
    const int32_t index = scope_find(plan->variables, field);

    step->variable = (uint32_t)index;
    plan_medium(plan)->has_script_node = true;
    return name && (index >= 0 || node_error(step->name, error,
                                             "no 'expect_frame' before it has 'into: %s'", name));
}

static bool run_replay(Session *session, const Step *step)
{
    const ReplayArguments *replay = step->arguments;
    AirFrame frame = *station_named_frame(member_of(session)->station, replay->variable);

    if (!frame.mhz) {
        return script_error(session, "no 'expect_frame' has heard a frame of that name");
    }
    return send(session, &frame);
}

const StepType frame_steps[] = {
    {STEP("expect_frame", field_map, ReceiveArguments,
          "Runs until a radio has sent a matching frame", .fields = expect_keys),
     .parse = parse_expect, .run = run_expect, .needs_power = true, .waits = true,
     .is_of_script = true},
    {STEP("sniff", field_map, ReceiveArguments,
          "Runs for a time, and counts the radio frames that match", .fields = sniff_keys),
     .parse = parse_sniff, .run = run_sniff, .needs_power = true, .is_of_script = true},
    {STEP("send_frame", field_map, SendArguments, "Sends a frame by radio", .fields = send_keys),
     .parse = parse_send, .run = run_send, .needs_power = true, .is_of_script = true,
     .effect = STEP_ACTS},
    {STEP("replay_frame", field_map, ReplayArguments, "Sends a frame again, bit for bit",
          .fields = replay_keys),
     .parse = parse_replay, .run = run_replay, .needs_power = true, .is_of_script = true,
     .effect = STEP_ACTS},
    {.run = NULL},
};
