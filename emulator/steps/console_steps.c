/* expect, never and send. */
#include <string.h>

#include "emulator/scenario/arguments.h"
#include "emulator/util/nearest_line.h"

typedef struct {
    SerialPort port;
    Pattern *pattern;
    uint32_t *variables; /* one for each named group */
} PatternArguments;

typedef struct {
    GBytes *bytes;
    uint32_t size;
    Into into;
} BytesArguments;

#define BYTES_KEY                                                                                  \
    FIELD("bytes", field_hex, BytesArguments, bytes, "The exact bytes to match, in hex")
static const Field never_keys[] = {BYTES_KEY, {0}};
static const Field expect_keys[] = {
    BYTES_KEY,
    FIELD("size", field_size, BytesArguments, size, "How many further bytes to capture"),
    FIELD("into", field_bytes_variable, BytesArguments, into,
          "The variable for the captured bytes"),
    {0},
};

static bool parse_bytes(Plan *plan, const Field *keys, const Node *value, PatternArguments *watch,
                        GError **error)
{
    BytesArguments given = {0};

    if (!plan_read(plan, keys, value, &given, error)) {
        return false;
    }
    if (!given.size && (!given.bytes || given.into.is_given)) {
        return node_error(value, error, "'%s' is missing", given.into.is_given ? "size" : "bytes");
    }
    watch->variables = plan_own(plan, g_memdup2(&given.into.index, sizeof(uint32_t)), g_free);
    watch->pattern =
        plan_own(plan, pattern_of_bytes(given.bytes, given.size, given.into.is_given, error),
                 (GDestroyNotify)pattern_free);
    return watch->pattern || node_blame(value, error);
}

static bool parse_watch(Plan *plan, const Field *keys, const Node *value, PatternArguments *watch,
                        GError **error)
{
    if (!(value->kind == NODE_MAP ? parse_bytes(plan, keys, value, watch, error)
                                  : argument_pattern(plan, value, &watch->pattern, error))) {
        return false;
    }
    pattern_set_port(watch->pattern, watch->port);
    return true;
}

static bool parse_never(Plan *plan, const Node *value, void *arguments, GError **error)
{
    return parse_watch(plan, never_keys, value, arguments, error);
}

static bool parse_expect(Plan *plan, const Node *value, void *arguments, GError **error)
{
    PatternArguments *expect = arguments;

    if (!parse_watch(plan, expect_keys, value, expect, error)) {
        return false;
    }
    return pattern_is_of_bytes(expect->pattern) ||
           argument_groups(plan, value, expect->pattern, &expect->variables, error);
}

static void add_nearest_line(Failure *failure, const char *unread, const char *wanted)
{
    g_autofree char *line = nearest_line(unread, wanted);

    if (line) {
        g_autofree char *seen = failure->seen;

        failure->seen = g_strconcat(seen, NEAREST_LINE "'", line, "'", NULL);
    }
}

static bool fail_to_match(Session *session, const Step *step, const char *port, Outcome outcome)
{
    const PatternArguments *expect = step->arguments;
    const Transcript *transcript = &session->state.transcript;
    const GString *text = transcript_text(transcript, expect->pattern);
    const size_t unread = transcript_unread(transcript, expect->pattern);
    const char *source = pattern_source(expect->pattern);

    if (pattern_is_of_bytes(expect->pattern)) {
        session->state.marks.missed_reply = unread < text->len;
        return session_fail_with(session, g_strdup_printf("%s on %s", source, port), outcome,
                                 step->within);
    }
    session->state.marks.missed_reply =
        expect->port.name && unread + strspn(text->str + unread, " \n") < text->len;
    session_fail_with(session, g_strdup_printf("%s to match '%s'", port, source), outcome,
                      step->within);
    if (outcome == OUTCOME_TIME_UP && !session->hides_failure) {
        add_nearest_line(&session->failure, text->str + unread, source);
    }
    return false;
}

static bool run_expect(Session *session, const Step *step)
{
    const PatternArguments *expect = step->arguments;
    const char *port = expect->port.name ? expect->port.name : "the console";
    const ValueType type = pattern_is_of_bytes(expect->pattern) ? VALUE_BYTES : VALUE_TEXT;
    Transcript *transcript = &session->state.transcript;
    Outcome outcome = OUTCOME_PAUSED;

    transcript_expect(transcript, expect->pattern);
    outcome = session_wait(session, session_after(session, step->within), 0);
    /* The text came in time, even if the silence after it does not. */
    if (outcome == OUTCOME_TIME_UP && transcript->expected.is_undecided && type == VALUE_TEXT) {
        outcome = session_wait(session, transcript->quiet_at, 0);
    }
    if (outcome != OUTCOME_MATCHED) {
        return fail_to_match(session, step, port, outcome);
    }
    if (transcript_text(transcript, expect->pattern)->len == 0) {
        return session_fail(session, g_strdup_printf("text on %s", port),
                            g_strdup("none yet, and the pattern matches without any"));
    }
    for (guint i = 0; i < transcript->captures->len; i++) {
        values_set(session->state.variables, expect->variables[i],
                   (Value){.type = type, .data = g_bytes_ref(transcript->captures->pdata[i])});
    }
    transcript_expect(transcript, NULL);
    return true;
}

