/* An 802.15.4 node. A scenario sets it up by writing `node`, which lies in flash. An empty
 * frame makes it send one of its own. */
#include "guest/board.h"
#include "guest/radio.h"

enum { IS_QUIET = 1, ANSWERS = 2, RELAYS = 4, STORES = 8 };
enum { NONCE_BYTES = 8, REPORTS_EVERY = 64 };

typedef struct {
    uint8_t address, peer;       /* a peer of 0 is everybody */
    uint8_t period_ms, period_s; /* of its own frames; none if both are 0 */
    uint8_t flags, padding;
} NodeConfig;

const NodeConfig node = {.address = 1};
static const volatile NodeConfig *const config = &node;
PUF_REGION static volatile uint8_t cells[NONCE_BYTES];

static RadioFrame own, received;
static uint32_t received_count;

static void report(const char *what, const uint8_t *bytes, uint32_t size)
{
    if (!(config->flags & IS_QUIET)) {
        console_print(what);
        console_print_bytes(bytes, size);
        console_print("\n");
    }
}

static void send(uint32_t to, uint32_t size)
{
    const bool has_arrived = radio_send(&own, to ? (uint16_t)to : RADIO_BROADCAST, size);

    report(has_arrived ? "sent;" : "lost;", own.payload, size);
}

static void send_own(void)
{
    static uint8_t count;

    own.payload[0] = config->address;
    own.payload[1] = ++count;
    for (uint32_t i = 0; i < NONCE_BYTES; i++) {
        own.payload[2 + i] = cells[i];
    }
    send(config->peer, 2 + NONCE_BYTES + config->padding);
}

static void take_frame(void)
{
    const uint32_t size = radio_payload_size(&received);

    report("got;", received.payload, size);
    if (++received_count % REPORTS_EVERY == 0) {
        console_print("received;");
        console_print_word(received_count);
        console_print("\n");
    }
    if (size == 0) {
        send_own();
    }
    if (config->flags & STORES) {
        board_store_replace(received.payload, 4);
    }
    if (config->flags & (ANSWERS | RELAYS)) {
        for (uint32_t i = 0; i < size; i++) {
            own.payload[i] = received.payload[i];
        }
        send(config->flags & ANSWERS ? received.from : config->peer, size);
    }
}

int main(void)
{
    const uint32_t period = config->period_ms + 1000U * config->period_s;

    console_start();
    radio_start(config->address);
    console_print("ready\n");
    for (uint32_t wait = period ? 1 + period * (config->address % 32U) / 32 : 0;; wait = period) {
        radio_set_alarm(wait ? wait : 60000);
        while (radio_sleep()) {
            if (radio_poll(&received)) {
                take_frame();
            }
        }
        if (period) {
            send_own();
        }
    }
}
