#include "emulator/runner/network/network.h"

enum { MOST_UNREAD = 1000 };

static void delivery_clear(void *delivery)
{
    datagram_unref(((Delivery *)delivery)->datagram);
}

Network *network_new(Upstream upstream)
{
    Network *network = g_new0(Network, 1);

    network->upstream = upstream;
    verifier_init(&network->verifier);
    network->arrived = g_ptr_array_new_with_free_func((GDestroyNotify)datagram_unref);
    network->unread = g_array_new(FALSE, FALSE, sizeof(Delivery));
    g_array_set_clear_func(network->unread, delivery_clear);
    return network;
}

Network *network_copy(const Network *network)
{
    Network *copy = g_memdup2(network, sizeof *network);

    verifier_copy(&copy->verifier, &network->verifier);
    copy->arrived = g_ptr_array_new_with_free_func((GDestroyNotify)datagram_unref);
    copy->unread = g_array_copy(network->unread);
    g_array_set_clear_func(copy->unread, delivery_clear);
    for (guint i = 0; i < copy->unread->len; i++) {
        datagram_ref(g_array_index(copy->unread, Delivery, i).datagram);
    }
    return copy;
}

void network_free(Network *network)
{
    verifier_clear(&network->verifier);
    g_ptr_array_unref(network->arrived);
    g_array_unref(network->unread);
    g_free(network);
}

static void note(Board *board, const char *text)
{
    board_log(board, LOG_NOTICE, (LogKey){board->console_input, g_str_hash(text)}, NULL,
              "network: %s", text);
}

bool network_take(Network *network, Board *board, uint8_t byte)
{
    SlipByte kind = SLIP_TEXT;
    Datagram *datagram = NULL;

    if (network->boot != board->state.boots) {
        network->boot = board->state.boots;
        network->reader.state = SLIP_IN_TEXT;
    }
    kind = slip_take(&network->reader, byte);
    datagram = kind == SLIP_MESSAGE ? slip_message(&network->reader) : NULL;
    if (datagram) {
        g_ptr_array_add(network->arrived, datagram);
    } else if (kind >= SLIP_MESSAGE) {
        note(board, "the guest sent a frame that is damaged, too long or not CoAP; it is dropped");
    }
    return kind != SLIP_TEXT;
}

/* Signatures differ from trial to trial, so a request need only be of the same kind. */
static Datagram *replay(Network *network, const Datagram *request, char **trouble)
{
    const GArray *recording = network->upstream.recording;
    const Exchange *next = network->replayed < recording->len
                               ? &g_array_index(recording, Exchange, network->replayed)
                               : NULL;

    if (!next) {
        *trouble = g_strdup("the recording has ended, so nothing answers");
        return NULL;
    }
    if (next->request->type != request->type || next->request->code != request->code ||
        !g_str_equal(next->request->path, request->path)) {
        *trouble = g_strdup_printf(
            "request %u of the recording, to /%.50s, is not what was sent to /%.50s",
            network->replayed + 1, next->request->path, request->path);
        return NULL;
    }
    network->replayed++;
    return next->answer ? datagram_with_id(next->answer, request->id) : NULL;
}

static Datagram *pass_on(Network *network, Board *board, Datagram *request,
                         ExchangeListener *listener)
{
    const Upstream *upstream = &network->upstream;
    const bool registers = datagram_is_registration(request);
    Bridge *bridge = registers && upstream->directory ? upstream->directory : upstream->broker;
    g_autofree char *trouble = NULL;
    Exchange exchange = {request, NULL};

    if (bridge) {
        exchange.answer = bridge_ask(bridge, request, &trouble);
    } else if (upstream->recording) {
        exchange.answer = replay(network, request, &trouble);
    } else {
        exchange.answer = datagram_answer(request, registers ? CODE_CREATED : CODE_CHANGED);
    }
    if (trouble) {
        note(board, trouble);
    }
    if (listener) {
        listener(&exchange);
    }
    return exchange.answer;
}

static const char *describe_answer(const Datagram *answer)
{
    if (!answer) {
        return "unanswered";
    }
    return answer->type == DATAGRAM_RST || answer->code / CODE_CLASS > CODE_CREATED / CODE_CLASS
               ? "refused"
               : NULL;
}

static Delivery deliver(Network *network, Board *board, Datagram *request,
                        ExchangeListener *listener, Datagram **answer)
{
    g_auto(Verifier) nobody = {0};
    const bool verifies = network->verifies && !network->is_down;
    Delivery delivery = {datagram_ref(request), "lost", -1};
    Claim claim;
    Ruling ruling = RULING_MALFORMED;

    verifier_init(&nobody); /* it still reads the number */
    ruling = verifier_judge(verifies ? &network->verifier : &nobody, request->payload, &claim);
    delivery.sequence = claim.sequence;
    if (network->is_down) {
        return delivery;
    }
    if (verifies && ruling > RULING_REGISTERED) {
        *answer = datagram_answer(request, ruling >= RULING_UNREGISTERED ? 0 : CODE_UNAUTHORIZED);
        delivery.verdict = ruling_words(ruling);
        return delivery;
    }
    *answer = pass_on(network, board, request, listener);
    delivery.verdict = describe_answer(*answer);
    if (!delivery.verdict) {
        delivery.verdict =
            ruling_words(datagram_is_registration(request) ? RULING_REGISTERED : RULING_ACCEPTED);
    }
    return delivery;
}

void network_deliver(Network *network, Board *board, ExchangeListener *listener)
{
    for (guint i = 0; i < network->arrived->len; i++) {
        Datagram *request = network->arrived->pdata[i];
        g_autoptr(Datagram) answer = NULL;
        const Delivery delivery = deliver(network, board, request, listener, &answer);

        if (network->unread->len == MOST_UNREAD) {
            g_array_remove_index(network->unread, 0);
        }
        g_array_append_val(network->unread, delivery);
        /* A sensor does not stay awake for any other answer. */
        if (answer && request->type == DATAGRAM_CON) {
            g_autoptr(GByteArray) frame = slip_frame(answer);

            board_console_send(board, frame->data, frame->len);
        }
    }
    g_ptr_array_set_size(network->arrived, 0);
}

Delivery network_inject(Network *network, Board *board, Datagram *datagram,
                        ExchangeListener *listener)
{
    g_autoptr(Datagram) answer = NULL;

    return deliver(network, board, datagram, listener, &answer);
}
