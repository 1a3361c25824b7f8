/* Prints its setting, and then saves each character that is typed as the new one. */
#include "guest/board.h"
#include "guest/storage/settings.h"

static void tell(const char *what, uint32_t value)
{
    console_print(what);
    console_put((char)value);
    console_put('\n');
}

int main(void)
{
    console_start();
    tell("setting ", settings_load());
    for (;;) {
        const uint32_t value = (uint8_t)console_get();

        settings_save(value);
        tell("saved ", value);
    }
}
