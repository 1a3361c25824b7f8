#include "emulator/util/loopback.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "emulator/util/error.h"
#include "emulator/util/quantity.h"

int loopback_listen(const char *text, uint16_t *port, GError **error)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    uint64_t wanted = 0;
    int listener = -1;

    if (!parse_count(text, 0, UINT16_MAX, &wanted, error)) {
        return -1;
    }
    address.sin_port = htons((uint16_t)wanted);
    listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        error_raise(error, ERROR_BAD_INPUT, "port %s: %s", text, g_strerror(errno));
        close(listener);
        return -1;
    }
    *port = ntohs(address.sin_port);
    return listener;
}

int loopback_accept(int listener)
{
    const int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

    if (connection >= 0) {
        setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    return connection;
}

void loopback_hang_up(int *connection)
{
    char unread[1 << 16];

    if (*connection >= 0) {
        /* Closing on unread input would reset the connection, and drop output with it. */
        shutdown(*connection, SHUT_WR);
        (void)!read(*connection, unread, sizeof unread);
        close(*connection);
        *connection = -1;
    }
}
