/* Wakes, says who it is, sends a few nonces and goes to standby for a second, for ever. */
#include "guest/demos/device.h"

enum { NONCES = 3 };

static const char *alarm(void)
{
    static const char *const stale[] = {
        [PUF_SOFT_RESET] = "soft reset",
        [PUF_RETENTION] = "RAM has kept its contents",
        [PUF_IMPLAUSIBLE] = "RAM is not as silicon leaves it",
        [PUF_OUT_OF_RANGE] = "temperature or supply out of range",
        [PUF_DIPPED] = "software has dipped the supply",
        [PUF_NO_NOISE] = "the radio gives no noise",
    };
    static const char *const keyless[] = {
        [PUF_NOT_ENROLLED] = "not enrolled", [PUF_KEY_REJECTED] = "key rejected"};

    return puf_status.freshness == PUF_FRESH ? keyless[puf_status.key]
                                             : stale[puf_status.freshness];
}

/* With no second source of entropy, stale RAM would repeat the nonces of an earlier boot. A device
 * with no defences sends them all the same. */
static bool withholds_nonces(void)
{
    return puf_status.freshness != PUF_FRESH && device_config.defences &&
           !(device_config.defences & PUF_MIX_NOISE);
}

int main(void)
{
    console_start();
    puf_start(&device_config, device_announce);
    if (alarm()) {
        console_print("alarm;");
        console_print(alarm());
        console_print("\n");
    }
    console_print(puf_status.is_aged ? "aged\n" : "");
    for (uint32_t i = 0; i < NONCES && !withholds_nonces(); i++) {
        console_print("nonce;");
        console_print_word(device_nonce());
        console_print("\n");
    }
    device_confine();
    console_print("ready\n");
    console_flush();
    board_standby(1000);
}
