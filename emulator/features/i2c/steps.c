/* i2c_record, i2c_change, i2c_drop, i2c_release and i2c_replay: an attacker on the I2C bus. */
#include <string.h>

#include "emulator/hw/i2c_tap.h"
#include "emulator/hw/machine_file.h"
#include "emulator/scenario/arguments.h"
#include "emulator/scenario/payload.h"
#include "emulator/sim/wait.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"

/* How often a second master tries a part that is busy, or a bus that is taken. */
#define RETRY_TIME (250 * VTIME_US)

enum { MOST_BYTES_READ = 4096 };

typedef struct {
    I2cRule rule; /* but for its bytes */
    const Node *bus;
    uint32_t device; /* of that bus */
    Payload payload;
    Into request, answer, traffic;
    uint32_t size;
    bool must_be_refused;
} I2cArguments;

static bool read_address(FieldSource *source, G_GNUC_UNUSED const Field *field, const Node *node,
                         void *pattern, GError **error)
{
    Plan *plan = plan_of(source);
    const char *text = plan_text(plan, node, error);
    uint64_t address = 0;

    if (!text) {
        return false;
    }
    if (!machine_i2c_bus(plan->config.machine)) {
        return node_error(node, error, "%s has no I2C bus", plan->config.machine->name);
    }
    if (!parse_count(text, 0, 0x7f, &address, NULL)) {
        return node_error(node, error, "'%.40s' is not a 7-bit address, such as 0x60", text);
    }
    ((I2cPattern *)pattern)->address = (uint8_t)address;
    return true;
}

/* Hex digits, with x for any digit. */
static bool parse_start(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                        GError **error)
{
    I2cPattern *pattern = value;
    const char *at = text;
    uint32_t digits = 0;

    for (; *at && digits < 2 * I2C_TAP_PATTERN_BYTES; at++) {
        const uint32_t shift = digits % 2 ? 0 : 4;
        const bool starts_word = at == text || at[-1] == ' ';

        if (starts_word && g_ascii_strncasecmp(at, "0x", 2) == 0 && g_ascii_isxdigit(at[2])) {
            at++;
        } else if (g_ascii_isxdigit(*at)) {
            pattern->bytes[digits / 2] |= (uint8_t)(g_ascii_xdigit_value(*at) << shift);
            pattern->mask[digits++ / 2] |= (uint8_t)(15 << shift);
        } else if (g_ascii_tolower(*at) == 'x') {
            digits++;
        } else if (*at != ' ') {
            break;
        }
    }
    pattern->size = (uint8_t)(digits / 2);
    return (!*at && digits % 2 == 0) ||
           bad_input(error, "'%.40s' is not up to %d pairs of hex digits, with x for any digit",
                     text, I2C_TAP_PATTERN_BYTES);
}

static const FieldType field_part = {"0x60", .read = read_address};
static const FieldType field_start = {.parse = parse_start};

#define I2C_KEY(key, kind, member, ...) FIELD(key, kind, I2cArguments, member, __VA_ARGS__)
#define ADDRESS_KEY                                                                                \
    I2C_KEY("address", field_part, rule.pattern, "The part's address", FIELD_REQUIRED),            \
        I2C_KEY("bus", field_bus, bus, "The part's bus, if the address alone is ambiguous")
#define WHEN_KEY                                                                                   \
    I2C_KEY("when", field_start, rule.pattern, "How the request starts, with xx for any byte")
#define TIMES_KEY                                                                                  \
    I2C_KEY("times", field_count, rule.times, "How many times", .least = 1, .most = INT32_MAX)
#define ANSWER_KEYS                                                                                \
    I2C_KEY("answer", field_bytes_variable, answer, "The variable for the answer"),                \
        I2C_KEY("size", field_count, size, "How many bytes of the answer to take", .least = 1,     \
                .most = MOST_BYTES_READ)

static const Field record_keys[] = {
    ADDRESS_KEY,
    WHEN_KEY,
    I2C_KEY("request", field_bytes_variable, request, "The variable for the request"),
    ANSWER_KEYS,
    I2C_KEY("traffic", field_bytes_variable, traffic,
            "The variable for all the traffic that passed"),
    {0},
};

static const char *const sides[] = {
    [I2C_CHANGE_REQUEST] = "request", [I2C_CHANGE_ANSWER] = "answer", NULL};

static const Field change_keys[] = {
    ADDRESS_KEY,
    WHEN_KEY,
    TIMES_KEY,
    I2C_KEY("in", field_choice, rule.action, "Whether to change the request or the answer",
            .choices = sides, .noun = "side"),
    I2C_KEY("at", field_count, rule.at, "The offset of the first byte to change",
            .most = UINT16_MAX),
    PAYLOAD_KEYS(I2cArguments, 0),
    {0},
};

static const Field drop_keys[] = {ADDRESS_KEY, WHEN_KEY, TIMES_KEY, {0}};

static const Field replay_keys[] = {
    ADDRESS_KEY, PAYLOAD_KEYS(I2cArguments, 0),
    ANSWER_KEYS, I2C_KEY("refused", field_truth, must_be_refused, "Whether it must fail"),
    {0},
};

