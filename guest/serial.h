/* Listening to the console's UART for a while only. */
#ifndef GUEST_SERIAL_H
#define GUEST_SERIAL_H

#include <stdbool.h>
#include <stdint.h>

/* False if no byte is there. */
bool serial_poll(uint8_t *byte);
/* About how often the sensor's loop calls that. A test measures it. */
extern const uint32_t serial_polls_per_ms;

#endif
