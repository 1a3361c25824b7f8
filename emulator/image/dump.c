#include "emulator/image/dump.h"

#include <inttypes.h>
#include <string.h>

#include "emulator/image/file_kind.h"
#include "emulator/image/formats.h"
#include "emulator/util/error.h"
#include "emulator/util/file.h"
#include "emulator/util/text.h"

#define LARGEST_FILE (256 * MIB) /* a log may hold many readouts */

void dump_free(Dump *dump)
{
    g_ptr_array_unref(dump->readouts);
    g_free(dump);
}

typedef enum { KIND_BINARY, KIND_TEXT, KIND_UTF_16_LE, KIND_UTF_16_BE } Kind;

/* A terminal's log has a few stray bytes; of a power-up's, six in ten are not text. */
static Kind kind_of(const uint8_t *bytes, size_t size)
{
    size_t zeros[2] = {0};
    size_t plain = 0;
    size_t seen = 0;

    for (size_t i = 0; i < size; i += size / 1024 | 1, seen++) {
        zeros[i % 2] += bytes[i] == 0;
        plain += (bytes[i] >= ' ' && bytes[i] <= '~') || (bytes[i] >= '\t' && bytes[i] <= '\r') ||
                 bytes[i] == '\x1b';
    }
    if (plain * 10 >= seen * 9 || g_utf8_validate_len((const char *)bytes, size, NULL)) {
        return KIND_TEXT;
    }
    if (MAX(zeros[0], zeros[1]) * 10 >= seen * 4 && plain * 10 >= seen * 4) {
        return zeros[1] > zeros[0] ? KIND_UTF_16_LE : KIND_UTF_16_BE;
    }
    return KIND_BINARY;
}

/* Without colours and line noise. */
static GBytes *as_shown(const uint8_t *bytes, size_t size)
{
    uint8_t *shown = g_malloc(size);
    size_t length = 0;

    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\x1b' && i + 1 < size && bytes[i + 1] == '[') {
            for (i += 2; i < size && bytes[i] >= ' ' && bytes[i] < '@';) {
                i++;
            }
        } else if (bytes[i] != '\r' || i + 1 == size || bytes[i + 1] != '\r') {
            shown[length++] = bytes[i] < ' ' && !g_ascii_isspace(bytes[i]) ? ' ' : bytes[i];
        }
    }
    return g_bytes_new_take(shown, length);
}

static char *decode_text(const uint8_t *bytes, size_t size, Kind kind)
{
    g_autofree char *narrow = NULL;
    g_autoptr(GBytes) shown = NULL;

    if (kind != KIND_TEXT) {
        narrow = g_convert((const char *)bytes, (gssize)(size / 2 * 2), "UTF-8",
                           kind == KIND_UTF_16_LE ? "UTF-16LE" : "UTF-16BE", NULL, &size, NULL);
        bytes = (const uint8_t *)narrow;
    }
    shown = bytes ? as_shown(bytes, size) : NULL;
    return shown ? text_decode(shown) : NULL;
}

static bool decode(Dump *dump, GBytes *file, GError **error)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    const Kind kind = size ? kind_of(bytes, size) : KIND_BINARY;
    g_autofree char *text = NULL;
    GBytes *readout = NULL;

    if (dump_is_npy(file)) {
        return dump_read_npy(dump, file, error);
    }
    if (size == 0 || file_kind(file)) {
        g_autofree char *why = g_strconcat("it is ", size ? file_kind(file) : "empty", NULL);

        dump->why_not = text_kept(why);
        return true;
    }
    text = kind == KIND_BINARY ? NULL : decode_text(bytes, size, kind);
    if (text && !records_recognise(text)) {
        return dump_read_text(dump, text, error);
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
