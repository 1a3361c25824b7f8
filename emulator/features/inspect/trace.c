#include "emulator/features/inspect/trace.h"

#include <string.h>

#include "emulator/features/inspect/trace_records.h"
#include "emulator/hw/bus.h"

enum { CODE_SLOTS = 1 << 15, DATA_SLOTS = 1 << 16, CHUNK_WORDS = 16 << 10 };

/* The client's slots. */
enum {
    FIRST_INSTRUCTION,
    FIRST_PLACE = FIRST_INSTRUCTION + CODE_SLOTS,
    FIRST_DATUM = FIRST_PLACE + CODE_SLOTS,
    SLOT_CALL = FIRST_DATUM + DATA_SLOTS,
    SLOT_RETURN,
    SLOT_EVENT,
};
_Static_assert(SLOT_EVENT + 1 == TRACE_SLOTS, "the client has room for each");

/* Looking a text up is slow, so each is kept until another needs its slot. */
typedef struct {
    uint64_t key;
    uint8_t size;  /* 0 in an empty slot */
    bool is_usual; /* it has no effect on the call stack */
    uint32_t block_after;
    /* The state of a conditional block by its next address, where it outlasts any interrupt. */
    uint32_t block_pc, block;
} KnownInstruction;

typedef struct {
    uint32_t pc;
    char *text; /* NULL in an empty slot */
} KnownPlace;

struct Trace {
    uint32_t kinds;
    void (*put)(const void *records, size_t size);
    uint64_t count; /* the board's, at the latest instruction */
    uint64_t count_sent;
    bool is_muted;
    uint64_t count_when_muted;
    uint32_t *words;
    size_t filled, room;
    KnownInstruction instructions[CODE_SLOTS];
    KnownPlace places[CODE_SLOTS];
    uint64_t data[DATA_SLOTS]; /* each slot's address plus 1 */
};

void trace_flush(Trace *trace)
{
    const size_t filled = trace->filled;

    trace->filled = 0;
    if (filled) {
        trace->put(trace->words, filled * sizeof *trace->words);
    }
}

static G_NO_INLINE void make_room(Trace *trace, size_t size)
{
    trace_flush(trace);
    trace->room = MAX(size, CHUNK_WORDS);
    trace->words = g_renew(uint32_t, trace->words, trace->room);
}

/* Returns where the words after its first go. */
static inline uint32_t *add_record(Trace *trace, TraceRecord kind, uint32_t slot, size_t words)
{
    uint32_t *record = NULL;

    if (G_UNLIKELY(trace->filled + 1 + words > trace->room)) {
        make_room(trace, 1 + words);
    }
    record = trace->words + trace->filled;
    trace->filled += 1 + words;
    *record = kind | slot << RECORD_SLOT_SHIFT;
    return record + 1;
}

static void send_text(Trace *trace, uint32_t slot, const char *text)
{
    const size_t length = strlen(text);
    const size_t words = 1 + (length + 3) / 4;
    uint32_t *rest = add_record(trace, RECORD_TEXT, slot, words);

    rest[words - 1] = 0;
    rest[0] = (uint32_t)length;
    memcpy(rest + 1, text, length); // NOLINT(bugprone-not-null-terminated-result)
}

static inline void send_count(Trace *trace, uint64_t count)
{
    if (G_UNLIKELY(count != trace->count_sent)) {
        uint32_t *rest = add_record(trace, RECORD_COUNT, 0, 2);

        rest[0] = (uint32_t)count;
        rest[1] = (uint32_t)(count >> 32);
        trace->count_sent = count;
    }
}

Trace *trace_new(uint32_t kinds, void (*put)(const void *records, size_t size))
{
    Trace *trace = g_new0(Trace, 1);

    trace->kinds = kinds;
    trace->put = put;
    trace->count_sent = UINT64_MAX;
    send_text(trace, SLOT_CALL, "call ");
    send_text(trace, SLOT_RETURN, "return to ");
    return trace;
}

void trace_forget_code(Trace *trace)
{
    for (size_t i = 0; i < CODE_SLOTS; i++) {
        g_clear_pointer(&trace->places[i].text, g_free);
    }
    memset(trace->instructions, 0, sizeof trace->instructions);
    memset(trace->data, 0, sizeof trace->data);
}

void trace_mute(Trace *trace, bool is_muted)
{
    if (trace) {
        trace->is_muted = is_muted;
        trace->count = trace->count_when_muted = is_muted ? trace->count : trace->count_when_muted;
    }
}

static uint32_t code_slot(uint32_t pc)
{
    return pc / 2 % CODE_SLOTS;
}

static const char *know_place(const Inspector *inspector, uint32_t pc)
{
    KnownPlace *place = &inspector->trace->places[code_slot(pc)];

    if (place->pc != pc || !place->text) {
        g_free(place->text);
        *place = (KnownPlace){pc, naming_code(inspector->session, pc)};
        send_text(inspector->trace, FIRST_PLACE + code_slot(pc), place->text);
    }
    return place->text;
}

/* All of its line but the count, and whether it was skipped. */
static void send_instruction(const Inspector *inspector, uint32_t pc, uint32_t code, uint32_t block)
{
    g_autofree char *text = inspector->instructions->format(pc, code, block);
    g_autofree char *line =
        g_strdup_printf("%08x  %-36s %s\n", pc, text, know_place(inspector, pc));

    send_text(inspector->trace, FIRST_INSTRUCTION + code_slot(pc), line);
}

static inline uint32_t block_at(const KnownInstruction *known, uint32_t pc)
{
    return known->block_pc == pc ? known->block : 0;
}

