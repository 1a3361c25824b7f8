#include "emulator/cli/control.h"
#include "emulator/util/error.h"
#include "emulator/util/file.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { LARGEST_PACKET = 64 << 10, BACKLOG = 8, REQUEST_WAIT_MS = 1000, RETRY_MS = 20 };

struct Control {
    int listener;
    struct sockaddr_un address;
};

static bool make_address(const char *path, struct sockaddr_un *address, GError **error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    return g_strlcpy(address->sun_path, path, sizeof address->sun_path) <
               sizeof address->sun_path ||
           bad_input(error, "%s: a socket's name has at most %zu bytes; give a shorter path", path,
                     sizeof address->sun_path - 1);
}

/* -1 and errno if it fails. */
static int call_run(const struct sockaddr_un *address)
{
    const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    int cause = 0;

    if (connection < 0 ||
        connect(connection, (const struct sockaddr *)address, sizeof *address) == 0) {
        return connection;
    }
    cause = errno;
    close(connection);
    errno = cause;
    return -1;
}

/* A run that was killed leaves its socket behind. */
static void remove_if_stale(const struct sockaddr_un *address)
{
    struct stat file;

    if (lstat(address->sun_path, &file) == 0 && S_ISSOCK(file.st_mode)) {
        const int connection = call_run(address);

        if (connection >= 0) {
            close(connection);
        } else if (errno == ECONNREFUSED) {
            unlink(address->sun_path);
        }
    }
}

Control *control_listen(const char *path, GError **error)
{
    Control control = {.listener = -1};

    if (!make_address(path, &control.address, error)) {
        return NULL;
    }
    remove_if_stale(&control.address);
    control.listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (control.listener >= 0 && fchmod(control.listener, S_IRUSR | S_IWUSR) == 0 &&
        bind(control.listener, (struct sockaddr *)&control.address, sizeof control.address) == 0 &&
        listen(control.listener, BACKLOG) == 0) {
        return g_memdup2(&control, sizeof control);
    }
    error_raise(error, ERROR_BAD_INPUT, "%s: %s", path,
                errno == EADDRINUSE ? "it is another run's socket, or a file; choose another name"
                                    : g_strerror(errno));
    close(control.listener);
    return NULL;
}

void control_close(Control *control)
{
    unlink(control->address.sun_path);
    close(control->listener);
    g_free(control);
}

int control_descriptor(const Control *control)
{
    return control->listener;
}

/* NULL if none comes, or one that is too large. */
static char *receive_packet(int connection, int wait_ms)
{
    g_autofree char *text = g_malloc0(LARGEST_PACKET + 1);
    const ssize_t size = poll(&(struct pollfd){connection, POLLIN, 0}, 1, wait_ms) == 1
                             ? recv(connection, text, LARGEST_PACKET, MSG_TRUNC)
                             : 0;

    return size > 0 && size <= LARGEST_PACKET ? g_steal_pointer(&text) : NULL;
}

static void send_packet(int connection, const char *text)
{
    send(connection, text, MIN(strlen(text), LARGEST_PACKET), MSG_NOSIGNAL);
}

bool control_serve(Control *control, Coldcell *board)
{
    const int caller = accept4(control->listener, NULL, NULL, SOCK_CLOEXEC);
    g_autofree char *yaml = caller >= 0 ? receive_packet(caller, REQUEST_WAIT_MS) : NULL;
    ColdcellStatus status = COLDCELL_BAD_INPUT;

    if (yaml) {
        g_autofree char *answer = NULL;

        file_cache_forget(); /* firmware is built again between two `flash` steps */
        status = coldcell_step(board, yaml);
        answer = g_strdup_printf("%d%s", status, status == COLDCELL_OK ? "" : coldcell_error());

        send_packet(caller, answer);
    }
    if (caller >= 0) {
        close(caller);
    }
    return status != COLDCELL_BAD_INPUT;
}

static bool ask_run(const struct sockaddr_un *address, const char *yaml, VTime wait, GError **error)
{
    const int64_t deadline = g_get_monotonic_time() + (int64_t)(vtime_to_ns(wait) / 1000);
    g_autofree char *answer = NULL;
    int connection = -1;

    while ((connection = call_run(address)) < 0 && g_get_monotonic_time() < deadline) {
        poll(NULL, 0, RETRY_MS);
    }
    if (connection < 0) {
        return cannot_run(error, "%s: no run is listening there (%s); start one with --control",
                          address->sun_path, g_strerror(errno));
    }
    send_packet(connection, yaml);
    answer = receive_packet(connection, -1);
    close(connection);
    if (!answer || *answer < '0' || *answer > '0' + COLDCELL_CANNOT_RUN) {
        return cannot_run(error, "the run ended before the step was done");
    }
    if (*answer != '0') {
        error_raise(error, (ErrorKind)(*answer - '0'), "%s", answer + 1);
    }
    return *answer == '0';
}

bool control_ask(const char *path, char **steps, VTime wait, GError **error)
{
    struct sockaddr_un address;
    bool ok = make_address(path, &address, error);

    for (char **yaml = steps; ok && *yaml; yaml++) {
        ok = (**yaml && strlen(*yaml) <= LARGEST_PACKET) ||
             bad_input(error, "a step has from 1 to %d bytes", LARGEST_PACKET);
    }
    for (char **yaml = steps; ok && *yaml; yaml++) {
        ok = ask_run(&address, *yaml, wait, error);
    }
    return ok;
}
