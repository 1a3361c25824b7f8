/* The bytes that a step sends to a device, and those that it gets back. */
#ifndef SCENARIO_PAYLOAD_H
#define SCENARIO_PAYLOAD_H

#include "emulator/scenario/arguments.h"

typedef struct {
    GBytes *bytes;
    const Expr *from;
} Payload;

#define PAYLOAD_KEYS(Arguments, ...)                                                               \
    FIELD("bytes", field_hex, Arguments, payload.bytes, "Bytes in hex", __VA_ARGS__),              \
        FIELD("from", field_bytes_expression, Arguments, payload.from,                             \
              "An expression for the bytes, or for those after `bytes`")

static inline bool payload_is_given(const Payload *payload)
{
    return payload->bytes || payload->from;
}
/* NULL if the trial has ended, as it has if there are more than `limit`. */
GBytes *payload_bytes(Session *session, const Payload *payload, size_t limit);

/* What a step does with the bytes that it gets. */
typedef struct {
    Into into;
    GBytes *bytes;
    Pattern *pattern;
} Reply;

#define REPLY_KEYS(Arguments)                                                                      \
    FIELD("into", field_bytes_variable, Arguments, reply.into, "The variable for the bytes"),      \
        FIELD("equals", field_hex, Arguments, reply.bytes, "The bytes that are expected, in hex"), \
        FIELD("matches", field_pattern, Arguments, reply.pattern,                                  \
              "A pattern that the bytes must contain")

bool reply_take(Session *session, const Reply *reply, const void *bytes, size_t size);
bool bytes_match(Pattern *pattern, const void *bytes, size_t size);
/* For a message. */
char *bytes_show(const void *bytes, size_t size);

#endif
