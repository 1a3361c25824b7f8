#include "emulator/client/trace_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "emulator/features/inspect/trace_records.h"
#include "sram_model/allocate.h"

/* A line's fixed parts and a text of USUAL_LENGTH fit in SLACK, so they need no test for room. */
enum { BLOCK = SRAM_HUGE_PAGE, SLACK = 512, USUAL_LENGTH = 96 };
enum { COUNT_WIDTH = 10, THOUSAND = 1000 };

/* The disk has read the block, so the CPU has to take back each of its cache lines. Asking early
 * makes formatting three times as fast, but x86 compilers must be told that they may. */
enum { AHEAD = 2048, CACHE_LINE = 64 };
#ifdef __x86_64__
#define PREFETCHES_FOR_WRITING __attribute__((target("prfchw")))
#else
#define PREFETCHES_FOR_WRITING
#endif

typedef struct {
    char *bytes; /* at least USUAL_LENGTH of them */
    size_t length;
} Text;

struct TraceFile {
    FILE *stream;
    bool is_regular;
    char *block, *end;
    /* The count is formatted once for each thousand. */
    uint64_t thousands;
    uint32_t units;
    char prefix[24];
    size_t prefix_length;
    char digits[THOUSAND][4]; /* of each value of `units`, and a space */
    Text texts[TRACE_SLOTS];
};

static void set_count(TraceFile *file, uint64_t count)
{
    const bool was_small = !file->thousands;

    file->units = (uint32_t)(count % THOUSAND);
    if (file->prefix_length && file->thousands == count / THOUSAND) {
        return;
    }
    file->thousands = count / THOUSAND;
    for (uint32_t i = 0; (!file->prefix_length || was_small != !file->thousands) && i < THOUSAND;
         i++) {
        char text[8];

        g_snprintf(text, sizeof text, file->thousands ? "%03u " : "%3u ", i);
        memcpy(file->digits[i], text, sizeof *file->digits);
    }
    file->prefix_length = (size_t)g_snprintf(file->prefix, sizeof file->prefix, "%*.0" PRIu64,
                                             COUNT_WIDTH - 3, file->thousands);
}

TraceFile *trace_file_new(const OutputFile *output)
{
    TraceFile *file = g_new0(TraceFile, 1);

    file->stream = output->stream;
    file->is_regular = output->temporary != NULL;
    file->block = file->end = g_aligned_alloc(1, BLOCK + SLACK + AHEAD + CACHE_LINE, BLOCK);
    sram_advise_huge_pages((uint8_t *)file->block, BLOCK);
    (void)setvbuf(file->stream, NULL, _IONBF, 0);
    set_count(file, 0);
    return file;
}

void trace_file_free(TraceFile *file)
{
    for (uint32_t slot = 0; slot < TRACE_SLOTS; slot++) {
        g_free(file->texts[slot].bytes);
    }
    g_aligned_free(file->block);
    g_free(file);
}

/* Copying to the page cache would take longer than all the rest of a trace. */
static G_NO_INLINE char *write_block(const TraceFile *file, const char *end)
{
    const size_t rest = (size_t)(end - file->block) - BLOCK;

    if (file->is_regular) {
        (void)fcntl(fileno(file->stream), F_SETFL, O_DIRECT);
    }
    (void)fwrite(file->block, 1, BLOCK, file->stream);
    memcpy(file->block, file->block + BLOCK, rest);
    return file->block + rest;
}

static inline char *make_room(const TraceFile *file, char *end)
{
    return G_UNLIKELY(end >= file->block + BLOCK) ? write_block(file, end) : end;
}

static inline char *put(char *to, const void *bytes, size_t size, size_t length)
{
    memcpy(to, bytes, size);
    return to + length;
}

#define PUT_LITERAL(to, literal) put(to, literal, sizeof(literal) - 1, sizeof(literal) - 1)

static G_NO_INLINE char *put_long(const TraceFile *file, char *to, const Text *text)
{
    for (size_t done = 0; done < text->length; done += USUAL_LENGTH) {
        const size_t part = MIN(text->length - done, USUAL_LENGTH);

        to = put(make_room(file, to), text->bytes + done, part, part);
    }
    return to;
}

/* A slot that has had no text puts nothing. */
static inline char *put_slot(const TraceFile *file, char *to, uint32_t slot)
{
    const Text *text = &file->texts[slot < TRACE_SLOTS ? slot : 0];

    return G_LIKELY(text->length - 1 < USUAL_LENGTH)
               ? put(to, text->bytes, USUAL_LENGTH, text->length)
               : put_long(file, to, text);
}