static bool has_part_at(const BoardConfig *config, const BusSpec *bus, uint32_t address)
{
    for (uint32_t i = 0; i < bus->part_count; i++) {
        const PartSpec *part = &config->machine->parts[bus->parts[i]];
        const uint32_t first = part_address(part, config->options);

        if (first && address - first < part->address_count) {
            return true;
        }
    }
    return false;
}

/* The one that the step names, or that has a part at its address, or the only one. */
static bool choose_bus(Plan *plan, const Node *value, I2cArguments *step, GError **error)
{
    const Machine *machine = plan->config.machine;
    BusPins pins = {0};
    uint32_t buses = 0;
    uint32_t matches = 0;

    if (step->bus && !machine_read_bus(machine, &plan->compiler.source, step->bus, &pins, error)) {
        return false;
    }
    step->device = machine_i2c_bus(machine);
    for (const BusSpec *bus = machine->buses; bus < machine->buses + machine->bus_count; bus++) {
        buses += bus->pins.kind == BUS_I2C;
        if (bus->pins.kind == BUS_I2C &&
            (step->bus ? bus == machine_bus_on(machine, &pins)
                       : has_part_at(&plan->config, bus, step->rule.pattern.address))) {
            step->device = bus->device;
            matches++;
        }
    }
    if (step->bus) {
        return matches || node_error(step->bus, error, "no I2C part is on that bus");
    }
    return matches == 1 || buses == 1 ||
           node_error(value, error, "0x%02x could be on any of %u I2C buses; give 'bus'",
                      step->rule.pattern.address, matches ? matches : buses);
}

static bool parse_record(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const I2cArguments *step = arguments;

    if (!choose_bus(plan, value, arguments, error)) {
        return false;
    }
    if (step->size && !step->answer.is_given) {
        return node_error(node_find(value, "size"), error,
                          "'size' is that of the 'answer', which is missing");
    }
    return node_pairs(value) > (step->bus ? 2U : 1U) ||
           node_error(value, error, "give 'when', 'request', 'answer' or 'traffic'");
}

static bool parse_change(Plan *plan, const Node *value, void *arguments, GError **error)
{
    I2cArguments *step = arguments;

    if (!choose_bus(plan, value, step, error)) {
        return false;
    }
    if (!node_find(value, "in") || !payload_is_given(&step->payload)) {
        return node_error(value, error,
                          "give 'in: request' or 'in: answer', and 'bytes' or 'from' to put there");
    }
    step->rule.times = step->rule.times ? step->rule.times : I2C_EVERY_TIME;
    return !step->payload.bytes || g_bytes_get_size(step->payload.bytes) <= I2C_TAP_CHANGED_BYTES ||
           node_error(value, error, "a change has up to %d bytes", I2C_TAP_CHANGED_BYTES);
}

static bool parse_drop(Plan *plan, const Node *value, void *arguments, GError **error)
{
    I2cRule *rule = &((I2cArguments *)arguments)->rule;

    rule->action = node_find(value, "when") ? I2C_DROP_REQUEST : I2C_CUT_OFF;
    rule->times = rule->times ? rule->times : I2C_EVERY_TIME;
    return choose_bus(plan, value, arguments, error);
}

static bool parse_replay(Plan *plan, const Node *value, void *arguments, GError **error)
{
    const I2cArguments *step = arguments;

    if (!choose_bus(plan, value, arguments, error)) {
        return false;
    }
    return (step->answer.is_given == (step->size > 0) && !(step->must_be_refused && step->size)) ||
           node_error(value, error, "'answer' and 'size' go together, and not with 'refused'");
}

static Device *bus_of(Session *session, const Step *step)
{
    return &session->board->devices[((const I2cArguments *)step->arguments)->device];
}

static bool await_request(Session *session, const Step *step)
{
    const I2cArguments *wanted = step->arguments;
    const I2cPattern *pattern = &wanted->rule.pattern;
    const VTime deadline = session_after(session, step->within);
    g_autoptr(GByteArray) request = g_byte_array_new();
    g_autoptr(GByteArray) answer = g_byte_array_new();

    while (!i2c_tap_claim(i2c_bus_tap(bus_of(session, step)), pattern, request,
                          wanted->answer.is_given ? answer : NULL, wanted->size)) {
        const Outcome outcome = session_wait_for_event(session, deadline, HAPPENED_I2C_STOP);

        if (outcome != OUTCOME_HAPPENED) {
            return session_fail_with(
                session,
                g_strdup_printf("such a request to 0x%02x%s", pattern->address,
                                wanted->answer.is_given ? ", and its answer" : ""),
                outcome, step->within);
        }
    }
    into_set_bytes(session, wanted->request, request->data, request->len);
    into_set_bytes(session, wanted->answer, answer->data, answer->len);
    return true;
}

