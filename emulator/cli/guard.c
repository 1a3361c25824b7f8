#include "emulator/cli/guard.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "emulator/util/bundle.h"
#include "emulator/util/error.h"
#include "emulator/util/file.h"
#include "emulator/util/file_identity.h"

typedef struct {
    char *name;
    bool is_line_stream; /* lines that may be mixed with those of another such output */
} Output;

/* Both are by identity. */
static GHashTable *inputs;  /* to a name */
static GHashTable *outputs; /* to an Output */
static bool reads_are_inputs = true;

/* A file that does not exist is known by where it would be. */
static char *identity_of(const char *path, struct stat *status)
{
    const int descriptor = output_descriptor(path);

    *status = (struct stat){0};
    return (descriptor >= 0 ? fstat(descriptor, status) : stat(path, status)) == 0
               ? file_identity(status)
               : output_real_path(path);
}

static bool is_redirected_to(int stream, const struct stat *file)
{
    struct stat status;

    return S_ISREG(file->st_mode) && fstat(stream, &status) == 0 && file_is_same(&status, file);
}

bool guard_is_printed_to(const struct stat *file)
{
    return is_redirected_to(STDOUT_FILENO, file) || is_redirected_to(STDERR_FILENO, file);
}

static bool refuse_input(const char *output, const char *input, GError **error)
{
    return g_str_equal(output, input)
               ? bad_input(error, "%s is the name of an input, so it will not be overwritten",
                           input)
               : bad_input(error,
                           "%s is the same file as the input %s, so it will not be overwritten",
                           output, input);
}

/* An empty one has nothing to lose, and may be a report in a folder that is being read. */
static bool check_is_not_printed_to(const char *path, const struct stat *status, GError **error)
{
    if (status->st_size == 0 || !guard_is_printed_to(status)) {
        return true;
    }
    /* Even the error would damage it. */
    if (is_redirected_to(STDERR_FILENO, status) && !freopen("/dev/null", "w", stderr)) {
        _exit(ERROR_BAD_INPUT);
    }
    return bad_input(error, "%s is an input, and stdout is redirected to it", path);
}

static bool check_input(const char *path, bool is_remembered, GError **error)
{
    g_autofree char *resolved =
        path_resolve(g_str_equal(path, "-") ? "./-" : path); /* not stdout */
    struct stat status;
    g_autofree char *identity = identity_of(resolved, &status);
    const Output *output = g_hash_table_lookup(outputs, identity);

    /* A terminal or a socket has separate input and output. */
    if (is_remembered && !S_ISCHR(status.st_mode) && !S_ISSOCK(status.st_mode)) {
        g_hash_table_insert(inputs, g_steal_pointer(&identity), g_strdup(path));
        if (output) {
            return refuse_input(output->name, path, error);
        }
    }
    return check_is_not_printed_to(path, &status, error);
}

bool guard_add_input(const char *path, GError **error)
{
    return check_input(g_str_equal(path, "-") ? "/dev/stdin" : path, true, error);
}

bool guard_check_is_no_input(const char *path, GError **error)
{
    g_autofree char *identity = identity_of(path, &(struct stat){0});
    const char *input = g_hash_table_lookup(inputs, identity);

    return !input || refuse_input(path, input, error);
}

static GBytes *read_input(const char *path, size_t limit, GError **error)
{
    return check_input(path, reads_are_inputs, error) ? file_read_from_disk(path, limit, error)
                                                      : NULL;
}

void guard_start(void)
{
    /* For reading only, so that output which is lost is still an error. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream) {
            _exit(ERROR_CANNOT_RUN);
        }
    }
    (void)signal(SIGXFSZ, SIG_IGN); /* a write past the limit fails, as on a full disk */
    inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    outputs = g_hash_table_new(g_str_hash, g_str_equal);
    file_set_reader(read_input);
}

void guard_ignore_reads(void)
{
    reads_are_inputs = false;
}

bool guard_add_output(const char *path, FileKind kind, GError **error)
{
    const bool is_descriptor = output_descriptor(path) >= 0;
    struct stat status;
    g_autofree char *identity = identity_of(path, &status);
    const Output *other = g_hash_table_lookup(outputs, identity);
    const bool is_line_stream =
        (kind == KIND_LOG || kind == KIND_TRACE) && (is_descriptor || S_ISFIFO(status.st_mode));

    if (!guard_check_is_no_input(path, error)) {
        return false;
    }
    if (other && !(is_line_stream && other->is_line_stream)) {
        return g_str_equal(path, other->name)
                   ? bad_input(error, "%s is named for two outputs; give each a file of its own",
                               path)
                   : bad_input(error,
                               "%s and %s are the same file; give each output a file of its own",
                               other->name, path);
    }
    if (!is_descriptor && guard_is_printed_to(&status)) {
        return bad_input(error, "%s is an output, and stdout or stderr is redirected to it", path);
    }
    if (!output_check(path, kind, error)) {
        return false;
    }
    if (!other && !S_ISCHR(status.st_mode)) { /* /dev/null and a terminal take any number */
        g_hash_table_insert(outputs, g_steal_pointer(&identity),
                            g_memdup2(&(Output){g_strdup(path), is_line_stream}, sizeof(Output)));
    }
    return true;
}

bool guard_open(OutputFile *file, const char *path, FileKind kind, GError **error)
{
    return guard_add_output(path, kind, error) && output_open(file, path, kind, error);
}

bool outputs_close(OutputFile *files, size_t count, bool keep, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        keep = keep && (!files[i].stream || output_commit(&files[i], error));
        output_discard(&files[i]);
    }
    return keep;
}
