/* expect, never and send. */
#include <string.h>

#include "emulator/scenario/arguments.h"

typedef struct {
    Pattern *pattern;
    uint32_t *variables; /* one for each named group */
} PatternArguments;

static bool parse_expect(Plan *plan, const Node *value, void *arguments, GError **error)
{
    PatternArguments *expect = arguments;

    expect->variables =
        plan_own(plan, g_new(uint32_t, pattern_name_count(expect->pattern)), g_free);
    for (uint32_t i = 0; i < pattern_name_count(expect->pattern); i++) {
        if (!scope_declare(plan->variables, pattern_name(expect->pattern, i), VALUE_TEXT,
                           &expect->variables[i], error)) {
            return node_blame(value, error);
        }
    }
    return true;
}

static bool run_expect(Session *session, const Step *step)
{
    const PatternArguments *expect = step->arguments;
    Transcript *transcript = &session->state.transcript;
    Outcome outcome = OUTCOME_PAUSED;

    transcript_expect(transcript, expect->pattern);
    outcome = session_wait(session, session_after(session, step->within), 0);
    /* The text came in time, even if the silence after it does not. */
    if (outcome == OUTCOME_TIME_UP && transcript->expected.is_undecided) {
        outcome = session_wait(session, transcript->quiet_at, 0);
    }
    if (outcome != OUTCOME_MATCHED) {
        return session_fail_with(
            session, g_strdup_printf("the console to match '%s'", pattern_source(expect->pattern)),
            outcome, step->within);
    }
    if (transcript->text->len == 0) {
        return session_fail(session, g_strdup("text on the console"),
                            g_strdup("none yet, and the pattern matches without any"));
    }
    for (guint i = 0; i < transcript->captures->len; i++) {
        values_set(
            session->state.variables, expect->variables[i],
            (Value){.type = VALUE_TEXT, .data = g_bytes_ref(transcript->captures->pdata[i])});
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

typedef struct {
    const GString *text; /* or else: */
    const Expr *from;
} Piece;

typedef struct {
    Piece *pieces;
    uint32_t count;
} SendArguments;

static const Field piece_keys[] = {KEY(0, "from", "An expression", FIELD_REQUIRED), {0}};

static bool parse_piece(Plan *plan, const Node *node, Piece *piece, GError **error)
{
    const Node *from = NULL;

    if (node->kind == NODE_MAP) {
        return plan_read(plan, piece_keys, node, &from, error) &&
               argument_expression(plan, from, UINT32_MAX, &piece->from, error);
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

static bool send_bytes(Session *session, const char *bytes, size_t size)
{
    return board_console_send(session->board, bytes, size) ||
           session_fail(session, g_strdup("the guest to take its input"),
                        g_strdup("more than the limit of 16 MiB is waiting"));
}

static bool send_value(Session *session, const Expr *expr)
{
    g_auto(Value) value = {0};
    g_autofree char *spelt = NULL;
    size_t size = 0;

    if (!expression_value(session, expr, &value)) {
        return false;
    }
    if (value.type == VALUE_TEXT) {
        const char *text = value_chars(&value, &size);

        return send_bytes(session, text, size);
    }
    spelt = value_format(&value);
    return send_bytes(session, spelt, strlen(spelt));
}

static bool run_send(Session *session, const Step *step)
{
    const SendArguments *send = step->arguments;

    for (const Piece *piece = send->pieces; piece < send->pieces + send->count; piece++) {
        if (!(piece->text ? send_bytes(session, piece->text->str, piece->text->len)
                          : send_value(session, piece->from))) {
            return false;
        }
    }
    return true;
}

const StepType console_steps[] = {
    {STEP("expect", field_pattern, PatternArguments,
          "Runs until the console matches; named groups become variables"),
     .parse = parse_expect, .run = run_expect, .needs_power = true, .waits = true},
    {STEP("never", field_pattern, PatternArguments,
          "Fails if this pattern is printed from here on"),
     .run = run_never},
    {STEP("send", field_own, SendArguments, "Queues console input", FIELD_SEVERAL,
          .example = "TEXT", .fields = piece_keys),
     .parse = parse_send, .run = run_send, .needs_power = true, .effect = STEP_ACTS},
    {.run = NULL},
};
