/* A safe with a new code at each boot, and one guess at it: a line of eight hex digits. The right
 * one is answered with the flag, and a wrong one with the code, which is then of no more use. */
#include "guest/labs/safe.h"

#include "guest/hex_input.h"
#include "guest/labs/picture.h"

enum { FLAG_BYTES = 16 };

uint32_t code;

static bool is_guessed(void)
{
    uint8_t guess[sizeof code];
    uint32_t word = 0;

    if (console_read_hex(guess, sizeof guess) != sizeof guess) {
        return false;
    }
    for (size_t i = 0; i < sizeof guess; i++) {
        word = word << 8 | guess[i];
    }
    return word == code;
}

int main(void)
{
    const char *alarm = safe_choose_code(&code);
    uint8_t flag[FLAG_BYTES];

    console_start();
    picture_draw();
    if (alarm) {
        console_print("alarm;");
        console_print(alarm);
    } else {
        console_print("locked\n");
        if (is_guessed()) {
            board_store_read(0, flag, sizeof flag);
            console_print("flag;");
            console_print_bytes(flag, sizeof flag);
        } else {
            console_print("wrong;the code was ");
            console_print_word(code);
        }
    }
    console_print("\n");
    return 0;
}
