#include "emulator/features/inspect/trace.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/hw/bus.h"

enum { CODE_SLOTS = 1 << 15, DATA_SLOTS = 1 << 16, DEEPEST_INDENT = 32 };
enum { COUNT_WIDTH = 10, CHUNK = 96 << 10 };

/* Looking a text up is slow, so each is kept until another needs its slot. */
typedef struct {
    uint64_t key;
    char *text; /* NULL in an empty slot */
    uint32_t length;
    uint32_t block_after; /* of an instruction */
} Cached;

struct Trace {
    uint32_t kinds;
    void (*put)(const char *lines, size_t size);
    uint64_t count; /* the board's, at the latest instruction */
    bool is_muted;
    uint64_t count_when_muted;
    struct {
        uint64_t count;
        char text[24]; /* ends with a space */
        size_t length;
    } shown;
    size_t filled;
    char lines[CHUNK];
    Cached instructions[CODE_SLOTS], places[CODE_SLOTS], data[DATA_SLOTS];
    /* The state of a conditional block by its next address, where it outlasts any interrupt. */
    struct {
        uint32_t pc, block;
    } blocks[CODE_SLOTS];
};

Trace *trace_new(uint32_t kinds, void (*put)(const char *lines, size_t size))
{
    Trace *trace = g_new0(Trace, 1);

    trace->kinds = kinds;
    trace->put = put;
    return trace;
}

static void forget(Cached *slots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_clear_pointer(&slots[i].text, g_free);
    }
}

void trace_forget_code(Trace *trace)
{
    forget(trace->instructions, CODE_SLOTS);
    forget(trace->places, CODE_SLOTS);
    forget(trace->data, DATA_SLOTS);
    memset(trace->blocks, 0, sizeof trace->blocks);
}

void trace_mute(Trace *trace, bool is_muted)
{
    if (trace) {
        trace->is_muted = is_muted;
        trace->count = trace->count_when_muted = is_muted ? trace->count : trace->count_when_muted;
    }
}

void trace_flush(Trace *trace)
{
    const size_t size = trace->filled;

    trace->filled = 0;
    if (size) {
        trace->put(trace->lines, size);
    }
}

static bool lacks(const Cached *slot, uint64_t key)
{
    return slot->key != key || !slot->text;
}

static void keep(Cached *slot, uint64_t key, char *text)
{
    g_free(slot->text);
    *slot = (Cached){key, text, .length = (uint32_t)strlen(text)};
}

static void put_part(Trace *trace, const char *text, size_t length)
{
    if (G_UNLIKELY(trace->filled + length > CHUNK)) {
        trace_flush(trace);
    }
    if (G_UNLIKELY(length > CHUNK)) {
        trace->put(text, length);
    } else {
        memcpy(trace->lines + trace->filled, text, length);
        trace->filled += length;
    }
}

/* The count is formatted once for each thousand. */
static void start_line(Trace *trace)
{
    const uint64_t rest = trace->count % 1000;

    if (trace->shown.count < 1000 || trace->count / 1000 != trace->shown.count / 1000) {
        trace->shown.length = (size_t)g_snprintf(trace->shown.text, sizeof trace->shown.text,
                                                 "%*" PRIu64 " ", COUNT_WIDTH, trace->count);
    }
    if (trace->filled + sizeof trace->shown.text > CHUNK) {
        trace_flush(trace);
    }
    memcpy(trace->lines + trace->filled, trace->shown.text, sizeof trace->shown.text);
    trace->filled += trace->shown.length;
    trace->shown.count = trace->count;
    if (trace->count >= 1000) {
        char *const end = trace->lines + trace->filled - 1;

        end[-1] = (char)('0' + rest % 10);
        end[-2] = (char)('0' + rest / 10 % 10);
        end[-3] = (char)('0' + rest / 100);
    }
}

static const Cached *place_of(const Inspector *inspector, uint32_t pc)
{
    Cached *slot = &inspector->trace->places[pc / 2 % CODE_SLOTS];

    if (lacks(slot, pc)) {
        keep(slot, pc, naming_code(inspector->session, pc));
    }
    return slot;
}

/* All of its line but the count, and whether it was skipped. */
static const Cached *text_of(const Inspector *inspector, const RetiredInstruction *instruction,
                             uint32_t size)
{
    Trace *trace = inspector->trace;
    const uint32_t pc = instruction->pc;
    const uint32_t index = pc / 2 % CODE_SLOTS;
    const uint32_t block = trace->blocks[index].pc == pc ? trace->blocks[index].block : 0;
    /* The slot tells the low bits of the address. */
    const uint64_t key = (uint64_t)instruction->code << 32 | (pc & ~UINT32_C(0xff00)) | block << 8;
    Cached *slot = &trace->instructions[index];

    if (lacks(slot, key)) {
        g_autofree char *text = inspector->instructions->format(pc, instruction->code, block);

        keep(slot, key,
             g_strdup_printf("%08x  %-36s %s\n", pc, text, place_of(inspector, pc)->text));
        slot->block_after =
            instruction_block_after(inspector->instructions, instruction->code, block);
    }
    trace->blocks[(pc + size) / 2 % CODE_SLOTS].pc = pc + size;
    trace->blocks[(pc + size) / 2 % CODE_SLOTS].block = slot->block_after;
    return slot;
}

