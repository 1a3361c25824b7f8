#include "emulator/core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emulator/core/bundle.h"
#include "emulator/core/error.h"

static void (*on_read)(const char *path, GBytes *bytes);

void file_listen(void (*listener)(const char *path, GBytes *bytes))
{
    on_read = listener;
}

static bool read_all(FILE *stream, size_t limit, GByteArray *bytes, GError **error)
{
    struct stat status = {0};
    uint8_t chunk[1 << 16];
    size_t count = 0;
    const bool too_large = fstat(fileno(stream), &status) == 0 && (size_t)status.st_size > limit;

    while (!too_large && bytes->len <= limit && (count = fread(chunk, 1, sizeof chunk, stream))) {
        g_byte_array_append(bytes, chunk, (guint)count);
    }
    if (too_large || bytes->len > limit) {
        return bad_input(error, "larger than the limit of %zu MiB", limit / MIB);
    }
    return !ferror(stream) || bad_input(error, "%s", g_strerror(errno));
}

GBytes *file_read(const char *path, size_t limit, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    GBytes *whole = NULL;
    g_autofree char *resolved = path_resolve(path);
    FILE *stream = fopen(resolved, "rbe");
    const bool done =
        stream ? read_all(stream, limit, bytes, error) : bad_input(error, "%s", g_strerror(errno));

    if (stream) {
        (void)fclose(stream);
    }
    if (!done) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    whole = g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
    if (on_read) {
        on_read(path, whole);
    }
    return whole;
}

bool output_open(OutputFile *file, const char *path, GError **error)
{
    struct stat status;
    const bool is_special = g_str_has_prefix(path, "/dev/std") ||
                            (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
    g_autofree char *link_target = is_special ? NULL : realpath(path, NULL);

    *file = (OutputFile){.path = g_strdup(link_target ? link_target : path)};
    if (is_special) {
        /* A socket, which stdout may be, cannot be opened by name. */
        file->stream = g_str_equal(path, "/dev/stdout")
                           ? fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "wb")
                           : fopen(path, "abe");
    } else {
        file->temporary = g_strconcat(file->path, ".part-XXXXXX", NULL);
        file->stream = fdopen(g_mkstemp_full(file->temporary, O_WRONLY | O_CLOEXEC, 0666), "wb");
    }
    if (!file->stream) {
        g_autofree char *folder = g_path_get_dirname(path);

        error_raise(error, ERROR_BAD_INPUT, "%s: cannot be written: %s", path,
                    !g_file_test(folder, G_FILE_TEST_IS_DIR) ? "its folder does not exist"
                    : g_file_test(path, G_FILE_TEST_IS_DIR)  ? "it is a folder"
                                                             : "no file can be made there");
        output_discard(file);
    }
    return file->stream != NULL;
}

bool output_commit(OutputFile *file, GError **error)
{
    const bool done = fflush(file->stream) == 0 && !ferror(file->stream) &&
                      (!file->temporary || (fsync(fileno(file->stream)) == 0 &&
                                            rename(file->temporary, file->path) == 0));

    if (done) {
        g_clear_pointer(&file->temporary, g_free);
    } else {
        error_raise(error, ERROR_CANNOT_RUN, "%s: cannot be written: %s", file->path,
                    g_strerror(errno));
    }
    output_discard(file);
    return done;
}

void output_discard(OutputFile *file)
{
    if (file->stream) {
        (void)fclose(file->stream);
        if (file->temporary) {
            unlink(file->temporary);
        }
    }
    g_free(file->path);
    g_free(file->temporary);
    *file = (OutputFile){0};
}
