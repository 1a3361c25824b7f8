#include "emulator/image/dump.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/image/formats.h"
#include "emulator/image/signatures.h"
#include "emulator/util/error.h"
#include "emulator/util/escape.h"
#include "emulator/util/file.h"
#include "emulator/util/text.h"

#define LARGEST_FILE (256 * MIB) /* a log may hold many readouts */

enum { ARM_SRAM = 0x20000000, SRAM_REACH = 8 << 20 };

uint32_t dump_sram_offset(uint64_t address)
{
    const uint64_t offset = address >= ARM_SRAM ? address - ARM_SRAM : address;

    return offset < SRAM_REACH ? (uint32_t)offset : 0;
}

void dump_free(Dump *dump)
{
    g_ptr_array_unref(dump->readouts);
    g_free(dump);
}

/* A terminal's log has colours, and a few stray bytes that text_decode would refuse. */
static char *clean_log(const char *bytes, size_t size)
{
    g_autoptr(GBytes) file = NULL;
    uint8_t *clean = g_malloc(size);
    EscapeState escape = ESCAPE_NONE;
    size_t length = 0;

    for (size_t i = 0; i < size; i++) {
        const int next = i + 1 < size ? bytes[i + 1] : ' ';
        /* An ESC that is line noise must not take a digit with it. */
        const uint8_t byte = bytes[i] == '\x1b' && next != '[' ? ' ' : (uint8_t)bytes[i];

        if (escape_filter(&escape, byte) && (byte != '\r' || next != '\r')) {
            clean[length++] = byte < ' ' && !g_ascii_isspace(byte) ? ' ' : byte;
        }
    }
    file = g_bytes_new_take(clean, length);
    return text_decode(file);
}

/* NULL for a raw dump. Any bytes are valid Latin-1, so this goes by the share of ASCII: of a
 * power-up's bytes, six in ten are not text. Runs of NULs, as in a log whose writer was cut off, do
 * not count. */
static char *text_of_log(const char *bytes, size_t size, bool *has_padding)
{
    g_autofree char *narrow = NULL;
    size_t zeros[2] = {0};
    size_t plain = 0;
    size_t seen = 0;

    for (size_t i = 0; i < size; i += size / 1024 | 1) {
        if (bytes[i] == 0 && i > 0 && bytes[i - 1] == 0) {
            *has_padding = true;
            continue;
        }
        seen++;
        zeros[i % 2] += bytes[i] == 0;
        plain += (bytes[i] >= ' ' && bytes[i] <= '~') || (bytes[i] >= '\t' && bytes[i] <= '\r') ||
                 bytes[i] == '\x1b';
    }
    if (plain * 10 >= seen * 9 || g_utf8_validate_len(bytes, size, NULL)) {
        return clean_log(bytes, size);
    }
    if (MAX(zeros[0], zeros[1]) * 10 >= seen * 4 && plain * 10 >= seen * 4) {
        narrow = g_convert(bytes, (gssize)(size / 2 * 2), "UTF-8",
                           zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE", NULL, &size, NULL);
    }
    return narrow ? clean_log(narrow, size) : NULL;
}

static bool decode(Dump *dump, GBytes *file, GError **error)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(file, &size);
    g_autofree char *text = NULL;
    GBytes *readout = NULL;
    bool has_padding = false;

    if (dump_is_npy(file)) {
        return dump_read_npy(dump, file, error);
    }
    if (size == 0 || signature_kind(file)) {
        g_autofree char *why = g_strconcat("it is ", size ? signature_kind(file) : "empty", NULL);

        dump->why_not = text_intern(why);
        return true;
    }
    text = text_of_log(bytes, size, &has_padding);
    if (text && !records_recognise(text)) {
        const bool ok = dump_read_text(dump, text, error);

        if (!ok || !dump->why_not || !has_padding) {
            return ok;
        }
        /* It is cleared RAM, with strings in it. */
        *dump = (Dump){.readouts = dump->readouts};
        g_clear_pointer(&text, g_free);
    }
    dump->has_address = text != NULL;
    readout = text ? image_records_in_one_piece(text, &dump->address, error) : g_bytes_ref(file);
    if (readout) {
        g_ptr_array_add(dump->readouts, readout);
    }
    return readout != NULL;
}

static bool check_size(const Dump *dump, GError **error)
{
    const size_t size = dump->why_not ? 0 : g_bytes_get_size(dump->readouts->pdata[0]);

    return dump->why_not || (size >= DUMP_LEAST_BYTES && size <= DUMP_MOST_BYTES) ||
           bad_input(error, ": it has %zu bytes, and a dump must have from %d bytes to %d MiB",
                     size, DUMP_LEAST_BYTES, DUMP_MOST_BYTES >> 20);
}

Dump *dump_read(const char *path, GError **error)
{
    g_autoptr(GBytes) file = file_read(path, LARGEST_FILE, error);
    g_autoptr(Dump) dump = g_new0(Dump, 1);

    dump->readouts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (file && !(decode(dump, file, error) && check_size(dump, error))) {
        g_prefix_error(error, "%s", path);
        return NULL;
    }
    return file ? g_steal_pointer(&dump) : NULL;
}

GBytes *dump_read_whole(const char *path, uint32_t size, GError **error)
{
    g_autoptr(Dump) dump = dump_read(path, error);

    if (!dump) {
        return NULL;
    }
    if (dump->why_not) {
        error_raise(error, ERROR_BAD_INPUT, "%s: not a dump: %s", path, dump->why_not);
    } else if (dump->stride) {
        error_raise(error, ERROR_BAD_INPUT,
                    "%s: a dump must be all of SRAM, and this has %u bytes in each %" PRIu64, path,
                    dump->sampled, dump->stride);
    } else if (dump->has_address && dump_sram_offset(dump->address)) {
        error_raise(error, ERROR_BAD_INPUT,
                    "%s: a dump must be all of SRAM, and this starts at 0x%08" PRIx64, path,
                    dump->address);
    } else if (dump->readouts->len > 1) {
        error_raise(error, ERROR_BAD_INPUT,
                    "%s: it holds %u readouts, and only one can be replayed", path,
                    dump->readouts->len);
    } else if (g_bytes_get_size(dump->readouts->pdata[0]) != size) {
        error_raise(error, ERROR_BAD_INPUT, "%s: a dump must be all %u bytes of SRAM, not %zu",
                    path, size, g_bytes_get_size(dump->readouts->pdata[0]));
    } else {
        return g_bytes_ref(dump->readouts->pdata[0]);
    }
    return NULL;
}
