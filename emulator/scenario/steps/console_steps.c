/* expect, never and send. */
#include <string.h>

#include "emulator/scenario/steps/arguments.h"

typedef struct {
    Pattern *pattern;
    uint32_t *variables; /* one for each named group */
} PatternArguments;

static bool parse_pattern(Plan *plan, const Node *value, void *arguments, GError **error)
{
    return argument_pattern(plan, value, &((PatternArguments *)arguments)->pattern, error);
}

static bool parse_expect(Plan *plan, const Node *value, void *arguments, GError **error)
{
    PatternArguments *expect = arguments;

    if (!parse_pattern(plan, value, expect, error)) {
        return false;
    }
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

static bool parse_piece(Plan *plan, const Node *node, Piece *piece, GError **error)
{
    const Node *from = NULL;

    if (node->kind == NODE_MAP) {
        return node_take_keys(node, (const char *[]){"from", NULL}, 1, &from, error) &&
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

const StepType step_expect = {"expect",   sizeof(PatternArguments), parse_expect,
                              run_expect, .needs_power = true,      .waits = true};
const StepType step_never = {"never", sizeof(PatternArguments), parse_pattern, .run = run_never};
const StepType step_send = {"send",   sizeof(SendArguments), parse_send,
                            run_send, .needs_power = true,   .effect = STEP_ACTS};
