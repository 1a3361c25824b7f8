/* Each LED is lit while its button is down. */
#include "guest/labs/poster.h"
#include "guest/nrf52840dk/nrf52840dk.h"

enum { LEDS = 4, FIRST_LED = 13, POLL_MS = 20 };

void poster_idle(void)
{
    static const uint32_t buttons[LEDS] = {11, 12, 24, 25};

    for (uint32_t i = 0; i < LEDS; i++) {
        P0_PIN_CNF(buttons[i]) = PIN_PULLED_UP;
    }
    for (;;) {
        for (uint32_t i = 0; i < LEDS; i++) {
            P0_PIN_CNF(FIRST_LED + i) = P0_IN & BIT(buttons[i]) ? PIN_PULLED_UP : PIN_OUTPUT;
        }
        board_stop(POLL_MS);
    }
}
