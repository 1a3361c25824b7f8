/* It echoes its input, and the digits 1 to 3 switch the LEDs. */
#include "guest/labs/poster.h"
#include "guest/m3/m3.h"

enum { LEDS = 3, PORT_D = PORT_C + 1 };

void poster_idle(void)
{
    static const struct {
        uint32_t port, pin;
    } leds[LEDS] = {{PORT_D, 2}, {PORT_B, 5}, {PORT_C, 10}};

    for (uint32_t lit = 1;;) {
        char typed = 0;

        for (uint32_t i = 0; i < LEDS; i++) {
            pin_set_up(leds[i].port, leds[i].pin, PIN_OUTPUT, !(lit & BIT(i)));
        }
        typed = console_get();
        console_put(typed);
        lit ^= typed >= '1' && typed < '1' + LEDS ? BIT((uint32_t)(typed - '1')) : 0;
    }
}
