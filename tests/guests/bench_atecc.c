/* Signs for ever, and so spends its time polling a busy secure element. */
#include "guest/atecc/atecc.h"
#include "guest/board.h"

int main(void)
{
    static uint8_t signature[ATECC_PAIR];

    console_start();
    i2c_start();
    while (atecc_sign(ATECC_ADDRESS, 0, signature, signature) == ATECC_OK) {
    }
    console_print("failed\n");
    return 1;
}