static inline char *start_line(const TraceFile *file, char *to)
{
    __builtin_prefetch(to + AHEAD, true);
    __builtin_prefetch(to + AHEAD + CACHE_LINE, true);
    to = put(make_room(file, to), file->prefix, sizeof file->prefix, file->prefix_length);
    return put(to, file->digits[file->units], sizeof *file->digits, sizeof *file->digits);
}

/* The highest `count` digits. Each half of a byte is spread to a byte of its own. */
static inline char *put_hex(char *to, uint32_t value, uint32_t count)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t digits = value;

    digits = (digits | digits << 16) & UINT64_C(0x0000ffff0000ffff);
    digits = (digits | digits << 8) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits | digits << 4) & 15 * ones;
    digits =
        GUINT64_TO_BE(digits + '0' * ones + ((digits + 6 * ones) >> 4 & ones) * ('a' - '9' - 1));
    return put(to, &digits, sizeof digits, count);
}

static inline uint32_t word_at(const uint8_t *record, size_t index)
{
    uint32_t word = 0;

    memcpy(&word, record + sizeof word * index, sizeof word);
    return word;
}

static inline char *put_access(char *to, const uint8_t *record)
{
    const uint32_t size = CLAMP(word_at(record, 3) % RECORD_IS_STORE, 1, 4);

    to = put(to, word_at(record, 3) & RECORD_IS_STORE ? "write " : "read  ", 6, 6);
    to = PUT_LITERAL(put_hex(to, word_at(record, 1), 8), " = ");
    return put_hex(to, word_at(record, 2) << (32 - 8 * size), 2 * size);
}

static char *put_call(const TraceFile *file, char *to, const uint8_t *record, uint32_t place)
{
    memset(to, ' ', (size_t)2 * TRACE_DEEPEST_INDENT);
    to += (size_t)2 * MIN(word_at(record, 1), TRACE_DEEPEST_INDENT);
    return PUT_LITERAL(put_slot(file, put_slot(file, to, word_at(record, 2)), place), "\n");
}

static void set_text(Text *text, const uint8_t *bytes, size_t length)
{
    text->bytes = g_realloc(text->bytes, MAX(length, USUAL_LENGTH));
    text->length = length;
    memcpy(text->bytes, bytes, length);
}

/* In words. It is more than `left` if the record is cut short. */
static size_t record_size(const uint8_t *record, size_t left)
{
    const uint8_t kind = (uint8_t)word_at(record, 0);

    if (kind == RECORD_TEXT && left > 1) {
        return 2 + ((size_t)word_at(record, 1) + 3) / 4;
    }
    return kind == RECORD_ACCESS ? 4 : 3;
}

static PREFETCHES_FOR_WRITING void add_records(TraceFile *file, const uint8_t *record, size_t left)
{
    char *to = file->end;

    for (size_t size = 0; left > 0; left -= size, record += 4 * size) {
        const uint8_t kind = (uint8_t)word_at(record, 0);
        const uint32_t slot = word_at(record, 0) >> RECORD_SLOT_SHIFT;

        size = G_LIKELY(kind <= RECORD_SKIPPED) ? 1 : record_size(record, left);
        if (G_LIKELY(kind <= RECORD_SKIPPED)) {
            if (G_UNLIKELY(++file->units == THOUSAND)) {
                set_count(file, (file->thousands + 1) * THOUSAND);
            }
            to = put_slot(file, start_line(file, to), slot);
            to = kind == RECORD_SKIPPED ? PUT_LITERAL(to - 1, ", skipped\n") : to;
        } else if (size > left || slot >= TRACE_SLOTS) {
            break;
        } else if (kind == RECORD_ACCESS) {
            to = put_slot(file, put_access(start_line(file, to), record), slot);
        } else if (kind == RECORD_CALL) {
            to = put_call(file, start_line(file, to), record, slot);
        } else if (kind == RECORD_COUNT) {
            set_count(file, (uint64_t)word_at(record, 2) << 32 | word_at(record, 1));
        } else if (kind == RECORD_TEXT) {
            set_text(&file->texts[slot], record + 8, word_at(record, 1));
        }
    }
    file->end = to;
}

void trace_file_add(TraceFile *file, Reader *records)
{
    size_t size = 0;
    const uint8_t *bytes = take_bytes(records, &size);

    add_records(file, bytes, size / 4);
    if (!file->is_regular) { /* someone may be reading along */
        trace_file_finish(file);
    }
}

void trace_file_finish(TraceFile *file)
{
    if (file->is_regular) {
        (void)fcntl(fileno(file->stream), F_SETFL, 0);
    }
    (void)fwrite(file->block, 1, (size_t)(file->end - file->block), file->stream);
    file->end = file->block;
}
