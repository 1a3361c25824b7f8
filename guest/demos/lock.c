/* At boot it makes a session key, and has the chip encrypt a report with it. It then reads lines of
 * hex, and opens for each that is its owner's signature of "open". */
#include "guest/demos/lock.h"
#include "guest/hex_input.h"
#include "guest/puf/puf.h"
#include "guest/puf/random.h"

static const PufConfig config = {.defences = PUF_PAPER};

uint8_t session_key[ATECC_BLOCK];

void before_startup(void)
{
    puf_init(&config);
}

static void print_outcome(const char *what, AteccStatus status)
{
    console_print(what);
    console_print(";");
    console_print_word(status);
    console_print("\n");
}

static void send_report(void)
{
    static const uint8_t report[ATECC_AES_BLOCK] = "the door is shut";
    uint8_t encrypted[ATECC_AES_BLOCK];
    uint16_t place = 0;
    AteccStatus status = ATECC_OK;

    random_secure(session_key, sizeof session_key);
    status = lock_hand_over_key(session_key, &place);
    status = status ? status : atecc_aes(ATECC_ADDRESS, place, false, report, encrypted);
    if (status) {
        print_outcome("error", status);
        return;
    }
    console_print("report;");
    console_print_bytes(encrypted, sizeof encrypted);
    console_print("\n");
}

int main(void)
{
    uint8_t digest[SHA256_SIZE];
    Sha256 hash;

    console_start();
    puf_start(&config, NULL);
    i2c_start();
    send_report();
    sha256_start(&hash);
    sha256_add(&hash, "open", 4);
    sha256_finish(&hash, digest);
    for (;;) {
        uint8_t signature[ATECC_PAIR];
        const AteccStatus status = console_read_hex(signature, sizeof signature) == sizeof signature
                                       ? lock_verify(digest, signature)
                                       : ATECC_PARSE_ERROR;

        print_outcome(status ? "shut" : "open", status);
    }
}
