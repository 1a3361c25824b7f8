#include "emulator/util/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emulator/util/error.h"
#include "emulator/util/file_identity.h"

enum { MOST_LINKS = 40 }; /* as in Linux */

int output_descriptor(const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    guint64 number = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        if (g_str_equal(path, streams[i])) {
            return (int)i;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        if (g_str_has_prefix(path, folders[i]) &&
            g_ascii_string_to_unsigned(path + strlen(folders[i]), 10, 0, INT32_MAX, &number,
                                       NULL)) {
            return (int)number;
        }
    }
    return g_str_equal(path, "-") ? STDOUT_FILENO : -1;
}

char *output_real_path(const char *path)
{
    char *name = g_strdup(path);

    for (uint32_t links = 0; links < MOST_LINKS; links++) {
        g_autofree char *folder = g_path_get_dirname(name);
        g_autofree char *real_folder = realpath(folder, NULL);
        g_autofree char *target = g_file_read_link(name, NULL);
        g_autofree char *last = target ? g_strdup(target) : g_path_get_basename(name);

        if (!real_folder) {
            break;
        }
        g_free(name);
        name = *last == '/' ? g_strdup(last) : g_build_filename(real_folder, last, NULL);
        if (!target) {
            break;
        }
    }
    return name;
}

static bool check_kind(const char *path, FileKind kind, GError **error)
{
    const FileKind old = file_kind_of(path);

    if (file_kind_replaces(kind, old)) {
        return true;
    }
    if (kind == KIND_DRAFT) {
        return bad_input(error, "%s already exists; remove it or choose another name", path);
    }
    if (kind == KIND_JSON && old == KIND_SHARD) {
        return bad_input(error, "%s is a shard, and will not be written over", path);
    }
    return bad_input(error,
                     "%s is not %s that coldcell wrote, and will not be written over; remove it or "
                     "choose another name",
                     path, file_kind_name(kind));
}

static bool cannot_write(const char *path, const char *reason, GError **error)
{
    return bad_input(error, "%s: cannot be written: %s", path, reason);
}

bool output_check(const char *path, FileKind kind, GError **error)
{
    const int descriptor = output_descriptor(path);
    struct stat status;

    if (descriptor >= 0) {
        const int flags = fcntl(descriptor, F_GETFL);

        /* Only a descriptor that was inherited is the user's: ours are closed on exec. */
        return (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY && fcntl(descriptor, F_GETFD) == 0) ||
               cannot_write(path, "it is not open for writing", error);
    }
    if (stat(path, &status) != 0) {
        return errno == ENOENT || cannot_write(path, g_strerror(errno), error);
    }
    if (S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode)) {
        return cannot_write(path, S_ISDIR(status.st_mode) ? "it is a folder" : "it is a disk",
                            error);
    }
    return !S_ISREG(status.st_mode) || check_kind(path, kind, error);
}

/* The group's permissions are not given to another group. */
static void copy_permissions(int temporary, const struct stat *old, mode_t mode)
{
    const bool has_group = fchown(temporary, old->st_uid, old->st_gid) == 0 ||
                           fchown(temporary, (uid_t)-1, old->st_gid) == 0;

    (void)fchmod(temporary, has_group ? mode : mode & ~(mode_t)S_IRWXG);
}

/* It gets its name only when it is whole, so that a killed command leaves nothing. On a file system
 * that cannot do that, such as NFS, it is a hidden file. At no time can it be opened by anyone who
 * may not open the finished file. */
static int open_temporary(OutputFile *file)
{
    const bool is_private = file_kind_is_private(file->kind);
    struct stat old;
    const bool exists = stat(file->path, &old) == 0;
    const mode_t mode = exists || is_private ? 0600 : 0666;
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *unique = g_uuid_string_random();
    int temporary = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);

    file->temporary = g_strconcat(folder, "/.coldcell-", unique, NULL);
    if (temporary < 0) {
        temporary = open(file->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    }
    if (temporary >= 0 && exists) {
        const bool becomes_private = is_private && file_kind_of(file->path) != file->kind;

        copy_permissions(temporary, &old, old.st_mode & (becomes_private ? S_IRWXU : ACCESSPERMS));
    }
    return temporary;
}

bool output_open(OutputFile *file, const char *path, FileKind kind, GError **error)
{
    const int descriptor = output_descriptor(path);
    struct stat status;
    int opened = -1;

    *file = (OutputFile){.kind = kind};
    if (!output_check(path, kind, error)) {
        return false;
    }
    if (descriptor >= 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
        file->path = g_strdup(path);
        /* A socket, which stdout may be, cannot be opened by name. */
        opened = descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0)
                                 : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    } else if (g_str_has_suffix(path, "/")) {
        errno = ENOENT;
    } else {
        file->path = output_real_path(path);
        opened = open_temporary(file);
    }
    file->stream = opened >= 0 ? fdopen(opened, "wb") : NULL;
    if (!file->stream) {
        cannot_write(path, errno == ENOENT ? "its folder does not exist" : g_strerror(errno),
                     error);
        output_discard(file);
    }
    return file->stream != NULL;
}

bool output_is_stdout(const OutputFile *file)
{
    struct stat own;
    struct stat standard;

    return file->stream && !file->temporary && !g_str_equal(file->path, "/dev/null") &&
           fstat(fileno(file->stream), &own) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           file_is_same(&own, &standard);
}

static bool put_in_place(const OutputFile *file)
{
    /* New dumps come in thousands, and a crash that loses some has replaced nothing. */
    const bool needs_sync =
        (file->kind != KIND_DUMP && file->kind != KIND_CLONE_DUMP) || access(file->path, F_OK) == 0;
    g_autofree char *open_file = g_strdup_printf("/proc/self/fd/%d", fileno(file->stream));

    file_kind_mark(fileno(file->stream), file->kind);
    return (!needs_sync || fsync(fileno(file->stream)) == 0) &&
           (linkat(AT_FDCWD, open_file, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0 ||
            errno == EEXIST) &&
           rename(file->temporary, file->path) == 0;
}

bool output_commit(OutputFile *file, GError **error)
{
    g_autoptr(GError) reason = NULL;
    /* A run may take days, in which another file may have come there. */
    const bool done =
        fflush(file->stream) == 0 && !ferror(file->stream) &&
        (!file->temporary || (output_check(file->path, file->kind, &reason) && put_in_place(file)));

    if (done) {
        g_clear_pointer(&file->temporary, g_free);
    } else if (reason) {
        error_raise(error, ERROR_CANNOT_RUN, "%s", reason->message);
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

bool output_write(const char *path, FileKind kind, const void *bytes, size_t size, GError **error)
{
    OutputFile file;

    if (!output_open(&file, path, kind, error)) {
        return false;
    }
    (void)fwrite(bytes, 1, size, file.stream);
    return output_commit(&file, error);
}
