#include "emulator/features/network/bridge.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "emulator/util/error.h"
#include "emulator/util/quantity.h"

/* A server that has timed out this often is given less time, until it answers again. */
enum { ANSWER_MS = 1000, SEPARATE_RESPONSE_MS = 5000, SHORT_WAIT_MS = 20, MOST_TIMEOUTS = 3 };
enum { RESPONSES_KEPT = 32, MOST_LATE_MESSAGES = 1000 };

/* A socket, and what the server may remember of its port. */
typedef struct {
    int socket;
    uint8_t ids_sent[(UINT16_MAX + 1) / 8];
    uint16_t response_ids[RESPONSES_KEPT]; /* of the latest separate ones */
    uint64_t responses;
} Endpoint;

struct Bridge {
    char *name;
    struct addrinfo *address;
    Endpoint endpoint;
    Datagram *unanswered; /* the latest request, or NULL if it has had its answer */
    uint32_t timeouts, timeouts_after_ack;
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
    *bridge = (Bridge){g_strdup(start), found, .endpoint.socket = -1};
    return bridge;
}

void bridge_free(Bridge *bridge)
{
    if (bridge->endpoint.socket >= 0) {
        close(bridge->endpoint.socket);
    }
    g_clear_pointer(&bridge->unanswered, datagram_unref);
    freeaddrinfo(bridge->address);
    g_free(bridge->name);
    g_free(bridge);
}

/* Being connected, it receives from no other address. The old socket is closed last, so that the
 * new one has another port. */
