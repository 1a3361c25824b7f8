/* The note that firmware is talking to a part that the board lacks. It names the bus and the
 * address or select, and gives the entry of `parts` that would add one, which is also its entry's
 * `value`. */
#ifndef HW_NO_ANSWER_H
#define HW_NO_ANSWER_H

#include "emulator/hw/machine.h"

#define LOG_NO_ANSWER "no_answer"

void no_answer_on_i2c(Device *master, const BusPins *pins, uint8_t address);
/* With no `select`, it is guessed from the pins that have gone low. */
void no_answer_on_spi(Device *master, const BusPins *pins, PinId select, uint8_t byte);

enum { WATCHED_FALLS = 4, BOARD_MAX_PINS = 128 };

/* What was clocked out, if a pin is the SDA of an I2C bus that the board does not have. */
typedef struct {
    uint8_t clocks; /* since a start, plus 1; 0 if there has been none */
    uint16_t bits;
} SdaWatch;

/* What the pins have done of late. Pins are indices into the board's `pins`, plus 1. */
typedef struct {
    bool is_spi_noted;    /* since a pin last fell */
    uint8_t last_address; /* that nobody answered at */
    uint8_t pair[2];      /* the last two pins to change */
    SdaWatch by_hand[2];
    uint64_t count; /* of changes */
    /* The latest of them, round and round: a pin times 2, plus 1 if it fell. */
    uint8_t changes[UINT8_MAX + 1];
    uint64_t fell_at[1 + BOARD_MAX_PINS]; /* by that count; the first means nothing */
} PinWatch;

/* After a pin has gone low, or has stopped being so. */
void no_answer_watch_pin(Device *port, uint32_t pin, bool falls);

#endif
