#include "guest/serial.h"
#include "guest/m3/m3.h"

const uint32_t serial_polls_per_ms = 242;

bool serial_poll(uint8_t *byte)
{
    const bool has_byte = USART1_SR & USART_RXNE;

    *byte = has_byte ? (uint8_t)console_get() : 0;
    return has_byte;
}