static bool run_record(Session *session, const Step *step)
{
    const I2cArguments *wanted = step->arguments;
    const I2cTap *tap = i2c_bus_tap(bus_of(session, step));
    g_autoptr(GByteArray) traffic = g_byte_array_new();

    if ((wanted->rule.pattern.size || wanted->request.is_given || wanted->answer.is_given) &&
        !await_request(session, step)) {
        return false;
    }
    if (!wanted->traffic.is_given) {
        return true;
    }
    if (tap->has_lost_frames) {
        return script_error(session, "the bus has carried more than the %d bytes that are recorded",
                            I2C_TAP_FRAMES);
    }
    i2c_tap_traffic(tap, wanted->rule.pattern.address, traffic);
    into_set_bytes(session, wanted->traffic, traffic->data, traffic->len);
    return true;
}

static bool run_rule(Session *session, const Step *step)
{
    const I2cArguments *arguments = step->arguments;
    g_autoptr(GBytes) bytes = payload_bytes(session, &arguments->payload, I2C_TAP_CHANGED_BYTES);
    I2cRule rule = arguments->rule;

    if (!bytes) {
        return false;
    }
    rule.line = step->line;
    rule.size = (uint32_t)g_bytes_get_size(bytes);
    memcpy(rule.bytes, g_bytes_get_data(bytes, NULL), rule.size);
    return i2c_tap_add_rule(i2c_bus_tap(bus_of(session, step)), &rule) ||
           script_error(session, "%d changes and drops are in force already; i2c_release ends them",
                        I2C_TAP_RULES);
}

static bool run_release(Session *session, const Step *step)
{
    const Machine *machine = session->board->machine;

    for (const BusSpec *bus = machine->buses; bus < machine->buses + machine->bus_count; bus++) {
        if (bus->pins.kind == BUS_I2C) {
            i2c_tap_remove_rules(i2c_bus_tap(&session->board->devices[bus->device]),
                                 ((const I2cPattern *)step->arguments)->address);
        }
    }
    return true;
}

static bool wait_to_retry(Session *session, const Step *step, VTime deadline)
{
    const VTime now = session->board->state.now;

    if (now < deadline) {
        return session_pass_time(session, MIN(RETRY_TIME, deadline - now));
    }
    return session_fail(
        session,
        g_strdup_printf("0x%02x to acknowledge",
                        ((const I2cArguments *)step->arguments)->rule.pattern.address),
        g_strdup_printf("%s for %s",
                        i2c_bus_is_taken(bus_of(session, step)) ? "the board's master had the bus"
                                                                : "it did not,",
                        format_duration(step->within).text));
}

static bool run_replay(Session *session, const Step *step)
{
    const I2cArguments *replay = step->arguments;
    const uint8_t address = replay->rule.pattern.address;
    const VTime deadline = session_after(session, step->within);
    const bool writes = payload_is_given(&replay->payload) || !replay->size;
    /* Address 0 is for waking, and no part takes it. */
    const bool is_tried_once = replay->must_be_refused || address == 0;
    Device *bus = bus_of(session, step);
    g_autoptr(GBytes) bytes = payload_bytes(session, &replay->payload, SIZE_MAX);
    g_autoptr(GByteArray) answer = g_byte_array_set_size(g_byte_array_new(), replay->size);
    bool is_acknowledged = false;

    while (bytes && writes) {
        const bool is_free = !i2c_bus_is_taken(bus);

        is_acknowledged =
            i2c_bus_write(bus, address, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        if (is_acknowledged || (is_free && is_tried_once)) {
            break;
        }
        if (!wait_to_retry(session, step, deadline)) {
            return false;
        }
    }
    if (is_acknowledged && replay->must_be_refused) {
        return session_fail(session, g_strdup_printf("0x%02x not to acknowledge", address),
                            g_strdup("it did"));
    }
    while (bytes && replay->size && !i2c_bus_read(bus, address, answer->data, answer->len)) {
        if (!wait_to_retry(session, step, deadline)) {
            return false;
        }
    }
    into_set_bytes(session, replay->answer, answer->data, answer->len);
    return bytes != NULL;
}

static const StepType steps[] = {
    {STEP("i2c_record", field_map, I2cArguments,
          "Runs until a matching request has passed on the I2C bus, and records it",
          .fields = record_keys),
     .parse = parse_record, .run = run_record, .needs_power = true, .waits = true},
    {STEP("i2c_change", field_map, I2cArguments, "Overwrites bytes on the I2C bus",
          .fields = change_keys),
     .parse = parse_change, .run = run_rule, .effect = STEP_ATTACKS},
    {STEP("i2c_drop", field_map, I2cArguments, "Keeps matching I2C requests from reaching the part",
          .fields = drop_keys),
     .parse = parse_drop, .run = run_rule, .effect = STEP_ATTACKS},
    {STEP("i2c_release", field_part, I2cPattern, "Ends the changes and drops for this address"),
     .run = run_release},
    {STEP("i2c_replay", field_map, I2cArguments,
          "Writes to and reads from a part, as a second I2C master", .fields = replay_keys),
     .parse = parse_replay, .run = run_replay, .needs_power = true, .waits = true,
     .effect = STEP_ATTACKS},
    {.run = NULL},
};

const Feature i2c_feature = {.steps = (const StepType *const[]){steps, NULL}};