/* The end of its line. */
static char *name_data(const Inspector *inspector, uint32_t address)
{
    Board *board = inspector->session->board;
    const Image *image = naming_image(inspector->session, inspector->pc);
    Datum datum = {0};

    if (machine_has_register(board->machine, address)) {
        g_autofree char *name = g_strdup(bus_register_name(board, address).text);

        return g_strconcat("  ", g_strdelimit(name, " ", '\0'), "\n", NULL);
    }
    if (image && image->symbols) {
        datum.variable = variable_global(image->symbols, address);
    }
    if (datum.variable.name) {
        g_autofree char *name = naming_datum(inspector->session, &datum, address);

        return g_strconcat("  ", name, "\n", NULL);
    }
    return g_strdup("\n");
}

static void write_hex(char *to, uint32_t value, uint32_t digits)
{
    for (uint32_t i = digits; i-- > 0; value >>= 4) {
        to[i] = "0123456789abcdef"[value & 15];
    }
}

void trace_access(const Inspector *inspector, const CpuAccess *access)
{
    enum { ADDRESS_AT = 6, VALUE_AT = 17 };
    Trace *trace = inspector->trace;
    Cached *name = &trace->data[(access->address ^ access->address >> 15) % DATA_SLOTS];
    char text[] = "read  00000000 = 00000000";

    if (!(trace->kinds & BIT(TRACE_MEMORY)) || trace->is_muted) {
        return;
    }
    if (lacks(name, access->address)) {
        keep(name, access->address, name_data(inspector, access->address));
    }
    if (access->is_store) {
        memcpy(text, "write ", ADDRESS_AT); // NOLINT(bugprone-not-null-terminated-result)
    }
    write_hex(text + ADDRESS_AT, access->address, 8);
    write_hex(text + VALUE_AT, access->value, 2 * access->size);
    start_line(trace);
    put_part(trace, text, VALUE_AT + 2 * access->size);
    put_part(trace, name->text, name->length);
}

static void put_call(const Inspector *inspector, uint32_t depth, const char *what, uint32_t pc)
{
    Trace *trace = inspector->trace;

    if (trace->kinds & BIT(TRACE_CALLS) && !trace->is_muted) {
        const Cached *place = place_of(inspector, pc);

        start_line(trace);
        for (uint32_t i = 0; i < MIN(depth - 1, DEEPEST_INDENT); i++) {
            put_part(trace, "  ", 2);
        }
        put_part(trace, what, strlen(what));
        put_part(trace, " ", 1);
        put_part(trace, place->text, place->length);
        put_part(trace, "\n", 1);
    }
}

static void put_instruction(Trace *trace, const Cached *line, bool was_skipped)
{
    static const char skipped[] = ", skipped\n";

    if (!trace->is_muted) {
        start_line(trace);
        put_part(trace, line->text, line->length - was_skipped);
        if (was_skipped) {
            put_part(trace, skipped, sizeof skipped - 1);
        }
    }
}

void trace_instruction(const Inspector *inspector, const CpuOperation *operation,
                       const RetiredInstruction *instruction, uint32_t depth)
{
    Trace *trace = inspector->trace;
    const uint32_t new_depth = inspector->calls.stack.depth;

    trace->count = inspector->session->board->state.instructions + instruction->retired;
    if (trace->kinds & BIT(TRACE_INSTRUCTIONS)) {
        put_instruction(trace, text_of(inspector, instruction, operation->size),
                        instruction->was_skipped);
    }
    for (uint32_t i = 0; i < instruction->access_count; i++) {
        trace_access(inspector, &instruction->accesses[i]);
    }
    if (operation->calls && !instruction->was_skipped) {
        put_call(inspector, depth, "call", instruction->next_pc);
    } else if (new_depth < depth) {
        put_call(inspector, new_depth, "return to", instruction->next_pc);
    }
}

void trace_event(const Inspector *inspector, uint32_t pc, const char *format, ...)
{
    char what[32];
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    inspector->trace->count =
        MAX(inspector->trace->count, inspector->session->board->state.instructions);
    put_call(inspector, inspector->calls.stack.depth, what, pc);
}
