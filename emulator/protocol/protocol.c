/* The fields of each message. */
#include "emulator/protocol/protocol.h"

#include <string.h>

#include "emulator/protocol/transport.h"
#include "emulator/protocol/wire_types.h"
#include "emulator/result/result.h"

#define ROW(type, member) FIELD(#member, field_##type, Message, member, NULL)
#define TABLE(...) ((const Field[]){__VA_ARGS__, {0}})
#define PLAIN(member) TABLE(ROW(plain, member))

static const Field number[] = {ROW(count, number), {0}};
static const Field text[] = {ROW(text, text), {0}};
static const Field bytes[] = {ROW(span, bytes), {0}};
static const Field named_bytes[] = {ROW(text, file.path), ROW(span, file.bytes), {0}};
static const Field serial[] = {ROW(count, serial.port), ROW(span, serial.bytes), {0}};

static const Field scenario[] = {
    ROW(text, scenario.path),           ROW(text, scenario.text),
    ROW(overrides, scenario.overrides), ROW(bytes, scenario.stored_state),
    ROW(truth, scenario.ignores_sram),  {0},
};

static const Field memory[] = {
    ROW(count, memory.via),
    ROW(count, memory.address),
    ROW(count, memory.size),
    ROW(span, memory.bytes),
    {0},
};

static const Field description[] = {
    ROW(text, description.machine),
    ROW(text, description.title),
    ROW(text, description.goal),
    ROW(text, description.header),
    ROW(strv, description.steps),
    ROW(strv, description.leds),
    ROW(strv, description.buttons),
    ROW(regions, description.regions),
    ROW(count, description.chip),
    ROW(count, description.nominal_mv),
    ROW(count, description.resets_below_mv),
    ROW(truth, description.has_memory_bus),
    ROW(text, description.seed_pattern),
    ROW(strv, description.displays),
    ROW(strv, description.led_parts),
    ROW(strv, description.button_parts),
    {0},
};

const RequestFields request_fields[REQUEST_KINDS + 1] = {
    [REQUEST_OPEN] = {scenario, NULL},
    [REQUEST_BEGIN_RUN] = {TABLE(ROW(count, run.span), ROW(count, run.boots), ROW(text, run.until),
                                 ROW(truth, run.is_slice), ROW(truth, run.takes_turns),
                                 ROW(truth, run.is_controlled)),
                           number},
    [REQUEST_RUN] = {NULL, number},
    [REQUEST_SEND] = {serial, number}, /* how many bytes are waiting */
    [REQUEST_OPEN_PORT] = {text, number},
    [REQUEST_STEPS] = {text, TABLE(ROW(texts, results.names), ROW(records, results.values))},
    [REQUEST_VARIABLE] = {text, text},
    [REQUEST_POWER_CYCLE] = {number, NULL},
    [REQUEST_SAVE] = {NULL, number},
    [REQUEST_RESTORE] = {number, NULL},
    [REQUEST_FORGET] = {number, NULL},
    [REQUEST_STATS] = {NULL, TABLE(ROW(plain, stats.totals), ROW(text, stats.counters))},
    [REQUEST_FINDINGS] = {NULL, TABLE(ROW(texts, findings.lines), ROW(texts, findings.copies))},
    [REQUEST_SHUT_DOWN] = {NULL, bytes}, /* the state to store */
    [REQUEST_RECYCLE] = {NULL, number},  /* whether it can now open another board */
    [REQUEST_DESCRIBE] = {NULL, description},
    [REQUEST_STATE] = {NULL, PLAIN(state)},
    [REQUEST_CELLS] = {PLAIN(cells), bytes},
    [REQUEST_CELL] = {number, PLAIN(cell)},
    [REQUEST_DISPLAY] = {text, TABLE(ROW(count, display.width), ROW(count, display.height),
                                     ROW(span, display.dots), ROW(text, display.text))},
    [REQUEST_BEGIN] = {text, text},
    [REQUEST_ADVANCE] = {number, number}, /* a span; whether the step is done */
    [REQUEST_SYMBOL] = {text, PLAIN(symbol)},
    [REQUEST_READ] = {memory, bytes},
    [REQUEST_WRITE] = {memory, NULL},
    [REQUEST_REGISTERS] = {NULL, PLAIN(registers)},
    [REQUEST_SET_REGISTER] = {PLAIN(cpu_register), NULL},
    [REQUEST_DRIVE_PIN] = {TABLE(ROW(text, pin.name), ROW(count, pin.level)), NULL},
    [REQUEST_READ_PIN] = {text, number},
    [REQUEST_ATTACH] = {number, NULL}, /* 0 detaches */
    [REQUEST_RESUME] = {number, NULL},
    [REQUEST_HALT_STATUS] = {NULL, TABLE(ROW(count, halt.cause), ROW(count, halt.watch_kind),
                                         ROW(count, halt.watch_address), ROW(text, halt.message))},
    [REQUEST_BREAKPOINT] = {PLAIN(breakpoint), NULL},
    [REQUEST_RECORD] = {PLAIN(recordings), NULL},
    [REQUEST_SCENARIO] = {scenario, NULL},
    [REQUEST_JOIN] = {scenario, NULL},
    [REQUEST_TRIALS] = {PLAIN(trials), NULL},
    [REQUEST_COUNT_FAULTS] = {number, number}, /* a point; its trials */
    [REQUEST_DEBUG_TRIAL] = {PLAIN(trials), number},
    [REQUEST_CONTINUE_TRIAL] = {number, number}, /* whether to halt where a fault strikes */
    [REQUEST_FILE] = {TABLE(ROW(text, file.error), ROW(span, file.bytes)), NULL},
};

const Field *const reply_fields[REPLY_KINDS] = {
    [REPLY_ERROR] = TABLE(ROW(count, error.kind), ROW(text, error.text)),
    [REPLY_OUTPUT] = serial,
    [REPLY_LOG] = TABLE(ROW(text, log.line), ROW(text, log.code), ROW(text, log.option),
                        ROW(text, log.value)),
    [REPLY_EVENTS] =
        TABLE(ROW(count, event.kind), ROW(count, event.nanoseconds), ROW(count, event.supply_mv),
              ROW(text, event.text), ROW(span, event.bytes), ROW(truth, event.is_answered)),
    [REPLY_NEEDS_FILE] = TABLE(ROW(text, file.path), ROW(count, file.limit)),
    [REPLY_SAVES_FILE] = named_bytes,
    [REPLY_CALLS_PART] = named_bytes,
};

const Field signal_change_fields[] = {{"change", &field_plain, .size = sizeof(SignalChange)}, {0}};
const Field captured_packet_fields[] = {
    FIELD("link", field_count, CapturedPacket, link, NULL),
    FIELD("when", field_plain, CapturedPacket, when, NULL),
    FIELD("bytes", field_span, CapturedPacket, bytes, NULL),
    {0},
};

bool message_send_fields(int socket, uint64_t kind, const Field *fields, const Message *body)
{
    static const Message zeros;
    g_autoptr(GByteArray) message = g_byte_array_new();

    put_number(message, kind);
    if (fields) {
        fields_put(message, fields, body ? body : &zeros);
    }
    return message_send(socket, message);
}

void message_take(Reader *reader, const Field *fields, Message *message)
{
    message_clear(message);
    message->taken = fields;
    if (fields) {
        fields_take(reader, fields, message);
    }
}

void message_clear(Message *message)
{
    if (message->taken) {
        fields_clear(message->taken, message);
    }
    memset(message, 0, sizeof *message);
}
