#include "guest/serial.h"
#include "guest/nrf52840dk/nrf52840dk.h"

const uint32_t serial_polls_per_ms = 1940;

bool serial_poll(uint8_t *byte)
{
    const bool has_byte = UART(UART_RXDRDY);

    *byte = has_byte ? (uint8_t)console_get() : 0;
    return has_byte;
}