static bool open_endpoint(Bridge *bridge)
{
    const struct addrinfo *to = bridge->address;
    const int opened = socket(to->ai_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (bridge->endpoint.socket >= 0) {
        close(bridge->endpoint.socket);
    }
    bridge->endpoint = (Endpoint){.socket = opened};
    return opened >= 0 && connect(opened, to->ai_addr, to->ai_addrlen) == 0;
}

static bool send_datagram(const Endpoint *endpoint, const Datagram *datagram)
{
    return send(endpoint->socket, g_bytes_get_data(datagram->bytes, NULL),
                g_bytes_get_size(datagram->bytes), 0) >= 0;
}

static bool is_duplicate(const Endpoint *endpoint, const Datagram *message)
{
    for (uint64_t i = 0; i < MIN(endpoint->responses, RESPONSES_KEPT); i++) {
        if (message->type < DATAGRAM_ACK && endpoint->response_ids[i] == message->id) {
            return true;
        }
    }
    return false;
}

/* Sections 4.2, 4.5 and 5.3.2. `exchange` is NULL while no request is out. */
static void take_message(Endpoint *endpoint, Datagram *message, Exchange *exchange)
{
    const bool is_known = is_duplicate(endpoint, message);
    const bool answers = exchange && !is_known && datagram_answers(message, exchange->request);

    if (message->type == DATAGRAM_CON) {
        g_autoptr(Datagram) reply =
            datagram_empty(answers || is_known ? DATAGRAM_ACK : DATAGRAM_RST, message->id);

        send_datagram(endpoint, reply);
    }
    if (answers) {
        exchange->answer = datagram_ref(message);
    }
    if (answers && message->type < DATAGRAM_ACK) {
        endpoint->response_ids[endpoint->responses++ % RESPONSES_KEPT] = message->id;
    }
    /* A separate response that overtakes its acknowledgement stands for that too (section 5.2.2).
     */
    if (exchange && exchange->request->type == DATAGRAM_CON) {
        exchange->is_acknowledged |=
            answers ? message->type < DATAGRAM_ACK
                    : datagram_is_empty_ack(message) && message->id == exchange->request->id;
    }
}

/* Returns 0 for a message, EBADMSG for anything else that came, or why nothing did. */
static int receive(Endpoint *endpoint, Exchange *exchange)
{
    uint8_t bytes[DATAGRAM_MOST_BYTES + 1];
    const ssize_t size = recv(endpoint->socket, bytes, sizeof bytes, 0);
    g_autoptr(Datagram) message = size >= 0 ? datagram_parse(bytes, (size_t)size) : NULL;

    if (!message) {
        return size < 0 ? errno : EBADMSG;
    }
    take_message(endpoint, message, exchange);
    return 0;
}

/* Each trial, each boot and an attacker may use the same ids, which the server would take for
 * duplicates; and a late response could be taken for that to a later request with its token. Either
 * request goes out from a new port. Only a retransmission is meant to be a duplicate. */
static bool send_request(Bridge *bridge, const Datagram *request)
{
    const Datagram *before = bridge->unanswered;
    Endpoint *endpoint = &bridge->endpoint;
    uint8_t *ids = &endpoint->ids_sent[request->id / 8];
    const uint8_t bit = (uint8_t)(1U << request->id % 8);

    if (endpoint->socket >= 0 && before && g_bytes_equal(before->bytes, request->bytes)) {
        return send_datagram(endpoint, request);
    }
    for (uint32_t late = 0;
         endpoint->socket >= 0 && late < MOST_LATE_MESSAGES && receive(endpoint, NULL) != EAGAIN;
         late++) {
    }
    if ((endpoint->socket < 0 || *ids & bit ||
         (before && g_bytes_equal(before->token, request->token))) &&
        !open_endpoint(bridge)) {
        return false;
    }
    *ids |= bit;
    return send_datagram(endpoint, request);
}

/* Until the answer, or an acknowledgement that is new. Returns 0, or why neither came. */
static int wait_for_message(Bridge *bridge, Exchange *exchange)
{
    const bool was_acknowledged = exchange->is_acknowledged;
    const int64_t usual_ms = was_acknowledged ? SEPARATE_RESPONSE_MS : ANSWER_MS;
    uint32_t *timeouts = was_acknowledged ? &bridge->timeouts_after_ack : &bridge->timeouts;
    const int64_t deadline =
        g_get_monotonic_time() + 1000 * (*timeouts < MOST_TIMEOUTS ? usual_ms : SHORT_WAIT_MS);
    int failure = ETIMEDOUT;

    for (int64_t left = 0; (left = deadline - g_get_monotonic_time()) > 0;) {
        int result = 0;

        poll(&(struct pollfd){bridge->endpoint.socket, POLLIN, 0}, 1, (int)(left / 1000) + 1);
        result = receive(&bridge->endpoint, exchange);
        if (exchange->answer || exchange->is_acknowledged != was_acknowledged) {
            *timeouts = 0;
            return 0;
        }
        failure = result && result != EAGAIN ? result : failure;
        if (failure != ETIMEDOUT && failure != EBADMSG) {
            break;
        }
    }
    ++*timeouts;
    return failure;
}

static char *describe_problem(const Bridge *bridge, const Exchange *exchange, int failure)
{
    const Datagram *answer = exchange->answer;
    const char *path = exchange->request->path;

    if (answer && answer->type == DATAGRAM_RST) {
        return g_strdup_printf("%s answers /%.60s with a reset", bridge->name, path);
    }
    if (answer) {
        return datagram_is_success(answer)
                   ? NULL
                   : g_strdup_printf("%s answers /%.60s with error %u.%02u", bridge->name, path,
                                     answer->code / CODE_CLASS, answer->code % CODE_CLASS);
    }
    if (failure == EBADMSG) {
        return g_strdup_printf("%s answers with something that is not CoAP", bridge->name);
    }
    if (failure == ETIMEDOUT) {
        return g_strdup_printf("%s has %snot answered in time", bridge->name,
                               exchange->is_acknowledged ? "acknowledged a request, but " : "");
    }
    return g_strdup_printf("%s cannot be reached: %s", bridge->name,
                           failure == ECONNREFUSED ? "no server is there" : g_strerror(failure));
}

char *bridge_ask(Bridge *bridge, Exchange *exchange)
{
    int failure = send_request(bridge, exchange->request) ? 0 : errno;

    while (!failure && !exchange->answer) {
        failure = wait_for_message(bridge, exchange);
    }
    g_clear_pointer(&bridge->unanswered, datagram_unref);
    bridge->unanswered = exchange->answer ? NULL : datagram_ref(exchange->request);
    return describe_problem(bridge, exchange, failure);
}
