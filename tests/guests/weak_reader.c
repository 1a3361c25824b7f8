/* For the nRF52840: counts the places that read differently twice in a row, by each kind of load,
 * and then erases them. */
#include "guest/board.h"
#include "guest/flash.h"

enum { PLACES = 64 };

static void tell(const char *what, uint32_t count)
{
    console_print(what);
    console_print_word(count);
}

static uint64_t load_double(const volatile void *address)
{
    uint64_t value = 0;

    __asm__ volatile("vldr d0, [%1]; vmov %Q0, %R0, d0" : "=r"(value) : "r"(address) : "d0");
    return value;
}

int main(void)
{
    uint32_t counts[3] = {0};

    console_start();
    for (uint32_t i = 0; i < PLACES; i++) {
        const uint32_t word = flash_page(0)[i];
        const uint64_t pair = load_double(&flash_page(0)[2 * i]);
        uint8_t bytes[2];

        board_store_read(i, &bytes[0], 1);
        board_store_read(i, &bytes[1], 1);
        counts[0] += word != flash_page(0)[i];
        counts[1] += pair != load_double(&flash_page(0)[2 * i]);
        counts[2] += bytes[0] != bytes[1];
    }
    tell("words ", counts[0]);
    tell(" doubles ", counts[1]);
    tell(" nor ", counts[2]);
    console_put('\n');
    flash_erase(0);
    board_store_replace(NULL, 0);
    return 0;
}
