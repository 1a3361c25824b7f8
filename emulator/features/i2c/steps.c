/* i2c_record, i2c_change, i2c_drop, i2c_release and i2c_replay: an attacker on the I2C bus. */
#include <string.h>

#include "emulator/hw/i2c_tap.h"
#include "emulator/scenario/steps/arguments.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"

/* How often a second master tries a part that is busy, or a bus that is taken. */
#define RETRY_TIME (250 * VTIME_US)

enum { MOST_BYTES_READ = 4096 };

typedef struct {
    bool is_given;
    uint32_t index;
} Into;

typedef struct {
    I2cRule rule; /* but for its bytes */
    GBytes *bytes;
    const Expr *from;
    Into request, answer, traffic;
    uint32_t size;
    bool must_be_refused;
} I2cArguments;

static bool take_count(Plan *plan, const Node *node, uint32_t least, uint32_t most, uint32_t *count,
                       GError **error)
{
    const char *text = node ? plan_text(plan, node, error) : NULL;
    uint64_t value = *count;

    if (node && (!text || !parse_count(text, least, most, &value, error))) {
        return text && node_blame(node, error);
    }
    *count = (uint32_t)value;
    return true;
}

static bool take_address(Plan *plan, const Node *node, I2cPattern *pattern, GError **error)
{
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
    pattern->address = (uint8_t)address;
    return true;
}