/* The slot tells the low bits of the address. */
static inline uint64_t key_of(const KnownInstruction *known, const RetiredInstruction *instruction)
{
    return (uint64_t)instruction->code << 32 | (instruction->pc & ~UINT32_C(0xff00)) |
           block_at(known, instruction->pc) << 8;
}

static inline void pass_block_on(Trace *trace, const KnownInstruction *known, uint32_t pc)
{
    KnownInstruction *next = &trace->instructions[code_slot(pc + known->size)];

    next->block_pc = pc + known->size;
    next->block = known->block_after;
}

static void know_instruction(const Inspector *inspector, const CpuOperation *operation,
                             const RetiredInstruction *instruction)
{
    const uint32_t pc = instruction->pc;
    KnownInstruction *known = &inspector->trace->instructions[code_slot(pc)];

    if (known->key != key_of(known, instruction) || !known->size) {
        send_instruction(inspector, pc, instruction->code, block_at(known, pc));
        known->key = key_of(known, instruction);
        known->size = (uint8_t)operation->size;
        known->is_usual = !operation->is_notable && !operation->calls && !operation->delays;
        known->block_after = instruction_block_after(inspector->instructions, instruction->code,
                                                     block_at(known, pc));
    }
    pass_block_on(inspector->trace, known, pc);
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

static G_NO_INLINE void send_datum(const Inspector *inspector, uint32_t slot, uint32_t address)
{
    g_autofree char *name = name_data(inspector, address);

    inspector->trace->data[slot] = (uint64_t)address + 1;
    send_text(inspector->trace, FIRST_DATUM + slot, name);
}

void trace_access(const Inspector *inspector, const CpuAccess *access)
{
    Trace *trace = inspector->trace;
    const uint32_t slot = (access->address ^ access->address >> 15) % DATA_SLOTS;
    uint32_t *rest = NULL;

    if (!(trace->kinds & BIT(TRACE_MEMORY)) || trace->is_muted) {
        return;
    }
    if (G_UNLIKELY(trace->data[slot] != (uint64_t)access->address + 1)) {
        send_datum(inspector, slot, access->address);
    }
    send_count(trace, trace->count);
    rest = add_record(trace, RECORD_ACCESS, FIRST_DATUM + slot, 3);
    rest[0] = access->address;
    rest[1] = access->value;
    rest[2] = access->size + RECORD_IS_STORE * access->is_store;
}

static void put_call(const Inspector *inspector, uint32_t depth, uint32_t what, uint32_t pc)
{
    Trace *trace = inspector->trace;
    uint32_t *rest = NULL;

    if (trace->kinds & BIT(TRACE_CALLS) && !trace->is_muted) {
        know_place(inspector, pc);
        send_count(trace, trace->count);
        rest = add_record(trace, RECORD_CALL, FIRST_PLACE + code_slot(pc), 2);
        rest[0] = depth - 1;
        rest[1] = what;
    }
}

/* It is always false, so that a listener can end with it. */
static G_NO_INLINE bool trace_accesses(const Inspector *inspector,
                                       const RetiredInstruction *instruction)
{
    for (uint32_t i = 0; i < instruction->access_count; i++) {
        trace_access(inspector, &instruction->accesses[i]);
    }
    return false;
}

bool trace_alone(CpuListener *listener, const RetiredInstruction *instruction)
{
    Inspector *inspector = (Inspector *)listener;
    Trace *trace = inspector->trace;
    const uint32_t slot = code_slot(instruction->pc);
    const KnownInstruction *known = &trace->instructions[slot];
    const uint64_t count = inspector->session->board->state.instructions + instruction->retired;

    if (G_UNLIKELY(!known->is_usual || known->key != key_of(known, instruction) ||
                   inspector->calls.delayed || trace->is_muted || count != trace->count_sent + 1 ||
                   trace->filled + 1 > trace->room)) {
        return inspector_follow(listener, instruction);
    }
    inspector->pc = instruction->pc;
    trace->count = trace->count_sent = count;
    add_record(trace, instruction->was_skipped ? RECORD_SKIPPED : RECORD_INSTRUCTION,
               FIRST_INSTRUCTION + slot, 0);
    pass_block_on(trace, known, instruction->pc);
    return instruction->access_count ? trace_accesses(inspector, instruction) : false;
}

void trace_instruction(const Inspector *inspector, const CpuOperation *operation,
                       const RetiredInstruction *instruction, uint32_t depth)
{
    Trace *trace = inspector->trace;
    const uint32_t new_depth = inspector->calls.stack.depth;

    trace->count = inspector->session->board->state.instructions + instruction->retired;
    if (G_LIKELY(trace->kinds & BIT(TRACE_INSTRUCTIONS))) {
        know_instruction(inspector, operation, instruction);
        if (G_LIKELY(!trace->is_muted)) {
            send_count(trace, trace->count - 1);
            add_record(trace, instruction->was_skipped ? RECORD_SKIPPED : RECORD_INSTRUCTION,
                       FIRST_INSTRUCTION + code_slot(instruction->pc), 0);
            trace->count_sent++;
        }
    }
    trace_accesses(inspector, instruction);
    if (G_UNLIKELY(operation->calls && !instruction->was_skipped)) {
        put_call(inspector, depth, SLOT_CALL, instruction->next_pc);
    } else if (G_UNLIKELY(new_depth < depth)) {
        put_call(inspector, new_depth, SLOT_RETURN, instruction->next_pc);
    }
}

void trace_event(const Inspector *inspector, uint32_t pc, const char *format, ...)
{
    char what[32];
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    g_strlcat(what, " ", sizeof what);
    send_text(inspector->trace, SLOT_EVENT, what);
    inspector->trace->count =
        MAX(inspector->trace->count, inspector->session->board->state.instructions);
    put_call(inspector, inspector->calls.stack.depth, SLOT_EVENT, pc);
}
