#include "emulator/image/dump_folder.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "emulator/util/error.h"

void dump_series_clear(DumpSeries *series)
{
    g_free(series->first_path);
    g_free(series->addressed_path);
}

/* A listing of a file counts from 0, wherever its bytes came from. */
static bool check_address(DumpSeries *series, const char *path, const Dump *dump, GError **error)
{
    if (!dump->has_address || dump->address == 0) {
        return true;
    }
    if (!series->addressed_path) {
        series->addressed_path = g_strdup(path);
        series->address = dump->address;
    }
    return dump->address == series->address ||
           bad_input(error, "%s starts at 0x%08" PRIx64 ", but %s at 0x%08" PRIx64, path,
                     dump->address, series->addressed_path, series->address);
}

static bool check_stride(DumpSeries *series, const char *path, const Dump *dump, GError **error)
{
    if (!series->first_path) {
        series->stride = dump->stride;
        series->sampled = dump->sampled;
    }
    return (dump->stride == series->stride && dump->sampled == series->sampled) ||
           bad_input(error, "%s and %s list different cells, as their addresses step differently",
                     path, series->first_path);
}

static bool check_size(DumpSeries *series, const char *path, uint32_t size, GError **error)
{
    const uint32_t needed = series->from + (series->size ? series->size : DUMP_LEAST_BYTES);

    if (size < needed) {
        return bad_input(error, "%s has %u bytes, and the part that is asked for needs %u", path,
                         size, needed);
    }
    if (!series->first_path) {
        series->first_path = g_strdup(path);
        series->taken_size = series->size ? series->size : size - series->from;
    }
    if (series->taken_size > series->most_size) {
        return bad_input(
            error, "%s: with so many devices the limit is %u bytes of each; --size takes a part",
            path, series->most_size);
    }
    return series->size || size == series->from + series->taken_size ||
           bad_input(error,
                     "%s has %u bytes, but %s has %u; one is cut short or not a dump. --size takes "
                     "the same part of each",
                     path, size, series->first_path, series->from + series->taken_size);
}

static bool read_file(DumpSeries *series, const char *path, uint32_t *count, GError **error)
{
    g_autoptr(Dump) dump = dump_read(path, error);

    if (dump && dump->why_not) {
        series->on_skip(series, path, dump->why_not);
        return true;
    }
    if (!dump || !check_address(series, path, dump, error) ||
        !check_stride(series, path, dump, error) ||
        !check_size(series, path, (uint32_t)g_bytes_get_size(dump->readouts->pdata[0]), error)) {
        return false;
    }
    for (guint i = 0; i < dump->readouts->len; i++, ++*count) {
        series->take(series, (const uint8_t *)g_bytes_get_data(dump->readouts->pdata[i], NULL) +
                                 series->from);
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static const char *ending_of(const char *name)
{
    const char *point = strrchr(name, '.');

    return point ? point : "";
}

/* An empty file that is named like the dumps is what a failed one leaves. */
static bool check_no_empty_dump(const char *folder, const GPtrArray *skipped, GHashTable *endings,
                                GError **error)
{
    for (guint i = 0; i < skipped->len; i++) {
        g_autofree char *path = g_build_filename(folder, skipped->pdata[i], NULL);
        struct stat status;

        if (g_hash_table_contains(endings, ending_of(skipped->pdata[i])) &&
            stat(path, &status) == 0 && status.st_size == 0) {
            return bad_input(
                error, "%s is empty, and named like the dumps beside it: it is cut short", path);
        }
    }
    return true;
}

static bool read_folder(DumpSeries *series, const char *folder, GPtrArray *names, uint32_t *count,
                        GError **error)
{
    g_autoptr(GHashTable) endings = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    bool has_folders = false;

    g_ptr_array_sort(names, by_name);
    for (guint i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const uint32_t before = *count;

        if (*name == '.' || g_str_has_suffix(name, "~")) {
            series->on_skip(series, path,
                            *name == '.' ? "it is hidden" : "it is an editor's backup");
        } else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            has_folders |= g_file_test(path, G_FILE_TEST_IS_DIR);
            series->on_skip(series, path, "it is not a file");
        } else if (!read_file(series, path, count, error)) {
            return false;
        } else if (*count > before) {
            g_hash_table_add(endings, (char *)ending_of(name));
        } else {
            g_ptr_array_add(skipped, name);
        }
    }
    return *count
               ? check_no_empty_dump(folder, skipped, endings, error)
               : bad_input(error, "%s: there is no dump in it%s", folder,
                           has_folders ? "; to take each of its folders as a device, add /*" : "");
}

bool dump_series_read(DumpSeries *series, const char *path, uint32_t *count, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);

    *count = 0;
    if (!listing) {
        return read_file(series, path, count, error);
    }
    for (const char *name = g_dir_read_name(listing); name; name = g_dir_read_name(listing)) {
        g_ptr_array_add(names, g_strdup(name));
    }
    return read_folder(series, path, names, count, error);
}