/* Hex digits, with x for any digit. */
static bool take_pattern(Plan *plan, const Node *node, I2cPattern *pattern, GError **error)
{
    const char *text = node ? plan_text(plan, node, error) : "";
    const char *at = text;
    uint32_t digits = 0;

    for (; at && *at && digits < 2 * I2C_TAP_PATTERN_BYTES; at++) {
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
    return at && ((!*at && digits % 2 == 0) ||
                  node_error(node, error,
                             "'%.40s' is not up to %d pairs of hex digits, with x for any digit",
                             text, I2C_TAP_PATTERN_BYTES));
}

static bool take_into(Plan *plan, const Node *node, Into *into, GError **error)
{
    into->is_given = node != NULL;
    return !node || argument_variable(plan, node, VALUE_BYTES, &into->index, error);
}

static bool take_bytes_to_send(Plan *plan, const Node *bytes, const Node *from, I2cArguments *step,
                               GError **error)
{
    const GString *hex = bytes ? plan_scalar(plan, bytes, error) : NULL;

    if (from &&
        !argument_expression(plan, from, BIT(VALUE_BYTES) | BIT(VALUE_HEX), &step->from, error)) {
        return false;
    }
    if (!bytes) {
        return true;
    }
    step->bytes =
        hex ? plan_own(plan, text_unhex(hex->str, hex->len), (GDestroyNotify)g_bytes_unref) : NULL;
    return hex &&
           ((step->bytes && g_bytes_get_size(step->bytes)) ||
            node_error(bytes, error,
                       "'%.40s' is not pairs of hex digits; a variable's bytes go after 'from'",
                       hex->str));
}

static bool parse_record(Plan *plan, const Node *value, void *arguments, GError **error)
{
    enum { ADDRESS, WHEN, REQUEST, ANSWER, SIZE, TRAFFIC, KEYS };
    static const char *const known[] = {"address", "when",    "request", "answer",
                                        "size",    "traffic", NULL};
    const Node *keys[KEYS] = {0};
    I2cArguments *step = arguments;

    if (!node_take_keys(value, known, 1, keys, error)) {
        return false;
    }
    if (keys[SIZE] && !keys[ANSWER]) {
        return node_error(keys[SIZE], error, "'size' is that of the 'answer', which is missing");
    }
    if (!keys[WHEN] && !keys[REQUEST] && !keys[ANSWER] && !keys[TRAFFIC]) {
        return node_error(value, error, "give 'when', 'request', 'answer' or 'traffic'");
    }
    return take_address(plan, keys[ADDRESS], &step->rule.pattern, error) &&
           take_pattern(plan, keys[WHEN], &step->rule.pattern, error) &&
           take_count(plan, keys[SIZE], 1, MOST_BYTES_READ, &step->size, error) &&
           take_into(plan, keys[REQUEST], &step->request, error) &&
           take_into(plan, keys[ANSWER], &step->answer, error) &&
           take_into(plan, keys[TRAFFIC], &step->traffic, error);
}

/* The keys that i2c_change and i2c_drop start with. */
enum { RULE_ADDRESS, RULE_WHEN, RULE_TIMES, RULE_KEYS };

static bool take_rule(Plan *plan, const Node **keys, I2cRule *rule, GError **error)
{
    rule->times = I2C_EVERY_TIME;
    return take_address(plan, keys[RULE_ADDRESS], &rule->pattern, error) &&
           take_pattern(plan, keys[RULE_WHEN], &rule->pattern, error) &&
           take_count(plan, keys[RULE_TIMES], 1, INT32_MAX, &rule->times, error);
}

static bool parse_change(Plan *plan, const Node *value, void *arguments, GError **error)
{
    enum { IN = RULE_KEYS, AT, BYTES, FROM, KEYS };
    static const char *const known[] = {"address", "when",  "times", "in",
                                        "at",      "bytes", "from",  NULL};
    static const char *const sides[] = {
        [I2C_CHANGE_REQUEST] = "request", [I2C_CHANGE_ANSWER] = "answer", NULL};
    const Node *keys[KEYS] = {0};
    I2cArguments *step = arguments;
    uint32_t side = 0;

    if (!node_take_keys(value, known, 1, keys, error)) {
        return false;
    }
    if (!keys[IN] || (!keys[BYTES] && !keys[FROM])) {
        return node_error(value, error,
                          "give 'in: request' or 'in: answer', and 'bytes' or 'from' to put there");
    }
    if (!argument_choice(plan, keys[IN], sides, "side", &side, error)) {
        return false;
    }
    step->rule.action = side;
    return take_rule(plan, keys, &step->rule, error) &&
           take_count(plan, keys[AT], 0, UINT16_MAX, &step->rule.at, error) &&
           take_bytes_to_send(plan, keys[BYTES], keys[FROM], step, error) &&
           (!step->bytes || g_bytes_get_size(step->bytes) <= I2C_TAP_CHANGED_BYTES ||
            node_error(value, error, "a change has up to %d bytes", I2C_TAP_CHANGED_BYTES));
}

static bool parse_drop(Plan *plan, const Node *value, void *arguments, GError **error)
{
    static const char *const known[] = {"address", "when", "times", NULL};
    const Node *keys[RULE_KEYS] = {0};
    I2cArguments *step = arguments;

    if (!node_take_keys(value, known, 1, keys, error)) {
        return false;
    }
    step->rule.action = keys[RULE_WHEN] ? I2C_DROP_REQUEST : I2C_CUT_OFF;
    return take_rule(plan, keys, &step->rule, error);
}

static bool parse_release(Plan *plan, const Node *value, void *arguments, GError **error)
{
    return take_address(plan, value, &((I2cArguments *)arguments)->rule.pattern, error);
}

static bool parse_replay(Plan *plan, const Node *value, void *arguments, GError **error)
{
    enum { ADDRESS, BYTES, FROM, ANSWER, SIZE, REFUSED, KEYS };
    static const char *const known[] = {"address", "bytes",   "from", "answer",
                                        "size",    "refused", NULL};
    static const char *const truths[] = {"false", "true", NULL};
    const Node *keys[KEYS] = {0};
    I2cArguments *step = arguments;
    uint32_t refused = 0;

    if (!node_take_keys(value, known, 1, keys, error) ||
        (keys[REFUSED] &&
         !argument_choice(plan, keys[REFUSED], truths, "answer", &refused, error))) {
        return false;
    }
    if (!keys[ANSWER] != !keys[SIZE] || (refused && keys[ANSWER])) {
        return node_error(value, error, "'answer' and 'size' go together, and not with 'refused'");
    }
    step->must_be_refused = refused;
    return take_address(plan, keys[ADDRESS], &step->rule.pattern, error) &&
           take_bytes_to_send(plan, keys[BYTES], keys[FROM], step, error) &&
           take_count(plan, keys[SIZE], 1, MOST_BYTES_READ, &step->size, error) &&
           take_into(plan, keys[ANSWER], &step->answer, error);
}

static Device *bus_of(Session *session)
{
    return &session->board->devices[machine_i2c_bus(session->board->machine)];
}

static void put_into(Session *session, Into into, const GByteArray *bytes)
{
    if (into.is_given) {
        values_set(session->state.variables, into.index,
                   value_data(VALUE_BYTES, bytes->data, bytes->len));
    }
}

static bool script_error(Session *session, const char *format, int limit)
{
    g_autoptr(GError) error = NULL;

    error_raise(&error, ERROR_BAD_INPUT, format, limit);
    return session_script_error(session, error);
}

static bool await_request(Session *session, const Step *step)
{
    const I2cArguments *wanted = step->arguments;
    const I2cPattern *pattern = &wanted->rule.pattern;
    const VTime deadline = session_after(session, step->within);
    g_autoptr(GByteArray) request = g_byte_array_new();
    g_autoptr(GByteArray) answer = g_byte_array_new();

    while (!i2c_tap_claim(i2c_bus_tap(bus_of(session)), pattern, request,
                          wanted->answer.is_given ? answer : NULL, wanted->size)) {
        const Outcome outcome = session->board->state.now < deadline
                                    ? session_wait(session, deadline, HAPPENED_I2C_STOP)
                                    : OUTCOME_TIME_UP;

        if (outcome != OUTCOME_HAPPENED) {
            return session_fail_with(
                session,
                g_strdup_printf("such a request to 0x%02x%s", pattern->address,
                                wanted->answer.is_given ? ", and its answer" : ""),
                outcome, step->within);
        }
    }
    put_into(session, wanted->request, request);
    put_into(session, wanted->answer, answer);
    return true;
}

static bool run_record(Session *session, const Step *step)
{
    const I2cArguments *wanted = step->arguments;
    const I2cTap *tap = i2c_bus_tap(bus_of(session));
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
    put_into(session, wanted->traffic, traffic);
    return true;
}

static void append(GByteArray *to, GBytes *bytes)
{
    if (bytes) {
        g_byte_array_append(to, g_bytes_get_data(bytes, NULL), (guint)g_bytes_get_size(bytes));
    }
}

/* Those of `bytes`, and then those of `from`. NULL if the trial has ended. */
static GByteArray *bytes_to_send(Session *session, const I2cArguments *step)
{
    g_auto(Value) value = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) computed = NULL;
    GByteArray *bytes = NULL;

    if (step->from && !expression_value(session, step->from, &value)) {
        return NULL;
    }
    computed = step->from ? value_to_bytes(&value, &error) : NULL;
    if (error) {
        session_script_error(session, error);
        return NULL;
    }
    bytes = g_byte_array_sized_new(1);
    append(bytes, step->bytes);
    append(bytes, computed);
    return bytes;
}

