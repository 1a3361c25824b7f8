#include "emulator/runner/network/bridge.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "emulator/core/error.h"
#include "emulator/core/quantity.h"

/* A server that has kept silent so often is given less time, until it answers again. */
enum { PATIENT_MS = 1000, IMPATIENT_MS = 20, SILENCES_BORNE = 3 };

struct Bridge {
    char *name;
    struct addrinfo *address;
    int socket;
    uint32_t silences;
};

Bridge *bridge_new(const char *address, GError **error)
{
    static const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                            .ai_socktype = SOCK_DGRAM};
    const char *start = address + (g_str_has_prefix(address, "coap://") ? strlen("coap://") : 0);
    const char *colon = strrchr(start, ':');
    g_autofree char *host = g_strndup(start, colon ? (size_t)(colon - start) : 0);
    const char *bare = g_strstrip(g_strdelimit(host, "[]", ' '));
    struct addrinfo *found = NULL;
    uint64_t port = 0;
    Bridge *bridge = NULL;

    if (!colon || !parse_count(colon + 1, 1, UINT16_MAX, &port, NULL) ||
        getaddrinfo(g_str_equal(bare, "localhost") ? "127.0.0.1" : bare, colon + 1, &numeric,
                    &found) != 0) {
        error_raise(error, ERROR_BAD_INPUT,
                    "'%s' is not an address in digits with a port, such as 127.0.0.1:5683",
                    address);
        return NULL;
    }
    bridge = g_new(Bridge, 1);
    *bridge = (Bridge){g_strdup(start), found, .socket = -1};
    return bridge;
}

void bridge_free(Bridge *bridge)
{
    if (bridge->socket >= 0) {
        close(bridge->socket);
    }
    freeaddrinfo(bridge->address);
    g_free(bridge->name);
    g_free(bridge);
}

/* Being connected, it hears from no other address. What came too late for the last is dropped. */
static bool send_request(Bridge *bridge, const Datagram *request)
{
    const struct addrinfo *to = bridge->address;
    uint8_t late = 0;

    if (bridge->socket < 0) {
        bridge->socket = socket(to->ai_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    }
    if (bridge->socket < 0 || connect(bridge->socket, to->ai_addr, to->ai_addrlen) != 0) {
        return false;
    }
    for (uint32_t dropped = 0;
         dropped < DATAGRAM_MOST_BYTES && recv(bridge->socket, &late, 1, 0) >= 0; dropped++) {
    }
    return send(bridge->socket, g_bytes_get_data(request->bytes, NULL),
                g_bytes_get_size(request->bytes), 0) >= 0;
}

static bool answers(const Datagram *answer, const Datagram *request)
{
    return answer->type >= DATAGRAM_ACK
               ? answer->id == request->id
               : request->type == DATAGRAM_NON && answer->code >= CODE_CLASS;
}

static char *describe_refusal(const Bridge *bridge, const Datagram *request, const Datagram *answer)
{
    return answer->code / CODE_CLASS <= CODE_CREATED / CODE_CLASS
               ? NULL
               : g_strdup_printf("%s answers /%.60s with error %u.%02u", bridge->name,
                                 request->path, answer->code / CODE_CLASS,
                                 answer->code % CODE_CLASS);
}

Datagram *bridge_ask(Bridge *bridge, const Datagram *request, char **trouble)
{
    const int64_t deadline =
        g_get_monotonic_time() +
        INT64_C(1000) * (bridge->silences < SILENCES_BORNE ? PATIENT_MS : IMPATIENT_MS);
    int failure = send_request(bridge, request) ? 0 : errno;
    bool had_rubbish = false;

    for (int64_t left = 0; !failure && (left = deadline - g_get_monotonic_time()) > 0;) {
        uint8_t bytes[DATAGRAM_MOST_BYTES + 1];
        const bool is_ready =
            poll(&(struct pollfd){bridge->socket, POLLIN, 0}, 1, (int)(left / 1000) + 1) > 0;
        const ssize_t size = is_ready ? recv(bridge->socket, bytes, sizeof bytes, 0) : -1;
        const int cause = is_ready && size < 0 && errno != EAGAIN ? errno : 0;
        g_autoptr(Datagram) answer = size >= 0 ? datagram_parse(bytes, (size_t)size) : NULL;

        if (answer && answers(answer, request)) {
            bridge->silences = 0;
            *trouble = describe_refusal(bridge, request, answer);
            return g_steal_pointer(&answer);
        }
        failure = cause;
        had_rubbish |= size >= 0 && !answer;
    }
    bridge->silences++;
    if (failure) {
        *trouble =
            g_strdup_printf("%s cannot be reached: %s", bridge->name,
                            failure == ECONNREFUSED ? "no server is there" : g_strerror(failure));
    } else {
        *trouble = g_strdup_printf(had_rubbish ? "%s answers with something that is not CoAP"
                                               : "%s has not answered in time",
                                   bridge->name);
    }
    return NULL;
}