static bool run_never(Session *session, const Step *step)
{
    const PatternArguments *never = step->arguments;

    transcript_forbid(&session->state.transcript, never->pattern, step->line);
    return true;
}

/* Only one is set. */
typedef struct {
    const GString *text;
    GBytes *bytes;
    const Expr *from, *bytes_from;
} Piece;

typedef struct {
    SerialPort port;
    Piece *pieces;
    uint32_t count;
} SendArguments;

static bool read_any_expression(FieldSource *source, G_GNUC_UNUSED const Field *field,
                                const Node *node, void *value, GError **error)
{
    return argument_expression(plan_of(source), node, UINT32_MAX, value, error);
}

static const FieldType any_expression = {.read = read_any_expression};

static const Field piece_keys[] = {
    FIELD("bytes", field_hex, Piece, bytes, "Exactly these bytes, in hex"),
    FIELD("from", any_expression, Piece, from,
          "An expression whose value is sent as text, with bytes in hex"),
    FIELD("bytes_from", field_bytes_expression, Piece, bytes_from,
          "An expression whose bytes are sent unchanged"),
    {0},
};

static bool parse_piece(Plan *plan, const Node *node, Piece *piece, GError **error)
{
    if (node->kind == NODE_MAP) {
        return plan_read(plan, piece_keys, node, piece, error) &&
               (node_pairs(node) == 1 ||
                node_error(node, error,
                           "give one of 'bytes', 'from' and 'bytes_from'; a list joins several"));
    }
    piece->text = plan_scalar(plan, node, error);
    return piece->text != NULL;
}

static bool parse_send(Plan *plan, const Node *value, void *arguments, GError **error)
{
    SendArguments *send = arguments;

    send->pieces = plan_own(plan, g_new0(Piece, node_list_length(value)), g_free);
    for (; send->count < node_list_length(value); send->count++) {
        if (!parse_piece(plan, node_list_item(value, send->count), &send->pieces[send->count],
                         error)) {
            return false;
        }
    }
    return true;
}

static bool send_bytes(Session *session, uint32_t port, const void *bytes, size_t size)
{
    return board_port_send(session->board, port, bytes, size) ||
           session_fail(session, g_strdup("the guest to take its input"),
                        g_strdup("more than the limit of 16 MiB is waiting"));
}

static bool send_value(Session *session, uint32_t port, const Expr *expr)
{
    g_auto(Value) value = {0};
    g_autofree char *formatted = NULL;
    size_t size = 0;

    if (!expression_value(session, expr, &value)) {
        return false;
    }
    if (value.type == VALUE_TEXT) {
        const char *text = value_chars(&value, &size);

        return send_bytes(session, port, text, size);
    }
    formatted = value_format(&value);
    return send_bytes(session, port, formatted, strlen(formatted));
}

static bool send_piece(Session *session, uint32_t port, const Piece *piece)
{
    g_autoptr(GBytes) bytes = NULL;

    if (piece->text) {
        return send_bytes(session, port, piece->text->str, piece->text->len);
    }
    if (piece->from) {
        return send_value(session, port, piece->from);
    }
    bytes = piece->bytes ? g_bytes_ref(piece->bytes) : expression_bytes(session, piece->bytes_from);
    return bytes &&
           send_bytes(session, port, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static bool run_send(Session *session, const Step *step)
{
    const SendArguments *send = step->arguments;

    for (const Piece *piece = send->pieces; piece < send->pieces + send->count; piece++) {
        if (!send_piece(session, send->port.index, piece)) {
            return false;
        }
    }
    return true;
}

const StepType console_steps[] = {
    {STEP("expect", field_own, PatternArguments,
          "Runs until the console matches; named groups become variables", .example = "REGEX",
          .fields = expect_keys),
     .parse = parse_expect, .run = run_expect, .needs_power = true, .waits = true,
     .takes_port = true},
    {STEP("never", field_own, PatternArguments, "Fails if this pattern is printed from here on",
          .example = "REGEX", .fields = never_keys),
     .parse = parse_never, .run = run_never, .takes_port = true},
    {STEP("send", field_own, SendArguments, "Queues input for the console", FIELD_SEVERAL,
          .example = "TEXT", .fields = piece_keys),
     .parse = parse_send, .run = run_send, .needs_power = true, .takes_port = true,
     .effect = STEP_ACTS},
    {.run = NULL},
};