static bool run_rule(Session *session, const Step *step)
{
    const I2cArguments *arguments = step->arguments;
    g_autoptr(GByteArray) bytes = bytes_to_send(session, arguments);
    I2cRule rule = arguments->rule;

    if (!bytes) {
        return false;
    }
    if (bytes->len > sizeof rule.bytes) {
        return script_error(session, "a change has up to %d bytes", I2C_TAP_CHANGED_BYTES);
    }
    rule.line = step->line;
    rule.size = bytes->len;
    memcpy(rule.bytes, bytes->data, rule.size);
    return i2c_tap_add_rule(i2c_bus_tap(bus_of(session)), &rule) ||
           script_error(session, "%d changes and drops are in force already; i2c_release ends them",
                        I2C_TAP_RULES);
}

static bool run_release(Session *session, const Step *step)
{
    i2c_tap_remove_rules(i2c_bus_tap(bus_of(session)),
                         ((const I2cArguments *)step->arguments)->rule.pattern.address);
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
                        i2c_bus_is_taken(bus_of(session)) ? "the board's master had the bus"
                                                          : "it did not,",
                        format_duration(step->within).text));
}

static bool run_replay(Session *session, const Step *step)
{
    const I2cArguments *replay = step->arguments;
    const uint8_t address = replay->rule.pattern.address;
    const VTime deadline = session_after(session, step->within);
    const bool writes = replay->bytes || replay->from || !replay->size;
    /* Address 0 is for waking, and no part takes it. */
    const bool is_tried_once = replay->must_be_refused || address == 0;
    Device *bus = bus_of(session);
    g_autoptr(GByteArray) bytes = bytes_to_send(session, replay);
    g_autoptr(GByteArray) answer = g_byte_array_set_size(g_byte_array_new(), replay->size);
    bool is_heard = false;

    while (bytes && writes) {
        const bool is_free = !i2c_bus_is_taken(bus);

        is_heard = i2c_bus_write(bus, address, bytes->data, bytes->len);
        if (is_heard || (is_free && is_tried_once)) {
            break;
        }
        if (!wait_to_retry(session, step, deadline)) {
            return false;
        }
    }
    if (is_heard && replay->must_be_refused) {
        return session_fail(session, g_strdup_printf("0x%02x not to acknowledge", address),
                            g_strdup("it did"));
    }
    while (bytes && replay->size && !i2c_bus_read(bus, address, answer->data, answer->len)) {
        if (!wait_to_retry(session, step, deadline)) {
            return false;
        }
    }
    put_into(session, replay->answer, answer);
    return bytes != NULL;
}

const StepType step_i2c_record = {"i2c_record", sizeof(I2cArguments), parse_record,
                                  run_record,   .needs_power = true,  .waits = true};
const StepType step_i2c_change = {"i2c_change", sizeof(I2cArguments), parse_change, .run = run_rule,
                                  .effect = STEP_ATTACKS};
const StepType step_i2c_drop = {"i2c_drop", sizeof(I2cArguments), parse_drop, .run = run_rule,
                                .effect = STEP_ATTACKS};
const StepType step_i2c_release = {"i2c_release", sizeof(I2cArguments), parse_release,
                                   .run = run_release};
const StepType step_i2c_replay = {
    "i2c_replay",        sizeof(I2cArguments), parse_replay,          run_replay,
    .needs_power = true, .waits = true,        .effect = STEP_ATTACKS};
